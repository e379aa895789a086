"""A frame from Python, as a file that a project can name."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import polars as pl

from statwright.engine.parts import Parts
from statwright.readers.formats.frames import read_frame
from statwright.table.structure import Structure
from statwright.table.table import Table
from statwright.writers.writer import write_table


def copied(
    data: Any, new_file: Callable[[str], Path]
) -> tuple[Path, dict[str, Any], dict[str, Any]]:
    """The file, with the reading options and the roles that give the same table again.

    A frame is copied as it is, so that the workbench can show what reading it decides.
    """
    if isinstance(data, Table):
        name, frames = Path(data.name).stem, data.pieces().map(Table.to_polars)
        reading, roles = reading_as_it_is(data), roles_as_they_are(data)
    else:
        raw = read_frame(data)
        name, frames = "frame", Parts.whole(pl.DataFrame(raw.columns))
        reading, roles = {"types": dict(raw.types)} if raw.types else {}, {}
    write_table(frames, path := new_file(f"{name}.parquet"))
    return path, reading, roles


def reading_as_it_is(table: Table) -> dict[str, Any]:
    """The options with which this table is read back from Parquet unchanged."""
    kept = [c for c in table.columns.values() if c.declared or c.type not in ("number", "date")]
    return {"as_written": True} | ({"types": {c.name: c.type for c in kept}} if kept else {})


def roles_as_they_are(table: Table) -> dict[str, Any]:
    """Those that Parquet would lose: the counts, and the weights that only the old file stated."""
    is_carried = Structure.carried_by(table.columns, {}).weights is not None
    weights = None if is_carried else table.structure.weights
    roles = {"counts_in": table.counts_in, "survey_weights": weights}
    return {role: column for role, column in roles.items() if column}
