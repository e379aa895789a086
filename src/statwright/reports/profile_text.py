"""A profile as a sentence, in the target's units."""

import re
from collections.abc import Mapping, Sequence
from math import hypot

import numpy as np

from statwright.charting.common import shown
from statwright.core import words
from statwright.core.charts import Figure
from statwright.core.frozen import frozen
from statwright.methods.association import Relationship
from statwright.methods.structure.names import time_part
from statwright.numerics.binomial import newcombe
from statwright.numerics.distributions import Estimate, StudentT
from statwright.reports.bins import ProfileSpan
from statwright.reports.privacy import FEWEST_SHOWN
from statwright.reports.profiles import MOST_LISTED, Profile, ProfilePoint
from statwright.table.column import Column

_BEFORE_A_NUMBER, _MOST_TIED = "$€£¥₹", 3
_WAYS = "rises with", "falls with", "varies with"
_YEARS, _ROUNDING = (1000, 2200), 1e-7
QUIET, _MANY_NUMBERED, _FAR = 0.2, 20, 4
_SOLID, _RARE, _CLOSE_CALL, TIGHT = 30, 0.03, 0.15, 0.7


def with_unit(column: Column, value: float, spread: float | None = None) -> str:
    """A figure of this column.

    >>> with_unit(Column("pay", "number", unit="$"), -1234.5), with_unit(Column("x", "number"), 2)
    ('-$1,234', '2')
    """
    if column.type == "date":
        return shown(column, value)
    if column.is_duration:
        return words.duration(value, 0)
    if is_year(column.name, value):
        return words.ungrouped(value, 1).removesuffix(".0")
    # A mean that should be 0 may miss it by rounding.
    value = 0.0 if spread and abs(value) < _ROUNDING * spread else value
    text, unit = words.spoken(value, spread), column.unit or ""
    if len(unit) == 1 and unit in _BEFORE_A_NUMBER:
        return f"{'-' * (value < 0)}{unit}{text.removeprefix('-')}"
    return f"{text}{' ' * (unit not in ('', '%'))}{unit}"


def is_year(name: str, value: float) -> bool:
    is_named = any(time_part(word) == "year" for word in words.words_of(name).split())
    return is_named and _YEARS[0] < value < _YEARS[1]


def subject_of(profile: Profile) -> str:
    if profile.kind == "share":
        equals = " =" * profile.target.is_labelled
        return f"The share with {profile.target.name}{equals} {profile.level}"
    if profile.target.name.lower() == profile.kind:
        return f"The typical {profile.target.name}"
    return f"{profile.kind.capitalize()} {profile.target.name}".removeprefix("Rate ")


def contrast(profile: Profile) -> str:
    """The true extremes, and the shape between them if it has a name."""
    said = re.sub(r"\.\.$", ".", _of_shape(profile)) + _of_other_average(profile)
    if len(profile.compared) > 1 and (apart := profile.unknown):
        said += f" Where {profile.by} is {apart.label}, it is {_figure(profile, apart)}."
    return said


def is_its_name(label: str, name: str) -> bool:
    """Such a label needs no column's name before it."""
    return label.casefold() == name.casefold()


def _of_other_average(profile: Profile) -> str:
    """Of a few groups whose medians hide what their long tails do, or whose means hide a gap."""
    points = profile.compared
    is_few = 1 < len(points) <= MOST_LISTED and all(p.span.first == p.span.last for p in points)
    others = sorted((p.other, p.label) for p in points if p.other is not None)
    if not (is_few and others) or min(point.n for point in points) < _SOLID:
        return ""
    (low, high), (least, lowest), (most, highest) = profile.extremes, others[0], others[-1]
    gap, told = most - least, high.value - low.value
    if gap <= told or (
        profile.kind == "median" and not (gap > 2.5 * told and most > 1.5 * least > 0)
    ):
        return ""
    top, bottom = (with_unit(profile.target, value, gap) for value in (most, least))
    how = "run the other way" if (highest, lowest) == (low.label, high.label) else "differ more"
    return (
        f" The {'means' if profile.kind == 'median' else 'medians'} {how}: {top} where it is "
        f"{words.shortened(highest)}, against {bottom} where it is {words.shortened(lowest)}."
    )


