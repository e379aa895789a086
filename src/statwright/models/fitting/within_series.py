"""A panel's slopes from within its series, where those are surer than the pooled ones and agree."""

from dataclasses import replace
from math import inf, sqrt

import numpy as np

from statwright.models.error_kinds import CLUSTERED
from statwright.models.fitting.absorbing import less_levels
from statwright.models.fitting.first_pass import NumberRange
from statwright.models.fitting.fit import Fit
from statwright.models.fitting.problem import Problem
from statwright.models.fitting.within_links import settled_slopes, with_slopes_given
from statwright.models.fitting.within_slopes import (
    FEWEST_DF,
    NOTHING_LEFT,
    WithinSlopes,
    in_order,
    with_levels_named,
)
from statwright.numerics.clustered import Clustered
from statwright.numerics.distributions import Estimate, StudentT
from statwright.numerics.estimates import Estimates, with_errors_of

_MOST_CELLS, _WELL_KNOWN = 30_000_000, 30
# A contradiction must be this clear, or the two estimates' chances of a false claim would add up.
_CONTRADICTS, _OTHERS_WIDER = 0.005, 3
# A few large series decide a pooled rate, whose clustered error is then often far too small.
_OF_COUNTS = 2.0


def from_within(problem: Problem, pooled: Fit) -> Fit:
    """The fit to report. Its problem keeps the choice, so that a refit makes the same one."""
    settings, lead = problem.settings, list(next(iter(problem.design.terms.values())))
    if not (settings.within_bar and _may_go_within(problem)) or pooled.separating:
        return pooled
    found, is_forced = _within_slopes(problem, pooled, lead), settings.within_bar == inf
    if found and (is_forced or _is_surer(found, pooled, lead)):
        estimates = found.estimates(problem)
        if is_forced or _holds_up(found.columns, estimates, pooled, lead):
            return replace(
                _with_slopes(pooled, found, estimates), problem=pooled.problem.within(inf)
            )
    return replace(pooled, problem=pooled.problem.within(0))


def _may_go_within(problem: Problem) -> bool:
    settings = problem.settings
    return bool(
        settings.axis
        and settings.axis.within
        and problem.errors == CLUSTERED
        and not problem.family.has_slopes_by_level
        and problem.design.intercept
        and not (settings.absorb or problem.rows.table.counts_in)
    )


def _within_slopes(problem: Problem, pooled: Fit, lead: list[int]) -> WithinSlopes | None:
    """None unless the ``lead`` columns vary within both series and periods, in enough clusters."""
    problem = with_levels_named(problem)
    if not problem.family.is_least_squares:
        spans = {**problem.seen.spans, problem.outcome.expression: NumberRange(1, 0, 0)}
        problem = replace(problem, seen=replace(problem.seen, spans=spans))
    rows, means, left = less_levels(problem)
    assert rows.encoder.absorption is not None
    columns = [at for at in pooled.model.kept.tolist() if left[at] > NOTHING_LEFT]
    size, width = len(rows.table.column(str(rows.encoder.cluster)).levels), len(columns) + 1
    df = problem.n - rows.encoder.absorption.rank - width
    varies = {*lead} <= {*columns} and left[-1] > NOTHING_LEFT
    if not varies or df < FEWEST_DF or size * width**2 > _MOST_CELLS:
        return None
    if problem.family.is_least_squares:
        return WithinSlopes.of(rows, in_order(problem), columns, means, df)
    return settled_slopes(problem, in_order(problem), pooled, columns, means[:-1], df)


def _is_surer(found: WithinSlopes, pooled: Fit, lead: list[int]) -> bool:
    """By its classical errors, since picking the smaller of two noisy ones cheats."""
    before = pooled.model.estimates.std_errors(pooled.model.slopes(found.columns))
    ratios = found.classical.std_errors(np.eye(len(before))) / before.clip(1e-300)
    bar, leads = pooled.problem.settings.within_bar, np.isin(found.columns, lead)
    bar *= _OF_COUNTS if pooled.model.family.is_count else 1
    return bool(ratios[leads].mean() <= bar and ratios.max() <= _OTHERS_WIDER * bar)


def _holds_up(columns: list[int], within: Clustered, pooled: Fit, lead: list[int]) -> bool:
    """Whether its own errors are no worse, where both are well known, and the two estimates agree.

    The test is Hausman's, made cautious by taking them to be independent.
    """
    own, rows, ratios = pooled.model.estimates, np.eye(len(columns)), []
    for column, row, slope in zip(columns, rows, pooled.model.slopes(columns), strict=True):
        before, after, df = own.estimate(slope), within.estimate(row), within.df_of(row)
        error, pooled_df = float(np.hypot(before.std_error, after.std_error)), own.df_of(slope)
        gap = Estimate(before.value - after.value, error, StudentT(pooled_df))
        if df < FEWEST_DF or not after.std_error or gap.p_value() < _CONTRADICTS / len(rows):
            return False
        if column in lead and min(df, pooled_df) >= _WELL_KNOWN:
            ratios.append(before.std_error / after.std_error)
    return max(ratios, default=1) >= 1


def _with_slopes(pooled: Fit, found: WithinSlopes, within: Clustered) -> Fit:
    """The other coefficients are those that the pooled fit would have with these slopes given."""
    own, root, slopes = (
        pooled.model.estimates,
        pooled.classical.root,
        pooled.model.slopes(found.columns),
    )
    follow = root @ np.linalg.pinv(slopes @ root)
    places = np.argmax(slopes, axis=1)
    follow[places] = np.eye(len(places))
    rest = np.eye(len(root)) - follow @ slopes
    first, second = own.mapped(rest), within.mapped(follow)
    values = with_slopes_given(pooled, found.columns, within.values)
    estimates: Estimates
    if isinstance(first, Clustered) and first.df == second.df:
        estimates = replace(first.plus(second), values=values)
    else:
        estimates = with_errors_of(values, [getattr(first, "in_brief", first), second.in_brief])
    model = replace(pooled.model, estimates=estimates)
    figures = {"autocorrelation": found.correlation} | model.family.extras
    if model.family.is_least_squares:
        moved = np.linalg.lstsq(slopes @ root, slopes @ (values - own.values))[0]
        growth = 1 + float(moved @ moved) / pooled.classical.df
        model = replace(model, dispersion=growth * model.dispersion)
        figures |= {"residual_sd": sqrt(model.dispersion), "within_r_squared": found.explained}
        if "r_squared" in pooled.figures:
            figures["r_squared"] = max(1 - growth * (1 - pooled.figures["r_squared"]), 0.0)
    assert pooled.timing is not None
    timing = replace(pooled.timing, correlation=found.correlation, holds_periods=True)
    timing = replace(timing, within=tuple(found.columns))
    if not model.family.has_one_predictor:
        pooled = replace(pooled, sums={})
    both = np.hstack([rest @ root, follow @ found.classical.root])
    fit = replace(pooled, model=model, figures=figures, timing=timing, ratios=None, spreads=None)
    return replace(fit, classical=Estimates(values, both, found.classical.df), profiled=False)
