"""Parquet by row groups. pyarrow reads them, since it can stream one that is larger than memory."""

import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import Any

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from statwright.core import words
from statwright.core.budget import Budget
from statwright.engine.parts import Backend, Parts
from statwright.readers.files import File, damaged
from statwright.readers.formats import arrow
from statwright.readers.formats.arrow_types import columns_of
from statwright.readers.formats.records import table_of
from statwright.readers.parted.plan import Columns, ReadingPlan, RowRun, grouped, part_bytes
from statwright.readers.several import FileOutline
from statwright.table.table import Source

_BUFFER_BYTES = 1 << 16
_TRIAL_ROWS = 64
_LEVEL_BYTES = 100
Levels = dict[str, dict[Any, None]]


@contextmanager
def _opened(file: File) -> Iterator[Any]:
    try:
        with file.open() as stream:
            yield pq.ParquetFile(file.path or stream, buffer_size=_BUFFER_BYTES, pre_buffer=False)
    except (pa.ArrowException, *arrow.POLARS_FAULTS) as error:
        raise damaged(file.name, error) from error


def unpacked_size(file: File) -> int:
    """The size of the file's pages before they were compressed."""
    with _opened(file) as parquet:
        return sum(group.total_byte_size for group in _row_groups(parquet))


def n_cells(file: File) -> int:
    with _opened(file) as parquet:
        return parquet.metadata.num_rows * len(parquet.schema_arrow)


def _row_groups(parquet: Any) -> list[Any]:
    return list(map(parquet.metadata.row_group, range(parquet.num_row_groups)))


def plan_of_parquet(file: File, backend: Backend, budget: Budget) -> ReadingPlan:
    with _opened(file) as parquet:
        schema, footer = parquet.schema_arrow, arrow.footer_of(file)
        intervals, dtypes = arrow.intervals_in(parquet), _dtypes(parquet, footer)
        pandas = (parquet.metadata.metadata or {}).get(b"pandas", b"").decode(errors="replace")
        groups = _row_groups(parquet)
    heights, rows = [group.num_rows for group in groups], budget.rows(len(dtypes))
    spans = grouped(heights, rows)
    coded = [name for name, dtype in dtypes.items() if dtype == pl.Categorical]
    kinds = {name: arrow.declared_type(schema.field(name), schema.metadata) for name in coded}
    levels: Levels = {name: {} for name in coded if kinds[name]}
    if levels and spans:
        read = partial(_levels, file, list(levels), budget)
        found = Parts.made(backend, len(spans), lambda at: read(spans[at]))
        levels = found.reduce(partial(_with_more, budget), f"Reading the levels in {file.name}")
    wanted = {**dtypes, **dict.fromkeys(coded, pl.String())}
    wanted |= {name: pl.Enum(list(own)) for name, own in levels.items()}
    empty = [pl.Series(dtype=dtype) for dtype in wanted.values()]
    raw = table_of(Source(file.name, "Parquet"), list(wanted), empty, typed=True)
    raw = replace(raw, types={name: kind for name, kind in kinds.items() if kind})
    blank = _blank(groups)
    names = frozenset(c.name for c, own in zip(raw.columns, wanted, strict=True) if own in blank)
    index, before = arrow.named_index(pandas, sum(heights)).values(), [0, *accumulate(heights)]
    runs = [
        RowRun(
            before[span.stop] - before[span.start],
            partial(
                _rows,
                file,
                span,
                wanted,
                intervals,
                [i[before[span.start] :] for i in index],
                budget,
            ),
        )
        for span in spans
    ]
    return ReadingPlan(
        FileOutline(arrow.as_pandas_notes(raw, pandas, sum(heights)), sum(heights), names), runs
    )


def _dtypes(parquet: Any, footer: io.BytesIO) -> Mapping[str, pl.DataType]:
    if not arrow.needs_pyarrow(footer.getvalue()):
        return pl.read_parquet_schema(footer)
    schema = parquet.schema_arrow
    empty = columns_of(pa.Table.from_batches([], schema), arrow.intervals_in(parquet))
    return {
        field.name: pl.Categorical() if pa.types.is_dictionary(field.type) else series.dtype
        for field, series in zip(schema, empty, strict=True)
    }


def _blank(groups: Sequence[Any]) -> set[str]:
    """The columns in which the file's statistics show no value."""
    blank = set()
    for at in range(groups[0].num_columns if groups else 0):
        chunks = (group.column(at) for group in groups if group.num_rows)
        if all(c.is_stats_set and c.statistics.null_count == c.num_values for c in chunks):
            blank.add(groups[0].column(at).path_in_schema)
    return blank


def _batches(file: File, span: range, names: list[str] | None, budget: Budget) -> Iterator[Any]:
    with _opened(file) as parquet:
        read = partial(parquet.iter_batches, columns=names, use_threads=False)
        rows = budget.rows(len(parquet.schema_arrow))
        for at in span:
            group = parquet.metadata.row_group(at)
            step = height = group.num_rows
            if height > _TRIAL_ROWS:
                # The pages do not show the size of long text that a dictionary holds only once.
                trial = next(read(_TRIAL_ROWS, [at]))
                width = max(trial.nbytes / len(trial), group.total_byte_size / height, 1)
                step = int(part_bytes(budget) / width)
            count = -(-height // max(1, min(step, rows)))
            for batch in read(-(-height // count), [at]) if height else ():
                batch.validate(full=True)
                yield batch


def _levels(file: File, names: list[str], budget: Budget, span: range) -> Levels:
    levels: Levels = {name: {} for name in names}
    for batch in _batches(file, span, names, budget):
        stated = {name: batch[name].dictionary.drop_null().to_pylist() for name in names}
        more = {name: dict.fromkeys(map(words.label_of, stated[name])) for name in names}
        levels = _with_more(budget, levels, more)
    return levels


def _with_more(budget: Budget, first: Levels, second: Levels) -> Levels:
    both = {name: first[name] | second[name] for name in first}
    budget.afford(_LEVEL_BYTES * sum(map(len, both.values())), "the levels that the file declares")
    return both


def _rows(
    file: File,
    span: range,
    dtypes: Mapping[str, pl.DataType],
    intervals: list[str],
    index: list[range],
    budget: Budget,
) -> Iterator[Columns]:
    for batch in _batches(file, span, None, budget):
        try:
            columns = list(map(_series, columns_of(batch, intervals), dtypes.values()))
        except (pa.ArrowException, *arrow.POLARS_FAULTS) as error:
            raise damaged(file.name, error) from error
        yield [*(arrow.as_series(steps[: len(batch)]) for steps in index), *columns]
        index = [steps[len(batch) :] for steps in index]


def _series(series: pl.Series, dtype: pl.DataType) -> pl.Series:
    if isinstance(dtype, pl.Enum) and series.dtype != pl.String:
        return arrow.as_levels(series, dtype.categories)
    return series.cast(dtype)
