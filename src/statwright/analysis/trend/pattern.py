"""The trend, seasons, breaks and unusual periods of a series, in its own units."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from statwright.core.frozen import frozen
from statwright.engine.memory import one_blas_thread
from statwright.methods.series.schedule import Schedule
from statwright.methods.series.series import TimeSeries
from statwright.numerics.arrays import Floats
from statwright.numerics.series.decomposition import (
    FEWEST_FOR_A_TREND,
    FEWEST_FOR_EVENTS,
    EventKind,
    SeriesParts,
    decomposed,
)

# Among counts that are often zero, a value is far out more often than the test allows for.
_SPARSE_P_VALUE = 1e-4
_ROUNDING, _BESIDE, _MOST_OF_IT, _SOME_OF_IT = 1e-13, 8, 0.7, 0.2


@frozen
class SteadyChange:
    """The steady change in a year, or if not ``yearly`` in a period, apart from any jumps.

    ``slope`` is in the series' units and ``growth`` a share, each an estimate and its interval. A
    trend that ``compounds`` keeps its growth, and any other its slope. It holds ``since`` a place.
    """

    slope: tuple[float, float, float]
    growth: tuple[float, float, float] | None
    p_value: float
    yearly: bool
    compounds: bool
    since: int | None

    @property
    def is_clear(self) -> bool:
        return self.slope[1] > 0 or self.slope[2] < 0


@frozen
class Season:
    """How far each of a cycle's ``phases`` lies from the usual ``level``."""

    cycle: float
    phases: tuple[str, ...]
    effects: Floats
    level: float
    p_value: float

    @property
    def shares(self) -> Floats:
        return self.effects / (self.level if self.level > 0 else np.nan)

    @property
    def peak_and_trough(self) -> tuple[int, int]:
        return int(self.effects.argmax()), int(self.effects.argmin())


@frozen
class Break:
    """The trend's level, or its slope in a period, ``before`` and ``after`` a place.

    A new level ``is_gradual`` if the step at that place is only a part of the way to it. One that
    ``is_unseen`` only departs from the course, as when a steady rise pauses.
    """

    place: int
    kind: EventKind
    before: float
    after: float
    p_value: float
    is_gradual: bool = False
    is_unseen: bool = False


@frozen
class UnusualPeriod:
    place: int
    value: float
    expected: float
    p_value: float


@frozen
class Pattern:
    """``trend`` and ``seasonal`` have a value for each period, or NaN beyond the whole ones.

    ``cycles_tried`` are those that the series is long enough to test. ``turn`` is the place of a
    peak or trough from which the trend has come a long way back. Its ``ends`` are given if they
    lie well apart with no break between.
    """

    trend: Floats
    seasonal: Floats
    drift: SteadyChange
    seasons: tuple[Season, ...]
    breaks: tuple[Break, ...]
    unusual: tuple[UnusualPeriod, ...]
    cycles_tried: dict[float, float]
    events_tried: bool
    turn: int | None
    ends: tuple[float, float] | None
    is_constant: bool

    @property
    def oddest(self) -> UnusualPeriod:
        return max(self.unusual, key=lambda one: abs(one.value - one.expected))


def pattern_of(series: TimeSeries, level: float) -> Pattern | None:
    """From the whole periods, if there are enough. Sums are first brought to one length."""
    schedule, values = series.schedule, np.where(series.is_whole, series.fitted_values, np.nan)
    known = np.flatnonzero(~np.isnan(values))
    if len(known) < FEWEST_FOR_A_TREND:
        return None
    if np.ptp(values[known]) <= _ROUNDING * np.abs(values[known]).max():
        values[known] = values[known[0]]
    first, span = int(known[0]), slice(known[0], known[-1] + 1)
    lengths = np.ones(len(values)) if series.lengths is None else series.lengths
    lengths = lengths / lengths[known].mean()
    even = (values / lengths)[span]
    # On a busy machine, BLAS threads wait on each other far longer than they work.
    with one_blas_thread():
        parts = decomposed(even, schedule.cycles)
    scale, model = parts.scale, parts.model

    # The mean of roots or logs, taken back, falls short of the mean.
    fitted, seasons = model.times.astype(np.intp), sum(parts.seasons.values(), np.zeros(len(even)))
    plain = scale.back(parts.trend + seasons)
    lift = even[fitted].sum() / plain[fitted].sum() if scale.power != 1 and plain.any() else 1.0
    trend, seasonal = np.full((2, len(values)), np.nan)
    cycle_means = _mean_over_seasons(parts, seasons)
    trend[span], seasonal[span] = lift * cycle_means, lift * (plain - cycle_means)

    expected = lift * scale.back(parts.expected) * lengths[span]
    unusual = [
        UnusualPeriod(first + one.time, values[first + one.time], expected[one.time], one.p_value)
        for one in sorted(model.spikes, key=lambda spike: spike.time)
        if not scale.shift or one.p_value < _SPARSE_P_VALUE
    ]
    adjusted = values / lengths - seasonal
    breaks = tuple(_as_seen(_breaks(parts, trend[span], first), adjusted))
    least = _least_move(trend[span], adjusted[span])
    turn, ends = _turn(trend[span], least), (trend[first], trend[known[-1]])
    return Pattern(
        trend,
        seasonal,
        _drift(parts, schedule, trend[span], breaks, level),
        tuple(_season(parts, schedule, cycle, span, lift) for cycle in sorted(parts.seasons)),
        breaks,
        tuple(unusual),
        dict(parts.season_p_values),
        len(known) >= FEWEST_FOR_EVENTS,
        None if breaks or turn is None else first + turn,
        ends if not breaks and abs(ends[1] - ends[0]) > least else None,
        not np.ptp(values[known]),
    )


