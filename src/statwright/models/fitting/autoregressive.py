"""Least squares with AR(1) errors. In R: ``nlme::gls(correlation = corAR1())``, by REML."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from math import log, nan, pi, tanh

import numpy as np

from statwright.core import words
from statwright.core.budget import Budget
from statwright.core.spelling import option
from statwright.models.fitting.fit import Decomposition, Fit, FitMethod, criteria
from statwright.models.fitting.linear import fit_linear
from statwright.models.fitting.neighbours import UNEVEN, ConsecutiveRows, stretches, time_step
from statwright.models.fitting.problem import Problem
from statwright.models.fitting.rows import DesignBlock
from statwright.numerics.arrays import Floats, Ints
from statwright.numerics.fold import merged_by_key
from statwright.numerics.least_squares import stacked, triangle
from statwright.numerics.roots import solve

_FARTHEST, _NUDGE = 6.0, 1e-4
_METHOD = FitMethod("ar1_", "Generalised least squares with AR(1) errors, by REML", restricted=True)


@dataclass(frozen=True)
class _LagSums:
    """All that the likelihood needs of the rows: the ``first``, and for each lag its pairs.

    These are a count, and a factor with the cross-products of the earlier row beside the change.
    ``tied`` are the first two rows at one time.
    """

    first: tuple[Floats, ...] = ()
    lags: Mapping[float, tuple[int, Floats]] = field(default_factory=dict)
    tied: tuple[int, ...] = ()
    uneven: bool = False

    @classmethod
    def of(cls, kept: Ints, step: float, stretch: ConsecutiveRows) -> "_LagSums":
        columns, steps = stretch.columns[[*kept, -1]], np.diff(stretch.times) / step
        if not steps.all():
            return cls(tied=tuple(stretch.row_numbers[int(np.argmin(steps)) :][:2].tolist()))
        lags, pairs, found = np.rint(steps), np.vstack([columns[:, :-1], np.diff(columns)]), {}
        for lag in np.unique(lags).tolist():
            own = pairs[:, lags == lag]
            found[lag] = own.shape[1], triangle(own) if own.shape[1] > len(own) else own.T
        uneven = bool(np.any(abs(steps - lags) > UNEVEN * np.sqrt(lags)))
        return cls((columns[:, 0].copy(),) * stretch.opens, found, (), uneven)

    def merge(self, other: "_LagSums", budget: Budget) -> "_LagSums":
        lags = merged_by_key(self.lags, other.lags, lambda a, b: (a[0] + b[0], stacked(a[1], b[1])))
        size = sum(factor.nbytes for _, factor in lags.values())
        budget.afford(size, f"sums for {len(lags):,} lengths of gap in time")
        tied, uneven = self.tied or other.tied, self.uneven or other.uneven
        return _LagSums(self.first + other.first, lags, tied, uneven)

    def whitened(self, correlation: float) -> tuple[Floats, float]:
        """Columns like the transformed rows', and the log determinant of the correlations."""
        counts, factors = zip(*self.lags.values(), strict=True)
        lags = np.array(list(self.lags))
        earlier, change = np.split(np.vstack(factors).T, 2)
        white = _fresh(earlier, change, correlation ** np.repeat(lags, list(map(len, factors))))
        log_determinant = float(np.log(1 - correlation ** (2 * lags)) @ counts)
        return np.column_stack([*self.first, white]), log_determinant


def _fresh(earlier: Floats, change: Floats, carried: Floats) -> Floats:
    """Prais and Winsten's transform."""
    return (change + (1 - carried) * earlier) / np.sqrt(1 - carried**2)


def _whitened(
    step: float, correlation: float, some: Iterable[ConsecutiveRows]
) -> Iterator[DesignBlock]:
    for stretch in some:
        columns, lags = stretch.columns, np.rint(np.diff(stretch.times) / step)
        white = _fresh(columns[:, :-1], np.diff(columns), correlation**lags)
        white = np.hstack([columns[:, :1], white]) if stretch.opens else white
        yield DesignBlock(white[:-1], white[-1], stretch.row_numbers[not stretch.opens :])


def fit_autoregressive(problem: Problem, *, checked: bool) -> Fit:
    series, name = stretches(problem), problem.settings.time
    step = 1.0 if name is None else time_step(problem.rows.table.tally(name))
    kept = Decomposition.of(problem).kept
    df = problem.n - len(kept)
    pairs_of = partial(_LagSums.of, kept, step)
    merge = partial(_LagSums.merge, budget=problem.rows.table.budget)
    pairs = series.map(lambda some: reduce(merge, map(pairs_of, some), _LagSums())).reduce(merge)
    _require_regular(problem, pairs, step)

    def deviance(angle: float) -> float:
        """Minus twice the restricted log-likelihood when the correlation is tanh(angle)."""
        white, log_determinant = pairs.whitened(tanh(angle))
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
    rows = replace(problem.rows, given=series.map(partial(_whitened, step, tanh(angle))))
    fit = fit_linear(replace(problem, rows=rows), checked=checked)
    sd = fit.figures["residual_sd"]
    figures = {
        "autocorrelation": tanh(angle) if sd else nan,
        "residual_sd": sd,
        **criteria(-deviance(angle) / 2 if sd else nan, len(kept) + 2, df),
    }
    return replace(fit, method=_METHOD, figures=figures)


def _require_regular(problem: Problem, pairs: _LagSums, step: float) -> None:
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
