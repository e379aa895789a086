"""A column's distinct values in order, with their counts: the one sort that all else shares."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from statwright.numerics.arrays import Flags, Floats, Ints, count_codes
from statwright.numerics.fold import Batch, Summarising
from statwright.numerics.moments import Moments


def _starts_of_runs(ordered: Floats) -> Flags:
    starts = np.ones(len(ordered), dtype=np.bool_)
    np.not_equal(ordered[1:], ordered[:-1], out=starts[1:])
    return starts


@dataclass(frozen=True, eq=False)
class Tally:
    """Ascending distinct ``values``, and how many cases have each. Labels tally as their codes."""

    values: Floats
    counts: Floats

    @classmethod
    def of(cls, values: Floats | Ints, weights: Floats | None = None) -> "Tally":
        """Tally a batch's column, leaving out what is missing."""
        if values.dtype.kind != "f":
            codes = values.astype(np.intp, copy=False)
            counts = count_codes(codes, int(codes.max(initial=-1)) + 1, weights)
            used = np.flatnonzero(counts)
            return cls(used.astype(np.float64), counts[used])
        numbers = values.astype(np.float64, copy=False)
        if weights is not None:
            return locate(numbers, weights)[0]
        ordered = np.sort(numbers)
        ordered = ordered[: np.searchsorted(ordered, np.nan)]
        starts = np.flatnonzero(_starts_of_runs(ordered))
        return cls(ordered[starts] + 0.0, np.diff(starts, append=len(ordered)).astype(np.float64))

    def merge(self, other: "Tally") -> "Tally":
        values = np.concatenate([self.values, other.values])
        return Tally.of(values, np.concatenate([self.counts, other.counts]))

    def __len__(self) -> int:
        """The number of distinct values."""
        return len(self.values)

    @cached_property
    def cumulative(self) -> Floats:
        """How many cases lie at or below each value."""
        return np.cumsum(self.counts)

    @cached_property
    def n(self) -> int:
        return int(self.counts.sum())

    @cached_property
    def moments(self) -> Moments:
        return Moments.of(self.values, self.counts)

    @cached_property
    def is_whole(self) -> bool:
        """Whether every value is a whole number."""
        first = self.values[:64]
        return all(np.array_equal(part, np.rint(part)) for part in (first, self.values))

    @property
    def midranks(self) -> Floats:
        """Each value's rank, with ties given their mean rank."""
        return self.cumulative - (self.counts - 1) / 2

    def nth(self, positions: ArrayLike) -> Floats:
        """The order statistics, counted from 1. Positions past either end give that end."""
        places = np.searchsorted(self.cumulative, positions)
        return self.values[np.minimum(places, len(self) - 1)]

    def count_below(self, limits: ArrayLike, *, inclusive: bool = False) -> Floats:
        """How many cases lie below each limit."""
        places = np.searchsorted(self.values, limits, side="right" if inclusive else "left")
        return np.where(places > 0, self.cumulative[places - 1], 0.0)

    def between(self, low: float, high: float) -> "Tally":
        """The part from ``low`` to ``high``, both included."""
        part = slice(np.searchsorted(self.values, low), np.searchsorted(self.values, high, "right"))
        return Tally(self.values[part], self.counts[part])


def locate(values: Floats, weights: Floats | None = None) -> tuple[Tally, Ints]:
    """The tally, and each row's place among its values: -1 where the row is missing."""
    missing = np.isnan(values)
    n_present = len(values) - int(missing.sum())
    # NumPy's vectorised argsort is three times slower with NaN in the array.
    order = np.argsort(np.where(missing, np.inf, values) if missing.any() else values)[:n_present]
    ordered = values[order]
    starts = _starts_of_runs(ordered)
    sorted_places = np.cumsum(starts) - 1
    places = np.full(len(values), -1, dtype=np.intp)
    places[order] = sorted_places
    counts = np.bincount(sorted_places, None if weights is None else weights[order])
    return Tally(ordered[starts] + 0.0, counts.astype(np.float64)), places


@dataclass(frozen=True)
class TallyOf(Summarising[Tally]):
    """The fold that gives one column's tally."""

    column: str

    @property
    def columns(self) -> tuple[str]:
        return (self.column,)

    def step(self, batch: Batch) -> Tally:
        return Tally.of(batch[self.column], batch.weights)
