"""Clusters of rows, by k-means, a tree of merges, or a mixture of normals."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import compress
from math import nan
from typing import Literal

import numpy as np

from statwright.analysis.multivariate.measures import Measures
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.lazy import lazy
from statwright.core.progress import track
from statwright.core.rows import Row
from statwright.numerics.arrays import Flags, Floats, Ints, count_codes, distinct_rows, sums_by_code
from statwright.numerics.ellipsoid import Ellipsoid, draw_cases
from statwright.numerics.factors import principal_axes
from statwright.numerics.kmeans import assign, kmeans
from statwright.numerics.mixture import Mixture, fit_mixture
from statwright.numerics.silhouette import silhouettes

Method = Literal["kmeans", "hierarchical", "mixture"]
Linkage = Literal["ward", "complete", "average", "single"]
MOST_TRIED, MOST_COMPARED = 8, 3_000
_MOST_FITTED = {"kmeans": 20_000, "hierarchical": 5_000, "mixture": 10_000}
_MOST_IN_REFERENCE, _REFERENCES, _MOST_LEVELS = 500, 9, 20
# Kaufman and Rousseeuw (1990) find no substantial structure at this silhouette or below.
_FAINT = 0.25


@dataclass(frozen=True, eq=False)
class Partition:
    """A rule that gives each point a cluster, and for a mixture the chance that it belongs."""

    k: int
    place: Callable[[Floats], tuple[Ints, Floats | None]]
    bic: float = nan


@dataclass(frozen=True, eq=False)
class Clustering:
    """``labels`` number the clusters of the complete rows from 0, largest first.

    ``tried`` has each k with its silhouette and BIC. ``reference`` is the best silhouette that
    evenly spread points gave, and ``merges`` is SciPy's linkage matrix.
    """

    measures: Measures
    method: Method
    linkage: Linkage
    points: Floats
    weights: Floats
    complete: Flags
    labels: Ints
    chances: Floats | None
    widths: Floats
    silhouette: float
    reference: float
    bic: float
    tried: list[tuple[int, float, float]]
    n_fitted: int
    merges: Floats | None

    @lazy
    def sizes(self) -> Floats:
        return count_codes(self.labels, len(self.widths), self.weights)

    @lazy
    def centres(self) -> Floats:
        weighted = (self.weights * x for x in self.points.T)
        return (sums_by_code(self.labels, len(self.widths), weighted) / self.sizes).T

    @property
    def z(self) -> Floats:
        """Each cluster's mean of each column, in SDs from that of all rows."""
        return self.centres * self.measures.units / self.measures.sds

    @lazy
    def explained_share(self) -> float:
        between = self.sizes @ np.sum(self.centres**2, axis=1)
        return float(between / np.sum(self.weights @ self.points**2))

    @property
    def limit(self) -> float:
        """The silhouette above which the clusters lie clearly apart."""
        return max(self.reference, _FAINT)

    @property
    def fixed_columns(self) -> tuple[str, ...]:
        """Those that have a single value within each cluster."""
        explained = self.sizes @ self.z**2 / (self.sizes.sum() - 1)
        return tuple(compress(self.measures.names, explained > 1 - 1e-9))


def clustered(
    measures: Measures, method: Method, k: int | None, linkage: Linkage, seed: int
) -> Clustering:
    from scipy.spatial.distance import cdist

    rng, (points, weights, complete) = np.random.default_rng(seed), measures.points()
    fitted, counts = _sample(points, weights, _MOST_FITTED[method], rng)
    most = min(len(fitted), measures.used.n - 1)
    if (k or 2) > most:
        raise StatwrightError(f"Cannot make {k or 2} clusters: these rows allow {most} at most.")
    ks = [k] if k else list(range(1 if method == "mixture" else 2, min(MOST_TRIED, most) + 1))
    merges, work = None, track(ks, "Clustering", len(ks))
    if method == "hierarchical":
        merges, partitions = _hierarchy(fitted, counts, linkage, work)
    else:
        fit = _by_kmeans if method == "kmeans" else _by_mixture
        partitions = [part for each in work if (part := fit(fitted, counts, each, seed))]
    if not partitions:
        raise StatwrightError(
            f"Cannot fit the mixture: each cluster needs over "
            f"{words.counted(points.shape[1] + 1, 'row')}. Use fewer columns or clusters."
        )
    some, their = _sample(fitted, counts, MOST_COMPARED, rng)
    distances = cdist(some, some)
    widths = {p: silhouettes(distances, their, p.place(some)[0]) for p in partitions}
    means = {p: float(np.average(each, weights=their)) for p, each in widths.items()}
    best = min(partitions, key=lambda p: p.bic if method == "mixture" else -np.nan_to_num(means[p]))
    found, chances = best.place(points)
    sizes = count_codes(found, best.k, weights)
    rank = np.argsort(np.lexsort((count_codes(found, best.k, weights * points[:, 0]), -sizes)))
    among, size = rank[best.place(some)[0]], int(np.count_nonzero(sizes))
    sums, totals = sums_by_code(among, size, (their * widths[best], their))
    return Clustering(
        *(measures, method, linkage, points, weights, complete, rank[found], chances),
        widths=sums / np.where(totals > 0, totals, nan),
        silhouette=means[best],
        reference=_reference(some, their, size, rng),
        bic=best.bic,
        tried=[(p.k, means[p], p.bic) for p in partitions],
        n_fitted=int(counts.sum()),
        merges=merges,
    )


