"""A table that would fit in memory, but whose columns stay in their file until they are needed.

A ``Piecewise`` fold and the taking of rows read a run of rows at a time, and keep none. Anything
else reads the whole of each column that it touches, and keeps that. So does a fold over a
column that has been read many times.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
import polars as pl

from statwright.core.lazy import lazy
from statwright.core.progress import in_threads
from statwright.engine.memory import MemoryEngine, folded_in_threads
from statwright.engine.stored import Stored
from statwright.numerics.arrays import Floats, Ints, slices
from statwright.numerics.fold import Batch, Fold, is_piecewise

R = TypeVar("R")
# Enough for a fit, its challenges and one more fit. Beyond that, more are likely to follow.
_MOST_PASSES = 5
_CELLS_A_TURN = 3_000_000


@dataclass(eq=False)
class ColumnFile:
    """``decode`` gives some rows of the columns at some places, and is quickest on the runs.

    ``borders`` are the rows at which the runs begin, and last the number of rows.
    """

    borders: Sequence[int]
    decode: Callable[[range, Sequence[int]], list[pl.Series]]
    expected: Ints = field(default_factory=lambda: np.empty(0, np.intp))
    _kept: dict[tuple[range, int], pl.Series] = field(default_factory=dict)

    @property
    def runs(self) -> list[range]:
        return [range(*ends) for ends in pairwise(self.borders)]

    def expect(self, rows: Ints) -> None:
        """Keep these ascending rows as they go by, so that taking them needs no pass."""
        self.expected, self._kept = rows, {}

    def read(self, run: range, places: Sequence[int]) -> list[pl.Series]:
        columns = self._in_turns(run, len(run), places)
        if len(self.expected) and any((run, place) not in self._kept for place in places):
            kept = _gathered(columns, _within(run, self.expected))
            self._kept.update(zip(((run, place) for place in places), kept, strict=True))
        return columns

    def _in_turns(self, run: range, n_rows: int, places: Sequence[int]) -> list[pl.Series]:
        """Decoding holds a run's packed pages too, so a long run goes a few columns at a time."""
        turns = slices(len(places), max(_CELLS_A_TURN // len(run), 1))
        return [column for some in turns for column in self.decode(run[:n_rows], places[some])]

    def take(self, rows: Ints, places: Sequence[int]) -> list[pl.Series]:
        """These ascending rows, of which there is at least one."""
        kept = self._kept if np.array_equal(rows, self.expected) else {}

        def taken(run: range) -> list[pl.Series]:
            own, found = _within(run, rows), {p: kept[run, p] for p in places if (run, p) in kept}
            if lacking := [place for place in places if place not in found]:
                columns = self._in_turns(run, own[-1] + 1, lacking)
                found |= zip(lacking, _gathered(columns, own), strict=True)
            return [found[place] for place in places]

        runs = [run for run in self.runs if len(_within(run, rows))]
        pieces = in_threads(taken, runs, "Taking rows")
        return [pl.concat(column, rechunk=True) for column in zip(*pieces, strict=True)]


def _within(run: range, rows: Ints) -> Ints:
    return rows[slice(*np.searchsorted(rows, [run.start, run.stop]))] - run.start


def _gathered(columns: list[pl.Series], rows: Ints) -> list[pl.Series]:
    return pl.DataFrame({str(at): own for at, own in enumerate(columns)})[rows].get_columns()


class Unread(Stored):
    """The column of finite numbers at a ``place`` in a file, with its least and its greatest."""

    def __init__(self, file: ColumnFile, place: int, ends: tuple[Any, Any]) -> None:
        self.file, self.place, self.ends = file, place, ends
        self.n_rows, self.n_passes = file.borders[-1], 0

    @lazy
    def series(self) -> pl.Series:
        return self.file.decode(range(self.n_rows), [self.place])[0].alias("")

    @property
    def is_held(self) -> bool:
        return "series" in vars(self)

    def piece(self, rows: slice) -> Floats:
        return _finite_array(self.series.slice(rows.start, rows.stop - rows.start))


class FileEngine(MemoryEngine):
    """Its ``Unread`` columns are of one file."""

    def unread(self, names: Sequence[str]) -> dict[str, Unread]:
        columns = {name: self.stored[name] for name in names}
        return {n: c for n, c in columns.items() if isinstance(c, Unread) and not c.is_held}

    def hold(self, names: Sequence[str]) -> None:
        if unread := self.unread(names):
            file, places = _whereabouts(unread)
            columns = file.decode(range(self.n_rows), places)
            for column, series in zip(unread.values(), columns, strict=True):
                column.series = series.alias("")

    def expect(self, positions: Ints) -> None:
        if unread := self.unread(list(self.stored)):
            _whereabouts(unread)[0].expect(positions)

    def fold(self, fold: Fold[Any, R]) -> R:
        self.hold([n for n, c in self.unread(fold.columns).items() if c.n_passes >= _MOST_PASSES])
        if not (is_piecewise(fold) and (unread := self.unread(fold.columns))):
            return super().fold(fold)
        file, places = _whereabouts(unread)
        for column in unread.values():
            column.n_passes += 1
        held = self.batches([name for name in fold.columns if name not in unread])

        def batch(run: range) -> Batch:
            others, arrays = held(run), map(_finite_array, file.read(run, places))
            columns = {**others.columns, **dict(zip(unread, arrays, strict=True))}
            return Batch(columns, others.weights, others.row_numbers)

        return folded_in_threads(fold, batch, file.runs)

    def cases(self, positions: Sequence[int] | Ints, names: Sequence[str]) -> pl.DataFrame:
        if not (len(positions) and (unread := self.unread(names))):
            return super().cases(positions, names)
        rows, order = np.unique(np.asarray(positions, np.intp), return_inverse=True)
        file, places = _whereabouts(unread)
        found = dict(zip(unread, _gathered(file.take(rows, places), order), strict=True))
        held = super().cases(positions, [name for name in names if name not in unread])
        found |= zip(held.columns, held.get_columns(), strict=True)
        return pl.DataFrame({name: found[name] for name in names})


def _finite_array(numbers: pl.Series) -> Floats:
    return (numbers if numbers.dtype == pl.Float64 else numbers.cast(pl.Float64)).to_numpy()


def _whereabouts(unread: dict[str, Unread]) -> tuple[ColumnFile, list[int]]:
    return next(iter(unread.values())).file, [column.place for column in unread.values()]
