"""Rows for the grid: any stretch of the table, in any order, or those that hold some text."""

from collections.abc import Sequence
from functools import reduce
from operator import add, or_
from typing import Any

import numpy as np
import polars as pl

from statwright.analysis.prepare import cells
from statwright.analysis.prepare.sheet import Sheet
from statwright.core import progress, words
from statwright.core.errors import StatwrightError
from statwright.engine.series import level_codes
from statwright.numerics.arrays import Ints
from statwright.table.column import Column
from statwright.table.table import Table
from statwright.workbench.work.session import WorkTable

MOST_CELLS, _LONGEST_CELL, _MOST_KNOWN_BY = 20_000, 200, 3


def row_order(table: Table, sort: str | None, *, descending: bool, search: str) -> Ints:
    """The positions of the rows to show. Ties keep their order, and gaps come last."""
    found = _holding(table, search.lower()) if search else None
    if sort is None:
        return np.arange(table.n) if found is None else found
    progress.announce("Sorting")
    values = table.series(table.column(sort).name)
    values = values if found is None else values.gather(found)
    if values.dtype == pl.String:
        values = pl.Series(level_codes(values)).set(values.is_null(), None)
    order = pl.arg_sort_by("key", descending=descending, nulls_last=True, maintain_order=True)
    places = pl.DataFrame({"key": values.to_physical()}).select(order).to_series().to_numpy()
    return places if found is None else found[places]


def _holding(table: Table, wanted: str) -> Ints:
    may_be_figure = not wanted.strip("0123456789.-: ")
    names = [
        n for n, kind in table.types.items() if may_be_figure or kind not in ("number", "date")
    ]

    def has(values: pl.Series) -> pl.Series:
        if values.dtype == pl.Enum:
            return has(cells.levels_of(values)).gather(values.to_physical()).fill_null(False)
        text = values.cast(pl.String)
        text = text.str.strip_suffix(".0") if values.dtype.is_float() else text.str.to_lowercase()
        return text.str.contains(wanted, literal=True).fill_null(False)

    def flags(piece: Table) -> list[pl.Series]:
        each = progress.track((has(piece.series(name)) for name in names), "Searching", len(names))
        return [reduce(or_, each)]

    if not names:
        return np.empty(0, np.intp)
    return pl.concat(table.pieces(names).map(flags).reduce(add)).arg_true().to_numpy()


def page_of(
    table: Table, order: Ints | None, start: int, count: int, names: Sequence[str]
) -> dict[str, Any]:
    """The cells as text, None in a gap, with each row's position from 0."""
    total = table.n if order is None else len(order)
    if count * len(names) > MOST_CELLS or start < 0:
        raise StatwrightError(f"The grid takes at most {MOST_CELLS:,} cells at a time.")
    positions = np.arange(min(start, total), min(start + count, total))
    positions = positions if order is None else order[positions]
    columns = [table.column(name) for name in names]
    frame = table.cases(positions, names) if len(positions) else pl.DataFrame()
    rows = [list(map(_text, row, columns)) for row in frame.iter_rows()]
    return {"total": total, "positions": positions.tolist(), "rows": rows}


def _text(value: Any, column: Column) -> str | None:
    if value is None or value != value:
        return None
    if column.is_duration:
        return words.duration(value, 6)
    if isinstance(value, float):
        return words.as_written(value)
    text = words.label_of(value)
    return text.replace("T", " ") if column.has_time else words.shortened(text, _LONGEST_CELL)


def cell_at(work: WorkTable, position: int, name: str) -> dict[str, Any]:
    """For a correction: the cell's row in the file, and the cells by which that row is known."""
    table = work.shown
    others = dict.fromkeys(
        [*table.names("identifier"), *table.names("number", "date"), *table.names()]
    )
    known_by = [other for other in others if other != name][:_MOST_KNOWN_BY]
    frame = table.cases([position], [table.column(name).name, *known_by])
    was = {one.name: cells.as_text(one.alias(""))[0] or "" for one in frame.get_columns()}

    def numbers(sheet: Sheet) -> list[int]:
        return sheet.rows[sheet.positions == position].tolist()

    row = work.cleaned.sheets.reduce(numbers, add)[0] if work.cleaned else position + 1
    return {"row": row, "was": was}
