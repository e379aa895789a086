"""Regression to the mean, in words."""

from dataclasses import replace

from statwright.core import words
from statwright.core.findings import Finding
from statwright.methods.challenge.reversal_text import Phrases
from statwright.methods.challenge.reversals import HeldFixed
from statwright.methods.challenge.to_the_mean import ChosenExtremes, CoupledChange
from statwright.methods.challenge.trial import Objection

_WHY = "Cases that are far out on one measurement tend to be nearer the mean on the next"


def on_uneven_start(held: HeldFixed, phrases: Phrases, *, of_groups: bool) -> Objection:
    start, (overall, within) = held.column, phrases.figures(held)
    uneven = (
        f"the groups already differ in {start}" if of_groups else f"{phrases.x} goes with {start}"
    )
    if of_groups:
        phrases = replace(phrases, brief="their gap in the change")
    sentence = (
        f"But {uneven}, so regression to the mean distorts the change: with {start} held fixed, "
        f"{phrases.change(held)}."
    )
    message = (
        f"The outcome is a change from {start}, and {uneven}. {_WHY}. So {phrases.measure} is "
        f"{overall} overall, but {within} with {start} held fixed{phrases.scope}. Go by the second "
        f"figure if {phrases.x} was assigned, by lot or by {start}. If it marks kinds of cases "
        "that differ for good, either figure may mislead (Lord's paradox)."
    )
    columns = (*phrases.columns, start)
    return Objection(
        sentence, Finding("regression_to_mean", "caution", message, columns, evidence=held)
    )


def on_coupling(found: CoupledChange, change: str) -> Objection:
    start, fairer = found.start, ""
    if found.with_mean is not None:
        fairer = (
            f" Its correlation is {words.correlation(found.with_start)} with {start}, and "
            f"{words.correlation(found.with_mean)} with the mean of the two measurements."
        )
    sentence = (
        f"But {change} is measured from {start}, so regression to the mean alone would link them "
        f"this way.{fairer}"
    )
    message = (
        f"{_WHY}, so a change such as {change} goes with {start} even if nothing acts on it."
        f"{fairer} Relate it to the mean of the two measurements, or to an earlier one."
    )
    finding = Finding("regression_to_mean", "caution", message, (change, start), evidence=found)
    return Objection(sentence, finding)


def on_extremes(found: ChosenExtremes, columns: tuple[str, ...]) -> Objection:
    start, end = found.start, found.end
    side, past, move = ("high", "below", "fall") if found.is_high else ("low", "above", "rise")
    if found.means:
        own, rest = map(words.number, found.means)
        sign = f"{start} averages {own} in the cases that have {end}, and {rest} in the rest"
    else:
        sign = (
            f"{start} stops short at {words.number(found.cut)}, and {end} is {past} that in "
            f"{found.n_past:,} of {found.n:,} cases"
        )
    sentence = (
        f"But the cases seem chosen for a {side} {start}, and such cases {move} by regression to "
        "the mean alone."
    )
    message = (
        f"The cases seem chosen for being {side} at the start: {sign}. {_WHY}, whatever is done to "
        "them. Compare the change with that of untreated cases that were chosen in the same way, "
        "or measure the start again after choosing."
    )
    return Objection(
        sentence, Finding("regression_to_mean", "caution", message, columns, evidence=found)
    )
