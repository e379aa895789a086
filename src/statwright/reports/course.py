"""Where a series began and ended, and the way that it took, in figures that are simply so."""

from collections.abc import Iterator

import numpy as np

from statwright.core import words
from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.methods.series import text
from statwright.methods.series.series import TimeSeries
from statwright.numerics.arrays import Floats, Ints
from statwright.numerics.series.outline import (
    SMOOTH,
    cycle_in,
    persistence,
    step_in,
    turns_in,
    wanders,
)
from statwright.reports.profile_text import with_unit
from statwright.table.column import Column
from statwright.table.periods import Period, first_days, period_numbers, spoken_day

_FEWEST_YEARS, _LONG, _NOTABLE, _DRIFT, _DRAWN_OUT = 8, 20, 0.1, 0.9, 1.2
_MOST_MONTHS, _EVERY_DAY, _BENT = 36, 300, 0.25
_SPURTS, _NEARLY_ALWAYS, _FAR_FASTER = 6, 0.85, 1.7
_LONG_WEEKEND = 4


def _each_year(series: TimeSeries) -> int:
    return max(round(series.schedule.in_a_year or 1), 1)


def periods_to_an_end(series: TimeSeries, count: int) -> int:
    """An end is told by a year's periods if there are two years, and days by whole weeks."""
    year = _each_year(series)
    if count < 2 * year and series.schedule.noun == "day":
        week = 5 if year < _EVERY_DAY else 7
        return next((days for days in (4 * week, week) if count >= 6 * days), 1)
    return year if count >= 2 * year else 1


