"""The table in a workbook, with an account of what its sheet hides or lacks."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.spelling import read_option
from statwright.numerics.arrays import opens_run
from statwright.readers import limits
from statwright.readers.files import File
from statwright.readers.formats.choice import picked_table
from statwright.readers.formats.sheets import Book, WorkSheet, cell_name, column_letters, ends
from statwright.readers.layout.body import HeldBody
from statwright.readers.layout.grid import AS_TYPED, TextGrid
from statwright.readers.layout.table import laid_out
from statwright.readers.options import ReadOptions
from statwright.readers.raw import RawTable
from statwright.readers.values.notation import TRIPLE, has_only_triples, is_number
from statwright.table.table import Source

# A few cells beyond so many blank rows or columns are no part of the table.
_FAR = {"row": 1000, "column": 100}
_FEW_CELLS, _FEW_SHARE = 10, 0.001


def read_workbook(file: File, archive: Any, source: Source, options: ReadOptions) -> RawTable:
    book: Book = import_module(f"{__package__}.{source.format}").book_of(file, archive, options)

    def read(position: int) -> RawTable:
        return _table(book.sheet(position), source, options)

    return picked_table(book.names, read, "sheet", file.name, options.sheet, book.hidden)


def _table(sheet: WorkSheet, source: Source, options: ReadOptions) -> RawTable:
    nothing = RawTable(source, [], typed=False)
    if not len(sheet.cells):
        if len(sheet.uncalculated):
            raise StatwrightError(f"Cannot read {source.name}: {_on_formulas(sheet.uncalculated)}")
        return nothing
    cells, findings = _without_strays(sheet.cells)
    (top, bottom), (left, right) = ends(cells["row"]), ends(cells["column"])
    # Rows are counted from the top of the sheet, unless the table starts far below it.
    top = 0 if top < _FAR["row"] or options.skip_rows else top
    corner = cell_name(bottom, ends(cells["column"].filter(cells["row"] == bottom))[1])
    span = (bottom - top + 1) * (right - left + 1)
    limits.check_span(span, len(cells), f"{source.name}, down to {corner}", options.memory)
    columns = sheet.columns(cells, top, left)
    findings += () if options.as_written else _filled_down(sheet, columns, top, left)
    grid = TextGrid(source, columns, AS_TYPED if _has_riddles(cells, columns, top, left) else None)
    if not (layout := laid_out(grid, partial(HeldBody, grid), options)):
        return nothing
    names = {left + at: name for at, name in layout.names.items()}
    findings += _on_sheet(sheet, cells, names)
    raw = layout.table(layout.kept.of(layout.body.held))
    return replace(raw, findings=(*raw.findings, *findings))


def _without_strays(every: pl.DataFrame) -> tuple[pl.DataFrame, list[Finding]]:
    cells = every
    for axis, far in _FAR.items():
        places = np.sort(cells[axis].to_numpy())
        used = pl.Series(places[opens_run(places)])
        if len(starts := used.filter(used.diff() > far)):
            block = starts.search_sorted(cells[axis], "right")
            sizes = block.to_frame().select(pl.len().over(pl.all())).to_series()
            most: Any = sizes.max()
            cells = cells.filter((sizes == most) | (sizes > max(_FEW_CELLS, _FEW_SHARE * most)))
    if len(cells) == len(every):
        return cells, []
    strays = every.join(cells, on=list(_FAR), how="anti").sort(*_FAR)
    listed = words.listing(map(cell_name, strays["row"], strays["column"]))
    message = (
        f"Left out {words.counted(len(strays), 'stray cell')} far from the table: {listed}. "
        "Move any that holds data next to the table."
    )
    return cells, [Finding("stray_cells", "caution", message, count=len(strays))]


def _has_riddles(cells: pl.DataFrame, columns: list[pl.Series], top: int, left: int) -> bool:
    """1.234 may be read in two ways only where it was typed as text."""

    def typed(at: int) -> pl.Series:
        own = cells.filter(pl.col("column") == left + at, pl.col("text").is_not_null())
        return columns[at].gather(own["row"] - top)

    doubtful = (at for at, column in enumerate(columns) if has_only_triples(column))
    return any(typed(at).str.contains(TRIPLE).any() for at in doubtful)


def _filled_down(sheet: WorkSheet, columns: list[pl.Series], top: int, left: int) -> list[Finding]:
    """Fill the cells that are merged down one column, and count those below a header's."""
    blocks, count = defaultdict(list), 0
    for first, last, column in sheet.merged:
        if 0 <= column - left < len(columns) and first >= top:
            blocks[column - left].append((first - top, last - top))
    for position, spans in blocks.items():
        cells = columns[position].to_list()
        for first, last in spans:
            if (covered := range(first + 1, min(last + 1, len(cells)))) and cells[first]:
                count += len(covered) * any(is_number(column[first] or "") for column in columns)
                for row in covered:
                    cells[row] = cells[row] or cells[first]
        columns[position] = pl.Series(cells, dtype=pl.String)
    message = (
        f"Filled {words.counted(count, 'merged cell')} from the top of the block. "
        f"{read_option('as_written', True)} leaves merged cells empty."
    )
    return [Finding("merged_cells", "note", message, count=count)] if count else []


def _on_sheet(sheet: WorkSheet, cells: pl.DataFrame, names: Mapping[int, str]) -> Iterator[Finding]:
    if rows := _within(cells["row"], sheet.hidden_rows):
        message = (
            f"The sheet hides or filters out {words.counted(len(rows), 'row')}: "
            f"{words.listing(str(row + 1) for row in rows)}. Hidden rows are read like the "
            "others, so delete any that are not data."
        )
        yield Finding("hidden_rows", "caution", message, count=len(rows))
    if hidden := tuple(names[at] for at in _within(pl.Series(list(names)), sheet.hidden_columns)):
        message = f"The sheet hides {words.listing(hidden)}. Hidden columns are read like the rest."
        yield Finding("hidden_columns", "note", message, hidden, len(hidden))
    for (column,), own in sheet.uncalculated.group_by("column", maintain_order=True):
        name = names.get(column)
        message = f"{name or f'Column {column_letters(column)}'} lacks values: {_on_formulas(own)}"
        named = (name,) if name else ()
        yield Finding("not_calculated", "problem" if name else "note", message, named, len(own))


def _within(positions: pl.Series, spans: Sequence[range]) -> list[int]:
    if not spans or not len(positions):
        return []
    used = positions.unique().sort()
    starts, stops = (
        used.search_sorted(pl.Series([getattr(span, end) for span in spans]))
        for end in ("start", "stop")
    )
    listed = used.to_list()
    return sorted({at for a, b in zip(starts, stops, strict=True) for at in listed[a:b]})


def _on_formulas(cells: pl.DataFrame) -> str:
    return (
        f"the formulas in {words.counted(len(cells), 'cell')}, from {cell_name(*cells.row(0)[:2])} "
        "on, were never calculated. Open the workbook in a spreadsheet, recalculate and save it."
    )
