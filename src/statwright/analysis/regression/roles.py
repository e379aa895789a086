"""What a row is, for a regression: what its options and its formula leave to the table."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Self

from statwright.analysis.regression.request import RegressionRequest
from statwright.core.findings import Finding
from statwright.core.frozen import frozen
from statwright.core.spelling import option
from statwright.methods.structure.found import FoundStructure, find_structure
from statwright.methods.structure.honouring import Inquiry, Role, honoured
from statwright.models.error_kinds import CLASSICAL
from statwright.models.formula.arithmetic import Expression
from statwright.models.formula.terms import Formula
from statwright.table.follow_up import FollowUp
from statwright.table.survey_columns import design_columns
from statwright.table.table import Table

_RISING = ("log", "log2", "log10", "log1p", "sqrt")


@frozen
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
            if duration.follow_up.duration in formulas[0].outcome.names:
                columns += duration.follow_up.columns
        return cls(
            request, found, [*columns, *table.structure.columns, *design_columns(table.columns)]
        )

    def honoured(self, table: Table, formulas: Sequence[Formula]) -> tuple[Table, list[Formula]]:
        """The table with its structure, and the formulas with the status of a censored outcome."""
        settings, first = self.request.settings, formulas[0]
        held = [name for one in formulas for name in (*one.predictors, *one.groups, *one.strata)]
        inquiry = Inquiry(
            first.outcome.names,
            list(dict.fromkeys([*held, *settings.absorb])),
            cluster=settings.cluster,
            time=None if settings.errors and settings.errors.serial else settings.time,
            weights=settings.survey_weights,
            settled=self._settled(formulas),
            may_drop_copies=first.follow_up is None
            and not (settings.weights or settings.trials or settings.exposure),
        )
        overruled = tuple(self._overruled(table, inquiry, first))
        table = honoured(
            replace(table, findings=(*overruled, *table.findings)), inquiry, found=self.found
        )
        if first.follow_up is None and (follow_up := FollowUp.of(table.structure)):
            outcome = Expression.column(follow_up.duration)
            formulas = [
                replace(one, outcome=outcome, follow_up=follow_up)
                if one.outcome == first.outcome
                else one
                for one in formulas
            ]
        return table, list(formulas)

    def _overruled(self, table: Table, inquiry: Inquiry, formula: Formula) -> Iterator[Finding]:
        """Evident weights or censoring, which bias the model that the user asked for."""
        if not {"status", "weights"} & {*inquiry.settled}:
            return
        free = replace(inquiry, time=None, settled=("cluster", "time"))
        roles = honoured(table, free, ask=False, found=self.found).structure
        stated = self.request.settings.weights, table.structure.weights, inquiry.weights, None
        if "weights" in inquiry.settled and roles.weights not in stated:
            message = (
                f"{roles.weights} is a sampling weight, which this model does not use, so its "
                "estimates may be biased for the population."
            )
            yield Finding("survey_weights", "caution", message)
        if "status" in inquiry.settled and roles.status and not formula.follow_up:
            message = (
                f"{roles.duration} is cut short in some rows, as {roles.status} tells, and this "
                "model takes every time as complete, which biases it. For a Cox model, take "
                f"{roles.duration} as the outcome, with {option('status', roles.status)}."
            )
            yield Finding("censored", "problem", message)

    def _settled(self, formulas: Sequence[Formula]) -> list[Role]:
        """The roles for which an option or the formula has spoken."""
        settings, first = self.request.settings, formulas[0]
        is_mixed = any(formula.random for formula in formulas)
        is_serial = settings.errors and settings.errors.serial
        # Cox's model goes by the order of the times, which a logarithm or a root keeps.
        is_time = first.outcome.name or (
            first.outcome.operation in _RISING and first.outcome.parts[0].name
        )
        is_other = settings.family and not settings.family.is_duration
        unsuited = settings.weights or settings.exposure or settings.absorb or is_serial
        is_timed = first.follow_up or any(
            one.follow_up.duration in first.outcome.names for one in self.found.durations
        )
        spoken: dict[Role, object] = {
            "cluster": settings.errors or is_mixed,
            "time": (settings.errors and not settings.errors.by_cluster) or is_mixed or is_timed,
            "status": first.follow_up or is_other or is_mixed or unsuited or not is_time,
            "weights": settings.weights or is_mixed or is_serial or settings.errors is CLASSICAL,
        }
        return [role for role, is_spoken_for in spoken.items() if is_spoken_for]
