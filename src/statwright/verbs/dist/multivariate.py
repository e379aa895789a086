"""The ``dist multivariate-normal`` verb."""

from collections.abc import Sequence
from typing import Annotated

from statwright.analysis.probability import joint
from statwright.analysis.probability.checks import ANY, POSITIVE, Matrix
from statwright.analysis.probability.results import DistributionResult
from statwright.core.arguments import verb
from statwright.core.options import Range
from statwright.numerics.arrays import DEFAULT_SEED
from statwright.verbs.dist.univariate import QUESTION, Share
from statwright.verbs.options import Seed

Vector = Sequence[float] | None
Bounds = Annotated[Vector, QUESTION]


@verb
def multivariate_normal(
    *,
    mean: Annotated[Vector, ANY, "Each variable's mean. By default, 0."] = None,
    covariance: Annotated[
        Matrix | None, ANY, "The covariance matrix, row by row: `covariance=[[4, 1], [1, 9]]`."
    ] = None,
    sd: Annotated[
        Vector, POSITIVE, "Each variable's SD, in place of the covariance. By default, 1."
    ] = None,
    correlation: Annotated[
        float | None,
        Range(-1, 1),
        "The correlation of every pair, in place of the covariance. By default, 0.",
    ] = None,
    at: Annotated[
        Bounds, ANY, "Give the density at this point, and its Mahalanobis distance from the mean."
    ] = None,
    below: Annotated[
        Bounds, "Give the probability that each variable is below its bound. inf sets no bound."
    ] = None,
    above: Annotated[Bounds, "The same for lower bounds. -inf sets no bound."] = None,
    middle: Annotated[Share, "Give the Mahalanobis distance within which this share lies."] = None,
    seed: Annotated[Seed, "The seed for the integral."] = DEFAULT_SEED,
) -> DistributionResult:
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
