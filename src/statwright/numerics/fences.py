"""Outliers in one column at a time: the values beyond two fences."""

from collections.abc import Callable, Collection, Iterable, Mapping
from math import pi, sqrt

import numpy as np

from statwright.core.frozen import frozen
from statwright.numerics.arrays import Floats, Ints
from statwright.numerics.fold import Batch, Direct
from statwright.numerics.quantiles import median, percentile_ranks, quantiles
from statwright.numerics.tally import Tally

THRESHOLDS = {"mad": 3.5, "z": 3.0, "iqr": 1.5, "percentile": 1.0}
_MAD_TO_SD = 1.4826
_PROBES = 1024


@frozen
class Fences:
    """A value on a fence is inside it. ``flat`` says that the method's usual spread was 0."""

    low: float
    high: float
    score: Callable[[Floats], Floats]
    flat: bool = False


def _around(low: float, high: float, spread: float, reach: float, *, flat: bool = False) -> Fences:
    """Fences ``reach`` spreads out from ``low`` and ``high``, and scores counted from those."""

    def score(values: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return (values - np.clip(values, low, high)) / (spread or np.nan)

    return Fences(low - reach * spread, high + reach * spread, score, flat)


def robust_sd(tally: Tally) -> tuple[float, bool]:
    """The MAD, scaled to estimate a normal SD, and whether it was 0. In R: ``mad(x)``.

    When over half of the values are equal it is 0, and the mean absolute deviation serves.
    """
    centre, n = median(tally), tally.n
    low, high = _nth_distances(tally, centre, np.array([(n + 1) // 2, n // 2 + 1])).tolist()
    if mad := low if low == high else low / 2 + high / 2:
        return _MAD_TO_SD * mad, False
    return sqrt(pi / 2) * tally.sum(lambda values: abs(values - centre) / n), True


def _nth_distances(tally: Tally, centre: float, ranks: Ints) -> Floats:
    """Order statistics of the distance from ``centre``, with no second sort.

    The k nearest cases are neighbours in order. So this searches for the run of k cases at which
    the upper end becomes the further one.
    """
    if not tally.n:
        return np.full(len(ranks), np.nan)
    first, last, each = np.ones(len(ranks)), tally.n + 1.0 - ranks, np.arange(len(ranks))
    while True:
        probes = int(min((last - first).max() + 1, _PROBES))
        starts = np.rint(np.linspace(first, last, probes))
        lower, upper = tally.nth([starts, starts + ranks - 1])
        down, up = centre - lower, upper - centre
        if (last - first).max() < probes:
            return np.asarray(np.maximum(down, up).min(axis=0))
        turn = (up < down).sum(axis=0)
        first, last = (starts[at.clip(0, probes - 1), each] for at in (turn - 1, turn))


def z_fences(tally: Tally, threshold: float) -> Fences:
    """In R: ``abs(scale(x)) > threshold``."""
    return _around(tally.moments.mean, tally.moments.mean, tally.moments.sd, threshold)


def mad_fences(tally: Tally, threshold: float) -> Fences:
    """Iglewicz and Hoaglin's modified z. In R: ``abs(x - median(x)) / mad(x) > threshold``."""
    spread, flat = robust_sd(tally)
    return _around(median(tally), median(tally), spread, threshold, flat=flat)


def iqr_fences(tally: Tally, threshold: float) -> Fences:
    """Tukey's fences, on quartiles of type 7."""
    q1, q3 = quantiles(tally, [0.25, 0.75]).tolist()
    return _around(q1, q3, q3 - q1, threshold, flat=q1 == q3)


def percentile_fences(tally: Tally, threshold: float) -> Fences:
    low, high = quantiles(tally, [threshold / 100, 1 - threshold / 100]).tolist()
    return Fences(low, high, lambda values: percentile_ranks(tally, values))


FENCES: dict[str, Callable[[Tally, float], Fences]] = {
    "mad": mad_fences,
    "z": z_fences,
    "iqr": iqr_fences,
    "percentile": percentile_fences,
}


def inside(fences: Fences) -> tuple[float, float]:
    """The fences, widened by the rounding that could put a value on one just outside it."""
    slack = min(1e-15 * max(abs(fences.low), abs(fences.high)) * 4, fences.high - fences.low)
    return fences.low - slack, fences.high + slack


@frozen(eq=False)
class Flagged:
    """Cells beyond their fences: how many are stored, and the cases in rows that have any.

    ``farthest`` has, for each side of each column in turn, some rows' numbers, values and weights.
    """

    n_cells: int
    n_cases: int
    farthest: list[Floats]


@frozen
class Beyond(Direct[Flagged]):
    """The fold that finds them. Each side keeps its ``most`` farthest rows.

    In a column that is ``unscored``, none is farther than another, and the first rows are kept.
    """

    limits: Mapping[str, tuple[float, float]]
    unscored: Collection[str]
    most: int

    @property
    def columns(self) -> list[str]:
        return list(self.limits)

    def step(self, batch: Batch) -> Flagged:
        flagged, sides, weights = np.zeros(len(batch), dtype=np.bool_), [], batch.counts
        for name, (low, high) in self.limits.items():
            for at in map(np.flatnonzero, (batch[name] < low, batch[name] > high)):
                flagged[at] = True
                sides.append(np.array([batch.row_numbers[at], batch[name][at], weights[at]]))
        n_cells = sum(side.shape[1] for side in sides)
        return Flagged(n_cells, int(weights[flagged].sum()), self._kept(sides))

    def merge(self, first: Flagged, second: Flagged) -> Flagged:
        sides = self._kept(map(np.hstack, zip(first.farthest, second.farthest, strict=True)))
        return Flagged(first.n_cells + second.n_cells, first.n_cases + second.n_cases, sides)

    def _kept(self, sides: Iterable[Floats]) -> list[Floats]:
        inwards = (sign * (name not in self.unscored) for name in self.limits for sign in (1, -1))
        return [
            side[:, np.lexsort((side[0], sign * side[1]))[: self.most]]
            for sign, side in zip(inwards, sides, strict=True)
        ]
