"""Clusters of rows, by k-means, a tree of merges, or a mixture of normals."""

from collections.abc import Iterator
from dataclasses import replace
from math import nan, sqrt
from typing import Literal, NamedTuple

import numpy as np

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.core.progress import track
from statwright.core.spelling import option
from statwright.methods.multivariate.space import RowSpace
from statwright.models.clusters.model import ClusterModel, Method, Partition
from statwright.numerics.arrays import Floats, Ints, count_codes, distinct_rows, sums_by_code
from statwright.numerics.ellipsoid import Ellipsoid, draw_cases
from statwright.numerics.factors import principal_axes
from statwright.numerics.kmeans import assign, kmeans
from statwright.numerics.mixture import Mixture, fit_mixture
from statwright.numerics.silhouette import silhouettes

Linkage = Literal["ward", "complete", "average", "single"]
MOST_TRIED, MOST_COMPARED = 8, 3_000
_MOST_FITTED = {"kmeans": 20_000, "hierarchical": 5_000, "mixture": 10_000}
_MOST_IN_REFERENCE, _REFERENCES = 500, 9
# Kaufman and Rousseeuw (1990) find no substantial structure at this silhouette or below.
_FAINT = 0.25
# Unrelated labels come much closer to their reference than a cloud of numbers does to an even one.
_LEAD = 0.05


class TriedK(NamedTuple):
    """With categories, each k has a reference of its own."""

    k: int
    silhouette: float
    bic: float
    silhouette_baseline: float


@frozen(eq=False)
class Clustering:
    """``labels`` number the clusters of the complete rows from 0, largest first.

    ``reference`` is the best silhouette that points with no groups gave, and ``merges`` is SciPy's
    linkage matrix.
    """

    space: RowSpace
    partition: Partition
    linkage: Linkage
    labels: Ints
    chances: Floats | None
    widths: Floats
    silhouette: float
    reference: float
    bic: float
    tried: list[TriedK]
    n_fitted: int
    merges: Floats | None

    @property
    def method(self) -> Method:
        return self.partition.method

    @property
    def model(self) -> ClusterModel:
        are_apart = len(self.widths) == 1 or self.silhouette > self.limit
        return ClusterModel(self.space.numbers, self.space.labelled, self.partition, are_apart)

    @lazy
    def sizes(self) -> Floats:
        return count_codes(self.labels, len(self.widths), self.space.weights)

    @lazy
    def centres(self) -> Floats:
        weighted = (self.space.weights * x for x in self.space.points.T)
        return (sums_by_code(self.labels, len(self.widths), weighted) / self.sizes).T

    @property
    def z(self) -> Floats:
        """Each cluster's mean of each number or ordinal, in SDs from that of all rows."""
        measures = self.space.measures
        return self.centres[:, : len(measures.names)] * measures.units / measures.sds

    @lazy
    def explained_share(self) -> float:
        between = self.sizes @ np.sum(self.centres**2, axis=1)
        return float(between / np.sum(self.space.weights @ self.space.points**2))

    @property
    def limit(self) -> float:
        """The silhouette above which the clusters lie clearly apart."""
        return max(self.reference + _LEAD * bool(self.space.categories), _FAINT)

    @property
    def fixed_columns(self) -> tuple[str, ...]:
        """Those that have a single value within each cluster."""
        space, n = self.space, self.sizes.sum()
        parts = self.sizes @ np.hstack([self.z, self.centres[:, self.z.shape[1] :]]) ** 2 / (n - 1)
        widths = [1] * len(space.numbers) + [one.width for one in space.labelled]
        explained = np.add.reduceat(parts, np.cumsum(widths) - widths)
        return tuple(
            name for name, own in zip(space.names, explained, strict=True) if own > 1 - 1e-9
        )


