"""Counts of label combinations, and how strongly two label columns are associated."""

from math import nan, prod, sqrt

import numpy as np

from statwright.core.frozen import frozen
from statwright.numerics.arrays import Floats
from statwright.numerics.fold import Batch, Piecewise, Summing


@frozen
class CountsOf(Summing, Piecewise):
    """The fold that counts complete rows into an array with an axis for each label column."""

    columns: tuple[str, ...]
    sizes: tuple[int, ...]
    multiplies_matrices = False

    @property
    def fewest_rows(self) -> int:
        return 8 * prod(self.sizes)

    def step(self, batch: Batch) -> Floats:
        # Missing rows go to a margin at index 0 of each axis, which is cheaper than filtering.
        cells = batch[self.columns[0]] + 1
        for name, size in zip(self.columns[1:], self.sizes[1:], strict=True):
            cells *= size + 1
            cells += batch[name]
            cells += 1
        shape = tuple(size + 1 for size in self.sizes)
        counts = np.bincount(cells, batch.weights, minlength=prod(shape)).reshape(shape)
        return counts[(slice(1, None),) * len(shape)].astype(np.float64)


def occupied(counts: Floats) -> Floats:
    """A two-way table without its empty rows and columns."""
    rows, columns = counts.sum(axis=1) > 0, counts.sum(axis=0) > 0
    return counts if rows.all() and columns.all() else counts[rows][:, columns]


def expected_counts(counts: Floats) -> Floats:
    """What each cell would hold if rows and columns were independent."""
    return np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()


def chi_square(counts: Floats) -> float:
    """Pearson's statistic. In R: ``chisq.test(counts, correct = FALSE)``."""
    counts = occupied(counts)
    expected = expected_counts(counts)
    terms = counts - expected
    terms *= terms
    terms /= expected
    return float(terms.sum())


def cramers_v(counts: Floats, *, corrected: bool = False) -> float:
    """From 0 for independence to 1. It is NaN when either column has a single level.

    ``corrected`` removes what chance alone gives a table of this shape (Bergsma, 2013), so that
    tables of different shapes can be ranked.
    """
    counts = occupied(counts)
    fewer, n = min(counts.shape), float(counts.sum())
    if fewer < 2:
        return nan
    phi_squared, most = chi_square(counts) / n, fewer - 1.0
    if corrected:
        rows, columns = counts.shape
        phi_squared = max(0.0, phi_squared - (rows - 1) * (columns - 1) / (n - 1))
        most = min(size - 1 - (size - 1) ** 2 / (n - 1) for size in counts.shape)
    return min(1.0, sqrt(phi_squared / most)) if most > 0 else nan
