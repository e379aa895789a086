"""How each family is fitted, and which values it refuses."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from statwright.analysis.probability import checks
from statwright.analysis.probability.wording import typed
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.spelling import option
from statwright.numerics.arrays import Flags, Floats
from statwright.numerics.laws import fitting
from statwright.numerics.laws.discrete import Finite
from statwright.numerics.laws.fitting import FittedLaw
from statwright.numerics.tally import Tally

_Continuous = Literal["normal", "t", "chi2", "f", "beta", "exponential", "uniform", "power-law"]
_Discrete = Literal["bernoulli", "binomial", "poisson", "discrete"]
FittedFamily = Literal[_Continuous, _Discrete, "multivariate-normal"]
_BELONGS_TO = {"trials": "binomial", "minimum": "power-law", "event": "bernoulli"}
_MOST_LISTED = 200


class AllowedValues(NamedTuple):
    holds: Callable[[Floats], Flags]
    phrase: str


_FINITE = AllowedValues(np.isfinite, "finite numbers")


@dataclass(frozen=True)
class FittingRule:
    """How to fit a family, what its intervals are, and which values it needs."""

    noun: str
    fit: Callable[..., FittedLaw]
    intervals: str
    in_mass: str = ""
    fewest_distinct: int = 2
    allowed: AllowedValues = _FINITE


@dataclass(frozen=True)
class FitRequest:
    """``statwright.dist.fit`` documents these."""

    family: FittedFamily
    level: float
    trials: int | None
    minimum: float | None
    event: str | None

    def __post_init__(self) -> None:
        for name, family in _BELONGS_TO.items():
            if getattr(self, name) is not None and self.family != family:
                raise StatwrightError(f"{option(name)} is only for {option('family', family)}.")
        if self.family == "binomial" and self.trials is None:
            raise StatwrightError(
                f"A binomial fit needs {option('trials')}: how many lie behind each value."
            )


def _each_value(tally: Tally, level: float) -> FittedLaw:
    pairs = zip(tally.values.tolist(), tally.counts.tolist(), strict=True)
    shares = {f"P(X = {words.as_written(x)})": fitting.share(k, tally.n, level) for x, k in pairs}
    return FittedLaw(Finite.of(tally), shares)


_EXACT, _WALD, _WILSON = "exact for this family", "Wald's, which suit large samples", "Wilson's"
_POSITIVE = AllowedValues(lambda x: x > 0, "numbers above 0")
_WAITS = AllowedValues(lambda x: x >= 0, "numbers from 0 up")
_SHARES = AllowedValues(lambda x: (x > 0) & (x < 1), "numbers above 0 and below 1")
_COUNTS = AllowedValues(
    lambda x: (x >= 0) & (x % 1 == 0) & (x <= checks.MOST), "whole numbers from 0 to 1e12"
)
RULES: Mapping[str, FittingRule] = {
    "normal": FittingRule("normal distribution", fitting.normal, _EXACT, "normal"),
    "t": FittingRule("t distribution", fitting.student_t, _WALD, "t", 4),
    "chi2": FittingRule(
        "chi-square distribution", fitting.chi_square, _WALD, "chi-squared", 1, _POSITIVE
    ),
    "f": FittingRule("F distribution", fitting.fisher_f, _WALD, "f", 3, _POSITIVE),
    "bernoulli": FittingRule("Bernoulli distribution", fitting.binomial, _WILSON, "", 1),
    "binomial": FittingRule("binomial distribution", fitting.binomial, _WILSON, "", 1, _COUNTS),
    "poisson": FittingRule("Poisson distribution", fitting.poisson, _EXACT, "Poisson", 1, _COUNTS),
    "beta": FittingRule("beta distribution", fitting.beta, _WALD, "beta", 2, _SHARES),
    "exponential": FittingRule(
        "exponential distribution", fitting.exponential, _EXACT, "exponential", 2, _WAITS
    ),
    "uniform": FittingRule("uniform distribution", fitting.uniform, _EXACT),
    "power-law": FittingRule("power law", fitting.power_law, _EXACT, "", 2, _POSITIVE),
    "discrete": FittingRule("discrete distribution", _each_value, _WILSON, "", 1),
}


def fitted(tally: Tally, name: str, request: FitRequest) -> FittedLaw:
    family, trials, rule = request.family, request.trials, RULES[request.family]
    cannot = f"Cannot fit the {rule.noun} to {name}"
    allowed, wanted = rule.allowed.holds(tally.values), rule.allowed.phrase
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
    checks.require_modest(tally.values, name)
    known = trials or request.minimum
    try:
        return rule.fit(tally, request.level, *([known] if known else []))
    except fitting.NoMaximumError as error:
        why = "it has no peak for these values, as happens with few or heavily tied ones"
        if error.too_light:
            limit = option("family", "normal" if family == "t" else "chi2")
            why = f"it keeps rising with the degrees of freedom. Try {limit}, the limit"
        raise StatwrightError(f"{cannot}. The likelihood gives no estimate: {why}.") from None
