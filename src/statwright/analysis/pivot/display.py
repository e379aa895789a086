"""The grid and the chart of a pivot table."""

from collections.abc import Callable, Iterator
from typing import Literal

import numpy as np

from statwright.analysis.pivot.facts import PivotTable
from statwright.analysis.pivot.text import subject
from statwright.core import cells, words
from statwright.core.blocks import Block, Grid
from statwright.core.charts import Axis, Chart, Layer
from statwright.numerics.arrays import Floats
from statwright.table.table import Table

Shown = Literal["values", "share", "row-share", "column-share", "growth"]
_MOST_BARS, _MOST_LINES = 30, 8
_HEADINGS = {
    "share": "share of the total",
    "row-share": "share of each row",
    "column-share": "share of each column",
    "growth": "growth on the period before",
}


def _marked(pivot: PivotTable, labels: tuple[str, ...], *, is_time: bool) -> tuple[str, ...]:
    is_part = is_time and pivot.periods and labels[0] in pivot.periods.part
    return (f"{labels[0]} (part)",) if is_part else labels


def grid(
    table: Table,
    pivot: PivotTable,
    views: dict[str, Floats],
    show: Shown,
    format_of: Callable[[float], cells.Number],
) -> Grid:
    """Beside the figures stand the rows' shares, and the growth of the totals along a time."""
    request, across = pivot.request, pivot.time_runs_across
    total = "Total" if pivot.statistic in ("sum", "count") and pivot.measure.adds_up else "All"
    stubs = tuple(map(table.label, request.rows)) or ("",)
    heads = [_marked(pivot, own, is_time=across) for own in pivot.column_labels if own]
    cell = format_of if show == "values" else cells.share
    shown = views[show] if heads else views[show][:, -1:]
    columns = [[cell(value) for value in column] for column in shown.T]
    headers = [
        *(own[-1] for own in heads),
        total if heads else _HEADINGS.get(show, pivot.statistic),
    ]
    extras = {"share": pivot.has_shares and request.rows, "growth": pivot.periods and not across}
    for name in (name for name, wanted in extras.items() if wanted and show == "values"):
        headers.append(name)
        columns.append([cells.share(value) for value in views[name][:, -1]])
    padding = ("",) * (len(stubs) - 1)
    names = [_marked(pivot, own, is_time=not across) for own in pivot.row_labels if own]
    lines = list(zip(*columns, strict=True))[-len(names) - 1 :]
    rows = [(*own, *line) for own, line in zip([*names, (total, *padding)], lines, strict=True)]
    if across and show == "values" and not np.isnan(views["growth"][-1]).all():
        blanks = ("",) * (len(headers) - len(heads))
        rows.append(("Growth", *padding, *map(cells.share, views["growth"][-1, :-1]), *blanks))
    over = [" / ".join(own[:-1]) or table.label(request.columns[0]) for own in heads]
    spanners = (*[""] * len(stubs), *over, *[""] * (len(headers) - len(heads))) if heads else ()
    caption = subject(pivot) + (f": {_HEADINGS[show]}" if show != "values" else "")
    return Grid(
        (*stubs, *headers), tuple(rows), spanners=spanners, totals=(len(names),), caption=caption
    )


def chart(table: Table, pivot: PivotTable) -> Iterator[Block]:
    """Lines along a time, without its unfinished periods, and else a bar for each row."""
    figures, rows, columns = pivot.figures, pivot.row_labels, pivot.column_labels
    names = pivot.request.rows, pivot.request.columns
    if not names[0] or (pivot.periods and pivot.time_runs_across):
        figures, rows, columns, names = figures.T, columns, rows, names[::-1]
    labels, title = [" / ".join(own) for own in rows], subject(pivot)
    side = words.listing(map(table.label, names[0]))
    value = Axis(
        title.removeprefix("The "), "percent" if pivot.measure.is_share else "linear", zero=True
    )
    whole = [at for at, own in enumerate(labels) if pivot.periods and own not in pivot.periods.part]
    if 3 <= len(whole) <= 4 * _MOST_BARS:
        groups = [" / ".join(own) for own in columns] if 1 < len(columns) <= _MOST_LINES else []
        times = [labels[at] for at in whole] * max(len(groups), 1)
        drawn = figures[whole][:, :-1] if groups else figures[whole][:, -1:]
        each = np.repeat(groups, len(whole)).tolist() or None
        line = Layer("line", times, drawn.T.ravel(), group=each)
        legend = Axis(words.listing(names[1]), labels=tuple(groups)) if groups else Axis()
        caption = "Unfinished periods are left out." * (len(whole) < len(labels))
        yield Chart(
            title,
            Axis(side, labels=tuple(labels[at] for at in whole)),
            value,
            (line,),
            legend,
            caption,
        )
    elif not pivot.periods or len(labels) <= _MOST_BARS:
        totals = figures[:-1, -1]
        order = np.argsort(-np.nan_to_num(totals, nan=-np.inf), kind="stable")[:_MOST_BARS]
        order = np.sort(order) if pivot.periods else order
        shown = tuple(" / ".join(_marked(pivot, rows[at], is_time=True)) for at in order)
        caption = f"The {_MOST_BARS} highest of {len(labels):,}." * (len(labels) > _MOST_BARS)
        yield Chart(
            title,
            value,
            Axis(side, labels=shown),
            (Layer("bar", totals[order], shown),),
            caption=caption,
        )
