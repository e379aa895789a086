"""The pass after a fit: the sums behind robust errors and behind every check."""

from functools import cached_property
from typing import Any

import numpy as np

from statwright.core.frozen import frozen
from statwright.models.absorbed.effects import Absorption
from statwright.models.design import DesignMatrix
from statwright.models.fitting.rows import DesignBlock
from statwright.numerics.arrays import Floats, Ints, places_of_greatest, sums_by_code, weighted_sum
from statwright.numerics.clustered import ClusterSums, products_by_code
from statwright.numerics.dummies import DummyLeverage
from statwright.numerics.least_squares import invert
from statwright.numerics.likelihoods import Likelihood

MOST_INFLUENTIAL = 10
_LEVERAGE_ONE = 1 - 1e-9


@frozen
class Working:
    """A fit of one linear predictor as a weighted least-squares problem.

    ``transform`` makes the weighted design orthonormal. ``scale`` is a linear model's residual
    SD, and ``shift`` what was taken off its outcome. Absorbed ``dummies`` add to the leverage.
    """

    coefficients: Floats
    transform: Floats
    likelihood: Likelihood | None = None
    scale: float = 1.0
    shift: float = 0.0
    dummies: DummyLeverage | None = None

    def centre(self, kept: Ints) -> Floats:
        """The weighted mean of each column, in a design whose first is the intercept."""
        first = np.zeros(len(self.transform))
        first[kept] = invert(self.transform[kept])[0]
        return first / first[0]

    def residuals(self, block: DesignBlock) -> "Residuals":
        eta = self.coefficients @ block.x
        if self.likelihood is None:
            root = None if block.weights is None else np.sqrt(block.weights)
            raw = (block.y - self.shift - block.shifted(eta)) / self.scale
            return Residuals(self, block, eta, root, raw if root is None else raw * root)
        found = self.likelihood.derivatives(block.shifted(eta)[None], block.y)
        trials = 1.0 if block.weights is None else block.weights
        root = np.sqrt(trials * np.maximum(found.curvature[0, 0], 1e-30))
        return Residuals(self, block, eta, root, trials * found.slope[0] / root)

    def scores(self, block: DesignBlock) -> Floats:
        found = self.residuals(block)
        return found.z * found.pearson


@frozen
class Residuals:
    """One block's Pearson residuals, in units of the scale. ``eta`` leaves out the offset."""

    working: Working
    block: DesignBlock
    eta: Floats
    root_weights: Floats | None
    pearson: Floats

    @cached_property
    def z(self) -> Floats:
        z = self.working.transform.T @ self.block.x
        return z if self.root_weights is None else np.multiply(z, self.root_weights, out=z)

    def weighted(self, columns: Floats) -> Floats:
        """Further columns, treated as the design's were. They may be overwritten."""
        return (
            columns
            if self.root_weights is None
            else np.multiply(columns, self.root_weights, out=columns)
        )

    @cached_property
    def on_coefficients(self) -> Floats:
        """The part of the leverage that bears on the model's own coefficients."""
        return np.einsum("ij,ij->j", self.z, self.z)

    @cached_property
    def leverage(self) -> Floats:
        dummies, block = self.working.dummies, self.block
        if dummies is None or block.absorbed is None:
            return self.on_coefficients
        weights = 1.0 if block.weights is None else block.weights
        return self.on_coefficients + weights * dummies.of(block.absorbed)

    @cached_property
    def left_out(self) -> Floats:
        """The residual from a fit without the row; NaN where the row alone fixes its fit."""
        return self.pearson / np.where(self.leverage < _LEVERAGE_ONE, 1 - self.leverage, np.nan)

    @property
    def cooks(self) -> Floats:
        return self.left_out**2 * self.on_coefficients / len(self.z)

    @property
    def fitted(self) -> Floats:
        eta, likelihood = self.block.shifted(self.eta), self.working.likelihood
        return likelihood.expected(eta[None])[-1] if likelihood else eta + self.working.shift


def hc3_meat(found: Residuals) -> Floats:
    """A row of leverage 1 has no residual to show its variance, so it gets the model's."""
    spread = np.where(np.isnan(found.left_out), 1.0, found.left_out)
    counts = found.block.counts
    scores = found.z * (spread if counts is None else spread * np.sqrt(counts))
    return scores @ scores.T


def cluster_scores(size: int, found: Residuals) -> Floats:
    """A column for each of ``size`` cluster codes."""
    assert found.block.cluster is not None
    return sums_by_code(found.block.cluster, size, found.block.counted(found.z * found.pearson))


def cluster_sums(places: Ints, absorption: Absorption | None, found: Residuals) -> ClusterSums:
    """Absorbed levels add to a cluster's leverage, unless they lie within the clusters."""
    block, rows = found.block, [found.z, found.pearson]
    assert block.cluster is not None
    if absorption and absorption.leverage and block.absorbed is not None:
        levels = absorption.leverage.coordinates(block.absorbed, with_first=not absorption.nested)
        rows.insert(1, levels if found.root_weights is None else levels * found.root_weights)
    sums = products_by_code(places[block.cluster], places[-1] + 1, np.vstack(rows), block.counts)
    return ClusterSums(sums[:, -1, :-1], sums[:, :-1, :-1])


