"""Scores for predictions that were made elsewhere."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from statwright.analysis.learn import score_charts, scorecard
from statwright.analysis.learn.model import called
from statwright.analysis.learn.scorecard import Calls, Record, shown, stated
from statwright.core import words
from statwright.core.blocks import Block, Section
from statwright.core.charts import Chart
from statwright.core.findings import Finding
from statwright.core.result import Result
from statwright.numerics import scores
from statwright.numerics.arrays import Floats, Ints, count_codes
from statwright.numerics.distributions import Estimate
from statwright.numerics.scores import Score, Uncertainty

_FEW = 10


@dataclass(frozen=True, eq=False)
class Judged:
    """Actual classes, with predicted ``labels``, or ``scores`` for each class, or both.

    The second of two classes is the event. Scores that are ``chances`` add up to 1.
    """

    name: str | None
    classes: Sequence[str]
    actual: Ints
    weights: Floats
    labels: Ints | None = None
    scores: Floats | None = None
    chances: bool = False
    threshold: float | None = None


def judged_counts(tp: int, fp: int, fn: int, tn: int) -> Judged:
    actual, labels = np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1])
    return Judged(None, ("negative", "positive"), actual, np.array([tn, fp, fn, tp], float), labels)


def _scores(judged: Judged) -> dict[str, Score]:
    actual, weights, found = judged.actual, judged.weights, dict[str, Score]()
    if judged.labels is not None:
        found |= scores.label_scores(actual, judged.labels, len(judged.classes), weights)
    if judged.scores is not None and judged.chances:
        found |= scores.chance_scores(actual, judged.scores, weights)
    elif judged.scores is not None:
        found["auc"] = scores.auc(actual == 1, judged.scores[:, 1], weights)
    return found


def _guessing(judged: Judged) -> dict[str, float]:
    """The scores from giving every case the commonest class, and each class's share."""
    counts = count_codes(judged.actual, len(judged.classes), judged.weights)
    shares = np.tile(counts / counts.sum(), (len(judged.actual), 1))
    guess = replace(judged, labels=shares.argmax(axis=1), scores=shares, chances=True)
    return {name: score.value for name, score in _scores(guess).items()}


def classes_result(judged: Judged, level: float) -> Result:
    if judged.labels is None and judged.scores is not None:
        judged = _labelled(judged, judged.scores)
    chance, found = Uncertainty(judged.weights, level), _scores(judged)
    records = scorecard.score_records(found, chance, _guessing(judged))
    if "auc" in found and (error := chance.std_error(found["auc"])) > 0:
        low, high = Estimate(found["auc"].value, error).interval(level)
        records["auc"] |= {"conf_low": max(low, 0), "conf_high": min(high, 1)}
    values: Record = {"n": int(judged.weights.sum()), "n_dropped": 0}
    values |= {"event": judged.classes[1]} if len(judged.classes) == 2 else {}
    values |= scorecard.score_values(records)
    tables: dict[str, Any] = {"scores": list(records.values())}
    body: list[Block] = [scorecard.score_grid(records, level)]
    findings, calls = list(_ranking_findings(judged, records)), None
    if judged.labels is not None:
        calls = Calls(judged.classes, judged.actual, judged.labels, chance)
        values, tables, body = values | calls.values, tables | calls.tables, [*calls.grids(), *body]
        findings += calls.imbalance(judged.name, "")
    return Result(
        method="evaluate",
        title=f"Predictions of {judged.name}" if judged.name else "A confusion matrix",
        conclusion=" ".join(_conclusion(judged, records, calls, level)),
        values=values,
        tables=tables,
        findings=findings,
        notes=list(_notes(judged)),
        body=[*body, Section("Charts", tuple(_charts(judged, calls)), "gallery", page_only=True)],
    )


def _labelled(judged: Judged, given: Floats) -> Judged:
    """Chances imply labels. Other scores do so only with a threshold."""
    if judged.threshold is not None:
        return replace(judged, labels=(given[:, 1] >= judged.threshold).astype(np.intp))
    if not judged.chances:
        return judged
    return replace(judged, labels=called(given, None), threshold=None if given[0, 2:].size else 0.5)


