"""An outcome as scores whose means a model can compare: values, ridits, or ones and zeros."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from statwright.analysis.inference.arithmetic.cells import CellSums
from statwright.analysis.inference.designs.crosses import Cross, cross_of, matched_cross
from statwright.analysis.inference.designs.layout import Comparison, GroupLayout
from statwright.analysis.inference.designs.roles import UnitCensus
from statwright.analysis.inference.designs.samples import Samples, samples_of, scored
from statwright.analysis.inference.figures import OutcomeKind
from statwright.core import words
from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.core.spelling import option
from statwright.engine import hashing
from statwright.engine.memory import MemoryEngine
from statwright.engine.parted import engine_of
from statwright.numerics.arrays import Floats, Ints, count_codes
from statwright.numerics.fold import Batch
from statwright.numerics.moments import MomentsOf
from statwright.numerics.tally import Tally, TallyOf
from statwright.table.arrays import as_cases, with_levels
from statwright.table.column import Column
from statwright.table.table import Table
from statwright.table.usage import RowsUsed, with_usable_weights

MOST_COLUMNS = 12


def with_numbers(
    table: Table, name: str, sources: Sequence[str], function: Callable[[Batch], Floats]
) -> Table:
    """The table with a column of numbers that is worked out row by row."""
    pieces = table.pieces(list(dict.fromkeys(sources)))
    values = pieces.map(lambda piece: function(piece.collect(piece.names())))
    series = values.map(lambda own: pl.Series(own, dtype=pl.Float64, nan_to_null=True))
    return table.with_column(Column(name, "number"), series.stored())


def _weights_of(weights: str | None, batch: Batch) -> Floats:
    return batch.counts * (batch[weights] if weights else 1.0)


@frozen(eq=False)
class Scores:
    """A row has a score in each of the columns ``names``, and lies in one of the cells.

    The cells are the levels of the column ``cell``, which may cross several ``factors``. Without
    it, all rows lie in one. A score of labels or ranks has a ``step``, about the gap between its
    values. The ``baseline`` is centred, so a model's means with it are those at its average.
    """

    table: Table
    names: tuple[str, ...]
    cell: str | None = None
    step: float = 0.0
    baseline: str | None = None
    factors: tuple[str, ...] = ()

    @property
    def groupings(self) -> tuple[str, ...]:
        return self.factors or ((self.cell,) if self.cell else ())

    @property
    def n_cells(self) -> int:
        return len(self.table.column(self.cell).levels) if self.cell else 1

    def cells_in(self, batch: Batch) -> Ints:
        cells = batch[self.cell] if self.cell else np.zeros(len(batch), np.intp)
        return np.where(batch.present(*self.names), cells, -1)

    @lazy
    def _summary(self) -> tuple[CellSums, Floats]:
        weights, size, names, cell = (
            self.table.structure.weights,
            self.n_cells,
            self.names,
            self.cell,
        )

        def step(piece: Table) -> tuple[CellSums, Floats]:
            batch = piece.collect(piece.names())
            cells = Scores(piece, names, cell).cells_in(batch)
            values = np.array([batch[name] for name in names])
            sums = CellSums.of(size, cells, values, _weights_of(weights, batch))
            return sums, count_codes(cells, size, batch.weights)

        pieces = self.table.pieces([*names, *filter(None, [cell, weights])])
        return pieces.map(step).reduce(lambda a, b: (a[0].merge(b[0]), a[1] + b[1]), "Summarising")

    @property
    def sums(self) -> CellSums:
        """By the sampling weights, if there are any."""
        return self._summary[0]

    @property
    def sizes(self) -> Floats:
        """The rows in each cell."""
        return self._summary[1]

    @lazy
    def census(self) -> UnitCensus | None:
        cell = [self.cell] if self.cell else []
        return UnitCensus.of(self.table, cell, self.names) if self.table.structure.cluster else None

    @property
    def units(self) -> Floats:
        """The clusters in each cell, or else its rows."""
        return self.census.in_cells if self.census else self.sizes

    def spreads(self, within: Floats) -> tuple[Floats, Floats]:
        """Each cell's mean of this combination of the scores, and its mean square about that."""
        sums = self.sums
        squares = np.einsum("i,cij,j->c", within, sums.products, within).clip(0)
        return sums.means @ within, squares / np.where(sums.n > 0, sums.n, 1)


