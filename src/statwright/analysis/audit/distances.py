"""Outliers in several columns together: rows far from the data's centre, or from every group."""

from collections.abc import Iterator
from dataclasses import replace
from math import sqrt

import numpy as np

from statwright.analysis.audit.outlier_rule import OutlierRule
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.progress import track
from statwright.core.spelling import option
from statwright.numerics.arrays import Floats, Ints, count_codes, distinct_rows
from statwright.numerics.bins import resolution
from statwright.numerics.distributions import ChiSquare
from statwright.numerics.ellipsoid import Ellipsoid, draw_cases, nearest, robust_ellipsoid
from statwright.numerics.fences import robust_sd
from statwright.numerics.kmeans import Clusters, assign, kmeans
from statwright.numerics.mixture import Mixture, fit_mixture
from statwright.numerics.quantiles import median
from statwright.numerics.tally import Tally

MOST_FITTED = 5000
MOST_GROUPS = 6
# A group must hold this share of the cases. Fewer than that are outliers, however close together.
LEAST_SHARE = 0.05
_FARTHEST = 1e100
_BORROWED, _ALPHA = 5, 0.001


@frozen(eq=False)
class Cloud:
    """Complete rows in robust SDs from each column's median, and the sample that is fitted.

    The sample's ``points`` are distinct and sorted, so no fit depends on the order of the rows.
    ``rounding`` is the variance that rounding gave each column, below which no group can shrink.
    ``axes`` span the directions in which the rows vary at all.
    """

    rows: Floats
    weights: Floats
    points: Floats
    counts: Floats
    rounding: Floats
    axes: Floats

    @classmethod
    def of(cls, columns: list[Floats], weights: Floats, rng: np.random.Generator) -> "Cloud":
        drawn = draw_cases(weights, MOST_FITTED, rng)
        chosen = np.flatnonzero(drawn)
        rows, rounding = np.empty((len(weights), len(columns)), order="F"), []
        for j, values in enumerate(columns):
            tally = Tally.of(values[chosen], drawn[chosen])
            tally = tally if len(tally) > 1 else Tally.of(values, weights)
            spread = robust_sd(tally)[0]
            with np.errstate(over="ignore"):
                rows[:, j] = np.clip((values - median(tally)) / spread, -_FARTHEST, _FARTHEST)
            rounding.append(min(resolution(tally) / spread, 3) ** 2 / 12 + 1e-10)
        points, counts = distinct_rows(rows[chosen], drawn[chosen])
        return cls(rows, weights, points, counts, np.array(rounding), _axes(rows))

    @property
    def rank(self) -> int:
        return self.axes.shape[1]

    @property
    def ridge(self) -> Floats:
        return (self.axes.T * self.rounding) @ self.axes

    def telling_pair(self, oddest: Ints) -> tuple[int, int]:
        """The column that is oddest most often, after the one that follows it most closely."""
        first = int(np.argmax(np.bincount(oddest, minlength=1)))
        clipped = np.clip(self.points, -3, 3)
        closeness = abs(clipped.T @ clipped[:, first]) / (np.linalg.norm(clipped, axis=0) + 1e-300)
        closeness[first] = -1
        return int(np.argmax(closeness)), first


def _axes(rows: Floats) -> Floats:
    """Each row is cut to length 1, so that one far row cannot make the others look flat."""
    lengths = np.maximum(abs(rows).max(axis=1), 1)
    units = (rows - rows[np.argmin(lengths)]) / lengths[:, None]
    spreads, directions = np.linalg.eigh(units.T @ units)
    varied = spreads > 1e-13 * spreads[-1]
    return np.eye(rows.shape[1]) if varied.all() else directions[:, varied]


