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


def power_of_two_above(size: float) -> float:
    """A unit that brings values of this size near 1 without rounding them."""
    return float(np.ldexp(1.0, min(int(np.frexp(size)[1]), 1023)))
