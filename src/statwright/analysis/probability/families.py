"""The distributions by name: their parameters, how each reads, and what R calls it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from inspect import signature
from math import sqrt
from typing import Any

import numpy as np

from statwright.analysis.probability import checks
from statwright.analysis.probability.wording import Code, r, typed
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.numerics.laws import continuous, discrete
from statwright.numerics.laws.law import Law
from statwright.numerics.tally import Tally

MOST = 1e12
_LEAST_SHAPE = 1e-3


@dataclass(frozen=True)
class Named:
    """A law with its ``label`` for a sentence. ``stem`` is what follows d, p, q and r in R."""

    law: Law
    label: str
    parameters: Mapping[str, Any] = field(default_factory=dict)
    stem: str = ""
    r_arguments: Mapping[str, float] = field(default_factory=dict)
    notes: Sequence[str] = ()

    def r_call(self, prefix: str, x: object, *, upper: bool = False) -> Code:
        tail = {"lower_tail": False} if upper else {}
        package, colons, stem = self.stem.rpartition("::")
        return r(package + colons + prefix + stem, x, **self.r_arguments, **tail)


def _with(name: str, **shown: float) -> str:
    parts = (f"{key} {typed(value)}" for key, value in shown.items())
    return f"{name} distribution with {words.listing(parts)}"


def _degrees(*df: float) -> str:
    noun = "degree" if df == (1,) else "degrees"
    return f"distribution with {words.listing(map(typed, df))} {noun} of freedom"


def shape_parameter(value: object, option: str) -> float:
    return checks.positive(value, option, _LEAST_SHAPE, MOST)


def normal(mean: float = 0, sd: float = 1) -> Named:
    law = continuous.NormalLaw(checks.number(mean, "--mean"), checks.positive(sd, "--sd"))
    if (mean, sd) == (0, 1):
        return Named(law, "the standard normal distribution", stem="norm")
    return Named(law, _with("a normal", mean=mean, SD=sd), {}, "norm", {"mean": mean, "sd": sd})


def t(df: float, location: float = 0, scale: float = 1) -> Named:
    place = checks.number(location, "--location"), checks.positive(scale, "--scale")
    law = continuous.StudentTLaw(shape_parameter(df, "--df"), *place)
    label, parameters = f"a t {_degrees(df)}", {"df": df, "location": location, "scale": scale}
    if place == (0, 1):
        return Named(law, label, parameters, "t", {"df": df})
    return Named(law, f"{label}, location {typed(location)} and scale {typed(scale)}", parameters)


def chi2(df: float) -> Named:
    law = continuous.ChiSquareLaw(shape_parameter(df, "--df"))
    return Named(law, f"a chi-square {_degrees(df)}", {"df": df}, "chisq", {"df": df})


def f(df1: float, df2: float) -> Named:
    law = continuous.FisherFLaw(shape_parameter(df1, "--df1"), shape_parameter(df2, "--df2"))
    both = {"df1": df1, "df2": df2}
    return Named(law, f"an F {_degrees(df1, df2)}", both, "f", both)


def binomial(trials: int, p: float, option: str = "--trials") -> Named:
    law = discrete.Binomial(checks.whole(trials, option, 1, MOST), checks.probability(p, "--p"))
    label = f"a binomial distribution with {words.counted(trials, 'trial')} and p = {typed(p)}"
    return Named(law, label, {"trials": law.n, "p": p}, "binom", {"size": trials, "prob": p})


def bernoulli(p: float) -> Named:
    label = f"a Bernoulli distribution with p = {typed(checks.probability(p, '--p'))}"
    return replace(binomial(1, p), label=label, parameters={"p": p})


def poisson(mean: float) -> Named:
    law = discrete.Poisson(checks.number(mean, "--mean", 0, MOST))
    return Named(law, _with("a Poisson", mean=mean), {}, "pois", {"lambda": mean})


def beta(alpha: float, beta: float) -> Named:
    law = continuous.Beta(shape_parameter(alpha, "--alpha"), shape_parameter(beta, "--beta"))
    both = {"alpha": alpha, "beta": beta}
    return Named(law, _with("a beta", **both), both, "beta", {"shape1": alpha, "shape2": beta})


def exponential(rate: float | None = None, mean: float | None = None) -> Named:
    checks.at_most_one(rate=rate, mean=mean)
    if mean is None:
        rate = checks.positive(1 if rate is None else rate, "--rate")
        label = _with("an exponential", rate=rate)
    else:
        rate, label = 1 / checks.positive(mean, "--mean"), _with("an exponential", mean=mean)
    return Named(continuous.Exponential(rate), label, {"rate": rate}, "exp", {"rate": rate})


def uniform(low: float = 0, high: float = 1) -> Named:
    law = continuous.Uniform(checks.number(low, "--low"), checks.number(high, "--high"))
    if not high - low >= 1 / checks.LARGEST:
        raise StatwrightError(
            f"--low must be below --high, but they are {typed(low)} and {typed(high)}."
        )
    label = f"a continuous uniform distribution from {typed(low)} to {typed(high)}"
    return Named(law, label, {"low": low, "high": high}, "unif", {"min": low, "max": high})


def power_law(exponent: float, minimum: float = 1) -> Named:
    if checks.number(exponent, "--exponent") <= 1:
        raise StatwrightError(
            f"--exponent must be above 1, but it is {typed(exponent)}. The density falls as "
            "x^-exponent, so for a Pareto shape a, give a + 1."
        )
    checks.number(exponent, "--exponent", 1 + _LEAST_SHAPE, MOST)
    law = continuous.PowerLaw(exponent, checks.positive(minimum, "--minimum"))
    label = f"a power law with exponent {typed(exponent)} and minimum {typed(minimum)}"
    note = f"The density falls as x^-{typed(exponent)}: Pareto's, with shape {exponent - 1:.12g}."
    parameters = {"exponent": exponent, "minimum": minimum}
    pareto = {"shape": exponent - 1, "min": minimum}
    return Named(law, label, parameters, "actuar::pareto1", pareto, [note])


def listed(values: Sequence[float], chances: Sequence[float] | None = None) -> Named:
    possible = checks.numbers(values, "--values")
    weights, notes = np.ones(len(possible)), list[str]()
    if chances is not None:
        weights, notes = checks.shares(chances, "--chances")
        checks.same_length(possible, weights, "--values and --chances")
    law = discrete.Finite.of(Tally.of(possible, weights))
    shown = (
        words.listing(map(typed, possible)) if len(possible) <= 6 else f"{len(possible):,} values"
    )
    label = f"{shown} with {'equal' if chances is None else 'the given'} chances"
    return Named(law, f"a draw from {label}", notes=notes)


FAMILIES: Mapping[str, Callable[..., Named]] = {
    "normal": normal,
    "t": t,
    "chi2": chi2,
    "f": f,
    "bernoulli": bernoulli,
    "binomial": lambda trials, p: binomial(trials, p),
    "poisson": poisson,
    "beta": beta,
    "exponential": exponential,
    "uniform": uniform,
    "power-law": power_law,
    "discrete": listed,
}


def build(maker: Callable[..., Any], name: str, given: Mapping[str, Any]) -> Any:
    """Call the maker with the user's options, refusing any that it lacks or does not take."""
    taken = signature(maker).parameters
    if extra := [checks.flag(key) for key in given if key not in taken]:
        offered = f" It takes {words.listing(map(checks.flag, taken))}." if taken else ""
        raise StatwrightError(f"{name} does not take {words.listing(extra, last='or')}.{offered}")
    if needed := [key for key, p in taken.items() if p.default is p.empty and key not in given]:
        raise StatwrightError(f"{name} needs {words.listing(map(checks.flag, needed))}.")
    return maker(**given)


