"""Finding a maximum by Newton's method, or finding that there is none."""

from collections.abc import Callable, Generator, Sequence
from math import inf, isfinite

import numpy as np

from statwright.core.frozen import frozen
from statwright.numerics.arrays import Floats

_MOST_STEPS, _MOST_HALVINGS, _REMEMBERED = 200, 40, 6


@frozen
class Surface:
    """A function's value at a point, with its gradient and minus its Hessian."""

    value: float
    gradient: Floats
    information: Floats

    def __add__(self, other: "Surface") -> "Surface":
        gradient, information = self.gradient + other.gradient, self.information + other.information
        return Surface(self.value + other.value, gradient, information)


@frozen
class Maximum:
    """Where the search ended. If no maximum exists, ``escape`` is the direction that rises."""

    point: Floats
    surface: Surface
    escape: Floats | None = None


Search = Generator[Floats, Surface, Maximum]
"""It yields each point at which it needs the surface, and is sent that."""


def maximise_each(
    evaluate: Callable[[list[Floats]], list[Surface]], searches: Sequence[Search]
) -> list[Maximum]:
    """Run searches in step, so that one pass over the data serves a point of each."""
    points, found = dict(enumerate(map(next, searches))), {}
    while points:
        for at, surface in zip(list(points), evaluate(list(points.values())), strict=True):
            try:
                points[at] = searches[at].send(surface)
            except StopIteration as ended:
                found[at] = ended.value
                del points[at]
    return [found[at] for at in range(len(searches))]


def maximise(
    evaluate: Callable[[Floats], Surface], start: Floats, *, tolerance: float = 1e-18
) -> Maximum:
    search = climb(start, tolerance=tolerance)
    return maximise_each(lambda points: list(map(evaluate, points)), [search])[0]


def climb(
    start: Floats,
    free: Floats | None = None,
    *,
    tolerance: float,
    approximate: bool = False,
) -> Search:
    """Climb from ``start`` along the columns of ``free``, halving any step that falls.

    ``tolerance`` bounds the last step's squared length in standard errors. An information that is
    only ``approximate`` is corrected by the last few steps, as in BFGS. Steps near a maximum
    shrink quadratically, so long ones that gain nothing show that there is none; the coordinates
    must be ones in which a step of 0.1 matters.
    """
    free = np.eye(len(start)) if free is None else free
    point, surface = start, (yield start)
    history: list[tuple[Floats, Floats]] = []
    step, last_length, last_gain = np.zeros(len(start)), inf, inf
    for _ in range(_MOST_STEPS):
        gradient = free.T @ surface.gradient
        move = _solve(_corrected(free.T @ surface.information @ free, history), gradient)
        step, gain = free @ move, float(gradient @ move)
        length = float(np.linalg.norm(step))
        if gain < 1e-9 and length > max(0.1, last_length / 2) and not approximate:
            break
        stalled = last_gain / 2 < gain < 1e-13 and not approximate
        if length <= 0.1 and (gain < tolerance or stalled):
            return Maximum(point + step, surface)
        # So short a step cannot overshoot, and with huge counts rounding may hide what it gains.
        slack = inf if length < 1e-4 and not approximate else 1e-12 * (1 + abs(surface.value))
        for halvings in range(_MOST_HALVINGS):
            trial = yield point + step / 2**halvings
            if isfinite(trial.value) and trial.value >= surface.value - slack:
                break
        else:
            break
        if approximate:
            history = [*history, (move / 2**halvings, gradient - free.T @ trial.gradient)]
        point, surface, last_length, last_gain = point + step / 2**halvings, trial, length, gain
    return Maximum(point, surface, step)


def _solve(information: Floats, gradient: Floats) -> Floats:
    """A ridge at the level of rounding keeps a direction that has gone flat solvable."""
    ridge = 1e-15 * np.trace(information) + 1e-200
    return np.linalg.solve(information + ridge * np.eye(len(gradient)), gradient)


def _corrected(information: Floats, history: list[tuple[Floats, Floats]]) -> Floats:
    for move, change in history[-_REMEMBERED:]:
        expected = information @ move
        if move @ change > 0.05 * (move @ expected) > 0:
            information = information + np.outer(change, change) / (move @ change)
            information -= np.outer(expected, expected) / (move @ expected)
    return information
