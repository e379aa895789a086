"""The ``evaluate`` verb."""

from math import isfinite
from typing import Annotated

from statwright.analysis.learn.evaluation import classes_result, judged_counts
from statwright.analysis.learn.judging import evaluate_columns
from statwright.core import words
from statwright.core.arguments import verb
from statwright.core.errors import StatwrightError, require_level
from statwright.core.options import ColumnName
from statwright.core.result import Result
from statwright.methods.features import listed
from statwright.verbs.common import finished, opened_for_inference
from statwright.verbs.options import Columns, CountsIn, Event, Level, OptionalInput


@verb
def evaluate(
    data: OptionalInput = None,
    actual: Annotated[str | None, ColumnName(), "The column of true classes or numbers."] = None,
    *,
    predicted: Annotated[
        str | None, ColumnName(), "The column of predicted classes or numbers."
    ] = None,
    score: Annotated[
        Columns,
        "A column that is higher for the event, such as its probability. For more than two "
        "classes, a column for each, named probability_CLASS as predict names them.",
    ] = (),
    event: Annotated[
        Event,
        "Which of two classes is positive. By default the yes-like label, else 1, else the rarer.",
    ] = None,
    threshold: Annotated[
        float | None,
        "The score from which the event is predicted. By default 0.5 for a probability.",
    ] = None,
    tp: Annotated[int | None, "Without a table, the count of true positives."] = None,
    fp: Annotated[int | None, "The count of false positives."] = None,
    fn: Annotated[int | None, "The count of false negatives."] = None,
    tn: Annotated[int | None, "The count of true negatives."] = None,
    level: Level = 0.95,
    counts_in: CountsIn = None,
) -> Result:
    """Score predictions against what happened, from columns or from four counts.

    The cases are taken to be independent, and new to the model that made the predictions: on its
    own training rows, a model scores too well. In R: ``table(actual, predicted)`` and
    ``pROC::ci.auc(actual, score)``.

    Examples
    --------
    >>> import statwright as sw
    >>> found = sw.evaluate(tp=20, fp=10, fn=4, tn=25)
    >>> round(found.sensitivity, 3), round(found.precision, 3)
    (0.833, 0.667)
    """
    require_level(level)
    counts, scores = {"--tp": tp, "--fp": fp, "--fn": fn, "--tn": tn}, listed(score)
    if data is None:
        if predicted or scores or event or threshold is not None:
            raise StatwrightError("--predicted, --score, --event and --threshold need a table.")
        return classes_result(judged_counts(*_whole(counts)), level)
    if any(count is not None for count in counts.values()):
        raise StatwrightError("Give a table or the four counts, not both.")
    if actual is None or not (predicted or scores):
        raise StatwrightError(
            "Name the column of true values, and give --predicted or --score, as in: evaluate "
            "results.csv outcome --predicted predicted."
        )
    if actual in (predicted, *scores):
        raise StatwrightError(f"{words.quoted(actual)} cannot be its own prediction.")
    if threshold is not None and (predicted or not isfinite(threshold)):
        raise StatwrightError("--threshold takes a number, and goes with --score alone.")
    table = opened_for_inference(data, counts_in, actual, predicted, *scores)
    result = evaluate_columns(table, actual, predicted, scores, event, threshold, level)
    return finished(result, table, [actual, predicted, *scores])


def _whole(counts: dict[str, int | None]) -> list[int]:
    if lacking := [flag for flag, count in counts.items() if count is None]:
        raise StatwrightError(f"Give a table, or all four counts: add {words.listing(lacking)}.")
    for flag, count in counts.items():
        if count is None or not 0 <= count < 2**53 or count % 1:
            raise StatwrightError(f"{flag} must be a count of 0 or more, but it is {count}.")
    if not any(counts.values()):
        raise StatwrightError("All four counts are 0, so there is nothing to evaluate.")
    return [int(count or 0) for count in counts.values()]
