"""The multivariate normal fitted to rows with gaps: EM, its information, and Little's test.

Values come standardised, with a row for each column and NaN in the gaps. Every pattern's vectors
and matrices keep the full size, with zeros at its gaps, so that all patterns are worked at once.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from operator import add

import numpy as np

from statwright.core.frozen import frozen
from statwright.numerics.arrays import Flags, Floats, Ints
from statwright.numerics.estimates import JointTest
from statwright.numerics.fold import Batch, Piecewise, merged_by_key

MOST_COLUMNS, _MOST_CELLS = 50, 5_000_000
_MOST_STEPS, _SETTLED, _SINGULAR = 5000, 1e-12, 1e-9
Sums = Mapping[int, Floats]
"""For each pattern, as bits that mark the values present, the cross-products of 1 and them."""


class Unfittable(Exception):
    """No normal can be fitted. ``column`` is one that the others determine, if that is why."""

    def __init__(self, reason: str, column: int | None = None) -> None:
        super().__init__(reason)
        self.column = column


def rows_by_pattern(values: Floats) -> dict[int, Ints]:
    keys = np.zeros(values.shape[1], dtype=np.int64)
    for bit, column in enumerate(values):
        keys += ~np.isnan(column) * (1 << bit)
    order = np.argsort(keys, kind="stable")
    distinct, starts = np.unique(keys[order], return_index=True)
    return dict(zip(distinct.tolist(), np.split(order, starts[1:]), strict=False))


def _require_few(patterns: int, size: int) -> None:
    if patterns * size**2 > _MOST_CELLS:
        raise Unfittable(f"the gaps fall in more than {_MOST_CELLS // size**2:,} patterns")


def pattern_sums(values: Floats, weights: Floats | None) -> Sums:
    groups, sums = rows_by_pattern(values), {}
    _require_few(len(groups), len(values))
    for key, rows in groups.items():
        part = np.vstack([np.ones(len(rows)), np.nan_to_num(values[:, rows])])
        sums[key] = (part if weights is None else part * weights[rows]) @ part.T
    return sums


def merged_sums(first: Sums, second: Sums) -> Sums:
    merged = merged_by_key(first, second, add)
    for sums in list(merged.values())[:1]:
        _require_few(len(merged), len(sums) - 1)
    return merged


@frozen
class PatternSumsOf(Piecewise):
    """The fold that gives each pattern's sums, after each column is standardised."""

    columns: Sequence[str]
    centres: Floats
    scales: Floats

    def step(self, batch: Batch) -> Sums:
        values = np.array([batch[name] for name in self.columns])
        return pattern_sums((values - self.centres[:, None]) / self.scales[:, None], batch.weights)

    def merge(self, first: Sums, second: Sums) -> Sums:
        return merged_sums(first, second)

    def finish(self, state: Sums) -> "Patterns":
        return Patterns.of(state)


@frozen
class Patterns:
    """Each pattern's columns, count, sums and cross-products. Rows with no value are left out."""

    keys: list[int]
    present: Flags
    n: Floats
    totals: Floats
    products: Floats

    @classmethod
    def of(cls, sums: Sums) -> "Patterns":
        keys = sorted(key for key in sums if key)
        stack = np.array([sums[key] for key in keys])
        present = (np.array(keys)[:, None] >> np.arange(stack.shape[1] - 1)) & 1 > 0
        _require_few(*present.shape)
        return cls(keys, present, stack[:, 0, 0], stack[:, 0, 1:], stack[:, 1:, 1:])

    @cached_property
    def pairs(self) -> Flags:
        return self.present[:, :, None] & self.present[:, None, :]


@frozen
class NormalFit:
    """A mean and a covariance, seen through each pattern."""

    patterns: Patterns
    mean: Floats
    covariance: Floats

    @cached_property
    def precisions(self) -> Floats:
        """The inverse of each pattern's part of the covariance."""
        pairs = self.patterns.pairs
        return np.linalg.inv(np.where(pairs, self.covariance, np.eye(len(self.mean)))) * pairs

    @cached_property
    def pulls(self) -> Floats:
        """Each pattern's score for the mean."""
        gaps = self.patterns.totals - self.patterns.n[:, None] * self.mean
        return np.einsum("gij,gj->gi", self.precisions, gaps)

    @cached_property
    def spreads(self) -> Floats:
        """Each pattern's cross-products about the mean, between two of its precisions."""
        patterns, mean = self.patterns, self.mean
        mixed = patterns.totals[:, :, None] * mean
        about = (
            patterns.products - mixed - mixed.mT + patterns.n[:, None, None] * np.outer(mean, mean)
        )
        return self.precisions @ about @ self.precisions

    def improved(self) -> "NormalFit":
        """One step of EM."""
        n, covariance = self.patterns.n, self.covariance
        move = covariance @ self.pulls.sum(axis=0) / n.sum()
        excess = self.spreads.sum(axis=0) - np.tensordot(n, self.precisions, 1)
        new = covariance + covariance @ excess @ covariance / n.sum() - np.outer(move, move)
        return NormalFit(self.patterns, self.mean + move, (new + new.T) / 2)

    def littles_test(self) -> JointTest:
        """Little (1988): do the patterns' means differ by more than chance?"""
        patterns = self.patterns
        gaps = patterns.totals / patterns.n[:, None] - self.mean
        df = int(patterns.present.sum()) - len(self.mean)
        return JointTest(float(np.sum(gaps * self.pulls)), df)

    def information(self) -> Floats:
        """The observed information on the mean, and then on the covariance row by row.

        The covariance's two triangles count as separate parameters here.
        """
        size, n, precisions = len(self.mean), self.patterns.n, self.precisions
        weighed = self.spreads - n[:, None, None] * precisions / 2
        across = np.tensordot(precisions, self.pulls, (0, 0)).reshape(size, -1)
        inner = np.tensordot(weighed, precisions, (0, 0)).transpose(1, 2, 3, 0)
        rest = inner.reshape(size**2, size**2)
        return np.block([[np.tensordot(n, precisions, 1), across], [across.T, rest]])


def fit_normal(patterns: Patterns) -> NormalFit:
    """The maximum-likelihood mean and covariance, by EM."""
    size = patterns.present.shape[1]
    fit = NormalFit(patterns, np.zeros(size), np.eye(size))
    for _ in range(_MOST_STEPS):
        last, fit = fit, fit.improved()
        sizes, directions = np.linalg.eigh(fit.covariance)
        if sizes[0] < _SINGULAR:
            column = int(np.flatnonzero(abs(directions[:, 0]) > 1e-3)[-1])
            raise Unfittable("is determined by the other columns", column)
        moved = max(abs(fit.mean - last.mean).max(), abs(fit.covariance - last.covariance).max())
        if moved < _SETTLED / sizes[0] ** 0.5:
            return fit
    raise Unfittable(f"EM did not settle in {_MOST_STEPS:,} steps, as too little is observed")
