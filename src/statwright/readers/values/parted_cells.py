"""A column in parts. What the rules ask of it waits for the next pass over the table."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from operator import add, or_
from typing import Any, Generic, Protocol, Self, TypeVar

import numpy as np
import polars as pl

from statwright.core.budget import Budget
from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.engine.interface import Distinct
from statwright.engine.parts import Parts
from statwright.numerics.arrays import Ints
from statwright.readers.values import counting
from statwright.readers.values.cells import EXAMPLES, MOST_LEVELS, Cells, places

T = TypeVar("T")
# As a string of Python's and a level of Polars', with the dictionaries that tidying builds.
_BYTES_A_LABEL = 200


class Passes(Protocol):
    """``before`` counts the rows before each part. Up to ``few`` values are counted whole."""

    budget: Budget
    before: Ints
    few: int

    def note(self, cells: "PartedCells") -> None:
        """Attend to these cells in the next pass."""

    def wait(self) -> None:
        """Return after the next pass."""


@dataclass(eq=False)
class CellQuery(Generic[T]):
    """``step`` takes a part's number and its value."""

    step: Callable[[int, Any], T]
    merge: Callable[[T, T], T]
    answers: tuple[T, ...] = ()


@frozen
class CellOutline:
    """``firsts`` holds the first few cells, each after the number of its part."""

    n: int
    n_null: int
    n_true: int
    ends: tuple[Any, ...]
    firsts: tuple[tuple[int, Any], ...]

    @staticmethod
    def of(at: int, part: Any) -> "CellOutline":
        if not isinstance(part, pl.Series):
            return CellOutline(0, 0, 0, (), ())
        dtype, n, n_null = part.dtype, len(part), part.null_count()
        n_true = int(part.sum()) if dtype == pl.Boolean else 0
        ends = (part.min(), part.max()) if dtype.is_numeric() and n_null < n else ()
        # Python has no date beyond the year 9999, so a rule asks for one as text.
        shown = part.head(EXAMPLES).to_list() if dtype.is_numeric() or dtype == pl.String else ()
        return CellOutline(n, n_null, n_true, ends, tuple((at, cell) for cell in shown))

    def merge(self, other: "CellOutline") -> "CellOutline":
        # A part that has nothing but NaN gives that for its ends.
        ends = [end for end in self.ends + other.ends if end == end]
        return CellOutline(
            self.n + other.n,
            self.n_null + other.n_null,
            self.n_true + other.n_true,
            (min(ends), max(ends)) if ends else (),
            (self.firsts + other.firsts)[:EXAMPLES],
        )


