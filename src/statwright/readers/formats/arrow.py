"""Parquet and Arrow. Polars reads the usual Parquet, and pyarrow the rest."""

import io
import json
import re
from base64 import b64decode
from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import accumulate, chain
from os import PathLike
from typing import Any

import polars as pl

from statwright.core import words
from statwright.core.extras import require_extra
from statwright.engine.series import default_levels, sorted_distinct
from statwright.readers import files, limits
from statwright.readers.files import File
from statwright.readers.formats import thrift
from statwright.readers.formats.parquet_footer import Footer
from statwright.readers.formats.parquet_in_place import left_in_place, stamp_of
from statwright.readers.formats.parquet_levels import declared_type, declared_types, levels_in
from statwright.readers.formats.records import table_of
from statwright.readers.raw import RawTable, distinct_names
from statwright.readers.values.column import are_plain
from statwright.table.column import ColumnType
from statwright.table.table import Source

LONG_BYTES = 4_000_000
_FIRST_ROWS, _MOST_PACKED = 50_000, 300
_TICKS_A_DAY = {"us": 86_400 * 10**6, "ns": 86_400 * 10**9, "ms": 86_400 * 10**3}
# In a footer, a column of bytes that are as long as an interval or as a decimal of over 38 digits.
_ODD_WIDTH = re.compile(rb"\x15\x0e\x15[\x18\x22-\x40]")
_ARROW_SCHEMA = re.compile(rb"ARROW:schema\x18[\x80-\xff]*[\0-\x7f]((?:[\w+/]{2}[\w+/=]{2})*)")


def footer_of(file: File) -> io.BytesIO:
    """A Parquet file without its pages, which is enough to tell its columns and its rows."""
    ending = file.load(max(0, file.size - 8))
    length = int.from_bytes(ending[:4], "little") + 8
    whole = ending.endswith(b"PAR1") and length <= file.size - 4
    return io.BytesIO(b"PAR1" + (file.load(file.size - length) if whole else ending))


def needs_pyarrow(footer: bytes) -> bool:
    """Polars panics aloud at an interval or a zone such as +05:30, so it must not see the file."""
    schema = (
        b64decode(found[1].replace(b"_", b"/")) if (found := _ARROW_SCHEMA.search(footer)) else b""
    )
    return bool(
        _ODD_WIDTH.search(footer) or re.search(rb"[-+]\d\d:?\d\d\0|ARROW:extension", schema)
    )


def require_pyarrow_for(file: File) -> None:
    what = "intervals, very long decimals, zones such as +05:30 or extension types"
    require_extra("arrow", f"{file.name} has {what}, and reading those")


def intervals_in(parquet: Any) -> list[str]:
    return [column.path for column in parquet.schema if str(column.logical_type) == "Interval"]


def read_parquet(file: File, source: Source) -> RawTable:
    def opened() -> Any:
        return file.path or io.BytesIO(file.load())

    stamp = stamp_of(file.path) if file.path and file.in_place else ()
    if needs_pyarrow(footer := footer_of(file).getvalue()):
        require_pyarrow_for(file)
        import pyarrow.parquet

        with (
            files.as_damage(file.name, pyarrow.ArrowException),
            pyarrow.parquet.ParquetFile(opened()) as parquet,
        ):
            return read_arrow_stream(parquet.read(), source, intervals_in(parquet))
    with files.as_damage(file.name):
        scan = pl.scan_parquet(opened(), glob=False, hive_partitioning=False)
        if file.columns:
            names = scan.collect_schema().names()
            scan = scan.select(pl.nth([names.index(name) for name in file.columns]))
        schema = scan.collect_schema()
        limits.check_columns(len(schema), source.name)
        unread = left_in_place(file, stamp, footer[4:], scan) if stamp else {}
        others = [at for at in range(len(schema)) if at not in unread]
        read = iter(_collected(scan.select(pl.nth(others)) if unread else scan))
    dtypes = schema.dtypes()
    columns = [
        pl.Series(dtype=own) if at in unread else next(read) for at, own in enumerate(dtypes)
    ]
    raw = table_of(source, schema.names(), columns, typed=True)
    raw = replace(raw, unread={raw.columns[at].name: column for at, column in unread.items()})
    cast = {c.name: own for c, own in zip(raw.columns, dtypes, strict=True) if c.dtype != own}
    packed = frozenset(name for name, own in cast.items() if own == pl.String)
    raw = replace(raw, packed=packed, midnights={n: cast[n] for n in cast.keys() - packed})
    if pl.Categorical in dtypes:
        with files.as_damage(file.name, *thrift.FAULTS):
            raw = _with_declared(raw, file, schema.names(), Footer.of(footer[4:]))
    return as_pandas_notes(raw, pl.read_parquet_metadata(opened()).get("pandas"))


