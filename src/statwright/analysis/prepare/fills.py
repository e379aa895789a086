"""What each way of filling gaps learns, and the values that it then gives."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from statwright.analysis.prepare import cells
from statwright.analysis.prepare.facts import FittingSample, TableFacts
from statwright.analysis.prepare.grouping import Statistic, grouped
from statwright.analysis.prepare.schema import Cell
from statwright.analysis.prepare.sheet import Sheet
from statwright.analysis.prepare.sheets import Sheets
from statwright.analysis.prepare.step import Names, require
from statwright.core.errors import StatwrightError
from statwright.engine.series import to_array
from statwright.numerics import incomplete
from statwright.numerics.arrays import Flags, Floats, Ints
from statwright.numerics.filling import Scatter, conditional_means, neighbours
from statwright.numerics.quantiles import median
from statwright.table.groups import first_rows

Cells = Sequence[Cell | None]
Key = Sequence[str | None]


def _stored(values: pl.Series) -> Cells:
    return (values if values.dtype.is_numeric() else cells.as_text(values)).to_list()


def _keys(sheet: Sheet, by: Names) -> tuple[Ints, list[Key]]:
    """Each row's group, and each group's labels."""
    groups = sheet.groups(by)
    firsts = first_rows(groups)
    labels = [cells.as_text(sheet[name].gather(firsts)).to_list() for name in by]
    return groups, list(zip(*labels, strict=True)) if by else [()]


def _places(sheet: Sheet, by: Names, known: Sequence[Key]) -> Ints:
    """Each row's place among the known groups, or -1."""
    groups, keys = _keys(sheet, by)
    places = {tuple(key): place for place, key in enumerate(known)}
    return np.array([places.get(tuple(key), -1) for key in keys], dtype=np.intp)[groups]


@dataclass(frozen=True)
class TypicalValues:
    """A statistic in each group that has a value, followed by that of all rows."""

    groups: Sequence[Key]
    values: Cells

    @classmethod
    def each_of(cls, sheets: Sheets, names: Names, statistic: Statistic, by: Names) -> list[Self]:
        overall = _overall(sheets, names, statistic)
        if not by:
            return [cls((), one) for one in overall]
        wanted = [(name, statistic) for name in names]
        groups = grouped(sheets, by, wanted).gathered(f"a {statistic} for every group")
        found = []
        for at, last in enumerate(overall):
            own = groups.drop_nulls(str(at))
            labels = (cells.as_text(keys).to_list() for keys in own.get_columns()[: len(by)])
            found.append(cls(list(zip(*labels, strict=True)), [*_stored(own[str(at)]), *last]))
        return found

    def fills(self, gaps: Sheet, name: str, by: Names) -> tuple[pl.Series, Flags]:
        """A value for each of these rows, and which of them fell back on all rows."""
        places = _places(gaps, by, self.groups)
        return cells.like(self.values, gaps[name]).gather(places), (places < 0) & bool(by)


def _overall(sheets: Sheets, names: Names, statistic: Statistic) -> list[Cells]:
    numbers = all(sheets.column(name).type == "number" for name in names)
    if statistic == "median" and numbers and not sheets.in_memory:
        # Number columns can share one sort.
        facts = TableFacts(sheets, names)
        return [[median(facts.tally(name))] for name in names]
    found = grouped(sheets, (), [(name, statistic) for name in names]).gathered("one row")
    return [_stored(found[str(at)]) for at in range(len(names))]


@dataclass(frozen=True)
class DonorDeck:
    """A column's cells in the donor rows, which lie in order of group. ``sizes`` counts them."""

    groups: Sequence[Key]
    sizes: Sequence[int]
    donors: Cells
    sampled: FittingSample | None = None

    @classmethod
    def of(cls, facts: TableFacts, name: str, whole_in: Names, by: Names) -> Self:
        """The donors have all of ``whole_in``, so those columns' decks lie in the same order."""
        sheet, sampled = facts.donors(whole_in, by)
        require(len(sheet) > 0, "no row has all of the columns, so none can be a donor.")
        groups, keys = _keys(sheet, by)
        donors = sheet[name].gather(np.argsort(groups, kind="stable"))
        return cls(keys, np.bincount(groups).tolist(), _stored(donors), sampled)

    def fills(self, gaps: Sheet, name: str, by: Names, draws: Floats) -> tuple[pl.Series, Flags]:
        places = _places(gaps, by, self.groups)
        sizes = np.array([*self.sizes, len(self.donors)])
        starts = np.append(np.cumsum(self.sizes) - self.sizes, 0)
        chosen = starts[places] + (draws * sizes[places]).astype(np.intp)
        return cells.like([self.donors[i] for i in chosen.tolist()], gaps[name]), places < 0


@dataclass(frozen=True)
class Predictor:
    """A standardised number column, or with ``level`` a 0/1 for one level of a category."""

    column: str
    level: str | None
    centre: float
    scale: float

    @classmethod
    def all_of(cls, facts: TableFacts, name: str, *, skip_first: bool) -> list[Self]:
        if not facts.sheets.column(name).is_labelled:
            moments = facts.moments(name)
            return [cls(name, None, moments.mean, moments.sd)] if moments.sd > 0 else []
        # Two different levels then lie one unit apart, as far as one SD of a number.
        levels = facts.levels_used(name)[skip_first:]
        return [cls(name, level, 0.0, 2**0.5) for level in levels]

    def values(self, sheet: Sheet) -> Floats:
        if self.level is None:
            return (sheet.numbers(self.column) - self.centre) / self.scale
        return to_array(cells.as_text(sheet[self.column]) == self.level) / self.scale


