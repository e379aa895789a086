"""Values that stand apart from the rest of their column, judged from its tally alone.

A long tail is no defect. Values count only when a gap cuts them off from the rest, and the gap
is wider than a tail like that of the rest would leave.
"""

from collections.abc import Callable
from math import expm1, inf, log, sqrt
from typing import Literal

import numpy as np

from statwright.core.findings import Evidence
from statwright.core.frozen import frozen
from statwright.methods.conversions import CONVERSIONS, Conversion
from statwright.numerics.arrays import Floats, Ints
from statwright.numerics.moments import Moments
from statwright.numerics.neighbours import neighbours
from statwright.numerics.quantiles import median, quantiles
from statwright.numerics.tally import Tally
from statwright.table.column import Column

Kind = Literal["outliers", "suspect_code", "unit_mixup"]
_FEWEST_CASES = 8
_MOST_DETACHED_SHARE = 0.05
_CHANCE = 0.002
# Distances from the median vary by 0.76 of their mean in a normal tail, and 1 in an exponential.
_LIGHT_TAIL = 0.9
_GRID = 2048
_MOST_LISTED, _FEWEST_IN_OTHER_UNITS = 4, 3


@frozen
class StrayValues(Evidence):
    """The values ``below`` and ``above`` the ``rest`` of a column. ``values`` lists them if few.

    A ``conversion`` of units would bring them into the rest.
    """

    kind: Kind
    below: Moments
    rest: Moments
    above: Moments
    values: tuple[float, ...]
    conversion: Conversion | None

    @classmethod
    def of(
        cls, kind: Kind, tally: Tally, rest: Tally, conversion: Conversion | None = None
    ) -> "StrayValues":
        below, above = _below(tally, rest.low), _above(tally, rest.high)
        listed = (below, above) if len(below) + len(above) <= _MOST_LISTED else ()
        values = tuple(value for side in listed for value in side.loaded().values.tolist())
        return cls(kind, below.moments, rest.moments, above.moments, values, conversion)

    @property
    def n(self) -> int:
        return self.below.n + self.above.n

    @property
    def whole(self) -> Moments:
        return self.rest.merge(self.below).merge(self.above)


def _below(tally: Tally, value: float) -> Tally:
    return tally.between(-inf, np.nextafter(value, -inf))


def _above(tally: Tally, value: float) -> Tally:
    return tally.between(np.nextafter(value, inf), inf)


def stray_values(column: Column, tally: Tally) -> list[StrayValues]:
    """What stands apart in a number or date column."""
    found, is_number = [], column.type == "number"
    if is_number and len(rest := _without_stand_in(tally)) < len(tally):
        found.append(StrayValues.of("suspect_code", tally, rest))
        tally = rest
    usual, conversion = (is_number and _in_usual_units(tally, column.name)) or (tally, None)
    if len(tally) - len(usual) >= _FEWEST_IN_OTHER_UNITS:
        found.append(StrayValues.of("unit_mixup", tally, usual, conversion))
    elif len(rest := _without_detached(tally)) < len(tally):
        explained = (usual.low, usual.high) == (rest.low, rest.high)
        found.append(StrayValues.of("outliers", tally, rest, conversion if explained else None))
    return found


