"""Nested validation: each fold tests a model that was prepared, tuned and chosen without it."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, get_args

import numpy as np

from statwright.analysis.learn.cases import LearningCases
from statwright.analysis.learn.learners import LEARNERS
from statwright.analysis.learn.request import FOR_CLASSES, LearningRequest, ModelName
from statwright.analysis.learn.selection import Candidates, Trainer, choose, uncertainty
from statwright.analysis.learn.splits import Split
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.lazy import lazy
from statwright.core.progress import in_threads
from statwright.core.spelling import option, option_list
from statwright.models.learned.model import LearnedModel, called
from statwright.models.learned.preparation import most_width, prepared
from statwright.numerics import scores
from statwright.numerics.arrays import Floats, Ints
from statwright.numerics.scores import Score, Uncertainty, squared_errors

MOST_PERMUTED = 200
_ROWS_COMPARED, _ORDINARY_WIDTH, _FEWEST_SAMPLED = 30_000, 40, 1_000
_PERMUTED_CELLS = 50_000
_THREADED_ROWS = 1_000


def models_for(request: LearningRequest, *, classes: bool) -> tuple[list[str], list[str]]:
    """The models on offer, simplest first, and the learners to fit. A consensus needs several."""
    few = ["logistic" if classes else "linear", "tree", "forest", "boosting"]
    asked = request.models or few
    suitable = [m for m in get_args(ModelName) if m not in (["linear"] if classes else FOR_CLASSES)]
    for name in asked:
        if name not in suitable:
            kind = "classes" if classes else "numbers"
            raise StatwrightError(
                f"{option('model', name)} does not suit {words.quoted(request.target)}, which "
                f"holds {kind}. Use {words.listing(suitable, last='or', most=12)}."
            )
    offered = [name for name in suitable[:-1] if name in asked or "all" in asked]
    fitted = [name for name in offered if name != "consensus"]
    if "consensus" in offered and len(fitted) < 2:
        fitted = [name for name in suitable if name in (*fitted, *few)]
    return offered, fitted


def rows_wanted(request: LearningRequest, learners: Sequence[str]) -> int:
    most = max(LEARNERS[name].most_rows for name in learners)
    return request.most_rows or (min(most, _ROWS_COMPARED) if learners[1:] else max(most, 10_000))


def plan_for(cases: LearningCases, request: LearningRequest) -> Candidates:
    """Wide rows and many classes cost more, so learners then take fewer rows."""
    offered, fitted = models_for(request, classes=bool(cases.classes))
    cost = max(1, most_width(cases.features) / _ORDINARY_WIDTH) * max(1, len(cases.classes) / 4)
    most = {
        name: request.most_rows or max(int(LEARNERS[name].most_rows / cost), _FEWEST_SAMPLED)
        for name in fitted
    }
    return Candidates(tuple(offered), most, request.seed % 2**32)


def outer_splits(cases: LearningCases, request: LearningRequest) -> list[Split]:
    layout = cases.layout
    splits = layout.holdout(request.holdout) if request.holdout else layout.folds(request.folds)
    if request.time:
        parts, what = len(np.unique(layout.periods(len(cases)))), f"values of {request.time}"
    else:
        parts = len(np.unique(layout.units))
        what = f"groups of {cases.grouped_by}" if cases.grouped_by else "distinct cases"
    needed = 2 if request.time else 3 if request.holdout else max(request.folds, 3)
    if parts < needed:
        hint = f" Give fewer {option('folds')}." * (parts >= 3)
        raise StatwrightError(
            f"Cannot split the rows: {needed} {what} are needed, not {parts}.{hint}"
        )
    if not splits or sum(len(test) for _, test in splits) < 5 or len(splits[-1][0]) < 10:
        raise StatwrightError(
            "Cannot split the rows: 5 are needed for testing and 10 for training. Change "
            f"{option('holdout') if request.holdout else option_list('folds', 'time', last='or')}."
        )
    return splits


@contextmanager
def workers(rows: int) -> Iterator[Callable[[Sequence[Callable[[], Any]], str], list[Any]]]:
    """Runs jobs side by side, each on one thread, so that no result depends on the cores."""
    from sklearn import config_context
    from threadpoolctl import ThreadpoolController

    pools = ThreadpoolController()

    def alone(job: Callable[[], Any]) -> Any:
        unchecked = config_context(assume_finite=True, skip_parameter_validation=True)
        with pools.limit(limits=1, user_api="openmp"), unchecked:
            return job()

    # A fit that stops short of converging is judged like any other, by its held-out error.
    with pools.limit(limits=1, user_api="blas"), warnings.catch_warnings(record=True):
        warnings.simplefilter("ignore")
        yield partial(in_threads, alone, worthwhile=rows >= _THREADED_ROWS)


@dataclass(frozen=True, eq=False)
class Tested:
    """One fold. ``harm`` has a column for each feature: what shuffling it adds to the errors of
    the fold's first rows."""

    name: str
    rows: Ints
    predicted: Floats
    baseline: Floats
    harm: Floats


