"""Values that stand apart from the rest of their column, judged from its tally alone.

A long tail is no defect. Values count only when a gap cuts them off from the rest, and the gap
is wider than a tail like that of the rest would leave.
"""

import re
from dataclasses import dataclass
from math import expm1, inf, log, sqrt

import numpy as np

from statwright.numerics.arrays import Floats
from statwright.numerics.moments import Moments
from statwright.numerics.quantiles import median, quantiles
from statwright.numerics.tally import Tally

_FEWEST_CASES = 8
_MOST_DETACHED_SHARE = 0.05
_CHANCE = 0.002
# Distances from the median vary by 0.76 of their mean in a normal tail, and 1 in an exponential.
_LIGHT_TAIL = 0.9
_GRID = 2048


@dataclass(frozen=True)
class Conversion:
    """A value in the small unit is ``factor`` times that in the large one, plus ``offset``."""

    factor: float
    units: str = ""
    subject: str = ""
    offset: float = 0.0

    def is_credible(self, name: str, spread: float, gap: float) -> bool:
        """With a wide spread or a narrow gap, in logarithms, some factor would fit by chance."""
        if not re.search(self.subject, name, re.IGNORECASE):
            return False
        size = log(self.factor)
        return bool(self.offset) or (spread < size / 7 and (gap > min(size / 2, 2) or size < 2))


_LENGTH, _MASS = "height|length|stature|waist|^ht", "weight|mass|^wt"
_CONVERSIONS = (
    Conversion(100, "metres and centimetres", _LENGTH),
    Conversion(2.54, "inches and centimetres", _LENGTH),
    Conversion(30.48, "feet and centimetres", _LENGTH),
    Conversion(39.37, "metres and inches", _LENGTH),
    Conversion(12, "feet and inches", _LENGTH),
    Conversion(1000, "kilograms and grams", _MASS),
    Conversion(2.2046, "kilograms and pounds", _MASS),
    Conversion(453.6, "pounds and grams", _MASS),
    Conversion(1.8, "Celsius and Fahrenheit", "temp", offset=32),
    Conversion(1, "Celsius and kelvin", "temp", offset=273.15),
    Conversion(12, "years and months", r"(^|[\W_])age|income|salary"),
    Conversion(60, "minutes and seconds, or hours and minutes", "time|duration"),
    Conversion(18, "mmol/L and mg/dL", "gluc"),
    *(Conversion(factor) for factor in (10, 100, 1000, 1_000_000)),
)


@dataclass(frozen=True)
class Apart:
    """Values ``below`` and ``above`` the ``rest``. A change of units may bring them into it."""

    below: Tally
    rest: Tally
    above: Tally
    conversion: Conversion | None = None

    @classmethod
    def outside(cls, tally: Tally, low: float, high: float) -> "Apart":
        below = tally.between(-inf, np.nextafter(low, -inf))
        above = tally.between(np.nextafter(high, inf), inf)
        return cls(below, tally.between(low, high), above)

    @property
    def values(self) -> Floats:
        return np.concatenate([self.below.values, self.above.values])

    @property
    def n(self) -> int:
        return self.below.n + self.above.n


