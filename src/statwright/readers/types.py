"""Which of the six types a column has."""

import json
import re
from collections.abc import Sequence

import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.readers import values
from statwright.table.column import Column, ColumnType
from statwright.table.series import label_of, sorted_distinct, to_labels

_ID_WORDS = {"id", "uuid", "guid", "identifier", "rownames", "rowid", "pid", "seqn"}
_FEW_LEVELS = 20
_LONGEST_LABEL = 60


def named_as_identifier(name: str) -> bool:
    """Whether a name such as ``patient_id`` or ``OrderID`` says that its values are keys."""
    parts = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    return bool(parts) and (parts[-1] in _ID_WORDS or parts[0] == "id")


def plain(series: pl.Series) -> pl.Series:
    """The series in one of the few dtypes that a Table stores."""
    dtype = series.dtype
    if dtype.is_float() or dtype.is_decimal():
        # Through text, so that a Float32's 0.1 stays 0.1.
        exact = series if dtype == pl.Float64 else series.cast(pl.String)
        return exact.cast(pl.Float64).fill_nan(None)
    if dtype == pl.Datetime:
        series = series.dt.replace_time_zone(None).dt.cast_time_unit("us")
        return series.dt.date() if (series == series.dt.truncate("1d")).all() else series
    if dtype == pl.Duration:
        return series.dt.total_microseconds() / 1e6
    if dtype.is_integer() or dtype in (pl.Date, pl.String, pl.Enum):
        return series
    if dtype.is_nested() or dtype in (pl.Object, pl.Binary):
        cells = [None if v is None else json.dumps(v, default=str) for v in series.to_list()]
        return pl.Series(series.name, cells, pl.String)
    return series.cast(pl.String)


def guess(series: pl.Series, n_cases: int) -> ColumnType:
    """The type that the values suggest. ``n_cases`` of them are present, counts included."""
    dtype, keyed = series.dtype, named_as_identifier(series.name)
    if dtype.is_temporal():
        return "date"
    if dtype.is_numeric():
        return "identifier" if keyed and (series == series.floor()).all() else "number"
    if keyed:
        return "identifier"
    if dtype == pl.Enum or not n_cases:
        return "category"
    distinct = series.drop_nulls().unique()
    if len(distinct) <= _FEW_LEVELS and len(distinct) < n_cases:
        return "category"
    if (distinct.str.len_chars() > _LONGEST_LABEL).sum() * 2 > len(distinct):
        return "text"
    if len(distinct) <= max(_FEW_LEVELS, n_cases / 2):
        return "category"
    codes = len(distinct) >= 0.95 * n_cases and not distinct.str.contains(" ", literal=True).any()
    return "identifier" if codes else "text"


def build(
    series: pl.Series, kind: ColumnType, order: Sequence[str] | None, *, declared: bool
) -> tuple[Column, pl.Series]:
    """The column as that type, or an error that names a value which does not fit."""
    name = series.name
    if kind in ("category", "ordinal"):
        labels, levels = _labels(series, kind, order)
        return Column(name, kind, levels, declared=declared), labels
    if kind == "number" and not series.dtype.is_numeric():
        series = _converted(series, values.as_numbers(series.cast(pl.String)), kind)
    elif kind == "date" and not series.dtype.is_temporal():
        series = _converted(series, values.as_dates(series.cast(pl.String)), kind)
    elif kind == "text" or series.dtype == pl.Enum:
        series = series.cast(pl.String)
    return Column(name, kind, has_time=series.dtype == pl.Datetime, declared=declared), series


def _converted(series: pl.Series, converted: pl.Series | None, kind: str) -> pl.Series:
    if converted is None:
        raise StatwrightError(f"Cannot read {words.quoted(series.name)} as a {kind}.")
    return plain(converted)


def _labels(
    series: pl.Series, kind: ColumnType, order: Sequence[str] | None
) -> tuple[pl.Series, tuple[str, ...]]:
    name = series.name
    if isinstance(series.dtype, pl.Enum):
        labels, levels = series, tuple(series.dtype.categories)
    else:
        labels, levels = to_labels(series, sorted_distinct(series))
        if kind == "ordinal" and order is None and series.dtype == pl.String:
            raise StatwrightError(
                f"The ordinal column {words.quoted(name)} needs its levels from lowest to highest. "
                f'Put them in order in --order "{name}={",".join(levels[:12])}".'
            )
    if order is None:
        return labels, levels
    wanted = tuple(dict.fromkeys(map(label_of, order)))
    if absent := [label for label in labels.drop_nulls().unique().sort() if label not in wanted]:
        raise StatwrightError(
            f"--order for {words.quoted(name)} leaves out "
            f"{words.listing(map(words.quoted, absent))}. List every level."
        )
    return labels.cast(pl.String).cast(pl.Enum(wanted)), wanted
