"""All that ``forecast`` finds, before any of it is worded."""

from collections.abc import Iterator

import numpy as np

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.core.spelling import option
from statwright.methods.series.schedule import Schedule
from statwright.methods.series.series import SeriesRequest, TimeSeries, series_of
from statwright.numerics.arrays import Floats, run_starts
from statwright.numerics.series.backtest import (
    FEWEST_VALUES,
    Backtest,
    Forecast,
    backtested_forecasts,
)
from statwright.numerics.series.seasonal_indices import has_enough_cycles
from statwright.table.table import Table

MOST_SERIES, _MOST_ROWS = 10_000, 1_000_000
_OFTEN = 0.3
_USUAL_HORIZONS = {"day": 14, "week": 13, "month": 12, "quarter": 4}


@frozen
class History:
    """A group's whole periods, from its first at ``start`` to its last, with NaN in the gaps.

    ``so_far`` is its figure in the unfinished period that follows them, if there is one.
    """

    group: str | None
    start: int
    values: Floats
    so_far: float

    @property
    def end(self) -> int:
        """The place of the first period to forecast."""
        return self.start + len(self.values)

    @lazy
    def known(self) -> Floats:
        return self.values[~np.isnan(self.values)]

    @property
    def n_gaps(self) -> int:
        return len(self.values) - len(self.known)

    @property
    def zero_share(self) -> float:
        return float(np.mean(self.known == 0))

    @property
    def is_intermittent(self) -> bool:
        return _OFTEN < self.zero_share < 1


@frozen
class Accuracy:
    """Mean absolute errors in the backtest. The baseline repeats the value ``lag`` periods before.

    ``scale`` is that baseline's error one step ahead in the whole history, and ``size`` the mean.
    """

    n_origins: int
    error: float
    baseline_error: float
    lag: int
    scale: float
    size: float

    @classmethod
    def of(cls, backtest: Backtest, history: History) -> "Accuracy | None":
        tried, lag = ~np.isnan(backtest.errors), backtest.lag
        if not tried.any():
            return None
        errors = (
            float(np.abs(own[tried]).mean()) for own in (backtest.errors, backtest.naive_errors)
        )
        steps = np.abs(history.values[lag:] - history.values[:-lag])
        scale = float(steps[~np.isnan(steps)].mean()) if not np.isnan(steps).all() else np.nan
        size = float(np.abs(history.known).mean())
        error, baseline = (0.0 if one <= 1e-9 * size else one for one in errors)
        return cls(int(tried.any(axis=1).sum()), error, baseline, lag, scale, size)

    @property
    def relative_error(self) -> float:
        return self.error / (self.baseline_error or np.nan)

    @property
    def gain(self) -> float:
        """The share of the baseline's error that the forecast saves."""
        return 1 - self.relative_error

    @property
    def mase(self) -> float:
        return self.error / (self.scale or np.nan)

    @property
    def is_no_better(self) -> bool:
        return self.error > 0 and self.error >= self.baseline_error


@frozen
class GroupForecast:
    history: History
    estimates: Floats
    lows: Floats
    highs: Floats
    accuracy: Accuracy | None

    @property
    def total(self) -> float:
        return float(self.estimates.sum())

    @property
    def last_total(self) -> float:
        """That of as many of the latest periods, or NaN if it lacks any."""
        latest = self.history.values[-len(self.estimates) :]
        return float(latest.sum()) if len(latest) == len(self.estimates) else np.nan


@frozen
class ForecastFacts:
    """``schedule`` runs on through the forecast periods. The ``too_short`` groups have none.

    ``drops_last`` says that the last period was taken as unfinished because it has few rows.
    """

    series: TimeSeries
    schedule: Schedule
    ahead: int
    level: float
    forecasts: tuple[GroupForecast, ...]
    too_short: tuple[str, ...]
    drops_last: bool

    @lazy
    def end(self) -> int:
        return max(one.history.end for one in self.forecasts)

    @lazy
    def ended_early(self) -> list[GroupForecast]:
        return [one for one in self.forecasts if one.history.end < self.end]

    @property
    def total(self) -> float:
        """Over all groups and periods, where they add up."""
        adds_up = self.series.adds_over_time is not False and not self.ended_early
        return sum(one.total for one in self.forecasts) if adds_up else np.nan

    @property
    def growth(self) -> float:
        """Against as many of the latest periods, unless a season would make that unfair."""
        last, cycles = sum(one.last_total for one in self.forecasts), self.schedule.cycles
        is_fair = not cycles or self.ahead % round(cycles[0]) == 0
        return self.total / last - 1 if is_fair and last > 0 and self.total >= 0 else np.nan

    @lazy
    def accuracies(self) -> list[Accuracy]:
        return [one.accuracy for one in self.forecasts if one.accuracy]

    @property
    def relative_error(self) -> float:
        """The median among the groups."""
        ratios = [one.relative_error for one in self.accuracies if one.baseline_error]
        return float(np.median(ratios)) if ratios else np.nan

    def lacks_season(self, history: History) -> bool:
        cycles = self.schedule.cycles
        return bool(cycles) and not has_enough_cycles(len(history.values), cycles[0])

    def is_outrun(self, history: History) -> bool:
        """Whether the horizon is too long for a backtest to reach."""
        return 2 * self.ahead > len(history.values) + 1


