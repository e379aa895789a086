"""CSV, TSV and their kin, split into a grid.

Polars splits a file that keeps to RFC 4180. Python's csv module, which is slower, takes those
that do not, and finds the line at fault in those that cannot be read.
"""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import polars as pl

from statwright.core.errors import StatwrightError
from statwright.readers import limits
from statwright.readers.formats import separators
from statwright.readers.layout.grid import Grid, Lines, columns_of
from statwright.readers.layout.table import table_in
from statwright.readers.options import ReadOptions
from statwright.readers.raw import RawTable
from statwright.readers.text import not_text
from statwright.table.table import Source

_SAMPLE_BYTES = 1 << 16
_BATCH_ROWS = 50_000
_SEP_LINE = re.compile(rb'"?sep=(.)"?[,;\t]*\r?\n', re.IGNORECASE)


def read_delimited(content: bytes, source: Source, options: ReadOptions) -> RawTable:
    """The table in UTF-8 text."""
    if b"\0" in content:
        # Databases leave a few in their exports. UTF-16 with no mark at its start has many.
        if content.rstrip(b"\0").count(b"\0") > len(content) / 10:
            raise not_text(source.name)
        content = content.replace(b"\0", b"")
    content = _with_newlines(content.removesuffix(b"\x1a"))
    separator = options.separator and separators.named(options.separator)
    if declared := _SEP_LINE.match(content):
        separator = separator or declared[1].decode()
        content = b"\n" + content[declared.end() :]
    sample = _sample(content)
    lines = separators.lines_of(sample)
    if not lines:
        return RawTable(source, [], typed=False)
    separator = separator or separators.detected(lines)
    width = 1 + max(line.count(separator) for line in lines)
    limits.check_columns(width, source.name)
    details = {"separator": separators.NAMES.get(separator, separator)}
    grid = Grid(replace(source, details=details), [], separator)
    loose = separator == " " or f'{separator} "' in sample or _escapes(sample, separator)
    grid = (None if loose else _split(content, grid, width)) or _split_leniently(content, grid)
    if quoted := b'"' in content:
        _check_quoted_lines(grid, content)
    if quoted or b"'" in content:
        grid = replace(grid, columns=list(map(_unescaped, grid.columns)))
    return table_in(grid, options)


def _with_newlines(content: bytes) -> bytes:
    """Old Macs end lines with CR alone, and Python on Windows may write CR CR LF."""
    start = content[:_SAMPLE_BYTES]
    if b"\r\r\n" in start:
        return content.replace(b"\r\r\n", b"\n")
    lone = start.removesuffix(b"\r").count(b"\r") - start.count(b"\r\n")
    if lone > start.count(b"\n") or (lone and b'"' not in content):
        return content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return content


def _sample(content: bytes) -> str:
    """Whole lines from the start: at least twenty, unless they are very long."""
    end = _SAMPLE_BYTES
    while content.count(b"\n", 0, end) < 20 and end < min(len(content), limits.CELL_BYTES):
        end *= 4
    if end < len(content):
        end = content.rfind(b"\n", 0, end) + 1 or end
    return content[:end].decode(errors="ignore")


def _split(content: bytes, grid: Grid, width: int) -> Grid | None:
    separator = grid.separator or ""
    # Where no cell opens with a quotation mark, one is only a sign for inches.
    quoted = b'"' in content and (
        content.startswith(b'"') or f'{separator}"'.encode() in content or b'\n"' in content
    )
    measure = partial(_measure, content, separator, quoted)
    while True:
        try:
            frame = pl.read_csv(
                content,
                has_header=False,
                separator=separator,
                quote_char='"' if quoted else None,
                schema=dict.fromkeys(map(str, range(width)), pl.String),
                missing_columns="insert",
            )
        except pl.exceptions.PolarsError:
            lines = measure()
            widest: Any = lines.widths(pl.int_range(len(lines.numbers), eager=True)).max()
            limits.check_columns(widest, grid.source.name)
            if widest <= width:
                return None
            width = widest
        else:
            return replace(grid, columns=frame.get_columns(), measure=partial(measure, len(frame)))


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


def _split_leniently(content: bytes, grid: Grid) -> Grid:
    records = _records(content.decode(errors="replace"), grid.separator or "", grid.source.name)
    batches, numbers, widths = [], list[int](), list[int]()
    while batch := list(islice(records, _BATCH_ROWS)):
        numbers += [number for number, _ in batch]
        widths += [len(row) for _, row in batch]
        limits.check_columns(max(widths[-len(batch) :]), grid.source.name)
        columns = columns_of([row or [""] for _, row in batch])
        batches.append(pl.DataFrame({str(i): column for i, column in enumerate(columns)}))
    columns = pl.concat(batches, how="diagonal").get_columns()
    return replace(
        grid, columns=columns, measure=lambda: Lines(pl.Series(numbers), pl.Series(widths).gather)
    )


def _records(text: str, separator: str, name: str) -> Iterator[tuple[int, list[str]]]:
    """Each row with its line. Loose quoting is taken as typed, as long as it stays on one line."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.CELL_BYTES))
    dialect: dict[str, Any] = {
        "delimiter": separator,
        "skipinitialspace": True,
        "escapechar": "\\" if _escapes(text, separator) else None,
    }
    lines = io.StringIO(text, newline="").readlines()
    if separator == " ":
        lines = [line.strip() + "\n" for line in lines]
    reader = csv.reader(lines, strict=True, **dialect)
    while (start := reader.line_num) < len(lines):
        try:
            yield start + 1, next(reader)
        except csv.Error as error:
            if "limit" in str(error):
                raise limits.long_cell(f"line {start + 1:,} of {name}") from error
            rows = list(csv.reader([lines[start], "end"], **dialect))
            if reader.line_num > start + 1 or len(rows) < 2:
                raise _unclosed(name, f"line {start + 1:,}") from error
            yield start + 1, rows[0]


def _escapes(text: str, separator: str) -> bool:
    """Whether a backslash, and not a second quotation mark, keeps one from closing its cell."""
    return bool(re.search(rf'\\"[^{re.escape(separator)}"\r\n]', text))


def _unclosed(name: str, place: str) -> StatwrightError:
    return StatwrightError(
        f"In {name}, a quotation mark on {place} is not closed, so that it would swallow the "
        'rows after it. Close it, or write it as "" within a quoted cell.'
    )


def _check_quoted_lines(grid: Grid, content: bytes) -> None:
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
    least, greatest = str(cells.min()), str(cells.max())
    if least < "(" and cells.str.starts_with("'").any():
        cells = cells.str.replace(r"^'('*[-=+@\t\r])", "${1}")
    if least < ">" and greatest > "=" and cells.str.starts_with('="').any():
        cells = cells.str.replace(r'^="([0-9]+)"$', "${1}")
    return cells
