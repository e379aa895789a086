"""The periods of a series, and how they read."""

from dataclasses import replace
from typing import Self

import numpy as np

from statwright.core import words
from statwright.core.calendar_names import MONTH_LABELS, WEEKDAY_LABELS
from statwright.core.charts import Axis
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.core.spelling import option
from statwright.methods.series.spacing import DAYS_IN, Grain, Spacing, numbers_of, starts_of
from statwright.methods.series.ticks import StepScale, Ticks
from statwright.numerics.arrays import Floats, Ints
from statwright.table.periods import date_of, first_days, period_label, period_numbers, spoken_day

MOST_PERIODS = 50_000


@frozen
class Schedule:
    """The ``numbers`` of successive periods. ``dated`` are the ticks that the table itself has.

    ``time`` names the column that they came from, and ``season`` is a cycle that the user gave.
    """

    time: str
    period: Grain
    numbers: Ints
    spacing: Spacing
    dated: Ints
    steps: StepScale | None
    in_years: bool
    season: int | None

    @classmethod
    def of(
        cls, ticks: Ticks, spacing: Spacing, dated: Ints, every: Grain | None, season: int | None
    ) -> Self:
        time, period = ticks.given[0], every or ticks.period or spacing.usual_period(len(dated))
        if ticks.steps is not None and period != "step":
            raise StatwrightError(
                f"{words.quoted(time)} holds steps and no dates, so leave out {option('every')}."
            )
        if DAYS_IN[period] < DAYS_IN[spacing.grain]:
            raise StatwrightError(
                f"Cannot go by {period}: {words.quoted(time)} has at most one time in each "
                f"{spacing.grain}. Give {option('every', spacing.grain)} or a longer period."
            )
        blank = cls(time, period, dated[:0], spacing, dated, ticks.steps, ticks.in_years, season)
        first, last = numbers_of(dated[[0, -1]], period).tolist()
        if (count := (last - first) // blank.stride + 1) > MOST_PERIODS:
            advice = f" Give a longer period with {option('every')}." * (period != "step")
            raise StatwrightError(
                f"{words.quoted(time)} spans {count:,} {period}s, and the limit is "
                f"{MOST_PERIODS:,}.{advice}"
            )
        return replace(blank, numbers=blank._between(first, last))

    def _between(self, first: int, last: int) -> Ints:
        numbers = np.arange(first, last + 1, self.stride)
        if self.period != "day":
            return numbers
        return numbers[np.isin(period_numbers(numbers, "weekday"), self.spacing.weekdays)]

    def extended(self, count: int) -> Self:
        """With that many further periods."""
        last = int(self.numbers[-1]) + 7 * count * self.stride
        return replace(self, numbers=self._between(self.numbers[0], last)[: len(self) + count])

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def is_native(self) -> bool:
        """Whether each period holds just one of the table's times."""
        return self.period == self.spacing.grain

    @property
    def stride(self) -> int:
        return self.spacing.stride if self.is_native else 1

    @lazy
    def starts(self) -> Ints:
        return starts_of(self.numbers, self.period)

    @lazy
    def ends(self) -> Ints:
        """The tick after each period's last."""
        return starts_of(self.numbers + 1, self.period)

    def places_of(self, ticks: Ints) -> Ints:
        """The period of each tick. That of a day which is skipped is the one before."""
        return np.searchsorted(self.numbers, numbers_of(ticks, self.period), "right") - 1

    @property
    def in_a_year(self) -> float | None:
        """How many periods a year has."""
        if self.steps is not None:
            return self.steps.cycle
        open_share = len(self.spacing.weekdays) / 7 if self.period == "day" else 1
        return round(DAYS_IN["year"] / DAYS_IN[self.period] / self.stride * open_share, 2)

    @property
    def cycles(self) -> list[float]:
        """The lengths that a season may have, shortest first."""
        week = len(self.spacing.weekdays) if self.period == "day" else None
        usual = [self.season] if self.season else [week, self.in_a_year]
        return [cycle for cycle in usual if cycle and cycle >= 2]

    @lazy
    def days(self) -> Ints:
        """Each period's first day, or the day in it that the table's own dates keep to."""
        if not self.is_native or self.period in ("day", "step"):
            return self.starts
        last = self.dated[-1]
        if self.period == "week":
            return self.starts + int(np.median(period_numbers(self.dated, "weekday")))
        months = period_numbers(self.dated, "month")
        start = starts_of(numbers_of(last, self.period), self.period)
        own = period_numbers(self.starts, "month") + months[-1] - period_numbers(start, "month")
        firsts, lasts = first_days(own, "month"), first_days(own + 1, "month") - 1
        if np.median(first_days(months + 1, "month") - self.dated) <= 2:
            return lasts
        return np.minimum(firsts + int(np.median(self.dated - first_days(months, "month"))), lasts)

    @property
    def positions(self) -> Floats:
        """Where each period lies on the ``axis``."""
        if self.steps is None:
            return self.days.astype(np.float64)
        return self.steps.origin + self.steps.size * self.numbers

    @property
    def axis(self) -> Axis:
        if self.steps is None:
            return Axis(self.time, "date")
        return Axis(self.time, "whole" if self.steps.size % 1 == 0 else "linear")

    def value(self, at: int) -> str | float:
        """A period's time for a program: an ISO date, or else as the table has its times."""
        number = int(self.numbers[at])
        if self.steps is None:
            is_year = self.in_years and self.period == "year"
            return 1970 + number if is_year else words.iso_date(self.days[at])
        place = self.steps.place(number)
        return (
            self.steps.label(number)
            if self.steps.names
            else int(place)
            if place % 1 == 0
            else place
        )

    def label(self, at: int) -> str:
        """A period in a table: 2024-03."""
        number = int(self.numbers[at])
        if self.steps is not None or self.period == "step":
            return (self.steps or StepScale()).label(number)
        if self.period == "quarter" and self.stride == 2:
            return f"{1970 + number // 4} H{number % 4 // 2 + 1}"
        if self.period == "week":
            return words.iso_date(self.days[at])
        return period_label(number, self.period)

    def name(self, at: int) -> str:
        """A period in a sentence: March 2024."""
        if self.steps is not None:
            return self.label(at) if self.steps.names else f"{self.time} {self.label(at)}"
        if self.period in ("day", "week", "month"):
            day = spoken_day(self.days[at], with_day=self.period != "month")
            return f"the week of {day}" if self.period == "week" else day
        return self.label(at)

    def tick_name(self, tick: int) -> str:
        """One of the table's own times, which may be finer than the periods."""
        grain = self.spacing.grain
        if grain == "quarter" or grain == "year":
            return period_label(int(period_numbers(np.array(tick), grain)), grain)
        return "the week of " * (grain == "week") + spoken_day(tick, with_day=grain != "month")

    def when(self, at: int) -> str:
        """The same with its preposition: in March 2024."""
        if self.period == "day":
            weekday = WEEKDAY_LABELS[date_of(self.days[at]).weekday()]
            return f"on {weekday} {self.name(at)}"
        return f"{'at' if self.noun == 'step' else 'in'} {self.name(at)}"

    @property
    def noun(self) -> str:
        """What one step of the series is called."""
        if self.steps is not None and self.steps.cycle == 1:
            return "year"
        return self.period if self.stride == 1 else "period"

    def phases(self, cycle: float) -> tuple[Ints, list[str]]:
        """Each period's place in a cycle, and the names of the places."""
        if self.period == "day" and cycle == len(self.spacing.weekdays):
            return period_numbers(self.numbers, "weekday"), list(WEEKDAY_LABELS)
        if self.steps is None and cycle == self.in_a_year:
            if self.period == "quarter":
                return self.numbers % 4, ["Q1", "Q2", "Q3", "Q4"]
            if self.period == "week":
                weeks = [date_of(day).isocalendar().week for day in self.days]
                return np.minimum(weeks, 52) - 1, [f"week {week}" for week in range(1, 53)]
            return period_numbers(self.days, "month") % 12, list(MONTH_LABELS)
        count = round(cycle)
        return np.arange(len(self)) % count, [f"place {at + 1} of {count}" for at in range(count)]
