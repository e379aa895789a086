"""The ``dist`` verbs for distributions with a density."""

from typing import Annotated, Unpack

from statwright.analysis.probability import families
from statwright.analysis.probability.distribution import answer
from statwright.core.arguments import verb
from statwright.core.result import Result
from statwright.verbs.dist.question import LawQuestion


@verb
def normal(
    *,
    mean: Annotated[float, "The mean."] = 0,
    sd: Annotated[float, "The standard deviation, not the variance."] = 1,
    sum_of: Annotated[int | None, "Ask about the sum of this many independent draws."] = None,
    mean_of: Annotated[int | None, "Ask about the mean of this many independent draws."] = None,
    **asked: Unpack[LawQuestion],
) -> Result:
    """Probabilities, quantiles and z-scores of a normal distribution.

    In R: ``pnorm``, ``qnorm`` and ``dnorm``.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.dist.normal(mean=100, sd=15, above=130).probability, 4)
    0.0228
    """
    return answer(
        "dist_normal", families.repeated(families.normal(mean, sd), sum_of, mean_of), asked
    )


@verb
def t(
    *,
    df: Annotated[float, "The degrees of freedom."],
    location: Annotated[float, "Move the centre here."] = 0,
    scale: Annotated[float, "Stretch the distribution by this factor."] = 1,
    **asked: Unpack[LawQuestion],
) -> Result:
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
def chi2(
    *, df: Annotated[float, "The degrees of freedom."], **asked: Unpack[LawQuestion]
) -> Result:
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
    df1: Annotated[float, "The numerator's degrees of freedom."],
    df2: Annotated[float, "The denominator's degrees of freedom."],
    **asked: Unpack[LawQuestion],
) -> Result:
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
    alpha: Annotated[float, "The first shape. A higher one moves the mass towards 1."],
    beta: Annotated[float, "The second shape. A higher one moves the mass towards 0."],
    **asked: Unpack[LawQuestion],
) -> Result:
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
    rate: Annotated[float | None, "Events per unit of time. By default, 1."] = None,
    mean: Annotated[
        float | None, "The mean wait, which is 1 / rate. Give this or the rate."
    ] = None,
    **asked: Unpack[LawQuestion],
) -> Result:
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
    low: Annotated[float, "The least value."] = 0,
    high: Annotated[float, "The greatest value."] = 1,
    **asked: Unpack[LawQuestion],
) -> Result:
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
        float, "The density falls as x^-exponent. It is above 1, and is Pareto's shape plus 1."
    ],
    minimum: Annotated[float, "The least value."] = 1,
    **asked: Unpack[LawQuestion],
) -> Result:
    """Probabilities and quantiles of a continuous power law, or Pareto distribution.

    In R: ``actuar::ppareto1(x, exponent - 1, minimum)``.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.dist.power_law(exponent=3, above=10).probability, 4)
    0.01
    """
    return answer("dist_power_law", families.power_law(exponent, minimum), asked)
