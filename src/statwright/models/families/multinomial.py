"""The log odds of each level against the first. In R: ``nnet::multinom``."""

import numpy as np

from statwright.models.families.family import LOGIT, Family
from statwright.numerics.arrays import Floats
from statwright.numerics.likelihoods import Canonical, Derivatives


class Multinomial(Canonical):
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

    def link(self, expected: Floats) -> Floats:
        return np.log(expected[1:] / expected[0])

    def leverage_slope(self, eta: Floats, spread: Floats) -> Floats:
        p = self.expected(eta)[1:]
        inner = np.einsum("kkn->kn", spread) - 2 * np.einsum("kmn,mn->kn", spread, p)
        return p * (inner - (p * inner).sum(axis=0))

    def _log_probabilities(self, eta: Floats) -> Floats:
        every = np.vstack([np.zeros(eta.shape[1]), eta])
        every -= every.max(axis=0)
        return every - np.log(np.exp(every).sum(axis=0))


FAMILY = Family(
    "multinomial",
    "a multinomial model",
    "Multinomial logistic regression",
    outcome="labels",
    link=LOGIT,
    subject="the odds that {name} is {level} rather than {first} are",
    likelihood=Multinomial(),
    in_r=("nnet::multinom", "maxit = 1000", "reltol = 1e-14"),
)
