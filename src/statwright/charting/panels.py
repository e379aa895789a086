"""One chart for each level of a column, on shared axes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from math import inf

import polars as pl

from statwright.charting.common import Drawing
from statwright.core import words
from statwright.core.charts import Axis, Chart, Panels
from statwright.core.errors import StatwrightError
from statwright.core.rows import Row
from statwright.core.spelling import option
from statwright.numerics.fold import InCompleteRows
from statwright.numerics.tally import TallyOf
from statwright.table.table import Table

MOST_PANELS = 16


def only_where(table: Table, names: Sequence[str], column: str, level: str) -> Table:
    """The table with gaps in these columns, but for the rows that have this level."""

    def kept(name: str, piece: Table) -> pl.Series:
        has_level = piece.series(column).cast(pl.String) == level
        return pl.select(pl.when(has_level).then(piece.series(name))).to_series().alias("")

    for name in names:
        values = table.pieces([name, column]).map(partial(kept, name))
        table = table.with_column(table.column(name), values.stored())
    return table


def in_panels(
    table: Table,
    names: Sequence[str],
    by: str | None,
    column: str,
    draw: Callable[[Table], Drawing],
) -> Drawing:
    """``draw`` makes a chart of the columns ``names`` with groups ``by``, from one level's rows."""
    needed = (column, *names, *filter(None, [by]))
    found = table.fold(InCompleteRows(TallyOf(column), needed))
    if len(found) > MOST_PANELS:
        raise StatwrightError(
            f"{option('panels')} draws at most {MOST_PANELS} panels, and {words.quoted(column)} "
            f"has {len(found):,} values. Name a column with fewer."
        )
    levels = [table.column(column).levels[int(code)] for code in found.values]
    drawings = {level: draw(only_where(table, names, column, level)) for level in levels}
    charts: list[Chart] = []
    tables: dict[str, list[Row]] = {}
    for level, drawing in drawings.items():
        if isinstance(figure := drawing.figure, Panels):
            charts += [replace(own, title=f"{level}: {own.title}") for own in figure.charts]
        else:
            charts.append(replace(figure, title=level))
        for name, rows in drawing.tables.items():
            tables.setdefault(name, []).extend({"panel": level, **row} for row in rows)
    x, y, legend = (_shared(table, [getattr(c, a) for c in charts]) for a in ("x", "y", "legend"))
    charts = [replace(chart, x=x, y=y, legend=legend) for chart in charts]
    first = drawings[levels[0]]
    key = max((drawing.key for drawing in drawings.values()), key=lambda own: len("".join(own)))
    title = f"{first.figure.title}, in panels by {column}"
    caption = " ".join([f"Each panel has one value of {column}, on the same axes.", *key])
    across = 2 if len(charts) == 4 else min(len(charts), 3 if len(charts) <= 9 else 4)
    notes = dict.fromkeys(note for drawing in drawings.values() for note in drawing.notes)
    panels = Panels(title, tuple(charts), across, caption, has_shared_axes=True)
    return Drawing(panels, tables, tuple(notes))


def _shared(table: Table, axes: Sequence[Axis]) -> Axis:
    """One axis with room for what each of these shows."""
    first = axes[0]
    known = table.columns[first.title].levels if first.title in table.columns else ()
    places = {level: at for at, level in enumerate(known)}
    labels = dict.fromkeys(label for axis in axes for label in axis.labels)
    ends = [end for axis in axes for end in axis.limits or ()]
    return replace(
        first,
        scale=first.scale if all(axis.scale == first.scale for axis in axes) else "linear",
        labels=tuple(sorted(labels, key=lambda label: places.get(label, inf))),
        limits=(min(ends), max(ends)) if all(axis.limits for axis in axes) else None,
    )
