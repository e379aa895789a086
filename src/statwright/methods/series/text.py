"""How a series reads in a result, and what a reader should know of how it was made."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from statwright.core import cells, words
from statwright.core.blocks import Text
from statwright.core.calendar_names import WEEKDAY_LABELS
from statwright.core.charts import Axis
from statwright.core.findings import Finding
from statwright.core.spelling import option
from statwright.methods.series.series import TimeSeries
from statwright.numerics.arrays import Floats

_BARS = "▁▂▃▄▅▆▇█"
_WIDEST_SKETCH = 72


def subject(series: TimeSeries) -> str:
    """The measure as the subject of a sentence."""
    measure = series.measure
    counted = "rows" if measure.name is None else f"rows with {measure.name}"
    if measure.event is not None:
        counted = f"rows with {measure.name} = {measure.event}"
    if measure.per is not None:
        top = counted if measure.top != measure.name or measure.name is None else measure.name
        return f"the ratio of {top} to {measure.per}"
    if measure.is_share:
        return f"the share of {counted}"
    if measure.statistic == "count" or measure.event is not None:
        return f"the number of {counted}"
    if series.counts.max() <= 1:
        return (
            f"the value of {measure.name}" if str(measure.name)[:1].isdigit() else str(measure.name)
        )
    if str(measure.name).lower().startswith(("total", "mean", "average")):
        return f"the {measure.statistic} of {measure.name}"
    return f"{'total' if measure.adds_up else 'mean'} {measure.name}"


def opening(series: TimeSeries) -> str:
    """The same at the start of one. A column's name keeps its case."""
    text = subject(series)
    return text if text == series.measure.name else words.capital(text)


def amount(series: TimeSeries, value: float, spread: float | None = None) -> str:
    is_duration = series.measure.is_duration
    return words.duration(value, 0) if is_duration else str(cell(series, value, spread))


def cell(series: TimeSeries, value: float | None, spread: float | None = None) -> cells.Number:
    if series.measure.is_share:
        return cells.percent(value, 2)
    return cells.number(value, spread=abs(spread) if spread else None)


def difference(series: TimeSeries, value: float, digits: int = 4) -> str:
    """The size of a change. That of a share is in percentage points."""
    if series.measure.is_share:
        size = words.number(100 * abs(value), 3 if abs(value) >= 0.01 else 2)
        return f"{size} percentage {'point' if size == '1' else 'points'}"
    return words.number(abs(value), digits)


def cycle_name(series: TimeSeries, cycle: float) -> str:
    schedule = series.schedule
    if cycle == schedule.in_a_year:
        return "year"
    is_week = schedule.period == "day" and cycle == len(series.spacing.weekdays)
    return "week" if is_week else f"cycle of {words.counted(cycle, schedule.noun)}"


def value_axis(series: TimeSeries) -> Axis:
    title, unit = opening(series).removeprefix("The "), series.measure.unit
    scale: Any = "percent" if series.measure.is_share else "linear"
    return Axis(f"{title} ({unit})" if unit else title, scale)


def sketch(values: Floats) -> list[Text]:
    """The series as a line of bars, for the terminal.

    >>> sketch(np.array([1, 2, np.nan, 8, 4, 3]))[0].text
    '▁▂ █▄▃'
    """
    parts = np.array_split(values, min(len(values), _WIDEST_SKETCH))
    means = np.array(
        [own[~np.isnan(own)].mean() if not np.isnan(own).all() else np.nan for own in parts]
    )
    known = means[~np.isnan(means)]
    if len(known) < 5 or not np.ptp(known):
        return []
    heights = (means - known.min()) / np.ptp(known) * (len(_BARS) - 1)
    return [Text("".join(" " if np.isnan(h) else _BARS[round(h)] for h in heights), "sketch")]


def series_values(series: TimeSeries) -> dict[str, Any]:
    schedule, measure = series.schedule, series.measure
    summary = "ratio" if measure.per else measure.statistic
    named = {"measure": measure.name, "time": schedule.time, "every": schedule.period}
    return named | {"summary": summary, "n_periods": len(schedule)} | series.used.values


def group_fields(series: TimeSeries, group: str) -> dict[str, str | None]:
    """What names a group in a row of a result. Rows that are in no group have no parts."""
    grouping = series.grouping
    blank = dict.fromkeys(f"by_{name}" for name in grouping.names if grouping.parts)
    return {"group": group, **blank, **grouping.fields(group)}


def making_note(series: TimeSeries) -> str:
    """Which rows made which periods, and the options that would make others."""
    schedule, measure, request = series.schedule, series.measure, series.request
    span = f"{schedule.name(0)} to {schedule.name(len(schedule) - 1)}"
    note = f"The series has {words.counted(len(schedule), schedule.noun)}, from {span}"
    if schedule.stride > 1:
        note += f", one every {schedule.stride} {schedule.period}s"
    if series.counts.max() > 1:
        note += f", made from {words.counted(series.counts.sum(), 'row')}"
    note += f", by {words.listing(series.ticks.given)}."
    if schedule.period == "day" and len(days := series.spacing.weekdays) < 7:
        closed = (name for at, name in enumerate(WEEKDAY_LABELS) if at not in days)
        note += f" No row falls on a {words.listing(closed, last='or')}, so those days are skipped."
    if measure.weights:
        note += f" Rows are weighted by {measure.weights}."
    is_plain = measure.name is not None and measure.top == measure.name and measure.per is None
    if request.statistic is None and series.counts.max() > 1 and is_plain:
        done, other = ("added up", "mean") if measure.adds_up else ("averaged", "sum")
        said = f" Rows are {done}; {option('statistic', other)} gives their {other}."
        note += said * (not series.may_be_a_flow)
    if request.every is None and series.ticks.period is None and not schedule.is_native:
        note += f" {option('every')} sets another period."
    return note


