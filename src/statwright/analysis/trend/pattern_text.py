"""The words for a series' trend, seasons, breaks and unusual periods."""

from collections.abc import Iterator

import numpy as np

from statwright.analysis.trend.facts import TrendFacts
from statwright.analysis.trend.pattern import Break, Pattern, Season
from statwright.core import words
from statwright.methods.series import text
from statwright.methods.series.quantities import is_a_temperature
from statwright.methods.series.series import TimeSeries
from statwright.numerics.series.decomposition import FEWEST_FOR_A_TREND

_MOST_SAID = 2


def pattern_sentences(
    facts: TrendFacts, *, with_drift: bool = True, in_units: bool = False
) -> Iterator[str]:
    """A season is told as a share of the level, unless ``in_units`` or of a temperature."""
    series, pattern = facts.series, facts.pattern
    if pattern is None:
        return
    if pattern.is_constant:
        yield f"{text.opening(series)} is the same in every whole {series.schedule.noun}."
        return
    if len(pattern.breaks) > _MOST_SAID:
        clearest = min(pattern.breaks, key=lambda one: one.p_value)
        count = len(pattern.breaks)
        yield f"The series has {count} breaks. At the clearest, {_break(series, clearest)}."
    elif pattern.breaks:
        yield f"{words.capital(', and '.join(_break(series, one) for one in pattern.breaks))}."
    if with_drift:
        yield _drift(series, pattern, facts.level)
    if (turn := pattern.turn) is not None:
        word = "peaked" if pattern.trend[turn] == np.nanmax(pattern.trend) else "was lowest"
        level = text.amount(series, pattern.trend[turn])
        yield f"The trend {word} {series.schedule.when(turn)}, at about {level}."
    in_units |= is_a_temperature(str(series.measure.name), series.measure.unit)
    yield from (_season(series, season, in_units) for season in pattern.seasons)
    if pattern.unusual:
        yield _unusual(series, pattern)


def _unusual(series: TimeSeries, pattern: Pattern) -> str:
    oddest, schedule = pattern.oddest, series.schedule
    gap = oddest.value - oddest.expected
    value, expected = (text.amount(series, one, gap) for one in (oddest.value, oddest.expected))
    name, figures = schedule.name(oddest.place), f"{value} where about {expected} was expected"
    if len(pattern.unusual) == 1:
        return f"{words.capital(name)} is unusual, with {figures}."
    count = words.counted(len(pattern.unusual), schedule.noun)
    return f"{count} are unusual, most of all {name}, with {figures}."


def _drift(series: TimeSeries, pattern: Pattern, level: float) -> str:
    drift, schedule = pattern.drift, series.schedule
    each = "a year" if drift.yearly else f"a {schedule.noun}"
    if drift.compounds and drift.growth and not series.measure.is_share:
        estimate, low, high = (
            f"{words.number(100 * share, 2 + (abs(share) >= 0.1))}%" for share in drift.growth
        )
    else:
        unit = 100 if series.measure.is_share else 1
        width = unit * (drift.slope[2] - drift.slope[1]) * (drift.p_value > 1e-30)
        estimate, low, high = (words.number(unit * end, 3, spread=width) for end in drift.slope)
        estimate += " percentage points" * series.measure.is_share
    is_falling = drift.is_clear and drift.slope[0] < 0
    if is_falling:
        estimate, low, high = (figure.removeprefix("-") for figure in (estimate, high, low))
    interval = f"{words.confidence(level)} {low} to {high}"
    apart = words.agree(len(pattern.breaks), "that", "those")
    lead = f"Apart from {apart}, the" if pattern.breaks else "The"
    if drift.since is not None:
        has_jumps = any(one.place > drift.since for one in pattern.breaks)
        lead = f"Since {schedule.name(drift.since)}{' and apart from jumps' * has_jumps}, the"
    own, way = "trend", "falls" if is_falling else "rises"
    if series.adds_over_time and drift.yearly and schedule.noun != "year" and not drift.compounds:
        own = f"trend in the figure for a {schedule.noun}"
    if drift.is_clear:
        return f"{lead} {own} {way} by {estimate} {each} on average ({interval})."
    if pattern.ends is not None:
        first, last = (text.amount(series, end) for end in pattern.ends)
        went, move = ("rose", "rise") if pattern.ends[1] > pattern.ends[0] else ("fell", "fall")
        return (
            f"The trend {went} from about {first} to {last}, but too unevenly to count on a "
            f"further {move} ({estimate} {each}, {interval})."
        )
    return (
        f"{lead} series shows no steady rise or fall beyond chance ({estimate} {each}, {interval})."
    )


def _break(series: TimeSeries, one: Break) -> str:
    schedule = series.schedule
    if one.is_unseen:
        way = "rose about {} above" if one.after > one.before else "fell about {} below"
        gap = text.difference(series, one.after - one.before, 3)
        return f"the series {way.format(gap)} its course {schedule.when(one.place)}"
    if one.kind == "level":
        up, when = "jumped", schedule.when(one.place)
        if one.is_gradual:
            up, when = "climbed", f"around {schedule.name(one.place)}"
        way = up if one.after > one.before else "dropped"
        places = words.decimals_for(one.after - one.before or 1, 3)
        before, after = (text.amount(series, round(end, places)) for end in (one.before, one.after))
        return f"the level {way} from about {before} to {after} {when}"
    before, after = (
        words.number(end * (100 if series.measure.is_share else 1), 3)
        for end in (one.before, one.after)
    )
    unit = " percentage points" * series.measure.is_share
    slopes = f"from {before} to {after}{unit} a {schedule.noun}"
    return f"the slope turned {slopes} around {schedule.name(one.place)}"


def _season(series: TimeSeries, season: Season, in_units: bool) -> str:
    in_units |= series.measure.is_share or not series.is_an_amount

    def apart(at: int) -> str:
        if in_units or np.isnan(season.shares[at]):
            return text.difference(series, season.effects[at], 3)
        return words.percent(abs(season.shares[at]), 0 if abs(season.shares[at]) > 0.1 else 1)

    peak, trough = season.peak_and_trough
    return (
        f"Within a {text.cycle_name(series, season.cycle)}, {season.phases[peak]} is highest, "
        f"{apart(peak)} above the average, and {season.phases[trough]} is lowest, "
        f"{apart(trough)} below."
    )


def pattern_note(facts: TrendFacts) -> str:
    """What was looked for and not found, and what the series is too short for."""
    series, pattern, noun = facts.series, facts.pattern, facts.series.schedule.noun
    if pattern is None:
        return f"A trend needs {FEWEST_FOR_A_TREND} whole {noun}s, so none was looked for."
    absent = ["season"] * bool(pattern.cycles_tried and not pattern.seasons)
    absent += ["break"] * (pattern.events_tried and not pattern.breaks)
    absent += [f"unusual {noun}"] * (pattern.events_tried and not pattern.unusual)
    untried = ["a season"] * bool(series.schedule.cycles and not pattern.cycles_tried)
    untried += ["breaks"] * (not pattern.events_tried)
    note = (
        "The tests allow for noise that carries over or wanders, and for each place that they try."
    )
    if absent:
        note += f" No {words.listing(absent, last='or')} stands out from chance."
    if untried:
        note += f" The series is too short to look for {words.listing(untried, last='or')}."
    if series.lengths is not None:
        note += (
            f" The pattern allows for the number of {series.spacing.counted_as}s in each {noun}."
        )
    return note
