"""Tests and intervals for correlations, and Kendall's tau."""

from functools import cache, lru_cache
from itertools import chain, combinations, permutations
from math import atanh, hypot, inf, nan, sqrt, tanh

import numpy as np
from numpy.typing import NDArray

from statwright.core.frozen import frozen
from statwright.numerics.arrays import Floats, Ints
from statwright.numerics.concordance import rising_pairs
from statwright.numerics.distributions import ChiSquare, Normal, StudentT
from statwright.numerics.joint import Points
from statwright.numerics.tally import locate

MOST_ENUMERATED = 9
_MOST_EXACT_UNTIED = 49


@frozen
class Correlation:
    """One pair's figures. ``exact`` says that the p-value counts permutations of the ranks.

    With ``n_sampled``, all figures but ``n`` are those of a sample of that size.
    """

    n: int
    estimate: float = nan
    conf_low: float = nan
    conf_high: float = nan
    statistic: float = nan
    df: float = nan
    p_value: float = nan
    exact: bool = False
    n_sampled: int | None = None


@cache
def _normal_reach(level: float) -> float:
    return Normal().upper_quantile((1 - level) / 2)


def _fisher_interval(r: float, variance: float, level: float) -> tuple[float, float]:
    if abs(r) == 1:
        return nan, nan
    reach = _normal_reach(level) * sqrt(variance)
    return tanh(atanh(r) - reach), tanh(atanh(r) + reach)


def _t_test(r: float, n: int) -> tuple[float, float, float]:
    if n < 3:
        return nan, nan, nan
    t = r * sqrt((n - 2) / (1 - r * r)) if abs(r) != 1 else r * inf
    return t, n - 2, 2 * StudentT(n - 2).sf(abs(t))


def pearson(r: float, n: int, level: float) -> Correlation:
    """With Fisher's z interval. In R: ``cor.test(x, y)``."""
    if np.isnan(r):
        return Correlation(n)
    interval = _fisher_interval(r, 1 / (n - 3), level) if n > 3 else (nan, nan)
    return Correlation(n, r, *interval, *_t_test(r, n))


def covariance(value: float, r: float, sd_product: float, n: int, level: float) -> Correlation:
    """With Pearson's test, which has the same null.

    A covariance is half the difference of two independent variances, those of the standardised
    sum and difference, so its interval combines their chi-square limits (Zou and Donner, 2008).
    """
    if np.isnan(r) or n < 3:
        return Correlation(n, value)
    chi, tail = ChiSquare(n - 1), (1 - level) / 2
    down, up = 1 - (n - 1) / chi.upper_quantile(tail), (n - 1) / chi.quantile(tail) - 1
    a, b = (1 + r) / 2, (1 - r) / 2
    low, high = r - hypot(a * down, b * up), r + hypot(a * up, b * down)
    return Correlation(n, value, low * sd_product, high * sd_product, *_t_test(r, n))


def spearman(rho: float, n: int, level: float, points: Points | None) -> Correlation:
    """With Bonett and Wright's interval. Given the ``points`` of a few rows, the p-value is exact.

    In R: ``cor.test(x, y, method = "spearman", exact = FALSE)``.
    """
    if np.isnan(rho):
        return Correlation(n)
    interval = _fisher_interval(rho, (1 + rho**2 / 2) / (n - 3), level) if n > 3 else (nan, nan)
    if points is None or n < 3:
        return Correlation(n, rho, *interval, *_t_test(rho, n))
    return Correlation(n, rho, *interval, p_value=_enumerated(points, "spearman"), exact=True)


def kendall(points: Points, level: float) -> Correlation:
    """Tau-b, with Fieller's interval. In R: ``cor.test(x, y, method = "kendall")``."""
    n = int(points.counts.sum())
    (across, _), (up, places) = (locate(v, points.counts) for v in (points.x, points.y))
    t, u = across.counts, up.counts
    if min(len(t), len(u)) < 2:
        return Correlation(n)
    pairs, x_ties, y_ties = _pairs(np.array([float(n)])), _pairs(t), _pairs(u)
    untied = pairs - x_ties - y_ties + _pairs(points.counts)
    score = untied - 2 * rising_pairs(places.max() - places, points.counts, points.counts)
    tau = max(-1.0, min(1.0, score / sqrt((pairs - x_ties) * (pairs - y_ties))))
    interval = _fisher_interval(tau, 0.437 / (n - 4), level) if n > 4 else (nan, nan)
    if n < 3:
        return Correlation(n, tau)
    if n <= _MOST_EXACT_UNTIED and untied == pairs:
        tail = _inversion_chances(n)[: round((pairs - abs(score)) / 2) + 1].sum()
        return Correlation(n, tau, *interval, p_value=min(1.0, 2 * tail), exact=True)
    if n <= MOST_ENUMERATED:
        return Correlation(n, tau, *interval, p_value=_enumerated(points, "kendall"), exact=True)
    z = score / sqrt(_score_variance(n, t, u))
    return Correlation(n, tau, *interval, z, nan, 2 * Normal().sf(abs(z)))


def _pairs(counts: Floats) -> float:
    return float(np.sum(counts * (counts - 1)) / 2)


def _score_variance(n: int, t: Floats, u: Floats) -> float:
    """Daniels's permutation variance, whose terms do not cancel when ties are heavy."""
    # For one column: the ordered pairs that are untied, and the sum of squared sign totals.
    (a1, a2), (b1, b2) = (
        (float(np.sum(c * (n - c))), float(np.sum(c * (2 * c.cumsum() - c - n) ** 2)))
        for c in (t, u)
    )
    return a1 * b1 / (2 * n * (n - 1)) + (a2 - a1) * (b2 - b1) / (n * (n - 1) * (n - 2))


@cache
def _inversion_chances(n: int) -> Floats:
    chances = np.ones(1)
    for size in range(2, n + 1):
        chances = np.convolve(chances, np.full(size, 1 / size))
    return chances


def _enumerated(points: Points, method: str) -> float:
    """The share of all orderings of y that are at least as extreme as the one seen."""
    ranks = points.ranked()
    counts = ranks.counts.astype(np.intp)
    # Doubled and centred, midranks are small whole numbers, so that ties in the score are exact.
    x, y = (
        np.repeat(2 * v - counts.sum() - 1, counts).astype(np.int16) for v in (ranks.x, ranks.y)
    )
    null = _null_sizes(tuple(x.tolist()), tuple(sorted(y.tolist())), method)
    return float(null[abs(int(_scores(x, y[:, None], method)[0])) :].sum() / null.sum())


@lru_cache(256)
def _null_sizes(x: tuple[int, ...], y: tuple[int, ...], method: str) -> Ints:
    return np.bincount(
        abs(_scores(np.array(x, np.int16), np.array(y, np.int16)[_orderings(len(y))], method))
    )


@cache
def _orderings(n: int) -> NDArray[np.int8]:
    return np.fromiter(chain.from_iterable(permutations(range(n))), np.int8).reshape(-1, n).T.copy()


def _scores(x: NDArray[np.int16], ys: NDArray[np.int16], method: str) -> NDArray[np.int16]:
    """The statistic for each column of ``ys``."""
    if method == "spearman":
        return (x[:, None] * ys).sum(axis=0)
    signs = (
        np.sign(x[j] - x[i]) * np.sign(ys[j] - ys[i]) for i, j in combinations(range(len(x)), 2)
    )
    return sum(signs, np.zeros(ys.shape[1], np.int16))
