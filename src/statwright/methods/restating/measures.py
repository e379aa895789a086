"""The three ways in which a column restates another: on a line, by its labels, or as bands.

The columns have no gaps, and ``weights`` count the cases in each row.
"""

from typing import Any

import numpy as np

from statwright.core.frozen import frozen
from statwright.numerics.arrays import Floats, Ints
from statwright.numerics.quantiles import quantiles
from statwright.numerics.slopes import Slope, midranks
from statwright.numerics.tally import Tally

Values = tuple[Any, bool]
"""A column, and whether its values are codes of labels that have no order."""

MOST_BANDS = 20


@frozen
class Tolerance:
    """How far a column may be from another, and still restate it.

    A line may leave a share of the ``variance``, and labels a share of the ``errors`` that
    guessing the commonest makes. Three quantiles, from each end, mark a band: its ``limit``, which
    no other band may cross; its ``edge``; and its ``body``. Two edges touch if they are apart by
    no more than ``room`` times the wider body.
    """

    variance: float
    errors: float
    limit: float = 0
    edge: float = 0
    body: float = 0
    room: float = 0.05


# A column is dropped on the strict test. The loose one only keeps it from explaining another away.
STRICT = Tolerance(variance=1e-3, errors=0.025)
LOOSE = Tolerance(variance=0.05, errors=0.1, limit=0.01, edge=0.1, body=0.25, room=1)


def codes_of(values: Any) -> Ints:
    return np.unique(values, return_inverse=True)[1]


def unexplained(x: Floats, y: Floats, weights: Floats | None = None) -> float:
    """The share of either's variance that a straight line on the other leaves."""
    rows = np.array([x, y], dtype=np.float64)
    return 1 - Slope.of(rows, np.ones(len(x)) if weights is None else weights).correlation ** 2


def errors_by_label(labels: Ints, classes: Ints, weights: Floats | None = None) -> float:
    """The errors in giving each case the commonest class among the others with its label."""
    counts = np.zeros((labels.max() + 1, max(classes.max() + 1, 2)))
    np.add.at(counts, (labels, classes), 1 if weights is None else weights)
    second, top = np.sort(counts, axis=1)[:, -2:].T
    # A label that occurs once says nothing, so its case gets the commonest class of all.
    alone = (counts.sum(axis=1) == 1) & (counts.argmax(axis=1) == counts.sum(axis=0).argmax())
    return float(counts.sum() - top[top - 1 > second].sum() - alone.sum())


def are_bands(labels: Ints, values: Floats, weights: Floats, within: Tolerance) -> bool:
    """Whether each label has a range of the number to itself, and the ranges touch.

    Groups that truly differ, such as mice and horses by weight, leave room between them.
    """
    shares = np.array([within.limit, within.edge, within.body])
    parts = (Tally.of(values[labels == c], weights[labels == c]) for c in range(labels.max() + 1))
    marks = np.array(sorted(quantiles(part, [*shares, *1 - shares]).tolist() for part in parts))
    (start, edge, _), (end, last_edge, _) = marks[1:, :3].T, marks[:-1, 3:].T
    bodies, steps = marks[:, 5] - marks[:, 2], np.diff(np.unique(values))
    step = 1.001 * steps.min(initial=np.inf)
    # Rounding can put a cut's own value in two bands. That is an overlap if it may be most of a
    # band: in a heap of zeros, or among few values once strays are allowed.
    may_tie = len(steps) >= MOST_BANDS if within.limit else np.minimum(bodies[1:], bodies[:-1]) > 0
    apart = start - end >= np.where(may_tie, 0, step / 2)
    room = np.maximum(within.room * np.maximum(bodies[1:], bodies[:-1]), step)
    return bool(len(marks) > 1 and apart.all() and np.mean(edge - last_edge <= room) >= 0.5)


def either_restates(first: Values, second: Values, weights: Floats) -> bool:
    """Whether one column is loosely the other, in any of the three ways."""
    (a, a_is_label), (b, b_is_label) = first, second
    if not (a_is_label or b_is_label):
        a_ranks, b_ranks = (midranks(values.astype(np.float64), weights) for values in (a, b))
        if unexplained(a_ranks, b_ranks, weights) <= LOOSE.variance:
            return True
    return _follows(a, second, weights) or _follows(b, first, weights)


def _follows(values: Any, source: Values, weights: Floats) -> bool:
    """Whether a column of few values follows from the source's labels, or cuts it into bands."""
    classes, (other, is_label) = codes_of(values), source
    # Values that seldom repeat are not few, however short the table is.
    if classes.max() >= min(MOST_BANDS, weights.sum() / 2):
        return False
    labels, guessing = codes_of(other), weights.sum() - np.bincount(classes, weights).max()
    has_labels = is_label or labels.max() < MOST_BANDS
    if has_labels and errors_by_label(labels, classes, weights) <= LOOSE.errors * guessing:
        return True
    return not is_label and are_bands(classes, other.astype(np.float64), weights, LOOSE)
