"""Whether a column of text is dates, and which."""

import re
from datetime import date, datetime

import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.readers.options import DateOrder
from statwright.readers.values import calendar
from statwright.readers.values.leftovers import Leftovers, is_gap
from statwright.readers.values.reading import Habit, Reading, Rules, blanked, flag

_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:([T ])\d\d:\d\d:\d\d(?:\.\d+)?(Z?))?")
_SEASON = re.compile(r"\d\d(\d\d)[-/](\d\d)")
_ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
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


def read_dates(cells: pl.Series, sample: list[str], rules: Rules) -> Reading:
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


def from_numbers(values: pl.Series, rules: Rules) -> Reading | None:
    """Dates that are written as 20240131, as a spreadsheet's day numbers or, if asked, as years."""
    numbers = values.cast(pl.String).cast(pl.Float64, strict=False)
    if not values.null_count() == numbers.null_count() < len(values):
        return None
    whole = numbers.cast(pl.Int64, strict=False)
    if numbers.is_between(*_DAY_NUMBERS).all():
        seconds = (numbers * 86_400).round().cast(pl.Int64)
        days = (seconds * 10**6).cast(pl.Duration("us")) + _DAY_ZERO
        what = "a spreadsheet's day numbers as dates"
    elif not (whole == numbers).all():
        return None
    elif numbers.is_between(18000101, 21991231).all():
        days, what = whole.cast(pl.String).str.to_date("%Y%m%d", strict=False), "digits as dates"
    elif rules.kind == "date" and numbers.is_between(1000, 2999).all():
        days, what = (whole * 10_000 + 101).cast(pl.String).str.to_date("%Y%m%d"), "years as dates"
    else:
        return None
    if days.null_count() > values.null_count():
        return None
    example = f"{values.drop_nulls()[0]} is {days.drop_nulls().cast(pl.Date)[0]}"
    count = len(days) - days.null_count()
    habit = Habit("date_format", what, "--type NAME=number keeps them.", rules.name, count, example)
    return Reading(days, habits=(habit,))


def without_open_end(reading: Reading, rules: Rules) -> Reading:
    """The dates without the last day of 9999, which databases write for "not yet"."""
    days = reading.values.cast(pl.Date)
    kept = rules.as_written or str(_OPEN_END) in rules.not_na
    # No date before the year 1 or after 9999 can be shown.
    within = days.is_between(date.min, _OPEN_END, closed="both" if kept else "left")
    if within.all():
        return reading
    at = (~within).arg_true()
    message = (
        f"{rules.name} has {_OPEN_END}, or a date beyond the calendar, in "
        f"{words.counted(len(at), 'row')}. Read as missing; --not-na {_OPEN_END} keeps that day."
    )
    finding = rules.finding("missing_code", "caution", message, at)
    return Reading(blanked(reading.values, at), findings=(finding,)).after(reading)


def _iso(cells: pl.Series, sample: list[str]) -> Reading | None:
    """The usual case, in one pass: every date has the same ISO form."""
    if not (match := next(filter(None, map(_ISO.fullmatch, sample)), None)):
        return None
    if match[1]:
        form = f"%Y-%m-%d{match[1]}%H:%M:%S%.f{match[2]}"
        values = cells.str.to_datetime(form, time_unit="us", strict=False, cache=False)
    else:
        values = cells.str.to_date("%Y-%m-%d", strict=False, cache=False)
    # Polars would take the 01 of 01-02-03 for a year.
    if values.null_count() == len(values) or (values.cast(pl.Date) < date(100, 1, 1)).any():
        return None
    unread = values.null_count() > cells.null_count()
    if unread and cells.filter(values.is_null()).str.contains("[0-9]").any():
        return None
    return Reading(values, "UTC" if match[2] else None)


def _spelled(cells: pl.Series, rules: Rules) -> Reading:
    """Days and times are read apart, since even a long column has few of each."""
    days, times = cells.str.strip_chars(), None
    if days.str.contains(calendar.TIME).any():
        days, whole = days.str.replace(calendar.TIME, ""), days
        times = whole.str.slice(days.str.len_chars())
    texts = days.drop_nulls().unique(maintain_order=True).to_list()
    order = _order(days, texts, rules)
    if isinstance(order, Reading):
        return Reading(cells).after(order)
    dated = {text: day for text in texts if (day := calendar.day_of(text, order))}
    values = days.replace_strict(dated, default=None, return_dtype=pl.Date)
    reading = Reading(values) if times is None else _at_times(values, times)
    return reading.after(_on_spelling(days, dated, order, rules))


