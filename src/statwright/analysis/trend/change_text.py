"""The words for a change between periods, and for the segments that made it."""

from collections.abc import Iterator

import numpy as np

from statwright.analysis.trend.change import PeriodChange, PeriodPart, relative_change
from statwright.analysis.trend.contributions import Contributions
from statwright.analysis.trend.facts import TrendFacts
from statwright.core import words
from statwright.core.findings import Finding
from statwright.core.spelling import option
from statwright.methods.series import text
from statwright.methods.series.series import TimeSeries
from statwright.table.periods import spoken_days

_FEW_DAYS = 14


def stretch_name(series: TimeSeries, stretch: PeriodPart) -> str:
    """March 2024, or 1 to 15 March 2024."""
    schedule, spacing, part = series.schedule, series.spacing, stretch.part
    if part is None:
        return schedule.name(stretch.place)
    is_unbroken = spacing.times_within(part[0], part[-1] + 1) <= len(part)
    if not is_unbroken or spacing.grain == "week":
        return f"{words.counted(len(part), spacing.grain)} of {schedule.name(stretch.place)}"
    if spacing.grain == "quarter":
        return " to ".join(dict.fromkeys(map(schedule.tick_name, part[[0, -1]])))
    return spoken_days(part[0], part[-1], with_day=spacing.grain == "day")


def _when(series: TimeSeries, stretch: PeriodPart) -> str:
    if stretch.part is None:
        return series.schedule.when(stretch.place)
    return f"for {stretch_name(series, stretch)}"


def _matching(series: TimeSeries, change: PeriodChange) -> str:
    """The earlier stretch, said after the later."""
    name, part, grain = (
        series.schedule.name(change.earlier.place),
        change.later.part,
        series.spacing.grain,
    )
    return (
        name if part is None else f"the same {words.agree(len(part), grain, grain + 's')} of {name}"
    )


def _moved(series: TimeSeries, change: PeriodChange) -> str:
    if not change.change:
        return "did not change"
    size = text.difference(series, change.change)
    if not series.measure.is_share and not np.isnan(change.relative):
        size += f" ({words.percent(abs(change.relative))})"
    return f"{'rose' if change.change > 0 else 'fell'} by {size}"


def _apart(series: TimeSeries, change: PeriodChange) -> str:
    if not change.change:
        return "level with"
    is_relative = not series.measure.is_share and not np.isnan(change.relative)
    size = (
        words.percent(abs(change.relative))
        if is_relative
        else text.difference(series, change.change)
    )
    return f"{size} {'above' if change.change > 0 else 'below'}"


def change_sentences(facts: TrendFacts) -> Iterator[str]:
    series, latest = facts.series, facts.latest
    if latest is None:
        yield _nothing_to_compare(facts)
    else:
        earlier, later = (
            text.amount(series, one.value, latest.change) for one in (latest.earlier, latest.later)
        )
        before = (
            f"for {_matching(series, latest)}" if latest.is_cut else _when(series, latest.earlier)
        )
        figures = f"to {later} {_when(series, latest.later)} from {earlier} {before}"
        if not latest.change:
            figures = f"staying at {later} {_when(series, latest.later)}, as {before}"
        subject = f"Like for like, {text.subject(series)}" if latest.matched else ""
        yield f"{subject or text.opening(series)} {_moved(series, latest)}, {figures}."
    if (seasonal := facts.seasonal_change) is not None:
        way, size = "rise" if seasonal > 0 else "fall", text.difference(series, seasonal, 2)
        yield f"The season alone would bring a {way} of about {size}."
    yield from (segments := list(_segment_sentences(facts)))
    if (other := facts.other) is not None:
        same = latest is not None and other.later.value == latest.later.value
        later = f"The figure {_when(series, other.later)}"
        if same:
            later = "That" if seasonal is None and not segments else "The latest figure"
        yield f"{later} is {_apart(series, other)} {_matching(series, other)}{_if_matched(other)}."
    if (whole := facts.whole) is not None and not whole.is_cut:
        last = f"The last whole {series.schedule.noun}, {stretch_name(series, whole.later)},"
        lengths, grain = "", series.spacing.counted_as
        if _lengths_differ(series, whole):
            lengths = f", with {whole.later.length} {grain}s against {whole.earlier.length}"
        before = f"{_matching(series, whole)}{_if_matched(whole)}"
        yield f"{last} was {_apart(series, whole)} {before}{lengths}."


def _if_matched(change: PeriodChange) -> str:
    return ", like for like" if change.matched else ""


def _nothing_to_compare(facts: TrendFacts) -> str:
    schedule, last = facts.series.schedule, len(facts.series.schedule) - 1
    other = "a year earlier" if facts.against == "year" else f"the {schedule.noun} before"
    advice = (
        "" if schedule.is_native else f" A shorter period, set by {option('every')}, may allow one."
    )
    return (
        f"No change in {text.subject(facts.series)} is given, since the table has nothing from "
        f"{other} that matches what it has of {schedule.name(last)}.{advice}"
    )


def _segment_sentences(facts: TrendFacts) -> Iterator[str]:
    series, found = facts.series, facts.contributions
    if found is None or len(found.groups) < 2 or not found.total:
        return
    by, way = series.grouping.name, "rise" if found.total > 0 else "fall"

    def signed(value: float) -> str:
        return f"{'+' if value > 0 else '-' if value < 0 else ''}{text.difference(series, value)}"

    if split := found.mix_and_rate:
        mix, rate = ("next to nothing" if found.is_slight(one) else signed(one) for one in split)
        yield f"Changes within each {by} account for {rate}, and the shift in their mix for {mix}."
    leader, against = found.leader, found.strongest_against
    names = [words.level_named(by, group, group) for group in found.groups]
    said = f"By {by}, {names[leader]} added most to the {way}"
    said += f" ({signed(found.changes[leader])})"
    if against is not None:
        said += f", while {names[against]} pulled the other way"
        said += f" ({signed(found.changes[against])})"
    yield f"{said}."


