"""Repeated samples, and what is computed from each."""

from collections.abc import Callable, Mapping
from functools import partial
from math import inf, sqrt
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import ArrayLike

from statwright.numerics.arrays import Floats, Ints
from statwright.numerics.binomial import wilson
from statwright.numerics.distributions import Normal, StudentT
from statwright.numerics.laws.law import LawMoments

Statistic = Literal["mean", "median", "sum", "sd", "variance", "min", "max"]
Interval = Literal["t", "z", "wilson", "wald"]
_STATISTICS: Mapping[Statistic, Callable[..., Any]] = {
    "mean": np.mean,
    "median": np.median,
    "sum": np.sum,
    "sd": partial(np.std, ddof=1),
    "variance": partial(np.var, ddof=1),
    "min": np.min,
    "max": np.max,
}
_AT_ONCE = 1_000_000


class Population(Protocol):
    """What can be drawn from."""

    @property
    def shape(self) -> LawMoments: ...

    def cdf(self, x: ArrayLike) -> Floats: ...

    def draw(self, rng: np.random.Generator, size: int) -> Floats: ...


def block_sizes(repeats: int, n: int) -> list[int]:
    """Split repeats of n draws into blocks that fit in little memory."""
    most = max(1, _AT_ONCE // n)
    return [min(most, repeats - start) for start in range(0, repeats, most)]


def summarise(block: Floats, statistic: Statistic) -> Floats:
    """The statistic of each row. Centring gives equal values their own mean and an SD of 0."""
    if statistic not in ("mean", "sd", "variance"):
        return _STATISTICS[statistic](block, axis=1)
    start = block[0, 0]
    found = _STATISTICS[statistic](block - start, axis=1)
    return found + start if statistic == "mean" else found


def intervals(block: Floats, method: Interval, level: float, sigma: float) -> Floats:
    """For each sample: its mean, and the two ends of an interval for the population's."""
    n, tail = block.shape[1], (1 - level) / 2
    # Centring keeps the mean of equal values equal to them.
    centred = block - block[:, :1]
    means = block[:, 0] + centred.mean(axis=1)
    if method == "wilson":
        shares = block.sum(axis=1) / n
        return np.column_stack([shares, *wilson(shares, n, (tail, tail))])
    if method == "t":
        reach = StudentT(n - 1).upper_quantile(tail) * centred.std(axis=1, ddof=1) / sqrt(n)
    else:
        spread = np.sqrt(means * (1 - means)) if method == "wald" else np.full_like(means, sigma)
        reach = Normal().upper_quantile(tail) * spread / sqrt(n)
    return np.column_stack([means, means - reach, means + reach])


def running_means(values: Floats) -> Floats:
    return values[0] + np.cumsum(values - values[0]) / np.arange(1, len(values) + 1)


def checkpoints(n: int, most: int) -> Ints:
    """Counts from 1 to n, evenly spread on a log scale."""
    return np.unique(np.geomspace(1, n, most).round().astype(np.intp))


def tail_index(values: Floats) -> float:
    """Hill's estimate, from the √n values farthest out. A variance needs an index above 2."""
    count = int(sqrt(len(values)))
    distances = abs(values - np.median(values[:10_000]))
    farthest = np.partition(distances, -count - 1)[-count - 1 :]
    if not farthest[0] > 0 or len(np.unique(farthest)) < count / 2:
        return inf
    return count / float(np.log(farthest / farthest[0]).sum())
