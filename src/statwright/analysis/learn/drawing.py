"""A simple random sample of a table's usable cases, the same however the rows are split."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from statwright.engine.memory import MemoryEngine, Stored
from statwright.numerics.arrays import Floats, Ints, count_codes
from statwright.table.table import Table

_WORK = "Drawing a sample"


def _usable(piece: Table, roles: Sequence[str]) -> Floats:
    batch = piece.collect(roles)
    usable = np.logical_and.reduce([batch.present(name) for name in roles])
    return np.where(usable, 1.0 if batch.weights is None else batch.weights, 0.0)


@dataclass(frozen=True, eq=False)
class DrawnCases:
    """A row for each case drawn, and the count of usable cases at each level of the first role."""

    sample: Table
    totals: Floats


def drawn(table: Table, roles: Sequence[str], most: int, rng: np.random.Generator) -> DrawnCases:
    """A case is usable if it has all the ``roles``. The sample keeps the table's row numbers."""
    names, size = table.names(), len(table.column(roles[0]).levels)

    def counted(piece: Table) -> Floats:
        weights = _usable(piece, roles)
        codes = piece.collect(roles)[roles[0]]
        return np.append(weights.sum(), count_codes(codes, size, weights) if size else [])

    counts = np.array(table.pieces(roles).map(counted).gather(_WORK))
    before = np.cumsum(np.append(0, counts[:, 0])).astype(np.intp)
    n = int(before[-1])
    chosen = np.arange(n) if n <= most else np.sort(rng.choice(n, most, replace=False))
    own = np.split(chosen, np.searchsorted(chosen, before[1:-1]))

    def taken(at: int, piece: Table) -> tuple[Ints, list[pl.Series]]:
        rows = np.searchsorted(np.cumsum(_usable(piece, roles)), own[at] - before[at], side="right")
        cells = [piece.engine.to_polars([name]).to_series().alias("") for name in names]
        return piece.collect([]).row_numbers[rows], [each.gather(rows) for each in cells]

    wanted = [at for at, some in enumerate(own) if len(some)]
    numbers, cells = zip(
        *table.pieces(names).map_numbered(taken).gather(_WORK, wanted), strict=True
    )
    stored = {n: Stored(pl.concat([each[at] for each in cells])) for at, n in enumerate(names)}
    engine = MemoryEngine(stored, len(chosen), np.concatenate(numbers))
    return DrawnCases(replace(table, engine=engine, counts_in=None), counts[:, 1:].sum(axis=0))
