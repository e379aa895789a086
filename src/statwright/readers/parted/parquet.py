"""Parquet by row groups, a bounded number of rows at a time."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import polars as pl

from statwright.core import words
from statwright.core.budget import Budget
from statwright.core.extras import has_extra
from statwright.engine.parts import Backend, Parts
from statwright.readers.files import File, as_damage
from statwright.readers.formats import arrow, thrift
from statwright.readers.formats.parquet_footer import ColumnChunk, Footer
from statwright.readers.formats.parquet_levels import declared_types, levels_in
from statwright.readers.formats.records import table_of
from statwright.readers.parted.plan import Columns, ReadingPlan, RowRun, grouped, part_bytes
from statwright.readers.several import FileOutline
from statwright.table.table import Source

_TRIAL_ROWS = 64
_LEVEL_BYTES = 100
Levels = dict[str, dict[Any, None]]


class _PlacedGroup(NamedTuple):
    """A row group, with the ``chunks`` of the columns that declare levels."""

    at: int
    rows: range
    n_bytes: int
    chunks: Mapping[str, ColumnChunk]


def _footer(file: File) -> Footer:
    with as_damage(file.name, *thrift.FAULTS):
        return Footer.of(arrow.footer_of(file).getvalue()[4:])


def _dtypes(file: File) -> Mapping[str, pl.DataType]:
    if arrow.needs_pyarrow((footer := arrow.footer_of(file)).getvalue()):
        arrow.require_pyarrow_for(file)
        from statwright.readers.parted.parquet_streams import dtypes_of

        return dtypes_of(file)
    with as_damage(file.name):
        return pl.read_parquet_schema(footer)


def unpacked_size(file: File) -> int:
    """The size of the file's pages before they were compressed."""
    return sum(group.n_bytes for group in _footer(file).groups)


def n_cells(file: File) -> int:
    return len(_dtypes(file)) * sum(group.n_rows for group in _footer(file).groups)


def plan_of_parquet(file: File, backend: Backend, budget: Budget) -> ReadingPlan:
    dtypes, footer = _dtypes(file), _footer(file)
    heights, rows = [group.n_rows for group in footer.groups], budget.rows(len(dtypes))
    before, pandas = [0, *accumulate(heights)], footer.notes.get(b"pandas")
    coded = [name for name, dtype in dtypes.items() if dtype == pl.Categorical]
    with as_damage(file.name, *thrift.FAULTS):
        kinds = {name: kind for name, kind in declared_types(footer.notes).items() if name in coded}
        groups = [
            _PlacedGroup(at, range(*ends), own.n_bytes, {name: own.chunks[name] for name in kinds})
            for at, (ends, own) in enumerate(zip(pairwise(before), footer.groups, strict=True))
        ]
    spans = [groups[span.start : span.stop] for span in grouped(heights, rows)]
    levels: Levels = {name: {} for name in kinds}
    if levels and spans:
        read = partial(_levels, file, list(levels), rows, budget)
        found = Parts.made(backend, len(spans), lambda at: read(spans[at]))
        levels = found.reduce(partial(_with_more, budget), f"Reading the levels in {file.name}")
    wanted = {**dtypes, **dict.fromkeys(coded, pl.String())}
    wanted |= {name: pl.Enum(list(own)) for name, own in levels.items()}
    empty = [pl.Series(dtype=dtype) for dtype in wanted.values()]
    raw = table_of(Source(file.name, "Parquet"), list(wanted), empty, typed=True)
    raw = replace(raw, types=kinds)
    blank = _blank(footer)
    names = frozenset(c.name for c, own in zip(raw.columns, wanted, strict=True) if own in blank)
    index = list(arrow.named_index(pandas, sum(heights)).values())
    rows_of = partial(_rows, file, wanted, index, budget)
    runs = [RowRun(sum(len(own.rows) for own in span), partial(rows_of, span)) for span in spans]
    return ReadingPlan(
        FileOutline(arrow.as_pandas_notes(raw, pandas, sum(heights)), sum(heights), names), runs
    )


def _blank(footer: Footer) -> set[str]:
    """The columns in which the file's statistics show no value."""
    return {
        name
        for name in (footer.groups[0].chunks if footer.groups else ())
        if all(name in g.chunks and g.chunks[name].is_blank for g in footer.groups if g.n_rows)
    }


@contextmanager
def _sliced(
    file: File, names: list[str] | None
) -> Iterator[Callable[[int, range, int], Iterable[Columns]]]:
    """Without pyarrow. Polars goes over a row group's packed pages again for each slice of it."""
    with as_damage(file.name), file.open() as stream:
        scan = pl.scan_parquet(file.path or stream, glob=False, hive_partitioning=False)
        every = scan.collect_schema().names()
        places = map(every.index, names) if names else range(len(every))
        scan = scan.select(pl.nth(at).alias(str(at)) for at in places)
        scan = scan.with_columns((pl.selectors.enum() | pl.selectors.categorical()).cast(pl.String))

        def batches(_: int, rows: range, step: int) -> Iterator[Columns]:
            for start in rows[::step]:
                some = scan.slice(start, min(step, rows.stop - start))
                yield [series.alias("") for series in some.collect(engine="in-memory")]

        yield batches


def _batches(
    file: File, span: Sequence[_PlacedGroup], names: list[str] | None, rows: int, budget: Budget
) -> Iterator[tuple[_PlacedGroup, Columns]]:
    opened = _sliced
    if has_extra("arrow"):
        from statwright.readers.parted.parquet_streams import reading as opened
    with opened(file, names) as read:
        for group in (group for group in span if group.rows):
            step = height = len(group.rows)
            if height > _TRIAL_ROWS:
                # The pages do not show the size of long text that a dictionary holds only once.
                trial = next(iter(read(group.at, group.rows, _TRIAL_ROWS)))
                size = sum(series.estimated_size() for series in trial)
                step = int(part_bytes(budget) / max(size / _TRIAL_ROWS, group.n_bytes / height, 1))
            count = -(-height // max(1, min(step, rows)))
            yield from ((group, own) for own in read(group.at, group.rows, -(-height // count)))


def _levels(
    file: File, names: list[str], rows: int, budget: Budget, span: Sequence[_PlacedGroup]
) -> Levels:
    levels: Levels = {name: {} for name in names}
    for group, columns in _batches(file, span, names, rows, budget):
        with as_damage(file.name, *thrift.FAULTS):
            stated = map(partial(levels_in, file), group.chunks.values(), columns)
            more = [dict.fromkeys(map(words.label_of, own)) for own in stated]
        levels = _with_more(budget, levels, dict(zip(names, more, strict=True)))
    return levels


def _with_more(budget: Budget, first: Levels, second: Levels) -> Levels:
    both = {name: first[name] | second[name] for name in first}
    budget.afford(_LEVEL_BYTES * sum(map(len, both.values())), "the levels that the file declares")
    return both


def _rows(
    file: File,
    dtypes: Mapping[str, pl.DataType],
    index: list[range],
    budget: Budget,
    span: Sequence[_PlacedGroup],
) -> Iterator[Columns]:
    start = span[0].rows.start
    for _, columns in _batches(file, span, None, budget.rows(len(dtypes)), budget):
        with as_damage(file.name):
            columns = list(map(_series, columns, dtypes.values()))
        rows = slice(start, start := start + len(columns[0]))
        yield [*(arrow.as_series(steps[rows]) for steps in index), *columns]


def _series(series: pl.Series, dtype: pl.DataType) -> pl.Series:
    if isinstance(dtype, pl.Enum) and series.dtype != pl.String:
        return arrow.as_levels(series, dtype.categories)
    return series.cast(dtype)
