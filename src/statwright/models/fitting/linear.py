"""Ordinary and weighted least squares. In R: ``lm``."""

from functools import partial
from math import log, nan, pi, sqrt

import numpy as np

from statwright.core.progress import announce
from statwright.models.fitting.fit import Decomposition, Fit, FitMethod, criteria
from statwright.models.fitting.problem import Problem
from statwright.models.fitting.residuals import Working
from statwright.models.fitting.rows import DesignBlock
from statwright.models.fitting.sandwich import residual_sums, sandwich
from statwright.numerics.arrays import Floats
from statwright.numerics.estimates import Estimates
from statwright.numerics.least_squares import (
    add_exactly,
    condition,
    exact_gradient,
    exact_residuals,
)

# Extra precision costs forty times a plain pass, so a long table gets it only when it needs it.
_ALWAYS_REFINED_CELLS, _ILL_CONDITIONED, _MOST_REFINEMENTS = 1_000_000, 1e3, 4
_ROUNDING = 1e-15
_WEIGHTED = FitMethod("weighted_", "Weighted linear regression")


def fit_linear(problem: Problem, *, checked: bool) -> Fit:
    design, shift = problem.design, problem.outcome_shift
    basis = Decomposition.of(problem, shift, sample=problem.drawn_share * checked)
    transform, df = basis.transform(), problem.n - basis.rank - problem.n_absorbed
    beta, rss = transform @ basis.factor[:-1, -1], float(basis.factor[-1, -1] ** 2)
    small = checked and problem.n * len(design) <= _ALWAYS_REFINED_CELLS
    if small or not rss or condition(basis.factor) > _ILL_CONDITIONED:
        beta, rss = _refined(problem, transform, beta, shift)
    if sqrt(rss) <= _ROUNDING * (basis.magnitudes @ np.append(abs(beta), 1)):
        rss = 0.0
    sd, values = sqrt(rss / df), beta.copy()
    values[0] += shift
    classical = Estimates(values, sd * transform, df)
    absorption = problem.rows.encoder.absorption
    dummies = absorption.leverage if absorption else None
    working = Working(beta, transform, scale=sd, shift=shift, dummies=dummies) if rss else None
    sums = residual_sums(problem, working, basis.kept, checked=checked) if working else {}
    model = problem.model(sandwich(problem, classical, sums), basis.relations, sd**2)
    effects = basis.factor[:-1, :-1] @ beta[basis.kept]
    explained = float(np.sum(effects[design.intercept :] ** 2))
    figures = _figures(problem, explained, rss, problem.n - df, sums.get("log_weights", 0.0))
    method = _WEIGHTED if problem.settings.weights else FitMethod()
    return Fit(method, problem, model, classical, figures, working, sums, spreads=basis.spreads)


def _refined(
    problem: Problem, transform: Floats, beta: Floats, shift: float
) -> tuple[Floats, float]:
    """Solve RᵀRδ = Xᵀr with r and Xᵀr in extra precision, until δ changes nothing."""
    announce("Refining the solution")
    for _ in range(_MOST_REFINEMENTS):
        step_of = partial(_exact_sums, beta, shift)
        sums = problem.rows.fold(step_of, add_exactly, width=3 * len(beta)).sum(axis=0)
        effects = transform.T @ sums[:-1]
        step = transform @ effects
        beta = beta + step
        if np.all(abs(step) <= 1e-14 * abs(beta)) or effects @ effects <= 1e-28 * sums[-1]:
            break
    return beta, max(float(sums[-1] - effects @ effects), 0.0)


def _exact_sums(beta: Floats, shift: float, block: DesignBlock) -> Floats:
    found = exact_residuals(block.x, block.net(shift), beta)
    return exact_gradient(np.vstack([block.x, found[0]]), found, block.mass)


def _figures(
    problem: Problem, explained: float, rss: float, rank: int, log_weights: float
) -> dict[str, float]:
    n, total = problem.n, explained + rss
    log_likelihood = (log_weights - n * (log(2 * pi * rss / n) + 1)) / 2 if rss else nan
    unexplained = rss / total if total else nan
    return {
        "r_squared": explained / total if total else nan,
        "adj_r_squared": 1 - unexplained * (n - problem.design.intercept) / (n - rank),
        "residual_sd": sqrt(rss / (n - rank)),
        "ss_model": explained,
        "ss_residual": rss,
        "ss_total": total,
        "deviance": rss,
        **criteria(log_likelihood, rank + 1, n),
    }