@frozen(kw_only=True)
class ScoredGroups(Comparison):
    """Its groups are the cells of the ``scores``, or if it is paired their columns.

    ``plain`` is the same comparison summarised with no regard to the structure. Labels are scored
    by whether they are the ``event``. A ratio is of the outcome's total to that of ``per``.
    """

    scores: Scores
    kind: OutcomeKind
    layout: GroupLayout
    plain: Samples[Tally] | Cross
    event: str | None = None
    per: str | None = None


def role_columns(table: Table) -> list[str]:
    return [name for name in table.structure.columns if name != table.counts_in]


def placeable(
    table: Table, layout: GroupLayout, also: Sequence[str] = ()
) -> tuple[Table, RowsUsed]:
    """The table with no outcome in a row that lacks a role's column or one of ``also``."""
    table = with_usable_weights(table)
    needed = [name for name in (*role_columns(table), *also) if name not in layout.columns]
    used = RowsUsed.of(table, [*layout.names, *needed])
    if not used.n:
        raise layout.refusal(f"no row has a value for {words.listing([*layout.names, *needed])}.")
    if any(name in needed for name, _ in used.gaps):
        for name in layout.columns:
            kept = table.pieces([name, *needed]).map(partial(_where_known, name, needed))
            table = table.with_column(table.column(name), kept.stored())
    return table, used


def _where_known(name: str, needed: Sequence[str], piece: Table) -> pl.Series:
    gaps = np.logical_or.reduce([piece.series(other).is_null().to_numpy() for other in needed])
    return piece.series(name).clone().scatter(np.flatnonzero(gaps), None)


def described(table: Table, layout: GroupLayout, kind: OutcomeKind) -> Samples[Tally] | Cross:
    if kind != "category":
        return samples_of(table, layout, TallyOf)
    return (matched_cross if layout.is_matched else cross_of)(table, layout)


def require_few_columns(layout: GroupLayout, count: int) -> None:
    if count > MOST_COLUMNS:
        raise layout.refusal(
            f"at most {MOST_COLUMNS} paired conditions can be compared in rows that are clustered, "
            f"weighted or a series. Compare fewer, or give {option('structure', False)}."
        )


def widened(
    table: Table, layout: GroupLayout, labels: Sequence[str], also: Sequence[str] = ()
) -> tuple[Table, GroupLayout]:
    """A row for each subject with its roles, and a column for each of these conditions."""
    outcome, by, subject = layout.names[:3]
    table, roles = table.as_labels(by), table.structure
    if roles.time:
        within = tuple(name for name in roles.time.within if name != by)
        roles = replace(roles, time=replace(roles.time, within=within))
    kept = [name for name in (*role_columns(table), *also) if name not in (by, subject)]
    sources = list(dict.fromkeys([outcome, by, subject, *kept]))
    names = [table.free_name(f"{outcome}[{label}]") for label in labels]
    weights = roles.weights

    def lined_up(frame: pl.DataFrame) -> MemoryEngine:
        value = pl.col("0").filter
        cells = [value(pl.col("1") == label).first().alias(f"={label}") for label in labels]
        for at, name in enumerate(sources[3:], 3):
            own = pl.col(str(at))
            cells.append(own.mean() if name == weights else own.sort(nulls_last=True).first())
        wide = frame.group_by("2", maintain_order=True).agg(cells).get_columns()
        return MemoryEngine.of(list(map(pl.Series.alias, wide, [subject, *names, *sources[3:]])))

    frames = table.pieces(sources).map(lambda p: p.numbered_frame(sources).drop_nulls(["1", "2"]))
    count = hashing.buckets_for(frames, 4 * len(sources) * table.n_rows) if frames.count > 1 else 1
    pieces = hashing.by_hash(frames, ["2"], count).map(lined_up)
    columns = {name: replace(table.column(outcome), name=name) for name in names}
    columns |= {name: table.column(name) for name in sources[2:]}
    wide = as_cases(replace(table, structure=roles), engine_of(pieces, list(columns)))
    return replace(wide, columns=columns), GroupLayout(
        tuple(names), paired=True, event=layout.event
    )


def in_cells(table: Table, layout: GroupLayout, labels: Sequence[str]) -> Scores:
    """The outcome as it stands, with a cell for each of these groups or a column for each."""
    if (by := layout.by) is None:
        return Scores(table, layout.columns)
    return Scores(with_levels(table.as_labels(by), by, labels), layout.columns, by)


