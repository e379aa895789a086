"""Work on a few rows of a table, wherever it is held."""

from collections.abc import Sequence
from dataclasses import replace
from operator import add

import numpy as np
import polars as pl

from statwright.engine.memory import MemoryEngine, Stored
from statwright.numerics.arrays import Ints
from statwright.numerics.fold import Batch
from statwright.table.table import Table


def gathered(table: Table, names: Sequence[str]) -> Table:
    """These columns in memory. The caller has seen that the table is short."""
    columns = {name: table.columns[name] for name in names}
    pieces = table.engine.pieces(list(columns)).gather()
    engine = pieces[0]
    if len(pieces) > 1:
        rows = Batch.joined([piece.collect([]) for piece in pieces])
        stored = {n: Stored(pl.concat([p.stored[n].series for p in pieces])) for n in columns}
        engine = MemoryEngine(stored, len(rows), rows.row_numbers, rows.weights)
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
        return piece.stored[name].series.clone().scatter(_places(piece, rows), None)

    parts = table.engine.pieces([name]).map(blanked)
    return replace(table, engine=table.engine.with_columns({name: parts}))
