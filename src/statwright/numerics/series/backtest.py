"""Forecasts with limits, tried on rolling origins against the seasonal naive forecast."""

from collections.abc import Iterator, Sequence
from math import ceil

import numpy as np

from statwright.core.frozen import frozen
from statwright.core.progress import track
from statwright.numerics.arrays import Floats, slices
from statwright.numerics.distributions import StudentT
from statwright.numerics.series.forecasting import forecasts

FEWEST_VALUES, LONGEST_HISTORY = 3, 2000
_MOST_ORIGINS, _FEWEST_TO_START = 12, 5
_SERIES_AT_ONCE = 100
_WORST_SCORE, _MOST_DF = 6.0, 15


@frozen
class Backtest:
    """A row for each origin and a column for each step ahead, with NaN where nothing is known yet.

    ``errors`` and ``naive_errors`` are the outcome less each forecast. The naive one repeats the
    value of ``lag`` steps before. ``scores`` are the errors over their standard errors.
    """

    errors: Floats
    naive_errors: Floats
    scores: Floats
    lag: int

    @property
    def widening(self) -> float:
        """For standard errors that proved too small: halfway to the backtest's, given a dozen."""
        scores = self.scores[~np.isnan(self.scores)]
        weight = min(len(scores) / 12, 1) / 2
        return float(np.sqrt(1 + weight * max(np.mean(scores**2) - 1, 0))) if len(scores) else 1.0


@frozen
class Forecast:
    estimates: Floats
    lows: Floats
    highs: Floats
    backtest: Backtest


def backtested_forecasts(
    histories: Sequence[Floats], cycles: Sequence[float], ahead: int, level: float
) -> Iterator[Forecast]:
    """Each history begins and ends with a value. A backtest sees only its own past."""
    batches = list(slices(len(histories), _SERIES_AT_ONCE))
    for rows in track(batches, "Forecasting", len(batches)):
        some = [history[-LONGEST_HISTORY:] for history in histories[rows]]
        origins = [_origins(history, cycles, ahead) for history in some]
        pasts = [
            one[:end] for one, ends in zip(some, origins, strict=True) for end in (len(one), *ends)
        ]
        cuts = np.cumsum([1 + len(ends) for ends in origins])[:-1]
        found = (np.split(own, cuts) for own in forecasts(pasts, cycles, ahead))
        for history, ends, middles, spreads, doubts in zip(some, origins, *found, strict=True):
            if not (history < 0).any():
                middles = np.maximum(middles, 0)
            backtest = _backtest(history, ends, middles[1:], spreads[1:], _lag(history, cycles))
            errors = np.hypot(backtest.widening * spreads[0], doubts[0])
            yield Forecast(middles[0], *_limits(history, middles[0], errors, level), backtest)


def _lag(history: Floats, cycles: Sequence[float]) -> int:
    """The shortest cycle, if a backtest can begin after one."""
    return round(cycles[0]) if cycles and len(history) >= round(cycles[0]) + 3 else 1


def _origins(history: Floats, cycles: Sequence[float], ahead: int) -> list[int]:
    """How many periods each backtest sees. They reach back two horizons, or 1.5 cycles."""
    n, lag = len(history), _lag(history, cycles)
    seen = np.cumsum(~np.isnan(history))
    first = max(n // 2, lag, int(np.searchsorted(seen, _FEWEST_TO_START)) + 1)
    if first >= n:
        return []
    step = ceil(min(max(2 * ahead, 1.5 * lag), n - first) / _MOST_ORIGINS)
    # Origins a cycle apart would always try the same part of the season.
    step += lag > 1 and step % lag == 0
    return list(range(n - step, first - 1, -step))[:_MOST_ORIGINS]


def _backtest(
    history: Floats, ends: Sequence[int], estimates: Floats, spreads: Floats, lag: int
) -> Backtest:
    starts, steps = np.array(ends, np.intp)[:, None], np.arange(estimates.shape[1])
    outcomes = np.append(history, np.full(len(steps), np.nan))[starts + steps]
    naive_errors = outcomes - _carried(history, lag)[starts - lag + steps % lag]
    errors = np.where(np.isnan(naive_errors), np.nan, outcomes - estimates)
    with np.errstate(over="ignore"):
        scores = np.clip(
            errors / np.maximum(spreads, np.finfo(float).tiny), -_WORST_SCORE, _WORST_SCORE
        )
    return Backtest(errors, naive_errors, scores, lag)


def _carried(history: Floats, lag: int) -> Floats:
    """Each gap has the latest value at its place in the cycle."""
    carried = history.copy()
    for at in np.flatnonzero(np.isnan(history[lag:])) + lag:
        carried[at] = carried[at - lag]
    return carried


def _limits(
    history: Floats, estimates: Floats, errors: Floats, level: float
) -> tuple[Floats, Floats]:
    """Student's t stands for the doubt about the model itself, which no length of series ends."""
    df = float(np.clip(np.count_nonzero(~np.isnan(history)) / 3, 1.5, _MOST_DF))
    margins = StudentT(df).quantile((1 + level) / 2) * errors
    floor = -np.inf if (history < 0).any() else 0
    return np.maximum(estimates - margins, floor), estimates + margins
