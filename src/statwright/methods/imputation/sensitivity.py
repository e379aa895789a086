"""The delta shift: how unlike their imputations the missing values must be to change a result."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from math import isfinite, nan
from typing import Any

import numpy as np

from statwright.core import words
from statwright.core.errors import StatwrightError, suggest
from statwright.core.progress import track
from statwright.methods.imputation.cases import Target
from statwright.methods.imputation.chains import Imputations
from statwright.table.table import Table

Record = Mapping[str, Any]
Analysis = Callable[[Iterable[Table]], Sequence[Record]]
"""Pools an analysis of the tables, as rows with a term, an estimate, its limits and a p-value."""

REACH_IN_SDS, _STEPS, _LOG_ODDS_SD = 3, 12, 1.5
_FIELDS = ("term", "estimate", "conf_low", "conf_high", "p_value")


@dataclass(frozen=True)
class Shift:
    """Imputed values of ``column`` move, in the rows that have the levels in ``within``."""

    imputations: Imputations
    column: str
    within: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        sheet = self.imputations.sheet
        if self.column not in (gapped := [target.name for target in sheet.targets]):
            hint = suggest(self.column, gapped, "imputed columns")
            raise StatwrightError(
                f"--delta names {words.quoted(self.column)}, which is not imputed. {hint}"
            )
        if self.target.classes is not None and len(self.target.classes) != 2:
            raise StatwrightError(
                f"--delta needs a number or two levels, and {self.column} is neither."
            )
        for name, level in self.within.items():
            if name not in sheet.values or not sheet.table.column(name).is_labelled:
                raise StatwrightError(
                    f"--delta-in needs a category of the analysis, and {name} is not one."
                )
            if words.label_of(level) not in (levels := sheet.table.column(name).levels):
                hint = suggest(words.label_of(level), levels, "levels")
                raise StatwrightError(
                    f"{name} has no level {words.quoted(words.label_of(level))}. {hint}"
                )

    @property
    def target(self) -> Target:
        return next(t for t in self.imputations.sheet.targets if t.name == self.column)

    @property
    def scale(self) -> str:
        """Values that must stay positive are multiplied, and labels have their odds multiplied."""
        needs = self.imputations.sheet.needs
        if self.target.classes is not None:
            return "log odds"
        return "log" if self.column in (*needs.logged, *needs.counts) else "units"

    @property
    def sd(self) -> float:
        sheet = self.imputations.sheet
        if self.scale == "log odds":
            return _LOG_ODDS_SD
        mean, sd = sheet.standard(sheet.own_factor(self.column))
        return sd / mean if self.column in sheet.needs.counts else sd

    def tables(self, delta: float) -> Iterator[Table]:
        imputations, target = self.imputations, self.target
        for filling in imputations.fillings:
            values = imputations.completed(filling)
            shift = np.full(len(target.gaps), delta)
            for name, level in self.within.items():
                code = imputations.sheet.table.column(name).levels.index(words.label_of(level))
                shift *= values[name][target.gaps] == code
            column = values[self.column]
            if self.scale == "log odds":
                column[target.gaps] = target.classes[1 * (filling.odds[self.column] + shift > 0)]
            elif self.scale == "log":
                column[target.gaps] *= np.exp(np.minimum(shift, 30))
            else:
                column[target.gaps] += shift
            yield imputations.table_of(values)


def shifted_results(shift: Shift, analyse: Analysis) -> list[dict[str, Any]]:
    """The analysis at each shift. One that takes a term out of its domain is passed over."""
    deltas = (np.arange(-_STEPS, _STEPS + 1) * REACH_IN_SDS * shift.sd / _STEPS).tolist()
    rows: list[dict[str, Any]] = []
    for delta in track(deltas, "Shifting the imputed values", len(deltas)):
        with suppress(StatwrightError):
            found = analyse(shift.tables(delta))
            rows += [{"delta": delta} | {name: row[name] for name in _FIELDS} for row in found]
    return [row for row in rows if isfinite(row["conf_high"] - row["conf_low"])]


def tipping_points(rows: Sequence[Record], sd: float) -> list[dict[str, Any]]:
    """For each term, the least shift at which a limit of its interval crosses 0."""
    points = []
    for term in dict.fromkeys(row["term"] for row in rows):
        own = [row for row in rows if row["term"] == term]
        crossings = [
            a["delta"] + (b["delta"] - a["delta"]) * a[limit] / (a[limit] - b[limit])
            for a, b in pairwise(own)
            for limit in ("conf_low", "conf_high")
            if (a[limit] > 0) != (b[limit] > 0)
        ]
        nearest, centre = (
            min(crossings, key=abs, default=nan),
            min(own, key=lambda r: abs(r["delta"])),
        )
        points.append(
            {
                "term": term,
                "excludes_zero": centre["conf_low"] > 0 or centre["conf_high"] < 0,
                "delta": nearest,
                "delta_in_sds": nearest / sd,
                "tried_low": own[0]["delta"],
                "tried_high": own[-1]["delta"],
            }
        )
    return points
