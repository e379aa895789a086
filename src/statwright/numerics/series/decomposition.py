"""A series taken apart into its trend, seasons, breaks and spikes, each only if chance won't do.

The search is Chen and Liu's: grant the strongest of the events that are clear, fit again, and go
on until none is. Every test allows for all the places that were tried, and for noise of any kind
that ``NoisyFit`` knows.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.numerics.arrays import Floats, Ints, power_of_two_above, ranges
from statwright.numerics.series.noise import NoisyFit, differencing_gain, filtered, p_of_best
from statwright.numerics.series.outline import cycle_in
from statwright.numerics.series.scales import PowerScale
from statwright.numerics.series.seasons import wave_counts, waves

EventKind = Literal["level", "slope", "spike"]
FEWEST_FOR_A_TREND, FEWEST_FOR_EVENTS = 6, 12
# The error rates of the searches, which together stay under 5% in benchmarks/study_trend.py.
_ALPHA, _SEASON_ALPHA = 0.012, 0.007
MOST_BREAKS = 6
_MOST_ROUNDS, _MOST_CANDIDATES, _MOST_BRIDGES = 30, 150, 5
_SHORTEST_STRETCH = {"level": 3, "slope": 6}
_LONG_GAP, _LONG, _UNDONE = 4, 1000, 0.7


@frozen
class SeriesEvent:
    """A ``level`` or a ``slope`` that is new from a ``time`` on, or a ``spike`` at that time."""

    kind: EventKind
    time: int
    p_value: float = 1.0

    def column(self, times: Floats) -> Floats:
        return _columns(self.kind, times, np.array([self.time]))[:, 0]


def _columns(kind: EventKind, times: Floats, starts: Floats | Ints) -> Floats:
    """A new slope counts backwards, so that the series' own slope is its latest."""
    since = times[:, None] - starts
    if kind == "slope":
        return np.minimum(since, 0)
    return (since >= 0 if kind == "level" else since == 0).astype(np.float64)