def _of_shape(profile: Profile) -> str:
    name, subject = profile.by, subject_of(profile)
    if len(profile.compared) < 2 or profile.is_flat:
        return f"{profile.target.name} varies with {name}."
    low, high = ends = profile.extremes
    called = name if len(name) < 12 else "that"

    def where(point: ProfilePoint, called: str = "it") -> str:
        is_bare = any(is_its_name(label, name) for label in profile.groups)
        which = "for" if is_bare else f"where {called} is"
        return f"{_figure(profile, point)} {which} {words.shortened(point.label)}"

    def equals(point: ProfilePoint) -> list[str]:
        return [words.shortened(p.label) for p in profile.compared if p.value == point.value]

    def with_equals(point: ProfilePoint, called: str = "it") -> str:
        if len(tied := equals(point)) > _MOST_TIED:
            return f"{_figure(profile, point)} for several values of {name}"
        return f"{_figure(profile, point)} where {called} is {words.listing(tied, last='or')}"

    if profile.shape == "cliff" and profile.cliff:
        before, after = profile.cliff
        way = "jumps" if after.value > before.value else "drops"
        return f"{subject} {way} from {where(before, name)}, to {where(after)}."
    if profile.shape in ("rises", "falls"):
        start, end = profile.ends
        if knee := profile.levels_off:
            figures = words.listing([where(start, called), where(knee), where(end)])
            return f"{subject} {profile.shape} with {name}, fastest at first: {figures}."
        said = (
            f"{subject} {profile.shape} with {name}: {where(start, called)}, against {where(end)}."
        )
        if back := profile.setback:
            way = "drops" if profile.shape == "rises" else "jumps"
            said += f" On the way it {way} from {where(back[0], called)}, to {where(back[1])}."
        return said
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
    if not profile.is_listed:
        # The extremes of uneven bins are picked by chance, so the ends are told first.
        (start, *_, end), whole = points, high.value - low.value
        if profile.tends:
            start, end = profile.rough_ends or (start, end)
            way = "rise" if end.value > start.value else "fall"
            though = ", though unevenly" * (not profile.rough_ends)
            figures = f"{where(start, called)}, against {where(end)}"
            return f"{subject} tends to {way} with {name}{though}: {figures}."
        for step in range(1, 1 + len(points) // 3):
            if band := _band(profile, points[step:], start):
                way = "falls" if start == high else "rises"
                early = f"from {where(start, name)}, to {where(points[step])}"
                return f"{subject} {way} {early}, and then stays {band}."
            if band := _band(profile, points[-step - 1 :: -1], end):
                way = "rises" if end == high else "falls"
                level = ProfileSpan(start.span.first, points[-step - 1].span.last).label
                return (
                    f"{subject} stays {band} where {name} is {words.shortened(level)}, and then "
                    f"{way} to {where(end)}."
                )
        inner = (p for p in ends if min(abs(p.value - e.value) for e in (start, end)) > whole / 5)
        told = [p for p in points if p in (start, end)] + list(inner)
        first, *rest = sorted(told, key=points.index)
        figures = words.listing([where(first, name), *map(where, rest)])
        if len(told) == 2:
            return f"{subject} is {figures}, and uneven in between."
        return f"{subject} moves unevenly with {name}: {figures}."
    if len(points) <= MOST_LISTED:
        is_in_order = profile.is_ordered or all(re.match(r"\d+\D", p.label) for p in points)
        first, *rest = points if is_in_order else sorted(points, key=lambda p: -p.value)
        thin = ", small groups aside" * (profile.has_thin_extremes or bool(profile.thin))
        is_worded = all(point.label[:1].isalpha() for point in rest)
        others = (
            f"{_figure(profile, p)} for {words.shortened(p.label)}" if is_worded else where(p)
            for p in rest
        )
        return f"{subject} is {words.listing([where(first, name), *others])}{thin}."
    is_numbered = len(points) > _MANY_NUMBERED and all(p.label.isdecimal() for p in points)
    if is_numbered or min(len(equals(low)), len(equals(high))) > _MOST_TIED:
        return _between(profile)
    if (fewest := min(low.n, high.n)) < FEWEST_SHOWN:
        which = "each" if low.n == high.n else "one"
        thin = f", though {which} of those has only {fewest} rows"
    return f"{subject} runs from {with_equals(low, name)}, up to {with_equals(high)}{thin}."


def _band(profile: Profile, points: Sequence[ProfilePoint], apart: ProfilePoint) -> str:
    """The range of points that stay level, and that run away from an extreme which is ``apart``."""
    (low, high), (least, *_, most) = profile.extremes, sorted(points, key=lambda p: p.value)
    is_level = most.value - least.value < (high.value - low.value) / 2 and apart in (low, high)
    if len(points) > 4 and is_level and points[0] != (most if apart == high else least):
        start, end = _figure(profile, least), _figure(profile, most)
        return f"at {start}" if start == end else f"between {start} and {end}"
    return ""


def between_units(profile: Profile) -> str:
    """A unit's number means nothing to a reader, so only units with names are named."""
    if len(profile.compared) < 3 or not all(re.search(r"\d", p.label) for p in profile.compared):
        return contrast(profile)
    return _between(profile)


def _between(profile: Profile) -> str:
    low, high = (_figure(profile, point) for point in profile.extremes)
    thin = ", small groups aside" * profile.has_thin_extremes
    between = f"between one {profile.by} and another"
    return f"{subject_of(profile)} runs from {low} to {high} {between}{thin}."


def _figure(profile: Profile, point: ProfilePoint) -> str:
    low, high = profile.extremes
    if profile.kind == "share":
        is_coarse = high.value - low.value > 0.1 and not 0 < low.value < _RARE
        return words.share(point.value, 0 if is_coarse else 1)
    return with_unit(profile.target, point.value, high.value - low.value)


def room_left(profile: Profile) -> str:
    """What two groups of independent rows leave open, if that includes no gap at all."""
    if len(profile.groups) != 2 or profile.kind not in ("mean", "share") or profile.cut:
        return ""
    low, high = profile.extremes
    error = hypot(low.std_error, high.std_error)
    if profile.kind == "share":
        least, most = newcombe(high.value, high.n, low.value, low.n)
        ends = [words.number(100 * end, 2) for end in (least, most)]
        ends[1] += " points"
    elif profile.target.type == "number" and 0 < (gap := high.value - low.value) < _FAR * error:
        share = (high.std_error / error) ** 2
        df = 1 / (share**2 / (high.n - 1) + (1 - share) ** 2 / (low.n - 1))
        least, most = Estimate(gap, error, StudentT(df)).interval()
        ends = [with_unit(profile.target, float(f"{end:.2g}"), most) for end in (least, most)]
    else:
        return ""
    sizes = f"with {high.n:,} and {low.n:,} rows"
    return f"{sizes}, the gap may be anything from {' to '.join(ends)}" * bool(least < 0 < most)


@frozen
class LinkTold:
    """Of two groups, the target or its event is greater in the one that is ``higher``.

    One that ``has_direction`` could be said to reverse. ``room`` is what its rows leave open.
    """

    sentence: str
    chart: Figure | None = None
    higher: str = ""
    has_direction: bool = True
    room: str = ""


def verdict(
    p_value: float,
    held: Sequence[str] = (),
    *,
    room: str = "",
    is_clear: bool = False,
    of_trend: bool = False,
    by_ranks: bool = False,
) -> str:
    """What follows a link that is not plainly clear, in both reports alike.

    A test ``of_trend`` says nothing of figures that go up and down. One ``by_ranks`` is
    named in a close call, since a test of the means may fall the other way.
    """
    if of_trend:
        return " No steady rise or fall is clear."
    if is_clear and held:
        are = words.agree(len(held), "is", "are")
        return f" That link is clear once {words.listing(held)} {are} held fixed."
    if room and not (held or is_clear) and p_value >= 0.05:
        return f" That could be chance: {room} (95% CI)."
    if by_ranks and not held and 0.05 <= p_value < _CLOSE_CALL:
        return " By a test of ranks, that could be chance."
    said = "the evidence for that is only modest" if p_value < 0.05 else "that could be chance"
    said = "that is clear" if is_clear else said
    return (
        f" With {words.listing(held)} held fixed, {said}." if held else f" {words.capital(said)}."
    )


def no_trend(target: str, name: str) -> str:
    """The ups and downs of bins that chance may have made are not worth their figures."""
    return f"No steady rise or fall of {target} with {name} is clear."


def with_tightness(name: str, pair: Relationship) -> str:
    """A column's name, with the figure of a link that is too close to go without one."""
    is_tight = pair.measure == "spearman" and pair.strength >= TIGHT
    return (
        f"{name} (a rank correlation of {words.correlation(pair.estimate)})" if is_tight else name
    )


def further_links(target: str, signs: Mapping[str, float], ways: Sequence[str] = _WAYS) -> str:
    """``signs`` are positive or negative for steady links, and 0 for the others."""
    clauses = [
        f"{way} {words.listing(names, most=4)}"
        for way, sign in zip(ways, (1, -1, 0), strict=True)
        if (names := [name for name, own in signs.items() if np.sign(own) == sign])
    ]
    said = ", and ".join(clauses) if len(clauses) < 3 else "; ".join(clauses)
    return f"{target} also {said}."
