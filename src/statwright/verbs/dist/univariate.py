"""The ``dist`` verbs for distributions of one variable."""

from collections.abc import Sequence
from typing import Annotated, TypedDict, Unpack

from statwright.analysis.probability import checks, families
from statwright.analysis.probability.distribution import answer
from statwright.analysis.probability.families import AnyNumber, MeanCount, MeanWait, Positive
from statwright.analysis.probability.results import DistributionResult
from statwright.analysis.probability.wording import SMALLEST
from statwright.core.arguments import verb
from statwright.core.options import Group

QUESTION = Group("Question")
Point = Annotated[float | None, checks.ANY, QUESTION]
Ends = Annotated[Sequence[float] | None, checks.ANY, QUESTION]
TAIL = checks.WordedRange(SMALLEST, below=1, wording="between 0 and 1 (from 1e-300)")
Share = Annotated[float | None, TAIL, QUESTION]
Degrees = Annotated[float, checks.SHAPE, "The degrees of freedom."]
SumOf = Annotated[int | None, checks.TRIALS, "Ask about the sum of this many independent draws."]
MeanOf = Annotated[int | None, checks.TRIALS, "Ask about the mean of this many independent draws."]


class LawQuestion(TypedDict, total=False):
    """With none of these, a result gives the moments and the chart."""

    below: Annotated[Point, "Give P(X < x)."]
    at_most: Annotated[Point, "Give P(X ≤ x)."]
    above: Annotated[
        Point, "Give P(X > x). With an upper bound too, give the probability between them."
    ]
    at_least: Annotated[Point, "Give P(X ≥ x)."]
    between: Annotated[Ends, "Give P(a ≤ X ≤ b)."]
    outside: Annotated[Ends, "Give P(X < a or X > b)."]
    at: Annotated[Point, "Give the density at x, or P(X = x) if X is discrete."]
    quantile: Annotated[
        Share, "Give the value that has this share at or below it: 0.9 for the 90th percentile."
    ]
    top: Annotated[Share, "Give the value that has this share above it: 0.05 for a critical value."]
    middle: Annotated[Share, "Give the two values that enclose this central share, such as 0.95."]
    risk_free: Annotated[Point, "Take X as a return, and give its Sharpe ratio over this rate."]


@verb
def normal(
    *,
    mean: Annotated[AnyNumber, "The mean."] = 0,
    sd: Annotated[Positive, "The standard deviation, not the variance."] = 1,
    sum_of: SumOf = None,
    mean_of: MeanOf = None,
    **asked: Unpack[LawQuestion],
) -> DistributionResult:
    """Probabilities, quantiles and z-scores of a normal distribution.

    In R: ``pnorm``, ``qnorm`` and ``dnorm``.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.dist.normal(mean=100, sd=15, above=130).probability, 4)
    0.0228
    """
    law = families.repeated(families.normal(mean, sd), sum_of, mean_of)
    return answer("dist_normal", law, asked)


@verb
def t(
    *,
    df: Degrees,
    location: Annotated[AnyNumber, "Move the centre here."] = 0,
    scale: Annotated[Positive, "Stretch the distribution by this factor."] = 1,
    **asked: Unpack[LawQuestion],
) -> DistributionResult:
    """Probabilities and critical values of Student's t distribution.

    In R: ``pt``, ``qt`` and ``dt``.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.dist.t(df=18, middle=0.95).quantile_high, 3)
    2.101
    """
    return answer("dist_t", families.t(df, location, scale), asked)


@verb
def chi2(*, df: Degrees, **asked: Unpack[LawQuestion]) -> DistributionResult:
    """Probabilities and critical values of a chi-square distribution.

    In R: ``pchisq``, ``qchisq`` and ``dchisq``.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.dist.chi2(df=1, top=0.05).quantile, 3)
    3.841
    """
    return answer("dist_chi2", families.chi2(df), asked)


@verb
def f(
    *,
    df1: Annotated[Degrees, "The numerator's degrees of freedom."],
    df2: Annotated[Degrees, "The denominator's degrees of freedom."],
    **asked: Unpack[LawQuestion],
) -> DistributionResult:
    """Probabilities and critical values of an F distribution.

    In R: ``pf``, ``qf`` and ``df``.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.dist.f(df1=3, df2=20, top=0.05).quantile, 3)
    3.098
    """
    return answer("dist_f", families.f(df1, df2), asked)


