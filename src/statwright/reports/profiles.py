"""A target's typical value in each group or bin of another column, and the shape that they make."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from math import isclose
from typing import Any, Literal

import numpy as np

from statwright.charting.common import MOST_TOLD, Groups, grouped, tallies
from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.engine.in_step import in_step
from statwright.methods.association import Relationship
from statwright.methods.restating.sample import rank_correlations
from statwright.methods.structure.glimpse import Glimpse, RowGroups
from statwright.methods.structure.names import is_occasion, unit_hint
from statwright.numerics.arrays import Floats
from statwright.numerics.association import rough_tail
from statwright.numerics.moments import MomentsOf
from statwright.numerics.quantiles import median
from statwright.numerics.slopes import midranks
from statwright.numerics.tally import Tally, TallyOf
from statwright.reports.bins import ProfileSpan, in_bins
from statwright.reports.codes import names_kinds
from statwright.reports.privacy import FEWEST_SHOWN
from statwright.reports.records import STRONG_SKEW
from statwright.table.column import Column
from statwright.table.events import event_of
from statwright.table.table import Table

Shape = Literal["rises", "falls", "cliff", "peak", "dip", "uneven"]
_MANY_VALUES, _LONG, _Z, _BEYOND_MANY = 20, 20_000, 1.96, 3.5
_FAIR, _SOLID = 10, 30
_LEAST_SIDE, _STEADY, MOST_LISTED = 0.07, 0.7, 6
# A chi-square on 3 degrees of freedom passes this once in a hundred times.
_PLAIN_TURN = 11.3
_MOST_OF_IT, _EARLY = 0.55, 0.25
_SLOPES, _STRAYS, _MOSTLY_ZERO, _LEVEL = 1.5, 0.005, 0.4, 1.05
_UNKNOWN = re.compile("unknown|missing|unspecified|not (stated|known)|no answer")
_NO_ANSWER = re.compile(
    rf"n/?a|not applicable|does not apply|not asked|{_UNKNOWN.pattern}|\(rare labels\)|"
)


@frozen
class ProfilePoint:
    """A median has its ``interval`` from order statistics, and others get one from a model.

    Among a few thousand rows, a mean or a median may also have the ``other`` of those two.
    """

    span: ProfileSpan
    n: int
    value: float
    std_error: float
    interval: tuple[float, float] | None = None
    other: float | None = None

    @property
    def label(self) -> str:
        return self.span.label


@frozen
class Profile:
    """A ``share`` is of the cases whose target is ``level``, which has these ``codes``.

    The groups are those of ``by`` in the ``table``, by their level there. Some may be ``cut``.
    """

    table: Table
    target: Column
    by: str
    kind: Literal["mean", "median", "share", "rate"]
    groups: dict[str, ProfilePoint]
    is_ordered: bool
    cut: bool
    level: str = ""
    codes: Sequence[float] = ()

    @classmethod
    def of(cls, table: Table, target: str, by: str, *, private: bool) -> "Profile":
        """Of three or more classes and a number, it is the number that is told in each class."""
        is_nominal = table.column(target).type == "category" and len(table.tally(target)) > 2
        if is_nominal and table.column(by).type == "number" and len(table.tally(by)) > 2:
            target, by = by, target
        column, whole = table.column(target), table.tally(target)
        is_ordered = table.column(by).type != "category"
        table, spans = in_bins(table, by) if is_ordered else (table, {})
        is_long = is_long_tailed(column, whole) and table.structure.is_plain
        summary = TallyOf(target) if column.is_labelled else MomentsOf(target)
        found: Groups[Any] = (
            tallies(table, target, by, MOST_TOLD)
            if is_long
            else grouped(table, summary, by, MOST_TOLD)
        )
        parts = {level: part for level, part in found.parts.items() if part.n >= FEWEST_SHOWN}
        if 2 * len(parts) <= len(found.parts) and not private:
            parts = {level: part for level, part in found.parts.items() if part.n > 1}
        cut = bool(found.notes) or len(parts) < sum(part.n > 0 for part in found.parts.values())
        codes, level = (
            event_in(column, whole, [*parts.values()]) if column.is_labelled else ([], "")
        )
        figures = in_step(_median, list(parts.values())) if is_long else []
        # Medians that tie would not show which way the groups differ.
        if is_long and len({value for value, *_ in figures}) == 1:
            is_long, parts = False, {name: tally.moments for name, tally in parts.items()}
        if column.is_labelled:
            figures = [_share(tally, codes) for tally in parts.values()]
        elif not is_long:
            figures = [(m.mean, m.sd / m.n**0.5, None) for m in parts.values()]
        points = {
            name: ProfilePoint(spans.get(name, ProfileSpan(name, name)), int(part.n), *own)
            for (name, part), own in zip(parts.items(), figures, strict=True)
        }
        if is_long and whole.n <= _LONG:
            points = {n: replace(p, other=parts[n].moments.mean) for n, p in points.items()}
        elif whole.n <= _LONG and len(whole) > _MANY_VALUES and not is_ordered:
            points = points if column.is_labelled else _with_medians(table, target, by, points)
        kind: Any = "share" if column.is_labelled else "median" if is_long else "mean"
        profile = cls(table, column, by, kind, points, is_ordered, cut, level, codes)
        return profile if profile.has_direction else _by_share_above_zero(profile)

    @property
    def points(self) -> list[ProfilePoint]:
        return list(self.groups.values())

    @lazy
    def compared(self) -> list[ProfilePoint]:
        """Not the labels that only say "not applicable", nor groups too thin to be an extreme."""
        points = [p for p in self.points if self.is_ordered or not self._says_nothing(p.label)]
        points = points if len(points) > 1 else self.points
        fewest = fewest_compared([point.n for point in points], of_shares=self.kind == "share")
        if len(points) < 3 or self.is_ordered:
            return points
        return _without_flukes([point for point in points if point.n >= fewest])

    def _says_nothing(self, label: str) -> bool:
        """A label such as "No internet service" says why several columns have no answer."""
        said, columns = label.strip().lower(), self.table.columns.values()
        is_beside_no = "no" in map(str.lower, self.groups) and said.startswith(
            ("no ", "no_", "no-")
        )
        is_shared = said.startswith("no ") and sum(label in c.levels for c in columns) > 1
        return bool(_NO_ANSWER.fullmatch(said) or is_beside_no or is_shared)

    @property
    def unknown(self) -> ProfilePoint | None:
        """Rows of no known group, if they lie further from the others than those do apart."""
        low, high = (point.value for point in self.extremes)
        for point in (p for p in self.points if p not in self.compared):
            if _UNKNOWN.fullmatch(point.label.strip().lower()):
                is_far = not 2 * low - high <= point.value <= 2 * high - low
                if is_far and all(_stand_apart(point, end, 0, 4) for end in self.extremes):
                    return point
        return None

    @property
    def levels_off(self) -> ProfilePoint | None:
        """Of a rise or fall with age or time: an early group by which most of it is over."""
        if self.shape not in ("rises", "falls") or not is_occasion(self.by):
            return None
        first, *inner, last = self.points
        for point in inner if len(inner) > 2 else ():
            done = (point.value - first.value) / (last.value - first.value)
            gone = (point.span.place - first.span.place) / (last.span.place - first.span.place)
            if done > _MOST_OF_IT:
                is_sure = _stand_apart(point, first, 0, 10) and done < 1
                return point if gone < _EARLY and is_sure else None
        return None

    @property
    def extremes(self) -> tuple[ProfilePoint, ProfilePoint]:
        """The lowest and the highest. Of equals in an order, those nearest its ends."""
        step = -1 if self.shape == "falls" else 1
        low, *_, high = sorted(self.compared[::step], key=lambda point: point.value)
        return low, high

    @property
    def is_flat(self) -> bool:
        low, high = self.extremes
        return isclose(low.value, high.value, rel_tol=1e-11)

    @property
    def ends(self) -> tuple[ProfilePoint, ProfilePoint]:
        """Of a steady rise or fall: each extreme, pooled with any groups that lie beyond it."""
        points = self.points
        first, last = sorted(map(points.index, self.extremes))
        if self.kind == "median" or self.table.structure.weights:
            return points[first], points[last]
        return _pooled(points[: first + 1]), _pooled(points[last:])

    @property
    def thin(self) -> list[ProfilePoint]:
        return [
            p for p in self.points if p not in self.compared and not self._says_nothing(p.label)
        ]

    @property
    def has_thin_extremes(self) -> bool:
        """Whether a group that was passed over is, or may be, further out."""
        low, high = self.extremes
        beyond = any(not low.value <= point.value <= high.value for point in self.thin)
        return beyond or (self.cut and len(self.compared) > 2)

    @property
    def has_direction(self) -> bool:
        return len(self.groups) == 2 or self.shape in ("rises", "falls", "cliff") or self.tends

    @property
    def is_listed(self) -> bool:
        """Whether it is told group by group, and not as a course along the column."""
        points = self.compared
        are_single = all(p.span.first == p.span.last for p in points)
        is_few = are_single and (len(points) <= MOST_LISTED or is_code(self.by))
        return is_few or len(points) <= 3 or not self.is_ordered

    @property
    def tends(self) -> bool:
        """Whether an uneven course still leads from one end to the other."""
        if self.shape != "uneven" or self.is_listed:
            return False
        if self.rough_ends:
            return True
        values, sizes = np.array([(point.value, point.n) for point in self.points]).T
        gap, places = values[-1] - values[0], np.arange(len(values), dtype=np.float64)
        if not abs(gap) > np.ptp(values) / 3:
            return False
        is_same_way = gap * np.cov(places, values / abs(values).max(), aweights=sizes)[0, 1] > 0
        return bool(is_same_way) and _left_by(places, values, sizes) < 1 - _STEADY**2

    @lazy
    def rough_ends(self) -> tuple[ProfilePoint, ProfilePoint] | None:
        """The two outer parts of groups that slope, and stray from a line only as chance would."""
        points, side = self.points, round(len(self.points) / 3)
        values, sizes, errors = np.array([(p.value, p.n, p.std_error) for p in points]).T
        if len(points) < 4 or not (variance := np.mean(sizes * errors**2)) > 0:
            return None
        if not np.ptp(values):
            return None
        places = np.arange(len(points), dtype=np.float64)
        between = sizes @ (values - np.average(values, weights=sizes)) ** 2 / variance
        left = between * _left_by(places, values, sizes)
        if between - left < _SLOPES**2 or rough_tail(left, len(points) - 2) < _STRAYS:
            return None
        can_pool = self.kind != "median" and not self.table.structure.weights
        first, last = (
            (_pooled(points[:side]), _pooled(points[-side:]))
            if can_pool
            else (points[0], points[-1])
        )
        slope = np.cov(places, values, aweights=sizes)[0, 1]
        return (first, last) if slope * (last.value - first.value) > 0 else None

    @lazy
    def shape(self) -> Shape:
        points = self.points
        values = np.array([point.value for point in points])
        if not self.is_ordered or len(points) < 3 or not np.ptp(values):
            return "uneven"
        if (
            is_code(self.by)
            and points[0].label != "0"
            and all(point.span.first == point.span.last for point in points)
        ):
            return "uneven"
        if self.cliff:
            return "cliff"
        for shape, at in (("peak", values.argmax()), ("dip", values.argmin())):
            sides = (sum(point.n for point in own) for own in (points[:at], points[at + 1 :]))
            if min(sides) < _LEAST_SIDE * sum(point.n for point in points):
                continue
            if all(_stand_apart(points[at], points[end], np.ptp(values) / 4) for end in (0, -1)):
                return "peak" if shape == "peak" else "dip"
        wander = np.abs(np.diff(values)).sum() / max(abs(values[-1] - values[0]), 1e-300)
        first, last = sorted((values.argmin(), values.argmax()))
        is_inside = max(first, len(values) - 1 - last) > len(values) / (3 + (self.kind == "median"))
        if is_inside and wander > _LEVEL:
            return "uneven"
        if wander > (1 + 1e-9 if len(values) < 5 else (len(values) / 1.5) ** 0.5):
            return "uneven"
        return "rises" if values[-1] > values[0] else "falls"

    @property
    def setback(self) -> tuple[ProfilePoint, ProfilePoint] | None:
        """Both sides of a large, clear step against its course over time."""
        points, (low, high) = self.points, self.extremes
        steps = np.diff([point.value for point in points])
        steps *= np.sign(steps.sum())
        at = int(steps.argmin())
        is_back = steps[at] < 0 and is_occasion(self.by)
        is_clear = _stand_apart(points[at], points[at + 1], (high.value - low.value) / 4, 3.3)
        return (points[at], points[at + 1]) if is_back and is_clear else None

    @lazy
    def cliff(self) -> tuple[ProfilePoint, ProfilePoint] | None:
        """Both sides of one step that fits the groups far better than a line or a curve does."""
        points = self.points
        if len(points) < 5 or self.kind == "median" or self.table.structure.weights:
            return None
        places, values, sizes = np.array([(p.span.place, p.value, p.n) for p in points]).T
        at = int(np.abs(np.diff(values)).argmax()) + 1
        if not _stand_apart(points[at - 1], points[at], np.ptp(values) / 2, 4):
            return None
        # One wide group at an end is as likely the steep part of a curve.
        is_wide = all(p.span.first != p.span.last for p in points[at - 1 : at + 1])
        if is_wide and at in (1, len(points) - 1):
            return None
        forms = np.arange(len(points)) >= at, places, np.arange(len(points))
        step, *lines = (_left_by(np.array(form, np.float64), values, sizes) for form in forms)
        is_sharp = step <= min(0.15, min(lines) / 3)
        return (_pooled(points[:at]), _pooled(points[at:])) if is_sharp else None


def _by_share_above_zero(means: Profile) -> Profile:
    """Of a number that is mostly 0, ranks follow that share, while a few far values sway a mean."""
    table, name = means.table, means.target.name
    tally, is_plain = table.tally(name), table.structure.is_plain
    if not (means.kind == "mean" and means.is_ordered and is_plain and tally.n <= _LONG):
        return means
    if tally.low != 0 or tally.between(0, 0).n < _MOSTLY_ZERO * tally.n:
        return means
    parts = tallies(table, name, means.by, MOST_TOLD).parts
    groups = {
        level: ProfilePoint(point.span, point.n, 1 - zeros, error)
        for level, point in means.groups.items()
        for zeros, error, _ in [_share(parts[level], [0])]
    }
    shares = replace(means, kind="share", groups=groups, level="above 0")
    return shares if shares.has_direction else means


def _with_medians(
    table: Table, target: str, by: str, means: dict[str, ProfilePoint]
) -> dict[str, ProfilePoint]:
    """Links go by ranks, so a few groups with like means may plainly differ in their medians."""

    def are_apart(points: Iterable[ProfilePoint], z: float) -> bool:
        low, *_, high = sorted(points, key=lambda point: point.value)
        return _stand_apart(low, high, 0, z)

    if table.structure.weights or not 1 < len(means) <= MOST_LISTED or are_apart(means.values(), 2):
        return means
    parts = tallies(table, target, by, MOST_TOLD).parts
    medians = {n: ProfilePoint(p.span, p.n, *_median(parts[n])) for n, p in means.items()}
    if not are_apart(medians.values(), 3):
        return means
    return {name: replace(point, other=medians[name].value) for name, point in means.items()}


def fewest_compared(sizes: Sequence[float], *, of_shares: bool) -> float:
    """The rows that a group needs, to be told as an extreme among groups of these sizes."""
    enough = _SOLID if of_shares else _FAIR
    solid = [size for size in sizes if size >= enough]
    if len(solid) > MOST_LISTED and 2 * sum(solid) > sum(sizes):
        return enough
    # Among many groups of a few rows, some share is sure to be 0 or 100%.
    if of_shares and len(sizes) > _MANY_VALUES and sum(size >= _FAIR for size in sizes) > 2:
        return _FAIR
    return min(enough, float(np.median(sizes or [0])) / 3)


def medians_compared(parts: Mapping[str, Tally]) -> dict[str, float]:
    """Of the groups that could be told as an extreme."""
    fewest = fewest_compared([own.n for own in parts.values()], of_shares=False)
    kept = {label: own for label, own in parts.items() if own.n >= fewest}
    points = [
        ProfilePoint(ProfileSpan(label, label), int(kept[label].n), *figures)
        for label, figures in zip(kept, in_step(_median, list(kept.values())), strict=True)
    ]
    return {point.label: point.value for point in _without_flukes(points)}


def _without_flukes(points: list[ProfilePoint]) -> list[ProfilePoint]:
    """Among many groups, chance or one odd row puts some small one furthest out."""
    solid = [point for point in points if point.n >= _SOLID]
    if len(points) <= _MANY_VALUES or len(solid) <= MOST_LISTED:
        return points
    low, middle, high = np.quantile([point.value for point in solid], [0, 0.5, 1])
    spread = np.median([point.std_error * point.n**0.5 for point in solid])
    return [
        p
        for p in points
        if low <= p.value <= high
        or abs(p.value - middle) > max(_Z * p.std_error, _BEYOND_MANY * spread / p.n**0.5)
    ]


def _left_by(x: Floats, y: Floats, sizes: Floats) -> float:
    (xx, xy), (_, yy) = np.cov(x / abs(x).max(), y / abs(y).max(), aweights=sizes)
    return float(1 - xy**2 / (xx * yy)) if xx * yy > 0 else 1.0


def _stand_apart(first: ProfilePoint, second: ProfilePoint, least: float, z: float = 2.5) -> bool:
    error = np.hypot(first.std_error, second.std_error)
    return bool(abs(first.value - second.value) > max(least, z * error))


def _pooled(points: Sequence[ProfilePoint]) -> ProfilePoint:
    n, span = sum(p.n for p in points), ProfileSpan(points[0].span.first, points[-1].span.last)
    return ProfilePoint(span, n, sum(p.n * p.value for p in points) / n, np.nan)


def is_long_tailed(column: Column, tally: Tally) -> bool:
    """A long tail sways a mean, but a median says little of a column that is mostly one value."""
    is_skewed = column.type == "number" and abs(tally.moments.skewness) > STRONG_SKEW
    return is_skewed and tally.commonest.count < 0.2 * tally.n


def is_code(name: str) -> bool:
    """Whether a column is named as a kind or a place, so that its numbers may have no order."""
    is_place = name.isalpha() and unit_hint(name) in ("group", "place")
    return is_place or names_kinds(name)


def leaning(table: Table, sample: Glimpse, target: str, pair: Relationship) -> float:
    """The sign with which the target, or its event, goes with the other column, or else 0."""
    other = pair.x if pair.y == target else pair.y
    if table.column(other).type == "category" or is_code(other):
        return 0.0
    if pair.measure != "changes" and _turns(sample, target, other):
        return 0.0
    if pair.measure not in ("rank_epsilon", "cramers_v"):
        return pair.estimate
    tally = table.tally(target).loaded()
    if len(tally) != 2 or not {target, other} <= {*sample.columns}:
        return 0.0
    (code,), _ = event_in(table.column(target), tally)
    rho = rank_correlations([sample.cells(target), sample.cells(other)])[0, 1]
    is_sure = sample.grouping(target).count == 2 and (sample.n == table.n or rho**2 * sample.n > 9)
    return float(rho if code == tally.high else -rho) * is_sure


def _turns(sample: Glimpse, target: str, other: str) -> bool:
    """Whether the fifths of a column plainly account for over twice what a line through it does."""
    if not {target, other} <= {*sample.columns}:
        return False
    both = ~np.isnan(sample.cells(target) + sample.cells(other))
    y, x = (midranks(sample.cells(name)[both]) for name in (target, other))
    if not (both.any() and np.ptp(x) and np.ptp(y)):
        return False
    line = np.corrcoef(x, y)[0, 1] ** 2
    fifths = 1 - RowGroups.of(x * 5 // (len(x) + 1)).centred(y).var() / y.var()
    return bool(fifths - line > max(line, _PLAIN_TURN / len(x)))


def event_in(column: Column, whole: Tally, parts: Sequence[Tally] = ()) -> tuple[list[float], str]:
    """Of two labels the event, of an order its upper part, and else the one that varies most."""
    labels, codes = [column.levels[int(code)] for code in whole.values], whole.values.tolist()
    if len(labels) == 2:
        at = event_of(labels, whole.counts.tolist(), None, column.name)
    elif column.type == "ordinal":
        at = 1 + int(np.argmin(abs(whole.cumulative[:-1] - whole.n / 2)))
        return codes[at:], labels[at] + " or above" * (at < len(labels) - 1)
    else:
        ranges = [np.ptp([_share(t, [code])[0] for t in parts] or [0]) for code in codes]
        at = int(np.argmax(np.round(ranges, 9)))
    return [codes[at]], labels[at]


Figures = tuple[float, float, tuple[float, float] | None]


def _share(tally: Tally, codes: Sequence[float]) -> Figures:
    count = float(tally.counts[np.isin(tally.values, codes)].sum())
    eased = (count + 2) / (tally.n + 4)
    return count / tally.n, (eased * (1 - eased) / (tally.n + 4)) ** 0.5, None


def _median(tally: Tally) -> Figures:
    rank = max(np.floor((tally.n + 1 - _Z * tally.n**0.5) / 2), 1)
    low, high = tally.nth([rank, tally.n + 1 - rank]).tolist()
    return median(tally), (high - low) / 2 / _Z, (low, high)