def schema_if_long(data: Any) -> tuple[File, dict[str, pl.DataType]] | None:
    """Of a path to one long Parquet file, whose names reading would leave as they are."""
    is_named = isinstance(data, str | PathLike) and str(data).lower().endswith(".parquet")
    file = files.in_place(data) if is_named else None
    if not isinstance(file, File) or file.size < LONG_BYTES or file.path is None:
        return None
    if not file.start.startswith(b"PAR1") or needs_pyarrow(footer_of(file).getvalue()):
        return None
    try:
        schema = pl.scan_parquet(file.path, glob=False, hive_partitioning=False).collect_schema()
    except files.POLARS_FAULTS:
        return None
    is_plain = list(distinct_names(schema.names())[0]) == schema.names()
    return (replace(file, in_place=False), dict(schema)) if is_plain else None


def _with_declared(raw: RawTable, file: File, names: list[str], footer: Footer) -> RawTable:
    kinds, columns, types = declared_types(footer.notes), list(raw.columns), {}
    starts = list(accumulate((group.n_rows for group in footer.groups), initial=0))
    for at, (name, values) in enumerate(zip(names, raw.columns, strict=True)):
        if name in kinds and values.dtype == pl.Categorical:
            stated = (
                levels_in(file, group.chunks[name], values.slice(start, group.n_rows))
                for start, group in zip(starts, footer.groups, strict=False)
            )
            columns[at] = as_levels(values, dict.fromkeys(chain(*stated))).alias(values.name)
            types[values.name] = kinds[name]
    return replace(raw, columns=columns, types=types)


def _collected(scan: pl.LazyFrame) -> pl.DataFrame:
    """The rows, with labels as Enums and midnights as dates, unless later rows rule that out.

    Given its labels, Polars reads a column straight from the file's dictionary, several times
    faster than it builds the strings.
    """
    first = scan.head(_FIRST_ROWS).collect()
    if len(first) < _FIRST_ROWS:
        return first
    casts = (_narrowed(pl.nth(at), values.alias("")) for at, values in enumerate(first))
    try:
        return scan.with_columns(cast for cast in casts if cast is not None).collect()
    except pl.exceptions.InvalidOperationError:
        return scan.collect()


def _narrowed(column: pl.Expr, first: pl.Series) -> pl.Expr | None:
    """A cast that suits the ``first`` values, and fails at any that it would change."""
    if first.dtype == pl.String and first.n_unique() <= _MOST_PACKED:
        labels = default_levels(first)
        return column.cast(pl.Enum(labels)) if are_plain(labels.to_list()) else None
    if isinstance(first.dtype, pl.Datetime) and not first.dtype.time_zone:
        day, ticks = _TICKS_A_DAY[first.dtype.time_unit], column.to_physical()
        if (first.to_physical() % day).max() == 0:
            days = ticks // day
            too_late = (days * day != ticks).cast(pl.Int64) * 2**40
            return (days + too_late).cast(pl.Int32).cast(pl.Date)
    return None


def named_index(pandas: str | bytes | None, n_rows: int) -> dict[str, range]:
    """pandas stores an index with even steps, such as years, only in its note."""
    try:
        ranges = [
            i for i in json.loads(pandas or "{}").get("index_columns", ()) if isinstance(i, dict)
        ]
        found = {
            str(i["name"]): range(i["start"], i["stop"], i["step"]) for i in ranges if i["name"]
        }
    except (ValueError, KeyError, TypeError, AttributeError):
        return {}
    return {name: own for name, own in found.items() if len(own) == n_rows}


