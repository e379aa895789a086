"""The rank tests: Mann–Whitney, Wilcoxon, Kruskal–Wallis and Friedman."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations
from math import copysign, inf, nan, sqrt

import numpy as np

from statwright.analysis.inference.arithmetic import ranking, resampling, shifts
from statwright.analysis.inference.arithmetic.ranking import EXACT_BELOW, Ranked, ranked_each
from statwright.analysis.inference.designs.matched import Wide, differences
from statwright.analysis.inference.designs.samples import Samples
from statwright.analysis.inference.facts.anova import MOST_PAIRED, OneWay, Squares
from statwright.analysis.inference.figures import Asked, Bounded, NullDistribution, Statistic
from statwright.analysis.inference.records import GroupFigures, HypothesisTest, Pair, holm_pairs
from statwright.core import words
from statwright.core.frozen import frozen
from statwright.core.spelling import other_verb
from statwright.engine.abreast import Family, pieces_of
from statwright.engine.in_step import in_step
from statwright.engine.parts import Parts
from statwright.numerics.arrays import Floats
from statwright.numerics.binomial import wilson
from statwright.numerics.decimals import difference
from statwright.numerics.distributions import Alternative, ChiSquare, Estimate, Normal, StudentT
from statwright.numerics.moments import Moments, MomentsOf
from statwright.numerics.quantiles import quantiles
from statwright.numerics.tally import Tally

Sums = tuple[Floats, Floats]
_MOST_SIGNED, _PAIRS_AT_ONCE = 20, 21


@frozen
class RankSum:
    """A sum of ranks, with its mean and SD if the null hypothesis holds.

    ``share`` is the part of its greatest value that it reaches: the chance of being higher.
    """

    statistic: Statistic
    ranked: Ranked
    centre: float
    sd: float
    share: Bounded

    @property
    def rank_biserial(self) -> Bounded:
        return self.share.through(lambda share: 2 * share - 1)


def _statistic(
    symbol: str, seen: float, centre: float, sd: float, sums: Sums | None, tail: Alternative
) -> Statistic:
    """Exact if the possible ``sums`` are listed, and else normal with a continuity correction."""
    if sums is not None:
        null = NullDistribution.beyond(*sums, seen, tail, centre)
        return Statistic(symbol, seen, null.p_value, null, tail)
    gap = seen - centre
    continuity = {"less": -0.5, "greater": 0.5, "two-sided": copysign(min(0.5, abs(gap)), gap)}
    z = Estimate(gap - continuity[tail], sd)
    return Statistic(symbol, seen, z.p_value(0, tail), Normal(), tail, z.statistic())


def _chance(share: float, variance: float, null_sd: float, df: float, asked: Asked) -> Bounded:
    """Cliff's interval: Wilson's, for the number of trials that would give this variance.

    Samples that barely overlap show too little variance, so the trials count for at most a third
    more than they would under the null hypothesis.
    """
    if df < 1:
        return Bounded(share, 0.0, 1.0)
    tail = max(asked.tails)
    widening = StudentT(df).quantile(tail) / Normal().quantile(tail) if tail < 0.5 else 1.0
    shown = share * (1 - share) / variance if variance > 1e-24 and 0 < share < 1 else inf
    trials = min(shown, 1 / (3 * null_sd**2))
    return Bounded(share, *wilson(share, trials / widening**2, asked.tails))


def rank_sum(ranked: Ranked, asked: Asked) -> RankSum:
    """In R: ``wilcox.test(x, y)``, or ``coin::wilcox_test`` for the exact p-value with ties."""
    (first, second), n = ranked.groups, ranked.pooled.n
    least, pairs = first.n * (first.n + 1) / 2, first.n * second.n
    w, sd, exact = ranked.sums[0] - least, sqrt(pairs / n) * ranked.pooled.sd, None
    if n < EXACT_BELOW:
        sums, ways = ranking.subset_sums(np.concatenate(ranked.listed), first.n)
        exact = sums - least, ways
    statistic = _statistic("W", w, pairs / 2, sd, exact, asked.alternative)
    others = zip(ranked.placements, (second, first), strict=True)
    variance = sum((beaten.std_error / other.n) ** 2 for beaten, other in others)
    df = 4 * pairs / n - 2 if min(first.n, second.n) > 1 else 0
    chance = _chance(min(w / pairs, 1.0), variance, sd / pairs, df, asked)
    return RankSum(statistic, ranked, pairs / 2, sd, chance)


def by_sign(samples: Parts[Family], mu: float = 0.0) -> Parts[list[Family]]:
    """For each sample, the sizes of its differences from ``mu`` above zero, and of those below."""
    return samples.map(lambda pieces: [_by_sign(piece, mu) for piece in pieces])


def _by_sign(sample: Tally, mu: float) -> Family:
    gaps = difference(sample.values, mu) if mu else sample.values
    above, below, counts = gaps > 0, gaps < 0, sample.counts
    return Tally(gaps[above], counts[above]), Tally(-gaps[below][::-1], counts[below][::-1])


def signed_rank(ranked: Ranked, asked: Asked) -> RankSum:
    """In R: ``wilcox.test(x)``, or ``coin::wilcoxsign_test`` for the exact p-value with ties."""
    n = ranked.pooled.n
    if not n:
        return RankSum(Statistic("V", 0.0, 1.0), ranked, 0.0, nan, Bounded(0.5))
    total = n * (n + 1) / 2
    v, sd = ranked.sums[0], sqrt(n) * ranked.pooled.rms / 2
    exact = ranking.subset_sums(np.concatenate(ranked.listed)) if n < EXACT_BELOW else None
    statistic = _statistic("V", v, total / 2, sd, exact, asked.alternative)
    # But for a constant, these count the differences that add up with each to more than zero.
    variance = 4 * (Moments.merge(*ranked.placements).std_error / n) ** 2
    chance = _chance(min(v / total, 1.0), variance, sd / total, n - 1, asked)
    return RankSum(statistic, ranked, total / 2, sd, chance)


def _ranked_groups(samples: Samples[Tally]) -> Ranked:
    ranked = Ranked.of(samples.parts)
    if ranked.n_distinct < 2:
        name = samples.outcome.name or "the value"
        raise samples.refusal(f"{name} is constant, so there is nothing to rank.")
    return ranked


def _group_medians(samples: Samples[Tally], ranks: Sequence[Moments] = ()) -> list[GroupFigures]:
    """An ordinal's quartiles are its levels. Groups that have ``ranks`` are compared by them."""
    groups, levels = [], samples.outcome.levels
    every = in_step(lambda t: quantiles(t, [0.5, 0.25, 0.75], 1 if levels else 7), samples.parts)
    for place, (label, part) in enumerate(zip(samples.labels, samples.parts, strict=True)):
        scores = every[place].tolist()
        quartiles = [levels[int(score) - 1] for score in scores] if levels else scores
        figures = dict(zip(("median", "q1", "q3"), quartiles, strict=True))
        centre = ranks[place].mean if ranks else scores[0]
        figures |= {"mean_rank": centre} if ranks else {}
        groups.append(GroupFigures(label, part.n, Bounded(centre), figures))
    return groups


