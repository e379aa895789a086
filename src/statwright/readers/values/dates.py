"""Whether a column of text is dates, and which."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from functools import partial
from itertools import pairwise

import polars as pl

from statwright.core import words
from statwright.core.calendar_names import MONTHS, WEEKDAYS
from statwright.core.errors import StatwrightError
from statwright.core.lazy import lazy_pattern
from statwright.core.spelling import Blank, read_option
from statwright.core.words import words_of
from statwright.readers.options import DateOrder
from statwright.readers.values import calendar, clocks
from statwright.readers.values.cells import Cells
from statwright.readers.values.leftovers import UnreadCells, is_gap
from statwright.readers.values.reading import ColumnRules, Habit, Reading, spread
from statwright.readers.values.types import named_as_code, named_as_date

_ISO = lazy_pattern(r"\d{4}-\d\d-\d\d(?:([T ])\d\d:\d\d:\d\d(?:\.\d+)?(Z?))?")
_DASHED = lazy_pattern(r"\d\d-\d\d-\d\d")
_SEASON = lazy_pattern(r"\d\d(\d\d)[-/](\d\d)")
_ORDERS: dict[DateOrder, str] = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
# The numbers that are taken for a spreadsheet's days run from 1968 to 2064.
_DAY_NUMBERS = (25_000, 60_000)
# Seconds from 1970 to 1973 and to 2100. Programs count them, or their thousandths and finer parts.
_SINCE_1970 = (10**8, 4_102_444_800)
# Milliseconds from 1970 to 1990 and to 2040.
_RECENT = (631e9, 2209e9)
_MOMENT = lazy_pattern(
    r"\b(date|datetime|time|timestamp|ts|dt|when|modified|created|updated|joined|admitted|recorded"
    r"|started|ended|finished|login|seen)\b|\b(at|on)$|^(start|end|arrival|departure)$"
)
_PAST = lazy_pattern(
    r"bi?rth|\b(d ?o ?b|b ?da(te|y)|born|death|died|dod)\b|geb(urt|oren|oorte| ?dat)|naissance"
    r"|na[cs]+imi?ento|nascita"
)
_FUTURE = lazy_pattern(r"expir|expect|matur|retire|\b(due|until)\b")
_CLOSE_YEARS, _DAYS_OF_ANY_MONTH = 10, 28
# 20240315, and the same with its hour, minute and second.
_DIGITS = (8, 10, 12, 14)
_NAMES = {"%m": MONTHS, "%u": WEEKDAYS}
_PARTS = {
    "%m": lazy_pattern(r"\b(month|mon|mo|mm|monat|mois|mes|mês|mese|maand)\b"),
    "%d": lazy_pattern(r"\b(day|dd|tag|jour|d[ií]a|giorno|dag)\b"),
}


def likely(sample: list[str], name: str = "") -> bool:
    """Whether these cells leave it open that their column is dates."""
    telling = [text for text in sample if not is_gap(text)]
    is_date = partial(calendar.is_date, expected=named_as_date(name))
    dated = [text for text in telling if re.search(r"\d\d", text) and is_date(text)]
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
        settled = UnreadCells.of(cells, values, rules).settle(cells, values, "date")
        if settled.values.dtype == pl.String:
            return settled
        reading = settled.after(reading)
    return reading


def from_numbers(values: Cells, rules: ColumnRules) -> Reading | None:
    """Dates as 20240131, a spreadsheet's day numbers, the time since 1970 or, if asked, years."""
    numbers = values.map(lambda part: part.cast(pl.String).cast(pl.Float64, strict=False))
    whole = numbers.cast(pl.Int64, strict=False)
    exact, unordered = whole.map(pl.Series.__eq__, numbers), numbers.map(pl.Series.is_nan)
    if not values.null_count() == numbers.null_count() < len(values) or unordered.any():
        return None

    def between(low: int, high: int) -> bool:
        return all(low <= end <= high for end in numbers.ends())

    if between(*_DAY_NUMBERS):
        days, what = numbers.map(_from_day_numbers), "a spreadsheet's day numbers as dates"
    elif digits := exact.all() and next((n for n in _DIGITS if between(*_digit_span(n))), None):
        days, what = whole.map(partial(_from_digits, digits)), "digits as dates"
    elif exact.all() and between(*_digit_span(6)) and _are_months(whole, rules):
        days, what = whole.map(lambda own: _from_digits(8, own * 100 + 1)), "digits as months"
    elif unit := _unit_since_1970(numbers, rules):
        days, what = numbers.map(partial(_from_1970, unit)), "the time since 1970 as dates"
    elif rules.kind == "date" and exact.all() and between(1000, 2999):
        days, what = (
            whole.map(lambda years: _from_digits(8, years * 10_000 + 101)),
            "years as dates",
        )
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


