"""The change from one period to another, over only the parts that the table has of both."""

from dataclasses import replace
from typing import Literal

import numpy as np

from statwright.core.frozen import frozen
from statwright.methods.series.panel import LikeForLike
from statwright.methods.series.series import BY_DATE, TimeSeries
from statwright.numerics.arrays import Flags, Ints

Against = Literal["previous", "year"]
_DAYS_IN_52_WEEKS = 364


@frozen
class PeriodPart:
    """The period at a ``place`` in the series, or if it has ``part`` only those ticks of it.

    ``rows`` flags the table's ticks within it, and ``length`` counts its days or weeks.
    """

    place: int
    part: Ints | None
    rows: Flags
    value: float
    n: int
    length: int


@frozen
class PeriodChange:
    """In a panel with gaps, the two have only the values that are ``matched`` in the other.

    ``of_all_rows`` is then the change without that care.
    """

    earlier: PeriodPart
    later: PeriodPart
    matched: LikeForLike | None = None
    of_all_rows: "PeriodChange | None" = None

    @property
    def is_cut(self) -> bool:
        return self.later.part is not None

    @property
    def change(self) -> float:
        return settled(self.later.value - self.earlier.value, self.earlier.value)

    @property
    def relative(self) -> float:
        return relative_change(self.earlier.value, self.later.value)

    @property
    def relative_by_length(self) -> float:
        """The same for the amount in each day or week."""
        return relative_change(*(one.value / one.length for one in (self.earlier, self.later)))


def settled(change: float, size: float) -> float:
    """The same amounts, added up in another order, are no change."""
    return 0.0 if abs(change) <= 1e-13 * abs(size) else change


def relative_change(before: float, after: float) -> float:
    """Only a positive amount that keeps its sign has one."""
    return settled(after / before - 1, 1) if before > 0 and after >= 0 else np.nan


def latest_place(series: TimeSeries) -> int:
    """The last period of which the table has a whole day."""
    return int(series.schedule.places_of(np.array(series.spacing.last)))


def last_whole_place(series: TimeSeries) -> int | None:
    return max(np.flatnonzero(~np.isnan(series.whole_values)).tolist(), default=None)


def change_to(series: TimeSeries, later: int, against: Against) -> PeriodChange | None:
    """From the period before that has a value, or from a year earlier. None if nothing matches."""
    earlier = _previous(series, later) if against == "previous" else _year_before(series, later)
    if earlier is None:
        return None
    parts = (
        (None, None) if series.is_whole[[earlier, later]].all() else _shared(series, earlier, later)
    )
    if any(part is not None and not len(part) for part in parts):
        return None
    first, second = _stretch(series, earlier, parts[0]), _stretch(series, later, parts[1])
    change = PeriodChange(first, second)
    if matched := series.like_for_like(first.rows, second.rows):
        sums = matched.sums.sum(axis=2)
        values = np.where(sums[0] > 0, series.measure.of(sums), np.nan).tolist()
        first = replace(first, value=values[0], n=int(sums[0, 0]))
        second = replace(second, value=values[1], n=int(sums[0, 1]))
        change = PeriodChange(first, second, matched, change)
    return None if np.isnan(change.change) else change


def usual_change(series: TimeSeries) -> float:
    """The median size of a change between whole periods, if there are enough of them."""
    sizes = np.abs(np.diff(np.where(series.is_whole, series.fitted_values, np.nan)))
    known = sizes[~np.isnan(sizes)]
    return float(np.median(known)) if len(known) >= 6 else np.nan


def _previous(series: TimeSeries, later: int) -> int | None:
    return max(np.flatnonzero(~np.isnan(series.values[:later])).tolist(), default=None)


def _year_before(series: TimeSeries, later: int) -> int | None:
    """A day is set against the same day of the week."""
    schedule = series.schedule
    if schedule.in_a_year is None:
        return None
    back = (
        round(schedule.in_a_year * schedule.stride)
        if schedule.period != "day"
        else _DAYS_IN_52_WEEKS
    )
    return next(
        iter(np.flatnonzero(schedule.numbers == schedule.numbers[later] - back).tolist()), None
    )


def _stretch(series: TimeSeries, place: int, part: Ints | None) -> PeriodPart:
    schedule, spacing, ticks = series.schedule, series.spacing, series.totals.keys
    rows = series.places == place if part is None else np.isin(ticks, part)
    sums = series.totals.sums[:, rows].sum(axis=1)
    value = float(series.measure.of(sums)) if sums[0] or series.empty_is_zero else np.nan
    span = (
        (schedule.starts[place], schedule.ends[place]) if part is None else (part[0], part[-1] + 1)
    )
    length = rows.sum() if spacing.is_regular else spacing.times_within(*span)
    return PeriodPart(place, part, rows, value, int(sums[0]), max(int(length), 1))


def _shared(series: TimeSeries, earlier: int, later: int) -> tuple[Ints, Ints]:
    """The ticks of each period whose place within it the table has of the other too."""
    by_rows = series.spacing.grain != "day" or any(series.has_holes[[earlier, later]])
    ticks = [_accounted_for(series, place, by_rows=by_rows) for place in (earlier, later)]
    first, second = (series.offsets(*pair) for pair in zip(ticks, (earlier, later), strict=True))
    if by_rows or series.schedule.period not in BY_DATE or not (len(first) and len(second)):
        return ticks[0][np.isin(first, second)], ticks[1][np.isin(second, first)]
    # Each stretch keeps all of its days, though one may have a 29 February or a 31st more.
    low, high = max(first[0], second[0]), min(first[-1], second[-1])
    return ticks[0][(first >= low) & (first <= high)], ticks[1][(second >= low) & (second <= high)]


def _accounted_for(series: TimeSeries, place: int, *, by_rows: bool) -> Ints:
    schedule, spacing, (early, late) = series.schedule, series.spacing, series.cut_short
    start = spacing.first if early[place] else schedule.starts[place]
    end = spacing.end if late[place] else schedule.ends[place]
    ticks = np.arange(max(start, schedule.starts[place]), min(end, schedule.ends[place]))
    return np.intersect1d(ticks, series.totals.keys) if by_rows else ticks
