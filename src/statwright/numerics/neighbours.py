"""The steps from each of a tally's values to the next."""

from collections.abc import Callable

import numpy as np

from statwright.numerics.arrays import Floats, Ints
from statwright.numerics.tally import Tally

_Found = tuple[float, Floats, float]


def neighbours(tally: Tally, places: range, chosen: Callable[[Floats, Floats], Ints]) -> Floats:
    """The lower and the upper values of the few pairs among these places that are ``chosen``.

    That function gets pairs in rising order, and may be applied again to what it has chosen.
    """

    def among(lower: Floats, upper: Floats) -> Floats:
        kept = chosen(lower, upper) if len(lower) else np.empty(0, np.intp)
        return np.array([lower[kept], upper[kept]])

    def step(block: Tally) -> _Found:
        return block.low, among(block.values[:-1], block.values[1:]), block.high

    def merge(first: _Found, second: _Found) -> _Found:
        across = np.array([[first[2]], [second[0]]])
        return first[0], among(*np.hstack([first[1], across, second[1]])), second[2]

    return tally.over_places(places, step, merge)[1]
