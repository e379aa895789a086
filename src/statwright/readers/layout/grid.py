"""Cells as they lie in a text file, a sheet or a page."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Literal, Protocol

import polars as pl

from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.readers.values import affixes, calendar, notation
from statwright.readers.values.bounds import bound_in
from statwright.readers.values.leftovers import is_gap
from statwright.table.table import Source

Row = Sequence[str]
CellKind = Literal["gap", "number", "date", "word"]
# The separator that says nothing of the decimal mark, for cells that people typed elsewhere.
AS_TYPED = "\t"
_CELLS_IN_VIEW = 60_000


@frozen
class Lines:
    """For each row of a text file, the line on which it starts and how many cells it has.

    Counting cells is slow, so ``widths`` takes the positions of the rows to count.
    """

    numbers: pl.Series
    widths: Callable[[pl.Series], pl.Series]


class AnyGrid(Protocol):
    """What the layout's rules ask of a grid, whether or not it is in memory. See ``Grid``."""

    @property
    def source(self) -> Source: ...
    @property
    def separator(self) -> str | None: ...
    @property
    def height(self) -> int: ...
    @property
    def width(self) -> int: ...
    @property
    def view(self) -> int: ...
    def rows(self, start: int, count: int) -> list[Row]: ...
    def widths(self, rows: range) -> list[int]: ...
    def place(self, row: int) -> str: ...


def view_of(width: int) -> int:
    """How many rows at each end are looked at one by one."""
    return max(30, min(400, _CELLS_IN_VIEW // max(1, width)))


@frozen
class TextGrid:
    """Columns of text. ``measure`` is for a text file, and is called only when in doubt."""

    source: Source
    columns: list[pl.Series]
    separator: str | None = None
    measure: Callable[[], Lines] | None = None

    @property
    def height(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    @property
    def width(self) -> int:
        return len(self.columns)

    @property
    def view(self) -> int:
        return view_of(self.width)

    @lazy
    def lines(self) -> Lines | None:
        return self.measure() if self.measure else None

    def widths(self, rows: range) -> list[int]:
        """How many cells a text file gives each of these rows. Other grids tell nothing."""
        return self.lines.widths(pl.Series(rows)).to_list() if self.lines else []

    def rows(self, start: int, count: int) -> list[Row]:
        """Trimmed cells, with empty text for none."""
        cells = (column.slice(start, count).to_list() for column in self.columns)
        return [[(cell or "").strip() for cell in row] for row in zip(*cells, strict=True)]

    def place(self, row: int) -> str:
        """Where the user will find the row at this position from 0."""
        if self.lines is None:
            return f"row {row + 1:,}"
        return f"line {self.lines.numbers[row]:,}"


def columns_of(rows: Sequence[Sequence[str | None]]) -> list[pl.Series]:
    """Rows of any lengths as columns, with null for an empty cell."""
    width = max(map(len, rows), default=0)
    return [
        pl.Series([(row[i] or None) if i < len(row) else None for row in rows], dtype=pl.String)
        for i in range(width)
    ]


def filled(row: Row) -> int:
    return sum(map(bool, row))


def text_of(row: Row) -> str:
    return " ".join(filter(None, row))


@lru_cache(maxsize=4096)
def kind_of(cell: str) -> CellKind:
    if notation.is_number(cell):
        return "number"
    if not cell or is_gap(cell):
        return "gap"
    if not any(map(str.isdigit, cell)):
        return "word"
    if bound_in(cell) or affixes.is_affixed(cell):
        return "number"
    return "date" if calendar.is_date(cell) or calendar.is_duration(cell) else "word"


def fits(row: Row, valued: dict[int, CellKind]) -> bool:
    """Whether a row has values in these columns, and more of them than other things."""
    kinds = [(kind_of(row[position]), kind) for position, kind in valued.items()]
    return sum(1 if own == kind else -(own != "gap") for own, kind in kinds) > 0


def valued_columns(rows: Sequence[Row]) -> dict[int, CellKind]:
    """The columns in which most of these rows have a number, or most a date."""
    found: dict[int, CellKind] = {}
    for position, cells in enumerate(zip(*rows, strict=True)):
        kinds = [kind for kind in map(kind_of, cells) if kind != "gap"]
        for kind in ("number", "date"):
            if 2 * kinds.count(kind) > len(kinds):
                found[position] = kind
    return found
