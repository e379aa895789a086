"""A model of rows that share their periods, as a panel's units do.

What moves all rows of a period together can pass for a predictor's part, so the periods are held
fixed where that changes the answer (Mundlak, 1978). A predictor that has one value in each period
is judged by the series of the periods' means (Donald and Lang, 2007).
"""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from math import sqrt

import numpy as np
import polars as pl

from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.engine.parts import Parts
from statwright.models.design import DesignMatrix, Regressor, Variable
from statwright.models.fitting.first_pass import NumberRange
from statwright.models.fitting.fit import Fit
from statwright.models.fitting.linearised import Linearised, Stretch
from statwright.models.fitting.problem import Problem
from statwright.models.fitting.rows import DesignBlock, ModelRows
from statwright.models.fitting.serial_squares import solve_serial
from statwright.models.fitting.within_series import from_within
from statwright.models.formula.arithmetic import Expression
from statwright.models.time_terms import SELDOM, TimeTerms, Timing
from statwright.numerics.arrays import Floats, sums_by_code
from statwright.numerics.clustered import Clustered
from statwright.numerics.estimates import Estimates, with_errors_of
from statwright.numerics.serial import MOST_WHOLE, rounded_lags
from statwright.table.column import Column

Method = Callable[[Problem, bool], Fit]
_NOTHING, _FEWEST_SPARE_PERIODS = 1e-9, 3
# In standard errors, and as ratios of them.
_MOVED, _BY_CHANCE, _NARROWER, _WIDER = 0.3, 1.5, 0.8, 1.3


@frozen(eq=False)
class _PeriodMeans:
    """The ``means`` of the design and last of the outcome, each with its ``squares`` about them."""

    periods: Floats
    weights: Floats
    means: Floats
    squares: Floats

    @classmethod
    def of(cls, problem: Problem) -> "_PeriodMeans":
        table, width = problem.rows.table, len(problem.design) + 1
        times = table.tally(str(problem.settings.period))
        table.budget.afford(32 * width * len(times), f"sums for each of {len(times):,} periods")
        periods = times.loaded().values
        sums = problem.rows.fold(partial(_powers, periods), at_least=len(periods))
        used = sums[0] > 0
        weights, (totals, squares) = sums[0, used], np.split(sums[1:, used], 2)
        within = (squares - totals**2 / weights).sum(axis=1)
        within[within < _NOTHING * squares.sum(axis=1)] = 0
        return cls(periods[used], weights, totals / weights, within)

    def apart_from(self, held: list[int], others: list[int]) -> Floats:
        """Columns of about size 1, which span what the ``held`` leave of the others' means."""
        root = np.sqrt(self.weights)
        fixed, rest = (self.means[held] * root).T, (self.means[others] * root).T
        rest = rest / np.sqrt(np.sum(rest**2, axis=0) + self.squares[others]).clip(1e-300)
        basis = np.linalg.qr(fixed)[0]
        axes, sizes, _ = np.linalg.svd(rest - basis @ (basis.T @ rest), full_matrices=False)
        return np.asarray(axes.T[sizes**2 > _NOTHING] / root * sqrt(self.weights.sum()))


def _by_period(periods: Floats, block: DesignBlock, rows: Floats) -> Floats:
    assert block.period is not None
    return sums_by_code(np.searchsorted(periods, block.period), len(periods), rows)


def _powers(periods: Floats, block: DesignBlock) -> Floats:
    columns = np.vstack([block.x, block.net()])
    powers = np.vstack([np.ones(len(block)), columns, columns**2])
    return _by_period(periods, block, block.weighed(powers))


def fit_panel(problem: Problem, method: Method, *, checked: bool) -> Fit:
    """The ``method`` fits a problem whose periods play no part, and may check it."""
    plain = method(problem, checked)
    if not problem.settings.as_written:
        return _with_periods(plain, problem, method, checked=checked)
    fit = _with_periods(plain, problem, method, checked=False)
    if fit.timing is None or not (fit.timing.holds_periods or fit.timing.of_means):
        return replace(plain, timing=fit.timing)
    timing = Timing(fit.timing.held, fit.timing.plain, declined=fit.model.estimates)
    return replace(plain, timing=timing)


