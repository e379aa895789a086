"""What a Table asks of whatever holds its rows."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol, Self, TypeVar

import polars as pl

from statwright.core.budget import Budget
from statwright.core.frozen import frozen
from statwright.engine.parts import Parts
from statwright.numerics.arrays import Ints
from statwright.numerics.fold import Fold
from statwright.numerics.tally import Tally

if TYPE_CHECKING:
    from statwright.engine.memory import MemoryEngine

T = TypeVar("T")
R = TypeVar("R")


@frozen
class Distinct:
    """How many cases have a value, how many values there are, and the commonest with counts."""

    n: int
    n_distinct: int
    commonest: tuple[tuple[Any, int], ...]

    @staticmethod
    def top(counts: pl.DataFrame, most: int) -> pl.DataFrame:
        """The commonest rows of a frame of "value" and "count"."""
        first = counts.top_k(most, by=["count", "value"], reverse=[False, True])
        return first.sort("count", "value", descending=[True, False])


class Engine(Protocol):
    """An engine projects, groups, sorts and feeds batches. It computes no statistic.

    Engines never change: a method that would change one returns another.
    """

    @property
    def n(self) -> int:
        """The number of cases, which for a table of counts is their sum."""

    @property
    def n_rows(self) -> int:
        """The number of stored rows."""

    @property
    def budget(self) -> Budget:
        """The sizes that work on this table keeps to."""

    def pieces(self, names: Sequence[str]) -> "Parts[MemoryEngine]":
        """These columns a part at a time, with their row numbers and weights."""

    def each(self, function: Callable[[T], R], items: Sequence[T], work: str) -> list[R]:
        """Map a function that makes passes of its own, side by side where that gains."""

    def fold(self, fold: Fold[Any, R]) -> R:
        """Run a fold over every row."""

    def fold_each(self, folds: Sequence[Fold[Any, R]], work: str) -> list[R]:
        """Run several folds in as few passes as the engine can, naming the work in progress."""

    def tally(self, name: str) -> Tally:
        """A number, date or label column's sorted distinct values."""

    def tallies(self, names: Sequence[str], *, to_rank: Sequence[str] = ()) -> list[Tally]:
        """The same for several, sorted together. The sort may also rank those ``to_rank``."""

    def tallies_by(self, names: Sequence[str], by: str) -> list[dict[int, Tally]]:
        """For each column, its tally in each level of ``by`` that occurs, in level order."""

    def ranked(self, names: Sequence[str], within: Sequence[str]) -> Self:
        """Replace these columns by their midranks among the rows that have all of ``within``."""

    def distinct(self, name: str, most: int) -> Distinct:
        """Count any column's values. Ties among the ``most`` commonest go in sorted order."""

    def distinct_values(self, name: str) -> pl.Series:
        """Any column's distinct values, in no set order."""

    def count_distinct_rows(self, names: Sequence[str]) -> int:
        """How many different combinations these columns hold."""

    def count_gaps(self, names: Sequence[str]) -> list[int]:
        """How many cases lack each of these columns, and last how many lack any."""

    def with_columns(self, columns: Mapping[str, Parts[pl.Series]]) -> Self:
        """Add or replace columns, which come in the parts of ``pieces``."""

    def cases(self, positions: Sequence[int] | Ints, names: Sequence[str]) -> pl.DataFrame:
        """The cases at these positions from 0, as if a table of counts were expanded."""

    def gathered(self, names: Sequence[str]) -> "MemoryEngine":
        """All rows of these columns in one piece. Refused if there is no room."""
