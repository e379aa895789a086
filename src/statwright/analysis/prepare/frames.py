"""Frames in parts, and moving their rows between the parts. Their columns have plain names."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self, TypeVar

import numpy as np
import polars as pl

from statwright.analysis.prepare import cells
from statwright.analysis.prepare.notes import first_error
from statwright.core.budget import Budget
from statwright.core.errors import StatwrightError
from statwright.core.lazy import lazy
from statwright.engine.parts import IN_MEMORY, Loaded, Parts
from statwright.numerics.arrays import Ints

T = TypeVar("T")
S = TypeVar("S")
Frame = pl.DataFrame
_Survey = tuple[list[int], Frame]
# A part may come out this many times the planned size before that is reason to refuse.
_SLACK = 4


def attempt(function: Callable[..., T], *arguments: Any) -> T | StatwrightError:
    """The result, or else the user's error as a value, which can be weighed against others'."""
    try:
        # Each step looks for results that are not finite, and names the cell.
        with np.errstate(all="ignore"):
            return function(*arguments)
    except StatwrightError as error:
        return error
    except pl.exceptions.PolarsError as error:
        return StatwrightError(str(error).partition("\n")[0])


def attempted(parts: Parts[T]) -> Parts[T | StatwrightError]:
    make: Callable[[int, Loaded], T | StatwrightError] = partial(attempt, parts.make)
    return Parts(parts.backend, parts.count, parts.fields, make)


def reduced(parts: Parts[T], merge: Callable[[T, T], T]) -> T:
    """One pass. A refusal names the first row at fault, and counts those of all the parts."""

    def merged(first: T | StatwrightError, later: T | StatwrightError) -> T | StatwrightError:
        if isinstance(first, StatwrightError):
            return first_error(first, later) if isinstance(later, StatwrightError) else first
        return later if isinstance(later, StatwrightError) else attempt(merge, first, later)

    if isinstance(found := attempted(parts).reduce(merged), StatwrightError):
        raise found
    return found


def kept(
    parts: Parts[Iterable[T]], survey: Callable[[T], S], merge: Callable[[S, S], S]
) -> tuple[Parts[T], S]:
    """Store what each part yields, which is at least one value, and survey that meanwhile."""

    def surveyed(values: Iterable[T] | StatwrightError) -> Iterator[tuple[Any, Any]]:
        if isinstance(values, StatwrightError):
            yield None, values
        else:
            yield from ((value, survey(value)) for value in values)

    values, surveys = attempted(parts).map(surveyed).flattened(2)
    return values, reduced(surveys.map(_raised), merge)


def _raised(value: T | StatwrightError) -> T:
    if isinstance(value, StatwrightError):
        raise value
    return value


def afford(budget: Budget, n_cells: float, what: str) -> None:
    """Refuse to put more cells in one part than there is room for."""
    if n_cells > _SLACK * budget.cells:
        budget.afford(8 * n_cells, what)


@dataclass(frozen=True, eq=False)
class Frames:
    """Stored frames with the schema of ``blank``."""

    parts: Parts[Frame]
    sizes: Sequence[int]
    blank: Frame

    @classmethod
    def stored(cls, parts: Parts[Frame]) -> Self:
        def merge(first: _Survey, later: _Survey) -> _Survey:
            return first[0] + later[0], first[1]

        frames, survey = kept(parts.map(lambda f: [f]), lambda f: ([len(f)], f.clear()), merge)
        return cls(frames, *survey)

    def __len__(self) -> int:
        return int(self.starts[-1])

    @lazy
    def starts(self) -> Ints:
        """How many rows come before each part, and last how many there are."""
        return np.cumsum([0, *self.sizes])

    @property
    def budget(self) -> Budget:
        return self.parts.backend.budget

    def placed(self, function: Callable[[int, Frame], T]) -> Parts[T]:
        """Map a function of the number of rows before a frame, and the frame."""
        starts = self.starts
        return self.parts.map_numbered(lambda at, frame: function(int(starts[at]), frame))

    def viewed(self, function: Callable[[Frame], Frame]) -> Self:
        """With other columns for the same rows."""
        return replace(self, parts=self.parts.map(function), blank=function(self.blank))

    def gathered(self, what: str) -> Frame:
        afford(self.budget, 8 * len(self) * self.blank.width, what)
        return pl.concat(self.parts.gather())


def dealt(parts: Parts[tuple[Frame, Ints]], count: int) -> Parts[Frame]:
    """Each row goes to the new part that is numbered beside it. Rows keep their order."""
    if parts.backend is IN_MEMORY and parts.count == count == 1:
        return parts.map(lambda both: both[0])

    def pieces(at: int, both: tuple[Frame, Ints]) -> Iterator[tuple[int, Frame]]:
        frame, targets = both
        if not at:
            yield from ((to, frame.clear()) for to in range(count))
        # Labels travel as codes, or each piece would carry all the levels.
        frame = frame.with_columns(pl.selectors.enum().to_physical())
        frame = frame[np.argsort(targets.astype(np.min_scalar_type(count)), kind="stable")]
        sizes = np.bincount(targets, minlength=count)
        ends = np.cumsum(sizes)
        for to in np.flatnonzero(sizes).tolist():
            yield to, frame.slice(int(ends[to] - sizes[to]), int(sizes[to]))

    return parts.map_numbered(pieces).shuffled(count).map(_joined)


def _joined(pieces: list[Frame]) -> Frame:
    blank, *coded = pieces
    if not coded:
        return blank
    frame = pl.concat(coded, rechunk=True)
    return frame.with_columns(
        cells.levels_of(own).cast(own.dtype).gather(frame[own.name]).alias(own.name)
        for own in blank.get_columns()
        if own.dtype == pl.Enum
    )


def delivered(parts: Parts[Frame], starts: Ints) -> Parts[Frame]:
    """Each row goes to the part that holds its position "at", which then counts from there."""

    def addressed(frame: Frame) -> tuple[Frame, Ints]:
        owners = np.searchsorted(starts[1:], frame["at"].to_numpy(), side="right")
        return frame.with_columns(at=frame["at"] - pl.Series(starts[owners])), owners

    return dealt(parts.map(addressed), len(starts) - 1)


def chained(*several: Parts[T]) -> Parts[T]:
    """The parts of each in turn. They have one backend."""
    if len(several) == 1:
        return several[0]
    starts = np.cumsum([0, *(parts.count for parts in several)]).tolist()

    def shifted(parts: Parts[T], start: int) -> Parts[list[T]]:
        return parts.map_numbered(lambda at, value: [(start + at, value)]).shuffled(starts[-1])

    first, *others = map(shifted, several, starts)
    return first.beside(*others).map(lambda lists: next(some[0] for some in lists if some))


def copies_in_runs(copies: Ints, most: int) -> Iterator[Ints]:
    """Each position that many times, in at least one run of at most ``most``."""
    ends = np.cumsum(copies)
    if (total := int(copies.sum())) <= most:
        yield np.repeat(np.arange(len(copies)), copies)
        return
    for start in range(0, total, most):
        yield np.searchsorted(ends, np.arange(start, min(start + most, total)), side="right")
