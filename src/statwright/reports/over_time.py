"""A series, a panel or a ledger over time, as a report tells it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Self

import numpy as np
import polars as pl

from statwright.analysis.trend import charts
from statwright.analysis.trend.change_text import change_findings, change_sentences
from statwright.analysis.trend.facts import TrendFacts, trend_of
from statwright.analysis.trend.pattern_text import pattern_sentences
from statwright.core import words
from statwright.core.blocks import Block, Section, Text
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.frozen import frozen
from statwright.methods.series import text
from statwright.methods.series.series import SeriesRequest, TimeSeries, series_of
from statwright.numerics.arrays import Ints
from statwright.reports.privacy import FEWEST_SHOWN
from statwright.reports.profile_text import with_unit
from statwright.reports.records import point
from statwright.reports.rows import ReportRows
from statwright.reports.subject import is_amount
from statwright.reports.subject_names import names_quantities
from statwright.table.structure import Structure
from statwright.table.table import Table

ANCHOR = "over-time"
# For each of a trend, a season, a break and an unusual period, so that together they spend 1%.
_CLEAR, _MOST_OTHERS, _SHORT, _FEW_SERIES, _LIKE_SPAN = 0.0025, 4, 5000, 8, 0.7


@frozen
class OverTime:
    """The ``facts`` keep only the patterns that are clear. ``others`` are further series.

    Unless it ``shows_periods``, a period's figure could be one row's, in a report to share.
    """

    table: Table
    facts: TrendFacts
    others: Sequence[TimeSeries]
    is_ledger: bool
    shows_periods: bool
    noun: str

    @classmethod
    def of(
        cls, table: Table, name: str, rows: ReportRows, by: str | None, others: Sequence[str] = ()
    ) -> Self | None:
        """None unless the rows are series, or dated amounts. ``by`` splits a total's change."""
        axis, time, column = rows.roles.time, rows.time, table.column(name)
        adds_up, private = is_amount(column) and not rows.is_per_head(name), rows.request.private
        if time is None or not (axis or adds_up) or table.column(time).type == "identifier":
            return None
        if column.type == "date" or len(column.levels) > 2 or name in rows.unmeasured:
            return None
        table = replace(
            table, structure=Structure(counts=table.counts_in, weights=rows.roles.weights)
        )
        each = list[str]()
        if axis and len(axis.within) == 1 and table.n <= _SHORT and not private:
            table, each = _apart(table, name, axis.within[0])
        if each and not _have_a_mean(table, each, axis.within[0] if axis else ""):
            name, adds_up = max(each, key=lambda own: table.tally(own).n), False
        request = SeriesRequest(name, time, statistic="mean")
        try:
            # A total over series that come and go would move with their number.
            if adds_up and not (axis and axis.within and np.ptp(series_of(table, request).counts)):
                request = replace(request, statistic="sum", by=[by] if by and not private else [])
                each = []
            is_single = bool(axis and not axis.within and not private)
            others = [*others[: _MOST_OTHERS * is_single * (1 + (table.n <= _SHORT))], *each]
            means = (SeriesRequest(own, time, statistic="mean") for own in others if own != name)
            facts, *further = table.together(
                partial(trend_of, table, request),
                *(partial(series_of, table, own) for own in means),
            )
        except StatwrightError:
            return None
        counts = facts.series.counts
        parts = [one for c in (facts.latest, facts.other) if c for one in (c.earlier, c.later)]
        is_thin = min([*counts[counts > 0], *(part.n for part in parts)]) < FEWEST_SHOWN
        shows_periods = not (private and is_thin)
        facts = _clear(facts, with_unusual=shows_periods)
        noun = facts.series.schedule.noun
        noun = axis.period if axis and noun == "step" else noun
        return cls(table, facts, further, request.statistic == "sum", shows_periods, noun)

    @property
    def findings(self) -> list[Finding]:
        is_told = self.is_ledger and self.shows_periods
        return list(change_findings(self.facts)) if is_told else []

    @property
    def points(self) -> list[Text]:
        pattern = self.facts.pattern
        has_drift = bool(pattern and pattern.drift.p_value < _CLEAR)
        patterns = " ".join(pattern_sentences(self.facts, with_drift=has_drift))
        if not self.shows_periods:
            return [point(f"{text.opening(self.facts.series)} over time: {patterns}")] * bool(
                patterns
            )
        # One day against the day before is mostly noise.
        is_compared = self.is_ledger and self.facts.latest and self.noun != "day"
        latest = islice(change_sentences(self.facts), 3 * bool(is_compared))
        said = " ".join(self._course()), patterns, " ".join(latest), self._of_others()
        return [point(sentence, ANCHOR) for sentence in said if sentence]

    def _said(self, series: TimeSeries, value: float) -> str:
        if series.measure.is_share:
            return words.percent(value)
        spread = float(np.nanstd(series.values))
        return with_unit(self.table.column(str(series.measure.name)), value, spread)

    def _when(self, at: int) -> str:
        schedule = self.facts.series.schedule
        return f"on {schedule.name(at)}" if self.noun == "day" else schedule.when(at)

    def _ends(self, series: TimeSeries) -> tuple[str, str, int]:
        """The first and the last figure, each over a year's periods if there are two years."""
        values = series.whole_values[~np.isnan(series.whole_values)]
        year = max(round(series.schedule.in_a_year or 1), 1)
        size = year if len(values) >= 2 * year else 1
        return (
            self._said(series, values[:size].mean()),
            self._said(series, values[-size:].mean()),
            size,
        )

    def _course(self) -> Iterator[str]:
        series, pattern = self.facts.series, self.facts.pattern
        values, schedule, subject = series.whole_values, series.schedule, text.opening(series)
        known, noun = np.flatnonzero(~np.isnan(values)), self.noun
        if self.is_ledger and series.counts.max() > 1:
            total, rows = self._said(series, np.nansum(series.values)), series.counts.sum()
            yield f"{series.measure.name} adds up to {total} over {words.counted(rows, 'row')}."
        if len(known) < 3 or not np.ptp(values[known]):
            return
        first, last, size = self._ends(series)
        is_steady = (
            pattern and pattern.drift.p_value >= 0.1 and not (pattern.ends or pattern.breaks)
        )
        moves = not is_steady or _has_moved(series)
        # One day or month is no fair start unless the series has moved far since.
        is_from_ends = (schedule.in_a_year or 1) <= 1 or (size == 1 and _has_moved(series))
        each = f" a {noun}" * series.measure.adds_up
        averaged = (
            subject if series.measure.adds_up or series.measure.is_share else series.measure.name
        )
        if moves and size > 1:
            start = f"{first}{each} in the first {size} {noun}s"
            yield f"{averaged} averaged {start}, and {last} in the last {size}."
        elif moves and is_from_ends:
            start, end = self._when(known[0]), self._when(known[-1])
            yield f"{subject} went from {first} {start} to {last} {end}{self._pace(known)}."
        else:
            mean = self._said(series, values[known].mean())
            yield f"{averaged} averaged {mean}{each} over {words.counted(len(known), noun)}."
        ends = {"highest": int(np.nanargmax(values)), "lowest": int(np.nanargmin(values))}
        told = (known[0], known[-1]) if moves and is_from_ends else ()
        if extremes := [
            f"{word} {self._when(at)} ({self._said(series, values[at])})"
            for word, at in ends.items()
            if at not in told and np.sum(values == values[at]) == 1
        ]:
            yield f"It was {words.listing(extremes)}."

    def _pace(self, known: Ints) -> str:
        """The yearly rate that leads from one end to a far other, unless a trend is told."""
        series, pattern = self.facts.series, self.facts.pattern
        first, last = series.whole_values[known[[0, -1]]]
        in_a_year = series.schedule.in_a_year
        if not in_a_year or min(first, last) <= 0 or (pattern and pattern.drift.p_value < _CLEAR):
            return ""
        years = (known[-1] - known[0]) / in_a_year
        if series.measure.is_share or years < 3 or max(first, last) < 2 * min(first, last):
            return ""
        pace = words.percent(abs((last / first) ** (1 / years) - 1))
        return f", a {'rise' if last > first else 'fall'} of {pace} a year"

    def _of_others(self) -> str:
        """Those that end far from where they began."""
        ends = {
            series.measure.name: self._ends(series) for series in self.others if _has_moved(series)
        }
        moved = [f"{name} from {first} to {last}" for name, (first, last, _) in ends.items()]
        return f"Over the same span, these moved too: {words.listing(moved, most=5)}." * bool(moved)

    @property
    def sections(self) -> list[Section]:
        if not self.shows_periods:
            return []
        facts, series = self.facts, self.facts.series
        more = [charts.waterfall(facts)]
        if facts.lines and series.is_whole.sum() > 1:
            more.insert(0, charts.groups_chart(series, facts.lines))
        if facts.pattern:
            more += (charts.season_chart(series, season) for season in facts.pattern.seasons)
        blocks: list[Block] = [charts.series_chart(facts), *self.findings]
        if cards := tuple(Section(chart.title, (chart,), "card") for chart in more if chart):
            blocks.append(Section("", cards, "gallery"))
        return [Section("Over time", tuple(blocks), anchor=ANCHOR, page_only=True)]


