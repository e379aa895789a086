"""Parquet through pyarrow, which knows unusual types and can stream a row group of any size."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from statwright.readers.files import File, as_damage
from statwright.readers.formats import arrow
from statwright.readers.formats.arrow_types import columns_of
from statwright.readers.parted.plan import Columns

_BUFFER_BYTES = 1 << 16


@contextmanager
def _opened(file: File) -> Iterator[Any]:
    with as_damage(file.name, pa.ArrowException), file.open() as stream:
        yield pq.ParquetFile(file.path or stream, buffer_size=_BUFFER_BYTES, pre_buffer=False)


def dtypes_of(file: File) -> Mapping[str, pl.DataType]:
    with _opened(file) as parquet:
        schema = parquet.schema_arrow
        empty = columns_of(pa.Table.from_batches([], schema), arrow.intervals_in(parquet))
    return {
        field.name: pl.Categorical() if pa.types.is_dictionary(field.type) else series.dtype
        for field, series in zip(schema, empty, strict=True)
    }


@contextmanager
def reading(
    file: File, names: list[str] | None
) -> Iterator[Callable[[int, range, int], Iterable[Columns]]]:
    """A function of a row group's number, its rows, and how many of them to take at a time."""
    with _opened(file) as parquet:
        read = partial(parquet.iter_batches, columns=names, use_threads=False)
        intervals = arrow.intervals_in(parquet)

        def batches(at: int, _: range, step: int) -> Iterator[Columns]:
            for batch in read(step, [at]):
                batch.validate(full=True)
                yield columns_of(batch, intervals)

        yield batches
