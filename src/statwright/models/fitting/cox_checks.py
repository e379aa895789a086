"""Score tests of what a Cox model lacks: ratios that change with time, and curves."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from math import log, nan, sqrt
from operator import add
from typing import Any

import numpy as np

from statwright.core.frozen import frozen
from statwright.engine.parts import Parts
from statwright.models.fitting.fit import Decomposition
from statwright.models.fitting.residuals import curved_columns
from statwright.models.fitting.timeline import Timeline, accrued, held, risk_sets
from statwright.models.formula.terms import Term
from statwright.models.regression.model import RegressionModel
from statwright.numerics.arrays import Floats, sums_by_code
from statwright.numerics.estimates import JointTest
from statwright.numerics.newton import Maximum, Surface
from statwright.numerics.risk_sets import MarkedRows, RiskSets

_CLEAR, _NOTABLE = 0.01, log(1.25)
_MOST_PERIODS, _EVENTS_IN_PERIOD, _LOST = 8, 25, 1e-9


@frozen
class TermDrift:
    """``change`` is how far the log ratio moves with two SDs of the clock, where it moves most.

    It is for a level against the first, or for two SDs of a number.
    """

    test: JointTest
    change: float = nan

    def matters(self, p_value: float) -> bool:
        """On a long table every ratio changes detectably, so the change must also be large."""
        return p_value < _CLEAR and abs(self.change) > _NOTABLE


@frozen
class Drift:
    """Grambsch and Therneau's tests of proportional hazards. In R: ``survival::cox.zph``.

    The events are also cut into periods. Each has its mean time, and a column of ``coefficients``
    and of ``errors``: the mean of its scaled Schoenfeld residuals, in each column of the design.
    """

    terms: Mapping[Term, TermDrift]
    overall: JointTest
    times: Floats
    coefficients: Floats
    errors: Floats


def spreads(basis: Decomposition) -> Floats:
    """The SD of each column that was kept."""
    return np.linalg.norm(basis.factor[1:-1, :-1], axis=0) / abs(basis.factor[0, 0])


def _from_parameters(basis: Decomposition) -> Floats:
    """The matrix whose rows make the kept columns but the first, centred, from the predictors."""
    return basis.factor[1:-1, 1:-1].T


def _clocked(both: tuple[Any, ...]) -> tuple[RiskSets, Floats]:
    frame, sets = both
    return sets, frame["clock"].to_numpy()[sets.stretch.slots.ends]


def _clock_sums(part: tuple[RiskSets, Floats]) -> Floats:
    sets, clock = part
    events = sets.stretch.slots.events
    sums = events.sum(), np.sum(events * clock), np.sum(events * clock**2)
    return np.array([[*sums, clock.max(initial=0, where=events > 0)]])


def drift(
    timeline: Timeline,
    sets: Parts[RiskSets],
    best: Maximum,
    model: RegressionModel,
    basis: Decomposition,
) -> Drift:
    """Would each predictor times the clock add anything?"""
    parts = held(timeline.frames.beside(sets).map(_clocked))
    sums = np.vstack(parts.map(_clock_sums).gather())
    (n, total, squares), latest = sums[:, :3].sum(axis=0), sums[:, 3].max()
    mean, spread = total / n, sqrt(max(squares / n - (total / n) ** 2, 0))
    n_periods = int(np.clip(n // _EVENTS_IN_PERIOD, 2, _MOST_PERIODS))

    def steps(part: tuple[RiskSets, Floats]) -> tuple[RiskSets, Floats]:
        sets, centred = part[0], part[1] - mean
        return sets, sets.hazard * np.array([centred, centred**2])

    def found(both: tuple[tuple[RiskSets, Floats], Floats]) -> list[Any]:
        ((sets, clock), summed), slots = both, both[0][0].stretch.slots
        # The factor keeps a clock that falls on a border from going either way by rounding.
        periods = (clock.clip(0, latest) * (n_periods * 0.999_999 / (latest or 1))).astype(np.intp)
        rows = [slots.events, slots.events * slots.times, *sets.schoenfeld()]
        surfaces = (sets.surface(summed[k], (clock - mean) ** (k + 1)) for k in range(2))
        return [*surfaces, sums_by_code(periods, n_periods, rows)]

    once, twice, periods = accrued(parts, steps).map(found).reduce(_added)
    covariance, columns = np.linalg.inv(best.surface.information), _from_parameters(basis)
    left = twice.information - once.information @ covariance @ once.information
    score, left = columns @ once.gradient, columns @ left @ columns.T
    scale = np.sqrt(np.diag(columns @ best.surface.information @ columns.T)) * spread
    kept = basis.kept[1:].tolist()
    is_level = [all(k is not None for _, k in model.design.regressors[at].parts) for at in kept]
    reach = 2 * spread * np.where(is_level, 1, 2 * spreads(basis)[1:])

    def tested(at: list[int]) -> TermDrift:
        own = left[np.ix_(at, at)] / np.outer(scale[at], scale[at]) if spread > 1e-7 else None
        if own is None or np.linalg.eigvalsh(own)[0] < _LOST:
            return TermDrift(JointTest(nan, len(at)))
        slopes = np.linalg.solve(own, score[at] / scale[at]) / scale[at]
        change = max((slopes * reach[at]).tolist(), key=abs)
        return TermDrift(JointTest(float(slopes @ score[at]), len(at)), change)

    places = {term: list(map(kept.index, model.columns_of(term))) for term in model.design.terms}
    terms = {term: tested(at) for term, at in places.items() if at}
    periods = periods[:, periods[0] > 0]
    moves, variances = timeline.transform @ covariance, n / periods[0]
    coefficients = model.estimates.values[:, None] + moves @ periods[2:] * variances
    errors = np.sqrt(np.outer(np.sum(moves * timeline.transform, axis=1), variances))
    overall = tested(list(range(len(kept)))).test
    return Drift(terms, overall, periods[1] / periods[0], coefficients, errors)


def _added(first: list[Any], second: list[Any]) -> list[Any]:
    return list(map(add, first, second))


def _with_squares(directions: Floats, stretch: MarkedRows) -> MarkedRows:
    return replace(stretch, x=np.vstack([stretch.x, np.square(directions @ stretch.x)]))


def curvature(
    timeline: Timeline, best: Maximum, model: RegressionModel, basis: Decomposition
) -> Floats:
    """The sums of ``residuals.curvature_sums``: for the square of each number, and of the fit."""
    kept, size = basis.kept[1:].tolist(), len(best.point)
    at = [kept.index(column) for column in curved_columns(model.design, basis.kept)]
    directions = np.vstack([_from_parameters(basis)[at], best.point])
    directions /= np.maximum(np.linalg.norm(directions, axis=1, keepdims=True), 1e-300)
    stretches = timeline.stretches.map(partial(_with_squares, directions))
    sets = risk_sets(stretches, np.append(best.point, np.zeros(len(directions))))
    parts = accrued(sets, lambda own: (own, own.hazard[None]))
    whole: Surface = parts.map(lambda own: own[0].surface(own[1][0])).reduce(add)
    # A sample may lack a rare level, and the estimates are not quite its own.
    sizes, axes = np.linalg.eigh(whole.information[:size, :size])
    root = axes / np.sqrt(np.where(sizes > _LOST * sizes[-1], sizes, np.inf))
    across = whole.information[size:, :size] @ root
    scores = whole.gradient[size:] - across @ (whole.gradient[:size] @ root)
    return np.column_stack([across, scores, np.diag(whole.information)[size:]])
