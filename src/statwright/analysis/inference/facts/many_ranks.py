"""The Kruskal–Wallis and Friedman tests."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from math import sqrt

import numpy as np

from statwright.analysis.inference.arithmetic import resampling
from statwright.analysis.inference.arithmetic.ranking import EXACT_BELOW, Ranked, ranked_each
from statwright.analysis.inference.designs.matched import Wide, differences
from statwright.analysis.inference.designs.samples import Samples
from statwright.analysis.inference.facts import ranks
from statwright.analysis.inference.facts.anova import MOST_PAIRED, OneWay, Squares
from statwright.analysis.inference.figures import Asked, Bounded, Statistic
from statwright.analysis.inference.records import HypothesisTest, Pair, holm_pairs
from statwright.numerics.arrays import Floats
from statwright.numerics.decimals import difference
from statwright.numerics.distributions import ChiSquare, Estimate
from statwright.numerics.moments import Moments, MomentsOf
from statwright.numerics.tally import Tally

_MOST_SIGNED, _PAIRS_AT_ONCE = 20, 21


def kruskal_h(ranked: Ranked) -> tuple[Statistic, Squares]:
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


def friedman_chi_square(ranks: Sequence[Moments]) -> tuple[Statistic, Squares]:
    """From each condition's ranks within subjects. In R: ``friedman.test``."""
    n, k, squares = ranks[0].n, len(ranks), OneWay.of(ranks).squares
    squares = replace(squares, df2=(n - 1) * (k - 1))
    return Statistic.upper("χ²", n * (k - 1) * squares.share, ChiSquare(k - 1)), squares


@dataclass(frozen=True, kw_only=True)
class RankAnova(HypothesisTest[Samples[Tally]]):
    """``squares`` are those of the ranks. On few values their own distribution is the sounder."""

    KEPT_EMPTY = ("pairs",)
    squares: Squares


def kruskal(samples: Samples[Tally], asked: Asked, seed: int) -> RankAnova:
    samples.require_groups("the Kruskal–Wallis test")
    if max(part.n for part in samples.parts) < 2:
        raise samples.refusal("every group has 1 value, so any values would give the same H.")
    ranked, pairs, shuffled = ranks.ranked_groups(samples), [], None
    h, squares = kruskal_h(ranked)
    if len(samples.parts) <= MOST_PAIRED:
        gaps = [dunn(ranked, *pair) for pair in combinations(range(len(samples.parts)), 2)]
        figures = [Bounded.of(gap, asked.shared_among(len(gaps))) for gap in gaps]
        pairs = holm_pairs(samples, figures, [Statistic.of(gap, 0, "two-sided") for gap in gaps])
    if ranked.pooled.n < EXACT_BELOW:
        shuffled = resampling.of_group_ranks(ranked.listed, seed)
    effects = {"epsilon_squared": squares.eta_squared(asked)}
    found = RankAnova("kruskal_wallis", samples, asked, h, effects=effects, squares=squares)
    groups = ranks.group_medians(samples, ranked.groups)
    return replace(found, groups=groups, pairs=pairs, most_paired=MOST_PAIRED, sounder=shuffled)


def friedman(samples: Samples[Tally], asked: Asked, seed: int) -> RankAnova:
    samples.require_groups("Friedman's test")
    assert samples.wide is not None
    within, shuffled = samples.wide.summarise(MomentsOf, within_rows), None
    n, k = within[0].n, len(within)
    if n < 2:
        raise samples.refusal("1 subject has every value, and Friedman's test needs 2.")
    if all(part.min == part.max == (k + 1) / 2 for part in within):
        raise samples.refusal("each subject's values are constant, so there is nothing to rank.")
    statistic, squares = friedman_chi_square(within)
    pairs = _signed_pairs(samples, samples.wide, asked) if k <= _MOST_SIGNED else []
    if n * k < EXACT_BELOW:
        shuffled = resampling.of_subject_ranks(within_rows(samples.wide.cases()), seed)
    effects = {"kendalls_w": squares.eta_squared(asked)}
    found = RankAnova("friedman", samples, asked, statistic, effects=effects, squares=squares)
    groups = ranks.group_medians(samples, within)
    return replace(found, groups=groups, pairs=pairs, most_paired=_MOST_SIGNED, sounder=shuffled)


def _signed_pairs(samples: Samples[Tally], wide: Wide, asked: Asked) -> list[Pair]:
    count, signed = len(wide.names) * (len(wide.names) - 1) // 2, []
    for start in range(0, count, _PAIRS_AT_ONCE):
        gaps = wide.pieces(partial(differences, pairs=slice(start, start + _PAIRS_AT_ONCE)))
        for ranked in ranked_each(ranks.by_sign(gaps)):
            signed.append(ranks.signed_rank(ranked, asked.shared_among(count)))
    figures, tests = [one.rank_biserial for one in signed], [one.statistic for one in signed]
    return holm_pairs(samples, figures, tests)
