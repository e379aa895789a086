"""Any family that has a likelihood, by maximising it, or by Firth's method."""

from collections.abc import Iterable
from dataclasses import replace
from math import inf, nan

import numpy as np

from statwright.core import words
from statwright.core.spelling import option
from statwright.models.fitting.extras import with_extras
from statwright.models.fitting.fit import Decomposition, Fit, FitMethod, criteria
from statwright.models.fitting.level_residuals import level_sandwich, level_sums
from statwright.models.fitting.likelihood import LikelihoodRatios, Objective
from statwright.models.fitting.problem import Problem
from statwright.models.fitting.residuals import Working
from statwright.models.fitting.sandwich import FEW_EVENTS, residual_sums, sandwich
from statwright.models.formula.terms import Term
from statwright.numerics.arrays import Floats
from statwright.numerics.estimates import Estimates, JointTest
from statwright.numerics.least_squares import cholesky, invert
from statwright.numerics.likelihoods import Canonical
from statwright.numerics.newton import Maximum

# From a fit to this share of the rows, Newton's method mostly needs two passes.
_LEAST_WARM, _SHORT_STEP = 0.025, 5
_WARM_ROWS, _MOST_WARM, _LONG = 30_000, 0.2, 100_000
# Refitting for each term, or along each coefficient's profile, is allowed this much work.
_REFIT_WORK, _PROFILE_WORK, _WORK_OF_A_PASS = 2e7, 4e5, 3000
_FIRTH = FitMethod("firth_", penalised=True)


def fit_generalised(problem: Problem, *, checked: bool) -> Fit:
    family, warm = problem.family, _WARM_ROWS / problem.rows.table.n_rows
    warm = max(warm, _LEAST_WARM) if problem.rows.has_room(_LEAST_WARM) else warm
    held = warm <= _MOST_WARM and problem.rows.has_room(warm)
    basis = Decomposition.of(problem, sample=warm if held else problem.drawn_share * checked)
    objective = _objective(problem, basis)
    objective, start, extras = with_extras(problem, objective, _warm_start(objective, warm))
    best, null = _with_null(problem, objective, start)
    separating: tuple[Term, ...] = ()
    if best.escape is not None:
        objective = replace(objective, rows=replace(objective.rows, near=True))
        separating = _separating(problem, objective, basis, best.escape)
        objective, best = _penalised(problem, objective, separating)
    free, surface, scoring = objective.free, best.surface, objective.likelihood.scoring()
    if scoring is not objective.likelihood:
        (surface,) = replace(objective, likelihood=scoring).evaluate([best.point])
    inner = free @ invert(cholesky(free.T @ surface.information @ free))
    classical = Estimates(objective.to_design(best.point), objective.to_design(inner))
    working, sums = None, {}
    if family.has_one_predictor:
        working = Working(classical.values, classical.root, scoring)
        sums = residual_sums(problem, working, basis.kept, checked=checked)
    else:
        sums = level_sandwich(problem, objective, best.point, inner)
    if checked and not (family.has_one_predictor or objective.penalised):
        sums |= level_sums(problem, objective, best.point, inner, basis.kept)
    if checked and family.is_ordered and (parallel := _parallel(objective, best)):
        sums["proportional_odds"] = parallel
    size = free.shape[1]
    sparse = min(sums.get("trials", [sums.get("positive", inf)])) < FEW_EVENTS * (
        size - problem.design.intercept
    )
    floored = bool(objective.penalised or sparse)
    estimates = sandwich(problem, classical, sums, floored=floored)
    dispersion = nan if family.has_levels else sums["powers"][1] / (problem.n - size or nan)
    model = problem.model(estimates, basis.relations, dispersion)
    model = replace(model, family=replace(family, likelihood=objective.likelihood))
    figures = _figures(problem, objective, best, null, sums.get("saturated", 0.0)) | extras
    figures |= {} if family.has_levels else {"dispersion": dispersion}
    method = _FIRTH if objective.penalised else FitMethod()
    fit = Fit(
        method,
        problem,
        model,
        classical,
        figures,
        working,
        sums,
        separating=separating,
        floored=floored,
    )
    work = (problem.n * size + _WORK_OF_A_PASS) * np.array([len(problem.design.terms), size])
    if not checked or problem.errors.is_robust or work[0] > _REFIT_WORK:
        return fit
    profiled = objective.penalised and work[1] <= _PROFILE_WORK
    return replace(fit, ratios=LikelihoodRatios(objective, best, inner), profiled=profiled)


def _objective(problem: Problem, basis: Decomposition) -> Objective:
    """Parameters are the coefficients of the orthonormal design, which start at the null model."""
    size, rank, likelihood = problem.n_predictors, basis.rank, problem.family.likelihood
    assert likelihood is not None
    start, free = np.zeros((size, rank)), np.eye(size * rank)
    if problem.design.intercept:
        start[:, 0] = problem.null_intercepts * basis.factor[0, 0]
    if problem.family.is_ordered:
        shared = np.tile(np.eye(rank)[:, 1:], (size, 1))
        free = np.hstack([free[:, ::rank], shared])
    # A long table is spared a last pass, which would change no error in its seventh digit.
    tolerance = 1e-14 * problem.n if problem.n > _LONG else 1e-21
    return Objective(problem.rows, likelihood, basis.transform(), start.ravel(), free, tolerance)


