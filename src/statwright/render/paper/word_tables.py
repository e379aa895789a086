"""Where each cell of a Word table lies. Lengths are in twips, which are twentieths of a point."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Literal

from statwright.core.blocks import Grid
from statwright.core.frozen import frozen
from statwright.render.paper.symbols import Span, prose_spans
from statwright.render.paper.typeset import (
    GAP,
    SetColumn,
    ems,
    parts_within,
    spans_of,
    typeset,
    widths_within,
)
from statwright.render.paper.word_styles import TABLE_POINTS

_SMALL_POINTS = 8.5
_MOST_KEPT_TOGETHER = 30
_WIDEST_SPARE = 3.0


@frozen
class WordCell:
    """A ``rule`` under the text stops short of its neighbour's, and one under the cell does not."""

    spans: Sequence[Span]
    width: int
    align: str = "left"
    left: int = 0
    right: int = 0
    span: int = 1
    rule: Literal["cell", "text", None] = None


@frozen
class WordRow:
    cells: Sequence[WordCell]
    is_header: bool = False
    is_total: bool = False
    is_kept: bool = True


@frozen
class WordTable:
    """``size``, in half points, is for a table that fits only in smaller type than its style's."""

    widths: Sequence[int]
    margin: int
    size: int | None
    rows: Sequence[WordRow]


def word_tables(grid: Grid, room: int, *, has_note: bool, fills: bool) -> Iterator[WordTable]:
    """The grid as one table that ``fills`` the room, or as several if it is too wide."""
    columns = typeset(grid)
    is_small = sum(column.comfortable for column in columns) > room / (20 * TABLE_POINTS)
    em = 20 * (_SMALL_POINTS if is_small else TABLE_POINTS)
    for part in parts_within(columns, room / em):
        needed = widths_within(part, room / em)
        spare = (room / em - sum(needed)) / len(part)
        spare = spare if fills else min(spare, _WIDEST_SPARE)
        widths = [round((width + spare) * em) for width in needed]
        rows = [*(_headers(part, widths) if grid.headers else ())]
        last = len(grid.rows) - 1
        for at in range(last + 1):
            cells = [_cell(c, at, width, em) for c, width in zip(part, widths, strict=True)]
            is_kept = has_note if at == last else last < _MOST_KEPT_TOGETHER or at in (0, last - 1)
            rows.append(WordRow(cells, is_total=at in grid.totals, is_kept=is_kept))
        # Margins are narrower than the gap, so that a face wider than Times still fits.
        yield WordTable(widths, _margin(em), round(em / 10) if is_small else None, rows)


def _margin(em: float) -> int:
    return round(GAP * em / 4)


def _headers(columns: Sequence[SetColumn], widths: Sequence[int]) -> Iterator[WordRow]:
    if spans := spans_of(columns):
        ends = accumulate(count for _, count in spans)
        cells = [
            WordCell(
                prose_spans(text),
                sum(widths[end - n : end]),
                "center",
                span=n,
                rule="text" if text else None,
            )
            for (text, n), end in zip(spans, ends, strict=True)
        ]
        yield WordRow(cells, is_header=True)
    cells = [
        WordCell(column.header, width, "center" if column.tails else "left", rule="cell")
        for column, width in zip(columns, widths, strict=True)
    ]
    yield WordRow(cells, is_header=True)


def _cell(column: SetColumn, at: int, width: int, em: float) -> WordCell:
    """Figures are set flush right, each indented so that the points line up under the header.

    Word's decimal tab would not do: it looks for a comma where that is the computer's decimal mark.
    """
    if not column.tails:
        return WordCell(column.spans(at), width, left=round(column.indents[at] * em))
    head, tail = column.heads[at], column.tails[at]
    beside = max(0, (width - (column.figures_width + GAP) * em) / 2)
    right = beside + (column.tails_width - ems(tail)) * em
    return WordCell([(head + tail, False)], width, "right", right=round(right))
