"""A model's log-likelihood as a function of its parameters, with or without Firth's penalty."""

from dataclasses import dataclass, replace
from functools import partial
from math import copysign, inf, nan, sqrt

import numpy as np

from statwright.analysis.regression.residuals import sum_by_cluster
from statwright.analysis.regression.rows import Block, Rows
from statwright.core.progress import announce
from statwright.numerics.arrays import Floats, weighted_sum
from statwright.numerics.distributions import Normal
from statwright.numerics.estimates import JointTest
from statwright.numerics.least_squares import cholesky, invert
from statwright.numerics.likelihoods import Canonical, Derivatives, Likelihood, information
from statwright.numerics.newton import Maximum, Surface, maximise
from statwright.numerics.roots import solve


@dataclass(frozen=True)
class _At:
    """The likelihood at one point, as functions of a block."""

    likelihood: Likelihood
    transform: Floats
    point: Floats

    def _predictors(self, block: Block) -> tuple[Floats, Floats]:
        z = self.transform.T @ block.x
        return z, block.shifted(self.point.reshape(-1, len(z)) @ z)

    def _derivatives(self, block: Block) -> tuple[Floats, Derivatives]:
        z, eta = self._predictors(block)
        return z, self.likelihood.derivatives(eta, block.y)

    def surface(self, block: Block) -> Surface:
        z, found = self._derivatives(block)
        gradient = (block.counted(found.slope) @ z.T).ravel()
        value = weighted_sum(found.log_likelihood, block.counts)
        return Surface(value, gradient, information(z, found, block.counts))

    def penalty_gradient(self, covariance: Floats, block: Block) -> Floats:
        assert isinstance(self.likelihood, Canonical)
        z, eta = self._predictors(block)
        size, rank = len(eta), len(z)
        halfway = (covariance.reshape(-1, rank) @ z).reshape(size, rank, size, -1)
        spread = np.einsum("kjmn,jn->kmn", halfway, z)
        return (block.counted(self.likelihood.leverage_slope(eta, spread)) @ z.T).ravel() / 2

    def cluster_scores(self, n_clusters: int, block: Block) -> Floats:
        z, found = self._derivatives(block)
        return np.vstack([sum_by_cluster(z * slope, block, n_clusters) for slope in found.slope])


def _add(first: Surface, second: Surface) -> Surface:
    return Surface(
        first.value + second.value,
        first.gradient + second.gradient,
        first.information + second.information,
    )


@dataclass(frozen=True)
class Objective:
    """Parameters weigh the design after ``transform``, and move along the columns of ``free``."""

    rows: Rows
    likelihood: Likelihood
    transform: Floats
    start: Floats
    free: Floats
    tolerance: float
    penalised: bool = False

    def to_design(self, parameters: Floats) -> Floats:
        """Parameters, or a matrix with a row for each, as coefficients of the design."""
        parts = np.split(parameters, len(parameters) // self.transform.shape[1])
        return np.concatenate([self.transform @ part for part in parts])

    def evaluate(self, point: Floats) -> Surface:
        """Firth's penalty is half the log determinant of the information."""
        at = _At(self.likelihood, self.transform, point)
        with np.errstate(over="ignore", invalid="ignore"):
            surface = self.rows.fold(at.surface, _add)
        if not self.penalised:
            return surface
        try:
            factor = cholesky(surface.information)
        except np.linalg.LinAlgError:
            return replace(surface, value=-inf)
        penalty, root = float(np.log(np.diag(factor)).sum()), invert(factor)
        pull = self.rows.fold(partial(at.penalty_gradient, root @ root.T))
        return Surface(surface.value + penalty, surface.gradient + pull, surface.information)

    def maximise(self, start: Floats, constraints: Floats | None = None) -> Maximum:
        """The contrasts in ``constraints`` keep the values that they have at the start."""
        announce("Maximising the likelihood")
        free = self.free
        if constraints is not None and len(constraints):
            fixed = constraints @ self.to_design(free)
            lengths = np.linalg.norm(fixed, axis=1, keepdims=True)
            _, sizes, directions = np.linalg.svd(fixed / np.where(lengths > 0, lengths, 1))
            free = free @ directions[np.count_nonzero(sizes > 1e-13) :].T
        tolerance = self.tolerance
        return maximise(self.evaluate, start, free, tolerance=tolerance, approximate=self.penalised)

    def cluster_scores(self, point: Floats, n_clusters: int) -> Floats:
        at = _At(self.likelihood, self.transform, point)
        return self.rows.fold(partial(at.cluster_scores, n_clusters), at_least=n_clusters)


@dataclass(frozen=True)
class LikelihoodRatios:
    """In R: ``car::Anova``; and for a penalised fit, the tests and intervals of ``logistf``.

    ``root`` is that of the parameters' covariance.
    """

    objective: Objective
    best: Maximum
    root: Floats

    def _highest(self, start: Floats, constraints: Floats) -> float:
        quick = replace(self.objective, tolerance=max(self.objective.tolerance, 1e-12))
        return quick.maximise(start, constraints).surface.value

    def _with_zeros(self, constraints: Floats) -> float:
        if not len(constraints):
            return self.best.surface.value
        start = self.objective.start
        if np.any(constraints @ self.objective.to_design(start)):
            start = np.zeros_like(start)
        return self._highest(start, constraints)

    def test(self, contrasts: Floats, ignoring: Floats | None = None) -> JointTest:
        if not len(contrasts):
            return JointTest(nan, 0)
        ignoring = contrasts[:0] if ignoring is None else ignoring
        drop = self._with_zeros(ignoring) - self._with_zeros(np.vstack([ignoring, contrasts]))
        return JointTest(max(2 * drop, 0.0), len(contrasts))

    def interval(self, contrast: Floats, level: float) -> tuple[float, float]:
        """The values at which the profile has fallen by half a chi-square quantile."""
        spread = contrast @ self.objective.to_design(self.root)
        error, edge = float(np.linalg.norm(spread)), Normal().upper_quantile((1 - level) / 2)
        stride, centre = self.root @ spread / error, self.best.point

        def beyond(side: float, steps: float) -> float:
            value = self._highest(centre + side * steps * stride, contrast[None])
            gap = copysign(sqrt(max(2 * (self.best.surface.value - value), 0)), steps) - edge
            return gap if abs(gap) > 1e-10 else 0.0

        estimate = float(contrast @ self.objective.to_design(centre))
        low, high = (side * solve(partial(beyond, side), edge, 0.5) for side in (-1.0, 1.0))
        return estimate + low * error, estimate + high * error
