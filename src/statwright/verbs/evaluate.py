"""The ``evaluate`` verb."""

from typing import Annotated, Unpack

from statwright.analysis.learn.class_columns import PredictionColumns
from statwright.analysis.learn.evaluation import evaluate_counts
from statwright.analysis.learn.judging import evaluate_columns
from statwright.analysis.learn.roles import for_evaluation
from statwright.analysis.learn.score_values import ScoresResult
from statwright.core.arguments import verb
from statwright.core.errors import StatwrightError
from statwright.core.options import ColumnName, Range
from statwright.core.spelling import current, option_list
from statwright.methods.citing.paragraph import MethodsParagraph
from statwright.methods.structure.honouring import Inquiry
from statwright.verbs.common import finished, opened_for_inference
from statwright.verbs.options import (
    TYPED,
    Cite,
    Cluster,
    Level,
    Numbers,
    OptionalInput,
    PositiveClass,
    RowOptions,
    SurveyWeights,
    Time,
)

_Count = Annotated[int | None, Range(0, below=2**53), TYPED]
_METHODS = "We scored the predictions against the true values."
_INTERVALS = {
    "accuracy": "Shares have Wilson's interval [Wilson, 1927].",
    "auc": "The area under the ROC curve has DeLong's interval [DeLong et al., 1988].",
}
_STRUCTURED = (
    "Intervals came from each case's influence on the score, with any sampling weight, summed "
    "within any clusters or stretches of time."
)


def _cited(result: ScoresResult, cite: bool, *, is_plain: bool = True) -> ScoresResult:
    intervals = [text for name, text in _INTERVALS.items() if name in result.values]
    sentences = [_METHODS, *(intervals if is_plain else [_STRUCTURED])]
    return MethodsParagraph().say(" ".join(sentences)).added_to(result) if cite else result


@verb
def evaluate(
    data: OptionalInput = None,
    actual: Annotated[str | None, ColumnName(), "The column of true classes or numbers."] = None,
    *,
    predicted: Annotated[
        str | None, ColumnName(), "The column of predicted classes or numbers."
    ] = None,
    score: Annotated[
        Numbers,
        "A column that is higher for the event, such as its probability. For more than two "
        "classes, a column for each, named probability_CLASS as predict names them.",
    ] = (),
    event: PositiveClass = None,
    threshold: Annotated[
        float | None,
        Range(),
        "The score from which the event is predicted. By default 0.5 for a probability.",
    ] = None,
    tp: Annotated[_Count, "Without a table, the count of true positives."] = None,
    fp: Annotated[_Count, "The count of false positives."] = None,
    fn: Annotated[_Count, "The count of false negatives."] = None,
    tn: Annotated[_Count, "The count of true negatives."] = None,
    cluster: Cluster = None,
    time: Time = None,
    survey_weights: SurveyWeights = None,
    level: Level = 0.95,
    cite: Cite = False,
    **rows: Unpack[RowOptions],
) -> ScoresResult:
    """Score predictions against what happened, from columns or from four counts.

    The cases are taken to be new to the model that made the predictions: on its own training rows,
    a model scores too well. Intervals allow for clusters and time, and sampling weights are used.
    In R: ``table(actual, predicted)`` and ``pROC::ci.auc(actual, score)``.

    Examples
    --------
    >>> import statwright as sw
    >>> found = sw.evaluate(tp=20, fp=10, fn=4, tn=25)
    >>> round(found.sensitivity, 3), round(found.precision, 3)
    (0.833, 0.667)
    """
    counts, scores = {"tp": tp, "fp": fp, "fn": fn, "tn": tn}, list(dict.fromkeys(score))
    if data is None:
        if predicted or scores or event or threshold is not None:
            given = option_list("predicted", "score", "event", "threshold")
            raise StatwrightError(f"{given} need a table.")
        if cluster or time or survey_weights:
            given = option_list("cluster", "time", "survey_weights")
            raise StatwrightError(f"{given} need a table.")
        return _cited(evaluate_counts(counts, level), cite)
    if any(count is not None for count in counts.values()):
        raise StatwrightError("Give a table or the four counts, not both.")
    if actual is None or not (predicted or scores):
        example = current.get().call("evaluate", "results.csv", "outcome", predicted="predicted")
        needed = f"give {option_list('predicted', 'score', last='or')}, as in: {example}"
        raise StatwrightError(f"Name the column of true values, and {needed}.")
    asked = PredictionColumns(actual, predicted, scores, event, threshold)
    table = opened_for_inference(data, rows, *asked.names, cluster, time, survey_weights)
    table = for_evaluation(table, Inquiry([actual], asked.names[1:], cluster, time, survey_weights))
    result = _cited(evaluate_columns(table, asked, level), cite, is_plain=table.structure.is_plain)
    return finished(result, table, asked.names)
