"""A table's rows in the order of their series, after the rows that a fitted recipe kept.

A frame here has each series' keys as text, the period "x", the position "at" and the number "row"
of each row, and then the values. A row that was kept is at -1.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from statwright.analysis.prepare import cells
from statwright.analysis.prepare.series_clock import SeriesClock
from statwright.analysis.prepare.sheet import Sheet
from statwright.analysis.prepare.sheets import Sheets
from statwright.analysis.prepare.step import require
from statwright.engine.frames import Frame, Frames, afford, delivered
from statwright.engine.grouping import aggregated
from statwright.engine.parts import Parts
from statwright.engine.sorting import arranged

MOST_KEPT = 100_000


@dataclass(frozen=True)
class SeriesMemory:
    """The clock of the fitted rows, and column by column the frame that later rows go on from.

    It ``is_whole`` unless that frame would have been too long to keep.
    """

    clock: SeriesClock
    kept: Sequence[Sequence[str | float | None]] = ()
    is_whole: bool = True


@dataclass(frozen=True)
class SeriesRows:
    """``operands`` gives a sheet's value columns, with names other than those above."""

    along: str | None
    by: Sequence[str]
    clock: SeriesClock
    operands: Callable[[Sheet], dict[str, pl.Series]]

    @property
    def keys(self) -> list[str]:
        return [f"key{at}" for at in range(len(self.by))] or ["key"]

    def frame(self, sheet: Sheet) -> Frame:
        keys = [cells.as_text(sheet[name]) for name in self.by]
        keys = keys or [pl.repeat(0.0, len(sheet), eager=True)]
        places = {
            "x": self.clock.places(sheet, self.along),
            "at": sheet.positions,
            "row": sheet.rows,
        }
        return pl.DataFrame(dict(zip(self.keys, keys, strict=True)) | places | self.operands(sheet))

    def memory(self, sheets: Sheets, condense: Callable[[Frame], Frame]) -> SeriesMemory:
        """``condense`` leaves what later rows need of some, and can be applied to its result."""

        def capped(*frames: Frame | None) -> Frame | None:
            if any(frame is None for frame in frames):
                return None
            condensed = condense(pl.concat([frame for frame in frames if frame is not None]))
            return condensed if len(condensed) <= MOST_KEPT else None

        if self.along is None:
            return SeriesMemory(self.clock)
        if (kept := sheets.reduce(lambda sheet: capped(self.frame(sheet)), capped)) is None:
            return SeriesMemory(self.clock, is_whole=False)
        in_order = kept.sort(*self.keys, "x", "at").drop("at", "row")
        return SeriesMemory(self.clock, [column.to_list() for column in in_order])

    def kept_beside(self, sheets: Sheets, memory: SeriesMemory) -> Frame:
        """The kept rows of the series that this table has, each with its series' "start" here."""
        blank = self.frame(sheets.blank)
        stored = blank.drop("at", "row").schema
        require(len(memory.kept) in (0, len(stored)), "its kept rows do not have its columns.")
        columns = [
            pl.Series(name, own, strict=False).cast(dtype, strict=False)
            for (name, dtype), own in zip(stored.items(), memory.kept, strict=False)
        ]
        kept = (
            pl.DataFrame(columns, stored)
            .with_columns(at=-1, row=0)
            .cast(blank.schema)
            .select(blank.columns)
        )
        known = kept.select(self.keys).unique()

        def starts(*frames: Frame) -> Frame:
            own = aggregated(pl.concat(frames), self.keys, [pl.col("x").min()])
            return own.join(known, self.keys, "semi", nulls_equal=True)

        found = (
            sheets.reduce(lambda sheet: starts(self.frame(sheet)), starts)
            if len(kept)
            else starts(blank)
        )
        return kept.join(
            found.rename({"x": "start"}), self.keys, nulls_equal=True, maintain_order="left"
        )

    def in_order(self, sheets: Sheets, kept: Frame) -> "RowsInSeries":
        def own(at: int, sheet: Sheet) -> Frame:
            return self.frame(sheet) if at else pl.concat([kept, self.frame(sheet)])

        frames = Frames.stored(sheets.parts.map_numbered(own))
        if self.along is not None or self.by:
            frames = Frames.stored(arranged(frames, [*self.keys, "x"], split=True))
        return RowsInSeries(frames)


@dataclass(frozen=True)
class RowsInSeries:
    """``around`` has for each part the rows to put before it and after it."""

    frames: Frames
    around: Sequence[tuple[Frame, Frame]] = ()

    def with_neighbours(self, n_before: int, n_after: int) -> Self:
        """Each part gets that many rows from the parts on either side."""
        frames = self.frames
        if frames.parts.count == 1:
            return self
        n_cells = frames.parts.count * (n_before + n_after) * frames.blank.width
        afford(frames.budget, n_cells, "the rows at the ends of every part")
        ends = frames.parts.map(lambda f: (_copied(f.tail(n_before)), _copied(f.head(n_after))))
        tails, heads = zip(*ends.gather(), strict=True)
        before, after = [frames.blank], [frames.blank]
        for tail, head in zip(tails[:-1], heads[:0:-1], strict=True):
            before.append(pl.concat([before[-1], tail]).tail(n_before))
            after.append(pl.concat([head, after[-1]]).head(n_after))
        return type(self)(frames, list(zip(before, after[::-1], strict=True)))

    def with_totals(self, condense: Callable[[Frame], Frame]) -> Self:
        """Each part gets one row that stands for all of the series that runs into it."""
        frames, before = self.frames, [self.frames.blank]
        if frames.parts.count == 1:
            return self
        for last in frames.parts.map(lambda frame: _copied(condense(frame).tail(1))).gather()[:-1]:
            before.append(condense(pl.concat([before[-1], last])).tail(1))
        return type(self)(frames, [(own, frames.blank) for own in before])

    def figured(self, sheets: Sheets, figures: Callable[[Frame], Frame]) -> Parts[Frame]:
        """For each piece of the table, what a function of the ordered rows gives for its own."""
        around = self.around or [(self.frames.blank, self.frames.blank)]

        def own(at: int, frame: Frame) -> Frame:
            before, after = around[at]
            found = figures(pl.concat([before, frame, after])).slice(len(before), len(frame))
            return found.with_columns(frame["at"]).filter(pl.col("at") >= 0)

        found = Frames.stored(self.frames.parts.map_numbered(own))
        return delivered(found.parts, sheets.starts).map(lambda frame: frame.sort("at").drop("at"))


def _copied(frame: Frame) -> Frame:
    """A slice would keep its whole part in memory."""
    return frame[np.arange(len(frame))]
