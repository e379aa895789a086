"""Forecasts of many series at once, each the average of three ways of smoothing it.

Averages of a few simple methods have led every forecasting competition. These three work on the
series less its seasons: the Theta method (Hyndman and Billah's form), smoothing with a slope, and
smoothing with a drift or with shocks that fade. The last two are themselves averages over their
models, by Akaike's weights.
"""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from statwright.core.frozen import frozen
from statwright.numerics.arrays import Flags, Floats, power_of_two_above, slices
from statwright.numerics.series.seasonal_indices import has_enough_cycles, seasonal_indices
from statwright.numerics.series.smoothing import Smoothed, SmoothingGrid

_GRID = SmoothingGrid.usual()
_MEMBERS = (("level",), ("level", "drift", "slope", "damped"), ("level", "drift", "fading"))
_SERIES_AT_ONCE, _WEEK = 256, 7
_ROUNDING = 1e-25
# Those of a longer cycle are pooled with their neighbours.
_MOST_INDICES = 12
# How far out a spike lies, in upper quartiles of the steps: about six SDs.
_SPIKE, _SPIKE_ROUNDS = 3.75, 3
# The share of a forecast's move that is in doubt, and the length from which a series is long.
_DOUBTED, _LONG = 0.8, 95


@frozen
class Adjusted:
    """A series in a ``unit`` of its own, less its seasons, with its gaps and spikes filled.

    At each time and then those ahead, it is ``values * factors + terms``. Its seasons took
    ``n_indices`` estimates, whose errors the fit cannot show.
    """

    values: Floats
    factors: Floats
    terms: Floats
    unit: float
    n_known: int
    n_indices: float

    @classmethod
    def of(cls, history: Floats, cycles: Sequence[float], ahead: int) -> Self:
        known = ~np.isnan(history)
        unit = power_of_two_above(np.abs(history[known]).max())
        own = history / unit
        parts, usable = _filled(own, known, cycles, ahead), known
        # Among mostly equal values, as in rare counts, the others are all that there is to see.
        is_lumpy = np.mean(np.diff(own[known]) == 0) > 0.4
        for _ in range(0 if is_lumpy else _SPIKE_ROUNDS):
            if not (spikes := _worst_spikes(parts[0]) & usable).any():
                break
            usable = usable & ~spikes
            parts = _filled(own, usable, cycles, ahead)
        if _WEEK in cycles and not is_lumpy and (last := _odd_ends(parts[0]) & usable).any():
            # They may begin a new level, but a holiday is no guide to its weekday.
            values, factors, terms = parts = _filled(own, usable & ~last, cycles, ahead)
            values[last] = ((own - terms[: len(own)]) / factors[: len(own)])[last]
        n_indices = sum(min(c, _MOST_INDICES) for c in cycles if has_enough_cycles(len(own), c))
        return cls(*parts, unit, int(known.sum()), n_indices)


def _filled(
    values: Floats, usable: Flags, cycles: Sequence[float], ahead: int
) -> tuple[Floats, Floats, Floats]:
    """A line across each gap gives a first season, with which the gaps are then filled."""
    n, (adjusted, factors, terms) = (
        len(values),
        _without_seasons(_bridged(values, usable), cycles, ahead),
    )
    if usable.all() or not cycles:
        return adjusted, factors, terms
    seasonal = _bridged(adjusted, usable) * factors[:n] + terms[:n]
    return _without_seasons(np.where(usable, values, seasonal), cycles, ahead)


def _bridged(values: Floats, known: Flags) -> Floats:
    times = np.arange(len(values))
    return values if known.all() else np.interp(times, times[known], values[known])


def _without_seasons(
    values: Floats, cycles: Sequence[float], ahead: int
) -> tuple[Floats, Floats, Floats]:
    """The season of a positive series grows with its level."""
    n, relative = len(values), bool(values.min() > 0)
    factors, terms = np.ones(n + ahead), np.zeros(n + ahead)
    for cycle in (cycle for cycle in cycles if has_enough_cycles(n, cycle)):
        indices = seasonal_indices(values, cycle, ahead, relative=relative)
        if relative:
            values, factors = values / (1 + indices[:n]), factors * (1 + indices)
        else:
            values, terms = values - indices[:n], terms + indices
    return values, factors, terms


def _worst_spikes(values: Floats) -> Flags:
    """Values far from the median of the five around them. The last two may begin a new level.

    A large spike distorts its season in the other cycles, so the lesser ones wait until it is gone.
    """
    found = np.zeros(len(values), bool)
    if len(values) >= 12:
        apart = np.abs(values[2:-2] - np.sort(sliding_window_view(values, 5))[:, 2])
        found[2:-2] = apart > max(_least_spike(values), apart.max() / 2)
    return found


def _odd_ends(values: Floats) -> Flags:
    """Which of the last two values are far from the three before them."""
    found = np.zeros(len(values), bool)
    if len(values) >= 12:
        found[-2:] = np.abs(values[-2:] - np.sort(values[-5:-2])[1]) > _least_spike(values)
    return found


