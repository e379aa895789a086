"""The calendar's periods, and a date column taken by one of them, as in ``date:month``."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Literal, cast, get_args

import numpy as np
import polars as pl

from statwright.core import words
from statwright.core.calendar_names import MONTH_LABELS, WEEKDAY_LABELS
from statwright.core.errors import StatwrightError, suggest
from statwright.core.spelling import read_option
from statwright.numerics.arrays import Ints
from statwright.table.column import Column
from statwright.table.table import Table
from statwright.table.usage import require_clear_dates

Period = Literal["day", "week", "month", "quarter", "year"]
DatePart = Period | Literal["weekday"]
PERIODS: tuple[Period, ...] = get_args(Period)
DATE_PARTS: tuple[DatePart, ...] = (*PERIODS, "weekday")
MONTHS_IN: dict[Period, int] = {"month": 1, "quarter": 3, "year": 12}
# Days count from Thursday, 1 January 1970, and weeks from the Monday before it.
_SINCE_MONDAY = 3
_MANY_ROWS, _SOME_ROWS = 200_000, 20_000


def period_numbers(days: Ints, period: DatePart) -> Ints:
    """The period of each day, counting from the one in which 1970 began. Monday is weekday 0.

    >>> period_numbers(np.array([-1, 0, 4, 90]), "quarter").tolist()
    [-1, 0, 0, 1]
    """
    if period == "day":
        return days
    if period == "weekday":
        return (days + _SINCE_MONDAY) % 7
    if period == "week":
        return (days + _SINCE_MONDAY) // 7
    return days.astype("M8[D]").astype("M8[M]").astype(np.intp) // MONTHS_IN[period]


def first_days(numbers: Ints, period: Period) -> Ints:
    """The day on which each of these periods begins."""
    if period == "day":
        return numbers
    if period == "week":
        return 7 * numbers - _SINCE_MONDAY
    return (numbers * MONTHS_IN[period]).astype("M8[M]").astype("M8[D]").astype(np.intp)


def period_label(number: int, period: DatePart) -> str:
    """A period as a level. Weeks are ISO's, which run from Monday.

    >>> [period_label(2, period) for period in DATE_PARTS]
    ['1970-01-03', '1970-W03', '1970-03', '1970 Q3', '1972', 'Wednesday']
    """
    if period == "weekday":
        return WEEKDAY_LABELS[number]
    day = date_of(int(first_days(np.array(number), period)))
    if period == "week":
        return "{:04}-W{:02}".format(*day.isocalendar())
    if period == "quarter":
        return f"{day.year:04} Q{number % 4 + 1}"
    return day.isoformat()[: {"day": 10, "month": 7, "year": 4}[period]]


def date_of(day: int) -> date:
    return date.fromisoformat(words.iso_date(day))


def spoken_day(day: int, *, with_day: bool = True) -> str:
    own = date_of(day)
    return f"{own.day} " * with_day + f"{MONTH_LABELS[own.month - 1]} {own.year}"


def spoken_days(first: int, last: int, *, with_day: bool = True) -> str:
    """A stretch of days or months, which says what its ends share only once.

    >>> spoken_days(0, 14), spoken_days(0, 45), spoken_days(0, 45, with_day=False)
    ('1 to 15 January 1970', '1 January to 15 February 1970', 'January to February 1970')
    """
    start, end = (spoken_day(day, with_day=with_day).split() for day in (first, last))
    shared = next((at for at in range(len(end)) if start[at:] == end[at:]), len(end))
    return " ".join([*start[:shared], *["to"] * bool(shared), *end])


def days_of(dates: pl.Series) -> pl.Series:
    """The day of each date or moment, by the clock that the column was written in."""
    return dates.cast(pl.Date).to_physical()


def period_labels(dates: pl.Series, period: DatePart, numbers: Ints) -> pl.Series:
    """Each date's period, as labels whose levels are these ascending periods."""
    levels = [period_label(number, period) for number in numbers.tolist()]
    labels, days = pl.Series(levels, dtype=pl.Enum(levels)), days_of(dates)
    span = _span(days)
    places = np.searchsorted(numbers, period_numbers(span, period)).clip(max=len(levels) - 1)
    of_days, first = labels.gather(places), int(span[0]) if len(span) else 0
    return pl.concat(of_days.gather(chunk - first) for chunk in days.get_chunks())


def periods_among(dates: pl.Series, period: DatePart) -> Ints:
    """The periods in which any of the dates falls, in order."""

    def among(days: pl.Series) -> Ints:
        distinct = days.drop_nulls().unique().to_numpy().astype(np.intp)
        return np.unique(period_numbers(distinct, period))

    if len(days := days_of(dates)) > _MANY_ROWS:
        # As a rule, a few of the rows already show every period from the first to the last.
        some = among(days.gather_every(len(days) // _SOME_ROWS))
        if len(some) == len(np.unique(period_numbers(_span(days), period))):
            return some
    return among(days)


def _span(days: pl.Series) -> Ints:
    """Every day from the first of these to the last."""
    first, last = cast(int | None, days.min()), cast(int, days.max())
    return np.arange(0) if first is None else np.arange(first, last + 1)


def names_a_period(name: str) -> bool:
    """Whether a name has the form of date:month, whatever columns there are."""
    return name.lower().endswith(tuple(f":{part}" for part in DATE_PARTS))


def split_name(table: Table, name: str) -> tuple[str, DatePart] | None:
    """The date column and the period that a name asks for, unless a real column has that name."""
    dated, colon, part = name.rpartition(":")
    real = name in table.columns and table.columns[name].period_of is None
    if real or not colon or dated not in table.columns:
        return None
    is_date, period = table.column(dated).type == "date", part.strip().lower()
    if is_date and period not in DATE_PARTS:
        hint = suggest(period, DATE_PARTS, "periods")
        raise StatwrightError(f"A date cannot be taken by {words.quoted(part)}. {hint}")
    if period in DATE_PARTS and not is_date:
        require_clear_dates(table, [dated])
        as_date = read_option("types", {dated: "date"})
        raise StatwrightError(
            f"Cannot take {words.quoted(dated)} by {period}: it is {table.column(dated).kind}, "
            f"and a date is needed. If it holds dates, give {as_date}."
        )
    return (dated, cast(DatePart, period)) if is_date else None


def with_periods(table: Table, names: Iterable[str | None]) -> Table:
    """The table with a column for each of these names that takes a date by a period."""
    for name in names:
        if name is not None and name not in table.columns and (asked := split_name(table, name)):
            table = _with_period(table, name, *asked)
    return table


def _with_period(table: Table, name: str, dated: str, period: DatePart) -> Table:
    found = table.pieces([dated]).map(lambda piece: periods_among(piece.series(dated), period))
    numbers = found.reduce(np.union1d, "Finding the periods")
    levels = tuple(period_label(number, period) for number in numbers.tolist())
    # The week goes round, so no weekday is higher than another.
    kind: Literal["category", "ordinal"] = "category" if period == "weekday" else "ordinal"
    column = Column(name, kind, levels, declared=True, period_of=dated)
    findings = tuple(
        replace(finding, columns=(*finding.columns, name)) if dated in finding.columns else finding
        for finding in table.findings
    )
    labelled = table.derive(column, dated, partial(period_labels, period=period, numbers=numbers))
    return replace(labelled, findings=findings)


def without_periods(table: Table) -> Table:
    """The table with only the columns that are its own."""
    own = {name: column for name, column in table.columns.items() if column.period_of is None}
    return replace(table, columns=own)
