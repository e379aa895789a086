"""The log odds of lying above each level but the last. In R: ``MASS::polr``."""

import numpy as np

from statwright.models.families.family import LOGIT, Family
from statwright.numerics.arrays import Floats
from statwright.numerics.likelihoods import Derivatives, Likelihood, expit


class Cumulative(Likelihood):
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

    def link(self, expected: Floats) -> Floats:
        below = np.cumsum(expected)[:-1]
        return np.log((expected.sum() - below) / below)


def _log_expit(eta: Floats) -> Floats:
    return np.minimum(eta, 0) - np.log1p(np.exp(-abs(eta)))


FAMILY = Family(
    "ordinal",
    "an ordinal model",
    "Ordinal logistic regression with proportional odds",
    outcome="ranks",
    link=LOGIT,
    subject="the odds of a higher {name} are",
    likelihood=Cumulative(),
    alternative="multinomial",
    in_r=("MASS::polr", "Hess = TRUE"),
)
