"""The ``learn`` verb."""

from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Annotated, get_args

from statwright.analysis.learn.request import LearningRequest, ModelName
from statwright.analysis.learn.running import run_learning
from statwright.core import words
from statwright.core.arguments import verb
from statwright.core.errors import StatwrightError, require_choice, require_level
from statwright.core.files import check_destination
from statwright.core.options import ColumnName
from statwright.core.result import Result
from statwright.methods.features import listed, require_at_least
from statwright.models.learned import stored
from statwright.models.storage import Fitted, save_model
from statwright.numerics.arrays import DEFAULT_SEED
from statwright.verbs.common import finished, opened_for_inference
from statwright.verbs.options import Columns, CountsIn, Destination, Event, Input, Level, Seed

_MOST_FOLDS = 20


@verb
def learn(
    data: Input,
    *,
    target: Annotated[str, ColumnName(), "The column to predict."],
    features: Annotated[
        Columns,
        "The columns to predict from, which are used even if they look like leaks. By "
        "default, all.",
    ] = (),
    exclude: Annotated[
        Columns, "Columns not to predict from, such as those that would not be known in time."
    ] = (),
    model: Annotated[
        Sequence[ModelName] | ModelName,
        "One model, or several to compare. By default linear or logistic, tree, forest and "
        "boosting.",
    ] = (),
    event: Annotated[
        Event,
        "Which of two classes is positive. By default the yes-like label, else 1, else the rarer.",
    ] = None,
    threshold: Annotated[
        float | None, "The chance from which the event is predicted. By default 0.5."
    ] = None,
    folds: Annotated[int, "The number of test folds."] = 5,
    holdout: Annotated[
        float | None, "Test once on this share of the rows, such as 0.25, in place of folds."
    ] = None,
    group: Annotated[
        str | None,
        ColumnName(),
        "Keep the rows that share a value of this column on one side of each split.",
    ] = None,
    time: Annotated[
        str | None,
        ColumnName(),
        "Test only on rows that are later in this column than the training rows.",
    ] = None,
    most_rows: Annotated[
        int | None,
        "Work on a random sample of at most this many rows. By default, it depends on the model.",
    ] = None,
    save: Annotated[Destination, "Write the model to this file, for predict."] = None,
    level: Level = 0.95,
    seed: Annotated[Seed, "The seed for the folds, the sample and the models."] = DEFAULT_SEED,
    counts_in: CountsIn = None,
) -> Fitted:
    """Predict a class or a number from the other columns, and say how well that works on new rows.

    Gaps, labels and dates are prepared for you. Identifiers, and columns that give the target
    away, are left out. Models are tuned and chosen within each training fold, so the scores come
    from rows that had no part in either. The scores hold for new rows like these: use --group if
    rows share a subject, and --time to predict the future. In R: ``tune::tune_grid`` within
    ``rsample::nested_cv``.

    Examples
    --------
    >>> import statwright as sw
    >>> fit = sw.learn(sw.penguins(), target="sex", model="logistic")
    >>> round(fit.auc, 1), fit.beats_baseline
    (1.0, True)
    """
    names = listed(features), listed(exclude), listed(model)
    request = LearningRequest(
        target, *names, event, threshold, folds, holdout, group, time, most_rows, level, seed
    )
    _check(request)
    table = opened_for_inference(data, counts_in, *request.columns)
    path = None if save is None else Path(save).expanduser()
    if path is not None:
        check_destination(path, table.source.paths)
    run = run_learning(table, request)
    result = finished(run.result, table, [*request.columns, *run.features])
    parts = {field.name: getattr(result, field.name) for field in fields(Result)}
    fitted = Fitted(**parts, kind=stored.KIND, model=stored.to_document(run.model))
    if path is not None:
        save_model(fitted, path)
    return fitted


def _check(request: LearningRequest) -> None:
    require_level(request.level)
    require_at_least(0, seed=request.seed)
    require_at_least(2, folds=request.folds)
    require_at_least(50, most_rows=request.most_rows)
    for name in request.models:
        require_choice(name, get_args(ModelName), "--model")
    for flag, share in (("--threshold", request.threshold), ("--holdout", request.holdout)):
        if share is not None and not 0 < share < 1:
            raise StatwrightError(f"{flag} must lie between 0 and 1, but it is {share:g}.")
    if request.folds > _MOST_FOLDS:
        raise StatwrightError(f"--folds takes at most {_MOST_FOLDS}, not {request.folds}.")
    if request.holdout and request.folds != LearningRequest.folds:
        raise StatwrightError("Give --holdout or --folds, not both.")
    if request.group and request.time:
        raise StatwrightError(
            "Give --group to predict new groups or --time for later rows, not both."
        )
    if request.target in (*request.features, request.group, request.time):
        target = words.quoted(request.target)
        raise StatwrightError(
            f"{target} is the target, so it cannot also be a feature, group or time."
        )
