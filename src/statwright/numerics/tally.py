"""A column's distinct values in order, with their counts: the one sort that all else shares."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import add
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.numerics.arrays import (
    CACHED,
    Floats,
    Ints,
    count_codes,
    opens_run,
    run_starts,
    slices,
    weighted_sum,
)
from statwright.numerics.fold import Batch, Summarising
from statwright.numerics.moments import Moments

T = TypeVar("T")
# A float of four bytes holds every half up to this.
_SHORT_RANKS = 1 << 23
_STRIDE = 64
Entries = Callable[["Tally", Any], Any]
"""Something for each value of a tally, given the cases below each."""


def _all_whole(values: Floats) -> bool:
    """NaN passes. The first few values usually settle it."""
    return not any((part > np.floor(part)).any() for part in (values[:64], values))


@frozen
class Commonest:
    """The lowest of the commonest values, its count, and how many values have that count."""

    value: float
    count: int
    n_tied: int

    def merge(self, higher: "Commonest") -> "Commonest":
        if self.count == higher.count:
            return Commonest(self.value, self.count, self.n_tied + higher.n_tied)
        return self if self.count > higher.count else higher


@dataclass(eq=False)
class Tally:
    """Ascending distinct ``values``, and how many cases have each. Labels tally as their codes.

    Beyond memory, a number or date column may get a LongTally. Code that could meet one uses the
    methods, and leaves ``values``, ``counts``, ``cumulative`` and ``midranks`` to short tallies.
    """

    values: Floats
    counts: Floats

    @classmethod
    def empty(cls) -> "Tally":
        return Tally(np.empty(0), np.empty(0))

    @classmethod
    def joined(cls, tallies: Sequence["Tally"]) -> "Tally":
        """Several short tallies as one."""
        values = np.concatenate([tally.values for tally in tallies])
        return Tally.of(values, np.concatenate([tally.counts for tally in tallies]))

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
        starts = run_starts(ordered)
        return cls(ordered[starts] + 0.0, np.diff(starts, append=len(ordered)).astype(np.float64))

    def merge(self, other: "Tally") -> "Tally":
        return Tally.joined([self, other]) if type(other) is Tally else other.merge(self)

    def mapped(self, function: Callable[[Floats], Floats]) -> "Tally":
        """The tally of a function of the values."""
        return Tally.of(function(self.values), self.counts)

    def loaded(self) -> "Tally":
        """The same as a short tally, for a caller who knows that it has few values."""
        return self

    def counts_of_codes(self, size: int) -> Floats:
        """For labels, the cases of each of that many levels, those that have none too."""
        return count_codes(self.values.astype(np.intp), size, self.counts)

    def over_blocks(self, step: Callable[["Tally", float], T], merge: Callable[[T, T], T]) -> T:
        """Fold over short tallies that follow one another, each with the cases before it."""
        return step(self, 0.0)

    def over_places(
        self, places: range, step: Callable[["Tally"], T], merge: Callable[[T, T], T]
    ) -> T:
        """Fold over the distinct values at these places alone, of which there is at least one."""
        part = slice(max(places.start, 0), places.stop)
        return step(Tally(self.values[part], self.counts[part]))

    def sum(self, function: Callable[[Floats], Floats]) -> float:
        """A function of the value, added up over the cases."""

        def step(block: Tally, _: float) -> float:
            parts = slices(len(block), CACHED)
            return sum(weighted_sum(function(block.values[at]), block.counts[at]) for at in parts)

        return self.over_blocks(step, add)

    def __len__(self) -> int:
        """The number of distinct values."""
        return len(self.values)

    @lazy
    def cumulative(self) -> Floats:
        """How many cases lie at or below each value."""
        return np.cumsum(self.counts)

    @lazy
    def _marks(self) -> Floats:
        """The cases before each stride of values. For a few places they spare ``cumulative``."""
        starts = np.arange(0, len(self), _STRIDE)
        return np.append(0, np.add.reduceat(self.counts, starts).cumsum()[:-1])

    def _running(self, strides: Ints) -> Floats:
        """``cumulative`` along each of these strides. Past the last value it goes on rising."""
        counts = self.counts.take(strides[..., None] * _STRIDE + np.arange(_STRIDE), mode="clip")
        return self._marks[strides][..., None] + counts.cumsum(axis=-1)

    def _are_few(self, wanted: ArrayLike) -> bool:
        return len(self) > max(CACHED, 2 * _STRIDE * np.size(wanted))

    def places_of(self, positions: ArrayLike) -> Ints:
        """The place among the values of the case at each position, counted from 1."""
        if self._are_few(positions):
            strides = np.asarray(np.searchsorted(self._marks[1:], positions))
            before = ~(self._running(strides) >= np.asarray(positions)[..., None])
            places = strides * _STRIDE + before.sum(axis=-1)
        else:
            places = np.searchsorted(self.cumulative, positions)
        return np.minimum(places, len(self) - 1)

    def cases_through(self, places: Ints) -> Floats:
        """How many cases lie at or below the value at each place."""
        if not self._are_few(places):
            return self.cumulative[places]
        strides, within = np.divmod(np.asarray(places)[..., None], _STRIDE)
        return np.take_along_axis(self._running(strides[..., 0]), within, -1)[..., 0]

    @lazy
    def n(self) -> int:
        return int(self.counts.sum())

    @lazy
    def moments(self) -> Moments:
        return Moments.of(self.values, self.counts)

    @lazy
    def is_whole(self) -> bool:
        """Whether every value is a whole number."""
        return _all_whole(self.values)

    @lazy
    def commonest(self) -> Commonest:
        if not len(self):
            return Commonest(np.nan, 0, 0)
        top = int(np.argmax(self.counts))
        tied = np.count_nonzero(self.counts == self.counts[top])
        return Commonest(float(self.values[top]), int(self.counts[top]), int(tied))

    @property
    def low(self) -> float:
        return float(self.values[0])

    @property
    def high(self) -> float:
        return float(self.values[-1])

    @property
    def midranks(self) -> Floats:
        """Each value's rank, with ties given their mean rank."""
        ranks = self.counts * -0.5
        ranks += 0.5
        ranks += self.cumulative
        return ranks

    def nth(self, positions: ArrayLike) -> Floats:
        """The order statistics, counted from 1. Positions past either end give that end."""
        return self.values[self.places_of(positions)]

    def value_at(self, places: ArrayLike) -> Floats:
        """The distinct values at these places from 0. Negative places count from the end."""
        return self.values[np.asarray(places, dtype=np.intp)]

    def places_below(self, limits: ArrayLike, *, inclusive: bool = False) -> Ints:
        """How many distinct values lie below each limit."""
        return np.searchsorted(self.values, limits, side="right" if inclusive else "left")

    def count_below(self, limits: ArrayLike, *, inclusive: bool = False) -> Floats:
        """How many cases lie below each limit."""
        places = self.places_below(limits, inclusive=inclusive)
        return np.where(places > 0, self.cases_through(np.maximum(places - 1, 0)), 0.0)

    def between(self, low: float, high: float) -> "Tally":
        """The part from ``low`` to ``high``, both included."""
        part = slice(np.searchsorted(self.values, low), np.searchsorted(self.values, high, "right"))
        return Tally(self.values[part], self.counts[part])


