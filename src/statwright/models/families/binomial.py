"""Successes out of trials. In R: ``glm(cbind(successes, failures) ~ x, binomial)``.

The outcome is each row's share, and its weight is the number of trials. Giving the trials
chooses this family, so it is not among those that a user names.
"""

import numpy as np

from statwright.models.families.family import LOGIT, Family
from statwright.numerics.arrays import Floats
from statwright.numerics.distributions import special
from statwright.numerics.likelihoods import Canonical, Derivatives, expit


class Proportion(Canonical):
    def derivatives(self, eta: Floats, y: Floats) -> Derivatives:
        yes, no = expit(eta[0]), expit(-eta[0])
        missed = y * np.maximum(-eta[0], 0) + (1 - y) * np.maximum(eta[0], 0)
        log_likelihood = -missed - np.log1p(np.exp(-abs(eta[0]))) - _perfect(y)
        return Derivatives(log_likelihood, (y * no - (1 - y) * yes)[None], {(0, 0): yes * no})

    def expected(self, eta: Floats) -> Floats:
        return expit(eta)

    def link(self, expected: Floats) -> Floats:
        return np.log(expected / (1 - expected))

    def saturated_in(self, y: Floats, trials: Floats | None) -> Floats:
        assert trials is not None
        orders = special("betaln", trials * y + 1, trials * (1 - y) + 1) + np.log1p(trials)
        return trials * _perfect(y) - orders

    def leverage_slope(self, eta: Floats, spread: Floats) -> Floats:
        yes, no = expit(eta[0]), expit(-eta[0])
        return spread[0] * no * yes * (no - yes)


def _perfect(y: Floats) -> Floats:
    """One trial's mean log-likelihood when its chance is the share observed."""
    return special("xlogy", y, y) + special("xlogy", 1 - y, 1 - y)


BINOMIAL = Family(
    "binomial",
    "a binomial model",
    "Logistic regression of successes out of trials",
    outcome="share",
    link=LOGIT,
    subject="the odds of {success} are",
    likelihood=Proportion(),
    in_r=("glm", "binomial"),
    law_in_r="binomial",
)
