"""Parquet and Arrow. Polars forgets a dictionary's order, so arro3 reads that."""

import ctypes
import io
from dataclasses import replace
from typing import Any

import polars as pl

from statwright.core.errors import StatwrightError
from statwright.readers import files, limits
from statwright.readers.files import File
from statwright.readers.formats.records import table_of
from statwright.readers.raw import RawTable
from statwright.table.column import ColumnType
from statwright.table.series import label_of, sorted_distinct
from statwright.table.table import Source

_POLARS_ENUM = b"_PL_ENUM"


def read_arrow_file(file: File, source: Source) -> RawTable:
    def opened() -> Any:
        return str(file.path) if file.path else io.BytesIO(file.load())

    try:
        if source.format == "Parquet":
            return _read_parquet(opened, source)
        from arro3.io import read_ipc, read_ipc_stream

        read = read_ipc if file.start.startswith(b"ARROW1") else read_ipc_stream
        return read_arrow_stream(read(opened()), source)
    except (StatwrightError, MemoryError):
        raise
    # arro3 raises bare Exceptions.
    except (Exception, pl.exceptions.PanicException) as error:
        raise files.damaged(file.name, error) from error


def _read_parquet(opened: Any, source: Source) -> RawTable:
    scan = pl.scan_parquet(opened(), glob=False, hive_partitioning=False)
    limits.check_columns(len(scan.collect_schema()), source.name)
    frame = scan.collect()
    raw = table_of(source, frame.columns, frame.get_columns(), typed=True)
    if pl.Categorical not in frame.dtypes:
        pandas = pl.read_parquet_metadata(opened()).get("pandas", "")
        if '"categorical"' not in pandas:
            return raw
    from arro3.io import read_parquet

    reader = read_parquet(opened())
    return _with_levels(raw, reader.schema, next(iter(reader), None))


def read_arrow_stream(data: Any, source: Source) -> RawTable:
    from arro3.core import Table

    table = Table.from_arrow(data)
    limits.check_columns(table.num_columns, source.name)
    columns = [pl.Series(_decoded(c)) for c in table.columns]
    raw = table_of(source, table.column_names, columns, typed=True)
    return _with_levels(raw, table.schema, next(iter(table.to_batches()), None))


def _decoded(column: Any) -> Any:
    """Polars refuses the index that pandas leaves under a dictionary's null."""
    from arro3.core import DataType

    return column.cast(column.type.value_type) if DataType.is_dictionary(column.type) else column


def _with_levels(raw: RawTable, schema: Any, batch: Any) -> RawTable:
    """The table with the levels that its dictionaries declare.

    A dictionary that is not ordered is mere compression, unless it is a factor of R or pandas.
    """
    from arro3.core import DataType, dictionary_dictionary

    columns, types = list(raw.columns), dict[str, ColumnType]()
    factors = not {b"pandas", b"r"}.isdisjoint(schema.metadata)
    for position, series in enumerate(raw.columns if batch is not None else ()):
        field = schema.field(position)
        if not DataType.is_dictionary(field.type) or series.dtype == pl.Enum:
            continue
        if not ((ordered := _is_ordered(field)) or factors):
            continue
        present = sorted_distinct(
            series.cast(pl.String) if series.dtype == pl.Categorical else series
        )
        stated = dictionary_dictionary(batch.column(position)).to_pylist()
        if series.dtype.is_numeric() and raw.source.format == "Parquet":
            stated = []
        levels = dict.fromkeys(label_of(v) for v in (*stated, *present) if v is not None)
        labels = list(map(label_of, present))
        columns[position] = series.cast(present.dtype).replace_strict(
            present, labels, default=None, return_dtype=pl.Enum(list(levels))
        )
        is_enum = any(key.startswith(_POLARS_ENUM) for key in field.metadata)
        types[series.name] = "ordinal" if ordered and not is_enum else "category"
    return replace(raw, columns=columns, types=types)


class _Schema(ctypes.Structure):
    """The start of the Arrow C data interface's ArrowSchema, whose layout is frozen."""

    _fields_ = (("format_name_metadata", ctypes.c_void_p * 3), ("flags", ctypes.c_int64))


def _is_ordered(field: Any) -> bool:
    """arro3 keeps this flag but has no accessor for it."""
    capsule = field.__arrow_c_schema__()
    signature = ctypes.PYFUNCTYPE(ctypes.POINTER(_Schema), ctypes.py_object, ctypes.c_char_p)
    pointer = signature(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"arrow_schema")
    return bool(pointer.contents.flags & 1)