def usual_change_notes(facts: TrendFacts) -> list[str]:
    if np.isnan(facts.usual_change) or not facts.usual_change or facts.against != "previous":
        return []
    size, noun = text.difference(facts.series, facts.usual_change, 3), facts.series.schedule.noun
    return [f"Half of the changes from one whole {noun} to the next are larger than {size}."]


def change_findings(facts: TrendFacts) -> Iterator[Finding]:
    series, latest, columns = facts.series, facts.latest, facts.series.ticks.given
    if said := text.partial_periods(series):
        is_cut = latest is not None and latest.is_cut
        said += " Periods are compared only over the parts that both have." * is_cut
        if latest and _weekdays_differ(series, latest):
            said += " Those few days are not the same days of the week, which may matter."
        count = int(np.sum(~series.is_whole))
        said += f" The trend is fitted to whole {series.schedule.noun}s." * bool(facts.pattern)
        yield Finding(
            "partial_period", "caution" if is_cut or not latest else "note", said, columns, count
        )
    if series.ends_thinly:
        said = f"{text.thin_end(series)} If it is, its total is too low, and so is the change."
        yield Finding("partial_period", "caution", said, columns)
    if latest is not None:
        yield from _unequal_lengths(series, latest)
    if latest is not None and (found := facts.contributions) is not None:
        yield from _reversal(series, found)
        yield from _changed_groups(series, found)
    yield from _left_out(facts)


def _left_out(facts: TrendFacts) -> Iterator[Finding]:
    series = facts.series
    changes = [one for one in (facts.latest, facts.other, facts.whole) if one and one.matched]
    if not (changes and series.panel and (matched := changes[0].matched)):
        return
    earlier, later = (stretch_name(series, one) for one in (changes[0].earlier, changes[0].later))
    message = (
        f"Like for like means that a {' / '.join(series.panel.within)} counts only where it has a "
        f"value in both periods. For {later} against {earlier}, that leaves out "
        f"{words.counted(matched.n_left_out, 'value')} of "
        f"{words.listing(matched.uneven, most=4)}."
    )
    if plain := changes[0].of_all_rows:
        message += f" With all rows, {text.subject(series)} {_moved(series, plain)}."
    if series.measure.adds_up:
        message += f" If a gap means that there was none, give {option('empty', 'zero')}."
    yield Finding("unequal_periods", "caution", message, series.panel.within, matched.n_left_out)


def _weekdays_differ(series: TimeSeries, change: PeriodChange) -> bool:
    earlier, later = change.earlier.part, change.later.part
    if earlier is None or later is None or series.spacing.grain != "day":
        return False
    return len(later) < _FEW_DAYS and len(later) % 7 > 0 and bool((later[0] - earlier[0]) % 7)


def _lengths_differ(series: TimeSeries, change: PeriodChange) -> bool:
    is_summed = series.measure.adds_up and series.spacing.grain in ("day", "week")
    counts = is_summed and (series.lengths is not None or series.spacing.is_regular)
    return counts and abs(change.later.length / change.earlier.length - 1) > 0.02


def _unequal_lengths(series: TimeSeries, change: PeriodChange) -> Iterator[Finding]:
    earlier, later, grain = change.earlier, change.later, series.spacing.counted_as
    if _lengths_differ(series, change) and not np.isnan(each := change.relative_by_length):
        message = (
            f"{words.capital(stretch_name(series, later))} has "
            f"{words.counted(later.length, grain)} and {stretch_name(series, earlier)} has "
            f"{earlier.length:,}. Per {grain}, {text.subject(series)} {_by_share(each)}."
        )
        matters = abs(each - change.relative) > abs(change.relative) / 2
        yield Finding(
            "unequal_periods", "caution" if matters else "note", message, series.ticks.given
        )


def _by_share(share: float) -> str:
    way = "rose" if share > 0 else "fell"
    return f"{way} by {words.percent(abs(share))}" if share else "did not change"


def _reversal(series: TimeSeries, found: Contributions) -> Iterator[Finding]:
    if found.is_reversed_by_mix:
        by, (whole, within) = (
            series.grouping.name,
            ("rose", "fell")[:: 1 if found.total > 0 else -1],
        )
        message = (
            f"{text.opening(series)} {whole} only because the mix of {by} shifted. Within each "
            f"{by} it {within} on average. Judge it by {by}, and not by the whole."
        )
        yield Finding("simpson", "caution", message, series.grouping.names)


def _changed_groups(series: TimeSeries, found: Contributions) -> Iterator[Finding]:
    """In a regular table, a group without a row is more likely unreported than at zero."""
    if not series.spacing.is_regular or series.request.empty == "zero" or series.panel:
        return
    alike = found.in_both
    if not (odd := [group for group, same in zip(found.groups, alike, strict=True) if not same]):
        return
    message = f"{words.listing(odd, most=4)} {words.agree(len(odd), 'has', 'have')} rows in only "
    message += "one of the two periods."
    if series.measure.adds_up and not np.isnan(share := relative_change(*found.totals_of(alike))):
        message += f" Among the rest, {text.subject(series)} {_by_share(share)}."
    yield Finding("unequal_periods", "caution", message, series.grouping.names, len(odd))
