"""Steps that drop, mark and fill missing values."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal
from zlib import crc32

import numpy as np
import polars as pl

from statwright.analysis.prepare import cells
from statwright.analysis.prepare.fills import Deck, Neighbours, Regression, Typical, interpolated
from statwright.analysis.prepare.shapes import Cell
from statwright.analysis.prepare.sheet import Sheet, shown
from statwright.analysis.prepare.step import EachColumn, Names, Step, methods, require
from statwright.core import words
from statwright.core.findings import Finding
from statwright.numerics.arrays import DEFAULT_SEED, Flags, Floats


class DropMissing(Step[Sequence[str]]):
    """Drop the rows, or the columns, in which ``any`` or ``all`` of these columns' cells are gaps.

    With ``over``, drop those in which more than that share are.
    """

    columns: Names = ()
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

    def fit(self, sheet: Sheet) -> Sequence[str]:
        """The columns to look in, or those to drop."""
        names = self.columns or sheet.names()
        if self.what == "rows":
            return names
        gaps = (sheet[name].is_null().to_numpy() for name in names)
        shares = np.array([np.average(gap, weights=sheet.weights) for gap in gaps])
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

    def chosen(self, sheet: Sheet) -> list[str]:
        return list(self.columns) or [name for name in sheet.names() if sheet[name].has_nulls()]

    def change(self, sheet: Sheet, name: str, learned: None) -> Sheet:
        return sheet.add([(f"{name}_missing", cells.indicator(sheet[name].is_null()))], after=name)


@dataclass(frozen=True)
class Filler:
    """What was learned for one column: at most one of these, by the method."""

    typical: Typical | None = None
    deck: Deck | None = None
    regression: Regression | None = None
    neighbours: Neighbours | None = None


class Impute(EachColumn[Filler]):
    """Fill each gap with a single value, within the groups of ``by`` if it is given.

    ``using`` names the predictors, by default the other number columns. ``along`` names the
    time of a series, by default the order of the rows.
    """

    _: KW_ONLY
    method: Literal[
        "constant", "mean", "median", "mode", "random", "hotdeck",
        "interpolate", "previous", "regression", "knn", "em",
    ]  # fmt: skip
    value: Cell | None = None
    by: Names = ()
    using: Names = ()
    along: str | None = None
    k: int = 5
    seed: int = DEFAULT_SEED

    goes_with = methods(
        value="constant",
        by="mean median mode random hotdeck interpolate previous",
        using="regression knn em",
        along="interpolate previous",
        k="knn",
        seed="random hotdeck",
    )

    @property
    def needs_cases(self) -> bool:
        return self.method in ("random", "hotdeck")

    def check(self) -> None:
        require(self.method != "constant" or self.value is not None, "it needs the option value.")
        require(self.k > 0, "k must be 1 or more.")
        require(self.seed >= 0, "seed must be 0 or more.")

    def chosen(self, sheet: Sheet) -> list[str]:
        if self.columns or self.method not in ("mode", "random", "hotdeck", "previous"):
            return super().chosen(sheet)
        return sheet.filled("number", "category", "ordinal")

    def learn(self, sheet: Sheet, name: str) -> Filler:
        if self.method in ("constant", "interpolate", "previous"):
            return Filler()
        require(sheet[name].null_count() < len(sheet), f"{name} has no values to learn from.")
        sheet = sheet.cases()
        match self.method:
            case "random" | "hotdeck":
                together = self.chosen(sheet) if self.method == "hotdeck" else [name]
                return Filler(deck=Deck.of(sheet, name, together, self.by))
            case "regression" | "em":
                fit = Regression.of(sheet, name, self.using, em=self.method == "em")
                return Filler(regression=fit)
            case "knn":
                return Filler(neighbours=Neighbours.of(sheet, name, self.using))
        return Filler(typical=Typical.of(sheet, name, self.method, self.by))

    def apply(self, sheet: Sheet, learned: Mapping[str, Filler]) -> Sheet:
        """Each column is filled from what was observed, and never from another's fills."""
        observed = sheet
        for name, filler in learned.items():
            values, gaps = observed[name], observed[name].is_null().to_numpy()
            if gaps.any():
                fills, fell_back = self._fills(observed, name, filler, gaps)
                if values.dtype.is_integer() and fills.dtype.is_float():
                    fills = cells.whole_if_exact(fills)
                sheet = sheet.rewrite(name, cells.filled(values, fills))
                sheet = _reported(sheet, name, gaps, fell_back, self.method)
        return sheet

    def figures(self, learned: Filler) -> Mapping[str, Any]:
        return {self.method: learned.typical.values[-1]} if learned.typical and not self.by else {}

    def _fills(
        self, sheet: Sheet, name: str, filler: Filler, gaps: Flags
    ) -> tuple[pl.Series, Flags]:
        """A value for every row or one for all, and the rows that got one meant for any row."""
        at, fell_back = np.flatnonzero(gaps), np.zeros(len(sheet), dtype=np.bool_)
        if self.method in ("interpolate", "previous"):
            hold = self.method == "previous"
            return interpolated(sheet, name, self.along, self.by, hold=hold), fell_back
        if self.value is not None:
            return self._constant(sheet, name, self.value), fell_back
        if filler.typical and not self.by:
            return cells.like(filler.typical.values, sheet[name]), fell_back
        rows = sheet.keep(gaps)
        if filler.typical:
            fills, fell_back[at] = filler.typical.fills(rows, name, self.by)
        elif filler.deck:
            # With the same draws in every column, a row takes all that it lacks from one donor.
            stream = crc32(name.encode()) if self.method == "random" else 0
            draws = np.random.default_rng([self.seed, stream]).random(len(sheet))[at]
            fills, fell_back[at] = filler.deck.fills(rows, name, self.by, draws)
        elif filler.regression:
            fills, fell_back[at] = filler.regression.fills(rows)
        else:
            assert filler.neighbours is not None
            fills, fell_back[at] = filler.neighbours.fills(rows, name, self.k)
        return fills.gather(np.maximum(np.cumsum(gaps) - 1, 0)), fell_back

    def _constant(self, sheet: Sheet, name: str, value: Cell) -> pl.Series:
        if sheet[name].null_count() == len(sheet) and not isinstance(value, str):
            return pl.Series([value])
        fill, column = cells.like([value], sheet[name]), sheet.column(name)
        require(not fill.has_nulls(), f"{name} is {column.kind}, and {shown(value)} is not.")
        ranked = column.type != "ordinal" or fill[0] in column.levels
        require(ranked, f"{name} is an ordinal, and {shown(value)} is none of its levels.")
        return fill


def _reported(sheet: Sheet, name: str, gaps: Flags, fell_back: Flags, method: str) -> Sheet:
    left = sheet[name].is_null().to_numpy()
    message = f"{name} is still missing, for want of a value to start or end from."
    sheet = sheet.noting("still_missing", "note", [name], left, message)
    message = f"{name} had no group or predictor to go by, and was filled from all fitted rows."
    sheet = sheet.noting("filled_from_all", "note", [name], fell_back, message)
    done, weights = gaps & ~left, sheet.weights
    if not (count := int(np.count_nonzero(done) if weights is None else weights[done].sum())):
        return sheet
    message = (
        f"{words.counted(count, 'gap')} in {name} got a single fill ({method}). That understates "
        "uncertainty, as later analyses take such values for observed ones. For intervals that "
        "allow for the gaps, leave them and use regress --missing impute."
    )
    return sheet.finding(Finding("single_imputation", "caution", message, (name,), count))
