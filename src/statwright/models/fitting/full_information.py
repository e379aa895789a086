"""A linear model from every value that was observed, taking its columns as jointly normal.

In R: ``lavaan::sem(missing = "ml", fixed.x = FALSE)``.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import nan, sqrt
from operator import add
from typing import TypeVar

import numpy as np

from statwright.core.frozen import frozen
from statwright.core.spelling import option
from statwright.models.error_kinds import AR1, HC3, SANDWICH
from statwright.models.fitting.fit import Fit, FitMethod
from statwright.models.fitting.problem import Problem
from statwright.models.fitting.rows import BlockEncoder, ModelRows
from statwright.numerics.arrays import Floats, Ints, sums_by_code
from statwright.numerics.clustered import Clustered, ClusterSums, products_by_code
from statwright.numerics.estimates import Estimates, root_of
from statwright.numerics.fold import Batch
from statwright.numerics.incomplete import (
    MOST_COLUMNS,
    NormalFit,
    Patterns,
    Unfittable,
    fit_normal,
    merged_sums,
    pattern_sums,
    rows_by_pattern,
)
from statwright.numerics.moments import Moments

S = TypeVar("S")
# Each block pays for every pattern of gaps, so blocks are long.
_BLOCK_ROWS = 262_144
_METHOD = FitMethod("fiml_", "Linear regression by full-information maximum likelihood")


def fit_full_information(problem: Problem) -> Fit:
    _require_plain(problem)
    design, rows = problem.design, problem.rows
    labels = [*design.labels[1:], problem.outcome.expression.label]
    moments = _fold(rows, _moments, lambda a, b: list(map(Moments.merge, a, b)))
    for label, found in zip(labels, moments, strict=True):
        if not found.sd > 0:
            raise problem.refuse(f"{label} does not vary in the rows that have it.")
    centres, scales = np.array([(found.mean, found.sd) for found in moments]).T

    def standard(step: Callable[[Floats, Floats], S], merge: Callable[[S, S], S]) -> S:
        return _fold(rows, lambda v, n: step((v - centres[:, None]) / scales[:, None], n), merge)

    try:
        normal = fit_normal(Patterns.of(standard(pattern_sums, merged_sums)))
    except Unfittable as fault:
        subject = "" if fault.column is None else f"{labels[fault.column]} "
        raise problem.refuse(f"{subject}{fault}. Use fewer terms.") from fault
    beta, slopes = _regression(normal)
    influence, covariance = _influence(problem, normal, slopes)
    # Back from standard units: slopes first, then the intercept that goes with them.
    back = np.diag(scales[-1] / np.append(1, scales[:-1]))
    back[0, 1:] = -centres[:-1] * np.diag(back)[1:]
    estimate = back @ beta + np.eye(len(beta))[0] * centres[-1]
    estimates = classical = Estimates(estimate, back @ root_of(covariance))
    settings = replace(problem.settings, errors=problem.settings.errors or SANDWICH)
    if settings.errors is SANDWICH:
        meat = standard(partial(_sandwich, normal, influence), add)
        estimates = Estimates(estimate, back @ root_of(meat))
    elif settings.errors and settings.errors.by_cluster:
        # In these coordinates the covariance is the identity, and the first is the mean's.
        lower = np.linalg.cholesky(np.linalg.inv(covariance))
        classical = Estimates(estimate, back @ np.linalg.inv(lower).T)
        scores = _ClusterScores(normal, lower.T @ influence, np.linalg.inv(lower), centres, scales)
        estimates = _clustered(problem, classical, scores)
    total = normal.covariance[-1, -1]
    left = total - beta[1:] @ normal.covariance[:-1, -1]
    sd, n = sqrt(left) * scales[-1], int(normal.patterns.n.sum())
    model = problem.model(estimates, np.empty((0, len(design))), sd**2)
    used = replace(problem.used, n=n, n_dropped=problem.used.n_dropped + problem.n - n)
    if n < problem.n:
        used = replace(used, gaps=(*used.gaps, ("value in the model's columns", problem.n - n)))
    figures = {"r_squared": 1 - left / total, "residual_sd": sd}
    return Fit(_METHOD, replace(problem, settings=settings, used=used), model, classical, figures)


def _require_plain(problem: Problem) -> None:
    settings, design = problem.settings, problem.design
    obstacles = {
        problem.family.noun: not problem.family.is_least_squares,
        "a time axis": settings.axis,
        f"weights, offsets or {AR1.spelled}": (
            {*settings.columns} - {settings.cluster} or problem.errors.serial or design.offsets
        ),
        "a model with no intercept": not design.intercept,
        "HC3 errors": settings.errors is HC3,
        f"more than {MOST_COLUMNS} coefficients": len(design) > MOST_COLUMNS,
    }
    for obstacle, found in obstacles.items():
        if found:
            asked, instead = (option("missing", way) for way in ("ml", "impute"))
            is_structured = not problem.rows.table.structure.is_plain
            plain = (
                f", or take the rows as independent with {option('structure', False)}"
                * is_structured
            )
            raise problem.refuse(f"{asked} cannot deal with {obstacle}. Use {instead}{plain}.")


def _fold(rows: ModelRows, step: Callable[[Floats, Floats], S], merge: Callable[[S, S], S]) -> S:
    encoder = rows.encoder
    return rows.fold_batches(lambda batch: step(*_values(encoder, batch)), merge, _BLOCK_ROWS)


def _moments(values: Floats, counts: Floats) -> list[Moments]:
    return [Moments.of(v[~np.isnan(v)], counts[~np.isnan(v)]) for v in values]


def _values(encoder: BlockEncoder, batch: Batch) -> tuple[Floats, Floats]:
    """The design without its intercept, over the outcome, with NaN at each gap; and the counts."""
    block = encoder.encode(batch)
    for row, regressor in zip(block.x, encoder.design.regressors, strict=True):
        for name in regressor.names:
            row[~batch.present(name)] = nan
    counts = np.ones(len(block)) if block.counts is None else block.counts
    return np.vstack([block.x[1:], block.y]), counts


def _regression(normal: NormalFit) -> tuple[Floats, Floats]:
    """The last column's coefficients on the others, and their slopes in the mean and covariance."""
    mean, covariance = normal.mean, normal.covariance
    inverse = np.linalg.inv(covariance[:-1, :-1])
    beta = inverse @ covariance[:-1, -1]
    residual = np.append(-beta, 1)
    by_covariance = np.kron(np.pad(inverse, ((0, 0), (0, 1))), residual)
    intercept = np.concatenate([residual, -mean[:-1] @ by_covariance])
    slopes = np.vstack([intercept, np.pad(by_covariance, ((0, 0), (len(mean), 0)))])
    return np.append(residual @ mean, beta), slopes


