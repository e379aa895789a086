"""The covariances of random effects as functions of free parameters, and back to their estimates.

Columns are whitened so that an average unit has one case's worth of information on each. A
covariance is then TTᵀ, where the lower triangle of T holds the sinh of the parameters. That makes
a variance of 0 an ordinary maximum, and puts large ones on a log scale.
"""

from collections.abc import Sequence
from dataclasses import replace
from math import nan, sqrt
from typing import TypeVar

import numpy as np

from statwright.core.frozen import frozen
from statwright.models.fitting.units import GroupedProblem
from statwright.models.mixed.design import UnitGrouping
from statwright.models.mixed.model import UnitEffects
from statwright.models.mixed.variation import GroupVariation, Variation
from statwright.numerics.arrays import Floats
from statwright.numerics.ascent import Function, Summit, ascend
from statwright.numerics.least_squares import cholesky, invert

T = TypeVar("T")
# The gradient divides by each root's singular values, so they are kept at least this large.
_FLOOR = 1e-5
# Effects in a direction that explains less than this of their own variance are taken to be 0.
_NEGLIGIBLE = 1e-6


@frozen
class Covariances:
    """For each grouping, the matrix that whitens its columns and the free places in its T."""

    grouped: GroupedProblem
    whitening: tuple[Floats, ...]
    free: tuple[tuple[Sequence[int], Sequence[int]], ...]

    @classmethod
    def of(cls, grouped: GroupedProblem) -> "Covariances":
        whitening, free, blocks = [], [], grouped.layout.blocks(grouped.sums.gram)
        for one, own in zip(grouped.design.groupings, blocks, strict=True):
            mean, matrix = own.mean(axis=0), np.zeros(own.shape[1:])
            for run in one.runs:
                matrix[run, run] = invert(cholesky(mean[run, run]))
            whitening.append(matrix)
            columns, rows = zip(*one.pairs, strict=True)
            free.append((rows, columns))
        return cls(grouped, tuple(whitening), tuple(free))

    @property
    def groupings(self) -> tuple[UnitGrouping, ...]:
        return self.grouped.design.groupings

    @property
    def start(self) -> Floats:
        """Uncorrelated effects, of half the residual SD each."""
        ratios = (sqrt(self.grouped.problem.n / one.n_units) / 2 for one in self.groupings)
        parts = zip(ratios, self.free, strict=True)
        return np.arcsinh(np.hstack([ratio * np.equal(*free) for ratio, free in parts]))

    @property
    def information(self) -> Floats:
        """About what each parameter has if the units are well measured."""
        counts = [len(rows) for rows, _ in self.free]
        return np.repeat([1.5 * one.n_units for one in self.groupings], counts)

    def _factored(self, parameters: Floats) -> list[tuple[Floats, Floats, Floats]]:
        """Each T, with its left singular vectors and its singular values, run by run."""
        found, values = [], iter(np.sinh(parameters))
        for one, free in zip(self.groupings, self.free, strict=True):
            triangle, axes = np.zeros((2, len(one.columns), len(one.columns)))
            triangle[free], sizes = [next(values) for _ in free[0]], np.zeros(len(axes))
            for run in one.runs:
                axes[run, run], sizes[run], _ = np.linalg.svd(triangle[run, run])
            found.append((triangle, axes, np.maximum(sizes, _FLOOR)))
        return found

    def roots(self, parameters: Floats) -> list[Floats]:
        parts = zip(self.whitening, self._factored(parameters), strict=True)
        return [whitening @ axes * sizes for whitening, (_, axes, sizes) in parts]

    def gradient(self, parameters: Floats, squares: Sequence[Floats]) -> Floats:
        """From the ``squares`` that the data expect of each grouping's standard effects."""
        found, parts = [], (self.groupings, self.free, self._factored(parameters), squares)
        for one, free, (triangle, axes, sizes), own in zip(*parts, strict=True):
            excess = own - one.n_units * np.eye(len(own))
            found.append(((axes / sizes) @ excess @ ((axes / sizes).T @ triangle))[free])
        return np.hstack(found) * np.cosh(parameters)

    def spreads(self, roots: Sequence[Floats], scale: float) -> Floats:
        """The scale, and then the SDs and correlations of each grouping."""
        parts = zip(self.groupings, roots, strict=True)
        return np.hstack([scale, *(_spreads(scale * o.unshift @ r).ravel() for o, r in parts)])

    def climb(self, function: Function[T], start: Floats, guess: Floats) -> Summit[T]:
        if summit := ascend(function, start, guess):
            return summit
        raise self.grouped.problem.refuse(
            "the search for the variances did not converge, since rounding hides the residuals "
            "beside them. Leave out a random slope or a grouping."
        )

    def variation(
        self, summit: Summit[T], effects: UnitEffects, blocks: Sequence[Floats], df: float
    ) -> Variation:
        """What was watched starts with the ``spreads``, and the scale has ``df`` of its own.

        ``blocks`` are the units' covariances of their standard effects.
        """
        layout, groups, roots, values = effects.layout, [], [], []
        ends = np.cumsum([1, *(width**2 for _, width in layout.shapes)])
        scale_moves, *moves = np.split(summit.moves[: ends[-1]], ends[:-1])
        parts = self.groupings, effects.roots, layout.split(effects.values), blocks, moves
        for one, root, own, block, move, sizes in zip(*parts, self.grouped.sizes, strict=True):
            alive = 1 - np.diag(block.mean(axis=0)) > _NEGLIGIBLE
            standard = np.linalg.solve(root, own.T).T
            roots.append(root * alive)
            values.append(standard @ roots[-1].T)
            shown = effects.scale * one.unshift @ roots[-1]
            spreads = _spreads(shown)
            by_scale = np.diag(np.diag(spreads)) ** 2 / (2 * df)
            errors = np.sum(move**2, axis=1).reshape(root.shape) + by_scale
            singular = tuple(run for run in one.runs if not alive[run].all())
            for run in singular if summit.converged and not summit.is_flat else one.runs:
                errors[run, run] = nan
            variances = np.einsum("ab,ubc,ac->ua", shown, block, shown)
            by_unit = sizes, values[-1] @ one.unshift.T, np.sqrt(np.maximum(variances, 0))
            groups.append(GroupVariation(one, spreads, np.sqrt(errors), singular, *by_unit))
        flat = np.hstack([own.ravel() for own in values])
        effects = replace(effects, roots=tuple(roots), values=flat)
        scale_error = sqrt(np.sum(scale_moves**2) + effects.scale**2 / (2 * df))
        return Variation(effects, tuple(groups), scale_error, summit.converged, summit.is_flat)


def _spreads(root: Floats) -> Floats:
    sds = np.linalg.norm(root, axis=1)
    rows = root / np.where(sds > 0, sds, nan)[:, None]
    return np.where(np.eye(len(sds), dtype=np.bool_), sds, np.clip(rows @ rows.T, -1, 1))
