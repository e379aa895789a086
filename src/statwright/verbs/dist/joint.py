"""The ``dist multivariate-normal`` verb."""

from collections.abc import Sequence
from typing import Annotated

from statwright.analysis.probability import joint
from statwright.core.arguments import verb
from statwright.core.result import Result
from statwright.numerics.arrays import DEFAULT_SEED
from statwright.verbs.options import Seed


@verb
def multivariate_normal(
    *,
    mean: Annotated[Sequence[float] | None, "Each variable's mean. By default, 0."] = None,
    covariance: Annotated[
        Sequence[Sequence[float]] | None, 'The covariance matrix, row by row, such as "4,1;1,9".'
    ] = None,
    sd: Annotated[
        Sequence[float] | None, "Each variable's SD, in place of the covariance. By default, 1."
    ] = None,
    correlation: Annotated[
        float | None, "The correlation of every pair, in place of the covariance. By default, 0."
    ] = None,
    at: Annotated[
        Sequence[float] | None,
        "Give the density at this point, and its Mahalanobis distance from the mean.",
    ] = None,
    below: Annotated[
        Sequence[float] | None,
        "Give the probability that each variable is below its bound. inf sets no bound.",
    ] = None,
    above: Annotated[
        Sequence[float] | None, "The same for lower bounds. -inf sets no bound."
    ] = None,
    middle: Annotated[
        float | None, "Give the Mahalanobis distance within which this share lies."
    ] = None,
    seed: Annotated[Seed, "The seed for the integral."] = DEFAULT_SEED,
) -> Result:
    """Densities and probabilities for 2 to 20 jointly normal variables.

    With bounds on three or more variables, the probability is a seeded numerical integral and
    comes with its standard error. In R: ``mvtnorm::dmvnorm`` and ``mvtnorm::pmvnorm``.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.dist.multivariate_normal(correlation=0.5, above=[0, 0]).probability, 4)
    0.3333
    """
    law = joint.multivariate_normal(mean, covariance, sd, correlation)
    return joint.answer(law, at, below, above, middle, seed)
