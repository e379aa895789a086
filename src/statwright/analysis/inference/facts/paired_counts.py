"""Labels measured more than once on the same subjects: McNemar's test and Cochran's Q."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf, sqrt

import numpy as np

from statwright.analysis.inference.designs.crosses import Cross
from statwright.analysis.inference.facts import counts
from statwright.analysis.inference.facts.counts import chi_square_test, root_mean_square
from statwright.analysis.inference.facts.proportions import about_shares, binomial_test
from statwright.analysis.inference.figures import Asked, Bounded, Row, Statistic
from statwright.analysis.inference.records import HypothesisTest, holm_pairs
from statwright.core.findings import Measured
from statwright.core.frozen import frozen
from statwright.core.spelling import option, other_verb
from statwright.numerics.arrays import Floats
from statwright.numerics.binomial import clopper_pearson
from statwright.numerics.distributions import Alternative, Estimate, Normal
from statwright.numerics.roots import solve

FEWEST_CHANGES = 2 * counts.FEWEST_EXPECTED


def changes(square: Floats) -> int:
    return int(square.sum() - square.trace())


def expected_changes(cross: Cross) -> Floats:
    """How many subjects would go each way between each two labels, if both ways were alike."""
    square = cross.pairs[0]
    return (square + square.T)[np.triu_indices(len(square), 1)] / 2


def too_few_changes(cross: Cross) -> Measured | None:
    """The changes for each pair of conditions and each label, if a chi-square needs more."""
    each = sum(map(changes, cross.pairs)) / len(cross.pairs) / (len(cross.levels) - 1)
    fewest = FEWEST_CHANGES * 2 / len(cross.labels)
    return Measured(each, fewest) if each < fewest else None


def symmetry(square: Floats) -> Statistic:
    """McNemar's test, or Bowker's for more levels. Pairs of cells that are both 0 take no df."""
    upper = np.triu_indices(len(square), 1)
    gaps, totals = (square - square.T)[upper], (square + square.T)[upper]
    used = totals > 0
    return chi_square_test(np.sum(gaps[used] ** 2 / totals[used]), int(used.sum()))


def equal_margins(margins: Floats, pairs: Sequence[Floats]) -> Statistic:
    """Whether the labels are equally common under each condition.

    For two labels this is Cochran's Q, and for two conditions the test of Stuart and Maxwell.
    """
    k = len(margins)
    changes = np.sum([square + square.T for square in pairs], axis=0)
    np.fill_diagonal(changes, 0)
    covariance = (np.diag(changes.sum(axis=1)) - changes) / k
    value, rank = counts.quadratic_form((margins - margins.mean(axis=0)).T, covariance)
    return chi_square_test((k - 1) * value, (k - 1) * rank, "Q" if margins.shape[1] == 2 else "χ²")


def paired_difference(square: Floats, asked: Asked) -> Bounded:
    """The first share minus the second, with Tango's interval, which inverts McNemar's test."""
    n, b, c = float(square.sum()), float(square[0, 1]), float(square[1, 0])

    def lower(b: float, c: float, tail: float) -> float:
        if not tail or c == n:
            return -1.0
        z = Normal().upper_quantile(tail)

        def excess(delta: float) -> float:
            delta = min(max(delta, -1.0), 1.0)
            w = (2 * n - b + c) * delta - b - c
            q = (sqrt(max(0.0, w * w + 8 * n * c * delta * (1 - delta))) - w) / (4 * n)
            return z * sqrt(max(0.0, n * (2 * q + delta * (1 - delta)))) - (b - c - n * delta)

        return solve(excess, (b - c - 1e-3) / n, 1 / n)

    error = sqrt(b + c - (b - c) ** 2 / n) / n
    return Bounded((b - c) / n, lower(b, c, asked.tails[0]), -lower(c, b, asked.tails[1]), error)


def _paired_test(square: Floats, tail: Alternative, *, exact: bool) -> Statistic:
    b, c = int(square[0, 1]), int(square[1, 0])
    if exact:
        return replace(binomial_test(b, b + c, 0.5, tail), symbol="b")
    if tail == "two-sided":
        return symmetry(square)
    return Statistic.of(Estimate(b - c, (b + c) ** 0.5), 0.0, tail)


def _require_change(cross: Cross, test: str) -> None:
    cross.require_variation(test)
    if not any(map(changes, cross.pairs)):
        raise cross.refusal(f"no subject's label changes, so {test} has nothing to count.")


@frozen(kw_only=True)
class McNemar(HypothesisTest[Cross]):
    REPORTED = ("n_first_only", "n_second_only")
    exact: bool
    n_first_only: int
    n_second_only: int


@frozen(kw_only=True)
class LabelChange(HypothesisTest[Cross]):
    """With more than two labels. ``shares`` has a row for each condition, and label number
    ``moved`` is the one whose share moves furthest."""

    TABLES = ("cells",)
    shares: Floats
    cells: Sequence[Row]
    moved: int


def _label_change(method: str, cross: Cross, asked: Asked, statistic: Statistic) -> LabelChange:
    n, moved = float(cross.counts[0].sum()), int(np.argmax(np.ptp(cross.counts, axis=0)))
    shares = cross.counts / n
    w = root_mean_square(statistic, n * (len(cross.labels) - 1), asked, inf)
    common = HypothesisTest(method, cross, asked, statistic, effects={"cohens_w": w})
    return LabelChange(**vars(common), shares=shares, cells=cross.cells(share=shares), moved=moved)


def mcnemar(cross: Cross, asked: Asked, *, exact: bool = False) -> McNemar | LabelChange:
    cross.require_groups("McNemar's test", instead=other_verb("test cochran"))
    _require_change(cross, "McNemar's test")
    (square,) = cross.pairs
    if len(square) > 2:
        asked.require_two_sided("with more than two labels")
        if exact:
            remedy = f"Name one of them with {option('event')}."
            raise cross.refusal(f"{option('exact')} is for two labels. {remedy}")
        return _label_change("mcnemar_bowker", cross, asked, symmetry(square))
    b, c, gap = int(square[0, 1]), int(square[1, 0]), paired_difference(square, asked)
    share = Bounded(b / (b + c), *clopper_pearson(b, b + c, asked.tails))
    odds = share.through(lambda p: p / (1 - p) if p < 1 else inf)
    effects = {"odds_ratio": odds, "risk_difference": gap}
    method = "mcnemar_exact" if exact else "mcnemar"
    statistic = _paired_test(square, asked.alternative, exact=exact)
    common = about_shares(method, cross, asked, statistic, effects)
    return McNemar(**vars(common), exact=exact, n_first_only=b, n_second_only=c)


@frozen(kw_only=True)
class CochranQ(HypothesisTest[Cross]):
    """Q is a multiple of the ``squares`` of the conditions' counts, over ``n_changes``."""

    squares: float
    n_changes: int


def cochran(cross: Cross, asked: Asked) -> CochranQ | LabelChange:
    """Cochran's Q, or for more than two labels its generalisation."""
    _require_change(cross, "Cochran's Q")
    q = equal_margins(cross.counts, cross.pairs)
    if len(cross.levels) > 2:
        return _label_change("marginal_homogeneity", cross, asked, q)
    pairs = holm_pairs(
        cross,
        [paired_difference(square, asked.shared_among(len(cross.pairs))) for square in cross.pairs],
        [_paired_test(s, "two-sided", exact=changes(s) < FEWEST_CHANGES) for s in cross.pairs],
    )
    size = root_mean_square(q, float(cross.counts[0].sum()) * (len(cross.labels) - 1), asked)
    effects = {"eta_squared": size.through(lambda root: root * root)}
    events = cross.counts[:, 0]
    squares = float(np.sum((events - events.mean()) ** 2))
    common = replace(about_shares("cochran_q", cross, asked, q, effects), pairs=pairs)
    return CochranQ(**vars(common), squares=squares, n_changes=sum(map(changes, cross.pairs)))
