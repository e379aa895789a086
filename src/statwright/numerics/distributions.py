"""The reference distributions of test statistics, and the p-value and interval of an estimate.

Each function takes a number or an array. An upper tail is computed directly and never as one
minus the lower, so that it keeps its digits far out.
"""

from math import inf, nan
from typing import Any, Literal, TypeVar

import numpy as np

from statwright.core.frozen import frozen
from statwright.numerics.arrays import Floats

X = TypeVar("X", float, Floats)
Alternative = Literal["two-sided", "less", "greater"]


def special(name: str, *arguments: float | Floats) -> Any:
    """Call a function of ``scipy.special``, which is slow to import. Numbers give a plain float."""
    import scipy.special

    return _plain(getattr(scipy.special, name)(*arguments))


def _plain(values: Any) -> Any:
    return values if np.ndim(values) else float(values)


@frozen
class Normal:
    """The standard normal. In R: ``pnorm`` and ``qnorm``."""

    def cdf(self, x: X) -> X:
        return special("ndtr", x)

    def sf(self, x: X) -> X:
        return self.cdf(-x)

    def quantile(self, p: X) -> X:
        return special("ndtri", p)

    def upper_quantile(self, p: X) -> X:
        return -self.quantile(p)


@frozen
class StudentT:
    """In R: ``pt`` and ``qt``."""

    df: float

    def cdf(self, x: X) -> X:
        return special("stdtr", self.df, x)

    def sf(self, x: X) -> X:
        return self.cdf(-x)

    def quantile(self, p: X) -> X:
        return _plain(np.where(p == 0, -inf, np.where(p == 1, inf, special("stdtrit", self.df, p))))

    def upper_quantile(self, p: X) -> X:
        return -self.quantile(p)


@frozen
class ChiSquare:
    """In R: ``pchisq`` and ``qchisq``."""

    df: float

    def cdf(self, x: X) -> X:
        return special("chdtr", self.df, np.maximum(x, 0.0))

    def sf(self, x: X) -> X:
        return special("chdtrc", self.df, np.maximum(x, 0.0))

    def quantile(self, p: X) -> X:
        return 2 * special("gammaincinv", self.df / 2, p)

    def upper_quantile(self, p: X) -> X:
        return 2 * special("gammainccinv", self.df / 2, p)


@frozen
class FisherF:
    """In R: ``pf`` and ``qf``."""

    df1: float
    df2: float

    def cdf(self, x: X) -> X:
        return special("fdtr", self.df1, self.df2, np.maximum(x, 0.0))

    def sf(self, x: X) -> X:
        return special("fdtrc", self.df1, self.df2, np.maximum(x, 0.0))

    def quantile(self, p: X) -> X:
        return self._from_beta("betaincinv", "betainccinv", p)

    def upper_quantile(self, p: X) -> X:
        return self._from_beta("betainccinv", "betaincinv", p)

    def _from_beta(self, inverse: str, opposite: str, p: X) -> X:
        """F is a ratio B / (1 - B) of a beta variable, and each part is found from its own end."""
        a, b = self.df1 / 2, self.df2 / 2
        with np.errstate(divide="ignore"):
            return _plain(np.divide(special(inverse, a, b, p), special(opposite, b, a, p)) * b / a)


Symmetric = Normal | StudentT
Reference = Normal | StudentT | ChiSquare | FisherF


def p_from_tails(lower: float, upper: float, alternative: Alternative) -> float:
    """The p-value, given the chances of a result at most and at least as high as the one seen."""
    p = {"less": lower, "greater": upper, "two-sided": 2 * min(lower, upper)}[alternative]
    return min(p, 1.0)


def tail_shares(level: float, alternative: Alternative) -> tuple[float, float]:
    """The chances that an interval leaves below and above it. A one-sided interval has one end."""
    alpha = 1 - level
    shares = {"less": (0.0, alpha), "greater": (alpha, 0.0), "two-sided": (alpha / 2, alpha / 2)}
    return shares[alternative]


@frozen
class Estimate:
    """A figure whose error, in standard errors, follows ``reference``.

    With no standard error there is nothing to test against, so every figure is then NaN.

    >>> mean = Estimate(103, std_error=1.5)
    >>> mean.statistic(100), round(mean.p_value(100), 4), round(mean.interval()[0], 2)
    (2.0, 0.0455, 100.06)
    """

    value: float
    std_error: float
    reference: Symmetric = Normal()

    def statistic(self, null: float = 0.0) -> float:
        return (self.value - null) / self.std_error if self.std_error > 0 else nan

    def p_value(self, null: float = 0.0, alternative: Alternative = "two-sided") -> float:
        statistic = self.statistic(null)
        lower, upper = self.reference.cdf(statistic), self.reference.sf(statistic)
        return p_from_tails(lower, upper, alternative)

    def interval(
        self, level: float = 0.95, alternative: Alternative = "two-sided"
    ) -> tuple[float, float]:
        if not self.std_error > 0:
            return nan, nan
        below, above = map(self.reference.upper_quantile, tail_shares(level, alternative))
        return self.value - below * self.std_error, self.value + above * self.std_error
