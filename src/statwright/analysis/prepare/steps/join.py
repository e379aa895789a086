"""Joining another table by keys."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, replace
from functools import partial
from typing import Annotated, Literal

import numpy as np
import polars as pl

from statwright.analysis.prepare import cells
from statwright.analysis.prepare.notes import Note
from statwright.analysis.prepare.sheet import MOST_ROWS, Sheet
from statwright.analysis.prepare.sheets import Sheets
from statwright.analysis.prepare.step import Across, ColumnList, Names, Spread, require
from statwright.analysis.prepare.steps.combine import columns_of, opened, side_by_side
from statwright.core import words
from statwright.core.findings import Finding, Measured
from statwright.core.options import FilePath
from statwright.engine.frames import afford, delivered
from statwright.engine.joining import Matches, Meeting
from statwright.engine.parts import Parts, chained
from statwright.engine.series import numbered_frame
from statwright.numerics.arrays import Ints


def _multiplied(keys: Names, title: str, n_made: int) -> Finding:
    message = (
        f"{words.listing(keys)} matches several rows of {title}, so {n_made:,} rows stand in their "
        "place. Deduplicate that file if each case should count once."
    )
    return Finding("multiplied_rows", "caution", message, tuple(keys), evidence=Measured(n_made))


class Join(Across[None]):
    """Add the columns of another file, in the rows that match. A missing key matches nothing.

    ``to`` gives the other file's names for the keys, where they differ.
    """

    file: Annotated[str | object, FilePath()]
    _: KW_ONLY
    on: Annotated[ColumnList, "The columns that say which rows match."]
    to: Annotated[Names, "Their names in the other file, if those differ."] = ()
    how: Annotated[
        Literal["left", "inner", "right", "full", "semi", "anti"],
        "Left keeps all of this table's rows, inner the matched ones, and full both tables'.",
    ] = "left"
    multiple: Annotated[
        Literal["keep", "refuse"], "Whether a row may match several, and so be repeated."
    ] = "keep"
    suffix: Annotated[str, "The ending of a column whose name is taken."] = "_right"
    sheet: str | None = None

    @property
    def moves_rows(self) -> bool:
        return self.how != "left" or self.multiple == "keep"

    def check(self) -> None:
        require(len(self.to) in (0, len(self.on)), "to needs as many columns as on.")

    def spread(self, sheets: Sheets, learned: None) -> Spread:
        file = opened(sheets, self.file, self.sheet)
        for name in self.on:
            sheets.column(name)
        columns_of(file.sheets.blank, self.to or self.on, file.title)
        ours, theirs = side_by_side(sheets, file.sheets)
        title, found, last_row = file.title, file.notes, sheets.last_row()
        step = self.without_tables()
        if ours.in_memory:
            pairs, n_unused = ours.parts.beside(theirs.parts), None
        else:
            pairs, n_unused = self._in_parts(ours, theirs)

        def joined(pair: tuple[Sheet, ...]) -> tuple[Sheet, Sheet]:
            sheet, other = replace(pair[0], notes=found), pair[1]
            return sheet, step._joined(sheet, other, title, n_unused, last_row + other.first)

        return Spread(pairs.map(joined))

    def _in_parts(self, ours: Sheets, theirs: Sheets) -> tuple[Parts[tuple[Sheet, ...]], int]:
        """Each piece with the rows that match its own, then any unmatched ones that are to stay."""
        keys, blank, filtering = self.to or self.on, ours.blank, self.how in ("semi", "anti")
        kept = theirs.blank.only(keys) if filtering else theirs.blank
        dtypes = [
            _common(blank[a].dtype, kept[b].dtype) for a, b in zip(self.on, keys, strict=True)
        ]

        def offered(sheet: Sheet) -> pl.DataFrame:
            own = _comparable(keys, dtypes, sheet).with_columns(at=sheet.positions)
            # A key with a gap gets a value of its own, so that it matches none and crowds no part.
            apart = pl.when(pl.any_horizontal(pl.all().is_null())).then(pl.col("at") + 1)
            own = own.with_columns(apart=apart.otherwise(0))
            frame = sheet.only(kept.columns).frame().hstack(own).with_columns(row=sheet.rows)
            return frame.unique(own.drop("at").columns) if filtering else frame

        def restored(frame: pl.DataFrame) -> Sheet:
            frame = frame.sort("at")
            return kept.holding(frame, frame["row"].to_numpy())

        rows = theirs.frames(offered)
        asked = partial(_comparable, self.on, dtypes)
        meeting = Meeting.of(ours.parts.map(asked), len(ours), rows, asked(blank).columns)
        made, n_unused = meeting.counts()
        width, sizes = len(blank.columns) + len(kept.columns), np.array(ours.sizes)
        if not filtering:
            _require_room(int(made.sum()), max(len(ours), len(theirs)))
        growth = np.max(made / np.maximum(sizes, 1))
        if not filtering and made.max() > 2 * (most := ours.budget.rows(width)):
            ours = ours.split(max(int(most / growth), 1))
            meeting = Meeting.of(ours.parts.map(asked), len(ours), rows, meeting.keys)
            afford(ours.budget, meeting.counts()[0].max() * width, "all the matches of a few rows")
        pairs = ours.parts.beside(meeting.answers().map(restored))
        if self.how in ("right", "full") and n_unused:
            unused = Sheets.of(delivered(meeting.unused(), theirs.starts).map(restored))
            pairs = chained(pairs, unused.parts.map(lambda other: (blank, other)))
        return pairs, n_unused

    def _joined(
        self, sheet: Sheet, other: Sheet, title: str, n_unused: int | None, last_row: int
    ) -> Sheet:
        keys = self.to or self.on
        pairs = [cells.together(sheet[a], other[b]) for a, b in zip(self.on, keys, strict=True)]
        found = Matches(*map(numbered_frame, zip(*pairs, strict=True)))
        if self.how in ("semi", "anti"):
            return sheet.keep((found.counts > 0) == (self.how == "semi"))
        n_unused = len(found.unused) if n_unused is None else n_unused
        sheet = self._reported(sheet, found.counts, n_unused, title)
        matched = self.how in ("inner", "right")
        _require_room(int(np.maximum(found.counts, not matched).sum()), len(sheet))
        left, right = found.pairs("inner" if matched else "left")
        if self.how in ("right", "full"):
            left, right = (
                np.append(left, np.full_like(found.unused, -1)),
                np.append(right, found.unused),
            )
        joined = (
            sheet if np.array_equal(left, np.arange(len(sheet))) else sheet.take(left, last_row)
        )
        other = other.take(right)
        for name, key in zip(self.on, keys, strict=True) if (left < 0).any() else ():
            joined = joined.rewrite(name, cells.filled(joined[name], other[key]))
        for name in other.without(keys).columns:
            joined = joined.copied(name + self.suffix * (name in sheet.columns), other, name)
        return joined

    def _reported(self, sheet: Sheet, matches: Ints, n_unused: int, title: str) -> Sheet:
        if self.multiple == "refuse":
            sheet.refuse(self.on[0], matches > 1, f"which matches several rows of {title}.")
        fate = "are kept, with gaps" if self.how in ("left", "full") else "are dropped"
        message = f"{words.listing(self.on)} matches no row of {title}. Such rows {fate}."
        sheet = sheet.noting(
            Finding("unmatched_rows", "caution", message, tuple(self.on)), matches == 0
        )
        n_made = int(matches[matches > 1].sum())
        sheet = sheet.noting(Note(partial(_multiplied, self.on, title), n_made), matches > 1)
        if not n_unused:
            return sheet
        fate = "added" if self.how in ("right", "full") else "left out"
        message = f"{words.counted(n_unused, 'row')} of {title} had no match here: {fate}."
        return sheet.noting(Finding("unused_rows", "note", message, tuple(self.on), n_unused))


def _require_room(n_made: int, n_given: int) -> None:
    message = f"the keys repeat so often that it would make {n_made:,} rows."
    require(n_made <= max(MOST_ROWS, n_given), message)


def _common(ours: pl.DataType, theirs: pl.DataType) -> pl.DataType:
    """The type in which two keys are equal if they are so to ``cells.together``."""
    dtype = cells.common_type([ours, theirs])
    return pl.String() if dtype is None or dtype == pl.Enum else dtype


def _comparable(names: Names, dtypes: Sequence[pl.DataType], sheet: Sheet) -> pl.DataFrame:
    keys = {
        f"key{place}": cells.as_text(sheet[name]) if dtype == pl.String else sheet[name].cast(dtype)
        for place, (name, dtype) in enumerate(zip(names, dtypes, strict=True))
    }
    return pl.DataFrame({**keys, "apart": np.zeros(len(sheet), np.int64)})
