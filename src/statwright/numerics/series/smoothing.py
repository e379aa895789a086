"""Exponential smoothing of many series at once, under every model of a grid.

Each model has a level and a damped slope (Hyndman, Koehler, Ord and Snyder, 2008):

    error = value - (level + damping * slope)
    level += damping * slope + alpha * error
    slope = damping * slope + beta * error

A negative beta makes a shock fade, as in an autoregression. The errors are linear in the starting
level and slope, so the best of those follow by least squares from one run.
"""

from collections.abc import Sequence
from itertools import product
from typing import Self

import numpy as np
from numpy.typing import NDArray

from statwright.core.frozen import frozen
from statwright.numerics.arrays import Floats


@frozen
class SmoothingGrid:
    """An entry for each model: its kind, its parameters, and how many the data choose."""

    kinds: NDArray[np.str_]
    alpha: Floats
    beta: Floats
    damping: Floats
    n_chosen: Floats

    @classmethod
    def usual(cls) -> Self:
        """A level alone, or with a steady drift, a slope that changes, or shocks that fade."""
        alphas = (0.02, 0.07, 0.14, 0.23, 0.35, 0.5, 0.65, 0.82, 1.0)
        models = [("level", alpha, 0.0, 0.0, 2) for alpha in alphas]
        models += [("drift", alpha, 0, 1, 3) for alpha in alphas]
        models += [("slope", alpha, alpha / 10, 1, 4) for alpha in alphas]
        models += [
            ("damped", alpha, alpha * share, damping, 5)
            for alpha, share, damping in product(alphas, (0.05, 0.2, 0.6), (0.8, 0.95))
        ]
        models += [
            ("fading", alpha, alpha * (kept - 1) * (1 - damping) / damping, damping, 4)
            for alpha, kept, damping in product((0.3, 0.55, 0.8, 1.0), (0, 0.3), (0.4, 0.7, 0.9))
        ]
        return cls(*map(np.array, zip(*models, strict=True)))

    def reaches(self, ahead: int) -> Floats:
        """What a slope of 1 adds by each step ahead, a row for each model."""
        return np.cumsum(self.damping[:, None] ** np.arange(1, ahead + 1), axis=1)

    def variance_factors(self, ahead: int) -> Floats:
        """The variance of the error at each step ahead, over that of one step."""
        lasting = self.alpha[:, None] + self.beta[:, None] * self.reaches(ahead)[:, :-1]
        return np.cumsum(np.pad(lasting**2, ((0, 0), (1, 0)), constant_values=1), axis=1)


@frozen
class Smoothed:
    """The last level and slope, and the sum of squared errors: a row a series, a column a model.

    ``doubts`` is the variance of the starting slope, over that of an error.
    """

    levels: Floats
    slopes: Floats
    squares: Floats
    doubts: Floats

    @classmethod
    def of(cls, series: Sequence[Floats], grid: SmoothingGrid) -> Self:
        """The series come longest first, and have no gaps."""
        lengths = np.array([len(own) for own in series])
        # Two series of zeros lead, which start from a level of 1 and from a slope of 1.
        values = np.zeros((lengths[0], 2 + len(series), 1))
        for at, own in enumerate(series):
            values[: len(own), 2 + at, 0] = own - own[0]
        level, slope = np.zeros((2, 2 + len(series), len(grid.alpha)))
        level[0] = slope[1] = 1
        squares, crossed = np.zeros(level.shape), np.zeros((2, *level.shape))
        leading = np.empty((len(values), 4, 2, len(grid.alpha)))
        for time, running in enumerate(2 + np.searchsorted(-lengths, -np.arange(len(values)))):
            levels, slopes = level[:running], slope[:running]
            slopes *= grid.damping
            levels += slopes
            errors = values[time, :running] - levels
            levels += grid.alpha * errors
            slopes += grid.beta * errors
            squares[:running] += errors * errors
            crossed[:, :running] += errors[:2, None] * errors
            leading[time] = level[:2], slope[:2], *crossed[:, :2]

        level_moves, slope_moves, (a, b), (_, d) = leading[lengths - 1].transpose(1, 2, 0, 3)
        first, second = crossed[:, 2:]
        d = d * (1 + 1e-9) + 1e-12
        starts = np.array([b * second - d * first, b * first - a * second]) / (a * d - b * b)
        origins = np.array([own[0] for own in series])[:, None]
        return cls(
            origins + level[2:] + (starts * level_moves).sum(axis=0),
            slope[2:] + (starts * slope_moves).sum(axis=0),
            np.maximum(squares[2:] + (starts * crossed[:, 2:]).sum(axis=0), 1e-24 * squares[2:]),
            a / (a * d - b * b),
        )
