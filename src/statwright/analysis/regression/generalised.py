"""Logistic, Poisson, multinomial and ordinal models by maximum likelihood, or by Firth's method."""

from collections.abc import Iterable
from dataclasses import replace
from math import inf, log, nan

import numpy as np

from statwright.analysis.regression.errors import FEW_EVENTS, cluster_codes, residual_sums, sandwich
from statwright.analysis.regression.fit import Basis, Fit, criteria
from statwright.analysis.regression.likelihood import LikelihoodRatios, Objective
from statwright.analysis.regression.model import LIKELIHOODS, Model
from statwright.analysis.regression.problem import Problem
from statwright.analysis.regression.residuals import Working
from statwright.analysis.regression.rows import Block
from statwright.core import words
from statwright.numerics.arrays import Floats, weighted_sum
from statwright.numerics.estimates import Estimates, JointTest
from statwright.numerics.least_squares import cholesky, invert
from statwright.numerics.likelihoods import Poisson
from statwright.numerics.newton import Maximum
from statwright.table.formula.terms import Term

_WARM_ROWS, _LONG = 30_000, 100_000
# Refitting for each term, or along each coefficient's profile, is allowed this much work.
_REFIT_WORK, _PROFILE_WORK, _WORK_OF_A_PASS = 2e7, 4e5, 3000


def fit_generalised(problem: Problem, *, checked: bool) -> Fit:
    family, basis = problem.family, Basis.of(problem)
    objective = _objective(problem, basis)
    best = objective.maximise(_warm_start(problem, objective))
    separating: tuple[Term, ...] = ()
    if best.escape is not None:
        separating = _separating(problem, objective, basis, best.escape)
        objective, best = _penalised(problem, objective, separating)
    free = objective.free
    inner = free @ invert(cholesky(free.T @ best.surface.information @ free))
    classical = Estimates(objective.to_design(best.point), objective.to_design(inner))
    working, sums = None, {}
    if family in ("logistic", "poisson"):
        working = Working(classical.values, classical.root, objective.likelihood)
        sums = residual_sums(problem, working, basis.kept, checked=checked)
    elif problem.request.cluster is not None:
        sums = {"scores": inner.T @ objective.cluster_scores(best.point, cluster_codes(problem))}
    if checked and family == "ordinal" and (parallel := _parallel(objective, best)):
        sums["proportional_odds"] = parallel
    size, errors = free.shape[1], problem.request.errors_for(family)
    sparse = sums.get("positive", inf) < FEW_EVENTS * (size - problem.design.intercept)
    estimates = sandwich(problem, classical, sums, floored=objective.penalised or sparse)
    dispersion = sums["powers"][1] / (problem.n - size) if family == "poisson" else nan
    text, design = problem.formula.text, problem.design
    model = Model(family, text, problem.outcome, design, estimates, basis.relations, dispersion)
    fit = Fit(
        f"firth_{family}" if objective.penalised else family,
        problem,
        model,
        classical,
        errors,
        basis.kept,
        _figures(problem, objective, best)
        | ({"dispersion": dispersion} if dispersion >= 0 else {}),
        working,
        sums,
        separating=separating,
    )
    work = (problem.n * size + _WORK_OF_A_PASS) * np.array([len(design.terms), size])
    if not checked or errors != "classical" or work[0] > _REFIT_WORK:
        return fit
    profiled = objective.penalised and work[1] <= _PROFILE_WORK
    return replace(fit, ratios=LikelihoodRatios(objective, best, inner), profiled=profiled)


def _objective(problem: Problem, basis: Basis) -> Objective:
    """Parameters are the coefficients of the orthonormal design, which start at the null model."""
    size, rank = problem.n_predictors, basis.rank
    start, free = np.zeros((size, rank)), np.eye(size * rank)
    if problem.design.intercept:
        start[:, 0] = _intercepts(problem) * basis.factor[0, 0]
    if problem.family == "ordinal":
        shared = np.tile(np.eye(rank)[:, 1:], (size, 1))
        free = np.hstack([free[:, ::rank], shared])
    # A long table is spared a last pass, which would change no error in its seventh digit.
    tolerance = 1e-14 * problem.n if problem.n > _LONG else 1e-21
    likelihood = LIKELIHOODS[problem.family]
    return Objective(problem.rows, likelihood, basis.transform(), start.ravel(), free, tolerance)