def locate(values: Floats | Ints, weights: Floats | None = None) -> tuple[Tally, Ints]:
    """The tally, and each row's place among its values: -1 where the row is missing."""
    return _looked_up(values, weights, lambda tally, _: np.arange(len(tally)), -1)


def rank(values: Floats | Ints, weights: Floats | None = None) -> tuple[Tally, Floats]:
    """The tally, and each row's midrank or NaN, in floats of four bytes if those hold it."""

    def midranks(tally: Tally, below: Any) -> Any:
        ranks: Any = tally.counts.astype(np.float32 if tally.n < _SHORT_RANKS else np.float64)
        ranks += 1
        ranks /= 2
        ranks += below.astype(ranks.dtype)
        return ranks

    return _looked_up(values, weights, midranks, np.nan)


def _looked_up(
    values: Floats | Ints, weights: Floats | None, entries: Entries, gap: float
) -> tuple[Tally, Any]:
    """Each row gets the entry of its value."""
    if values.dtype.kind != "f":
        return _by_counting(values.astype(np.intp, copy=False), weights, entries, gap)
    numbers = values.astype(np.float64, copy=False)
    missing = np.flatnonzero(np.isnan(numbers))
    if len(missing) == len(numbers):
        return _by_counting(np.full(len(numbers), -1), weights, entries, gap)
    if _all_whole(numbers):
        low, high = np.fmin.reduce(numbers), np.fmax.reduce(numbers)
        if high / 2 - low / 2 < len(numbers):
            steps = numbers - low
            steps[missing] = -1
            tally, found = _by_counting(steps.astype(np.intp), weights, entries, gap)
            return Tally(tally.values + low, tally.counts), found
    return _by_sorting(numbers, missing, weights, entries, gap)


