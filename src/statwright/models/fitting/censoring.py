"""From a formula and the options that name a status, to what a Cox model is fitted on."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from statwright.core.errors import StatwrightError
from statwright.core.spelling import Blank, option
from statwright.models.families import cox
from statwright.models.fitting.settings import ModelSettings
from statwright.models.formula.arithmetic import Expression
from statwright.models.formula.terms import Formula
from statwright.table.column import Column
from statwright.table.follow_up import FollowUp
from statwright.table.table import Table


def with_status(formula: Formula, status: str | None, start: str | None) -> Formula:
    """The formula as if its outcome were written in ``Surv()`` with these columns."""
    if (own := formula.follow_up) is None:
        asked = FollowUp.asked(formula.outcome.names[:1], status, start, None)
        return replace(formula, follow_up=asked)
    if status not in (None, own.status) or (start and own.start not in (None, start)):
        raise StatwrightError(
            f"Surv() names other columns than {option('status')} and {option('start')} do. "
            "Name them in one place."
        )
    return replace(formula, follow_up=replace(own, start=own.start or start))


def settled(
    table: Table, formulas: Sequence[Formula], settings: ModelSettings
) -> tuple[Table, list[Formula], ModelSettings]:
    """If the formulas have a status: the table with sound times, and Cox's family."""
    first, family = formulas[0], settings.family
    if any(
        (other.follow_up, other.strata) != (first.follow_up, first.strata) for other in formulas
    ):
        raise StatwrightError("Models can be compared only with the same status and strata.")
    if (follow_up := first.follow_up) is None:
        if first.strata or (family and family.is_duration):
            raise StatwrightError(
                f"{'strata() is for a Cox model, which' if first.strata else 'A Cox model'} needs "
                f"to know which times were censored. Give {option('status', Blank('COLUMN'))}."
            )
        return table, list(formulas), settings
    if family and not family.is_duration:
        raise StatwrightError(
            f"Times with a status get a Cox model, so leave out {option('family', family.name)}."
        )
    if settings.exposure is not None:
        raise StatwrightError(
            f"Each row's time is its exposure, so leave out {option('exposure')}."
        )
    for formula in formulas:
        _require_terms(formula, follow_up)
    if None not in (follow_up.event, settings.event) and follow_up.event != settings.event:
        raise StatwrightError(f"Surv() names the event, so leave out {option('event')}.")
    follow_up = replace(follow_up, event=follow_up.event or settings.event)
    if not first.outcome.name:
        table = _with_outcome(table, first.outcome)
        follow_up = replace(follow_up, duration=first.outcome.label)
    table, follow_up = follow_up.settled(table.as_labels(*first.strata))
    # The baseline hazard takes the intercept's place, so categories are coded as beside one.
    formulas = [replace(formula, follow_up=follow_up, intercept=True) for formula in formulas]
    return table, formulas, replace(settings, family=cox.FAMILY, event=None)


def _require_terms(formula: Formula, follow_up: FollowUp) -> None:
    if formula.random:
        raise StatwrightError(
            "A Cox model takes no random terms. For rows that belong together, give "
            f"{option('cluster', formula.groups[0])}, or add strata()."
        )
    if not formula.terms:
        raise StatwrightError(
            "A Cox model needs a predictor. For the curves alone, use "
            f"{option('status', follow_up.status, of='describe')}."
        )
    for name in {follow_up.status, follow_up.duration} & {*formula.predictors, *formula.strata}:
        if name == follow_up.status or formula.outcome.name:
            raise StatwrightError(f"{name} is part of the outcome, so it cannot also predict it.")


def _with_outcome(table: Table, outcome: Expression) -> Table:
    """The table with a column for a time that is worked out, as from two dates."""
    names = list(outcome.names)
    numbers = [name for name in names if table.column(name).type != "date"]
    if len(names) - len(numbers) == 1:
        raise StatwrightError(f"{outcome.text} is a date. Subtract one date from another.")
    table = table.as_numbers(*numbers, purpose=f"compute {outcome.text}")
    times = table.pieces(names).map(lambda p: pl.Series(outcome.evaluate(p.collect(names).columns)))
    return table.with_column(Column(outcome.label, "number"), times)
