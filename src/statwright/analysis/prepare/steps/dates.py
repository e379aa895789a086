"""Steps that make numbers and periods from dates."""

from collections.abc import Sequence
from dataclasses import KW_ONLY
from datetime import date
from typing import Annotated, Any, Literal, cast

import polars as pl

from statwright.analysis.prepare import cells
from statwright.analysis.prepare.clocks import in_utc
from statwright.analysis.prepare.sheet import Sheet
from statwright.analysis.prepare.step import EachColumn, Step, require
from statwright.core.errors import StatwrightError
from statwright.core.extras import require_extra
from statwright.core.findings import Finding
from statwright.core.options import ColumnName
from statwright.table import periods

Part = Literal[
    "year", "quarter", "month", "week", "day", "weekday", "day_of_year", "weekend",
    "hour", "minute", "second",
]  # fmt: skip
Span = Literal["milliseconds", "seconds", "minutes", "hours", "days", "weeks"]
_SECONDS = {"milliseconds": 1e-3, "seconds": 1, "minutes": 60, "hours": 3600, "days": 86_400}
_MICROSECONDS = {span: 1e6 * size for span, size in (_SECONDS | {"weeks": 604_800}).items()}
_TRUNCATED = {"day": "1d", "week": "1w", "month": "1mo", "quarter": "1q", "year": "1y"}


def _spans(microseconds: pl.Series, unit: Span) -> pl.Series:
    return cells.whole_if_exact(cells.from_floats(microseconds.to_numpy() / _MICROSECONDS[unit]))


class DateParts(EachColumn[None]):
    """Add NAME_year and so on. Weeks are ISO's, and weekdays run from 1 on Monday."""

    types = ("date",)
    _: KW_ONLY
    parts: Sequence[Part] = ("year", "month", "day", "weekday")

    def change(self, sheet: Sheet, name: str, learned: None) -> Sheet:
        dates = sheet.dates(name)
        return sheet.add(((f"{name}_{part}", _part(dates, part)) for part in self.parts), name)


def _part(dates: pl.Series, part: Part) -> pl.Series:
    if part == "weekend":
        return cells.indicator(dates.dt.weekday() > 5)
    dates = dates.cast(pl.Datetime("us")) if part in ("hour", "minute", "second") else dates
    return getattr(dates.dt, "ordinal_day" if part == "day_of_year" else part)().cast(pl.Int64)


class Period(EachColumn[None]):
    """Add NAME_month or the like: a label such as 2024-03, or with ``start`` its first day."""

    types = ("date",)
    _: KW_ONLY
    every: periods.DatePart = "month"
    start: bool = False

    def check(self) -> None:
        require(not self.start or self.every != "weekday", "a weekday has no start.")

    def change(self, sheet: Sheet, name: str, learned: None) -> Sheet:
        dates = sheet.dates(name)
        if self.start and self.every != "weekday":
            values = dates.cast(pl.Date).dt.truncate(_TRUNCATED[self.every])
        else:
            values = _labels(dates, self.every)
        return sheet.add([(f"{name}_{self.every}", values)], after=name)


def _labels(dates: pl.Series, part: periods.DatePart) -> pl.Series:
    return periods.period_labels(dates, part, periods.periods_among(dates, part))


def with_named_periods(names: Sequence[str], sheet: Sheet) -> Sheet:
    """With a column for each name such as date:month."""
    parts = (name.rpartition(":") for name in names)
    values = (
        _labels(sheet.dates(dated), cast(periods.DatePart, part.lower()))
        for dated, _, part in parts
    )
    return sheet.add(zip(names, values, strict=True))


def without_named_periods(names: Sequence[str], sheet: Sheet) -> Sheet:
    """Such a column stays only where it has taken the place of its date, as a group's key does."""
    return sheet.without(n for n in names if {n, n.rpartition(":")[0]} <= sheet.columns.keys())


