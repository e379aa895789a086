"""Single best guesses for the gaps of one column, from the other columns of each row."""

from collections.abc import Iterator

import numpy as np

from statwright.core.frozen import frozen
from statwright.numerics.arrays import Floats, Ints, slices
from statwright.numerics.incomplete import rows_by_pattern

_WORTH_A_TREE, _CELLS = 200, 65_536


@frozen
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


def neighbours(
    predictors: Floats, donors: Floats, k: int, parts: Floats, *, with_gaps: bool
) -> Ints:
    """For each row, the k nearest donors by mean squared difference in the columns that both have.

    That is the order of scikit-learn's ``nan_euclidean_distances``. ``parts`` says how much of a
    column each predictor is. Without ``with_gaps`` a donor needs all that the row has. There is -1
    where fewer are to be had, as for a row that has no predictor.
    """
    found = np.full((predictors.shape[1], k), -1)
    for known, rows in _patterns(predictors):
        points, theirs = predictors[np.ix_(known, rows)], donors[known]
        squares, places = np.full((len(rows), k), np.inf), found[rows]
        for more, chosen in _candidates(points, theirs, k, parts[known], with_gaps):
            squares, places = np.hstack([squares, more]), np.hstack([places, chosen])
            best = np.argsort(squares, axis=1, kind="stable")[:, :k]
            squares, places = (np.take_along_axis(one, best, axis=1) for one in (squares, places))
        found[rows] = places
    return found


def _candidates(
    points: Floats, donors: Floats, k: int, parts: Floats, with_gaps: bool
) -> Iterator[tuple[Floats, Ints]]:
    """The mean squares and places of the nearest in each set of donors that have the same gaps.

    Small sets are searched together. How a set is searched must not depend on the ``points``, or
    ties would fall differently in a table that comes in parts.
    """
    from scipy.spatial import KDTree

    rare = np.zeros(donors.shape[1], np.bool_)
    for shared, own in _patterns(donors):
        if not len(shared) or (len(shared) < len(points) and not with_gaps):
            continue
        if len(shared) < len(points) and len(own) < _WORTH_A_TREE:
            rare[own] = True
            continue
        tree = KDTree(donors[np.ix_(shared, own)].T)
        distances, places = tree.query(
            points[shared].T, k=range(1, min(k, len(own)) + 1), workers=-1
        )
        yield distances**2 / parts[shared].sum(), own[places]
    if rare.any():
        squares, places = _nearest_of_all(points, donors[:, rare], k, parts)
        yield squares, np.flatnonzero(rare)[places]


def _nearest_of_all(points: Floats, donors: Floats, k: int, parts: Floats) -> tuple[Floats, Ints]:
    present, k = ~np.isnan(donors), min(k, donors.shape[1])
    filled, shared, found = np.nan_to_num(donors), parts @ present, []
    for rows in slices(points.shape[1], max(1, _CELLS // donors.shape[1])):
        triples = zip(points[:, rows], filled, present, strict=True)
        squares = sum(np.subtract.outer(x, y) ** 2 * has for x, y, has in triples) / shared
        places = np.argpartition(squares, k - 1, axis=1)[:, :k]
        found.append((np.take_along_axis(squares, places, axis=1), places))
    return np.vstack([one[0] for one in found]), np.vstack([one[1] for one in found])
