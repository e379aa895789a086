"""Single best guesses for the gaps of one column, from the other columns of each row."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from statwright.numerics.arrays import Floats, Ints
from statwright.numerics.incomplete import rows_by_pattern


@dataclass(frozen=True)
class Scatter:
    """The number of rows, their mean, and their cross-products about it."""

    n: int
    mean: Floats
    products: Floats

    @classmethod
    def of_complete(cls, values: Floats) -> "Scatter":
        """From the rows with no gap. ``values`` has a row for each variable."""
        complete = values[:, ~np.isnan(values).any(axis=0)]
        mean = complete.sum(axis=1) / max(complete.shape[1], 1)
        complete -= mean[:, None]
        return cls(complete.shape[1], mean, complete @ complete.T)

    def merge(self, other: "Scatter") -> "Scatter":
        n, gap = self.n + other.n, other.mean - self.mean
        share = other.n / max(n, 1)
        between = np.outer(gap, gap) * self.n * share
        return Scatter(n, self.mean + gap * share, self.products + other.products + between)


def _patterns(predictors: Floats) -> Iterator[tuple[Ints, Ints]]:
    """The predictors that some rows have, and those rows. There is a row for each predictor."""
    for rows in rows_by_pattern(predictors).values():
        yield np.flatnonzero(~np.isnan(predictors[:, rows[0]])), rows


def conditional_means(predictors: Floats, mean: Floats, covariance: Floats) -> Floats:
    """The regression of the first variable on whichever of the others each row has."""
    guesses = np.empty(predictors.shape[1])
    for known, rows in _patterns(predictors):
        at = known + 1
        slopes = np.linalg.lstsq(covariance[np.ix_(at, at)], covariance[at, 0], rcond=1e-12)[0]
        guesses[rows] = mean[0] + slopes @ (predictors[np.ix_(known, rows)] - mean[at, None])
    return guesses


def neighbours(predictors: Floats, donors: Floats, k: int) -> Ints:
    """For each row, the k nearest donors among those that have all the predictors that it has.

    There is -1 where fewer are to be had, as for a row that has no predictor.
    """
    from scipy.spatial import KDTree

    found = np.full((predictors.shape[1], k), -1)
    for known, rows in _patterns(predictors):
        usable = np.flatnonzero(~np.isnan(donors[known]).any(axis=0))
        if len(known) and len(usable):
            tree = KDTree(donors[np.ix_(known, usable)].T)
            places = tree.query(predictors[np.ix_(known, rows)].T, k=range(1, k + 1), workers=-1)[1]
            found[rows] = np.append(usable, -1)[places]
    return found