def _conclusion(
    judged: Judged, records: dict[str, Record], calls: Calls | None, level: float
) -> Iterator[str]:
    if calls:
        usual = shown("accuracy", records["accuracy"]["baseline"])
        yield (
            f"Accuracy is {stated(records['accuracy'], level)}, against {usual} for always saying "
            "the commonest class."
        )
        if len(judged.classes) == 2 and calls.counts[1].any():
            alarms = words.counted(calls.counts[0, 1], "false alarm")
            yield f"The predictions find {calls.found(1)}, with {alarms}."
    if "auc" in records:
        defined = np.isfinite(records["auc"]["estimate"])
        area = f"{stated(records['auc'], level)}, against 0.5 for guessing"
        yield f"The AUC is {area if defined else 'undefined, since only one class occurs'}."


def _ranking_findings(judged: Judged, records: dict[str, Record]) -> Iterator[Finding]:
    if "auc" not in records:
        return
    event = words.quoted(judged.classes[1])
    if records["auc"]["conf_high"] < 0.5 and len(judged.classes) == 2:
        message = (
            f"Cases of {event} tend to score lower than the others. If the score is for the other "
            "class, name that one in --event."
        )
        yield Finding("reversed_score", "caution", message)
    sizes = count_codes(judged.actual, len(judged.classes), judged.weights)
    if 0 < (fewest := sizes[sizes > 0].min()) < _FEW:
        message = (
            f"A class has only {words.counted(fewest, 'case')}, so the AUC's interval is rough."
        )
        yield Finding("small_sample", "caution", message)


def _notes(judged: Judged) -> Iterator[str]:
    if len(judged.classes) == 2 and judged.name:
        at = judged.threshold
        rule = "" if at is None else f", predicted when the score is {at:g} or more"
        yield f"The event is {words.quoted(judged.classes[1])}{rule}."
    if judged.labels is None:
        yield "The score is not a probability. Give --threshold for a confusion matrix."
    methods = ["Wilson's for shares"] * (judged.labels is not None)
    methods += ["DeLong's for the AUC"] * (judged.scores is not None)
    yield f"Intervals are {words.listing(methods)}, and take the cases to be independent."


def _charts(judged: Judged, calls: Calls | None) -> Iterator[Chart]:
    if calls:
        yield score_charts.confusion_chart(calls)
    if judged.scores is not None:
        given = judged.classes, judged.actual, judged.scores, judged.weights
        yield from score_charts.ranking_charts(*given, judged.threshold)
        if judged.chances:
            yield from score_charts.calibration_chart(*given)


def numbers_result(
    name: str, actual: Floats, predicted: Floats, weights: Floats, level: float
) -> Result:
    mean = np.full(len(actual), actual[0] + np.average(actual - actual[0], weights=weights))
    guess = {key: score.value for key, score in scores.number_scores(actual, mean, weights).items()}
    found = scores.number_scores(actual, predicted, weights)
    found["bias"] = scores.ratio(predicted - actual, np.ones(len(actual)), weights, "gain")
    records = scorecard.score_records(found, Uncertainty(weights, level), guess | {"bias": 0.0})
    notes = ["Bias is the mean of predicted less actual. R² is 1 − MSE ÷ the baseline's MSE."]
    if not actual.all():
        notes.append(f"The relative error is undefined, since {name} is sometimes 0.")
    chart = score_charts.agreement_chart(name, actual, predicted)
    return Result(
        method="evaluate",
        title=f"Predictions of {name}",
        conclusion=f"The predictions of {name} have an RMSE of {stated(records['rmse'], level)}, "
        f"against {shown('rmse', guess['rmse'])} for always saying the mean.",
        values={"n": int(weights.sum()), "n_dropped": 0, **scorecard.score_values(records)},
        tables={"scores": list(records.values())},
        notes=notes,
        body=[scorecard.score_grid(records, level), chart],
    )
