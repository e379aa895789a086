"""A season as a sum of waves, which serves for a cycle that is no whole number of steps."""

import numpy as np

from statwright.numerics.arrays import Floats

_MOST_WAVES = 26
_MOST_WAVES_IN_A_LONG_CYCLE = 8


def waves(times: Floats, cycle: float, count: int) -> Floats:
    """The cosine and sine of each of the first harmonics, in turn. All of them fit any pattern."""
    angles = 2 * np.pi * np.outer(times % cycle, np.arange(1, count + 1)) / cycle
    columns = np.stack([np.cos(angles), np.sin(angles)], axis=2).reshape(len(times), 2 * count)
    return columns[:, :-1] if 2 * count == cycle else columns


def wave_counts(cycle: float) -> list[int]:
    """The numbers of harmonics that are worth trying, from a smooth season to a jagged one.

    >>> wave_counts(4), wave_counts(12), wave_counts(365.25)
    ([1, 2], [1, 2, 6], [1, 2, 4, 8])
    """
    most = int(cycle // 2) if cycle // 2 <= _MOST_WAVES else _MOST_WAVES_IN_A_LONG_CYCLE
    return sorted({1, most} | {count for count in (2, 4, 8) if 2 * count <= most})
