"""Correcting p-values for how many tests were run."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from statwright.numerics.arrays import Floats

Correction = Literal["holm", "bonferroni", "hochberg", "bh", "by"]


def adjusted(p_values: ArrayLike, method: Correction = "holm") -> Floats:
    """In R: ``p.adjust(p, method)``. A NaN is a gap, which stays one and counts as no test.

    >>> adjusted([0.01, 0.04, 0.03]).tolist()
    [0.03, 0.06, 0.06]
    """
    p = np.array(p_values, dtype=np.float64)
    m = np.count_nonzero(~np.isnan(p))
    order, rank = np.argsort(p)[:m], np.arange(1, m + 1)
    if method == "bonferroni":
        raised = m * p[order]
    elif method == "holm":
        raised = np.maximum.accumulate((m + 1 - rank) * p[order])
    else:
        factor = m + 1 - rank if method == "hochberg" else m / rank
        dependence = np.sum(1 / rank) if method == "by" else 1
        raised = np.minimum.accumulate((dependence * factor * p[order])[::-1])[::-1]
    p[order] = np.minimum(raised, 1.0)
    return p
