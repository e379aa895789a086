"""Numbers and lists as they read in a sentence or a printed table."""

import math
import re
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from functools import lru_cache

UNDEFINED = "–"
_EPOCH = datetime(1970, 1, 1)
_FIRST_DAY = (datetime.min - _EPOCH).days
_LAST_MOMENT = (datetime.max - _EPOCH).days + 1 - 1e-8


def number(value: float | None, digits: int = 4, *, spread: float | None = None) -> str:
    """Round to significant digits, but never round away part of the whole number.

    With ``spread`` (an SD or an interval's width), keep enough decimals to show differences
    of that size.

    >>> number(4201.754), number(0.31554, 2), number(10000000.2, spread=0.1)
    ('4,202', '0.32', '10,000,000.2')
    """
    if value is None or math.isnan(value):
        return UNDEFINED
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    if value == 0:
        return "0"
    decimals = decimals_for(value, digits)
    if spread and math.isfinite(spread):
        decimals = min(max(decimals, 1 - _exponent(spread)), 14 - _exponent(value))
    if not 1e-5 <= abs(value) < 1e15:
        return f"{value:.{decimals + _exponent(value) + 1}g}"
    text = f"{value:,.{max(decimals, 0)}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def spoken(value: float, spread: float | None = None) -> str:
    """To three digits, with a word for a billion or a trillion.

    >>> spoken(20_268_678_556_665), spoken(1234.5), spoken(1e9 + 2, spread=5)
    ('20.3 trillion', '1,234', '1,000,000,002')
    """
    size, word = (1e12, "trillion") if abs(value) >= 1e12 else (1e9, "billion")
    if 1e9 <= abs(value) < 1e15 and (spread or size) >= size / 100:
        return f"{number(value / size, 3, spread=spread and spread / size)} {word}"
    return number(value, 3, spread=spread)


def decimals_for(value: float, digits: int) -> int:
    """How many decimals show that many digits of a value that is not 0. It may be negative."""
    return digits - 1 - _exponent(value)


def _exponent(value: float) -> int:
    return math.floor(math.log10(abs(value)))


def fixed(value: float | None, decimals: int = 2) -> str:
    """A number with a set count of decimals, as for r or a test statistic."""
    if value is None or not math.isfinite(value) or abs(value) >= 1e15:
        return number(value)
    return f"{value:z,.{decimals}f}"


def ungrouped(value: float | None, decimals: int = 2) -> str:
    """The same with no commas, as for a year."""
    return fixed(value, decimals).replace(",", "")


def correlation(r: float | None) -> str:
    """A correlation, with the digits to show that it is not quite perfect.

    >>> correlation(0.8712), correlation(-0.9981), correlation(1.0)
    ('0.87', '-0.998', '1.00')
    """
    if r is None or not 0.995 <= abs(r) < 1 - 1e-12:
        return fixed(r)
    return fixed(math.copysign(min(abs(r), 0.999), r), 3)


def as_written(value: float) -> str:
    """A data value with all of its digits.

    >>> as_written(2007.0), as_written(0.1 + 0.2)
    ('2007', '0.3')
    """
    return str(value) if isinstance(value, int) else f"{value:z.15g}"


