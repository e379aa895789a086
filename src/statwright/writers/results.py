"""Saving a result, or only its leading table, as the file's ending says."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from statwright.core.files import check_destination, check_ending, path_of
from statwright.core.result import R, noted
from statwright.engine.parts import Parts
from statwright.render.save import ENDINGS, save, wrote
from statwright.writers.writer import DELIMITED, TABLE_ENDINGS, write_table

Output = str | PathLike[str] | None


def check_either(output: Output, inputs: Iterable[Path] = ()) -> Path | None:
    """Refuse a path that neither a table nor a result could be saved to, before any work."""
    if output is None:
        return None
    check_destination(path := path_of(output), inputs)
    check_ending(path, list(dict.fromkeys((*TABLE_ENDINGS, *ENDINGS))))
    return path


def saved(result: R, output: Output, *, static: bool, schemas: Mapping[str, Any] = {}) -> R:
    """A table that may be empty needs its schema. In a flat file, " + " joins a list's items."""
    if (path := check_either(output)) is None:
        return result
    if (ending := path.suffix.lower()) not in TABLE_ENDINGS:
        return noted(result, f"{wrote(save(result, path, static=static))}.")
    name, rows = next(iter(result.tables.items()))
    schema = schemas.get(name)
    frame = pl.DataFrame({key: [row[key] for row in rows] for key in schema or rows[0]}, schema)
    if ending in (*DELIMITED, ".xlsx"):
        frame = frame.with_columns(pl.col(pl.List(pl.String)).list.join(" + "))
    write_table(Parts.whole(frame), path, result.inputs)
    return noted(result, f"Wrote {path}.")
