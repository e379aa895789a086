"""The log odds of an event. In R: ``glm(family = binomial)``."""

import numpy as np

from statwright.models.families.family import LOGIT, Family
from statwright.numerics.arrays import Floats
from statwright.numerics.likelihoods import Canonical, Derivatives, expit


class Logistic(Canonical):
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

    def link(self, expected: Floats) -> Floats:
        return np.log(expected[1:] / expected[0])

    def leverage_slope(self, eta: Floats, spread: Floats) -> Floats:
        no, yes = self.expected(eta)
        return spread[0] * no * yes * (no - yes)


FAMILY = Family(
    "logistic",
    "a logistic model",
    "Logistic regression",
    outcome="event",
    link=LOGIT,
    subject="the odds that {name} is {level} are",
    likelihood=Logistic(),
    in_r=("glm", "binomial"),
    law_in_r="binomial",
)
