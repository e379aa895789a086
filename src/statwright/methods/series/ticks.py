"""A column of times as people keep them, turned into whole ticks: days since 1970, or steps."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import field
from functools import partial
from typing import NoReturn

import numpy as np
import polars as pl

from statwright.core import words
from statwright.core.calendar_names import MONTHS
from statwright.core.errors import StatwrightError, suggest
from statwright.core.frozen import frozen
from statwright.core.level_order import known_ranks
from statwright.core.spelling import Blank, option, read_option
from statwright.methods.series.totals import whole_ticks
from statwright.methods.structure.axes import clocks_in, find_axis, part_named
from statwright.methods.structure.glimpse import Glimpse
from statwright.methods.structure.names import time_part
from statwright.numerics.arrays import Floats, Ints
from statwright.table.column import Column
from statwright.table.periods import (
    PERIODS,
    Period,
    first_days,
    period_numbers,
    split_name,
    spoken_day,
    without_periods,
)
from statwright.table.table import Table
from statwright.table.time_axis import Clock, are_short_years, in_full, written_part
from statwright.table.usage import require_clear_dates

_OWN_YEAR = re.compile(r"(?i)fy ?[0-9]{4}|(fy ?)?[0-9]{4}[-/–][0-9]{2,4}")
_NUMBERED = re.compile(r"(\D*)([0-9]{1,9})(.*)")
_MONTH_AND_TWO_DIGITS = re.compile(r"(?i)([^\W\d_]+)\.?[-/'’ ]+([0-9]{2})")
_FIRST_YEAR, _LAST_YEAR, _CENTURY_FROM = 1500, 2200, 1940
_MOST_TIMES = 200_000


@frozen
class StepScale:
    """Times off the calendar: step 0 is at ``origin``, and a ``cycle`` of them may make a year.

    Steps that came as labels have ``names``. A further one is a ``prefix`` and its number, if the
    labels have numbers. Years of two digits ``wrap`` from 99 to 0.
    """

    origin: float = 0
    size: float = 1
    cycle: int | None = None
    names: Mapping[int, str] = field(default_factory=dict)
    prefix: str | None = None
    wrap: bool = False

    def place(self, step: int) -> float:
        place = float(f"{self.origin + step * self.size:.12g}")
        return place % 100 if self.wrap else place

    def label(self, step: int) -> str:
        if step in self.names:
            return self.names[step]
        if self.names and self.prefix is None:
            return f"{self.names[max(self.names)]} + {step - max(self.names)}"
        return (self.prefix or "") + words.as_written(float(f"{self.place(step):.8g}"))


@frozen
class Ticks:
    """``table`` has each row's tick in the column ``name``, made from the ``given`` columns.

    Without ``steps`` the ticks are days. ``period`` is the one that the time was named by, and
    ``in_years`` says that it was given as a year's number.
    """

    table: Table
    name: str
    given: tuple[str, ...]
    steps: StepScale | None = None
    period: Period | None = None
    in_years: bool = False

    @property
    def has_clock(self) -> bool:
        return self.table.column(self.name).has_time


def ticks_of(table: Table, time: str | None, apart: Sequence[str] = ()) -> Ticks:
    """Of dates, years whole or decimal, labels such as 2020 Q1, or any evenly spaced numbers.

    A year, a month or the like that is part of a finer time names the period of that time, which
    then tells whether the last period is finished. The columns ``apart`` are not the time.
    """
    time = time or _evident_time(without_periods(table), apart)
    if asked := split_name(table, time):
        dated, part = asked
        if part == "weekday":
            raise StatwrightError(f"Weekdays go round, so {time} is no time axis. Give {dated}.")
        return Ticks(table, dated, (dated,), period=part)
    if table.column(time).type == "date":
        return Ticks(table, time, (time,))
    require_clear_dates(table, [time])
    if finer := _within_a_finer_time(table, time):
        return finer
    distinct = _distinct(table, time)
    if not len(distinct):
        _refuse(time, "it has no values")
    numbers = distinct.cast(pl.Float64, strict=False)
    if numbers.has_nulls():
        (ticks, steps), in_years = _of_labels(table, time, distinct.to_list()), False
    else:
        ticks, steps, in_years = _of_numbers(time, numbers.to_numpy())
    column = Column(table.free_name(time), "number")
    ticked = table.derive(column, time, partial(_looked_up, distinct, ticks))
    return Ticks(ticked, column.name, (time,), steps, in_years=in_years)


def _evident_time(table: Table, apart: Sequence[str]) -> str:
    """The only date column, the table's time axis, or the only other way to read a time."""
    found = [name for name in table.names("date") if name not in apart]
    if len(found) != 1:
        table.require_every_column()
        glimpse = Glimpse.of(table, ())
        clocks = [clock for clock in clocks_in(glimpse) if {*clock.columns}.isdisjoint(apart)]
        axis = table.structure.time or ((own := find_axis(glimpse)) and own.axis)
        if axis and {*axis.columns}.isdisjoint(apart):
            clocks = [axis.clock]
        elif not found and clocks and clocks[0].parts != ("number",):
            clocks = [c for c in clocks if c is clocks[0] or c.parts == clocks[0].parts]
        elif found:
            clocks = [clock for clock in clocks if clock.parts == ("date",)]
        found = [_without_hours(clock).columns[-1] for clock in clocks]
    if len(found) == 1:
        return found[0]
    require_clear_dates(table, table.names())
    offer = f": {words.listing(map(words.quoted, found), last='or')}" if found else ""
    lack = "has several columns of times" if found else "has no column of dates"
    raise StatwrightError(
        f"{words.opening(table.name)} {lack}. Name the one to go by with "
        f"{option('time', Blank('COLUMN'))}{offer}."
    )