@frozen
class Course:
    """The ``series`` of a ``column``, in periods that are each called a ``noun``."""

    series: TimeSeries
    column: Column
    noun: str

    @lazy
    def known(self) -> Ints:
        return np.flatnonzero(~np.isnan(self.series.whole_values))

    @lazy
    def values(self) -> Floats:
        return self.series.whole_values[self.known]

    def said(self, value: float) -> str:
        if self.series.measure.is_share:
            return words.percent(value)
        return with_unit(self.column, value, float(np.nanstd(self.series.values)))

    def when(self, at: int) -> str:
        schedule, place = self.series.schedule, int(self.known[at])
        return f"on {schedule.name(place)}" if self.noun == "day" else schedule.when(place)

    @property
    def size(self) -> int:
        return periods_to_an_end(self.series, len(self.values))

    @lazy
    def _is_a_price(self) -> bool:
        """People ask for the first and last values of such a series, and for its swings."""
        is_single = self.series.counts.max() == 1 and self.noun in ("day", "week")
        return bool(is_single and wanders(self.values))

    def ends(self, size: int) -> tuple[float, float]:
        return self._mean(slice(size)), self._mean(slice(-size, None))

    def _mean(self, part: slice) -> float:
        return float(np.average(self.values[part], weights=self._weights[part]))

    @lazy
    def _weights(self) -> Floats:
        """Where a period's figure is the mean of the rows that fell in it, how many did."""
        series = self.series
        is_pooled = series.pools_times and not series.measure.adds_up
        return series.counts[self.known] if is_pooled else np.ones(len(self.known))

    def stretches(self, size: int) -> tuple[str, str]:
        """The first and the last so many periods, by their dates if gaps draw them out."""
        parts = self.known[:size], self.known[-size:]
        if max(map(np.ptp, parts)) < _DRAWN_OUT * size:
            if size > 12 and size == round(self.series.schedule.in_a_year or 0):
                return "in the first year", "in the last"
            return f"in the first {size} {self.noun}s", f"in the last {size}"
        name = self.series.schedule.name
        first, last = (f"from {name(int(own[0]))} to {name(int(own[-1]))}" for own in parts)
        return first, last

    @property
    def has_moved(self) -> bool:
        """Whether both its last third and its end lie far from its first."""
        if (third := len(self.values) // 3) < 3:
            return False
        (early, late), (first, last) = self.ends(third), self.ends(self.size)
        least = max(self.values.std(), _NOTABLE * abs(first))
        return bool(abs(late - early) > 1.2 * self.values.std()) and (
            np.sign(late - early) * (last - first) > least
        )

    def beside(self, other: "Course") -> str:
        """Its ends, which are dated if they are not the other's."""
        first, last = map(self.said, self.ends(self.size))
        spans = [own.series.totals.keys[[0, -1]] for own in (self, other)]
        if np.abs(spans[0] - spans[1]).max() <= np.ptp(spans[1]) / 50:
            return f"from {first} to {last}"
        if self.size > 1:
            return f"from {first} to {last} over its own span"
        return f"from {first} {self.when(0)} to {last} {self.when(-1)}"

    def sentences(
        self, *, moves: bool, is_paced: bool, is_explained: bool, compounds: bool
    ) -> Iterator[str]:
        """It ``is_explained`` if a break is told apart, and ``is_paced`` if a trend is.

        One that ``compounds`` needs no word on its bend.
        """
        values, noun, measure = self.values, self.noun, self.series.measure
        if len(values) < 3 or not np.ptp(values):
            return
        subject, each = text.opening(self.series), f" a {noun}" * measure.adds_up
        averaged = f"{subject if measure.adds_up or measure.is_share else measure.name} averaged"
        is_yearly = (self.series.schedule.in_a_year or 1) <= 1
        is_rough = len(values) >= _LONG and persistence(values) < SMOOTH
        cycle = cycle_in(values) if is_yearly else None
        step = step_in(values) if is_yearly and not is_explained else None
        turns = turns_in(values) if is_yearly and not (cycle or step) else []
        early, late = self.ends(third := len(values) // 3)
        drifts = len(values) >= _LONG and abs(late - early) > _DRIFT * values.std()
        # Single periods are no fair ends of a series that is rough, or that ends where it began.
        is_by_thirds = self.size == 1 and (is_rough or (drifts and not self.has_moved))
        size, moves = third if is_by_thirds else self.size, moves or drifts
        told, pace = list[float](), "" if is_paced else self.pace
        if step:
            before, after = (self.said(self._mean(own)) for own in (slice(step), slice(step, None)))
            last = self.series.schedule.name(int(self.known[step - 1]))
            yield f"{averaged} {before}{each} up to {last}, and {after} after that."
        elif turns:
            told = values[places := [0, *turns, len(values) - 1]].tolist()
            yield f"{subject} went {self._path(values[places], list(map(self.when, places)))}."
        elif (moves or self.has_moved) and size > 1 and not (cycle or self._is_a_price):
            first, last = map(self.said, self.ends(size))
            start, end = self.stretches(size)
            yield f"{averaged} {first}{each} {start}, and {last} {end}{pace * (not is_by_thirds)}."
            told = list(self.ends(size)) * self._is_steady
        elif ((moves and is_yearly) or self.has_moved or self._is_a_price) and not cycle:
            first, last = map(self.said, told := list(self.ends(1)))
            yield f"{subject} went from {first} {self.when(0)} to {last} {self.when(-1)}{pace}."
        else:
            span = words.counted(len(values), noun)
            yield f"{averaged} {self.said(self._mean(slice(None)))}{each} over {span}."
        if cycle:
            yield f"It rises and falls about every {words.counted(cycle, noun)}."
        by_years = [] if is_yearly else list(self._by_years())
        if not (step or turns or cycle or by_years):
            is_bend_told = is_explained or compounds
            yield from self._spurt() if self.pace else () if is_bend_told else self._bend()
        yield from self._extremes(told)
        yield from by_years

    def swings(self) -> Iterator[str]:
        if not self._is_a_price or np.median(np.diff(self.known)) > 1:
            return
        steps = self.values[1:] / self.values[:-1] - 1
        steps[np.diff(self.known) > (_LONG_WEEKEND if self.noun == "day" else 1)] = np.nan
        usual, worst = np.nanmedian(abs(steps)), int(np.nanargmin(steps))
        if usual > 0 > steps[worst]:
            size, fall = words.percent(usual), words.percent(-steps[worst])
            yield (
                f"It wanders: half of its changes from one {self.noun} to the next are over "
                f"{size}, and the steepest fall was {fall}, {self.when(worst + 1)}."
            )

    def _bend(self) -> Iterator[str]:
        """Of a rise or fall that mostly came in one half."""
        n = len(self.values)
        size = self.size if self.size > 1 else n // 6
        if n < max(3 * size, _LONG) or not self.has_moved:
            return
        (first, last), start = self.ends(size), (n - size) // 2
        done = (self._mean(slice(start, start + size)) - first) / (last - first)
        if _BENT < abs(done - 0.5) < 1 - _BENT:
            way, half = "rise" if last > first else "fall", "first" if done > 0.5 else "second"
            yield f"Most of that {way} came in the {half} half."

    @property
    def _is_steady(self) -> bool:
        """Whether it goes one way in nearly every year."""
        steps = np.diff(self.values[:: _each_year(self.series)])
        return bool(max(np.sum(steps > 0), np.sum(steps < 0)) > _NEARLY_ALWAYS * max(len(steps), 2))

    def _spurt(self) -> Iterator[str]:
        """Of a level that grows smoothly: the sixth of its span in which it grew far faster."""
        growth, in_a_year = self.growth or 0, round(self.series.schedule.in_a_year or 0)
        years = len(self.values) // (_SPURTS * max(in_a_year, 1))
        values, span = self.series.whole_values[self.known[0] :], years * in_a_year
        if growth <= 0 or span < 1 or years < 3 or self.values.min() <= 0:
            return
        rates = (values[span:] / values[:-span]) ** (1 / years) - 1
        if self._is_steady and np.nanmax(rates, initial=0) > _FAR_FASTER * growth:
            first = int(self.known[0] + np.nanargmax(rates))
            start, end = map(self.series.schedule.name, (first, first + span))
            fastest = words.percent(np.nanmax(rates))
            yield f"In its fastest {years} years, {start} to {end}, it grew {fastest} a year."

    def _path(self, figures: Floats, times: list[str]) -> str:
        first, *rest = (f"{self.said(v)} {when}" for v, when in zip(figures, times, strict=True))
        ways = np.where(np.diff(figures) > 0, "up", "down")
        legs = (f"{way} to {end}" for way, end in zip(ways, rest, strict=True))
        return f"from {first} {words.listing(legs)}"

    def _extremes(self, told: list[float]) -> Iterator[str]:
        """Not one that is hardly beyond a figure that is already ``told``, or is of few rows."""
        values = self.values
        ends = {"highest": int(values.argmax()), "lowest": int(values.argmin())}
        tied = {word: np.flatnonzero(values == values[at]).tolist() for word, at in ends.items()}
        if extremes := [
            f"{word} {' and '.join(map(self.when, tied[word]))} ({self.said(values[at])})"
            for word, at in ends.items()
            if np.all(np.abs(np.subtract(told, values[at])) > _NOTABLE * np.ptp(values))
            if len(tied[word]) <= 1 + (self.noun != "week")
            and 2 * self._weights[at] > self._weights.mean()
        ]:
            measure = self.series.measure
            is_mean = self.series.counts.max() > 1 and not (measure.adds_up or measure.is_share)
            own = f"Its average for a {self.noun}" if is_mean else "It"
            yield f"{own} was {words.listing(extremes)}."

    def _means_by(self, period: Period, fewest: float) -> tuple[Ints, Floats]:
        """The numbers of the longer periods that have so many values, and their means."""
        numbers = period_numbers(self.series.schedule.days[self.known], period)
        numbers, codes, sizes = np.unique(numbers, return_inverse=True, return_counts=True)
        return numbers[sizes >= fewest], (np.bincount(codes, self.values) / sizes)[sizes >= fewest]

    def by_months(self) -> Iterator[str]:
        """Days or weeks that are too few for a yearly season may still plainly swing."""
        schedule = self.series.schedule
        if schedule.steps is not None or (each := (schedule.in_a_year or 0) / 12) < 4:
            return
        months, means = self._means_by("month", 0.6 * each)
        is_plain = 0 < len(months) <= _MOST_MONTHS and means.var() > self.values.var() / 2
        if is_plain and (turns := turns_in(means)):
            told = [0, *turns, -1]
            days = first_days(months[told], "month").tolist()
            path = self._path(means[told], [f"in {spoken_day(d, with_day=False)}" for d in days])
            yield f"Month by month, its average went {path}."

    def _by_years(self) -> Iterator[str]:
        if self.series.schedule.steps is not None:
            return
        years, means = self._means_by("year", 0.92 * (self.series.schedule.in_a_year or 1))
        if len(years) < _FEWEST_YEARS:
            return
        if cycle := cycle_in(means):
            yield f"It rises and falls about every {cycle} years."
        elif turns := turns_in(means):
            told = [0, *turns, -1]
            path = self._path(means[told], [f"in {1970 + year}" for year in years[told]])
            yield f"Its yearly average went {path}."

    @property
    def growth(self) -> float | None:
        """The yearly rate that leads from one end to a far other."""
        size = 1 if self._is_a_price else self.size
        (first, last), in_a_year = self.ends(size), self.series.schedule.in_a_year
        if not in_a_year or min(first, last) <= 0 or self.series.measure.is_share:
            return None
        years = (self.known[-size:].mean() - self.known[:size].mean()) / in_a_year
        if years < 3 or max(first, last) < 2 * min(first, last):
            return None
        return float((last / first) ** (1 / years) - 1)

    @property
    def pace(self) -> str:
        is_fair = self.size == 1 or self._is_a_price or self._is_steady
        if (growth := self.growth) is None or not is_fair:
            return ""
        return f", a {'rise' if growth > 0 else 'fall'} of {words.percent(abs(growth))} a year"
