"""Nested validation: each fold tests a model that was prepared, tuned and chosen without it."""

import warnings
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from math import nan
from typing import Any, get_args

import numpy as np

from statwright.analysis.learn.baselines import Contest, Guess, means_by_series, or_else
from statwright.analysis.learn.cases import LearningCases
from statwright.analysis.learn.learners import LEARNERS
from statwright.analysis.learn.placement import series_columns
from statwright.analysis.learn.request import FOR_CLASSES, LearningRequest, ModelName
from statwright.analysis.learn.selection import Trainer, TrainingPlan, choose, uncertainty
from statwright.analysis.learn.splits import Split
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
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
_THREADED_ROWS, _ROWS_REFITTED = 1_000, 2_000


def models_for(request: LearningRequest, *, classes: bool) -> tuple[list[str], list[str]]:
    """The models on offer, simplest first, and the learners to fit. A consensus needs several."""
    few = ["logistic" if classes else "linear", "tree", "forest", "boosting"]
    asked = request.models or _implied(request.given, few)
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
    for name in request.given:
        if not any(name in LEARNERS[model].options for model in fitted):
            owners = (model for model in LEARNERS if name in LEARNERS[model].options)
            raise StatwrightError(
                f"{option(name)} is a setting of {words.listing(owners, last='or')}, and the "
                f"{words.agree(len(fitted), 'model is', 'models are')} {words.listing(fitted)}."
            )
    if "gamma" in request.given and request.given.get("kernel") == "linear":
        raise StatwrightError(f"{option('gamma')} does not go with {option('kernel', 'linear')}.")
    return offered, fitted


def _implied(given: Collection[str], few: list[str]) -> list[str]:
    """Settings say which models are meant: those that take them all, the usual ones if any do."""
    takers = [name for name, one in LEARNERS.items() if set(given) <= set(one.options)]
    suited = [name for name in takers if name in few or name not in ("linear", *FOR_CLASSES)]
    return [name for name in few if name in suited] or suited or few


def rows_wanted(request: LearningRequest, learners: Sequence[str]) -> int:
    most = max(LEARNERS[name].most_rows for name in learners)
    return request.most_rows or (min(most, _ROWS_COMPARED) if learners[1:] else max(most, 10_000))


def plan_for(cases: LearningCases, request: LearningRequest) -> TrainingPlan:
    """Wide rows and many classes cost more, so learners then take fewer rows."""
    offered, fitted = models_for(request, classes=bool(cases.classes))
    cost = max(1, most_width(cases.features) / _ORDINARY_WIDTH) * max(1, len(cases.classes) / 4)
    most = {
        name: request.most_rows or max(int(LEARNERS[name].most_rows / cost), _FEWEST_SAMPLED)
        for name in fitted
    }
    return TrainingPlan(tuple(offered), most, request.seed % 2**32, request.given)


def outer_splits(cases: LearningCases, request: LearningRequest) -> list[Split]:
    layout = cases.layout
    splits = layout.holdout(request.holdout) if request.holdout else layout.folds(request.folds)
    if axis := cases.structure.time:
        parts, what = len(np.unique(layout.periods(len(cases)))), f"values of {axis.clock.name}"
    else:
        parts, cluster = len(np.unique(layout.units)), cases.structure.cluster
        what = f"groups of {cluster}" if cluster else "distinct cases"
        # Units that the user did not name must not stop the default folds.
        if not request.cluster and parts >= 3 and request.folds == LearningRequest.folds:
            request = replace(request, folds=min(request.folds, parts))
    needed = 2 if axis else 3 if request.holdout else max(request.folds, 3)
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
        # scikit-learn sets every filter again for each column that it bins.
        warnings.resetwarnings()
        warnings.simplefilter("ignore")
        yield partial(in_threads, alone, worthwhile=rows >= _THREADED_ROWS)


@frozen(eq=False)
class Tested:
    """One fold, with what its model ``fitted`` to some of the rows that ``trained`` it.

    ``harm`` has a column for each feature: what shuffling it adds to the errors of the fold's first
    rows.
    """

    name: str
    rows: Ints
    predicted: Floats
    guesses: dict[Guess, Floats]
    harm: Floats
    trained: Ints
    fitted: Floats


