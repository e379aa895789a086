"""Gaussian kernel density, and how many peaks it really has."""

from math import pi, sqrt

import numpy as np

from statwright.numerics.arrays import Floats, count_codes
from statwright.numerics.bins import without_far_tails
from statwright.numerics.quantiles import quantiles
from statwright.numerics.tally import Tally

FEWEST_FOR_PEAKS = 20
_FINE_POINTS = 1024
# A second peak must rise this far above the valley beside it: as a share of its own height,
# and in standard errors. It must also reach a share of the highest peak.
_DEPTH, _STANDARD_ERRORS, _HEIGHT = 0.25, 2.3, 0.08


def bandwidth(tally: Tally) -> float:
    """Silverman's rule. In R: ``bw.nrd0(x)``."""
    q1, q3 = quantiles(tally, [0.25, 0.75]).tolist()
    sd = tally.moments.sd
    return 0.9 * (min(sd, (q3 - q1) / 1.34) or sd) * tally.n**-0.2


def density(tally: Tally, at: Floats, width: float) -> Floats:
    """The estimate at evenly spaced points, from values shared between two nearest fine points."""
    reach = 6 * width
    near = tally.between(at[0] - reach, at[-1] + reach)
    values, counts = near.values, near.counts
    if len(near) > _FINE_POINTS:
        values, spacing = np.linspace(values[0], values[-1], _FINE_POINTS, retstep=True)
        position = (near.values - values[0]) / spacing
        below = np.minimum(position.astype(np.intp), _FINE_POINTS - 2)
        upper = near.counts * (position - below)
        counts = count_codes(below, _FINE_POINTS, near.counts - upper)
        counts += count_codes(below + 1, _FINE_POINTS, upper)
    distances = np.minimum(abs(at[:, None] - values), 30 * width) / width
    return (np.exp(-0.5 * distances**2) * counts).sum(axis=1) / (tally.n * width * sqrt(2 * pi))


def count_peaks(tally: Tally) -> int | None:
    """How many peaks stand clear of sampling noise; None for too few values to tell."""
    if tally.n < FEWEST_FOR_PEAKS or len(tally) < 3:
        return None
    bulk = without_far_tails(tally)
    span = float(bulk.values[-1] / 2 - bulk.values[0] / 2)
    if len(bulk) < 3 or not 1e-300 < span < 1e300:
        return None
    bulk = Tally((bulk.values - bulk.values[0]) / span / 2, bulk.counts)
    # A kernel narrower than the spacing of rounded values would make each of them a peak.
    spacing = float(np.median(np.diff(bulk.values))) if len(bulk) < 500 else 0.0
    width = max(bandwidth(bulk), 0.6 * spacing, 1 / 60)
    heights = density(bulk, np.linspace(-0.02, 1.02, 128), width)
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