def series_findings(series: TimeSeries) -> Iterator[Finding]:
    yield from series.used.findings
    yield from doubted_sum(series)
    yield from _strays(series)
    yield from _empty_periods(series)


def doubted_sum(series: TimeSeries) -> Iterator[Finding]:
    if series.may_be_a_flow:
        name = str(series.measure.name)
        message = (
            f"{name} is averaged, since it may be a rate, a level or a stock. If it adds up, "
            f"as sales do, give {option('statistic', 'sum')}."
        )
        yield Finding("level_or_flow", "caution", message, (name,))


def panel_findings(series: TimeSeries, fitted: str) -> Iterator[Finding]:
    """What a panel's gaps, and its series that come and go, do to what is ``fitted`` to it."""
    if (panel := series.panel) is None:
        return
    if count := int(panel.gaps.sum()):
        names = panel.named(np.asarray(panel.gaps.any(axis=1)))
        message = (
            f"{words.listing(names, most=4)} {words.agree(len(names), 'lacks', 'lack')} "
            f"{words.counted(count, 'value')}. For the {fitted}, a gap is estimated from the "
            "nearest value of its own series and from how the others moved."
        )
        matters = panel.gaps[:, -1].sum() > 0.1 * panel.is_due[:, -1].sum()
        yield Finding(
            "empty_periods", "caution" if matters else "note", message, panel.within, count
        )
    if names := panel.named(np.asarray(panel.is_due.any(axis=1) & ~panel.is_due.all(axis=1))):
        verb = words.agree(len(names), "begins late or ends", "begin late or end")
        message = (
            f"{words.listing(names, most=4)} {verb} early, so the {fitted} also reflects which "
            "series are counted."
        )
        yield Finding("unequal_periods", "caution", message, panel.within, len(names))


def partial_periods(series: TimeSeries) -> str:
    """Which periods are not whole, and why, or nothing if all are."""
    schedule, spacing, (early, late) = series.schedule, series.spacing, series.cut_short

    def end(at: int, covered: int) -> tuple[str, str]:
        tick = series.totals.keys[at]
        word = "during" if covered != tick else "on" if spacing.grain == "day" else "with"
        name = "that day" if schedule.period == "day" else schedule.name(at)
        return f"{word} {schedule.tick_name(tick)}", name

    said = []
    if early.any():
        said.append("The table begins {}, so {} is incomplete.".format(*end(0, spacing.first)))
    if late.any():
        said.append("The table ends {}, so {} is unfinished.".format(*end(-1, spacing.last)))
    if holed := np.flatnonzero(series.has_holes).tolist():
        verb = words.agree(len(holed), "lacks some of its", "lack some of their")
        said.append(f"{words.capital(_listed(series, holed))} {verb} {spacing.grain}s.")
    return " ".join(said)


def _listed(series: TimeSeries, places: Sequence[int]) -> str:
    names = [series.schedule.name(at) for at in places[:5]]
    return words.listing(names + [""] * (len(places) - len(names)), most=4)


def _strays(series: TimeSeries) -> Iterator[Finding]:
    if len(ticks := series.strays.keys):
        count = int(series.strays.sums[0].sum())
        dates = words.listing(map(words.iso_date, ticks.tolist()), most=3)
        message = (
            f"Left out {words.counted(count, 'row')} dated {dates}, far from all the others. "
            f"Check {words.agree(len(ticks), 'that date', 'those dates')}."
        )
        yield Finding("stray_dates", "caution", message, series.ticks.given, count)


def _empty_periods(series: TimeSeries) -> Iterator[Finding]:
    noun, columns = series.schedule.noun, series.ticks.given
    if empty := np.flatnonzero(series.counts == 0).tolist():
        taken, other = ("zero", "missing") if series.empty_is_zero else ("missing", "zero")
        lack = words.agree(len(empty), "has no value, and is", "have no value, and are")
        message = f"{words.counted(len(empty), noun)} {lack} taken as {taken}: "
        message += f"{_listed(series, empty)}."
        if series.measure.adds_up and series.request.empty is None:
            meaning = "nothing happened then" if other == "zero" else "rows were lost"
            message += f" If {meaning}, give {option('empty', other)}."
        is_plain = series.empty_is_zero or series.request.empty is not None
        yield Finding(
            "empty_periods", "note" if is_plain else "caution", message, columns, len(empty)
        )
    if count := series.n_absent_days:
        lack = words.agree(count, "has no value, and adds", "have no value, and add")
        message = f"{words.counted(count, 'day')} {lack} nothing to a {noun}'s total."
        yield Finding("empty_periods", "note", message, columns, count)


def thin_end(series: TimeSeries) -> str:
    schedule, counts = series.schedule, series.counts
    return (
        f"{words.capital(schedule.name(-1))} has {words.counted(counts[-1], 'row')}, against "
        f"{counts[-2]:,.0f} in the {schedule.noun} before, so it may be unfinished."
    )