def clustered(
    space: RowSpace, method: Method, k: int | None, linkage: Linkage, seed: int
) -> Clustering:
    """Labels split cleanly whether or not they go together, and the more so the larger k is.

    So with categories, k is the least whose lead over unrelated columns is nearly the greatest.
    """
    from scipy.spatial.distance import cdist

    if method == "mixture" and space.categories:
        raise StatwrightError(
            f"A mixture of normals needs numbers, and {space.categories[0].name} is a category. "
            f"Use {option('method', 'kmeans')}."
        )
    rng, points, weights = np.random.default_rng(seed), space.points, space.weights
    fitted, counts = _sample(points, weights, _MOST_FITTED[method], rng)
    most = min(len(fitted), space.measures.used.n - 1)
    if (k or 2) > most:
        raise StatwrightError(f"Cannot make {k or 2} clusters: these rows allow {most} at most.")
    ks = [k] if k else list(range(1 if method == "mixture" else 2, min(MOST_TRIED, most) + 1))
    merges, work = None, track(ks, "Clustering", len(ks))
    if method == "hierarchical":
        merges, bics = _hierarchy(fitted, counts, linkage, work)
    else:
        fit = _by_kmeans if method == "kmeans" else _by_mixture
        bics = dict(found for each in work if (found := fit(fitted, counts, each, seed)))
    if not bics:
        raise StatwrightError(
            f"Cannot fit the mixture: each cluster needs over "
            f"{words.counted(points.shape[1] + 1, 'row')}. Use fewer columns or clusters."
        )
    some, their = _sample(fitted, counts, MOST_COMPARED, rng)
    distances = cdist(some, some)
    widths = {p: silhouettes(distances, their, p.place(some)[0]) for p in bics}
    means = {p: float(np.average(each, weights=their)) for p, each in widths.items()}
    references = {p: _reference(space, some, their, p.k, rng) for p in bics if space.categories}
    leads = {p: np.nan_to_num(mean - references.get(p, 0)) for p, mean in means.items()}
    enough = max(leads.values()) - _LEAD * bool(references)
    best = next(p for p, lead in leads.items() if lead >= enough)
    if method == "mixture":
        best = min(bics, key=bics.__getitem__)
    labels, chances = best.place(points)
    sizes = count_codes(labels, best.k, weights)
    rank = np.argsort(np.lexsort((count_codes(labels, best.k, weights * points[:, 0]), -sizes)))
    ranked = replace(best, labels=rank[list(best.labels)].tolist())
    among, size = ranked.place(some)[0], int(np.count_nonzero(sizes))
    sums, totals = sums_by_code(among, size, (their * widths[best], their))
    return Clustering(
        *(space, ranked, linkage, rank[labels], chances),
        widths=sums / np.where(totals > 0, totals, nan),
        silhouette=means[best],
        reference=references[best] if references else _reference(space, some, their, size, rng),
        bic=bics[best],
        tried=[TriedK(p.k, means[p], bic, references.get(p, nan)) for p, bic in bics.items()],
        n_fitted=int(counts.sum()),
        merges=merges,
    )


def _sample(
    points: Floats, weights: Floats, most: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """At most this many cases, as distinct points in sorted order, with their counts."""
    drawn = draw_cases(weights, most, rng)
    return distinct_rows(points[drawn > 0], drawn[drawn > 0])


def _by_kmeans(points: Floats, weights: Floats, k: int, seed: int) -> tuple[Partition, float]:
    starts = int(np.clip(200_000 // points.size, 5, 50))
    centres = kmeans(points, weights, k, np.random.default_rng(seed), starts=starts).centres
    return Partition("kmeans", centres, list(range(len(centres)))), nan


def _by_mixture(
    points: Floats, weights: Floats, k: int, seed: int
) -> tuple[Partition, float] | None:
    """The best of a few starts from k-means, and its BIC."""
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
    centres = np.array([component.centre for component in best.components])
    spreads = np.array([component.covariance for component in best.components])
    return Partition("mixture", centres, list(range(len(centres))), best.shares, spreads), best.bic


def _hierarchy(
    points: Floats, weights: Floats, linkage: Linkage, ks: Iterator[int]
) -> tuple[Floats, dict[Partition, float]]:
    """A row outside the sample joins the cluster of the nearest one in it."""
    from scipy.cluster import hierarchy

    cases = np.repeat(points, weights.astype(np.intp), axis=0)
    merges, firsts = (
        hierarchy.linkage(cases, linkage),
        (np.cumsum(weights) - weights).astype(np.intp),
    )

    def cut(k: int) -> Partition:
        # Cutting by the order of the merges gives k clusters even where their heights tie.
        ordered = np.column_stack([merges[:, :2], np.arange(len(merges)), merges[:, 3]])
        labels = hierarchy.fcluster(ordered, len(merges) - k + 0.5, "distance").astype(np.intp) - 1
        return Partition("hierarchical", points, labels[firsts].tolist())

    return merges, dict.fromkeys(map(cut, ks), nan)


def _reference(
    space: RowSpace, points: Floats, weights: Floats, k: int, rng: np.random.Generator
) -> float:
    """Any cloud can be cut up. This is how well k-means cuts an even one of the same spread.

    Its labels are drawn apart from each other and from its numbers.
    """
    from scipy.spatial.distance import cdist

    if k < 2:
        return nan
    widths = [len(space.measures.names), *(one.width for one in space.categories)]
    numbers, *blocks = np.split(points, np.cumsum(widths)[:-1], axis=1)
    covariance = Ellipsoid.of(numbers, weights, np.zeros(1)).covariance
    spreads = np.sqrt(principal_axes(covariance)[0]) if widths[0] else np.empty(0)
    ones, found = np.ones(int(min(weights.sum(), _MOST_IN_REFERENCE))), []
    for _ in range(_REFERENCES):
        even = rng.random((len(ones), len(spreads))) * spreads
        # An even spread has an SD of its width over √12, and the labels shrink to match.
        drawn = (rng.choice(own, len(ones), p=weights / weights.sum()) / sqrt(12) for own in blocks)
        even = np.hstack([even, *drawn])
        labels = assign(even, kmeans(even, ones, k, rng, starts=3).centres)[0]
        found.append(silhouettes(cdist(even, even), ones, labels).mean())
    return float(np.fmax.reduce(found))
