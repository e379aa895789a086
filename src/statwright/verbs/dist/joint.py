"""The ``dist multivariate-normal`` verb."""

from collections.abc import Sequence

from statwright.analysis.probability import joint
from statwright.core.result import Result
from statwright.numerics.arrays import DEFAULT_SEED


def multivariate_normal(
    *,
    mean: Sequence[float] | None = None,
    covariance: Sequence[Sequence[float]] | None = None,
    sd: Sequence[float] | None = None,
    correlation: float | None = None,
    at: Sequence[float] | None = None,
    below: Sequence[float] | None = None,
    above: Sequence[float] | None = None,
    middle: float | None = None,
    seed: int = DEFAULT_SEED,
) -> Result:
    """Densities and probabilities for 2 to 20 jointly normal variables.

    With bounds on three or more variables, the probability is a seeded numerical integral and
    comes with its standard error. In R: ``mvtnorm::dmvnorm`` and ``mvtnorm::pmvnorm``.

    Parameters
    ----------
    mean
        Each variable's mean. By default, 0.
    covariance
        The covariance matrix, row by row, such as "4,1;1,9".
    sd
        Each variable's SD, in place of the covariance. By default, 1.
    correlation
        The correlation of every pair, in place of the covariance. By default, 0.
    at
        Give the density at this point, and its Mahalanobis distance from the mean.
    below
        Give the probability that each variable is below its bound. inf sets no bound.
    above
        The same for lower bounds. -inf sets no bound.
    middle
        Give the Mahalanobis distance within which this share lies.
    seed
        The seed for the integral.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.dist.multivariate_normal(correlation=0.5, above=[0, 0]).probability, 4)
    0.3333
    """
    law = joint.multivariate_normal(mean, covariance, sd, correlation)
    return joint.answer(law, at, below, above, middle, seed)
