"""Chi-square tests: of fit, of independence, within pairs and within strata."""

from collections.abc import Sequence
from math import inf, log, nan, sqrt

import numpy as np

from statwright.analysis.inference.facts.proportions import ratio_interval
from statwright.analysis.inference.records import Asked, Bounded, Statistic
from statwright.numerics.arrays import Floats
from statwright.numerics.contingency import chi_square, expected_counts
from statwright.numerics.distributions import ChiSquare, Estimate
from statwright.numerics.noncentral import f_interval

FEWEST_EXPECTED = 5


def _upper(value: float, df: int, symbol: str = "χ²") -> Statistic:
    return Statistic.upper(symbol, float(value), ChiSquare(df))


def goodness_of_fit(counts: Floats, expected: Floats) -> Statistic:
    """In R: ``chisq.test(counts, p = shares)``."""
    return _upper(np.sum((counts - expected) ** 2 / expected), counts.size - 1)


def independence(counts: Floats) -> Statistic:
    """In R: ``chisq.test(counts, correct = FALSE)``."""
    return _upper(chi_square(counts), (counts.shape[0] - 1) * (counts.shape[1] - 1))


def is_sparse(expected: Floats) -> bool:
    """Whether an expected count is too small for the chi-square approximation."""
    return bool(expected.min() < FEWEST_EXPECTED * (1 - 1e-12))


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


def symmetry(square: Floats) -> Statistic:
    """McNemar's test, or Bowker's for more levels. Pairs of cells that are both 0 take no df."""
    upper = np.triu_indices(len(square), 1)
    gaps, totals = (square - square.T)[upper], (square + square.T)[upper]
    used = totals > 0
    return _upper(np.sum(gaps[used] ** 2 / totals[used]), int(used.sum()))


def equal_margins(margins: Floats, pairs: Sequence[Floats]) -> Statistic:
    """Whether the labels are equally common under each condition.

    For two labels this is Cochran's Q, and for two conditions the test of Stuart and Maxwell.
    """
    k = len(margins)
    changes = np.sum([square + square.T for square in pairs], axis=0)
    np.fill_diagonal(changes, 0)
    covariance = (np.diag(changes.sum(axis=1)) - changes) / k
    value, rank = _quadratic_form((margins - margins.mean(axis=0)).T, covariance)
    return _upper((k - 1) * value, (k - 1) * rank, "Q" if margins.shape[1] == 2 else "χ²")


def _quadratic_form(gaps: Floats, covariance: Floats) -> tuple[float, int]:
    """The sum of g′V⁻g over the columns of ``gaps``, and the rank of V."""
    sizes, axes = np.linalg.eigh(covariance)
    kept = sizes > 1e-11 * sizes.max()
    return float(np.sum((axes[:, kept].T @ gaps) ** 2 / sizes[kept, None])), int(kept.sum())


def informative(strata: Floats) -> Floats:
    """The strata in which both the group and the outcome vary."""
    varied = [np.count_nonzero(strata.sum(axis=axis), axis=1) > 1 for axis in (1, 2)]
    return strata[varied[0] & varied[1]]


def first_cell_excess(strata: Floats) -> Estimate:
    """The first cells' sum less what independence would give, and its SD if that held."""
    n, rows, columns = strata.sum(axis=(1, 2)), strata.sum(axis=2), strata.sum(axis=1)
    excess = np.sum(strata[:, 0, 0] - rows[:, 0] * columns[:, 0] / n)
    variance = np.sum(rows.prod(axis=1) * columns.prod(axis=1) / (n * n * (n - 1)))
    return Estimate(float(excess), sqrt(variance))


def general_association(strata: Floats) -> Statistic:
    """Cochran, Mantel and Haenszel's test. In R: ``mantelhaen.test(x, correct = FALSE)``."""
    n = strata.sum(axis=(1, 2))
    rows, columns = strata.sum(axis=2) / n[:, None], strata.sum(axis=1) / n[:, None]
    gaps = strata.sum(axis=0) - np.einsum("s,si,sj->ij", n, rows, columns)
    a, b = (p[:, :, None] * (np.eye(p.shape[1]) - p[:, None, :]) for p in (rows, columns))
    covariance = np.einsum("sik,sjl->ijkl", a * (n * n / (n - 1))[:, None, None], b, optimize=True)
    return _upper(*_quadratic_form(gaps.reshape(-1, 1), covariance.reshape(gaps.size, -1)))


def common_odds_ratio(strata: Floats, asked: Asked) -> Bounded:
    """Mantel and Haenszel's, with the interval of Robins, Breslow and Greenland.

    A ratio of 0 or infinity gets its other limit from the counts with ½ added to each.
    """
    a, b, c, d = strata.reshape(-1, 4).T
    n = a + b + c + d
    r, s, p = a * d / n, b * c / n, (a + d) / n
    top, bottom = float(r.sum()), float(s.sum())
    if not (top and bottom):
        padded, value = common_odds_ratio(strata + 0.5, asked), inf if top else 0.0
        return Bounded(value, min(padded.low, value), max(padded.high, value))
    mixed = np.sum(p * s + (1 - p) * r) / (top * bottom)
    variance = (np.sum(p * r) / top**2 + mixed + np.sum((1 - p) * s) / bottom**2) / 2
    return ratio_interval(top / bottom, Estimate(log(top / bottom), sqrt(variance)), asked)


def equal_odds_ratios(strata: Floats, common: float) -> float:
    """The p-value of Breslow and Day's test, with Tarone's correction."""
    if len(strata) < 2 or not 0 < common < inf:
        return nan
    n, row, column = strata.sum(axis=(1, 2)), strata[:, 0].sum(axis=1), strata[:, :, 0].sum(axis=1)
    b, c = n + (common - 1) * (row + column), common * row * column
    fitted = 2 * c / (b + np.sqrt(b * b - 4 * (common - 1) * c))
    cells = (fitted, row - fitted, column - fitted, n - row - column + fitted)
    variances, gaps = 1 / np.sum(np.reciprocal(cells), axis=0), strata[:, 0, 0] - fitted
    value = np.sum(gaps**2 / variances) - gaps.sum() ** 2 / variances.sum()
    return _upper(value, len(strata) - 1).p_value
