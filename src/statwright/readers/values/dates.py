"""Whether a column of text is dates, and which."""

import re
from collections import Counter
from dataclasses import replace
from datetime import date, datetime, timedelta
from functools import partial

import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.spelling import Blank, read_option
from statwright.readers.options import DateOrder
from statwright.readers.values import calendar, clocks
from statwright.readers.values.cells import Cells
from statwright.readers.values.leftovers import Leftovers, is_gap
from statwright.readers.values.reading import ColumnRules, Habit, Reading

_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:([T ])\d\d:\d\d:\d\d(?:\.\d+)?(Z?))?")
_DASHED = re.compile(r"\d\d-\d\d-\d\d")
_SEASON = re.compile(r"\d\d(\d\d)[-/](\d\d)")
_ORDERS: dict[DateOrder, str] = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
# Spreadsheets count days from this one. The numbers taken for such days run from 1968 to 2064.
_DAY_ZERO = datetime(1899, 12, 30)
_DAY_NUMBERS = (25_000, 60_000)
_OPEN_END = date(9999, 12, 31)


def likely(sample: list[str]) -> bool:
    """Whether these cells leave it open that their column is dates."""
    telling = [text for text in sample if not is_gap(text)]
    dated = [text for text in telling if re.search(r"\d\d", text) and calendar.is_date(text)]
    # 2010-11 and 2011-12 are seasons or school years.
    seasons = [m for t in dated if (m := _SEASON.fullmatch(t)) and int(m[2]) == int(m[1]) + 1]
    return 2 * len(dated) >= len(telling) and not len(seasons) == len(dated) > 0


def read_dates(cells: Cells, sample: list[str], rules: ColumnRules) -> Reading:
    """The column as dates, or its cells with the reason why not."""
    reading = _iso(cells, sample) or _spelled(cells, rules)
    values = reading.values
    if values.dtype == pl.String:
        return reading
    if values.null_count() == len(values) and rules.kind != "date":
        return Reading(cells)
    if values.null_count() > cells.null_count():
        settled = Leftovers.of(cells, values, rules).settle(cells, values, "date")
        if settled.values.dtype == pl.String:
            return settled
        reading = settled.after(reading)
    return reading


def from_numbers(values: Cells, rules: ColumnRules) -> Reading | None:
    """Dates that are written as 20240131, as a spreadsheet's day numbers or, if asked, as years."""
    numbers = values.map(lambda part: part.cast(pl.String).cast(pl.Float64, strict=False))
    whole = numbers.cast(pl.Int64, strict=False)
    exact, unordered = whole.map(pl.Series.__eq__, numbers), numbers.map(pl.Series.is_nan)
    if not values.null_count() == numbers.null_count() < len(values) or unordered.any():
        return None

    def between(low: int, high: int) -> bool:
        return all(low <= end <= high for end in numbers.ends())

    if between(*_DAY_NUMBERS):
        days, what = numbers.map(_from_day_numbers), "a spreadsheet's day numbers as dates"
    elif not exact.all():
        return None
    elif between(18000101, 21991231):
        days, what = whole.map(_from_digits), "digits as dates"
    elif rules.kind == "date" and between(1000, 2999):
        days, what = whole.map(lambda years: _from_digits(years * 10_000 + 101)), "years as dates"
    else:
        return None
    given = (values if values.dtype.is_numeric() else values.cast(pl.String)).present()
    read = days.present().map(lambda part: part.head(1).cast(pl.Date).cast(pl.String))
    if days.null_count() > values.null_count():
        return None
    example, count = f"{given.first()} is {read.first()}", days.n_present
    remedy = f"{read_option('types', {Blank('NAME'): 'number'})} keeps them."
    habit = Habit("date_format", what, remedy, rules.name, count, example)
    return Reading(days, habits=(habit,))


def _from_day_numbers(numbers: pl.Series) -> pl.Series:
    seconds = (numbers * 86_400).round().cast(pl.Int64)
    return (seconds * 10**6).cast(pl.Duration("us")) + _DAY_ZERO


def _from_digits(numbers: pl.Series) -> pl.Series:
    return numbers.cast(pl.String).str.to_date("%Y%m%d", strict=False)


def without_open_end(reading: Reading, rules: ColumnRules) -> Reading:
    """The dates without the last day of 9999, which databases write for "not yet"."""
    kept = rules.as_written or str(_OPEN_END) in rules.not_na
    # No date before the year 1 or after 9999 can be shown.
    last = _OPEN_END if kept else _OPEN_END - timedelta(1)
    at = reading.values.map(lambda part: ~part.cast(pl.Date).is_between(date.min, last)).where()
    if not len(at):
        return reading
    message = (
        f"{rules.name} has {_OPEN_END}, or a date beyond the calendar, in "
        f"{words.counted(len(at), 'row')}. Read as missing; {read_option('not_na', [_OPEN_END])} "
        "keeps that day."
    )
    finding = rules.finding("missing_code", "caution", message, at)
    return Reading(reading.values.blanked(at), findings=(finding,)).after(reading)


def _iso(cells: Cells, sample: list[str]) -> Reading | None:
    """The usual case, in one pass: every date has the same ISO form."""
    if not (match := next(filter(None, map(_ISO.fullmatch, sample)), None)):
        return None
    form = match[1] and f"%Y-%m-%d{match[1]}%H:%M:%S%.f{match[2]}"
    values = cells.map(partial(_parsed, form)).kept()
    # Polars would take the 01 of 01-02-03 for a year.
    ancient = values.map(lambda part: part.cast(pl.Date) < date(100, 1, 1))
    digits = cells.filter(values.map(pl.Series.is_null)).contains("[0-9]")
    if values.null_count() == len(values) or ancient.any():
        return None
    if values.null_count() > cells.null_count() and digits.any():
        return None
    return Reading(values, "UTC" if match[2] else None)


