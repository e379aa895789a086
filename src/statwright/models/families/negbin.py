"""Counts whose variance is mean + mean² / theta. In R: ``MASS::glm.nb``."""

from dataclasses import replace
from math import inf, isinf, log, pi

import numpy as np

from statwright.core.frozen import frozen
from statwright.models.families.family import LOG, Family
from statwright.models.families.poisson import CountLikelihood
from statwright.numerics.arrays import Floats
from statwright.numerics.distributions import special
from statwright.numerics.likelihoods import Derivatives, Likelihood


@frozen
class NegbinLikelihood(CountLikelihood):
    """Written so that no two large terms cancel as ``theta`` grows towards Poisson's infinity."""

    theta: float = inf

    @np.errstate(divide="ignore")
    def derivatives(self, eta: Floats, y: Floats) -> Derivatives:
        if isinf(theta := self.theta):
            return super().derivatives(eta, y)
        mean = self.expected(eta)[0]
        gap, less, more = abs(y - mean), np.minimum(y, mean), np.maximum(y, mean)
        own = y * np.log1p(theta * gap / (np.where(y > 0, less, 1) * (theta + more)))
        log_likelihood = np.sign(y - mean) * (theta * np.log1p(gap / (theta + less)) - own)
        share = theta / (theta + mean)
        curvature = share * mean * (theta + y) / (theta + mean)
        return Derivatives(log_likelihood, (share * (y - mean))[None], {(0, 0): curvature})

    def saturated(self, y: Floats) -> Floats:
        rest = _beyond_stirling(self.theta + y) - _beyond_stirling(np.array([self.theta]))
        return super().saturated(y) - np.log1p(y / self.theta) / 2 + rest

    def scoring(self) -> Likelihood:
        return _Scoring(self.theta)

    def limits(
        self, mean: Floats, error: Floats, dispersion: Floats | float, level: float
    ) -> Floats:
        return super().limits(mean, error, 1 + mean * (1 + error**2) / self.theta, level)


class _Scoring(NegbinLikelihood):
    def derivatives(self, eta: Floats, y: Floats) -> Derivatives:
        mean = self.expected(eta)[0]
        expected = {(0, 0): mean / (1 + mean / self.theta)}
        return replace(super().derivatives(eta, y), curvature=expected)


def _beyond_stirling(x: Floats) -> Floats:
    """What Stirling's formula leaves of log Γ(x)."""
    rest = np.polyval([-1 / 1680, 1 / 1260, -1 / 360, 1 / 12], x**-2.0) / x
    small = x[x < 30]
    rest[x < 30] = (
        special("gammaln", small) - (small - 0.5) * np.log(small) + small - log(2 * pi) / 2
    )
    return rest


FAMILY = Family(
    "negbin",
    "a negative binomial model",
    "Negative binomial regression",
    outcome="count",
    link=LOG,
    subject="the {amount} of {name} is",
    likelihood=NegbinLikelihood(),
    alternative="poisson",
    at_boundary="The counts vary no more than a Poisson model expects, so theta is infinite and "
    "this is the Poisson fit. Its AIC and BIC still count theta as a parameter.",
    in_r=("MASS::glm.nb",),
    law_in_r="glmmTMB::nbinom2",
)
