"""How closely a number follows a label, and whether chance could explain an association."""

from dataclasses import dataclass
from math import erfc, nan, sqrt

import numpy as np

from statwright.numerics.arrays import Floats
from statwright.numerics.contingency import expected_counts, occupied
from statwright.numerics.fold import Batch


@dataclass(frozen=True)
class Explained:
    """The share of a column's sum of squares that lies between ``k`` groups of ``n`` rows."""

    n: int
    k: int
    share: float

    @property
    def epsilon(self) -> float:
        """The correlation ratio, less what so many groups would explain by chance."""
        if not 1 < self.k < self.n:
            return nan
        return sqrt(max(0.0, 1 - (1 - self.share) * (self.n - 1) / (self.n - self.k)))


@dataclass(frozen=True)
class RanksExplainedBy:
    """The fold that sets each ranked column against one label column.

    Plain sums are safe here, since ranks have no large common offset.
    """

    ranks: tuple[str, ...]
    by: str
    size: int

    @property
    def columns(self) -> tuple[str, ...]:
        return (*self.ranks, self.by)

    def step(self, batch: Batch) -> Floats:
        """For each column, the counts and the sums by level. Slot 0 holds the sum of squares."""
        slots, size, weights = batch[self.by] + 1, self.size + 1, batch.weights
        everyone, unlabelled = np.bincount(slots, weights, size), np.flatnonzero(slots == 0)
        state = np.empty((len(self.ranks), 2, size))
        for name, (counts, sums) in zip(self.ranks, state, strict=True):
            ranks = batch[name]
            gaps = np.flatnonzero(np.isnan(ranks))
            if len(gaps) or len(unlabelled):
                ranks = ranks.copy()
                ranks[gaps] = ranks[unlabelled] = 0
            weighted = ranks if weights is None else ranks * weights
            lost = np.bincount(slots[gaps], None if weights is None else weights[gaps], size)
            counts[:], sums[:] = everyone - lost, np.bincount(slots, weighted, size)
            sums[0] = np.einsum("i,i", weighted, ranks)
        return state

    def merge(self, first: Floats, second: Floats) -> Floats:
        return first + second

    def finish(self, state: Floats) -> list[Explained]:
        counts, sums, squares = state[:, 0, 1:], state[:, 1, 1:], state[:, 1, 0]
        n = counts.sum(axis=1)
        level = sums.sum(axis=1) ** 2 / np.maximum(n, 1)
        between = (sums**2 / np.maximum(counts, 1)).sum(axis=1) - level
        varies = squares - level > 1e-12 * squares
        shares = np.clip(between / np.where(varies, squares - level, np.inf), 0, 1)
        found = zip(
            n.tolist(), np.count_nonzero(counts, axis=1).tolist(), shares.tolist(), strict=True
        )
        return [Explained(int(rows), k, share) for rows, k, share in found]


def likelihood_ratio(counts: Floats) -> float:
    """The G statistic of a two-way table, which one rare coincidence cannot make large."""
    counts = occupied(counts)
    seen = counts > 0
    return float(2 * np.sum(counts[seen] * np.log(counts[seen] / expected_counts(counts)[seen])))


def rough_tail(statistic: float, df: int) -> float:
    """The chi-square's upper tail by Wilson and Hilferty's cube root.

    It only screens pairs and is never reported, which spares the report SciPy's import time.
    """
    spread = 2 / (9 * df)
    return erfc(((max(statistic, 0) / df) ** (1 / 3) - 1 + spread) / sqrt(2 * spread)) / 2
