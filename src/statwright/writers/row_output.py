"""Delivering a result that also has a value for each row, as ``reduce`` and ``cluster`` do."""

from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import Any

import polars as pl

from statwright.core.result import R, noted
from statwright.core.spelling import option
from statwright.engine.parts import Parts
from statwright.render.save import save, wrote
from statwright.table.table import Table
from statwright.writers.beside import free_names, write_beside
from statwright.writers.writer import TABLE_ENDINGS

MOST_IN_RESULT = 100_000


def in_parts_of(table: Table, frame: pl.DataFrame) -> Parts[pl.DataFrame]:
    """A frame with a row for each stored row, cut as the table is."""
    pieces = table.pieces([])
    sizes = pieces.map(lambda piece: piece.n_rows).gather()
    starts = [0, *accumulate(sizes)]
    return Parts.made(pieces.backend, pieces.count, lambda at: frame.slice(starts[at], sizes[at]))


def first_records(table: Table, added: Parts[pl.DataFrame], most: int) -> list[dict[str, Any]]:
    """The new values in the first rows, each with its ``row``."""

    def numbered(piece: Table, new: pl.DataFrame) -> pl.DataFrame:
        return pl.DataFrame({"row": piece.collect([]).row_numbers[:most]}).hstack(new.head(most))

    frames = table.pieces([]).map_beside(numbered, added)
    first = frames.gather(only=[0]) if most < table.n_rows else []
    if not first or len(first[0]) < most:
        first = [frames.reduce(lambda a, b: a if len(a) == most else pl.concat([a, b]).head(most))]
    return first[0].to_dicts()


def delivered(
    result: R, table: Table, added: Parts[pl.DataFrame], labels: list[str], path: Path | None
) -> R:
    """The new columns go beside the rows in a table's file, or if few enough in the result."""
    if path is not None and path.suffix.lower() in TABLE_ENDINGS:
        names = free_names(table, labels)
        write_beside(table, added, names, path)
        return noted(result, f"Wrote {path}, adding {', '.join(names)}.")
    if table.n_rows <= MOST_IN_RESULT:
        rows = first_records(table, added, MOST_IN_RESULT)
        result = replace(result, tables={**result.tables, "rows": rows})
    else:
        instead = f"{option('output')} can write them as a table"
        result = noted(result, f"Over {MOST_IN_RESULT:,} rows are not listed, but {instead}.")
    return result if path is None else noted(result, f"{wrote(save(result, path))}.")
