"""Which of the tested columns a reader would ask about, and the further tests that those get."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Self

from statwright.methods.structure.names import is_occasion
from statwright.reports.design import FactorTest
from statwright.reports.factors import factors_among, is_block, is_nested
from statwright.reports.interactions import Interaction, interaction_among
from statwright.reports.rates import EventRate
from statwright.reports.rows import ReportRows
from statwright.reports.subject import treatment_among
from statwright.reports.target.associations import ERROR_RATE, Association
from statwright.table.table import Table

MOST_LEADING, _FEW_COLUMNS, _MOST_MODERATORS = 8, 6, 10


def distinct_among(found: Sequence[Association], rows: ReportRows) -> list[Association]:
    """Of columns that are the same in another form, only the one that a person would use."""
    clear = {one.column: one.supported for one in found}
    near = {rule.column for rule in rows.built.rules if rule.kind == "near_copy"}
    return [
        one
        for one in found
        if (source := rows.built.stand_ins.get(one.column, "")) not in clear
        or one.column in near
        or (one.supported and not clear[source])
    ]


@dataclass(frozen=True)
class ColumnChoice:
    """The ``leading`` columns are the strongest, and the ``unsure`` are of interest anyway.

    Each of the ``repeats`` says much what the column that it is mapped to does.
    """

    leading: Sequence[Association]
    unsure: Sequence[Association]
    factors: Sequence[str]
    treatment: str | None
    repeats: Mapping[str, str]
    tried: Sequence[str]

    @classmethod
    def of(
        cls, table: Table, found: Sequence[Association], rows: ReportRows, *, is_rate: bool
    ) -> Self:
        tried = sorted((one.column for one in found), key=list(table.columns).index)
        factors, treatment = factors_among(table, tried, rows), treatment_among(rows.sample, tried)
        supported = enumerate(one for one in found if one.supported)
        leading = [one for at, one in supported if at < MOST_LEADING or one.column in factors]
        free = [one for one in found if not is_block(one.column)]
        is_all = len(free) <= 2 + 2 * is_rate and all(o.pair.measure != "changes" for o in free)
        is_few = len(free) <= _FEW_COLUMNS * (1 + bool(leading))
        unsure = [
            one
            for one in free
            if not one.supported
            if is_all or one.column in factors or (is_few and one.p_value < ERROR_RATE)
        ]

        def standing(name: str) -> tuple[bool, ...]:
            """What was set, or is the time, is likelier the cause than what is like it."""
            is_set = name in factors or (is_occasion(name) and bool(rows.roles.cluster))
            return name != treatment, not is_set, name in rows.built.stand_ins

        names = [*sorted((o.column for o in leading), key=standing), *(o.column for o in unsure)]
        repeats = _repeats(names, factors, rows)
        regrouped = [name for name, other in repeats.items() if is_nested(rows, name, [other])]
        leading = [one for one in leading if one.column not in regrouped]
        return cls(leading, unsure, factors, treatment, repeats, tried)

    def tests(
        self, table: Table, target: str, rate: EventRate | None, rows: ReportRows
    ) -> dict[str, FactorTest]:
        names = [one.column for one in self.unsure if rate or one.column in self.factors]
        found = (
            FactorTest.of_rate(table, rate, name, self.tried, rows)
            if rate
            else FactorTest.of(table, target, name, self.tried, rows)
            for name in names
        )
        return {name: test for name, test in zip(names, found, strict=True) if test}

    def interaction(self, table: Table, target: str, rows: ReportRows) -> Interaction | None:
        """Among the factors and the strongest columns, and of a treatment with any two groups."""
        if not self.leading:
            return None
        steady = [one.column for one in self.leading if not one.bends]
        bent = {one.column for one in self.leading if one.bends}
        fresh = [name for name in steady if name not in self.repeats][:3]
        names = [
            n for n in dict.fromkeys([*self.factors, *fresh]) if n not in (*bent, *self.repeats)
        ]
        pairs = list(combinations(names, 2))
        if self.treatment in steady:
            flags = [n for n in self.tried if n not in names and len(table.tally(n)) == 2]
            pairs += ((str(self.treatment), name) for name in flags[:_MOST_MODERATORS])
        return interaction_among(table, target, pairs, self.factors, rows)


def _repeats(names: Sequence[str], factors: Sequence[str], rows: ReportRows) -> dict[str, str]:
    found: dict[str, str] = {}
    for at, name in enumerate(names):
        for other in (other for other in names[:at] if other not in found and name not in factors):
            if rows.are_alike(name, other) or is_nested(rows, name, [other]):
                found.setdefault(name, other)
    return found
