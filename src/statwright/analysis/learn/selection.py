"""Tuning and choosing a model, using only the cases given."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import replace
from typing import Any

import numpy as np

from statwright.analysis.learn.cases import LearningCases
from statwright.analysis.learn.learners import LEARNERS, MANY_COLUMNS, Lesson
from statwright.core.frozen import frozen
from statwright.models.learned.model import LearnedModel
from statwright.models.learned.predictors import Average, Layers, Predictor, Trees
from statwright.models.learned.preparation import FeatureEncoder, Key, most_width, prepared
from statwright.numerics.arrays import Floats, Ints
from statwright.numerics.scores import Uncertainty, mean_loss, squared_errors

_CONSENSUS = 3
_ROWS_CHECKED = 1_000
Settings = Mapping[str, float]
"""The learners that make up a model, each with its setting. Only a consensus has several."""


@frozen
class TrainingPlan:
    """The models on offer, simplest first, and the most rows that each learner trains on.

    ``given`` has the settings that the user chose.
    """

    offered: tuple[str, ...]
    most_rows: Mapping[str, int]
    seed: int
    given: Mapping[str, Any]


class Trainer:
    """Fits learners to one set of cases, which it prepares once."""

    def __init__(self, cases: LearningCases, plan: TrainingPlan) -> None:
        self.cases, self.plan = cases, plan
        encoders = tuple(
            replace(FeatureEncoder.of(column, values), cyclic=column.name == cases.calendar)
            for column, values in zip(cases.features, cases.raw.T, strict=True)
        )
        self.x = prepared(encoders, cases.raw)
        if cases.classes:
            present, self.y = np.unique(cases.y, return_inverse=True)
            shares = np.bincount(self.y, cases.weights) / cases.weights.sum()
            size, places = len(cases.classes), tuple(present.tolist())
            self.baseline = LearnedModel(encoders, self._constant(shares), size, places)
        else:
            centre = float(np.average(cases.y, weights=cases.weights))
            scale = float(cases.y.std()) or 1.0
            self.y = (cases.y - centre) / scale
            self.baseline = LearnedModel(
                encoders, self._constant(np.zeros(1)), 1, (0,), centre, scale
            )

    def _constant(self, values: Floats) -> Layers:
        return Layers((np.zeros((self.x.shape[1], len(values))),), (values,), "identity")

    @property
    def _keys(self) -> list[Key]:
        return [key for encoder in self.baseline.encoders for key in encoder.keys]

    def split_on(self, model: LearnedModel) -> set[Key]:
        """The prepared columns that a model's trees use."""
        trees, keys = model.predictor, self._keys
        used = np.unique(trees.column[trees.left >= 0]) if isinstance(trees, Trees) else ()
        return {keys[at] for at in used}

    def _lesson(self, name: str, served: Set[Key]) -> Lesson:
        """The first rows, which are a random sample, and the first of any class that they miss."""
        rows = np.arange(min(len(self.y), self.plan.most_rows[name]))
        size = len(self.baseline.places) if self.cases.classes else 0
        if size:
            rows = np.union1d(rows, np.unique(self.y, return_index=True)[1])
        layout = self.cases.layout.take(rows)
        weights = self.cases.weights[rows] if self.cases.structure.weights else None
        plan, known = self.plan, [at for at, key in enumerate(self._keys) if key in served]
        x, y = self.x[rows], self.y[rows]
        return Lesson(x, y, size, layout, plan.seed, weights, plan.given, known)

    def _path(
        self, name: str, settings: Sequence[float], served: Set[Key] = frozenset()
    ) -> list[Predictor]:
        lesson = self._lesson(name, served)
        if np.ptp(lesson.y) == 0 or not _varies(lesson, within=name == "lda"):
            return [self.baseline.predictor] * len(settings)
        return LEARNERS[name].path(lesson, settings)

    def path(self, name: str, settings: Sequence[float]) -> list[LearnedModel]:
        return [replace(self.baseline, predictor=found) for found in self._path(name, settings)]

    def fit(self, tuned: "Candidate") -> LearnedModel:
        each = tuned.settings.items()
        members = tuple(self._path(name, [setting], tuned.served)[0] for name, setting in each)
        return replace(self.baseline, predictor=Average(members) if members[1:] else members[0])


