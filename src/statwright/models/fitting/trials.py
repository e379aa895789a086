"""The three ways to give successes out of trials, all read as ``cbind(successes, failures)``."""

from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.spelling import option
from statwright.models.families.binomial import BINOMIAL
from statwright.models.fitting.settings import ModelSettings
from statwright.models.formula.arithmetic import PAIR, Expression
from statwright.models.formula.terms import Formula
from statwright.numerics.arrays import Flags, Floats
from statwright.table.table import Table

_Found = tuple[list[tuple[int, str]], bool]
"""The first faulty row, if there is one, with its fault; and whether any row has no trial."""


def with_trials(
    table: Table, formula: Formula, settings: ModelSettings
) -> tuple[Table, Formula, ModelSettings]:
    """The same request in the one form, in which a row of no trials has a gap."""
    outcome, family = formula.outcome, settings.family
    as_shares = _gives_shares(table, outcome, settings)
    if not (as_shares or settings.trials or outcome.trials):
        return table, formula, settings
    if formula.follow_up:
        raise StatwrightError(f"A time to an event has no trials, so leave out {option('trials')}.")
    if outcome.trials and settings.trials:
        raise StatwrightError(f"cbind gives the trials already, so leave out {option('trials')}.")
    if family and not (family.is_binary or family.has_trials):
        raise StatwrightError(
            f"Successes out of trials take a logistic model, not {family.noun}. For a rate of "
            f"counts, give {option('exposure')} in place of the trials."
        )
    if as_shares:
        outcome = _out_of(outcome, str(settings.weights), as_shares=True)
        settings = replace(settings, weights=None)
    elif settings.trials:
        outcome = _out_of(outcome, settings.trials, as_shares=False)
    table = table.as_numbers(*outcome.names, purpose="count successes out of trials")
    pieces, name = table.pieces(outcome.names), outcome.names[-1]
    faults, has_empty = pieces.map(partial(_examined, outcome)).reduce(_merged)
    for row, fault in faults:
        hint = ""
        if settings.trials:
            shares = f"{option('family', 'logistic')} and {option('weights', settings.trials)}"
            hint = f" If the outcome is a share from 0 to 1, give {shares} instead."
        raise StatwrightError(f"Cannot model {outcome.label}: in row {row:,}, {fault}.{hint}")
    if has_empty:
        table = table.with_column(table.column(name), pieces.map(partial(_blanked, outcome, name)))
    return table, replace(formula, outcome=outcome), replace(settings, family=BINOMIAL, trials=None)


def _gives_shares(table: Table, outcome: Expression, settings: ModelSettings) -> bool:
    """Weights on an outcome of yes and no are not trials: they may as well be a survey's."""
    logistic = settings.family is not None and settings.family.is_binary
    if not (logistic and settings.weights) or settings.trials or settings.event or outcome.trials:
        return False
    if any(table.column(name).type != "number" for name in outcome.names):
        return False
    return bool(table.pieces(outcome.names).map(partial(_has_fraction, outcome)).reduce(max))


def _has_fraction(outcome: Expression, piece: Table) -> bool:
    return bool(np.any(_is_fraction(outcome.evaluate(piece.collect(outcome.names).columns))))


def _is_fraction(values: Floats) -> Flags:
    return abs(values - np.rint(values)) > 1e-9 * np.maximum(abs(values), 1)


def _out_of(outcome: Expression, name: str, *, as_shares: bool) -> Expression:
    if name in outcome.names and not as_shares and outcome.name:
        raise StatwrightError(f"{name} cannot be both the successes and the trials.")
    trials = Expression.column(name)
    successes = Expression("*", (outcome, trials)) if as_shares else outcome
    return Expression(PAIR, (successes, Expression("-", (trials, successes))))


def _examined(outcome: Expression, piece: Table) -> _Found:
    """Shares are rounded as they are written, so their successes need not be whole."""
    assert outcome.trials is not None
    batch, counted = piece.collect(outcome.names).complete(*outcome.names), outcome.parts[0]
    successes, trials = (part.evaluate(batch.columns) for part in (counted, outcome.trials))
    trials, successes = np.broadcast_arrays(trials, successes)
    is_counted = outcome.share.parts[:1] == (counted,)
    rules = {
        "a count cannot be negative": (successes < 0) | (trials < 0),
        "successes cannot exceed the trials": successes > trials * (1 + 1e-12),
        "counts must be whole numbers": _is_fraction(trials) | _is_fraction(successes) & is_counted,
    }
    if not is_counted:
        share = outcome.share.evaluate(batch.columns)
        rules = {"a share lies from 0 to 1": (share < 0) | (share > 1)} | rules
    faults = []
    for rule, broken in rules.items():
        for at in np.flatnonzero(broken)[:1]:
            cells = (f"{name} is {words.as_written(batch[name][at])}" for name in outcome.names)
            faults.append((int(batch.row_numbers[at]), f"{words.listing(cells)}, but {rule}"))
    return _merged((faults, False), ([], bool(np.any(trials == 0))))


def _merged(first: _Found, second: _Found) -> _Found:
    return sorted(first[0] + second[0], key=lambda fault: fault[0])[:1], first[1] or second[1]


def _blanked(outcome: Expression, name: str, piece: Table) -> pl.Series:
    assert outcome.trials is not None
    trials = outcome.trials.evaluate(piece.collect(outcome.names).columns)
    return piece.series(name).clone().scatter(np.flatnonzero(trials == 0), None)