@frozen
class SeriesModel:
    """Values on their scale, with NaN in the gaps, and what has been granted of them.

    ``harmonics`` gives the number of waves for the length of each cycle.
    """

    values: Floats
    harmonics: Mapping[float, int]
    breaks: tuple[SeriesEvent, ...] = ()
    spikes: tuple[SeriesEvent, ...] = ()

    @lazy
    def times(self) -> Floats:
        """Those of the fitted values. Gaps and spikes are closed up, and none is filled."""
        known = np.flatnonzero(~np.isnan(self.values))
        return np.setdiff1d(known, [spike.time for spike in self.spikes]).astype(np.float64)

    @lazy
    def shifts(self) -> tuple[SeriesEvent, ...]:
        """The breaks, and a free level after each long gap, in which anything may have happened."""
        known = np.flatnonzero(~np.isnan(self.values))
        longest = np.argsort(-np.diff(known), kind="stable")[:_MOST_BRIDGES]
        long = [at for at in longest if known[at + 1] - known[at] > _LONG_GAP]
        bridges = [SeriesEvent("level", int(known[at + 1])) for at in long[: len(known) // 12]]
        return (*self.breaks, *bridges)

    def known_columns(self, times: Floats, *, bridged: bool = True) -> Floats:
        shifts = [shift.column(times) for shift in (self.shifts if bridged else self.breaks)]
        seasons = [waves(times, cycle, count) for cycle, count in self.harmonics.items()]
        return np.column_stack([np.empty((len(times), 0)), *shifts, *seasons])

    @property
    def fitted_values(self) -> Floats:
        return self.values[self.times.astype(np.intp)]

    @lazy
    def fit(self) -> NoisyFit:
        return NoisyFit.of(self.fitted_values, self.times, self.known_columns(self.times))

    def slope(self, level: float) -> tuple[float, float, float, float]:
        """The drift since the last turn, the ends of its interval, and its p-value.

        The way that a series went during a long gap is part of that, so a line is drawn across
        each. Those values bring no noise, for which the interval is widened.
        """
        times, fit, known = self.times, self.fit, self.times
        gaps = np.flatnonzero(np.diff(whole := times.astype(np.intp)) > _LONG_GAP)
        if len(gaps):
            times = np.sort(np.append(times, ranges(whole[gaps] + 1, np.diff(whole)[gaps] - 1)))
            effects = np.delete(fit.effects[2:], slice(len(self.breaks), len(self.shifts)))
            columns = self.known_columns(times, bridged=False)
            rest = self.fitted_values - self.known_columns(known, bridged=False) @ effects
            fit = NoisyFit.of(np.interp(times, known, rest) + columns @ effects, times, columns)
        turns = [event.time for event in self.breaks if event.kind == "slope"]
        middle = (max(turns) + times[-1]) / 2 - times.mean() if turns else 0.0
        return fit.slope(level, middle, len(times) / len(known))

    def granting(self, *events: SeriesEvent) -> "SeriesModel":
        if events[0].kind == "spike":
            return replace(self, spikes=(*self.spikes, *events))
        return replace(self, breaks=(*self.breaks, *events))


@frozen
class SeriesParts:
    """On the model's ``scale``, the series is its ``trend``, its ``seasons`` and the rest.

    ``expected`` also draws on each value's neighbours. ``sizes`` are those of the model's breaks.
    """

    model: SeriesModel
    scale: PowerScale
    trend: Floats
    seasons: Mapping[float, Floats]
    season_p_values: Mapping[float, float]
    expected: Floats
    sizes: Sequence[float]


def decomposed(values: Floats, cycles: Sequence[float]) -> SeriesParts:
    """``values`` have NaN in the gaps, and ``cycles`` are the lengths that a season may have."""
    known = values[~np.isnan(values)]
    cycles = [cycle for cycle in cycles if len(known) >= max(2 * int(cycle), cycle + 7)]
    start = {cycle: wave_counts(cycle)[-1] for cycle in cycles if len(known) >= 3 * cycle}
    scale = _even_scale(SeriesModel(values, start))
    model, p_values = _searched(SeriesModel(scale.forth(values), start), cycles)
    # A few spikes can decide the scale, so it is chosen again without them.
    if model.spikes and (better := _even_scale(replace(model, values=values))) != scale:
        scale = better
        model, p_values = _searched(SeriesModel(scale.forth(values), start), cycles)
    return _parts(model, scale, p_values)


def _searched(
    start: SeriesModel, cycles: Sequence[float]
) -> tuple[SeriesModel, dict[float, float]]:
    """With the seasons and events that are clear, and the p-value of each cycle."""
    plain, p_values = _with_seasons(start, cycles)
    if len(start.times) < FEWEST_FOR_EVENTS or (eventful := _with_events(plain)) is plain:
        return plain, p_values
    # An event can hide a season, and the season's peaks can then pass for events.
    model, p_values = _with_seasons(eventful, cycles)
    if model.harmonics != eventful.harmonics:
        model = _with_events(replace(model, breaks=(), spikes=()))
    return model, p_values


def _even_scale(model: SeriesModel) -> PowerScale:
    """By Box and Cox's likelihood. Counts that touch zero take Anscombe's root."""
    known = model.values[~np.isnan(model.values)]
    unit = power_of_two_above(np.abs(known).max())
    if known.min() < 0 or not np.ptp(known):
        return PowerScale(1, unit)
    if known.min() == 0:
        are_sparse = np.mean(known == 0) > 0.02 and np.sum(known == 0) > 1
        return (
            PowerScale(0.5, unit, known[known > 0].min() * 3 / 8)
            if are_sparse
            else PowerScale(1, unit)
        )

    def deviance(scale: PowerScale) -> float:
        fit = replace(model, values=scale.forth(model.values)).fit
        jacobian = 2 * fit.df * np.log(scale.stretch(model.fitted_values)).mean()
        return float(fit.deviance - jacobian + {1: 0, 0.5: 3, 0: 1}[scale.power])

    return min((PowerScale(power, unit) for power in (1, 0.5, 0)), key=deviance)


def _with_seasons(
    model: SeriesModel, cycles: Sequence[float]
) -> tuple[SeriesModel, dict[float, float]]:
    """Each cycle is tested with the others granted, and keeps the waves that repay their number."""
    p_values = {}
    for cycle in cycles:
        others = {other: count for other, count in model.harmonics.items() if other != cycle}
        model = bare = replace(model, harmonics=others)
        counts = [
            c for c in wave_counts(cycle) if bare.fit.df - 2 * c >= 5 and not bare.fit.is_exact
        ]
        tried = [replace(bare, harmonics=others | {cycle: count}) for count in counts]
        each = (one.fit.tested_against(bare.fit) * len(tried) * len(cycles) for one in tried)
        p_values[cycle] = min([1.0, *each])
        if p_values[cycle] < _SEASON_ALPHA:
            worths = [one.fit.gain_over(bare.fit) + 2 * one.fit.df for one in tried]
            model = tried[int(np.argmax(worths))]
    return model, p_values


def _with_events(model: SeriesModel) -> SeriesModel:
    # No kind of noise swings regularly, so a steep side of such a swing would pass for a break.
    swings = not model.harmonics and cycle_in(model.fitted_values)
    found = _granted(model, 0 if swings else MOST_BREAKS)
    return _granted(model, 0) if _is_a_saw(found) else found


def _is_a_saw(model: SeriesModel) -> bool:
    """Whether the slope mostly undoes several jumps, which are then no new levels.

    Shocks that fade look so, as does the same steep week in each year.
    """
    if len(model.breaks) < 2 or any(event.kind != "level" for event in model.breaks):
        return False
    slope, _, *sizes = model.fit.effects[: 2 + len(model.breaks)]
    undone = -slope * np.ptp(model.times) * np.sign(sum(sizes))
    return bool(undone > _UNDONE * np.abs(sizes).sum())


def _granted(model: SeriesModel, most_breaks: int) -> SeriesModel:
    best_break = np.inf
    for _ in range(_MOST_ROUNDS):
        if model.fit.is_exact or model.fit.df < FEWEST_FOR_EVENTS - 2:
            break
        spikes = _spikes(model) if 10 * len(model.spikes) < len(model.times) else []
        kinds: list[EventKind] = ["level", "slope"] if len(model.breaks) < most_breaks else []
        # The search for breaks is the slow one, so it waits while spikes outdo its last find.
        is_far = len(model.times) > _LONG and spikes and spikes[0][0] > best_break
        if (event := _first_clear(model, spikes[:1]) if is_far else None) is None:
            breaks = [best for kind in kinds for best in _best_break(model, kind)]
            best_break = max((ratio for ratio, _ in breaks), default=0)
            if (event := _first_clear(model, [*spikes[:1], *breaks])) is None:
                break
        # In a long series spikes hardly affect each other, so those that lie apart go together.
        together = [event]
        for ratio, spike in spikes[1:] if event.kind == "spike" and len(model.times) > 200 else ():
            if ratio > 40 and all(abs(spike.time - one.time) > 3 for one in together):
                together.append(replace(spike, p_value=p_of_best(ratio, len(model.times))))
        model = model.granting(*together)
    return model


def _first_clear(model: SeriesModel, found: list[tuple[float, SeriesEvent]]) -> SeriesEvent | None:
    events = (_judged(model, *pair) for pair in sorted(found, key=lambda pair: -pair[0]))
    return next((one for one in events if one.p_value < _ALPHA), None)


def _spikes(model: SeriesModel) -> list[tuple[float, SeriesEvent]]:
    """The likeliest spikes with their ratios, greatest first."""
    fit, times = model.fit, model.times
    news = np.abs(fit.innovations(int(fit.chances.argmax())))
    starts = np.unique(times[[0, -1, *np.argsort(-news, kind="stable")[:12]]])
    ratios = fit.ratios(_columns("spike", times, starts))
    return [(ratios[at], SeriesEvent("spike", int(starts[at]))) for at in np.argsort(-ratios)]


def _best_break(model: SeriesModel, kind: EventKind) -> list[tuple[float, SeriesEvent]]:
    """A long series is searched at intervals and at its jolts, and then around the best of them."""
    fit, times, shortest = model.fit, model.times, _SHORTEST_STRETCH[kind]
    places = np.arange(shortest, len(times) - shortest + 1)
    for shift in model.shifts:
        distances = np.abs(places - np.searchsorted(times, shift.time))
        places = places[distances >= (shortest if shift.kind == kind else 0)]
    if not len(places):
        return []
    stride = -(-len(places) // _MOST_CANDIDATES)
    if stride > 1:
        news = np.abs(fit.innovations(int(fit.chances.argmax())))[places]
        rough = np.union1d(places[::stride], places[np.argsort(-news, kind="stable")[:30]])
        near = rough[fit.ratios(_columns(kind, times, times[rough])).argmax()]
        places = places[np.abs(places - near) <= min(stride, _MOST_CANDIDATES // 2)]
    ratios = fit.ratios(_columns(kind, times, times[places]))
    ratio, event = ratios.max(), SeriesEvent(kind, int(times[places[ratios.argmax()]]))
    if kind == "slope" and p_of_best(ratio, len(times)) < _ALPHA:
        ratio = min(ratio, _beyond_a_curve(model, event))
    return [(ratio, event)]


def _beyond_a_curve(model: SeriesModel, event: SeriesEvent) -> float:
    """The ratio for a corner once a smooth curve is granted, since a corner also fits a bend."""
    times = model.times
    curves = np.polynomial.legendre.legvander(2 * (times - times[0]) / np.ptp(times) - 1, 4)[:, 3:]
    known = np.hstack([model.known_columns(times), curves])
    return float(
        NoisyFit.of(model.fitted_values, times, known).ratios(event.column(times)[:, None])[0]
    )


def _judged(model: SeriesModel, ratio: float, event: SeriesEvent) -> SeriesEvent:
    """Where the series is rougher than elsewhere, an event must be the larger for it."""
    n = len(model.times)
    if p_of_best(ratio, n) >= _ALPHA:
        return event
    after = model.granting(event)
    squares = after.fit.innovations(int(after.fit.chances.argmax())) ** 2
    near = np.argsort(np.abs(after.times - event.time), kind="stable")[: max(16, n // 6)]
    roughness = 1 if after.fit.is_exact else max(1, squares[near].mean() / squares.mean())
    return replace(event, p_value=p_of_best(ratio / roughness, n))


def _parts(model: SeriesModel, scale: PowerScale, p_values: Mapping[float, float]) -> SeriesParts:
    every, fitted = np.arange(float(len(model.values))), model.times.astype(np.intp)
    centred, effects = every - model.times.mean(), model.fit.effects
    terms = np.column_stack([centred, centred**2, model.known_columns(every)]) * effects
    widths = [waves(every[:1], cycle, count).shape[1] for cycle, count in model.harmonics.items()]
    steady, *seasonal, _ = np.split(terms, np.cumsum([2 + len(model.shifts), *widths]), axis=1)
    seasons = dict(zip(model.harmonics, (own.sum(axis=1) for own in seasonal), strict=True))

    rest = (model.values - terms.sum(axis=1))[fitted]
    # Swings that last under a tenth of the series are left out of the trend, however they persist.
    cutoff = 2 * np.pi / max(len(rest) / 10, 8)
    gains = model.fit.lasting_gains() / (1 + (differencing_gain(len(rest)) / cutoff**2) ** 2)
    slow = rest.mean() + filtered(rest, gains)
    trend, noise = steady.sum(axis=1) + np.interp(every, fitted, slow), rest - slow

    carried = max(noise[1:] @ noise[:-1] / (noise @ noise + np.finfo(float).tiny), 0)
    nearby = 2 * carried / (1 + carried**2) * np.interp(every, fitted, noise)
    expected = trend + sum(seasons.values()) + nearby
    sizes = effects[2 : 2 + len(model.breaks)].tolist()
    return SeriesParts(model, scale, trend, seasons, p_values, expected, sizes)
