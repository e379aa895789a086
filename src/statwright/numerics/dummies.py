"""Least squares on the dummies of several categories, from counts of their levels and pairs.

The category with the most levels comes first, and is taken out by its means. What that leaves is
a system in the other levels, which is factored if it is small and otherwise solved by steps.
"""

from collections.abc import Mapping, Sequence
from itertools import accumulate, combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.numerics.arrays import Floats, Ints, slices
from statwright.numerics.effects import Sparse

_ALWAYS_FACTORED, MOST_FACTORED, _CHUNK_CELLS = 200, 2000, 1 << 19
_NOTHING_LEFT, _SETTLED, _MOST_STEPS = 1e-10, 1e-25, 50_000
Pairs = Mapping[tuple[int, int], Sparse]


def pair_weights(codes: Ints, sizes: Sequence[int], weights: Floats) -> Pairs:
    """For each two categories, the weight in each pair of their levels."""
    if len(sizes) < 2:
        return {}
    from scipy.sparse import csr_array

    narrow = codes.astype(np.int32)
    return {
        (a, b): csr_array((weights, (narrow[a], narrow[b])), shape=(sizes[a], sizes[b]))
        for a, b in combinations(range(len(sizes)), 2)
    }


def _reciprocal(values: Floats) -> Floats:
    return 1 / np.where(values > 0, values, np.inf)


def components(size: int, one: Ints, other: Ints) -> Ints:
    """Number the sets of points that links join, in the order of their first points.

    Each round hangs every root on its lowest neighbour, and two rounds at least halve the roots.
    SciPy's ``connected_components`` takes longer to import than this takes on a million links.

    >>> components(5, np.array([4, 1]), np.array([0, 3])).tolist()
    [0, 1, 2, 1, 0]
    """
    roots = np.arange(size, dtype=one.dtype)
    while len(one):
        np.minimum.at(roots, np.maximum(one, other), np.minimum(one, other))
        while not np.array_equal(roots, higher := roots.take(roots)):
            roots = higher
        one, other = roots.take(one), roots.take(other)
        apart = one != other
        one, other = one[apart], other[apart]
    return np.unique(roots, return_inverse=True)[1]


