"""A model of one series, or of a few that each have a row for each period."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from math import log, nan, sqrt

import numpy as np

from statwright.engine.parts import Parts
from statwright.models.error_kinds import CLASSICAL
from statwright.models.fitting.cycles import with_cycles_seen
from statwright.models.fitting.fit import Fit, FitMethod
from statwright.models.fitting.linearised import LOCAL_LAGS, Linearised, SerialWorking, Stretch
from statwright.models.fitting.neighbours import OrderedRows, gaps_before, n_borrowed
from statwright.models.fitting.problem import Problem
from statwright.models.fitting.rows import DesignBlock, ModelRows
from statwright.models.fitting.sandwich import residual_sums
from statwright.models.fitting.serial_squares import SerialSolution, solve_serial
from statwright.models.formula.arithmetic import Expression
from statwright.models.time_terms import SELDOM, TimeTerms
from statwright.numerics.arrays import Floats
from statwright.numerics.estimates import Satterthwaite
from statwright.numerics.serial import (
    LEFTOVER_LAGS,
    MOST_WHOLE,
)

_METHOD = FitMethod("series_")
_FEWEST_SPARE_ROWS, _MOST_WHOLE_CELLS = 3, 2_000_000


def fit_series(problem: Problem, ordinary: Callable[[Problem], Fit], *, checked: bool) -> Fit:
    """It starts from the ``ordinary`` fit, which stays if it leaves no errors to carry over."""
    plain = replace(problem, settings=replace(problem.settings, errors=CLASSICAL))
    fit = ordinary(plain)
    if not fit.model.dispersion or problem.n < len(fit.model.kept) + _FEWEST_SPARE_ROWS:
        return fit
    ordered = OrderedRows.of(problem.rows, LEFTOVER_LAGS + 2 + LOCAL_LAGS, problem.n)
    possible = _possible_terms(problem)
    width = 2 * problem.n_predictors**2 * (len(problem.design) + len(possible))
    is_whole = problem.n <= min(MOST_WHOLE, _MOST_WHOLE_CELLS / width)
    blocks = ordered.whole() if is_whole else ordered.stretches(problem.rows.block_rows(width))
    rows = replace(problem.rows, given=blocks)

    def source(model: Linearised) -> Parts[Iterable[Stretch]]:
        return blocks.map(partial(_stretches, model))

    possible = with_cycles_seen(possible, rows, problem.n)
    changes, sums = rows.fold(_changes_and_sums)
    steps = np.flatnonzero(changes < SELDOM * problem.n).tolist()
    solved = solve_serial(
        fit, source, possible, (fit.model.kept.tolist(), steps), is_whole=is_whole, of_rows=True
    )
    figures = {"autocorrelation": solved.timing.correlation} | fit.model.family.extras
    estimates, classical, dispersion = solved.estimates, solved.classical, fit.model.dispersion
    if problem.family.is_least_squares:
        figures |= _figures(fit, solved)
        dispersion = figures["residual_sd"] ** 2
        estimates, classical = (
            _near_its_rows(fit, one, dispersion) for one in (estimates, classical)
        )
    if fit.separating:
        estimates, classical = (_no_surer_than(fit, one) for one in (estimates, classical))
    if solved.model.is_local:
        seen, predicted = rows.fold(partial(_totals, solved.model))
        values = estimates.values + log(seen / predicted) * np.eye(fit.model.width)[0]
        estimates, classical = (replace(one, values=values) for one in (estimates, classical))
    model = replace(fit.model, estimates=estimates, dispersion=dispersion)
    fit = replace(fit, problem=problem, model=model, classical=classical, figures=figures)
    fit = replace(fit, method=_METHOD, timing=solved.timing, working=None)
    return _examined(fit, rows, solved, sums / problem.n) if checked else fit


def _possible_terms(problem: Problem) -> TimeTerms:
    settings, table = problem.settings, problem.rows.table
    assert settings.axis is not None
    span = problem.seen.spans[Expression.column(str(settings.period))]
    n_series = len(table.column(settings.series).levels) if settings.series else 1
    n_periods = min(len(table.tally(str(settings.period))), problem.n)
    return TimeTerms.possible(settings.axis, span.low, span.high, n_periods, n_series)


def _stretches(model: Linearised, blocks: Iterable[DesignBlock]) -> Iterator[Stretch]:
    return map(model.stretch, blocks)


def _changes_and_sums(stretch: DesignBlock) -> Floats:
    """For each column of the design, how often it changes within a series, and its sum."""
    borrowed, follows = n_borrowed(stretch), np.isfinite(gaps_before(stretch))
    changes = (np.diff(stretch.x, prepend=nan) != 0) & follows
    return np.array([changes[:, borrowed:].sum(axis=1), stretch.x[:, borrowed:].sum(axis=1)])


def _totals(model: Linearised, stretch: DesignBlock) -> Floats:
    """The counts and their predictions, which a fit on the log scale leaves too low."""
    assert stretch.period is not None
    eta = model.predictors(stretch, model.held.columns(stretch.period, stretch.series))[0]
    return np.asarray(stretch.weighed(np.array([stretch.y, np.exp(eta)])).sum(axis=1))


def _figures(ordinary: Fit, solved: SerialSolution) -> dict[str, float]:
    """R² and the residual SD are those of the levels, about what the terms alone predict."""
    own, figures = ordinary.classical, ordinary.figures
    kept = ordinary.model.kept
    moved = np.linalg.solve(own.root[kept], (solved.estimates.values - own.values)[kept])
    residual = figures["ss_residual"] + figures["residual_sd"] ** 2 * float(moved @ moved)
    found = {"r_squared": max(1 - residual / figures["ss_total"], 0.0)}
    if solved.timing.is_apart_from_levels:
        found["within_r_squared"] = solved.explained
    return found | {"residual_sd": sqrt(residual / own.df)}


def _near_its_rows(ordinary: Fit, estimates: Satterthwaite, variance: float) -> Satterthwaite:
    """A series that wanders has no lasting level, but predictions are for the periods fitted.

    Their mean is known at least as well as one of them is. The first column of the root is that
    mean's own error.
    """
    error = abs(estimates.root[0, 0])
    if not ordinary.model.design.intercept or error**2 <= variance:
        return estimates
    root, moves = estimates.root.copy(), estimates.moves.copy()
    root[:, 0] *= sqrt(variance) / error
    moves[:, 0] = moves[:, :, 0] = 0
    return replace(estimates, root=root, moves=moves)


def _no_surer_than(ordinary: Fit, estimates: Satterthwaite) -> Satterthwaite:
    """Terms that give the outcome exactly leave no residuals from which to judge their errors."""
    slopes = ordinary.model.slopes(ordinary.model.kept[ordinary.model.design.intercept :].tolist())
    ratios = ordinary.classical.std_errors(slopes) / estimates.std_errors(slopes)
    return replace(estimates, root=estimates.root * max(float(ratios.min()), 1))


def _examined(fit: Fit, rows: ModelRows, solved: SerialSolution, means: Floats) -> Fit:
    """With the sums for the checks, if each row has one residual."""
    problem, family = fit.problem, fit.model.family
    if not family.has_one_predictor:
        return fit
    working = SerialWorking(
        fit.model.estimates.values,
        solved.transform,
        family.likelihood,
        solved.scale if family.is_least_squares else 1.0,
        model=solved.model,
        errors=solved.timing.errors,
        means=means,
        has_intercept=problem.design.intercept,
    )
    problem = replace(problem, rows=rows)
    sums = residual_sums(problem, working, fit.model.kept, checked=True)
    return replace(fit, problem=problem, working=working, sums=sums)
