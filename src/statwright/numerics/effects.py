"""The linear algebra of random effects: a factor of their precision that keeps its zeros.

Effects are listed grouping by grouping, and within one unit by unit. ``scipy.sparse`` is slow to
import, so only the functions that make its matrices do so.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, combinations_with_replacement, pairwise
from typing import Any

import numpy as np

from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.numerics.arrays import Floats, Ints

Sparse = Any
_CHUNK_CELLS = 1 << 18


def sparse_rows(values: Floats, places: Ints, width: int) -> Sparse:
    """A matrix with as many values in each row, at these places."""
    from scipy.sparse import csr_array

    starts = np.arange(len(values) + 1) * values.shape[1]
    return csr_array((values.ravel(), places.ravel(), starts), shape=(len(values), width))


def symmetric(rows: Ints, columns: Ints, values: Floats, size: int) -> Sparse:
    """A matrix from the entries on and above its diagonal."""
    from scipy.sparse import csr_array

    half = csr_array((values / (1 + (rows == columns)), (rows, columns)), shape=(size, size))
    return half + half.T


def _block_diagonal(parts: Sequence[Floats]) -> Sparse:
    """The matrix that has the squares of each part along its diagonal, in turn."""
    from scipy.sparse import csr_array

    widths = np.repeat([part.shape[1] for part in parts], [part[..., 0].size for part in parts])
    places, start = [], 0
    for count, width, _ in (part.shape for part in parts):
        own = np.arange(start, start := start + count * width)
        places.append(own.reshape(count, width).repeat(width, axis=0))
    entries = np.concatenate(parts, axis=None), np.concatenate(places, axis=None)
    return csr_array((*entries, np.append(0, np.cumsum(widths))), shape=(start, start))


def diagonal_blocks(matrix: Sparse, size: int) -> Floats:
    """The squares of this size along the diagonal of a symmetric matrix."""
    blocks = np.empty((matrix.shape[0] // size, size, size))
    diagonals = [matrix.diagonal(offset) for offset in range(size)]
    for a, b in combinations_with_replacement(range(size), 2):
        blocks[:, a, b] = blocks[:, b, a] = diagonals[b - a][a::size]
    return blocks


@frozen
class EffectLayout:
    """Each grouping's number of units and of effects for each.

    The units of each grouping in ``nested`` lie whole within those of the next. Eliminating these
    in turn fills in nothing, and only the effects of the others make a dense matrix.
    """

    shapes: tuple[tuple[int, int], ...]
    nested: tuple[int, ...] = ()

    @lazy
    def spans(self) -> list[slice]:
        ends = accumulate((units * width for units, width in self.shapes), initial=0)
        return [slice(*pair) for pair in pairwise(ends)]

    @property
    def size(self) -> int:
        return self.spans[-1].stop

    @lazy
    def crossed(self) -> Ints:
        """The places of the effects that are not nested."""
        others = [at not in self.nested for at in range(len(self.shapes))]
        return np.flatnonzero(np.repeat(others, [units * width for units, width in self.shapes]))

    def split(self, values: Floats) -> list[Floats]:
        """A row for each effect, as an array by unit and effect for each grouping."""
        parts = zip(self.spans, self.shapes, strict=True)
        return [values[span].reshape(*shape, *values.shape[1:]) for span, shape in parts]

    def blocks(self, matrix: Sparse) -> list[Floats]:
        """For each grouping, each unit's own square of a symmetric matrix."""
        parts = zip(self.spans, self.shapes, strict=True)
        return [diagonal_blocks(matrix[span, span], width) for span, (_, width) in parts]

    def repeated(self, roots: Sequence[Floats]) -> Sparse:
        """The matrix that has each grouping's square along its diagonal, once for each unit."""
        parts = zip(roots, self.shapes, strict=True)
        return _block_diagonal([np.tile(root, (units, 1, 1)) for root, (units, _) in parts])

    @lazy
    def selectors(self) -> list[Sparse]:
        """The columns of the identity: of each nested grouping, of the crossed ones, and all."""
        from scipy.sparse import eye_array

        identity = eye_array(self.size, format="csr")
        parts = (*(self.spans[at] for at in self.nested), self.crossed)
        return [*(identity[:, places] for places in parts), identity]


