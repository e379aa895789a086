"""The figures of a box plot."""

import numpy as np

from statwright.core.frozen import frozen
from statwright.numerics.arrays import Floats
from statwright.numerics.quantiles import quantiles
from statwright.numerics.tally import Tally

_MOST_MARKED = 30


@frozen(eq=False)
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
            fences = [q1 - reach, np.nextafter(q3 + reach, np.inf)]
            first, last = tally.value_at(tally.places_below(fences) - [0, 1]).tolist()
            low, high = min(first, q1), max(last, q3)
        else:
            low, high = quantiles(tally, np.divide(percentiles, 100)).tolist()
        limits = [low, np.nextafter(high, np.inf)]
        start, stop = tally.places_below(limits).tolist()
        n_within = int(np.diff(tally.count_below(limits))[0])
        marked = _thinned(tally, [range(start), range(stop, len(tally))])
        return cls(low, q1, median, q3, high, tally.n - n_within, marked)


def _thinned(tally: Tally, tails: list[range]) -> Floats:
    """The values at these places, or for a long tail those next to evenly spaced points."""
    places = [place for tail in tails if len(tail) <= _MOST_MARKED for place in tail]
    if ends := [(tail[0], tail[-1]) for tail in tails if len(tail) > _MOST_MARKED]:
        first, last = tally.value_at(ends).T
        found = tally.places_below(np.linspace(first, last, _MOST_MARKED))
        places += np.minimum(found, [end for _, end in ends]).ravel().tolist()
    return tally.value_at(sorted(set(places)))
