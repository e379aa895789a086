"""Counts whose variance is their mean. In R: ``glm(family = poisson)``."""

import numpy as np

from statwright.models.error_kinds import HC3
from statwright.models.families.family import LOG, Family
from statwright.numerics.arrays import Floats
from statwright.numerics.distributions import special
from statwright.numerics.likelihoods import Canonical, Derivatives, Likelihood

_LARGEST_LOG = 300.0


class CountLikelihood(Likelihood):
    """Poisson counts on a log scale. Other families of counts start from these methods."""

    def derivatives(self, eta: Floats, y: Floats) -> Derivatives:
        mean = self.expected(eta)[0]
        # Written with expm1, so that large counts near their means keep their digits.
        gap = np.minimum(eta[0], _LARGEST_LOG) - np.log(np.where(y > 0, y, 1))
        log_likelihood = np.where(y > 0, y * (gap - np.expm1(gap)), -mean)
        return Derivatives(log_likelihood, (y - mean)[None], {(0, 0): mean})

    def expected(self, eta: Floats) -> Floats:
        return np.exp(np.minimum(eta, _LARGEST_LOG))

    def link(self, expected: Floats) -> Floats:
        return np.log(expected)

    def saturated(self, y: Floats) -> Floats:
        return special("xlogy", y, y) - y - special("gammaln", y + 1)

    def limits(
        self, mean: Floats, error: Floats, dispersion: Floats | float, level: float
    ) -> Floats:
        """Quantiles of a negative binomial with this dispersion and the mean's uncertainty."""
        ratio = np.maximum(dispersion, 1 + 1e-6) + mean * error**2
        size, tail = mean / (ratio - 1), (1 - level) / 2
        limits = [special("btdtrib", size, share, 1 / ratio) for share in (tail, 1 - tail)]
        return np.maximum(np.ceil(np.array(limits) - 1), 0) + 0.0


class PoissonLikelihood(CountLikelihood, Canonical):
    def leverage_slope(self, eta: Floats, spread: Floats) -> Floats:
        return spread[0] * self.expected(eta)


FAMILY = Family(
    "poisson",
    "a Poisson model",
    "Poisson regression",
    outcome="count",
    link=LOG,
    subject="the {amount} of {name} is",
    likelihood=PoissonLikelihood(),
    errors=HC3,
    alternative="negbin",
    in_r=("glm", "poisson"),
    law_in_r="poisson",
)