@frozen(eq=False)
class Distances:
    """Each row's ``score``, and its nearest of the groups that have these ``centres``.

    A group's ``precision`` is the inverse of its covariance, or of its spread.
    """

    scores: Floats
    groups: Ints
    centres: Floats
    precisions: Floats

    def oddest_columns(self, cloud: Cloud, chosen: Ints) -> Ints:
        """For these rows, the column that is least like what the other columns predict."""
        oddest = np.zeros(len(chosen), dtype=np.intp)
        for group, precision in enumerate(self.precisions):
            members = self.groups[chosen] == group
            deviations = cloud.rows[chosen[members]] - self.centres[group]
            residuals = deviations @ precision / np.sqrt(precision.diagonal() + 1e-300)
            oddest[members] = np.argmax(abs(residuals), axis=1)
        return oddest


def _from_ellipsoids(cloud: Cloud, *fits: Ellipsoid) -> Distances:
    rows = cloud.rows @ cloud.axes
    squares = np.array([fit.squared_distances(rows) for fit in fits])
    # The rows lie on a plane through any one of them, which need not hold the medians.
    off_plane = cloud.points[0] - cloud.axes @ (cloud.points[0] @ cloud.axes)
    centres = np.array([cloud.axes @ fit.centre + off_plane for fit in fits])
    whitenings = [cloud.axes @ fit.whitening for fit in fits]
    precisions = np.array([whitening @ whitening.T for whitening in whitenings])
    return Distances(squares.min(axis=0), squares.argmin(axis=0), centres, precisions)


def distances_by(rule: OutlierRule, cloud: Cloud, rng: np.random.Generator) -> Distances:
    """All but those from k-means are squared. In R: ``mahalanobis(x, colMeans(x), cov(x))``."""
    if rule.classical:
        no_ridge = np.zeros((cloud.rank, cloud.rank))
        fit = Ellipsoid.of(cloud.rows @ cloud.axes, cloud.weights, no_ridge)
        return _from_ellipsoids(cloud, fit)
    if rule.method == "mahalanobis":
        points = cloud.points @ cloud.axes
        return _from_ellipsoids(cloud, robust_ellipsoid(points, cloud.counts, cloud.ridge, rng))
    measure = _from_mixture if rule.method == "mixture" else _from_clusters
    if found := measure(cloud, list(_clusterings(cloud, rule.clusters, rng))):
        return found
    if rule.clusters in (None, 1):
        raise StatwrightError(f"Cannot fit a group to so few rows. Use {option('method', 'mad')}.")
    raise StatwrightError(
        f"These rows do not form {rule.clusters} groups that each have enough rows to fit, and "
        f"{words.percent(LEAST_SHARE)} of them all. Give fewer {option('clusters')}, or leave "
        "that out."
    )


def chi_square_scores(
    rule: OutlierRule, cloud: Cloud, values: Floats
) -> tuple[Distances, OutlierRule]:
    """Han, Kamber and Pei's Σ (x − mean)² / mean in each row, and the rule with its cutoff.

    Only independent Poisson counts give it a chi-square distribution. So the cutoff is from the
    stretched one that has its mean and variance (Box, 1954), which for such counts is the same.
    """
    own, robust = (Ellipsoid.of(x, cloud.weights, np.zeros(1)) for x in (values, cloud.rows))
    scores = np.sum((values - own.centre) ** 2 / own.centre, axis=1)
    spread = own.covariance / np.sqrt(np.outer(own.centre, own.centre))
    stretch = float(np.sum(spread**2) / spread.trace())
    df, alpha = float(spread.trace()) / stretch, None if rule.threshold else rule.alpha or _ALPHA
    threshold = stretch * ChiSquare(df).upper_quantile(alpha) if alpha else rule.threshold
    precision = np.diag(spread.diagonal() / robust.covariance.diagonal())
    found = Distances(scores, np.zeros(len(scores), np.intp), robust.centre[None], precision[None])
    return found, replace(rule, threshold=threshold, alpha=alpha, df=df, stretch=stretch)


