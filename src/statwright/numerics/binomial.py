"""Intervals for proportions. ``tails`` are the chances left below and above the interval."""

from math import hypot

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


def newcombe(
    p1: float, n1: float, p2: float, n2: float, tails: Tails = (0.025, 0.025)
) -> tuple[float, float]:
    """For the first share less the second, by joining their Wilson intervals."""
    (l1, u1), (l2, u2) = wilson(p1, n1, tails), wilson(p2, n2, tails[::-1])
    low, high = p1 - p2 - hypot(p1 - l1, u2 - p2), p1 - p2 + hypot(u1 - p1, p2 - l2)
    return low if tails[0] else -1.0, high if tails[1] else 1.0


def clopper_pearson(successes: int, n: int, tails: Tails = (0.025, 0.025)) -> tuple[float, float]:
    """The exact interval. In R: ``binom.test``."""
    failures = n - successes
    low = special("betaincinv", successes, failures + 1, tails[0]) if successes else 0.0
    high = special("betainccinv", successes + 1, failures, tails[1]) if failures else 1.0
    return low, high
