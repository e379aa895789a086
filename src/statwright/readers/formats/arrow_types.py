"""Arrow's columns as Polars series, also of the types that Polars refuses or misreads."""

import json
import re
from collections.abc import Collection
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa

from statwright.core.calendar_names import MONTHS
from statwright.readers.values.stored import text_of

_OFFSET = re.compile(r"(?:UTC|GMT)?([-+])(\d\d):?(\d\d)")
_WEEKDAYS = ["MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN"]
_UNITS = {"D": "D", "h": "h", "H": "h", "min": "m", "T": "m", "s": "s", "S": "s"}
_UNITS |= {unit: unit for unit in ("ms", "us", "ns")}
_WIDEST_DECIMAL = 38


def columns_of(table: Any, intervals: Collection[str] = ()) -> list[pl.Series]:
    """Those of a table or a batch. Each dtype follows from the schema alone.

    pyarrow gives Parquet's ``intervals`` as bare bytes, so they must be named.
    """
    pairs = zip(table.schema, table.columns, strict=True)
    return [_series(field, column, field.name in intervals).alias("") for field, column in pairs]


def _series(field: Any, column: Any, is_interval: bool) -> pl.Series:
    column = pa.chunked_array([column]) if isinstance(column, pa.Array) else column
    kind, notes = column.type, field.metadata or {}
    if pa.types.is_dictionary(kind):
        # Polars refuses the index that pandas leaves under a dictionary's null.
        own = field.with_type(kind.value_type)
        parts = [
            _series(own, c.dictionary, False).gather(pl.Series(c.indices)) for c in column.chunks
        ]
        return pl.concat(parts or [_series(own, pa.array([], kind.value_type), False)])
    name, stated = (notes.get(b"ARROW:extension:" + key, b"") for key in (b"name", b"metadata"))
    if isinstance(kind, pa.BaseExtensionType):
        name, stated = (
            kind.extension_name.encode(),
            getattr(kind, "__arrow_ext_serialize__", bytes)(),
        )
        column = pa.chunked_array([chunk.storage for chunk in column.chunks], kind.storage_type)
    if name == b"pandas.period":
        return _period_starts(pl.Series(column), json.loads(stated)["freq"])
    if name == b"pandas.interval":
        closed = json.loads(stated)["closed"]
        left, right = "(["[closed in ("left", "both")], ")]"[closed in ("right", "both")]
        return _texts(e and f"{left}{e['left']}, {e['right']}{right}" for e in column.to_pylist())
    if name == b"arrow.bool8":
        return pl.Series(column) != 0
    if is_interval:
        spans = [b and np.frombuffer(b, "<i4").tolist() for b in column.to_pylist()]
        return _durations([span and (*span[:2], span[2] * 10**6) for span in spans])
    return _plain(column)


def _plain(column: Any) -> pl.Series:
    kind = column.type
    if pa.types.is_run_end_encoded(kind):
        from pyarrow.compute import run_end_decode

        return _plain(run_end_decode(column))
    if kind == pa.month_day_nano_interval():
        return _durations(column.to_pylist())
    if pa.types.is_timestamp(kind) and (offset := _OFFSET.fullmatch(kind.tz or "")):
        # Polars knows zones by name only, and reading the text keeps a bare offset.
        moments = pl.Series(column.cast(pa.timestamp(kind.unit))).cast(pl.Datetime("us"))
        clocks = moments.dt.offset_by("{}{}h{}m".format(*offset.groups()).lstrip("+"))
        return clocks.dt.to_string("%Y-%m-%d %H:%M:%S%.f{}{}:{}".format(*offset.groups()))
    if pa.types.is_decimal(kind) and (kind.precision > _WIDEST_DECIMAL or kind.bit_width > 128):
        texts = pl.Series(column.cast(pa.string()))
        # Long whole numbers are keys, and in a typed column short ones would be taken for labels.
        return texts.cast(pl.Float64) if kind.scale else texts.str.replace(r"^(\d{1,15})$", "$1.0")
    if pa.types.is_nested(kind) and _is_odd(kind):
        return _texts(map(text_of, column.to_pylist()))
    return pl.Series(column)


def _is_odd(kind: Any) -> bool:
    return bool(re.search(r"union|_view<|interval|extension|decimal256|tz=[-+]", str(kind)))


def _texts(cells: Any) -> pl.Series:
    return pl.Series(list(cells), dtype=pl.String)


def _durations(spans: list[Any]) -> pl.Series:
    """From months, days and nanoseconds. As in psycopg, a year has 365 days and a month 30."""

    def microseconds(months: int, days: int, nanoseconds: int) -> int:
        days += 30 * months + 5 * int(months / 12)
        return days * 86_400 * 10**6 + nanoseconds // 1000

    return pl.Series([span and microseconds(*span) for span in spans], dtype=pl.Duration("us"))


def _period_starts(ordinals: pl.Series, frequency: str) -> pl.Series:
    """pandas counts its periods from 1970. A year or a week may end with any month or day."""
    unit, _, end = frequency.lstrip("0123456789").partition("-")
    count, step = ordinals.fill_null(0).to_numpy(), _UNITS.get(unit, "D")
    if months := {"Y": 12, "A": 12, "Q": 3, "M": 1}.get(unit):
        count, step = count * months + MONTHS[end.lower() or "dec"] - 12, "M"
    elif unit == "W":
        count = 7 * count - 10 + (_WEEKDAYS.index(end or "SUN") + 1) % 7
    elif unit == "B":
        count = (count + 3) // 5 * 7 + (count + 3) % 5 - 3
    return pl.Series(count.astype(f"M8[{step}]").astype("M8[us]")).set(ordinals.is_null(), None)
