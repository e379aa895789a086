"""Writing a table whole or not at all, and never over an input."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO, TypeVar

import polars as pl

from statwright.core.errors import StatwrightError
from statwright.core.extras import require_extra
from statwright.core.files import check_destination, check_ending, replacing
from statwright.core.progress import announce
from statwright.engine.parts import IN_MEMORY, Parts
from statwright.writers.text import Dialect, write_delimited, write_json_lines
from statwright.writers.workbook import write_workbook

T = TypeVar("T")
DELIMITED = (".csv", ".tsv")
TABLE_ENDINGS = (*DELIMITED, ".parquet", ".xlsx", ".jsonl", ".ndjson")


def check_table_output(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse a path that no table could be written to, before any work is done."""
    check_destination(path, inputs)
    check_ending(path, TABLE_ENDINGS, "write a table")


def write_table(
    frames: Parts[pl.DataFrame],
    path: Path,
    inputs: Iterable[Path] = (),
    dialect: Dialect | None = None,
) -> None:
    """Write the frames, which have one schema, in the format that the path's ending names."""
    check_table_output(path, inputs)
    announce(work := f"Writing {path.name}")
    ending, dialect, frames = path.suffix.lower(), dialect or Dialect(), made_once(frames)
    try:
        with replacing(path) as file:
            if ending in DELIMITED:
                separator = "\t" if ending == ".tsv" else dialect.separator
                write_delimited(frames, file, replace(dialect, separator=separator), work)
            elif ending == ".parquet":
                _write_parquet(frames, file, work)
            elif ending == ".xlsx":
                write_workbook(frames, file, work)
            else:
                write_json_lines(frames, file, work)
    except pl.exceptions.PolarsError as error:
        raise StatwrightError(f"Cannot write {path}: {error}") from error


def made_once(parts: Parts[T]) -> Parts[T]:
    """A single part is kept, since a writer may go over its parts twice."""
    return parts.stored() if parts.backend is IN_MEMORY else parts


def _write_parquet(frames: Parts[pl.DataFrame], file: BinaryIO, work: str) -> None:
    """Snappy takes a third of the time of zstd, for a file a tenth larger."""
    stream = frames.stream(work)
    if frames.count == 1:
        next(stream).write_parquet(file, compression="snappy")
        return
    require_extra("arrow", "Writing Parquet from a table that is larger than memory")
    from pyarrow.parquet import ParquetWriter

    tables = (frame.to_arrow() for frame in stream)
    table = next(tables)
    repeating = [field.name for field in table.schema if field.type != "double"]
    with ParquetWriter(file, table.schema, compression="snappy", use_dictionary=repeating) as out:
        out.write_table(table)
        for table in filter(len, tables):
            out.write_table(table)
