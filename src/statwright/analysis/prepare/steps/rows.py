"""Steps that choose and order rows."""

from dataclasses import KW_ONLY
from typing import Literal

import numpy as np
import polars as pl

from statwright.analysis.prepare.sheet import Sheet
from statwright.analysis.prepare.sql import Undefined, evaluated
from statwright.analysis.prepare.step import Names, Step, require
from statwright.table.groups import level_codes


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

    def apply(self, sheet: Sheet, learned: None) -> Sheet:
        keys = {str(place): _sortable(sheet[name]) for place, name in enumerate(self.by)}
        down = self.descending
        flags = [down if isinstance(down, bool) else name in down for name in self.by]
        order = pl.arg_sort_by(*keys, descending=flags, nulls_last=True, maintain_order=True)
        return sheet.take(pl.DataFrame(keys).select(order).to_series().to_numpy().astype(np.intp))


def _sortable(values: pl.Series) -> pl.Series:
    if values.dtype != pl.String:
        return values
    return pl.Series(level_codes(values)).set(values.is_null(), None)


class Deduplicate(Step[None]):
    """Keep one of the rows that agree in these columns, or in all. ``none`` keeps no such row."""

    columns: Names = ()
    _: KW_ONLY
    keep: Literal["first", "last", "none"] = "first"

    moves_rows = needs_cases = True

    def apply(self, sheet: Sheet, learned: None) -> Sheet:
        keys = sheet.only(self.columns or sheet.columns).frame()
        row = pl.struct(pl.all())
        kept = {
            "first": row.is_first_distinct(),
            "last": row.is_last_distinct(),
            "none": row.is_unique(),
        }[self.keep]
        if self.columns:
            # Two rows that lack their key are not thereby the same case.
            kept |= pl.all_horizontal(pl.all().is_null())
        # Sorting hashes is much quicker than comparing rows, which only those that share one need.
        hashes = keys.hash_rows()
        ordered = np.sort(hashes.to_numpy())
        shared = hashes.is_in(pl.Series(ordered[1:][ordered[1:] == ordered[:-1]]).implode())
        flags = ~shared.to_numpy()
        flags[~flags] = keys.filter(shared).select(kept).to_series().to_numpy()
        return sheet.keep(flags)