@frozen(kw_only=True)
class RankSumTest(HypothesisTest[Samples[Tally]]):
    """The estimate is Hodges and Lehmann's, which an ordinal has none of.

    ``unlike_iqrs`` are those of the smaller of two groups and the larger, if it is far wider.
    """

    REPORTED = ("superiority", "n_zero_differences", "n_above", "n_below")
    rank_sum: RankSum
    mu: float = 0.0
    superiority: float | None = None
    unlike_iqrs: tuple[float, float] | None = None
    n_zero_differences: int | None = None
    n_above: int | None = None
    n_below: int | None = None


def mann_whitney(samples: Samples[Tally], asked: Asked) -> RankSumTest:
    samples.require_groups("the Mann–Whitney test", instead=other_verb("test kruskal"))
    ranked, (first, second) = _ranked_groups(samples), samples.parts
    w, groups = rank_sum(ranked, asked), _group_medians(samples, ranked.groups)
    shift = None if samples.outcome.levels else shifts.shift(first, second, asked)
    effects, iqrs = {"rank_biserial": w.rank_biserial}, _unlike_iqrs(samples)
    found = RankSumTest("mann_whitney", samples, asked, w.statistic, shift, effects, rank_sum=w)
    return replace(found, groups=groups, superiority=w.share.value, unlike_iqrs=iqrs)


