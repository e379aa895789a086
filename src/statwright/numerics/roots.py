"""Where a rising function crosses zero.

``scipy.optimize.brentq`` would serve, but importing it takes a quarter of a second. That is a
tenth of ``compare`` on ten million rows, whose effect sizes need a root for their intervals.
"""

from collections.abc import Callable
from math import inf, isfinite

_MOST_STEPS = 200


def solve(rising: Callable[[float], float], guess: float, step: float) -> float:
    """Walk from the guess in doubling steps until the sign turns, then close in on the root.

    The result is infinite if the sign never turns.

    >>> round(solve(lambda x: x**3 - 8, 0, 1), 12)
    2.0
    """
    near, at_near = guess, rising(guess)
    stride = -step if at_near > 0 else step
    for _ in range(_MOST_STEPS):
        if at_near == 0:
            return near
        far = near + stride
        at_far = rising(far)
        if (at_far > 0) != (at_near > 0):
            return _between(rising, (near, at_near), (far, at_far), 1e-15 * step)
        near, at_near, stride = far, at_far, 2 * stride
    return stride * inf


def _between(
    function: Callable[[float], float],
    first: tuple[float, float],
    second: tuple[float, float],
    precision: float,
) -> float:
    """The Illinois method: false position, halving the height of an end that does not move."""
    (a, at_a), (b, at_b) = first, second
    for _ in range(_MOST_STEPS):
        if at_b == 0 or abs(b - a) <= max(precision, 4e-16 * abs(b)):
            break
        share = at_b / (at_b - at_a) if isfinite(at_b - at_a) else 0.5
        c = b + share * (a - b)
        at_c = function(c)
        a, at_a = (a, at_a / 2) if (at_c > 0) == (at_b > 0) else (b, at_b)
        b, at_b = c, at_c
    return b