def forecast_of(
    table: Table, request: SeriesRequest, ahead: int | None = None, level: float = 0.95
) -> ForecastFacts:
    series = series_of(table, request)
    ahead = ahead or _USUAL_HORIZONS.get(series.schedule.period, 3)
    # In a panel, a series that lacks the last period is forecast from its own end.
    drops_last = series.ends_thinly and not (request.by and series.spacing.is_regular)
    every = list(_histories(series, ahead, drops_last=drops_last))
    usable = [history for history in every if len(history.known) >= FEWEST_VALUES]
    if not usable:
        most, schedule = max((len(one.known) for one in every), default=0), series.schedule
        has = f"no {series.grouping.name} has more than" if request.by else "the series has"
        advice = "" if schedule.is_native else f" Give a shorter period with {option('every')}."
        raise StatwrightError(
            f"Cannot forecast: {has} {words.counted(most, f'whole {schedule.noun}')}, and "
            f"{FEWEST_VALUES} are needed.{advice}"
        )
    schedule = series.schedule.extended(ahead)
    lengths = np.ones(len(schedule))
    if series.lengths is not None:
        due = series.spacing.times_within(schedule.starts, schedule.ends)
        lengths = np.maximum(due, 1) / due[: len(series.schedule)].mean()
    even = [one.values / lengths[one.start : one.end] for one in usable]
    found = backtested_forecasts(even, schedule.cycles, ahead, level)
    forecasts = (_in_units(series, *pair, lengths) for pair in zip(usable, found, strict=True))
    too_short = tuple(str(one.group) for one in every if len(one.known) < FEWEST_VALUES)
    return ForecastFacts(series, schedule, ahead, level, tuple(forecasts), too_short, drops_last)


def _histories(series: TimeSeries, ahead: int, *, drops_last: bool) -> Iterator[History]:
    whole = series.is_whole.copy()
    whole[-1] &= not drops_last
    for group, counts, values, reached in _each_series(series, ahead):
        # A group is not at zero before it exists.
        known = np.flatnonzero(whole & ~np.isnan(values) & (counts.cumsum() > 0))
        start, end = (int(known[0]), int(known[-1]) + 1) if len(known) else (0, 0)
        so_far = reached[end] if end == len(values) - 1 else np.nan
        yield History(group, start, np.where(whole, values, np.nan)[start:end], so_far)


def _each_series(
    series: TimeSeries, ahead: int
) -> Iterator[tuple[str | None, Floats, Floats, Floats]]:
    """Each group, with its rows in each period, its values for a fit, and those of the table."""
    if series.grouping.name is None:
        yield None, series.counts, series.fitted_values, series.values
        return
    count, most = len(series.groups) - 1, min(MOST_SERIES, _MOST_ROWS // ahead)
    if count > most:
        raise StatwrightError(
            f"Cannot forecast each {series.grouping.name}: there are {count:,}, and the limit for "
            f"{words.counted(ahead, 'period')} ahead is {most:,}. Group by a coarser column."
        )
    groups, places, cells = series.by_group(series.places, len(series.schedule))
    starts = run_starts(groups).tolist()
    runs = list(map(slice, starts, [*starts[1:], len(groups)]))
    for run in sorted(runs, key=lambda run: groups[run.start] == 0):
        sums = np.zeros((3, len(series.schedule)))
        sums[:, places[run]] = cells.sums[:, run]
        group = int(groups[run.start])
        values = series.of_groups(series.with_gaps_estimated(sums, group))
        yield series.groups[group], sums[0], values, series.of_groups(sums)


def _in_units(
    series: TimeSeries, history: History, found: Forecast, lengths: Floats
) -> GroupForecast:
    """No share passes 1, and no total of amounts ends below what it has already reached."""
    figures = np.array([found.estimates, found.lows, found.highs])
    figures *= lengths[history.end : history.end + figures.shape[1]]
    if series.measure.is_share:
        figures = np.minimum(figures, 1)
    if series.only_grows and history.so_far > 0:
        # A period that has passed its estimate is still uncertain.
        figures[2, 0] += max(history.so_far - figures[0, 0], 0)
        figures[:, 0] = np.maximum(figures[:, 0], history.so_far)
    return GroupForecast(
        history, figures[0], figures[1], figures[2], Accuracy.of(found.backtest, history)
    )
