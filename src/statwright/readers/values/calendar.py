"""How one date, or one time of day, is written."""

import re
from datetime import date, datetime

import polars as pl

from statwright.core.calendar_names import MONTHS
from statwright.core.lazy import lazy_pattern
from statwright.readers.options import DateOrder

# Two-digit years belong to the hundred years from this one, unless their column tells otherwise.
FIRST_YEAR = 1940
# Spreadsheets count days from this one.
DAY_ZERO = datetime(1899, 12, 30)
TIME = r"(?:T|,?\s+(?:at\s+)?|:)[0-9]{1,2}(?::[0-9]{2}|\s?[AaPp]\.?[Mm]).*$"
# Unix, Java and Twitter put the year after the time.
_YEAR_LAST = r"^(\D+ [0-9]{1,2})( [0-9]{1,2}:[0-9:]+(?: \S+)?)( [0-9]{4})$"
# 3:41:10, 2 days 03:41:10, PT3H41M10S or 3h 41m 10s. Polars reads this pattern too.
DURATION = lazy_pattern(
    r"(?P<sign>[-+−])?(?:(?:(?P<days>[0-9]+) ?(?:days?,?|d) \+?)?(?P<first>[0-9]{1,6})"
    r":(?P<second>[0-5][0-9](?:[.,][0-9]+)?)(?::(?P<third>[0-5][0-9](?:[.,][0-9]+)?))?"
    r"|P?(?:(?P<d>[0-9]+) ?(?:D|d|days?),? ?)?T?(?:(?P<h>[0-9]+) ?(?:H|h|hrs?|hours?),? ?)?"
    r"(?:(?P<m>[0-9]+) ?(?:M|m|mins?|minutes?),? ?)?"
    r"(?:(?P<s>[0-9]+(?:\.[0-9]+)?) ?(?:S|s|secs?|seconds?))?)"
)
_COMPOUND = lazy_pattern(r":|^-?P.*T[0-9]|[0-9] ?[a-z]+,? ?[0-9]")
_HOURS_AHEAD = {
    -10: "hst", -9: "akst hdt", -8: "pst akdt", -7: "mst pdt", -6: "cst mdt", -5: "est cdt cot pet",
    -4: "edt ast clt vet bot", -3.5: "nst", -3: "adt brt art clst uyt", -2.5: "ndt",
    -2: "brst", 0: "z utc gmt wet", 1: "cet mez met bst west wat",
    2: "cest mesz mest eet sast cat", 3: "eest msk eat trt idt", 3.5: "irst", 4: "gst", 5: "pkt",
    5.5: "ist", 5.75: "npt", 7: "ict wib", 8: "awst hkt sgt myt pht wita", 9: "jst kst wit",
    9.5: "acst", 10: "aest chst", 10.5: "acdt", 11: "aedt", 12: "nzst fjt", 13: "nzdt",
}  # fmt: skip
_ZONES = {name: int(60 * hours) for hours, names in _HOURS_AHEAD.items() for name in names.split()}
# Alone, each of these may also be a zone in Asia.
_SHARED_ZONES = ("cst", "ist", "bst", "ast")
# These have summer time, and so no one offset.
PLACES = {"et": "New_York", "ct": "Chicago", "mt": "Denver", "pt": "Los_Angeles"}
_OFFSET = lazy_pattern(r"(?:utc|gmt)?\s*([-+])(\d\d?):?(\d\d)?")