def label_of(value: object) -> str:
    """How a value reads as a label."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        short = as_written(value)
        return short if float(short) == value else repr(value)
    return value.isoformat() if isinstance(value, date) else str(value)


def percent(share: float | None, decimals: int = 1) -> str:
    """A share as a percentage that never rounds to none or all.

    >>> percent(0.5), percent(0.00001), percent(0.99999)
    ('50%', '<0.1%', '>99.9%')
    """
    if share is None or math.isnan(share):
        return UNDEFINED
    step = 10.0**-decimals
    shown = round(100 * share, decimals)
    if shown == 0 and share > 0:
        return f"<{step:g}%"
    if shown == 100 and share < 1:
        return f">{100 - step:g}%"
    return f"{shown:zg}%"


def share(value: float | None, decimals: int = 1) -> str:
    """A percentage for a table, where the decimal points should line up."""
    text = percent(value, decimals)
    return text if text[0] in f"<>{UNDEFINED}" else f"{float(text[:-1]):.{decimals}f}%"


def p_value(p: float | None, decimals: int = 2) -> str:
    """A p-value for a table cell. It never rounds up to a usual threshold from below.

    >>> p_value(0.0195), p_value(0.04996), p_value(1e-9)
    ('0.019', '0.04996', '< 0.001')
    """
    if p is None or math.isnan(p):
        return UNDEFINED
    if p < 0.001:
        return "< 0.001"
    decimals = max(decimals, 3) if p < 0.1 else decimals
    while decimals < 8 and any(p < edge <= round(p, decimals) for edge in (0.01, 0.05, 0.1)):
        decimals += 1
    return f"{p:.{decimals}f}"


def p_clause(p: float | None) -> str:
    """A p-value for a sentence: "p = 0.019" or "p < 0.001"."""
    text = p_value(p)
    return f"p {text}" if text.startswith("<") else f"p = {text}"


def level_of(level: float) -> str:
    """A share that the user chose, as a percentage with all of its digits."""
    return f"{100 * level:.10g}%"


def confidence(level: float) -> str:
    """The name of an interval: "95% CI"."""
    return f"{level_of(level)} CI"


def iso_date(days: float, *, with_time: bool = False) -> str:
    """Days since 1970 as an ISO date, with the time of day on request."""
    # The edge of a chart's last bin can lie past the last day that Python knows.
    days = min(max(days, _FIRST_DAY), _LAST_MOMENT)
    if not with_time:
        return (_EPOCH + timedelta(days=math.floor(days))).date().isoformat()
    moment = _EPOCH + timedelta(milliseconds=round(days * 86_400_000))
    return moment.isoformat(timespec="milliseconds" if moment.microsecond else "seconds")


def duration(seconds: float | None, decimals: int = 3) -> str:
    """Seconds as hours, minutes and seconds.

    >>> duration(13270), duration(-136800), duration(83.456, 1)
    ('3:41:10', '-38:00:00', '0:01:23.5')
    """
    if seconds is None or not math.isfinite(seconds):
        return number(seconds)
    whole, fraction = divmod(round(abs(seconds) * 10**decimals), 10**decimals)
    sign = "-" if seconds < 0 and (whole or fraction) else ""
    clock = f"{sign}{whole // 3600}:{whole // 60 % 60:02}:{whole % 60:02}"
    return f"{clock}.{fraction:0{decimals}}".rstrip("0") if fraction else clock


def counted(count: float, noun: str, plural: str | None = None) -> str:
    """A count with its noun.

    >>> counted(1, "row"), counted(1200, "category", "categories")
    ('1 row', '1,200 categories')
    """
    return f"{count:,.0f} {noun if count == 1 else plural or noun + 's'}"


def agree(count: float, singular: str, plural: str) -> str:
    """The word that agrees with a count: ``agree(n, "has", "have")``."""
    return singular if count == 1 else plural


def listing(items: Iterable[str], *, last: str = "and", most: int = 6) -> str:
    """Items as prose.

    >>> listing("abc"), listing("abcde", most=2)
    ('a, b and c', 'a, b and 3 more')
    """
    parts = list(items)
    if len(parts) > most + 1:
        parts = [*parts[:most], f"{len(parts) - most:,} more"]
    if len(parts) < 2:
        return "".join(parts)
    return f"{', '.join(parts[:-1])} {last} {parts[-1]}"


def largest_of(sizes: Iterable[float], most: int) -> str:
    """What is left of groups of these sizes, when the first of the ``most`` largest are kept.

    >>> largest_of([5, 9, 7], 2), largest_of([5, 5, 5], 2)
    ('the 2 largest of 3 groups', 'the first 2 of 3 groups of equal size')
    """
    falling = sorted(sizes, reverse=True)
    groups = counted(len(falling), "group")
    if falling[0] == falling[-1]:
        return f"the first {most} of {groups} of equal size"
    if falling[most - 1] == falling[most]:
        return f"{most} of {groups}, taken by size and then in their order"
    return f"the {most} largest of {groups}"


def shortened(text: str, most: int = 60) -> str:
    """Text cut to a length, with an ellipsis where it was cut."""
    return text if len(text) <= most else text[: most - 1] + "…"


def quoted(text: str) -> str:
    """A name or a cell, set off within a sentence."""
    return f'"{shortened(text)}"'


def level_named(column: str | None, label: str, shown: str | None = None) -> str:
    """A label, as ``shown``. One that means nothing alone, such as 1 or yes, gets its column's.

    >>> level_named("treat", "1"), level_named("arm", "placebo")
    ('treat = 1', 'placebo')
    """
    bare = not any(map(str.isalpha, label)) or label.casefold() in ("yes", "no", "true", "false")
    return f"{column} = " * bool(bare and column) + (shown or shortened(label))


def opening(name: str) -> str:
    """A table's name at the start of a sentence. A file's name keeps its case."""
    return name.capitalize() if name in ("the table", "standard input") else name


def capital(text: str) -> str:
    """Our own phrase at the start of a sentence. Any names within it keep their case."""
    return text[:1].upper() + text[1:]


@lru_cache(4096)
def words_of(name: str) -> str:
    """The words in a column's name, in lower case and without its digits.

    >>> words_of("OrderNo"), words_of("follow_up.2")
    ('order no', 'follow up')
    """
    return " ".join(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))
