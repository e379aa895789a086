"""The charts of a trend: the series, its groups, its seasons and the waterfall of a change."""

import numpy as np

from statwright.analysis.trend.change_text import stretch_name
from statwright.analysis.trend.contributions import GroupLines
from statwright.analysis.trend.facts import TrendFacts
from statwright.analysis.trend.pattern import Season
from statwright.core import words
from statwright.core.charts import Axis, Chart, Layer
from statwright.methods.series import text
from statwright.methods.series.drawing import line_of, marks_at, visible_places
from statwright.methods.series.series import TimeSeries

_MOST_STEPS = 10


def series_chart(facts: TrendFacts) -> Chart:
    series, pattern, schedule = facts.series, facts.pattern, facts.series.schedule
    layers, keys = [*line_of(series, series.whole_values)], []
    if pattern is not None and not pattern.is_constant:
        drawn = visible_places(pattern.trend)
        layers.append(
            Layer("line", schedule.positions[drawn], pattern.trend[drawn], tone="ink", opacity=0.7)
        )
        keys.append("The dark line is the trend.")
        if starts := [schedule.positions[one.place] for one in pattern.breaks]:
            layers.append(Layer("rule", starts, tone="ink", dashed=True, opacity=0.6))
            keys.append("A dashed line marks a break.")
        if unusual := [one.place for one in pattern.unusual]:
            layers.append(marks_at(series, series.values, unusual, "accent", "unusual"))
            keys.append("Orange points are unusual.")
    if partial := np.flatnonzero(~series.is_whole & (series.counts > 0)).tolist():
        layers.append(marks_at(series, series.values, partial, "muted", "incomplete"))
        keys.append(f"A grey point is an incomplete {schedule.noun}.")
    title = f"{text.opening(series)} by {schedule.noun}"
    return Chart(
        title, schedule.axis, text.value_axis(series), tuple(layers), caption=" ".join(keys)
    )


def groups_chart(series: TimeSeries, lines: GroupLines) -> Chart:
    by, whole = series.grouping.name or "", np.where(series.is_whole, lines.values, np.nan)
    drawn = [visible_places(row, 400) for row in whole]
    x = np.concatenate([series.schedule.positions[own] for own in drawn])
    y = np.concatenate([row[own] for row, own in zip(whole, drawn, strict=True)])
    groups = [group for group, own in zip(lines.groups, drawn, strict=True) for _ in own]
    caption = f"Whole {series.schedule.noun}s only."
    if lines.n_groups > len(lines.groups):
        caption += f" These are the {len(lines.groups)} largest of {lines.n_groups:,} groups."
    axes = series.schedule.axis, text.value_axis(series)
    layer, legend = Layer("line", x, y, group=groups), Axis(by, labels=lines.groups)
    return Chart(f"{text.opening(series)} by {by}", *axes, (layer,), legend, caption)


def season_chart(series: TimeSeries, season: Season) -> Chart:
    """Many phases are numbered, since their names would not fit."""
    is_relative = series.is_an_amount and not series.measure.is_share and season.level > 0
    heights = season.shares if is_relative else season.effects
    y = Axis(
        "Against the average",
        "percent" if is_relative or series.measure.is_share else "linear",
        zero=True,
    )
    title, count = (
        f"The season within a {text.cycle_name(series, season.cycle)}",
        len(season.phases),
    )
    if count > 12:
        layer = Layer("line", range(1, count + 1), heights, text=season.phases)
        return Chart(title, Axis(words.capital(series.schedule.noun), "whole"), y, (layer,))
    labels = tuple(
        name[:3] if name.isalpha() else name.removeprefix("place ") for name in season.phases
    )
    return Chart(title, Axis(labels=labels), y, (Layer("bar", labels, heights),))


def waterfall(facts: TrendFacts) -> Chart | None:
    """From the earlier figure to the later. For a mean, the groups' bars are their rate effects."""
    series, change, found = facts.series, facts.latest, facts.contributions
    if change is None or found is None:
        return None
    sizes = found.changes if found.rate is None else found.rate
    order = np.argsort(-np.abs(sizes), kind="stable")
    shown = order[: _MOST_STEPS - (len(order) > _MOST_STEPS)]
    steps = [
        (found.groups[at], sizes[at]) for at in shown[np.argsort(-sizes[shown], kind="stable")]
    ]
    if len(rest := order[len(shown) :]):
        steps.append((f"({len(rest):,} others)", sizes[rest].sum()))
    if split := found.mix_and_rate:
        steps.append(("(shift in the mix)", split[0]))
    names, moves = zip(*steps, strict=True)
    ends = change.earlier.value + np.cumsum([0, *moves])
    # Spaces keep a period's name apart from any group's.
    periods = [f"{stretch_name(series, one)} " for one in (change.earlier, change.later)]
    labels = (periods[0], *names, periods[1])
    ways = ["Rise" if move >= 0 else "Fall" for move in moves]
    tips = [f"{name}: {text.amount(series, move)}" for name, move in steps]
    totals = [text.amount(series, end, change.change) for end in ends[[0, -1]]]
    layers = (
        Layer("bar", ends[:-1], names, ends[1:], group=ways, text=tips),
        Layer("rule", ends[[0, -1]], tone="muted", dashed=True),
        Layer("point", ends[[0, -1]], periods, tone="ink", opacity=1),
        Layer("label", ends[[0, -1]], periods, text=totals, tone="ink"),
    )
    title = f"The change in {text.subject(series)}, by {series.grouping.name}"
    caption = "Each bar starts where the one above ends."
    legend = Axis(labels=("Rise", "Fall"))
    return Chart(title, text.value_axis(series), Axis(labels=labels), layers, legend, caption)
