"""Steps that choose and order rows."""

from dataclasses import KW_ONLY
from operator import add
from typing import Annotated

import numpy as np
import polars as pl

from statwright.analysis.prepare.sheet import Sheet
from statwright.analysis.prepare.sheets import Sheets
from statwright.analysis.prepare.sql import Undefined, evaluated
from statwright.analysis.prepare.step import (
    Across,
    ColumnList,
    Names,
    Spread,
    Step,
    require,
)
from statwright.core.findings import Finding
from statwright.core.options import FormulaText
from statwright.engine.frames import Frames
from statwright.engine.hashing import Keep, kept_rows
from statwright.engine.sorting import arranged
from statwright.numerics.arrays import Flags


class Filter(Step[None]):
    """Keep the rows in which a SQL condition holds."""

    where: Annotated[str, FormulaText()]
    _: KW_ONLY
    undefined: Annotated[
        Undefined, "What a division by zero or an overflow does: stop the step, or leave a gap."
    ] = "refuse"

    moves_rows = True

    def apply(self, sheet: Sheet, learned: None) -> Sheet:
        sheet, holds = evaluated(sheet, self.where, self.undefined)
        require(holds.dtype == pl.Boolean, "where must be a condition, such as age >= 18.")
        message = "a missing value leaves the condition undecided. Such rows are dropped."
        sheet = sheet.noting(Finding("rows_dropped", "note", message), holds.is_null().to_numpy())
        return sheet.keep(holds.fill_null(False).to_numpy())


class Sort(Across[None]):
    """Order the rows. Ties keep their order, and gaps come last.

    ``descending`` is true, or lists the columns of ``by`` that run from high to low.
    """

    by: ColumnList
    _: KW_ONLY
    descending: bool | Names = False

    moves_rows = True

    def check(self) -> None:
        known = isinstance(self.descending, bool) or set(self.descending) <= set(self.by)
        require(known, "descending names a column that is not in by.")

    def spread(self, sheets: Sheets, learned: None) -> Spread:
        def n_moved(first: int, frame: pl.DataFrame) -> int:
            return int(np.count_nonzero(frame["at"].to_numpy() != first + np.arange(len(frame))))

        blank, down = sheets.blank, self.descending
        keys = [str(list(blank.columns).index(blank.column(name).name)) for name in self.by]
        flags = [down if isinstance(down, bool) else name in down for name in self.by]
        rows = sheets.frames(lambda sheet: sheet.frame().with_columns(row=sheet.rows))
        rows = Frames.stored(arranged(rows.numbered("at"), keys, flags, split=True))
        pieces = rows.parts.map(lambda frame: blank.holding(frame, frame["row"].to_numpy()))
        return Spread(pieces.map(lambda sheet: (sheet, sheet)), rows.placed(n_moved).reduce(add))


class Deduplicate(Across[None]):
    """Keep one of the rows that agree in these columns, or in all. ``none`` keeps no such row."""

    columns: Annotated[ColumnList, "By default, rows must agree in all columns."] = ()
    _: KW_ONLY
    keep: Keep = "first"

    moves_rows = needs_cases = True

    def spread(self, sheets: Sheets, learned: None) -> Spread:
        flags = kept_rows(sheets.frames(self._keys), self.keep)
        return Spread(sheets.parts.map_beside(lambda s, kept: (s, self._keeping(s, kept)), flags))

    def _keys(self, sheet: Sheet) -> pl.DataFrame:
        return sheet.only(self.columns or sheet.columns).frame()

    def _keeping(self, sheet: Sheet, flags: Flags) -> Sheet:
        if self.columns and all(sheet[name].has_nulls() for name in self.columns):
            # Two rows that lack their key are not thereby the same case.
            keyless = self._keys(sheet).select(pl.all_horizontal(pl.all().is_null())).to_series()
            flags = flags | keyless.to_numpy()
        return sheet.keep(flags)
