"""The grid and the body of a text file that is split one chunk at a time."""

from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

import polars as pl

from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.engine import hashing
from statwright.engine.parts import Backend, Parts
from statwright.readers.layout.body import Body, BodyRows, Question
from statwright.readers.layout.grid import Row, TextGrid, view_of
from statwright.readers.parted.chunks import Chunk, Cut, SplitAgain, Splitter

# So few chunks are quicker to split here than in a pass.
_FEW = 2
_SHORT_BYTES = 1 << 22


class LongGrid:
    """Single rows are looked up here, by splitting the chunk that has them."""

    def __init__(self, splitter: Splitter, cuts: Sequence[Cut]) -> None:
        self.splitter, self.chunks = splitter, list(pairwise(cuts))
        self.source, self.separator = splitter.empty.source, splitter.empty.separator
        self.width, self.height, self.view = splitter.width, cuts[-1].row, view_of(splitter.width)
        self._short = {chunk for chunk in self.chunks[:1] + self.chunks[-1:] if _is_short(chunk)}
        self._ends, self._latest = cache(splitter.grid), lru_cache(maxsize=1)(splitter.grid)

    def grid(self, chunk: Chunk) -> TextGrid:
        """The rules come back to the first and the last rows, so short ends are kept."""
        return (self._ends if chunk in self._short else self._latest)(chunk)

    def forget(self) -> None:
        self._latest.cache_clear()

    def _found(self, rows: range) -> Iterator[tuple[TextGrid, range]]:
        first = bisect_right(self.chunks, rows.start, key=lambda chunk: chunk[1].row)
        for start, end in self.chunks[first:]:
            if not (own := range(max(rows.start, start.row), min(rows.stop, end.row))):
                return
            offset = start.row - 1
            yield self.grid((start, end)), range(own.start - offset, own.stop - offset)

    def rows(self, start: int, count: int) -> list[Row]:
        found = self._found(range(start, start + count))
        return [row for grid, own in found for row in grid.rows(own.start, len(own))]

    def widths(self, rows: range) -> list[int]:
        return [width for grid, own in self._found(rows) for width in grid.widths(own)]

    def place(self, row: int) -> str:
        grid, own = next(self._found(range(row, row + 1)))
        return grid.place(own.start)


def _is_short(chunk: Chunk) -> bool:
    return chunk[1].byte - chunk[0].byte <= _SHORT_BYTES


@frozen
class Piece:
    """A chunk's rows from row ``start`` of the file, less those that ``drops`` give in turn."""

    chunk: Chunk
    start: int
    drops: tuple[Question, ...] = ()

    def rows(self, split: Callable[[Chunk], TextGrid]) -> BodyRows:
        rows = BodyRows.of(split(self.chunk), self.start, self.chunk[0].row - 1)
        for where, arguments in self.drops:
            rows = rows.without(where(rows, *arguments))
        return rows


class LongBody(Body):
    """Answers are kept until a piece changes, so a file with nothing odd takes one pass.

    The first pass also splits the chunks that have no rows of the body, to find any fault. If it
    asks only what was expected, it tries ``split_quickly``, which may give columns of numbers.
    """

    grid: LongGrid
    split_quickly: Callable[[Chunk], TextGrid] | None = None

    def __init__(self, grid: LongGrid, backend: Backend, start: int) -> None:
        self.grid, self._backend = grid, backend
        self.pieces = [Piece(chunk, max(start, chunk[0].row)) for chunk in grid.chunks]
        self.sizes = [max(0, piece.chunk[1].row - piece.start) for piece in self.pieces]
        self._known: list[dict[tuple[range, Question], Any]] = [{} for _ in self.pieces]
        self._expected: dict[Question, None] = {}
        self._unseen = set(range(len(self.pieces)))

    def expect(self, fact: Callable[..., Any], *arguments: Hashable) -> None:
        self._expected[fact, arguments] = None

    def _drop(self, piece: int, where: Question, count: int) -> None:
        self.pieces[piece] = replace(self.pieces[piece], drops=(*self.pieces[piece].drops, where))
        self.sizes[piece] -= count
        self._known[piece] = {}

    def _answers(self, question: Question, spans: Mapping[int, range]) -> list[Any]:
        wanted: dict[int, list[tuple[range, Question]]] = {}
        lacking = {
            at: span for at, span in spans.items() if (span, question) not in self._known[at]
        }
        for at in self._unseen | lacking.keys():
            whole, asked = range(self.sizes[at]), dict[tuple[range, Question], None]()
            if at in lacking:
                asked[lacking[at], question] = None
            if whole and (at in self._unseen or len(lacking) > _FEW):
                asked |= {(whole, other): None for other in self._expected}
            wanted[at] = [key for key in asked if key not in self._known[at]]
        is_routine = len(self._unseen) == len(self.pieces) and question in self._expected
        split = (is_routine and self.split_quickly) or self.grid.splitter.grid
        for at, answers in zip(sorted(wanted), self._pass(wanted, split), strict=True):
            self._known[at].update(zip(wanted[at], answers, strict=True))
        self._unseen = set()
        return [self._known[at][span, question] for at, span in spans.items()]

    def _pass(
        self,
        wanted: Mapping[int, Sequence[tuple[range, Question]]],
        split: Callable[[Chunk], TextGrid],
    ) -> list[list[Any]]:
        tasks = [(self.pieces[at], wanted[at]) for at in sorted(wanted)]
        if len(tasks) <= _FEW:
            found = [_answered(self.grid.grid, *task) for task in tasks]
        else:
            self.grid.forget()
            work = f"Finding the table in {self.grid.source.name}"
            parts = Parts.made(self._backend, len(tasks), lambda at: _answered(split, *tasks[at]))
            found = parts.gather(work)
        if widths := [fault.width for fault in found if isinstance(fault, SplitAgain)]:
            raise SplitAgain(max(widths) if all(widths) else 0)
        if refusal := next((fault for fault in found if isinstance(fault, str)), None):
            raise StatwrightError(refusal)
        return [answers for answers in found if isinstance(answers, list)]

    def all_differ(self, column: int) -> bool:
        pieces, split = list(self.pieces), self.grid.splitter.grid

        def frame(at: int) -> pl.DataFrame:
            return pl.DataFrame({"0": pieces[at].rows(split).columns[column]})

        frames = Parts.made(self._backend, len(pieces), frame)
        return hashing.count_distinct(frames, len(self), 1) == len(self)


def _answered(
    split: Callable[[Chunk], TextGrid], piece: Piece, asked: Sequence[tuple[range, Question]]
) -> list[Any] | SplitAgain | str:
    """A refusal is returned, since it may not hold once another chunk has been seen."""
    try:
        rows = piece.rows(split)
    except SplitAgain as fault:
        return SplitAgain(fault.width)
    except StatwrightError as error:
        return str(error)
    return [fact(rows.within(span), *arguments) for span, (fact, arguments) in asked]