_WEEKDAY = lazy_pattern(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+")
_YEAR, _SMALL, _NAME = r"(?P<y>[0-9]{4}|[0-9]{2})", r"[0-9]{1,2}", r"(?P<name>[^\W\d_]{3,10})\.?"
_DAY = rf"(?P<d>{_SMALL})(?:st|nd|rd|th|er|\.)?"
# A spreadsheet shows a month as Jan-95, which by itself could also be a day of January.
SHORT_MONTH = lazy_pattern(rf"{_NAME}[- ]'?(?P<y>[0-9]{{2}})")
_FORMS = [
    lazy_pattern(form)
    for form in (
        rf"(?P<y>[0-9]{{4}})(?P<s>[-/.]) ?(?P<m>{_SMALL})(?P=s) ?(?P<d>{_SMALL})\.?",
        rf"(?P<y>[0-9]{{4}})年(?P<m>{_SMALL})月(?:(?P<d>{_SMALL})日)?",
        rf"{_DAY}(?:[-/ ]| de | of )?{_NAME}(?:[-/ ]|, | de )?{_YEAR}",
        rf"{_NAME}[-/ ]{_DAY}(?:[-/ ]|, ?){_YEAR}",
        rf"(?P<y>[0-9]{{4}})[-/ ]{_NAME}(?:[-/ ]{_DAY})?",
        rf"{_NAME}(?:[-/ ]|, )(?P<y>[0-9]{{4}})",
        SHORT_MONTH.pattern,
        r"(?P<y>(?:19|20)[0-9]{2})[-/m](?P<m>[0-9]{2})",
        rf"(?P<m>{_SMALL})/(?P<y>(?:19|20)[0-9]{{2}})",
    )
]
_DIGITS = lazy_pattern(
    rf"({_SMALL})([-/.])({_SMALL})\2([0-9]{{4}}|[0-9]{{2}})"
    rf"|({_SMALL})(\.) ?({_SMALL})\. ?([0-9]{{4}})"
)
# 1.2.10 is likelier a version, since a date has two digits in each part or four in its year.
_VERSION = lazy_pattern(r"([0-9]\.[0-9]{1,2}|[0-9]{2}\.[0-9])\.[0-9]{2}")
_CLOCK = lazy_pattern(
    r"(?:t|,?\s+(?:at\s+)?|:)(\d+)(?::([0-5]\d)(?::([0-5]\d)(?:[.,](\d+))?)?)?\s?(?:([ap])\.?m\.?)?"
    rf"\s*(?:uhr|({_OFFSET.pattern})(?: [a-z]+| ?[(\[].*)?|({'|'.join([*_ZONES, *PLACES])}))?"
)
_TIME = lazy_pattern(TIME)


def day_of(text: str, order: DateOrder, first_year: int = FIRST_YEAR) -> date | None:
    """The date, where ``order`` says how to take three bare numbers."""
    text = _WEEKDAY.sub("", " ".join(text.lower().split()))
    if match := _DIGITS.fullmatch(text):
        first, _, second, third = filter(None, match.groups())
        parts = dict(zip(order, (first, second, third), strict=True))
        return _date(parts["y"], int(parts["m"]), parts["d"], first_year)
    for form in _FORMS:
        if match := form.fullmatch(text):
            parts = match.groupdict()
            month = MONTHS.get(parts["name"], 0) if "name" in parts else int(parts["m"])
            return _date(parts["y"], month, parts.get("d") or "1", first_year)
    return None


def _date(year: str, month: int, day: str, first_year: int) -> date | None:
    full = int(year) if len(year) == 4 else first_year + (int(year) - first_year) % 100
    try:
        return date(full, month, int(day))
    except ValueError:
        return None


def clock_of(text: str) -> tuple[int, str | None] | None:
    """Microseconds since midnight, and the zone if the text gives one."""
    if not (match := _CLOCK.fullmatch(text.lower())):
        return None
    hours, minutes, seconds, fraction, half, offset, *_, zone = match.groups()
    hour = int(hours)
    if hour > (12 if half else 24):
        return None
    if half:
        hour = hour % 12 + 12 * (half == "p")
    whole = 3600 * hour + 60 * int(minutes or 0) + int(seconds or 0)
    return whole * 10**6 + int((fraction or "").ljust(6, "0")[:6]), offset or zone


def offset_of(zone: str) -> int | None:
    """The minutes by which a zone that ``clock_of`` found is ahead of UTC, if that is fixed."""
    if match := _OFFSET.fullmatch(zone):
        return int(f"{match[1]}1") * (60 * int(match[2]) + int(match[3] or 0))
    return _ZONES.get(zone)


def is_certain(zone: str) -> bool:
    return zone not in _SHARED_ZONES


def days_and_times(cells: pl.Series) -> tuple[pl.Series, pl.Series]:
    cells = cells.str.replace(_YEAR_LAST, "$1$3$2")
    days = cells.str.replace(TIME, "")
    return days, cells.str.slice(days.str.len_chars())


def is_date(text: str, *, expected: bool = False) -> bool:
    """Whether a cell is a date in some order, with or without a time."""
    day = _TIME.sub("", re.sub(_YEAR_LAST, r"\1\3\2", text))
    if not expected and _VERSION.fullmatch(text):
        return False
    return len(day) < 40 and any(day_of(day, order) for order in ("dmy", "mdy", "ymd"))


def is_duration(text: str) -> bool:
    """One number with one unit, such as 5m, is left to the rules for numbers."""
    return bool(_COMPOUND.search(text) and DURATION.fullmatch(text))
