"""Least squares within a panel's series.

Each series' level and each period's mean are taken out. What is left is whitened as AR(1) errors
need, up to plain changes, and the errors are clustered, so they hold whatever the whitening missed.
"""

from dataclasses import replace
from functools import partial
from math import inf, sqrt

import numpy as np

from statwright.core.frozen import frozen
from statwright.models.fitting.neighbours import OrderedRows, gaps_before, n_borrowed
from statwright.models.fitting.periods import with_series
from statwright.models.fitting.problem import Problem
from statwright.models.fitting.rows import DesignBlock, ModelRows
from statwright.numerics.arrays import Floats, sums_by_code
from statwright.numerics.clustered import Clustered, ClusterSums, products_by_code
from statwright.numerics.estimates import Estimates
from statwright.numerics.least_squares import cholesky, invert
from statwright.numerics.serial import LEFTOVER_LAGS, Leftovers, whitened
from statwright.table.column import Column

NOTHING_LEFT, FEWEST_DF = 1e-8, 3
_WANDERS, _ALL_BUT_ONE = 0.75, 1 - 1e-9
_DISCOUNT = 10.0


@frozen
class _TrustInRows:
    """The ``most`` of the covariance that may come from the rows, and when it does.

    Their errors must have this ``correlation``, since a lower one may hide a walk beneath noise. It
    is lost within one standard error, once the sign that units differ reaches its ``start``.
    """

    most: float
    correlation: float
    start: float


_OF_NUMBERS, _OF_FLAGS = _TrustInRows(0.25, _WANDERS, 0.0), _TrustInRows(1.0, 0.0, 1.5)


def with_levels_named(problem: Problem) -> Problem:
    """The problem whose encoder has the series and the periods as its groups."""
    settings, encoder = problem.settings, problem.rows.encoder
    assert settings.axis is not None
    table, series = with_series(problem.rows.table, settings.axis.within, problem.formula.names)
    label = table.free_name("label of period")
    table = table.derive(Column(label, "number"), str(settings.period), lambda periods: periods)
    table = table.as_labels(*dict.fromkeys([series, label, str(settings.cluster)]))
    gapped = tuple(dict.fromkeys([*encoder.gapped, series]))
    encoder = replace(encoder, series=series, groups=(series, label), gapped=gapped)
    return replace(problem, rows=ModelRows(table, encoder))


@frozen(eq=False)
class WithinSlopes:
    """Those of some ``columns`` of the design, from ``rows`` in order whose levels are absorbed.

    ``means`` are those of the design and the outcome, and ``each`` has a cluster's cross-products.
    """

    rows: ModelRows
    columns: list[int]
    means: Floats
    correlation: float
    each: Floats
    classical: Estimates
    scale: float

    @classmethod
    def of(
        cls,
        rows: ModelRows,
        ordered: OrderedRows,
        columns: list[int],
        means: Floats,
        df: int,
        correlation: float | None = None,
    ) -> "WithinSlopes | None":
        """None if the changes of some columns determine those of another, or the outcome's."""
        size, picked = len(rows.table.column(str(rows.encoder.cluster)).levels), [*columns, -1]
        length = rows.block_rows(2 * len(picked), 32 * size)
        rows = replace(rows, given=replace(ordered, encoder=rows.encoder).stretches(length))
        if correlation is None:
            changes, lagged = rows.fold(partial(_products_of_changes, picked, means))
            if not _has_full_rank(changes):
                return None
            correlation = _correlation(changes, lagged)
        each = rows.fold(partial(_products_by_cluster, picked, means, correlation, size))
        if not _has_full_rank(total := each.sum(axis=0)):
            return None
        transform = invert(cholesky(total[:-1, :-1]))
        slopes = transform @ transform.T @ total[:-1, -1]
        scale = sqrt((total[-1, -1] - slopes @ total[:-1, -1]) / df)
        classical = Estimates(slopes, scale * transform, df)
        return cls(rows, columns, means, correlation, each, classical, scale)

    @property
    def explained(self) -> float:
        """The share of what the levels and the whitening leave of the outcome."""
        return float(1 - self.scale**2 * self.classical.df / self.each[:, -1, -1].sum())

    def estimates(self, problem: Problem) -> Clustered:
        """Clustered errors, which are drawn towards those of the rows unless units clearly differ.

        Where few rows bear on a slope, as when a label seldom changes, the clusters alone allow
        little more than a sign test.
        """
        rows, transform, size = self.rows, self.classical.root / self.scale, len(self.each)
        # Each period's mean takes its share of the residuals.
        n_periods = len(rows.table.tally(str(rows.encoder.period)))
        scale = self.scale * sqrt(max(1 - n_periods / problem.n, 0.5))
        residual = np.append(-self.classical.values, 1) / scale
        scores = self.each[:, :-1] @ residual @ transform
        used = problem.seen.levels.get(str(rows.encoder.cluster), np.ones(size)) > 0
        sums = ClusterSums(scores[used], transform.T @ self.each[used, :-1, :-1] @ transform)
        clustered = Clustered.of(self.classical, sums, problem.n_clusters)
        trust = _OF_FLAGS if problem.is_flag else _OF_NUMBERS
        if self.correlation < trust.correlation:
            return clustered
        step = partial(_by_rows, [*self.columns, -1], self.means, self.correlation, size)
        left, powers = rows.fold(partial(step, transform, residual), _add_both)
        totals, squares, fourths = powers
        # Were its rows' scores unrelated, their products within a cluster would have no sign.
        spread = np.sqrt(2 * np.sum(squares**2 - fourths, axis=1).clip(1e-300))
        alike = float(np.max(np.sum(totals**2 - squares, axis=1) / spread))
        if not (share := trust.most * float(np.clip(trust.start + 1 - alike, 0, 1))):
            return clustered
        widening = left.widening(problem.n, _DISCOUNT * problem.is_flag)[0]
        return clustered.beside_others(self.classical.root @ widening, share)


