"""Intervals for one proportion. ``tails`` are the chances left below and above the interval."""

from math import sqrt

from statwright.numerics.distributions import Normal, special

Tails = tuple[float, float]


def wilson(share: float, n: float, tails: Tails = (0.025, 0.025)) -> tuple[float, float]:
    """The shares that a score test does not reject. In R: ``prop.test(correct = FALSE)``."""

    def lower(p: float, tail: float) -> float:
        if not (p and tail):
            return 0.0
        z = Normal().upper_quantile(tail)
        # The usual form would subtract nearly equal numbers when p is small.
        return p * p / (p + z * z / (2 * n) + z * sqrt(p * (1 - p) / n + (z / (2 * n)) ** 2))

    return lower(share, tails[0]), 1 - lower(1 - share, tails[1])


def clopper_pearson(successes: int, n: int, tails: Tails = (0.025, 0.025)) -> tuple[float, float]:
    """The exact interval. In R: ``binom.test``."""
    failures = n - successes
    low = special("betaincinv", successes, failures + 1, tails[0]) if successes else 0.0
    high = special("betainccinv", successes + 1, failures, tails[1]) if failures else 1.0
    return low, high
