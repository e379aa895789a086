"""Two columns of labels within the strata of a third: the Mantel–Haenszel test."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import inf, log, nan, sqrt
from typing import ClassVar

import numpy as np

from statwright.analysis.inference.designs.crosses import Cross
from statwright.analysis.inference.facts.counts import chi_square_test, quadratic_form
from statwright.analysis.inference.facts.proportions import odds_ratio, ratio_interval
from statwright.analysis.inference.figures import Asked, Bounded, Row, Statistic
from statwright.analysis.inference.records import HypothesisTest, largest
from statwright.core.frozen import frozen
from statwright.numerics.arrays import Floats
from statwright.numerics.distributions import Estimate

_MOST_CELLS, _MOST_LISTED = 400, 1000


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
    return chi_square_test(*quadratic_form(gaps.reshape(-1, 1), covariance.reshape(gaps.size, -1)))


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
    return chi_square_test(value, len(strata) - 1).p_value


@frozen(kw_only=True)
class MantelHaenszel(HypothesisTest[Cross]):
    """The design is the sum of the ``layers``, which are the levels of ``within``.

    ``used`` are the informative ones, and ``expected`` is what independence in each would give.
    """

    REPORTED: ClassVar[tuple[str, ...]] = ("n_strata",)
    TABLES = ("cells",)
    within: str
    layers: Floats
    used: Floats
    n_strata: int
    expected: Floats
    least_expected: float
    cells: Sequence[Row] = ()

    @property
    def departures(self) -> Floats:
        return self.design.counts - self.expected


@frozen(kw_only=True)
class CommonOdds(MantelHaenszel):
    """For 2 × 2 tables. ``excess`` is that of their first cells over what is expected."""

    REPORTED = ("n_strata", "crude_odds_ratio", "p_equal_odds")
    TABLES = ("strata",)
    excess: Estimate
    crude_odds_ratio: float
    p_equal_odds: float
    strata: Sequence[Row]


def mantel_haenszel(cross: Cross, asked: Asked) -> MantelHaenszel:
    cross.require_variation("the Mantel–Haenszel test")
    assert cross.strata is not None
    within, layers, used = cross.strata.name, cross.counts, informative(cross.counts)
    whole = replace(cross, counts=layers.sum(axis=0), strata=None)
    if not len(used):
        raise cross.refusal(f"no level of {within} has two groups and two outcomes in it.")
    if whole.counts.size > _MOST_CELLS:
        raise cross.refusal(f"the Mantel–Haenszel test takes up to {_MOST_CELLS} cells a stratum.")
    rows, columns, n = used.sum(axis=2), used.sum(axis=1), used.sum(axis=(1, 2))
    margins = np.einsum("si,sj,s->ij", rows, columns, 1 / n)
    found = MantelHaenszel(
        **vars(HypothesisTest("mantel_haenszel", whole, asked, general_association(used))),
        within=within,
        layers=layers,
        used=used,
        n_strata=int(np.count_nonzero(layers.sum(axis=(1, 2)))),
        expected=whole.counts - used.sum(axis=0) + margins,
        least_expected=float(margins[margins > 0].min()),
    )
    if whole.counts.size > 4:
        asked.require_two_sided("for tables larger than 2 × 2")
        return replace(found, cells=whole.cells(expected=found.expected))
    excess, odds = first_cell_excess(used), common_odds_ratio(used, asked)
    if asked.alternative != "two-sided":
        found = replace(found, statistic=Statistic.of(excess, 0.0, asked.alternative))
    return CommonOdds(
        **vars(replace(found, estimate=odds, effects={"odds_ratio": odds}, event=cross.levels[0])),
        excess=excess,
        crude_odds_ratio=odds_ratio(whole.counts, asked).value,
        p_equal_odds=equal_odds_ratios(used, odds.value),
        strata=list(_each_stratum(layers, cross.strata.levels, asked)),
    )


def _each_stratum(layers: Floats, names: Sequence[str], asked: Asked) -> Iterator[Row]:
    sizes = layers.sum(axis=(1, 2))
    for place in largest(sizes.tolist(), _MOST_LISTED):
        if sizes[place]:
            table = layers[place]
            known = len(informative(table[None]))
            odds = odds_ratio(table, asked.both_ends) if known else Bounded(nan)
            first, second = (a / (a + b) if a + b else None for a, b in table.tolist())
            shares = {"first_share": first, "second_share": second}
            yield {"stratum": names[place], "n": int(sizes[place]), **shares, **odds.fields}
