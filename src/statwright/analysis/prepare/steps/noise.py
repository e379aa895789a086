"""Steps that tame outliers and noise."""

from dataclasses import KW_ONLY, dataclass
from math import inf
from typing import Literal

import numpy as np

from statwright.analysis.prepare import cells
from statwright.analysis.prepare.facts import TableFacts
from statwright.analysis.prepare.fills import Regression
from statwright.analysis.prepare.sheet import Sheet
from statwright.analysis.prepare.step import (
    ColumnList,
    EachColumn,
    InPlace,
    methods,
    require,
)
from statwright.analysis.prepare.steps.bins import EDGES, MOST_BINS, placed
from statwright.analysis.prepare.transformations import bin_ends
from statwright.core.findings import Finding
from statwright.numerics.arrays import Floats
from statwright.numerics.decimals import difference
from statwright.numerics.fences import FENCES, THRESHOLDS


@dataclass(frozen=True)
class Limits:
    lower: float
    upper: float


class Outliers(EachColumn[Limits]):
    """Cap the values beyond the fences of the ``outliers`` verb, drop their rows, or blank them.

    ``lower`` and ``upper`` give fences of your own instead.
    """

    _: KW_ONLY
    action: Literal["cap", "drop", "missing"]
    method: Literal["mad", "z", "iqr", "percentile"] = "mad"
    threshold: float | None = None
    lower: float = -inf
    upper: float = inf

    @property
    def moves_rows(self) -> bool:
        return self.action == "drop"

    def check(self) -> None:
        most = 50 if self.method == "percentile" else inf
        usable = self.threshold is None or 0 < self.threshold < most
        require(usable, "threshold must be above 0, and a percentile below 50.")
        require(self.lower <= self.upper, "lower is above upper.")
        given = self.given.keys()
        both = given & {"lower", "upper"} and given & {"method", "threshold"}
        require(not both, "it takes a method or fences of your own, but not both.")

    @property
    def learns_from_cells(self) -> bool:
        return (self.lower, self.upper) == (-inf, inf)

    def learn(self, facts: TableFacts, name: str) -> Limits:
        if not self.learns_from_cells:
            return Limits(self.lower, self.upper)
        fences = FENCES[self.method](facts.tally(name), self.threshold or THRESHOLDS[self.method])
        require(
            not fences.flat,
            f"over half of {name} is one value, so {self.method} would take most others for "
            "outliers. Use the method z or percentile, or give lower and upper.",
        )
        return Limits(fences.low, fences.high)

    def change(self, sheet: Sheet, name: str, learned: Limits) -> Sheet:
        numbers = sheet.numbers(name)
        # The rounding of a fence must not put a value that is on it outside.
        low = learned.lower - 4e-15 * abs(learned.lower)
        high = learned.upper + 4e-15 * abs(learned.upper)
        outside = (numbers < low) | (numbers > high)
        if self.action == "drop" or (sheet[name].dtype.is_numeric() and not outside.any()):
            return sheet.keep(~outside)
        tamed = np.clip(numbers, learned.lower, learned.upper) if self.action == "cap" else np.nan
        values = cells.from_floats(np.where(outside, tamed, numbers))
        whole = sheet[name].dtype.is_integer()
        return sheet.rewrite(name, cells.whole_if_exact(values) if whole else values)


@dataclass(frozen=True)
class SmoothingBins:
    """The bins' edges, and for each bin the two values to the nearer of which its rows move."""

    edges: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True)
class Smoother:
    bins: SmoothingBins | None = None
    regression: Regression | None = None


class Smooth(InPlace[Smoother]):
    """Replace each value by its bin's mean, median or nearer boundary, or by a regression's fit.

    Bins are of equal depth unless ``binning`` says otherwise. ``using`` names the predictors.
    """

    _: KW_ONLY
    method: Literal["mean", "median", "boundary", "regression"] = "mean"
    bins: int = 10
    binning: Literal["depth", "width", "kmeans"] = "depth"
    using: ColumnList = ()

    goes_with = methods(
        bins="mean median boundary", binning="mean median boundary", using="regression"
    )

    def check(self) -> None:
        require(1 <= self.bins <= MOST_BINS, f"bins runs from 1 to {MOST_BINS:,}.")
        require(self.method != "regression" or bool(self.using), "it needs the option using.")
        apart = self.method != "regression" or (
            self.columns and {*self.using}.isdisjoint(self.columns)
        )
        require(bool(apart), "it needs columns, none of which is also in using.")

    def learn(self, facts: TableFacts, name: str) -> Smoother:
        if self.method == "regression":
            cases = TableFacts(facts.sheets.cases())
            return Smoother(regression=Regression.of(cases, name, self.using, em=False))
        tally = facts.tally(name)
        edges = EDGES[self.binning](tally, self.bins)
        return Smoother(bins=SmoothingBins(edges, *bin_ends(tally, edges, self.method)))

    def change(self, sheet: Sheet, name: str, learned: Smoother) -> Sheet:
        numbers = sheet.numbers(name)
        if learned.regression:
            fitted, alone = learned.regression.fills(sheet)
            message = f"{name} has no predictor to go by, and is left as it was."
            sheet = sheet.noting(Finding("not_smoothed", "note", message, (name,)), alone)
            smooth = np.where(alone, numbers, fitted.to_numpy())
        else:
            assert learned.bins is not None
            sheet, places = placed(sheet, name, learned.bins.edges, self.bins)
            smooth, high = learned.bins.low[places], learned.bins.high[places]
            if self.method == "boundary":
                nearer = difference(high, numbers) < difference(numbers, smooth)
                smooth = np.where(nearer, high, smooth)
        return sheet.rewrite(
            name, sheet.computed(name, np.where(np.isnan(numbers), np.nan, smooth))
        )
