"""Work on a few rows of a table, wherever it is held."""

from collections.abc import Sequence
from dataclasses import replace
from operator import add

import numpy as np
import polars as pl

from statwright.engine.memory import MemoryEngine
from statwright.numerics.arrays import Ints
from statwright.table.table import Table


def gathered(table: Table, names: Sequence[str]) -> Table:
    """These columns in memory. The caller has seen that the table is short."""
    columns = {name: table.columns[name] for name in names}
    engine = MemoryEngine.joined(table.engine.pieces(list(columns)).gather())
    return replace(table, columns=columns, engine=engine)


def _places(piece: MemoryEngine, rows: Sequence[int]) -> Ints:
    return np.flatnonzero(np.isin(piece.row_numbers, rows))


def count_cases(table: Table, rows: Sequence[int]) -> int:
    """How many cases the rows with these numbers stand for."""
    if table.n == table.n_rows:
        return len(rows)
    counts = table.engine.pieces([]).map(lambda p: p.collect([]).take(_places(p, rows)).n)
    return counts.reduce(add)


def with_gaps(table: Table, name: str, rows: Sequence[int]) -> Table:
    """The table with no value of that column in the rows with these numbers."""

    def blanked(piece: MemoryEngine) -> pl.Series:
        return piece.series(name).clone().scatter(_places(piece, rows), None)

    return table.with_column(table.column(name), table.engine.pieces([name]).map(blanked))


def with_gaps_where(table: Table, name: str, label: str, key: object) -> Table:
    """The same in the rows where the column ``label`` holds this key."""

    def blanked(piece: MemoryEngine) -> pl.Series:
        return piece.series(name).clone().scatter((piece.series(label) == key).arg_true(), None)

    return table.with_column(table.column(name), table.engine.pieces([name, label]).map(blanked))
