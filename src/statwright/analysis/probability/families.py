"""The distributions by name: their parameters, how each reads, and what R calls it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from inspect import signature
from math import sqrt
from typing import Annotated, Any

import numpy as np

from statwright.analysis.probability import checks
from statwright.analysis.probability.wording import RCode, r, typed
from statwright.core import words
from statwright.core.arguments import conformed
from statwright.core.errors import StatwrightError
from statwright.core.options import Option
from statwright.core.spelling import current, option, option_list
from statwright.numerics.laws import continuous
from statwright.numerics.laws.discrete import MOST_PAIRS, Binomial, Finite, Poisson
from statwright.numerics.laws.law import Law
from statwright.numerics.tally import Tally

# The parameters whose range differs from one distribution to another.
AnyNumber = Annotated[float, checks.ANY]
Positive = Annotated[float, checks.POSITIVE]
MeanCount = Annotated[float, checks.COUNT]
MeanWait = Annotated[float | None, checks.POSITIVE]


@dataclass(frozen=True)
class NamedLaw:
    """A law with its ``label`` for a sentence. ``stem`` is what follows d, p, q and r in R.

    An ``opening`` such as "a draw from " goes before the label, when the law itself is the subject.
    """

    law: Law
    label: str
    parameters: Mapping[str, Any] = field(default_factory=dict)
    stem: str = ""
    r_arguments: Mapping[str, float] = field(default_factory=dict)
    notes: Sequence[str] = ()
    opening: str = ""

    def r_call(self, prefix: str, x: object, *, upper: bool = False) -> RCode:
        tail = {"lower_tail": False} if upper else {}
        package, colons, stem = self.stem.rpartition("::")
        return r(package + colons + prefix + stem, x, **self.r_arguments, **tail)


def _with(name: str, **shown: float) -> str:
    parts = (f"{key} {typed(value)}" for key, value in shown.items())
    return f"{name} distribution with {words.listing(parts)}"


def _degrees(*df: float) -> str:
    noun = "degree" if df == (1,) else "degrees"
    return f"distribution with {words.listing(map(typed, df))} {noun} of freedom"


def normal(mean: AnyNumber = 0, sd: Positive = 1) -> NamedLaw:
    law = continuous.NormalLaw(float(mean), float(sd))
    if (mean, sd) == (0, 1):
        return NamedLaw(law, "the standard normal distribution", stem="norm")
    return NamedLaw(law, _with("a normal", mean=mean, SD=sd), {}, "norm", vars(law))


def t(df: float, location: float = 0, scale: float = 1) -> NamedLaw:
    law, label = continuous.StudentTLaw(df, float(location), float(scale)), f"a t {_degrees(df)}"
    if (location, scale) == (0, 1):
        return NamedLaw(law, label, vars(law), "t", {"df": df})
    return NamedLaw(law, f"{label}, location {typed(location)} and scale {typed(scale)}", vars(law))


def chi2(df: float) -> NamedLaw:
    law = continuous.ChiSquareLaw(df)
    return NamedLaw(law, f"a chi-square {_degrees(df)}", vars(law), "chisq", vars(law))


def f(df1: float, df2: float) -> NamedLaw:
    law = continuous.FisherFLaw(df1, df2)
    return NamedLaw(law, f"an F {_degrees(df1, df2)}", vars(law), "f", vars(law))


def binomial(trials: int, p: float) -> NamedLaw:
    law, in_r = Binomial(trials, p), {"size": trials, "prob": p}
    label = f"a binomial distribution with {words.counted(trials, 'trial')} and p = {typed(p)}"
    return NamedLaw(law, label, {"trials": trials, "p": p}, "binom", in_r)


def bernoulli(p: float) -> NamedLaw:
    label = f"a Bernoulli distribution with p = {typed(p)}"
    return replace(binomial(1, p), label=label, parameters={"p": p})


def poisson(mean: MeanCount) -> NamedLaw:
    label = _with("a Poisson", mean=mean)
    return NamedLaw(Poisson(mean), label, {}, "pois", {"lambda": mean})


def beta(alpha: float, beta: float) -> NamedLaw:
    law, in_r = continuous.Beta(alpha, beta), {"shape1": alpha, "shape2": beta}
    return NamedLaw(law, _with("a beta", **vars(law)), vars(law), "beta", in_r)


def exponential(rate: float | None = None, mean: MeanWait = None) -> NamedLaw:
    checks.at_most_one(rate=rate, mean=mean)
    law = continuous.Exponential(1 / mean if mean else rate or 1.0)
    label = _with("an exponential", **({"mean": mean} if mean else vars(law)))
    return NamedLaw(law, label, vars(law), "exp", vars(law))


def uniform(low: AnyNumber = 0, high: AnyNumber = 1) -> NamedLaw:
    require_ascending(low, high)
    law = continuous.Uniform(float(low), float(high))
    label = f"a continuous uniform distribution from {typed(low)} to {typed(high)}"
    return NamedLaw(law, label, vars(law), "unif", {"min": low, "max": high})


def require_ascending(low: float, high: float) -> None:
    if not high - low >= 1 / checks.LARGEST:
        found = f"they are {typed(low)} and {typed(high)}"
        raise StatwrightError(f"{option('low')} must be below {option('high')}, but {found}.")


def power_law(exponent: float, minimum: float = 1) -> NamedLaw:
    law = continuous.PowerLaw(exponent, float(minimum))
    in_r = {"shape": exponent - 1, "min": minimum}
    label = f"a power law with exponent {typed(exponent)} and minimum {typed(minimum)}"
    note = f"The density falls as x^-{typed(exponent)}: Pareto's, with shape {exponent - 1:.12g}."
    return NamedLaw(law, label, vars(law), "actuar::pareto1", in_r, [note])


def discrete(values: Sequence[float], chances: Sequence[float] | None = None) -> NamedLaw:
    possible = checks.as_array(values, "values")
    weights, notes = np.ones(len(possible)), list[str]()
    if chances is not None:
        weights, notes = checks.shares(chances, "chances")
        checks.same_length(possible, weights, option_list("values", "chances"))
    law = Finite.of(Tally.of(possible, weights))
    shown = words.listing(map(typed, values)) if len(values) <= 6 else f"{len(values):,} values"
    label = f"{shown} with {'equal' if chances is None else 'the given'} chances"
    return NamedLaw(law, label, notes=notes, opening="a draw from ")


_MAKERS = normal, t, chi2, f, bernoulli, binomial, poisson, beta, exponential, uniform, power_law
FAMILIES: Mapping[str, Any] = {m.__name__.replace("_", "-"): m for m in (*_MAKERS, discrete)}


def build(maker: Callable[..., Any], name: str, given: Mapping[str, Any]) -> Any:
    """Call the maker with the user's options, each checked against what the maker declares."""
    taken = {k: p.replace(kind=p.KEYWORD_ONLY) for k, p in signature(maker).parameters.items()}
    if extra := [key for key in given if key not in taken]:
        refused = option_list(*extra, last="or")
        raise StatwrightError(f"{name} does not take {refused}. It takes {option_list(*taken)}.")
    if needed := [key for key, p in taken.items() if p.default is p.empty and key not in given]:
        raise StatwrightError(f"{name} needs {option_list(*needed)}.")
    return maker(**{key: conformed(Option.of(taken[key]), value) for key, value in given.items()})


def repeated(one: NamedLaw, sum_of: int | None, mean_of: int | None) -> NamedLaw:
    """The sum or the mean of independent draws from a normal or a listed distribution."""
    checks.at_most_one(sum_of=sum_of, mean_of=mean_of)
    if not (count := sum_of or mean_of):
        return one
    kind, divisor = "sum" if sum_of else "mean", mean_of or 1
    opening = f"the {kind} of {words.counted(count, 'independent draw')} from "
    if not isinstance(one.law, Finite):
        shape = one.law.shape
        total = normal(shape.mean * (count / divisor), shape.sd * sqrt(count) / divisor)
        return replace(total, label=one.label, opening=opening)
    if np.diff(one.law.values).min(initial=np.inf) < 1e-12 * count * max(map(abs, one.law.support)):
        raise StatwrightError(f"The {kind} needs more than 12 digits to tell its values apart.")
    try:
        return replace(one, law=one.law.total_of(count, divisor), opening=opening)
    except OverflowError:
        instead = current.get().call("simulate sampling", "discrete", statistic=kind, n=count)
        raise StatwrightError(
            f"The {kind} of {count:,} draws has too many possible values to list: the limit is "
            f"{MOST_PAIRS:,} pairs of partial sums. Use {instead}."
        ) from None
