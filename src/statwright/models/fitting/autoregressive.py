"""Least squares with AR(1) errors. In R: ``nlme::gls(correlation = corAR1())``, by REML."""

from collections.abc import Iterable, Iterator
from dataclasses import field, replace
from functools import partial
from math import log, nan, tanh

import numpy as np

from statwright.core import words
from statwright.core.budget import Budget
from statwright.core.frozen import frozen
from statwright.core.spelling import option
from statwright.models.fitting.fit import Decomposition, Fit, FitMethod, criteria
from statwright.models.fitting.linear import fit_linear
from statwright.models.fitting.neighbours import (
    UNEVEN,
    OrderedRows,
    gaps_before,
    n_borrowed,
    time_step,
)
from statwright.models.fitting.problem import Problem
from statwright.models.fitting.rows import DesignBlock
from statwright.numerics.arrays import Floats
from statwright.numerics.roots import solve
from statwright.numerics.serial import LagSums, whitened

_FARTHEST, _NUDGE = 6.0, 1e-4
_METHOD = FitMethod("ar1_", "Generalised least squares with AR(1) errors, by REML", restricted=True)


@frozen
class _Neighbours:
    """All that the likelihood needs of the rows. ``tied`` are the first two rows at one time."""

    sums: LagSums = field(default_factory=LagSums)
    tied: tuple[int, ...] = ()
    uneven: bool = False

    @classmethod
    def of(cls, mix: Floats, step: float, stretch: DesignBlock) -> "_Neighbours":
        """The ``mix`` makes the design orthonormal, and takes its part out of the outcome."""
        steps = gaps_before(stretch) / step
        if not steps.all():
            return cls(tied=tuple(stretch.row_numbers[int(np.argmin(steps)) - 1 :][:2].tolist()))
        columns, lags = mix.T @ np.vstack([stretch.x, stretch.net()]), np.rint(steps)
        uneven = bool(np.any(abs(steps[1:] - lags[1:]) > UNEVEN * np.sqrt(lags[1:])))
        return cls(LagSums.of(columns, lags, n_borrowed(stretch)), (), uneven)

    def merge(self, other: "_Neighbours", budget: Budget) -> "_Neighbours":
        tied, uneven = self.tied or other.tied, self.uneven or other.uneven
        return _Neighbours(self.sums.merge(other.sums, budget), tied, uneven)


def _whitened(
    step: float, correlation: float, some: Iterable[DesignBlock]
) -> Iterator[DesignBlock]:
    for stretch in some:
        columns, own = np.vstack([stretch.x, stretch.net()]), slice(n_borrowed(stretch), None)
        white = whitened(columns, np.rint(gaps_before(stretch) / step), correlation)[:, own]
        yield DesignBlock(white[:-1], white[-1], stretch.row_numbers[own])


def fit_autoregressive(problem: Problem, *, checked: bool) -> Fit:
    table, name = problem.rows.table, problem.settings.time
    if table.n > table.n_rows:
        asked, counts = problem.errors.spelled, option("counts_in")
        raise problem.refuse(f"{asked} needs one row for each time, and {counts} repeats rows.")
    # Two rows at one time are enough to refuse by.
    ordered = OrderedRows.of(problem.rows, reach=1, most_tied=2)
    series = ordered.stretches(problem.rows.block_rows(2 * len(problem.design)))
    step = 1.0 if name is None else time_step(table.tally(name))
    basis = Decomposition.of(problem)
    transform, rank, df = basis.transform(), basis.rank, problem.n - basis.rank
    mix = np.block([[transform, -transform @ basis.factor[:-1, -1:]], [np.zeros(rank), 1]])
    merge = partial(_Neighbours.merge, budget=table.budget)
    pairs = replace(problem.rows, given=series).fold(partial(_Neighbours.of, mix, step), merge)
    _require_regular(problem, pairs, step)
    of_design = 2 * sum(map(log, abs(np.diag(basis.factor)[:-1]).tolist()))

    def deviance(angle: float) -> float:
        """Minus twice the restricted log-likelihood when the correlation is tanh(angle)."""
        return float(pairs.sums.profile(np.tanh([angle])).deviances(range(rank))[0]) + of_design

    def slope(angle: float) -> float:
        if abs(angle) >= _FARTHEST:
            return 0.0
        rise = (deviance(angle + _NUDGE) - deviance(angle - _NUDGE)) / (2 * _NUDGE)
        return rise if abs(rise) > 1e-9 * problem.n else 0.0

    guess = min(np.linspace(-3, 3, 13).tolist(), key=deviance)
    angle = float(np.clip(solve(slope, guess, 0.25), -_FARTHEST, _FARTHEST))
    rows = replace(problem.rows, given=series.map(partial(_whitened, step, tanh(angle))))
    fit = fit_linear(replace(problem, rows=rows), checked=checked)
    sd = fit.figures["residual_sd"]
    figures = {
        "autocorrelation": tanh(angle) if sd else nan,
        "residual_sd": sd,
        **criteria(-deviance(angle) / 2 if sd else nan, rank + 2, df),
    }
    return replace(fit, method=_METHOD, figures=figures)


def _require_regular(problem: Problem, pairs: _Neighbours, step: float) -> None:
    name = problem.settings.time
    if pairs.tied:
        first, second = sorted(pairs.tied)
        raise problem.refuse(
            f"{problem.errors.spelled} needs one row for each time, but rows {first:,} and "
            f"{second:,} have the same {name}. For several series, use {option('cluster')}."
        )
    if pairs.uneven:
        raise problem.refuse(
            f"{problem.errors.spelled} needs evenly spaced times, and the gaps in {name} are not "
            f"multiples of {words.number(step)}."
        )
