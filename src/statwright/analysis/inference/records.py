"""The record of what a test found, which each family in ``facts`` extends."""

from collections.abc import Mapping, Sequence
from dataclasses import field
from itertools import combinations
from typing import ClassVar, Generic, Literal

from statwright.analysis.inference.designs.layout import Comparison, D
from statwright.analysis.inference.figures import Asked, Bounded, Row, Statistic
from statwright.core.frozen import frozen
from statwright.methods.pair_marks import are_at_odds
from statwright.numerics.multiplicity import adjusted


def largest(sizes: Sequence[float], most: int) -> list[int]:
    """The positions of the largest groups, in level order."""
    return sorted(sorted(range(len(sizes)), key=lambda place: -sizes[place])[:most])


@frozen
class GroupFigures:
    """``centre`` is the figure by which the group is compared, and ``figures`` fill its row."""

    label: str
    n: int
    centre: Bounded
    figures: Row

    @property
    def fields(self) -> Row:
        return {"group": self.label, "n": self.n, **self.figures}


@frozen
class Pair:
    """Two of several groups. ``gap`` is the first minus the second; ``figures`` join their row."""

    first: str
    second: str
    gap: Bounded
    p_value: float
    p_adjusted: float
    figures: Row = field(default_factory=dict)

    @classmethod
    def of(cls, first: str, second: str, row: Row, **more: object) -> "Pair":
        """From one of the rows of ``Contrasts``."""
        gap = Bounded(row["estimate"], row["conf_low"], row["conf_high"], row["std_error"])
        tested = {name: row[name] for name in ("statistic", "df", "p_value", "p_adjusted")}
        return cls(first, second, gap, row["p_value"], row["p_adjusted"], tested | more)

    @property
    def name(self) -> str:
        return f"{self.first} − {self.second}"

    def is_at_odds(self, asked: Asked) -> bool:
        """Whether its interval and its adjusted p-value give different verdicts."""
        return are_at_odds(*self.gap.ends, self.p_adjusted, asked.alpha)

    @property
    def fields(self) -> Row:
        row = {"first": self.first, "second": self.second} | self.gap.fields | self.figures
        return row | {"p_value": self.p_value, "p_adjusted": self.p_adjusted}


def holm_pairs(
    design: Comparison, gaps: Sequence[Bounded], tests: Sequence[Statistic]
) -> list[Pair]:
    """Each pair of groups, with its p-value corrected by Holm's method."""
    p_values = [test.p_value for test in tests]
    each = zip(combinations(design.labels, 2), gaps, p_values, adjusted(p_values), strict=True)
    return [Pair(first, second, gap, p, float(holm)) for (first, second), gap, p, holm in each]


@frozen
class Inference(Generic[D]):
    """All that one analysis found. Each family's record adds the facts that are its own.

    ``effects`` are effect sizes by their names in a result, the leading one first. With more groups
    than ``most_paired`` there are no ``pairs``. ``event`` is the label whose share is compared.
    In small groups, where the statistic's usual curve is rough, there is a ``sounder`` test. Where
    the last group is a ``control``, the pairs are those with it.

    ``REPORTED`` names the attributes that are among a result's values, and ``TABLES`` those that
    are its tables. One with no rows is left out, unless it is in ``KEPT_EMPTY``.
    """

    REPORTED: ClassVar[tuple[str, ...]] = ()
    TABLES: ClassVar[tuple[str, ...]] = ("groups", "pairs")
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
    control: str | None = None
    sounder: Statistic | None = None
    sounder_by: Literal["simulated", "permutation"] = "permutation"

    @property
    def against_control(self) -> bool:
        """Whether each of its pairs is with the control."""
        return bool(self.pairs) and all(pair.second == self.control for pair in self.pairs)

    @property
    def intervals(self) -> Asked:
        """The direction and level of its intervals, which as a rule are those of the test."""
        return self.asked

    @property
    def classical(self) -> Statistic | None:
        """The textbook test, where resampling has taken the place of its p-value."""
        return None

    @property
    def values(self) -> Row:
        """The single figures that this family adds to a result."""
        named = {name: getattr(self, name) for name in ("event", *self.REPORTED)}
        named[f"p_{self.sounder_by}"] = self.sounder and self.sounder.p_value
        if self.classical:
            named |= self.classical.dfs | {"p_classical": self.classical.p_value}
        return {name: value for name, value in named.items() if value is not None}

    @property
    def table_rows(self) -> dict[str, list[Row]]:
        return {
            name: [row if isinstance(row, dict) else row.fields for row in rows]
            for name in self.TABLES
            if (rows := getattr(self, name)) or name in self.KEPT_EMPTY
        }

    @property
    def overruling(self) -> Statistic | None:
        """The sounder test, if it gives another verdict than the usual one."""
        verdicts = {self.asked.rejects(t.p_value) for t in (self.statistic, self.sounder) if t}
        return self.sounder if len(verdicts) > 1 else None


@frozen
class HypothesisTest(Inference[D]):
    statistic: Statistic

    @property
    def deciding_p(self) -> float:
        """The p-value that the conclusion uses: the sounder one when groups are small."""
        return (self.sounder or self.statistic).p_value
