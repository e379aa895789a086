"""How closely a number follows a label, and whether chance could explain an association."""

from collections.abc import Mapping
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
    """The fold that sets each ranked column against each label column, given its level count.

    Plain sums are safe here, since ranks have no large common offset.
    """

    ranks: tuple[str, ...]
    labels: Mapping[str, int]

    @property
    def columns(self) -> tuple[str, ...]:
        return (*self.ranks, *self.labels)

    def step(self, batch: Batch) -> list[Floats]:
        """For each label and ranked column: counts and sums by level, and the sum of squares."""
        weights, groups, state = batch.weights, [], []
        for label, size in self.labels.items():
            codes, unlabelled = batch[label], np.flatnonzero(batch[label] < 0)
            # Rows with no label go to a last slot, whose sum is then replaced by the squares.
            slots = np.where(codes < 0, size, codes) if len(unlabelled) else codes
            groups.append((slots, unlabelled, np.bincount(slots, weights, size + 1)))
            state.append(np.empty((len(self.ranks), 2, size + 1)))
        for at, name in enumerate(self.ranks):
            gaps = np.flatnonzero(np.isnan(batch[name]))
            ranks = np.fmax(batch[name], 0) if len(gaps) else batch[name]
            weighted, lost = (ranks, None) if weights is None else (ranks * weights, weights[gaps])
            squares = np.einsum("i,i", weighted, ranks)
            for (slots, unlabelled, everyone), part in zip(groups, state, strict=True):
                part[at, 0] = everyone - np.bincount(slots[gaps], lost, len(everyone))
                part[at, 1] = np.bincount(slots, weighted, len(everyone))
                part[at, 1, -1] = squares - weighted[unlabelled] @ ranks[unlabelled]
        return state

    def merge(self, first: list[Floats], second: list[Floats]) -> list[Floats]:
        return [a + b for a, b in zip(first, second, strict=True)]

    def finish(self, state: list[Floats]) -> dict[tuple[str, str], Explained]:
        """By the label's name and then the ranked column's."""
        return {
            (label, name): found
            for label, part in zip(self.labels, state, strict=True)
            for name, found in zip(self.ranks, _explained(part), strict=True)
        }


def _explained(state: Floats) -> list[Explained]:
    counts, sums, squares = state[:, 0, :-1], state[:, 1, :-1], state[:, 1, -1]
    n, k = counts.sum(axis=1), np.count_nonzero(counts, axis=1)
    level = sums.sum(axis=1) ** 2 / np.maximum(n, 1)
    between = (sums**2 / np.maximum(counts, 1)).sum(axis=1) - level
    varies = squares - level > 1e-9 * squares
    shares = np.clip(between / np.where(varies, squares - level, np.inf), 0, 1)
    return list(map(Explained, map(int, n), k.tolist(), shares.tolist()))


@dataclass(frozen=True)
class RankCorrelationOf:
    """The fold that gives Spearman's rho and n from two columns that were ranked jointly.

    Ranks have a known mean, which makes this several times quicker than ``CoMomentsOf``.
    """

    columns: tuple[str, str]

    def step(self, batch: Batch) -> Floats:
        x, y = (np.fmax(batch[name], 0) for name in self.columns)
        if batch.weights is None:
            n, wx, wy = np.count_nonzero(x), x, y
        else:
            n, wx, wy = batch.weights[x > 0].sum(), x * batch.weights, y * batch.weights
        return np.array([n, *(np.einsum("i,i", a, b) for a, b in ((wx, x), (wy, y), (wx, y)))])

    def merge(self, first: Floats, second: Floats) -> Floats:
        return first + second

    def finish(self, state: Floats) -> tuple[float, int]:
        n = float(state[0])
        xx, yy, xy = (state[1:] - n * ((n + 1) / 2) ** 2).tolist()
        varies = min(xx, yy) > 1e-9 * state[1]
        return max(-1.0, min(1.0, xy / sqrt(xx * yy))) if varies else nan, int(n)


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