def _varies(lesson: Lesson, *, within: bool) -> bool:
    """Whether there is anything to learn from. LDA needs it within a class."""
    parts = [lesson.x[lesson.y == c] for c in range(lesson.n_classes)] if within else [lesson.x]
    return any(np.ptp(part, axis=0).any() for part in parts)


@frozen(eq=False)
class Candidate:
    """A model at its best setting, and what it predicted for the rows held out from it.

    ``curve`` has each setting with its error in training and in validation. Boosting keeps to the
    columns that ``served`` it there, if they are many.
    """

    name: str
    settings: Settings
    predicted: Floats
    errors: Floats
    error: float
    curve: tuple[tuple[float, float, float], ...] = ()
    served: Set[Key] = frozenset()


@frozen(eq=False)
class Choice:
    """``margins`` are the standard errors of each candidate's error less the best one's."""

    chosen: Candidate
    candidates: tuple[Candidate, ...]
    margins: tuple[float, ...]
    tested: Ints


def choose(cases: LearningCases, plan: TrainingPlan, *, curves: bool = False) -> Choice:
    """The simplest model whose squared error is within one standard error of the best."""
    splits = cases.layout.inner(is_costly=most_width(cases.features) > MANY_COLUMNS)
    trials = [(Trainer(cases.take(train), plan), cases.raw[test]) for train, test in splits]
    tested = np.concatenate([test for _, test in splits])
    y, chance = cases.y[tested], uncertainty(cases, tested)
    tuned = [_tuned(name, trials, y, chance.weights, curves=curves) for name in plan.most_rows]
    if "consensus" in plan.offered:
        best = sorted(tuned, key=lambda candidate: candidate.error)[:_CONSENSUS]
        mean = np.mean([member.predicted for member in best], axis=0)
        settings = {member.name: member.settings[member.name] for member in best}
        errors = squared_errors(y, mean)
        error = float(np.average(errors, weights=chance.weights))
        tuned.append(Candidate("consensus", settings, mean, errors, error))
    offered = [candidate for candidate in tuned if candidate.name in plan.offered]
    least = min(offered, key=lambda candidate: candidate.error).errors
    excess = {c: mean_loss(c.errors - least, chance.weights) for c in tuned}
    chosen = next(c for c in offered if excess[c].value <= chance.std_error(excess[c]))
    return Choice(chosen, tuple(tuned), tuple(map(chance.std_error, excess.values())), tested)


def _tuned(
    name: str, trials: Sequence[tuple[Trainer, Floats]], y: Floats, weights: Floats, *, curves: bool
) -> Candidate:
    first, given = trials[0][0].cases, trials[0][0].plan.given
    settings = LEARNERS[name].settings_for(len(first), len(first.classes), given)
    held_out, in_training, served = [], [], set[Key]()
    for trainer, raw in trials:
        models, x = trainer.path(name, settings), prepared(trainer.baseline.encoders, raw)
        held_out.append([model.predict_prepared(x) for model in models])
        served |= trainer.split_on(models[-1])
        if curves:
            in_training.append([mean_error(model, trainer.cases) for model in models])
    predicted = np.concatenate(held_out, axis=1)
    errors = np.array([squared_errors(y, each) for each in predicted])
    means = np.average(errors, axis=1, weights=weights)
    best = int(means.argmin())
    curve = zip(settings, np.mean(in_training, axis=0), means, strict=True) if curves else ()
    chosen, error = {name: settings[best]}, float(means[best])
    return Candidate(name, chosen, predicted[best], errors[best], error, tuple(curve), served)


def mean_error(model: LearnedModel, cases: LearningCases, most: int = _ROWS_CHECKED) -> float:
    errors = squared_errors(cases.y[:most], model.predict(cases.raw[:most]))
    return float(np.average(errors, weights=cases.weights[:most]))


def uncertainty(
    cases: LearningCases, rows: Ints, level: float = 0.95, n_splits: int = 1
) -> Uncertainty:
    """For scores on these rows.

    Folds share training rows, for which Nadeau and Bengio (2003) multiply the variance by
    1 + k × (tested ÷ trained).
    """
    inflation = 1 + n_splits / (n_splits - 1) if n_splits > 1 else 1.0
    return cases.places.take(rows).uncertainty(level, inflation)
