"""CSV, TSV and their kin, split into a grid.

Polars splits a file that keeps to RFC 4180. Python's csv module, which is slower, takes those
that do not, and finds the line at fault in those that cannot be read.
"""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import polars as pl

from statwright.core.errors import StatwrightError
from statwright.readers import limits
from statwright.readers.formats import line_ends, separators
from statwright.readers.layout.grid import Lines, TextGrid, columns_of
from statwright.readers.layout.table import table_in
from statwright.readers.options import ReadOptions
from statwright.readers.raw import RawTable
from statwright.table.table import Source

_SAMPLE_BYTES = 1 << 16
_BATCH_ROWS = 5_000


def read_delimited(content: bytes, source: Source, options: ReadOptions) -> RawTable:
    """The table in UTF-8 text."""
    content, declared = line_ends.plain_lines(content, source.name)
    shape = shape_of(sample_of(lambda size: content[:size]), source, options, declared)
    if shape is None:
        return RawTable(source, [], typed=False)
    empty, width, loose = shape
    separator = empty.separator or ""
    # Where no cell opens with a quotation mark, one is only a sign for inches.
    quoted = b'"' in content and (
        content.startswith(b'"') or f'{separator}"'.encode() in content or b'\n"' in content
    )
    grid = None if loose else split(content, empty, width, quoted)
    grid = grid or split_leniently(content, empty, _escapes(content, separator))
    return table_in(unquoted(grid, content), options)


def sample_of(first: Callable[[int], bytes]) -> bytes:
    """Whole lines from the start: at least twenty, unless they are very long.

    ``first`` gives that many of the text's first bytes.
    """
    end = _SAMPLE_BYTES
    while len(start := first(end + 1)) > end:
        if start.count(b"\n", 0, end) >= 20 or end >= limits.CELL_BYTES:
            return start[: start.rfind(b"\n", 0, end) + 1 or end]
        end *= 4
    return start


def shape_of(
    sample: bytes, source: Source, options: ReadOptions, declared: str | None
) -> tuple[TextGrid, int, bool] | None:
    """A grid without columns, their likely number, and whether Polars cannot split them."""
    separator = separators.named(options.separator) if options.separator else declared
    if not (lines := separators.lines_of(sample.decode(errors="ignore"))):
        return None
    separator = separator or separators.detected(lines)
    width = 1 + max(line.count(separator) for line in lines)
    limits.check_columns(width, source.name)
    details = {"separator": separators.NAMES.get(separator, separator)}
    loose = separator == " " or f'{separator} "'.encode() in sample or _escapes(sample, separator)
    return TextGrid(replace(source, details=details), [], separator), width, loose


def unquoted(grid: TextGrid, content: bytes) -> TextGrid:
    if quoted := b'"' in content:
        _check_quoted_lines(grid, content)
    if quoted or b"'" in content:
        return replace(grid, columns=list(map(_unescaped, grid.columns)))
    return grid


def split(content: bytes, grid: TextGrid, width: int, quoted: bool) -> TextGrid | None:
    while not (found := split_as(content, grid, [pl.String()] * width, quoted)):
        lines = _measure(content, grid.separator or "", quoted)
        widest: Any = lines.widths(pl.int_range(len(lines.numbers), eager=True)).max()
        limits.check_columns(widest, grid.source.name)
        if widest <= width:
            return None
        width = widest
    return found


def split_as(
    content: bytes, grid: TextGrid, dtypes: Sequence[pl.DataType], quoted: bool
) -> TextGrid | None:
    """None if a row is wider, or a cell is not of its column's type."""
    separator = grid.separator or ""
    try:
        frame = pl.read_csv(
            content,
            has_header=False,
            separator=separator,
            quote_char='"' if quoted else None,
            schema={str(at): dtype for at, dtype in enumerate(dtypes)},
            missing_columns="insert",
        )
    except pl.exceptions.PolarsError:
        return None
    measure = partial(_measure, content, separator, quoted, len(frame))
    return replace(grid, columns=frame.get_columns(), measure=measure)


