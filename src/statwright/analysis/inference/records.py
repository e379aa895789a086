"""The records from which the facts of every test are built."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from math import nan
from typing import Any, ClassVar, Generic, Literal, TypeVar

from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.spelling import option
from statwright.numerics.arrays import Flags, Floats
from statwright.numerics.distributions import (
    Alternative,
    Estimate,
    FisherF,
    Normal,
    Reference,
    tail_shares,
)
from statwright.numerics.multiplicity import adjusted
from statwright.table.column import Column

Row = dict[str, Any]


@dataclass(frozen=True)
class Asked:
    """The direction and the confidence level that were asked for."""

    alternative: Alternative = "two-sided"
    level: float = 0.95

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
        return tail_shares(self.level, self.alternative)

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


@dataclass(frozen=True)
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

    def __neg__(self) -> "Bounded":
        return Bounded(-self.value, -self.high, -self.low, self.std_error)

    @property
    def limits(self) -> Row:
        return {"conf_low": self.low, "conf_high": self.high}

    @property
    def fields(self) -> Row:
        error = {} if self.std_error is None else {"std_error": self.std_error}
        return {"estimate": self.value, **error, **self.limits}


def largest(sizes: Sequence[float], most: int) -> list[int]:
    """The positions of the largest groups, in level order."""
    return sorted(sorted(range(len(sizes)), key=lambda place: -sizes[place])[:most])


def summed(chance: float) -> float:
    """A sum of chances without its rounding error, which would put 1/20 to one side of 0.05."""
    return min(1.0, float(f"{chance:.12g}"))


@dataclass(frozen=True, eq=False)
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
        return summed(float(self.chances[self.extreme].sum()))


@dataclass(frozen=True)
class Statistic:
    """A test statistic, and how it is distributed if the null hypothesis holds.

    ``z`` is its place on the normal curve, when that only approximates it. ``draws`` counts the
    random draws behind a Monte Carlo p-value.
    """

    symbol: str
    value: float
    p_value: float
    null: Reference | NullDistribution | None = None
    tail: Alternative = "greater"
    z: float | None = None
    draws: int = 0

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


@dataclass(frozen=True)
class CaseCount:
    """The cases behind a result. ``r_setup`` prepares the R data frame ``d`` for the call."""

    n: int
    n_dropped: int = 0
    findings: tuple[Finding, ...] = ()
    r_setup: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    n_subjects: int | None = None


@dataclass(frozen=True)
class Comparison:
    """What is compared, and between which groups.

    The outcome has no name when each group is a column, or when the figures were typed.
    """

    outcome: Column
    by: str
    labels: tuple[str, ...]
    basis: CaseCount

    @property
    def paired(self) -> bool:
        return self.basis.n_subjects is not None

    @property
    def identity(self) -> tuple[Column, str, tuple[str, ...], CaseCount]:
        """The fields with which another summary of the same comparison starts."""
        return self.outcome, self.by, self.labels, self.basis


@dataclass(frozen=True)
class GroupFigures:
    """``centre`` is the figure by which the group is compared, and ``figures`` fill its row."""

    label: str
    n: int
    centre: Bounded
    figures: Row

    @property
    def fields(self) -> Row:
        return {"group": self.label, "n": self.n, **self.figures}


@dataclass(frozen=True)
class Pair:
    """Two of several groups. ``gap`` is the first minus the second; ``figures`` join their row."""

    first: str
    second: str
    gap: Bounded
    p_value: float
    p_adjusted: float
    figures: Row = field(default_factory=dict)

    @property
    def fields(self) -> Row:
        tested = {"p_value": self.p_value, "p_adjusted": self.p_adjusted}
        return (
            {"first": self.first, "second": self.second} | self.gap.fields | self.figures | tested
        )


def holm_pairs(
    design: Comparison, gaps: Sequence[Bounded], tests: Sequence[Statistic]
) -> list[Pair]:
    """Each pair of groups, with its p-value corrected by Holm's method."""
    p_values = [test.p_value for test in tests]
    each = zip(combinations(design.labels, 2), gaps, p_values, adjusted(p_values), strict=True)
    return [Pair(first, second, gap, p, float(holm)) for (first, second), gap, p, holm in each]


D = TypeVar("D", bound=Comparison, covariant=True)


@dataclass(frozen=True)
class Inference(Generic[D]):
    """All that one analysis found. Each family's record adds the facts that are its own.

    ``effects`` are effect sizes by their names in a result, the leading one first. With more groups
    than ``most_paired`` there are no ``pairs``. ``event`` is the label whose share is compared.
    In small groups, where the statistic's usual curve is rough, there is a ``sounder`` test.

    ``REPORTED`` names the attributes that are among a result's values. A table with no rows is
    left out of the result, unless it is in ``KEPT_EMPTY``.
    """

    REPORTED: ClassVar[tuple[str, ...]] = ()
    KEPT_EMPTY: ClassVar[tuple[str, ...]] = ()

    method: str
    design: D
    asked: Asked
    statistic: Statistic | None
    estimate: Bounded | None = None
    effects: Mapping[str, Bounded] = field(default_factory=dict)
    groups: Sequence[GroupFigures] = ()
    pairs: Sequence[Pair] = ()
    most_paired: int | None = None
    event: str | None = None
    sounder: Statistic | None = None
    sounder_by: Literal["simulated", "permutation"] = "permutation"

    @property
    def intervals(self) -> Asked:
        """The direction and level of its intervals, which as a rule are those of the test."""
        return self.asked

    @property
    def values(self) -> Row:
        """The single figures that this family adds to a result."""
        named = {name: getattr(self, name) for name in ("event", *self.REPORTED)}
        named[f"p_{self.sounder_by}"] = self.sounder and self.sounder.p_value
        return {name: value for name, value in named.items() if value is not None}

    @property
    def overruling(self) -> Statistic | None:
        """The sounder test, if it gives another verdict than the usual one."""
        verdicts = {self.asked.rejects(t.p_value) for t in (self.statistic, self.sounder) if t}
        return self.sounder if len(verdicts) > 1 else None


@dataclass(frozen=True)
class HypothesisTest(Inference[D]):
    statistic: Statistic

    @property
    def deciding_p(self) -> float:
        """The p-value that the conclusion uses: the sounder one when groups are small."""
        return (self.sounder or self.statistic).p_value
