"""Quantiles and the other figures that depend on order."""

from math import nan
from operator import add
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from statwright.numerics.arrays import Floats, weighted_sum
from statwright.numerics.tally import Tally

QuantileType = Literal[1, 2, 3, 4, 5, 6, 7, 8, 9, "halves"]

# Hyndman and Fan's plotting positions: the k-th value stands at (k - a) / (n + 1 - a - b).
_POSITIONS = {4: (0, 1), 5: (0.5, 0.5), 6: (0, 0), 7: (1, 1), 8: (1 / 3, 1 / 3), 9: (3 / 8, 3 / 8)}


def quantiles(tally: Tally, shares: ArrayLike, kind: QuantileType = 7) -> Floats:
    """In R: ``quantile(x, shares, type = kind)``.

    "halves" gives the quartiles as medians of the values on each side of the median, which is
    left out when n is odd. It defines no other share, so those follow type 2, its nearest kin.
    """
    p, n = np.asarray(shares, dtype=np.float64), tally.n
    if not n:
        return np.full(p.shape, nan)
    if kind == "halves":
        lower = (n // 2 + 1) / 2
        quartile = _interpolate(tally, np.where(p < 0.5, lower, n + 1 - lower))
        return np.where((p == 0.25) | (p == 0.75), quartile, quantiles(tally, p, 2))
    if kind == 1:
        return tally.nth(np.ceil(_snap(n * p)))
    if kind == 2:
        position = _snap(n * p)
        return _interpolate(tally, (np.ceil(position) + np.floor(position) + 1) / 2)
    if kind == 3:
        return tally.nth(np.rint(_snap(2 * n * p) / 2))
    a, b = _POSITIONS[kind]
    return _interpolate(tally, _snap(a + p * (n + 1 - a - b)))


def _snap(positions: Floats) -> Floats:
    """Undo the rounding that makes 100 × 0.07 a little more than 7."""
    nearest = np.rint(positions)
    return np.where(abs(positions - nearest) <= 1e-15 * abs(positions), nearest, positions)


def _interpolate(tally: Tally, positions: Floats) -> Floats:
    below = np.floor(positions)
    (low, high), part = tally.nth([below, below + 1]), positions - below
    return np.where(low == high, low, (1 - part) * low + part * high)


def median(tally: Tally) -> float:
    return float(quantiles(tally, 0.5))


def trimmed_mean(tally: Tally, trim: float = 0.1) -> float:
    """The mean without a share of the cases at each end. In R: ``mean(x, trim = trim)``."""
    cut = float(np.floor(_snap(np.asarray(tally.n * trim))))
    if tally.n <= 2 * cut:
        return median(tally)
    stop, kept = tally.n - cut, tally.n - 2 * cut

    def part(block: Tally, before: float) -> list[tuple[float, float, float]]:
        """Its share of the mean, and its least and greatest value that is kept."""
        start, end = max(cut - before, 0), min(stop - before, block.n)
        if start >= end:
            return []
        first, last = ends = block.places_of([start + 1, end])
        through = block.cases_through(ends)
        shares, values = block.counts[first : last + 1].copy(), block.values[first : last + 1]
        shares[0] = through[0] - start
        shares[-1] -= through[1] - end
        shares /= kept
        return [(weighted_sum(values, shares), values[0], values[-1])]

    sums, lows, highs = zip(*tally.over_blocks(part, add), strict=True)
    return float(np.clip(sum(sums), lows[0], highs[-1]))


def percentile_ranks(tally: Tally, values: ArrayLike) -> Floats:
    """The percentage of cases below each value, counting half of those equal to it."""
    if not tally.n:
        return np.full(np.shape(values), nan)
    limits = np.asarray(values, dtype=np.float64)
    below, up_to = tally.count_below(np.array([limits, np.nextafter(limits, np.inf)]))
    return np.asarray(50 * (below + up_to) / tally.n)
