"""Rows of a table, as they were read."""

from collections.abc import Sequence

from statwright.core import words
from statwright.core.blocks import Grid
from statwright.core.result import Result
from statwright.methods.structure.overview import ShownRole, roles_grid
from statwright.table.display import numbered_grid
from statwright.table.labelling import KEY
from statwright.table.selection import places_in_file
from statwright.table.table import Table


class HeadResult(Result):
    """The table's size and format, and whichever details of its reading apply to that."""

    file_format: str
    separator: str
    encoding: str
    files: str
    sheet: str
    table: str
    records: str
    weight: str


def how_read(table: Table) -> str:
    """A sentence on the format and whatever was found out about it."""
    details = ", ".join(f"{name}: {value}" for name, value in table.source.details.items())
    sentence = f"Read as {table.source.format}" + (f" ({details})." if details else ".")
    if table.counts_in is not None:
        rows = words.counted(table.n_rows, "row")
        sentence += f" The counts in {table.counts_in} make {rows} stand for {table.n:,}."
    return sentence


def size_of(table: Table) -> str:
    return f"{words.counted(table.n, 'row')} and {words.counted(len(table.columns), 'column')}"


def first_rows(table: Table, names: Sequence[str], n: int, roles: list[ShownRole]) -> HeadResult:
    positions = range(min(n, table.n))
    frame = table.cases(positions, names)
    grid = numbered_grid(frame, places_in_file(table, len(frame)), table.columns)
    columns = [table.column(name) for name in names]
    types = ("", *(column.type for column in columns))
    labels = tuple((name, table.label(name)) for name in names if table.label(name) != name)
    return HeadResult(
        method="head",
        title=f"First rows of {table.name}",
        conclusion=f"{words.opening(table.name)} has {size_of(table)}.",
        values={
            "n_rows": table.n,
            "n_columns": len(table.columns),
            "file_format": table.source.format,
            **table.source.details,
        },
        tables={
            "rows": frame.to_dicts(),
            "columns": [
                {
                    "name": c.name,
                    "type": c.type,
                    "unit": c.unit,
                    "label": table.source.labels.get(c.name),
                }
                for c in columns
            ],
            "structure": [role.record() for role in roles],
        },
        findings=[role.finding for role in roles],
        body=[
            Grid(grid.headers, (types, *grid.rows)),
            *[Grid(KEY, labels, caption="Labels")] * bool(labels),
            *roles_grid(roles),
        ],
        notes=[how_read(table)],
    )