def powers(found: Residuals) -> Floats:
    """The sums of the residuals' first four powers."""
    first, squares = found.block.counted(found.pearson), found.pearson**2
    second = first * found.pearson
    return np.array([first.sum(), second.sum(), first @ squares, second @ squares])


def count_positive(found: Residuals) -> float:
    return float(found.block.counted(np.sign(found.block.y)).sum())


def count_trials(found: Residuals) -> Floats:
    """The failures and the successes."""
    block = found.block
    trials = block.weighed(np.array([1 - block.y, block.y]))
    return (trials if block.sampling is None else trials / block.sampling).sum(axis=1)


def log_weights(found: Residuals) -> float:
    block = found.block
    return 0.0 if block.weights is None else weighted_sum(np.log(block.weights), block.counts)


def saturated(found: Residuals) -> float:
    """The log-likelihood of a perfect fit."""
    block, likelihood = found.block, found.working.likelihood
    assert likelihood is not None
    return weighted_sum(likelihood.saturated_in(block.y, block.weights), block.counts)


def variance_sums(found: Residuals, *, with_design: bool = True) -> Floats:
    """Cross-products of 1, the unweighted design and the squared residuals.

    The design's own take most of the time, so they are left at 0 unless it is ``with_design``.
    """
    block = found.block
    z = found.z if found.root_weights is None else found.z / found.root_weights
    ends, sums = np.array([np.ones(len(block)), found.pearson**2]), np.zeros((len(z) + 2,) * 2)
    for at, counted in zip((0, -1), block.counted(ends), strict=True):
        first, last = ends @ counted
        sums[at] = sums[:, at] = [first, *z @ counted, last]
    if with_design:
        sums[1:-1, 1:-1] = block.counted(z) @ z.T
    return sums


def curved_columns(design: DesignMatrix, kept: Ints) -> list[int]:
    """The numbers that enter as one straight line."""
    return [
        index
        for index in kept.tolist()
        if len(parts := design.regressors[index].parts) == 1
        and parts[0][1] is None
        and not design.is_shared(parts[0][0])
    ]


def squared_columns(columns: list[int], centre: Floats, found: Residuals) -> Floats:
    """The weighted square of each of these columns, and last of the fit."""
    squares = np.empty((len(columns) + 1, len(found.block)))
    is_run = columns and columns[-1] - columns[0] + 1 == len(columns)
    chosen = slice(columns[0], columns[-1] + 1) if is_run else columns
    np.subtract(found.block.x[chosen], centre[chosen, None], out=squares[:-1])
    squares[-1] = (found.eta - found.working.coefficients @ centre) / found.working.scale
    return found.weighted(np.square(squares, out=squares))


def curvature_sums(columns: list[int], centre: Floats, found: Residuals) -> Floats:
    """For each of the ``squared_columns``: its products with z, r and itself."""
    squares = squared_columns(columns, centre, found)
    counted = found.block.counted(squares)
    own = np.vecdot(counted, squares)
    return np.column_stack([counted @ found.z.T, counted @ found.pearson, own])


@frozen
class Influence:
    """The rows of greatest Cook's distance, and the cases whose leverage is 1.

    ``top`` has a row of each of these fields.
    """

    FIELDS = ("row", "observed", "fitted", "std_residual", "leverage", "cooks_distance")

    top: Floats
    max_leverage: float
    n_alone: int
    alone: tuple[int, ...]

    @classmethod
    def of(cls, found: Residuals) -> "Influence":
        standard = found.pearson / np.sqrt(np.maximum(1 - found.leverage, 1 - _LEVERAGE_ONE))
        return cls.among(found.block, found.fitted, standard, found.leverage, found.cooks)

    @classmethod
    def among(
        cls, block: DesignBlock, fitted: Floats, residual: Floats, leverage: Floats, cooks: Floats
    ) -> "Influence":
        alone = block.row_numbers[is_alone := np.isnan(cooks)]
        cooks = np.where(is_alone, -1.0, cooks) if len(alone) else cooks
        at = places_of_greatest(_rounded(cooks), MOST_INFLUENTIAL, block.row_numbers)
        at = at[cooks[at] >= 0]
        top = [own[at] for own in (block.row_numbers, block.y, fitted, residual, leverage, cooks)]
        highest = float(leverage.max(initial=0))
        return cls(
            _greatest(np.array(top)), highest, len(alone), tuple(np.sort(alone)[:5].tolist())
        )

    def __add__(self, other: "Influence") -> "Influence":
        top = _greatest(np.hstack([self.top, other.top]))
        highest, alone = max(self.max_leverage, other.max_leverage), self.alone + other.alone
        return Influence(top, highest, self.n_alone + other.n_alone, tuple(sorted(alone)[:5]))


def _rounded(cooks: Floats) -> Any:
    """Equal rows must tie, wherever in a block they fall and however that rounds them."""
    return cooks.astype(np.float32)


def _greatest(top: Floats) -> Floats:
    return top[:, np.lexsort((top[0], -_rounded(top[-1])))[:MOST_INFLUENTIAL]]
