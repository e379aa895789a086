"""The whole of ``learn``: screen the table, validate the procedure, and apply it to all rows."""

from functools import partial
from typing import NamedTuple

from statwright.analysis.learn import validation
from statwright.analysis.learn.cases import LearningCases, cases_of, has_classes
from statwright.analysis.learn.request import LearningRequest
from statwright.analysis.learn.screening_text import screening_findings
from statwright.analysis.learn.selection import Choice, Trainer, TrainingPlan, choose, mean_error
from statwright.analysis.learn.splits import Split
from statwright.analysis.learn.validation import Validation
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.spelling import option
from statwright.models.learned.model import LearnedModel
from statwright.table.table import Table


class Setup(NamedTuple):
    request: LearningRequest
    cases: LearningCases
    plan: TrainingPlan
    splits: list[Split]


@frozen(eq=False)
class Learned:
    """``growth`` has sizes of training set, each with its error in training and in testing."""

    cases: LearningCases
    request: LearningRequest
    plan: TrainingPlan
    validation: Validation
    choice: Choice
    model: LearnedModel
    growth: list[tuple[int, float, float]]


def set_up(table: Table, request: LearningRequest) -> Setup:
    """Everything that is settled before a model is fitted."""
    _, learners = validation.models_for(request, classes=has_classes(table, request))
    cases = cases_of(table, request, validation.rows_wanted(request, learners))
    target = words.quoted(request.target)
    for name, given in (("event", request.event), ("threshold", request.threshold)):
        if given is not None and len(cases.classes) != 2:
            raise StatwrightError(
                f"{option(name)} needs a target with two classes, which {target} is not."
            )
    if not cases.features:
        reasons = [finding.message for finding in screening_findings(cases) if finding.columns]
        raise StatwrightError(" ".join([f"No column is left to predict {target}.", *reasons]))
    plan = validation.plan_for(cases, request)
    splits = validation.outer_splits(cases, request)
    trained = min(len(splits[-1][0]), plan.most_rows.get("knn", 0))
    if max(request.given.get("k", [0])) > trained:
        raise StatwrightError(
            f"{option('k')} can be at most {trained:,}, the number of rows that train a model."
        )
    return Setup(request, cases, plan, splits)


def learn_from(setup: Setup) -> Learned:
    request, cases, plan, splits = setup
    jobs = [partial(validation.run_fold, cases, plan, split, len(splits)) for split in splits]
    with validation.workers(len(cases)) as run:
        whole = partial(_chosen_and_fitted, cases, plan, curves=request.curves)
        (choice, model), *folds = run([whole, *jobs], "Fitting in folds")
        train, test = splits[-1]
        most = min(len(train), max(plan.most_rows[name] for name in choice.chosen.settings))
        sizes = [most // part for part in (1, 2, 4, 8) if request.curves and most // part >= 10]
        steps = [partial(_grown, cases, plan, choice, (train[:size], test)) for size in sizes]
        growth = run(steps, "Fitting to fewer rows")
    return Learned(cases, request, plan, Validation(cases, request, folds), choice, model, growth)


def _chosen_and_fitted(
    cases: LearningCases, plan: TrainingPlan, *, curves: bool
) -> tuple[Choice, LearnedModel]:
    choice = choose(cases, plan, curves=curves)
    return choice, Trainer(cases, plan).fit(choice.chosen)


def _grown(
    cases: LearningCases, plan: TrainingPlan, choice: Choice, split: Split
) -> tuple[int, float, float]:
    training, test = map(cases.take, split)
    model = Trainer(training, plan).fit(choice.chosen)
    return len(training), mean_error(model, training), mean_error(model, test, 5_000)
