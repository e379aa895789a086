"""Clustered errors that hold with few clusters, from a small matrix for each. In R: clubSandwich.

The errors are Bell and McCaffrey's CR2 with Satterthwaite's degrees of freedom, and the joint test
is Pustejovsky and Tipton's approximate Hotelling's T². All is worked out in coordinates where the
classical covariance is the identity. A cluster's *leverage* there is its part of the information,
and has the eigenvalues of its block of the hat matrix, which is therefore never built.
"""

from dataclasses import replace
from math import nan, sqrt
from typing import Self

import numpy as np

from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.numerics.arrays import Flags, Floats, Ints
from statwright.numerics.estimates import Estimates, JointTest, Satterthwaite, root_of
from statwright.numerics.least_squares import upper

_NOTHING, _NOISE, _MANY = 1e-6, 1e-7, 100


def products_by_code(codes: Ints, size: int, rows: Floats, weights: Floats | None) -> Floats:
    """For each code, the weighted cross-products of the rows' entries that have it.

    Each code's entries are cut into chunks of one length, so that one call multiplies them all.

    >>> products_by_code(np.array([2, 0, 2]), 3, np.array([[1.0, 2, 3]]), None).ravel().tolist()
    [4.0, 0.0, 10.0]
    """
    counts, found = np.bincount(codes, minlength=size), np.zeros((size, len(rows), len(rows)))
    if not len(codes):
        return found
    length = -(-len(codes) // np.count_nonzero(counts))
    chunks = -(-counts // length)
    starts, places = np.cumsum(chunks) - chunks, np.empty(len(codes), np.intp)
    shifts = np.repeat(starts * length - (np.cumsum(counts) - counts), counts)
    order = np.argsort(codes.astype(np.min_scalar_type(size)), kind="stable")
    places[order] = np.arange(len(codes)) + shifts
    padded = np.zeros((chunks.sum() * length, len(rows)))
    padded[places] = (rows if weights is None else rows * np.sqrt(weights)).T
    stacked = padded.reshape(-1, length, len(rows))
    found[counts > 0] = np.add.reduceat(stacked.mT @ stacked, starts[counts > 0])
    return found


@frozen(eq=False)
class ClusterSums:
    """Each cluster's row of ``scores``, and its matrix among the ``leverages``.

    Coordinates beyond those of the estimates belong to parameters that are not reported.
    """

    scores: Floats
    leverages: Floats

    def __add__(self, other: "ClusterSums") -> "ClusterSums":
        return ClusterSums(self.scores + other.scores, self.leverages + other.leverages)

    def as_shares(self) -> "ClusterSums":
        """With leverages that were only approximate made positive, and to add up to 1."""
        sizes, axes = np.linalg.eigh(self.leverages)
        positive = axes * np.maximum(sizes, 0)[:, None] @ axes.mT
        sizes, axes = np.linalg.eigh(positive.sum(axis=0))
        scale = axes / np.sqrt(np.maximum(sizes, _NOTHING)) @ axes.T
        return ClusterSums(self.scores, scale @ positive @ scale)

    def left_out(self) -> "ClusterSums":
        """With scores corrected once already, so that CR2 of them is Mancl and DeRouen's CR3."""
        shares, axes = np.linalg.eigh(self.leverages)
        gains = axes / np.sqrt(np.maximum(1 - shares, _NOTHING))[:, None] @ axes.mT
        return ClusterSums((gains @ self.scores[..., None])[..., 0], self.leverages)


@frozen(kw_only=True)
class Clustered(Estimates):
    """``basis`` is the classical root, and ``df`` is one less than the number of clusters.

    Were the rows independent, cluster g would add a' ``own[g]`` a to a contrast a's variance, and
    its score would share a' ``shared[g]`` with those of the others. What one cluster alone
    determines leaves no residual, and so is ``unseen``. That part ``is_guessed`` from how much the
    clusters' means vary. If that is unseen too, no contrast that needs it has an error.
    """

    basis: Floats
    own: Floats
    shared: Floats
    unseen: Floats
    is_guessed: bool

    @classmethod
    def of(
        cls,
        classical: Estimates,
        sums: ClusterSums,
        n_clusters: int,
        *,
        floored: bool = False,
        absorbed: bool = False,
    ) -> Self:
        """The first coordinate is the mean's. If it is ``absorbed``, it may keep its own error."""
        basis, size = classical.root, classical.root.shape[1]
        shares, axes = np.linalg.eigh(sums.leverages)
        is_seen = shares < 1 - _NOTHING
        gains = np.where(is_seen, 1 / np.sqrt(np.where(is_seen, 1 - shares, 1)), 0)
        reported = axes[:, :size]
        scores = (reported * gains[:, None] @ (axes.mT @ sums.scores[..., None]))[..., 0]
        own = reported * (shares * is_seen)[:, None] @ reported.mT
        shared = reported * (shares * gains)[:, None] @ axes.mT
        unseen = np.sum(reported * ~is_seen[:, None] @ reported.mT, axis=0)
        meat, is_guessed = scores.T @ scores, bool(np.any(abs(scores[:, 0]) > _NOISE))
        meat += unseen * (max(meat[0, 0] / own[:, 0, 0].sum(), 1) if is_guessed else 1)
        if absorbed and not is_guessed:
            meat[0, 0], unseen[0], unseen[:, 0] = 1, 0, 0
        inner = _along_extremes(root_of(meat, float(floored)), own)
        found = classical.values, basis @ inner, n_clusters - 1
        return cls(
            *found, basis=basis, own=own, shared=shared, unseen=unseen, is_guessed=is_guessed
        )

    def mapped(self, matrix: Floats) -> Self:
        return replace(super().mapped(matrix), basis=matrix @ self.basis)

    def beside_others(self, root: Floats, share: float) -> Self:
        """With this share of the covariance from another ``root``, which is all but exact."""
        size = self.own.shape[1]
        own = np.broadcast_to(share / _MANY * np.eye(size), (_MANY, size, size))
        mixed = np.hstack([sqrt(1 - share) * self.root, sqrt(share) * root])
        return replace(
            self,
            root=upper(mixed.T).T,
            own=np.concatenate([(1 - share) * self.own, own]),
            shared=np.pad(sqrt(1 - share) * self.shared, ((0, _MANY), (0, 0), (0, 0))),
        )

    def plus(self, other: Self) -> Self:
        """The sums with other estimates from the same clusters, if their errors are unrelated.

        Only the other may be ``beside_others``.
        """

        def beside(first: Floats, second: Floats) -> Floats:
            before = [(0, 0)] * (first.ndim - 2)
            more = [(0, len(second) - len(first))] * (first.ndim - 2)
            after, ahead = [(0, n) for n in second.shape[-2:]], [(n, 0) for n in first.shape[-2:]]
            return np.asarray(np.pad(first, more + after) + np.pad(second, before + ahead))

        return replace(
            self,
            values=self.values + other.values,
            root=np.hstack([self.root, other.root]),
            basis=np.hstack([self.basis, other.basis]),
            own=beside(self.own, other.own),
            shared=beside(self.shared, other.shared),
            unseen=beside(self.unseen, other.unseen),
        )

    def rests_on_one(self, contrasts: Floats) -> Flags:
        """Whether one cluster alone determines some of each contrast."""
        a = contrasts @ self.basis
        return np.sum(a @ self.unseen * a, axis=-1) > _NOTHING * np.sum(a * a, axis=-1)

    def std_errors(self, contrasts: Floats) -> Floats:
        """One that the clusters cannot show is 0."""
        errors = super().std_errors(contrasts)
        is_void = errors < _NOISE * np.linalg.norm(contrasts @ self.basis, axis=-1)
        if not self.is_guessed:
            is_void |= self.rests_on_one(contrasts)
        return np.where(is_void, 0.0, errors)

    def df_of(self, contrast: Floats) -> float:
        return self._wishart_df((contrast @ self.basis)[None])

    def df_of_each(self, contrasts: Floats) -> Floats:
        return self.in_brief.df_of_each(contrasts)

    @lazy
    def in_brief(self) -> Satterthwaite:
        """Without the clusters. Its df are exact along the root's axes, and close between them."""
        axes = np.linalg.pinv(np.linalg.lstsq(self.basis, self.root)[0], _NOISE)
        each = np.array([self._wishart_df(axis[None]) for axis in axes])
        moves = np.diag(np.sqrt(np.maximum(2 / each - 2 / self.df, 0)))
        return Satterthwaite(self.values, self.root, self.df, moves=moves[None])

    def test(self, contrasts: Floats, ignoring: Floats | None = None) -> JointTest:
        """The contrasts are those of a fit without the ones ``ignoring``.

        Few clusters could not show how the two sets covary, so the model's own covariance says.
        """
        if ignoring is not None and len(ignoring) and len(contrasts):
            lengths = np.linalg.norm(ignoring @ self.basis, axis=1, keepdims=True)
            others = ignoring / np.where(lengths > 0, lengths, 1)
            parts = np.linalg.lstsq((others @ self.basis).T, (contrasts @ self.basis).T)[0]
            contrasts = contrasts - parts.T @ others
        if len(contrasts) > self.df or not self.std_errors(contrasts).all():
            return JointTest(nan, len(contrasts), self.df)
        return super().test(contrasts)

    def hotelling(self, contrasts: Floats) -> tuple[float, float]:
        df = self._wishart_df(contrasts @ self.basis)
        left = df - len(contrasts) + 1
        return (left / df, left) if left > 0 else (nan, nan)

    def _wishart_df(self, a: Floats) -> float:
        """Those of the Wishart law with the mean and total variance of these rows' covariance."""
        lengths = np.linalg.norm(a, axis=1, keepdims=True)
        if not np.all(lengths > 0):
            return self.df
        a = np.linalg.qr((a / lengths).T)[0].T
        sizes, directions = np.linalg.eigh(a @ self._seen @ a.T)
        if not (count := int(np.sum(sizes > _NOTHING))):
            return self.df
        a = (directions[:, -count:] / np.sqrt(sizes[-count:])).T @ a
        shared = a @ self.shared
        variance = _variance(a @ self.own @ a.T) - _variance(shared @ shared.mT)
        flat = shared.reshape(len(shared), -1)
        for row in range(count):
            pairs = (flat.T @ shared[:, row]).reshape(count, *[shared.shape[2]] * 2)
            variance += float(np.sum(pairs * (pairs + pairs.mT)))
        return max(count * (count + 1) / variance, 1.0)

    @lazy
    def _seen(self) -> Floats:
        return self.own.sum(axis=0)


def _variance(blocks: Floats) -> float:
    """The total variance of zz', added over normal vectors z that have these covariances."""
    return float(np.sum(blocks**2) + np.sum(np.einsum("gii->g", blocks) ** 2))


def _along_extremes(root: Floats, own: Floats) -> Floats:
    """The root turned so that its axes include the contrasts that fewest clusters bear."""
    dual = np.linalg.pinv(root, _NOISE)
    return root @ np.linalg.eigh(dual @ np.sum(own @ own, axis=0) @ dual.T)[1]
