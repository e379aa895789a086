"""A sample's design, from the columns that ``sample`` wrote or that the user names."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import numpy as np

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.spelling import option, option_list, read_option
from statwright.numerics.arrays import Flags, Floats, Ints
from statwright.numerics.survey import SamplingStage
from statwright.table import survey_columns
from statwright.table.groups import first_rows, group_codes, nested
from statwright.table.table import Table

_MOST_CASES, _WORKING_COLUMNS = 20_000_000, 2
_NAMED = ("weights", "strata", "cluster")


@frozen
class Roles:
    """The columns of the weights and strata, and of each stage's units, sample and population.

    Where a design ``is_found`` and not stated, the rows that lack a part of it are outside it.
    """

    weight: str | None
    stratum: str | None
    stages: Sequence[Sequence[str | None]]
    kind: str | None = None
    is_found: bool = False

    def completed(self, table: Table, *, carried: bool) -> "Roles | None":
        """The roles that the user named, or else any that the table carries, if those count."""
        if not (weight := carried and table.structure.weights):
            return self if self.names else None
        if self.names:
            return replace(self, weight=self.weight or weight)

        def held(name: str) -> str | None:
            return name if name in table.columns else None

        staged = survey_columns.UNIT, survey_columns.DRAWN, survey_columns.FROM
        stages: list[list[str | None]] = []
        while held(survey_columns.DRAWN.format(stage := len(stages) + 1)):
            stages.append([held(name.format(stage)) for name in staged])
        return Roles(
            weight, held(survey_columns.STRATUM), stages or self.stages, held(survey_columns.KIND)
        )

    @property
    def names(self) -> list[str]:
        staged = (name for stage in self.stages for name in stage)
        return [name for name in (self.weight, self.stratum, self.kind, *staged) if name]


@frozen
class SurveyDesign:
    """``cases`` has the stored row of each case, and the other arrays have an entry for each."""

    cases: Ints
    weights: Floats
    stages: Sequence[SamplingStage]
    kind: str

    @classmethod
    def of(cls, table: Table, roles: Roles) -> Self:
        if table.n * 8 * (len(roles.names) + _WORKING_COLUMNS) > table.budget.room:
            raise StatwrightError(
                f"Estimates by a design need all {table.n:,} rows of {table.name} in memory at "
                f"once. Raise {read_option('memory')}, or describe the rows as they are: give "
                f"{option('design', False)}, and no {option_list(*_NAMED, last='or')}."
            )
        n_rows, counts = table.n_rows, table.collect([]).weights
        if table.n > max(_MOST_CASES, n_rows):
            raise StatwrightError(f"A design takes counts of up to {_MOST_CASES:,} cases in all.")
        cases = np.repeat(np.arange(n_rows), 1 if counts is None else counts.astype(np.intp))
        for name in roles.names if roles.is_found else ():
            cases = cases[table.series(name).is_not_null().to_numpy()[cases]]
        columns = _Columns(table, cases)
        parents = columns.codes(roles.stratum) if roles.stratum else np.zeros_like(cases)
        stages, weights = [], np.ones(len(cases))
        for unit, drawn, population in roles.stages:
            units = nested(parents, columns.codes(unit)) if unit else np.arange(len(cases))
            groups = parents[first_rows(units)]
            n = np.bincount(groups).astype(np.float64)
            n = columns.at_least(drawn, parents, n) if drawn else n
            fraction = n / columns.at_least(population, parents, n) if population else 0 * n
            weights /= fraction[parents] if population else 1
            stages.append(SamplingStage(units, groups, n, fraction))
            parents = units
        if roles.weight:
            weights = columns.numbers(roles.weight)
            columns.refuse(roles.weight, weights < 0, "is negative")
        kinds = table.distinct_values(roles.kind).head(1) if roles.kind else ()
        return cls(cases, weights, stages, "".join(map(str, kinds)))

    @property
    def n_lone(self) -> int:
        """How many groups gave one unit of several."""
        return sum(int(np.sum((s.drawn == 1) & (s.fraction < 1))) for s in self.stages)


@frozen
class _Columns:
    table: Table
    cases: Ints

    def refuse(self, name: str, wrong: Flags, what: str) -> None:
        if wrong.any():
            row = self.table.collect([]).row_numbers[self.cases[wrong.argmax()]]
            way_out = f" {option('design', False)} describes the rows as they are."
            raise StatwrightError(
                f"Cannot use the design of {self.table.name}: {words.quoted(name)} {what} in row "
                f"{row:,}.{way_out if survey_columns.is_design_name(name) else ''}"
            )

    def codes(self, name: str) -> Ints:
        values = self.table.series(name).gather(self.cases)
        self.refuse(name, values.is_null().to_numpy(), "is missing")
        return group_codes([values], len(values))

    def numbers(self, name: str) -> Floats:
        table = self.table.as_numbers(name, purpose="use the design")
        values = table.collect([name])[name][self.cases]
        self.refuse(name, np.isnan(values), "is missing")
        return values

    def at_least(self, name: str, groups: Ints, least: Floats) -> Floats:
        """A count of units for each group."""
        values = self.numbers(name)
        counts = values[first_rows(groups)]
        self.refuse(name, values != counts[groups], "changes within a stratum or cluster")
        self.refuse(name, values < least[groups], "is less than the number of units present")
        return counts
