"""The words for a forecast, its backtest, and what limits it."""

from collections.abc import Iterator, Sequence

import numpy as np

from statwright.analysis.forecast.facts import Accuracy, ForecastFacts, GroupForecast
from statwright.core import words
from statwright.core.findings import Finding
from statwright.methods.series import text
from statwright.numerics.series.backtest import FEWEST_VALUES, LONGEST_HISTORY


def forecast_sentences(facts: ForecastFacts) -> Iterator[str]:
    series, schedule = facts.series, facts.schedule
    periods = words.counted(facts.ahead, schedule.noun)
    if series.grouping.name is None:
        (only,) = facts.forecasts
        ends = [_figure(facts, only, at) for at in dict.fromkeys((0, facts.ahead - 1))]
        yield f"The forecast of {text.subject(series)} is {', and '.join(ends)}."
    else:
        groups = words.counted(len(facts.forecasts), "group")
        start = "its own end" if facts.ended_early else schedule.name(facts.end)
        yield (
            f"Forecasts of {text.subject(series)} are given for {groups} of "
            f"{series.grouping.name}, each for {periods} from {start}."
        )
    if (
        series.adds_over_time
        and not np.isnan(facts.total)
        and facts.ahead * len(facts.forecasts) > 1
    ):
        whole = "Together they" if series.grouping.name else f"The {periods}"
        said = f"{whole} add up to {text.amount(series, facts.total)}"
        if not np.isnan(growth := facts.growth):
            apart = f"{words.percent(abs(growth))} {'above' if growth > 0 else 'below'}"
            said += f", {apart if abs(growth) > 1e-9 else 'level with'} the {periods} before"
        yield f"{said}."
    yield _backtest(facts)


def _figure(facts: ForecastFacts, one: GroupForecast, at: int) -> str:
    ends = one.estimates[at], one.lows[at], one.highs[at]
    estimate, low, high = (text.amount(facts.series, end, ends[2] - ends[1]) for end in ends)
    limits = f"{words.level_of(facts.level)} limits " * (at == 0)
    return f"{estimate} for {facts.schedule.name(one.history.end + at)} ({limits}{low} to {high})"


def baseline(facts: ForecastFacts, accuracies: Sequence[Accuracy]) -> str:
    """The naive forecast in plain words."""
    schedule, lag = facts.schedule, max(one.lag for one in accuracies)
    if lag == 1:
        return f"repeating the last {schedule.noun}"
    return f"repeating the last {text.cycle_name(facts.series, schedule.cycles[0])}"


def _backtest(facts: ForecastFacts) -> str:
    if not (tried := facts.accuracies):
        return "There are too few periods for a backtest."
    naive = baseline(facts, tried)
    if facts.series.grouping.name is not None:
        better = sum(not one.is_no_better for one in tried)
        return f"In backtests, {better:,} of {len(tried):,} did better than {naive}."
    (only,) = tried
    opening = f"In {words.counted(only.n_origins, 'backtest')}"
    if not only.error:
        return f"{opening} it made no error."
    error = f"its average error was {text.difference(facts.series, only.error, 3)}"
    if only.is_no_better:
        return f"{opening} {error}, which is no better than {naive}."
    return f"{opening} {error}, {words.percent(only.gain, 0)} less than that of {naive}."


def method_note(facts: ForecastFacts) -> str:
    series = facts.series
    note = (
        "Each forecast averages the Theta method and two kinds of exponential smoothing, with as "
        "much of a season as past cycles bear out. Its limits are widened where the backtest calls "
        "for that. They assume that the future is like the past."
    )
    if series.lengths is not None:
        days, noun = series.spacing.counted_as, facts.schedule.noun
        note += f" The number of {days}s in each {noun} is allowed for."
    if any(len(one.history.values) > LONGEST_HISTORY for one in facts.forecasts):
        note += f" Only the last {LONGEST_HISTORY:,} periods are used."
    return note


def forecast_findings(facts: ForecastFacts) -> Iterator[Finding]:
    yield from _no_better(facts)
    yield from _unfinished(facts)
    yield from _short(facts)
    yield from _zeros_and_gaps(facts)
    series = facts.series
    are_apart = series.panel and {*series.panel.within} <= {*series.grouping.names}
    for finding in text.panel_findings(series, "forecast"):
        # A series that is forecast by itself is no total, unless it is added up over time.
        if not are_apart or (finding.code == "empty_periods" and not series.schedule.is_native):
            yield finding