def detached(tally: Tally) -> Apart | None:
    """The few values at either end that a gap cuts off from the rest."""
    if tally.n < _FEWEST_CASES or len(tally) < 3 or not _is_tame(tally):
        return None
    most = int(max(_MOST_DETACHED_SHARE * tally.n, min(3, tally.n // 8)))
    centre = median(tally)
    n_high = _beyond_gap(tally.values[::-1], tally.counts[::-1], centre, most)
    kept = slice(len(tally) - n_high)
    n_low = _beyond_gap(tally.values[kept], tally.counts[kept], centre, most)
    if not n_low + n_high:
        return None
    return Apart.outside(tally, tally.values[n_low], tally.values[-1 - n_high])


def _is_tame(tally: Tally) -> bool:
    return 1e-100 < max(-tally.values[0], tally.values[-1]) < 1e300


def _beyond_gap(values: Floats, counts: Floats, centre: float, most: int) -> int:
    """How many of the leading values, which run from one end inwards, lie beyond a gap."""
    outwards = np.sign(values[0] - values[-1])
    distances = (values[: most + 1] - centre) * outwards
    doubled = np.flatnonzero((distances[:-1] >= 2 * distances[1:]) & (distances[:-1] > 0))
    for last in doubled[::-1][:8].tolist():
        if counts[: last + 1].sum() <= most:
            rest = Tally(values[:last:-1], counts[:last:-1])
            if _is_cut_off(float(values[last]), rest, centre):
                return last + 1
    return 0


def _is_cut_off(value: float, rest: Tally, centre: float) -> bool:
    """``rest`` runs towards the value, so it descends if the value is a low one."""
    outwards = (rest.values - centre) * np.sign(value - centre)
    inner = Tally(outwards[outwards > 0], rest.counts[outwards > 0])
    if inner.n < 3 or len(rest) < 4:
        return _dwarfs_range(value, rest)
    body, scaled = rest.moments, value
    if value > centre and body.min >= 0:
        positive = rest.values > 0
        body, scaled = Moments.of(np.log(rest.values[positive]), rest.counts[positive]), log(value)
    score = abs(scaled - body.mean) / body.sd if body.n > 4 and body.sd else 0.0
    bell_shaped = abs(body.skewness) < 1 and body.kurtosis < 1
    # A sample from a bell may look otherwise by chance, but not enough to excuse any score.
    leeway = 1 if bell_shaped else 2.5 if body.kurtosis < 5 else inf
    if body.n and score > leeway * _score_limit(body.n):
        return True
    # A short sample says little about its tail, so a skewed one is given a lognormal's.
    if inner.n < 30 and scaled != value and rest.moments.skewness > 0.5 and score < 3.5:
        return False
    return _outruns_tail(abs(value - centre), inner)


def _dwarfs_range(value: float, rest: Tally) -> bool:
    """For a column with no tail to judge by, such as ratings that crowd at the top."""
    span, varying = abs(rest.values[-1] - rest.values[0]), rest.n - rest.counts.max()
    times = 5 if varying >= max(5, rest.n / 10) else 100
    return bool(0 < times * span < abs(value - rest.values[-1]))


def _score_limit(n: int) -> float:
    """About the t score that one of n normal values passes with the chance ``_CHANCE``."""
    return sqrt(n * expm1(2 * log(n / _CHANCE) / n))


def _outruns_tail(distance: float, inner: Tally) -> bool:
    """Whether the step out to ``distance`` is too long for the tail of the ``inner`` distances.

    In an exponential tail the last step is distributed as the mean excess of the tail, and in a
    Pareto tail the same holds for logarithms (Rényi's representation).
    """
    edge, moments = float(inner.values[-1]), inner.moments
    size = min(inner.n, max(12, sqrt(inner.n)))
    limit = size * (_CHANCE ** (-1 / size) - 1)
    start = float(inner.nth(inner.n - size)) if inner.n > size else 0.0
    tail = inner.between(start, inf)
    step = float(np.diff(inner.values[-8:], prepend=0).min())
    if moments.sd < _LIGHT_TAIL * moments.mean:
        return distance - edge > limit * max(tail.moments.mean - start, step / 2)
    # The shift keeps the logarithm steady where the tail reaches in to the centre.
    shift = median(inner)
    logs = np.log((tail.values + shift) / (start + shift))
    mean_excess = max(float(np.average(logs, weights=tail.counts)), 0.15)
    return log((distance + shift) / (edge + shift)) > limit * mean_excess


def mixed_units(tally: Tally, name: str) -> Apart | None:
    """Two separate groups of values that a usual change of units would lay over each other."""
    if tally.n < _FEWEST_CASES or len(tally) < 6 or tally.values[0] <= 0 or not _is_tame(tally):
        return None
    lower, upper = _split_at_widest_ratio(tally)
    rest, few = (lower, upper) if lower.n >= upper.n else (upper, lower)
    if len(rest) < 5:
        return None
    q1, q3 = np.log(quantiles(rest, [0.25, 0.75]))
    width = log(rest.values[-1]) - log(rest.values[0])
    spread = max((q3 - q1) / 1.35, width / 10)
    gap = log(upper.values[0]) - log(lower.values[-1])
    if gap < max(2.5 * spread, 0.4 * width):
        return None
    # Two groups this far apart need not match closely, as they may come from different places.
    slack = 2 * spread if gap > 10 * spread else spread
    for conversion in _CONVERSIONS:
        if conversion.is_credible(name, spread, gap):
            factor, offset = conversion.factor, conversion.offset
            moved = few.values * factor + offset if few is lower else (few.values - offset) / factor
            if moved[0] > 0 and _overlays(Tally(moved, few.counts), rest, slack):
                none = tally.between(inf, inf)
                below, above = (few, none) if few is lower else (none, few)
                return Apart(below, rest, above, conversion)
    return None


def _split_at_widest_ratio(tally: Tally) -> tuple[Tally, Tally]:
    """A coarse grid finds the stretch, which spares a logarithm of every value."""
    grid = np.append(np.arange(0, len(tally) - 1, len(tally) // _GRID + 1), len(tally) - 1)
    widest = int(np.argmax(np.diff(np.log(tally.values[grid]))))
    stretch = tally.values[grid[widest] : grid[widest + 1] + 1]
    last = int(np.argmax(np.diff(np.log(stretch))))
    return tally.between(-inf, stretch[last]), tally.between(stretch[last + 1], inf)


def _overlays(moved: Tally, rest: Tally, spread: float) -> bool:
    low, high = np.log(rest.values[[0, -1]])
    within = log(moved.values[0]) > low - 2 * spread and log(moved.values[-1]) < high + 2 * spread
    shift = abs(log(median(moved)) - log(median(rest)))
    as_tight = not Moments.of(np.log(moved.values), moved.counts).sd > spread * (
        1.3 + 2 / sqrt(moved.n)
    )
    return bool(within) and as_tight and shift < spread * (0.6 + 2.5 / sqrt(moved.n))


def stand_in(tally: Tally) -> Apart | None:
    """A pile of 0, -1 or -9 that the shape of the other values does not lead down to."""
    if len(tally) < 10 or tally.values[0] not in (0, -1, -9) or tally.values[1] < 0:
        return None
    code, count = float(tally.values[0]), float(tally.counts[0])
    if count < 3 or count > tally.n / 2:
        return None
    apart = Apart.outside(tally, tally.values[1], inf)
    lowest, q1, middle, q3 = quantiles(apart.rest, [0.01, 0.25, 0.5, 0.75])
    if code == 0:
        lone = middle > max(8 * (middle - q1), 2.5 * (q3 - q1)) and count < 0.15 * tally.n
        lone = lone and lowest > middle / 2 and count > 3 * apart.rest.between(0, middle / 3).n
    else:
        lone = count > 3 * tally.counts[1:4].max() or tally.values[1] - code > middle / 4 + 2
    return apart if lone else None
