"""Counts against stated shares, and two columns of labels against each other."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from math import inf, sqrt

import numpy as np

from statwright.analysis.inference.arithmetic import fisher
from statwright.analysis.inference.designs.crosses import Cross
from statwright.analysis.inference.facts import proportions
from statwright.analysis.inference.facts.proportions import ShareMethod
from statwright.analysis.inference.figures import Asked, Bounded, Row, Statistic
from statwright.analysis.inference.records import HypothesisTest, Pair, holm_pairs
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.spelling import option, other_verb
from statwright.numerics.arrays import DEFAULT_SEED, Floats
from statwright.numerics.contingency import chi_square, expected_counts
from statwright.numerics.distributions import ChiSquare
from statwright.numerics.noncentral import f_interval

FEWEST_EXPECTED, _MOST_PAIRED = 5, 50


def chi_square_test(value: float, df: int, symbol: str = "χ²") -> Statistic:
    return Statistic.upper(symbol, float(value), ChiSquare(df))


def pearson(counts: Floats) -> Statistic:
    """In R: ``chisq.test(counts, correct = FALSE)``."""
    return chi_square_test(chi_square(counts), (counts.shape[0] - 1) * (counts.shape[1] - 1))


def is_sparse(least_expected: float) -> bool:
    """Whether an expected count is too small for the chi-square approximation."""
    return least_expected < FEWEST_EXPECTED * (1 - 1e-12)


def adjusted_residuals(counts: Floats) -> Floats:
    """Each cell's departure from independence, in standard errors. In R: ``$stdres``."""
    expected, n = expected_counts(counts), counts.sum()
    free = np.outer(1 - counts.sum(axis=1) / n, 1 - counts.sum(axis=0) / n)
    return (counts - expected) / np.sqrt(expected * free)


def root_mean_square(statistic: Statistic, per: float, asked: Asked, most: float = 1.0) -> Bounded:
    """√(χ² / per), which is Cramér's V or Cohen's w, with its noncentral interval."""
    df, value = statistic.dfs["df"], statistic.value
    low, high = f_interval(value / df, df, inf, asked.alpha)
    return Bounded(value, low, max(high, value)).through(lambda shift: min(most, sqrt(shift / per)))


def quadratic_form(gaps: Floats, covariance: Floats) -> tuple[float, int]:
    """The sum of g′V⁻g over the columns of ``gaps``, and the rank of V."""
    sizes, axes = np.linalg.eigh(covariance)
    kept = sizes > 1e-11 * sizes.max()
    return float(np.sum((axes[:, kept].T @ gaps) ** 2 / sizes[kept, None])), int(kept.sum())


@frozen(kw_only=True)
class CountTest(HypothesisTest[Cross]):
    """``cells`` has a row for each count, and ``furthest`` is the one least like ``expected``."""

    TABLES = ("groups", "cells", "pairs")
    expected: Floats
    cells: Sequence[Row]

    @property
    def furthest(self) -> Row:
        """Of cells that are equally far from what is expected, the first that is above it."""
        return max(
            self.cells, key=lambda c: (round(abs(c["adjusted_residual"]), 8), c["residual"] > 0)
        )


@frozen(kw_only=True)
class GoodnessOfFit(CountTest):
    """``shares`` are those under test, from the ratio that was ``stated`` if one was."""

    stated: Sequence[float] | None
    shares: Floats


def fit(cross: Cross, asked: Asked, stated: Sequence[float] | None) -> GoodnessOfFit:
    """In R: ``chisq.test(counts, p = shares)``."""
    observed, n = cross.counts, cross.basis.n
    if observed.size < 2:
        raise cross.refusal("there is one category, and a test of fit needs two.")
    shares = _shares(cross, stated)
    expected = n * shares[None]
    statistic = chi_square_test(np.sum((observed - expected) ** 2 / expected), observed.size - 1)
    residuals = (observed - expected) / np.sqrt(expected)
    adjusted = residuals / np.sqrt(1 - shares)
    cells = cross.cells(
        expected=expected, residual=residuals, adjusted_residual=adjusted, share=observed / n
    )
    for cell in cells:
        del cell["group"]
    w = root_mean_square(statistic, n, asked, np.sqrt(1 / shares.min() - 1))
    common = HypothesisTest("chi_square_fit", cross, asked, statistic, effects={"cohens_w": w})
    return GoodnessOfFit(
        **vars(common), expected=expected, cells=cells, stated=stated, shares=shares
    )


