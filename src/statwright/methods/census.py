"""The counts that every part of the audit starts from, and the rows that serve as examples."""

from collections.abc import Callable, Collection, Sequence
from math import nan
from operator import add
from typing import Any

import numpy as np

from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.methods.structure.names import is_occasion, time_part
from statwright.numerics.arrays import Flags, Ints
from statwright.numerics.tally import Tally
from statwright.table.column import Column
from statwright.table.table import Table

EXAMPLES = 5
Cells = dict[str, Any]


@frozen
class Census:
    """How many cases have a value in a column. Text and identifiers have no ``tally``."""

    column: Column
    n: int
    n_distinct: int
    tally: Tally | None

    @classmethod
    def of(cls, table: Table, name: str) -> "Census":
        column = table.column(name)
        if column.type in ("text", "identifier"):
            found = table.distinct(name, most=0)
            return cls(column, found.n, found.n_distinct, None)
        tally = table.tally(name)
        return cls(column, tally.n, len(tally), tally)

    @classmethod
    def of_each(cls, table: Table, names: Sequence[str]) -> "list[Census]":
        table.tallies([n for n in names if table.column(n).type not in ("text", "identifier")])
        return table.each(lambda name: cls.of(table, name), names, "Counting values")

    @property
    def name(self) -> str:
        return self.column.name

    @lazy
    def agreement(self) -> float:
        """The chance that two cases have the same value."""
        if self.tally is None or not self.n:
            return 1 / max(self.n_distinct, 1)
        squares = self.tally.over_blocks(lambda block, _: float(np.sum(block.counts**2)), add)
        return squares / self.n**2


def rows_where(table: Table, name: str, wanted: Callable[[Any], Flags]) -> tuple[int, ...]:
    """The first few rows whose number, date or label code is ``wanted``."""

    def first(piece: Table) -> list[int]:
        batch = piece.collect([name])
        return batch.row_numbers[np.flatnonzero(wanted(batch[name]))[:EXAMPLES]].tolist()

    return tuple(sorted(table.pieces([name]).map(first).reduce(add))[:EXAMPLES])


def cells_at(table: Table, names: Sequence[str], rows: Collection[int]) -> dict[int, Cells]:
    """These columns in the rows of these numbers, which count from 1, if the table holds them."""
    wanted = np.array(sorted(rows), dtype=np.intp)

    def held(piece: Table) -> tuple[int, Ints, Ints]:
        """The piece's cases, its wanted rows, and how many of its cases come before each."""
        batch = piece.collect([])
        numbers = batch.row_numbers
        places = np.searchsorted(numbers, wanted)
        places = places[places < len(numbers)]
        places = places[numbers[places] == wanted[: len(places)]]
        before = places if batch.weights is None else np.append(0, batch.weights.cumsum())[places]
        return piece.n, numbers[places], before.astype(np.intp)

    if not len(wanted):
        return {}
    sizes, numbers, offsets = zip(*table.pieces([]).map(held).gather(), strict=True)
    positions = np.concatenate(list(map(add, np.cumsum([0, *sizes]), offsets)))
    cells = table.cases(positions, names).iter_rows(named=True)
    return dict(zip(np.concatenate(numbers).tolist(), cells, strict=True))


def counts_the_rows(table: Table, census: Census) -> bool:
    """Whether a number column runs 1, 2, 3 down the rows, with no name that makes it a time."""
    tally = census.tally
    if tally is None or census.column.type != "number" or not 20 <= len(tally) == table.n:
        return False
    is_time = is_occasion(census.name) or time_part(census.name)
    if tally.low not in (0, 1) or is_time or census.column.declared:
        return False
    if not tally.is_whole or tally.high - tally.low != table.n - 1:
        return False
    name = census.name

    def ends(piece: Table) -> list[float]:
        values = piece.collect([name])[name]
        return [*values[:1], *values[-1:]] if (np.diff(values) > 0).all() else [nan, nan]

    return bool((np.diff(table.pieces([name]).map(ends).reduce(add)) >= 0).all())
