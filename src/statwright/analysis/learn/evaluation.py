"""Scores for predictions of classes that were made elsewhere."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import field

import numpy as np

from statwright.analysis.learn.baselines import Guess, guess_called
from statwright.analysis.learn.score_charts import class_charts
from statwright.analysis.learn.score_values import ScoresResult
from statwright.analysis.learn.scorecard import Calls, Scorecard
from statwright.core import words
from statwright.core.blocks import Section
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding, Measured
from statwright.core.frozen import frozen
from statwright.core.result import noted
from statwright.core.rows import Record
from statwright.core.spelling import option, option_list
from statwright.numerics import scores
from statwright.numerics.arrays import Floats
from statwright.numerics.distributions import Estimate
from statwright.numerics.scores import Score, Uncertainty
from statwright.numerics.sweeps import Curve

_FEW = 10


@frozen(eq=False)
class Judged:
    """The ``counts`` of actual classes, with a ``confusion`` matrix, or ``scores``, or both.

    The second of two classes is the event. ``scores`` and ``curves`` come from the score columns,
    which may be ``chances`` that add up to 1.
    """

    name: str | None
    classes: Sequence[str]
    counts: Floats
    confusion: Floats | None = None
    scores: Mapping[str, Score] = field(default_factory=dict)
    curves: Mapping[int, Curve] = field(default_factory=dict)
    chances: bool = False
    threshold: float | None = None


def evaluate_counts(counts: Mapping[str, int | None], level: float) -> ScoresResult:
    """From the four cells of a confusion matrix, under the names of their options."""
    if lacking := [name for name, count in counts.items() if count is None]:
        raise StatwrightError(f"Give a table, or all four counts: add {option_list(*lacking)}.")
    if not any(counts.values()):
        raise StatwrightError("All four counts are 0, so there is nothing to evaluate.")
    cells = np.array([[counts["tn"], counts["fp"]], [counts["fn"], counts["tp"]]], float)
    judged = Judged(None, ("negative", "positive"), cells.sum(axis=1), cells)
    return independent_result(judged, level)


def guessing(counts: Floats) -> dict[str, float]:
    """The scores from giving every case the commonest class, and each class's share."""
    actual, shares = np.arange(len(counts)), np.tile(counts / counts.sum(), (len(counts), 1))
    found = scores.label_scores(actual, shares.argmax(axis=1), len(counts), counts)
    found |= scores.chance_scores(actual, shares, counts)
    return {name: score.value for name, score in found.items()}


def _scorecard(judged: Judged, level: float) -> Scorecard:
    chance, found, calls = Uncertainty(judged.counts, level), dict(judged.scores), None
    if judged.confusion is not None:
        # Each cell is one row, which stands for its cases.
        actual, labels = np.nonzero(judged.confusion)
        chance = Uncertainty(judged.confusion[actual, labels], level)
        calls = Calls(judged.classes, actual, labels, chance)
        found = scores.label_scores(actual, labels, len(judged.classes), chance.weights) | found
    card = Scorecard.of(found, chance, guessing(judged.counts), calls)
    if "auc" in found and (error := chance.std_error(found["auc"])) > 0:
        low, high = Estimate(found["auc"].value, error).interval(level)
        card.records["auc"] |= {"conf_low": max(low, 0), "conf_high": min(high, 1)}
    return card


def independent_result(judged: Judged, level: float) -> ScoresResult:
    methods = ["Wilson's for shares"] * (judged.confusion is not None)
    methods += ["DeLong's for the AUC", "Wilson's for average precision"] * bool(judged.scores)
    note = f"Intervals are {words.listing(methods)}, and take the cases to be independent."
    return noted(classes_result(judged, _scorecard(judged, level)), note)


def classes_result(judged: Judged, card: Scorecard, guess: Guess = "mean") -> ScoresResult:
    classes = judged.classes
    calls, event = card.calls, {"event": classes[1]} if len(classes) == 2 else {}
    charts = class_charts(classes, calls, judged.curves, judged.threshold, chances=judged.chances)
    gallery = Section("Charts", tuple(charts), "gallery", page_only=True)
    imbalance = calls.imbalance(judged.name, "") if calls else ()
    return ScoresResult(
        method="evaluate",
        title=f"Predictions of {judged.name}" if judged.name else "A confusion matrix",
        conclusion=" ".join(_conclusion(card, guess)),
        values={"n": int(judged.counts.sum()), "n_dropped": 0, **event, **card.values},
        tables=card.tables,
        findings=[*_ranking_findings(judged, card.records), *imbalance],
        notes=list(_notes(judged)),
        body=[*(calls.grids() if calls else ()), card.grid(), gallery],
    )


def _conclusion(card: Scorecard, guess: Guess) -> Iterator[str]:
    rival = guess_called(guess, classes=True)
    if calls := card.calls:
        yield f"Accuracy is {card.stated('accuracy')} for always saying {rival}."
        if len(calls.classes) == 2 and calls.counts[1].any():
            alarms = words.counted(calls.counts[0, 1], "false alarm")
            yield f"The predictions find {calls.found(1)}, with {alarms}."
    if "auc" in card.records:
        defined = np.isfinite(card.records["auc"]["estimate"])
        area = f"{card.stated('auc', '0.5')} for guessing"
        area = area if guess == "mean" else f"{card.stated('auc')} for {rival}"
        yield f"The AUC is {area if defined else 'undefined, since only one class occurs'}."


def _ranking_findings(judged: Judged, records: dict[str, Record]) -> Iterator[Finding]:
    if "auc" not in records:
        return
    event = words.quoted(judged.classes[1])
    area = Measured(records["auc"]["estimate"], 0.5)
    if records["auc"]["conf_high"] < 0.5 and len(judged.classes) == 2:
        message = (
            f"Cases of {event} tend to score lower than the others. If the score is for the other "
            f"class, name that one in {option('event')}."
        )
        yield Finding("reversed_score", "caution", message, evidence=area)
    if 0 < (fewest := judged.counts[judged.counts > 0].min()) < _FEW:
        cases = words.counted(fewest, "case")
        message = f"A class has only {cases}, so the AUC's interval is rough."
        yield Finding("small_sample", "caution", message, evidence=Measured(fewest, _FEW))


def _notes(judged: Judged) -> Iterator[str]:
    if len(judged.classes) == 2 and judged.name:
        at = judged.threshold
        rule = "" if at is None else f", predicted when the score is {at:g} or more"
        yield f"The event is {words.quoted(judged.classes[1])}{rule}."
    if judged.confusion is None:
        yield f"The score is not a probability. Give {option('threshold')} for a confusion matrix."
