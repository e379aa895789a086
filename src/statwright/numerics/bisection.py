"""Inverting a rising function by bisection, for many targets at once.

SciPy's solvers stop within a tolerance and need finite ends, so they cannot land on a CDF's jump.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from statwright.numerics.arrays import Flags, Floats

_SIGN = np.iinfo(np.int64).min


def _mirrored(bits: NDArray[np.int64]) -> NDArray[np.int64]:
    """From the bits of floats to integers in the same order, and back."""
    return np.where(bits < 0, _SIGN - bits, bits)


def first_where(reached: Callable[[Floats], Flags], low: ArrayLike, high: ArrayLike) -> Floats:
    """The least float from ``low`` to ``high`` at which ``reached`` holds, or else ``high``.

    Once true, ``reached`` must stay true. Each step halves the count of floats that are left,
    so 64 steps give every digit at any scale, and land exactly on a jump. The ends may be infinite.

    >>> first_where(lambda x: x * x >= [4, 1e-200], 0, np.inf).tolist()
    [2.0, 1e-100]
    """
    first, last = (
        _mirrored(np.array(end, np.float64, ndmin=1).view(np.int64)) for end in (low, high)
    )
    with np.errstate(over="ignore"):
        while True:
            middle = (first >> 1) + (last >> 1) + (first & last & 1)
            there = reached(_mirrored(middle).view(np.float64))
            last = np.where(there, middle, last)
            first = np.where(there, first, np.minimum(middle + 1, last))
            if np.array_equal(first, last):
                return _mirrored(last).view(np.float64)