class Epoch(EachColumn[None]):
    """Add NAME_epoch, the time since 1970 began in UTC. A time with no zone is taken as UTC."""

    types = ("date",)
    _: KW_ONLY
    unit: Span = "seconds"

    def change(self, sheet: Sheet, name: str, learned: None) -> Sheet:
        since = _spans(in_utc(sheet, name).dt.epoch("us"), self.unit)
        return sheet.add([(f"{name}_epoch", since)], after=name)


class DateDifference(Step[None]):
    """Add the time from ``start`` to ``end``, each a column or an ISO date.

    Months and years count those completed on the calendar, as an age does.
    """

    name: str
    _: KW_ONLY
    start: Annotated[str, ColumnName("date")]
    end: Annotated[str, ColumnName("date")]
    unit: Span | Literal["months", "years"] = "days"

    def apply(self, sheet: Sheet, learned: None) -> Sheet:
        start, end = (self._moments(sheet, one) for one in (self.start, self.end))
        if self.unit == "months" or self.unit == "years":
            months = _whole_months(start, end).zip_with(end >= start, -_whole_months(end, start))
            spans = months.sign() * (months.abs() // (12 if self.unit == "years" else 1))
        else:
            spans = _spans((end - start).dt.total_microseconds(), self.unit)
        backwards = (end < start).fill_null(False).to_numpy()
        message = f"{self.end} is before {self.start}."
        return sheet.add([(self.name, spans)]).noting(
            Finding("backwards", "note", message), backwards
        )

    def _moments(self, sheet: Sheet, given: str) -> pl.Series:
        fixed = cells.parsed_dates(pl.Series([given])).cast(pl.Datetime("us"))
        if given not in sheet.columns and not fixed.has_nulls():
            return fixed.new_from_index(0, len(sheet))
        ends = [sheet.columns.get(one) for one in (self.start, self.end)]
        if all(column and column.unit and column.has_time for column in ends):
            return in_utc(sheet, given)
        return sheet.dates(given).cast(pl.Datetime("us"))


def _whole_months(start: pl.Series, end: pl.Series) -> pl.Series:
    months = 12 * (end.dt.year() - start.dt.year()) + end.dt.month() - start.dt.month()
    into_start, into_end = (moments - moments.dt.truncate("1mo") for moments in (start, end))
    return months.cast(pl.Int64) - (into_end < into_start).cast(pl.Int64)


class Holiday(EachColumn[None]):
    """Add NAME_holiday, which is 1 on a public holiday of ``country``, and on any of ``dates``."""

    types = ("date",)
    _: KW_ONLY
    country: str | None = None
    subdivision: str | None = None
    dates: Sequence[str] = ()

    def check(self) -> None:
        require(bool(self.country or self.dates), "it needs country or dates.")
        require(bool(self.country or not self.subdivision), "subdivision goes with country.")
        require(not self._own.has_nulls(), "dates takes dates such as 2024-12-25.")
        if self.country:
            self._calendar([])

    @property
    def _own(self) -> pl.Series:
        return cells.parsed_dates(pl.Series(self.dates, dtype=pl.String)).cast(pl.Date)

    def _calendar(self, years: list[int]) -> Any:
        require_extra("holidays", "a country's calendar")
        from holidays import country_holidays

        try:
            return country_holidays(str(self.country).upper(), self.subdivision, years)
        except NotImplementedError as error:
            hint = 'Give ISO codes, such as country = "US" and subdivision = "CA".'
            raise StatwrightError(f"there is no such calendar ({error}). {hint}") from error

    def change(self, sheet: Sheet, name: str, learned: None) -> Sheet:
        days, listed = sheet.dates(name).cast(pl.Date), list[date](self._own)
        if self.country:
            years = days.dt.year()
            calendar = self._calendar(years.drop_nulls().unique().to_list())
            first, last = calendar.start_year, calendar.end_year
            unknown = (~years.is_between(first, last)).fill_null(False).to_numpy()
            sheet.refuse(name, unknown, f"and the calendar runs from {first} to {last}.")
            listed.extend(calendar)
        flags = days.is_in(pl.Series(listed, dtype=pl.Date).implode())
        return sheet.add([(f"{name}_holiday", cells.indicator(flags))], after=name)