def _are_months(numbers: Cells, rules: ColumnRules) -> bool:
    """200105 may also be a week, or 5 January 2020 unless others beside it make that unlikely."""
    if "week" in words_of(rules.name):
        return False
    middles = numbers.map(lambda own: own // 100 % 100)
    first, last = middles.ends()
    is_long = len(numbers.distinct()) > _DAYS_OF_ANY_MONTH
    return rules.kind == "date" or first < 1 or last > 12 or is_long


def are_milliseconds(values: Cells, name: str) -> bool:
    """Whether these are dates as pandas writes them in JSON, by their name or as round times."""
    low, high = values.ends()
    if low is None or not 10**11 < max(-low, high) < 1000 * _SINCE_1970[1] or named_as_code(name):
        return False
    if _MOMENT.search(words_of(name)) and _RECENT[0] < low <= high < _RECENT[1]:
        return values.is_whole().all()
    if values.map(partial(_divisible, 10**8)).all():
        return False
    # So many different amounts are hardly all whole days or minutes by chance.
    return any(
        values.map(partial(_divisible, step)).all() and len(values.distinct()) >= fewest
        for step, fewest in ((86_400_000, 2), (60_000, 12))
    )


def _divisible(step: int, numbers: pl.Series) -> pl.Series:
    return numbers % step == 0


def _unit_since_1970(numbers: Cells, rules: ColumnRules) -> int | None:
    """How many of these make a second. Only milliseconds are taken to reach back before 1973."""
    if rules.kind != "date":
        return 1000 if are_milliseconds(numbers, rules.name) else None
    (low, high), (first, last) = numbers.ends(), _SINCE_1970
    if 1000 * first < max(-low, high) < 1000 * last:
        return 1000
    return next((n for n in (1, 10**6, 10**9) if n * first <= low <= high < n * last), None)


def _from_1970(unit: int, numbers: pl.Series) -> pl.Series:
    return (numbers * (10**6 / unit)).round().cast(pl.Int64).cast(pl.Datetime("us"))


def _from_day_numbers(numbers: pl.Series) -> pl.Series:
    seconds = (numbers * 86_400).round().cast(pl.Int64)
    return (seconds * 10**6).cast(pl.Duration("us")) + calendar.DAY_ZERO


def _digit_span(digits: int) -> tuple[int, int]:
    return 18 * 10 ** (digits - 2), 22 * 10 ** (digits - 2)


def _from_digits(digits: int, numbers: pl.Series) -> pl.Series:
    full = (numbers * 10 ** (14 - digits)).cast(pl.String)
    return full.str.to_datetime("%Y%m%d%H%M%S", time_unit="us", strict=False)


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
        days, times = days.map_to_two(calendar.days_and_times)
    counts = days.counts_among(_may_be_day, f"different days in {words.quoted(rules.name)}")
    if rules.kind != "date" and _may_lack_years(counts):
        return Reading(cells)
    order = _order(days, counts, rules)
    if isinstance(order, Reading):
        return Reading(cells).after(order)
    first = _first_year(counts, order, rules.name)
    dated = {text: day for text in counts if (day := calendar.day_of(text, order, first))}
    values = days.map(lambda part: part.replace_strict(dated, default=None, return_dtype=pl.Date))
    reading = Reading(values) if times is None else clocks.at_times(values, times, rules)
    reading.values.kept()
    return replace(
        reading, habits=(*_on_spelling(counts, dated, order, first, rules), *reading.habits)
    )


def _may_lack_years(texts: Counter[str]) -> bool:
    """Whether texts such as Mar-15 may be days. Months have a number that no day has, or run on."""
    short = [text for text in texts if calendar.SHORT_MONTH.fullmatch(text)]
    numbers = {int(text[-2:]) for text in short}
    if not short or not numbers <= {*range(1, 32)}:
        return False
    days = filter(None, (calendar.day_of(text, "dmy") for text in short))
    return len(numbers) >= _DAYS_OF_ANY_MONTH or not _months_spanned(days)


def _months_spanned(days: Iterable[date]) -> int:
    """From the first to the last, if nearly all are a month or a quarter apart. Otherwise 0."""
    months = sorted({12 * day.year + day.month for day in days})
    steps = Counter(later - month for month, later in pairwise(months))
    is_even = len(months) > 3 and max(steps[1], steps[3]) >= 0.8 * steps.total()
    return (months[-1] - months[0]) * is_even if months else 0


def _order_of_months(texts: Iterable[str]) -> DateOrder | None:
    """That which gives one day of each month for over a year. The other has only Januaries."""
    for order in ("dmy", "mdy"):
        days = [day for text in texts if (day := calendar.day_of(text, order))]
        if len({day.day for day in days}) == 1 and _months_spanned(days) > 12:
            return order
    return None


def _first_year(texts: Counter[str], order: DateOrder, name: str) -> int:
    """The first of the hundred years in which the column's two-digit years fall."""
    spoken, this_year = words_of(name), date.today().year
    if _FUTURE.search(spoken):
        return this_year - 40
    if _PAST.search(spoken):
        return this_year - 99
    days = ((text, calendar.day_of(text, order)) for text in texts)
    years = sorted({day.year for text, day in days if day and f"{day.year:04}" not in text})
    if len(years) > 1 and (wrap := years[0] + 100 - years[-1]) <= _CLOSE_YEARS:
        # The years run on through '39 and '40, so they begin after their widest gap.
        gap, start = max((later - year, later) for year, later in pairwise(years))
        if gap > 2 * wrap:
            return start if start <= this_year else start - 100
    past = [year - 100 * (year > this_year) for year in years]
    if past and max(past) - min(past) < years[-1] - years[0]:
        # '35 beside '48 and '61 lies closer to them in the past than in the future.
        return this_year - 99
    return calendar.FIRST_YEAR


def _order_beside(days: Cells, texts: Counter[str], rules: ColumnRules) -> DateOrder | None:
    """The one order with which a column of months, days or weekdays agrees in every row."""
    for name, other in rules.others.items():
        if name == rules.name or not (part := _part_in(name, other)):
            continue
        stated, fitting = other.map(partial(_as_numbered, _NAMES.get(part, {}))), list[DateOrder]()
        for order in ("dmy", "mdy"):
            dated = ((text, calendar.day_of(text, order)) for text in texts)
            own = {text: int(day.strftime(part)) for text, day in dated if day}
            same = days.map(partial(_agree, own), stated)
            fitting += [order] * (same.any() and same.all())
        if len(fitting) == 1:
            return fitting[0]
    return None


def _part_in(name: str, cells: Cells) -> str | None:
    """The part of a date that a column holds, by its cells or by its name."""
    if cells.dtype in (pl.String, pl.Enum) and (sample := spread(cells)):
        for part, names in _NAMES.items():
            if all(words_of(text) in names for text in sample):
                return part
    return next((part for part, named in _PARTS.items() if named.search(words_of(name))), None)


def _as_numbered(names: dict[str, int], cells: pl.Series) -> pl.Series:
    """2, Feb, February 2024 and 2024-02 are the same month."""
    texts = cells.cast(pl.String).str.strip_chars(" .").str.to_lowercase()
    numbers = texts.str.replace(r"^[0-9]{4}[-/m]?([0-9]{2})(-01)?$", "${1}")
    named = texts.str.extract(r"(\pL+)").replace_strict(names, default=None)
    return numbers.cast(pl.Float64, strict=False).fill_null(named.cast(pl.Float64))


def _agree(parts: dict[str, int], days: pl.Series, stated: pl.Series) -> pl.Series:
    return days.replace_strict(parts, default=None, return_dtype=pl.Float64) == stated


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
    elif settled := _order_beside(days, texts, rules) or _order_of_months(texts):
        return settled
    elif all("." in text for text in both) and _are_no_codes(both, rules):
        # Wherever dates are written with points, the day comes before the month.
        return "dmy"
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


def _are_no_codes(texts: list[str], rules: ColumnRules) -> bool:
    """01.02.03 may as well number a chapter, an account or a release."""
    named = rules.kind == "date" or named_as_date(rules.name)
    return named or all(re.search(r"\d{4}", text) for text in texts)


def _on_spelling(
    counts: Counter[str], dated: dict[str, date], order: DateOrder, first: int, rules: ColumnRules
) -> tuple[Habit, ...]:
    """Notes on what was assumed: the order of day and month, and the century."""
    habits = []
    ordered = [
        text for text in dated if dated[text] != calendar.day_of(text, _swapped(order), first)
    ]
    short = [text for text, day in dated.items() if f"{day.year:04}" not in text]
    century = f"two-digit years as {first} to {first + 99}"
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
