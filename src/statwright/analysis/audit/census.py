"""The counts that every part of the audit starts from, and the rows that serve as examples."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from statwright.numerics.arrays import Flags
from statwright.numerics.fold import Batch
from statwright.numerics.tally import Tally
from statwright.table.column import Column
from statwright.table.table import Table

EXAMPLES = 5


@dataclass(frozen=True)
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
            found = table.engine.distinct(name, most=0)
            return cls(column, found.n, found.n_distinct, None)
        tally = table.tally(name)
        return cls(column, tally.n, len(tally), tally)

    @property
    def name(self) -> str:
        return self.column.name

    @cached_property
    def agreement(self) -> float:
        """The chance that two cases have the same value."""
        if self.tally is None or not self.n:
            return 1 / max(self.n_distinct, 1)
        return float(np.sum(self.tally.counts**2)) / self.n**2


@dataclass(frozen=True)
class _FirstRows:
    column: str
    wanted: Callable[[Any], Flags]

    @property
    def columns(self) -> tuple[str]:
        return (self.column,)

    def step(self, batch: Batch) -> list[int]:
        return batch.row_numbers[
            np.flatnonzero(self.wanted(batch[self.column]))[:EXAMPLES]
        ].tolist()

    def merge(self, first: list[int], second: list[int]) -> list[int]:
        return sorted(first + second)[:EXAMPLES]

    def finish(self, state: list[int]) -> tuple[int, ...]:
        return tuple(state)


def rows_where(table: Table, name: str, wanted: Callable[[Any], Flags]) -> tuple[int, ...]:
    """The first few rows whose number, date or label code is ``wanted``."""
    return table.fold(_FirstRows(name, wanted))


def stored(table: Table, names: Sequence[str]) -> pl.DataFrame:
    """These columns, named "0", "1" and so on, since Polars takes ``^a$`` for a pattern."""
    return pl.DataFrame({str(i): column for i, column in enumerate(table.engine.to_polars(names))})


def cells_at(table: Table, names: Sequence[str], rows: Sequence[int]) -> pl.DataFrame:
    """These columns in the rows of these numbers, which count from 1."""
    places = np.searchsorted(table.engine.collect([]).row_numbers, rows)
    return stored(table, names)[places]
