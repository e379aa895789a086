"""A link in the data's units, under the roles that it was tested with, and its chart.

This loads the models, so a report on a whole table of independent rows does without it.
"""

from dataclasses import replace
from math import inf

import numpy as np

from statwright.charting.common import axis_of
from statwright.core import words
from statwright.core.charts import Axis, Chart, ranges
from statwright.core.errors import StatwrightError
from statwright.methods.association import Measure
from statwright.methods.relations import FittedGroups
from statwright.methods.survival import display
from statwright.methods.survival.curves import Curves
from statwright.numerics.binomial import wilson
from statwright.numerics.distributions import Estimate, StudentT
from statwright.reports.bins import ProfileSpan, in_bins
from statwright.reports.links import as_days, with_indicator
from statwright.reports.privacy import FEWEST_SHOWN
from statwright.reports.profile_text import LinkTold, contrast, room_left, subject_of, with_unit
from statwright.reports.profiles import Profile, ProfilePoint
from statwright.reports.series_effects import SeriesEffect
from statwright.table.follow_up import FollowUp
from statwright.table.table import Table

_CURVES, _MOST_DRAWN = 3, 12


def link_told(
    table: Table, target: str, name: str, measure: Measure, *, private: bool, base: str = ""
) -> LinkTold:
    """The ``table`` has the link's structure. A rate is pooled over the ``base`` of its rows."""
    if measure == "changes":
        effect = SeriesEffect.of(table, target, name)
        return LinkTold(
            effect.about(table, target, private=private), effect.chart(table, private=private)
        )
    if follow_up := FollowUp.of(table.structure):
        return _of_duration(table, follow_up, name, private=private)
    if base:
        table = replace(table, structure=replace(table.structure, weights=base))
    profile = Profile.of(table, target, name, private=private)
    profile = replace(profile, kind="rate") if base else profile
    if not table.structure.is_plain:
        profile = replace(profile, groups=_modelled(profile))
    is_pair = len(profile.groups) == len(table.tally(name)) == 2 and profile.by == name
    higher = profile.extremes[1].label if is_pair and not profile.is_flat else ""
    chart = _chart(profile) if profile.groups else None
    room = room_left(profile) if table.structure.is_plain else ""
    return LinkTold(contrast(profile), chart, higher, profile.has_direction, room)


def _modelled(profile: Profile) -> dict[str, ProfilePoint]:
    """The points with their weights, and with intervals that count units. One unit gives none."""
    target, is_share = profile.target.name, profile.kind == "share"
    table = as_days(profile.table, target)
    table = with_indicator(table, target, list(profile.codes)) if is_share else table
    try:
        groups = FittedGroups.of(table, target, profile.by)
    except StatwrightError:
        return {}
    found = {}
    for level, own in zip(groups.labels, np.eye(len(groups.labels)), strict=True):
        if point := profile.groups.get(level):
            mean, limits = groups.estimate(own), (0, 1) if is_share else (-inf, inf)
            ends = np.nan_to_num(mean.interval(), nan=mean.value)
            value, low, high = np.clip([mean.value, *ends], *limits).tolist()
            value = round(value, 12) if is_share else value
            found[level] = replace(
                point, value=value, std_error=mean.std_error, interval=(low, high)
            )
    return found


def _interval(profile: Profile, point: ProfilePoint) -> tuple[float, float]:
    if point.interval or not point.std_error:
        return point.interval or (point.value, point.value)
    if profile.kind == "share":
        return wilson(point.value, point.n)
    return Estimate(point.value, point.std_error, StudentT(point.n - 1)).interval()


def _chart(profile: Profile) -> Chart:
    points, left_out = profile.points, " The smallest groups are not drawn." * profile.cut
    if not profile.is_ordered:
        points = profile.compared if len(points) > _MOST_DRAWN else points
        points = sorted(points, key=lambda point: -point.value)
    if len(points) > _MOST_DRAWN and not profile.is_ordered:
        left_out += f" These are the highest and the lowest of {len(points):,} groups."
        points = [*points[: _MOST_DRAWN // 2], *points[-_MOST_DRAWN // 2 :]]
    labels, target = tuple(point.label for point in points), profile.target
    low, high = zip(*(_interval(profile, point) for point in points), strict=True)
    title = subject_of(profile) + f" ({target.unit})" * bool(
        target.unit and target.type == "number"
    )
    across = Axis(title, "percent" if profile.kind == "share" else axis_of(target).scale)
    rows = words.counted(sum(point.n for point in points), "row")
    return Chart(
        f"{target.name} by {profile.by}",
        across,
        Axis(profile.by, labels=tuple(dict.fromkeys(labels))),
        ranges(labels, [point.value for point in points], low, high),
        caption=f"{rows}, with 95% intervals.{left_out}",
    )


def _of_duration(table: Table, follow_up: FollowUp, name: str, *, private: bool) -> LinkTold:
    spans, is_pair = dict[str, ProfileSpan](), len(table.tally(name)) == 2
    if not table.column(name).is_labelled:
        table, spans = in_bins(table, name, _CURVES + (len(table.tally(name)) == _CURVES + 1))
    curves = Curves.of(table, follow_up, name)
    solid = [curve for curve in curves.groups if curve.n >= FEWEST_SHOWN]
    groups = [replace(c, label=spans[c.label].label) if spans else c for c in solid]
    curves = replace(curves, groups=groups)
    sentence, longer = f"{follow_up.duration} varies with {name}.", ""
    if len(groups) > 1:
        sentence, longer = _longest_and_shortest(curves)
    longer *= is_pair
    # Each step of a curve is a row's own time.
    if private or not groups:
        return LinkTold(sentence, None, longer)
    chart = display.curve_chart(curves)
    caption = chart.caption + display.allowed_for(curves)
    return LinkTold(sentence, replace(chart, caption=caption), longer)


def _longest_and_shortest(curves: Curves) -> tuple[str, str]:
    """A sentence, and the label of the longest.

    They go by their medians, or else by how many last until a time that every curve reaches.
    """
    # A median that is not reached lies beyond all that are.
    low, *_, high = sorted(curves.groups, key=lambda c: (np.fmin(c.median[0], inf), c.mean.value))
    column, gap = curves.column, high.median[0] - low.median[0]
    shares = np.array([[row["survival"] for row in curve.at] for curve in curves.groups])
    known = np.flatnonzero((shares > 0).all(axis=0))
    if gap > 0:
        longer, shorter = (with_unit(column, curve.median[0], gap) for curve in (high, low))
        said = f"Median {column.name} is {longer}"
    elif len(known) and np.ptp(left := shares[:, known[-1]]):
        high, low = curves.groups[int(left.argmax())], curves.groups[int(left.argmin())]
        time, shorter = with_unit(column, high.at[known[-1]]["time"]), words.percent(left.min(), 0)
        reached = f"When {column.name} reaches {time}"
        said = f"{reached}, {words.percent(left.max(), 0)} are still free of the event"
    elif np.isnan(high.median[0]) and not np.isnan(low.median[0]):
        said, shorter = f"Median {column.name} is not reached", with_unit(column, low.median[0])
    else:
        return f"{column.name} varies with {curves.by}.", ""
    return (
        f"{said} where {curves.by} is {words.shortened(high.label)}, against {shorter} where it is "
        f"{words.shortened(low.label)}."
    ), high.label
