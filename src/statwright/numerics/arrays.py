"""Array types, and small operations that several statistics share."""

from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Flags = NDArray[np.bool_]

WHOLE_BELOW = 2.0**53
"""A float holds every whole number below this."""
CACHED = 1 << 16
"""Temporary arrays of this many values stay in the cache."""
DEFAULT_SEED = 1
_FEW_CODES = 5


def is_known(values: Floats | Ints) -> Flags:
    """Which of a batch's numbers, or of its codes, are not missing."""
    return ~np.isnan(values) if values.dtype.kind == "f" else values >= 0


def are_full(rows: Floats) -> Flags:
    """Which cases have a value in every row."""
    return np.asarray(~np.isnan(rows).any(axis=0))


def weighted_sum(values: Floats, weights: Floats | None) -> float:
    """A pairwise sum, whose bits do not depend on how many threads BLAS has."""
    return float(np.sum(values if weights is None else values * weights))


def count_codes(codes: Ints, size: int, weights: Floats | None = None) -> Floats:
    """The weight of each code from 0 to ``size - 1``. Code -1, which is missing, is left out."""
    return np.bincount(codes + 1, weights, minlength=size + 1)[1:].astype(np.float64)


def sums_by_code(codes: Ints, size: int, rows: Iterable[Floats]) -> Floats:
    """The same for each of several rows of weights."""
    shifted = codes + 1
    sums = [np.bincount(shifted, row, size + 1)[1:] for row in rows]
    return np.array(sums, np.float64).reshape(len(sums), size)


def sums_by_sorted_code(codes: Ints, size: int, values: Floats) -> Floats:
    """The same for one row, where the codes ascend and none is missing.

    >>> sums_by_sorted_code(np.repeat([0, 2], 50), 4, np.ones(100)).tolist()
    [50.0, 0.0, 50.0, 0.0]
    """
    if len(codes) <= 16 * size:
        return np.bincount(codes, values, size).astype(np.float64, copy=False)
    # Counting waits for each addition to a code before the next, so long runs are summed whole.
    borders, sums = np.searchsorted(codes, np.arange(size + 1)), np.zeros(size)
    used = np.flatnonzero(np.diff(borders))
    sums[used] = np.add.reduceat(values, borders[used])
    return sums


def count_pairs(
    down: Ints, across: Ints | int, shape: tuple[int, int], weights: Floats | None
) -> Floats:
    """The weight of each pair of codes, as a two-way table. None may be missing."""
    return count_codes(down * shape[1] + across, shape[0] * shape[1], weights).reshape(shape)


def distinct_rows(rows: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """In sorted order, with the weight of each."""
    distinct, places = np.unique(rows, axis=0, return_inverse=True)
    return distinct, count_codes(places.ravel(), len(distinct), weights)


def sorted_by_code(codes: Ints) -> tuple[Ints, dict[int, slice]]:
    """A stable order of the rows, and the stretch of it for each code from 0 that occurs."""
    if (top := int(codes.max(initial=-1))) < _FEW_CODES:
        found = [np.flatnonzero(codes == code) for code in range(-1, top + 1)]
        runs = enumerate(pairwise(accumulate(map(len, found))))
        return np.concatenate(found), {code: slice(a, b) for code, (a, b) in runs if a < b}
    shifted = codes + 1
    ends = np.cumsum(np.bincount(shifted, minlength=1))
    # NumPy's stable sort is a radix sort for keys of up to 16 bits.
    order = np.argsort(shifted.astype(np.min_scalar_type(len(ends))), kind="stable")
    return order, {c: slice(ends[c], ends[c + 1]) for c in np.flatnonzero(np.diff(ends)).tolist()}


def opens_run(values: Floats | Ints, *more: Floats | Ints) -> Flags:
    """Whether each value differs from the one before it, here or in any ``more`` arrays."""
    new = np.ones(len(values), np.bool_)
    np.not_equal(values[1:], values[:-1], out=new[1:])
    return new | opens_run(*more) if more else new


def run_starts(values: Floats | Ints) -> Ints:
    return np.flatnonzero(opens_run(values))


def summed_by_run(keys: Floats, *columns: Floats) -> Floats:
    """The key of each run of equal ones, over each column's sum in that run."""
    starts = run_starts(keys)
    return np.array([keys[starts], *(np.add.reduceat(column, starts) for column in columns)])


def places_of_greatest(values: Floats, count: int, row_numbers: Ints) -> Ints:
    """In no order. Of those that tie, the first rows are kept, however the rows are split."""
    if len(values) <= count:
        return np.arange(len(values))
    least = np.partition(values, -count)[-count]
    above, tied = np.flatnonzero(values > least), np.flatnonzero(values == least)
    first = np.argsort(row_numbers[tied], kind="stable")[: count - len(above)]
    return np.append(above, tied[first])


def power_of_two_above(size: float) -> float:
    """A unit that brings values of this size near 1 without rounding them."""
    return float(np.ldexp(1.0, min(int(np.frexp(size)[1]), 1023)))


def in_own_unit(values: Floats) -> tuple[Floats, Floats]:
    """Finite values brought near 1 without rounding, each row by itself; and each row's unit.

    >>> in_own_unit(np.array([[3.0, -6.0], [0.0, 0.25]]))[1].tolist()
    [8.0, 0.5]
    """
    sizes = np.maximum(values.max(axis=-1, initial=0), -values.min(axis=-1, initial=0))
    units = np.ldexp(1.0, np.minimum(np.frexp(sizes)[1], 1023))
    return values / units[..., None], units


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """Several ranges, end to end.

    >>> ranges(np.array([5, 0]), np.array([3, 2])).tolist()
    [5, 6, 7, 0, 1]
    """
    joined = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
    joined += np.arange(len(joined))
    return joined


def spans(costs: Ints, budget: int) -> Iterator[slice]:
    """Consecutive positions that together cost at most the budget, or else one position."""
    spent, start = np.concatenate([[0], np.cumsum(costs)]), 0
    while start < len(costs):
        stop = max(start + 1, int(spent.searchsorted(spent[start] + budget, "right")) - 1)
        yield slice(start, stop)
        start = stop


def slices(n: int, size: int) -> Iterator[slice]:
    """Consecutive stretches of ``n`` rows. There is at least one, even if it is empty."""
    return (slice(start, start + size) for start in range(0, max(n, 1), size))
