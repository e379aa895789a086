"""Every other column's association with the target, on one scale and under one error rate."""

from collections.abc import Sequence
from dataclasses import replace
from math import atanh, nan, sqrt, tanh
from statistics import NormalDist

import numpy as np

from statwright.core.frozen import frozen
from statwright.methods import association
from statwright.methods.association import FEWEST_UNUSUAL, Relationship
from statwright.methods.structure.text import counted_units
from statwright.numerics.arrays import Floats
from statwright.reports.links import Link, link_of
from statwright.reports.rows import ReportRows
from statwright.reports.subject import treatment_among
from statwright.table.table import Table

ERROR_RATE, BINS = 0.05, 5
_Z, _FEWEST_ROWS, _FEWEST_FOR_BINS = 1.96, 10, 50
# The part of a column's error rate that goes to the search for a bend.
_FOR_BENDS = 0.2
# Independent rows would leave no doubt of a link with this chi-square.
_PLAIN, _MOST_HELD, _FEW_UNITS = 20, 3, 8
_MOST_CODES = 8


@frozen
class Association:
    """One that ``bends`` rises and falls, and is measured over the column's bins.

    Under a structure, the ``link`` has its roles. One that is ``in_doubt`` would be supported but
    for a role that the table leaves open.
    """

    column: str
    pair: Relationship
    bends: bool
    p_value: float
    p_adjusted: float = nan
    link: Link | None = None
    is_ordered: bool = False
    in_doubt: bool = False

    @property
    def n_effective(self) -> float:
        return self.pair.n_effective or self.pair.n

    @property
    def strength(self) -> float:
        return self.pair.strength

    @property
    def supported(self) -> bool:
        return self.p_adjusted < ERROR_RATE

    @property
    def too_few_units(self) -> str:
        """What to say of a link that many rows show, and that its few units cannot confirm."""
        table = self.link.rows.table if self.link and not self.supported else None
        is_near = self.p_value < 2 * ERROR_RATE and self.pair.n * self.strength**2 > _PLAIN
        if not (is_near and table and (cluster := table.structure.cluster)) or table.structure.time:
            return ""
        count = table.distinct(cluster, 0).n_distinct
        said = f" That rests on only {counted_units(cluster, count)}, too few to rule out chance."
        return said * (count < _FEW_UNITS)

    @property
    def interval(self) -> tuple[float, float]:
        """Roughly 95%: by Fisher's z, or from the mean and variance of a noncentral chi-square."""
        n, df, size = self.n_effective, self.pair.df, min(self.strength, 1 - 1e-9)
        if df == 1:
            # Bonett and Wright's variance for a correlation of ranks.
            margin = _Z * sqrt((1 + size**2 / 2) / (n - 3))
            return max(0.0, tanh(atanh(size) - margin)), max(size, tanh(atanh(size) + margin))
        shift = n * size**2 / (1 - size**2)
        # The roots of (shift - x)² = z² (2 df + 4 x + 4 x² / n).
        a, b, c = max(1 - 4 * _Z**2 / n, 1e-9), shift + 2 * _Z**2, shift**2 - 2 * df * _Z**2
        root = sqrt(max(b * b - a * c, 0.0))
        low, high = max(c / (b + root), 0.0), (b + root) / a
        return sqrt(low / (n + low)), sqrt(high / (n + high))

    def record(self) -> dict[str, object]:
        low, high = self.interval
        direction = None
        if self.is_ordered:
            direction = "rises" if self.pair.estimate > 0 else "falls"
        return {
            "column": self.column,
            "measure": self.pair.measure,
            "direction": "bends" if self.bends else direction,
            "estimate": self.strength,
            "conf_low": min(low, self.strength),
            "conf_high": max(high, self.strength),
            "p_value": self.p_value,
            "p_adjusted": self.p_adjusted,
            "supported": self.supported,
            "n": self.pair.n,
        }