def _apart(table: Table, name: str, by: str) -> tuple[Table, list[str]]:
    """Each of a few series as a column of its own, with gaps in the others' rows."""
    column, series, names = table.column(name), table.column(by), list[str]()
    if column.type != "number" or not series.is_labelled or len(series.levels) > _FEW_SERIES:
        return table, names

    def kept(code: int, piece: Table) -> pl.Series:
        return piece.series(name).set(
            (piece.series(by).to_physical() != code).fill_null(True), None
        )

    for code, tally in sorted(table.tallies_by([name], by)[0].items()):
        if tally.n > 2:
            names.append(table.free_name(f"{name} for {words.shortened(series.levels[code], 30)}"))
            values = table.pieces([name, by]).map(partial(kept, code))
            table = table.with_column(replace(column, name=names[-1]), values)
    return table, names


def _have_a_mean(table: Table, series: Sequence[str], by: str) -> bool:
    """Not unlike quantities, nor a few series of unlike spans, whose mean jumps as each joins."""
    sizes = [table.tally(name).n for name in series]
    return min(sizes) >= _LIKE_SPAN * max(sizes) and not names_quantities(by)


def _has_moved(series: TimeSeries) -> bool:
    values = series.whole_values[~np.isnan(series.whole_values)]
    third = len(values) // 3
    return bool(
        third > 2 and abs(values[-third:].mean() - values[:third].mean()) > 1.5 * values.std()
    )


def _clear(facts: TrendFacts, *, with_unusual: bool) -> TrendFacts:
    if (pattern := facts.pattern) is None:
        return facts
    has_break = any(one.p_value < _CLEAR for one in pattern.breaks)
    is_drift_whole = has_break or not pattern.breaks
    pattern = replace(
        pattern,
        # A trend apart from a break that is not told would not be the series' own.
        drift=pattern.drift if is_drift_whole else replace(pattern.drift, p_value=1.0),
        seasons=tuple(one for one in pattern.seasons if one.p_value < _CLEAR),
        breaks=pattern.breaks if has_break else (),
        unusual=tuple(one for one in pattern.unusual if one.p_value < _CLEAR and with_unusual),
        turn=None,
    )
    return replace(facts, pattern=pattern)
