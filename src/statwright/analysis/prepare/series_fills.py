"""Filling a gap from the values before and after it in a series."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from statwright.analysis.prepare import cells
from statwright.analysis.prepare.grouping import key_columns
from statwright.analysis.prepare.sheet import Sheet
from statwright.analysis.prepare.sheets import Sheets
from statwright.engine.frames import Frame, Frames, delivered
from statwright.engine.grouping import starts_of_groups
from statwright.engine.parts import Parts
from statwright.engine.series import to_array
from statwright.engine.sorting import arranged
from statwright.numerics.arrays import Floats, Ints


@dataclass(frozen=True)
class SeriesFill:
    """The line between the values around each gap, or with ``hold`` the last value before it."""

    names: Sequence[str]
    along: str | None
    by: Sequence[str]
    hold: bool

    def fills(self, sheets: Sheets) -> Parts[Frame]:
        """For each piece, a column of values for each of ``names``, which are numbered."""
        ordered = Frames.stored(sheets.parts.map(self._narrow))
        keys = list(key_columns(sheets.blank, self.by))
        moved = bool(keys or self.along)
        if moved:
            ordered = Frames.stored(arranged(ordered, [*keys, "x"], split=True))
        columns = [str(at) for at in range(len(self.names))]
        around = [self._around(own) for own in zip(*self._ends(ordered, columns), strict=True)]

        def filled(at: int, frame: Frame) -> Frame:
            found = {"at": frame["at"]}
            for column, ends in zip(columns, around, strict=True):
                before, after = ends[at]
                padded = pl.concat([before, frame.select(before.columns), after])
                found[column] = self._guesses(padded, keys, column).slice(len(before), len(frame))
            return pl.DataFrame(found)

        fills = ordered.parts.map_numbered(filled)
        return delivered(fills, sheets.starts).map(lambda f: f.sort("at")) if moved else fills

    def _narrow(self, sheet: Sheet) -> Frame:
        x: Floats | Ints = sheet.positions
        if (along := self.along) is not None:
            x = to_array(sheet[along]) if sheet[along].dtype.is_temporal() else sheet.numbers(along)
            sheet.refuse(along, np.isnan(x), "so the row has no place in the series.")
        values = {
            str(at): sheet[name] if self.hold else cells.from_floats(sheet.numbers(name))
            for at, name in enumerate(self.names)
        }
        return pl.DataFrame(
            {**key_columns(sheet, self.by), "x": x, "at": sheet.positions, **values}
        )

    @staticmethod
    def _ends(ordered: Frames, columns: Sequence[str]) -> list[list[Frame]]:
        """For each part and column, the first and the last row that have a value."""
        shared = [name for name in ordered.blank.columns if name not in columns]

        def ends(frame: Frame) -> list[Frame]:
            known = (frame.select(*shared, column).drop_nulls(column) for column in columns)
            return [own[[0, -1]] if len(own) else own for own in known]

        return ordered.parts.map(ends).gather()

    @staticmethod
    def _around(ends: Sequence[Frame]) -> list[tuple[Frame, Frame]]:
        """For each part, the nearest rows with a value before it and after it."""
        every, stops = pl.concat(ends), np.cumsum([len(own) for own in ends]).tolist()
        return [
            (every.head(stop - len(own)).tail(1), every.slice(stop, 1))
            for own, stop in zip(ends, stops, strict=True)
        ]

    def _guesses(self, ordered: Frame, keys: Sequence[str], column: str) -> pl.Series:
        value = pl.col(column)
        guess, place = value.forward_fill(), pl.when(value.is_not_null()).then("x")
        if not self.hold:
            start, end = place.forward_fill(), place.backward_fill()
            part = pl.when(start == end).then(0.5).otherwise((pl.col("x") - start) / (end - start))
            guess += (value.backward_fill() - guess) * part
        grouped = ordered.with_columns(group=np.cumsum(starts_of_groups(ordered, keys)))
        return grouped.select(guess.over("group") if keys else guess).to_series().alias("")
