"""Saving a result, or only its leading table, as the file's ending says."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.files import check_destination, path_of
from statwright.core.result import Result
from statwright.engine.parts import Parts
from statwright.render.save import ENDINGS
from statwright.writers.writer import DELIMITED, TABLE_ENDINGS, write_table

R = TypeVar("R", bound=Result)
Output = str | PathLike[str] | None


def check_either(output: Output, inputs: Iterable[Path] = ()) -> None:
    """Refuse a path that neither a table nor a result could be saved to, before any work."""
    if output is None:
        return
    check_destination(path := path_of(output), inputs)
    if path.suffix.lower() not in (*TABLE_ENDINGS, *ENDINGS):
        offered = words.listing([*TABLE_ENDINGS, *ENDINGS], last="or", most=20)
        raise StatwrightError(f"Cannot save as {path.name}: the name must end in {offered}.")


def saved(result: R, output: Output, *, static: bool, schemas: Mapping[str, Any] = {}) -> R:
    """A table that may be empty needs its schema. In a flat file, " + " joins a list's items."""
    if output is None:
        return result
    check_either(path := path_of(output))
    if (ending := path.suffix.lower()) in ENDINGS:
        result.save(path, static=static)
    else:
        name, rows = next(iter(result.tables.items()))
        schema = schemas.get(name)
        frame = pl.DataFrame({key: [row[key] for row in rows] for key in schema or rows[0]}, schema)
        if ending in (*DELIMITED, ".xlsx"):
            frame = frame.with_columns(pl.col(pl.List(pl.String)).list.join(" + "))
        write_table(Parts.whole(frame), path, result.inputs)
    return replace(result, notes=(*result.notes, f"Wrote {path}."))
