"""Frames in parts, and moving their rows between the parts. Their columns have plain names."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Generic, Self, TypeVar

import numpy as np
import polars as pl

from statwright.core.budget import Budget
from statwright.core.lazy import lazy
from statwright.engine.attempts import kept_singly
from statwright.engine.parts import PASS, Parts
from statwright.engine.ranges import Ranges, Runs, addresses, in_order, to_every_block
from statwright.numerics.arrays import Ints, sorted_by_code

T = TypeVar("T")
P = TypeVar("P")
Frame = pl.DataFrame
_Survey = tuple[list[int], Frame]
# A part may come out this many times the planned size before that is reason to refuse.
_SLACK = 4


def afford(budget: Budget, n_cells: float, what: str) -> None:
    """Refuse to put more cells in one part than there is room for."""
    if n_cells > _SLACK * budget.cells:
        budget.afford(8 * n_cells, what)


@dataclass(frozen=True, eq=False)
class SizedParts(Generic[P]):
    """Parts of ``sizes`` rows, which all have the columns of ``blank``."""

    parts: Parts[P]
    sizes: Sequence[int]
    blank: P

    def __len__(self) -> int:
        return int(self.starts[-1])

    @lazy
    def starts(self) -> Ints:
        """How many rows come before each part, and last how many there are."""
        return np.cumsum([0, *self.sizes])

    @property
    def budget(self) -> Budget:
        return self.parts.backend.budget

    def placed(self, function: Callable[[int, P], T]) -> Parts[T]:
        """Map a function of the number of rows before a part, and the part."""
        starts = self.starts
        return self.parts.map_numbered(lambda at, part: function(int(starts[at]), part))


@dataclass(frozen=True, eq=False)
class Frames(SizedParts[Frame]):
    @classmethod
    def stored(cls, parts: Parts[Frame]) -> Self:
        def merge(first: _Survey, later: _Survey) -> _Survey:
            return first[0] + later[0], first[1]

        frames, survey = kept_singly(parts, lambda f: ([len(f)], f.clear()), merge)
        return cls(frames, *survey)

    def viewed(self, function: Callable[[Frame], Frame]) -> Self:
        """With other columns for the same rows."""
        return replace(self, parts=self.parts.map(function), blank=function(self.blank))

    def numbered(self, name: str) -> Self:
        """With each row's position as a last column."""

        def own(first: int, frame: Frame) -> Frame:
            return frame.with_columns(pl.Series(name, np.arange(first, first + len(frame))))

        return replace(self, parts=self.placed(own), blank=own(0, self.blank))

    def gathered(self, what: str) -> Frame:
        afford(self.budget, 8 * len(self) * self.blank.width, what)
        return pl.concat(self.parts.gather())


def split(frame: Frame, targets: Ints) -> Iterator[tuple[int, Frame]]:
    """Each target that some row has, with its rows in order."""
    order, runs = sorted_by_code(targets)
    ordered = frame[order]
    return (
        (to, ordered.slice(int(rows.start), int(rows.stop - rows.start)))
        for to, rows in runs.items()
    )


def dealt(parts: Parts[tuple[Frame, Ints]], count: int, work: str = PASS) -> Parts[Frame]:
    """Each row goes to the new part that is numbered beside it. Rows keep their order."""
    if parts.count == count == 1:
        return parts.map(lambda both: both[0])

    def runs(at: int, both: tuple[Frame, Ints]) -> Runs:
        frame, targets = both
        # Labels travel as codes, or each piece would carry all the levels.
        coded = frame.with_columns(pl.selectors.enum().to_physical())
        rows = {"rows": in_order((addresses(targets, count), coded))}
        return rows if at else {"blank": to_every_block(frame.clear(), count), **rows}

    blocks = Ranges.numbered(["blank", "rows"], count)
    return blocks.dealt(parts.map_numbered(runs), work).map(_decoded)


def _decoded(runs: Runs) -> Frame:
    (blank,) = runs["blank"][1]
    if "rows" not in runs:
        return blank
    frame = runs["rows"][1]
    return frame.with_columns(
        own.dtype.categories.cast(own.dtype).gather(frame[own.name]).alias(own.name)
        for own in blank.get_columns()
        if isinstance(own.dtype, pl.Enum)
    )


def delivered(parts: Parts[Frame], starts: Ints) -> Parts[Frame]:
    """Each row goes to the part that holds its position "at", which then counts from there."""

    def addressed(frame: Frame) -> tuple[Frame, Ints]:
        owners = np.searchsorted(starts[1:], frame["at"].to_numpy(), side="right")
        return frame.with_columns(at=frame["at"] - pl.Series(starts[owners])), owners

    return dealt(parts.map(addressed), len(starts) - 1)


def copies_in_runs(copies: Ints, most: int) -> Iterator[Ints]:
    """Each position that many times, in at least one run of at most ``most``."""
    ends = np.cumsum(copies)
    if (total := int(copies.sum())) <= most:
        yield np.repeat(np.arange(len(copies)), copies)
        return
    for start in range(0, total, most):
        yield np.searchsorted(ends, np.arange(start, min(start + most, total)), side="right")
