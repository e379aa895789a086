"""Line charts: a column's values, means or totals along another column, or along the rows."""

import numpy as np

from statwright.charting.common import Drawing, axis_of, grouped, pluck, shown
from statwright.charting.histogram import bin_labels, choose_bins
from statwright.charting.labels import Statistic
from statwright.core import words
from statwright.core.charts import Axis, Layer
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.rows import Row
from statwright.core.spelling import option
from statwright.numerics.arrays import Floats
from statwright.numerics.joint import Trace, TraceOf
from statwright.table.table import Table

MOST_MARKED, _MOST_STRETCHES = 60, 600
BAND = "The band runs from the least value to the greatest."


@frozen
class _LinePlaces:
    """Rows from each of the ``starts`` to the next are drawn ``at`` one place."""

    starts: Floats
    at: Floats
    in_words: str
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, table: Table, x: str | None, *, for_totals: bool) -> "_LinePlaces":
        tally, along = None if x is None else table.tally(x), x or "the rows"
        if (table.n if tally is None else len(tally)) <= _MOST_STRETCHES:
            at = np.arange(1.0, table.n + 1) if tally is None else tally.loaded().values
            return cls(at, at, f"at each value of {along}")
        if x and tally is not None and for_totals:
            # Stretches that held two days and three by turns would make a total zigzag.
            bins = choose_bins(table.column(x), tally, None, _MOST_STRETCHES)
            second = bin_labels(table.column(x), bins)[:2][-1]
            note = f"One stretch is {second}. The rows may cover only a part of the first and last."
            where = f"in each of {len(bins):,} stretches of {along}"
            return cls(bins.edges[:-1], bins.centres, where, (note,))
        first, last = (1.0, table.n) if tally is None else (tally.low, tally.high)
        starts, width = np.linspace(first, last, _MOST_STRETCHES, endpoint=False, retstep=True)
        return cls(starts, starts + width / 2, f"in each of {len(starts)} stretches of {along}")


def line(
    table: Table, x: str | None, y: str, by: str | None = None, statistic: Statistic = "mean"
) -> Drawing:
    """The mean or sum of y at each x, or along the rows; over stretches of x if there are many."""
    column, is_sum = table.column(y), statistic == "sum"
    if is_sum and (x is None or column.type == "date"):
        raise StatwrightError(
            f"{option('statistic', 'sum')} needs a column for x, and then a number to add up."
        )
    places = _LinePlaces.of(table, x, for_totals=is_sum)
    traces = grouped(table, TraceOf(x, y, places.starts), by, with_others=True)

    def heights(trace: Trace) -> Floats:
        filled = trace.n > 0
        return trace.total[filled] / (1 if is_sum else trace.n[filled])

    rows: list[Row] = []
    for label, trace in traces.parts.items():
        i = np.flatnonzero(trace.n)
        figures = {statistic: heights(trace), "min": trace.low[i], "max": trace.high[i]}
        rows += traces.rows(label, x=places.at[i], n=trace.n[i].astype(np.int64), **figures)
    layers, notes = [traces.layer("line", rows, "x", statistic)], traces.notes + places.notes
    known = traces.known.values()
    is_mean = not is_sum and any(trace.n.max() > 1 for trace in known)
    if is_mean and by is None:
        layers.insert(0, Layer("area", pluck(rows, "x"), pluck(rows, "min"), y2=pluck(rows, "max")))
        notes += (BAND,)
    if len(rows) <= MOST_MARKED:
        layers.append(traces.layer("point", rows, "x", statistic, opacity=1))
    every, along = np.concatenate(list(map(heights, known))), x or "row"

    def span(own: Floats) -> str:
        low, high = (shown(column, end, np.ptp(every)) for end in (own.min(), own.max()))
        return f"between {low} and {high}"

    up, subject, clause = axis_of(column), y, y if traces.n_left_out else f"along {along}, {y}"
    if kind := "total" if is_sum else "mean" * is_mean:
        subject, clause = f"{words.capital(kind)} {y}", f"{kind} {y} {places.in_words}"
        up = Axis(subject, up.scale)
    caption = traces.scoped(f"{clause} lies {span(every)}.")
    lines = {label: heights(own) for label, own in traces.known.items() if own.n.any()}
    levels = {label: float(f"{own.mean():.12g}") for label, own in lines.items()}
    if len({*levels.values()}) > 1:
        top, bottom = (
            f"{words.level_named(by, label)} ({span(lines[label])})"
            for label in (max(levels, key=levels.__getitem__), min(levels, key=levels.__getitem__))
        )
        lead = "On average" if traces.n_left_out else f"By {by}, on average"
        caption += f" {lead} the line is highest for {top} and lowest for {bottom}."
    key = (f"The line is the {clause}.",) * bool(kind)
    across = axis_of(table.column(x), whole=table.tally(x).is_whole) if x else Axis("Row", "whole")
    chart = traces.chart(f"{subject} over {along}", across, up, caption, *layers)
    averages = [{"group": label, "mean": float(own.mean())} for label, own in lines.items()]
    return Drawing(chart, {"points": rows, **({"lines": averages} if by else {})}, notes, key)
