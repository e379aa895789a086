"""Survival curves as rows, sentences, findings and a chart."""

from collections.abc import Iterator, Sequence
from math import isnan

from statwright.charting.common import MOST_COLOURS, pluck
from statwright.core import cells, words
from statwright.core.charts import Axis, Chart, Layer
from statwright.core.findings import Finding
from statwright.core.rows import Record, Row
from statwright.methods.survival.curves import Curves, SurvivalCurve

_MOST_BANDS = 4
_OPENING = {"time": 0.0, "survival": 1.0, "conf_low": 1.0, "conf_high": 1.0}


def _mean_and_limits(curve: SurvivalCurve, level: float) -> tuple[float, float, float]:
    """No time is negative."""
    low, high = curve.mean.interval(level)
    return curve.mean.value, 0.0 if low < 0 else low, high


def figures_of(curve: SurvivalCurve, level: float) -> Record:
    """A curve's fields in a table of groups."""
    mean = *_mean_and_limits(curve, level), curve.mean.std_error
    return {
        "n_events": curve.n_events,
        **dict(zip(("median", "median_low", "median_high"), curve.median, strict=True)),
        **{
            f"restricted_mean{end}": value
            for end, value in zip(("", "_low", "_high", "_std_error"), mean, strict=True)
        },
    }


def rows_of(curves: Curves, part: str) -> list[Record]:
    """The "steps" of every curve, or its readings "at" some times."""
    return [
        ({"group": curve.label} if curves.by else {}) | dict(row)
        for curve in curves.groups
        for row in getattr(curve, part)
    ]


def median_cell(value: float) -> cells.Cell:
    return "not reached" if isnan(value) else cells.number(value)


def median_interval(curve: SurvivalCurve) -> cells.Cell:
    _, low, high = curve.median
    if isnan(high) and not isnan(low):
        return cells.joined("{} or more", cells.number(low))
    return cells.interval(cells.number(low), cells.number(high))


def shown_figures(curve: SurvivalCurve, level: float) -> Record:
    """Its cells under the headings of ``headings``."""
    spread = curve.mean.std_error
    mean = [cells.number(v, 3, spread=spread) for v in _mean_and_limits(curve, level)]
    return {
        "group": curve.label,
        "n": curve.n,
        "n_events": curve.n_events,
        "median": median_cell(curve.median[0]),
        "median_interval": median_interval(curve),
        "mean": mean[0],
        "mean_interval": cells.interval(*mean[1:]),
    }


def headings(curves: Curves) -> dict[str, str]:
    interval = words.confidence(curves.level)
    return {
        "n_events": "events",
        "median": "median",
        "median_interval": interval,
        "mean": f"mean up to {horizon_of(curves)}",
        "mean_interval": interval,
    }


def horizon_of(curves: Curves) -> str:
    return f"{words.number(curves.horizon, 6)} {curves.column.unit or ''}".strip()


def group_name(curves: Curves, curve: SurvivalCurve) -> str:
    """A label that means nothing alone, such as 1 or yes, gets its column's name."""
    bare = len(curve.label) < 2 or not any(map(str.isalpha, curve.label))
    bare |= curve.label.casefold() in ("yes", "no", "true", "false")
    return f"{curves.by} = " * bare + words.shortened(curve.label, 40)


def medians(curves: Curves) -> str:
    """The sentence on the median of each of a few curves, or on the extremes of many."""
    name, groups = curves.column.name, curves.groups
    reached = sorted((c for c in groups if not isnan(c.median[0])), key=lambda c: c.median[0])
    if not reached:
        where = " in any group" * bool(curves.by)
        return f"Survival stays above 50%, so median {name} is not reached{where}."
    if not curves.by:
        interval = f" ({words.confidence(curves.level)} {median_interval(groups[0])})"
        _, low, high = groups[0].median
        if isnan(high):
            sure = words.percent(curves.level, 0)
            interval = f" (its {sure} CI starts at {words.number(low)}, and has no upper end)"
        is_bounded = not isnan(low)
        return f"Median {name} is {words.number(groups[0].median[0])}{interval * is_bounded}."
    shown = groups if len(groups) <= 3 else [reached[0], *reached[1:][-1:]]
    each = [f"{median_cell(one.median[0])} for {group_name(curves, one)}" for one in shown]
    if len(groups) <= 3:
        return f"Median {name} is {words.listing(each)}."
    rest = len(groups) - len(reached)
    unreached = f", and is not reached in {words.counted(rest, 'group')}" * bool(rest)
    return f"Median {name} {'runs from' if each[1:] else 'is'} {' to '.join(each)}{unreached}."