def repeated(one: Named, sum_of: int | None, mean_of: int | None) -> Named:
    """The sum or the mean of independent draws from a normal or a listed distribution."""
    checks.at_most_one(sum_of=sum_of, mean_of=mean_of)
    if sum_of is None and mean_of is None:
        return one
    kind = "sum" if mean_of is None else "mean"
    count = checks.whole(sum_of if mean_of is None else mean_of, f"--{kind}-of", 1, MOST)
    divisor = 1 if mean_of is None else count
    label = f"the {kind} of {words.counted(count, 'independent draw')} from "
    label += one.label.removeprefix("a draw from ")
    if isinstance(one.law, discrete.Finite):
        gap = np.diff(one.law.values).min(initial=np.inf)
        if gap < 1e-12 * count * max(map(abs, one.law.support)):
            raise StatwrightError(f"The {kind} needs more than 12 digits to tell its values apart.")
        try:
            return replace(one, law=one.law.total_of(count, divisor), label=label)
        except OverflowError:
            raise StatwrightError(
                f"The {kind} of {count:,} draws has too many possible values to list: the limit "
                f"is {discrete.MOST_PAIRS:,} pairs of partial sums. Use simulate sampling "
                f"discrete --statistic {kind} --n {count}."
            ) from None
    shape = one.law.shape
    return replace(
        normal(shape.mean * (count / divisor), shape.sd * sqrt(count) / divisor), label=label
    )