def _least_spike(values: Floats) -> float:
    return float(_SPIKE * np.sort(np.abs(np.diff(values)))[len(values) * 3 // 4])


def forecasts(
    histories: Sequence[Floats], cycles: Sequence[float], ahead: int
) -> tuple[Floats, Floats, Floats]:
    """The estimates, their standard errors and the doubts about their trends.

    Each has a row for each history, whose gaps are NaN.
    """
    order = np.argsort([-len(history) for history in histories], kind="stable")
    estimates, errors, doubts = np.empty((3, len(histories), ahead))
    for some in (order[rows] for rows in slices(len(order), _SERIES_AT_ONCE)):
        adjusted = [Adjusted.of(histories[at], cycles, ahead) for at in some]
        middles, variances = _averaged(adjusted, ahead)
        variances[variances < _ROUNDING] = 0
        factors = np.array([one.unit * one.factors[-ahead:] for one in adjusted])
        terms = np.array([one.unit * one.terms[-ahead:] for one in adjusted])
        estimates[some], errors[some] = middles * factors + terms, np.sqrt(variances) * factors
        doubts[some] = _doubts(adjusted, middles, variances) * factors
    return estimates, errors, doubts


def _doubts(adjusted: Sequence[Adjusted], middles: Floats, variances: Floats) -> Floats:
    """The models take a trend to last, but it may stop or double: an error as large as its move.

    A series earns more trust by being long, and by keeping to its course. So the doubt is at most a
    multiple of the error that builds up with the horizon, of which a noisy straight line has none.
    """
    last, n = np.array([(one.values[-1], one.n_known) for one in adjusted]).T[..., None]
    built_up = np.sqrt(np.maximum(variances - variances[:, :1], 0))
    moves = np.abs(middles - last)
    # The growth of an amount may compound.
    are_amounts = np.array([[one.values.min() > 0] for one in adjusted])
    moves *= np.where(are_amounts, middles / np.where(are_amounts, last, 1), 1).clip(1, 2)
    return np.minimum(_DOUBTED * moves, _LONG / n * built_up)


def _averaged(adjusted: Sequence[Adjusted], ahead: int) -> tuple[Floats, Floats]:
    """A member counts for less where it fits much worse, as Theta does on a straight line."""
    paths, variances, fits = map(np.array, zip(*_members(adjusted, ahead), strict=True))
    weights = (fits.min(axis=0) / fits) ** 3
    weights = (weights / weights.sum(axis=0))[..., None]
    middles = (weights * paths).sum(axis=0)
    lately = np.array([[_roughness_of_late(one.values)] for one in adjusted])
    lately *= [[1 + one.n_indices / one.n_known] for one in adjusted]
    return middles, (weights * (lately * variances + (paths - middles) ** 2)).sum(axis=0)


def _members(adjusted: Sequence[Adjusted], ahead: int) -> Iterator[tuple[Floats, Floats, Floats]]:
    """Each member's estimates and their variances, and its squared error one step ahead."""
    smoothed = Smoothed.of([one.values for one in adjusted], _GRID)
    n, k = np.array([[one.n_known] for one in adjusted]), _GRID.n_chosen
    squares = smoothed.squares + 1e-28 * n
    _, kind_of, sizes = np.unique(_GRID.kinds, return_inverse=True, return_counts=True)
    # Akaike's criterion for short series. Each kind has the same chance, however fine its grid.
    criteria = (
        n * np.log(squares) + 2 * k * n / np.maximum(n - k - 1, 1) + 2 * np.log(sizes[kind_of])
    )
    criteria[n <= k + (k > 3)] = np.inf
    noise = squares / np.maximum(n - np.minimum(k, 4) + 1, 1)
    reaches, factors = _GRID.reaches(ahead), _GRID.variance_factors(ahead)
    drifts = _GRID.kinds == "drift"
    for kinds in _MEMBERS:
        own = np.where(np.isin(_GRID.kinds, kinds), criteria, np.inf)
        weights = np.exp((own.min(axis=1, keepdims=True) - own) / 2)
        weights /= weights.sum(axis=1, keepdims=True)
        paths = (weights * smoothed.levels).sum(axis=1)[
            :, None
        ] + weights * smoothed.slopes @ reaches
        variances = (
            weights * noise @ factors + weights * noise * drifts * smoothed.doubts @ reaches**2
        )
        variances += (weights * noise).sum(axis=1)[:, None] / n
        if kinds == ("level",):
            paths += _theta_drift(adjusted, weights @ _GRID.alpha, ahead)
        yield paths, variances, (weights * noise).sum(axis=1)


def _theta_drift(adjusted: Sequence[Adjusted], alphas: Floats, ahead: int) -> Floats:
    """Half of the slope of the least-squares line, from the time at which the level stands."""
    drifts = []
    for one, alpha in zip(adjusted, alphas, strict=True):
        n = len(one.values)
        times = np.arange(n) - (n - 1) / 2
        slope = times @ one.values / (times @ times)
        lag = min((1 - (1 - alpha) ** n) / alpha, (n + 1) / 2)
        drifts.append(slope / 2 * (np.arange(ahead) + lag))
    return np.array(drifts)


def _roughness_of_late(values: Floats) -> float:
    """The variance of the latest changes over that of all, since swings grow and shrink."""
    changes = np.diff(values)
    squares = (changes - changes.mean()) ** 2
    weights = np.exp(np.arange(1 - len(squares), 1) / max(len(squares) / 4, 12))
    return float(weights @ squares / weights.sum() / squares.mean()) if squares.any() else 1.0
