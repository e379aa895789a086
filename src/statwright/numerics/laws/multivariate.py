"""The multivariate normal distribution."""

from functools import cached_property
from math import log, pi, sqrt

import numpy as np

from statwright.core.frozen import frozen
from statwright.numerics.arrays import Floats
from statwright.numerics.distributions import Normal
from statwright.numerics.laws.law import unit_grid

_PRIMES = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67)
MOST_DIMENSIONS = len(_PRIMES) + 1
_SHIFTS, _POINTS = 12, 2**15


@frozen(eq=False)
class MultivariateNormal:
    """In R: ``mvtnorm::dmvnorm``, ``pmvnorm`` and ``rmvnorm``."""

    mean: Floats
    covariance: Floats

    @property
    def sd(self) -> Floats:
        return np.sqrt(np.diag(self.covariance))

    @property
    def correlation(self) -> Floats:
        return self.covariance / self.sd / self.sd[:, None]

    @property
    def is_regular(self) -> bool:
        """Whether it has a density: no variable is constant, or fixed by the others."""
        positive = bool(np.all(np.diag(self.covariance) > 0))
        return positive and bool(np.linalg.eigvalsh(self.correlation)[0] > 1e-10)

    @cached_property
    def _factor(self) -> Floats:
        return np.linalg.cholesky(self.correlation).astype(np.float64)

    def squared_distance(self, points: Floats) -> Floats:
        """Mahalanobis's, from the mean to each row."""
        return np.sum(np.linalg.solve(self._factor, ((points - self.mean) / self.sd).T) ** 2, 0)

    def log_density(self, points: Floats) -> Floats:
        volume = np.log(self.sd * np.diag(self._factor)).sum() + len(self.mean) * log(2 * pi) / 2
        return -self.squared_distance(points) / 2 - volume

    def draw(self, rng: np.random.Generator, size: int) -> Floats:
        return self.mean + rng.standard_normal((size, len(self.mean))) @ self._factor.T * self.sd

    def chance(self, low: Floats, high: Floats, rng: np.random.Generator) -> tuple[float, float]:
        """The probability of a box and its standard error, by Genz's separation of variables.

        Two bounded variables leave one integral, which a fine grid settles. More are integrated
        on randomly shifted lattices, whose spread gives the error, which SciPy does not report.
        """
        a, b = (low - self.mean) / self.sd, (high - self.mean) / self.sd
        # Turn upper tails into lower ones, where the CDF keeps its digits.
        signs = np.where(a > -b, -1.0, 1.0)
        a, b = np.minimum(signs * a, signs * b), np.maximum(signs * a, signs * b)
        order = np.argsort(Normal().cdf(b) - Normal().cdf(a), kind="stable")
        order = order[np.isfinite(a[order]) | np.isfinite(b[order])]
        correlation = (self.correlation * np.outer(signs, signs))[np.ix_(order, order)]
        box = np.linalg.cholesky(correlation), a[order], b[order]
        if len(order) <= 2:
            points, weights = unit_grid(40_001)
            return min(float(np.sum(_conditionals(*box, points[None, :]) * weights)), 1.0), 0.0
        lattice = np.outer(np.sqrt(_PRIMES[: len(order) - 1]), np.arange(_POINTS))
        shifts = rng.random((_SHIFTS, len(lattice), 1))
        means = [_conditionals(*box, abs((lattice + by) % 1 * 2 - 1)).mean() for by in shifts]
        return float(np.mean(means)), float(np.std(means, ddof=1) / sqrt(_SHIFTS))


def _conditionals(factor: Floats, a: Floats, b: Floats, uniforms: Floats) -> Floats:
    """The product of each variable's chance of its range, given draws of those before it."""
    product, drawn = np.ones(uniforms.shape[1]), np.zeros((len(a), uniforms.shape[1]))
    for i, row in enumerate(factor):
        centre = row[:i] @ drawn[:i]
        low, high = (a[i] - centre) / row[i], (b[i] - centre) / row[i]
        sign = np.where(low > 0, -1.0, 1.0)
        start, stop = Normal().cdf(sign * low), Normal().cdf(sign * high)
        product *= abs(stop - start)
        if i < len(a) - 1:
            drawn[i] = sign * Normal().quantile(start + uniforms[i] * (stop - start)).clip(-40, 40)
    return product
