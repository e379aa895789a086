"""The type that a whole column gets, where its pieces each chose one from their own cells.

Unlike kinds give way to text, and levels are pooled.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

import polars as pl

from statwright.analysis.prepare import cells
from statwright.analysis.prepare.sheet import Sheet
from statwright.core.budget import Budget
from statwright.table.column import Column

_BYTES_A_LEVEL = 100


@dataclass(frozen=True)
class ChosenType:
    """Where pieces ``varied`` in their levels, the column lists the ``n_shared`` first ones first.

    ``usual`` says that each piece had its levels in default order, and is None until that matters.
    ``n_levels`` goes on counting, roughly, once the levels themselves are too many to keep.
    """

    column: Column
    dtype: pl.DataType
    guessed: bool
    n_shared: int
    n_levels: int
    usual: bool | None = None
    varied: bool = False

    @classmethod
    def of(cls, sheet: Sheet, name: str) -> "ChosenType":
        column, dtype = sheet.column(name), sheet[name].dtype
        dtype = pl.Enum([]) if dtype == pl.Enum else dtype
        return cls(column, dtype, name in sheet.guessed, len(column.levels), len(column.levels))

    def merge(self, later: "ChosenType", budget: Budget) -> "ChosenType":
        if self == later:
            return self
        if self.dtype == later.dtype == pl.Enum([]):
            return self._pooled(later, budget)
        dtype = cells.common_type([self.dtype, later.dtype]) or pl.String()
        if dtype == pl.String and dtype not in (self.dtype, later.dtype):
            return self._as_text()
        return replace(
            later if later.dtype == dtype != self.dtype else self, dtype=dtype, varied=True
        )

    def _as_text(self) -> "ChosenType":
        return ChosenType(Column(self.column.name, "text"), pl.String(), False, 0, 0, varied=True)

    def _in_usual_order(self) -> bool:
        levels = list(self.column.levels)
        return cells.in_default_order(levels) == levels if self.usual is None else self.usual

    def _pooled(self, later: "ChosenType", budget: Budget) -> "ChosenType":
        if not (self.n_levels and later.n_levels):
            return replace(self if self.n_levels else later, varied=True)
        ours, theirs = self.column.levels, later.column.levels
        levels = tuple(dict.fromkeys(ours + theirs))
        count = max(len(levels), self.n_levels, later.n_levels)
        if self.guessed and count > cells.MOST_LEVELS:
            return self._as_text()
        if not self.guessed and count * _BYTES_A_LEVEL > budget.room:
            return replace(self, n_levels=count, usual=False, varied=True)
        pairs = zip(ours[: self.n_shared], theirs[: later.n_shared], strict=False)
        n_shared = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
        usual = self._in_usual_order() and later._in_usual_order()
        column = replace(self.column, levels=levels)
        return ChosenType(column, self.dtype, self.guessed, n_shared, count, usual, True)

    def settled(self, n_rows: int, earlier: Sequence[str], budget: Budget) -> "ChosenType | None":
        """What every piece must be brought to, if they are not so yet.

        ``earlier`` are the levels that the column had before the step.
        """
        if self.guessed and self.n_levels > cells.most_levels(n_rows):
            return self._as_text()
        if not self.varied or self.dtype != pl.Enum:
            return self if self.varied else None
        if self.n_levels > len(levels := self.column.levels):
            budget.afford(self.n_levels * _BYTES_A_LEVEL, f"the levels of {self.column.name}")
        shared, rest = levels[: self.n_shared], set(levels[self.n_shared :])
        if rest <= set(earlier):
            ordered = [*shared, *(level for level in earlier if level in rest)]
        elif self.usual:
            ordered = cells.in_default_order(levels)
        else:
            ordered = [*shared, *cells.in_default_order(rest)]
        return replace(
            self, column=replace(self.column, levels=tuple(ordered)), dtype=pl.Enum(ordered)
        )

    def imposed(self, sheet: Sheet) -> Sheet:
        name = self.column.name
        values = cells.as_text(sheet[name]) if self.dtype == pl.String else sheet[name]
        if self.dtype == pl.Enum:
            values = cells.recast(values, self.column.levels)
        return replace(
            sheet,
            columns={**sheet.columns, name: self.column},
            values={**sheet.values, name: values.cast(self.dtype)},
            guessed=sheet.guessed - {name},
        )
