"""pandas, Polars and Arrow frames, and tables made of Python lists."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.extras import require_extra
from statwright.engine.series import from_codes
from statwright.readers.formats.records import from_records, series_of, table_of
from statwright.readers.raw import RawTable
from statwright.table.column import ColumnType
from statwright.table.table import Source

_NAME = "the table"


def read_frame(data: Any) -> RawTable:
    if isinstance(data, pl.LazyFrame):
        data = data.collect()
    if isinstance(data, pl.Series) or (hasattr(data, "iloc") and data.ndim == 1):
        data = data.to_frame()
    if isinstance(data, pl.DataFrame):
        return table_of(Source(_NAME, "Polars"), data.columns, polars_columns(data), typed=True)
    if hasattr(data, "iloc"):
        return _from_pandas(data)
    if hasattr(data, "__arrow_c_stream__"):
        from statwright.readers.formats.arrow import read_arrow_stream

        return read_arrow_stream(data, Source(_NAME, "Arrow"))
    if isinstance(data, Mapping):
        return from_columns(Source(_NAME, "Python"), data, typed=True)
    if isinstance(data, list | tuple) and all(isinstance(row, Mapping) for row in data):
        return from_records(Source(_NAME, "Python"), data, typed=True)
    raise StatwrightError(
        f"Cannot read a value of the type {type(data).__name__} as a table. Give a path, a pandas, "
        "Polars or Arrow frame, or a dict with a list for each column."
    )


def polars_columns(frame: pl.DataFrame) -> list[pl.Series]:
    """Polars carries Arrow's extension types, and cannot compute with them."""
    if not any(isinstance(dtype, pl.BaseExtension) for dtype in frame.dtypes):
        return frame.get_columns()
    require_extra("arrow", "Reading a column of an extension type")
    from statwright.readers.formats.arrow_types import columns_of

    return [
        columns_of(c.to_frame().to_arrow())[0] if isinstance(c.dtype, pl.BaseExtension) else c
        for c in frame
    ]


def from_columns(source: Source, data: Mapping[Any, Any], *, typed: bool) -> RawTable:
    columns = [_column(values, str(name)) for name, values in data.items()]
    for name, column in zip(data, columns, strict=True):
        if len(column) != len(columns[0]):
            raise StatwrightError(
                f"The columns of {source.name} differ in length: {words.quoted(str(name))} has "
                f"{words.counted(len(column), 'value')}, and the first has {len(columns[0]):,}."
            )
    return table_of(source, list(map(str, data)), columns, typed=typed)


def _column(values: Any, name: str) -> pl.Series:
    if isinstance(values, pl.Series):
        return values
    if hasattr(values, "iloc"):
        return _pandas_column(values)
    if isinstance(values, np.ndarray) and values.ndim == 1 and values.dtype.kind in "biuf":
        masked = isinstance(values, np.ma.MaskedArray)
        return series_of(values.tolist()) if masked else pl.Series(_in_native_order(values))
    if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
        raise StatwrightError(f"The column {words.quoted(name)} must be a list of values.")
    return series_of(values.to_pylist() if hasattr(values, "to_pylist") else list(values))


def _in_native_order(values: Any) -> Any:
    return values.astype(values.dtype.newbyteorder("="), copy=False)


def _from_pandas(data: Any) -> RawTable:
    """Column by column, since Polars' own conversion needs pyarrow and loses level order."""
    # An unnamed index of whole numbers only counts the rows.
    if any(name is not None for name in data.index.names) or data.index.dtype.kind not in "iu":
        data = data.reset_index(allow_duplicates=True)
    headers = [" ".join(map(str, h)).strip() if isinstance(h, tuple) else str(h) for h in data]
    columns = (_pandas_column(data.iloc[:, position]) for position in range(len(headers)))
    raw = table_of(Source(_NAME, "pandas"), headers, columns, typed=True)
    types: dict[str, ColumnType] = {
        series.name: "ordinal" if dtype.ordered else "category"
        for series, dtype in zip(raw.columns, data.dtypes, strict=True)
        if dtype.name == "category"
    }
    return replace(raw, types=types)


def _pandas_column(values: Any) -> pl.Series:
    dtype = values.dtype
    if dtype.name == "category":
        labels = [_level(level) for level in dtype.categories.tolist()]
        levels = list(dict.fromkeys(labels))
        places = np.append(pl.Series(labels, dtype=pl.Enum(levels)).to_physical().to_numpy(), -1)
        return from_codes(places.astype(np.int64)[values.cat.codes.to_numpy()], levels)
    if dtype.name.startswith("period["):
        return _pandas_column(values.dt.start_time)
    if hasattr(dtype, "pyarrow_dtype"):
        import pyarrow as pa

        from statwright.readers.formats.arrow_types import columns_of

        return columns_of(pa.table({"": pa.array(values)}))[0]
    if getattr(dtype, "tz", None) is not None:
        moments = pl.Series(values.dt.tz_convert(None).dt.as_unit("us").to_numpy())
        try:
            return moments.dt.replace_time_zone("UTC").dt.convert_time_zone(str(dtype.tz))
        except pl.exceptions.PolarsError:
            # Polars knows zones by name only, and reading the text keeps a bare offset.
            return series_of(values.astype(object).where(values.notna(), None).tolist())
    if isinstance(dtype, np.dtype) and dtype.kind in "Mm":
        return pl.Series(values.dt.as_unit("us").to_numpy())
    if isinstance(dtype, np.dtype) and dtype.kind in "biuf":
        return pl.Series(_in_native_order(values.to_numpy()))
    if dtype.kind == "f":
        return pl.Series(values.to_numpy(f"f{getattr(dtype, 'itemsize', 8)}", na_value=np.nan))
    return series_of(values.astype(object).where(values.notna(), None).tolist())


def _level(level: Any) -> str:
    return words.label_of(level).removesuffix("T00:00:00")