def _without_hours(clock: Clock) -> Clock:
    return Clock(clock.columns[:-1], clock.parts[:-1]) if "hour" in clock.parts[1:] else clock


def _within_a_finer_time(table: Table, time: str) -> Ticks | None:
    """A column of years beside one of dates, or one of the columns among which a date is split."""
    if (period := part_named(table.column(time))) not in PERIODS:
        return None
    glimpse = Glimpse.of(without_periods(table), [time])
    for clock in map(_without_hours, clocks_in(glimpse)):
        if clock.parts == ("date",) and period == "year" and table.column(time).type == "number":
            days, years = glimpse.cells(clock.columns[0]), glimpse.cells(time)
            is_date = table.column(clock.columns[0]).type == "date" and not np.isnan(days).any()
            if is_date and (period_numbers(whole_ticks(days), "year") + 1970 == years).all():
                return Ticks(table, clock.columns[0], (time,), period="year", in_years=True)
        if clock.parts == ("month", "day") and time == clock.columns[-1]:
            return _without_a_year(table, clock)
        # The first week of a year may begin in the year before.
        is_split = clock.parts[:-1] and "year" in clock.parts and time in clock.columns
        if is_split and ("week" not in clock.parts or period == "week"):
            column = Column(table.free_name(time), "number")
            days_read = table.pieces(clock.columns).map(partial(_days_by, clock))
            given = tuple(dict.fromkeys((time, *clock.columns)))
            own = None if time == clock.columns[-1] else period
            ticked = table.with_column(column, days_read)
            return Ticks(ticked, column.name, given, period=own, in_years=period == "year")
    return None


def _without_a_year(table: Table, clock: Clock) -> Ticks:
    """Months and days alone have no weekdays, and so count as steps."""
    first = int(clock.read([pl.Series([1]), pl.Series([1])])[0])
    names = {day: spoken_day(day).rpartition(" ")[0] for day in range(first, first + 365)}
    column = Column(table.free_name(clock.name), "number")
    ticked = table.with_column(column, table.pieces(clock.columns).map(partial(_days_by, clock)))
    return Ticks(ticked, column.name, clock.columns[::-1], StepScale(-first + 1, names=names))


def _days_by(clock: Clock, piece: Table) -> pl.Series:
    moments = clock.read([piece.series(name) for name in clock.columns])
    if clock.scale == "months":
        months = whole_ticks(np.nan_to_num(moments))
        moments = np.where(np.isnan(moments), np.nan, first_days(months, "month"))
    return pl.Series(moments, nan_to_null=True)


def _refuse(time: str, reason: str, hint: str = "") -> NoReturn:
    hint = hint or f"If it holds dates, give {read_option('types', {time: 'date'})}."
    raise StatwrightError(f"Cannot take {words.quoted(time)} as the time: {reason}. {hint}")


def _plain(values: pl.Series) -> pl.Series:
    return values.cast(pl.String) if values.dtype == pl.Enum else values


def _distinct(table: Table, name: str) -> pl.Series:
    distinct = _plain(table.distinct_values(name))
    if len(distinct) > _MOST_TIMES:
        _refuse(name, f"it is no date, and has over {_MOST_TIMES:,} different values")
    return (distinct.filter(distinct.is_finite()) if distinct.dtype.is_float() else distinct).sort()


def _looked_up(distinct: pl.Series, ticks: Ints, values: pl.Series) -> pl.Series:
    return _plain(values).replace_strict(distinct, ticks, default=None, return_dtype=pl.Int64)


def _of_numbers(time: str, values: Floats) -> tuple[Ints, StepScale | None, bool]:
    are_short = time_part(time) == "year" and are_short_years(values)
    values = in_full(values) - 1900 if are_short else values
    low, high, are_whole = values.min(), values.max(), bool((values % 1 == 0).all())
    named = time_part(time) == "year" and low >= 1000 and high < 9999
    if named or (low >= _FIRST_YEAR and high <= _LAST_YEAR):
        return (*_of_years(values), are_whole)
    if are_whole and (days := days_of_digits(values.astype(np.int64))) is not None:
        return days, None, False
    gaps = np.diff(np.unique(values))
    whole = are_whole and high - low < 2**53
    size = float(np.gcd.reduce(gaps.astype(np.int64)) if whole else gaps.min(initial=np.inf))
    steps = (values - low) / (size or 1)
    if np.abs(steps - steps.round()).max() > 0.1 or steps.max() > 50 * len(values):
        _refuse(time, "its numbers are not evenly spaced")
    size = size if len(gaps) else 1
    scale = StepScale(low, size, 1 if are_short and size == 1 else None, wrap=are_short)
    return steps.round().astype(np.intp), scale, False


