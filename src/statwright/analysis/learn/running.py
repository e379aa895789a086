"""The whole of ``learn`` on an opened table."""

from collections.abc import Mapping
from math import nan

import numpy as np

from statwright.analysis.learn.baselines import Guess
from statwright.analysis.learn.learning import Learned, learn_from, set_up
from statwright.analysis.learn.model_names import kept_model
from statwright.analysis.learn.request import LearningRequest
from statwright.analysis.learn.result import learning_result
from statwright.core.frozen import frozen
from statwright.core.result import Result
from statwright.methods.features import with_row_numbers_as_identifiers
from statwright.models.design import Usual, usual_among
from statwright.models.learned.learner import TrainedLearner
from statwright.models.learned.preparation import FeatureEncoder
from statwright.numerics.arrays import Floats
from statwright.table.structure import Structure
from statwright.table.table import Table
from statwright.table.usage import require_settled


@frozen
class HeldOutScore:
    """A score on rows that the model had not seen, and what a plain guess scores there."""

    estimate: float
    conf_low: float
    conf_high: float
    baseline: float


@frozen
class LearningRun:
    """The result, with the facts that a report builds on. The leading score comes first."""

    result: Result
    model: TrainedLearner
    features: tuple[str, ...]
    n_sampled: int
    scores: Mapping[str, HeldOutScore]
    structure: Structure
    baseline: Guess


def run_learning(table: Table, request: LearningRequest) -> LearningRun:
    """The table's structure is that which ``for_learning`` gave it."""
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
    n, guess = len(learned.cases), tested.contest.hardest
    return LearningRun(result, _model(learned), features, n, scores, table.structure, guess)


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
        kept_model(learned, tuned=True),
        learned.validation.beats_baseline,
        {
            e.column.name: _usual(e, v)
            for e, v in zip(learned.model.encoders, cases.raw.T, strict=True)
        },
    )


def _usual(encoder: FeatureEncoder, values: Floats) -> Usual:
    """The commonest labels, or the middle of each fifth of a number."""
    if encoder.column.is_labelled:
        counts = np.array([np.sum(values == code) for code in encoder.codes], np.float64)
        return usual_among(range(len(counts)), counts)
    middles = np.nanquantile(values, np.linspace(0.1, 0.9, 5), method="nearest")
    distinct, times = np.unique(middles, return_counts=True)
    return usual_among(distinct.tolist(), times.astype(np.float64))