def settled(rule: OutlierRule, cloud: Cloud, n_groups: int) -> OutlierRule:
    """The rule with its cutoff, and with what was fitted."""
    chance, alpha = ChiSquare(cloud.rank), None
    if rule.method == "cluster":
        # The ratio that 1 in 1,000 cases of a round normal cluster passes, and at least 3.
        usual = max(3.0, round(sqrt(chance.quantile(0.999) / chance.quantile(0.5)), 1))
    else:
        usual = chance.upper_quantile(alpha := rule.alpha or _ALPHA)
    sampled = not rule.classical and cloud.counts.sum() < cloud.weights.sum()
    n_fitted = int(cloud.counts.sum()) if sampled else None
    rule = replace(rule, threshold=rule.threshold or usual, alpha=alpha)
    return replace(rule, df=cloud.rank, n_groups=n_groups, n_fitted=n_fitted)


def _fewest(cloud: Cloud) -> float:
    return max(LEAST_SHARE * float(cloud.counts.sum()), 4)


def _clusterings(cloud: Cloud, k: int | None, rng: np.random.Generator) -> Iterator[Clusters]:
    """Trimmed k-means for each number of clusters to try, where none is too small to count.

    If the number is given, more is trimmed until the outliers no longer take a cluster.
    """
    sizes = [k] if k else range(1, MOST_GROUPS + 1)
    for size in track(sizes, "Fitting groups", len(sizes)):
        for trim in (LEAST_SHARE, 0.15, 0.25) if k else (LEAST_SHARE,):
            fit = kmeans(cloud.points, cloud.counts, size, rng, trim=trim, starts=6)
            if len(fit.sizes) == size and fit.sizes.min() >= _fewest(cloud):
                yield fit
                break


def _from_mixture(cloud: Cloud, starts: list[Clusters]) -> Distances | None:
    """Squared distances from the nearest normal group, of as many as BIC prefers."""
    if not (fits := [fit for clusters in starts if (fit := _mixture(cloud, clusters))]):
        return None
    best = min(fits, key=lambda fit: fit.bic)
    widened = (
        component.scaled(_prediction_factor(share * best.n, cloud.rank))
        for component, share in zip(best.components, best.shares, strict=True)
    )
    return _from_ellipsoids(cloud, *widened)


def _prediction_factor(n: float, p: int) -> float:
    """A covariance fitted to few cases is too tight for another. This is the mean of T² / p."""
    return (n + 1) / (n - p - 2)


def _mixture(cloud: Cloud, clusters: Clusters) -> Mixture | None:
    k = len(clusters.centres)
    labels, squares = assign(cloud.points, clusters.centres)
    kept = nearest(squares, cloud.counts, float(clusters.sizes.sum()))
    points, members = cloud.points @ cloud.axes, [kept * (labels == j) for j in range(k)]
    if min(part.sum() for part in members) < 2:
        return None
    start = [Ellipsoid.of(points, part, cloud.ridge) for part in members]
    # In few dimensions a box around the data is so dense that it would take ordinary cases.
    extent = np.ptp(points, axis=0) + 4 * np.sqrt(cloud.ridge.diagonal())
    log_noise = -float(np.log(extent).sum()) - max(0.0, 4 - cloud.rank / 2)
    fewest = max(_fewest(cloud), (cloud.rank + 2) * (2 if k > 1 else 1))
    return fit_mixture(
        points, cloud.counts, start, cloud.ridge, log_noise=log_noise, fewest=fewest, tolerance=1e-5
    )


def _from_clusters(cloud: Cloud, fits: list[Clusters]) -> Distances | None:
    """The distance from the nearest k-means centre, over the median of that in its cluster."""
    if not fits:
        return None
    centres = max(fits, key=lambda fit: fit.separation).centres
    labels, squares = assign(cloud.points, centres)
    members = (labels == j for j in range(len(centres)))
    usual = np.array([median(Tally.of(squares[m], cloud.counts[m])) for m in members])
    # The median of a small cluster is unsteady, so it borrows from that of all the cases.
    own = count_codes(labels, len(centres), cloud.counts)
    usual = (own * usual + _BORROWED * median(Tally.of(squares, cloud.counts))) / (own + _BORROWED)
    usual = np.maximum(usual, cloud.rounding.sum())
    groups, squares = assign(cloud.rows, centres)
    precisions = np.array([np.eye(centres.shape[1]) / spread for spread in usual])
    return Distances(np.sqrt(squares / usual[groups]), groups, centres, precisions)
