"""Power transformations of one column, and the edges that cut it into bins."""

import numpy as np

from statwright.numerics.arrays import Floats, weighted_sum
from statwright.numerics.roots import solve
from statwright.numerics.tally import Tally

STRONGEST_POWER = 5.0
_CELLS = 750


def _raised(logs: Floats, power: Floats | float) -> Floats:
    """(xᵖ − 1) / p from log x, which tends to log x itself as p tends to 0."""
    with np.errstate(all="ignore"):
        return np.where(power == 0, logs, np.expm1(power * logs) / power)


def box_cox(values: Floats, power: float) -> Floats:
    """In R: ``car::bcPower(values, power)``."""
    return _raised(np.log(values), power)


def yeo_johnson(values: Floats, power: float) -> Floats:
    """In R: ``car::yjPower(values, power)``."""
    powers = np.where(values < 0, 2 - power, power) if (values < 0).any() else power
    return np.copysign(_raised(np.log1p(np.abs(values)), powers), values)


def likeliest_power(tally: Tally, *, signed: bool) -> float:
    """The λ, from −5 to 5, of Box–Cox, or if ``signed`` Yeo–Johnson, that is most nearly normal.

    It is the root of the profile likelihood's slope. In R: ``car::powerTransform``.
    """
    values, shares = tally.values, tally.counts / tally.n
    logs = np.log1p(np.abs(values)) if signed else np.log(values)
    signs = np.where(values < 0, -1.0, 1.0)
    mixed = signs[0] != signs[-1]
    if not mixed:
        # Values of one sign may be divided by their geometric mean, which prevents overflow.
        logs -= weighted_sum(logs, shares)
    jacobian = weighted_sum(signs * logs, shares)

    def descent(power: float) -> float:
        if abs(power) > 2 * STRONGEST_POWER:
            return power
        powers = 1 + (signs if mixed else signs[0]) * (power - 1)
        sizes = _raised(logs, powers)
        with np.errstate(all="ignore"):
            slopes = (logs * (1 + powers * sizes) - sizes) / powers
            if min(abs(power), abs(power - 2)) < 1e-6:
                slopes = np.where(abs(powers) < 1e-6, logs**2 * (0.5 + powers * logs / 3), slopes)
            sizes *= signs
            sizes -= weighted_sum(sizes, shares)
            weighed = sizes * shares
            slope = np.dot(weighed, slopes) / np.dot(weighed, sizes) - jacobian
        return round(float(slope), 13) if np.isfinite(slope) else power - 1

    return float(np.clip(solve(descent, 0.5, 0.5), -STRONGEST_POWER, STRONGEST_POWER))


def equal_width_edges(tally: Tally, bins: int) -> Floats:
    """Without the rounding that would put 0.3 below the third of ten edges from 0 to 1."""
    low, high = tally.values[[0, -1]]
    inner = 2 * np.linspace(low / 2, high / 2, bins + 1)[1:-1]
    decimals = 14 - int(np.floor(np.log10(max(abs(low), abs(high)) or 1)))
    tidy = np.clip([round(edge, decimals) for edge in inner.tolist()], low, high)
    return np.append(np.unique([low, *tidy[tidy < high]]), high)


def equal_depth_edges(tally: Tally, bins: int) -> Floats:
    """Each bin starts at a value, as near to an equal share of the cases as ties allow."""
    below = tally.cumulative - tally.counts
    wanted = tally.n * np.arange(bins) / bins
    after = np.minimum(np.searchsorted(below, wanted), len(tally) - 1)
    before = np.maximum(after - 1, 0)
    # Past the first bin, starting at the lowest value again would only lose a bin.
    nearer = (wanted - below[before] < below[after] - wanted) & (before > 0)
    return np.append(tally.values[np.unique(np.where(nearer, before, after))], tally.values[-1])


def kmeans_edges(tally: Tally, bins: int) -> Floats:
    """Midway between the centres of the best k-means. Many values are first pooled in cells.

    On a line, Fisher's dynamic programme finds the best, where Lloyd's method often misses it.
    """
    low, high = tally.values[[0, -1]]
    points, counts = (tally.values - low) / (high - low or 1), tally.counts
    cells = np.arange(len(tally))
    if len(tally) > 2 * _CELLS:
        cells = np.floor(points * _CELLS) + cells * _CELLS // len(tally)
    starts = np.flatnonzero(np.diff(cells, prepend=-1))
    n, sums = (np.append(0, np.add.reduceat(v, starts).cumsum()) for v in (counts, points * counts))
    # The least sum of squares within runs of cells is the greatest sum of n × mean².
    sizes = n[:, None] - n
    gains = np.where(sizes > 0, (sums[:, None] - sums) ** 2 / np.maximum(sizes, 1), -np.inf)
    best, choices = gains[:, 0], []
    for _ in range(min(bins, len(starts)) - 1):
        totals = gains + best
        choices.append(totals.argmax(axis=1))
        best = totals.max(axis=1)
    cuts = [len(starts)]
    for choice in reversed(choices):
        cuts.insert(0, choice[cuts[0]])
    centres = low + np.diff(sums[[0, *cuts]]) / np.diff(n[[0, *cuts]]) * (high - low)
    return np.array([low, *(centres[1:] / 2 + centres[:-1] / 2), high])
