"""Finding a maximum from gradients alone, and measuring the curvature there."""

from collections.abc import Callable
from math import inf
from typing import Generic, TypeVar

import numpy as np

from statwright.core.frozen import frozen
from statwright.numerics.arrays import Floats

T = TypeVar("T")
_MOST_ROUNDS, _MOST_STEPS, _MOST_SHORTENINGS = 8, 30, 12
_REACH, _NUDGE = 1.0, 1e-4
# What is left to gain, as a squared length in standard errors.
_SETTLED, _POLISHED, _CONVERGED = 1e-13, 1e-10, 1e-5
# Curvatures, as shares of the one that was guessed.
_FLAT, _SADDLE = 1e-6, -1e-5


@frozen
class Height(Generic[T]):
    """A function at a ``point``, with the ``state`` that it worked out on the way.

    ``watched`` are further functions of the point, whose derivatives are wanted at the maximum.
    """

    point: Floats
    value: float
    gradient: Floats
    watched: Floats
    state: T


@frozen
class Summit(Generic[T]):
    """``root`` times its transpose is the inverse curvature, in the directions that are not flat.

    ``moves`` has a column for each of those: how far one standard error moves what was watched.
    """

    top: Height[T]
    root: Floats
    moves: Floats
    converged: bool

    @property
    def is_flat(self) -> bool:
        return self.root.shape[1] < len(self.root)


Function = Callable[[Floats], Height[T] | None]
"""It gives None where rounding leaves it undefined."""


def ascend(function: Function[T], start: Floats, guess: Floats) -> Summit[T] | None:
    """Climb by BFGS from a ``guess`` at minus the Hessian, in coordinates where 1 is a long step.

    Differences of the gradient then give the true Hessian. If by that the point is a saddle or
    short of the top, the climb goes on from there.
    """
    here, information, lengths = function(start), guess, np.sqrt(np.diag(guess))
    for attempt in range(_MOST_ROUNDS):
        here = here and _climbed(function, here, information)
        if here is None or (differences := _differences(function, here)) is None:
            return None
        hessian, slopes = differences
        sizes, directions = np.linalg.eigh(-(hessian + hessian.T) / np.outer(2 * lengths, lengths))
        root = (directions / lengths[:, None])[:, sizes > _FLAT] / np.sqrt(sizes[sizes > _FLAT])
        along = (here.gradient / lengths) @ directions
        gain = float(along**2 @ (1 / np.maximum(abs(sizes), _FLAT)))
        higher = _off_saddle(function, here, directions[:, 0] / lengths, sizes[0])
        summit = Summit(here, root, slopes.T @ root, gain < _CONVERGED and higher is None)
        if summit.converged and (attempt or gain < _POLISHED):
            break
        axes, here = directions * lengths[:, None], higher or here
        information = axes * np.maximum(abs(sizes), _FLAT) @ axes.T
    return summit


def _climbed(function: Function[T], here: Height[T], information: Floats) -> Height[T]:
    for _ in range(_MOST_STEPS + 3 * len(information)):
        step = np.linalg.solve(information, here.gradient)
        if step @ here.gradient < _SETTLED:
            break
        if (there := _along(function, here, step / max(abs(step).max() / _REACH, 1))) is None:
            break
        step, change = there.point - here.point, here.gradient - there.gradient
        expected = information @ step
        bend, foreseen = step @ change, step @ expected
        # Powell's damping keeps the information positive where the function curves upward.
        if bend < 0.2 * foreseen:
            change = expected + 0.8 * foreseen / (foreseen - bend) * (change - expected)
        information = information + np.outer(change, change) / (step @ change)
        information -= np.outer(expected, expected) / foreseen
        here = there
    return here


def _along(function: Function[T], here: Height[T], step: Floats) -> Height[T] | None:
    """Near the top rounding hides what a step gains, and then the slope at its end decides."""
    noise = 1e-7 + 1e-11 * abs(here.value)
    for _ in range(_MOST_SHORTENINGS):
        there, slope = function(here.point + step), float(step @ here.gradient)
        rise = -inf if there is None else there.value - here.value
        if there is None or rise < -noise:
            step = step * max(0.5 * slope / (slope - rise), 0.1)
        elif rise > max(1e-4 * slope, noise) or step @ there.gradient > -0.9 * slope:
            return there
        else:
            step = step / 2
    return None


def _differences(function: Function[T], here: Height[T]) -> list[Floats] | None:
    """The derivatives of the gradient and of what is watched, with a row for each coordinate."""
    rows = []
    for nudge in _NUDGE * np.eye(len(here.point)):
        above, below = function(here.point + nudge), function(here.point - nudge)
        if above is None or below is None:
            return None
        rows.append(np.append(above.gradient - below.gradient, above.watched - below.watched))
    return np.split(np.array(rows) / (2 * _NUDGE), [len(here.point)], axis=1)


def _off_saddle(
    function: Function[T], here: Height[T], direction: Floats, curvature: float
) -> Height[T] | None:
    for length in (0.5, -0.5, 0.1, -0.1, 0.02, -0.02) if curvature < _SADDLE else ():
        there = function(here.point + length * direction / abs(direction).max())
        if there is not None and there.value > here.value + _CONVERGED / 100:
            return there
    return None
