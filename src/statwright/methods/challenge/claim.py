"""A conclusion as the slope of one score on another, and the cases on which it is tried."""

from collections.abc import Callable, Sequence
from dataclasses import field
from math import nan
from typing import Literal, TypeVar, cast

import numpy as np

from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.engine.series import to_array
from statwright.methods.challenge.case_roles import CaseRoles, role_columns, sampled_positions
from statwright.methods.verdict import Verdict
from statwright.models.formula.arithmetic import Expression
from statwright.numerics.arrays import Flags, Floats, are_full, in_own_unit
from statwright.numerics.fold import Batch
from statwright.numerics.slopes import Dependence, Slope, midranks
from statwright.table.few_rows import gathered
from statwright.table.table import Table

_MOST_CELLS, _FEWEST_CASES, _MOST_CASES = 1_000_000, 2_000, 50_000
T = TypeVar("T")


@frozen
class RowScore:
    """A number for each row: an expression's value, or whether a label is ``level``.

    With ``versus``, rows of any third label have no score. ``names`` say what 1 and 0 stand for.
    """

    expression: Expression
    level: float | None = None
    versus: int | None = None
    names: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, table: Table, name: str, level: int | None = None, versus: int | None = None
    ) -> "RowScore":
        levels = table.column(name).levels
        names = tuple(levels[code] for code in (level, versus) if code is not None)
        return cls(Expression.column(name), level, versus, names)

    @property
    def label(self) -> str:
        return self.expression.label

    def values(self, batch: Batch) -> Floats:
        values = self.expression.evaluate(batch.columns)
        known = np.isfinite(values) if values.dtype.kind == "f" else values >= 0
        if self.level is None:
            return np.where(known, values, nan)
        other = known if self.versus is None else values == self.versus
        return np.where(values == self.level, 1.0, np.where(other, 0.0, nan))


@frozen
class Claim:
    """That ``y`` goes with ``x``, with the ``covariates`` made from the columns ``held`` fixed.

    ``scale`` says whether it is told as a slope, as a correlation, or as a correlation of ranks.
    ``verdict`` is what the analysis itself found for it. ``is_full`` says that the held columns
    are known to have no gap.
    """

    y: RowScore
    x: RowScore
    scale: Literal["slope", "correlation", "ranks"] = "slope"
    held: tuple[str, ...] = ()
    covariates: Callable[[Batch], Floats] | None = None
    verdict: Verdict = field(default_factory=Verdict)
    is_full: bool = False

    @property
    def is_correlation(self) -> bool:
        """Whether its figures are correlations. Those between two groups are gaps."""
        return self.scale != "slope" and not self.x.names

    @property
    def subjects(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*self.y.expression.names, *self.x.expression.names]))

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*self.subjects, *self.held]))

    def scores(self, batch: Batch) -> tuple[Floats, Flags]:
        """A row for y and for x, and which cases have both and all that is held."""
        rows = np.array([self.y.values(batch), self.x.values(batch)])
        usable = ~np.isnan(rows).any(axis=0)
        for name in self.held:
            usable &= batch.present(name)
        return rows, usable

    def rows(self, batch: Batch) -> tuple[Floats, Flags]:
        """A row for y, x and each covariate, and which cases have them all."""
        rows, usable = self.scores(batch)
        if self.covariates is not None:
            rows = np.vstack([rows, self.covariates(batch)])
            usable &= np.isfinite(rows).all(axis=0)
        if self.scale == "ranks":
            for row, score in zip(rows, (self.y, self.x), strict=False):
                if score.level is None:
                    row[usable] = midranks(row[usable], batch.counts[usable])
        return rows, usable


@frozen(eq=False)
class ClaimRows:
    """The ``rows`` of y, x and any covariates, in the cases that are ``among`` a batch's."""

    rows: Floats
    among: Flags
    counts: Floats
    dependence: Dependence

    @property
    def varies(self) -> bool:
        return bool(len(self.counts) and np.ptp(self.rows[:2], axis=1).all())

    @lazy
    def slope(self) -> Slope:
        return Slope.of(self.rows, self.counts, dependence=self.dependence)

    def take(self, kept: Flags) -> "ClaimRows":
        if kept.all():
            return self
        among = self.among.copy()
        among[among] = kept
        return ClaimRows(self.rows[:, kept], among, self.counts[kept], self.dependence.take(kept))


