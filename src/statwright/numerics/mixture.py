"""A mixture of normal distributions for weighted points, fitted by expectation–maximisation."""

from collections.abc import Sequence

import numpy as np

from statwright.core.frozen import frozen
from statwright.numerics.arrays import Floats
from statwright.numerics.ellipsoid import Ellipsoid

_MOST_STEPS = 1000


@frozen(eq=False)
class Mixture:
    """The ``shares`` of the components add up to 1, less the share of any noise."""

    components: tuple[Ellipsoid, ...]
    shares: Floats
    log_likelihood: float
    n: float

    @property
    def bic(self) -> float:
        """Lower is better. The share of any noise is not counted, as every fit has one."""
        k, p = len(self.components), len(self.components[0].centre)
        return (k * (p + 1) * (p + 2) / 2 - 1) * np.log(self.n) - 2 * self.log_likelihood


def fit_mixture(
    points: Floats,
    weights: Floats,
    start: Sequence[Ellipsoid],
    ridge: Floats,
    *,
    log_noise: float = -np.inf,
    fewest: float = 0.0,
    tolerance: float = 1e-9,
) -> Mixture | None:
    """Each component has a covariance of its own. In R: ``mclust::Mclust(x, k, "VVV")``.

    ``log_noise`` is the log density of a flat background, which takes up the cases that belong
    to no component (Banfield and Raftery, 1993). There is no fit if a component shrinks to
    ``fewest`` cases. It stops when a step gains less than ``tolerance`` in log-likelihood a case.
    """
    n, components = float(weights.sum()), tuple(start)
    shares, before = np.append(np.full(len(start), 0.95 / len(start)), 0.05), -np.inf
    for _ in range(_MOST_STEPS):
        densities = [component.log_density(points) for component in components]
        joint = np.array([*densities, np.full(len(points), log_noise)]) + np.log(shares)[:, None]
        top = joint.max(axis=0)
        joint = np.exp(joint - top)
        total = joint.sum(axis=0)
        log_likelihood = float(weights @ (top + np.log(total)))
        if abs(log_likelihood - before) < tolerance * n:
            break
        memberships, before = joint * (weights / total), log_likelihood
        shares = np.maximum(memberships.sum(axis=1) / n, 1e-300)
        if shares[:-1].min() * n <= max(fewest, 1e-6):
            return None
        components = tuple(Ellipsoid.of(points, part, ridge, ddof=0) for part in memberships[:-1])
    return Mixture(components, shares[:-1], log_likelihood, n)
