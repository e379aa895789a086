"""What a likelihood supplies, as functions of linear predictors.

``eta`` has a row for each linear predictor and a column for each case. Outcomes are counts, or
levels numbered from 0.
"""

from abc import ABC, abstractmethod

import numpy as np

from statwright.core.frozen import frozen
from statwright.numerics.arrays import Floats


@frozen
class Derivatives:
    """Each case's log-likelihood relative to a perfect fit, and its derivatives in ``eta``.

    ``curvature`` is minus the second derivative, for each pair (k ≤ l) at which it is not zero.
    """

    log_likelihood: Floats
    slope: Floats
    curvature: dict[tuple[int, int], Floats]


@frozen
class Likelihood(ABC):
    """A subclass's fields are its extra parameters, which are positive and estimated too.

    Their defaults give the simplest model, and may be infinite.
    """

    @abstractmethod
    def derivatives(self, eta: Floats, y: Floats) -> Derivatives: ...

    @abstractmethod
    def expected(self, eta: Floats) -> Floats:
        """A row of means, or a row of probabilities for each level."""

    @abstractmethod
    def link(self, expected: Floats) -> Floats:
        """The linear predictors that give this mean, or these totals of the levels."""

    def saturated(self, y: Floats) -> Floats:
        """Each case's log-likelihood in a perfect fit."""
        return np.zeros(len(y))

    def saturated_in(self, y: Floats, trials: Floats | None) -> Floats:
        """The same where a case may be a share of several trials."""
        return self.saturated(y)

    def scoring(self) -> "Likelihood":
        """The same with the curvature that the covariance uses, if that is the expected one."""
        return self

    def limits(self, mean: Floats, error: Floats, dispersion: float, level: float) -> Floats | None:
        """Bounds for one new row, if it has any. ``error`` is that of the linear predictor."""
        return None


class Canonical(Likelihood):
    """A likelihood to which Firth's penalty can be applied."""

    @abstractmethod
    def leverage_slope(self, eta: Floats, spread: Floats) -> Floats:
        """The derivative in ``eta`` of the curvature times ``spread``, the variance of ``eta``."""


def expit(eta: Floats) -> Floats:
    return 1 / (1 + np.exp(np.minimum(-eta, 700.0)))


def information(z: Floats, found: Derivatives, counts: Floats | None) -> Floats:
    """Minus the Hessian in the coefficients, which run predictor by predictor."""
    size, n_predictors = len(z), len(found.slope)
    total = np.zeros((n_predictors, size, n_predictors, size))
    for (k, m), curvature in found.curvature.items():
        weights = curvature if counts is None else curvature * counts
        rooted = z * np.sqrt(abs(weights))
        total[k, :, m] = total[m, :, k] = (rooted @ rooted.T) * (1 if k == m else -1)
    return total.reshape(n_predictors * size, -1)
