"""The rows under a header, which the layout's rules ask about and thin out.

The rules see a long file one piece at a time, so each is a function of ``Rows`` with a small
answer, and then a judgment on the answers. A grid in memory is a single piece.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any, TypeVar

import polars as pl

from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.readers.layout.grid import AnyGrid, Row, TextGrid

T = TypeVar("T")
Places = Sequence[int] | pl.Series
Question = tuple[Callable[..., Any], tuple[Hashable, ...]]


def has_text(cells: pl.Series) -> pl.Series:
    if cells.dtype != pl.String:
        return cells.is_not_null()
    return (cells.str.strip_chars() != "").fill_null(False)


@frozen
class BodyRows:
    """Cells, and their ``positions`` in the whole file. ``grid`` holds them, from row ``first``."""

    grid: TextGrid
    columns: list[pl.Series]
    positions: pl.Series
    first: int = 0

    @classmethod
    def of(cls, grid: TextGrid, start: int, first: int = 0) -> "BodyRows":
        positions = pl.int_range(start, max(start, first + grid.height), eager=True)
        return cls(grid, [column.slice(start - first) for column in grid.columns], positions, first)

    def __len__(self) -> int:
        return len(self.positions)

    @lazy
    def _sparse(self) -> tuple[pl.Series, pl.Series]:
        """The rows that have text in one cell at most, and whether they do."""
        columns = sorted(self.columns, key=pl.Series.null_count)
        # Whatever starts with a space or is empty sorts before "!", and one comparison is cheap.
        is_text = columns[0].dtype == pl.String
        empty = (columns[0] < "!").fill_null(True) if is_text else columns[0].is_null()
        at = (empty | columns[1].is_null() if columns[1:] else empty).arg_true()
        counts = pl.Series([], dtype=pl.UInt8).extend_constant(0, len(at))
        for column in columns:
            if len(at) and column.null_count() < len(self):
                counts = counts + has_text(column.gather(at)).cast(pl.UInt8)
                at, counts = at.filter(counts < 2), counts.filter(counts < 2)
        return at, counts == 1

    @lazy
    def blank(self) -> pl.Series:
        return self._sparse[0].filter(~self._sparse[1])

    @lazy
    def lone(self) -> pl.Series:
        """The rows that have one cell of several."""
        return self._sparse[0].filter(self._sparse[1])

    def narrower(self, at: pl.Series, width: int) -> pl.Series:
        """Those of these rows that a text file gives fewer cells."""
        if not len(at) or self.grid.lines is None:
            return at.clear()
        return at.filter(self.grid.lines.widths(self.positions.gather(at) - self.first) < width)

    def within(self, span: range) -> "BodyRows":
        if len(span) == len(self):
            return self
        columns = [column.slice(span.start, len(span)) for column in self.columns]
        return replace(self, columns=columns, positions=self.positions.slice(span.start, len(span)))

    def without(self, at: Places) -> "BodyRows":
        if not len(at) or at[0] == len(self) - len(at):
            return self.within(range(len(self) - len(at)))
        mask = pl.repeat(True, len(self), eager=True).scatter(at, False)
        # Slices share memory with the grid, where a filter would copy every cell.
        if len(at) <= self.grid.view:
            spans = list(zip([0, *(i + 1 for i in at)], [*at, len(mask)], strict=True))
            columns = [pl.concat([c[a:b] for a, b in spans]) for c in self.columns]
        else:
            columns = [column.filter(mask) for column in self.columns]
        return replace(self, columns=columns, positions=self.positions.filter(mask))


class Body:
    """``sizes`` counts the rows that are left of each piece, and rows are numbered among those."""

    grid: AnyGrid
    sizes: list[int]

    def expect(self, fact: Callable[..., Any], *arguments: Hashable) -> None:
        """Say what will be asked soon, so that one pass can answer it with the next question.

        What is expected before the first question may meet a column of plain numbers as numbers,
        if no row above the body has a number in it.
        """

    def _answers(self, question: Question, spans: Mapping[int, range]) -> list[Any]:
        raise NotImplementedError

    def _drop(self, piece: int, where: Question, count: int) -> None:
        raise NotImplementedError

    def all_differ(self, column: int) -> bool:
        raise NotImplementedError

    def __len__(self) -> int:
        return sum(self.sizes)

    def _spans(self, within: range | None) -> dict[int, range]:
        starts = accumulate(self.sizes, initial=0)
        low, high = (0, len(self)) if within is None else (within.start, within.stop)
        return {
            at: span
            for at, (start, size) in enumerate(zip(starts, self.sizes, strict=False))
            if (span := range(max(low - start, 0), min(high - start, size)))
        }

    def ask(
        self, fact: Callable[..., T], *arguments: Hashable, within: range | None = None
    ) -> list[T]:
        """``fact(rows, *arguments)`` for each piece that has rows."""
        return self._answers((fact, arguments), self._spans(within))

    def numbered(self, fact: Callable[..., T], *arguments: Hashable) -> list[tuple[int, T]]:
        """The same, each with the number of the piece's first row."""
        starts = accumulate(filter(None, self.sizes), initial=0)
        return list(zip(starts, self.ask(fact, *arguments), strict=False))

    def drop(self, where: Callable[..., Places], *arguments: Hashable) -> int:
        """Drop the rows that ``where`` gives for each piece, and count them."""
        counts = self.ask(count_of, where, *arguments)
        for piece, count in zip(self._spans(None), counts, strict=True):
            if count:
                self._drop(piece, (where, arguments), count)
        return sum(counts)

    def drop_rows(self, numbers: Sequence[int]) -> None:
        for piece, start in enumerate(list(accumulate(self.sizes[:-1], initial=0))):
            if own := tuple(n - start for n in numbers if 0 <= n - start < self.sizes[piece]):
                self._drop(piece, (_listed, own), len(own))

    def keep(self, count: int) -> None:
        """Drop all but the first rows."""
        for piece, span in self._spans(range(count, len(self))).items():
            self._drop(piece, (_from, (span.start,)), len(span))

    def rows(self, start: int, count: int) -> list[Row]:
        return [row for own in self.ask(_cells, within=range(start, start + count)) for row in own]

    def position(self, row: int) -> int:
        """Where a row lies in the grid."""
        return self.ask(_position, within=range(row, row + 1))[0]

    def null_counts(self) -> list[int]:
        return list(map(sum, zip([0] * self.grid.width, *self.ask(null_counts), strict=True)))


