"""How much nearer each point is to its own cluster than to the next."""

import numpy as np

from statwright.numerics.arrays import Floats, Ints, count_codes


def silhouettes(distances: Floats, weights: Floats, labels: Ints) -> Floats:
    """Rousseeuw's (1987) widths, 0 for a case that is alone. In R: ``cluster::silhouette``."""
    labels = np.unique(labels, return_inverse=True)[1]
    sizes = count_codes(labels, labels.max() + 1, weights)
    if len(sizes) < 2:
        return np.full(len(labels), np.nan)
    own = labels[:, None] == np.arange(len(sizes))
    sums = distances @ (own * weights[:, None])
    within = sums[own] / np.maximum(sizes[labels] - 1, 1)
    between = np.where(own, np.inf, sums / sizes).min(axis=1)
    return np.where(sizes[labels] > 1, (between - within) / np.maximum(within, between), 0)
