"""The power of the usual tests: the chance that each rejects, when an effect is real."""

from collections.abc import Callable
from math import asinh, atanh, inf, sqrt

import numpy as np

from statwright.core.frozen import frozen
from statwright.numerics import distributions as standard
from statwright.numerics.arrays import Floats
from statwright.numerics.distributions import Alternative, special
from statwright.numerics.laws.discrete import Binomial

Tail = Callable[[Floats], Floats]


@frozen
class Rejection:
    """A test that rejects when its statistic is below ``low`` or above ``high``.

    ``null`` is the statistic's distribution with no effect. ``below`` and ``above`` are its
    tails with the effect.
    """

    null: standard.Reference
    low: float
    high: float
    below: Tail
    above: Tail

    @property
    def power(self) -> float:
        tails = ((self.below, self.low), (self.above, self.high))
        return min(sum(float(tail(np.array(x))) for tail, x in tails if abs(x) < inf), 1.0)


def _critical(
    null: standard.Symmetric, alpha: float, alternative: Alternative
) -> tuple[float, float]:
    critical = null.upper_quantile(alpha / 2 if alternative == "two-sided" else alpha)
    low = -inf if alternative == "greater" else -critical
    return low, inf if alternative == "less" else critical


def _noncentral(name: str, *arguments: float | Floats, past_centre: Floats) -> Floats:
    """SciPy gives NaN for a noncentral CDF that is within rounding of 0 or 1."""
    chance = special(name, *arguments)
    return np.where(np.isnan(chance), past_centre > 0, chance)


def t_test(shift: float, df: float, alpha: float, alternative: Alternative) -> Rejection:
    """``shift`` is the effect in standard errors. In R: ``power.t.test(strict = TRUE)``."""
    null = standard.StudentT(df)
    return Rejection(
        null,
        *_critical(null, alpha, alternative),
        below=lambda x: _noncentral("nctdtr", df, shift, x, past_centre=x - shift),
        above=lambda x: _noncentral("nctdtr", df, -shift, -x, past_centre=shift - x),
    )


def _upper(null: standard.Reference, alpha: float, below: Tail) -> Rejection:
    return Rejection(null, -inf, null.upper_quantile(alpha), below, lambda x: 1 - below(x))


def f_test(shift: float, df1: float, df2: float, alpha: float) -> Rejection:
    """``shift`` is the noncentrality. In R: ``pwr::pwr.anova.test``."""

    def below(x: Floats) -> Floats:
        return _noncentral("ncfdtr", df1, df2, max(shift, 1e-300), x, past_centre=x - shift / df1)

    return _upper(standard.FisherF(df1, df2), alpha, below)


def chi_square_test(shift: float, df: float, alpha: float) -> Rejection:
    """``shift`` is the noncentrality. In R: ``pwr::pwr.chisq.test``."""

    def below(x: Floats) -> Floats:
        return _noncentral("chndtr", x, df, shift, past_centre=x - shift)

    return _upper(standard.ChiSquare(df), alpha, below)


def _normal(low: float, high: float, mean: float, sd: float) -> Rejection:
    z = standard.Normal()
    return Rejection(
        z, low, high, lambda x: z.cdf((x - mean) / sd), lambda x: z.sf((x - mean) / sd)
    )


def z_test(shift: float, alpha: float, alternative: Alternative, sd: float = 1.0) -> Rejection:
    """With the effect, the statistic is normal with mean ``shift`` and this SD."""
    return _normal(*_critical(standard.Normal(), alpha, alternative), shift, sd)


def correlation_test(r: float, n: float, alpha: float, alternative: Alternative) -> Rejection:
    """On the scale of Fisher's z, allowing for its bias. In R: ``pwr::pwr.r.test``."""
    ends = _critical(standard.StudentT(n - 2), alpha, alternative)
    low, high = (asinh(t / sqrt(n - 2)) * sqrt(n - 3) for t in ends)
    return _normal(low, high, (atanh(r) + r / (2 * (n - 1))) * sqrt(n - 3), 1.0)


def score_test(
    first: float, second: float, n1: float, n2: float, alpha: float, alternative: Alternative
) -> Rejection:
    """Two proportions by the normal approximation. In R: ``power.prop.test(strict = TRUE)``.

    An infinite ``n2`` makes ``second`` a known value, and so gives the one-sample test.
    """
    pooled = second + (first - second) * n1 / (n1 + n2)
    null_error = sqrt(pooled * (1 - pooled) * (1 / n1 + 1 / n2))
    true_error = sqrt(first * (1 - first) / n1 + second * (1 - second) / n2)
    return z_test((first - second) / null_error, alpha, alternative, true_error / null_error)


def exact_score_power(
    first: float, second: float, n1: float, n2: float, alpha: float, alternative: Alternative
) -> float:
    """The same test's power, by adding up the binomial chances of the counts that it rejects."""

    def outcomes(n: float, p: float) -> tuple[Floats, Floats]:
        if n == inf:
            return np.array([p]), np.ones(1)
        law = Binomial(int(n), p)
        counts = np.arange(float(law.quantile(1e-13)), float(law.quantile(1e-13, upper=True)) + 1)
        return counts / n, law.density(counts)

    (shares1, chances1), (shares2, chances2) = outcomes(n1, first), outcomes(n2, second)
    gap = shares1[:, None] - shares2
    pooled = (shares2 + gap * n1 / (n1 + n2)).clip(0, 1)
    z = gap / np.sqrt(np.maximum(pooled * (1 - pooled) * (1 / n1 + 1 / n2), 1e-300))
    low, high = _critical(standard.Normal(), alpha, alternative)
    return min(float(chances1 @ ((z < low) | (z > high)) @ chances2), 1.0)
