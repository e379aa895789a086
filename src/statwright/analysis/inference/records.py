"""The records that every test fills, so that one printer serves them all."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from math import nan
from typing import Any, Literal

from statwright.core.blocks import Block
from statwright.core.errors import StatwrightError, require_choice, require_level
from statwright.core.findings import Finding
from statwright.numerics.arrays import Flags, Floats
from statwright.numerics.distributions import (
    ALTERNATIVES,
    Alternative,
    Estimate,
    FisherF,
    Normal,
    Reference,
    tail_shares,
)
from statwright.table.column import Column

Row = dict[str, Any]


@dataclass(frozen=True)
class Asked:
    """The options that all tests share."""

    alternative: Alternative = "two-sided"
    level: float = 0.95
    steps: bool = False
    cite: bool = False

    def __post_init__(self) -> None:
        require_choice(self.alternative, ALTERNATIVES, "--alternative")
        require_level(self.level)
        if self.level < 0.5:
            raise StatwrightError(
                f"--level is the confidence level and must be at least 0.5. For a test at "
                f"α = {self.level:g}, give {1 - self.level:g}."
            )

    @property
    def alpha(self) -> float:
        return round(1 - self.level, 15)

    @property
    def tails(self) -> tuple[float, float]:
        return tail_shares(self.level, self.alternative)

    def rejects(self, p_value: float) -> bool:
        return p_value <= self.alpha * (1 + 1e-12)

    def shared_among(self, intervals: int) -> "Asked":
        """The level at which this many intervals all hold, by Bonferroni's bound."""
        return Asked(level=1 - self.alpha / intervals)

    def require_two_sided(self, reason: str) -> None:
        if self.alternative != "two-sided":
            raise StatwrightError(f"--alternative has no meaning {reason}. Leave it out.")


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

    def __neg__(self) -> "Bounded":
        return Bounded(-self.value, -self.high, -self.low, self.std_error)

    @property
    def fields(self) -> Row:
        error = {} if self.std_error is None else {"std_error": self.std_error}
        return {"estimate": self.value, **error, "conf_low": self.low, "conf_high": self.high}


@dataclass(frozen=True)
class Effect:
    """An effect size, under its ``name`` among the values and its ``symbol`` in print."""

    name: str
    symbol: str
    size: Bounded

    @property
    def fields(self) -> Row:
        name, size = self.name, self.size
        return {name: size.value, f"{name}_low": size.low, f"{name}_high": size.high}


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
    def dfs(self) -> dict[str, float]:
        if isinstance(self.null, FisherF):
            return {"df1": self.null.df1, "df2": self.null.df2}
        if self.null is None or isinstance(self.null, Normal | NullDistribution):
            return {}
        return {"df": self.null.df}

    @property
    def fields(self) -> Row:
        return {
            "statistic": self.value if self.symbol else None,
            **self.dfs,
            "p_value": self.p_value,
        }

    @property
    def source(self) -> str:
        return f"from {self.draws:,} seeded draws" if self.draws else "exact"


@dataclass(frozen=True)
class Condition:
    """Something that a test needs. One that is ``unmet`` becomes a caution with this ``code``.

    The data were too few to judge one that is ``unchecked``, and cannot speak to one ``assumed``.
    """

    text: str
    status: Literal["met", "unmet", "unchecked", "assumed"] = "assumed"
    code: str = ""


@dataclass(frozen=True)
class Hypotheses:
    """The null hypothesis and the alternative, each as a clause."""

    null: str = ""
    claim: str = ""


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


@dataclass(frozen=True, kw_only=True)
class Report:
    """All that one test found, and the words particular to it.

    ``summary`` gives the estimate and its interval. One that ``speaks_for_itself`` needs no
    verdict when the null is rejected. ``working`` holds the formulas with these numbers in them.
    ``overruling`` is a sounder p-value that gives another verdict than the statistic's own.
    ``interval_level`` is set where the intervals are not at the level of the test.
    """

    design: Comparison
    summary: str
    method: str = ""
    name: str = ""
    r_call: str = ""
    hypotheses: Hypotheses = Hypotheses()
    speaks_for_itself: bool = False
    statistic: Statistic | None = None
    estimate: Bounded | None = None
    effects: Sequence[Effect] = ()
    conditions: Sequence[Condition] = ()
    working: Sequence[str] = ()
    values: Mapping[str, Any] = field(default_factory=dict)
    tables: Mapping[str, Sequence[Row]] = field(default_factory=dict)
    body: Sequence[Block] = ()
    notes: Sequence[str] = ()
    reason: str = ""
    overruling: Statistic | None = None
    interval_level: float | None = None
