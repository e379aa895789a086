"""Long data lined up by subject. Beyond memory, each subject's rows are first brought together."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from statwright.core import words
from statwright.engine import hashing
from statwright.numerics.arrays import Floats, Ints, count_codes
from statwright.table.arrays import table_in_parts
from statwright.table.table import Table

_WORK = "Matching subjects"
_CELLS_A_ROW = 5


@dataclass(frozen=True, eq=False)
class SubjectCounts:
    """How many complete cases each level has.

    ``repeats`` has the first row whose subject has another in its level, with subject and level.
    """

    counts: Floats
    repeats: list[tuple[int, str, int]]

    def merge(self, other: "SubjectCounts") -> "SubjectCounts":
        return SubjectCounts(self.counts + other.counts, sorted(self.repeats + other.repeats)[:1])


@dataclass(frozen=True, eq=False)
class _Bucket:
    """All the complete rows of some subjects, which are numbered from 0."""

    subjects: Ints
    levels: Ints
    values: Floats
    census: SubjectCounts

    @classmethod
    def of(cls, n_levels: int, rows: pl.DataFrame) -> "_Bucket":
        subjects = rows["subject"].rank("dense").to_numpy().astype(np.intp) - 1
        levels, weights = rows["level"].to_numpy(), rows["count"].to_numpy()
        counts = count_codes(levels, n_levels, weights)
        cells = subjects * np.count_nonzero(counts) + (np.cumsum(counts > 0) - 1)[levels]
        repeated = np.flatnonzero(np.bincount(cells, weights)[cells] > 1)[:1].tolist()
        first = rows[repeated].select("row", "subject", "level").rows()
        repeats = [(row, words.label_of(subject), level) for row, subject, level in first]
        return cls(subjects, levels, rows["value"].to_numpy(), SubjectCounts(counts, repeats))

    def lined_up(self, used: Ints) -> Floats:
        grid = np.full((len(used), int(self.subjects.max(initial=-1)) + 1), np.nan)
        grid[np.searchsorted(used, self.levels), self.subjects] = self.values
        return grid.compress(~np.isnan(grid).any(axis=0), axis=1)


class Subjects:
    """The rows that have an outcome, a level of ``by`` and a subject."""

    def __init__(self, table: Table, outcome: str, by: str, subject: str, n_levels: int) -> None:
        self._table = table
        frames = table.pieces([outcome, by, subject]).map(partial(_rows, outcome, by, subject))
        if frames.count > 1:
            count = hashing.buckets_for(frames, _CELLS_A_ROW * table.n_rows)
            frames = hashing.by_hash(frames.map(_once), ["subject"], count)
        self._buckets = frames.map(partial(_Bucket.of, n_levels)).stored(_WORK)
        counts = self._buckets.map(lambda bucket: bucket.census)
        self.census = counts.reduce(SubjectCounts.merge, _WORK)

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
        "count": np.ones(len(batch)) if batch.weights is None else batch.weights,
    }
    kept = batch.present(outcome) & batch.present(by) & names.is_not_null().to_numpy()
    return pl.DataFrame(columns).filter(kept)


def _once(rows: pl.DataFrame) -> pl.DataFrame:
    """Repeats travel as one row, so that a column with few subjects cannot overfill a bucket."""
    cells = rows.group_by("subject", "level", maintain_order=True)
    return cells.agg(pl.col("value", "row").first(), pl.col("count").sum())
