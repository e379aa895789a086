"""Least squares with AR(1) errors. In R: ``nlme::gls(correlation = corAR1())``, by REML."""

from dataclasses import replace
from math import log, nan, pi, tanh

import numpy as np

from statwright.analysis.regression.fit import Basis, Fit, criteria
from statwright.analysis.regression.linear import fit_linear
from statwright.analysis.regression.problem import Problem
from statwright.analysis.regression.rows import Block
from statwright.core import words
from statwright.numerics.arrays import Floats
from statwright.numerics.least_squares import triangle
from statwright.numerics.roots import solve

_FARTHEST, _NUDGE = 6.0, 1e-4
# Months differ by a tenth in length.
_UNEVEN = 0.15


def fit_autoregressive(problem: Problem, *, checked: bool) -> Fit:
    block, lags = _in_time_order(problem)
    kept = Basis.of(problem).kept
    df = problem.n - len(kept)
    y = block.y if block.offset is None else block.y - block.offset
    columns = np.vstack([block.x, y])
    estimable = columns[[*kept, -1]]

    def deviance(angle: float) -> float:
        """Minus twice the restricted log-likelihood when the correlation is tanh(angle)."""
        white, log_determinant = _whitened(estimable, lags, tanh(angle))
        *diagonal, residual = np.maximum(abs(np.diag(triangle(white))), 1e-150).tolist()
        fixed = 2 * sum(map(log, diagonal))
        return df * (log(2 * pi * residual**2 / df) + 1) + log_determinant + fixed

    def slope(angle: float) -> float:
        if abs(angle) >= _FARTHEST:
            return 0.0
        rise = (deviance(angle + _NUDGE) - deviance(angle - _NUDGE)) / (2 * _NUDGE)
        return rise if abs(rise) > 1e-9 * problem.n else 0.0

    guess = min(np.linspace(-3, 3, 13).tolist(), key=deviance)
    angle = float(np.clip(solve(slope, guess, 0.25), -_FARTHEST, _FARTHEST))
    white = _whitened(columns, lags, tanh(angle))[0]
    rows = problem.rows.holding(Block(white[:-1], white[-1], block.row_numbers))
    fit = fit_linear(replace(problem, rows=rows), checked=checked)
    sd = fit.figures["residual_sd"]
    figures = {
        "autocorrelation": tanh(angle) if sd else nan,
        "residual_sd": sd,
        **criteria(-deviance(angle) / 2 if sd else nan, len(kept) + 2, df),
    }
    return replace(fit, method="ar1_linear", figures=figures)


def _whitened(columns: Floats, lags: Floats, correlation: float) -> tuple[Floats, float]:
    """Prais and Winsten's transform, and the log determinant of the errors' correlations."""
    carried = correlation**lags
    fresh = 1 - carried**2
    white = columns.copy()
    white[:, 1:] = (columns[:, 1:] - carried * columns[:, :-1]) / np.sqrt(fresh)
    return white, float(np.log(fresh).sum())


def _in_time_order(problem: Problem) -> tuple[Block, Floats]:
    """The rows, and the steps from each to the next. A row that was left out leaves its gap."""
    block, name, table = problem.rows.whole(), problem.request.time, problem.rows.table
    if block.counts is not None and block.counts.max() > 1:
        raise problem.refuse("--ar1 needs one row for each time, and --counts-in repeats rows.")
    if name is None:
        return block, np.diff(block.row_numbers).astype(np.float64)
    every = table.engine.collect([name])
    times = every[name][np.searchsorted(every.row_numbers, block.row_numbers)]
    order = np.argsort(times)
    gaps, block = np.diff(times[order]), block.take(order)
    if not gaps.all():
        first, second = sorted(block.row_numbers[int(np.argmin(gaps)) :][:2].tolist())
        raise problem.refuse(
            f"--ar1 needs one row for each time, but rows {first:,} and {second:,} have the same "
            f"{name}. For several series, use --cluster."
        )
    known = np.diff(table.tally(name).values)
    step = known[known < known.min() * (1 + _UNEVEN)].mean() if len(known) else 1.0
    lags = np.rint(gaps / step)
    if np.any(abs(gaps / step - lags) > _UNEVEN * np.sqrt(lags)):
        raise problem.refuse(
            f"--ar1 needs evenly spaced times, and the gaps in {name} are not multiples of "
            f"{words.number(step)}."
        )
    return block, lags
