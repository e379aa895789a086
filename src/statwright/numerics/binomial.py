"""Intervals for one proportion. ``tails`` are the chances left below and above the interval."""

from statwright.numerics.distributions import Normal, X, special

Tails = tuple[float, float]


def wilson(share: X, n: X | float, tails: Tails = (0.025, 0.025)) -> tuple[X, X]:
    """The shares that a score test does not reject. In R: ``prop.test(correct = FALSE)``."""

    def lower(p: X, tail: float) -> X:
        z = Normal().upper_quantile(tail)
        # The usual form would subtract nearly equal numbers when p is small. At 0 it is 0.
        root = (p * (1 - p) / n + (z / (2 * n)) ** 2) ** 0.5
        return p * p / (p + z * z / (2 * n) + z * root + (p == 0))

    return lower(share, tails[0]), 1 - lower(1 - share, tails[1])


def clopper_pearson(successes: int, n: int, tails: Tails = (0.025, 0.025)) -> tuple[float, float]:
    """The exact interval. In R: ``binom.test``."""
    failures = n - successes
    low = special("betaincinv", successes, failures + 1, tails[0]) if successes else 0.0
    high = special("betainccinv", successes + 1, failures, tails[1]) if failures else 1.0
    return low, high
