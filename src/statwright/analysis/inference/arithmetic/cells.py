"""The sums behind an ANOVA of several factors, and the tests and contrasts that follow from them.

A case lies in one cell of the factors between cases, and has a value for each condition within.
"""

from collections.abc import Sequence
from itertools import chain, combinations
from math import nan

import numpy as np

from statwright.analysis.inference.figures import Statistic
from statwright.core.frozen import frozen
from statwright.numerics.arrays import Floats, Ints, sorted_by_code
from statwright.numerics.contrasts import Contrasts
from statwright.numerics.distributions import FisherF


def subsets(count: int) -> list[tuple[int, ...]]:
    """Of that many places, the smallest first. The first is empty."""
    return list(chain.from_iterable(combinations(range(count), k) for k in range(count + 1)))


def crossed(parts: Sequence[Floats]) -> Floats:
    """Weights on the cells, from weights on each factor's levels. The last changes fastest."""
    whole: Floats = np.ones((1, 1))
    for part in parts:
        whole = np.kron(whole, part).astype(np.float64, copy=False)
    return whole


def term_weights(sizes: Sequence[int], term: Sequence[int]) -> Floats:
    """Orthonormal contrasts among these factors' levels, in which the others' weigh equally."""
    bases = (np.linalg.qr(np.ones((size, 1)), mode="complete")[0].T for size in sizes)
    return crossed([basis[1:] if at in term else basis[:1] for at, basis in enumerate(bases)])


def _span(columns: Floats, size: float) -> Floats:
    """An orthonormal basis, without the directions that are rounding beside ``size``."""
    directions, lengths, _ = np.linalg.svd(columns, full_matrices=False)
    return directions[:, lengths > 1e-9 * size]


@frozen(eq=False)
class CellSums:
    """In each cell: the cases, their mean in each condition, and their centred ``products``."""

    n: Floats
    means: Floats
    products: Floats

    @classmethod
    def of(cls, size: int, cells: Ints, values: Floats, counts: Floats) -> "CellSums":
        """``values`` has a row for each condition. A case whose cell is -1 is left out."""
        m, (order, runs) = len(values), sorted_by_code(cells)
        n, means, products = np.zeros(size), np.zeros((size, m)), np.zeros((size, m, m))
        for cell, run in runs.items():
            own, weights = values[:, order[run]], counts[order[run]]
            first = own[:, :1].copy()
            own -= first
            n[cell], centre = weights.sum(), np.average(own, axis=1, weights=weights, keepdims=True)
            own -= centre
            means[cell], products[cell] = (first + centre)[:, 0], own * weights @ own.T
        return cls(n, means, products)

    def merge(self, other: "CellSums") -> "CellSums":
        n, gap = self.n + other.n, other.means - self.means
        moved = gap * (other.n / np.where(n > 0, n, 1))[:, None]
        between = np.einsum("c,ci,cj->cij", self.n, gap, moved)
        return CellSums(n, self.means + moved, self.products + other.products + between)

    @property
    def df(self) -> int:
        return int(self.n.sum() - np.count_nonzero(self.n))

    @property
    def has_spreads(self) -> bool:
        """Whether each cell that has cases can show a variance of its own."""
        return bool(np.all(self.n != 1))

    def hypothesis(self, sizes: Sequence[int], term: tuple[int, ...]) -> Floats:
        """Contrasts of the cells whose squares add up to a term's: of type III, as ``car::Anova``.

        With an empty cell that is undefined, and they are of type II.
        """
        root = np.sqrt(self.n)[:, None]
        if self.n.all():
            return (np.linalg.qr(term_weights(sizes, term).T / root)[0] * root).T
        others = (other for other in subsets(len(sizes)) if not {*term} <= {*other})
        columns = [term_weights(sizes, other).T * root for other in others]
        held, own = _span(np.hstack([0 * root, *columns]), root.max()), term_weights(sizes, term)
        left = own.T * root - held @ (held.T @ (own.T * root))
        return (_span(left, root.max()) * root).T

    def squares(self, between: Floats, within: Floats) -> float:
        return float(np.sum((between @ self.means @ within.T) ** 2))

    def error(self, within: Floats) -> tuple[float, float]:
        """The residual squares of these contrasts, NaN if none, and Greenhouse and Geisser's ε."""
        whole = self.products.sum(axis=0)
        own = within @ whole @ within.T
        rounding = 1e-14 * np.trace(whole) + 1e-30 * float(self.n @ (self.means**2).sum(axis=1))
        if not (total := float(np.trace(own))) > rounding:
            return nan, nan
        return total, min(1.0, 1 / len(within) / float(np.sum((own / total) ** 2)))

    def unpooled_test(self, between: Floats, within: Floats) -> Statistic:
        """Box's approximation, in which each cell has its own covariances (Brunner, Dette, Munk).

        For two groups it is Welch's test, and for one that of Greenhouse and Geisser.
        """
        kept = self.n > 0
        n, basis = self.n[kept], np.linalg.qr(between[:, kept].T)[0]
        own = within @ self.products[kept] @ within.T / (n * (n - 1))[:, None, None]
        overlaps = basis @ basis.T
        if not (noise := float(np.diag(overlaps) @ np.trace(own, axis1=1, axis2=2))) > 0:
            return Statistic("F", nan, nan)
        flat = own.reshape(len(n), -1) / noise
        shared = overlaps**2 * (flat @ flat.T)
        null = FisherF(1 / shared.sum(), 1 / np.sum(np.diag(shared) / (n - 1)))
        signal = float(np.sum((basis.T @ self.means[kept] @ within.T) ** 2))
        return Statistic.upper("F", signal / noise, null)

    @np.errstate(all="ignore")
    def contrasts(self, weights: Floats, pooled: bool) -> Contrasts:
        """Each has the error of its own combination of the conditions. In R: ``emmeans``."""
        each, kept = weights.reshape(len(weights), *self.means.shape), self.n > 0
        values = np.where(each[:, ~kept].any(axis=(1, 2)), nan, weights @ self.means.ravel())
        each, n, products = each[:, kept], self.n[kept], self.products[kept]
        if pooled:
            products = np.broadcast_to(products.sum(axis=0), products.shape)
        spreads = np.einsum("kci,cij,kcj->kc", each, products, each, optimize=True)
        parts = np.maximum(spreads, 0) / (n * (self.df if pooled else n - 1))
        variances = parts.sum(axis=1) + 0 * values
        welch = 1 / np.sum((parts / variances[:, None]) ** 2 / (n - 1), axis=1)
        return Contrasts(values, np.sqrt(variances), self.df + 0 * values if pooled else welch)