class HeldBody(Body):
    def __init__(self, grid: TextGrid, start: int) -> None:
        self.grid, self.held = grid, BodyRows.of(grid, start)
        self.sizes = [len(self.held)]

    def _answers(self, question: Question, spans: Mapping[int, range]) -> list[Any]:
        return [question[0](self.held.within(span), *question[1]) for span in spans.values()]

    def _drop(self, piece: int, where: Question, count: int) -> None:
        self.drop(where[0], *where[1])

    def drop(self, where: Callable[..., Places], *arguments: Hashable) -> int:
        at = where(self.held, *arguments)
        self.held = self.held.without(at)
        self.sizes = [len(self.held)]
        return len(at)

    def all_differ(self, column: int) -> bool:
        return self.held.columns[column].n_unique() == len(self)


def count_of(rows: BodyRows, where: Callable[..., Places], *arguments: Hashable) -> int:
    return len(where(rows, *arguments))


def null_counts(rows: BodyRows) -> list[int]:
    return [column.null_count() for column in rows.columns]


def _listed(_: BodyRows, *places: int) -> Places:
    return places


def _from(rows: BodyRows, start: int) -> Places:
    return range(start, len(rows))


def _cells(rows: BodyRows) -> list[Row]:
    return replace(rows.grid, columns=rows.columns).rows(0, len(rows))


def _position(rows: BodyRows) -> int:
    return int(rows.positions[0])