def _intercepts(problem: Problem) -> Floats:
    totals, spans = problem.totals, problem.survey.spans
    offset = sum(spans[offset].mean for offset in problem.design.offsets)
    if problem.family == "poisson":
        return np.array([log(spans[problem.outcome.expression].mean) - offset])
    if problem.family == "ordinal":
        below = np.cumsum(totals)[:-1]
        return np.log((totals.sum() - below) / below) - offset
    return np.log(totals[1:] / totals[0]) - offset


def _warm_start(problem: Problem, objective: Objective) -> Floats:
    """A fit to a sample saves half of the passes over a long table."""
    rows = problem.rows
    if (share := _WARM_ROWS / rows.table.engine.n_rows) > 0.2:
        return objective.start
    sample = rows.holding(rows.encoder.encode(rows.sample(share)))
    best = replace(objective, rows=sample, tolerance=1e-3).maximise(objective.start)
    return objective.start if best.escape is not None else best.point


def _separating(
    problem: Problem, objective: Objective, basis: Basis, escape: Floats
) -> tuple[Term, ...]:
    """The terms that separate the outcome alone, or else all that the fit runs off along."""
    design, size = problem.design, problem.n_predictors
    lengths = np.zeros(len(design))
    lengths[basis.kept] = np.linalg.norm(basis.factor[design.intercept : -1, :-1], axis=0)
    moves = abs(objective.to_design(escape).reshape(size, -1)).max(axis=0) * lengths
    moving = [term for term, at in design.terms.items() if moves[at].max() > 1e-4 * moves.max()]
    if len(moving) < 2 or problem.n * len(design) * size * len(moving) > _REFIT_WORK:
        return tuple(moving)

    def runs_off(term: Term) -> bool:
        others = [i for i in basis.kept if design.regressors[i].term not in (term, ())]
        constraints = _in_every_predictor(problem, others)
        return objective.maximise(objective.start, constraints).escape is not None

    return tuple(filter(runs_off, moving)) or tuple(moving)


def _in_every_predictor(problem: Problem, columns: Iterable[int]) -> Floats:
    """The contrasts that pick these columns' coefficients."""
    size = len(problem.design)
    places = [k * size + index for index in columns for k in range(problem.n_predictors)]
    return np.eye(size * problem.n_predictors)[places]


def _penalised(
    problem: Problem, objective: Objective, separating: tuple[Term, ...]
) -> tuple[Objective, Maximum]:
    names = words.listing(dict.fromkeys(f.label for term in separating for f in term))
    cause = f"there is separation: {names or 'the model'} can tell some levels of "
    cause += f"{problem.outcome.name} apart without error, so no finite estimate exists."
    if problem.family == "ordinal":
        raise problem.refuse(f"{cause} Merge sparse levels, or use --family multinomial.")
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


def _saturated(block: Block) -> float:
    return weighted_sum(Poisson().saturated(block.y), block.counts)


def _figures(problem: Problem, objective: Objective, best: Maximum) -> dict[str, float]:
    plain, design, totals = replace(objective, penalised=False), problem.design, problem.totals
    value = plain.evaluate(best.point).value if objective.penalised else best.surface.value
    if totals.sum() == problem.n and design.intercept and not design.offsets:
        null = float(totals @ np.log(totals / problem.n))
    else:
        slopes = _in_every_predictor(problem, range(design.intercept, len(design)))
        null = plain.maximise(objective.start, slopes).surface.value
    perfect = problem.rows.fold(_saturated) if problem.family == "poisson" else 0.0
    return {
        "deviance": -2 * value,
        "null_deviance": -2 * null,
        "pseudo_r_squared": 1 - value / null if null < 0 else nan,
        **criteria(value + perfect, objective.free.shape[1], problem.n),
    }
