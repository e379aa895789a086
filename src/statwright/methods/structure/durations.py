"""Finding durations that may be cut short: a length of time beside how it ended."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from math import log

import numpy as np

from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.words import label_of, words_of
from statwright.methods.structure import names as hints
from statwright.methods.structure.glimpse import Glimpse
from statwright.table.follow_up import SLIPS, FollowUp, evident_event, named_starts

_FEWEST_TIMES, _MOST_ENDINGS, _NEAR, _MOST_PLANNED = 5, 8, 3, 12
_UNITS = ("day", "days", "week", "weeks", "month", "months", "years", "cycles")
_OF_LIFE = re.compile("cens|alive|dea(d|th)|died", re.IGNORECASE)
_OF_FOLLOW_UP = re.compile("surv(ival|time| |$)|follow|futime")


@frozen
class FoundDuration:
    """A duration and its status, whose ``labels`` have these counts.

    The follow-up has no event if the table does not tell which value that is. ``n_at_end`` rows
    share the longest time and one status, as they do when a study closes.
    """

    follow_up: FollowUp
    labels: dict[str, int]
    n_at_end: int
    is_evident: bool


def find_durations(glimpse: Glimpse, times: tuple[str, ...]) -> list[FoundDuration]:
    """For each duration, its likeliest status. ``times`` are the axis and the occasions."""
    numbers = [n for n, c in glimpse.columns.items() if c.type == "number" and n not in times]
    found = (
        max(_pairings(glimpse, name), key=lambda both: both[0], default=None) for name in numbers
    )
    places, kept = list(glimpse.columns), list[FoundDuration]()

    def standing(both: tuple[int, FoundDuration]) -> tuple[int, int]:
        own = both[1].follow_up
        return -both[0], abs(places.index(own.duration) - places.index(own.status))

    # One status ends one duration. Another, such as the weeks of a pregnancy, may be complete.
    for _, own in sorted(filter(None, found), key=standing):
        ended = [o.follow_up.duration for o in kept if o.follow_up.status == own.follow_up.status]
        if own.n_at_end or not ended:
            kept.append(own)
        elif own.is_evident and not hints.is_status_of(ended[0], own.follow_up.status):
            kept.append(replace(own, is_evident=False))
    return kept


def _pairings(glimpse: Glimpse, duration: str) -> Iterator[tuple[int, FoundDuration]]:
    """Each possible status, with the weight of the evidence for the pair."""
    named = "plain" if glimpse.columns[duration].is_duration else hints.duration_hint(duration)
    order, timed = list(glimpse.columns), hints.timed_in(duration)
    for status in order:
        hint, shares_stem = hints.status_hint(status), hints.is_status_of(duration, status)
        shares_stem |= timed == words_of(status) and _is_time_until(glimpse, duration, status)
        is_next = order.index(status) == order.index(duration) + 1
        if status == duration or not (
            shares_stem or hint == "plain" or (named and (hint or is_next))
        ):
            continue
        if not _is_status(glimpse, status, many=status == "status" or hint == "plain"):
            continue
        if not _is_duration(glimpse, duration):
            return
        labels = _labels(glimpse, status)
        going_on, n_at_end = _at_the_end(glimpse, duration, status, list(labels))
        event = _event(status, labels, going_on)
        is_coded = event is not None or all(label.isdecimal() for label in labels)
        is_lettered = len(labels) == 2 and all(len(label) == 1 for label in labels)
        if len(labels) > 2 and not (is_coded or any(map(_OF_LIFE.search, labels))):
            continue
        is_worded = sum(bool(_OF_LIFE.search(label)) for label in labels) > (event is None)
        is_plain = hint == "plain" or is_worded or (words_of(status) == "status" and is_coded)
        is_far = abs(order.index(status) - order.index(duration)) > _NEAR
        is_far &= not _OF_FOLLOW_UP.search(words_of(duration))
        weight = {"plain": 2, "possible": 1, None: 0}[named] - (
            is_far and words_of(duration) in _UNITS
        )
        weight += 2 if is_plain else 1 if hint and (is_coded or is_lettered) else 0
        weight += 2 * (going_on is not None)
        # Whole numbers before such a flag are days, where fractions may be under a lab's limit.
        is_flagged = is_next and is_plain and words_of(status).startswith("cens")
        weight += not named and is_flagged and glimpse.is_whole(duration)
        weight += bool(named) and any(label.lower().startswith("cens") for label in labels)
        weight += 4 * (shares_stem and is_coded)
        # A status that is only called so may be that of an order, whose delivery took some time.
        is_doubtful = weight == 3 and (hint == "plain" or (named == "plain" and not is_far))
        is_neutral = is_doubtful and words_of(status) in ("state", "stat", "outcome")
        if is_neutral and event == "1" and _last_longest(glimpse, duration, status):
            event = "0"
        if weight >= 4 or is_doubtful:
            follow_up = FollowUp(duration, status, _start(glimpse, duration), event)
            yield weight, FoundDuration(follow_up, labels, n_at_end, weight >= 4)


def _is_time_until(glimpse: Glimpse, duration: str, event: str) -> bool:
    """Of a time named after a flag, as ``timechd`` is: whether it is far shorter where that is set.

    Time spent on something is longer there, or else is nothing where the flag is not set.
    """
    if not _is_status(glimpse, event, many=False):
        return False
    labels = _labels(glimpse, event)
    if (label := _event(event, labels, None)) is None:
        return False
    times, codes = glimpse.cells(duration), glimpse.grouping(event).codes
    code, known = list(labels).index(label), times > 0
    ended, rest = times[known & (codes == code)], times[known & (codes == 1 - code)]
    is_whole = len(ended) >= _FEWEST_TIMES and len(rest) > 0.9 * np.sum(codes == 1 - code)
    return bool(is_whole and np.median(ended) < np.quantile(rest, 0.25))


def _is_status(glimpse: Glimpse, name: str, *, many: bool) -> bool:
    if glimpse.columns[name].type not in ("number", "category", "ordinal"):
        return False
    return glimpse.is_whole(name) and 2 <= glimpse.grouping(name).count <= (
        _MOST_ENDINGS if many else 2
    )


def _is_duration(glimpse: Glimpse, name: str) -> bool:
    times = glimpse.grouping(name)
    if times.count < _FEWEST_TIMES or times.sizes[times.values < 0].sum() > SLIPS * times.n:
        return False
    # A few times that all come equally often were planned.
    if times.count <= _MOST_PLANNED and times.sizes[0] > 2 and not np.ptp(times.sizes):
        return False
    low, high = times.values[0], times.values[-1]
    in_calendar = low >= 1 and high == {"month": 12, "day": 31}.get(words_of(name))
    return not (in_calendar or 1750 <= low <= high <= 2100)


def _labels(glimpse: Glimpse, status: str) -> dict[str, int]:
    column, groups = glimpse.columns[status], glimpse.grouping(status)
    labels = [column.levels[int(v)] if column.levels else label_of(int(v)) for v in groups.values]
    return dict(zip(labels, groups.sizes.tolist(), strict=True))


def _at_the_end(
    glimpse: Glimpse, duration: str, status: str, labels: list[str]
) -> tuple[str | None, int]:
    """The status of the rows that pile up at the longest time, and their count, if they do."""
    times, codes = glimpse.grouping(duration), glimpse.grouping(status).codes
    last = codes[(times.codes == times.count - 1) & (codes >= 0)]
    if len(labels) != 2 or len(last) < max(5, 3 * np.median(times.sizes)):
        return None, 0
    usual = int(np.bincount(last).argmax())
    n_usual, others = np.count_nonzero(last == usual), times.codes[codes == 1 - usual]
    by_chance = n_usual * log(np.mean(codes[codes >= 0] == usual))
    # A capped score above a pass mark piles up too, but nobody fails just short of the cap.
    runs_up = others.max() >= 0.7 * times.count
    piles = n_usual >= 0.9 * len(last) and by_chance < log(1e-3) and runs_up
    return (labels[usual], int(n_usual)) if piles else (None, 0)


def _last_longest(glimpse: Glimpse, duration: str, status: str) -> bool:
    """Whether the rows with a 1 have most of the longest times, as those still going on do."""
    times, flags = glimpse.cells(duration), glimpse.cells(status) == 1
    share = flags[times >= np.nanquantile(times, 0.85)].mean()
    return bool(share > max(0.6, flags.mean() + 0.3))


def _event(status: str, labels: dict[str, int], going_on: str | None) -> str | None:
    with suppress(StatwrightError):
        event = evident_event(status, labels)
        return None if event == going_on else event
    return next((label for label in labels if label != going_on), None) if going_on else None


def _start(glimpse: Glimpse, duration: str) -> str | None:
    numbers = (name for name, column in glimpse.columns.items() if column.type == "number")
    named = named_starts(duration, numbers)
    return next((n for n in named if not (glimpse.cells(n) > glimpse.cells(duration)).any()), None)
