"""From whatever the user gave to a typed Table."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from os import PathLike
from typing import Any

import polars as pl

from statwright.core import progress, words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.numerics.parted.parts import IN_MEMORY, Parts
from statwright.readers.files import File, files_of, streamed
from statwright.readers.formats.detect import read_file, refuse_unused
from statwright.readers.formats.frames import read_frame
from statwright.readers.options import ReadOptions
from statwright.readers.raw import RawTable
from statwright.readers.several import stacked
from statwright.readers.types import guess
from statwright.readers.values.column import read_column
from statwright.readers.values.notation import marks_in
from statwright.readers.values.reading import Reading, Rules, notes_on
from statwright.table.column import Column, ColumnType
from statwright.table.design import design_columns, design_findings
from statwright.table.memory import THREADED_ROWS, MemoryEngine
from statwright.table.table import Table


def read_table(data: Any, options: ReadOptions) -> Table:
    load = _loader(data, options)
    raw = load()
    if not raw.n_rows:
        raise StatwrightError(f"{words.opening(raw.source.name)} is empty: it has no data rows.")
    options.check_names([series.name for series in raw.columns], raw.source.name)
    typed = _typed(raw, options)
    readings = [reading for _, reading in typed]
    given = {name: v for name, v in vars(options).items() if v != getattr(ReadOptions(), name)}
    cells = Parts.made(IN_MEMORY, 1, lambda _: load().unpacked().columns)
    return Table(
        replace(raw.source, options=given, cells=cells),
        {column.name: column for column, _ in typed},
        MemoryEngine.of([reading.values for reading in readings]),
        (*raw.findings, *_findings(readings), *design_findings([c.name for c, _ in typed])),
    )


def files_in(data: Any) -> list[File]:
    """The files that the data are in, if they are in any. These may be given in its place."""
    if _is_postgres(data):
        return []
    if isinstance(data, str):
        data = data.removeprefix("sqlite:///")
    given = data if isinstance(data, list | tuple) else [data]
    if all(isinstance(item, File) for item in given):
        return list(given)
    if all(isinstance(item, str | PathLike) for item in given):
        return [file for item in given for file in files_of(item)]
    if hasattr(data, "read") and not hasattr(data, "columns") and not hasattr(data, "schema"):
        return [streamed(data)]
    return []


def _is_postgres(data: Any) -> bool:
    return isinstance(data, str) and bool(re.match(r"(?i)postgres(ql)?(\+\w+)?://", data))


def _loader(data: Any, options: ReadOptions) -> Callable[[], RawTable]:
    """A function that gives the same untyped table each time, without holding a file's text."""
    if _is_postgres(data):
        from statwright.readers.formats.sql import read_postgres

        progress.announce("Reading from PostgreSQL")
        return cache(partial(read_postgres, data, options))
    if found := files_in(data):
        load = partial(_read_files, found, options)
        return cache(load) if found[0].start.startswith(b"SQLite") else load
    refuse_unused("--sheet", options.sheet, "a frame")
    refuse_unused("--query", options.query, "a frame")
    return cache(partial(read_frame, data))


def _read_files(files: list[File], options: ReadOptions) -> RawTable:
    parts = []
    for file in files:
        progress.announce(f"Reading {file.name}")
        raw = read_file(file, options)
        parts.append(replace(raw, source=replace(raw.source, name=file.name)))
    raw = parts[0] if len(parts) == 1 else stacked([part.unpacked() for part in parts])
    paths = [path for file in files if (path := file.path or file.origin)]
    paths += [path for part in parts for path in part.source.paths]
    return replace(raw, source=replace(raw.source, paths=tuple(paths)))


def _typed(raw: RawTable, options: ReadOptions) -> list[tuple[Column, Reading]]:
    marks = cache(partial(marks_in, raw.columns))
    # A sample's weights are no predictors, and a stratum of 999 rows is no missing code.
    design = design_columns([series.name for series in raw.columns])
    types: dict[str, Any] = {**raw.types, **dict.fromkeys(design, "identifier"), **options.types}

    def read(series: pl.Series) -> tuple[Column, Reading]:
        name = series.name
        ordered: ColumnType | None = "category" if name in options.order else None
        kind = types.get(name) or ordered
        if name in raw.packed:
            levels = series.dtype.categories  # type: ignore[attr-defined]
            n_cases = len(series) - series.null_count()
            if not (kind or options.na) and guess(levels.alias(name), n_cases) == "category":
                return Column(name, "category", tuple(levels)), Reading(series)
            series = series.alias("").cast(pl.String).alias(name)
        rules = Rules(name, options, kind, raw.separator, marks)
        column, reading = read_column(series, rules, typed=raw.typed)
        if column.type == "number" and name in raw.units:
            column = replace(column, unit=column.unit or raw.units[name])
        return column, reading

    worthwhile = raw.n_rows >= THREADED_ROWS
    return progress.in_threads(read, raw.columns, "Finding column types", worthwhile=worthwhile)


def _findings(readings: list[Reading]) -> list[Finding]:
    habits = [habit for reading in readings for habit in reading.habits]
    # A program that wrote NA among the numbers wrote it among the labels too, which is no news.
    standard = {habit.what for habit in habits if habit.code == "standard"}
    notes = notes_on(habit for habit in habits if habit.what not in standard)
    return [*(finding for reading in readings for finding in reading.findings), *notes]
