"""A series, a panel or a ledger over time, as a report tells it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Self

import numpy as np

from statwright.analysis.trend import charts
from statwright.analysis.trend.change_text import change_findings, change_sentences
from statwright.analysis.trend.facts import TrendFacts, trend_of
from statwright.analysis.trend.pattern import Break, Season
from statwright.analysis.trend.pattern_text import pattern_sentences
from statwright.core import words
from statwright.core.blocks import Block, Section, Text
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.frozen import frozen
from statwright.methods.series import text
from statwright.methods.series.quantities import is_a_flow
from statwright.methods.series.schedule import MOST_PERIODS
from statwright.methods.series.series import SeriesRequest, TimeSeries, series_of
from statwright.readers.count_guess import is_named_as_counts
from statwright.reports.course import Course
from statwright.reports.panels import Panel
from statwright.reports.privacy import FEWEST_SHOWN
from statwright.reports.records import point
from statwright.reports.rows import ReportRows
from statwright.reports.subject_names import is_amount
from statwright.table.periods import Period
from statwright.table.structure import Structure
from statwright.table.table import Table
from statwright.table.time_axis import TimeAxis

ANCHOR = "over-time"
# For each of a trend, a season, a break and an unusual period, so that together they spend 1%.
_CLEAR, _MOST_OTHERS, _SHORT, _LONGEST_PANEL = 0.0025, 4, 5000, 100_000
# What is this small a part of the series' range is left to the chart.
_SLIGHT, _MOVING, _STEADY = 0.1, 0.02, 0.9
_FEWEST_DAYS, _SAME_PACE, _ONE_SIZE, _MONTH, _A_YEAR = 56, 0.05, 20, 31, 366


@frozen
class OverTime:
    """The ``facts`` keep only the patterns that are clear. ``others`` are further series.

    The ``latest`` change is that of the facts, or for a long ledger that of the year so far.
    Unless it ``shows_periods``, a period's figure could be one row's, in a report to share.
    """

    table: Table
    facts: TrendFacts
    latest: TrendFacts
    others: Sequence[TimeSeries]
    panel: Panel | None
    is_ledger: bool
    shows_periods: bool
    noun: str

    @classmethod
    def of(
        cls, table: Table, name: str, rows: ReportRows, by: str | None, others: Sequence[str] = ()
    ) -> Self | None:
        """None unless the rows are series, or dated amounts. ``by`` splits a total's change."""
        axis, time, column = rows.roles.time, rows.time, table.column(name)
        is_per_head, private = rows.is_per_head(name), rows.request.private
        is_ledger = adds_up = is_amount(column) and not is_per_head
        if time is None or not (axis or adds_up) or rows.hides(table, time):
            return None
        if column.type == "date" or len(column.levels) > 2 or name in rows.unmeasured:
            return None
        weights, within, panel = rows.roles.weights, axis.within if axis else (), None
        table = replace(table, structure=Structure(counts=table.counts_in, weights=weights))
        try:
            is_plain = column.type == "number" and not (private or weights or table.counts_in)
            if within and is_plain and table.n <= _LONGEST_PANEL:
                panel = Panel.of(table, name, time, within, is_per_head=is_per_head)
            request = SeriesRequest(name, time, _period(table, time, axis), statistic="mean")
            if panel:
                (table, name), adds_up = panel.followed(table), panel.is_summed
                request = replace(request, value=name)
            elif within and adds_up:
                # A total over series that come and go would move with their number.
                adds_up = not np.ptp(series_of(table, request).counts)
            if adds_up:
                request = replace(request, statistic="sum", by=[by] if by and not private else [])
            is_single = bool(axis and not within and not private)
            others = others[: _MOST_OTHERS * is_single * (1 + (table.n <= _SHORT))]
            means = (
                SeriesRequest(own, time, request.every, statistic="mean")
                for own in others
                if own != name
            )
            facts, yearly, *further = table.together(
                partial(trend_of, table, request),
                lambda: None if axis or private else _by_year(table, request),
                *(partial(series_of, table, own) for own in means),
            )
        except StatwrightError:
            return None
        counts = facts.series.counts
        filled = (
            counts[(counts > 0) & facts.series.is_whole] if facts.series.schedule.is_native else ()
        )
        # A mean over series that come and go would move with which they are.
        is_unsteady = len(filled) and min(filled) < _STEADY * max(filled)
        if within and is_unsteady and not (panel or weights or column.is_labelled):
            return None
        parts = [one for c in (facts.latest, facts.other) if c for one in (c.earlier, c.later)]
        is_thin = min([*counts[counts > 0], *(part.n for part in parts)]) < FEWEST_SHOWN
        shows_periods = not (private and is_thin)
        facts = _clear(facts, with_unusual=shows_periods)
        noun = facts.series.schedule.noun
        noun = axis.period if axis and noun == "step" else noun
        latest, is_ledger = yearly or facts, is_ledger and adds_up
        return cls(table, facts, latest, further, panel, is_ledger, shows_periods, noun)

    @property
    def findings(self) -> list[Finding]:
        is_told = self.is_ledger and self.shows_periods
        return list(change_findings(self.latest)) if is_told else []

    @property
    def points(self) -> list[Text]:
        series, pattern = self.facts.series, self.facts.pattern
        has_drift = bool(pattern and pattern.drift.p_value < _CLEAR)
        # A share of a level needs a true zero, such as a level that grows has.
        grows = bool(pattern and np.nanmax(pattern.trend) > 1.3 * np.nanmin(pattern.trend))
        in_units = not (series.measure.adds_up or grows or is_a_flow(str(series.measure.name)))
        of_patterns = partial(pattern_sentences, self.facts, in_units=in_units)
        if not self.shows_periods:
            patterns = " ".join(of_patterns(with_drift=has_drift))
            return [point(f"{text.opening(series)} over time: {patterns}")] * bool(patterns)
        # One day against the day before is mostly noise.
        is_daily = self.latest.series.schedule.noun == "day" or self.noun == "period"
        is_compared = self.is_ledger and self.latest.latest and not is_daily
        is_compared = is_compared and not (self.panel and self.panel.is_cut)
        latest = islice(change_sentences(self.latest), 3 * bool(is_compared))
        is_steady = (
            pattern and pattern.drift.p_value >= _MOVING and not (pattern.ends or pattern.breaks)
        )
        own, is_explained = self._course(series), bool(pattern and pattern.breaks)
        compounds = bool(pattern and has_drift and pattern.drift.compounds)
        tell = partial(
            own.sentences, moves=not is_steady, is_explained=is_explained, compounds=compounds
        )
        # A reader checks a rate against the ends beside it, so a fitted one must agree with them.
        drift = pattern.drift if pattern and has_drift and not is_explained else None
        if drift and drift.compounds and drift.growth and (growth := own.growth):
            is_paced = any(own.pace in said for said in tell(is_paced=False))
            has_drift = not is_paced or abs(drift.growth[0] / growth - 1) < _SAME_PACE
        course, patterns = tell(is_paced=has_drift), " ".join(of_patterns(with_drift=has_drift))
        is_seasonal = pattern and any(one.cycle > _MONTH for one in pattern.seasons)
        months = () if is_seasonal else own.by_months()
        scope = self.panel.scope if self.panel else ""
        first = filter(None, (self._total(), *course, *months, scope))
        units = self.panel.differences() if self.panel else ()
        said = " ".join(first), patterns, *own.swings(), *units, " ".join(latest), self._of_others()
        return [point(sentence, ANCHOR) for sentence in said if sentence]

    def _course(self, series: TimeSeries) -> Course:
        return Course(series, self.table.column(str(series.measure.name)), self.noun)

    def _total(self) -> str:
        """Of what surely adds up over time. A count in each period may be of the same cases."""
        series, name = self.facts.series, str(self.facts.series.measure.name)
        is_flow = self.is_ledger or (is_a_flow(name) and not is_named_as_counts(name))
        if not (is_flow and series.measure.adds_up and series.counts.max() > 1):
            return ""
        if self.panel and self.panel.has_margins:
            return ""
        whole = self.panel.series if self.panel else series
        total, rows = self._course(series).said(whole.sums[1].sum()), whole.counts.sum()
        return f"{name} adds up to {total} over {words.counted(rows, 'row')}."

    def _of_others(self) -> str:
        """Those that end far from where they began."""
        own, others = self._course(self.facts.series), map(self._course, self.others)
        moved = enumerate(islice((one for one in others if one.has_moved), _MOST_OTHERS))
        said = [f"{one.column.name}{' went' * (not at)} {one.beside(own)}" for at, one in moved]
        if not said:
            return self._of_peaks()
        ends = (
            ", comparing averages {} and {}".format(*own.stretches(own.size))
            if own.size > 1
            else ""
        )
        return f"Meanwhile {words.listing(said)}{ends}."

    def _of_peaks(self) -> str:
        """Of series that are all of about one size, as counts for each of several places are."""
        every = [self._course(own) for own in (self.facts.series, *self.others)]
        every.sort(key=lambda own: -own.values.max(initial=0))
        if len(every) < 3 or not all(len(own.values) and own.values.min() >= 0 for own in every):
            return ""
        if every[0].values.max() > _ONE_SIZE * every[-1].values.max():
            return ""
        said = (
            f"{own.column.name} at {own.said(own.values[at])} {own.when(at)}"
            for own in every
            for at in [int(own.values.argmax())]
        )
        return f"The peaks are {words.listing(said)}."

    @property
    def sections(self) -> list[Section]:
        if not self.shows_periods:
            return []
        facts, series = self.facts, self.facts.series
        more = [charts.waterfall(self.latest)]
        if facts.lines and series.is_whole.sum() > 1:
            more.insert(0, charts.groups_chart(series, facts.lines))
        if facts.pattern:
            more += (charts.season_chart(series, season) for season in facts.pattern.seasons)
        blocks: list[Block] = [charts.series_chart(facts), *self.findings]
        if cards := tuple(Section(chart.title, (chart,), "card") for chart in more if chart):
            blocks.append(Section("", cards, "gallery"))
        return [Section("Over time", tuple(blocks), anchor=ANCHOR, page_only=True)]