def _parsed(form_with_time: str | None, cells: pl.Series) -> pl.Series:
    if form_with_time:
        return cells.str.to_datetime(form_with_time, time_unit="us", strict=False, cache=False)
    return cells.str.to_date("%Y-%m-%d", strict=False, cache=False)


def _spelled(cells: Cells, rules: ColumnRules) -> Reading:
    """Days and times are read apart, since even a long column has few of each."""
    days, times = cells.map(lambda part: part.str.strip_chars()), None
    if days.contains(calendar.TIME).any():
        days, times = days.map_to_two(_days_and_times)
    counts = days.counts_among(_may_be_day, f"different days in {words.quoted(rules.name)}")
    order = _order(days, counts, rules)
    if isinstance(order, Reading):
        return Reading(cells).after(order)
    dated = {text: day for text in counts if (day := calendar.day_of(text, order))}
    values = days.map(lambda part: part.replace_strict(dated, default=None, return_dtype=pl.Date))
    reading = Reading(values) if times is None else clocks.at_times(values, times)
    reading.values.kept()
    return replace(reading, habits=_on_spelling(counts, dated, order, rules))


def _days_and_times(cells: pl.Series) -> tuple[pl.Series, pl.Series]:
    days = cells.str.replace(calendar.TIME, "")
    return days, cells.str.slice(days.str.len_chars())


def _may_be_day(text: str) -> bool:
    return bool(_DASHED.fullmatch(text)) or any(calendar.day_of(text, o) for o in _ORDERS)


def _order(days: Cells, texts: Counter[str], rules: ColumnRules) -> DateOrder | Reading:
    """The order that the column's dates need, or a finding if they do not settle it."""
    pairs = {text: (calendar.day_of(text, "dmy"), calendar.day_of(text, "mdy")) for text in texts}
    only: dict[DateOrder, list[str]] = {
        "dmy": [text for text, (dmy, mdy) in pairs.items() if dmy and not mdy],
        "mdy": [text for text, (dmy, mdy) in pairs.items() if mdy and not dmy],
    }

    def placed(text: str) -> str:
        return f"{words.quoted(text)} in row {days.is_in([text]).where().rows()[0]:,}"

    if given := rules.options.dates:
        for text, pair in pairs.items():
            if any(pair) and not calendar.day_of(text, given):
                raise StatwrightError(
                    f"{rules.name} has {placed(text)}, which cannot be {_ORDERS[given]} as "
                    f"{read_option('dates', given)} says. Mend the file, or give "
                    f"{read_option('types', {rules.name: 'text'})}."
                )
        return given
    both = [text for text, (dmy, mdy) in pairs.items() if dmy and mdy and dmy != mdy]
    if not both and not (only["dmy"] and only["mdy"]):
        unread = [text for text, pair in pairs.items() if not any(pair)]
        year_first = sum(bool(calendar.day_of(text, "ymd")) for text in unread)
        if 2 * year_first > len(texts) and 2 * year_first > len(days.distinct()):
            return "ymd"
    dashed = [text for text in texts if _DASHED.fullmatch(text)]
    if dashed and only["dmy"] and all(calendar.day_of(text, "ymd") for text in dashed):
        both = dashed
        message = (
            f"{rules.name} stays text: {words.quoted(dashed[0])} may begin with the day or the "
            f"year. Give {read_option('dates', 'dmy')} for day first, or "
            f"{read_option('dates', 'ymd')} for year first."
        )
    elif only["dmy"] and only["mdy"]:
        both += only["dmy"] + only["mdy"]
        message = (
            f"{rules.name} stays text: {placed(only['dmy'][0])} has the day first, and "
            f"{placed(only['mdy'][0])} the month. No {read_option('dates')} fits both, so mend "
            "the file."
        )
    elif only["dmy"] or only["mdy"] or not both:
        return "mdy" if only["mdy"] else "dmy"
    else:
        message = (
            f"{rules.name} stays text: {words.quoted(both[0])} may be "
            f"{' or '.join(map(str, pairs[both[0]]))}, and no other row settles it. "
            f"Give {read_option('dates', 'dmy')} for day first, or {read_option('dates', 'mdy')} "
            "for month first."
        )
    if rules.kind == "date":
        raise StatwrightError(message.replace("stays text", "cannot be read as dates", 1))
    at = days.is_in(both).where()
    return Reading(days, findings=(rules.finding("ambiguous_dates", "caution", message, at),))


def _on_spelling(
    counts: Counter[str], dated: dict[str, date], order: DateOrder, rules: ColumnRules
) -> tuple[Habit, ...]:
    """Notes on what was assumed: the order of day and month, and the century."""
    habits = []
    ordered = [text for text in dated if dated[text] != calendar.day_of(text, _swapped(order))]
    short = [text for text, day in dated.items() if f"{day.year:04}" not in text]
    century = f"two-digit years as {1900 + calendar.PIVOT} to {1999 + calendar.PIVOT}"
    for texts, what, remedy in (
        (
            [] if rules.options.dates else ordered,
            f"dates {_ORDERS[order]}",
            f"{read_option('dates')} sets that.",
        ),
        (short, century, "For others, save the file with four digits."),
    ):
        if texts:
            count = sum(counts[text] for text in texts)
            example = f"{words.quoted(texts[0])} is {dated[texts[0]]}"
            habits.append(Habit("date_format", what, remedy, rules.name, count, example))
    return tuple(habits)


def _swapped(order: DateOrder) -> DateOrder:
    return "mdy" if order == "dmy" else "dmy"
