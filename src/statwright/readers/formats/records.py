"""Python values as columns."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from statwright.readers import limits
from statwright.readers.raw import RawTable, distinct_names
from statwright.readers.values.stored import text_of
from statwright.table.table import Source


def series_of(cells: Sequence[Any]) -> pl.Series:
    """Values of one kind keep it. A mixture becomes text, so that none is lost to a cast."""
    kinds = set(map(type, cells)) - {type(None)}
    if any(issubclass(kind, np.generic) for kind in kinds):
        return series_of([_native(cell) for cell in cells])
    if kinds <= {str}:
        return pl.Series(cells, dtype=pl.String)
    if len(kinds) > 1 and float in kinds and any(cell != cell for cell in cells):
        return series_of([None if cell != cell else cell for cell in cells])
    if kinds == {int} and all(abs(cell) < 2**63 for cell in cells if cell is not None):
        return pl.Series(cells, dtype=pl.Int64)
    if kinds <= {int, float, Decimal} and float in kinds:
        numbers = (
            [None if cell is None else float(text_of(cell) or 0) for cell in cells]
            if kinds != {float}
            else cells
        )
        return pl.Series(numbers, dtype=pl.Float64)
    if len(kinds) == 1 and kinds <= {date, time, timedelta, bool}:
        return pl.Series(cells)
    if kinds == {datetime} and len(zones := {str(cell.tzinfo) for cell in cells if cell}) == 1:
        # Text keeps a bare offset, which Polars does not know.
        zone = next(filter(None, cells)).tzinfo
        if zone is None or (isinstance(zone, ZoneInfo) and "/" in zones.pop()):
            return pl.Series(cells)
    return pl.Series(list(map(_text, cells)), dtype=pl.String)


def _native(cell: Any) -> Any:
    if isinstance(cell, np.datetime64 | np.timedelta64):
        return cell.astype(f"{cell.dtype.char}8[us]").item()
    if isinstance(cell, np.floating):
        return float(str(cell))
    return cell.item() if isinstance(cell, np.generic) else cell


def _text(cell: Any) -> str | None:
    return format(cell, "f") if isinstance(cell, Decimal) else text_of(cell)


def table_of(
    source: Source, headers: Sequence[str], columns: Iterable[pl.Series], *, typed: bool
) -> RawTable:
    limits.check_columns(len(headers), source.name)
    names, findings = distinct_names(list(headers))
    named = [series.alias(name) for series, name in zip(columns, names, strict=True)]
    return RawTable(source, named, typed, findings)


def from_records(source: Source, records: Iterable[Mapping[Any, Any]], *, typed: bool) -> RawTable:
    """One row for each record. A field within a field is named as in ``address.city``."""
    rows = [_flattened(record, source.name) for record in records]
    keys = list(dict.fromkeys(key for row in rows for key in row))
    limits.check_columns(len(keys), source.name)
    limits.check_sheet(len(rows), len(keys), source.name)
    # A field that is null in some records and has parts in others needs no column of its own.
    parents = {key[:depth] for key in keys for depth in range(1, len(key))}
    keys = [k for k in keys if k not in parents or any(row.get(k) is not None for row in rows)]
    columns = (series_of([row.get(key) for row in rows]) for key in keys)
    return table_of(source, [".".join(map(str, key)).strip() for key in keys], columns, typed=typed)


def _flattened(
    record: Mapping[Any, Any], name: str, path: tuple[Any, ...] = ()
) -> dict[tuple[Any, ...], Any]:
    if len(path) >= limits.NESTING:
        raise limits.too_deep(name)
    row = {}
    for key, value in record.items():
        if isinstance(value, dict):
            row.update(_flattened(value, name, (*path, key)))
            continue
        if isinstance(value, list):
            check_depth(value, name, len(path) + 1)
        row[(*path, key)] = value
    return row


def check_depth(value: Any, name: str, depth: int = 0) -> None:
    if depth >= limits.NESTING:
        raise limits.too_deep(name)
    for part in value.values() if isinstance(value, dict) else value:
        if isinstance(part, dict | list):
            check_depth(part, name, depth + 1)
