"""The ``dist`` verbs for distributions with a density."""

from typing import Unpack

from statwright.analysis.probability import families
from statwright.analysis.probability.distribution import answer
from statwright.core.result import Result
from statwright.verbs.dist.question import LawQuestion
from statwright.verbs.shared_options import spelled_out


@spelled_out(LawQuestion)
def normal(
    *,
    mean: float = 0,
    sd: float = 1,
    sum_of: int | None = None,
    mean_of: int | None = None,
    **asked: Unpack[LawQuestion],
) -> Result:
    """Probabilities, quantiles and z-scores of a normal distribution.

    In R: ``pnorm``, ``qnorm`` and ``dnorm``.

    Parameters
    ----------
    mean
        The mean.
    sd
        The standard deviation, not the variance.
    sum_of
        Ask about the sum of this many independent draws.
    mean_of
        Ask about the mean of this many independent draws.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.dist.normal(mean=100, sd=15, above=130).probability, 4)
    0.0228
    """
    return answer(
        "dist_normal", families.repeated(families.normal(mean, sd), sum_of, mean_of), asked
    )


@spelled_out(LawQuestion)
def t(*, df: float, location: float = 0, scale: float = 1, **asked: Unpack[LawQuestion]) -> Result:
    """Probabilities and critical values of Student's t distribution.

    In R: ``pt``, ``qt`` and ``dt``.

    Parameters
    ----------
    df
        The degrees of freedom.
    location
        Move the centre here.
    scale
        Stretch the distribution by this factor.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.dist.t(df=18, middle=0.95).quantile_high, 3)
    2.101
    """
    return answer("dist_t", families.t(df, location, scale), asked)


@spelled_out(LawQuestion)
def chi2(*, df: float, **asked: Unpack[LawQuestion]) -> Result:
    """Probabilities and critical values of a chi-square distribution.

    In R: ``pchisq``, ``qchisq`` and ``dchisq``.

    Parameters
    ----------
    df
        The degrees of freedom.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.dist.chi2(df=1, top=0.05).quantile, 3)
    3.841
    """
    return answer("dist_chi2", families.chi2(df), asked)


@spelled_out(LawQuestion)
def f(*, df1: float, df2: float, **asked: Unpack[LawQuestion]) -> Result:
    """Probabilities and critical values of an F distribution.

    In R: ``pf``, ``qf`` and ``df``.

    Parameters
    ----------
    df1
        The numerator's degrees of freedom.
    df2
        The denominator's degrees of freedom.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.dist.f(df1=3, df2=20, top=0.05).quantile, 3)
    3.098
    """
    return answer("dist_f", families.f(df1, df2), asked)


@spelled_out(LawQuestion)
def beta(*, alpha: float, beta: float, **asked: Unpack[LawQuestion]) -> Result:
    """Probabilities and quantiles of a beta distribution, which runs from 0 to 1.

    In R: ``pbeta``, ``qbeta`` and ``dbeta``.

    Parameters
    ----------
    alpha
        The first shape. A higher one moves the mass towards 1.
    beta
        The second shape. A higher one moves the mass towards 0.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.dist.beta(alpha=2, beta=1, below=0.5).probability, 4)
    0.25
    """
    return answer("dist_beta", families.beta(alpha, beta), asked)


@spelled_out(LawQuestion)
def exponential(
    *, rate: float | None = None, mean: float | None = None, **asked: Unpack[LawQuestion]
) -> Result:
    """Probabilities and quantiles of the wait for an event that comes at a steady rate.

    In R: ``pexp``, ``qexp`` and ``dexp``.

    Parameters
    ----------
    rate
        Events per unit of time. By default, 1.
    mean
        The mean wait, which is 1 / rate. Give this or the rate.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.dist.exponential(mean=10, above=10).probability, 4)
    0.3679
    """
    return answer("dist_exponential", families.exponential(rate, mean), asked)


@spelled_out(LawQuestion)
def uniform(*, low: float = 0, high: float = 1, **asked: Unpack[LawQuestion]) -> Result:
    """Probabilities and quantiles of a continuous uniform distribution.

    For equally likely whole numbers, such as a die's, use dist discrete.
    In R: ``punif``, ``qunif`` and ``dunif``.

    Parameters
    ----------
    low
        The least value.
    high
        The greatest value.

    Examples
    --------
    >>> import statwright as sw
    >>> sw.dist.uniform(low=0, high=20, below=5).probability
    0.25
    """
    return answer("dist_uniform", families.uniform(low, high), asked)


@spelled_out(LawQuestion)
def power_law(*, exponent: float, minimum: float = 1, **asked: Unpack[LawQuestion]) -> Result:
    """Probabilities and quantiles of a continuous power law, or Pareto distribution.

    In R: ``actuar::ppareto1(x, exponent - 1, minimum)``.

    Parameters
    ----------
    exponent
        The density falls as x^-exponent. It is above 1, and is Pareto's shape plus 1.
    minimum
        The least value.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.dist.power_law(exponent=3, above=10).probability, 4)
    0.01
    """
    return answer("dist_power_law", families.power_law(exponent, minimum), asked)