def _of_years(values: Floats) -> tuple[Ints, StepScale | None]:
    """1949.083 is February, and so is 1949.125, the middle of that month."""
    gaps = np.diff(np.unique(values))
    usual = float(np.median(gaps)) if len(gaps) else 1
    tenths = np.round(values % 1 * 10, 6)
    if len(values) > 4 and set(tenths) == {1, 2, 3, 4}:
        # 2020.1 to 2020.4 are the quarters, as econometricians write them.
        values, usual = values // 1 + (tenths - 1) / 4, 0.25
    if usual > 0.07:
        months = np.floor(12 * (values - 1970) + 0.1).astype(np.intp)
        if len(np.unique(months)) == len(gaps) + 1:
            return first_days(months, "month"), None
    if gaps.max() < 1.5 * gaps.min():
        size = float(gaps.mean())
        steps = np.round((values - values.min()) / size).astype(np.intp)
        return steps, StepScale(values.min(), size, round(1 / size))
    years = (values // 1).astype(np.intp) - 1970
    starts, ends = first_days(years, "year"), first_days(years + 1, "year")
    return starts + (values % 1 * (ends - starts) + 0.1).astype(np.intp), None


def days_of_digits(numbers: Ints) -> Ints | None:
    """202403 and 20240315."""
    full = numbers * 100 + 1 if numbers.max() < 10**6 else numbers
    dates = pl.Series(full).cast(pl.String).str.to_date("%Y%m%d", strict=False)
    if full.min() < 1900_00_00 or full.max() > _LAST_YEAR * 10**4 or dates.has_nulls():
        return None
    return dates.to_physical().to_numpy().astype(np.intp)


def days_of_labels(labels: list[str]) -> Ints | None:
    """The first day of each, if all are periods such as 2020 Q1."""
    if (part := written_part(labels)) is None:
        return None
    moments = whole_ticks(Clock(("",), (part,)).read([pl.Series(labels)]))
    return moments if part == "date" else first_days(moments, "month")


def _of_labels(table: Table, time: str, labels: list[str]) -> tuple[Ints, StepScale | None]:
    days = days_of_labels(_with_centuries(labels))
    # FY2020 and 2019/20 are not the calendar's years, and keep their names.
    are_years = days is not None and all(map(_OWN_YEAR.fullmatch, labels)) and _in_january(days)
    if days is not None and not are_years:
        return days, None
    odd = [label for label in labels if not written_part([label])]
    if 0 < 2 * len(odd) < len(labels):
        _refuse(
            time,
            f"{words.quoted(odd[0])} is not a period like the others",
            f"To leave such rows out, give {read_option('na', odd[:1])}.",
        )
    matches = [match for label in labels if (match := _NUMBERED.fullmatch(label))]
    numbers = [int(match[2]) for match in matches]
    if len(set(numbers)) == len(labels) and len({match[1] for match in matches}) == 1:
        size = int(np.gcd.reduce(np.array(numbers) - min(numbers))) or 1
        steps = (np.array(numbers) - min(numbers)) // size
        names = dict(zip(steps.tolist(), labels, strict=True))
        return steps, StepScale(
            min(numbers), size, 1 if are_years and size == 1 else None, names, matches[0][1]
        )
    column = table.column(time)
    ordered = [level for level in column.levels if level in set(labels)]
    if not ordered or not (column.type == "ordinal" or len(known_ranks(ordered)) == len(labels)):
        hint = suggest("", table.names("date"), "date columns") if table.names("date") else ""
        _refuse(time, f"values such as {words.quoted(labels[0])} have no order in time", hint)
    return np.array(list(map(ordered.index, labels))), StepScale(names=dict(enumerate(ordered)))


def _in_january(days: Ints) -> bool:
    return not (period_numbers(days, "month") % 12).any()


def _with_centuries(labels: list[str]) -> list[str]:
    """Mar-24 is a month, as spreadsheets write them, unless each month has many such numbers.

    >>> _with_centuries(["Dec-99", "Jan-00"]), _with_centuries(["Mar 10", "Mar 11", "Mar 12"])
    (['Dec 1999', 'Jan 2000'], ['Mar 10', 'Mar 11', 'Mar 12'])
    """
    found = [match for label in labels if (match := _MONTH_AND_TWO_DIGITS.fullmatch(label))]
    names, numbers = ({match[at].lower() for match in found} for at in (1, 2))
    are_months = names <= MONTHS.keys() and (len(names) == 12 or len(names) >= len(numbers))
    are_days = len(numbers) >= 28 and max(numbers) <= "31"
    if len(found) < len(labels) or not are_months or are_days:
        return labels
    return [f"{m[1]} {_CENTURY_FROM + (int(m[2]) - _CENTURY_FROM) % 100}" for m in found]
