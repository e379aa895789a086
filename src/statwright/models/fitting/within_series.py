"""A panel's slopes from within its series, where those are surer than the pooled ones and agree.

Each series' level and each period's mean are taken out. What is left is whitened as AR(1) errors
need, up to plain changes, and the errors are clustered, so they hold whatever the whitening missed.
"""

from dataclasses import dataclass, replace
from functools import partial
from math import inf, sqrt

import numpy as np

from statwright.models.error_kinds import CLUSTERED
from statwright.models.fitting.absorbing import less_levels
from statwright.models.fitting.fit import Fit
from statwright.models.fitting.neighbours import OrderedRows, gaps_before
from statwright.models.fitting.periods import with_series
from statwright.models.fitting.problem import Problem
from statwright.models.fitting.rows import DesignBlock, ModelRows
from statwright.numerics.arrays import Floats
from statwright.numerics.clustered import Clustered, ClusterSums, products_by_code
from statwright.numerics.distributions import Estimate, StudentT
from statwright.numerics.estimates import Estimates, with_errors_of
from statwright.numerics.least_squares import cholesky, invert
from statwright.numerics.serial import whitened
from statwright.table.column import Column

_NOTHING, _FEWEST_DF, _MOST_CELLS = 1e-8, 3, 30_000_000
_WANDERS, _ALL_BUT_ONE = 0.75, 1 - 1e-9
# A contradiction must be this clear, or the two estimates' chances of a false claim would add up.
_CONTRADICTS, _OTHERS_WIDER = 0.005, 3


@dataclass(frozen=True, eq=False)
class _WithinSlopes:
    """Those of some ``columns`` of the design, which explain a share of what is left to explain."""

    columns: list[int]
    classical: Estimates
    estimates: Clustered
    correlation: float
    explained: float


def from_within(problem: Problem, pooled: Fit) -> Fit:
    """The fit to report. Its problem keeps the choice, so that a refit makes the same one."""
    settings, lead = problem.settings, list(next(iter(problem.design.terms.values())))
    if not (settings.within_bar and _may_go_within(problem)):
        return pooled
    found = _within_slopes(problem, pooled.model.kept.tolist(), lead)
    is_used = found and (settings.within_bar == inf or _is_better(found, pooled, lead))
    fit = _with_slopes(pooled, found) if found and is_used else pooled
    return replace(fit, problem=fit.problem.within(inf if is_used else 0))


def _may_go_within(problem: Problem) -> bool:
    settings = problem.settings
    return bool(
        settings.axis
        and settings.axis.within
        and problem.errors == CLUSTERED
        and problem.family.is_least_squares
        and problem.design.intercept
        and not (settings.absorb or problem.rows.table.counts_in)
    )


def _within_slopes(problem: Problem, kept: list[int], lead: list[int]) -> _WithinSlopes | None:
    """None unless the ``lead`` columns vary within both series and periods, in enough clusters."""
    rows, means, left = _less_levels(problem)
    assert rows.encoder.absorption is not None
    columns = [at for at in kept if left[at] > _NOTHING]
    size, width = len(rows.table.column(str(rows.encoder.cluster)).levels), len(columns) + 1
    df = problem.n - rows.encoder.absorption.rank - width
    if not {*lead} <= {*columns} or df < _FEWEST_DF or size * width**2 > _MOST_CELLS:
        return None
    stretches = OrderedRows.of(rows, 2, problem.n).stretches(rows.block_rows(2 * width, 32 * size))
    rows, picked = replace(rows, given=stretches), [*columns, -1]
    changes, lagged = rows.fold(partial(_products_of_changes, picked, means))
    if left[-1] <= _NOTHING or not _has_full_rank(changes):
        return None
    correlation = _correlation(changes, lagged)
    each = rows.fold(partial(_products_by_cluster, picked, means, correlation, size))
    total = each.sum(axis=0)
    transform = invert(cholesky(total[:-1, :-1]))
    slopes = transform @ transform.T @ total[:-1, -1]
    unexplained = total[-1, -1] - slopes @ total[:-1, -1]
    scale = sqrt(unexplained / df)
    classical = Estimates(slopes, scale * transform, df)
    # Each period's mean takes its share of the residuals.
    n_periods = len(rows.table.tally(str(rows.encoder.period)))
    scale *= sqrt(max(1 - n_periods / problem.n, 0.5))
    scores = each[:, :-1] @ np.append(-slopes, 1) @ transform / scale
    used = problem.seen.levels.get(str(rows.encoder.cluster), np.ones(size)) > 0
    sums = ClusterSums(scores[used], transform.T @ each[used, :-1, :-1] @ transform)
    estimates = Clustered.of(classical, sums, problem.n_clusters)
    return _WithinSlopes(
        columns, classical, estimates, correlation, 1 - unexplained / total[-1, -1]
    )


