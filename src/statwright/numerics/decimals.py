"""Differences of decimals, without the error of their binary forms."""

import numpy as np

from statwright.numerics.arrays import Floats

_DIGITS = 15


def difference(first: Floats, second: Floats | float) -> Floats:
    """What subtracting the values as written would give, so that equal differences tie.

    >>> difference(np.array([2.8, 3.2]), np.array([2.7, 3.1])).tolist()
    [0.1, 0.1]
    """
    size, gap = np.maximum(np.abs(first), np.abs(second)), first - second
    # Round to the last digit that numbers of this size hold, where only noise is lost by it.
    scale = 10.0 ** (_DIGITS - 1 - np.floor(np.log10(np.clip(size, 1e-280, 1e14))))
    rounded = np.rint(gap * scale) / scale
    gap = np.where(np.abs(rounded - gap) <= 1e-15 * size, rounded, gap) + 0.0
    # Powers of ten above 1e22 are inexact, so tiny numbers go through their text.
    tiny = np.flatnonzero((scale > 1e22) & (gap != 0))
    gap[tiny] = [float(f"{value:.{_DIGITS}g}") for value in gap[tiny].tolist()]
    return gap
