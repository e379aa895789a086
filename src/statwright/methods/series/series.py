"""A measure in each period, from a regular table or from single transactions."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.methods.grouping import Grouping
from statwright.methods.series.measure import PeriodStatistic, SeriesMeasure, measured
from statwright.methods.series.panel import LikeForLike, SeriesPanel
from statwright.methods.series.quantities import is_a_flow, is_a_stock, may_add_up
from statwright.methods.series.schedule import Schedule
from statwright.methods.series.spacing import MOSTLY, Spacing, in_the_main_stretch, numbers_of
from statwright.methods.series.ticks import Ticks, ticks_of
from statwright.methods.series.totals import (
    KeyedSums,
    SumsByCell,
    SumsByTick,
    TickSums,
    TimesOfDayIn,
)
from statwright.numerics.arrays import Flags, Floats, Ints
from statwright.table.periods import Period, first_days, period_numbers
from statwright.table.table import Table
from statwright.table.usage import RowsUsed

EmptyPeriods = Literal["zero", "missing"]
NO_GROUP = "(missing)"
# No ordinary silence excuses more of a period than this.
_MOST_SILENCE = 0.15
_BUSY = 10
# Single transactions are never this much like the one before.
_CARRIED_OVER = 0.7
BY_DATE = ("quarter", "year")
_MANY_SERIES = 10


@frozen
class SeriesRequest:
    """The column to follow, or None to count rows. What else is None is found from the table."""

    value: str | None = None
    time: str | None = None
    every: Period | None = None
    by: Sequence[str] = ()
    statistic: PeriodStatistic | None = None
    per: str | None = None
    event: str | None = None
    season: int | None = None
    empty: EmptyPeriods | None = None

    @property
    def columns(self) -> list[str]:
        return [name for name in (self.value, self.time, self.per, *self.by) if name is not None]


@frozen
class TimeSeries:
    """A measure's ``totals`` at each tick, less any ``strays``, and its value in each period.

    One that ``may_be_a_flow`` is averaged only because nothing says that it adds up.
    """

    request: SeriesRequest
    measure: SeriesMeasure
    schedule: Schedule
    ticks: Ticks
    grouping: Grouping
    totals: KeyedSums
    strays: KeyedSums
    used: RowsUsed
    folded: TickSums
    may_be_a_flow: bool = False

    @property
    def spacing(self) -> Spacing:
        return self.schedule.spacing

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys([*self.request.columns, *self.ticks.given]))

    @lazy
    def places(self) -> Ints:
        """The period of each tick."""
        return self.schedule.places_of(self.totals.keys)

    @lazy
    def sums(self) -> Floats:
        return self.totals.gathered(self.places, len(self.schedule))

    @property
    def counts(self) -> Floats:
        return self.sums[0]

    @lazy
    def are_readings(self) -> bool:
        """Whether the rows follow one or more series, and are not single transactions."""
        counts, tops, bottoms = self.totals.sums
        if self.spacing.is_regular or len(counts) < 12 or counts.max() > 2 or not bottoms.all():
            return self.spacing.is_regular
        values = tops / bottoms / (np.abs(tops / bottoms).max() or 1)
        return bool(np.mean(np.diff(values) ** 2) < 2 * (1 - _CARRIED_OVER) * values.var())

    @lazy
    def adds_over_time(self) -> bool | None:
        """Whether a sum over several times means something, or None if nothing tells."""
        measure = self.measure
        if not measure.adds_up or self.request.statistic or measure.top != measure.name:
            return measure.adds_up
        if measure.name is None or is_a_flow(measure.name):
            return True
        is_unsure = self.are_readings or self.are_measured
        return False if is_a_stock(measure.name) else None if is_unsure else True

    @property
    def are_measured(self) -> bool:
        """Whether single rows are like a laboratory's samples, and unlike counts and payments."""
        sums, name = self.totals.sums[1], str(self.measure.name)
        if self.are_readings or self.measure.unit or self.measure.is_duration or may_add_up(name):
            return False
        whole, tenths, cents = (not ((sums * per).round(4) % 1).any() for per in (1, 10, 100))
        is_like_money = cents and not tenths and self.spacing.grain != "year"
        return not (whole or is_like_money or self.measure.weights)

    @property
    def pools_times(self) -> bool:
        """Whether a period has rows of several times."""
        return not self.schedule.is_native or (self.ticks.has_clock and self.counts.max() > 1)

    @property
    def empty_is_zero(self) -> bool:
        """Among transactions it is, unless periods are so busy that rows must have been lost."""
        if not self.measure.adds_up or self.request.empty is not None:
            return self.measure.adds_up and self.request.empty == "zero"
        lost = np.median(self.counts) >= _BUSY and np.mean(self.counts == 0) < 0.1
        return not self.spacing.is_regular and not lost

    @lazy
    def values(self) -> Floats:
        """NaN in the gaps."""
        return np.where((self.counts > 0) | self.empty_is_zero, self.measure.of(self.sums), np.nan)

    @property
    def is_an_amount(self) -> bool:
        """Whether no period is negative."""
        return not (self.values < 0).any()

    @lazy
    def only_grows(self) -> bool:
        """Whether a period's figure is a sum that no day has ever lowered."""
        return self.measure.adds_up and not (self.totals.sums[1] < 0).any()

    @lazy
    def n_times(self) -> Ints:
        """How many of the table's times each period has."""
        return np.bincount(self.places, minlength=len(self.schedule))

    @lazy
    def cut_short(self) -> tuple[Flags, Flags]:
        """The periods that began before the table does, and those that end after it."""
        spacing, starts, ends = self.spacing, self.schedule.starts, self.schedule.ends
        if self.schedule.is_native and spacing.grain != "day":
            return np.zeros(len(starts), bool), np.zeros(len(starts), bool)
        unseen = (
            spacing.times_within(starts, spacing.first),
            spacing.times_within(spacing.end, ends),
        )
        most = _MOST_SILENCE * (ends - starts)
        early, late = (
            n > np.minimum(s, most) for n, s in zip(unseen, spacing.silences, strict=True)
        )
        return early, late

    @lazy
    def has_holes(self) -> Flags:
        """The periods of a regular table that lack some of their months, or many of their days."""
        spacing, schedule = self.spacing, self.schedule
        if schedule.is_native or not spacing.is_regular or self.request.empty == "zero":
            return np.zeros(len(schedule), bool)
        starts = np.maximum(schedule.starts, spacing.first)
        due = spacing.times_within(starts, np.minimum(schedule.ends, spacing.end))
        share = {"day": 0.6 if schedule.period == "week" else MOSTLY}.get(spacing.grain, 1)
        return (self.n_times > 0) & (self.n_times < share * due)

    @lazy
    def is_whole(self) -> Flags:
        return ~(self.cut_short[0] | self.cut_short[1] | self.has_holes)

    @property
    def n_absent_days(self) -> int:
        """The days that a daily table lacks, where they lower the total of a longer period."""
        spacing, ticks = self.spacing, self.totals.keys
        if self.schedule.is_native or spacing.grain != "day" or not spacing.is_regular:
            return 0
        return self.measure.adds_up * (int(spacing.open_days(ticks[0], ticks[-1] + 1)) - len(ticks))

    @property
    def ends_thinly(self) -> bool:
        """Whether the last period has so few rows, and not by a panel's gaps, that it may go on."""
        earlier, last = self.counts[-7:-1], self.counts[-1]
        if not self.schedule.is_native or self.spacing.grain == "day" or not self.measure.adds_up:
            return False
        if self.panel is not None:
            return False
        if not np.ptp(earlier):
            return bool(last < earlier[0])
        return bool(
            last < 0.8 * earlier.min() and earlier.min() - last > 2 * np.sqrt(earlier.min())
        )

    @lazy
    def whole_values(self) -> Floats:
        return np.where(self.is_whole, self.values, np.nan)

    @lazy
    def panel(self) -> SeriesPanel | None:
        """The series of which this one is made, if some lack values that are not taken as zero."""
        if self.measure.statistic == "count" or self.request.empty == "zero":
            return None
        parts = self.grouping, self.ticks, self.measure, self.totals, self.places
        return SeriesPanel.of(*parts, is_regular=self.spacing.is_regular)

    def with_gaps_estimated(self, sums: Floats, group: int | None = None) -> Floats:
        """The three sums in each period, of all rows or of one group, as a fit should see them."""
        if self.panel is None:
            return sums
        added = self.panel.estimates
        return sums + (added.sum(axis=1) if group is None else added[:, group])

    @lazy
    def fitted_values(self) -> Floats:
        """The values for a fit, in which a panel's gaps make no dips."""
        values = self.measure.of(self.with_gaps_estimated(self.sums))
        return np.where(np.isnan(self.values), np.nan, values)

    def offsets(self, ticks: Ints, place: int) -> Ints:
        """Where each tick lies within its period. Days of a long one go by month and day."""
        grain, start = self.spacing.grain, self.schedule.starts[place]
        if grain == "week":
            return (ticks - start) // (7 * self.spacing.stride)
        if grain == "day" and self.schedule.period in BY_DATE:
            months = period_numbers(ticks, "month")
            days = ticks - first_days(months, "month")
            return 32 * (months - period_numbers(start, "month")) + days
        return numbers_of(ticks, grain) - numbers_of(np.array(start), grain)

    def like_for_like(self, earlier: Flags, later: Flags) -> LikeForLike | None:
        """For the flagged ticks of two periods, if a panel's values differ between them."""
        if self.panel is None or not (earlier.any() and later.any()):
            return None
        ticks = np.flatnonzero(earlier), np.flatnonzero(later)
        first, second = (self.offsets(self.totals.keys[at], self.places[at[0]]) for at in ticks)
        return self.panel.like_for_like(ticks, (first, second))

    @lazy
    def lengths(self) -> Floats | None:
        """The days or weeks in each period, if a sum is steadier once it is divided by them."""
        spacing, schedule = self.spacing, self.schedule
        if not self.measure.adds_up or schedule.is_native or spacing.grain not in ("day", "week"):
            return None
        due = spacing.times_within(schedule.starts, schedule.ends)
        counted = spacing.is_regular and self.request.empty != "zero"
        lengths = np.maximum(
            np.where(counted & self.is_whole & (self.n_times > 0), self.n_times, due), 1.0
        )
        known = ~np.isnan(self.whole_values)
        if known.sum() < 4 or not np.ptp(lengths[known]):
            return None
        plain, shares = self.values[known], lengths[known] / lengths[known].mean()
        bumps = [np.abs(np.diff(own, 2)).sum() for own in (plain, plain / shares)]
        # Noise may hide the lengths' effect, which is then assumed.
        return lengths if bumps[1] < 1.1 * bumps[0] else None

    @lazy
    def groups(self) -> tuple[str, ...]:
        """The labels that ``by_group`` numbers. Rows that have none come first."""
        levels = self.grouping.table.column(self.grouping.name or "").levels
        return (label_for_gaps(levels), *levels)

    def of_groups(self, sums: Floats) -> Floats:
        """A row of values for each group, from its three sums in each period."""
        are_zero = not self.spacing.is_regular if self.request.empty is None else self.empty_is_zero
        known = (sums[0] > 0) | (are_zero & ~np.isnan(self.values))
        return np.where(known, self.measure.of(sums), np.nan)

    def by_group(self, bins: Ints, n_bins: int) -> tuple[Ints, Ints, KeyedSums]:
        """The group, the bin and the sums of each cell that has rows, given each tick's bin."""
        table, ticks = self.grouping.table, self.totals.keys
        if (grid := self.folded.grid) is not None:
            own = grid[:, ticks[bins >= 0] - self.folded.first]
            keys = np.arange(grid.shape[2]) * n_bins + bins[bins >= 0, None]
            cells = KeyedSums.of(keys.ravel(), list(own.reshape(3, -1)))
            return *np.divmod(cells.keys, n_bins), cells
        n_cells = min(table.n_rows, len(self.groups) * n_bins)
        table.budget.afford(32 * n_cells, "the total of each group in each period")
        spread = np.full(ticks[-1] - ticks[0] + 1, -1)
        spread[ticks - ticks[0]] = bins
        by = self.grouping.name or ""
        cells = table.fold(SumsByCell(self.ticks.name, self.measure, by, ticks[0], spread, n_bins))
        return *np.divmod(cells.keys, n_bins), cells