def _order(days: pl.Series, texts: list[str], rules: Rules) -> DateOrder | Reading:
    """The order that the column's dates need, or a finding if they do not settle it."""
    pairs = {text: (calendar.day_of(text, "dmy"), calendar.day_of(text, "mdy")) for text in texts}
    only: dict[DateOrder, list[str]] = {
        "dmy": [text for text, (dmy, mdy) in pairs.items() if dmy and not mdy],
        "mdy": [text for text, (dmy, mdy) in pairs.items() if mdy and not dmy],
    }

    def placed(text: str) -> str:
        return f"{words.quoted(text)} in row {(days == text).arg_true()[0] + 1:,}"

    if given := rules.options.dates:
        for text, pair in pairs.items():
            if any(pair) and not calendar.day_of(text, given):
                raise StatwrightError(
                    f"{rules.name} has {placed(text)}, which cannot be {_ORDERS[given]} as "
                    f"--dates {given} says. Mend the file, or give "
                    f"{flag('--type', f'{rules.name}=text')}."
                )
        return given
    both = [text for text, (dmy, mdy) in pairs.items() if dmy and mdy and dmy != mdy]
    if not both and not (only["dmy"] and only["mdy"]):
        unread = [text for text, pair in pairs.items() if not any(pair)]
        if 2 * sum(bool(calendar.day_of(text, "ymd")) for text in unread) > len(texts):
            return "ymd"
    dashed = [text for text in texts if re.fullmatch(r"\d\d-\d\d-\d\d", text)]
    if dashed and only["dmy"] and all(calendar.day_of(text, "ymd") for text in dashed):
        both = dashed
        message = (
            f"{rules.name} stays text: {words.quoted(dashed[0])} may begin with the day or the "
            "year. Give --dates dmy for day first, or --dates ymd for year first."
        )
    elif only["dmy"] and only["mdy"]:
        both += only["dmy"] + only["mdy"]
        message = (
            f"{rules.name} stays text: {placed(only['dmy'][0])} has the day first, and "
            f"{placed(only['mdy'][0])} the month. No --dates fits both, so mend the file."
        )
    elif only["dmy"] or only["mdy"] or not both:
        return "mdy" if only["mdy"] else "dmy"
    else:
        message = (
            f"{rules.name} stays text: {words.quoted(both[0])} may be "
            f"{' or '.join(map(str, pairs[both[0]]))}, and no other row settles it. "
            "Give --dates dmy for day first, or --dates mdy for month first."
        )
    if rules.kind == "date":
        raise StatwrightError(message.replace("stays text", "cannot be read as dates", 1))
    at = days.is_in(both).arg_true()
    return Reading(days, findings=(rules.finding("ambiguous_dates", "caution", message, at),))


def _on_spelling(
    days: pl.Series, dated: dict[str, date], order: DateOrder, rules: Rules
) -> Reading:
    """Notes on what was assumed: the order of day and month, and the century."""
    habits = []
    ordered = [text for text in dated if dated[text] != calendar.day_of(text, _swapped(order))]
    short = [text for text, day in dated.items() if f"{day.year:04}" not in text]
    century = f"two-digit years as {1900 + calendar.PIVOT} to {1999 + calendar.PIVOT}"
    for texts, what, remedy in (
        ([] if rules.options.dates else ordered, f"dates {_ORDERS[order]}", "--dates sets that."),
        (short, century, "For others, save the file with four digits."),
    ):
        if texts:
            count = int(days.is_in(texts).sum())
            example = f"{words.quoted(texts[0])} is {dated[texts[0]]}"
            habits.append(Habit("date_format", what, remedy, rules.name, count, example))
    return Reading(days, habits=tuple(habits))


def _swapped(order: DateOrder) -> DateOrder:
    return "mdy" if order == "dmy" else "dmy"


def _at_times(days: pl.Series, times: pl.Series) -> Reading:
    """One time zone is kept as the unit. Several are brought to UTC."""
    texts = times.drop_nulls().unique().to_list()
    clocks = {text: clock for text in texts if (clock := calendar.clock_of(text))}
    zones = {ahead for _, ahead in clocks.values() if ahead is not None}
    several = len(zones) > 1
    since = {text: us - several * (ahead or 0) * 60 * 10**6 for text, (us, ahead) in clocks.items()}
    elapsed = times.replace_strict({"": 0, **since}, default=None, return_dtype=pl.Int64)
    values = days.cast(pl.Datetime("us")) + elapsed.cast(pl.Duration("us"))
    if not zones:
        return Reading(values)
    ahead = 0 if several else zones.pop()
    offset = f"{'-' if ahead < 0 else '+'}{abs(ahead) // 60:02}:{abs(ahead) % 60:02}"
    return Reading(values, f"UTC{offset}" if ahead else "UTC")