def _predictors(facts: TableFacts, name: str, using: Names, *, skip_first: bool) -> list[Predictor]:
    usable = [one for one in using or facts.sheets.filled("number") if one != name]
    labelled, found = {one: facts.sheets.column(one).is_labelled for one in usable}, []
    for one in usable:
        alike = facts.about(other for other in usable if labelled[other] == labelled[one])
        found += Predictor.all_of(alike, one, skip_first=skip_first)
    require(bool(found), f"no column varies from which to predict {name}. Name some in using.")
    most = incomplete.MOST_COLUMNS - 1
    require(len(found) <= most, f"it takes at most {most} predictors. Name fewer in using.")
    return found


def _matrix(sheet: Sheet, predictors: Sequence[Predictor]) -> Floats:
    return np.array([predictor.values(sheet) for predictor in predictors])


@dataclass(frozen=True)
class Regression:
    """The means and covariances of the standardised column and its predictors."""

    target: Predictor
    predictors: Sequence[Predictor]
    mean: Floats
    covariance: Floats

    @classmethod
    def of(cls, facts: TableFacts, name: str, using: Names, *, em: bool) -> Self:
        moments = facts.moments(name)
        target = Predictor(name, None, moments.mean, moments.sd if moments.sd > 0 else 1.0)
        predictors = _predictors(facts, name, using, skip_first=True)
        every = [target, *predictors]
        if em:

            def sums(sheet: Sheet) -> incomplete.Sums:
                with _fittable(every):
                    return incomplete.pattern_sums(_matrix(sheet, every), None)

            def merged(first: incomplete.Sums, later: incomplete.Sums) -> incomplete.Sums:
                with _fittable(every):
                    return incomplete.merged_sums(first, later)

            with _fittable(every):
                patterns = incomplete.Patterns.of(facts.sheets.reduce(sums, merged))
                fit = incomplete.fit_normal(patterns)
            return cls(target, predictors, fit.mean, fit.covariance)
        scatter = facts.sheets.reduce(
            lambda s: Scatter.of_complete(_matrix(s, every)), Scatter.merge
        )
        require(
            scatter.n >= len(every),
            f"too few rows have {name} and all its predictors. Name fewer in using.",
        )
        return cls(target, predictors, scatter.mean, scatter.products / (scatter.n - 1))

    def fills(self, gaps: Sheet) -> tuple[pl.Series, Flags]:
        values = _matrix(gaps, self.predictors)
        guesses = conditional_means(values, self.mean, self.covariance)
        fills = self.target.centre + self.target.scale * guesses
        return pl.Series(fills), np.logical_and.reduce(np.isnan(values))


@contextmanager
def _fittable(variables: Sequence[Predictor]) -> Iterator[None]:
    try:
        yield
    except incomplete.Unfittable as error:
        column = "" if error.column is None else variables[error.column].column
        reason = f"{column} {error}".strip()
        raise StatwrightError(f"{reason}. Name fewer columns in using.") from error


@dataclass(frozen=True)
class NearestDonors:
    """The donors' values and standardised predictors, and the value for a row with neither.

    Recipes that earlier releases fitted pass over donors ``with_gaps``, and are replayed so.
    """

    predictors: Sequence[Predictor]
    points: Floats
    donors: Cells
    typical: TypicalValues
    sampled: FittingSample | None = None
    with_gaps: bool = False

    @classmethod
    def of(cls, facts: TableFacts, name: str, using: Names) -> Self:
        predictors = _predictors(facts, name, using, skip_first=False)
        (typical,) = TypicalValues.each_of(
            facts.sheets, [name], _pooling(facts.sheets.blank, name), ()
        )
        sheet, sampled = facts.donors([name], [predictor.column for predictor in predictors])
        points = _matrix(sheet, predictors)
        # In an order of their own, so that the order of the rows cannot settle a tie.
        order = np.lexsort([sheet.groups([name]), *points])
        donors = _stored(sheet[name].gather(order))
        return cls(predictors, points[:, order], donors, typical, sampled, with_gaps=True)

    def fills(self, gaps: Sheet, name: str, k: int) -> tuple[pl.Series, Flags]:
        columns = [predictor.column for predictor in self.predictors]
        parts = np.array([1 / columns.count(column) for column in columns])
        points, k = _matrix(gaps, self.predictors), min(k, len(self.donors))
        near = neighbours(points, self.points, k, parts, with_gaps=self.with_gaps)
        row, _ = found = np.nonzero(near >= 0)
        values = cells.like([self.donors[i] for i in near[found].tolist()], gaps[name])
        alone = near[:, 0] < 0
        fallback = cells.like(self.typical.values, gaps[name]).gather(np.zeros(alone.sum(), int))
        owners = np.append(row, np.flatnonzero(alone))
        pool = gaps.only([]).take(owners).put("value", pl.concat(cells.together(values, fallback)))
        pooled = Sheets.whole(pool.put("row", pl.Series(owners)))
        return grouped(pooled, ["row"], [("value", _pooling(gaps, name))]).gathered("")["0"], alone


def _pooling(sheet: Sheet, name: str) -> Statistic:
    return "mean" if sheet.column(name).type == "number" else "mode"