def _whose(facts: ForecastFacts, some: Sequence[GroupForecast]) -> str:
    """How a finding on some of the series begins."""
    if facts.series.grouping.name is None:
        return "The series"
    if len(some) == len(facts.forecasts):
        return "Each series"
    return f"The series for {_groups(some)}"


def _groups(some: Sequence[GroupForecast]) -> str:
    return words.listing((str(one.history.group) for one in some), most=4)


def _verb(facts: ForecastFacts, some: Sequence[GroupForecast], singular: str, plural: str) -> str:
    return singular if len(some) in (1, len(facts.forecasts)) else plural


def _no_better(facts: ForecastFacts) -> Iterator[Finding]:
    worse = [one for one in facts.forecasts if one.accuracy and one.accuracy.is_no_better]
    if not worse:
        return
    series, accuracies = facts.series, [one.accuracy for one in worse if one.accuracy]
    message = f"In the backtest, the forecast did no better than {baseline(facts, accuracies)}"
    if series.grouping.name is None:
        errors = accuracies[0].error, accuracies[0].baseline_error
        message += ": its average error was {}, against {}".format(
            *(text.difference(series, e, 3) for e in errors)
        )
    else:
        message += f" for {_groups(worse)}"
    message += ". Rely on the limits more than on the estimates."
    yield Finding("no_better_than_baseline", "caution", message, tuple(series.columns), len(worse))


def _unfinished(facts: ForecastFacts) -> Iterator[Finding]:
    series, schedule = facts.series, facts.schedule
    said = text.thin_end(series) if facts.drops_last else text.partial_periods(series)
    if said:
        said += f" Only whole {schedule.noun}s are used."
        if facts.end == len(series.schedule) - 1:
            said += f" The forecast begins with all of {schedule.name(facts.end)}"
            so_far = text.amount(series, series.values[-1])
            said += f", which stands at {so_far} so far." if series.measure.adds_up else "."
        yield Finding(
            "partial_period", "caution" if facts.drops_last else "note", said, series.ticks.given
        )
    if early := facts.ended_early:
        end = _verb(
            facts,
            early,
            "ends early, and is forecast from its",
            "end early, and are forecast from their",
        )
        message = f"{_whose(facts, early)} {end} own last {schedule.noun}."
        yield Finding("empty_periods", "caution", message, series.grouping.names, len(early))


def _short(facts: ForecastFacts) -> Iterator[Finding]:
    series, noun = facts.series, facts.schedule.noun
    if lost := facts.too_short:
        have = words.agree(len(lost), "has", "have")
        message = (
            f"{words.listing(lost, most=4)} {have} fewer than {FEWEST_VALUES} whole {noun}s, "
            "and so no forecast."
        )
        yield Finding("short_series", "caution", message, series.grouping.names, len(lost))
    lacks = {
        "to show a season, so none is forecast": lambda one: facts.lacks_season(one.history),
        "for a backtest, so the limits are untried": lambda one: one.accuracy is None,
        f"to try a forecast {words.counted(facts.ahead, noun)} ahead, so the later ones are "
        "little more than a guess": lambda one: one.accuracy and facts.is_outrun(one.history),
    }
    for purpose, applies in lacks.items():
        if some := list(filter(applies, facts.forecasts)):
            message = (
                f"{_whose(facts, some)} {_verb(facts, some, 'is', 'are')} too short {purpose}."
            )
            yield Finding("short_series", "caution", message, series.ticks.given, len(some))


def _zeros_and_gaps(facts: ForecastFacts) -> Iterator[Finding]:
    series, noun = facts.series, facts.schedule.noun
    if some := [one for one in facts.forecasts if one.history.is_intermittent]:
        often = f"in {words.percent(some[0].history.zero_share, 0)} of its {noun}s"
        message = (
            f"{_whose(facts, some)} {_verb(facts, some, 'is', 'are')} zero "
            f"{often if len(some) == 1 else 'much of the time'}. An estimate is then an average "
            f"over many {noun}s, and a single one will seldom match it."
        )
        yield Finding("many_zeros", "note", message, tuple(series.columns), len(some))
    if some := [one for one in facts.forecasts if one.history.n_gaps]:
        count = sum(one.history.n_gaps for one in some)
        where = f" in {words.counted(len(some), 'group')}" * (series.grouping.name is not None)
        message = (
            f"For the fit, {words.counted(count, f'missing {noun}')}{where} "
            f"{words.agree(count, 'is', 'are')} filled from the neighbours and the season."
        )
        yield Finding("empty_periods", "note", message, series.ticks.given, count)
