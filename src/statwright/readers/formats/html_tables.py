"""The tables of a web page. Nothing that the page links to is fetched."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from html.parser import HTMLParser

import numpy as np
import polars as pl

from statwright.core.errors import StatwrightError
from statwright.numerics.arrays import Ints
from statwright.readers import limits
from statwright.readers.formats.choice import picked_table
from statwright.readers.layout.grid import AS_TYPED, TextGrid
from statwright.readers.layout.table import table_in
from statwright.readers.options import ReadOptions
from statwright.readers.raw import RawTable
from statwright.table.table import Source

_WIDEST_SPAN, _MOST_REPEATED = 1000, 50_000_000
_EMPTY_TAGS = {"br", "img", "input", "hr", "col", "meta", "link", "wbr"}


@dataclass
class _Cell:
    heading: bool
    across: int
    down: int
    parts: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        # A raised [1] or * points to a footnote. A raised 2 is kept apart, or 10² would be 102.
        text = "".join(self.parts)
        text = re.sub(r"\x02\s*(?:\[[^\]]*\]|[*†‡]+|[a-z])?\s*\x03", "", text)
        return re.sub(r"[ \t\r\n]+", " ", text.replace("\x02", "^").replace("\x03", "")).strip()


@dataclass
class _Table:
    name: str
    rows: list[list[_Cell]] = field(default_factory=list)
    cell: _Cell | None = None
    nests: bool = False


class _Page(HTMLParser):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name
        self.tables: list[_Table] = []
        self.open: list[_Table] = []
        self.hidden: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {key: value or "" for key, value in attrs}
        inside = self.open[-1] if self.open else None
        if tag == "table":
            if len(self.open) >= limits.NESTING:
                raise limits.too_deep(self.name)
            if inside:
                inside.nests = True
            self.tables.append(_Table(given.get("id") or str(len(self.tables) + 1)))
            self.open.append(self.tables[-1])
        elif inside and tag in ("tr", "td", "th"):
            self.hidden.clear()
            if tag == "tr" or not inside.rows:
                inside.rows.append([])
            inside.cell = None
            if tag != "tr":
                inside.cell = _Cell(tag == "th", _span(given, "colspan"), _span(given, "rowspan"))
                inside.rows[-1].append(inside.cell)
        elif tag not in _EMPTY_TAGS and (self.hidden or _is_hidden(tag, given)):
            self.hidden.append(tag)
        else:
            self.handle_data(
                {"br": " ", "p": " ", "div": " ", "li": " ", "sup": "\x02"}.get(tag, "")
            )

    def handle_endtag(self, tag: str) -> None:
        if tag == "table" and self.open:
            self.open.pop()
        elif tag in ("td", "th", "tr") and self.open:
            self.open[-1].cell = None
        elif tag in self.hidden:
            while self.hidden.pop() != tag:
                pass
        elif tag == "sup":
            self.handle_data("\x03")

    def handle_data(self, data: str) -> None:
        if self.open and self.open[-1].cell and not self.hidden:
            self.open[-1].cell.parts.append(data)


def _span(attributes: dict[str, str], key: str) -> int:
    match = re.match(r"\s*([1-9][0-9]{0,5})", attributes.get(key, ""))
    return int(match[1]) if match else 1


def _is_hidden(tag: str, attributes: dict[str, str]) -> bool:
    unseen = re.search(r"display:\s*none", attributes.get("style", "")) or "hidden" in attributes
    return tag in ("script", "style") or bool(unseen)


def read_html(content: bytes, source: Source, options: ReadOptions) -> RawTable:
    page = _Page(source.name)
    page.feed(content.decode(errors="replace"))
    page.close()
    # A table that holds tables only lays out the page.
    tables = [table for table in page.tables if table.rows and not table.nests]
    tables = tables or [table for table in page.tables if table.rows]
    if not tables:
        raise StatwrightError(
            f"{source.name} is a web page with no table in it. If it links to the data, give the "
            "address of the file itself."
        )

    def read(position: int) -> RawTable:
        table = tables[position]
        grid = TextGrid(source, _laid_out(table, source.name, options), AS_TYPED)
        return table_in(grid, _with_marked_header(table, options))

    names = [str(i) if t.name.isdecimal() else t.name for i, t in enumerate(tables, 1)]
    return picked_table(names, read, "table", source.name, options.sheet)


def _placed(table: _Table, name: str) -> Iterator[tuple[int, int, _Cell]]:
    """Each cell with the row and the column in which it starts."""
    # For each column, the row and the column at which the cell that covers it ends.
    ends: list[tuple[int, int]] = []
    for position, row in enumerate(table.rows):
        column = 0
        for cell in row:
            while column < len(ends) and ends[column][0] > position:
                column = ends[column][1]
            yield position, column, cell
            start, column = column, column + min(cell.across, _WIDEST_SPAN)
            limits.check_columns(column, name)
            if cell.down > 1:
                ends += [(0, 0)] * (column - len(ends))
                ends[start:column] = [(position + cell.down, column)] * (column - start)


def _laid_out(table: _Table, name: str, options: ReadOptions) -> list[pl.Series]:
    """A cell that spans rows fills each of them, and one that spans columns only the first.

    A column in which no cell starts holds nothing, so it is not made.
    """
    height, n_cells = len(table.rows), sum(map(len, table.rows))
    texts, repeated = list[str | None]([None]), 0
    columns: dict[int, Ints] = {}
    for row, column, cell in _placed(table, name):
        if column not in columns:
            limits.check_span(height * (len(columns) + 1), n_cells, name, options.memory)
            columns[column] = np.zeros(height, np.intp)
        columns[column][row : row + cell.down] = len(texts)
        texts.append((text := cell.text) or None)
        repeated += len(text) * (min(cell.down, height - row) - 1)
    if repeated > _MOST_REPEATED:
        raise StatwrightError(
            f"Cannot read {name}: its cells that span rows repeat {repeated:,} characters, and "
            f"the limit is {_MOST_REPEATED:,}. Shorten those cells, or their rowspan."
        )
    held = pl.Series(texts, dtype=pl.String)
    return [held.gather(columns[column]) for column in sorted(columns)]


def _with_marked_header(table: _Table, options: ReadOptions) -> ReadOptions:
    """Opening rows of <th> cells are the header, unless the user says otherwise."""
    marked = [bool(row) and all(c.heading or not c.text for c in row) for row in table.rows]
    height = marked.index(False) if False in marked else 0
    titled = len(table.rows[0]) == 1 and any(len(row) > 1 for row in table.rows)
    if not height or titled or options.header_rows is not None or options.skip_rows is not None:
        return options
    return replace(options, header_rows=height, skip_rows=0)
