"""The section that ranks the columns, and each leading association in the data's units."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf

import numpy as np

from statwright.charting.common import axis_of, shown
from statwright.core import cells, words
from statwright.core.blocks import Block, Grid, Section, Text
from statwright.core.charts import Axis, Chart, ranges
from statwright.methods.survival import display
from statwright.reports.target.associations import Association
from statwright.reports.target.evidence import TargetEvidence
from statwright.reports.target.profiles import (
    AnyProfile,
    DurationProfile,
    Profile,
    ProfilePoint,
    SeriesProfile,
)
from statwright.table.table import Table

SET_ASIDE, LEAKS = "set-aside", "leaks"
_MOST_LISTED, _MOST_DRAWN = 12, 30
# Cohen's rule of thumb for a correlation.
_GRADES = ((0.5, "strong"), (0.3, "moderate"), (0.1, "weak"), (0.0, "very weak"))
_SUPPORT = (
    "A link is supported if chance is unlikely to explain it, allowing for the number of columns "
    "tried. Each column is taken alone, in the rows that have it."
)


def grade(evidence: TargetEvidence, strength: float) -> str:
    return next(word for floor, word in _GRADES if round(strength / evidence.ceiling, 2) >= floor)


def _scale(evidence: TargetEvidence) -> str:
    weak, moderate, strong = (words.number(evidence.ceiling * f, 2) for f in (0.1, 0.3, 0.5))
    held = f" Those marks are lower than usual, as {evidence.target} is mostly one value."
    return (
        f"Strength runs from 0 to 1, like a correlation: from {weak} it is weak, from {moderate} "
        f"moderate and from {strong} strong.{held * (evidence.ceiling < 1)} {_SUPPORT}"
    )


def anchor_of(evidence: TargetEvidence, name: str) -> str:
    """By position, so that no text of the user's becomes part of an id."""
    charted = [profile.association.column for profile in evidence.profiles]
    return f"link-{charted.index(name) + 1}" if name in charted else ""


def _subject(target: str, profile: Profile) -> str:
    if profile.kind == "share":
        return f"The share with {target} = {profile.level}"
    return f"{profile.kind.capitalize()} {target}"


def _contrast(points: list[ProfilePoint], *, ordered: bool) -> tuple[ProfilePoint, ProfilePoint]:
    """The ends of a steady trend, or else the lowest and highest. Small groups are passed over."""
    fewest = min(30, sum(point.n for point in points) / 20)
    solid = [point for point in points if point.n >= fewest]
    points = solid if len(solid) > 1 else points
    low, *_, high = sorted(points, key=lambda point: point.value)
    first, last = sorted((points[0], points[-1]), key=lambda point: point.value)
    steady = ordered and last.value - first.value >= 0.7 * (high.value - low.value)
    return (first, last) if steady else (low, high)


def _medians(target: str, profile: DurationProfile) -> str:
    """Of the groups whose times are the longest and the shortest."""
    name, curves = profile.association.column, profile.curves
    link = profile.association.link
    if len(curves.groups) < 2 or (link and link.rows.table.structure.weights):
        return f"{target} varies with {name}."
    # A median that is not reached lies beyond all that are.
    low, *_, high = sorted(curves.groups, key=lambda c: (np.fmin(c.median[0], inf), c.mean.value))
    subject, values = f"Median {target}", [curve.median[0] for curve in (high, low)]
    if not values[0] > values[1]:
        subject = f"Mean {target} up to {display.horizon_of(curves)}"
        low, *_, high = sorted(curves.groups, key=lambda curve: curve.mean.value)
        values = [curve.mean.value for curve in (high, low)]
    longer, shorter = (words.number(value, 3, spread=values[0] - values[1]) for value in values)
    return (
        f"{subject} is {longer} where {name} is {words.shortened(high.label)}, against {shorter} "
        f"where it is {words.shortened(low.label)}."
    )


def in_units(table: Table, target: str, profile: AnyProfile) -> str:
    """The association as the target in two groups, or in a series as its change."""
    if isinstance(profile, SeriesProfile):
        return profile.effect.sentence
    if isinstance(profile, DurationProfile):
        return _medians(target, profile)
    name, points = profile.association.column, profile.points
    if len(points) < 2:
        return f"{target} varies with {name}."
    low, high = _contrast(points, ordered=table.column(name).type != "category")

    def value(point: ProfilePoint) -> str:
        if profile.kind == "share":
            return words.percent(point.value, 0 if high.value - low.value > 0.05 else 1)
        if table.column(target).type == "date":
            return shown(table.column(target), point.value)
        return words.number(point.value, 3, spread=high.value - low.value)

    bend = " It does not rise or fall steadily." * profile.association.bends
    return (
        f"{_subject(target, profile)} is {value(high)} where {name} is "
        f"{words.shortened(high.label)}, against {value(low)} where it is "
        f"{words.shortened(low.label)}.{bend}"
    )


