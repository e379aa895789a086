"""The commonest combinations of gaps, however many combinations a wide table has."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from statwright.engine import hashing
from statwright.engine.memory import MemoryEngine
from statwright.table.table import Table


def commonest_gaps(
    table: Table, names: Sequence[str], most: int
) -> tuple[int, list[tuple[list[str], int]]]:
    """How many combinations occur, and the commonest as the columns lacked and a count of cases.

    Complete rows are one combination. Among equal counts, gaps in earlier columns come first.
    """
    width = -(-len(names) // 8)

    def packed(piece: MemoryEngine) -> pl.DataFrame:
        counts = piece.gap_counts(names)
        bits = np.packbits(~counts.drop("count").to_numpy().astype(np.bool_), axis=1)
        values = pl.Series(np.ascontiguousarray(bits).view(f"S{width}").ravel(), dtype=pl.Binary)
        return pl.DataFrame({"value": values, "count": counts["count"]})

    def lacking(value: bytes) -> list[str]:
        present = np.unpackbits(np.frombuffer(value.ljust(width, b"\0"), np.uint8))
        return [name for name, has in zip(names, present, strict=False) if not has]

    counts = table.engine.pieces(names).map(packed)
    found = hashing.distinct(counts, min(table.n_rows, counts.count << len(names)), most)
    return found.n_distinct, [(lacking(value), count) for value, count in found.commonest]
