"""A model's log-likelihood as a function of its parameters, with or without Firth's penalty."""

from dataclasses import dataclass, replace
from functools import partial
from math import inf, isfinite, nan, sqrt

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

_MOST_PROFILE_FITS = 40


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

    def _highest(self, start: Floats, constraints: Floats) -> Maximum:
        """Only the height matters here, and it settles sooner than the point."""
        enough = 1e-8 if self.objective.penalised else 1e-12
        quick = replace(self.objective, tolerance=max(self.objective.tolerance, enough))
        return quick.maximise(start, constraints)

    def _with_zeros(self, constraints: Floats) -> float:
        if not len(constraints):
            return self.best.surface.value
        start = self.objective.start
        if np.any(constraints @ self.objective.to_design(start)):
            start = np.zeros_like(start)
        return self._highest(start, constraints).surface.value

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
        stride = self.root @ spread / error
        estimate = float(contrast @ self.objective.to_design(self.best.point))
        low, high = (side * self._reach(contrast, side * stride, edge) for side in (-1, 1))
        return estimate + low * error, estimate + high * error

    def _reach(self, contrast: Floats, stride: Floats, edge: float) -> float:
        """How many strides it takes for the root of twice the fall to reach the edge.

        That root is nearly straight in the strides, and the gradient gives its slope, so Newton's
        method needs few fits. Each starts on the line through the last.
        """
        near, far, steps, heading = 0.0, inf, edge, stride
        for _ in range(_MOST_PROFILE_FITS):
            found = self._highest(self.best.point + steps * heading, contrast[None])
            root = sqrt(max(2 * (self.best.surface.value - found.surface.value), 0))
            if abs(root - edge) < 1e-6 or far - near < 1e-6 * near:
                return steps
            near, far = (steps, far) if root < edge else (near, steps)
            falling, guess = -float(found.surface.gradient @ stride), inf
            if isfinite(root):
                heading = (found.point - self.best.point) / steps
                guess = steps + (edge - root) * root / falling if falling > 0 else inf
            limit = min(far, 3 * steps)
            steps = guess if near < guess < limit else (near + limit) / 2
        return inf
