"""The steps from each of a tally's values to the next."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from statwright.numerics.arrays import Floats, Ints
from statwright.numerics.tally import Tally

T = TypeVar("T")


def over_steps(
    tally: Tally, places: range, step: Callable[[Floats, Floats], T], merge: Callable[[T, T], T]
) -> T:
    """Fold over the lower and the upper values of the pairs among these places, in rising order."""

    def own(block: Tally) -> tuple[float, T, float]:
        return block.low, step(block.values[:-1], block.values[1:]), block.high

    def both(a: tuple[float, T, float], b: tuple[float, T, float]) -> tuple[float, T, float]:
        across = step(np.array([a[2]]), np.array([b[0]]))
        return a[0], merge(merge(a[1], across), b[1]), b[2]

    return tally.over_places(places, own, both)[1]


def neighbours(tally: Tally, places: range, chosen: Callable[[Floats, Floats], Ints]) -> Floats:
    """The lower and the upper values of the few pairs among these places that are ``chosen``.

    That function gets pairs in rising order, and may be applied again to what it has chosen.
    """

    def among(lower: Floats, upper: Floats) -> Floats:
        kept = chosen(lower, upper) if len(lower) else np.empty(0, np.intp)
        return np.array([lower[kept], upper[kept]])

    return over_steps(tally, places, among, lambda a, b: among(*np.hstack([a, b])))
