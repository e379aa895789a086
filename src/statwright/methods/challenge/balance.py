"""Whether the arms of an experiment look alike, and what may then be said of cause."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding, Measured
from statwright.core.spelling import option
from statwright.engine.series import from_codes, is_gap
from statwright.methods.association import Relationship, can_cross, guarded, relate, varies
from statwright.methods.challenge.trial import Objection, Trial
from statwright.methods.relations import fitted
from statwright.numerics.distributions import ChiSquare
from statwright.numerics.multiplicity import adjusted
from statwright.table.column import Column
from statwright.table.table import Table

_ERROR_RATE, _MOST_COLUMNS, _MOST_LABELS = 0.05, 200, 4


def _pairs(table: Table, arm: str, outcome: str, others: Sequence[str]) -> list[Relationship]:
    """The arm against each other column, and against whether the outcome is missing."""
    levels = ("known", "missing")
    lost = Column(outcome, "category", levels)
    table = table.derive(lost, outcome, lambda v: from_codes(is_gap(v).to_numpy() * 1, levels))
    names = [*(name for name in others if name != table.structure.cluster), outcome]
    tallies = dict(zip(names, table.tallies([*names, arm]), strict=False))
    tested = [name for name in names if varies(tallies[name]) and can_cross(table, arm, name)]
    pairs = table.each(lambda n: guarded(table, relate(table, arm, n)), tested, "Checking balance")
    return [_by_units(table, arm, pair) for pair in pairs if pair.strength >= 0]


def _by_units(table: Table, arm: str, pair: Relationship) -> Relationship:
    """The pair with a test that counts units or periods, if one that counts rows is alarmed.

    Weights play no part, since it is the rows at hand that were assigned.
    """
    structure = replace(table.structure, weights=None, strata=None)
    if not (structure.cluster or structure.time) or pair.p_value >= _ERROR_RATE:
        return pair
    name, table = pair.y if pair.x == arm else pair.x, replace(table, structure=structure)
    if table.column(name).type == "category":
        tally = table.tally(name).loaded()
        commonest = tally.values[np.argsort(-tally.counts, kind="stable")]
        shown = commonest[: min(len(commonest) - 1, _MOST_LABELS)].tolist()
        scored = [_with_indicator(table, name, code) for code in shown]
    else:
        scored = [table.ranked(name)]
    p_value = min(len(scored) * min(_p_of_arm(one, name, arm) for one in scored), 1.0)
    if p_value <= pair.p_value:
        return pair
    return replace(pair, statistic=ChiSquare(pair.df).upper_quantile(p_value))


def _with_indicator(table: Table, name: str, code: float) -> Table:
    return table.derive(
        Column(name, "number"), name, lambda v: (v.to_physical() == code).cast(float)
    )


def _p_of_arm(table: Table, name: str, arm: str) -> float:
    """1 where the units are too few for a test."""
    try:
        model = fitted(table, name, [arm]).model
    except StatwrightError:
        return 1.0
    test = model.estimates.test(*model.type_two(next(iter(model.design.terms))))
    return float(np.fmin(test.p_value, 1))


def randomized(
    trial: Trial, table: Table, arm: str, outcome: str, others: Sequence[str], *, clear: bool
) -> None:
    """Add the causal reading, and the check of balance on which it depends."""
    pairs = _pairs(table, arm, outcome, others[:_MOST_COLUMNS])
    holm = adjusted([pair.p_value for pair in pairs]).tolist()
    uneven = {
        pair.y if pair.x == arm else pair.x: (pair, p)
        for pair, p in sorted(zip(pairs, holm, strict=True), key=lambda item: item[1])
        if p < _ERROR_RATE
    }
    if rest := others[_MOST_COLUMNS:]:
        trial.skipped.append(f"the balance of {words.counted(len(rest), 'further column')}")
    if uneven:
        trial.add(_imbalance(arm, outcome, uneven))
        return
    reading = (
        f"this is evidence that {arm} causes a change in {outcome}"
        if clear
        else f"the interval is for the effect of {arm} on {outcome}"
    )
    trial.remarks.append(f"Since {arm} was assigned at random, {reading}.")
    checked = sum(outcome not in (pair.x, pair.y) for pair in pairs)
    trial.notes.append(
        f"Balance: the arms differ no more than chance would make them in "
        f"{words.counted(checked, 'other column')}."
        if checked
        else "Balance: there is no other column in which to compare the arms."
    )


def randomized_unchecked(trial: Trial, arm: str, *, clear: bool, why: str = "") -> None:
    """The causal reading for matched cases, or for groups that lie in separate columns."""
    reading = "this is evidence that it causes a change" if clear else "this estimates its effect"
    trial.remarks.append(f"Since {arm} was assigned at random, {reading}.")
    why = why or f"which needs independent groups named by {option('by')}"
    trial.skipped.append(f"a check of balance, {why}")


def _imbalance(arm: str, outcome: str, uneven: dict[str, tuple[Relationship, float]]) -> Objection:
    named = {name: f"how often {name} is missing" if name == outcome else name for name in uneven}
    gaps = (
        f"{named[name]} ({pair.cell}, adjusted {words.p_clause(p)})"
        for name, (pair, p) in uneven.items()
    )
    message = (
        f"The arms of {arm} differ beyond chance in {words.listing(gaps, most=4)}. A column "
        "measured after the assignment may be another of its effects. One measured before casts "
        "doubt on the assignment: find out why, and hold it fixed with regress."
    )
    if outcome in uneven:
        shifted = f"{option('missing', 'impute')} {option('delta')}"
        message += f" Uneven loss of outcomes can bias the estimate: try {shifted}."
    sentence = (
        f"Random assignment would make this the effect of {arm} on {outcome}, but the arms differ "
        f"in {words.listing(named.values(), most=3)}, so check that before reading it as a cause."
    )
    worst, p_value = next(iter(uneven.values()))
    evidence = Measured(worst.estimate, p_value=p_value)
    finding = Finding("imbalance", "caution", message, (arm, *uneven), evidence=evidence)
    return Objection(sentence, finding)
