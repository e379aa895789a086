"""Repeated measures: one row for each subject, and one column for each condition."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, combinations
from typing import TypeVar

import numpy as np
import polars as pl

from statwright.analysis.inference.designs.layout import CaseCount, Comparison, GroupLayout
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.spelling import option
from statwright.engine import hashing
from statwright.engine.abreast import Family
from statwright.engine.parts import Parts
from statwright.methods import rcode
from statwright.numerics.arrays import Floats, Ints, count_codes
from statwright.numerics.decimals import difference
from statwright.numerics.fold import Batch, Direct, Fold
from statwright.numerics.tally import TallyOf
from statwright.table.arrays import table_in_parts
from statwright.table.column import Column
from statwright.table.table import Table
from statwright.table.usage import RowsUsed

S = TypeVar("S")
Summariser = Callable[[str], Fold[S, S]]
Derive = Callable[[Sequence[Floats]], Iterable[Floats]]
MOST_CONDITIONS = 50
_WORK = "Matching subjects"
_CELLS_A_ROW = 5


class NoneCompleteError(StatwrightError):
    """Every subject lacks a condition."""


@frozen
class _Across(Direct[list[S]]):
    """A fold over each column that ``derive`` makes, row by row, from the complete rows."""

    columns: Sequence[str]
    derive: Derive
    fold: Fold[S, S]

    def step(self, batch: Batch) -> list[S]:
        batch = batch.complete(*self.columns)
        made = self.derive([batch[name] for name in self.columns])
        return [self.fold.step(replace(batch, columns={"": values})) for values in made]

    def merge(self, first: list[S], second: list[S]) -> list[S]:
        return list(map(self.fold.merge, first, second))


def differences(columns: Sequence[Floats], pairs: slice = slice(None)) -> Iterable[Floats]:
    """For each pair of conditions, or these of them, the first minus the second."""
    return (difference(first, second) for first, second in [*combinations(columns, 2)][pairs])


def with_differences(columns: Sequence[Floats]) -> Iterable[Floats]:
    return chain(columns, differences(columns))


@frozen
class Wide:
    """The number columns ``names`` hold the conditions. In R they are the matrix ``m``."""

    table: Table
    names: tuple[str, ...]

    def summarise(self, summariser: Summariser[S], derive: Derive = list) -> tuple[S, ...]:
        """For summaries that stay small, such as moments or the tallies of labels."""
        return tuple(self.table.fold(_Across(self.names, derive, summariser(""))))

    def pieces(self, derive: Derive) -> Parts[Family]:
        """Each part's tally of each derived column."""
        fold = _Across(self.names, derive, TallyOf(""))
        return self.table.pieces(self.names).map(lambda piece: piece.fold(fold))

    def cases(self) -> list[Floats]:
        """The complete rows, if known to be few, sorted so that their order leaves no trace."""
        names = self.names
        complete = self.table.pieces(names).map(lambda p: p.collect(names).complete(*names))
        batch = Batch.joined(complete.gather())
        rows = np.lexsort([batch[name] for name in self.names])
        if batch.weights is not None:
            rows = np.repeat(rows, batch.weights[rows].astype(np.intp))
        return [batch[name][rows] for name in self.names]


def match(table: Table, layout: GroupLayout, outcomes: Sequence[Column]) -> tuple[Comparison, Wide]:
    """Line up the conditions. The table holds the ``outcomes`` as numbers."""
    if layout.by is not None and layout.subject is not None:
        return _by_subject(table, outcomes[0], layout, layout.by, layout.subject)
    if len(outcomes) > MOST_CONDITIONS:
        raise StatwrightError(f"At most {MOST_CONDITIONS} paired columns can be compared.")
    bound = rcode.call("cbind", *(rcode.scores(column, "d$") for column in outcomes))
    basis = CaseCount.of(table, layout.columns).then_in_r(f"m <- na.omit({bound})")
    unnamed = replace(outcomes[0], name="", unit=None)
    design = Comparison(unnamed, "", layout.columns, replace(basis, n_subjects=basis.n))
    return design, Wide(table, layout.columns)


