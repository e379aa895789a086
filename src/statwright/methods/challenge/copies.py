"""Whether one column only says again what another does: in other units, labels or bands."""

from itertools import pairwise
from typing import Any

import numpy as np

from statwright.numerics.arrays import Floats, Ints
from statwright.numerics.quantiles import quantiles
from statwright.numerics.slopes import Slope, midranks
from statwright.numerics.tally import Tally

Values = tuple[Any, bool]
"""A column without gaps, and whether its values are codes of labels that have no order."""

_ALIKE, _MOST_BANDS = 0.95, 20


def restates(first: Values, second: Values, weights: Floats) -> bool:
    (a, a_is_label), (b, b_is_label) = first, second
    places = [np.unique(values, return_inverse=True)[1] for values in (a, b)]
    few = [places[0].max() < _MOST_BANDS, places[1].max() < _MOST_BANDS]
    if not (a_is_label or b_is_label):
        ranks = np.array([midranks(values.astype(np.float64), weights) for values in (a, b)])
        if Slope.of(ranks, weights).correlation ** 2 >= _ALIKE:
            return True
    if (few[0] and _decides(places[1], places[0], weights) and (few[1] or b_is_label)) or (
        few[1] and few[0] and _decides(places[0], places[1], weights)
    ):
        return True
    return bool(few[0] and not b_is_label and _are_bands(places[0], b, weights)) or bool(
        few[1] and not a_is_label and _are_bands(places[1], a, weights)
    )


def _decides(cause: Ints, effect: Ints, weights: Floats) -> bool:
    """Whether each label of one column nearly always goes with one label of the other."""
    counts = np.zeros((cause.max() + 1, effect.max() + 1))
    np.add.at(counts, (cause, effect), weights)
    errors = weights.sum() - counts.max(axis=1).sum()
    return bool(errors <= 2 * (1 - _ALIKE) * (weights.sum() - counts.sum(axis=0).max()))


def _are_bands(labels: Ints, values: Floats, weights: Floats) -> bool:
    """Bands of a number do not overlap, and they touch. Groups that truly differ leave room."""
    values = values.astype(np.float64)
    parts = (Tally.of(values[labels == c], weights[labels == c]) for c in range(labels.max() + 1))
    marks = sorted(quantiles(part, [0.01, 0.1, 0.25, 0.75, 0.9, 0.99]).tolist() for part in parts)
    steps = np.diff(np.unique(values))
    step = steps.min(initial=np.inf) * 1.001
    # Rounding can put a cut's own value in two bands, but among few values that is an overlap.
    room = step / 2 if len(steps) < _MOST_BANDS else 0
    if len(marks) < 2 or any(upper[0] < lower[5] + room for lower, upper in pairwise(marks)):
        return False
    touching = [
        upper[1] - lower[4] <= max(lower[3] - lower[2], upper[3] - upper[2], step)
        for lower, upper in pairwise(marks)
    ]
    return 2 * sum(touching) >= len(touching)
