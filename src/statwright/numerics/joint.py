"""Two number columns together: as distinct points, on a grid, or one along the other."""

import numpy as np

from statwright.core.frozen import frozen
from statwright.numerics.arrays import Floats, count_codes
from statwright.numerics.bins import Bins
from statwright.numerics.fold import Batch, Piecewise, Summarising, Summing
from statwright.numerics.tally import locate


@frozen(eq=False)
class Points:
    """Distinct pairs, sorted by x and then y, with the count of each."""

    x: Floats
    y: Floats
    counts: Floats

    @classmethod
    def of(cls, x: Floats, y: Floats, weights: Floats | None = None) -> "Points":
        (xs, across), (ys, up) = (np.unique(v + 0.0, return_inverse=True) for v in (x, y))
        keys, places = np.unique(across * len(ys) + up, return_inverse=True)
        across, up = np.divmod(keys, max(len(ys), 1))
        return cls(xs[across], ys[up], count_codes(places, len(keys), weights))

    def ranked(self) -> "Points":
        """With midranks for values."""
        located = (locate(values, self.counts) for values in (self.x, self.y))
        x, y = (tally.midranks[places] for tally, places in located)
        return Points(x, y, self.counts)

    def merge(self, other: "Points") -> "Points":
        x, y = np.concatenate([self.x, other.x]), np.concatenate([self.y, other.y])
        return Points.of(x, y, np.concatenate([self.counts, other.counts]))


@frozen
class PointsOf(Summarising[Points]):
    """The fold that gives the distinct complete pairs. Its state grows with their number."""

    columns: tuple[str, str]

    def step(self, batch: Batch) -> Points:
        batch = batch.complete(*self.columns)
        return Points.of(batch[self.columns[0]], batch[self.columns[1]], batch.weights)


@frozen
class FewPointsOf:
    """The same, but None if there are over ``most``."""

    columns: tuple[str, str]
    most: int

    def step(self, batch: Batch) -> Points | None:
        return self.finish(PointsOf(self.columns).step(batch))

    def merge(self, first: Points | None, second: Points | None) -> Points | None:
        return None if first is None or second is None else self.finish(first.merge(second))

    def finish(self, state: Points | None) -> Points | None:
        return None if state is None or len(state.x) > self.most else state


@frozen
class GridOf(Summing, Piecewise):
    """The fold that counts the pairs in each cell of a grid of equal bins."""

    columns: tuple[str, str]
    across: Bins
    up: Bins
    multiplies_matrices = False

    def step(self, batch: Batch) -> Floats:
        x, y = self.across.place(batch[self.columns[0]]), self.up.place(batch[self.columns[1]])
        cells = np.where((x < 0) | (y < 0), -1, x * len(self.up) + y)
        counts = count_codes(cells, len(self.across) * len(self.up), batch.weights)
        return counts.reshape(len(self.across), len(self.up))


@frozen(eq=False)
class Trace:
    """For each stretch of x: the count, and the sum, least and greatest of y."""

    n: Floats
    total: Floats
    low: Floats
    high: Floats

    def merge(self, other: "Trace") -> "Trace":
        ends = np.minimum(self.low, other.low), np.maximum(self.high, other.high)
        return Trace(self.n + other.n, self.total + other.total, *ends)


@frozen
class TraceOf(Summarising[Trace]):
    """The fold that follows y along stretches that begin at ``starts``. No x means row number."""

    x: str | None
    y: str
    starts: Floats

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.y,) if self.x is None else (self.x, self.y)

    def step(self, batch: Batch) -> Trace:
        batch = batch.complete(*self.columns)
        x, y = batch.row_numbers if self.x is None else batch[self.x], batch[self.y]
        places, size = np.searchsorted(self.starts, x, side="right") - 1, len(self.starts)
        low, high = np.full(size, np.inf), np.full(size, -np.inf)
        np.minimum.at(low, places, y)
        np.maximum.at(high, places, y)
        total = count_codes(places, size, y if batch.weights is None else y * batch.weights)
        return Trace(count_codes(places, size, batch.weights), total, low, high)
