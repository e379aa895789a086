"""Steps that choose and order rows."""

from dataclasses import KW_ONLY
from operator import add
from typing import Literal

import numpy as np
import polars as pl

from statwright.analysis.prepare.frames import Frames, delivered
from statwright.analysis.prepare.matching import by_hash
from statwright.analysis.prepare.ordering import arranged, order_of
from statwright.analysis.prepare.sheet import Sheet
from statwright.analysis.prepare.sheets import Sheets
from statwright.analysis.prepare.sql import Undefined, evaluated
from statwright.analysis.prepare.step import Names, Spread, Step, require
from statwright.engine.hashing import share_a_hash
from statwright.engine.parts import Parts
from statwright.numerics.arrays import Flags

_ROW = pl.struct(pl.all())
_KEPT = {
    "first": _ROW.is_first_distinct(),
    "last": _ROW.is_last_distinct(),
    "none": _ROW.is_unique(),
}


class Filter(Step[None]):
    """Keep the rows in which a SQL condition holds."""

    where: str
    _: KW_ONLY
    undefined: Undefined = "refuse"

    moves_rows = True

    def apply(self, sheet: Sheet, learned: None) -> Sheet:
        sheet, holds = evaluated(sheet, self.where, self.undefined)
        require(holds.dtype == pl.Boolean, "where must be a condition, such as age >= 18.")
        message = "a missing value leaves the condition undecided. Such rows are dropped."
        sheet = sheet.noting("rows_dropped", "note", (), holds.is_null().to_numpy(), message)
        return sheet.keep(holds.fill_null(False).to_numpy())


class Sort(Step[None]):
    """Order the rows. Ties keep their order, and gaps come last.

    ``descending`` is true, or lists the columns of ``by`` that run from high to low.
    """

    by: Names
    _: KW_ONLY
    descending: bool | Names = False

    moves_rows = True

    def check(self) -> None:
        known = isinstance(self.descending, bool) or set(self.descending) <= set(self.by)
        require(known, "descending names a column that is not in by.")

    @property
    def _descending(self) -> list[bool]:
        down = self.descending
        return [down if isinstance(down, bool) else name in down for name in self.by]

    def by_piece(self, sheets: Sheets) -> bool:
        return sheets.in_memory

    def apply(self, sheet: Sheet, learned: None) -> Sheet:
        return sheet.take(order_of([sheet[name] for name in self.by], self._descending))

    def spread(self, sheets: Sheets, learned: None) -> Spread:
        def framed(sheet: Sheet) -> pl.DataFrame:
            return sheet.frame().with_columns(row=sheet.rows, at=sheet.positions)

        def n_moved(first: int, frame: pl.DataFrame) -> int:
            return int(np.count_nonzero(frame["at"].to_numpy() != first + np.arange(len(frame))))

        blank = sheets.blank
        keys = [str(list(blank.columns).index(blank.column(name).name)) for name in self.by]
        rows = Frames(sheets.parts.map(framed), sheets.outline.sizes, framed(blank))
        rows = Frames.stored(arranged(rows, [*keys, "at"], self._descending))
        pieces = rows.parts.map(lambda frame: blank.holding(frame, frame["row"].to_numpy()))
        return Spread(pieces.map(lambda sheet: (sheet, sheet)), rows.placed(n_moved).reduce(add))


class Deduplicate(Step[None]):
    """Keep one of the rows that agree in these columns, or in all. ``none`` keeps no such row."""

    columns: Names = ()
    _: KW_ONLY
    keep: Literal["first", "last", "none"] = "first"

    moves_rows = needs_cases = True

    def by_piece(self, sheets: Sheets) -> bool:
        return sheets.in_memory

    def apply(self, sheet: Sheet, learned: None) -> Sheet:
        return self._keeping(sheet, _kept(self._keys(sheet), _KEPT[self.keep]))

    def spread(self, sheets: Sheets, learned: None) -> Spread:
        flags = kept_in_parts(sheets, self.columns or list(sheets.columns), self.keep)
        return Spread(sheets.parts.beside(flags).map(lambda both: (both[0], self._keeping(*both))))

    def _keys(self, sheet: Sheet) -> pl.DataFrame:
        return sheet.only(self.columns or sheet.columns).frame()

    def _keeping(self, sheet: Sheet, flags: Flags) -> Sheet:
        if self.columns and all(sheet[name].has_nulls() for name in self.columns):
            # Two rows that lack their key are not thereby the same case.
            keyless = self._keys(sheet).select(pl.all_horizontal(pl.all().is_null())).to_series()
            flags = flags | keyless.to_numpy()
        return sheet.keep(flags)


def _kept(keys: pl.DataFrame, rule: pl.Expr) -> Flags:
    shared = share_a_hash(keys)
    flags = ~shared.to_numpy()
    flags[~flags] = keys.filter(shared).select(rule).to_series().to_numpy()
    return flags


def kept_in_parts(sheets: Sheets, names: Names, keep: str) -> Parts[Flags]:
    """For each piece, which of its rows are the first, the last or the only with their keys."""

    def candidates(sheet: Sheet) -> pl.DataFrame:
        keys = sheet.only(names).frame()
        outer = _kept(keys, _KEPT["first"] | _KEPT["last"])
        return keys.with_columns(at=sheet.positions).filter(outer)

    def survivors(frame: pl.DataFrame) -> pl.DataFrame:
        return frame.select("at").filter(_kept(frame.drop("at"), _KEPT[keep]))

    keys, sizes = candidates(sheets.blank).columns[:-1], sheets.outline.sizes
    count = 1 + len(sheets) // sheets.budget.rows(len(keys))
    found = delivered(
        by_hash(sheets.parts.map(candidates), keys, count).map(survivors), sheets.starts
    )
    return found.map_numbered(
        lambda at, f: np.bincount(f["at"].to_numpy(), minlength=sizes[at]) > 0
    )