def as_series(steps: range) -> pl.Series:
    return pl.int_range(steps.start, steps.stop, steps.step, eager=True)


def as_pandas_notes(
    raw: RawTable, pandas: str | bytes | None, n_rows: int | None = None
) -> RawTable:
    """The table with its index, and with the categoricals that Parquet stores as plain numbers."""
    for name, steps in named_index(pandas, raw.n_rows if n_rows is None else n_rows).items():
        free = distinct_names([*(series.name for series in raw.columns), name])[0][-1]
        raw = replace(raw, columns=[as_series(steps[: raw.n_rows]).alias(free), *raw.columns])
    try:
        stated = {
            column["field_name"]: column["metadata"]["ordered"]
            for column in json.loads(pandas or "{}").get("columns", ())
            if column["pandas_type"] == "categorical"
        }
    except (ValueError, KeyError, TypeError, AttributeError):
        return raw
    types: dict[str, ColumnType] = {
        name: "ordinal" if ordered else "category" for name, ordered in stated.items()
    }
    numbered = {series.name for series in raw.columns if series.dtype.is_numeric()}
    return replace(raw, types={**raw.types, **{n: types[n] for n in numbered & types.keys()}})


def read_arrow_file(file: File, source: Source) -> RawTable:
    require_extra("arrow", f"{file.name} is an Arrow file, and reading it")
    import pyarrow as pa

    opened = pa.ipc.open_file if file.start.startswith(b"ARROW1") else pa.ipc.open_stream
    with files.as_damage(file.name, pa.ArrowException):
        table = opened(file.load()).read_all()
        table.validate(full=True)
    return read_arrow_stream(table, source)


def read_arrow_stream(data: Any, source: Source, intervals: Collection[str] = ()) -> RawTable:
    require_extra("arrow", "Reading an Arrow stream")
    import pyarrow as pa

    from statwright.readers.formats.arrow_types import columns_of

    table = data if isinstance(data, pa.Table) else pa.table(data)
    raw = table_of(source, table.column_names, columns_of(table, intervals), typed=True)
    named = table.rename_columns([series.name for series in raw.columns])
    notes = table.schema.metadata or {}
    return as_pandas_notes(_with_levels(raw, named, notes), notes.get(b"pandas"))


def _with_levels(raw: RawTable, table: Any, metadata: dict[bytes, bytes] | None) -> RawTable:
    """The table with the levels that its dictionaries declare."""
    columns, types = {series.name: series for series in raw.columns}, dict[str, ColumnType]()
    for field, coded in zip(table.schema, table.columns, strict=True):
        is_ordered = getattr(field.type, "ordered", None)
        kind = declared_type(field.metadata or (), metadata or (), is_ordered=bool(is_ordered))
        if kind and is_ordered is not None:
            stated = [value for chunk in coded.chunks for value in levels_of(field, chunk)]
            columns[field.name] = as_levels(columns[field.name], stated).alias(field.name)
            types[field.name] = kind
    return replace(raw, columns=list(columns.values()), types=types)


def levels_of(field: Any, coded: Any) -> list[Any]:
    import pyarrow as pa

    from statwright.readers.formats.arrow_types import columns_of

    schema = pa.schema([field.with_type(coded.dictionary.type)])
    return columns_of(pa.table([coded.dictionary], schema=schema))[0].drop_nulls().to_list()


def as_levels(series: pl.Series, stated: Iterable[Any]) -> pl.Series:
    series = series.alias("")
    series = series.cast(pl.String) if series.dtype == pl.Categorical else series
    present = sorted_distinct(series)
    levels = dict.fromkeys(words.label_of(v) for v in (*stated, *present) if v is not None)
    labels, dtype = list(map(words.label_of, present)), pl.Enum(list(levels))
    return series.replace_strict(present, labels, default=None, return_dtype=dtype)
