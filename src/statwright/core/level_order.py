"""The order in which people give labels: Day 3 before Day 14, and January before April."""

import re
from collections.abc import Mapping, Sequence
from math import inf

from statwright.core.calendar_names import MONTHS, SEASONS, WEEKDAYS
from statwright.core.scales import scale_of

MOST_ORDERED = 2000
"""More labels than this are names or keys, for which the alphabet will do."""
_MOST_BANDS, _LAST_CENTURY = 200, 40
_DIGITS = re.compile("([0-9]+)")
_PARTS = {f"{letter}{number}": number for letter in "qh" for number in range(1, 5)}
_PERIOD = re.compile(r"([^\W\d_]+|[qh][1-4])\.?(?:([-/ ,'’_]*)([0-9]{4}|[0-9]{1,2}))?")
_BELOW = r"<=?|≤|\b(?:(?:less|fewer|younger) than|under|below|up to|within|before)\b"
_ABOVE = r">=?|≥|\b(?:(?:more|greater|older) than|over|above|after|at least)\b"
_DAYS_IN = {"mi": 1 / 1440, "h": 1 / 24, "d": 1, "w": 7, "mo": 30.44, "y": 365.25}
_SPANS = "min|minute|hr|hour|day|wk|week|mo|month|yr|year"
_SPAN = rf"(?<![a-z])(?=(mi|mo|.))(?:(?:{_SPANS})s?|(?<=[0-9])[hd]|(?<=[0-9] )[hd])(?![a-z])"
_HALF_DAY = re.compile(r"(?::[0-9]{2})? ?([ap])\.?m\b")
_AMOUNT = re.compile(
    r"(?P<before>[^0-9]*?)(?P<minus>(?<![^\s(\[])[-−])?[$€£]?"
    r"(?P<whole>[0-9]{1,3}(?:,[0-9]{3})+(?![0-9\])])|[0-9]+)(?P<part>\.[0-9]+)?(?P<after>.*)"
)
_EARLIEST = ("never", "none", "screening", "baseline")

Ranks = Mapping[str, tuple[float, ...]]


def in_usual_order(labels: Sequence[str]) -> list[str]:
    """Labels that come in the alphabet's order, in that of their numbers, calendar or scale.

    >>> in_usual_order(["Day 14", "Day 3"]), in_usual_order(["18-64", "65+", "Under 18"])
    (['Day 3', 'Day 14'], ['Under 18', '18-64', '65+'])
    """
    ordered = sorted(labels, key=_by_digits)
    if not (ranks := known_ranks(ordered)):
        return ordered
    # Labels that have no rank stay on their side of the first that has one.
    lead = next(at for at, label in enumerate(ordered) if label in ranks)
    lead *= any(map(_DIGITS.search, ranks))
    rest = ordered[lead:] if lead else ordered
    return ordered[:lead] + sorted(rest, key=lambda label: ranks.get(label, (inf,)))


def known_ranks(labels: Sequence[str]) -> Ranks:
    """The places of those labels whose words or numbers give them one."""
    if not 1 < len(labels) <= _MOST_BANDS:
        return {}
    return _by_calendar(labels) or _by_amount(labels) or _by_scale(labels)


def _by_digits(label: str) -> list[str | tuple[int, str]]:
    parts = _DIGITS.split(label.lower())
    return [(len(p := part.lstrip("0")), p) if at % 2 else part for at, part in enumerate(parts)]


def _by_calendar(labels: Sequence[str]) -> Ranks:
    """Months, weekdays, seasons or quarters, each perhaps with its year."""
    found = {label: match for label in labels if (match := _PERIOD.fullmatch(label.lower()))}
    for names in (MONTHS, WEEKDAYS, SEASONS, _PARTS):
        ranks = {
            label: _moment(names[match[1]], match[2], match[3] or "0", names is MONTHS)
            for label, match in found.items()
            if match[1] in names
        }
        # One label may be "Unknown" or "Annual".
        if len(ranks) >= len(labels) - (len(labels) > 4):
            return ranks
    return {}


def _moment(period: int, between: str, number: str, is_month: bool) -> tuple[int, int, int]:
    """Mar 14 is a day, but Mar-14 and Q1 14 have a year."""
    if len(number) == 4:
        return int(number), period, 0
    if len(number) == 1 or (is_month and between in ("", " ")):
        return 0, period, int(number)
    return (1900 if int(number) >= _LAST_CENTURY else 2000) + int(number), period, 0


def _by_scale(labels: Sequence[str]) -> Ranks:
    """Two words such as high and low are a pair of groups, unless they are of a rating."""
    scale = scale_of(labels)
    if scale is None or len(scale.ranks) < 3 - scale.rating or any(map(_DIGITS.search, labels)):
        return {}
    return {label: (rank,) for label, rank in scale.ranks.items()}


def _by_amount(labels: Sequence[str]) -> Ranks:
    """Doses, visits and bands: labels in which the same words lead up to a number."""
    found = {label: match for label in labels if (match := _AMOUNT.fullmatch(label.lower()))}
    leads = {re.sub(rf"{_BELOW}|{_ABOVE}|{_SPAN}|[\W_]", "", m["before"]) for m in found.values()}
    if len(found) < 2 or len(leads) > 1:
        return {}
    # 3.10 beside 3.9 is a version or an item's number, and so is 1.2.3.
    parts = [m["part"] for m in found.values() if m["part"] and m["whole"] != "0"]
    counted = ".10" in parts and min(map(len, parts)) == 2
    if counted or any(re.match(r"\.[0-9]", match["after"]) for match in found.values()):
        return dict.fromkeys(found, (0,))
    timed = all(re.search(_SPAN, match[0]) for match in found.values())
    ranks = {label: _amount(match, timed) for label, match in found.items()}
    earliest = (label for label in labels if label.lower() in _EARLIEST)
    return ranks | {label: (-inf, _EARLIEST.index(label.lower())) for label in earliest}


def _amount(match: re.Match[str], timed: bool) -> tuple[float, float]:
    """The label's first number, and on which side of it the label lies."""
    before, after = match["before"], match["after"]
    size = float(match["whole"].replace(",", "") + (match["part"] or ""))
    if timed:
        size *= _DAYS_IN[re.findall(_SPAN, match[0])[0]]
    elif half := _HALF_DAY.match(after):
        size = size % 12 + 12 * (half[1] == "p")
    elif multiple := re.match(r"(?:\s*(?:-|–|to)\s*[$€£]?[0-9.]+)?([km])\b", after):
        size *= 1e3 if multiple[1] == "k" else 1e6 if re.search("[$€£]", match[0]) else 1
    below = re.search(rf"{_BELOW}|-inf", before) or re.match(r"\D* (or|and) (less|under)", after)
    above = re.search(_ABOVE, before)
    return -size if match["minus"] else size, -1 if below else 1 if above else 0
