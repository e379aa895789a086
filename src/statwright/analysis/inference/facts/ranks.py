"""Rank tests, from the ranks of each group."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from math import copysign, inf, nan, sqrt

import numpy as np

from statwright.analysis.inference.arithmetic.ranking import EXACT_BELOW, Ranked, ranked_each
from statwright.analysis.inference.facts.anova import OneWay, Squares
from statwright.analysis.inference.records import Asked, Bounded, NullDistribution, Statistic
from statwright.engine.abreast import Family, pieces_of
from statwright.engine.parts import Parts
from statwright.numerics.arrays import Floats
from statwright.numerics.binomial import wilson
from statwright.numerics.decimals import difference
from statwright.numerics.distributions import Alternative, ChiSquare, Estimate, Normal, StudentT
from statwright.numerics.moments import Moments
from statwright.numerics.tally import Tally


def subset_sums(ranks: Floats, size: int | None = None) -> tuple[Floats, Floats]:
    """Each sum that a subset of the ranks can have, and in how many ways: of this size, or any."""
    doubled = np.rint(2 * ranks).astype(np.intp)
    ways = np.zeros((len(ranks) + 1, doubled.sum() + 1))
    ways[0, 0] = 1
    for rank in doubled.tolist():
        ways[1:, rank:] += ways[:-1, :-rank].copy()
    chosen = ways.sum(axis=0) if size is None else ways[size]
    possible = np.flatnonzero(chosen)
    return possible / 2, chosen[possible]


@dataclass(frozen=True)
class RankSum:
    """A sum of ranks, with its mean and SD if the null hypothesis holds.

    ``share`` is the part of its greatest value that it reaches: the chance of being higher.
    """

    statistic: Statistic
    centre: float
    sd: float
    share: Bounded

    @property
    def rank_biserial(self) -> Bounded:
        return self.share.through(lambda share: 2 * share - 1)


def _exact(
    symbol: str, seen: float, centre: float, sums: tuple[Floats, Floats], tail: Alternative
) -> Statistic:
    null = NullDistribution.beyond(*sums, seen, tail, centre)
    return Statistic(symbol, seen, null.p_value, null, tail)


def _normal(symbol: str, seen: float, centre: float, sd: float, tail: Alternative) -> Statistic:
    gap = seen - centre
    continuity = {"less": -0.5, "greater": 0.5, "two-sided": copysign(min(0.5, abs(gap)), gap)}
    corrected = Estimate(gap - continuity[tail], sd)
    return Statistic(
        symbol, seen, corrected.p_value(0, tail), Normal(), tail, corrected.statistic()
    )


def _chance(share: float, variance: float, null_sd: float, df: float, asked: Asked) -> Bounded:
    """Cliff's interval: Wilson's, for the number of trials that would give this variance.

    Samples that barely overlap show too little variance, so the trials count for at most a third
    more than they would under the null hypothesis.
    """
    if df < 1:
        return Bounded(share, 0.0, 1.0)
    tail = max(asked.tails)
    widening = StudentT(df).quantile(tail) / Normal().quantile(tail) if tail < 0.5 else 1.0
    trials = min(
        share * (1 - share) / variance if variance > 1e-24 and 0 < share < 1 else inf,
        1 / (3 * null_sd**2),
    )
    return Bounded(share, *wilson(share, trials / widening**2, asked.tails))


def mann_whitney(ranked: Ranked, asked: Asked) -> RankSum:
    """In R: ``wilcox.test(x, y)``, or ``coin::wilcox_test`` for the exact p-value with ties."""
    (first, second), n = ranked.groups, ranked.pooled.n
    least, pairs = first.n * (first.n + 1) / 2, first.n * second.n
    w, sd = ranked.sums[0] - least, sqrt(pairs / n) * ranked.pooled.sd
    if n < EXACT_BELOW:
        sums, ways = subset_sums(np.concatenate(ranked.listed), first.n)
        statistic = _exact("W", w, pairs / 2, (sums - least, ways), asked.alternative)
    else:
        statistic = _normal("W", w, pairs / 2, sd, asked.alternative)
    others = zip(ranked.placements, (second, first), strict=True)
    variance = sum((beaten.std_error / other.n) ** 2 for beaten, other in others)
    df = 4 * pairs / n - 2 if min(first.n, second.n) > 1 else 0
    return RankSum(
        statistic, pairs / 2, sd, _chance(min(w / pairs, 1.0), variance, sd / pairs, df, asked)
    )


def by_sign(samples: Parts[Family], mu: float = 0.0) -> Parts[list[Family]]:
    """For each sample, the sizes of its differences from ``mu`` above zero, and of those below."""
    return samples.map(lambda pieces: [_by_sign(piece, mu) for piece in pieces])


def signed_ranks(sample: Tally, mu: float) -> Ranked:
    return ranked_each(by_sign(pieces_of([sample]), mu))[0]


def _by_sign(sample: Tally, mu: float) -> Family:
    gaps = difference(sample.values, mu) if mu else sample.values
    above, below = gaps > 0, gaps < 0
    return (
        Tally(gaps[above], sample.counts[above]),
        Tally(-gaps[below][::-1], sample.counts[below][::-1]),
    )


def signed_rank(ranked: Ranked, asked: Asked) -> RankSum:
    """In R: ``wilcox.test(x)``, or ``coin::wilcoxsign_test`` for the exact p-value with ties."""
    n = ranked.pooled.n
    if not n:
        return RankSum(Statistic("V", 0.0, 1.0), 0.0, nan, Bounded(0.5))
    total = n * (n + 1) / 2
    v, sd = ranked.sums[0], sqrt(n) * ranked.pooled.rms / 2
    if n < EXACT_BELOW:
        sums = subset_sums(np.concatenate(ranked.listed))
        statistic = _exact("V", v, total / 2, sums, asked.alternative)
    else:
        statistic = _normal("V", v, total / 2, sd, asked.alternative)
    # But for a constant, these count the differences that add up with each to more than zero.
    variance = 4 * (Moments.merge(*ranked.placements).std_error / n) ** 2
    return RankSum(
        statistic, total / 2, sd, _chance(min(v / total, 1.0), variance, sd / total, n - 1, asked)
    )


def kruskal_wallis(ranked: Ranked) -> tuple[Statistic, Squares]:
    """ANOVA on the ranks, which allows for ties. In R: ``kruskal.test``."""
    squares = OneWay.of(ranked.groups).squares
    h = (ranked.pooled.n - 1) * squares.share
    return Statistic.upper("H", h, ChiSquare(squares.df1)), squares


def dunn(ranked: Ranked, first: int, second: int) -> Estimate:
    """The difference of two groups' mean ranks among all the groups."""
    a, b = ranked.groups[first], ranked.groups[second]
    return Estimate(a.mean_minus(b), ranked.pooled.sd * sqrt(1 / a.n + 1 / b.n))


def within_rows(columns: Sequence[Floats]) -> list[Floats]:
    """Each condition's rank within its subject."""
    ranks = [np.full(len(own), (len(columns) + 1) / 2) for own in columns]
    for first, second in combinations(range(len(columns)), 2):
        lead = np.sign(difference(columns[first], columns[second])) / 2
        ranks[first] += lead
        ranks[second] -= lead
    return ranks


def friedman(ranks: Sequence[Moments]) -> tuple[Statistic, Squares]:
    """From each condition's ranks within subjects. In R: ``friedman.test``."""
    n, k, squares = ranks[0].n, len(ranks), OneWay.of(ranks).squares
    squares = replace(squares, df2=(n - 1) * (k - 1))
    return Statistic.upper("χ²", n * (k - 1) * squares.share, ChiSquare(k - 1)), squares