def _with_periods(fit: Fit, problem: Problem, method: Method, *, checked: bool) -> Fit:
    settings = problem.settings
    assert settings.axis is not None
    if not (fit.model.dispersion and problem.design.terms) or {*settings.axis.columns} <= {
        *settings.absorb
    }:
        return fit
    found, kept = _PeriodMeans.of(problem), fit.model.kept.tolist()
    common = [column for column in kept if not found.squares[column]]
    first, last, count = found.periods[0], found.periods[-1], len(found.periods)
    timing = fit.timing or Timing(TimeTerms(settings.axis, first, last), fit.model.estimates.values)
    fit = replace(fit, timing=replace(timing, common=tuple(common)))
    if varying := [column for column in kept if column not in common]:
        with suppress(StatwrightError):
            fit = _net_of_periods(fit, method, found, (common, varying), checked=checked)
    if count >= len(common) + _FEWEST_SPARE_PERIODS and common[problem.design.intercept :]:
        fit = _by_period_means(
            fit, found, common, TimeTerms.possible(settings.axis, first, last, count)
        )
    if varying:
        with suppress(StatwrightError):
            fit = from_within(problem, fit)
    return fit


def _net_of_periods(
    fit: Fit,
    method: Method,
    found: _PeriodMeans,
    columns: tuple[list[int], list[int]],
    *,
    checked: bool,
) -> Fit:
    """Holding the periods' means fixed gives the slopes that a dummy for each period would."""
    problem, (common, varying) = fit.problem, columns
    is_linear, width = problem.family.is_least_squares, fit.model.width
    added = found.apart_from(common, [*varying, *[-1] * is_linear])
    if not len(added) or problem.n < len(found.periods) + len(varying) + _FEWEST_SPARE_PERIODS:
        return fit
    wide = method(_beside(problem, found.periods, added), False)
    # Some mix of the terms has one value in each period, and would be lost among the means.
    if len(wide.model.kept) < len(fit.model.kept) + len(added):
        return fit
    to_own = np.asarray(np.kron(np.eye(fit.model.n_predictors), np.eye(width, wide.model.width)))
    # The outcome's means use up a degree of freedom for each period.
    unpaid = (len(found.periods) - len(common) - len(added)) * is_linear
    spare = problem.n - len(wide.model.kept) - wide.problem.n_absorbed
    widening = sqrt(spare / max(spare - unpaid, 1))
    narrowed = (one.mapped(to_own) for one in (wide.model.estimates, wide.classical))
    estimates, classical = (replace(one, root=widening * one.root) for one in narrowed)
    if not _differ(fit, estimates, varying, problem.n / len(found.periods)):
        return fit
    assert fit.timing is not None
    timing = replace(
        wide.timing or fit.timing, plain=fit.timing.plain, holds_periods=True, common=tuple(common)
    )
    if problem.family.has_one_predictor:
        effects = wide.model.estimates.values[width:] @ added
        held = method(_beside(problem, found.periods, effects[None], as_offset=True), checked)
        variance = is_linear * float(np.average(effects**2, weights=found.weights))
        model = replace(
            held.model, design=problem.design, dispersion=held.model.dispersion + variance
        )
        figures = {name: held.figures[name] for name in _STILL_TRUE if name in held.figures}
        if is_linear:
            figures["within_r_squared"] = held.figures.get(
                "within_r_squared", held.figures["r_squared"]
            )
        fit = replace(held, model=model, figures=figures | model.family.extras, ratios=None)
    else:
        fit = replace(fit, figures={}, sums={}, ratios=None)
    model = replace(fit.model, estimates=estimates)
    return replace(fit, model=model, classical=classical, timing=timing, profiled=False)


_STILL_TRUE = ("residual_sd", "dispersion", "autocorrelation", "df_absorbed")


def _beside(
    problem: Problem, periods: Floats, added: Floats, *, as_offset: bool = False
) -> Problem:
    """The problem with more columns, which each have a value for each period."""
    table, design, period = problem.rows.table, problem.design, str(problem.settings.period)
    names = [table.free_name(f"{period} {at}") for at in range(len(added))]
    for name, values in zip(names, added, strict=True):
        table = table.derive(Column(name, "number"), period, partial(_looked_up, periods, values))
    variables = {**design.variables, **{name: Variable(name, "number") for name in names}}
    own = tuple(map(Expression.column, names))
    regressors = tuple(Regressor(((column, None),)) for column in own if not as_offset)
    design = DesignMatrix(
        variables, design.regressors + regressors, design.offsets + own * as_offset
    )
    spans: Mapping[Expression, NumberRange] = dict.fromkeys(own, NumberRange(1, 0, 0))
    seen = replace(problem.seen, spans={**problem.seen.spans, **spans})
    encoder = replace(problem.rows.encoder, design=design, absorption=None)
    return replace(problem, rows=ModelRows(table, encoder), seen=seen)


