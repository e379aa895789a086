"""The axis along which a table's rows form a series, however its columns write the time."""

import re
from collections.abc import Callable, Sequence
from datetime import date
from math import isclose, nan
from typing import Literal

import numpy as np
import polars as pl

from statwright.core import words
from statwright.core.calendar_names import MONTHS
from statwright.core.frozen import frozen
from statwright.engine.series import to_array
from statwright.numerics.arrays import Floats, Ints
from statwright.table.column import Column
from statwright.table.periods import Period, first_days, period_numbers
from statwright.table.table import Table

TimePart = Literal[
    "number", "date", "month of date", "year", "quarter", "month", "week", "day", "hour"
]
Scale = Literal["days", "months", "plain"]
# A table of months and days may lack the year. Any will do that has no 29 February.
_COMMON_YEAR = 2001
_PERIODS: dict[Scale, dict[str, tuple[float, int]]] = {
    "days": {"minute": (1 / 1440, 60), "hour": (1 / 24, 24), "day": (1, 7), "week": (7, 52)},
    "months": {"month": (1, 12), "quarter": (3, 4), "year": (12, 1)},
    "plain": {},
}
_YEAR = r"(?P<year>[12]\d{3})"
_ANY_YEAR = r"(?P<year>[12]\d{3}|\d\d)"
_LAST_CENTURY = 40
TIME_OF_DAY = re.compile(r"([01]?\d|2[0-4]):([0-5]\d)(?::([0-5]\d))? ?([ap]m)?", re.IGNORECASE)
_WRITTEN = {
    "day": (rf"{_YEAR}-(?P<own>\d\d-\d\d)",),
    "quarter": (
        rf"(?:fy ?)?{_YEAR}[\W_]*(?:q|t|qtr ?)(?P<own>[1-4])",
        rf"(?:q|t|qtr ?)(?P<own>[1-4])[\W_]*(?:fy ?)?{_ANY_YEAR}",
        rf"(?P<own>[1-4])q\W*{_ANY_YEAR}",
        rf"{_YEAR}:0?(?P<own>[1-4])",
    ),
    "half": (rf"{_YEAR}\W*[hs](?P<own>[12])", rf"[hs](?P<own>[12])\W*{_YEAR}"),
    "week": (rf"{_YEAR}\W*w(?P<own>\d\d?)",),
    "month": (
        rf"{_YEAR}\W*(?:m(?=\d))?(?P<own>\d\d?|[^\W\d]+)",
        rf"(?P<own>\d\d?|[^\W\d]+)\W+{_YEAR}",
    ),
    "year": (rf"(?:fy ?)?{_YEAR}(?P<own>[-/–]\d\d(?:\d\d)?)?",),
}


@frozen
class Clock:
    """Reads a moment from each row's ``columns``, which hold these ``parts`` of it."""

    columns: tuple[str, ...]
    parts: tuple[TimePart, ...]

    @property
    def scale(self) -> Scale:
        if self.parts in (("number",), ("hour",)):
            return "plain"
        return "days" if {"date", "week", "day"} & {*self.parts} else "months"

    @property
    def name(self) -> str:
        return words.listing(self.columns)

    def read(self, cells: Sequence[pl.Series]) -> Floats:
        """Days since 1970, months since then, or plain numbers. A row that lacks a part has NaN."""
        held = {part: _numbers(own, part) for part, own in zip(self.parts, cells, strict=True)}
        hours = held.get("hour", 0) / 24
        if self.scale == "plain":
            return held[self.parts[0]]
        if "date" in held:
            return held["date"] + hours
        if "month of date" in held:
            return _converted(held["month of date"], period_numbers)
        years = in_full(held["year"]) if "year" in held else _COMMON_YEAR
        months = 12 * (years - 1970)
        months = months + held.get("month", 1) - 1 + 3 * (held.get("quarter", 1) - 1)
        if self.scale == "months":
            return np.asarray(months, np.float64)
        days = _converted(np.asarray(months, np.float64), first_days)
        if "week" in held:
            # The first week is the one that holds 4 January, and 5 January 1970 was a Monday.
            return days + 3 - (days - 1) % 7 + 7 * (held["week"] - 1)
        return days + held["day"] - 1 + hours

    def said(self, moment: float) -> str:
        """A moment as people write it."""
        if self.scale == "plain":
            return words.number(moment, 8).replace(",", "")
        if self.scale == "days":
            day = words.iso_date(moment, with_time=bool(moment % 1))
            return day[5:] if "month" in self.parts and "year" not in self.parts else day
        year, month = divmod(round(moment), 12)
        if "quarter" in self.parts:
            return f"{year + 1970} Q{month // 3 + 1}"
        return (
            f"{year + 1970}-{month + 1:02}"
            if month or self.parts != ("year",)
            else f"{year + 1970}"
        )


