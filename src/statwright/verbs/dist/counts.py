"""The ``dist`` verbs for distributions of separate values."""

from collections.abc import Sequence
from typing import Annotated, Unpack

from statwright.analysis.probability import families
from statwright.analysis.probability.distribution import answer
from statwright.core.arguments import verb
from statwright.core.result import Result
from statwright.verbs.dist.question import LawQuestion


@verb
def bernoulli(
    *, p: Annotated[float, "The chance of success."], **asked: Unpack[LawQuestion]
) -> Result:
    """The distribution of one trial, which gives 1 for success and 0 for failure.

    In R: ``dbinom(x, 1, p)``.

    Examples
    --------
    >>> import statwright as sw
    >>> sw.dist.bernoulli(p=0.25).variance
    0.1875
    """
    return answer("dist_bernoulli", families.bernoulli(p), asked)


@verb
def binomial(
    *,
    n: Annotated[int, "The number of trials."],
    p: Annotated[float, "The chance of success in each."],
    **asked: Unpack[LawQuestion],
) -> Result:
    """Exact probabilities for the number of successes in independent trials.

    Every trial has the same chance of success. The normal approximation is shown beside the
    exact value. In R: ``pbinom``, ``qbinom`` and ``dbinom``.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.dist.binomial(n=10, p=0.5, at=7).probability, 4)
    0.1172
    """
    return answer("dist_binomial", families.binomial(n, p, "--n"), asked)


@verb
def poisson(
    *, mean: Annotated[float, "The expected count, often written λ."], **asked: Unpack[LawQuestion]
) -> Result:
    """Probabilities for a count of independent events that come at a steady rate.

    In R: ``ppois``, ``qpois`` and ``dpois``.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.dist.poisson(mean=3, at_least=5).probability, 4)
    0.1847
    """
    return answer("dist_poisson", families.poisson(mean), asked)


@verb
def discrete(
    *,
    values: Annotated[Sequence[float], "The possible values."],
    chances: Annotated[
        Sequence[float] | None,
        "The chance of each, or whole-number weights. By default, all are equally likely.",
    ] = None,
    sum_of: Annotated[int | None, "Ask about the sum of this many independent draws."] = None,
    mean_of: Annotated[int | None, "Ask about the mean of this many independent draws."] = None,
    **asked: Unpack[LawQuestion],
) -> Result:
    """The expected value, variance and probabilities of a distribution that you list.

    Sums and means of independent draws, such as two dice, are exact.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.dist.discrete(values=[1, 2, 3, 4, 5, 6], sum_of=2, at=7).probability, 4)
    0.1667
    """
    return answer(
        "dist_discrete", families.repeated(families.listed(values, chances), sum_of, mean_of), asked
    )
