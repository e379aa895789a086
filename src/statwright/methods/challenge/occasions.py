"""Measurements of the same cases on a few occasions, laid side by side."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from statwright.core import words
from statwright.core.frozen import frozen
from statwright.methods.challenge import rivals, to_the_mean
from statwright.methods.challenge.case_roles import CaseRoles
from statwright.methods.challenge.claim import Claim, TrialCases, clearest
from statwright.methods.challenge.to_the_mean import ChangeScore, ChosenExtremes
from statwright.methods.restating.timing import named_in_time
from statwright.numerics.arrays import count_codes
from statwright.numerics.fold import Batch
from statwright.table.arrays import table_of
from statwright.table.column import Column
from statwright.table.groups import first_rows
from statwright.table.structure import Structure

_MOST_OCCASIONS, _MOST_CASES = 4, 5000


@frozen
class Occasions:
    """The ``cases`` have a number column for each of the ``names``."""

    cases: TrialCases
    names: tuple[str, ...]

    @classmethod
    def within_units(
        cls, cases: TrialCases, outcome: str, occasion: str, beside: Sequence[str] = ()
    ) -> "Occasions | None":
        """A case for each unit, with its mean on each occasion and its value of the rest."""
        batch, units = cases.batch, cases.roles.units
        y, at = rivals.numbers_of(cases, outcome), batch[occasion].astype(np.float64)
        levels = cases.table.column(occasion).levels
        if units is None or y is None or cases.roles.known is None:
            return None
        present = np.unique(at[batch.present(occasion)])
        if not 2 <= len(present) <= _MOST_OCCASIONS:
            return None
        first, arrays = first_rows(units), {}
        for value in present.tolist():
            codes = np.where((at == value) & ~np.isnan(y) & cases.roles.known, units, -1)
            sums, sizes = (count_codes(codes, len(first), w * batch.counts) for w in (y, 1))
            label = levels[int(value)] if levels else words.label_of(value)
            label = label if label[:1].isalpha() else f"{occasion} {label}"
            arrays[f"{outcome} ({label})"] = sums / np.where(sizes > 0, sizes, np.nan)
        names = tuple(arrays)
        arrays |= {name: batch[name][first] for name in beside}
        columns = {n: cases.table.column(n) if n in beside else Column(n, "number") for n in arrays}
        table = replace(table_of(cases.table, columns, arrays), structure=Structure())
        sampling = None if cases.roles.sampling is None else cases.roles.sampling[first]
        roles = CaseRoles(cases.roles.known[first], sampling=sampling)
        return cls(TrialCases(table, Batch(arrays, None, first + 1), roles), names)

    def chosen_extremes(self) -> ChosenExtremes | None:
        cases = self.cases
        rows = rivals.spread_out(cases, np.ones(len(cases.batch), np.bool_), _MOST_CASES)
        for pair in combinations(self.names[:_MOST_OCCASIONS], 2):
            values = np.array([cases.batch[name][rows] for name in pair])
            if found := to_the_mean.chosen_extremes(pair, values):
                return found
        return None

    def change_by(self, groups: str) -> tuple[TrialCases, Claim, ChangeScore]:
        """That the change from the first occasion to the last differs between the groups."""
        start = self.names[0]
        for name in self.names:
            start = (named_in_time(start, name) or (start, name))[0]
        end = next(name for name in self.names[::-1] if name != start)
        cases, name = self.cases, self.cases.table.free_name("change")
        table = cases.table.derive(Column(name, "number"), end, lambda values: values)
        columns = {**cases.batch.columns, name: cases.batch[end] - cases.batch[start]}
        cases = TrialCases(table, replace(cases.batch, columns=columns), cases.roles)
        return cases, clearest(cases, name, groups), ChangeScore(start, 1, is_difference=True)
