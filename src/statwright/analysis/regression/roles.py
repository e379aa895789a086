"""What a row is, for a regression: what its options and its formula leave to the table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from statwright.analysis.regression.request import RegressionRequest
from statwright.methods.structure.found import FoundStructure, find_structure
from statwright.methods.structure.honouring import Inquiry, Role, honoured
from statwright.models.formula.terms import Formula
from statwright.table.follow_up import FollowUp
from statwright.table.table import Table


@dataclass(frozen=True)
class RegressionRoles:
    """``columns`` say what a row is, so a dot does not take them for predictors."""

    request: RegressionRequest
    found: FoundStructure
    columns: Sequence[str]

    @classmethod
    def found_in(
        cls, table: Table, formulas: Sequence[Formula], request: RegressionRequest
    ) -> Self:
        """The ``formulas`` still have their dots."""
        found = find_structure(table, (n for n in request.columns(formulas) if n != "."))
        columns = [name for unit in found.evident_units for name in unit.names]
        if (own := found.weights) and own.is_evident:
            columns += filter(None, (own.column, own.strata, own.units))
        for duration in found.durations:
            if duration.follow_up.duration == formulas[0].outcome.name:
                columns += duration.follow_up.columns
        return cls(request, found, [*columns, *table.structure.columns])

    def honoured(self, table: Table, formulas: Sequence[Formula]) -> tuple[Table, list[Formula]]:
        """The table with its structure, and the formulas with the status of a censored outcome."""
        settings, first = self.request.settings, formulas[0]
        held = [name for one in formulas for name in (*one.predictors, *one.groups, *one.strata)]
        inquiry = Inquiry(
            first.outcome.names,
            list(dict.fromkeys([*held, *settings.absorb])),
            cluster=settings.cluster,
            weights=settings.survey_weights,
            settled=self._settled(formulas),
        )
        table = honoured(table, inquiry, found=self.found)
        if follow_up := first.follow_up or FollowUp.of(table.structure):
            formulas = [replace(one, follow_up=one.follow_up or follow_up) for one in formulas]
        return table, list(formulas)

    def _settled(self, formulas: Sequence[Formula]) -> list[Role]:
        """The roles for which an option or the formula has spoken."""
        settings, first = self.request.settings, formulas[0]
        is_mixed = any(formula.random for formula in formulas)
        is_serial = settings.errors and settings.errors.serial
        is_other = settings.family and not settings.family.is_duration
        spoken: dict[Role, object] = {
            "cluster": settings.errors or is_mixed,
            "time": True,
            "status": first.follow_up or is_other or is_mixed or not first.outcome.name,
            "weights": settings.weights or is_mixed or is_serial,
        }
        return [role for role, is_spoken_for in spoken.items() if is_spoken_for]