class PartedCells(Cells):
    """They are ``stored``, or else made by ``function`` from ``inputs``. With neither, they are
    the counts of their one input, to be dealt so that equal values meet.

    ``column`` is shared by all that stem from one column.
    """

    def __init__(
        self,
        passes: Passes,
        column: int,
        function: Callable[..., Any] | None = None,
        inputs: Sequence["PartedCells"] = (),
    ) -> None:
        self.passes_over, self.column = passes, column
        self.function, self.inputs = function, inputs
        self.stored: Parts[Any] | None = None
        self.to_keep, self.open = False, list[CellQuery[Any]]()
        self._outline = self._asked(CellOutline.of, CellOutline.merge)

    @lazy
    def empty(self) -> Any:
        """A part with no rows."""
        assert self.function is not None
        return self.function(*(cells.empty for cells in self.inputs))

    def store(self, parts: Parts[Any]) -> None:
        """Take the parts from here, and let go of what they were made from."""
        self.stored, self.empty, self.function, self.inputs = parts, self.empty, None, ()

    def _asked(self, step: Callable[[int, Any], T], merge: Callable[[T, T], T]) -> CellQuery[T]:
        self.open.append(question := CellQuery(step, merge))
        self.passes_over.note(self)
        return question

    def _answer(self, question: CellQuery[T]) -> T:
        if not question.answers:
            self.passes_over.wait()
        return question.answers[0]

    def expect(self, *, labels: bool) -> list[CellQuery[Any]]:
        """Ask ahead for the picks, and for the different values if these may be ``labels``."""
        return [self._picking, self._counting_few] if labels else [self._picking]

    def map(self, function: Callable[..., Any], *others: Cells) -> Self:
        inputs: list[Any] = [self, *others]
        return type(self)(self.passes_over, self.column, function, inputs)

    def fold(self, step: Callable[[Any], T], merge: Callable[[T, T], T]) -> T:
        return self._answer(self._asked(lambda _, part: step(part), merge))

    def kept(self) -> Self:
        if self.stored is None:
            self.to_keep = True
            self.passes_over.note(self)
        return self

    @property
    def dtype(self) -> pl.DataType:
        return self.empty.dtype

    def __len__(self) -> int:
        return self._answer(self._outline).n

    def null_count(self) -> int:
        return self._answer(self._outline).n_null

    def sum(self) -> int:
        return self._answer(self._outline).n_true

    def ends(self) -> tuple[Any, Any]:
        low, high = self._answer(self._outline).ends or (None, None)
        return low, high

    def first(self) -> Any:
        return self._answer(self._outline).firsts[0][1]

    def rows(self) -> tuple[int, ...]:
        before = self.passes_over.before
        return tuple(int(before[at]) + row + 1 for at, row in self._answer(self._outline).firsts)

    @lazy
    def before(self) -> Ints:
        """How many cells come before each part, and last how many there are."""
        return np.cumsum([0, *self.fold(lambda part: [len(part)], add)])

    @lazy
    def _picking(self) -> CellQuery[dict[int, Any]]:
        wanted = places(int(self.before[-1])).to_numpy()
        owners = np.searchsorted(self.before[1:], wanted, side="right")
        return self._asked(partial(_picked, owners, wanted - self.before[owners]), or_)

    def picks(self) -> list[Any]:
        return [cell for _, cell in sorted(self._answer(self._picking).items())]

    @lazy
    def _counting_few(self) -> CellQuery[pl.DataFrame | None]:
        few = self.passes_over.few
        return self._asked(
            lambda _, part: counting.counted_if_few(few, part), partial(counting.merged_if_few, few)
        )

    @lazy
    def _dealt(self) -> "PartedCells":
        """Frames of counts in which each value has one row of one part."""
        empty = counting.counted(self.empty)
        pieces = PartedCells(self.passes_over, self.column, inputs=[self])
        pieces.empty = []
        return pieces.map(lambda some: pl.concat([empty, *some]).group_by("value").sum())

    def distinct(self) -> Cells:
        if (few := self._answer(self._counting_few)) is not None:
            return Cells.of(few["value"])
        return self._dealt.map(lambda counts: counts["value"].alias("")).kept()

    def counts_among(self, test: Callable[[Any], Any], what: str) -> Counter[Any]:
        if (few := self._answer(self._counting_few)) is not None:
            return counting.as_counter(few)
        passed, room = self.filter(self.passes(test)), self.passes_over.budget.room
        if (found := passed.counts(max(MOST_LEVELS, room // _BYTES_A_LABEL))) is None:
            self._afford(len(passed.distinct()), what)
        assert found is not None
        return found

    def commonest(self, most: int) -> Distinct:
        if (few := self._answer(self._counting_few)) is not None:
            return counting.summary_of(few, most)
        step = partial(counting.summary_of, most=most)
        return self._dealt.fold(step, partial(counting.merged_summaries, most))

    def gathered(self, what: str) -> pl.Series:
        self._afford(len(self), what)
        return pl.concat(self.fold(lambda part: [part], add))

    def _afford(self, n_labels: int, what: str) -> None:
        if n_labels > MOST_LEVELS:
            self.passes_over.budget.afford(n_labels * _BYTES_A_LABEL, f"all {n_labels:,} {what}")


def _picked(owners: Ints, rows: Ints, at: int, part: pl.Series) -> dict[int, Any]:
    own = np.flatnonzero(owners == at)
    return dict(zip(own.tolist(), part.gather(rows[own]), strict=True)) if len(own) else {}
