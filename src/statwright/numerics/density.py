"""Gaussian kernel density, and how many peaks it really has."""

from math import pi, sqrt

import numpy as np

from statwright.numerics.arrays import Floats, summed_by_run
from statwright.numerics.bins import Bins, grain, without_far_tails
from statwright.numerics.quantiles import median, quantiles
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
    scale = tally.n * width * sqrt(2 * pi)
    if len(tally) <= _MOST_UNPOOLED:
        return _kernel_sums(tally.loaded().values, tally.loaded().counts, at, width) / scale
    origin = median(tally)

    def step(block: Tally, _: float) -> tuple[Floats, Floats]:
        """The first and last slot may run on into other blocks, so they wait."""
        offsets = block.values - origin
        keys = np.floor(offsets * (32 / width))
        slots = summed_by_run(keys, block.counts, offsets * block.counts)
        _slot, counts, sums = slots[:, 1:-1]
        ends = slots[:, sorted({0, slots.shape[1] - 1})]
        return _kernel_sums(origin + sums / counts, counts, at, width), ends

    inner, ends = tally.over_blocks(step, lambda a, b: (a[0] + b[0], np.hstack([a[1], b[1]])))
    _, counts, sums = summed_by_run(*ends)
    return (inner + _kernel_sums(origin + sums / counts, counts, at, width)) / scale


def _kernel_sums(values: Floats, counts: Floats, at: Floats, width: float) -> Floats:
    firsts, lasts = (np.searchsorted(values, at + reach * width) for reach in (-9, 9))
    heights = [
        (np.exp(-0.5 * ((values[a:b] - x) / width) ** 2) * counts[a:b]).sum()
        for x, a, b in zip(at, firsts, lasts, strict=True)
    ]
    return np.array(heights)


def count_peaks(tally: Tally) -> int | None:
    """How many peaks stand clear of sampling noise; None for too few values to tell."""
    if tally.n < FEWEST_FOR_PEAKS or len(tally) < 3:
        return None
    bulk = without_far_tails(tally)
    span = bulk.high / 2 - bulk.low / 2
    if len(bulk) < 3 or not 1e-300 < span < 1e300:
        return None
    if len(bulk) > _MOST_UNPOOLED:
        bins = Bins(np.linspace(bulk.low, bulk.high, 513))
        counts = bins.counts(bulk)
        bulk = Tally(bins.edges[:-1][counts > 0], counts[counts > 0])
    bulk = bulk.loaded()
    bulk = Tally((bulk.values - bulk.low) / span / 2, bulk.counts)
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
