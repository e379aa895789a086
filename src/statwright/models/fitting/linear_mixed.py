"""A linear model with random terms, from its cross-products. In R: ``lmerTest::lmer``."""

from functools import partial
from math import log, pi, sqrt

import numpy as np

from statwright.core.frozen import frozen
from statwright.core.progress import announce
from statwright.models.fitting.covariances import Covariances
from statwright.models.fitting.fit import Fit, FitMethod, criteria
from statwright.models.fitting.problem import Problem
from statwright.models.fitting.residuals import Working
from statwright.models.fitting.unit_residuals import finished_fit
from statwright.models.fitting.units import GroupedProblem
from statwright.models.mixed.model import UnitEffects
from statwright.numerics.arrays import Floats
from statwright.numerics.ascent import Height
from statwright.numerics.effects import EffectFactor
from statwright.numerics.estimates import Satterthwaite
from statwright.numerics.least_squares import cholesky, invert

_REML = FitMethod("mixed_", "Linear mixed model, by REML", restricted=True)
_ML = FitMethod("mixed_", "Linear mixed model, by maximum likelihood")
# Cross-products keep too few digits of a residual sum of squares below this share of the whole.
_EXACT, _ROUNDING = 1e-11, 1e-14


@frozen
class _Solution:
    """The fit at given covariances. ``solved`` has the standard effects of each summed column."""

    factor: EffectFactor
    roots: list[Floats]
    coefficients: Floats
    spread: Floats
    solved: Floats
    scale: float
    blocks: list[Floats]


def _height(
    covariances: Covariances, restricted: bool, parameters: Floats
) -> Height[_Solution] | None:
    """The log-likelihood with the coefficients and the residual variance at their best."""
    grouped, roots = covariances.grouped, covariances.roots(parameters)
    sums, layout = grouped.sums, grouped.layout
    try:
        factor = EffectFactor(layout, sums.gram, roots)
        white = factor.whitened(factor.root.T @ sums.sums)
        left = sums.own - white.T @ white
        triangle = cholesky(left[:-1, :-1])
    except np.linalg.LinAlgError:
        return None
    inverse, df = invert(triangle), grouped.problem.n - restricted * len(triangle)
    explained = inverse.T @ left[:-1, -1]
    coefficients, rss = inverse @ explained, float(left[-1, -1] - explained @ explained)
    if rss <= _EXACT * sums.own[-1, -1]:
        raise _exact(grouped.problem)
    scale, solved = sqrt(rss / df), factor.unwhitened(white)
    modes, blocks = solved @ np.append(-coefficients, 1), factor.unit_covariances()
    moving = np.column_stack(
        [modes / scale, *(solved[:, :-1] @ inverse).T[: restricted * len(inverse)]]
    )
    squares = [
        block.sum(axis=0) + np.tensordot(own, own, ((0, 2), (0, 2)))
        for block, own in zip(blocks, layout.split(moving), strict=True)
    ]
    deviance = factor.log_determinant + df * (log(2 * pi * scale**2) + 1) - sums.log_weights
    if restricted:
        deviance += 2 * np.log(abs(np.diag(triangle) * np.diag(grouped.basis.factor)[:-1])).sum()
    spread = scale * inverse
    watched = np.append(covariances.spreads(roots, scale), spread @ spread.T)
    solution = _Solution(factor, roots, coefficients, spread, solved, scale, blocks)
    gradient = covariances.gradient(parameters, squares)
    return Height(parameters, -deviance / 2, gradient, watched, solution)


def _exact(problem: Problem) -> Exception:
    groups = " or ".join(dict.fromkeys(term.label for term in problem.formula.random))
    return problem.refuse(
        f"the terms give {problem.outcome.name} exactly, which leaves no residual variance. If it "
        f"is the same in all rows of a level of {groups}, fit one row for each level instead."
    )


def fit_linear_mixed(problem: Problem, *, checked: bool, restricted: bool = True) -> Fit:
    grouped = GroupedProblem.of(problem)
    basis, covariances = grouped.basis, Covariances.of(grouped)
    if abs(basis.factor[-1, -1]) <= _ROUNDING * basis.magnitudes[-1]:
        raise _exact(problem)
    announce("Estimating the variances")
    height = partial(_height, covariances, restricted)
    summit = covariances.climb(height, covariances.start, np.diag(covariances.information))
    best, transform, rank = summit.top.state, basis.transform(), basis.rank
    solved, df = best.factor.root @ best.solved, problem.n - restricted * rank
    pulls = np.zeros((len(solved), len(transform)))
    pulls[:, basis.kept] = solved[:, :-1] @ basis.factor[:-1, :-1]
    effects = UnitEffects(
        grouped.design,
        grouped.layout,
        tuple(best.roots),
        best.scale,
        solved @ np.append(-best.coefficients, 1),
        pulls,
        grouped.sums.gram,
    )
    variation = covariances.variation(summit, effects, best.blocks, df)
    beta, whitening = grouped.start + transform @ best.coefficients, invert(best.spread)
    moves = whitening @ summit.moves[-(rank**2) :].T.reshape(-1, rank, rank) @ whitening.T
    values = beta + grouped.shift * np.eye(1, len(beta))[0]
    estimates = Satterthwaite(values, transform @ best.spread, df, moves=moves)
    figures = criteria(summit.top.value, rank + len(summit.top.point) + 1, problem.n)
    fit = Fit(
        _REML if restricted else _ML,
        grouped.problem,
        problem.model(estimates, basis.relations, best.scale**2),
        estimates,
        {"residual_sd": best.scale, **figures},
        Working(beta, transform, scale=best.scale, shift=grouped.shift),
        spreads=basis.spreads,
    )
    return finished_fit(fit, variation, best.factor if checked else None)
