"""What each way of filling gaps learns, and the values that it then gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from statwright.analysis.prepare import cells
from statwright.analysis.prepare.shapes import Cell
from statwright.analysis.prepare.sheet import Sheet
from statwright.analysis.prepare.step import Names, require
from statwright.analysis.prepare.summaries import Statistic, summarised
from statwright.core.errors import StatwrightError
from statwright.numerics import incomplete
from statwright.numerics.arrays import Flags, Floats, Ints
from statwright.numerics.filling import conditional_means, neighbours
from statwright.table.groups import first_rows
from statwright.table.series import to_array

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
class Typical:
    """A statistic in each group that has a value, followed by that of all rows."""

    groups: Sequence[Key]
    values: Cells

    @classmethod
    def of(cls, sheet: Sheet, name: str, statistic: Statistic, by: Names) -> Self:
        overall = _stored(summarised(sheet, name, statistic, None))
        if not by:
            return cls((), overall)
        groups, keys = _keys(sheet, by)
        found = summarised(sheet, name, statistic, groups)
        known = [key for key, has in zip(keys, found.is_not_null(), strict=True) if has]
        return cls(known, [*_stored(found.drop_nulls()), *overall])

    def fills(self, gaps: Sheet, name: str, by: Names) -> tuple[pl.Series, Flags]:
        """A value for each of these rows, and which of them fell back on all rows."""
        places = _places(gaps, by, self.groups)
        return cells.like(self.values, gaps[name]).gather(places), (places < 0) & bool(by)


@dataclass(frozen=True)
class Deck:
    """A column's cells in the donor rows, which lie in order of group. ``sizes`` counts them."""

    groups: Sequence[Key]
    sizes: Sequence[int]
    donors: Cells

    @classmethod
    def of(cls, sheet: Sheet, name: str, whole_in: Names, by: Names) -> Self:
        """The donors have all of ``whole_in``, so those columns' decks lie in the same order."""
        complete = np.logical_and.reduce([sheet[one].is_not_null().to_numpy() for one in whole_in])
        require(bool(complete.any()), "no row has all of the columns, so none can be a donor.")
        sheet = sheet.only([*whole_in, *by]).keep(complete)
        groups, keys = _keys(sheet, by)
        donors = sheet[name].gather(np.argsort(groups, kind="stable"))
        return cls(keys, np.bincount(groups).tolist(), _stored(donors))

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
    def all_of(cls, sheet: Sheet, name: str, *, skip_first: bool) -> list[Self]:
        if not sheet.column(name).is_labelled:
            moments = sheet.moments(name)
            return [cls(name, None, moments.mean, moments.sd)] if moments.sd > 0 else []
        # Two different levels then lie one unit apart, as far as one SD of a number.
        levels = cells.levels_used(sheet[name])[skip_first:]
        return [cls(name, level, 0.0, 2**0.5) for level in levels]

    def values(self, sheet: Sheet) -> Floats:
        if self.level is None:
            return (sheet.numbers(self.column) - self.centre) / self.scale
        return to_array(cells.as_text(sheet[self.column]) == self.level) / self.scale


def _predictors(sheet: Sheet, name: str, using: Names, *, skip_first: bool) -> list[Predictor]:
    usable = [one for one in using or sheet.filled("number") if one != name]
    found = [p for one in usable for p in Predictor.all_of(sheet, one, skip_first=skip_first)]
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
    def of(cls, sheet: Sheet, name: str, using: Names, *, em: bool) -> Self:
        moments = sheet.moments(name)
        target = Predictor(name, None, moments.mean, moments.sd if moments.sd > 0 else 1.0)
        predictors = _predictors(sheet, name, using, skip_first=True)
        values = _matrix(sheet, [target, *predictors])
        if em:
            try:
                patterns = incomplete.Patterns.of(incomplete.pattern_sums(values, None))
                fit = incomplete.fit_normal(patterns)
            except incomplete.Unfittable as error:
                column = "" if error.column is None else [target, *predictors][error.column].column
                reason = f"{column} {error}".strip()
                raise StatwrightError(f"{reason}. Name fewer columns in using.") from error
            return cls(target, predictors, fit.mean, fit.covariance)
        complete = values[:, ~np.isnan(values).any(axis=0)]
        require(
            complete.shape[1] >= len(values),
            f"too few rows have {name} and all its predictors. Name fewer in using.",
        )
        return cls(target, predictors, complete.mean(axis=1), np.cov(complete))

    def fills(self, gaps: Sheet) -> tuple[pl.Series, Flags]:
        values = _matrix(gaps, self.predictors)
        guesses = conditional_means(values, self.mean, self.covariance)
        fills = self.target.centre + self.target.scale * guesses
        return pl.Series(fills), np.logical_and.reduce(np.isnan(values))


@dataclass(frozen=True)
class Neighbours:
    """The donors' values and standardised predictors, and the value for a row with neither."""

    predictors: Sequence[Predictor]
    points: Floats
    donors: Cells
    typical: Typical

    @classmethod
    def of(cls, sheet: Sheet, name: str, using: Names) -> Self:
        predictors = _predictors(sheet, name, using, skip_first=False)
        typical = Typical.of(sheet, name, _pooling(sheet, name), ())
        sheet = sheet.keep(sheet[name].is_not_null().to_numpy())
        points = _matrix(sheet, predictors)
        # In an order of their own, so that the order of the rows cannot settle a tie.
        order = np.lexsort([sheet.groups([name]), *points])
        return cls(predictors, points[:, order], _stored(sheet[name].gather(order)), typical)

    def fills(self, gaps: Sheet, name: str, k: int) -> tuple[pl.Series, Flags]:
        near = neighbours(_matrix(gaps, self.predictors), self.points, min(k, len(self.donors)))
        row, _ = found = np.nonzero(near >= 0)
        values = cells.like([self.donors[i] for i in near[found].tolist()], gaps[name])
        alone = near[:, 0] < 0
        fallback = cells.like(self.typical.values, gaps[name]).gather(np.zeros(alone.sum(), int))
        owners = np.append(row, np.flatnonzero(alone))
        pool = gaps.only([]).take(owners).put(name, pl.concat(cells.together(values, fallback)))
        return summarised(pool, name, _pooling(gaps, name), owners), alone


def _pooling(sheet: Sheet, name: str) -> Statistic:
    return "mean" if sheet.column(name).type == "number" else "mode"


def interpolated(sheet: Sheet, name: str, along: str | None, by: Names, *, hold: bool) -> pl.Series:
    """The line between the values around each gap, or with ``hold`` the last value before it."""
    if along is None:
        x: Floats | Ints = np.arange(len(sheet))
    else:
        x = to_array(sheet[along]) if sheet[along].dtype.is_temporal() else sheet.numbers(along)
        sheet.refuse(along, np.isnan(x), "so the row has no place in the series.")
    values = sheet[name] if hold else cells.from_floats(sheet.numbers(name))
    frame = pl.DataFrame({"value": values, "x": x, "group": sheet.groups(by)}).with_row_index()
    value, place = pl.col("value"), pl.when(pl.col("value").is_not_null()).then("x")
    guess = value.forward_fill()
    if not hold:
        start, end = place.forward_fill(), place.backward_fill()
        part = pl.when(start == end).then(0.5).otherwise((pl.col("x") - start) / (end - start))
        guess += (value.backward_fill() - guess) * part
    ordered = frame.sort("x", maintain_order=True).with_columns(guess.over("group"))
    return ordered.sort("index")["value"]
