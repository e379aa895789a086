"""The whole of ``learn`` on an opened table."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import nan

import numpy as np

from statwright.analysis.learn.learning import Learned, learn_from, set_up
from statwright.analysis.learn.request import LearningRequest
from statwright.analysis.learn.result import learning_result, titled
from statwright.core.result import Result
from statwright.methods.features import with_row_numbers_as_identifiers
from statwright.models.learned.learner import TrainedLearner
from statwright.table.table import Table
from statwright.table.usage import require_settled


@dataclass(frozen=True)
class HeldOutScore:
    """A score on rows that the model had not seen, and what a plain guess scores there."""

    estimate: float
    conf_low: float
    conf_high: float
    baseline: float


@dataclass(frozen=True)
class LearningRun:
    """The result, with the facts that a report builds on. The leading score comes first."""

    result: Result
    model: TrainedLearner
    features: tuple[str, ...]
    n_sampled: int
    scores: Mapping[str, HeldOutScore]


def run_learning(table: Table, request: LearningRequest) -> LearningRun:
    for name in request.exclude:
        table.column(name)
    setup = set_up(with_row_numbers_as_identifiers(table, request.columns), request)
    features = tuple(column.name for column in setup.cases.features)
    require_settled(table, features)
    learned = learn_from(setup)
    tested = learned.validation
    scores = {
        name: HeldOutScore(
            score.value, *tested.uncertainty.interval(score), tested.baselines.get(name, nan)
        )
        for name, score in tested.scores.items()
    }
    result = learning_result(learned)
    return LearningRun(result, _model(learned), features, len(learned.cases), scores)


def _model(learned: Learned) -> TrainedLearner:
    cases = learned.cases
    ranges = {
        column.name: (float(np.nanmin(values)), float(np.nanmax(values)))
        for column, values in zip(cases.features, cases.raw.T, strict=True)
    }
    return TrainedLearner(
        learned.model,
        cases.target.name,
        cases.classes,
        learned.request.threshold,
        ranges,
        titled(learned.choice.chosen.settings, tuned=True),
        learned.validation.beats_baseline,
    )
