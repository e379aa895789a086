"""A result as a workbook: its tables as they are displayed, then a summary and the stored tables.

A cell holds its number unrounded, and a format that shows it as the printed table does.
"""

import io
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, groupby
from typing import TYPE_CHECKING, Any

import xlsxwriter

from statwright.core import words
from statwright.core.cells import Cell, Joined, Number, sort_key
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.precision import decimals_shown, evened
from statwright.core.rows import Row
from statwright.render.paper.outline import PaperTable, tables_of
from statwright.render.paper.typeset import limits_of
from statwright.render.sheet_cells import MOST_COLUMNS, MOST_ROWS, write_number, write_text

if TYPE_CHECKING:
    from statwright.core.result import Result

_SECONDS_A_DAY, _LONGEST_NAME, _WIDEST, _WIDTH_OF_PROSE = 86_400, 31, 50, 100


@frozen
class _Piece:
    """One value of a displayed cell, with the brackets or words that stand beside it."""

    value: str | Number
    before: str = ""
    after: str = ""

    def __str__(self) -> str:
        return f"{self.before}{self.value}{self.after}"


def workbook(result: "Result") -> bytes:
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        writer = _BookWriter(book)
        for table in tables_of(result):
            writer.add_table(table)
        writer.add_summary(result)
        for name, rows in result.tables.items():
            if rows:
                writer.add_rows(f"{name} (data)", rows)
    return content.getvalue()


class _BookWriter:
    def __init__(self, book: Any) -> None:
        self.book = book
        self.looks: dict[tuple[Any, ...], Any] = {}
        self.names = {"history"}  # Excel keeps this name for itself.

    def add_table(self, table: PaperTable) -> None:
        """The headers come first, so that a sheet sorts, filters and reads back as a table."""
        grid = table.grid
        headers, columns = list(grid.headers), evened(grid)
        spanners = grid.spanners or [""] * len(columns)
        top = bool(headers) + bool(grid.spanners)
        pieces = [[list(_pieces(cell)) for cell in column] for column in columns]
        edges = [0, *accumulate(max(map(len, column)) for column in pieces)]
        sheet = self._sheet(table.title, top + len(grid.rows) + 3, edges[-1])
        sheet.freeze_panes(top, 1 if grid.sides[0] == "l" else 0)
        for text, run in groupby(range(len(columns)), spanners.__getitem__) if top > 1 else ():
            own = list(run)
            self._across(sheet, 0, edges[own[0]], edges[own[-1] + 1], text, bottom=int(bool(text)))
        for at, column in enumerate(pieces):
            start, end, is_text = edges[at], edges[at + 1], grid.sides[at] == "l"
            names = headers[at : at + 1]
            if names and not is_text and end - start == 2 and limits_of(columns[at]):
                names = [f"{names[0]} {limit}" for limit in ("lower", "upper")]
                column = [[_Piece(piece.value) for piece in cell] for cell in column]
            if len(names) == end - start:
                look = self._look(bold=True, bottom=1, align="left" if is_text else "right")
                for place, name in enumerate(names, start):
                    write_text(sheet, top - 1, place, name, look)
            elif names:
                self._across(sheet, top - 1, start, end, names[0], bottom=1)
            for step in range(end - start):
                longest = max(len(str(cell[step])) for cell in column if cell[step:])
                header = max(map(len, names), default=0) * len(names) / (end - start)
                sheet.set_column(start + step, start + step, min(max(longest, header) + 3, _WIDEST))
            for row, cell in enumerate(column):
                style: dict[str, Any] = {"bold": True, "top": 1} if row in grid.totals else {}
                style |= {"indent": 1} if not at and row in grid.indented else {}
                style |= {} if is_text else {"align": "right"}
                for place, piece in enumerate(cell, start):
                    self._put(sheet, top + row, place, piece, style)
        below = top + len(grid.rows) + 1
        write_text(
            sheet, below, 0, f"Note. {table.title}. {table.note}".strip(), self._look(size=9)
        )

    def add_summary(self, result: "Result") -> None:
        rows = [
            ("title", result.title),
            ("conclusion", result.conclusion),
            *((finding.severity, finding.message) for finding in result.findings),
            *(("note", note) for note in result.notes),
            *result.values.items(),
        ]
        sheet = self._sheet("Summary", len(rows), 2)
        sheet.set_column(0, 0, 24, self._look(bold=True, valign="top"))
        sheet.set_column(1, 1, _WIDTH_OF_PROSE, self._look(text_wrap=True, align="left"))
        for at, pair in enumerate(rows):
            for column, value in enumerate(pair):
                _write_value(sheet, at, column, value)

    def add_rows(self, name: str, rows: Sequence[Row]) -> None:
        sheet = self._sheet(name, len(rows), len(rows[0]))
        sheet.freeze_panes(1, 0)
        for column, field in enumerate(rows[0]):
            sheet.set_column(column, column, min(max(len(field) + 2, 12), _WIDEST))
            write_text(sheet, 0, column, field, self._look(bold=True, bottom=1))
            for at, row in enumerate(rows, 1):
                _write_value(sheet, at, column, row[field])

    def _sheet(self, title: str, n_rows: int, n_columns: int) -> Any:
        if n_rows > MOST_ROWS or n_columns > MOST_COLUMNS:
            raise StatwrightError(
                f"A sheet holds at most {MOST_ROWS:,} rows and {MOST_COLUMNS:,} columns, and "
                f"{words.quoted(title)} has {n_rows:,} and {n_columns:,}. Save as .json instead."
            )
        # Excel counts a letter beyond its first 65,536 as two, and forbids these signs.
        stem = " ".join(re.sub(r"[][:*?/\\']|[^ -~\xa0-\ud7ff]", " ", title).split()) or "Table"
        name, copy = words.shortened(stem, _LONGEST_NAME), 1
        while name.lower() in self.names:
            copy += 1
            name = f"{words.shortened(stem, _LONGEST_NAME - 1 - len(str(copy)))} {copy}"
        self.names.add(name.lower())
        sheet = self.book.add_worksheet(name)
        sheet.fit_to_pages(1, 0)
        return sheet

    def _across(self, sheet: Any, row: int, start: int, end: int, text: str, bottom: int) -> None:
        """Centred over several columns, which are not merged since merged cells cannot sort."""
        look = self._look(bold=True, bottom=bottom, align="center_across")
        write_text(sheet, row, start, text, look)
        for column in range(start + 1, end):
            sheet.write_blank(row, column, None, look)

    def _put(self, sheet: Any, row: int, column: int, piece: _Piece, style: Row) -> None:
        number = piece.value
        if isinstance(number, str) or sort_key(number) is None or number.value is None:
            text = str(piece) if isinstance(number, str) else ""
            is_blank = text == "" or (text == words.UNDEFINED and "align" in style)
            if is_blank:
                sheet.write_blank(row, column, None, self._look(**style))
            else:
                write_text(sheet, row, column, text, self._look(**style))
            return
        # A sheet counts time in days, and has no way to show a negative one on the clock.
        is_time = number.style == "duration" and number.value >= 0
        value = number.value / _SECONDS_A_DAY if is_time else number.value
        look = self._look(**style, num_format=_number_format(number, piece.before, piece.after))
        write_number(sheet, row, column, value, look)

    def _look(self, **properties: Any) -> Any:
        key = tuple(sorted(properties.items()))
        if key not in self.looks:
            self.looks[key] = self.book.add_format(properties)
        return self.looks[key]