def _by_subject(
    table: Table, outcome: Column, layout: GroupLayout, by: str, subject: str
) -> tuple[Comparison, Wide]:
    table = layout.grouped(table, by, MOST_CONDITIONS)
    levels = table.column(by).levels
    subjects = _Subjects(table, outcome.name, by, subject, len(levels))
    for _, who, level in subjects.census.repeats:
        raise layout.refusal(
            f"{subject} {words.quoted(who)} has more than one row "
            f"where {by} is {words.quoted(levels[level])}. "
            "Each subject needs one value for each condition: average or remove the repeats."
        )
    used, n_complete = np.flatnonzero(subjects.census.counts), int(subjects.census.counts.sum())
    labels = tuple(levels[code] for code in used)
    if not labels or not (wide := Wide(*subjects.lined_up(used))).table.n:
        raise NoneCompleteError(
            f"Cannot {layout.purpose}: no {subject} has a value for every level of {by}. If the "
            f"groups hold different subjects, leave out {option('subject')}."
        )
    cell = f"list(d${rcode.name(subject)}, {rcode.factor(by, labels, 'd$')})"
    setup = f"m <- na.omit(tapply({rcode.scores(outcome, 'd$')}, {cell}, mean, na.rm = TRUE))"
    n, n_subjects = wide.table.n * len(labels), wide.table.n
    gaps = {f"{outcome.name}, {by} or {subject}": table.n - n_complete}
    gaps[f"match by {subject} in some level of {by}"] = n_complete - n
    lost = RowsUsed(n, table.n - n, tuple(gap for gap in gaps.items() if gap[1])).findings
    findings = tuple(replace(finding, columns=(outcome.name, by, subject)) for finding in lost)
    basis = CaseCount.of(table, [outcome.name, by]).then_in_r(setup)
    basis = replace(basis, n=n, n_dropped=table.n - n, findings=findings, n_subjects=n_subjects)
    return Comparison(outcome, by, labels, basis), wide


@frozen(eq=False)
class _SubjectCounts:
    """How many complete cases each level has.

    ``repeats`` has the first row whose subject has another in its level, with subject and level.
    """

    counts: Floats
    repeats: list[tuple[int, str, int]]

    def merge(self, other: "_SubjectCounts") -> "_SubjectCounts":
        return _SubjectCounts(self.counts + other.counts, sorted(self.repeats + other.repeats)[:1])


@frozen(eq=False)
class _Bucket:
    """All the complete rows of some subjects, which are numbered from 0."""

    subjects: Ints
    levels: Ints
    values: Floats
    census: _SubjectCounts

    @classmethod
    def of(cls, n_levels: int, rows: pl.DataFrame) -> "_Bucket":
        subjects = rows["subject"].rank("dense").to_numpy().astype(np.intp) - 1
        levels, weights = rows["level"].to_numpy(), rows["count"].to_numpy()
        counts = count_codes(levels, n_levels, weights)
        cells = subjects * np.count_nonzero(counts) + (np.cumsum(counts > 0) - 1)[levels]
        repeated = np.flatnonzero(np.bincount(cells, weights)[cells] > 1)[:1].tolist()
        first = rows[repeated].select("row", "subject", "level").rows()
        repeats = [(row, words.label_of(subject), level) for row, subject, level in first]
        return cls(subjects, levels, rows["value"].to_numpy(), _SubjectCounts(counts, repeats))

    def lined_up(self, used: Ints) -> Floats:
        grid = np.full((len(used), int(self.subjects.max(initial=-1)) + 1), np.nan)
        grid[np.searchsorted(used, self.levels), self.subjects] = self.values
        return grid.compress(~np.isnan(grid).any(axis=0), axis=1)


class _Subjects:
    """The rows that have an outcome, a level of ``by`` and a subject."""

    def __init__(self, table: Table, outcome: str, by: str, subject: str, n_levels: int) -> None:
        self._table = table
        frames = table.pieces([outcome, by, subject]).map(partial(_rows, outcome, by, subject))
        if frames.count > 1:
            count = hashing.buckets_for(frames, _CELLS_A_ROW * table.n_rows)
            frames = hashing.by_hash(frames.map(_once), ["subject"], count)
        self._buckets = frames.map(partial(_Bucket.of, n_levels)).stored(_WORK)
        counts = self._buckets.map(lambda bucket: bucket.census)
        self.census = counts.reduce(_SubjectCounts.merge, _WORK)

    def lined_up(self, used: Ints) -> tuple[Table, tuple[str, ...]]:
        """A row for each subject that has all these levels, and the name of each one's column."""
        names = tuple(map(str, range(len(used))))
        pieces = self._buckets.map(lambda bucket: bucket.lined_up(used))
        return table_in_parts(self._table, names, pieces, _WORK), names


def _rows(outcome: str, by: str, subject: str, piece: Table) -> pl.DataFrame:
    batch, names = piece.collect([outcome, by]), piece.series(subject)
    columns = {
        "subject": names,
        "level": batch[by],
        "value": batch[outcome],
        "row": batch.row_numbers,
        "count": batch.counts,
    }
    kept = batch.present(outcome) & batch.present(by) & names.is_not_null().to_numpy()
    return pl.DataFrame(columns).filter(kept)


def _once(rows: pl.DataFrame) -> pl.DataFrame:
    """Repeats travel as one row, so that a column with few subjects cannot overfill a bucket."""
    cells = rows.group_by("subject", "level", maintain_order=True)
    return cells.agg(pl.col("value", "row").first(), pl.col("count").sum())
