"""How a table's rows lie in time: at regular steps, or whenever things happen."""

from dataclasses import replace
from typing import Literal, Self

import numpy as np

from statwright.core.frozen import frozen
from statwright.methods.series.totals import KeyedSums, TimesOfDay
from statwright.numerics.arrays import Flags, Floats, Ints
from statwright.table.periods import PERIODS, Period, first_days, period_numbers

Grain = Period | Literal["step"]
DAYS_IN: dict[Grain, float] = {
    "step": 1, "day": 1, "week": 7, "month": 365.25 / 12, "quarter": 365.25 / 4, "year": 365.25,
}  # fmt: skip
EVERY_WEEKDAY = tuple(range(7))
MOSTLY = 0.8


def numbers_of(ticks: Ints, grain: Grain) -> Ints:
    return ticks if grain == "step" else period_numbers(ticks, grain)


def starts_of(numbers: Ints, grain: Grain) -> Ints:
    return numbers if grain == "step" else first_days(numbers, grain)


@frozen
class Spacing:
    """The times lie a ``stride`` of a ``grain`` apart, from the tick ``first`` to ``last``.

    In a table that ``is_regular``, a time without a row is a gap. In any other, nothing happened
    then. Only ``weekdays`` ever have rows. ``silences`` are how many days may pass without a row,
    at the start and at the end, before a period counts as cut short. Of a first or last day that
    is cut short, ``first`` and ``last`` leave out all.
    """

    grain: Grain
    stride: int
    first: int
    last: int
    is_regular: bool
    weekdays: tuple[int, ...] = EVERY_WEEKDAY
    silences: tuple[float, float] = (0, 0)

    @classmethod
    def of(cls, totals: KeyedSums, n_groups: int, *, in_steps: bool) -> Self:
        ticks, counts = totals.keys, totals.sums[0]
        ends = int(ticks[0]), int(ticks[-1])
        grain: Grain = "step" if in_steps else _grain(ticks)
        steady = len(ticks) < 2 or np.mean(np.diff(counts) == 0) >= MOSTLY
        if grain != "day":
            # A few dropouts move the counts far less than chance arrivals would.
            steady = steady or (
                len(ticks) > 5 and np.mean(np.diff(counts) ** 2) < 0.1 * counts.mean()
            )
            stride = int(np.gcd.reduce(np.diff(numbers_of(ticks, grain)))) or 1
            return cls(grain, stride, *ends, bool(steady or counts.max() <= n_groups))
        spacing = cls(grain, 1, *ends, False, _open_weekdays(ticks))
        is_panel = counts.max() <= n_groups <= 2 * counts.mean()
        n_days = spacing.open_days(ticks[0], ticks[-1] + 1)
        if (steady or is_panel) and len(ticks) >= MOSTLY * n_days:
            return replace(spacing, is_regular=True)
        silences = spacing.open_days(ticks[:-1] + 1, ticks[1:])
        usual = np.quantile(silences, [0.99, 0.5], method="lower")
        return replace(spacing, silences=tuple(usual.tolist()))

    def within_whole_days(self, clock: TimesOfDay, rows_a_day: float) -> Self:
        """A day is cut short if its rows as a rule begin earlier, or end later, than these do.

        Tables often end in the middle of a day, and seldom begin there.
        """
        unseen = zip(clock.shares_unseen(), (0.5, 0.5) if self.is_regular else (7, 3), strict=True)
        early, late = (share > 0.02 and share * rows_a_day >= fewest for share, fewest in unseen)
        if self.grain != "day" or self.last - self.first < 2:
            return self
        return replace(self, first=self.first + int(early), last=self.last - int(late))

    @property
    def counted_as(self) -> str:
        """What ``times_within`` counts."""
        return self.grain if len(self.weekdays) == 7 else "working day"

    @property
    def end(self) -> int:
        """The tick after the last that the table accounts for."""
        if self.grain in ("day", "week"):
            return self.last + 1
        return int(starts_of(numbers_of(np.array(self.last), self.grain) + 1, self.grain))

    def open_days(self, starts: Ints | int, ends: Ints | int) -> Ints:
        """How many days that can have rows lie from each start to just before each end."""
        mask = [day in self.weekdays for day in EVERY_WEEKDAY]
        return np.busday_count(np.asarray(starts, "M8[D]"), np.asarray(ends, "M8[D]"), mask)

    def times_within(self, starts: Ints | int, ends: Ints | int) -> Ints:
        """The same for the times at which the table would have rows, whatever its grain."""
        if self.grain == "day":
            return self.open_days(starts, ends)
        unit: Grain = "day" if self.grain == "week" else self.grain
        step = self.stride * (7 if self.grain == "week" else 1)
        first, start, end = (numbers_of(np.asarray(at), unit) for at in (self.first, starts, ends))
        return (first - start) // step - (first - end) // step

    def usual_period(self, n_ticks: int) -> Grain:
        """A regular table's own. Else the month, or a period that suits a short or a thin span."""
        if self.is_regular or self.grain != "day":
            return self.grain
        span = self.last - self.first + 1
        if span < 350:
            return (
                "month" if span >= 180 and n_ticks < span / 3 else "week" if span >= 56 else "day"
            )
        return next((p for p in PERIODS[2:] if n_ticks >= 2 * span / DAYS_IN[p]), "year")


def _grain(days: Ints) -> Period:
    """The longest period that no two days share, if they keep to one place in it or fill most."""
    if len(days) < 2:
        return "day"
    months = period_numbers(days, "month")
    in_month = days - first_days(months, "month"), first_days(months + 1, "month") - days
    for period in reversed(PERIODS[1:]):
        numbers = period_numbers(days, period)
        places = [period_numbers(days, "weekday")] if period == "week" else in_month
        apart = np.diff(days).min() >= (4 if period == "week" else MOSTLY * DAYS_IN[period])
        in_step = not np.ptp(months % round(max(DAYS_IN[period] / DAYS_IN["month"], 1)))
        aligned = in_step and any(not np.ptp(own) for own in places)
        filled = len(days) >= MOSTLY * (np.ptp(numbers) + 1)
        # Readings on any day of their month may lie close, but chance would put two in one.
        is_even = (apart and (aligned or filled)) or (filled and len(days) >= 8)
        if is_even and np.diff(numbers).all():
            return period
    return "day"


def _open_weekdays(days: Ints) -> tuple[int, ...]:
    """Those that occur, unless chance could have left out the others."""
    seen = tuple(np.unique(period_numbers(days, "weekday")).tolist())
    return seen if (len(seen) / 7) ** len(days) < 1e-3 else EVERY_WEEKDAY


def in_the_main_stretch(ticks: Ints, counts: Floats) -> Flags:
    """All ticks but strays, such as 1900-01-01: a hundredth of the rows at most, and far apart."""
    before = np.cumsum(counts) / counts.sum()
    low, high = np.searchsorted(before, 0.01, "right"), np.searchsorted(before, 0.99 - 1e-12)
    gaps = np.diff(ticks)
    wide = np.flatnonzero(gaps > max(90, 10 * gaps[low:high].max(initial=0)))
    places = np.arange(len(ticks))
    return (places > wide[wide < low].max(initial=-1)) & (
        places <= wide[wide >= high].min(initial=len(ticks))
    )
