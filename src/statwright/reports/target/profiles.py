"""The target's typical value in each group or bin of another column."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from statwright.charting.common import Groups, shown, tallies
from statwright.core.charts import Figure
from statwright.core.errors import StatwrightError
from statwright.engine.in_step import in_step
from statwright.methods.association import binned, even_cuts
from statwright.methods.relations import FittedGroups
from statwright.methods.survival.curves import Curves
from statwright.numerics.binomial import wilson
from statwright.numerics.distributions import Estimate, StudentT
from statwright.numerics.fold import ByGroup
from statwright.numerics.moments import Moments, MomentsOf
from statwright.numerics.quantiles import median
from statwright.numerics.tally import Tally
from statwright.reports.links import as_days, with_indicator
from statwright.reports.records import STRONG_SKEW
from statwright.reports.series_effects import SeriesEffect
from statwright.reports.target.associations import BINS, Association
from statwright.table.events import event_of
from statwright.table.follow_up import FollowUp
from statwright.table.table import Table

_MOST_GROUPS, _FEWEST_IN_GROUP, _CURVES, _Z = 12, 5, 3, 1.96


@dataclass(frozen=True)
class ProfilePoint:
    label: str
    n: int
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Profile:
    """A ``share`` is of the cases whose target is ``level``. ``cut`` groups were left out."""

    association: Association
    kind: Literal["mean", "median", "share"]
    level: str
    points: list[ProfilePoint]
    cut: bool


@dataclass(frozen=True)
class SeriesProfile:
    association: Association
    effect: SeriesEffect
    chart: Figure | None


@dataclass(frozen=True)
class DurationProfile:
    """The survival ``curves`` of the column's groups or bins."""

    association: Association
    curves: Curves


AnyProfile = Profile | SeriesProfile | DurationProfile


def profile(table: Table, target: str, association: Association, *, private: bool) -> AnyProfile:
    name, labels = association.column, dict[str, str]()
    if association.link:
        table = replace(table, structure=association.link.rows.table.structure)
    if association.pair.measure == "changes":
        effect = SeriesEffect.of(table, target, name)
        return SeriesProfile(association, effect, effect.chart(table, private=private))
    follow_up = FollowUp.of(table.structure)
    if not table.column(name).is_labelled:
        table, labels = _in_bins(table, name, _CURVES if follow_up else BINS)
    if follow_up is None:
        return _of_groups(table, target, association, labels)
    curves = Curves.of(table, follow_up, name)
    solid = [curve for curve in curves.groups if curve.n >= _FEWEST_IN_GROUP]
    groups = [replace(curve, label=labels.get(curve.label, curve.label)) for curve in solid]
    return DurationProfile(association, replace(curves, groups=groups))


def _of_groups(
    table: Table, target: str, association: Association, labels: dict[str, str]
) -> Profile:
    name, column, whole = association.column, table.column(target), table.tally(target)
    # A long tail sways a mean, but a median says little of a column that is mostly one value.
    is_long = abs(whole.moments.skewness) > STRONG_SKEW and whole.commonest.count < 0.2 * whole.n
    is_long &= table.structure.is_plain
    summarise = tallies if column.is_labelled or is_long else _moments
    groups: Groups[Any] = summarise(table, target, name, _MOST_GROUPS)
    parts = {labels.get(k, k): t for k, t in groups.parts.items() if t.n >= _FEWEST_IN_GROUP}
    cut = bool(groups.notes) or len(parts) < len(groups.parts)
    if column.is_labelled:
        codes, level = _event(table, target, list(parts.values()))
        points = [_share(label, tally, codes) for label, tally in parts.items()]
        if not table.structure.is_plain:
            scored = with_indicator(table, target, codes)
            modelled = _modelled(scored, target, name, points, labels)
            points = [
                replace(p, value=round(p.value, 12), low=max(p.low, 0), high=min(p.high, 1))
                for p in modelled
            ]
        return Profile(association, "share", level, points, cut)
    if is_long:
        found = zip(parts.items(), in_step(_median, list(parts.values())), strict=True)
        points = [ProfilePoint(label, tally.n, *figures) for (label, tally), figures in found]
        return Profile(association, "median", "", points, cut)
    points = [_mean(*part) for part in parts.items()]
    if not table.structure.is_plain:
        points = _modelled(as_days(table, target), target, name, points, labels)
    return Profile(association, "mean", "", points, cut)


