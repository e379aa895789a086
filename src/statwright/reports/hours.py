"""A daily round, which a series hides since it goes by days at the finest."""

from functools import partial

import numpy as np

from statwright.core import words
from statwright.core.blocks import Section, Text
from statwright.core.charts import Axis, Chart, Layer
from statwright.methods.structure.glimpse import Glimpse, RowGroups
from statwright.numerics.arrays import Floats
from statwright.numerics.association import rough_tail
from statwright.reports.privacy import FEWEST_SHOWN
from statwright.reports.profile_text import with_unit
from statwright.reports.records import point
from statwright.reports.rows import ReportRows
from statwright.table.table import Table

_ANCHOR, _FEWEST_HOURS, _CLEAR, _MOST_READ = "by-the-hour", 8, 0.0001, 200_000
# The hours' share of the variance that is worth telling, with a test and without.
_IF_CLEAR, _IF_SHORT = 0.015, 0.1


def by_the_hour(table: Table, rows: ReportRows, name: str) -> tuple[list[Text], list[Section]]:
    seen, clock = rows.found.glimpse, rows.clock
    if not (clock and clock.scale == "days" and {name, *clock.columns} <= {*seen.columns}):
        return [], []
    if (column := seen.columns[name]).type != "number" or rows.roles.weights:
        return [], []
    names, moments = [name, *clock.columns], clock.read([seen.series[n] for n in clock.columns])
    if seen.n < table.n <= _MOST_READ and len(np.unique(_hours(moments))) > _FEWEST_HOURS:
        cases = table.cases(np.arange(table.n), names)
        seen = Glimpse(seen.columns, dict(zip(names, cases.iter_columns(), strict=True)), table.n)
        moments = clock.read([seen.series[n] for n in clock.columns])
    hours = RowGroups.of(np.where(np.isnan(seen.cells(name)), np.nan, _hours(moments)))
    if hours.count < _FEWEST_HOURS:
        return [], []
    # Of a day or two, the hours are the series' own course, which needs no test.
    is_short = bool(rows.roles.time and np.nanmax(moments) - np.nanmin(moments) < 3)
    is_short &= not rows.request.private
    solid = is_short | (hours.sizes >= max(FEWEST_SHOWN, np.median(hours.sizes) / 5))
    share = 1 - np.nanvar(hours.centred(seen.standard_scores(name)))
    is_clear = share > _IF_CLEAR and rough_tail(hours.n * share, hours.count - 1) < _CLEAR
    if solid.sum() < _FEWEST_HOURS or not (share > _IF_SHORT if is_short else is_clear):
        return [], []
    times, means = hours.values[solid], hours.means(seen.cells(name))[solid]
    is_flag = seen.grouping(name).values.tolist() == [0, 1]
    figure = words.percent if is_flag else partial(with_unit, column, spread=np.ptp(means))
    high, low = (
        f"{times[at]:.0f}:00 (about {figure(means[at])})" for at in (means.argmax(), means.argmin())
    )
    if (count := int(np.sum(means == means.min()))) > 2:
        low = f"{figure(means.min())} for {count} of the hours"
    else:
        low = f"lowest around {low}"
    said = f"Within a day, {name} is highest around {high}, and {low}."
    caption = f"Each mean is from a random sample of {seen.n:,} rows. " * (seen.n < seen.n_cases)
    caption += "Hours with few rows are left out." * (not solid.all())
    axes = Axis("Hour of the day", "whole"), Axis(f"Mean {name}")
    layers = Layer("line", times, means), Layer("point", times, means)
    chart = Chart(f"{name} by the hour", *axes, layers, caption=caption.strip())
    section = Section("By the hour", (chart,), anchor=_ANCHOR, page_only=True)
    return [point(said, _ANCHOR)], [section]


def _hours(days: Floats) -> Floats:
    return np.floor(days % 1 * 24 + 1e-6)