def _measure(content: bytes, separator: str, quoted: bool, height: int | None = None) -> Lines:
    """``height`` is the number of rows, if known. More lines than that mean quoted line breaks."""
    frame = pl.read_csv(
        content,
        has_header=False,
        separator="\0",
        quote_char=None,
        schema={"text": pl.String},
        encoding="utf8" if height else "utf8-lossy",
    )
    lines, text = frame.with_row_index("number", 1), pl.col("text").fill_null("")
    if quoted and len(lines) != height:
        quotes = text.str.count_matches('"', literal=True)
        opens = (quotes.cum_sum() - quotes) % 2 == 0
        rows = lines.group_by(opens.cum_sum().alias("row"), maintain_order=True)
        lines = rows.agg(pl.col("number").first(), text.str.join(" "))

    def widths(at: pl.Series) -> pl.Series:
        texts = lines["text"].gather(at).fill_null("")
        texts = texts.str.replace_all('"[^"]*"', "") if quoted else texts
        return texts.str.count_matches(separator, literal=True) + 1

    return Lines(lines["number"], widths)


def split_leniently(content: bytes, grid: TextGrid, escapes: bool, width: int = 1) -> TextGrid:
    lines = io.TextIOWrapper(io.BytesIO(content), "utf-8", "replace", newline="")
    found = records(lines, grid.separator or "", escapes, grid.source.name)
    batches = [pl.DataFrame(schema=dict.fromkeys(map(str, range(width)), pl.String))]
    numbers, widths = list[int](), list[int]()
    while batch := list(islice(found, _BATCH_ROWS)):
        numbers += [number for number, _ in batch]
        widths += [len(row) for _, row in batch]
        limits.check_columns(max(widths[-len(batch) :]), grid.source.name)
        columns = columns_of([row or [""] for _, row in batch])
        batches.append(pl.DataFrame({str(i): column for i, column in enumerate(columns)}))
    columns = pl.concat(batches, how="diagonal", rechunk=True).get_columns()
    return replace(
        grid, columns=columns, measure=lambda: Lines(pl.Series(numbers), pl.Series(widths).gather)
    )


def records(
    lines: Iterable[str], separator: str, escapes: bool, name: str
) -> Iterator[tuple[int, list[str]]]:
    """Each row with its line. Loose quoting is taken as typed, as long as it stays on one line."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.CELL_BYTES))
    dialect: dict[str, Any] = {
        "delimiter": separator,
        "skipinitialspace": True,
        "escapechar": "\\" if escapes else None,
    }
    last = ""

    def taken() -> Iterator[str]:
        nonlocal last
        for line in lines:
            yield (last := line.strip() + "\n" if separator == " " else line)

    reader = csv.reader(taken(), strict=True, **dialect)
    while True:
        start = reader.line_num
        try:
            yield start + 1, next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if "limit" in str(error):
                raise limits.long_cell(f"line {start + 1:,} of {name}") from error
            rows = list(csv.reader([last, "end"], **dialect))
            if reader.line_num > start + 1 or len(rows) < 2:
                raise _unclosed(name, f"line {start + 1:,}") from error
            yield start + 1, rows[0]


def _escapes(content: bytes, separator: str) -> bool:
    """Whether a backslash, and not a second quotation mark, keeps one from closing its cell."""
    return bool(re.search(rf'\\"[^{re.escape(separator)}"\r\n]'.encode(), content))


def _unclosed(name: str, place: str) -> StatwrightError:
    return StatwrightError(
        f"In {name}, a quotation mark on {place} is not closed, so that it would swallow the "
        'rows after it. Close it, or write it as "" within a quoted cell.'
    )


def _check_quoted_lines(grid: TextGrid, content: bytes) -> None:
    """Refuse a cell that holds whole rows, as when two ditto marks pair up as quotes."""
    if len(grid.columns) < 2 or content.count(b"\n") <= grid.height:
        return
    separator, gaps = grid.separator or "", len(grid.columns) - 1
    for position, column in enumerate(grid.columns):
        at = column.str.contains("\n", literal=True).arg_true()
        for row, text in zip(at, column.gather(at), strict=True):
            counts = [line.count(separator) for line in text.split("\n")]
            whole = counts == [gaps - position, *[gaps] * (len(counts) - 2), position]
            if (
                whole
                and f"{separator} " not in text
                and (len(counts) > 2 or gaps > 2 or not text[0].isalnum())
            ):
                raise _unclosed(grid.source.name, grid.place(row))


def _unescaped(cells: pl.Series) -> pl.Series:
    """Undo what keeps a spreadsheet from reading text as a formula or a number."""
    if cells.dtype != pl.String:
        return cells
    least, greatest = str(cells.min()), str(cells.max())
    if least < "(" and cells.str.starts_with("'").any():
        cells = cells.str.replace(r"^'('*[-=+@\t\r])", "${1}")
    if least < ">" and greatest > "=" and cells.str.starts_with('="').any():
        cells = cells.str.replace(r'^="([0-9]+)"$', "${1}")
    return cells
