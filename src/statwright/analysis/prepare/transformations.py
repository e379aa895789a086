"""Power transformations of one column, and the edges that cut it into bins."""

from itertools import accumulate
from operator import or_

import numpy as np

from statwright.engine.long_tally import LongTally
from statwright.engine.parts import Parts
from statwright.numerics.arrays import Floats, summed_by_run, weighted_sum
from statwright.numerics.filling import Scatter
from statwright.numerics.moments import Moments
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
    mixed, sign = tally.low < 0 <= tally.high, -1.0 if tally.low < 0 else 1.0

    def logs_of(values: Floats) -> Floats:
        return np.log1p(np.abs(values)) if signed else np.log(values)

    mean = tally.sum(lambda values: np.where(values < 0, -1.0, 1.0) * logs_of(values)) / tally.n
    # Values of one sign may be divided by their geometric mean, which prevents overflow.
    shift, jacobian = (0.0, mean) if mixed else (sign * mean, 0.0)

    def prepared(block: Tally) -> tuple[Floats, Floats | float, Floats]:
        signs = np.where(block.values < 0, -1.0, 1.0) if mixed else sign
        return logs_of(block.values) - shift, signs, block.counts

    blocks = tally.pieces() if isinstance(tally, LongTally) else Parts.whole(tally)
    logged = blocks.map(prepared).stored()

    def descent(power: float) -> float:
        if abs(power) > 2 * STRONGEST_POWER:
            return power
        with np.errstate(all="ignore"):
            sums = logged.map(lambda block: _scatter(power, *block)).reduce(Scatter.merge).products
            slope = sums[0, 1] / sums[0, 0] - jacobian
        return round(float(slope), 13) if np.isfinite(slope) else power - 1

    return float(np.clip(solve(descent, 0.5, 0.5), -STRONGEST_POWER, STRONGEST_POWER))


def _scatter(power: float, logs: Floats, signs: Floats | float, counts: Floats) -> Scatter:
    """Of the transformed values with themselves, and with their slopes in the power."""
    powers, n = np.asarray(1 + signs * (power - 1)), int(counts.sum())
    sizes = _raised(logs, powers)
    with np.errstate(all="ignore"):
        slopes = (logs * (1 + powers * sizes) - sizes) / powers
        if min(abs(power), abs(power - 2)) < 1e-6:
            slopes = np.where(abs(powers) < 1e-6, logs**2 * (0.5 + powers * logs / 3), slopes)
        sizes *= signs
        mean = np.array([weighted_sum(sizes, counts), weighted_sum(slopes, counts)]) / max(n, 1)
        sizes -= mean[0]
        weighed = sizes * counts
        return Scatter(n, mean, np.array([[np.dot(weighed, sizes), np.dot(weighed, slopes)]] * 2))


def equal_width_edges(tally: Tally, bins: int) -> Floats:
    """Without the rounding that would put 0.3 below the third of ten edges from 0 to 1."""
    low, high = tally.low, tally.high
    inner = 2 * np.linspace(low / 2, high / 2, bins + 1)[1:-1]
    decimals = 14 - int(np.floor(np.log10(max(abs(low), abs(high)) or 1)))
    tidy = np.clip([round(edge, decimals) for edge in inner.tolist()], low, high)
    return np.append(np.unique([low, *tidy[tidy < high]]), high)


def equal_depth_edges(tally: Tally, bins: int) -> Floats:
    """Each bin starts at a value, as near to an equal share of the cases as ties allow."""
    wanted = tally.n * np.arange(bins) / bins
    reached = tally.places_below(tally.nth(np.ceil(wanted)), inclusive=True)
    after = np.where(wanted > 0, np.minimum(reached, len(tally) - 1), 0)
    before = np.maximum(after - 1, 0)
    values = tally.value_at([before, after])
    below = tally.count_below(values)
    # Past the first bin, starting at the lowest value again would only lose a bin.
    nearer = (wanted - below[0] < below[1] - wanted) & (before > 0)
    return np.append(np.unique(np.where(nearer, values[0], values[1])), tally.high)


def _pooled(tally: Tally) -> Floats:
    """The cases in each cell and the sum of their values, which are scaled to run from 0 to 1."""
    low, span, length = tally.low, tally.high - tally.low or 1, len(tally)
    lengths = tally.over_blocks(lambda block, before: {before: len(block)}, or_)
    firsts = dict(zip(lengths, accumulate(lengths.values(), initial=0), strict=False))

    def step(block: Tally, before: float) -> Floats:
        points, places = (block.values - low) / span, firsts[before] + np.arange(len(block))
        many = length > 2 * _CELLS
        cells = np.floor(points * _CELLS) + places * _CELLS // length if many else places * 1.0
        return summed_by_run(cells, block.counts, points * block.counts)

    return tally.over_blocks(step, lambda *both: summed_by_run(*np.hstack(both)))[1:]


def kmeans_edges(tally: Tally, bins: int) -> Floats:
    """Midway between the centres of the best k-means. Many values are first pooled in cells.

    On a line, Fisher's dynamic programme finds the best, where Lloyd's method often misses it.
    """
    low, high = tally.low, tally.high
    n, sums = (np.append(0, figures.cumsum()) for figures in _pooled(tally))
    n_cells = len(n) - 1
    # The least sum of squares within runs of cells is the greatest sum of n × mean².
    sizes = n[:, None] - n
    gains = np.where(sizes > 0, (sums[:, None] - sums) ** 2 / np.maximum(sizes, 1), -np.inf)
    best, choices = gains[:, 0], []
    for _ in range(min(bins, n_cells) - 1):
        totals = gains + best
        choices.append(totals.argmax(axis=1))
        best = totals.max(axis=1)
    cuts = [n_cells]
    for choice in reversed(choices):
        cuts.insert(0, choice[cuts[0]])
    centres = low + np.diff(sums[[0, *cuts]]) / np.diff(n[[0, *cuts]]) * (high - low)
    return np.array([low, *(centres[1:] / 2 + centres[:-1] / 2), high])


def bin_ends(tally: Tally, edges: Floats, figure: str) -> Floats:
    """Two rows: each bin's "boundary" values, or twice its "mean" or "median".

    A bin that has no value goes by its edges.
    """
    cases = np.array([0, *tally.count_below(edges[1:-1]), tally.n])
    first, sizes, ends = cases[:-1] + 1, np.diff(cases), np.array([edges[:-1], edges[1:]])
    if figure == "boundary":
        return np.where(sizes > 0, tally.nth([first, cases[1:]]), ends)
    if figure == "median":
        middle = tally.nth([first + (sizes - 1) // 2, first + sizes // 2])
        centres = middle[0] / 2 + middle[1] / 2
    else:

        def step(block: Tally, _: float) -> list[Moments]:
            cuts = np.searchsorted(block.values, edges[1:-1])
            return list(map(Moments.of, np.split(block.values, cuts), np.split(block.counts, cuts)))

        each = tally.over_blocks(step, lambda a, b: list(map(Moments.merge, a, b)))
        centres = np.array([moments.mean for moments in each])
    return np.tile(np.where(sizes > 0, centres, ends[0] / 2 + ends[1] / 2), (2, 1))