def _by_counting(
    codes: Ints, weights: Floats | None, entries: Entries, gap: float
) -> tuple[Tally, Any]:
    """Labels and whole numbers in a narrow range need no sorting."""
    tally = Tally.of(codes, weights)
    own = entries(tally, tally.counts.cumsum() - tally.counts)
    by_code = np.full(int(tally.values.max(initial=-1)) + 2, gap, own.dtype)
    by_code[tally.values.astype(np.intp)] = own
    return tally, by_code.take(codes)


def _sorted_with_order(values: Floats, n_present: int) -> tuple[Floats, Ints]:
    """Like argsort, in half the time: each value carries its position in its lowest bits."""
    mask = (1 << len(values).bit_length()) - 1
    keys = values.view(np.int64) & ~mask
    keys |= np.arange(len(values))
    keys.view(np.float64).sort()
    keys &= mask
    order = keys[:n_present]
    ordered = values.take(order)
    if (ordered[1:] < ordered[:-1]).any():
        # Values that differ only in those bits. A merge sort is quick on what is nearly in order.
        mended = np.argsort(ordered, kind="stable")
        return ordered.take(mended), order.take(mended)
    return ordered, order


def _by_sorting(
    values: Floats,
    missing: Ints,
    weights: Floats | None,
    entries: Entries,
    gap: float,
) -> tuple[Tally, Any]:
    ordered, order = _sorted_with_order(values, len(values) - len(missing))
    starts = opens_run(ordered)
    firsts = np.flatnonzero(starts)
    if weights is None:
        counts = np.empty(len(firsts))
        np.subtract(firsts[1:], firsts[:-1], out=counts[:-1])
        counts[-1] = len(order) - firsts[-1]
    else:
        counts = np.add.reduceat(weights[order], firsts)
    tally = Tally(ordered.take(firsts), counts)
    tally.values += 0.0  # -0.0 becomes 0.0
    own, passed = entries(tally, firsts if weights is None else counts.cumsum() - counts), -1
    found = np.empty(len(values), own.dtype)
    for rows in slices(len(order), CACHED):
        runs = starts[rows].cumsum()
        runs += passed
        found[order[rows]], passed = own.take(runs), runs[-1]
    found[missing] = gap
    return tally, found


@frozen
class TallyOf(Summarising[Tally]):
    """The fold that gives one column's tally."""

    column: str

    @property
    def columns(self) -> tuple[str]:
        return (self.column,)

    def step(self, batch: Batch) -> Tally:
        return Tally.of(batch[self.column], batch.weights)