def _modelled(
    table: Table, target: str, by: str, points: list[ProfilePoint], labels: dict[str, str]
) -> list[ProfilePoint]:
    """The points with their weights, and with intervals that count units. One unit gives none."""
    try:
        groups = FittedGroups.of(table, target, by)
    except StatwrightError:
        return []
    each = zip(groups.labels, np.eye(len(groups.labels)), strict=True)
    means = {labels.get(label, label): groups.estimate(own) for label, own in each}
    return [
        ProfilePoint(
            point.label, point.n, mean.value, *np.nan_to_num(mean.interval(), nan=mean.value)
        )
        for point in points
        if (mean := means.get(point.label))
    ]


def _moments(table: Table, target: str, by: str, most: int) -> Groups[Moments]:
    """As ``tallies`` chooses the groups. Where all are shown, the target needs no sorting."""
    if len(levels := table.column(by).levels) > most:
        groups = tallies(table, target, by, most)
        return Groups({label: t.moments for label, t in groups.parts.items()}, by, groups.notes)
    found = table.fold(ByGroup(MomentsOf(target), by))
    return Groups({levels[code]: moments for code, moments in found.items() if moments.n}, by)


def _in_bins(table: Table, name: str, most: int) -> tuple[Table, dict[str, str]]:
    column, tally = table.column(name), table.tally(name)
    bins = int(np.clip(tally.n // (2 * _FEWEST_IN_GROUP), 2, most))
    cuts = tally.values[:-1] if len(tally) <= bins + 1 else even_cuts(tally, bins)
    starts = np.append(tally.low, tally.value_at(tally.places_below(cuts, inclusive=True)))
    ends = np.append(cuts, tally.high)
    spread = float(np.diff(ends).min())
    labels = {
        str(at): " to ".join(dict.fromkeys(shown(column, v, spread) for v in span))
        for at, span in enumerate(zip(starts.tolist(), ends.tolist(), strict=True))
    }
    return binned(table, name, cuts), labels


def _event(table: Table, target: str, parts: list[Tally]) -> tuple[list[float], str]:
    """Of two labels the event, of an order its upper part, and else the one that varies most."""
    column, whole = table.column(target), table.tally(target)
    labels, codes = [column.levels[int(code)] for code in whole.values], whole.values.tolist()
    if len(labels) == 2:
        at = event_of(labels, whole.counts.tolist(), None, target)
    elif column.type == "ordinal":
        at = 1 + int(np.argmin(abs(whole.cumulative[:-1] - whole.n / 2)))
        return codes[at:], labels[at] + " or above" * (at < len(labels) - 1)
    else:
        ranges = [np.ptp([_count(t, [code]) / t.n for t in parts] or [0]) for code in codes]
        at = int(np.argmax(np.round(ranges, 9)))
    return [codes[at]], labels[at]


def _count(tally: Tally, codes: list[float]) -> float:
    return float(tally.counts[np.isin(tally.values, codes)].sum())


def _share(label: str, tally: Tally, codes: list[float]) -> ProfilePoint:
    share = _count(tally, codes) / tally.n
    return ProfilePoint(label, tally.n, share, *wilson(share, tally.n))


def _mean(label: str, moments: Moments) -> ProfilePoint:
    n = int(moments.n)
    found = Estimate(moments.mean, moments.sd / n**0.5, StudentT(n - 1))
    ends = found.interval() if moments.sd else (moments.mean, moments.mean)
    return ProfilePoint(label, n, moments.mean, *ends)


def _median(tally: Tally) -> tuple[float, float, float]:
    """With the interval from order statistics."""
    rank = max(np.floor((tally.n + 1 - _Z * tally.n**0.5) / 2), 1)
    low, high = tally.nth([rank, tally.n + 1 - rank]).tolist()
    return median(tally), low, high
