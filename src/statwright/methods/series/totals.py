"""The passes over the rows: a measure's sums for each day, and for each group in each period."""

from typing import Self

import numpy as np

from statwright.core.frozen import frozen
from statwright.methods.series.measure import SeriesMeasure
from statwright.numerics.arrays import Flags, Floats, Ints
from statwright.numerics.fold import Batch, Piecewise, Summarising

SLOTS_IN_A_DAY = 288
# A larger grid would take longer to add up, piece by piece, than a second pass does.
_MOST_CELLS = 60_000


@frozen
class KeyedSums:
    """For each key that occurs, in order: its cases, and a measure's numerator and denominator."""

    keys: Ints
    sums: Floats

    @classmethod
    def of(cls, keys: Ints, terms: list[Floats | None]) -> Self:
        """A term that is None is 1 in every row."""
        low, high = (keys.min(), keys.max()) if len(keys) else (0, 0)
        if high - low < 8 * len(keys):
            distinct, codes = np.arange(low, high + 1), keys - low
        else:
            distinct, codes = np.unique(keys, return_inverse=True)
        sums = _binned(codes, terms, len(distinct))
        return cls(distinct[sums[0] > 0], sums[:, sums[0] > 0])

    def merge(self, other: "KeyedSums") -> "KeyedSums":
        if np.array_equal(self.keys, other.keys):
            return KeyedSums(self.keys, self.sums + other.sums)
        return self.of(np.append(self.keys, other.keys), list(np.hstack([self.sums, other.sums])))

    def only(self, kept: Flags) -> "KeyedSums":
        return KeyedSums(self.keys[kept], self.sums[:, kept])

    def gathered(self, codes: Ints, size: int) -> Floats:
        """The sums for each code from 0, given that of each key."""
        return np.array([np.bincount(codes, row, size) for row in self.sums], np.float64)


@frozen
class TickSums:
    """The ``totals`` at each tick, and those of each group in a ``grid`` while that is small.

    The grid runs over the three sums, every tick from ``first``, and the groups from none up.
    """

    totals: KeyedSums
    grid: Floats | None = None
    first: int = 0

    def merge(self, other: "TickSums") -> "TickSums":
        totals, both = self.totals.merge(other.totals), (self, other)
        if not (len(self.totals.keys) and len(other.totals.keys)):
            return self if len(self.totals.keys) else other
        if self.grid is None or other.grid is None:
            return TickSums(totals)
        if self.first == other.first and self.grid.shape == other.grid.shape:
            return TickSums(totals, self.grid + other.grid, self.first)
        first, last = totals.keys[[0, -1]].tolist()
        if (last - first + 1) * self.grid.shape[2] > _MOST_CELLS:
            return TickSums(totals)
        grid = np.zeros((3, last - first + 1, self.grid.shape[2]))
        for one, own in zip(both, (self.grid, other.grid), strict=True):
            grid[:, one.first - first :][:, : own.shape[1]] += own
        return TickSums(totals, grid, first)


@frozen
class SumsByTick(Piecewise, Summarising[TickSums]):
    """``by`` is a column of ``n_groups`` labels, whose sums may save a second pass."""

    time: str
    measure: SeriesMeasure
    by: str | None = None
    n_groups: int = 0
    multiplies_matrices = False

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys([self.time, *self.measure.columns, *filter(None, [self.by])]))

    def step(self, batch: Batch) -> TickSums:
        present = batch.present(self.time, *self.measure.columns)
        rows = batch if present.all() else batch.take(present)
        ticks, terms = whole_ticks(rows[self.time]), self.measure.terms(rows)
        if self.by is None or not len(rows):
            return TickSums(KeyedSums.of(ticks, terms))
        first, last, width = int(ticks.min()), int(ticks.max()), self.n_groups + 1
        if (size := (last - first + 1) * width) > _MOST_CELLS:
            return TickSums(KeyedSums.of(ticks, terms))
        ticks *= width
        ticks += rows[self.by]
        ticks -= first * width - 1
        grid = _binned(ticks, terms, size).reshape(3, -1, width)
        totals = KeyedSums(np.arange(first, last + 1), np.einsum("stg->st", grid))
        return TickSums(totals.only(totals.sums[0] > 0), grid, first)


@frozen
class TimesOfDay:
    """The cases in each five minutes of the day, and the first and last moments, in days."""

    counts: Floats
    first: float
    last: float

    def merge(self, other: "TimesOfDay") -> "TimesOfDay":
        ends = min(self.first, other.first), max(self.last, other.last)
        return TimesOfDay(self.counts + other.counts, *ends)

    def shares_unseen(self) -> tuple[float, float]:
        """The share of a day's cases that come earlier than the first, and later than the last."""
        first, last = _slots(np.array([self.first, self.last]))
        total = self.counts.sum()
        return self.counts[:first].sum() / total, self.counts[last + 1 :].sum() / total


@frozen
class TimesOfDayIn(Piecewise, Summarising[TimesOfDay]):
    """Of the rows that have all of ``columns``, the first of which is the time, within ``days``."""

    columns: list[str]
    days: tuple[int, int]
    multiplies_matrices = False

    def step(self, batch: Batch) -> TimesOfDay:
        rows = batch.complete(*self.columns)
        within = (rows[self.columns[0]] >= self.days[0]) & (
            rows[self.columns[0]] < self.days[1] + 1
        )
        rows = rows if within.all() else rows.take(within)
        moments = rows[self.columns[0]]
        counts = np.bincount(_slots(moments), rows.weights, SLOTS_IN_A_DAY).astype(np.float64)
        return TimesOfDay(counts, moments.min(initial=np.inf), moments.max(initial=-np.inf))


@frozen
class SumsByCell(Piecewise, Summarising[KeyedSums]):
    """A key is ``n_bins`` times the group, from 1 or 0 for none, plus the bin.

    ``bins`` has one for each tick from ``first``. Rows in bin -1, or outside them, are left out.
    """

    time: str
    measure: SeriesMeasure
    by: str
    first: int
    bins: Ints
    n_bins: int
    multiplies_matrices = False

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys([self.time, self.by, *self.measure.columns]))

    def step(self, batch: Batch) -> KeyedSums:
        present = batch.present(self.time, *self.measure.columns)
        rows = batch if present.all() else batch.take(present)
        places = whole_ticks(rows[self.time]) - (self.first - 1)
        bins = np.pad(self.bins, 1, constant_values=-1).take(places, mode="clip")
        if bins.min(initial=0) < 0:
            rows, bins = rows.take(bins >= 0), bins[bins >= 0]
        return KeyedSums.of((rows[self.by] + 1) * self.n_bins + bins, self.measure.terms(rows))


def _binned(codes: Ints, terms: list[Floats | None], size: int) -> Floats:
    distinct = {id(term): term for term in terms}
    each = {key: np.bincount(codes, term, size) for key, term in distinct.items()}
    return np.array([each[id(term)] for term in terms], np.float64)


def whole_ticks(times: Floats) -> Ints:
    return np.floor(times).astype(np.intp)


def _slots(moments: Floats) -> Ints:
    # A moment on the hour may fall a rounding error short of it.
    slots = ((moments - np.floor(moments)) * SLOTS_IN_A_DAY + 1e-6).astype(np.intp)
    return np.minimum(slots, SLOTS_IN_A_DAY - 1)