def _without_detached(tally: Tally) -> Tally:
    """Without the few values at either end that a gap cuts off from the rest."""
    if tally.n < _FEWEST_CASES or len(tally) < 3 or not _is_tame(tally):
        return tally
    most = int(max(_MOST_DETACHED_SHARE * tally.n, min(3, tally.n // 8)))
    centre = median(tally)
    return _within_gap(_within_gap(tally, centre, most, 1), centre, most, -1)


def _is_tame(tally: Tally) -> bool:
    return 1e-100 < max(-tally.low, tally.high) < 1e300


def _within_gap(tally: Tally, centre: float, most: int, outwards: int) -> Tally:
    """Without what lies beyond a gap at the top, or at the bottom if ``outwards`` is -1."""

    def doubling(lower: Floats, upper: Floats) -> Ints:
        near, far = ((values - centre) * outwards for values in (lower, upper)[::outwards])
        return np.flatnonzero((far >= 2 * near) & (far > 0))

    size = min(most + 1, len(tally))
    end = range(len(tally) - size, len(tally)) if outwards > 0 else range(size)
    for value in neighbours(tally, end, doubling)[int(outwards > 0), ::outwards][:8].tolist():
        rest = (_below if outwards > 0 else _above)(tally, value)
        if tally.n - rest.n <= most and _is_cut_off(value, rest, centre):
            return rest
    return tally


def _log_moments(tally: Tally, scale: Callable[[Floats], Floats] = np.asarray) -> Moments:
    return tally.over_blocks(
        lambda block, _: Moments.of(np.log(scale(block.values)), block.counts), Moments.merge
    )


def _is_cut_off(value: float, rest: Tally, centre: float) -> bool:
    inner = (_above if value > centre else _below)(rest, centre)
    if inner.n < 3 or len(rest) < 4:
        return _dwarfs_range(value, rest)
    body, scaled = rest.moments, value
    if value > centre and body.min >= 0:
        body, scaled = _log_moments(_above(rest, 0)), log(value)
    score = abs(scaled - body.mean) / body.sd if body.n > 4 and body.sd else 0.0
    bell_shaped = abs(body.skewness) < 1 and body.kurtosis < 1
    # A sample from a bell may look otherwise by chance, but not enough to excuse any score.
    leeway = 1 if bell_shaped else 2.5 if body.kurtosis < 5 else inf
    if body.n and score > leeway * _score_limit(body.n):
        return True
    # A short sample says little about its tail, so a skewed one is given a lognormal's.
    if inner.n < 30 and scaled != value and rest.moments.skewness > 0.5 and score < 3.5:
        return False
    return _outruns_tail(value, inner, centre)


def _dwarfs_range(value: float, rest: Tally) -> bool:
    """For a column with no tail to judge by, such as ratings that crowd at the top."""
    span, varying = rest.high - rest.low, rest.n - rest.commonest.count
    times = 5 if varying >= max(5, rest.n / 10) else 100
    return 0 < times * span < max(value - rest.high, rest.low - value)


def _score_limit(n: int) -> float:
    """About the t score that one of n normal values passes with the chance ``_CHANCE``."""
    return sqrt(n * expm1(2 * log(n / _CHANCE) / n))


def _outruns_tail(value: float, inner: Tally, centre: float) -> bool:
    """Whether the step out to the value is too long for the tail of ``inner``, which is its side.

    In an exponential tail the last step is distributed as the mean excess of the tail, and in a
    Pareto tail the same holds for logarithms (Rényi's representation).
    """
    size = min(inner.n, max(12, sqrt(inner.n)))
    limit = size * (_CHANCE ** (-1 / size) - 1)
    depth, outermost = int(size) + 1, np.arange(min(len(inner), 8))
    if value > centre:
        first = float(inner.nth(inner.n + 1 - depth))
        far, last = inner.between(first, inf), inner.value_at(-1 - outermost)
    else:
        first = float(inner.nth(depth))
        far, last = inner.between(-inf, first), inner.value_at(outermost)
    # From here on, all are distances from the centre.
    tail, distances = far.loaded().mapped(lambda v: abs(v - centre)), abs(last[::-1] - centre)
    distance, edge = abs(value - centre), tail.high
    start = tail.low if inner.n > size else 0.0
    if inner.moments.sd < _LIGHT_TAIL * abs(inner.moments.mean - centre):
        step = float(np.diff(distances, prepend=0).min())
        return distance - edge > limit * max(tail.moments.mean - start, step / 2)
    # The shift keeps the logarithm steady where the tail reaches in to the centre.
    shift = abs(median(inner) - centre)
    logs = np.log((tail.values + shift) / (start + shift))
    mean_excess = max(float(np.average(logs, weights=tail.counts)), 0.15)
    return log((distance + shift) / (edge + shift)) > limit * mean_excess


def _in_usual_units(tally: Tally, name: str) -> tuple[Tally, Conversion] | None:
    """The larger of two separate groups that a change of units would lay over each other."""
    if tally.n < _FEWEST_CASES or len(tally) < 6 or tally.low <= 0 or not _is_tame(tally):
        return None
    last, first = _widest_ratio(tally)
    few_are_lower = tally.nth((tally.n + 1) // 2) > last
    low, high = (first, tally.high) if few_are_lower else (tally.low, last)
    gap, width = log(first) - log(last), log(high) - log(low)
    if gap < 0.4 * width or len(rest := tally.between(low, high)) < 5:
        return None
    q1, q3 = np.log(quantiles(rest, [0.25, 0.75]))
    spread = max((q3 - q1) / 1.35, width / 10)
    if gap < 2.5 * spread:
        return None
    few = _below(tally, first) if few_are_lower else _above(tally, last)
    # Two groups this far apart need not match closely, as they may come from different places.
    slack = 2 * spread if gap > 10 * spread else spread
    for conversion in CONVERSIONS:
        move = conversion.to_small if few_are_lower else conversion.to_large
        if conversion.is_credible(name, spread, gap) and _overlays(few, move, rest, slack):
            return rest, conversion
    return None


def _widest_ratio(tally: Tally) -> tuple[float, float]:
    """A coarse grid finds the stretch, which spares a logarithm of every value."""
    grid = np.append(np.arange(0, len(tally) - 1, len(tally) // _GRID + 1), len(tally) - 1)
    values = tally.value_at(grid)
    (widest,) = _widest(values[:-1], values[1:])
    (last,), (first,) = neighbours(tally, range(grid[widest], grid[widest + 1] + 1), _widest)
    return last, first


def _widest(lower: Floats, upper: Floats) -> Ints:
    return np.argmax(np.log(upper) - np.log(lower), keepdims=True)


def _overlays(few: Tally, move: Callable[[Floats], Floats], rest: Tally, spread: float) -> bool:
    moved = move(np.array([few.low, median(few), few.high]))
    if moved[0] <= 0:
        return False
    low, middle, high = np.log(moved).tolist()
    within = low > log(rest.low) - 2 * spread and high < log(rest.high) + 2 * spread
    close = abs(middle - log(median(rest))) < spread * (0.6 + 2.5 / sqrt(few.n))
    return within and close and not _log_moments(few, move).sd > spread * (1.3 + 2 / sqrt(few.n))


def _without_stand_in(tally: Tally) -> Tally:
    """Without a pile of 0, -1 or -9 that the shape of the other values does not lead down to."""
    if len(tally) < 10 or tally.low not in (0, -1, -9):
        return tally
    code, rest = tally.low, _above(tally, tally.low)
    count = tally.n - rest.n
    if rest.low < 0 or count < 3 or count > tally.n / 2:
        return tally
    lowest, q1, middle, q3 = quantiles(rest, [0.01, 0.25, 0.5, 0.75])
    if code == 0:
        lone = middle > max(8 * (middle - q1), 2.5 * (q3 - q1)) and count < 0.15 * tally.n
        lone = lone and lowest > middle / 2 and count > 3 * rest.between(0, middle / 3).n
    else:
        next_few = rest.between(0, float(rest.value_at(2)))
        lone = count > 3 * next_few.commonest.count or rest.low - code > middle / 4 + 2
    return rest if lone else tally
