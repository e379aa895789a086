"""The plain outline of a series: one step, a regular swing, or a few long rises and falls.

These describe the values that there are, and test nothing about what made them.
"""

import numpy as np

from statwright.numerics.arrays import Floats, in_own_unit
from statwright.numerics.slopes import midranks

_FEWEST, _MOST_TURNS, _STRIDE = 20, 4, 10
SMOOTH = 0.6


def persistence(values: Floats) -> float:
    """The correlation of each value with the next."""
    if len(values) < 4 or not (np.ptp(values[1:]) and np.ptp(values[:-1])):
        return 0.0
    values = in_own_unit(values)[0]
    return float(np.corrcoef(values[1:], values[:-1])[0, 1])


def wanders(values: Floats) -> bool:
    """Whether a positive series is like a random walk in logs, by the ratio of two variances.

    >>> steps = np.random.default_rng(1).normal(size=500) / 100
    >>> wanders(np.exp(steps.cumsum())), wanders(np.exp(steps))
    (True, False)
    """
    if len(values) < 5 * _FEWEST or values.min() <= 0:
        return False
    logs = np.log(values)
    single, several = np.var(np.diff(logs)), np.var(logs[_STRIDE:] - logs[:-_STRIDE]) / _STRIDE
    return bool(0.6 * single < several < 1.6 * single)


def off_the_line(values: Floats) -> Floats:
    times, centred = np.arange(len(values)) - (len(values) - 1) / 2, values - values.mean()
    return np.asarray(centred - times * (times @ centred) / (times @ times))


def step_in(values: Floats) -> int | None:
    """Where a second level begins, if two fit well, better than a line does, and leave only noise.

    >>> step_in(np.repeat([9.0, 5.0], [12, 18]) + np.tile([0, 1, -1], 10))
    12
    """
    n, ranks = len(values), midranks(values)
    if n < _FEWEST or not np.ptp(values):
        return None
    sizes, centred = np.arange(1, n), ranks - ranks.mean()
    whole = centred @ centred
    shares = np.cumsum(centred)[:-1] ** 2 * n / (sizes * (n - sizes)) / whole
    at = int(shares.argmax()) + 1
    share, by_line = shares[at - 1], 1 - np.sum(off_the_line(ranks) ** 2) / whole
    rest = np.concatenate([own - own.mean() for own in np.split(values, [at])])
    fits = share > max(0.25, 16 / n, by_line + 0.1) and persistence(rest) < 0.4
    return at if fits and min(at, n - at) >= max(5, n / 8) else None


def cycle_in(values: Floats) -> int | None:
    """The length of a swing that comes round four times or more, by the ranks' autocorrelations.

    >>> cycle_in(np.sin(np.arange(60) * 2 * np.pi / 9))
    9
    """
    if len(values) < 2 * _FEWEST or not (rest := off_the_line(midranks(values))).round(6).any():
        return None
    power = np.abs(np.fft.rfft(rest, 2 * len(rest))) ** 2
    alike = np.fft.irfft(power)[: len(rest) // 4 + 2] / (rest @ rest)
    crossings = np.flatnonzero(np.diff(alike > 0)) + 1
    if len(crossings) < 2:
        return None
    start, end = crossings[1], [*crossings, len(alike)][2]
    lag, least = int(start + alike[start:end].argmax()), max(0.4, 3.3 / len(rest) ** 0.5)
    is_regular = alike[lag] > least and alike[:lag].min() < -least
    return lag if is_regular and 4 <= lag < len(alike) - 1 else None


def turns_in(values: Floats) -> list[int]:
    """The places of a smooth series' few great peaks and troughs.

    >>> turns_in(np.array([1.0, 2, 4, 6, 8, 9, 8, 6, 5, 4, 3, 4, 5, 7]))
    [5, 10]
    """
    if len(values) < 8 or persistence(values) < SMOOTH:
        return []
    noise = 2.5 * float(np.median(np.abs(np.diff(values))))
    each = (_turns(values, max(np.ptp(values) / parts, noise)) for parts in (4.5, 3, 2))
    # Turns that follow each other at once are one spike.
    lasting = (own for own in each if np.all(np.diff([0, *own]) >= len(values) / 25))
    return next((turns for turns in lasting if len(turns) <= _MOST_TURNS), [])


def _turns(values: Floats, least: float) -> list[int]:
    """Each extreme that the series moves ``least`` to reach, and as much to leave."""
    found, way, low, high = list[int](), 0, 0, 0
    for at, value in enumerate(values):
        low, high = at if value < values[low] else low, at if value > values[high] else high
        if way <= 0 and value - values[low] >= least:
            found += [low] * bool(way)
            way, high = 1, at
        elif way >= 0 and values[high] - value >= least:
            found += [high] * bool(way)
            way, low = -1, at
    return found
