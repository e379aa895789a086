"""Delivering a result that also has a value for each row, as ``reduce`` and ``cluster`` do."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from statwright.core.files import check_destination
from statwright.core.result import Result
from statwright.numerics.parted.parts import Parts
from statwright.render.save import ENDINGS
from statwright.table.table import Table
from statwright.writers.beside import free_names, write_beside
from statwright.writers.writer import check_table_output

_MOST_IN_RESULT = 100_000


def checked(output: str | Path | None, table: Table) -> Path | None:
    """The ending says whether the file is to hold the result or the table."""
    if output is None:
        return None
    path = Path(output).expanduser()
    check = check_destination if path.suffix.lower() in ENDINGS else check_table_output
    check(path, table.source.paths)
    return path


def delivered(result: Result, table: Table, added: pl.DataFrame, path: Path | None) -> Result:
    """The new columns go beside the rows in a table's file, or if few enough in the result."""
    if path is not None and path.suffix.lower() not in ENDINGS:
        names = free_names(table, added.columns)
        write_beside(
            table, Parts.whole(added.rename(dict(zip(added.columns, names, strict=True)))), path
        )
        return replace(result, notes=(*result.notes, f"Wrote {path}, adding {', '.join(names)}."))
    if len(added) <= _MOST_IN_RESULT:
        rows = pl.DataFrame({"row": table.engine.collect([]).row_numbers}).hstack(added)
        result = replace(result, tables={**result.tables, "rows": rows.to_dicts()})
    if path is None:
        return result
    return replace(result, notes=(*result.notes, f"Wrote {result.save(path)}."))