def _by_year(table: Table, request: SeriesRequest) -> TrendFacts | None:
    """A month of transactions against the last is mostly noise and season."""
    if table.column(str(request.time)).type != "date":
        return None
    facts = trend_of(table, replace(request, every="year"))
    is_long = facts.latest and facts.latest.later.length >= _FEWEST_DAYS
    return facts if is_long else None


def _period(table: Table, time: str, axis: TimeAxis | None) -> Period | None:
    """Months, for days that are too many to follow. Days, for a few months of hourly readings."""
    if table.column(time).type != "date":
        return None
    span = (own := table.tally(time)).high - own.low
    if axis and axis.even and axis.clock.scale == "days" and axis.step < 1 and span < _A_YEAR:
        return "day"
    return "month" if table.n >= MOST_PERIODS / 2 and span >= MOST_PERIODS else None


def _clear(facts: TrendFacts, *, with_unusual: bool) -> TrendFacts:
    """With only the patterns that are both clear and large enough to open a report."""
    if (pattern := facts.pattern) is None:
        return facts
    slight = _SLIGHT * (np.nanmax(facts.series.values) - np.nanmin(facts.series.values))

    def is_large(one: Break) -> bool:
        least = min(slight, abs(one.before) / 2)
        return one.kind == "slope" or abs(one.after - one.before) > least

    def is_wide(one: Season) -> bool:
        return bool(np.ptp(one.effects) > min(slight / 2, abs(one.level) / 20))

    large = tuple(filter(is_large, pattern.breaks))
    has_break = any(one.p_value < _CLEAR for one in large)
    # After a turn, the break's own sentence has the slope.
    is_drift_whole = (has_break and pattern.drift.since is None) or not pattern.breaks
    unusual = (one for one in pattern.unusual if abs(one.value - one.expected) > 2 * slight)
    pattern = replace(
        pattern,
        # A trend apart from a break that is not told would not be the series' own.
        drift=pattern.drift if is_drift_whole else replace(pattern.drift, p_value=1.0),
        seasons=tuple(one for one in pattern.seasons if one.p_value < _CLEAR and is_wide(one)),
        breaks=large if has_break else (),
        unusual=tuple(one for one in unusual if one.p_value < _CLEAR and with_unusual),
        turn=None,
    )
    return replace(facts, pattern=pattern)