def commonest_labels(found: Clustering) -> Iterator[Row]:
    """The commonest label in each cluster, for the columns that took no part."""
    table, sizes = found.measures.table, found.sizes
    for name, column in table.columns.items():
        if 1 < (size := len(column.levels)) <= _MOST_LEVELS:
            codes = table.collect([name])[name][found.complete]
            pairs = np.where(codes < 0, -1, found.labels * size + codes)
            counts = count_codes(pairs, len(sizes) * size, found.weights).reshape(-1, size)
            for at, row in enumerate(counts):
                label = column.levels[row.argmax()] if row.any() else None
                share = row.max() / sizes[at]
                yield {"cluster": at + 1, "name": name, "commonest": label, "share": share}


def _sample(
    points: Floats, weights: Floats, most: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """At most this many cases, as distinct points in sorted order, with their counts."""
    drawn = draw_cases(weights, most, rng)
    return distinct_rows(points[drawn > 0], drawn[drawn > 0])


def _by_kmeans(points: Floats, weights: Floats, k: int, seed: int) -> Partition:
    starts = int(np.clip(200_000 // points.size, 5, 50))
    centres = kmeans(points, weights, k, np.random.default_rng(seed), starts=starts).centres
    return Partition(len(centres), lambda rows: (assign(rows, centres)[0], None))


def _by_mixture(points: Floats, weights: Floats, k: int, seed: int) -> Partition | None:
    """The best of a few starts from k-means."""
    spread = Ellipsoid.of(points, weights, np.zeros(1)).covariance.diagonal()
    # Rounded values can pile up on a line, which must not pass for a cluster with no spread.
    steps = np.array([np.diff(np.unique(values)).min(initial=1e300) for values in points.T])
    ridge = np.diag(np.maximum(1e-6 * spread, np.minimum(steps, np.sqrt(spread) * 9) ** 2 / 12))
    rng, fits = np.random.default_rng(seed), list[Mixture]()
    for starts in (10, 1, 1)[: 1 if k == 1 or points.size > 10_000 else 3]:
        labels = assign(points, kmeans(points, weights, k, rng, starts=starts).centres)[0]
        start = [Ellipsoid.of(points, weights * (labels == c), ridge, ddof=0) for c in set(labels)]
        fewest = points.shape[1] + 1
        if fit := fit_mixture(points, weights, start, ridge, fewest=fewest, tolerance=1e-7):
            fits.append(fit)
    if not fits:
        return None
    best = min(fits, key=lambda fit: fit.bic)

    def place(rows: Floats) -> tuple[Ints, Floats]:
        logs = np.column_stack([c.log_density(rows) for c in best.components]) + np.log(best.shares)
        return logs.argmax(axis=1), 1 / np.exp(logs - logs.max(axis=1)[:, None]).sum(axis=1)

    return Partition(len(best.shares), place, best.bic)


def _hierarchy(
    points: Floats, weights: Floats, linkage: Linkage, ks: Iterator[int]
) -> tuple[Floats, list[Partition]]:
    """A row outside the sample joins the cluster of the nearest one in it."""
    from scipy.cluster import hierarchy
    from scipy.spatial import KDTree

    cases = np.repeat(points, weights.astype(np.intp), axis=0)
    merges, index = hierarchy.linkage(cases, linkage), KDTree(cases)

    def cut(k: int) -> Partition:
        # Cutting by the order of the merges gives k clusters even where their heights tie.
        ordered = np.column_stack([merges[:, :2], np.arange(len(merges)), merges[:, 3]])
        labels = hierarchy.fcluster(ordered, len(merges) - k + 0.5, "distance").astype(np.intp) - 1
        return Partition(k, lambda rows: (labels[index.query(rows)[1]], None))

    return merges, list(map(cut, ks))


def _reference(points: Floats, weights: Floats, k: int, rng: np.random.Generator) -> float:
    """Any cloud can be cut up. This is how well k-means cuts an even one of the same spread."""
    from scipy.spatial.distance import cdist

    if k < 2:
        return nan
    spreads = np.sqrt(principal_axes(Ellipsoid.of(points, weights, np.zeros(1)).covariance)[0])
    ones, found = np.ones(int(min(weights.sum(), _MOST_IN_REFERENCE))), []
    for _ in range(_REFERENCES):
        even = rng.random((len(ones), len(spreads))) * spreads
        labels = assign(even, kmeans(even, ones, k, rng, starts=3).centres)[0]
        found.append(silhouettes(cdist(even, even), ones, labels).mean())
    return float(max(found))