def run_fold(cases: LearningCases, plan: Candidates, split: Split, n_splits: int) -> Tested:
    training, test = cases.take(split[0]), split[1]
    chosen, trainer = choose(training, plan).chosen, Trainer(training, plan)
    model = trainer.fit(chosen.settings)
    x = prepared(model.encoders, cases.raw[test])
    some = slice(max(_PERMUTED_CELLS // (len(cases.features) * n_splits), 50))
    harm = _harm(model, x[some], cases.y[test][some])
    baseline = trainer.baseline.predict_prepared(x)
    return Tested(chosen.name, test, model.predict_prepared(x), baseline, harm)


def _harm(model: LearnedModel, x: Floats, y: Floats) -> Floats:
    """The rows are in random order, so each can take its neighbour's value as a shuffled one."""
    if len(model.encoders) > MOST_PERMUTED:
        return np.empty((len(x), 0))
    before, start, found = squared_errors(y, model.predict_prepared(x)), 0, []
    for encoder in model.encoders:
        shuffled, own = x.copy(), slice(start, start := start + len(encoder.parts))
        shuffled[:, own] = np.roll(x[:, own], 1, axis=0)
        found.append(squared_errors(y, model.predict_prepared(shuffled)) - before)
    return np.column_stack(found)


def scores_of(y: Any, predicted: Floats, threshold: float | None) -> dict[str, Score]:
    """Every score of these predictions. The first is the one to lead with."""
    weights, size = np.ones(len(y)), predicted.shape[1]
    if size == 1:
        return scores.number_scores(y, predicted[:, 0], weights)
    by_chance = scores.chance_scores(y, predicted, weights)
    by_label = scores.label_scores(y, called(predicted, threshold), size, weights)
    return {"auc": by_chance["auc"]} | by_label | by_chance


class Validation:
    """The predictions of all the folds, scored beside the baseline's."""

    def __init__(
        self, cases: LearningCases, request: LearningRequest, folds: Sequence[Tested]
    ) -> None:
        self.cases, self.request, self.folds = cases, request, folds
        self.rows = np.concatenate([fold.rows for fold in folds])
        self.y = cases.y[self.rows]
        self.predicted = np.vstack([fold.predicted for fold in folds])
        self.baseline = np.vstack([fold.baseline for fold in folds])
        self.uncertainty = self.uncertainty_of(self.rows)

    def uncertainty_of(self, rows: Ints) -> Uncertainty:
        return uncertainty(self.cases, rows, self.request.level, len(self.folds))

    @lazy
    def scores(self) -> dict[str, Score]:
        errors = (squared_errors(self.y, each) for each in (self.predicted, self.baseline))
        skill = scores.skill(next(errors), next(errors), self.uncertainty.weights)
        found = scores_of(self.y, self.predicted, self.request.threshold) | {"skill": skill}
        return found | (
            {"auc": self._auc_in_periods()} if self.request.time and "auc" in found else {}
        )

    def _auc_in_periods(self) -> Score:
        """Across periods, a class that merely grows commoner would pass for one foreseen."""
        sizes = np.array([len(fold.rows) for fold in self.folds], np.float64)
        period, areas = np.repeat(np.arange(len(sizes)), sizes.astype(np.intp)), []
        for at in range(len(sizes)):
            area = scores.chance_scores(self.y, self.predicted, 1.0 * (period == at))["auc"]
            areas.append(replace(area, influence=area.influence * (period == at)))
        return scores.average(areas, sizes)

    @lazy
    def baselines(self) -> dict[str, float]:
        found = scores_of(self.y, self.baseline, None)
        values = {name: score.value for name, score in found.items()} | {"skill": 0.0}
        return values | ({"auc": 0.5} if "auc" in values else {})

    @property
    def beats_baseline(self) -> bool:
        """Whether the whole interval, of the AUC or of a number's skill, lies above it."""
        name = "auc" if self.cases.classes else "skill"
        return bool(self.uncertainty.interval(self.scores[name])[0] > self.baselines[name])