def _mean_over_seasons(parts: SeriesParts, seasons: Floats) -> Floats:
    """The trend as the level of a whole cycle, which on a curved scale is above the midpoint's."""
    if not parts.seasons:
        return parts.scale.back(parts.trend)
    typical = np.quantile(seasons, np.linspace(0.01, 0.99, 50))
    return parts.scale.back(parts.trend[:, None] + typical - typical.mean()).mean(axis=1)


def _drift(
    parts: SeriesParts, schedule: Schedule, trend: Floats, breaks: tuple[Break, ...], level: float
) -> SteadyChange:
    fit, (*ends, p_value) = parts.model.fit, parts.model.slope(level)
    in_a_year, scale, usual = schedule.in_a_year or np.inf, parts.scale, trend.mean()
    yearly = len(trend) >= 1.5 * in_a_year
    scaled = np.array(ends) * (in_a_year if yearly else 1)
    if fit.is_exact and abs(ends[0]) * len(trend) < 1e-9 * np.abs(parts.trend).max() + 1e-300:
        scaled, p_value = np.zeros(3), 1.0
    slope = scaled / scale.stretch(np.array(usual))
    growth = np.expm1(scaled) if scale.power == 0 else slope / usual if trend.min() > 0 else None
    since = max((one.place for one in breaks if one.kind == "slope"), default=None)
    shares = None if growth is None else tuple(growth.tolist())
    return SteadyChange(tuple(slope.tolist()), shares, p_value, yearly, scale.power == 0, since)


def _season(
    parts: SeriesParts, schedule: Schedule, cycle: float, span: slice, lift: float
) -> Season:
    """A smooth season can misplace the highest or lowest phase, and each then has its own mean."""
    places, names = schedule.phases(cycle)
    codes, own = np.unique(places[span], return_inverse=True)
    fitted, smooth = (
        parts.model.times.astype(np.intp),
        np.median(parts.trend) + parts.seasons[cycle],
    )
    rest = (parts.model.values - parts.trend - sum(parts.seasons.values()))[fitted]
    sums, sizes = (np.bincount(own[fitted], weights, len(codes)) for weights in (rest, None))
    means, seen = (
        np.bincount(own, lift * parts.scale.back(at_usual)) / np.bincount(own)
        for at_usual in (smooth, smooth + (sums / sizes.clip(1))[own])
    )
    if (means.argmin(), means.argmax()) != (seen.argmin(), seen.argmax()):
        means = seen
    phases, p_value = tuple(names[code] for code in codes), parts.season_p_values[cycle]
    return Season(cycle, phases, means - means.mean(), float(means.mean()), p_value)


def _breaks(parts: SeriesParts, trend: Floats, first: int) -> tuple[Break, ...]:
    """A slope is the trend's average up to the next break on that side."""
    events = sorted(parts.model.breaks, key=lambda event: event.time)
    sizes, scale = dict(zip(parts.model.breaks, parts.sizes, strict=True)), parts.scale
    found = []
    for event in events:
        at = event.time
        if event.kind == "level":
            with_it, without = scale.back(parts.trend[at] - np.array([0, sizes[event]]))
            after = trend[at]
            before = (
                after * without / with_it
                if scale.power != 1 and with_it
                else after + without - with_it
            )
        else:
            start = max((other.time for other in events if other.time < at - 1), default=0)
            end = min((other.time for other in events if other.time > at + 1), default=len(trend))
            before, after = np.diff(trend[start:at]).mean(), np.diff(trend[at:end]).mean()
        found.append(Break(first + at, event.kind, float(before), float(after), event.p_value))
    return tuple(found)


def _as_seen(breaks: tuple[Break, ...], values: Floats) -> Iterator[Break]:
    """A smooth trend may lag, so a jump's two levels are kept within the values on each side."""
    places = [0, *(one.place for one in breaks), len(values)]
    for start, one, end in zip(places, breaks, places[2:], strict=False):
        early, late = values[start : one.place][-_BESIDE:], values[one.place : end][:_BESIDE]
        if one.kind == "level" and np.isfinite(early).any() and np.isfinite(late).any():
            before, after = (
                float(np.clip(level, np.nanmin(side), np.nanmax(side)))
                for level, side in ((one.before, early), (one.after, late))
            )
            if (after - before) / (one.after - one.before or np.nan) > _SOME_OF_IT:
                part = (late[0] - early[-1]) / (after - before)
                yield replace(one, before=before, after=after, is_gradual=bool(part < _MOST_OF_IT))
            else:
                yield replace(one, is_unseen=True)
        else:
            yield one


def _least_move(trend: Floats, adjusted: Floats) -> float:
    """What the trend must move to be worth a word: about three SDs of the noise around it."""
    return max(4 * float(np.nanmean(np.abs(adjusted - trend))), 1e-6 * np.abs(trend).max())


def _turn(trend: Floats, least: float) -> int | None:
    """It must also stand out from both ends by a third of the trend's range."""
    least, turns = max(least, np.ptp(trend) / 3), (int(trend.argmax()), int(trend.argmin()))
    return max(
        (at for at in turns if np.abs(trend[at] - trend[[0, -1]]).min() > least), default=None
    )
