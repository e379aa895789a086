"""What a column's name suggests of when it was measured. The values must bear a hint out."""

import re
from collections.abc import Iterable
from itertools import product

from statwright.core.words import words_of


def _with_word(listed: str) -> re.Pattern[str]:
    return re.compile(rf"(?:^| )(?:{'|'.join(listed.split())})(?: |$)")


_GLUED = "(?:test|wt|weight|op|score|treatment|trt)?"
_EARLIER = _with_word(
    f"pre{_GLUED} before baseline base bl initial start starting begin beginning first prior "
    "previous prev past entry admission screening lag lagged vorher avant antes"
)
_LATER = _with_word(
    f"post{_GLUED} after follow followup final end endline exit later discharge second retest "
    "nachher après después"
)
_NO_START = _with_word("first lag lagged")
_RISE = _with_word("change chg gain gained growth increase rise delta")
_FALL = _with_word("loss lost drop fall reduction decrease decline")
_MOVE = _with_word("diff difference improvement progress")
_OF_ANY_MEASURE = ("rate", "ratio", "index", "level", "size", "type", "count", "share", "percent")
_DENIALS = ("dis", "un", "non", "anti")
_PAIRS = (
    "yes/no wins/losses won/lost for/against support/oppose favor/oppose pass/fail passed/failed "
    "present/absent leave/remain dem/rep dem/gop urban/rural"
)
_SIDES = {frozenset(pair.split("/")) for pair in _PAIRS.split()}
_FORM = "(?:high|low|max|min|avg|mean|total|tot|net|gross|raw|adj)"
_BACKGROUND = _with_word(
    "(?:[fmh]|mth|mom|dad)?age sex gender year born birth mother father parents? parental "
    "maternal paternal family "
    "education educ schooling experience tenure seniority size population pop area ses iq ability "
    f"severity stage bmi height income wealth temperature {_FORM}?temp latitude altitude"
)


def is_earlier(name: str) -> bool:
    """Whether a column is named as a measurement at the start.

    >>> [is_earlier(name) for name in ("Prewt", "bp_baseline", "score_t0", "pressure", "x0")]
    [True, True, True, False, False]
    """
    at_zero = re.search(r"(?:^|[\W_])(?:t|time|day|week|month|visit)[\W_]?0$", name.lower())
    at_zero = at_zero or re.fullmatch(r"[a-z]{3,}[\W_]?0", name.lower())
    return bool(_EARLIER.search(words_of(name)) or at_zero)


def is_later(name: str) -> bool:
    return bool(_LATER.search(words_of(name)))


def is_background(name: str) -> bool:
    """Whether a column is named as something that a case brings with it, and so as no outcome."""
    return is_earlier(name) or bool(_BACKGROUND.search(words_of(name)))


def change_direction(name: str) -> int | None:
    """1 for the name of a rise, -1 for that of a fall, 0 for a change that may be either."""
    forms = {-1: _FALL, 1: _RISE, 0: _MOVE}
    return next((sign for sign, form in forms.items() if form.search(words_of(name))), None)


def named_in_time(first: str, second: str) -> tuple[str, str] | None:
    """The earlier and the later of two columns, if their names tell.

    >>> named_in_time("post", "score"), named_in_time("week12", "week4"), named_in_time("a", "b")
    (('score', 'post'), ('week4', 'week12'), None)
    """
    places = [[is_later(name) - is_earlier(name)] for name in (first, second)]
    if places[0] == places[1] and words_of(first) == words_of(second):
        places = [list(map(_in_time, re.findall(r"\d+", name))) for name in (first, second)]
    if places[0] == places[1]:
        return None
    return (first, second) if places[0] < places[1] else (second, first)


def _in_time(digits: str) -> int:
    """Year 00 follows year 99."""
    return 100 if digits == "00" else int(digits)


def _measure_in(name: str) -> str:
    """The name without what tells when it was measured."""
    bare = re.sub(r"\d+[a-z]?\b", " ", name.replace("_", " "))
    return re.sub(
        r"^(pre|post)|(pre|post)$| ", "", _LATER.sub(" ", _EARLIER.sub(" ", words_of(bare)))
    )


def are_namesakes(first: str, second: str) -> bool:
    """Whether two names are of one measure, at two times or in two forms.

    >>> are_namesakes("bdi.2m", "bdi.8m"), are_namesakes("a", "ab")
    (True, False)
    """
    short, long = sorted(map(_measure_in, (first, second)), key=len)
    return len(short) > 2 and long.startswith(short)


def are_kindred(first: str, second: str) -> bool:
    """Whether two names are namesakes, end in the same telling word, or differ only by a tag.

    >>> are_kindred("day1_pain", "night_pain"), are_kindred("pain", "no_pain_relief")
    (True, False)
    >>> are_kindred("maxtemp", "mintemp"), are_kindred("costA", "costB")
    (True, True)
    """
    bare = {re.sub(f"^{_FORM} ?| [a-z]$", "", words_of(name)) for name in (first, second)}
    if len(bare) == 1 and len(bare.pop()) > 3:
        return True
    ends = [words_of(name).split() for name in (first, second)]
    is_shared = min(map(len, ends)) > 1 and ends[0][-1] == ends[1][-1] and len(ends[0][-1]) > 3
    return (is_shared and ends[0][-1] not in _OF_ANY_MEASURE) or are_namesakes(first, second)


def are_variants(first: str, second: str) -> bool:
    """Whether two names are kindred or begin alike, and neither is of an earlier time.

    It takes a very close link as well to make them one measure.

    >>> are_variants("rgdpo", "rgdpna"), are_variants("cost", "output")
    (True, False)
    """
    is_alike = are_kindred(first, second) or first[:4].lower() == second[:4].lower()
    return is_alike and not named_in_time(first, second)


def are_opposites(first: str, second: str) -> bool:
    """Whether one name is the other with a word denied, and perhaps with more words.

    >>> are_opposites("approve", "adj_disapprove"), are_opposites("dem_vote", "rep_poll")
    (True, False)
    """
    own, other = ({*words_of(name).split()} for name in (first, second))
    if min(len(own - other), len(other - own)) != 1:
        return False
    pairs = (sorted(pair, key=len) for pair in product(own - other, other - own))
    return any(
        frozenset((short, long)) in _SIDES
        or (len(short) > 3 and long.removesuffix(short) in _DENIALS)
        for short, long in pairs
    )


def earlier_form(name: str, others: Iterable[str]) -> str | None:
    """The column that holds the same measure at the start.

    >>> earlier_form("Postwt", ["Treat", "Prewt"]), earlier_form("bdi.8m", ["bdi.2m", "bdi.pre"])
    ('Prewt', 'bdi.pre')
    """
    own = _measure_in(name)
    # A first floor is no earlier than the second, and a lag is the same column, shifted.
    earlier = (n for n in others if is_earlier(n) and not _NO_START.search(words_of(n)))
    found = (other for other in earlier if _measure_in(other) == own)
    return None if is_earlier(name) else next(found, None)