class EffectFactor:
    """The precision C = ΛᵀGΛ + I of standard effects u, where Λu are the effects and G is ZᵀWZ.

    Λ repeats each grouping's one of ``roots``. C⁻¹ = RRᵀ, and the columns of R are those of the
    sparse ``head`` and then those of ``carried @ tail``. They come from making the columns of the
    identity orthonormal under C, a grouping at a time.
    """

    def __init__(self, layout: EffectLayout, gram: Sparse, roots: Sequence[Floats]) -> None:
        from scipy.sparse import hstack

        self.layout, self.root, self.log_determinant = layout, layout.repeated(roots), 0.0
        *nested, crossed, identity = layout.selectors
        precision = layout.repeated([root.T for root in roots]) @ gram @ self.root + identity
        first = layout.nested[0]
        self.head = nested[0] @ self._inverted(first, precision[(layout.spans[first],) * 2])

        def cleared(own: Sparse, places: slice | Ints) -> tuple[Sparse, Sparse]:
            """These effects less their part along the head, and the precision that is left."""
            columns = precision[:, places]
            along = self.head.T.tocsr() @ columns
            return own - self.head @ along, columns[places] - along.T.tocsr() @ along

        for at, own in zip(layout.nested[1:], nested[1:], strict=True):
            own, left = cleared(own, layout.spans[at])
            self.head = hstack([self.head, own @ self._inverted(at, left)], format="csr")
        self.carried, self.tail = crossed, np.empty((0, 0))
        if len(layout.crossed):
            from scipy.linalg import cholesky, lapack

            carried, left = cleared(crossed, layout.crossed)
            factor = cholesky(left.toarray().T, overwrite_a=True, check_finite=False)
            self.log_determinant += 2 * float(np.log(np.diag(factor)).sum())
            self.carried, self.tail = carried.tocsc(), lapack.dtrtri(factor, overwrite_c=True)[0]

    def _inverted(self, grouping: int, precision: Sparse) -> Sparse:
        """The inverse of each unit's Cholesky factor. LAPACK is slow on so many small matrices."""
        blocks = diagonal_blocks(precision, self.layout.shapes[grouping][1])
        left = blocks.transpose(1, 2, 0).copy()
        inverse = np.eye(len(left))[:, :, None].repeat(len(blocks), axis=2)
        for at in range(len(left)):
            if not (left[at, at] > 0).all():
                raise np.linalg.LinAlgError
            self.log_determinant += float(np.log(left[at, at]).sum())
            pivot = np.sqrt(left[at, at])
            row = left[at, at + 1 :] / pivot
            inverse[:, at] /= pivot
            inverse[:, at + 1 :] -= inverse[:, at, None] * row
            left[at + 1 :, at + 1 :] -= row[:, None] * row
        return _block_diagonal([inverse.transpose(2, 0, 1)])

    def whitened(self, values: Floats) -> Floats:
        """Rᵀ times these columns."""
        return np.concatenate([self.head.T @ values, self.tail.T @ (self.carried.T @ values)])

    def unwhitened(self, values: Floats) -> Floats:
        """R times these columns."""
        first, rest = np.split(values, [self.head.shape[1]])
        return self.head @ first + self.carried @ (self.tail @ rest)

    def solve(self, values: Floats) -> Floats:
        return self.unwhitened(self.whitened(values))

    def _dense_columns(self, n_rows: int) -> Iterator[Floats]:
        step = max(_CHUNK_CELLS // max(n_rows, self.layout.size), 8)
        for start in range(0, len(self.tail), step):
            stop = start + step
            yield self.carried[:, :stop] @ self.tail[:stop, start:stop]

    def unit_covariances(self) -> list[Floats]:
        """For each grouping, each unit's own square of C⁻¹."""
        found = []
        for span, (units, width) in zip(self.layout.spans, self.layout.shapes, strict=True):
            rows = [self.head[span.start + at : span.stop : width] for at in range(width)]
            found.append(np.empty((units, width, width)))
            for a, b in combinations_with_replacement(range(width), 2):
                found[-1][:, a, b] = found[-1][:, b, a] = (rows[a] * rows[b]).sum(axis=1)
        for columns in self._dense_columns(0):
            for blocks, own in zip(found, self.layout.split(columns), strict=True):
                blocks += np.einsum("uac,ubc->uab", own, own)
        return found

    def variances(self, z: Sparse) -> Floats:
        """The variance of each row of ``z`` times the effects, given the data and coefficients."""
        standard = z @ self.root
        along = standard @ self.head
        total = (along * along).sum(axis=1)
        for columns in self._dense_columns(z.shape[0]):
            along = standard @ columns
            total += np.einsum("ij,ij->i", along, along)
        return total