@verb
def beta(
    *,
    alpha: Annotated[
        float, checks.SHAPE, "The first shape. A higher one moves the mass towards 1."
    ],
    beta: Annotated[
        float, checks.SHAPE, "The second shape. A higher one moves the mass towards 0."
    ],
    **asked: Unpack[LawQuestion],
) -> DistributionResult:
    """Probabilities and quantiles of a beta distribution, which runs from 0 to 1.

    In R: ``pbeta``, ``qbeta`` and ``dbeta``.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.dist.beta(alpha=2, beta=1, below=0.5).probability, 4)
    0.25
    """
    return answer("dist_beta", families.beta(alpha, beta), asked)


@verb
def exponential(
    *,
    rate: Annotated[
        float | None, checks.POSITIVE, "Events per unit of time. By default, 1."
    ] = None,
    mean: Annotated[MeanWait, "The mean wait, which is 1 / rate. Give this or the rate."] = None,
    **asked: Unpack[LawQuestion],
) -> DistributionResult:
    """Probabilities and quantiles of the wait for an event that comes at a steady rate.

    In R: ``pexp``, ``qexp`` and ``dexp``.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.dist.exponential(mean=10, above=10).probability, 4)
    0.3679
    """
    return answer("dist_exponential", families.exponential(rate, mean), asked)


@verb
def uniform(
    *,
    low: Annotated[AnyNumber, "The least value."] = 0,
    high: Annotated[AnyNumber, "The greatest value."] = 1,
    **asked: Unpack[LawQuestion],
) -> DistributionResult:
    """Probabilities and quantiles of a continuous uniform distribution.

    For equally likely whole numbers, such as a die's, use dist discrete.
    In R: ``punif``, ``qunif`` and ``dunif``.

    Examples
    --------
    >>> import statwright as sw
    >>> sw.dist.uniform(low=0, high=20, below=5).probability
    0.25
    """
    return answer("dist_uniform", families.uniform(low, high), asked)


@verb
def power_law(
    *,
    exponent: Annotated[
        float,
        checks.EXPONENT,
        "The density falls as x^-exponent. It is above 1, and is Pareto's shape plus 1.",
    ],
    minimum: Annotated[Positive, "The least value."] = 1,
    **asked: Unpack[LawQuestion],
) -> DistributionResult:
    """Probabilities and quantiles of a continuous power law, or Pareto distribution.

    In R: ``actuar::ppareto1(x, exponent - 1, minimum)``.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.dist.power_law(exponent=3, above=10).probability, 4)
    0.01
    """
    return answer("dist_power_law", families.power_law(exponent, minimum), asked)


@verb
def bernoulli(
    *, p: Annotated[float, checks.CHANCE, "The chance of success."], **asked: Unpack[LawQuestion]
) -> DistributionResult:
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
    n: Annotated[int, checks.TRIALS, "The number of trials."],
    p: Annotated[float, checks.CHANCE, "The chance of success in each."],
    **asked: Unpack[LawQuestion],
) -> DistributionResult:
    """Exact probabilities for the number of successes in independent trials.

    Every trial has the same chance of success. The normal approximation is shown beside the
    exact value. In R: ``pbinom``, ``qbinom`` and ``dbinom``.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.dist.binomial(n=10, p=0.5, at=7).probability, 4)
    0.1172
    """
    return answer("dist_binomial", families.binomial(n, p), asked)


@verb
def poisson(
    *,
    mean: Annotated[MeanCount, "The expected count, often written λ."],
    **asked: Unpack[LawQuestion],
) -> DistributionResult:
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
    values: Annotated[Sequence[float], checks.ANY, "The possible values."],
    chances: Annotated[
        Sequence[float] | None,
        checks.WEIGHT,
        "The chance of each, or whole-number weights. By default, all are equally likely.",
    ] = None,
    sum_of: SumOf = None,
    mean_of: MeanOf = None,
    **asked: Unpack[LawQuestion],
) -> DistributionResult:
    """The expected value, variance and probabilities of a distribution that you list.

    Sums and means of independent draws, such as two dice, are exact.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.dist.discrete(values=[1, 2, 3, 4, 5, 6], sum_of=2, at=7).probability, 4)
    0.1667
    """
    law = families.repeated(families.discrete(values, chances), sum_of, mean_of)
    return answer("dist_discrete", law, asked)