def _unlike_iqrs(samples: Samples[Tally]) -> tuple[float, float] | None:
    """With unequal spreads the test rejects too often when the smaller group is the wider one."""
    small, large = sorted(samples.parts, key=lambda part: part.n)
    if small.n < 10 or large.n < 1.5 * small.n:
        return None
    wide, narrow = in_step(lambda t: float(np.ptp(quantiles(t, [0.25, 0.75]))), [small, large])
    return (wide, narrow) if wide > 2.5 * narrow > 0 else None


def wilcoxon(samples: Samples[Tally], asked: Asked, mu: float = 0.0) -> RankSumTest:
    """The two groups that it ranks are the differences above zero and those below."""
    if samples.paired:
        samples.require_groups("Wilcoxon's test", instead=other_verb("test friedman"))
    (sample,) = samples.tested
    (ranked,) = ranked_each(by_sign(pieces_of([sample]), mu))
    if not ranked.pooled.n:
        what = "the difference within pairs" if samples.paired else samples.outcome.name
        raise samples.refusal(f"{what} is constant at {words.as_written(mu)}, so it has no sign.")
    v, zeros = signed_rank(ranked, asked), sample.n - ranked.pooled.n
    shift = None if samples.outcome.levels else shifts.pseudomedian(sample, asked)
    effects, groups = {"rank_biserial": v.rank_biserial}, _group_medians(samples)
    found = RankSumTest("wilcoxon", samples, asked, v.statistic, shift, effects, rank_sum=v)
    above, below = (side.n for side in ranked.groups)
    return replace(
        found, groups=groups, mu=mu, n_zero_differences=zeros, n_above=above, n_below=below
    )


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


@frozen(kw_only=True)
class RankAnova(HypothesisTest[Samples[Tally]]):
    """``squares`` are those of the ranks. On few values their own distribution is the sounder."""

    KEPT_EMPTY = ("pairs",)
    squares: Squares


def kruskal(samples: Samples[Tally], asked: Asked, seed: int) -> RankAnova:
    samples.require_groups("the Kruskal–Wallis test")
    if max(part.n for part in samples.parts) < 2:
        raise samples.refusal("every group has 1 value, so any values would give the same H.")
    ranked, pairs, shuffled = _ranked_groups(samples), [], None
    h, squares = kruskal_h(ranked)
    if len(samples.parts) <= MOST_PAIRED:
        gaps = [dunn(ranked, *pair) for pair in combinations(range(len(samples.parts)), 2)]
        figures = [Bounded.of(gap, asked.shared_among(len(gaps))) for gap in gaps]
        pairs = holm_pairs(samples, figures, [Statistic.of(gap, 0, "two-sided") for gap in gaps])
    if ranked.pooled.n < EXACT_BELOW:
        shuffled = resampling.of_group_ranks(ranked.listed, seed)
    effects = {"epsilon_squared": squares.eta_squared(asked)}
    found = RankAnova("kruskal_wallis", samples, asked, h, effects=effects, squares=squares)
    groups = _group_medians(samples, ranked.groups)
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
    groups = _group_medians(samples, within)
    return replace(found, groups=groups, pairs=pairs, most_paired=_MOST_SIGNED, sounder=shuffled)


def _signed_pairs(samples: Samples[Tally], wide: Wide, asked: Asked) -> list[Pair]:
    count, signed = len(wide.names) * (len(wide.names) - 1) // 2, []
    for start in range(0, count, _PAIRS_AT_ONCE):
        gaps = wide.pieces(partial(differences, pairs=slice(start, start + _PAIRS_AT_ONCE)))
        for ranked in ranked_each(by_sign(gaps)):
            signed.append(signed_rank(ranked, asked.shared_among(count)))
    figures, tests = [one.rank_biserial for one in signed], [one.statistic for one in signed]
    return holm_pairs(samples, figures, tests)