def run_fold(cases: LearningCases, plan: TrainingPlan, split: Split, n_splits: int) -> Tested:
    training, test = cases.take(split[0]), split[1]
    chosen, trainer = choose(training, plan).chosen, Trainer(training, plan)
    model = trainer.fit(chosen)
    x = prepared(model.encoders, cases.raw[test])
    some = slice(max(_PERMUTED_CELLS // (len(cases.features) * n_splits), 50))
    harm = _harm(model, x[some], cases.y[test][some])
    guesses = _guesses(training, cases.take(test), trainer.baseline.predict_prepared(x))
    own = slice(min(_ROWS_REFITTED // n_splits, *plan.most_rows.values()))
    fitted = model.predict_prepared(trainer.x[own])
    predicted = model.predict_prepared(x)
    return Tested(chosen.name, test, predicted, guesses, harm, split[0][own], fitted)


def _guesses(training: LearningCases, test: LearningCases, mean: Floats) -> dict[Guess, Floats]:
    """In time order, a series' own past predicts it with no column's help."""
    series, wanted = training.places.series, test.places.series
    if series is None or wanted is None or test.last is None:
        return {"mean": mean}
    if not series_columns(test.structure):
        return {"last_value": or_else(test.last, mean), "mean": mean}
    own = means_by_series(training.y, mean.shape[1], training.weights, series, wanted)
    own = or_else(own, mean)
    return {"last_value": or_else(test.last, own), "series_mean": own, "mean": mean}


def _harm(model: LearnedModel, x: Floats, y: Floats) -> Floats:
    """The rows are in random order, so each can take its neighbour's value as a shuffled one."""
    if len(model.encoders) > MOST_PERMUTED:
        return np.empty((len(x), 0))
    before, start = squared_errors(y, model.predict_prepared(x)), 0
    found = np.zeros((len(x), len(model.encoders)))
    for at, encoder in enumerate(model.encoders):
        own = slice(start, start := start + len(encoder.parts))
        others = np.roll(x[:, own], 1, axis=0)
        if len(rows := np.flatnonzero((others != x[:, own]).any(axis=1))):
            shuffled = x[rows]
            shuffled[:, own] = others[rows]
            after = squared_errors(y[rows], model.predict_prepared(shuffled))
            found[rows, at] = after - before[rows]
    return found


def scores_of(
    y: Any, predicted: Floats, weights: Floats, threshold: float | None = None
) -> dict[str, Score]:
    """Every score of these predictions. The first is the one to lead with."""
    if (size := predicted.shape[1]) == 1:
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
        self.uncertainty = self.uncertainty_of(self.rows)
        guesses = {name: np.vstack([f.guesses[name] for f in folds]) for name in folds[0].guesses}
        self.contest = Contest(self.y, self.predicted, guesses, self.uncertainty)

    def uncertainty_of(self, rows: Ints) -> Uncertainty:
        return uncertainty(self.cases, rows, self.request.level, len(self.folds))

    def _scores(self, predicted: Floats, threshold: float | None) -> dict[str, Score]:
        found = scores_of(self.y, predicted, self.uncertainty.weights, threshold)
        in_periods = self.cases.structure.time and self.cases.classes
        return found | (self._ranked_in_periods(predicted) if in_periods else {})

    def _ranked_in_periods(self, predicted: Floats) -> dict[str, Score]:
        """Across periods, a class that merely grows commoner would pass for one foreseen."""
        sizes, weights = [len(fold.rows) for fold in self.folds], self.uncertainty.weights
        periods = np.repeat(np.arange(len(sizes)), sizes) == np.arange(len(sizes))[:, None]
        found = [(scores.ranking_scores(self.y, predicted, weights * p), p) for p in periods]
        return {
            name: scores.average(
                [replace(own[name], influence=own[name].influence * rows) for own, rows in found],
                periods @ weights,
            )
            for name in scores.RANKING
        }

    @lazy
    def scores(self) -> dict[str, Score]:
        skill = self.contest.skill(self.contest.hardest)
        return self._scores(self.predicted, self.request.threshold) | {"skill": skill}

    @lazy
    def baselines(self) -> dict[str, float]:
        guess = self.contest.hardest
        found = self._scores(self.contest.guesses[guess], None)
        if self.cases.classes and guess == "mean":
            # The folds' means differ a little, which ranks nothing.
            unranked = self._scores(0 * self.predicted, None)
            found |= {name: unranked[name] for name in scores.RANKING}
        values = {name: score.value for name, score in found.items()} | {"skill": 0.0}
        if self.cases.classes:
            values |= {"auc": 0.5} if guess == "mean" else {"log_loss": nan}
        return values

    @lazy
    def beats_baseline(self) -> bool:
        """Whether the whole interval of the skill against every guess lies above 0.

        Against the classes' shares, that of the AUC must instead lie above 0.5.
        """
        return all(
            self.uncertainty.interval(self.scores["auc"])[0] > 0.5
            if guess == "mean" and self.cases.classes
            else self.contest.beats(guess)
            for guess in self.contest.guesses
        )
