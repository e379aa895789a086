"""The ``trend`` verb."""

from typing import Annotated, Unpack

from statwright.analysis.trend.change import Against
from statwright.analysis.trend.facts import trend_of
from statwright.analysis.trend.result import TrendResult, trend_result
from statwright.core.arguments import verb
from statwright.methods.ignored_roles import qualified
from statwright.methods.series.series import SeriesRequest
from statwright.methods.structure.totals import summed_once
from statwright.verbs import series_options as series
from statwright.verbs.common import finished, opened_for_inference
from statwright.verbs.narrowing import on_named_columns
from statwright.verbs.options import Columns, Input, Level, RowOptions


@verb
@on_named_columns
def trend(
    data: Input,
    value: series.Followed = None,
    *,
    time: series.SeriesTime = None,
    every: series.Every = None,
    by: Annotated[Columns, "Say how much each of these segments added to the latest change."] = (),
    against: Annotated[
        Against, "Set the last period against the one before it, or against a year earlier."
    ] = "previous",
    level: Level = 0.95,
    statistic: series.Summary = None,
    per: series.Per = None,
    event: series.SeriesEventLabel = None,
    season: series.SeasonLength = None,
    empty: series.Empty = None,
    **rows: Unpack[RowOptions],
) -> TrendResult:
    """Follow a measure over time: its latest change, trend, season, breaks and unusual periods.

    An unfinished period is compared only with the same part of another. The segments'
    contributions add up to the change, and for a mean or a rate they part mix from rate. A season
    or a break is reported only if noise that carries over or wanders would not explain it. In R,
    roughly: ``aggregate``, ``stl`` and ``tsoutliers::tso``.

    Examples
    --------
    >>> import statwright as sw
    >>> days = ["2023-01-01", "2023-03-01", "2023-11-01", "2024-01-01", "2024-03-01"]
    >>> found = sw.trend({"day": days, "sales": [10, 20, 90, 15, 30]}, "sales", every="year")
    >>> found.previous, found.current, found.relative_change
    (30.0, 45.0, 0.5)
    """
    request = SeriesRequest(value, time, every, by, statistic, per, event, season, empty)
    table = opened_for_inference(data, rows, *request.columns)
    table = summed_once(table, value, by, in_time=True)
    facts = trend_of(table, request, against, level)
    result = qualified(
        trend_result(facts), table, facts.series.columns, settled=("cluster", "time")
    )
    return finished(result, table, facts.series.columns)
