"""The many types that frames and files store, brought down to the few that a Table does."""

import json
from collections.abc import Iterator

import numpy as np
import polars as pl

from statwright.engine.series import MICROSECONDS_A_DAY
from statwright.numerics.arrays import slices
from statwright.readers.values.cells import Cells
from statwright.readers.values.in_file import CellsInFile
from statwright.readers.values.numbers import EXACT_WHOLE, largest
from statwright.readers.values.reading import Reading, without_nan

_SLICE_ROWS = 131_072


def plain(cells: Cells) -> Reading:
    dtype = cells.dtype
    if dtype in (pl.String, pl.Enum, pl.Date):
        return Reading(cells)
    if dtype == pl.Float64 and isinstance(cells, CellsInFile):
        return Reading(cells)
    if dtype.is_integer() or (isinstance(dtype, pl.Decimal) and not dtype.scale):
        return _whole(cells)
    if dtype == pl.Float64:
        values = cells.map(without_nan)
        return Reading(cells if values.null_count() == cells.null_count() else values)
    if dtype.is_numeric():
        return Reading(cells.map(_as_written).kept())
    if isinstance(dtype, pl.Datetime):
        moments = cells
        if dtype != pl.Datetime("us"):
            moments = cells.map(lambda s: s.dt.replace_time_zone(None).dt.cast_time_unit("us"))
        whole_days = moments.map(_are_midnights).all()
        return Reading(moments.map(_as_days) if whole_days else moments, dtype.time_zone)
    if dtype == pl.Duration:
        seconds = cells.map(lambda part: part.dt.total_seconds(fractional=True))
        return Reading(seconds, "s", is_duration=True)
    if dtype == pl.Time:
        return Reading(cells.map(lambda part: part.dt.to_string("%H:%M:%S%.f")))
    if dtype.is_nested() or dtype in (pl.Object, pl.Binary):
        texts = cells.map(lambda part: pl.Series("", map(text_of, part.to_list()), pl.String))
        return Reading(texts.kept(), kind="text")
    return Reading(cells.cast(pl.String))


def _as_written(numbers: pl.Series) -> pl.Series:
    """Through text, so that a Float32's 0.1 stays 0.1."""
    floats = (some.cast(pl.String).cast(pl.Float64) for some in _in_slices(numbers))
    return without_nan(pl.concat(floats))


def _are_midnights(moments: pl.Series) -> pl.Series:
    """One flag for them all."""
    remainders = (some.to_physical() % MICROSECONDS_A_DAY for some in _in_slices(moments))
    return pl.Series([not any(some.max() for some in remainders)])


def _as_days(moments: pl.Series) -> pl.Series:
    return pl.concat(some.dt.date() for some in _in_slices(moments))


def _in_slices(values: pl.Series) -> Iterator[pl.Series]:
    """The steps on the way then reuse a little memory, and touch no more."""
    return (values[rows] for rows in slices(len(values), _SLICE_ROWS))


def as_text(series: pl.Series) -> pl.Series:
    """A column of any type as cells of text."""
    return plain(Cells.of(series)).values.cast(pl.String).gathered("cells").alias(series.name)


def _whole(cells: Cells) -> Reading:
    """Whole numbers too long for arithmetic to keep are keys, unless they are the exception."""
    if largest(cells) < EXACT_WHOLE:
        return Reading(cells.cast(pl.Int64))
    long = cells.map(lambda part: part.cast(pl.Float64).abs() >= EXACT_WHOLE)
    exact = cells.cast(pl.Int64, strict=False)
    if 2 * long.sum() > cells.n_present:
        return Reading(cells.cast(pl.String), kind="identifier")
    return Reading(exact if exact.null_count() == cells.null_count() else cells.cast(pl.Float64))


def text_of(value: object) -> str | None:
    """Any Python value as a cell of text."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bytes | memoryview):
        return value.hex()
    if isinstance(value, np.ndarray):
        return text_of(value.tolist())
    if isinstance(value, set | frozenset):
        return text_of(sorted(value, key=str))
    if isinstance(value, bool | list | tuple | dict):
        return json.dumps(value, default=str, ensure_ascii=False, skipkeys=True)
    return str(value)
