"""Gaussian kernel density, and how many peaks it really has."""

from math import pi, sqrt

import numpy as np

from statwright.numerics.arrays import Floats
from statwright.numerics.bins import Bins, grain, without_far_tails
from statwright.numerics.quantiles import quantiles
from statwright.numerics.tally import Tally

FEWEST_FOR_PEAKS = 20
_MOST_UNPOOLED = 2000
# A second peak must rise this far above the valley beside it: as a share of its own height,
# and in standard errors. It must also reach a share of the highest peak.
_DEPTH, _STANDARD_ERRORS, _HEIGHT = 0.25, 2.3, 0.08


def bandwidth(tally: Tally) -> float:
    """Silverman's rule. In R: ``bw.nrd0(x)``."""
    q1, q3 = quantiles(tally, [0.25, 0.75]).tolist()
    sd = tally.moments.sd
    return 0.9 * (min(sd, (q3 - q1) / 1.34) or sd) * tally.n**-0.2


def density(tally: Tally, at: Floats, width: float) -> Floats:
    """The estimate at these points. Values within a 32nd of a bandwidth are taken at their mean."""
    values, counts = tally.values, tally.counts
    if len(tally) > _MOST_UNPOOLED:
        slots = np.floor((values - values[0]) * (32 / width))
        starts = np.flatnonzero(np.diff(slots, prepend=-1))
        counts = np.add.reduceat(tally.counts, starts)
        values = values[0] + np.add.reduceat((values - values[0]) * tally.counts, starts) / counts
    firsts, lasts = (np.searchsorted(values, at + reach * width) for reach in (-9, 9))
    heights = [
        (np.exp(-0.5 * ((values[a:b] - x) / width) ** 2) * counts[a:b]).sum()
        for x, a, b in zip(at, firsts, lasts, strict=True)
    ]
    return np.array(heights) / (tally.n * width * sqrt(2 * pi))


def count_peaks(tally: Tally) -> int | None:
    """How many peaks stand clear of sampling noise; None for too few values to tell."""
    if tally.n < FEWEST_FOR_PEAKS or len(tally) < 3:
        return None
    bulk = without_far_tails(tally)
    span = float(bulk.values[-1] / 2 - bulk.values[0] / 2)
    if len(bulk) < 3 or not 1e-300 < span < 1e300:
        return None
    if len(bulk) > _MOST_UNPOOLED:
        bins = Bins(np.linspace(bulk.values[0], bulk.values[-1], 513))
        counts = bins.counts(bulk)
        bulk = Tally(bins.edges[:-1][counts > 0], counts[counts > 0])
    bulk = Tally((bulk.values - bulk.values[0]) / span / 2, bulk.counts)
    # A kernel narrower than the spacing of rounded values would make each of them a peak.
    width = max(bandwidth(bulk), 0.6 * (grain(bulk) if len(bulk) > 3 else 0.5), 1 / 30)
    heights = density(bulk, np.linspace(-0.02, 1.02, 64), width)
    variance_per_height = 1 / (2 * sqrt(pi) * bulk.n * width)
    rises = np.diff(heights, prepend=0, append=0) > 0
    peaks = sorted(np.flatnonzero(rises[:-1] & ~rises[1:]).tolist(), key=lambda i: -heights[i])
    kept = peaks[:1]
    for peak in peaks[1:]:
        top = heights[peak]
        valley = max(heights[min(peak, other) : max(peak, other)].min() for other in kept)
        noise = sqrt((top + valley) * variance_per_height)
        clear = top - valley > max(_DEPTH * top, _STANDARD_ERRORS * noise)
        if clear and top > _HEIGHT * heights[peaks[0]]:
            kept.append(peak)
    return len(kept)
