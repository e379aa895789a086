"""The ``learn`` verb."""

from collections.abc import Sequence
from typing import Annotated, Unpack

from statwright.analysis.learn.request import LearningRequest, ModelName
from statwright.analysis.learn.roles import for_learning
from statwright.analysis.learn.running import run_learning
from statwright.analysis.learn.score_values import ScoresResult
from statwright.core.arguments import flat, verb
from statwright.core.errors import StatwrightError
from statwright.core.options import ColumnName, Group, Range
from statwright.core.result import Value
from statwright.core.spelling import option_list
from statwright.methods.structure.found import find_structure
from statwright.numerics.arrays import DEFAULT_SEED
from statwright.verbs.common import finished, opened_for_inference
from statwright.verbs.learner_options import LearnerOptions, settings_in
from statwright.verbs.options import (
    Cluster,
    Columns,
    Input,
    Level,
    PositiveClass,
    Seed,
    SurveyWeights,
    Time,
)
from statwright.verbs.predict import Fitted, SavedModel, model_path

_TESTING = Group("Testing")
_SHARE = Range(above=0, below=1)


class LearningResult(Fitted, ScoresResult):
    """The scores on held-out rows, and what was learned from."""

    target: str
    chosen_model: str
    scored_models: tuple[str, ...]
    features: tuple[str, ...]
    n_sampled: int
    n_tested: int
    beats_baseline: bool
    skill: Value
    skill_low: Value
    skill_high: Value
    skill_baseline: Value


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
    event: PositiveClass = None,
    threshold: Annotated[
        float | None, _SHARE, "The chance from which the event is predicted. By default 0.5."
    ] = None,
    folds: Annotated[int, Range(2, 20), _TESTING, "The number of test folds."] = 5,
    holdout: Annotated[
        float | None,
        _SHARE,
        _TESTING,
        "Test once on this share of the rows, such as 0.25, in place of folds.",
    ] = None,
    cluster: Annotated[
        Cluster,
        "Test on new values of this column, such as patients, whose rows stay on one side of each "
        "split. By default, an evident one.",
    ] = None,
    group: Annotated[Cluster, _TESTING, "Another name for `cluster`."] = None,
    time: Annotated[
        Time,
        "Test only on rows that are later in this column than the training rows. By default, an "
        "evident one.",
    ] = None,
    survey_weights: SurveyWeights = None,
    most_rows: Annotated[
        int | None,
        Range(50),
        "Work on a random sample of at most this many rows. By default, it depends on the model.",
    ] = None,
    save: SavedModel = None,
    level: Level = 0.95,
    seed: Annotated[Seed, "The seed for the folds, the sample and the models."] = DEFAULT_SEED,
    **shared: Unpack[LearnerOptions],
) -> LearningResult:
    """Predict a class or a number from the other columns, and say how well that works on new rows.

    Gaps, labels and dates are prepared for you. Identifiers, and columns that give the target
    away, are left out. Models are tuned and chosen within each training fold, so the scores come
    from rows that had no part in either. Rows that belong together are held out together, and a
    series is tested on later rows against its last known value. In R: ``tune::tune_grid`` within
    ``rsample::nested_cv``.

    Examples
    --------
    >>> import statwright as sw
    >>> fit = sw.learn(sw.penguins(), target="sex", model="logistic")
    >>> round(fit.auc, 1), fit.beats_baseline
    (1.0, True)
    """
    if cluster and group not in (None, cluster):
        raise StatwrightError(f"{option_list('cluster', 'group')} are one option. Give it once.")
    names = tuple(dict.fromkeys(features)), tuple(exclude), flat([model])
    roles, rest = (cluster or group, time, survey_weights), (most_rows, level, seed)
    request = LearningRequest(
        target, *names, event, threshold, folds, holdout, *roles, *rest, settings_in(shared)
    )
    table = opened_for_inference(data, shared, *request.columns)
    for name in exclude:
        table.column(name)
    table = for_learning(table, request, find_structure(table, request.columns))
    path, run = model_path(save, table), run_learning(table, request)
    result = finished(run.result, table, [*request.columns, *run.features])
    return LearningResult.kept(result, run.model, path)
