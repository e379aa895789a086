"""Permutation distributions and the bootstrap.

Samples arrive sorted, so a seed gives the same draws whatever the order of the rows.
"""

from collections.abc import Callable, Iterator, Sequence
from math import factorial, inf, nan, prod, sqrt
from typing import Literal

import numpy as np

from statwright.analysis.inference.figures import Asked, Bounded, NullDistribution, Statistic
from statwright.core import progress
from statwright.core.frozen import frozen
from statwright.numerics.arrays import Floats, Ints, distinct_rows
from statwright.numerics.distributions import Alternative, Normal

Figure = Callable[[Floats], Floats]
"""A statistic of each row."""
Resampled = Callable[[Sequence[Ints]], Floats]
"""A statistic of the cases at each row of positions, with an array of them for each sample."""
Interval = Literal["studentized", "bca", "percentile"]

DRAWS, MOST_LISTED = 10_000, 200_000
_BLOCK, _JACKKNIFE_GROUPS = 1 << 21, 500


def correlation(x: Floats, y: Floats) -> Floats:
    """Of each row of x with that of y. It is NaN where either is constant."""
    varied = (np.ptp(x, axis=-1) > 0) & (np.ptp(y, axis=-1) > 0)
    x, y = x - x.mean(axis=-1, keepdims=True), y - y.mean(axis=-1, keepdims=True)
    scale = np.sqrt(np.sum(x * x, axis=-1) * np.sum(y * y, axis=-1))
    return np.clip(np.sum(x * y, axis=-1) / np.where(varied, scale, nan), -1, 1)


