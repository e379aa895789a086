"""Fitted models as plain arrays. They are what is scored, what is saved and what predicts.

Each takes prepared rows, and gives a column for each class, or one for a number. The fields are
those of the model file. ``check`` raises ValueError if arrays from a file do not fit together.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from statwright.core.frozen import frozen
from statwright.models.documents import require
from statwright.numerics.arrays import Floats, Ints

_BLOCK_CELLS = 500_000
_MOST_DEPTH = 1_000


def _softmax(z: Floats) -> Floats:
    raised = np.exp(z - z.max(axis=1, keepdims=True))
    return raised / raised.sum(axis=1, keepdims=True)


_LINKS: dict[str, Callable[[Floats], Floats]] = {
    "identity": lambda z: z,
    "logistic": lambda z: _softmax(np.hstack([np.zeros_like(z), z])),
    "softmax": _softmax,
    "one_against_rest": lambda z: _softmax(-np.logaddexp(0, -z)),
}


def _in_blocks(predict: Callable[[Floats], Floats], x: Floats, cells_a_row: int) -> Floats:
    size = max(1, _BLOCK_CELLS // cells_a_row)
    return np.vstack([predict(x[at : at + size]) for at in range(0, len(x), size)])


def _squared_distances(x: Floats, points: Floats) -> Floats:
    squares = np.sum(x**2, axis=1)[:, None] + np.sum(points**2, axis=1) - 2 * x @ points.T
    return np.maximum(squares, 0)


def _require_shape(array: Any, shape: tuple[int, ...], name: str) -> None:
    require(np.shape(array) == shape and np.size(array), f"its {name} field has the wrong size")


@frozen(eq=False)
class Layers:
    """Linear maps with a rectifier between them. A linear model has just one."""

    weights: tuple[Floats, ...]
    biases: tuple[Floats, ...]
    link: str

    def predict(self, x: Floats) -> Floats:
        for depth, (weights, bias) in enumerate(zip(self.weights, self.biases, strict=True)):
            x = (np.maximum(x, 0) if depth else x) @ weights + bias
        return _LINKS[self.link](x)

    def check(self, width: int) -> None:
        require(self.link in _LINKS, "it has an unknown link")
        require(len(self.weights) == len(self.biases) > 0, "its layers are not whole")
        for weights, bias in zip(self.weights, self.biases, strict=True):
            _require_shape(weights, (width, *bias.shape), "weights")
            width = len(bias)


@frozen(eq=False)
class Normals:
    """Naive Bayes: within each class, independent normal columns."""

    means: Floats
    variances: Floats
    priors: Floats

    def predict(self, x: Floats) -> Floats:
        misfits = [
            np.sum((x - mean) ** 2 / variance + np.log(variance), axis=1)
            for mean, variance in zip(self.means, self.variances, strict=True)
        ]
        return _softmax(np.log(self.priors) - np.column_stack(misfits) / 2)

    def check(self, width: int) -> None:
        _require_shape(self.means, (*self.priors.shape, width), "means")
        _require_shape(self.variances, self.means.shape, "variances")
        require(min(self.variances.min(), self.priors.min()) > 0, "a variance or prior is not > 0")


@frozen(eq=False)
class NearestPoints:
    """The mean outcome of the ``k`` nearest points, and of any that tie with the last of them."""

    points: Floats
    outcomes: Floats
    k: int

    def predict(self, x: Floats) -> Floats:
        return _in_blocks(self._vote, x, len(self.points))

    def _vote(self, x: Floats) -> Floats:
        squares = _squared_distances(x, self.points)
        last = np.partition(squares, self.k - 1, axis=1)[:, self.k - 1, None]
        near = squares <= last * (1 + 1e-10) + 1e-10
        return near @ self.outcomes / near.sum(axis=1, keepdims=True)

    def check(self, width: int) -> None:
        _require_shape(self.points, (len(self.outcomes), width), "points")
        require(self.k in range(1, len(self.points) + 1), "its k is not a count of its points")


@frozen(eq=False)
class Kernel:
    """A support vector machine: a linear model of the radial closeness to each of its points."""

    points: Floats
    gamma: float
    head: Layers

    def predict(self, x: Floats) -> Floats:
        def block(rows: Floats) -> Floats:
            return self.head.predict(np.exp(-self.gamma * _squared_distances(rows, self.points)))

        return _in_blocks(block, x, len(self.points))

    def check(self, width: int) -> None:
        _require_shape(self.points, (len(self.points), width), "points")
        require(self.gamma > 0, "its gamma is not above 0")
        self.head.check(len(self.points))


@frozen(eq=False)
class Trees:
    """``base`` plus the ``values`` of the nodes that a row reaches, one from each of ``roots``.

    A row goes ``left`` if its ``column`` is at most the ``threshold``. It stops at a leaf, whose
    ``left`` is -1, or after ``depth`` steps. With ``single``, it is first rounded to 32 bits.
    """

    roots: Ints
    column: Ints
    threshold: Floats
    left: Ints
    right: Ints
    values: Floats
    base: Floats
    depth: int
    single: bool
    link: str

    def predict(self, x: Floats) -> Floats:
        return _in_blocks(self._descend, x, len(self.roots) * len(self.base))

    def _descend(self, x: Floats) -> Floats:
        cells = (x.astype(np.float32) if self.single else x).ravel()
        nodes = np.repeat(self.roots, len(x))
        starts = np.tile(np.arange(len(x)) * x.shape[1], len(self.roots))
        children = np.column_stack([self.right, self.left]).ravel()
        moving = np.flatnonzero(self.left.take(nodes) >= 0)
        at, starts = nodes.take(moving), starts.take(moving)
        for _ in range(self.depth):
            is_low = cells.take(starts + self.column.take(at)) <= self.threshold.take(at)
            nodes[moving] = at = children.take(2 * at + is_low)
            if not len(going := np.flatnonzero(self.left.take(at) >= 0)):
                break
            moving, at, starts = moving.take(going), at.take(going), starts.take(going)
        total = self.values.take(nodes, axis=0).reshape(len(self.roots), len(x), -1).sum(axis=0)
        return _LINKS[self.link](self.base + total)

    def check(self, width: int) -> None:
        size = len(self.values)
        require(self.link in _LINKS, "it has an unknown link")
        _require_shape(self.values, (size, *self.base.shape), "values")
        for name in ("column", "threshold", "left", "right"):
            _require_shape(getattr(self, name), (size,), name)
        _require_shape(self.roots, (min(len(self.roots), size),), "roots")
        require(self.roots.min() >= 0 and self.roots.max() < size, "a tree's root is no node")
        forks = np.flatnonzero(self.left >= 0)
        for children in (self.left[forks], self.right[forks]):
            require(np.all(children > forks), "a branch of a tree loops back")
            require(np.all(children < size), "a branch of a tree leads to no node")
        columns = self.column[forks]
        require(np.all((columns >= 0) & (columns < width)), "a tree splits on a column it lacks")
        require(self.depth in range(_MOST_DEPTH), "its depth is out of range")


@frozen(eq=False)
class Average:
    """A consensus: the mean of its members' predictions."""

    members: tuple["Predictor", ...]

    def predict(self, x: Floats) -> Floats:
        return np.mean([member.predict(x) for member in self.members], axis=0)

    def check(self, width: int) -> None:
        require(self.members, "its consensus has no members")
        for member in self.members:
            member.check(width)


Predictor = Layers | Normals | NearestPoints | Kernel | Trees | Average


def holds_rows(predictor: Predictor) -> bool:
    """Whether training rows are part of the model."""
    if isinstance(predictor, Average):
        return any(map(holds_rows, predictor.members))
    return isinstance(predictor, NearestPoints | Kernel)