def _pieces(cell: Cell) -> Iterator[_Piece]:
    """Each value of a cell such as "64.2 (8.1)", which gets a column of its own."""
    if not isinstance(cell, Joined):
        yield _Piece(cell)
        return
    *befores, after = cell.pattern.split("{}")
    if len(befores) != len(cell.parts):
        # It holds a number that it does not show, to be sorted by.
        yield _Piece(str(cell))
        return
    for at, (before, part) in enumerate(zip(befores, cell.parts, strict=True), 1):
        own = list(_pieces(part))
        own[0] = replace(own[0], before=before.lstrip(", ") + own[0].before)
        closing = after.rstrip() if at == len(befores) else "," * befores[at].startswith(",")
        own[-1] = replace(own[-1], after=own[-1].after + closing)
        yield from own


def _number_format(number: Number, before: str, after: str) -> str:
    def point(decimals: int) -> str:
        return "." + "0" * decimals if decimals else ""

    def framed(digits: str) -> str:
        return "".join((f'"{before}"' * bool(before), digits, f'"{after}"' * bool(after)))

    shown, decimals = str(number), decimals_shown(number)
    if number.style == "p_value":
        small = framed('"< 0.001"')
        return f"[<0.001]{small};{framed('0' + point(max(decimals, 3)))}"
    if number.style == "duration":
        return framed(f"[h]:mm:ss{point(min(decimals, 3))}" if shown[0] != "-" else '0" s"')
    if number.style in ("percent", "share"):
        digits = f"0{point(number.digits)}%"
    elif "e" in shown:
        digits = "0.00E+00"
    else:
        digits = ("0" if number.style in ("as_written", "ungrouped") else "#,##0") + point(decimals)
    return f"{framed(digits)};{framed('-' + digits)}" if before else framed(digits)


def _write_value(sheet: Any, row: int, column: int, value: Any) -> None:
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif isinstance(value, int | float):
        write_number(sheet, row, column, value)
    elif isinstance(value, str):
        write_text(sheet, row, column, value)
    elif value is not None:
        write_text(sheet, row, column, json.dumps(value, ensure_ascii=False))
