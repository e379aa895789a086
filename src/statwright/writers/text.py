"""CSV, TSV and JSON Lines."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from typing import BinaryIO

import polars as pl

# A spreadsheet runs a cell that starts with one of these. Apostrophes before one are counted
# in, so that taking one off always gives back what was written.
_FORMULA = r"^'*[=+\-@\t\r]"
_SIGNED_NUMBER = r"^[-+][\d.,' %$€£]*([eE][-+]?\d+)?$"


@dataclass(frozen=True)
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


def write_delimited(frame: pl.DataFrame, file: BinaryIO, dialect: Dialect, *, tabs: bool) -> None:
    headers = _inert(pl.Series(frame.columns, dtype=pl.String))
    columns = {
        header: series
        if series.dtype.is_numeric()
        else _inert(as_text(series), numbers=name in dialect.numbers)
        for header, (name, series) in zip(headers, each_column(frame).items(), strict=True)
    }
    separator = "\t" if tabs else dialect.separator
    # In a table of one column an empty cell would be a blank line, which readers skip.
    gap = "NA" if len(columns) == 1 else ""
    pl.DataFrame(columns).write_csv(
        file, separator=separator, decimal_comma=dialect.decimal_comma, null_value=gap
    )


def write_json_lines(frame: pl.DataFrame, file: BinaryIO) -> None:
    """JSON has no infinity, so a column that holds one is written as text."""
    columns = {
        name: as_text(series)
        if series.dtype == pl.Binary or (series.dtype.is_float() and series.is_infinite().any())
        else series
        for name, series in each_column(frame).items()
    }
    pl.DataFrame(columns).write_ndjson(file)
