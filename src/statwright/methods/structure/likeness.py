"""How far a column is alike within the groups of another, or from one time to the next."""

from math import sqrt

import numpy as np

from statwright.core.frozen import frozen
from statwright.methods.structure.glimpse import RowGroups, standardised
from statwright.numerics.arrays import Floats

# Of independent rows, about one column in 30,000 gets this far.
_CLEAR_Z = 4.0


@frozen
class Likeness:
    """The intraclass correlation, the normal score of its F test, and the groups' ``roughness``."""

    icc: float = 0.0
    z: float = 0.0
    roughness: float = 0.0

    @property
    def is_clear(self) -> bool:
        return self.z > _CLEAR_Z and self.icc > 0.01


def roughness(values: Floats, weights: Floats | None = None) -> float:
    """Von Neumann's ratio, halved: near 1 if the order is arbitrary, and near 0 along a curve.

    What follows a quantity changes little from one of its values to the next. What follows a
    unit's number jumps about.
    """
    weights = np.ones(len(values)) if weights is None else weights
    if len(values) < 3:
        return 0.0
    spread = np.average((values - np.average(values, weights=weights)) ** 2, weights=weights)
    of_steps = 1 / (1 / weights[1:] + 1 / weights[:-1])
    return float(np.average(np.diff(values) ** 2, weights=of_steps) / (2 * spread or np.inf))


def likeness(groups: RowGroups, scores: Floats) -> Likeness:
    """By a one-way analysis of variance, with Paulson's approximation to the F distribution."""
    known = (groups.codes >= 0) & ~np.isnan(scores)
    codes, values = groups.codes[known], scores[known]
    values = values - values.sum() / max(len(values), 1)
    sizes = np.bincount(codes).astype(np.float64)
    means = np.bincount(codes, values)[sizes > 0] / sizes[sizes > 0]
    sizes = sizes[sizes > 0]
    between, within = len(sizes) - 1, len(values) - len(sizes)
    if between < 1 or within < 1 or not values.any():
        return Likeness()
    explained = float(sizes @ means**2)
    f = explained / between / (max(values @ values - explained, 1e-9) / within)
    a, b, root = 2 / (9 * between), 2 / (9 * within), f ** (1 / 3)
    z = ((1 - b) * root - (1 - a)) / sqrt(b * root**2 + a)
    usual_size = (len(values) - sizes @ sizes / len(values)) / between
    icc = (f - 1) / (f + usual_size - 1) if f > 1 else 0.0
    return Likeness(float(icc), float(z), roughness(means, sizes))


def serial_correlation(in_order: Floats) -> float:
    """That of each known value with the next."""
    values = standardised(in_order[~np.isnan(in_order)])
    return float(values[1:] @ values[:-1]) / max(len(values), 1)
