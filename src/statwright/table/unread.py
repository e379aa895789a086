"""Columns that are still in their file. None of this changes an answer, or any other table."""

from collections.abc import Sequence

import numpy as np

from statwright.engine.series import to_array
from statwright.engine.unread import FileEngine
from statwright.numerics.arrays import Ints
from statwright.numerics.fold import Batch
from statwright.table.table import Table


def n_cells(table: Table, names: Sequence[str]) -> int:
    """How many of these columns' cells a pass must decode."""
    engine = table.engine
    return len(engine.unread(names)) * table.n_rows if isinstance(engine, FileEngine) else 0


def hold(table: Table, names: Sequence[str]) -> None:
    """Read these columns together and keep them, since many passes are to come."""
    if isinstance(table.engine, FileEngine):
        table.engine.hold(names)


def expect(table: Table, positions: Ints) -> None:
    """Say which ascending ``cases`` will be asked for, so that a fold can keep them as it goes."""
    if isinstance(table.engine, FileEngine):
        table.engine.expect(positions)


def first_rows(table: Table, names: Sequence[str], most: int) -> Batch:
    positions = np.arange(min(most, table.n))
    arrays = (to_array(series.alias("")) for series in table.cases(positions, names))
    return Batch(dict(zip(names, arrays, strict=True)), None, positions + 1)
