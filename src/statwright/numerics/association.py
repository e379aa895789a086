"""How closely a number follows a label, and whether chance could explain an association."""

from collections.abc import Iterator, Mapping
from math import erfc, nan, prod, sqrt
from typing import Any

import numpy as np

from statwright.core.frozen import frozen
from statwright.numerics.arrays import Floats, Ints
from statwright.numerics.contingency import expected_counts, occupied
from statwright.numerics.fold import Batch, Piecewise

# Sums by this many combinations still fit in the cache.
_MOST_JOINT = 1 << 14


@frozen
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


@frozen
class RanksExplainedBy(Piecewise):
    """The fold that sets each ranked column against each label column, given its level count.

    Plain sums are safe here, since ranks have no large common offset.
    """

    ranks: tuple[str, ...]
    labels: Mapping[str, int]

    @property
    def fewest_rows(self) -> int:
        return max(6 * sum(self.labels.values()), 8 * _MOST_JOINT * (len(self.labels) > 1))

    @property
    def columns(self) -> tuple[str, ...]:
        return (*self.ranks, *self.labels)

    def step(self, batch: Batch) -> list[Floats]:
        """For each label and ranked column: counts and sums by level, and the sum of squares."""
        weights, most = batch.weights, min(_MOST_JOINT, len(batch) // 8)
        joints = [_Joint.of(batch, some) for some in _packed(self.labels, most)]
        everyone = [joint.sums(weights) for joint in joints]
        unlabelled = {label: np.flatnonzero(batch[label] < 0) for label in self.labels}
        state = {name: np.empty((len(self.ranks), 2, k + 1)) for name, k in self.labels.items()}
        for at, name in enumerate(self.ranks):
            ranks, gaps = _with_zeros(batch[name])
            weighted, lost = (ranks, None) if weights is None else (ranks * weights, weights[gaps])
            squares = np.einsum("i,i", weighted, ranks)
            for joint, counts in zip(joints, everyone, strict=True):
                found = np.array([counts - joint.sums(lost, gaps), joint.sums(weighted)])
                for label, margin in joint.margins(found):
                    state[label][at], rows = margin, unlabelled[label]
                    # The last slot's sum is of no use, so it holds the squares.
                    state[label][at, 1, -1] = squares - weighted[rows] @ ranks[rows]
        return list(state.values())

    def merge(self, first: list[Floats], second: list[Floats]) -> list[Floats]:
        return [a + b for a, b in zip(first, second, strict=True)]

    def finish(self, state: list[Floats]) -> dict[tuple[str, str], Explained]:
        """By the label's name and then the ranked column's."""
        return {
            (label, name): found
            for label, part in zip(self.labels, state, strict=True)
            for name, found in zip(self.ranks, _explained(part), strict=True)
        }


def _with_zeros(ranks: Floats) -> tuple[Floats, Ints]:
    """With 0 in the gaps, and where those are."""
    is_gap = np.isnan(ranks)
    if not is_gap.any():
        return ranks, np.empty(0, np.intp)
    filled, gaps = ranks.copy(), np.flatnonzero(is_gap)
    filled[gaps] = 0
    return filled, gaps


def _packed(labels: Mapping[str, int], most: int) -> list[dict[str, int]]:
    """The labels in sets of up to ``most`` combinations, each label with a slot for its gaps."""
    sets: list[dict[str, int]] = []
    for name in sorted(labels, key=labels.__getitem__):
        if not sets or prod(sets[-1].values()) * (labels[name] + 1) > most:
            sets.append({})
        sets[-1][name] = labels[name] + 1
    return sets


@frozen
class _Joint:
    """Each row's combination of a few labels, so that one count over the rows serves them all."""

    slots: Mapping[str, int]
    codes: Ints

    @classmethod
    def of(cls, batch: Batch, slots: Mapping[str, int]) -> "_Joint":
        codes: Any = None
        for name, size in slots.items():
            own = batch[name]
            own = np.where(own < 0, size - 1, own) if own.min(initial=0) < 0 else own
            codes = own if codes is None else codes * size + own
        return cls(slots, codes)

    def sums(self, weights: Floats | None, rows: Ints | slice = slice(None)) -> Floats:
        # This is quicker than bincount, which first looks for the greatest code.
        found = np.zeros(prod(self.slots.values()))
        np.add.at(found, self.codes[rows], 1.0 if weights is None else weights)
        return found

    def margins(self, sums: Floats) -> Iterator[tuple[str, Floats]]:
        """From rows of sums by combination, those by each label."""
        before = 1
        for name, size in self.slots.items():
            yield name, sums.reshape(len(sums), before, size, -1).sum(axis=(1, 3))
            before *= size


def _explained(state: Floats) -> list[Explained]:
    counts, sums, squares = state[:, 0, :-1], state[:, 1, :-1], state[:, 1, -1]
    n, k = counts.sum(axis=1), np.count_nonzero(counts, axis=1)
    level = sums.sum(axis=1) ** 2 / np.maximum(n, 1)
    between = (sums**2 / np.maximum(counts, 1)).sum(axis=1) - level
    varies = squares - level > 1e-9 * squares
    shares = np.clip(between / np.where(varies, squares - level, np.inf), 0, 1)
    return list(map(Explained, map(int, n), k.tolist(), shares.tolist()))


@frozen
class RankCorrelationOf(Piecewise):
    """The fold that gives Spearman's rho and n from two columns that were ranked jointly.

    Ranks have a known mean, which makes this several times quicker than ``CoMomentsOf``.
    """

    columns: tuple[str, str]
    multiplies_matrices = False

    def step(self, batch: Batch) -> Floats:
        x, y = (_with_zeros(batch[name])[0] for name in self.columns)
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


def rough_sign_test(ups: int, downs: int) -> float:
    """Its two-sided p-value, by the normal law with a correction for continuity."""
    return rough_tail(max(abs(ups - downs) - 1, 0) ** 2 / (ups + downs), 1)


def rough_tail(statistic: float, df: int) -> float:
    """The chi-square's upper tail by Wilson and Hilferty's cube root.

    It only screens pairs and is never reported, which spares the report SciPy's import time.
    """
    spread = 2 / (9 * df)
    return erfc(((max(statistic, 0) / df) ** (1 / 3) - 1 + spread) / sqrt(2 * spread)) / 2