def associations(
    table: Table, target: str, names: Sequence[str], rows: ReportRows
) -> tuple[list[Association], dict[str, str]]:
    """The supported ones first, each kind strongest first; and why any column was not tested."""
    table.tallies([target, *names])
    found = table.each(
        lambda name: _measured(table, target, name, rows), names, "Measuring associations"
    )
    tested = [one for one in found if isinstance(one, Association)]
    treatment = treatment_among(rows.sample, [one.column for one in tested])
    weights = [max(len(tested) - 1, 1) if one.column == treatment else 1 for one in tested]
    holm = _by_holm(np.array([one.p_value for one in tested]), np.array(weights))
    ranked = sorted(
        (_judged(one, p, len(tested)) for one, p in zip(tested, holm, strict=True)),
        key=lambda one: (not one.supported, -round(one.strength, 9)),
    )
    return ranked, {
        name: why for name, why in zip(names, found, strict=True) if isinstance(why, str)
    }


def held_back(found: Sequence[Association]) -> list[Association]:
    """The clearest links that fall short only as their units are few."""
    held = (one for one in found if one.too_few_units)
    return sorted(held, key=lambda one: round(one.p_value, 12))[:_MOST_HELD]


def _by_holm(p_values: Floats, weights: Floats) -> list[float]:
    """Holm's (1979) weighted form, in which a treatment has half of the risk, as it was planned."""
    order, found = np.argsort(p_values / weights, kind="stable"), np.empty(len(p_values))
    left = np.cumsum(weights[order][::-1])[::-1]
    found[order] = np.maximum.accumulate((p_values / weights)[order] * left)
    return np.minimum(found, 1).tolist()


def _judged(one: Association, p_adjusted: float, n_tested: int) -> Association:
    is_open = one.link and one.link.is_in_doubt(ERROR_RATE / n_tested)
    return replace(one, p_adjusted=p_adjusted, in_doubt=bool(is_open) and p_adjusted >= ERROR_RATE)


def _measured(table: Table, target: str, name: str, rows: ReportRows) -> Association | str:
    column, tally = table.column(name), table.tally(name)
    if not association.varies(tally):
        return f"under {FEWEST_UNUSUAL} values differ from its commonest"
    if column.type == "category" and (
        2 * len(tally) > tally.n or not association.can_cross(table, target, name)
    ):
        return "too many labels for the rows"
    pair = association.guarded(table, association.relate(table, name, target))
    if pair.n < _FEWEST_ROWS or not pair.strength >= 0:
        return f"too few rows in which both it and {target} vary"
    link = None if rows.is_plain else link_of(rows, table, pair, target)
    if link and link.pair is None:
        return "too few units, periods or events for it"
    plain, pair = pair, link.pair if link and link.pair else pair
    found = Association(
        name, pair, False, pair.p_value, link=link, is_ordered=plain.measure == "spearman"
    )
    # Against a duration, only a number that may be the code of a kind is tried in groups.
    is_coded = pair.measure == "cox" and tally.high == len(tally) <= _MOST_CODES and tally.low == 1
    can_bend = column.type != "category" and (pair.measure == plain.measure or is_coded)
    if not can_bend or len(tally) < 3 or pair.n < _FEWEST_FOR_BINS:
        return found
    cut = association.binned(table, name, association.even_cuts(tally, BINS))
    if association.can_cross(cut, target, name):
        bend: Relationship | None = association.guarded(cut, association.relate(cut, name, target))
        if link and bend:
            link = link_of(rows, cut, bend, target) if _bends(bend, plain) else None
            bend = link.pair if link else None
        if bend and _bends(bend, pair):
            return Association(name, bend, True, bend.p_value / _FOR_BENDS, link=link)
    return replace(found, p_value=min(pair.p_value / (1 - _FOR_BENDS), 1.0))


def _bends(binned: Relationship, steady: Relationship) -> bool:
    is_clear = binned.p_value < _FOR_BENDS * ERROR_RATE / 10
    return is_clear and binned.strength**2 > 2 * steady.strength**2


def detectable(n: float, n_tried: int) -> float:
    """The strength that has an 80% chance of being supported."""
    needed = -NormalDist().inv_cdf(ERROR_RATE * (1 - _FOR_BENDS) / 2 / max(n_tried, 1))
    return min(1.0, (needed + 0.84) / sqrt(max(n - 1, 1)))
