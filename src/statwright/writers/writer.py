"""Writing a table whole or not at all, and never over an input."""

from collections.abc import Iterable
from pathlib import Path

import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.files import check_destination, replacing
from statwright.core.progress import announce
from statwright.writers.text import Dialect, write_delimited, write_json_lines
from statwright.writers.workbook import write_workbook

DELIMITED = (".csv", ".tsv")
_ENDINGS = (*DELIMITED, ".parquet", ".xlsx", ".jsonl", ".ndjson")


def check_table_output(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse a path that no table could be written to, before any work is done."""
    check_destination(path, inputs)
    if path.suffix.lower() not in _ENDINGS:
        offered = words.listing(_ENDINGS, last="or", most=len(_ENDINGS))
        raise StatwrightError(
            f"Cannot write a table as {path.name}: the name must end in {offered}."
        )


def write_table(
    frame: pl.DataFrame, path: Path, inputs: Iterable[Path] = (), dialect: Dialect | None = None
) -> None:
    """Write the frame in the format that the path's ending names."""
    check_table_output(path, inputs)
    announce(f"Writing {path.name}")
    ending = path.suffix.lower()
    try:
        with replacing(path) as file:
            if ending in DELIMITED:
                write_delimited(frame, file, dialect or Dialect(), tabs=ending == ".tsv")
            elif ending == ".parquet":
                # A third of the time of the default, zstd, for a file a tenth larger.
                frame.write_parquet(file, compression="snappy")
            elif ending == ".xlsx":
                write_workbook(frame, file)
            else:
                write_json_lines(frame, file)
    except pl.exceptions.PolarsError as error:
        raise StatwrightError(f"Cannot write {path}: {error}") from error