def _blocks(draws: int, width: int) -> Iterator[int]:
    size = max(1, _BLOCK // width)
    starts = range(0, draws, size)
    return progress.track((min(size, draws - start) for start in starts), "Resampling", len(starts))


def _arrangements(sizes: Sequence[int]) -> Ints:
    """Every way to deal the positions into groups of these sizes, with the groups side by side."""
    left, dealt = np.array([sizes]), np.empty((1, 0), np.int8)
    for _ in range(sum(sizes)):
        parent, group = np.nonzero(left)
        left, dealt = left[parent], np.column_stack([dealt[parent], group.astype(np.int8)])
        left[np.arange(len(group)), group] -= 1
    return np.argsort(dealt, axis=1, kind="stable")


def _is_listable(sizes: Sequence[int]) -> bool:
    n = sum(sizes)
    return n <= 60 and factorial(n) // prod(map(factorial, sizes)) <= MOST_LISTED


def _against(seen: float, others: Floats, tail: Alternative, draws: int) -> Statistic:
    """Among random draws the observed result counts as one more, so that p is never 0."""
    values = np.append(others, seen) if draws else others
    null = NullDistribution.beyond(values, np.ones(len(values)), seen, tail)
    return Statistic("", seen, null.p_value, null, tail, draws=draws)


def shuffled(values: Floats, figure: Figure, draws: int, seed: int) -> Floats:
    """The figure for random orders along the last axis."""
    rng = np.random.default_rng(seed)
    copies = (np.repeat(values[None], count, axis=0) for count in _blocks(draws, values.size))
    return np.concatenate([figure(rng.permuted(block, axis=-1, out=block)) for block in copies])


def between_groups(
    groups: Sequence[Floats], centre: Figure, tail: Alternative, draws: int, seed: int
) -> Statistic:
    """For two groups, the difference of their centres; for more, the SD of them."""
    pooled, sizes = np.sort(np.concatenate(groups)), [len(group) for group in groups]
    # Dealing to the smallest group first keeps the draws the same in any order of levels.
    order = np.argsort(sizes, kind="stable")

    def contrast(dealt: Sequence[Floats]) -> Floats:
        centres = np.array([centre(group) for group in dealt])
        if len(dealt) == 2:
            return centres[0] - centres[1]
        squares = (centres - np.average(centres, axis=0, weights=sizes)) ** 2
        return np.sqrt(np.average(squares, axis=0, weights=sizes))

    def of_rows(rows: Floats) -> Floats:
        dealt = np.split(rows, np.cumsum(sorted(sizes)[:-1]), axis=1)
        return contrast([dealt[place] for place in np.argsort(order)])

    seen, tail = float(contrast(groups)), tail if len(groups) == 2 else "greater"
    if _is_listable(sizes):
        return _against(seen, of_rows(pooled[_arrangements(sorted(sizes))]), tail, 0)
    return _against(seen, shuffled(pooled, of_rows, draws, seed), tail, draws)


def sign_flips(gaps: Floats, centre: Figure, tail: Alternative, draws: int, seed: int) -> Statistic:
    """The centre of differences whose signs are as likely to be plus as minus."""
    n, seen, sizes = len(gaps), float(centre(gaps)), np.sort(abs(gaps))
    if n < MOST_LISTED.bit_length():
        flips = np.arange(2**n)[:, None] >> np.arange(n) & 1
        return _against(seen, centre(np.where(flips, sizes, -sizes)), tail, 0)
    rng = np.random.default_rng(seed)
    drawn = (rng.random((count, n)) < 0.5 for count in _blocks(draws, n))
    others = np.concatenate([centre(np.where(flips, sizes, -sizes)) for flips in drawn])
    return _against(seen, others, tail, draws)


def of_correlation(x: Floats, y: Floats, tail: Alternative, draws: int, seed: int) -> Statistic:
    seen = float(correlation(x, y))
    if _is_listable([1] * len(x)):
        return _against(seen, correlation(x, y[_arrangements([1] * len(x))]), tail, 0)
    return _against(seen, shuffled(y, lambda rows: correlation(x, rows), draws, seed), tail, draws)


def mean(rows: Floats) -> Floats:
    return np.mean(rows, axis=-1)


def of_group_ranks(groups: Sequence[Floats], seed: int) -> Statistic:
    """The permutation p-value of Kruskal and Wallis's H."""
    return between_groups(groups, mean, "two-sided", 10 * DRAWS, seed)


def of_subject_ranks(conditions: Sequence[Floats], seed: int) -> Statistic:
    """The same for Friedman's test, where each subject's ranks are shuffled on their own."""
    rows = np.array(conditions).T
    k, seen = rows.shape[1], float(np.sum(rows.sum(axis=0) ** 2))
    if k > 4:
        ordered = np.array(sorted(np.sort(rows).tolist()))
        others = shuffled(ordered, lambda r: np.sum(r.sum(axis=1) ** 2, axis=1), 10 * DRAWS, seed)
        return _against(seen, others, "greater", 10 * DRAWS)
    orders, totals, ways = _arrangements([1] * k), np.zeros((1, k)), np.ones(1)
    for row in rows:
        grown = np.sort((totals[:, None] + row[orders]).reshape(-1, k))
        totals, ways = distinct_rows(grown, np.repeat(ways, len(orders)))
    null = NullDistribution.beyond(np.sum(totals**2, axis=1), ways, seen, "greater")
    return Statistic("", seen, null.p_value, null)


@frozen(eq=False)
class Bootstrap:
    """A statistic, its values in the resamples, and the two corrections of the BCa interval."""

    value: float
    resampled: Floats
    bias: float
    acceleration: float

    @classmethod
    def of(cls, statistic: Resampled, sizes: Sequence[int], draws: int, seed: int) -> "Bootstrap":
        """Each sample is resampled on its own. In R: ``boot::boot`` with ``strata``."""
        rng, value = np.random.default_rng(seed), float(statistic([np.arange(n) for n in sizes]))
        drawn = (
            [rng.integers(n, size=(count, n)) for n in sizes]
            for count in _blocks(draws, sum(sizes))
        )
        values = np.concatenate(list(map(statistic, drawn)))
        values = values[~np.isnan(values)]
        slack = 1e-11 * np.ptp(values)
        below = (np.sum(values < value - slack) + np.sum(values <= value + slack) + 1) / 2
        bias = Normal().quantile(float(below) / (len(values) + 1))
        return cls(value, values, bias, _acceleration(statistic, sizes, rng))

    def shares(self, asked: Asked, kind: Interval) -> list[float]:
        """The quantiles of the resamples at which the interval ends."""
        shares = [asked.tails[0], 1 - asked.tails[1]]
        return shares if kind == "percentile" else list(map(self._corrected, shares))

    def _corrected(self, share: float) -> float:
        if share in (0, 1):
            return share
        z = self.bias + Normal().quantile(share)
        return Normal().cdf(self.bias + z / max(1 - self.acceleration * z, 1e-9))

    def interval(self, asked: Asked, kind: Interval) -> Bounded:
        low, high = np.quantile(self.resampled, self.shares(asked, kind), method="weibull").tolist()
        low, high = low if asked.tails[0] else -inf, high if asked.tails[1] else inf
        return Bounded(self.value, low, high, float(np.std(self.resampled, ddof=1)))


def studentized(
    samples: Sequence[Floats], asked: Asked, draws: int, seed: int
) -> tuple[Bounded, Floats]:
    """The bootstrap-t interval of a mean or the difference of two, and each resample's estimate.

    In R: ``boot::boot.ci(type = "stud")``. A resample's variance counts as at least 1/n of its
    sample's, since one of tied values would make the interval endless.
    """
    rng, signed = np.random.default_rng(seed), [*zip((1, -1), samples, strict=False)]
    value = sum(sign * float(sample.mean()) for sign, sample in signed)
    error = sqrt(sum(sample.var(ddof=1) / len(sample) for sample in samples))
    blocks = []
    for count in _blocks(draws, sum(map(len, samples))):
        block = np.zeros((2, count))
        for sign, sample in signed:
            n = len(sample)
            drawn = sample[rng.integers(n, size=(count, n))]
            block[0] += sign * drawn.mean(axis=1)
            block[1] += np.maximum(drawn.var(axis=1, ddof=1), sample.var(ddof=1) / n) / n
        blocks.append(block)
    values, variances = np.hstack(blocks)
    below, above = asked.tails
    t = (values - value) / np.sqrt(np.maximum(variances, 1e-300))
    low, high = value - error * np.quantile(t, [1 - below, above], method="weibull")
    ends = float(low) if below else -inf, float(high) if above else inf
    return Bounded(value, *ends, float(np.std(values, ddof=1))), values


def _acceleration(statistic: Resampled, sizes: Sequence[int], rng: np.random.Generator) -> float:
    """From the skewness of the jackknife. A large sample leaves out random groups, not cases."""
    whole, influences = [np.arange(n) for n in sizes], []
    for place, n in enumerate(sizes):
        parts = np.array_split(rng.permutation(n), min(n, _JACKKNIFE_GROUPS))
        without = (
            [*whole[:place], np.delete(whole[place], part), *whole[place + 1 :]] for part in parts
        )
        values = np.array([statistic(positions) for positions in without])
        values = values[~np.isnan(values)]
        influences.append((values.mean() - values) * (len(parts) - 1) / len(parts))
    joined = np.concatenate(influences)
    spread = float(np.sum(joined**2))
    return float(np.sum(joined**3)) / (6 * spread**1.5) if spread > 1e-26 else 0.0