@frozen
class TimeAxis:
    """Rows lie ``step`` apart on the clock's scale, counting from any one moment, the ``origin``.

    The axis is ``even`` if all rows are a whole number of steps apart, though periods may be
    absent. The columns ``within`` tell several series apart. Without them, rows share a period only
    if the user named the axis.
    """

    clock: Clock
    step: float = 1.0
    origin: float = 0.0
    even: bool = True
    within: tuple[str, ...] = ()

    @property
    def columns(self) -> tuple[str, ...]:
        return self.clock.columns

    @property
    def period(self) -> str:
        """The word for one step, such as "month"."""
        known = _PERIODS[self.clock.scale].items()
        return next(
            (n for n, (size, _) in known if isclose(size, self.step, rel_tol=1e-3)), "period"
        )

    @property
    def season(self) -> int:
        """How many steps make the usual cycle: 12 months, 7 days or 24 hours. Otherwise 1."""
        return _PERIODS[self.clock.scale].get(self.period, (0, 1))[1] if self.even else 1

    def with_periods(self, table: Table, name: str) -> Table:
        """The table with a column that counts each row's steps, in whole numbers if it is even."""

        def steps(piece: Table) -> pl.Series:
            moments = self.clock.read([piece.series(column) for column in self.columns])
            counted = (moments - self.origin) / self.step
            return pl.Series(counted.round() if self.even else counted, nan_to_null=True)

        return table.with_column(Column(name, "number"), table.pieces(self.columns).map(steps))


def are_short_years(values: Floats) -> bool:
    """Whether years lack their century. Low numbers alone may count the years of a study.

    >>> [are_short_years(np.array(own)) for own in ([63, 92], [98, 99, 0, 1], [1, 2, 3])]
    [True, True, False]
    """
    early, late = values[values < _LAST_CENTURY - 10], values[values >= _LAST_CENTURY + 10]
    wraps = len(early) and len(late) and (early.min(), late.max()) == (0, 99)
    is_apart = len(early) + len(late) == len(values) and not (values % 1).any()
    return bool(is_apart and len(late) and late.max() < 100 and (wraps or not len(early)))


def in_full(years: Floats) -> Floats:
    return years + np.select([years < _LAST_CENTURY, years < 100], [2000, 1900])


def written_part(labels: Sequence[str]) -> TimePart | None:
    """What labels are if each is a whole time, as "2020 Q1", "2020-W05" and "1990/91" are.

    >>> written_part(["2020 Q4", "2021 Q1"]), written_part(["2011/12", "2012/13"])
    ('month of date', 'month of date')
    """
    form = _form(labels)
    return None if form is None else "date" if form in ("day", "week") else "month of date"


def are_years(labels: Sequence[str]) -> bool:
    """Whether each label is a year or a run of years, and so names no month.

    >>> are_years(["1960-64", "1965-69"]), are_years(["2011-11", "2011-12"])
    (True, False)
    """
    return _form(labels) == "year"


def _form(labels: Sequence[str]) -> str | None:
    fits = (form for form in _WRITTEN if all(_first_day(text, form) is not None for text in labels))
    return next(fits, None) if labels else None


def _first_day(text: str, form: str) -> int | None:
    matches = (re.fullmatch(pattern, text.strip().lower()) for pattern in _WRITTEN[form])
    if not (found := next(filter(None, matches), None)):
        return None
    year, own = int(found["year"]), found["own"] or ""
    year += 0 if year > 99 else 1900 if year >= _LAST_CENTURY else 2000
    number = int(own) if own.isdecimal() else MONTHS.get(own, 0)
    try:
        if form == "day":
            day = date.fromisoformat(found[0])
        elif form == "week":
            day = date.fromisocalendar(year, number, 1)
        else:
            months = {"half": 6 * number - 5, "quarter": 3 * number - 2, "month": number, "year": 1}
            day = date(year, months[form], 1)
    except ValueError:
        return None
    return (day - date(1970, 1, 1)).days


def number_in(label: str, part: TimePart) -> float:
    """The one number in a label such as "Week 3" or "Q2", a month's by its name, or an hour.

    >>> number_in("Q2", "quarter"), number_in("May", "month"), number_in("1:30 PM", "hour")
    (2.0, 5, 13.5)
    """
    if part == "hour" and (clock := TIME_OF_DAY.fullmatch(label.strip())):
        hour, half = int(clock[1]), (clock[4] or "").lower()
        hour = hour % 12 + 12 * (half == "pm") if half else hour
        return hour + int(clock[2]) / 60 + int(clock[3] or 0) / 3600
    if part == "month" and label.strip().lower() in MONTHS:
        return MONTHS[label.strip().lower()]
    found = re.findall(r"(?:^-)?\d+(?:\.\d+)?", label)
    return float(found[0]) if len(found) == 1 else nan


def _numbers(cells: pl.Series, part: TimePart) -> Floats:
    if cells.dtype not in (pl.String, pl.Enum):
        return to_array(cells).astype(np.float64)
    texts = cells.cast(pl.String)
    levels = cells.dtype.categories if isinstance(cells.dtype, pl.Enum) else texts.unique()
    labels = levels.drop_nulls().to_list()
    if "date" in part:
        form = _form(labels) or "month"
        numbers: list[float | None] = [_first_day(label, form) for label in labels]
    else:
        numbers = [number_in(label, part) for label in labels]
        if part == "number" and np.isnan(np.array(numbers)).any():
            numbers = list(range(len(labels)))
    read = texts.replace_strict(labels, pl.Series(numbers, dtype=pl.Float64), default=None)
    return read.cast(pl.Float64).to_numpy()


def _converted(moments: Floats, convert: Callable[[Ints, Period], Ints]) -> Floats:
    """Between days and months, by way of whole numbers, which have no NaN."""
    known = ~np.isnan(moments)
    whole = np.floor(np.where(known, moments, 0).clip(-1e7, 1e7)).astype(np.intp)
    return np.where(known, convert(whole, "month"), nan)