def _shares(cross: Cross, stated: Sequence[float] | None) -> Floats:
    """Shares must add up to 1 or 100, but for rounding. Whole numbers are a ratio, like 9,3,3,1."""
    given = np.ones(len(cross.levels)) if stated is None else np.array(stated)
    name = option("proportions")
    if len(given) != len(cross.levels):
        raise StatwrightError(
            f"{name} has {len(given)} figures, and needs one for each of "
            f"{words.listing(map(words.quoted, cross.levels), most=12)}, in that order."
        )
    whole = np.array_equal(given, np.rint(given))
    if not whole and all(abs(given.sum() / total - 1) > 0.0101 for total in (1, 100)):
        raise StatwrightError(f"{name} must add up to 1, but they add up to {given.sum():g}.")
    return given / given.sum()


@frozen(kw_only=True)
class TwoWayTest(CountTest):
    """``residuals`` are adjusted ones. Fisher's test has the ``chance`` of this very table."""

    residuals: Floats
    chance: float | None = None


def independence(cross: Cross, asked: Asked) -> TwoWayTest:
    cross.require_variation("a chi-square test")
    return _two_way("chi_square", cross, asked, pearson(cross.counts))


def fisher_exact(cross: Cross, asked: Asked, seed: int) -> TwoWayTest:
    cross.require_variation("Fisher's test")
    table = cross.counts
    if table.sum() > fisher.MOST_CASES or table.size > fisher.MOST_CELLS:
        raise cross.refusal(
            f"Fisher's test takes up to {fisher.MOST_CELLS:,} cells and {fisher.MOST_CASES:,} "
            f"cases. Merge rare levels, or use {other_verb('test independence')}."
        )
    if table.size > 4:
        asked.require_two_sided("for a table larger than 2 × 2")
        statistic = fisher.any_table(table, seed)
        method = "fisher_monte_carlo" if statistic.draws else "fisher_exact"
        return _two_way(method, cross, asked, statistic, fisher.chance_of(table))
    statistic = fisher.two_by_two(table, asked.alternative)
    found = _two_way("fisher_exact", cross, asked, statistic, fisher.chance_of(table))
    odds = fisher.conditional_odds_ratio(table, asked)
    others = {name: found.effects[name] for name in ("risk_ratio", "cramers_v", "risk_difference")}
    return replace(found, estimate=odds, effects={"odds_ratio": odds, **others})


def _two_way(
    method: str, cross: Cross, asked: Asked, statistic: Statistic, chance: float | None = None
) -> TwoWayTest:
    """What the table shows, whichever test judges it. Two outcomes are a share for each group."""
    table, expected = cross.counts, expected_counts(cross.counts)
    plain, residuals = (table - expected) / np.sqrt(expected), adjusted_residuals(table)
    cells = cross.cells(expected=expected, residual=plain, adjusted_residual=residuals)
    per = float(table.sum()) * (min(table.shape) - 1)
    effects = {"cramers_v": root_mean_square(pearson(table), per, asked)}
    effects |= proportions.share_effects(table, asked) if table.size == 4 else {}
    if len(cross.levels) > 2:
        common = HypothesisTest(method, cross, asked, statistic, effects=effects)
    else:
        common = proportions.about_shares(method, cross, asked, statistic, effects)
        pairs = _share_pairs(cross, asked, exact=chance is not None)
        common = replace(common, pairs=pairs, most_paired=_MOST_PAIRED)
    return TwoWayTest(
        **vars(common), expected=expected, cells=cells, residuals=residuals, chance=chance
    )


def _share_pairs(cross: Cross, asked: Asked, *, exact: bool) -> list[Pair]:
    if not 2 < len(cross.labels) <= _MOST_PAIRED:
        return []
    tables = [np.array(pair) for pair in combinations(cross.counts, 2)]
    gaps = [proportions.risk_difference(two, asked.shared_among(len(tables))) for two in tables]
    tests = [
        fisher.two_by_two(two, "two-sided") if exact or not two.sum(axis=0).all() else pearson(two)
        for two in tables
    ]
    return holm_pairs(cross, gaps, tests)


def proportion(
    cross: Cross, asked: Asked, p: float | None, kind: ShareMethod
) -> HypothesisTest[Cross]:
    """The test of one share, of two or of more."""
    if len(cross.labels) == 1 and not cross.by:
        return proportions.one_proportion(cross, asked, p or 0.5, kind)
    if p is not None:
        raise StatwrightError(
            f"{option('p')} is for one sample. Groups are tested against each other."
        )
    if kind == "exact":
        return fisher_exact(cross, asked, DEFAULT_SEED)
    if len(cross.labels) <= 2:
        return proportions.two_proportions(cross, asked, kind)
    asked.require_two_sided("for more than two groups")
    if kind == "wald":
        raise StatwrightError(f"{option('method', kind)} is for one or two groups.")
    return independence(cross, asked)
