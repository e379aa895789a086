"""K-means for weighted points, which can leave the farthest cases out of the fit."""

import numpy as np

from statwright.core.frozen import frozen
from statwright.numerics.arrays import Floats, Ints, count_codes, sums_by_code
from statwright.numerics.ellipsoid import nearest

_MOST_STEPS = 100


@frozen(eq=False)
class Clusters:
    """``sizes`` and ``within``, the sum of squared distances, count only the cases fitted."""

    centres: Floats
    sizes: Floats
    within: float

    @property
    def separation(self) -> float:
        """Caliński and Harabasz's ratio of the variance between clusters to that within."""
        n, k = float(self.sizes.sum()), len(self.sizes)
        middle = self.sizes @ self.centres / n
        between = float(self.sizes @ np.sum((self.centres - middle) ** 2, axis=1))
        return between * (n - k) / (self.within * (k - 1)) if self.within and k > 1 else 0.0


def assign(points: Floats, centres: Floats) -> tuple[Ints, Floats]:
    """Each point's nearest centre, and its squared distance from it."""
    labels = np.argmin(np.sum(centres**2, axis=1) / 2 - points @ centres.T, axis=1)
    deviations = points - centres[labels]
    return labels, np.einsum("ij,ij->i", deviations, deviations)


def kmeans(
    points: Floats,
    weights: Floats,
    k: int,
    rng: np.random.Generator,
    *,
    trim: float = 0.0,
    starts: int = 10,
) -> Clusters:
    """The best of several runs of Lloyd's algorithm. Clusters that end up empty are left out.

    ``trim`` is the share of the cases, those farthest from their centres, that each step ignores.
    In R: ``kmeans(x, k, nstart = starts)``, or ``tclust::tkmeans(x, k, alpha = trim)``.
    """
    n = float(np.floor(weights.sum() * (1 - trim)))
    runs = (_lloyd(points, weights, _seeds(points, weights, k, n, rng), n) for _ in range(starts))
    return min(runs, key=lambda clusters: clusters.within)


def _seeds(points: Floats, weights: Floats, k: int, n: float, rng: np.random.Generator) -> Floats:
    """K-means++, with no case made likelier than the farthest of the nearest ``n``."""
    chances, chosen = weights, list[int]()
    while len(chosen) < k and chances.any():
        chosen.append(int(rng.choice(len(points), p=chances / chances.sum())))
        squares = assign(points, points[chosen])[1]
        chances = weights * np.minimum(squares, squares[nearest(squares, weights, n) > 0].max())
    return points[chosen]


def _lloyd(points: Floats, weights: Floats, centres: Floats, n: float) -> Clusters:
    within = np.inf
    for _ in range(_MOST_STEPS):
        labels, squares = assign(points, centres)
        kept = weights if n == weights.sum() else nearest(squares, weights, n)
        sizes = count_codes(labels, len(centres), kept)
        sums = sums_by_code(labels, len(centres), (kept * values for values in points.T)).T
        centres, sizes = sums[sizes > 0] / sizes[sizes > 0, None], sizes[sizes > 0]
        before, within = within, float(kept @ squares)
        if within >= before * (1 - 1e-5):
            break
    return Clusters(centres, sizes, within)
