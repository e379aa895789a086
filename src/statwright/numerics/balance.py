"""Standardised differences between groups. In R: ``tableone::ExtractSmd``."""

from collections.abc import Callable, Sequence
from itertools import combinations
from math import hypot, isnan, nan, sqrt
from statistics import fmean
from typing import TypeVar

import numpy as np

from statwright.numerics.arrays import Floats

T = TypeVar("T")


def of_means(first: tuple[float, float], second: tuple[float, float]) -> float:
    """From each group's mean and SD: the gap over the root of the mean of the two variances.

    >>> round(of_means((10, 3), (12, 4)), 4)
    0.5657
    """
    gap, spread = abs(first[0] - second[0]), hypot(first[1], second[1]) / sqrt(2)
    return gap / spread if spread > 0 else 0.0 if gap == 0 == spread else nan


def of_shares(first: Floats, second: Floats) -> float:
    """Yang and Dalton's (2012) distance between two groups' shares of each level.

    It is undefined for groups that have no level in common, since nothing varies along their gap.

    >>> round(of_shares(np.array([0.8, 0.2]), np.array([0.5, 0.5])), 4)
    0.6626
    """
    if not (first * second).any():
        return nan
    # With S = diag(m) − (pp' + qq') / 2 for the mean shares m, d'S⁻d reduces to this.
    middle = (first + second) / 2
    chi = float(np.sum((first - second)[middle > 0] ** 2 / middle[middle > 0]))
    return sqrt(chi / (1 - chi / 4))


def over_pairs(difference: Callable[[T, T], float], groups: Sequence[T]) -> float:
    """The mean over each pair of groups."""
    each = [difference(*pair) for pair in combinations(groups, 2)]
    return nan if not each or any(map(isnan, each)) else fmean(each)
