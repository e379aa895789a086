"""A centre and a covariance for weighted points: the classical pair, and one that outliers
cannot pull."""

from functools import cached_property

import numpy as np

from statwright.core.frozen import frozen
from statwright.numerics.arrays import Floats
from statwright.numerics.distributions import ChiSquare, FisherF

_STARTS, _KEPT_STARTS, _MOST_STEPS = 200, 8, 100
_MOST_SEARCHED = 1000
# With only half, a large natural group would be called outliers, and small samples fit badly.
_COVERAGE = 0.75
# The chance that reweighting sets a normal case aside.
_SET_ASIDE = 0.002


@frozen(eq=False)
class Ellipsoid:
    """``covariance`` must be positive definite."""

    centre: Floats
    covariance: Floats

    @classmethod
    def of(cls, points: Floats, weights: Floats, ridge: Floats, *, ddof: int = 1) -> "Ellipsoid":
        """``ridge`` is added to the covariance, to keep points on a plane from flattening it."""
        n = weights.sum()
        centre = weights @ points / n
        deviations = points - centre
        covariance = (deviations.T * weights) @ deviations / (n - ddof)
        floor = 1e-14 * np.diag(covariance.diagonal())
        return cls(centre, covariance + ridge + floor)

    def scaled(self, factor: float) -> "Ellipsoid":
        return Ellipsoid(self.centre, self.covariance * factor)

    @cached_property
    def whitening(self) -> Floats:
        """The matrix that gives deviations a covariance of 1 in every direction."""
        return np.linalg.inv(np.linalg.cholesky(self.covariance)).T

    @property
    def log_determinant(self) -> float:
        return -2 * float(np.log(self.whitening.diagonal()).sum())

    def squared_distances(self, points: Floats) -> Floats:
        """In R: ``mahalanobis(points, centre, covariance)``."""
        white = (points - self.centre) @ self.whitening
        return np.einsum("ij,ij->i", white, white)

    def log_density(self, points: Floats) -> Floats:
        """Of the normal distribution with this centre and covariance."""
        constant = len(self.centre) * np.log(2 * np.pi) + self.log_determinant
        return -(constant + self.squared_distances(points)) / 2


def nearest(distances: Floats, weights: Floats, n: float) -> Floats:
    """The weights of the ``n`` cases with the least distances, and 0 for the others."""
    order = np.argsort(distances)
    kept = np.empty(len(weights))
    kept[order] = np.diff(np.minimum(np.cumsum(weights[order]), n), prepend=0)
    return kept


def draw_cases(weights: Floats, size: int, rng: np.random.Generator) -> Floats:
    """How often each row is in a simple random sample of the cases."""
    ends = np.cumsum(weights)
    if ends[-1] <= size:
        return weights
    rows = np.searchsorted(ends, rng.choice(int(ends[-1]), size, replace=False), side="right")
    return np.bincount(rows, minlength=len(weights)).astype(np.float64)


def robust_ellipsoid(
    points: Floats, weights: Floats, ridge: Floats, rng: np.random.Generator
) -> Ellipsoid:
    """The minimum covariance determinant estimate, reweighted until its cases settle.

    It withstands outliers in up to a quarter of the cases. In R:
    ``robustbase::covMcd(x, alpha = 0.75)``, which reweights once.
    """
    n, p = float(weights.sum()), points.shape[1]
    searched = draw_cases(weights, max(_MOST_SEARCHED, 10 * p), rng)
    some, counts = points[searched > 0], searched[searched > 0]
    starts = (_random_start(some, ridge, rng) for _ in range(_STARTS if p <= 30 else _KEPT_STARTS))
    tried = [_concentrated(start, some, counts, ridge, steps=2) for start in starts]
    tried.sort(key=lambda fit: fit.log_determinant)
    fits = (_concentrated(fit, points, weights, ridge, _MOST_STEPS) for fit in tried[:_KEPT_STARTS])
    core = _core_size(n, p)
    fit = min(fits, key=lambda fit: fit.log_determinant).scaled(_consistency(core / n, p))
    return _reweighted(fit, core, points, weights, ridge)


def _core_size(n: float, p: int) -> float:
    return max((n + p + 1) // 2, float(np.ceil(_COVERAGE * n)))


def _random_start(points: Floats, ridge: Floats, rng: np.random.Generator) -> Ellipsoid:
    size = min(len(points), points.shape[1] + 1)
    return Ellipsoid.of(points[rng.choice(len(points), size, replace=False)], np.ones(size), ridge)


def _concentrated(
    fit: Ellipsoid, points: Floats, weights: Floats, ridge: Floats, steps: int
) -> Ellipsoid:
    """Rousseeuw and Van Driessen's step: refit to the nearest cases, which never grows it."""
    core, before = _core_size(float(weights.sum()), points.shape[1]), np.inf
    for _ in range(steps):
        fit = Ellipsoid.of(points, nearest(fit.squared_distances(points), weights, core), ridge)
        if fit.log_determinant > before - 1e-6:
            break
        before = fit.log_determinant
    return fit


def _consistency(share: float, p: int) -> float:
    """The factor that restores the covariance of normal data cut to their innermost share."""
    return 1.0 if share >= 1 else share / ChiSquare(p + 2).cdf(ChiSquare(p).quantile(share))


def _reweighted(
    fit: Ellipsoid, n: float, points: Floats, weights: Floats, ridge: Floats
) -> Ellipsoid:
    """Take back each case that a fit to ``n`` others could have predicted, by Hotelling's T²."""
    p, kept = points.shape[1], np.zeros(len(points))
    for _ in range(_MOST_STEPS):
        limit = p * (n * n - 1) / (n * (n - p)) * FisherF(p, n - p).upper_quantile(_SET_ASIDE)
        within = weights * (fit.squared_distances(points) <= limit)
        if np.array_equal(within, kept):
            break
        kept, n = within, float(within.sum())
        fit = Ellipsoid.of(points, kept, ridge).scaled(_consistency(1 - _SET_ASIDE, p))
    return fit