def trial_size(n_columns: int, width: int, most: int = _MOST_CASES) -> int:
    return min(max(_MOST_CELLS // (n_columns * width), _FEWEST_CASES), most)


@frozen(eq=False)
class TrialCases:
    """All of a table's rows, or a seeded sample of its cases if the work would be too much."""

    table: Table
    batch: Batch
    roles: CaseRoles = field(default_factory=CaseRoles)
    worked_out: dict[object, object] = field(default_factory=dict)

    @classmethod
    def of(
        cls, table: Table, names: Sequence[str], seed: int, most: int = _MOST_CASES, width: int = 1
    ) -> "TrialCases":
        """``width`` is how many numbers each case brings to the trial of one column."""
        names = list(dict.fromkeys(names))
        size = trial_size(len(names), width, most)
        roles = role_columns(table)
        if table.n_rows <= size:
            whole = gathered(table, [*dict.fromkeys([*names, *roles])])
            cells = {name: whole.series(name) for name in roles}
            return cls(table, whole.collect(names), CaseRoles.of(table.structure, cells))
        positions = sampled_positions(table, size, seed)
        drawn = table.cases(positions, [*dict.fromkeys([*names, *roles])])
        cells = {series.name: series.alias("") for series in drawn.get_columns()}
        batch = Batch({name: to_array(cells[name]) for name in names}, None, positions + 1)
        return cls(table, batch, CaseRoles.of(table.structure, {n: cells[n] for n in roles}))

    @property
    def is_sample(self) -> bool:
        return self.batch.n < self.table.n

    def once(self, key: object, work: Callable[[], T]) -> T:
        """What several claims need of these cases is worked out for the first."""
        if key not in self.worked_out:
            self.worked_out[key] = work()
        return cast(T, self.worked_out[key])

    def rows_of(self, claim: Claim) -> ClaimRows:
        """On the scale on which the analysis relates them."""
        key = "rows", claim.y, claim.x, claim.scale, claim.covariates
        return self.once(key, lambda: self._rows_of(claim))

    def _rows_of(self, claim: Claim) -> ClaimRows:
        rows, usable = claim.rows(self.batch)
        if self.roles.periods is not None:
            rows = np.vstack([np.where(usable, rows, nan), *self.roles.time_terms()])
            rows = self.roles.on_scale(rows)
            usable = are_full(rows)
        if self.roles.known is not None:
            usable &= self.roles.known
        dependence = self.roles.dependence.take(usable)
        return ClaimRows(rows.compress(usable, 1), usable, self.batch.counts[usable], dependence)


def analysable(table: Table) -> list[str]:
    """The columns that have values to work with, and do not say what a row is."""
    roles = table.structure.columns
    return [n for n in table.names("number", "date", "ordinal", "category") if n not in roles]


def clearest(cases: TrialCases, y: str, x: str, *, event: int | None = None) -> Claim:
    """The claim that best stands for the association of two columns of any types.

    Of many groups it takes the two that lie most clearly above and below the rest, and of an
    outcome's many labels the one that varies most. ``event`` chooses the label instead.
    """
    table, batch = cases.table, cases.batch.complete(y, x)
    weights, grouped = batch.counts, table.column(x).type == "category"
    outcomes = [RowScore.of(table, y, event)]
    if event is None and table.column(y).type == "category" and len(batch):
        common = np.argsort(-np.bincount(batch[y], weights), kind="stable")[:12]
        outcomes = [RowScore.of(table, y, code) for code in sorted(common.tolist(), reverse=True)]
    if not len(batch):
        return Claim(outcomes[0], RowScore.of(table, x))

    def departures(score: RowScore) -> Floats:
        values, _ = in_own_unit(score.values(batch))
        values = values - np.average(values, weights=weights)
        values /= np.sqrt(np.average(values**2, weights=weights)) or 1
        if not grouped:
            ranks = midranks(batch[x].astype(np.float64), weights)
            return np.array([(values * weights) @ ranks / weights.sum() ** 2])
        sizes = np.bincount(batch[x], weights)
        return np.bincount(batch[x], values * weights) / np.sqrt(np.maximum(sizes, 1))

    outcome = max(outcomes, key=lambda score: round(float(np.sum(departures(score) ** 2)), 6))
    if not grouped:
        return Claim(outcome, RowScore.of(table, x))
    present = np.unique(batch[x])
    order = present[np.argsort(departures(outcome)[present].round(9), kind="stable")]
    return Claim(outcome, RowScore.of(table, x, *sorted((int(order[0]), int(order[-1])))))
