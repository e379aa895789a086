"""How one date, or one time of day, is written."""

import re
from datetime import date

from statwright.readers.options import DateOrder

# Two-digit years from this one up belong to the 1900s.
PIVOT = 40
TIME = r"(?:T|,?\s+(?:at\s+)?|:)[0-9]{1,2}(?::[0-9]{2}|\s?[AaPp]\.?[Mm]).*$"

# English, German, French, Spanish, Italian, Portuguese and Dutch.
_MONTH_NAMES = (
    "january januar jänner janvier enero gennaio janeiro januari",
    "february februar février febrero febbraio fevereiro februari",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
)
_MONTHS = {
    name[:length]: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, len(name))
    if name[:length] != "jui"
}
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+")
_YEAR, _SMALL, _NAME = r"(?P<y>[0-9]{4}|[0-9]{2})", r"[0-9]{1,2}", r"(?P<name>[^\W\d_]{3,10})\.?"
_DAY = rf"(?P<d>{_SMALL})(?:st|nd|rd|th|er|\.)?"
_FORMS = [
    re.compile(form)
    for form in (
        rf"(?P<y>[0-9]{{4}})(?P<s>[-/.]) ?(?P<m>{_SMALL})(?P=s) ?(?P<d>{_SMALL})\.?",
        rf"(?P<y>[0-9]{{4}})年(?P<m>{_SMALL})月(?:(?P<d>{_SMALL})日)?",
        rf"{_DAY}(?:[-/ ]| de | of )?{_NAME}(?:[-/ ]|, | de )?{_YEAR}",
        rf"{_NAME}[-/ ]{_DAY}(?:[-/ ]|, ?){_YEAR}",
        rf"(?P<y>[0-9]{{4}})[-/ ]{_NAME}(?:[-/ ]{_DAY})?",
        rf"{_NAME}(?:[-/ ]|, )(?P<y>[0-9]{{4}})",
        r"(?P<y>(?:19|20)[0-9]{2})[-/m](?P<m>[0-9]{2})",
        rf"(?P<m>{_SMALL})/(?P<y>(?:19|20)[0-9]{{2}})",
    )
]
# With points, 1.2.10 is a version, and a date has two digits in each part or four in its year.
_DIGITS = re.compile(
    rf"({_SMALL})([-/])({_SMALL})\2([0-9]{{4}}|[0-9]{{2}})"
    rf"|({_SMALL})(\.) ?({_SMALL})\. ?([0-9]{{4}})"
    r"|([0-9]{2})(\.)([0-9]{2})\.([0-9]{2})"
)
_CLOCK = re.compile(
    r"(?:t|,?\s+(?:at\s+)?|:)(\d+)(?::([0-5]\d)(?::([0-5]\d)(?:[.,](\d+))?)?)?\s?(?:([ap])\.?m\.?)?"
    r"\s*(z|utc|gmt)?\s*(?:([-+])(\d\d?):?(\d\d)?)?"
)
_TIME = re.compile(TIME)


def day_of(text: str, order: DateOrder) -> date | None:
    """The date, where ``order`` says how to take three bare numbers."""
    text = _WEEKDAY.sub("", " ".join(text.lower().split()))
    if match := _DIGITS.fullmatch(text):
        first, _, second, third = filter(None, match.groups())
        parts = dict(zip(order, (first, second, third), strict=True))
        return _date(parts["y"], int(parts["m"]), parts["d"])
    for form in _FORMS:
        if match := form.fullmatch(text):
            parts = match.groupdict()
            month = _MONTHS.get(parts["name"], 0) if "name" in parts else int(parts["m"])
            return _date(parts["y"], month, parts.get("d") or "1")
    return None


def _date(year: str, month: int, day: str) -> date | None:
    century = 0 if len(year) == 4 else 1900 if int(year) >= PIVOT else 2000
    try:
        return date(century + int(year), month, int(day))
    except ValueError:
        return None


def clock_of(text: str) -> tuple[int, int | None] | None:
    """Microseconds since midnight, and the minutes ahead of UTC if the text gives them."""
    if not (match := _CLOCK.fullmatch(text.lower())):
        return None
    hours, minutes, seconds, fraction, half, utc, sign, zone_hours, zone_minutes = match.groups()
    hour = int(hours)
    if hour > (12 if half else 24):
        return None
    if half:
        hour = hour % 12 + 12 * (half == "p")
    whole = 3600 * hour + 60 * int(minutes or 0) + int(seconds or 0)
    ahead = int(f"{sign}1") * (60 * int(zone_hours) + int(zone_minutes or 0)) if sign else None
    microseconds = whole * 10**6 + int((fraction or "").ljust(6, "0")[:6])
    return microseconds, 0 if utc and ahead is None else ahead


def is_date(text: str) -> bool:
    """Whether a cell is a date in some order, with or without a time."""
    day = _TIME.sub("", text)
    return len(day) < 40 and any(day_of(day, order) for order in ("dmy", "mdy", "ymd"))