def _influence(problem: Problem, normal: NormalFit, slopes: Floats) -> tuple[Floats, Floats]:
    """How each coefficient moves with the score, and the coefficients' classical covariance."""
    size = len(normal.mean)
    i, j = np.triu_indices(size)
    tied = np.zeros((size + size**2, size + len(i)))
    tied[np.arange(size), np.arange(size)] = 1
    for a, b in ((i, j), (j, i)):
        tied[size + a * size + b, size + np.arange(len(i))] = 1
    information, slopes = tied.T @ normal.information() @ tied, slopes @ tied
    sizes = np.linalg.eigvalsh(information)
    if not normal.patterns.pairs.any(axis=0).all() or sizes[0] <= 1e-14 * sizes[-1]:
        raise problem.refuse("some of its columns are too seldom observed together.")
    influence = np.linalg.solve(information, slopes.T).T
    return influence @ tied.T, influence @ slopes.T


def _sandwich(normal: NormalFit, influence: Floats, values: Floats, counts: Floats) -> Floats:
    """Huber and White's covariance, from each row's own score."""
    moves = _moves(normal, influence, values)[0]
    return moves * counts @ moves.T


def _moves(normal: NormalFit, influence: Floats, values: Floats) -> tuple[Floats, Floats]:
    """How far each row moves the coefficients, and its values with each gap at its expectation."""
    size, rows_of = len(normal.mean), rows_by_pattern(values)
    by_mean, by_covariance = influence[:, :size], influence[:, size:].reshape(-1, size, size)
    moves, pulls = np.zeros((len(influence), values.shape[1])), np.zeros_like(values)
    for key, precision in zip(normal.patterns.keys, normal.precisions, strict=True):
        if (rows := rows_of.get(key)) is None:
            continue
        pull = precision @ np.nan_to_num(values[:, rows] - normal.mean[:, None])
        squares = [np.sum(pull * (w @ pull), axis=0) - np.sum(w * precision) for w in by_covariance]
        moves[:, rows], pulls[:, rows] = by_mean @ pull + np.array(squares) / 2, pull
    return moves, normal.mean[:, None] + normal.covariance @ pulls


@frozen(eq=False)
class _ClusterScores:
    """``influence`` gives a row's scores, and ``whitening`` its design, in the same coordinates."""

    normal: NormalFit
    influence: Floats
    whitening: Floats
    centres: Floats
    scales: Floats

    def sums(
        self, encoder: BlockEncoder, places: Ints, corrected: bool, batch: Batch
    ) -> ClusterSums:
        """A cluster's leverage is that of its rows with an outcome, with their gaps filled."""
        values, counts = _values(encoder, batch)
        values = (values - self.centres[:, None]) / self.scales[:, None]
        scores, filled = _moves(self.normal, self.influence, values)
        codes, size = places[batch[str(encoder.cluster)]], int(places[-1]) + 1
        design = self.whitening @ np.vstack([np.ones(len(codes)), filled[:-1]])
        weights = counts * ~np.isnan(values[-1])
        leverages = products_by_code(codes, size, design, weights) if corrected else np.zeros(0)
        return ClusterSums(sums_by_code(codes, size, scores * counts).T, leverages)


def _clustered(problem: Problem, classical: Estimates, scores: _ClusterScores) -> Estimates:
    """CR2 while the clusters are few, and else as ``lavaan::sem(cluster =)``."""
    counts, count = problem.seen.levels[str(problem.settings.cluster)], problem.n_clusters
    corrected = problem.cluster_places(len(classical.values)) is not None
    step = partial(scores.sums, problem.rows.encoder, np.cumsum(counts > 0) - 1, corrected)
    sums = problem.rows.fold_batches(step, add, _BLOCK_ROWS)
    if corrected:
        return Clustered.of(classical, sums.as_shares(), count)
    meat = sums.scores.T @ sums.scores * count / (count - 1)
    return Estimates(classical.values, classical.root @ root_of(meat), count - 1)
