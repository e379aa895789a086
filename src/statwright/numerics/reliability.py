"""How reliable a sum of items is, from their covariance matrix."""

from dataclasses import dataclass
from math import log, nan, sqrt

import numpy as np

from statwright.numerics.arrays import Floats
from statwright.numerics.distributions import FisherF, Normal
from statwright.numerics.factors import Factors
from statwright.numerics.likelihoods import expit

_NO_VARIANCE = 1e-12


def _alpha(k: int, own: Floats, total: Floats) -> Floats:
    """From the sum of k items' variances, and the variance of their sum."""
    return (k / (k - 1) if k > 1 else nan) * (1 - own / _varying(total, own))


def _varying(total: Floats, own: Floats) -> Floats:
    return np.where(total > _NO_VARIANCE * own, total, nan)


def alpha(covariance: Floats) -> float:
    """Cronbach's α. In R: ``psych::alpha``."""
    return float(_alpha(len(covariance), covariance.trace(), covariance.sum()))


def feldt_interval(value: float, n: int, k: int, level: float) -> tuple[float, float]:
    """In R: ``psych::alpha.ci``."""
    law, tail = FisherF(n - 1, (n - 1) * (k - 1)), (1 - level) / 2
    return 1 - (1 - value) * law.upper_quantile(tail), 1 - (1 - value) * law.quantile(tail)


def without_each(covariance: Floats) -> tuple[Floats, Floats]:
    """Each item's correlation with the sum of the others, and their α."""
    own = covariance.diagonal()
    shared, others = covariance.sum(axis=0) - own, own.sum() - own
    rest = _varying(covariance.sum() - 2 * shared - own, others)
    return np.clip(shared / np.sqrt(own * rest), -1, 1), _alpha(len(own) - 1, others, rest)


def against_the_rest(correlation: Floats) -> Floats:
    """A sign for each item, by the first principal component. Most are 1, or else the first is."""
    signs = np.where(np.linalg.eigh(correlation)[1][:, -1] < 0, -1.0, 1.0)
    return signs * (np.sign(signs.sum()) or signs[0])


@dataclass(frozen=True, eq=False)
class Omega:
    """McDonald's ω of the items' sum, from one factor of their correlations and their ``sds``."""

    factor: Factors
    sds: Floats

    @property
    def _parts(self) -> tuple[float, float]:
        """The sum's loading, and its variance apart from the factor."""
        return self.sds @ self.factor.loadings[:, 0], self.sds**2 @ self.factor.uniquenesses

    @property
    def value(self) -> float:
        loading, unique = self._parts
        return loading**2 / (loading**2 + unique)

    @property
    def sensitivity(self) -> Floats:
        """The matrix M for which a standardised row z moves the log odds of ω by zᵀMz."""
        loadings, (loading, unique) = self.factor.loadings[:, 0], self._parts
        precision = np.linalg.inv(np.outer(loadings, loadings) + np.diag(self.factor.uniquenesses))
        pull = precision @ loadings
        own, across = loadings @ pull * precision + np.outer(pull, pull), precision * pull
        information = np.block([[own, across], [across.T, precision**2 / 2]])
        gradient = np.append(2 * self.sds / loading, -(self.sds**2) / unique)
        first, second = np.split(np.linalg.lstsq(information, gradient)[0], 2)
        change = np.outer(first, loadings) + np.outer(loadings, first) + np.diag(second)
        return precision @ change @ precision / 2

    def interval(self, variance: float, level: float) -> tuple[float, float]:
        """From the variance of its log odds."""
        reach = Normal().upper_quantile((1 - level) / 2) * sqrt(variance)
        low, high = expit(log(self.value / (1 - self.value)) + np.array([-reach, reach]))
        return float(low), float(high)
