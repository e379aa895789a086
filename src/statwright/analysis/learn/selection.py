"""Tuning and choosing a model, using only the cases given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from statwright.analysis.learn.cases import LearningCases
from statwright.analysis.learn.learners import LEARNERS, Lesson
from statwright.models.learned.model import LearnedModel
from statwright.models.learned.predictors import Average, Layers, Predictor
from statwright.models.learned.preparation import FeatureEncoder, prepared
from statwright.numerics.arrays import Floats, Ints
from statwright.numerics.scores import Uncertainty, mean_loss, squared_errors

_CONSENSUS = 3
_ROWS_CHECKED = 1_000
Settings = Mapping[str, float]
"""The learners that make up a model, each with its setting. Only a consensus has several."""


@dataclass(frozen=True)
class Candidates:
    """The models on offer, simplest first, and the most rows that each learner trains on."""

    offered: tuple[str, ...]
    most_rows: Mapping[str, int]
    seed: int


class Trainer:
    """Fits learners to one set of cases, which it prepares once."""

    def __init__(self, cases: LearningCases, plan: Candidates) -> None:
        self.cases, self.plan = cases, plan
        encoders = tuple(map(FeatureEncoder.of, cases.features, cases.raw.T))
        self.x = prepared(encoders, cases.raw)
        if cases.classes:
            present, self.y = np.unique(cases.y, return_inverse=True)
            shares = np.bincount(self.y) / len(cases)
            size, places = len(cases.classes), tuple(present.tolist())
            self.baseline = LearnedModel(encoders, self._constant(shares), size, places)
        else:
            centre, scale = float(cases.y.mean()), float(cases.y.std()) or 1.0
            self.y = (cases.y - centre) / scale
            self.baseline = LearnedModel(
                encoders, self._constant(np.zeros(1)), 1, (0,), centre, scale
            )

    def _constant(self, values: Floats) -> Layers:
        return Layers((np.zeros((self.x.shape[1], len(values))),), (values,), "identity")

    def _lesson(self, name: str) -> Lesson:
        """The first rows, which are a random sample, and the first of any class that they miss."""
        rows = np.arange(min(len(self.y), self.plan.most_rows[name]))
        size = len(self.baseline.places) if self.cases.classes else 0
        if size:
            rows = np.union1d(rows, np.unique(self.y, return_index=True)[1])
        layout = self.cases.layout.take(rows)
        return Lesson(self.x[rows], self.y[rows], size, layout, self.plan.seed)

    def _path(self, name: str, settings: Sequence[float]) -> list[Predictor]:
        lesson = self._lesson(name)
        if np.ptp(lesson.y) == 0 or not _varies(lesson, within=name == "lda"):
            return [self.baseline.predictor] * len(settings)
        return LEARNERS[name].path(lesson, settings)

    def path(self, name: str, settings: Sequence[float]) -> list[LearnedModel]:
        return [replace(self.baseline, predictor=found) for found in self._path(name, settings)]

    def fit(self, settings: Settings) -> LearnedModel:
        members = tuple(self._path(name, [setting])[0] for name, setting in settings.items())
        return replace(self.baseline, predictor=Average(members) if members[1:] else members[0])


def _varies(lesson: Lesson, *, within: bool) -> bool:
    """Whether there is anything to learn from. LDA needs it within a class."""
    parts = [lesson.x[lesson.y == c] for c in range(lesson.n_classes)] if within else [lesson.x]
    return any(np.ptp(part, axis=0).any() for part in parts)


@dataclass(frozen=True, eq=False)
class Candidate:
    """A model at its best setting, and what it predicted for the rows held out from it.

    ``curve`` has each setting with its error in training and in validation.
    """

    name: str
    settings: Settings
    predicted: Floats
    errors: Floats
    curve: tuple[tuple[float, float, float], ...] = ()


@dataclass(frozen=True, eq=False)
class Choice:
    """``margins`` are the standard errors of each candidate's error less the best one's."""

    chosen: Candidate
    candidates: tuple[Candidate, ...]
    margins: tuple[float, ...]
    tested: Ints


def choose(cases: LearningCases, plan: Candidates, *, curves: bool = False) -> Choice:
    """The simplest model whose squared error is within one standard error of the best."""
    splits = cases.layout.inner()
    trials = [(Trainer(cases.take(train), plan), cases.raw[test]) for train, test in splits]
    tested = np.concatenate([test for _, test in splits])
    y = cases.y[tested]
    tuned = [_tuned(name, trials, y, curves=curves) for name in plan.most_rows]
    if "consensus" in plan.offered:
        best = sorted(tuned, key=lambda candidate: candidate.errors.mean())[:_CONSENSUS]
        mean = np.mean([member.predicted for member in best], axis=0)
        settings = {member.name: member.settings[member.name] for member in best}
        tuned.append(Candidate("consensus", settings, mean, squared_errors(y, mean)))
    offered = [candidate for candidate in tuned if candidate.name in plan.offered]
    least = min(offered, key=lambda candidate: candidate.errors.mean()).errors
    chance = uncertainty(cases, tested)
    excess = {c: mean_loss(c.errors - least, chance.weights) for c in tuned}
    chosen = next(c for c in offered if excess[c].value <= chance.std_error(excess[c]))
    return Choice(chosen, tuple(tuned), tuple(map(chance.std_error, excess.values())), tested)


def _tuned(
    name: str, trials: Sequence[tuple[Trainer, Floats]], y: Floats, *, curves: bool
) -> Candidate:
    first = trials[0][0].cases
    settings = LEARNERS[name].settings_for(len(first), len(first.classes))
    held_out, in_training = [], []
    for trainer, raw in trials:
        models, x = trainer.path(name, settings), prepared(trainer.baseline.encoders, raw)
        held_out.append([model.predict_prepared(x) for model in models])
        if curves:
            in_training.append([training_error(model, trainer.cases) for model in models])
    predicted = np.concatenate(held_out, axis=1)
    errors = np.array([squared_errors(y, each) for each in predicted])
    means = errors.mean(axis=1)
    best = int(means.argmin())
    curve = zip(settings, np.mean(in_training, axis=0), means, strict=True) if curves else ()
    return Candidate(name, {name: settings[best]}, predicted[best], errors[best], tuple(curve))


def training_error(model: LearnedModel, cases: LearningCases) -> float:
    rows = slice(_ROWS_CHECKED)
    return float(squared_errors(cases.y[rows], model.predict(cases.raw[rows])).mean())


def uncertainty(
    cases: LearningCases, rows: Ints, level: float = 0.95, n_splits: int = 1
) -> Uncertainty:
    """For scores on these rows. Neighbours in time err alike, so periods are then the units.

    Folds share training rows, for which Nadeau and Bengio (2003) multiply the variance by
    1 + k × (tested ÷ trained).
    """
    layout = cases.layout.take(rows)
    units = layout.units
    if layout.times is not None and len(np.unique(periods := layout.periods(20))) >= 5:
        units = periods
    inflation = 1 + n_splits / (n_splits - 1) if n_splits > 1 else 1.0
    units = np.unique(units, return_inverse=True)[1]
    return Uncertainty(np.ones(len(rows)), level, units, inflation)
