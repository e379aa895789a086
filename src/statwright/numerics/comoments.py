"""Covariances of many columns at once, each pair in the rows that have both."""

from dataclasses import fields
from math import nan

import numpy as np

from statwright.core.frozen import frozen
from statwright.numerics.arrays import Floats, power_of_two_above
from statwright.numerics.fold import Batch, Piecewise, Summarising

_BLOCK_CELLS, _ENOUGH = 1 << 16, 1 << 12
# A sum of squares that cancels to less than this share of its raw size has lost too many digits.
_CANCELLED = 1e-4


@frozen(eq=False)
class CoMoments:
    """Square arrays, in which entry [i, j] is about column i in the rows that also have column j.

    As in ``Moments``, a mean is ``origin + offset`` and the sums are in multiples of ``unit``.
    """

    n: Floats
    origin: Floats
    offset: Floats
    unit: Floats
    squares: Floats
    products: Floats

    def merge(self, other: "CoMoments") -> "CoMoments":
        n, first = self.n + other.n, self.n > 0
        share = other.n / np.maximum(n, 1)
        gap = (other.origin - self.origin + (other.offset - self.offset)) * first
        unit = np.maximum(self.unit, other.unit)
        a, b, d = self.unit / unit, other.unit / unit, gap / unit
        between = self.n * share
        return CoMoments(
            n,
            np.where(first, self.origin, other.origin),
            np.where(first, self.offset + gap * share, other.offset),
            unit,
            self.squares * a * a + other.squares * b * b + between * d * d,
            self.products * a * a.T + other.products * b * b.T + between * d * d.T,
        )

    @property
    def mean(self) -> Floats:
        return np.where(self.n > 0, self.origin + self.offset, nan)

    @property
    def sd(self) -> Floats:
        return self.unit * np.sqrt(self.squares / np.where(self.n > 1, self.n - 1, nan))

    @property
    def covariance(self) -> Floats:
        """In R: ``cov(x, use = "pairwise.complete.obs")``."""
        with np.errstate(over="ignore"):
            return self.products / np.where(self.n > 1, self.n - 1, nan) * self.unit * self.unit.T

    @property
    def correlation(self) -> Floats:
        """Pearson's r, NaN where either column is constant."""
        scale = np.sqrt(self.squares * self.squares.T)
        return np.clip(self.products / np.where(scale > 0, scale, nan), -1, 1)

    def line(self) -> tuple[float, float]:
        """The intercept and slope that predict the second column from the first."""
        if not self.squares[0, 1] > 0:
            return nan, nan
        units = float(self.unit[1, 0]) / float(self.unit[0, 1])
        slope = float(self.products[0, 1] / self.squares[0, 1]) * units
        return float(self.mean[1, 0]) - slope * float(self.mean[0, 1]), slope


@frozen
class CoMomentsOf(Summarising[CoMoments], Piecewise):
    """The fold that gives them, by matrix products of the values and their masks."""

    columns: tuple[str, ...]

    @property
    def fewest_rows(self) -> int:
        return 200 * len(self.columns)

    def step(self, batch: Batch) -> CoMoments:
        arrays = [batch[name] for name in self.columns]
        origin, unit = np.array([_centre_and_unit(values) for values in arrays]).T
        n, sums, raw, products = _raw_sums(arrays, batch.weights, origin, unit)
        centre = sums / np.maximum(n, 1)
        squares = np.maximum(raw - sums * centre, 0)
        origins, units = (np.repeat(v[:, None], len(arrays), axis=1) for v in (origin, unit))
        state = CoMoments(n, origins, centre * units, units, squares, products - sums * centre.T)
        # A pair's rows may lie far from a column's centre, or hold one value of it.
        cancelled = (squares < _CANCELLED * raw) & (n < n.diagonal()[:, None])
        for i, j in np.argwhere(np.triu(cancelled | cancelled.T)):
            pair = self.columns[i], self.columns[j]
            exact = CoMomentsOf(pair).step(batch.complete(*pair))
            for part in fields(CoMoments):
                ours, theirs = getattr(state, part.name), getattr(exact, part.name)
                ours[[i, j], [j, i]] = theirs[[0, 1], [1, 0]]
        return state


def _centre_and_unit(values: Floats) -> tuple[float, float]:
    low = float(np.fmin.reduce(values, initial=np.inf))
    high = float(np.fmax.reduce(values, initial=-np.inf))
    if not low < high:
        return (low, power_of_two_above(abs(low) or 1e-300)) if low == high else (0.0, 1e-300)
    unit = power_of_two_above(max(-low, high))
    # The origin need only lie near the mean, so evenly spread rows will do for a long column.
    some = values[:: len(values) // _ENOUGH + 1]
    some = some[~np.isnan(some)]
    return float((some / unit).mean()) * unit if len(some) else low, unit


def _raw_sums(
    arrays: list[Floats], weights: Floats | None, origin: Floats, unit: Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    """Counts, sums, sums of squares and sums of products, a cache-sized block at a time.

    The columns that have no gap share one mask, which is the last.
    """
    width = len(arrays)
    gappy = [at for at, values in enumerate(arrays) if np.isnan(values).any()]
    mask_of = np.full(width, len(gappy))
    mask_of[gappy] = np.arange(len(gappy))
    height, size = width + len(gappy) + 1, max(256, _BLOCK_CELLS // width)
    crossed, squares = np.zeros((height, height)), np.zeros((width, len(gappy) + 1))
    room, centres = np.ones((height, min(size, len(arrays[0])))), (origin / unit)[:, None]
    for start in range(0, len(arrays[0]), size):
        both = room[:, : len(arrays[0]) - start]
        block, masks = both[:width], both[width:]
        for row, values, own in zip(block, arrays, unit, strict=True):
            np.divide(values[start : start + size], own, out=row)
        block -= centres
        for mask, at in zip(masks, gappy, strict=False):
            np.equal(block[at], block[at], out=mask)
            block[at, np.flatnonzero(np.isnan(block[at]))] = 0
        counted = both if weights is None else both * weights[start : start + size]
        crossed += counted @ both.T
        block *= block
        squares += block @ counted[width:].T
    counts, sums = crossed[width:, width:], crossed[:width, width:]
    products = crossed[:width, :width]
    return counts[np.ix_(mask_of, mask_of)], sums[:, mask_of], squares[:, mask_of], products