def _profile_chart(table: Table, target: str, profile: Profile) -> Chart:
    name, points = profile.association.column, profile.points
    if table.column(name).type == "category":
        points = sorted(points, key=lambda point: -point.value)
    labels = tuple(point.label for point in points)
    layers = ranges(labels, *zip(*((p.value, p.low, p.high) for p in points), strict=True))
    scale = "percent" if profile.kind == "share" else axis_of(table.column(target)).scale
    across = Axis(_subject(target, profile), scale)
    caption = f"{words.counted(profile.association.pair.n, 'row')}, with 95% intervals."
    caption += " Not all groups are drawn." * profile.cut
    up = Axis(name, labels=tuple(dict.fromkeys(labels)))
    return Chart(f"{target} by {name}", across, up, layers, caption=caption)


def _charts(evidence: TargetEvidence, profile: AnyProfile) -> list[Block]:
    if isinstance(profile, SeriesProfile):
        return [profile.chart] if profile.chart else []
    if not isinstance(profile, DurationProfile):
        return [_profile_chart(evidence.table, evidence.target, profile)] if profile.points else []
    # Each step of a curve is a row's own time.
    if evidence.request.private or not profile.curves.groups:
        return []
    chart, roles = display.curve_chart(profile.curves), evidence.rows.roles
    bare = " The curves take the rows to be independent and of equal weight."
    return [replace(chart, caption=chart.caption + bare * bool(roles.cluster or roles.weights))]


def _ranking(target: str, found: Sequence[Association]) -> Chart:
    drawn, kinds = found[:_MOST_DRAWN], ("supported", "could be chance")
    names, group = tuple(one.column for one in drawn), [kinds[not one.supported] for one in drawn]
    low, high = zip(*(one.interval for one in drawn), strict=True)
    layers = ranges(names, [one.strength for one in drawn], low, high, group=group)
    caption = "Each column's strength, with a rough 95% interval that is for that column alone."
    caption += f" The first {_MOST_DRAWN} are drawn." * (len(found) > _MOST_DRAWN)
    across, legend = Axis("Strength", zero=True), Axis(labels=kinds)
    return Chart(f"What goes with {target}", across, Axis(labels=names), layers, legend, caption)


def _grid(evidence: TargetEvidence, found: Sequence[Association]) -> Grid:
    def verdict(one: Association) -> str:
        if doubt := evidence.doubts.get(one.column):
            fate = doubt.held.fate
            return "no, but masked" if fate == "masked" else f"yes, but {fate}"
        return "yes" if one.supported else "in doubt" if one.in_doubt else "no"

    rows = tuple(
        (
            one.column,
            cells.correlation(one.strength),
            cells.interval(*map(cells.correlation, one.interval)),
            cells.p_value(one.p_adjusted),
            verdict(one),
            cells.count(one.pair.n),
        )
        for one in found
    )
    headers = ("column", "strength", "95% CI", "adjusted p", "supported", "rows")
    return Grid(headers, rows, links=tuple(anchor_of(evidence, o.column) for o in found))


def _cards(evidence: TargetEvidence) -> list[Block]:
    table, target, cards = evidence.table, evidence.target, list[Block]()
    for profile in evidence.profiles:
        one = profile.association
        content: list[Block] = [Text(in_units(table, target, profile))]
        content += _charts(evidence, profile)
        tag = f"{grade(evidence, one.strength)}, {words.correlation(one.strength)}"
        if doubt := evidence.doubts.get(one.column):
            content.append(Text(f"But it {doubt.clause}.", link=evidence.doubt_anchor(one.column)))
        cards.append(
            Section(one.column, tuple(content), "card", anchor_of(evidence, one.column), tag)
        )
    looks = evidence.doubts.items()
    return cards + [look.card(name, evidence.doubt_anchor(name)) for name, look in looks]


def section(evidence: TargetEvidence) -> Section:
    found, blocks, more = evidence.associations, list[Block](), list[Block]()
    if found:
        blocks.append(_grid(evidence, found[:_MOST_LISTED]))
        if rest := found[_MOST_LISTED:]:
            title = words.counted(len(rest), "more column")
            blocks.append(Section(title, (_grid(evidence, rest),), "folded", page_only=True))
        more += [Text(_scale(evidence), "muted"), _ranking(evidence.target, found)]
    else:
        blocks.append(Text("No other column could be tested."))
    if evidence.leaks:
        more.append(Section("", tuple(evidence.leaks), anchor=LEAKS))
    if evidence.set_aside:
        grid = Grid(("column", "why"), tuple(evidence.set_aside.items()))
        title = f"{words.counted(len(evidence.set_aside), 'column')} set aside"
        more.append(Section(title, (grid,), "folded", SET_ASIDE))
    if evidence.profiles:
        more.append(Section("", tuple(_cards(evidence)), "gallery"))
        more.append(Text(evidence.searched, "muted"))
    blocks.append(Section("", tuple(more), page_only=True))
    return Section("Associations", tuple(blocks), anchor="associations")