def as_values(scores: Scores, layout: GroupLayout) -> Scores:
    return replace(scores, table=scored(scores.table, layout)[0])


def as_indicators(scores: Scores, event: str) -> Scores:
    table = scores.table.as_labels(*scores.names)
    for name in scores.names:
        flags = Column(name, "number")
        table = table.derive(flags, name, lambda v: (v.cast(pl.String) == event).cast(pl.Float64))
    return replace(scores, table=table, step=1.0)


def as_ridits(scores: Scores) -> Scores:
    """Each of a few values as the share of all that lie below it, with half of its own (Bross)."""
    table, names, cell = scores.table, scores.names, scores.cell
    weights = table.structure.weights

    def tallied(piece: Table) -> Tally:
        batch = piece.collect(piece.names())
        batch = batch.take(Scores(piece, names, cell).cells_in(batch) >= 0)
        return Tally.joined([Tally.of(batch[name], _weights_of(weights, batch)) for name in names])

    tally = table.pieces([*names, *filter(None, [cell, weights])]).map(tallied).reduce(Tally.merge)
    ridits = (tally.cumulative - tally.counts / 2) / tally.cumulative[-1]
    for name in names:
        table = with_numbers(table, name, [name], partial(_looked_up, name, tally.values, ridits))
    return replace(scores, table=table, step=1 / 3)


def _looked_up(name: str, values: Floats, scores: Floats, batch: Batch) -> Floats:
    return np.interp(batch[name], values, scores)


def as_ranks(scores: Scores) -> Scores:
    """Ranks among all rows, signed ranks of two columns' difference, or ranks within a row."""
    table, names = scores.table, scores.names
    if scores.cell:
        return replace(scores, table=table.ranked(*names, within=[*names, scores.cell]))
    ranks = tuple(table.free_name(f"rank of {name}") for name in names)
    if len(names) > 2:
        for at, name in enumerate(ranks):
            table = with_numbers(table, name, names, partial(_rank_within_row, names, at))
        return replace(scores, table=table, names=ranks)
    (first, second), (signed, zero) = names, ranks
    table = with_numbers(table, signed, names, lambda b: abs(b[first] - b[second])).ranked(signed)
    table = with_numbers(table, zero, [signed], lambda b: 0 * b[signed])
    table = with_numbers(
        table, signed, [signed, *names], lambda b: b[signed] * np.sign(b[first] - b[second])
    )
    return replace(scores, table=table, names=ranks)


def _rank_within_row(names: Sequence[str], at: int, batch: Batch) -> Floats:
    return np.sum([np.sign(batch[names[at]] - batch[name]) for name in names], axis=0) / 2


def as_ratios(scores: Scores, layout: GroupLayout, per: str) -> Scores:
    """Scores whose mean in each cell is the ratio of the totals, and whose error is that ratio's.

    This is the delta method, as Deng, Knoblich and Lu (2018) use it for experiments.
    """
    (name,), cell = scores.names, str(scores.cell)
    table = scores.table.as_numbers(per, purpose=f"use it for {option('per')}")
    if (lowest := table.fold(MomentsOf(per)).min) < 0:
        raise layout.refusal(f"{option('per')} cannot be negative, but {per} has {lowest:g}.")
    above, below = Scores(table, (name, per), cell).sums.means.T
    for label in np.array(table.column(cell).levels)[below == 0].tolist():
        raise layout.refusal(f"{per} adds up to 0 for {words.quoted(label)}, so it has no ratio.")

    def linearised(batch: Batch) -> Floats:
        ratios, means = (above / below)[batch[cell]], below[batch[cell]]
        return ratios + (batch[name] - ratios * batch[per]) / means

    return replace(scores, table=with_numbers(table, name, [name, per, cell], linearised))


def with_baseline(scores: Scores, layout: GroupLayout, baseline: str) -> Scores:
    """A row that lacks its baseline gets the average, so that no case of an experiment is lost."""
    table = scores.table.as_numbers(baseline, purpose=f"use it for {option('baseline')}")
    sums = Scores(table, (baseline, *scores.names), scores.cell).sums
    if not sums.products[:, 0, 0].any():
        raise layout.refusal(f"{baseline} is constant within each group, so it is no baseline.")
    centre = np.average(sums.means[:, 0], weights=sums.n)
    table = with_numbers(table, baseline, [baseline], lambda b: np.nan_to_num(b[baseline] - centre))
    return replace(scores, table=table, baseline=baseline)
