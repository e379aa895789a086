"""A likelihood's extra parameters, by turns with the coefficients. In R: ``MASS::glm.nb``."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from math import nan

import numpy as np

from statwright.models.fitting.likelihood import Objective
from statwright.models.fitting.problem import Problem
from statwright.models.fitting.rows import DesignBlock
from statwright.numerics.arrays import Floats
from statwright.numerics.likelihoods import Likelihood
from statwright.numerics.newton import Surface, maximise

_NUDGE, _NO_GAIN = 2.0**-6, 1e-6
# The five-point rules for a slope and for minus a second derivative, less their middle point.
_STEPS = _NUDGE * np.array([-2, -1, 1, 2])
_RULES = np.array([[1, -8, 8, -1], np.array([1, -16, -16, 1]) / _NUDGE]) / (12 * _NUDGE)


def with_extras(
    problem: Problem, objective: Objective, start: Floats
) -> tuple[Objective, Floats, dict[str, float]]:
    """The objective at their estimates, its maximum, and each estimate with its standard error.

    They are searched on a log scale from 1. Their defaults stay if nothing fits better.
    """
    names = list(problem.family.extras)
    if not names or (simplest := objective.maximise(start)).escape is not None:
        return objective, start, {}
    point = simplest.point

    def at(logs: Floats) -> Objective:
        values = dict(zip(names, np.exp(logs).tolist(), strict=True))
        return replace(objective, likelihood=replace(objective.likelihood, **values))

    def heights(objectives: Sequence[Objective]) -> Floats:
        likelihoods = [each.likelihood for each in objectives]
        return objective.rows.fold(partial(_heights, likelihoods, objective.to_design(point)))

    def profile(logs: Floats) -> Surface:
        nonlocal point
        point = at(logs).maximise(point).point
        around = (logs + step * axis for step in _STEPS for axis in np.eye(len(names)))
        found = heights([at(each) for each in (logs, *around)])
        value, (slope, bend) = float(found[0]), _RULES @ found[1:].reshape(len(_STEPS), -1)
        if max(abs(value - floor), *abs(slope)) < no_gain:
            return Surface(value, 0 * slope, np.eye(len(names)))
        # The profile flattens towards infinity, so no step may multiply a parameter by over e.
        return Surface(value, slope, np.diag(np.maximum(bend, abs(slope))))

    (floor,) = heights([objective])
    no_gain = _NO_GAIN + 1e-12 * abs(floor)
    best = maximise(profile, np.zeros(len(names)), tolerance=1e-12 + 1e-18 * problem.n)
    errors = np.exp(best.point) / np.sqrt(np.diag(best.surface.information))
    if best.surface.value < floor + no_gain:
        point, errors = simplest.point, errors * nan
    elif best.escape is None:
        objective = at(best.point)
    else:
        raise problem.refuse(f"the search for {' and '.join(names)} did not converge.")
    figures = {f"{name}_std_error": error for name, error in zip(names, errors, strict=True)}
    return objective, point, vars(objective.likelihood) | figures


def _heights(likelihoods: Sequence[Likelihood], coefficients: Floats, block: DesignBlock) -> Floats:
    """The first one's whole log-likelihood, and then how far each other lies above it."""
    eta = block.predictors(coefficients, block.x)
    relative = np.array([one.derivatives(eta, block.y).log_likelihood for one in likelihoods])
    each = relative + [one.saturated(block.y) for one in likelihoods]
    each[1:] -= each[0]
    return block.weighed(each).sum(axis=1)