def _looked_up(periods: Floats, values: Floats, own: pl.Series) -> pl.Series:
    return pl.Series(np.interp(own.fill_null(periods[0]).to_numpy(), periods, values))


def _differ(fit: Fit, held: Estimates, columns: list[int], rows_each: float) -> bool:
    """Whether holding the periods moves a slope by more than chance would, or sharpens it."""
    pooled, design = fit.model.estimates, fit.model.design
    lead = next(own for own in design.terms.values() if own[0] in columns or own[-1] in columns)
    numbers = (own[0] for own in design.terms.values() if len(own) == 1)
    slopes = fit.model.slopes([at for at in dict.fromkeys([*lead, *numbers]) if at in columns])
    before, after = pooled.std_errors(slopes), held.std_errors(slopes)
    reach = max(_MOVED, _BY_CHANCE / sqrt(max(rows_each - 1, 0.5))) * np.minimum(before, after)
    return bool(
        np.any((abs(slopes @ (held.values - pooled.values)) > reach) | (after < _NARROWER * before))
    )


def _by_period_means(fit: Fit, found: _PeriodMeans, common: list[int], possible: TimeTerms) -> Fit:
    """The fit stays if the periods' means stray from it no more than its own errors allow for."""
    own = fit.model.estimates
    changes = np.count_nonzero(np.diff(found.means), axis=1)
    steps = [column for column in common if changes[column] <= max(SELDOM * len(found.periods), 1)]
    rows = ModelRows(fit.problem.rows.table, fit.problem.rows.encoder)
    if len(fit.problem.design.offsets) > len(fit.model.design.offsets):
        rows = replace(
            rows, encoder=replace(rows.encoder, design=fit.model.design, absorption=None)
        )
    source, is_whole = (
        partial(_means_in_order, rows, found.periods),
        len(found.periods) <= MOST_WHOLE,
    )
    solved = solve_serial(fit, source, possible, (common, steps), is_whole=is_whole, of_rows=False)
    slopes = fit.model.slopes(common[fit.model.design.intercept :])
    ratio = float(np.min(own.std_errors(slopes) / solved.estimates.std_errors(slopes)))
    if not (solved.timing.held.terms or _WIDER * ratio < 1):
        return fit
    shared = replace(solved.estimates, root=solved.estimates.root * sqrt(max(1 - ratio**2, 0)))
    own = own.in_brief if isinstance(own, Clustered) else own
    model = replace(fit.model, estimates=with_errors_of(shared.values, [own, shared]))
    assert fit.timing is not None
    timing = replace(fit.timing, of_means=solved.timing)
    figures = {
        name: value
        for name, value in fit.figures.items()
        if name.endswith("r_squared") or name in _STILL_TRUE
    }
    classical = replace(fit.classical, values=shared.values)
    return replace(
        fit,
        model=model,
        classical=classical,
        figures=figures | model.family.extras,
        timing=timing,
        ratios=None,
        profiled=False,
    )


def _means_in_order(
    rows: ModelRows, periods: Floats, model: Linearised
) -> Parts[Iterable[Stretch]]:
    layers = model.n_predictors + model.family.has_slopes_by_level
    size = layers * (model.width + 1)
    rows.table.budget.afford(16 * size * len(periods), f"sums for each of {len(periods):,} periods")
    sums = rows.fold(partial(_summed, periods, model), width=size, at_least=len(periods))
    means = (sums[1:] / sums[0]).reshape(layers, -1, len(periods))
    return Parts.whole([Stretch(means, rounded_lags(np.diff(periods, prepend=-np.inf)))])


def _summed(periods: Floats, model: Linearised, block: DesignBlock) -> Floats:
    root = np.ones(len(block)) if block.weights is None else np.sqrt(block.weights)
    rows = np.vstack([root, *model.columns(block)])
    return _by_period(periods, block, block.counted(rows * root))
