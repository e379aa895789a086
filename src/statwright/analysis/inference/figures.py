"""What every test gives: figures with their intervals, and a statistic with its p-value."""

from collections.abc import Callable
from math import nan
from typing import Any, Literal

from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.spelling import option
from statwright.numerics import distributions
from statwright.numerics.arrays import Flags, Floats
from statwright.numerics.distributions import Alternative, Estimate, FisherF, Normal, Reference

OutcomeKind = Literal["number", "ordinal", "category"]
Row = dict[str, Any]


@frozen
class Asked:
    """The options that all tests share."""

    alternative: Alternative = "two-sided"
    level: float = 0.95
    steps: bool = False
    cite: bool = False

    def __post_init__(self) -> None:
        if self.level < 0.5:
            raise StatwrightError(
                f"{option('level')} is the confidence level and must be at least 0.5. For a test "
                f"at α = {self.level:g}, give {1 - self.level:g}."
            )

    @property
    def alpha(self) -> float:
        return round(1 - self.level, 15)

    @property
    def tails(self) -> tuple[float, float]:
        return distributions.tail_shares(self.level, self.alternative)

    @property
    def both_ends(self) -> "Asked":
        return Asked(level=self.level)

    def rejects(self, p_value: float) -> bool:
        return p_value <= self.alpha * (1 + 1e-12)

    def shared_among(self, intervals: int) -> "Asked":
        """The level at which this many intervals all hold, by Bonferroni's bound."""
        return Asked(level=1 - self.alpha / intervals)

    def require_two_sided(self, reason: str) -> None:
        if self.alternative != "two-sided":
            raise StatwrightError(f"{option('alternative')} has no meaning {reason}. Leave it out.")


@frozen
class Bounded:
    """A figure and its interval."""

    value: float
    low: float = nan
    high: float = nan
    std_error: float | None = None

    @classmethod
    def of(cls, estimate: Estimate, asked: Asked) -> "Bounded":
        ends = estimate.interval(asked.level, asked.alternative)
        return cls(estimate.value, *ends, estimate.std_error)

    def through(self, rising: Callable[[float], float]) -> "Bounded":
        """The same on another scale."""
        return Bounded(rising(self.value), rising(self.low), rising(self.high))

    @property
    def ends(self) -> tuple[float, float]:
        return self.low, self.high

    @property
    def excludes_zero(self) -> bool:
        return self.low * self.high > 0

    @property
    def limits(self) -> Row:
        return {"conf_low": self.low, "conf_high": self.high}

    @property
    def fields(self) -> Row:
        error = {} if self.std_error is None else {"std_error": self.std_error}
        return {"estimate": self.value, **error, **self.limits}


@frozen(eq=False)
class NullDistribution:
    """The values that a statistic can take, their chances, and which count towards the p-value."""

    values: Floats
    chances: Floats
    extreme: Flags

    @classmethod
    def beyond(
        cls, values: Floats, weights: Floats, seen: float, tail: Alternative, centre: float = 0.0
    ) -> "NullDistribution":
        """Values at least as far out as the one seen. One that is equal but for rounding counts."""
        away, far = values - centre, seen - centre
        slack = 1e-11 * abs(away).max()
        if tail == "two-sided":
            away, far = abs(away), abs(far)
        extreme = away <= far + slack if tail == "less" else away >= far - slack
        return cls(values, weights / weights.sum(), extreme)

    @property
    def p_value(self) -> float:
        return self.rounded(float(self.chances[self.extreme].sum()))

    @staticmethod
    def rounded(chance: float) -> float:
        """A sum of chances without the error that would put 1/20 to one side of 0.05."""
        return min(1.0, float(f"{chance:.12g}"))


@frozen
class Statistic:
    """A test statistic, and how it is distributed if the null hypothesis holds.

    ``z`` is its place on the normal curve, when that only approximates it. ``draws`` counts the
    random draws behind a Monte Carlo p-value. ``basis`` says how a second test differs.
    """

    symbol: str
    value: float
    p_value: float
    null: Reference | NullDistribution | None = None
    tail: Alternative = "greater"
    z: float | None = None
    draws: int = 0
    basis: str = ""

    @classmethod
    def upper(cls, symbol: str, value: float, null: Reference) -> "Statistic":
        return cls(symbol, value, null.sf(value), null)

    @classmethod
    def of(cls, estimate: Estimate, null: float, tail: Alternative) -> "Statistic":
        symbol = "z" if isinstance(estimate.reference, Normal) else "t"
        value, p_value = estimate.statistic(null), estimate.p_value(null, tail)
        return cls(symbol, value, p_value, estimate.reference, tail)

    @property
    def place(self) -> float:
        """Where it lies on the distribution in ``null``."""
        return self.value if self.z is None else self.z

    def critical(self, asked: Asked) -> float:
        """How far out on its curve the statistic must lie for the test to reject."""
        assert isinstance(self.null, Reference)
        return self.null.upper_quantile(asked.alpha / (2 if self.tail == "two-sided" else 1))

    @property
    def dfs(self) -> dict[str, float]:
        if isinstance(self.null, FisherF):
            return {"df1": self.null.df1, "df2": self.null.df2}
        if self.null is None or isinstance(self.null, Normal | NullDistribution):
            return {}
        return {"df": self.null.df}

    @property
    def fields(self) -> Row:
        value = self.value if self.symbol else None
        return {"statistic": value, **self.dfs, "p_value": self.p_value}
