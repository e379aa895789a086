"""CSV, TSV and JSON Lines."""

import codecs
import json
import os
from collections.abc import Collection
from functools import partial
from operator import or_
from typing import BinaryIO

import polars as pl

from statwright.core.frozen import frozen
from statwright.engine.parts import Parts

# A spreadsheet runs a cell that starts with one of these. Apostrophes before one are counted
# in, so that taking one off always gives back what was written.
_FORMULA = r"^'*[=+\-@\t\r]"
_SIGNED_NUMBER = r"^[-+][\d.,' %$€£]*([eE][-+]?\d+)?$"
_BLOCK = 1 << 22


@frozen
class Dialect:
    """How a CSV file is spelled. ``numbers`` names text columns that hold numbers as written."""

    separator: str = ","
    decimal_comma: bool = False
    numbers: Collection[str] = ()


def each_column(frame: pl.DataFrame) -> dict[str, pl.Series]:
    """The columns without their names, since Polars takes one such as ``^a$`` for a pattern."""
    return {series.name: series.alias("") for series in frame.get_columns()}


def as_text(series: pl.Series) -> pl.Series:
    """Any column as text: lists and records as JSON, and times in ISO form."""
    if series.dtype.is_nested() or series.dtype in (pl.Object, pl.Binary):
        cells = (None if v is None else json.dumps(v, default=str) for v in series.to_list())
        return pl.Series(cells, dtype=pl.String)
    return series.dt.to_string("iso") if series.dtype.is_temporal() else series.cast(pl.String)


def _inert(cells: pl.Series, *, numbers: bool = False) -> pl.Series:
    """The text with an apostrophe before each cell that a spreadsheet would run."""
    risky = cells.str.contains(_FORMULA)
    if numbers:
        risky &= ~cells.str.contains(_SIGNED_NUMBER)
    if not risky.any():
        return cells
    return ("'" + cells).zip_with(risky.fill_null(False), cells)


def write_delimited(
    frames: Parts[pl.DataFrame], file: BinaryIO, dialect: Dialect, work: str
) -> None:
    def spelled(frame: pl.DataFrame) -> pl.DataFrame:
        headers = _inert(pl.Series(frame.columns, dtype=pl.String))
        columns = {
            header: series
            if series.dtype.is_numeric()
            else _inert(as_text(series), numbers=name in dialect.numbers)
            for header, (name, series) in zip(headers, each_column(frame).items(), strict=True)
        }
        return pl.DataFrame(columns)

    is_marked = False
    for at, frame in enumerate(frames.map(spelled).stream(work)):
        if not (is_marked or _is_ascii(frame)):
            _mark_as_utf_8(file)
            is_marked = True
        frame.write_csv(
            file,
            include_header=not at,
            separator=dialect.separator,
            decimal_comma=dialect.decimal_comma,
            # In a table of one column an empty cell would be a blank line, which readers skip.
            null_value="NA" if frame.width == 1 else "",
        )


def _is_ascii(frame: pl.DataFrame) -> bool:
    texts = (series.str for series in each_column(frame).values() if series.dtype == pl.String)
    return all(map(str.isascii, frame.columns)) and all(
        (text.len_bytes() == text.len_chars()).all() for text in texts
    )


def _mark_as_utf_8(file: BinaryIO) -> None:
    """Put a byte order mark before what is written so far. Without it Excel garbles accents."""
    for start in reversed(range(0, end := file.seek(0, os.SEEK_END), _BLOCK)):
        file.seek(start)
        block = file.read(min(_BLOCK, end - start))
        file.seek(start + len(codecs.BOM_UTF8))
        file.write(block)
    file.seek(0)
    file.write(codecs.BOM_UTF8)
    file.seek(0, os.SEEK_END)
    file.flush()


def write_json_lines(frames: Parts[pl.DataFrame], file: BinaryIO, work: str) -> None:
    """JSON has no infinity, so a column that holds one is written as text."""
    worded = frames.map(_not_for_json).reduce(or_, work)
    for frame in frames.map(partial(with_text, worded)).stream(work):
        frame.write_ndjson(file)


def _not_for_json(frame: pl.DataFrame) -> set[str]:
    return {
        name
        for name, series in each_column(frame).items()
        if series.dtype == pl.Binary or (series.dtype.is_float() and series.is_infinite().any())
    }


def with_text(names: Collection[str], frame: pl.DataFrame) -> pl.DataFrame:
    """The frame with these columns as text."""
    return pl.DataFrame({n: as_text(s) if n in names else s for n, s in each_column(frame).items()})
