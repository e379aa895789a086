"""How each family is fitted, and which values it refuses."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from statwright.analysis.probability import checks
from statwright.analysis.probability.families import MOST
from statwright.analysis.probability.wording import typed
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.numerics.arrays import Flags, Floats
from statwright.numerics.laws import fitting
from statwright.numerics.laws.discrete import Finite
from statwright.numerics.laws.fitting import FittedLaw
from statwright.numerics.tally import Tally

Family = Literal[
    "normal",
    "t",
    "chi2",
    "f",
    "bernoulli",
    "binomial",
    "poisson",
    "beta",
    "exponential",
    "uniform",
    "power-law",
    "discrete",
    "multivariate-normal",
]
_MOST_LISTED = 200


@dataclass(frozen=True)
class FittingRule:
    """How to fit a family, which values it allows, and what its intervals are."""

    noun: str
    fit: Callable[..., FittedLaw]
    intervals: str
    allows: Callable[[Floats], Flags] = np.isfinite
    allowed: str = ""
    fewest_distinct: int = 2
    in_mass: str = ""


def _counts(x: Floats) -> Flags:
    return (x >= 0) & (x % 1 == 0) & (x <= MOST)


def _each_value(tally: Tally, level: float) -> FittedLaw:
    pairs = zip(tally.values.tolist(), tally.counts.tolist(), strict=True)
    shares = {f"P(X = {words.as_written(x)})": fitting.share(k, tally.n, level) for x, k in pairs}
    return FittedLaw(Finite.of(tally), shares)


_EXACT, _WALD, _WILSON = "exact for this family", "Wald's, which suit large samples", "Wilson's"
_POSITIVE: tuple[Callable[[Floats], Flags], str] = (lambda x: x > 0, "numbers above 0")
_COUNTS = (_counts, "whole numbers from 0 to 1e12")
RULES: Mapping[str, FittingRule] = {
    "normal": FittingRule("normal distribution", fitting.normal, _EXACT, in_mass="normal"),
    "t": FittingRule("t distribution", fitting.student_t, _WALD, fewest_distinct=4, in_mass="t"),
    "chi2": FittingRule(
        "chi-square distribution", fitting.chi_square, _WALD, *_POSITIVE, 1, "chi-squared"
    ),
    "f": FittingRule("F distribution", fitting.fisher_f, _WALD, *_POSITIVE, 3, "f"),
    "bernoulli": FittingRule(
        "Bernoulli distribution", fitting.binomial, _WILSON, fewest_distinct=1
    ),
    "binomial": FittingRule("binomial distribution", fitting.binomial, _WILSON, *_COUNTS, 1),
    "poisson": FittingRule("Poisson distribution", fitting.poisson, _EXACT, *_COUNTS, 1, "Poisson"),
    "beta": FittingRule(
        "beta distribution",
        fitting.beta,
        _WALD,
        lambda x: (x > 0) & (x < 1),
        "numbers above 0 and below 1",
        2,
        "beta",
    ),
    "exponential": FittingRule(
        "exponential distribution",
        fitting.exponential,
        _EXACT,
        lambda x: x >= 0,
        "numbers from 0 up",
        2,
        "exponential",
    ),
    "uniform": FittingRule("uniform distribution", fitting.uniform, _EXACT),
    "power-law": FittingRule("power law", fitting.power_law, _EXACT, *_POSITIVE),
    "discrete": FittingRule("discrete distribution", _each_value, _WILSON, fewest_distinct=1),
}


def fitted(
    tally: Tally, name: str, family: Family, fit: Callable[[Tally], FittedLaw], trials: int | None
) -> FittedLaw:
    rule = RULES[family]
    cannot = f"Cannot fit the {rule.noun} to {name}"
    allowed, wanted = rule.allows(tally.values), rule.allowed
    if trials is not None:
        allowed, wanted = allowed & (tally.values <= trials), f"whole numbers from 0 to {trials:,}"
    if not allowed.all():
        count = words.counted(tally.counts[~allowed].sum(), "other value")
        raise StatwrightError(
            f"{cannot}: it takes only {wanted}, and {name} has {count}, such as "
            f"{typed(tally.values[~allowed][0])}."
        )
    if len(tally) < rule.fewest_distinct:
        found = "is constant" if len(tally) == 1 < tally.n else f"has {len(tally)}"
        needed = words.counted(rule.fewest_distinct, "distinct value")
        raise StatwrightError(f"{cannot}: the fit needs {needed}, and {name} {found}.")
    if family == "discrete" and len(tally) > _MOST_LISTED:
        raise StatwrightError(
            f"{cannot}: it has {len(tally):,} distinct values, and the limit is {_MOST_LISTED}."
        )
    checks.number(float(abs(tally.values).max()), f"The size of each value in {name}", 0)
    try:
        return fit(tally)
    except fitting.NoMaximumError as error:
        why = "it has no peak for these values, as happens with few or heavily tied ones"
        if error.too_light:
            limit = "normal" if family == "t" else "chi2"
            why = f"it keeps rising with the degrees of freedom. Try --family {limit}, the limit"
        raise StatwrightError(f"{cannot}. The likelihood gives no estimate: {why}.") from None
