"""From whatever the user gave to a typed Table."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from os import PathLike
from typing import Any

import polars as pl

from statwright.core import progress
from statwright.core.budget import Budget
from statwright.core.errors import StatwrightError
from statwright.core.spelling import read_option
from statwright.engine.parts import IN_MEMORY, Backend, Parts
from statwright.readers import spark
from statwright.readers.columns import table_of
from statwright.readers.files import File, files_of, streamed
from statwright.readers.folders import located, placed
from statwright.readers.formats.detect import read_file, refuse_unused
from statwright.readers.formats.frames import read_frame
from statwright.readers.options import ReadOptions
from statwright.readers.parted.inputs import InputFile, collected, fit_in_memory
from statwright.readers.raw import RawTable
from statwright.readers.room import Memory
from statwright.readers.several import stacked
from statwright.readers.values.cells import Whole
from statwright.table.table import Table

LONG_TEXT_BYTES = 24_000_000
"""A shorter file is quicker to split whole."""


def read_table(data: Any, options: ReadOptions) -> Table:
    if spark.is_frame(data):
        return _read_spark_frame(data, options)
    data = files_in(data, options.memory) or data
    if options.engine == "spark":
        if not files_in(data):
            raise StatwrightError(
                f"{read_option('engine', 'spark')} reads files. Read anything else with Spark, "
                "and give its DataFrame."
            )
        return read_in_parts(data, options)
    if isinstance(data, pl.LazyFrame):
        whole = collected(data, options.memory)
        data = data if whole is None else whole
    inputs = [InputFile.of(file, options) for file in files_in(data)]
    if isinstance(data, pl.LazyFrame) or not fit_in_memory(inputs, options.memory):
        return read_in_parts(data, options)
    load = _loader(data, options)
    raw, columns = _in_chunks(inputs) or (load(), None)
    again = Parts.made(IN_MEMORY, 1, lambda _: load().unpacked().columns)
    return table_of(raw, options, again, columns)


def _in_chunks(inputs: list[InputFile]) -> tuple[RawTable, dict[str, Whole]] | None:
    """One long CSV file is read without holding all its text."""
    if len(inputs) != 1 or (one := inputs[0]).kind != "CSV" or one.size < LONG_TEXT_BYTES:
        return None
    from statwright.readers.long_text import read_long_text

    options = one.unpacked_options
    if one.file.folder or options.sheet is not None or options.query is not None:
        return None
    progress.announce(f"Reading {one.file.name}")
    if not (found := read_long_text(one.packed.unpacked() if one.packed else one.file, options)):
        return None
    raw = placed(found[0], one.file)
    return replace(raw, source=located(raw.source, [one.file], ())), found[1]


def read_in_parts(data: Any, options: ReadOptions, backend: Backend | None = None) -> Table:
    """Files or a lazy frame, whatever their size, on the backend or else where the options say."""
    from statwright.readers.parted.sources import parts_of_files, parts_of_frame
    from statwright.readers.parted.typed import table_of_parts

    backend = backend or backend_for(options)
    if files := files_in(data, options.memory):
        return table_of_parts(parts_of_files(files, options, backend), options)
    _refuse_for_frame(options)
    return table_of_parts(parts_of_frame(data, backend), options)


def backend_for(options: ReadOptions) -> Backend:
    """Where a table in parts is held."""
    from statwright.engine.disk import Disk

    if options.engine == "spark":
        return spark.started(options.master, options.memory)
    return Disk(Budget.of(options.memory))


def _read_spark_frame(frame: Any, options: ReadOptions) -> Table:
    from statwright.readers.parted.typed import table_of_parts

    _refuse_for_frame(options)
    if options.engine == "local" or options.master:
        raise StatwrightError(
            f"A Spark frame stays on its session. Leave out {read_option('engine')} and "
            f"{read_option('master')}."
        )
    return table_of_parts(spark.parts_of(frame, options.memory), options)


def files_in(data: Any, memory: Memory = None) -> list[File]:
    """The files that the data are in, if they are in any. These may be given in its place."""
    if _is_postgres(data):
        return []
    if isinstance(data, str):
        data = data.removeprefix("sqlite:///")
    given = data if isinstance(data, list | tuple) else [data]
    if all(isinstance(item, File) for item in given):
        return list(given)
    if all(isinstance(item, str | PathLike) for item in given):
        return [file for item in given for file in files_of(item, memory)]
    if hasattr(data, "read") and not hasattr(data, "columns") and not hasattr(data, "schema"):
        return [streamed(data, memory)]
    return []


def _is_postgres(data: Any) -> bool:
    return isinstance(data, str) and bool(re.match(r"(?i)postgres(ql)?(\+\w+)?://", data))


def _loader(data: Any, options: ReadOptions) -> Callable[[], RawTable]:
    """A function that gives the same untyped table each time, without holding a file's text."""
    if _is_postgres(data):
        from statwright.readers.formats.sql import read_postgres

        refuse_unused("schema", options.schema, "a database")
        progress.announce("Reading from PostgreSQL")
        return cache(partial(read_postgres, data, options))
    if found := files_in(data):
        load = partial(_read_files, found, options)
        return cache(load) if found[0].start.startswith(b"SQLite") else load
    _refuse_for_frame(options)
    return cache(partial(read_frame, data))


def _refuse_for_frame(options: ReadOptions) -> None:
    refuse_unused("sheet", options.sheet, "a frame")
    refuse_unused("query", options.query, "a frame")
    refuse_unused("schema", options.schema, "a frame")


def _read_files(files: list[File], options: ReadOptions) -> RawTable:
    parts = []
    for file in files:
        progress.announce(f"Reading {file.name}")
        parts.append(placed(read_file(file, options), file))
    raw = parts[0] if len(parts) == 1 else stacked([part.unpacked() for part in parts])
    beside = [path for part in parts for path in part.source.paths]
    return replace(raw, source=located(raw.source, files, beside))
