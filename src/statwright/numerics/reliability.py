"""How reliable a sum of items is, from their covariance matrix."""

from dataclasses import replace
from math import log, nan, sqrt

import numpy as np

from statwright.core.frozen import frozen
from statwright.numerics.arrays import Floats
from statwright.numerics.distributions import FisherF, Normal
from statwright.numerics.factors import LEAST_UNIQUENESS, Factors
from statwright.numerics.likelihoods import expit

_NO_VARIANCE, _SETTLED, _MOST_STEPS = 1e-12, 1e-12, 50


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


def close_sets(closeness: Floats, least: float) -> list[list[int]]:
    """Of two or more, by average linkage, and the largest first."""
    sets, between = [[at] for at in range(len(closeness))], closeness.copy()
    np.fill_diagonal(between, -np.inf)
    while between.max() >= least:
        first, second = sorted(np.unravel_index(between.argmax(), between.shape))
        sizes = len(sets[first]), len(sets[second])
        between[first] = between[:, first] = np.average(between[[first, second]], 0, sizes)
        between[second] = between[:, second] = -np.inf
        sets[first], sets[second] = sorted([*sets[first], *sets[second]]), []
    return sorted((own for own in sets if len(own) > 1), key=len, reverse=True)


def _curvature(loadings: Floats, uniquenesses: Floats) -> tuple[Floats, Floats]:
    """One factor's inverse covariance, and a row's information on its loadings and uniquenesses."""
    covariance = np.outer(loadings, loadings) + np.diag(uniquenesses)
    precision = np.asarray(np.linalg.inv(covariance), dtype=np.float64)
    pull = precision @ loadings
    own, across = loadings @ pull * precision + np.outer(pull, pull), precision * pull
    return precision, np.block([[own, across], [across.T, precision**2 / 2]])


def polished(found: Factors, correlation: Floats) -> Factors:
    """One factor to its last digits, by Fisher's scoring, since a search stops at about eight."""
    point, k = np.append(found.loadings[:, 0], found.uniquenesses), len(correlation)
    free = np.append(np.ones(k, np.bool_), found.uniquenesses > LEAST_UNIQUENESS)
    for _ in range(_MOST_STEPS):
        precision, information = _curvature(point[:k], point[k:])
        misfit = precision @ correlation @ precision - precision
        score = np.append(misfit @ point[:k], misfit.diagonal() / 2)
        step = np.linalg.lstsq(information[np.ix_(free, free)], score[free])[0]
        point[free] += step
        if abs(step).max() < _SETTLED:
            return replace(found, loadings=point[:k, None], uniquenesses=point[k:])
        if abs(step).max() > LEAST_UNIQUENESS / _MOST_STEPS:
            break
    return found


@frozen(eq=False)
class Omega:
    """McDonald's ω of the items' sum, from one factor of their correlations and their ``sds``."""

    factor: Factors
    sds: Floats

    @property
    def _parts(self) -> tuple[float, float]:
        """The sum's loading, and its variance apart from the factor."""
        loading = float(self.sds @ self.factor.loadings[:, 0])
        return loading, float(self.sds**2 @ self.factor.uniquenesses)

    @property
    def value(self) -> float:
        loading, unique = self._parts
        return loading**2 / (loading**2 + unique)

    @property
    def sensitivity(self) -> Floats:
        """The matrix M for which a standardised row z moves the log odds of ω by zᵀMz."""
        loadings, (loading, unique) = self.factor.loadings[:, 0], self._parts
        precision, information = _curvature(loadings, self.factor.uniquenesses)
        gradient = np.append(2 * self.sds / loading, -(self.sds**2) / unique)
        first, second = np.split(np.linalg.lstsq(information, gradient)[0], 2)
        change = np.outer(first, loadings) + np.outer(loadings, first) + np.diag(second)
        return precision @ change @ precision / 2

    def interval(self, variance: float, level: float) -> tuple[float, float]:
        """From the variance of its log odds."""
        reach = Normal().upper_quantile((1 - level) / 2) * sqrt(variance)
        low, high = expit(log(self.value / (1 - self.value)) + np.array([-reach, reach]))
        return float(low), float(high)
