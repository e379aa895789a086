"""Parquet files, and pandas, Polars and Arrow frames."""

import io
from typing import Any

import polars as pl

from statwright.core.errors import StatwrightError
from statwright.readers.raw import RawTable, distinct_names
from statwright.table.column import ColumnType
from statwright.table.series import label_of
from statwright.table.table import Source


def read_parquet(content: bytes, source: Source) -> RawTable:
    try:
        frame = pl.read_parquet(io.BytesIO(content))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise StatwrightError(f"The Parquet file {source.name} is damaged: {error}") from error
    return RawTable(source, frame.get_columns(), typed=True)


def read_frame(data: Any) -> RawTable:
    """A frame of any of the three libraries, or a mapping from names to lists."""
    library = type(data).__module__.partition(".")[0]
    if hasattr(data, "to_frame"):
        data = data.to_frame()
    if hasattr(data, "iloc"):
        return _from_pandas(data)
    if isinstance(data, pl.LazyFrame):
        data = data.collect()
    try:
        frame = data if isinstance(data, pl.DataFrame) else pl.DataFrame(data, strict=False)
    except (TypeError, ValueError, pl.exceptions.PolarsError) as error:
        raise StatwrightError(
            f"Cannot read a {type(data).__name__} as a table: {error}. "
            "Give a path, or a pandas, Polars or Arrow frame."
        ) from error
    kind = {"polars": "Polars", "pyarrow": "Arrow"}.get(library, "Python")
    return RawTable(Source("the table", kind), frame.get_columns(), typed=True)


def _from_pandas(data: Any) -> RawTable:
    """Column by column, since Polars' own conversion needs pyarrow and loses level order."""
    if any(name is not None for name in data.index.names):
        data = data.reset_index(allow_duplicates=True)
    headers = [" ".join(map(str, h)).strip() if isinstance(h, tuple) else str(h) for h in data]
    names, findings = distinct_names(headers)
    columns, types = [], dict[str, ColumnType]()
    for position, name in enumerate(names):
        values = data.iloc[:, position]
        if values.dtype.name == "category":
            types[name] = "ordinal" if values.cat.ordered else "category"
            levels = [label_of(level) for level in values.cat.categories.tolist()]
            codes = pl.Series(values.cat.codes.to_numpy()).cast(pl.Int64).replace(-1, None)
            columns.append(pl.Series(name, levels, pl.Enum(levels)).gather(codes))
        elif type(values.dtype).__module__.startswith("numpy") and values.dtype.kind in "biufMm":
            columns.append(pl.Series(name, values.to_numpy()))
        else:
            cells = values.astype(object).where(values.notna(), None).tolist()
            columns.append(pl.Series(name, cells, strict=False))
    return RawTable(Source("the table", "pandas"), columns, True, findings, types)
