"""Likelihoods of outcomes that are not measurements, as functions of linear predictors.

``eta`` has a row for each linear predictor and a column for each case. Outcomes are counts, or
levels numbered from 0.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from statwright.numerics.arrays import Floats
from statwright.numerics.distributions import special

_LARGEST_LOG = 300.0


@dataclass(frozen=True)
class Derivatives:
    """Each case's log-likelihood relative to a perfect fit, and its derivatives in ``eta``.

    ``curvature`` is minus the second derivative, for each pair (k ≤ l) at which it is not zero.
    """

    log_likelihood: Floats
    slope: Floats
    curvature: dict[tuple[int, int], Floats]


class Likelihood(Protocol):
    def derivatives(self, eta: Floats, y: Floats) -> Derivatives: ...

    def expected(self, eta: Floats) -> Floats:
        """A row of mean counts, or a row of probabilities for each level."""


def expit(eta: Floats) -> Floats:
    return 1 / (1 + np.exp(np.minimum(-eta, 700.0)))


def _log_expit(eta: Floats) -> Floats:
    return np.minimum(eta, 0) - np.log1p(np.exp(-abs(eta)))


@dataclass(frozen=True)
class Logistic:
    """In R: ``glm(family = binomial)``."""

    def derivatives(self, eta: Floats, y: Floats) -> Derivatives:
        sign = 2 * y - 1
        margin = sign * eta[0]
        tail = np.exp(-abs(margin))
        larger = 1 / (1 + tail)
        smaller = tail * larger
        missed = np.where(margin > 0, smaller, larger)
        log_likelihood = np.minimum(margin, 0) - np.log1p(tail)
        return Derivatives(log_likelihood, (sign * missed)[None], {(0, 0): smaller * larger})

    def expected(self, eta: Floats) -> Floats:
        return expit(np.vstack([-eta, eta]))

    def leverage_slope(self, eta: Floats, spread: Floats) -> Floats:
        """The derivative in ``eta`` of the curvature times ``spread``, the variance of ``eta``."""
        no, yes = self.expected(eta)
        return spread[0] * no * yes * (no - yes)


@dataclass(frozen=True)
class PoissonLikelihood:
    """In R: ``glm(family = poisson)``."""

    def derivatives(self, eta: Floats, y: Floats) -> Derivatives:
        mean = self.expected(eta)[0]
        # Written with expm1, so that large counts near their means keep their digits.
        gap = np.minimum(eta[0], _LARGEST_LOG) - np.log(np.where(y > 0, y, 1))
        log_likelihood = np.where(y > 0, y * (gap - np.expm1(gap)), -mean)
        return Derivatives(log_likelihood, (y - mean)[None], {(0, 0): mean})

    def expected(self, eta: Floats) -> Floats:
        return np.exp(np.minimum(eta, _LARGEST_LOG))

    def leverage_slope(self, eta: Floats, spread: Floats) -> Floats:
        return spread[0] * self.expected(eta)

    def saturated(self, y: Floats) -> Floats:
        """Each count's log-likelihood under a mean equal to itself."""
        return special("xlogy", y, y) - y - special("gammaln", y + 1)


@dataclass(frozen=True)
class Multinomial:
    """The log odds of each level against the first. In R: ``nnet::multinom``."""

    def derivatives(self, eta: Floats, y: Floats) -> Derivatives:
        logs, size = self._log_probabilities(eta), len(eta)
        p = np.exp(logs[1:])
        pairs = ((k, m) for k in range(size) for m in range(k, size))
        return Derivatives(
            np.take_along_axis(logs, y.astype(np.intp)[None], axis=0)[0],
            (y == np.arange(1, size + 1)[:, None]) - p,
            {(k, m): p[k] * ((k == m) - p[m]) for k, m in pairs},
        )

    def expected(self, eta: Floats) -> Floats:
        return np.exp(self._log_probabilities(eta))

    def leverage_slope(self, eta: Floats, spread: Floats) -> Floats:
        p = self.expected(eta)[1:]
        inner = np.einsum("kkn->kn", spread) - 2 * np.einsum("kmn,mn->kn", spread, p)
        return p * (inner - (p * inner).sum(axis=0))

    def _log_probabilities(self, eta: Floats) -> Floats:
        every = np.vstack([np.zeros(eta.shape[1]), eta])
        every -= every.max(axis=0)
        return every - np.log(np.exp(every).sum(axis=0))


@dataclass(frozen=True)
class Cumulative:
    """The log odds of lying above each level but the last. In R: ``MASS::polr``."""

    def derivatives(self, eta: Floats, y: Floats) -> Derivatives:
        level, size = y.astype(np.intp)[None], len(eta)
        padded = np.pad(eta, ((1, 1), (0, 0)), constant_values=((np.inf, -np.inf), (0, 0)))
        low = np.take_along_axis(padded, level, axis=0)[0]
        high = np.take_along_axis(padded, level + 1, axis=0)[0]
        # The level's probability is expit(low) expit(-high) (1 - exp(high - low)).
        gap = np.maximum(low - high, 1e-100)
        log_likelihood = _log_expit(low) + _log_expit(-high) + np.log(-np.expm1(-gap))
        pull = np.exp(-gap) / -np.expm1(-gap)
        shared = pull * (1 + pull)
        below, above = y == np.arange(1, size + 1)[:, None], y == np.arange(size)[:, None]
        own = below * (expit(low) * expit(-low) + shared)
        own += above * (expit(high) * expit(-high) + shared)
        curvature = {(k, k): own[k] for k in range(size)}
        curvature |= {(k, k + 1): -shared * below[k] for k in range(size - 1)}
        slope = below * (expit(-low) + pull) - above * (expit(high) + pull)
        return Derivatives(log_likelihood, slope, curvature)

    def expected(self, eta: Floats) -> Floats:
        return np.diff(expit(-eta), axis=0, prepend=0, append=1)


Canonical = Logistic | PoissonLikelihood | Multinomial
"""The likelihoods to which Firth's penalty is applied."""


def information(z: Floats, found: Derivatives, counts: Floats | None) -> Floats:
    """Minus the Hessian in the coefficients, which run predictor by predictor."""
    size, n_predictors = len(z), len(found.slope)
    total = np.zeros((n_predictors, size, n_predictors, size))
    for (k, m), curvature in found.curvature.items():
        weights = curvature if counts is None else curvature * counts
        rooted = z * np.sqrt(abs(weights))
        total[k, :, m] = total[m, :, k] = (rooted @ rooted.T) * (1 if k == m else -1)
    return total.reshape(n_predictors * size, -1)