def _warm_start(objective: Objective, share: float) -> Floats:
    """A fit to a sample saves most of the passes over a long table."""
    if share > _MOST_WARM:
        return objective.start
    sampled = replace(objective, rows=objective.rows.thinned(share), tolerance=1e-3)
    best = sampled.maximise(objective.start)
    if best.escape is not None:
        return objective.start
    # The sample's information serves the first step, if that is as short as sampling makes it.
    free = objective.free
    gradient = free.T @ objective.rough_gradient(best.point)
    if not np.isfinite(gradient).all():
        return best.point
    move = np.linalg.lstsq(free.T @ best.surface.information @ free / share, gradient)[0]
    is_short = gradient @ move <= _SHORT_STEP * len(move) / share
    return best.point + free @ move if is_short else best.point


def _with_null(problem: Problem, objective: Objective, start: Floats) -> tuple[Maximum, float]:
    """The fit, and the log-likelihood with no slopes, which may need a fit beside it."""
    design, totals = problem.design, problem.totals
    is_counted = totals.sum() == problem.n and not problem.settings.survey_weights
    if is_counted and design.intercept and not design.offsets:
        return objective.maximise(start), float(totals @ np.log(totals / problem.n))
    slopes = _in_every_predictor(problem, range(design.intercept, len(design)))
    best, null = objective.maximise_each([(start, None), (objective.start, slopes)])
    return best, null.surface.value


def _separating(
    problem: Problem, objective: Objective, basis: Decomposition, escape: Floats
) -> tuple[Term, ...]:
    """The terms that separate the outcome alone, or else all that the fit runs off along."""
    design, size = problem.design, problem.n_predictors
    lengths = np.zeros(len(design))
    lengths[basis.kept] = np.linalg.norm(basis.factor[design.intercept : -1, :-1], axis=0)
    moves = abs(objective.to_design(escape).reshape(size, -1)).max(axis=0) * lengths
    moving = [term for term, at in design.terms.items() if moves[at].max() > 1e-4 * moves.max()]
    if len(moving) < 2 or problem.n * len(design) * size * len(moving) > _REFIT_WORK:
        return tuple(moving)

    def alone(term: Term) -> tuple[Floats, Floats]:
        others = [i for i in basis.kept if design.regressors[i].term not in (term, ())]
        return objective.start, _in_every_predictor(problem, others)

    fits = zip(moving, objective.maximise_each(list(map(alone, moving))), strict=True)
    return tuple(term for term, fit in fits if fit.escape is not None) or tuple(moving)


def _in_every_predictor(problem: Problem, columns: Iterable[int]) -> Floats:
    """The contrasts that pick these columns' coefficients."""
    size = len(problem.design)
    places = [k * size + index for index in columns for k in range(problem.n_predictors)]
    return np.eye(size * problem.n_predictors)[places]


def _penalised(
    problem: Problem, objective: Objective, separating: tuple[Term, ...]
) -> tuple[Objective, Maximum]:
    names = words.listing(dict.fromkeys(f.label for term in separating for f in term))
    parts = "levels" if problem.outcome.levels else "values"
    cause = f"there is separation: {names or 'the model'} can tell some {parts} of "
    cause += f"{problem.outcome.name} apart without error, so no finite estimate exists."
    if not isinstance(objective.likelihood, Canonical):
        other = problem.family.alternative
        instead = f", or use {option('family', other)}" if other else ""
        raise problem.refuse(f"{cause} Merge sparse levels{instead}.")
    objective = replace(objective, penalised=True, tolerance=max(objective.tolerance, 1e-19))
    best = objective.maximise(objective.start)
    if best.escape is not None:
        raise problem.refuse(f"{cause} Firth's method did not converge either. Use fewer terms.")
    return objective, best


def _parallel(objective: Objective, best: Maximum) -> JointTest | None:
    """The likelihood ratio against a slope for each threshold. In R: ``ordinal::nominal_test``."""
    size, n_free = objective.free.shape
    loose = replace(objective, free=np.eye(size), tolerance=1e-9).maximise(best.point)
    if loose.escape is not None or size == n_free:
        return None
    return JointTest(2 * (loose.surface.value - best.surface.value), size - n_free)


def _figures(
    problem: Problem, objective: Objective, best: Maximum, null: float, perfect: float
) -> dict[str, float]:
    plain = replace(objective, penalised=False)
    value = plain.evaluate([best.point])[0].value if objective.penalised else best.surface.value
    return {
        "deviance": -2 * value,
        "null_deviance": -2 * null,
        "pseudo_r_squared": 1 - value / null if null < 0 else nan,
        **criteria(
            value + perfect, objective.free.shape[1] + len(problem.family.extras), problem.n
        ),
    }