def curve_findings(curves: Curves) -> Iterator[Finding]:
    follow_up, by = curves.follow_up, tuple(filter(None, [curves.by]))
    if idle := [group_name(curves, one) for one in curves.groups if not one.n_events]:
        message = (
            f"There is no event for {words.listing(idle, last='or')}. Such a curve stays at 100% "
            "and shows no uncertainty, though events may only be too rare to have been seen. "
            "Its mean has no interval, and it has no hazard ratio."
        )
        yield Finding("no_events", "caution", message, (follow_up.status, *by), len(idle))
    if early := [one for one in curves.groups if one.falls_early]:
        whose = f" for {words.listing(group_name(curves, one) for one in early)}" if by else ""
        message = (
            f"The curve{whose} falls to 0 while so few have entered that they all have the event, "
            "so it says nothing of those who enter later, nor do its median and mean. Keep the "
            f"rows that are watched past a later {follow_up.duration}, and start them no earlier."
        )
        yield Finding("early_zero", "problem", message, (*follow_up.columns, *by))


def method_note(curves: Curves) -> str:
    late = curves.follow_up.start
    errors = "jackknife errors" if curves.roles.design else "Greenwood's errors"
    return (
        f"Kaplan–Meier, with {errors} and intervals on the log scale. It takes censoring "
        "to say nothing of when the event would have come."
    ) + f" A row is at risk only after its {late}." * bool(late)


def allowed_for(curves: Curves) -> str:
    """A sentence to append, if the curves have weights or clusters."""
    roles, curve = curves.roles, "curves are" if curves.by else "curve is"
    weighted = [f"the {curve} weighted by {roles.weights}"] * bool(roles.weights)
    clustered = [f"the intervals allow for rows with the same {roles.cluster}"] * bool(
        roles.cluster
    )
    said = ", and ".join([*weighted, *clustered])
    return f" {said[:1].upper()}{said[1:]}." * bool(said)


def drawn_curves(curves: Curves) -> list[SurvivalCurve]:
    largest = sorted(curves.groups, key=lambda curve: -curve.n)[:MOST_COLOURS]
    return sorted(largest, key=lambda curve: curve.code)


def curve_chart(curves: Curves) -> Chart:
    drawn, by = drawn_curves(curves), curves.by

    def labelled(rows: Sequence[Sequence[Row]]) -> tuple[list[Row], list[str] | None]:
        labels = [curve.label for curve, own in zip(drawn, rows, strict=True) for _ in own]
        return [row for own in rows for row in own], labels if by else None

    rows, group = labelled([[_OPENING, *curve.steps] for curve in drawn])
    times, layers = pluck(rows, "time"), []
    if banded := len(drawn) <= _MOST_BANDS:
        low, high = (
            [0 if isnan(v) else v for v in pluck(rows, k)] for k in ("conf_low", "conf_high")
        )
        layers.append(Layer("band", times, low, y2=high, group=group))
    layers.append(Layer("step", times, pluck(rows, "survival"), group=group))
    censored = [[row for row in one.steps if row["n_censored"] and one.is_whole] for one in drawn]
    rows, group = labelled(censored)
    if rows:
        places = pluck(rows, "time"), pluck(rows, "survival")
        layers.append(Layer("text", *places, group=group, text=["+"] * len(rows)))
    ticks, group = labelled([curve.at_ticks for curve in drawn])
    at_risk = [f"{row['n_at_risk']:,}" for row in ticks]
    lines = [line for line, curve in enumerate(drawn, 1) for _ in curve.at_ticks]
    layers.append(Layer("footing", [0], [0], text=["At risk"], tone="ink"))
    layers.append(Layer("footing", pluck(ticks, "time"), lines, group=group, text=at_risk))
    caption = (
        f"The share that has not yet had the event, {curves.follow_up.status} = "
        f"{curves.follow_up.event}{f', with its {words.confidence(curves.level)}' * banded}."
        f"{' A + marks censored rows.' * bool(rows)}"
    )
    if len(drawn) < len(curves.groups):
        sizes = (curve.n for curve in curves.groups)
        caption += f" The chart has {words.largest_of(sizes, len(drawn))}."
    across = Axis(curves.column.heading, limits=(0, max(times) or 1))
    return Chart(
        f"Survival by {by}" if by else "Survival",
        across,
        Axis("Survival", "percent", limits=(0, 1)),
        tuple(layers),
        Axis(by, labels=tuple(curve.label for curve in drawn)) if by else Axis(),
        caption,
    )
