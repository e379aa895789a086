"""The step that fills missing values."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Annotated, Any, Literal
from zlib import crc32

import numpy as np
import polars as pl

from statwright.analysis.prepare import cells
from statwright.analysis.prepare.facts import TableFacts
from statwright.analysis.prepare.fills import DonorDeck, NearestDonors, Regression, TypicalValues
from statwright.analysis.prepare.notes import Note
from statwright.analysis.prepare.schema import Cell
from statwright.analysis.prepare.series_fills import SeriesFill
from statwright.analysis.prepare.sheet import Sheet, shown
from statwright.analysis.prepare.sheets import Sheets
from statwright.analysis.prepare.step import (
    ColumnList,
    EachColumn,
    Spread,
    methods,
    require,
)
from statwright.core import words
from statwright.core.findings import Finding
from statwright.core.options import ColumnName, LevelName
from statwright.core.spelling import option
from statwright.numerics.arrays import DEFAULT_SEED, Flags
from statwright.numerics.selection import uniforms

_OF_SERIES = ("interpolate", "previous")


@dataclass(frozen=True)
class Filler:
    """What was learned for one column: at most one of these, by the method."""

    typical: TypicalValues | None = None
    deck: DonorDeck | None = None
    regression: Regression | None = None
    neighbours: NearestDonors | None = None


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
    value: Annotated[Cell | None, LevelName()] = None
    by: ColumnList = ()
    using: ColumnList = ()
    along: Annotated[str | None, ColumnName()] = None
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

    @property
    def learns_from_cells(self) -> bool:
        return self.method not in ("constant", *_OF_SERIES)

    def chosen(self, sheets: Sheets) -> list[str]:
        if self.columns or self.method not in ("mode", "random", "hotdeck", "previous"):
            return super().chosen(sheets)
        return sheets.filled("number", "category", "ordinal")

    def fit(self, sheets: Sheets) -> Mapping[str, Filler]:
        names = self.chosen(sheets)
        if not self.learns_from_cells or not names:
            return dict.fromkeys(names, Filler())
        cases = sheets.cases()
        for name in names:
            require(cases.has_values(name), f"{name} has no values to learn from.")
        if self.method == "mean" or self.method == "median" or self.method == "mode":
            each = TypicalValues.each_of(cases, names, self.method, self.by)
            return {name: Filler(typical) for name, typical in zip(names, each, strict=True)}
        return super().fit(cases)

    def learn(self, facts: TableFacts, name: str) -> Filler:
        if self.method in ("random", "hotdeck"):
            together = facts.among if self.method == "hotdeck" else [name]
            return Filler(deck=DonorDeck.of(facts, name, together, self.by))
        if self.method == "knn":
            return Filler(neighbours=NearestDonors.of(facts, name, self.using))
        return Filler(regression=Regression.of(facts, name, self.using, em=self.method == "em"))

    def by_piece(self, sheets: Sheets) -> bool:
        return self.method not in _OF_SERIES

    def spread(self, sheets: Sheets, learned: Mapping[str, Filler]) -> Spread:
        names = list(filter(sheets.n_gaps, learned))
        if not names:
            return Spread(sheets.parts.map(lambda sheet: (sheet, sheet)))

        def filled(before: Sheet, fills: pl.DataFrame) -> tuple[Sheet, Sheet]:
            after, none = before, np.zeros(len(before), dtype=np.bool_)
            for at, name in enumerate(names):
                after = self._filled(after, name, fills[str(at)], none)
            return before, after

        series = SeriesFill(names, self.along, self.by, hold=self.method == "previous")
        return Spread(sheets.parts.map_beside(filled, series.fills(sheets)))

    def apply(self, sheet: Sheet, learned: Mapping[str, Filler]) -> Sheet:
        """Each column is filled from what was observed, and never from another's fills."""
        observed = sheet
        for name, filler in learned.items():
            if (donors := filler.deck or filler.neighbours) and donors.sampled:
                sheet = sheet.noting(donors.sampled.finding(name, "the donors are"))
            if observed[name].has_nulls():
                sheet = self._filled(sheet, name, *self._fills(observed, name, filler))
            else:
                none = np.zeros(len(sheet), dtype=np.bool_)
                sheet = _reported(sheet, name, none, none, self.method)
        return sheet

    def _filled(self, sheet: Sheet, name: str, fills: pl.Series, fell_back: Flags) -> Sheet:
        values = sheet[name]
        if values.dtype.is_integer() and fills.dtype.is_float():
            # The rounding in a mean or a fit must not decide whether the column stays whole.
            near = ((fills - fills.round()).abs() < 1e-9).fill_null(False)
            fills = cells.whole_if_exact(fills.round().zip_with(near, fills))
        sheet = sheet.rewrite(name, cells.filled(values, fills))
        return _reported(sheet, name, values.is_null().to_numpy(), fell_back, self.method)

    def figures(self, learned: Filler) -> Mapping[str, Any]:
        return {self.method: learned.typical.values[-1]} if learned.typical and not self.by else {}

    def _fills(self, sheet: Sheet, name: str, filler: Filler) -> tuple[pl.Series, Flags]:
        """A value for every row or one for all, and the rows that got one meant for any row."""
        gaps = sheet[name].is_null().to_numpy()
        at, fell_back = np.flatnonzero(gaps), np.zeros(len(sheet), dtype=np.bool_)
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
            draws = uniforms([self.seed, stream], sheet.first, len(sheet))[at]
            fills, fell_back[at] = filler.deck.fills(rows, name, self.by, draws)
        elif filler.regression:
            fills, fell_back[at] = filler.regression.fills(rows)
        else:
            assert filler.neighbours is not None
            fills, fell_back[at] = filler.neighbours.fills(rows, name, self.k)
        return fills.gather(np.maximum(np.cumsum(gaps) - 1, 0)), fell_back

    def _constant(self, sheet: Sheet, name: str, value: Cell) -> pl.Series:
        fill, column = cells.like([value], sheet[name]), sheet.column(name)
        typed = cells.has_values(sheet[name]) or column.levels or column.type == "date"
        if not typed and not isinstance(value, str):
            return pl.Series([value])
        require(not fill.has_nulls(), f"{name} is {column.kind}, and {shown(value)} is not.")
        ranked = column.type != "ordinal" or fill[0] in column.levels
        require(ranked, f"{name} is an ordinal, and {shown(value)} is none of its levels.")
        return fill


def _reported(sheet: Sheet, name: str, gaps: Flags, fell_back: Flags, method: str) -> Sheet:
    left = sheet[name].is_null().to_numpy()
    message = f"{name} is still missing, for want of a value to start or end from."
    sheet = sheet.noting(Finding("still_missing", "note", message, (name,)), left)
    message = f"{name} had no group or predictor to go by, and was filled from all fitted rows."
    sheet = sheet.noting(Finding("filled_from_all", "note", message, (name,)), fell_back)
    done, weights = gaps & ~left, sheet.weights
    count = int(np.count_nonzero(done) if weights is None else weights[done].sum())
    return sheet.noting(Note(partial(_single_fills, name, method), count))


def _single_fills(name: str, method: str, count: int) -> Finding | None:
    message = (
        f"{words.counted(count, 'gap')} in {name} got a single fill ({method}). That understates "
        "uncertainty, as later analyses take such values for observed ones. For intervals that "
        f"allow for the gaps, leave them and use {option('missing', 'impute', of='regress')}."
    )
    return Finding("single_imputation", "caution", message, (name,), count) if count else None
