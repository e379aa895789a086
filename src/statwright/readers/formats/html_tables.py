"""The tables of a web page. Nothing that the page links to is fetched."""

import re
from dataclasses import dataclass, field, replace
from html.parser import HTMLParser

from statwright.core.errors import StatwrightError
from statwright.readers import limits
from statwright.readers.formats.choice import picked_table
from statwright.readers.layout.grid import AS_TYPED, TextGrid, columns_of
from statwright.readers.layout.table import table_in
from statwright.readers.options import ReadOptions
from statwright.readers.raw import RawTable
from statwright.table.table import Source

_WIDEST_SPAN = 1000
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
        grid = TextGrid(source, columns_of(_laid_out(table, source.name)), AS_TYPED)
        return table_in(grid, _with_marked_header(table, options))

    names = [str(i) if t.name.isdecimal() else t.name for i, t in enumerate(tables, 1)]
    return picked_table(names, read, "table", source.name, options.sheet)


def _laid_out(table: _Table, name: str) -> list[list[str]]:
    """A cell that spans rows fills each of them, and one that spans columns only the first."""
    placed: list[dict[int, str]] = [{} for _ in table.rows]
    for position, row in enumerate(table.rows):
        column = 0
        for cell in row:
            while column in placed[position]:
                column += 1
            across = min(cell.across, _WIDEST_SPAN)
            limits.check_columns(column + across, name)
            limits.check_sheet(len(placed), column + across, name)
            spread = dict.fromkeys(range(column, column + across), "") | {column: cell.text}
            for covered in placed[position : position + cell.down]:
                covered.update(spread)
    return [[row.get(i, "") for i in range(max(row, default=-1) + 1)] for row in placed]


def _with_marked_header(table: _Table, options: ReadOptions) -> ReadOptions:
    """Opening rows of <th> cells are the header, unless the user says otherwise."""
    marked = [bool(row) and all(c.heading or not c.text for c in row) for row in table.rows]
    height = marked.index(False) if False in marked else 0
    titled = len(table.rows[0]) == 1 and any(len(row) > 1 for row in table.rows)
    if not height or titled or options.header_rows is not None or options.skip_rows is not None:
        return options
    return replace(options, header_rows=height, skip_rows=0)
