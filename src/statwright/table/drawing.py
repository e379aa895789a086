"""A simple random sample of a table's usable cases, the same however the rows are split."""

from collections.abc import Sequence

import numpy as np

from statwright.core.frozen import frozen
from statwright.engine.memory import MemoryEngine
from statwright.engine.sampling import drawn_positions, taken
from statwright.numerics.arrays import Floats, Ints, count_codes
from statwright.table.arrays import as_cases
from statwright.table.table import Table

_WORK = "Drawing a sample"


def _usable(piece: MemoryEngine, roles: Sequence[str]) -> Floats:
    batch = piece.collect(roles)
    return batch.counts * batch.present(*roles)


@frozen(eq=False)
class DrawnCases:
    """A row for each case drawn, and the count of usable cases at each level of the first role."""

    sample: Table
    totals: Floats


def drawn(table: Table, roles: Sequence[str], most: int, rng: np.random.Generator) -> DrawnCases:
    """A case is usable if it has all the ``roles``. The sample keeps the table's row numbers."""
    names, size = table.names(), len(table.column(roles[0]).levels)

    def counted(piece: MemoryEngine) -> Floats:
        weights = _usable(piece, roles)
        codes = piece.collect(roles)[roles[0]]
        return np.append(weights.sum(), count_codes(codes, size, weights) if size else [])

    counts = np.array(table.engine.pieces(roles).map(counted).gather(_WORK))
    sizes = counts[:, 0].astype(np.intp).tolist()

    def take(piece: MemoryEngine, cases: Ints) -> MemoryEngine:
        return piece.take(np.searchsorted(np.cumsum(_usable(piece, roles)), cases, "right"), None)

    positions = drawn_positions(sum(sizes), most, rng)
    sample = MemoryEngine.joined(taken(table.engine.pieces(names), sizes, positions, take))
    return DrawnCases(as_cases(table, sample), counts[:, 1:].sum(axis=0))
