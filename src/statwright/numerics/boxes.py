"""The figures of a box plot."""

from dataclasses import dataclass

import numpy as np

from statwright.numerics.arrays import Floats
from statwright.numerics.quantiles import quantiles
from statwright.numerics.tally import Tally

_MOST_MARKED = 30


@dataclass(frozen=True, eq=False)
class Box:
    """``marked`` holds values past the whiskers: all, or an even spread that keeps the ends."""

    low: float
    q1: float
    median: float
    q3: float
    high: float
    n_beyond: int
    marked: Floats

    @classmethod
    def of(cls, tally: Tally, percentiles: tuple[float, float] | None = None) -> "Box":
        """Whiskers end at these percentiles, or else at the last values within 1.5 IQR."""
        q1, median, q3 = quantiles(tally, [0.25, 0.5, 0.75]).tolist()
        if percentiles is None:
            # The slack keeps a value that lies on a fence as written inside it.
            reach = 1.5 * (q3 - q1) * (1 + 1e-12)
            within = tally.between(q1 - reach, q3 + reach).values
            low, high = min(float(within[0]), q1), max(float(within[-1]), q3)
        else:
            low, high = quantiles(tally, np.divide(percentiles, 100)).tolist()
        values = tally.values
        tails = (
            values[: np.searchsorted(values, low)],
            values[np.searchsorted(values, high, "right") :],
        )
        marked = np.concatenate([_thinned(tail) for tail in tails])
        return cls(low, q1, median, q3, high, tally.n - tally.between(low, high).n, marked)


def _thinned(values: Floats) -> Floats:
    if len(values) <= _MOST_MARKED:
        return values
    places = np.searchsorted(values, np.linspace(values[0], values[-1], _MOST_MARKED))
    return values[np.unique(np.minimum(places, len(values) - 1))]
