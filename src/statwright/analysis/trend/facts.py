"""All that ``trend`` finds, before any of it is worded."""

from statwright.analysis.trend.change import (
    Against,
    PeriodChange,
    change_to,
    last_whole_place,
    latest_place,
    usual_change,
)
from statwright.analysis.trend.contributions import Contributions, GroupLines, by_segment
from statwright.analysis.trend.pattern import Pattern, pattern_of
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.spelling import option
from statwright.methods.series.series import SeriesRequest, TimeSeries, series_of
from statwright.table.table import Table


@frozen
class TrendFacts:
    """``latest`` is the change to the last period, which the ``contributions`` explain.

    ``other`` is the change to that period from a year before, or from the period before if that is
    not the ``latest``. ``whole`` is the change to the last whole period, if the last is unfinished.
    Each is None where the table has nothing to compare.
    """

    series: TimeSeries
    level: float
    against: Against
    latest: PeriodChange | None
    other: PeriodChange | None
    whole: PeriodChange | None
    usual_change: float
    contributions: Contributions | None
    lines: GroupLines | None
    pattern: Pattern | None

    @property
    def seasonal_change(self) -> float | None:
        """What the season alone makes of the latest change, where that is a fair part of it."""
        if self.latest is None or self.pattern is None or self.latest.is_cut:
            return None
        earlier, later = self.pattern.seasonal[[self.latest.earlier.place, self.latest.later.place]]
        matters = self.against == "previous" and abs(later - earlier) > abs(self.latest.change) / 4
        return float(later - earlier) if matters and self.pattern.seasons else None


def trend_of(
    table: Table, request: SeriesRequest, against: Against = "previous", level: float = 0.95
) -> TrendFacts:
    series = series_of(table, request)
    if against == "year" and series.schedule.in_a_year is None:
        raise StatwrightError(
            f"{series.schedule.time} holds steps and no dates, so leave out {option('against')}."
        )
    last, last_whole = latest_place(series), last_whole_place(series)
    latest = change_to(series, last, against)
    other = change_to(series, last, "year" if against == "previous" else "previous")
    if latest and other and latest.earlier.place == other.earlier.place:
        other = None
    whole = None if last_whole in (None, last) else change_to(series, last_whole or 0, against)
    segments = by_segment(series, latest) if request.by else (None, None)
    changes = latest, other, whole, usual_change(series)
    return TrendFacts(series, level, against, *changes, *segments, pattern_of(series, level))
