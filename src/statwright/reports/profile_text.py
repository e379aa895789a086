"""A profile as a sentence, in the target's units."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from statwright.charting.common import shown
from statwright.core import words
from statwright.reports.profiles import Profile, ProfilePoint, is_code
from statwright.table.column import Column

_BEFORE_A_NUMBER, _MOST_TIED, _MOST_LISTED, _STEADY = "$€£¥₹", 3, 6, 0.7
_SOLID = 30


def with_unit(column: Column, value: float, spread: float | None = None) -> str:
    """A figure of this column.

    >>> with_unit(Column("pay", "number", unit="$"), -1234.5), with_unit(Column("x", "number"), 2)
    ('-$1,234', '2')
    """
    if column.type == "date":
        return shown(column, value)
    if column.is_duration:
        return words.duration(value, 0)
    text, unit = words.number(value, 3, spread=spread), column.unit or ""
    if len(unit) == 1 and unit in _BEFORE_A_NUMBER:
        return f"{'-' * (value < 0)}{unit}{text.removeprefix('-')}"
    return f"{text}{' ' * (unit not in ('', '%'))}{unit}"


def subject_of(profile: Profile) -> str:
    if profile.kind == "share":
        return f"The share with {profile.target.name} = {profile.level}"
    return f"{profile.kind.capitalize()} {profile.target.name}".removeprefix("Rate ")


def contrast(profile: Profile) -> str:
    """The true extremes, and the shape between them if it has a name."""
    return _of_shape(profile) + _of_means(profile)


def _of_means(profile: Profile) -> str:
    """Of a few groups whose medians hide what their long tails do."""
    points = profile.compared
    is_few = 1 < len(points) <= _MOST_LISTED and all(p.span.first == p.span.last for p in points)
    if profile.kind != "median" or not is_few or min(point.n for point in points) < _SOLID:
        return ""
    low, high = profile.extremes
    least, *_, most = sorted(points, key=lambda point: point.mean)
    gap = most.mean - least.mean
    if not (gap > 2.5 * (high.value - low.value) and most.mean > 1.5 * least.mean > 0):
        return ""
    top, bottom = (with_unit(profile.target, point.mean, gap) for point in (most, least))
    return (
        f" The means differ more: {top} where it is {words.shortened(most.label)}, against "
        f"{bottom} where it is {words.shortened(least.label)}."
    )


def _of_shape(profile: Profile) -> str:
    name, subject = profile.by, subject_of(profile)
    if len(profile.compared) < 2 or (ends := profile.extremes)[0].value == ends[1].value:
        return f"{profile.target.name} varies with {name}."
    low, high = ends

    def where(point: ProfilePoint, called: str = "it") -> str:
        return f"{_figure(profile, point)} where {called} is {words.shortened(point.label)}"

    def with_equals(point: ProfilePoint, called: str = "it") -> str:
        tied = [words.shortened(p.label) for p in profile.compared if p.value == point.value]
        if len(tied) > _MOST_TIED:
            return f"{_figure(profile, point)} for several values of {name}"
        return f"{_figure(profile, point)} where {called} is {words.listing(tied, last='or')}"

    if profile.shape == "cliff" and profile.cliff:
        before, after = profile.cliff
        way = "jumps" if after.value > before.value else "drops"
        return f"{subject} {way} from {where(before, name)}, to {where(after)}."
    if profile.shape in ("rises", "falls"):
        start, end = profile.ends
        called = name if len(name) < 12 else "that"
        return (
            f"{subject} {profile.shape} with {name}: {where(start, called)}, against {where(end)}."
        )
    if profile.shape in ("peak", "dip"):
        turn, word = (high, "peaks") if profile.shape == "peak" else (low, "dips")
        first, *_, last = profile.points
        at = "at" if profile.shape == "peak" else "to"
        return (
            f"{subject} {word} {at} {where(turn, name)}, against {where(first)} and {where(last)}."
        )
    if len(profile.compared) == 2:
        return f"{subject} is {where(high, name)}, against {where(low)}."
    thin, points = ", small groups aside" * profile.has_thin_extremes, profile.compared
    are_single = all(p.span.first == p.span.last for p in points)
    is_few = len(points) <= _MOST_LISTED and are_single
    if profile.is_ordered and len(points) > 3 and not (is_few or (is_code(name) and are_single)):
        # The extremes of uneven bins are picked by chance, so the ends are told first.
        start, *_, end = points
        values, sizes = np.array([(point.value, point.n) for point in points]).T
        spreads = np.cov(np.arange(len(points)), values / abs(values).max(), aweights=sizes)
        drift = spreads[0, 1] / np.sqrt(spreads[0, 0] * spreads[1, 1])
        gap, whole = end.value - start.value, high.value - low.value
        if abs(drift) > _STEADY and gap * np.sign(drift) > whole / 3:
            way, figures = "rise" if drift > 0 else "fall", f"{where(start, name)}, to {where(end)}"
            return f"{subject} tends to {way} with {name}, though unevenly: from {figures}."
        for step in range(1, 1 + len(points) // 3):
            later = sorted(points[step:], key=lambda point: point.value)
            is_level = later[-1].value - later[0].value < whole / 2 and start in ends
            if len(later) > 4 and is_level and points[step] != later[-1 if start == high else 0]:
                way = "falls" if start == high else "rises"
                band = f"between {_figure(profile, later[0])} and {_figure(profile, later[-1])}"
                early = f"from {where(start, name)} to {where(points[step])}"
                return f"{subject} {way} {early}, and then stays {band}."
        inner = (p for p in ends if min(abs(p.value - e.value) for e in (start, end)) > whole / 5)
        told = [p for p in points if p in (start, end)] + list(inner)
        first, *rest = sorted(told, key=points.index)
        figures = words.listing([where(first, name), *map(where, rest)])
        return f"{subject} moves unevenly with {name}: {figures}."
    if is_few or len(points) == 3:
        is_in_order = profile.is_ordered or all(re.match(r"\d+\D", p.label) for p in points)
        first, *rest = points if is_in_order else sorted(points, key=lambda p: -p.value)
        is_worded = all(point.label[:1].isalpha() for point in rest)
        others = (
            f"{_figure(profile, p)} for {words.shortened(p.label)}" if is_worded else where(p)
            for p in rest
        )
        return f"{subject} is {words.listing([where(first, name), *others])}{thin}."
    return f"{subject} runs from {with_equals(low, name)}, up to {with_equals(high)}{thin}."


def between_units(profile: Profile) -> str:
    """A unit's number means nothing to a reader, so only units with names are named."""
    if len(profile.compared) < 3 or not all(re.search(r"\d", label) for label in profile.groups):
        return contrast(profile)
    low, high = (_figure(profile, point) for point in profile.extremes)
    thin = ", small groups aside" * profile.has_thin_extremes
    between = f"between one {profile.by} and another"
    return f"{subject_of(profile)} runs from {low} to {high} {between}{thin}."


def _figure(profile: Profile, point: ProfilePoint) -> str:
    low, high = profile.extremes
    if profile.kind == "share":
        return words.percent(point.value, 0 if high.value - low.value > 0.1 else 1)
    return with_unit(profile.target, point.value, high.value - low.value)


def verdict(p_value: float, held: Sequence[str] = (), *, is_clear: bool = False) -> str:
    """What follows a link that is not plainly clear, in both reports alike."""
    said = "the evidence for that is only modest" if p_value < 0.05 else "that could be chance"
    said = "that is clear" if is_clear else said
    return (
        f" With {words.listing(held)} held fixed, {said}." if held else f" {words.capital(said)}."
    )


def further_links(target: str, signs: Mapping[str, float]) -> str:
    """``signs`` are positive or negative for steady links, and 0 for the others."""
    ways = {"rises with": 1, "falls with": -1, "varies with": 0}
    clauses = [
        f"{way} {words.listing(names, most=4)}"
        for way, sign in ways.items()
        if (names := [name for name, own in signs.items() if np.sign(own) == sign])
    ]
    return f"{target} also {', and '.join(clauses) if len(clauses) < 3 else '; '.join(clauses)}."