def _add_both(
    first: tuple[Leftovers, Floats], second: tuple[Leftovers, Floats]
) -> tuple[Leftovers, Floats]:
    return first[0] + second[0], first[1] + second[1]


def _has_full_rank(products: Floats) -> bool:
    lengths = np.sqrt(products.diagonal()).clip(1e-150)
    return bool(np.linalg.eigvalsh(products / np.outer(lengths, lengths))[0] > NOTHING_LEFT)


def _centred(picked: list[int], means: Floats, stretch: DesignBlock) -> Floats:
    return np.asarray(np.vstack([stretch.x, stretch.net()])[picked] - means[picked, None])


def _rooted(stretch: DesignBlock, columns: Floats) -> Floats:
    return columns if stretch.weights is None else columns * np.sqrt(stretch.weights)


def _products_of_changes(picked: list[int], means: Floats, stretch: DesignBlock) -> Floats:
    """The products of successive changes with themselves, and with each other."""
    follows = gaps_before(stretch) < inf
    changes = _rooted(stretch, np.diff(_centred(picked, means, stretch), prepend=0) * follows)
    before = np.pad(changes, ((0, 0), (1, 0)))[:, :-1]
    later = stretch.counted(changes * np.append(False, follows[:-1]))
    earlier = stretch.counted(before * follows)
    return np.array([(later @ changes.T + earlier @ before.T) / 2, later @ before.T])


def _correlation(changes: Floats, lagged: Floats) -> float:
    """Successive changes of AR(1) errors correlate by (ρ − 1) / 2 (Han and Phillips, 2010)."""
    residual = np.append(-np.linalg.solve(changes[:-1, :-1], changes[:-1, -1]), 1)
    found = 1 + 2 * float(residual @ lagged @ residual / (residual @ changes @ residual))
    return _ALL_BUT_ONE if found >= _WANDERS else max(round(found, 2), 0.0)


def _white(picked: list[int], means: Floats, correlation: float, stretch: DesignBlock) -> Floats:
    lags = np.maximum(gaps_before(stretch), 1)
    return _rooted(stretch, whitened(_centred(picked, means, stretch), lags, correlation))


def _products_by_cluster(
    picked: list[int], means: Floats, correlation: float, size: int, stretch: DesignBlock
) -> Floats:
    assert stretch.cluster is not None
    white = _white(picked, means, correlation, stretch)
    return products_by_code(stretch.cluster, size, white, stretch.counts)


def _by_rows(
    picked: list[int],
    means: Floats,
    correlation: float,
    size: int,
    transform: Floats,
    residual: Floats,
    stretch: DesignBlock,
) -> tuple[Leftovers, Floats]:
    """Also each cluster's sums of its rows' pulls on each slope, to the powers 1, 2 and 4."""
    assert stretch.cluster is not None
    white = _white(picked, means, correlation, stretch)
    columns, residuals = transform.T @ white[:-1], residual @ white
    left = Leftovers.of(columns[None], residuals[None], gaps_before(stretch), n_borrowed(stretch))
    axes = transform / np.linalg.norm(transform, axis=1, keepdims=True)
    pulls = axes @ columns * stretch.counted(residuals)
    powers = np.vstack([pulls, pulls**2, (pulls**2) ** 2])
    return left, sums_by_code(stretch.cluster, size, powers).reshape(3, len(axes), size)


def in_order(problem: Problem) -> OrderedRows:
    return OrderedRows.of(problem.rows, LEFTOVER_LAGS + 2, problem.n)