def _less_levels(problem: Problem) -> tuple[ModelRows, Floats, Floats]:
    settings, encoder = problem.settings, problem.rows.encoder
    assert settings.axis is not None
    table, series = with_series(problem.rows.table, settings.axis.within, problem.formula.names)
    label = table.free_name("label of period")
    table = table.derive(Column(label, "number"), str(settings.period), lambda periods: periods)
    table = table.as_labels(*dict.fromkeys([series, label, str(settings.cluster)]))
    gapped = tuple(dict.fromkeys([*encoder.gapped, series]))
    encoder = replace(encoder, series=series, groups=(series, label), gapped=gapped)
    return less_levels(replace(problem, rows=ModelRows(table, encoder)))


def _has_full_rank(products: Floats) -> bool:
    lengths = np.sqrt(products.diagonal()).clip(1e-150)
    return bool(np.linalg.eigvalsh(products / np.outer(lengths, lengths))[0] > _NOTHING)


def _centred(picked: list[int], means: Floats, stretch: DesignBlock) -> Floats:
    return np.asarray(np.vstack([stretch.x, stretch.net()])[picked] - means[picked, None])


def _products_of_changes(picked: list[int], means: Floats, stretch: DesignBlock) -> Floats:
    """The products of successive changes with themselves, and with each other."""
    follows = gaps_before(stretch) < inf
    changes = np.diff(_centred(picked, means, stretch), prepend=0) * follows
    before = np.pad(changes, ((0, 0), (1, 0)))[:, :-1]
    later = stretch.counted(changes * np.append(False, follows[:-1]))
    earlier = stretch.counted(before * follows)
    return np.array([(later @ changes.T + earlier @ before.T) / 2, later @ before.T])


def _correlation(changes: Floats, lagged: Floats) -> float:
    """Successive changes of AR(1) errors correlate by (ρ − 1) / 2 (Han and Phillips, 2010)."""
    residual = np.append(-np.linalg.solve(changes[:-1, :-1], changes[:-1, -1]), 1)
    found = 1 + 2 * float(residual @ lagged @ residual / (residual @ changes @ residual))
    return _ALL_BUT_ONE if found >= _WANDERS else max(round(found, 2), 0.0)


def _products_by_cluster(
    picked: list[int], means: Floats, correlation: float, size: int, stretch: DesignBlock
) -> Floats:
    assert stretch.cluster is not None
    lags = np.maximum(gaps_before(stretch), 1)
    white = whitened(_centred(picked, means, stretch), lags, correlation)
    return products_by_code(stretch.cluster, size, white, stretch.mass)


def _is_better(found: _WithinSlopes, pooled: Fit, lead: list[int]) -> bool:
    """Its classical errors say how sure it is, since picking the smaller of two noisy ones cheats.

    The test of a contradiction is Hausman's, made cautious by taking the two to be independent.
    """
    own, rows = pooled.model.estimates, np.eye(len(found.columns))
    before = [own.estimate(slope) for slope in pooled.model.slopes(found.columns)]
    errors, bar = np.array([one.std_error for one in before]), pooled.problem.settings.within_bar
    ratios, leads = (
        found.classical.std_errors(rows) / errors.clip(1e-300),
        np.isin(found.columns, lead),
    )
    if ratios[leads].mean() > bar or ratios.max() > _OTHERS_WIDER * bar:
        return False
    for one, row, slope in zip(before, rows, pooled.model.slopes(found.columns), strict=True):
        after, df = found.estimates.estimate(row), found.estimates.df_of(row)
        error = float(np.hypot(one.std_error, after.std_error))
        gap = Estimate(one.value - after.value, error, StudentT(own.df_of(slope)))
        if gap.p_value() < _CONTRADICTS / len(rows) or df < _FEWEST_DF or not after.std_error:
            return False
    return True


def _with_slopes(pooled: Fit, found: _WithinSlopes) -> Fit:
    """The other coefficients are those that the pooled fit would have with these slopes given."""
    own, root, columns = pooled.model.estimates, pooled.classical.root, found.columns
    follow = root @ np.linalg.pinv(root[columns])
    follow[columns], rest = np.eye(len(columns)), np.eye(len(root))
    rest[:, columns] -= follow
    first, second = own.mapped(rest), found.estimates.mapped(follow)
    values = first.values + second.values
    estimates: Estimates = (
        first.plus(second)
        if isinstance(first, Clustered) and len(first.own) == len(second.own)
        else with_errors_of(values, [getattr(first, "in_brief", first), second.in_brief])
    )
    both = np.hstack([rest @ root, follow @ found.classical.root])
    moved = np.linalg.lstsq(root[columns], (values - own.values)[columns])[0]
    growth = 1 + float(moved @ moved) / pooled.classical.df
    model = replace(pooled.model, estimates=estimates, dispersion=growth * pooled.model.dispersion)
    figures = {
        "residual_sd": sqrt(model.dispersion),
        "within_r_squared": found.explained,
        "autocorrelation": found.correlation,
    }
    if "r_squared" in pooled.figures:
        figures["r_squared"] = max(1 - growth * (1 - pooled.figures["r_squared"]), 0.0)
    assert pooled.timing is not None
    timing = replace(
        pooled.timing, correlation=found.correlation, holds_periods=True, within=tuple(columns)
    )
    classical = Estimates(values, both, found.classical.df)
    return replace(
        pooled, model=model, classical=classical, figures=figures, timing=timing, spreads=None
    )