@frozen(eq=False)
class DummyLeverage:
    """A row's leverage is its weight times ``own``, plus the squared distance of two points.

    ``totals`` are the weights of the first category's levels.
    """

    totals: Floats
    own: Floats
    centres: Floats
    points: Sequence[Floats]

    def of(self, codes: Ints) -> Floats:
        """At a weight of 1."""
        found = self.own[codes[0]]
        for rows in slices(len(found), _CHUNK_CELLS // max(self.centres.shape[1], 1)):
            gaps = self._gaps(codes[:, rows])
            found[rows] += np.einsum("ij,ij->i", gaps, gaps)
        return found

    def _gaps(self, codes: Ints) -> Floats:
        gaps = -self.centres[codes[0]]
        for points, own in zip(self.points, codes[1:], strict=True):
            gaps += points[own]
        return gaps

    def coordinates(self, codes: Ints, *, with_first: bool) -> Floats:
        """A column for each row, whose products give the hat matrix at a weight of 1."""
        if not with_first:
            return self._gaps(codes).T
        roots = np.sqrt(self.totals)[:, None]
        dummies = (np.arange(len(roots))[:, None] == codes[0]) * _reciprocal(roots)
        return np.vstack([dummies - roots / self.totals.sum(), self._gaps(codes).T])


@frozen(eq=False)
class Dummies:
    """``totals`` has the weight of each category's levels, of which some may have none."""

    totals: Sequence[Floats]
    pairs: Pairs

    @property
    def n_others(self) -> int:
        """The levels of all but the first category."""
        return sum(map(len, self.totals[1:]))

    def _apart(self, values: NDArray[Any]) -> list[NDArray[Any]]:
        return np.split(values, list(accumulate(map(len, self.totals[1:])))[:-1])

    @lazy
    def _system(self) -> tuple[Sparse, Sparse, Sparse]:
        """The others' cross-products; those with the first; and the same over its weights."""
        from scipy.sparse import block_array, diags_array, hstack

        others = range(1, len(self.totals))
        blocks = {(a, a): diags_array(self.totals[a]) for a in others} | dict(self.pairs)
        blocks |= {(b, a): block.T for (a, b), block in self.pairs.items()}
        own = block_array([[blocks[a, b] for b in others] for a in others], format="csr")
        shared = hstack([self.pairs[0, b] for b in others], format="csr")
        means = shared.copy()
        means.data *= np.repeat(_reciprocal(self.totals[0]), np.diff(shared.indptr))
        return own, shared, means

    @lazy
    def _root(self) -> Floats:
        """A matrix that times its transpose is a generalised inverse of what the first leaves."""
        own, shared, means = self._system
        scale = np.sqrt(_reciprocal(own.diagonal()))
        values, vectors = np.linalg.eigh(
            (own - shared.T @ means).toarray() * np.outer(scale, scale)
        )
        kept = values > _NOTHING_LEFT
        return scale[:, None] * vectors[:, kept] / np.sqrt(values[kept])

    @property
    def has_exact_rank(self) -> bool:
        return len(self.totals) < 3 or self.n_others <= MOST_FACTORED

    @lazy
    def rank(self) -> int:
        """If it is not exact, it is too high: only what two categories repeat is taken off."""
        counts = [int(np.count_nonzero(own)) for own in self.totals]
        if len(counts) > 2 and self.has_exact_rank:
            return counts[0] + self._root.shape[1]
        if len(counts) == 2:
            return sum(counts) - len(np.unique(self.islands[0][self.totals[0] > 0]))
        repeats = (max(self._n_islands(a, b) for a in range(b)) for b in range(1, len(counts)))
        return sum(counts) - sum(repeats)

    def _n_islands(self, a: int, b: int) -> int:
        two = Dummies([self.totals[a], self.totals[b]], {(0, 1): self.pairs[a, b]})
        return len(np.unique(two.islands[0][self.totals[a] > 0]))

    @lazy
    def islands(self) -> list[Ints]:
        """A number for each level, which is the same for those that a chain of rows links."""
        first, size = len(self.totals[0]), len(self.totals[0]) + self.n_others
        if len(self.totals) == 1:
            return [np.zeros(first, np.intp)]
        shared = self._system[1]
        own = np.repeat(np.arange(first, dtype=shared.indices.dtype), np.diff(shared.indptr))
        labels = components(size, own, shared.indices + first)
        return [labels[:first], *self._apart(labels[first:])]

    def solved(self, sums: Sequence[Floats], squares: Floats) -> list[Floats] | None:
        """The levels' effects on some columns, from their weighted sums and sums of squares.

        Each array has a row for each level. There is no answer if the steps do not settle.
        """
        first = sums[0] * _reciprocal(self.totals[0])[:, None]
        if len(sums) == 1:
            return [first]
        _, shared, means = self._system
        left = np.vstack(sums[1:]) - shared.T @ first
        small = self.n_others <= _ALWAYS_FACTORED
        rest = self._root @ (self._root.T @ left) if small else self._stepped(left, squares)
        return None if rest is None else [first - means @ rest, *self._apart(rest)]

    def _stepped(self, left: Floats, squares: Floats) -> Floats | None:
        """Conjugate gradients, for all columns at once, with the diagonal as a preconditioner."""
        own, shared, means = self._system
        diagonal = own.diagonal() - np.bincount(shared.indices, shared.data * means.data, len(left))
        scale = _reciprocal(diagonal * (diagonal > _NOTHING_LEFT * own.diagonal()))[:, None]
        found, heading, before = np.zeros_like(left), np.zeros_like(left), np.ones(len(squares))
        for _ in range(_MOST_STEPS):
            scaled = scale * left
            size = np.einsum("ij,ij->j", left, scaled)
            size = np.where(size > _SETTLED * squares, size, 0.0)
            if not size.any():
                return found
            heading = scaled + heading * (size * _reciprocal(before))
            change = own @ heading - shared.T @ (means @ heading)
            length = size * _reciprocal(np.einsum("ij,ij->j", heading, change))
            found, left, before = found + length * heading, left - length * change, size
        return None

    def leverage(self) -> DummyLeverage:
        """Less that of an intercept. It takes a number for each first level and each other one."""
        own = _reciprocal(self.totals[0]) - 1 / self.totals[0].sum()
        if len(self.totals) == 1:
            return DummyLeverage(self.totals[0], own, np.empty((len(own), 0)), [])
        centres = self._system[2] @ self._root
        return DummyLeverage(self.totals[0], own, centres, self._apart(self._root))
