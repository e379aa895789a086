"""Confidence limits for a noncentrality, from which the intervals of effect sizes follow.

SciPy's CDFs are inverted here, since its own ``ncfdtrinc`` keeps three digits and stops at 10,000.
"""

from math import copysign, hypot, inf, isnan, sqrt

from statwright.numerics.distributions import ChiSquare, Normal, special
from statwright.numerics.roots import solve

# Past this t, the exact series are slow or fail, and the approximation is good to five digits.
_HUGE = 2000.0


def t_limit(t: float, df: float, share_below: float) -> float:
    """The noncentrality at which ``share_below`` of the t distribution lies above ``t``."""
    if share_below in (0, 1):
        return inf if share_below else -inf
    guess = _approximate(t, df, share_below)
    if abs(t) > _HUGE:
        return guess

    def excess(shift: float) -> float:
        below = special("nctdtr", df, shift, t)
        return 1 - (float(shift < t) if isnan(below) else below) - share_below

    return solve(excess, guess, 0.1)


def f_limit(f: float, df1: float, df2: float, share_below: float) -> float:
    """The same for F, which is never below 0. Infinite ``df2`` gives chi-square over its df."""
    root = sqrt(f * df1)
    if root > _HUGE:
        return _approximate(root, min(df2, 1e18), share_below) ** 2

    def excess(shift: float) -> float:
        square = max(shift, 0.0) ** 2
        if df2 == inf:
            below = special("chndtr", f * df1, df1, square)
        else:
            below = special("ncfdtr", df1, df2, square, f)
        return 1 - (float(shift < root) if isnan(below) else below) - share_below + min(shift, 0.0)

    return 0.0 if excess(0.0) >= 0 else solve(excess, root, 1.0) ** 2


def f_interval(f: float, df1: float, df2: float, alpha: float) -> tuple[float, float]:
    """Both limits. The upper one is never less than that of a typical F under the null hypothesis.

    An F that is small by chance would otherwise give 0 to 0, and claim that there is no effect.
    """
    typical = ChiSquare(df1).quantile(0.5) / df1
    return f_limit(f, df1, df2, alpha / 2), f_limit(max(f, typical), df1, df2, 1 - alpha / 2)


def _approximate(t: float, df: float, share_below: float) -> float:
    """The errors of the numerator and of the estimated SD, added in quadrature."""
    z = Normal().quantile(share_below)
    shares = (0.5, share_below if t > 0 else 1 - share_below)
    middle, end = (sqrt(ChiSquare(df).quantile(share) / df) for share in shares)
    return t * middle + copysign(hypot(z, t * (end - middle)), z)
