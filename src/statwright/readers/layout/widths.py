"""Rows of a text file with more or fewer cells than the header names."""

from collections.abc import Sequence

import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding, Severity
from statwright.readers.layout.body import Body, BodyRows, has_text

_FIRST_ROWS = 100


def _last_named(headers: Sequence[str]) -> int:
    return max((i for i, name in enumerate(headers) if name), default=0)


def _unnamed(headers: Sequence[str]) -> tuple[int, ...]:
    return tuple(i for i, name in enumerate(headers) if not name)


def expect_widths(body: Body, headers: Sequence[str]) -> None:
    body.expect(_first_texts, _unnamed(headers))
    if any(headers):
        body.expect(_short, _last_named(headers))


def _first_texts(rows: BodyRows, columns: Sequence[int]) -> dict[int, int]:
    found = {}
    for i in columns:
        cells = rows.columns[i]
        # A column that is in use mostly shows it at once.
        for some in (cells.head(_FIRST_ROWS), cells) if cells.null_count() < len(cells) else ():
            if len(at := has_text(some).arg_true()):
                found[i] = at[0]
                break
    return found


def unnamed_in_use(body: Body, headers: Sequence[str]) -> dict[int, int]:
    """For each column that has text but no header, the first row that has some."""
    found = reversed(body.numbered(_first_texts, _unnamed(headers)))
    return {column: start + row for start, own in found for column, row in own.items()}


def _short(rows: BodyRows, named: int) -> tuple[int, list[int]]:
    at = rows.narrower(rows.columns[named].is_null().arg_true(), named + 1)
    return len(at), at.head(5).to_list()


def fitted(body: Body, headers: list[str], header_at: range) -> tuple[list[str], list[Finding]]:
    """The headers, once such rows are accounted for."""
    grid, named = body.grid, _last_named(headers)
    beyond = {i: row for i, row in unnamed_in_use(body, headers).items() if i > named}
    if beyond and (widths := grid.widths(header_at)):
        width = max(widths)
        if over := [i for i in beyond if i >= width]:
            if over == [width] and _are_row_names(body, width + 1):
                return ["", *headers[:-1]], []
            position = body.position(min(beyond[i] for i in over))
            (found,) = grid.widths(range(position, position + 1))
            raise StatwrightError(
                f"In {grid.source.name}, {grid.place(position)} has {found} cells, "
                f"but the header has {width}. Put quotation marks around a value that holds the "
                "separator, or add the missing header."
            )
    short = body.numbered(_short, named)
    if not (count := sum(count for _, (count, _) in short)):
        return headers, []
    first = [start + row for start, (_, own) in short for row in own][:5]
    message = (
        f"{words.counted(count, 'row')} {words.agree(count, 'has', 'have')} fewer cells "
        f"than the header, first on {grid.place(body.position(first[0]))}. The last cells are "
        "read as missing; check that none was lost further left."
    )
    severity: Severity = "note" if body.null_counts()[named] == len(body) else "caution"
    rows = tuple(row + 1 for row in first)
    return headers, [Finding("short_rows", severity, message, (), count, rows)]


def _could_be_named(rows: BodyRows, width: int) -> bool:
    every = pl.int_range(len(rows), eager=True)
    even = len(rows.narrower(every, width + 1)) == len(rows) and not len(
        rows.narrower(every, width)
    )
    return even and not rows.columns[1].str.starts_with(" ").any()


def _signs(rows: BodyRows) -> tuple[bool, bool, int | None]:
    """Whether any cell has a decimal point, whether the last are all digits, and from what
    number the first count up, if they do."""
    first = rows.columns[0]
    pointed = any(column.str.contains(r"^-?[0-9]+\.[0-9]+$").any() for column in rows.columns)
    start = first.head(1).cast(pl.Int32, strict=False)[0] or 0
    counted = first.equals(pl.int_range(start, start + len(first), eager=True).cast(pl.String))
    return pointed, rows.columns[-1].str.contains("^[0-9]+$").all(), start if counted else None


def _are_row_names(body: Body, width: int) -> bool:
    """R's write.table puts no header over them. With commas, a cut decimal looks the same."""
    body.expect(_signs)
    if not all(body.ask(_could_be_named, width)):
        return False
    signs = body.numbered(_signs)
    counted = all(start == row + 1 for row, (_, _, start) in signs)
    if not (counted or body.all_differ(0)):
        return False
    if body.grid.separator != "," or any(pointed for _, (pointed, _, _) in signs):
        return True
    return counted and not all(digits for _, (_, digits, _) in signs)
