"""The engine for a table that fits in memory: whole columns, and one sort for each."""

import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import lru_cache, reduce
from itertools import accumulate, pairwise
from typing import Any, Self, TypeVar

import numpy as np
import polars as pl

from statwright.core.budget import Budget
from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.core.progress import in_threads
from statwright.engine.hashing import share_a_hash
from statwright.engine.interface import Distinct
from statwright.engine.parts import IN_MEMORY, Parts
from statwright.engine.series import counts_of, is_gap, numbered_frame
from statwright.engine.stored import LONG_ROWS, PIECE_ROWS, Stored
from statwright.numerics.arrays import Floats, Ints
from statwright.numerics.fold import Batch, ByGroup, Fold, is_piecewise, run
from statwright.numerics.group_tallies import TalliesBy
from statwright.numerics.tally import Tally, TallyOf

T = TypeVar("T")
R = TypeVar("R")

# Below this many rows, threads spend longer waiting for the interpreter than they save.
THREADED_ROWS = 20_000
_PIECE_CELLS = 1 << 20


def one_blas_thread() -> AbstractContextManager[Any]:
    return _thread_pools(len(sys.modules)).limit(limits=1)


@lru_cache(1)
def _thread_pools(n_modules: int) -> Any:
    """Looking for them takes longer than a small fit, and only an import can add one."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def folded_in_threads(
    fold: Fold[Any, R], batch: Callable[[range], Batch], runs: Sequence[range]
) -> R:
    """A ``Piecewise`` fold over a batch for each run of rows."""
    # Freeing one large block makes glibc keep smaller ones, and not map each afresh.
    np.empty(PIECE_ROWS * 8)
    with one_blas_thread() if getattr(fold, "multiplies_matrices", True) else nullcontext():
        states = in_threads(lambda rows: fold.step(batch(rows)), runs, "Going over the rows")
    return fold.finish(reduce(fold.merge, states))


@frozen(eq=False)
class MemoryEngine:
    """Polars columns, by name.

    ``kept_rows`` numbers the rows if some were left out, and otherwise they count from
    ``first_row``.
    """

    stored: Mapping[str, Stored]
    n_rows: int
    kept_rows: Ints | None = None
    weights: Floats | None = None
    first_row: int = 1

    @classmethod
    def of(cls, columns: Sequence[pl.Series]) -> Self:
        stored = {series.name: Stored(series) for series in columns}
        return cls(stored, len(columns[0]))

    @staticmethod
    def joined(pieces: "Sequence[MemoryEngine]") -> "MemoryEngine":
        """The rows of one or more pieces in turn, with their row numbers and weights."""
        if len(pieces) == 1:
            return pieces[0]
        rows = Batch.joined([piece.collect([]) for piece in pieces])
        stored = {n: Stored(pl.concat([p.series(n) for p in pieces])) for n in pieces[0].stored}
        return MemoryEngine(stored, len(rows), rows.row_numbers, rows.weights)

    @lazy
    def n(self) -> int:
        return self.n_rows if self.weights is None else int(self.weights.sum())

    @lazy
    def row_numbers(self) -> Ints:
        return self._numbers_of(slice(0, self.n_rows))

    def _numbers_of(self, rows: slice) -> Ints:
        if self.kept_rows is not None:
            return self.kept_rows[rows]
        return np.arange(self.first_row + rows.start, self.first_row + min(rows.stop, self.n_rows))

    @property
    def budget(self) -> Budget:
        return IN_MEMORY.budget

    def pieces(self, names: Sequence[str]) -> "Parts[MemoryEngine]":
        return Parts.whole(self)

    def each(self, function: Callable[[T], R], items: Sequence[T], work: str) -> list[R]:
        return in_threads(function, items, work, worthwhile=self.n_rows >= THREADED_ROWS)

    def gathered(self, names: Sequence[str]) -> "MemoryEngine":
        return self

    def series(self, name: str) -> pl.Series:
        return self.stored[name].series

    def collect(self, names: Sequence[str]) -> Batch:
        arrays = {name: self.stored[name].array for name in names}
        return Batch(arrays, self.weights, self.row_numbers)

    def batches(self, names: Sequence[str]) -> Callable[[range], Batch]:
        """Stretches of rows that share the columns' chunks, which whole arrays would copy."""

        def batch(run: range) -> Batch:
            rows = slice(run.start, min(run.stop, self.n_rows))
            arrays = {name: self.stored[name].piece(rows) for name in names}
            weights = None if self.weights is None else self.weights[rows]
            return Batch(arrays, weights, self._numbers_of(rows))

        return batch

    def _is_in_pieces(self, fold: Fold[Any, Any]) -> bool:
        return self.n_rows > LONG_ROWS and is_piecewise(fold) and bool(fold.columns)

    def fold(self, fold: Fold[Any, R]) -> R:
        if not self._is_in_pieces(fold):
            return run(fold, [self.collect(fold.columns)])
        fewest = max(THREADED_ROWS, getattr(fold, "fewest_rows", 0))
        lengths = self.stored[fold.columns[0]].chunk_lengths()
        if not 1 < len(lengths) <= self.n_rows / fewest:
            size = min(PIECE_ROWS, max(_PIECE_CELLS // len(fold.columns), fewest))
            lengths = [size] * -(-self.n_rows // size)
        runs = [range(*ends) for ends in pairwise(accumulate(lengths, initial=0))]
        return folded_in_threads(fold, self.batches(fold.columns), runs)

    def fold_each(self, folds: Sequence[Fold[Any, R]], work: str) -> list[R]:
        has_own_threads = all(map(self._is_in_pieces, folds))
        return list(map(self.fold, folds)) if has_own_threads else self.each(self.fold, folds, work)

    def tally(self, name: str) -> Tally:
        return self.stored[name].tally(self.weights)

    def tallies(self, names: Sequence[str], *, to_rank: Sequence[str] = ()) -> list[Tally]:
        return self.each(self.tally, names, "Sorting")

    def tallies_by(self, names: Sequence[str], by: str) -> list[dict[int, Tally]]:
        if self.weights is None and len(names) == 1 and self.series(names[0]).dtype != pl.Enum:
            return [self.fold(TalliesBy(names[0], by))]
        return self.fold_each([ByGroup(TallyOf(name), by) for name in names], "Sorting groups")

    def ranked(self, names: Sequence[str], within: Sequence[str]) -> Self:
        def rank(name: str) -> Stored:
            gaps = (self.stored[other].gaps for other in within if other != name)
            others = [own for own in gaps if len(own)]
            left_out = reduce(np.union1d, others) if others else np.empty(0, np.intp)
            return self.stored[name].ranked(self.weights, left_out)

        many = len(names) > 2 and self.n_rows >= THREADED_ROWS
        ranks = in_threads(rank, names, "Ranking") if many else map(rank, names)
        return replace(self, stored={**self.stored, **dict(zip(names, ranks, strict=True))})

    def distinct(self, name: str, most: int) -> Distinct:
        values = self.series(name)
        present = len(values) - values.null_count()
        if self.weights is None and self.stored[name].all_differ:
            first = values.drop_nulls().bottom_k(most).sort() if most else ()
            return Distinct(present, present, tuple((value, 1) for value in first))
        counts = counts_of({"value": values}, self.weights)
        top = Distinct.top(counts, most)
        return Distinct(int(counts["count"].sum()), len(counts), tuple(top.iter_rows()))

    def numbered_frame(self, names: Sequence[str]) -> pl.DataFrame:
        return numbered_frame(map(self.series, names))

    def distinct_values(self, name: str) -> pl.Series:
        return self.series(name).drop_nulls().unique()

    def count_distinct_rows(self, names: Sequence[str]) -> int:
        if not self.n_rows:
            return 0
        frame = self.numbered_frame(names)
        suspects = frame.filter(share_a_hash(frame))
        return self.n_rows - len(suspects) + suspects.n_unique()

    def count_gaps(self, names: Sequence[str]) -> list[int]:
        gaps = [is_gap(self.series(name)) for name in names]
        gaps.append(reduce(pl.Series.__or__, gaps))
        if self.weights is None:
            return [int(gap.sum()) for gap in gaps]
        return [int(self.weights[gap.to_numpy()].sum()) for gap in gaps]

    def gap_counts(self, names: Sequence[str]) -> pl.DataFrame:
        """A flag for each column, and last the "count" of cases with those gaps."""
        return counts_of(
            {str(i): is_gap(self.series(n)) for i, n in enumerate(names)}, self.weights
        )

    def with_columns(self, columns: Mapping[str, Parts[pl.Series]]) -> Self:
        stored = {name: Stored(parts.gather()[0]) for name, parts in columns.items()}
        return replace(self, stored={**self.stored, **stored})

    def take(self, rows: Ints, weights: Floats | None) -> Self:
        """The rows at these places, which keep their numbers, with new weights."""
        stored = {name: Stored(column.series.gather(rows)) for name, column in self.stored.items()}
        return type(self)(stored, len(rows), self.row_numbers[rows], weights)

    def weighted(self, weights: Floats) -> Self:
        """The same rows as a table of counts. Rows that stand for no case are left out."""
        kept = np.flatnonzero(weights)
        return self.take(kept, weights[kept])

    def cases(self, positions: Sequence[int] | Ints, names: Sequence[str]) -> pl.DataFrame:
        rows = np.asarray(positions, dtype=np.intp)
        if self.weights is not None:
            rows = np.searchsorted(np.cumsum(self.weights), rows, side="right")
        return pl.DataFrame({name: self.series(name).gather(rows) for name in names})
