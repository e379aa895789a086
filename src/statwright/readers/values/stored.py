"""The many types that frames and files store, brought down to the few that a Table does."""

import json

import numpy as np
import polars as pl

from statwright.readers.values.numbers import EXACT_WHOLE, largest
from statwright.readers.values.reading import Reading, without_nan


def plain(series: pl.Series) -> Reading:
    dtype = series.dtype
    if dtype in (pl.String, pl.Enum, pl.Date):
        return Reading(series)
    if dtype.is_integer() or (isinstance(dtype, pl.Decimal) and not dtype.scale):
        return _whole(series)
    if dtype.is_numeric():
        # Through text, so that a Float32's 0.1 stays 0.1.
        exact = series if dtype == pl.Float64 else series.cast(pl.String)
        return Reading(without_nan(exact.cast(pl.Float64)))
    if isinstance(dtype, pl.Datetime):
        moments = series.dt.replace_time_zone(None).dt.cast_time_unit("us")
        days = moments.dt.date()
        whole_days = (moments == days.cast(pl.Datetime("us"))).all()
        return Reading(days if whole_days else moments, dtype.time_zone)
    if dtype == pl.Duration:
        return Reading(series.dt.total_seconds(fractional=True), "s")
    if dtype == pl.Time:
        return Reading(series.dt.to_string("%H:%M:%S%.f"))
    if dtype.is_nested() or dtype in (pl.Object, pl.Binary):
        return Reading(
            pl.Series(series.name, map(text_of, series.to_list()), pl.String), kind="text"
        )
    return Reading(series.cast(pl.String))


def _whole(series: pl.Series) -> Reading:
    """Whole numbers too long for arithmetic to keep are keys, unless they are the exception."""
    if largest(series) < EXACT_WHOLE:
        return Reading(series.cast(pl.Int64))
    n_long = (series.cast(pl.Float64).abs() >= EXACT_WHOLE).sum()
    if 2 * n_long > len(series) - series.null_count():
        return Reading(series.cast(pl.String), kind="identifier")
    exact = series.cast(pl.Int64, strict=False)
    return Reading(exact if exact.null_count() == series.null_count() else series.cast(pl.Float64))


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
