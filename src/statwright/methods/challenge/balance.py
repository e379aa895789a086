"""Whether the arms of an experiment look alike, and what may then be said of cause."""

from collections.abc import Sequence

from statwright.core import words
from statwright.core.findings import Finding, Measured
from statwright.core.spelling import option
from statwright.engine.series import from_codes, is_gap
from statwright.methods.association import Relationship, can_cross, guarded, relate, varies
from statwright.methods.challenge.trial import Objection, Trial
from statwright.numerics.multiplicity import adjusted
from statwright.table.column import Column
from statwright.table.table import Table

_ERROR_RATE, _MOST_COLUMNS = 0.05, 200


def _pairs(table: Table, arm: str, outcome: str, others: Sequence[str]) -> list[Relationship]:
    """The arm against each other column, and against whether the outcome is missing."""
    levels = ("known", "missing")
    lost = Column(outcome, "category", levels)
    table = table.derive(lost, outcome, lambda v: from_codes(is_gap(v).to_numpy() * 1, levels))
    names = [*others, outcome]
    tallies = dict(zip(names, table.tallies([*names, arm]), strict=False))
    tested = [name for name in names if varies(tallies[name]) and can_cross(table, arm, name)]
    pairs = table.each(lambda n: guarded(table, relate(table, arm, n)), tested, "Checking balance")
    return [pair for pair in pairs if pair.strength >= 0]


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
