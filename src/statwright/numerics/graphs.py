"""Where to draw the nodes of a small graph."""

import numpy as np

from statwright.numerics.arrays import Floats, Ints


def laid_out(n: int, ends: Ints) -> tuple[Floats, Floats]:
    """Points from 0 to 1, whose distances follow the steps between nodes (stress majorisation).

    ``ends`` has a column for each edge. The graph's longer direction runs along the second axis.
    """
    steps = np.full((n, n), np.inf)
    steps[ends[0], ends[1]] = steps[ends[1], ends[0]] = 1
    for via in range(n):
        steps = np.minimum(steps, steps[:, [via]] + steps[via])
    steps[np.isinf(steps)] = steps[np.isfinite(steps)].max() + 0.5
    weights = (1 - np.eye(n)) / steps**2
    # The golden angle spreads the starting points evenly, with no need for a seed.
    points = np.sqrt(np.arange(n) + 1) * np.exp(2.4j * np.arange(n))
    for _ in range(300):
        apart = points[:, None] - points
        aims = points + steps * apart / np.maximum(np.abs(apart), 1e-9)
        points = (points + (weights * aims).sum(axis=1) / weights.sum(axis=1)) / 2
    points -= points.mean()
    points *= 1j * np.exp(-0.5j * np.angle(np.square(points).sum()))
    x, y = ((axis - axis.min()) / max(np.ptp(axis), 1e-3) for axis in (points.real, points.imag))
    return x, y
