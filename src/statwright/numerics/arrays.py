"""Array types, and small operations that several statistics share."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Flags = NDArray[np.bool_]

DEFAULT_SEED = 1


def weighted_sum(values: Floats, weights: Floats | None) -> float:
    """A pairwise sum, whose bits do not depend on how many threads BLAS has."""
    return float(np.sum(values if weights is None else values * weights))


def count_codes(codes: Ints, size: int, weights: Floats | None = None) -> Floats:
    """The weight of each code from 0 to ``size - 1``. Code -1, which is missing, is left out."""
    return np.bincount(codes + 1, weights, minlength=size + 1)[1:].astype(np.float64)


def sorted_by_code(codes: Ints) -> tuple[Ints, dict[int, slice]]:
    """A stable order of the rows, and the stretch of it for each code from 0 that occurs."""
    shifted = codes + 1
    ends = np.cumsum(np.bincount(shifted, minlength=1))
    # NumPy's stable sort is a radix sort for keys of up to 16 bits.
    order = np.argsort(shifted.astype(np.min_scalar_type(len(ends))), kind="stable")
    return order, {c: slice(ends[c], ends[c + 1]) for c in np.flatnonzero(np.diff(ends)).tolist()}


def summed_by_run(keys: Floats, *columns: Floats) -> Floats:
    """The key of each run of equal ones, over each column's sum in that run."""
    starts = np.flatnonzero(np.diff(keys, prepend=np.nan))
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