def label_for_gaps(levels: Sequence[str]) -> str:
    """What to call the rows that have none of these levels."""
    return "(no label)" if NO_GROUP in levels else NO_GROUP


def series_of(table: Table, request: SeriesRequest) -> TimeSeries:
    """One pass over the rows, and one more if the times have a clock."""
    if request.time is not None and request.time == request.value:
        raise StatwrightError(
            f"{words.quoted(request.time)} cannot be both the time and what is followed."
        )
    ticks = ticks_of(table, request.time, request.columns)
    numbered, measure = measured(
        ticks.table, request.value, request.statistic, request.per, request.event
    )
    if clash := [name for name in request.by if name in (*measure.columns, ticks.name)]:
        raise StatwrightError(
            f"Cannot group by {words.quoted(clash[0])}: the series is made from it."
        )
    grouping = Grouping.of(numbered, request.by)
    n_groups = len(grouping.table.column(grouping.name).levels) if grouping.name else 1
    folded = grouping.table.fold(SumsByTick(ticks.name, measure, grouping.name, n_groups))
    every = folded.totals
    needed = [*ticks.given, *filter(None, (measure.name, measure.per, measure.weights))]
    used = (
        RowsUsed(table.n, 0, ()) if every.sums[0].sum() == table.n else RowsUsed.of(table, needed)
    )
    if len(every.keys) < 2:
        found = f"no row has {words.listing(needed)}"
        if used.n:
            found = f"all of its rows have the same {'day' if ticks.has_clock else 'time'}"
        raise StatwrightError(f"Cannot make a series of {table.name}: {found}.")
    if not np.isfinite(every.sums.sum()):
        raise StatwrightError(f"The sum of {words.quoted(str(measure.name))} is too large to hold.")

    in_steps = ticks.steps is not None
    spacing, kept = Spacing.of(every, n_groups, in_steps=in_steps), np.ones(len(every.keys), bool)
    # Each series of a panel may have a span of its own.
    if not in_steps and not (spacing.is_regular and n_groups > 1 and spacing.grain != "day"):
        kept = in_the_main_stretch(every.keys, every.sums[0])
        kept |= kept.sum() < 2
    totals = every.only(kept)
    if not kept.all():
        spacing = Spacing.of(totals, n_groups, in_steps=in_steps)
    if ticks.has_clock and spacing.grain == "day":
        timed = list(dict.fromkeys([ticks.name, *measure.columns]))
        clock = grouping.table.fold(TimesOfDayIn(timed, (spacing.first, spacing.last)))
        spacing = spacing.within_whole_days(clock, float(np.median(totals.sums[0])))
    schedule = Schedule.of(ticks, spacing, totals.keys, request.every, request.season)
    strays = every.only(~kept)
    series = TimeSeries(request, measure, schedule, ticks, grouping, totals, strays, used, folded)
    if not measure.adds_up or series.adds_over_time:
        return series
    # Fractions for each of many places are as likely rates as amounts.
    is_wide = np.median(totals.sums[0]) >= _MANY_SERIES and (totals.sums[1].round(6) % 1).any()
    is_wide |= series.are_measured
    if not (series.pools_times or (is_wide and series.adds_over_time is None)):
        return series
    # The mean of a flow is still a true figure, where the sum of a level is none.
    averaged = replace(measure, statistic="mean")
    return replace(series, measure=averaged, may_be_a_flow=series.adds_over_time is None)
