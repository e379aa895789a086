"""The delta shift: how unlike their imputations the missing values must be to change a result."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import field
from itertools import pairwise
from math import isfinite, nan

import numpy as np

from statwright.core import words
from statwright.core.errors import StatwrightError, suggest
from statwright.core.frozen import frozen
from statwright.core.progress import track
from statwright.core.spelling import option
from statwright.methods.imputation.cases import GappedColumn
from statwright.methods.imputation.chains import Imputations
from statwright.methods.verdict import Verdict
from statwright.table.table import Table

Analysis = Callable[[Iterable[Table]], Mapping[str, Verdict]]
"""Pools an analysis of the tables, and gives each term's verdict with its interval."""

REACH_IN_SDS, _STEPS, _LOG_ODDS_SD = 3, 12, 1.5


@frozen
class Shift:
    """Imputed values of ``column`` move, in the rows that have the levels in ``within``."""

    imputations: Imputations
    column: str
    within: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        cases = self.imputations.cases
        if self.column not in (gapped := [target.name for target in cases.targets]):
            hint = suggest(self.column, gapped, "imputed columns")
            raise StatwrightError(
                f"{option('delta')} names {words.quoted(self.column)}, which is not imputed. {hint}"
            )
        if self.target.classes is not None and len(self.target.classes) != 2:
            raise StatwrightError(
                f"{option('delta')} needs a number or two levels, and {self.column} is neither."
            )
        for name, level in self.within.items():
            if name not in cases.values or not cases.table.column(name).is_labelled:
                raise StatwrightError(
                    f"{option('delta_in')} needs a category of the analysis, and {name} is not one."
                )
            if level not in (levels := cases.table.column(name).levels):
                hint = suggest(level, levels, "levels")
                raise StatwrightError(f"{name} has no level {words.quoted(level)}. {hint}")

    @property
    def target(self) -> GappedColumn:
        return next(t for t in self.imputations.cases.targets if t.name == self.column)

    @property
    def scale(self) -> str:
        """Values that must stay positive are multiplied, and labels have their odds multiplied."""
        needs = self.imputations.cases.needs
        if self.target.classes is not None:
            return "log odds"
        return "log" if self.column in (*needs.logged, *needs.counts) else "units"

    @property
    def sd(self) -> float:
        cases = self.imputations.cases
        if self.scale == "log odds":
            return _LOG_ODDS_SD
        mean, sd = cases.standard(cases.own_factor(self.column))
        return sd / mean if self.column in cases.needs.counts else sd

    def tables(self, delta: float) -> Iterator[Table]:
        imputations, target = self.imputations, self.target
        for filling in imputations.fillings:
            values = imputations.completed(filling)
            shift = np.full(len(target.gaps), delta)
            for name, level in self.within.items():
                code = imputations.cases.table.column(name).levels.index(level)
                shift *= values[name][target.gaps] == code
            column = values[self.column]
            if self.scale == "log odds":
                column[target.gaps] = target.classes[1 * (filling.odds[self.column] + shift > 0)]
            elif self.scale == "log":
                column[target.gaps] *= np.exp(np.minimum(shift, 30))
            else:
                column[target.gaps] += shift
            yield imputations.table_of(values)


@frozen
class Sensitivity:
    """One term's verdict at each shift, from the lowest shift up."""

    term: str
    verdicts: dict[float, Verdict]

    @property
    def excludes_zero(self) -> bool:
        """Whether the interval does with the least shift."""
        low, high = self.verdicts[min(self.verdicts, key=abs)].interval
        return low > 0 or high < 0

    @property
    def tipping_point(self) -> float:
        """The least shift at which a limit of the interval crosses 0, or NaN."""
        crossings = [
            start + (end - start) * a / (a - b)
            for (start, first), (end, second) in pairwise(self.verdicts.items())
            for a, b in zip(first.interval, second.interval, strict=True)
            if (a > 0) != (b > 0)
        ]
        return min(crossings, key=abs, default=nan)


def sensitivities(shift: Shift, analyse: Analysis) -> list[Sensitivity]:
    """The analysis at each shift. One that takes a term out of its domain is passed over."""
    deltas = (np.arange(-_STEPS, _STEPS + 1) * REACH_IN_SDS * shift.sd / _STEPS).tolist()
    terms: dict[str, dict[float, Verdict]] = {}
    for delta in track(deltas, "Shifting the imputed values", len(deltas)):
        with suppress(StatwrightError):
            for term, verdict in analyse(shift.tables(delta)).items():
                if all(map(isfinite, verdict.interval)):
                    terms.setdefault(term, {})[delta] = verdict
    return [Sensitivity(term, verdicts) for term, verdicts in terms.items()]
