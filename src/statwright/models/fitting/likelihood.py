"""A model's log-likelihood as a function of its parameters, with or without Firth's penalty."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import field, replace
from functools import partial
from hashlib import blake2b
from math import inf, isfinite, nan, sqrt

import numpy as np

from statwright.core.frozen import frozen
from statwright.core.progress import announce
from statwright.models.fitting.rows import DesignBlock, ModelRows
from statwright.numerics.arrays import Floats, weighted_sum
from statwright.numerics.distributions import Normal
from statwright.numerics.estimates import JointTest
from statwright.numerics.least_squares import cholesky, invert
from statwright.numerics.likelihoods import Canonical, Likelihood, information
from statwright.numerics.newton import Maximum, Search, Surface, climb, maximise_each

_MOST_PROFILE_FITS = 40
# Fits that share passes hold an information matrix each, with this many cells in all.
_SHARED_CELLS = 250_000


@frozen
class _OnBlock:
    """The likelihood at some points, as functions of a block."""

    likelihood: Likelihood
    transform: Floats

    def surfaces(self, points: Sequence[Floats], block: DesignBlock) -> list[Surface]:
        z, surfaces = self.transform.T @ block.x, []
        for point in points:
            # Threads do not inherit the caller's handling of errors.
            with np.errstate(over="ignore", invalid="ignore"):
                found = self.likelihood.derivatives(block.predictors(point, z), block.y)
                gradient = (block.weighed(found.slope) @ z.T).ravel()
                value = weighted_sum(found.log_likelihood, block.mass)
                surfaces.append(Surface(value, gradient, information(z, found, block.mass)))
        return surfaces

    def gradient(self, coefficients: Floats, block: DesignBlock) -> Floats:
        """At these coefficients of the design itself, which is quick and loses some digits."""
        with np.errstate(over="ignore", invalid="ignore"):
            found = self.likelihood.derivatives(block.predictors(coefficients, block.x), block.y)
            return (block.weighed(found.slope) @ block.x.T @ self.transform).ravel()

    def penalty_gradients(
        self, given: Sequence[tuple[Floats, Floats]], block: DesignBlock
    ) -> Floats:
        """A row for each point, which comes with the inverse of its information."""
        assert isinstance(self.likelihood, Canonical)
        z, rows = self.transform.T @ block.x, []
        for point, covariance in given:
            eta = block.predictors(point, z)
            size, rank = len(eta), len(z)
            halfway = (covariance.reshape(-1, rank) @ z).reshape(size, rank, size, len(block))
            slope = self.likelihood.leverage_slope(eta, np.einsum("kjmn,jn->kmn", halfway, z))
            rows.append((block.weighed(slope) @ z.T).ravel() / 2)
        return np.array(rows)


def _add(first: list[Surface], second: list[Surface]) -> list[Surface]:
    with np.errstate(over="ignore", invalid="ignore"):
        return [a + b for a, b in zip(first, second, strict=True)]


@frozen
class Objective:
    """Parameters weigh the design after ``transform``, and move along the columns of ``free``."""

    rows: ModelRows
    likelihood: Likelihood
    transform: Floats
    start: Floats
    free: Floats
    tolerance: float
    penalised: bool = False

    def to_design(self, parameters: Floats) -> Floats:
        """Parameters, or a matrix with a row for each, as coefficients of the design."""
        parts = np.split(parameters, len(parameters) // self.transform.shape[1])
        return np.concatenate([self.transform @ part for part in parts])

    @property
    def _on_block(self) -> _OnBlock:
        return _OnBlock(self.likelihood, self.transform)

    def evaluate(self, points: Sequence[Floats]) -> list[Surface]:
        """Firth's penalty is half the log determinant of the information."""
        size = len(self.start) // self.transform.shape[1]
        surfaces = self.rows.fold(partial(self._on_block.surfaces, points), _add, width=size**2)
        if not self.penalised:
            return surfaces
        factors = {}
        for at, surface in enumerate(surfaces):
            with suppress(np.linalg.LinAlgError):
                factors[at] = cholesky(surface.information)
        with np.errstate(over="ignore", invalid="ignore"):
            inverses = {at: (root := invert(factor)) @ root.T for at, factor in factors.items()}
        # A step may land so far out that its information is next to none.
        factors = {at: own for at, own in factors.items() if np.isfinite(inverses[at]).all()}
        given = [(points[at], inverses[at]) for at in factors]
        gradients = partial(self._on_block.penalty_gradients, given)
        pulls = self.rows.fold(gradients, width=size * len(self.start)) if given else ()
        found = [replace(surface, value=-inf) for surface in surfaces]
        for (at, factor), pull in zip(factors.items(), pulls, strict=True):
            own, penalty = surfaces[at], float(np.log(np.diag(factor)).sum())
            found[at] = Surface(own.value + penalty, own.gradient + pull, own.information)
        return found

    def rough_gradient(self, point: Floats) -> Floats:
        """Without any penalty, in under half of the time that a surface takes."""
        return self.rows.fold(partial(self._on_block.gradient, self.to_design(point)))

    def maximise(self, start: Floats, constraints: Floats | None = None) -> Maximum:
        """The contrasts in ``constraints`` keep the values that they have at the start."""
        return next(self.maximise_each([(start, constraints)]))

    def maximise_each(self, fits: Sequence[tuple[Floats, Floats | None]]) -> Iterator[Maximum]:
        """The same from several starts, each with its constraints, in passes that they share."""
        announce("Maximising the likelihood")
        most = max(_SHARED_CELLS // len(self.start) ** 2, 1)
        for at in range(0, len(fits), most):
            searches = [self._search(*fit) for fit in fits[at : at + most]]
            yield from maximise_each(self.evaluate, searches)

    def _search(self, start: Floats, constraints: Floats | None) -> Search:
        free = self.free
        if constraints is not None and len(constraints):
            fixed = constraints @ self.to_design(free)
            lengths = np.linalg.norm(fixed, axis=1, keepdims=True)
            _, sizes, directions = np.linalg.svd(fixed / np.where(lengths > 0, lengths, 1))
            free = free @ directions[np.count_nonzero(sizes > 1e-13) :].T
        return climb(start, free, tolerance=self.tolerance, approximate=self.penalised)


@frozen
class LikelihoodRatios:
    """In R: ``car::Anova``; and for a penalised fit, the tests and intervals of ``logistf``.

    ``root`` is that of the parameters' covariance.
    """

    objective: Objective
    best: Maximum
    root: Floats
    _heights: dict[bytes, float] = field(default_factory=dict, init=False)

    @property
    def _quick(self) -> Objective:
        """Only the height matters here, and it settles sooner than the point."""
        enough = 1e-8 if self.objective.penalised else 1e-12
        return replace(self.objective, tolerance=max(self.objective.tolerance, enough))

    def _with_zeros(self, constraints: Sequence[Floats]) -> list[float]:
        start, known = self.objective.start, self._heights
        keys = [blake2b(each.tobytes()).digest() for each in constraints]
        new = {k: c for k, c in zip(keys, constraints, strict=True) if len(c) and k not in known}
        at_start = self.objective.to_design(start)
        fits = [(np.zeros_like(start) if np.any(c @ at_start) else start, c) for c in new.values()]
        for key, found in zip(new, self._quick.maximise_each(fits), strict=True):
            known[key] = found.surface.value
        return [known.get(key, self.best.surface.value) for key in keys]

    def test(self, contrasts: Floats, ignoring: Floats | None = None) -> JointTest:
        return self.tests([(contrasts, contrasts[:0] if ignoring is None else ignoring)])[0]

    def tests(self, pairs: Sequence[tuple[Floats, Floats]]) -> list[JointTest]:
        """Each pair has the contrasts to test, and those that are 0 on both sides."""
        both = [c for tested, ignored in pairs for c in (ignored, np.vstack([ignored, tested]))]
        heights = self._with_zeros(both)
        return [
            JointTest(max(2 * (larger - smaller), 0.0) if len(tested) else nan, len(tested))
            for (tested, _), larger, smaller in zip(pairs, heights[::2], heights[1::2], strict=True)
        ]

    def interval(self, contrast: Floats, level: float) -> tuple[float, float]:
        """The values at which the profile has fallen by half a chi-square quantile."""
        spread = contrast @ self.objective.to_design(self.root)
        error, edge = float(np.linalg.norm(spread)), Normal().upper_quantile((1 - level) / 2)
        stride = self.root @ spread / error
        estimate = float(contrast @ self.objective.to_design(self.best.point))
        low, high = (side * self._reach(contrast, side * stride, edge) for side in (-1, 1))
        return estimate + low * error, estimate + high * error

    def _reach(self, contrast: Floats, stride: Floats, edge: float) -> float:
        """How many strides it takes for the root of twice the fall to reach the edge.

        That root is nearly straight in the strides, and the gradient gives its slope, so Newton's
        method needs few fits. Each starts on the line through the last.
        """
        near, far, steps, heading = 0.0, inf, edge, stride
        for _ in range(_MOST_PROFILE_FITS):
            found = self._quick.maximise(self.best.point + steps * heading, contrast[None])
            root = sqrt(max(2 * (self.best.surface.value - found.surface.value), 0))
            if abs(root - edge) < 1e-6 or far - near < 1e-6 * near:
                return steps
            near, far = (steps, far) if root < edge else (near, steps)
            falling, guess = -float(found.surface.gradient @ stride), inf
            if isfinite(root):
                heading = (found.point - self.best.point) / steps
                guess = steps + (edge - root) * root / falling if falling > 0 else inf
            limit = min(far, 3 * steps)
            steps = guess if near < guess < limit else (near + limit) / 2
        return inf
