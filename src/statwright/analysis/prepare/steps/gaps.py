"""Steps that drop and mark missing values."""

from collections.abc import Sequence
from dataclasses import KW_ONLY
from operator import add
from typing import Literal

import numpy as np

from statwright.analysis.prepare import cells
from statwright.analysis.prepare.sheet import Sheet
from statwright.analysis.prepare.sheets import Sheets
from statwright.analysis.prepare.step import (
    ColumnList,
    EachColumn,
    Step,
    require,
)
from statwright.numerics.arrays import Flags, Floats


class DropMissing(Step[Sequence[str]]):
    """Drop the rows, or the columns, in which ``any`` or ``all`` of these columns' cells are gaps.

    With ``over``, drop those in which more than that share are.
    """

    columns: ColumnList = ()
    _: KW_ONLY
    what: Literal["rows", "columns"] = "rows"
    how: Literal["any", "all"] = "any"
    over: float | None = None

    open_ended = True

    @property
    def moves_rows(self) -> bool:
        return self.what == "rows"

    def check(self) -> None:
        require(self.over is None or 0 <= self.over < 1, "over is a share from 0 to below 1.")
        require(self.over is None or self.how == "any", "it takes how or over, but not both.")

    @property
    def learns(self) -> bool:
        return not self.columns or self.what == "columns"

    def fit(self, sheets: Sheets) -> Sequence[str]:
        """The columns to look in, or those to drop."""
        names = self.columns or sheets.names()
        if self.what == "rows":
            return names

        def cases(sheet: Sheet) -> Floats:
            weights = np.ones(len(sheet)) if sheet.weights is None else sheet.weights
            gaps = (weights[sheet[name].is_null().to_numpy()].sum() for name in names)
            return np.array([*gaps, weights.sum()])

        counts = sheets.reduce(cases, add)
        shares = counts[:-1] / counts[-1]
        return [name for name, drop in zip(names, self._past(shares), strict=True) if drop]

    def apply(self, sheet: Sheet, learned: Sequence[str]) -> Sheet:
        if self.what == "columns":
            return sheet.without(name for name in learned if name in sheet.columns)
        gaps = np.zeros(len(sheet))
        for name in learned:
            gaps += sheet[name].is_null().to_numpy()
        return sheet.keep(~self._past(gaps / len(learned)))

    def _past(self, shares: Floats) -> Flags:
        return shares == 1 if self.how == "all" else shares > (self.over or 0)


class FlagMissing(EachColumn[None]):
    """Add NAME_missing, which is 1 in each gap. By default, for every column that has one."""

    open_ended = True

    def chosen(self, sheets: Sheets) -> list[str]:
        return list(self.columns) or list(filter(sheets.n_gaps, sheets.names()))

    def change(self, sheet: Sheet, name: str, learned: None) -> Sheet:
        return sheet.add([(f"{name}_missing", cells.indicator(sheet[name].is_null()))], after=name)
