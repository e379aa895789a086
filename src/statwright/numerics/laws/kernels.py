"""Terms that several distributions share, in forms that keep their digits for large counts.

The textbook forms subtract logs of factorials, which at a billion trials leaves five digits.
These follow Loader's "Fast and accurate computation of binomial probabilities" (2000).
"""

from math import pi

import numpy as np

from statwright.numerics.arrays import Floats
from statwright.numerics.distributions import special

Numbers = float | Floats
_HUGE = 1e40


def log_poisson(k: Numbers, mean: Numbers) -> Floats:
    """The log of mean^k · exp(-mean) / k!, for any real k from 0."""
    count = np.asarray(k, np.float64)
    with np.errstate(all="ignore"):
        plain = special("xlogy", count, mean) - mean - special("gammaln", count + 1)
        gap, inverse = count - mean, 1 / count**2
        stirling = (1 / 12 - (1 / 360 - (1 / 1260 - inverse / 1680) * inverse) * inverse) / count
        near = gap - count * np.log1p(gap / mean) - stirling - np.log(2 * pi * count) / 2
    return np.where((count > 20) & (abs(gap) < count / 2), near, plain)


def log_binomial(successes: Numbers, failures: Numbers, p: Numbers, q: Numbers) -> Floats:
    """The log of the binomial chance for any real counts, where q is 1 − p."""
    n = successes + failures
    return log_poisson(successes, n * p) + log_poisson(failures, n * q) - log_poisson(n, n)


def gamma_tail(shape: Numbers, x: Numbers, *, upper: bool) -> Floats:
    """The regularised incomplete gamma function.

    SciPy's own is wrong in the lower tail from a shape of a million (threefold at a billion),
    so large shapes take the gamma as a limit of the beta.
    """
    if np.max(shape, initial=0) < 1e5:
        return special("gammaincc" if upper else "gammainc", shape, x)
    return special("betaincc" if upper else "betainc", shape, _HUGE, np.minimum(x / _HUGE, 1.0))
