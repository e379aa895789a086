"""The ``forecast`` verb."""

from typing import Annotated, Unpack

from statwright.analysis.forecast.facts import forecast_of
from statwright.analysis.forecast.result import ForecastResult, forecast_result
from statwright.core.arguments import verb
from statwright.core.options import Range
from statwright.methods.ignored_roles import qualified
from statwright.methods.series.series import SeriesRequest
from statwright.methods.structure.totals import summed_once
from statwright.verbs import series_options as series
from statwright.verbs.common import finished, opened_for_inference
from statwright.verbs.narrowing import on_named_columns
from statwright.verbs.options import Columns, Destination, Input, Level, RowOptions, Static
from statwright.writers.results import check_either, saved


@verb
@on_named_columns
def forecast(
    data: Input,
    value: series.Followed = None,
    *,
    ahead: Annotated[
        int | None,
        Range(1, 1000),
        "How many periods to forecast. By default 14 days, 13 weeks, a year, or 3 years or steps.",
    ] = None,
    time: series.SeriesTime = None,
    by: Annotated[Columns, "Forecast each of these groups by itself."] = (),
    every: series.Every = None,
    level: Annotated[Level, "The share of the outcomes that the limits are to hold."] = 0.95,
    statistic: series.Summary = None,
    per: series.Per = None,
    event: series.SeriesEventLabel = None,
    season: series.SeasonLength = None,
    empty: series.Empty = None,
    output: Annotated[
        Destination,
        "Write the forecasts (.csv, .tsv, .parquet, .xlsx, .jsonl), or the result "
        "(.docx, .html, .md, .tex, .json, .svg, .png, .pdf).",
    ] = None,
    static: Static = False,
    **rows: Unpack[RowOptions],
) -> ForecastResult:
    """Forecast a measure from its own past, with limits, from a regular table or transactions.

    It averages the Theta method and two kinds of exponential smoothing, and is backtested on
    rolling origins against the seasonal naive forecast. An unfinished last period is forecast, and
    not fitted. The future is taken to be like the past. In R, roughly: the mean of
    ``forecast::thetaf`` and ``forecast::ets``, with ``forecast::tsCV``.

    Examples
    --------
    >>> import statwright as sw
    >>> sales = {"year": range(2015, 2025), "sales": range(100, 200, 10)}
    >>> coming = sw.forecast(sales, "sales", ahead=3).tables["forecast"]
    >>> [(row["time"], round(row["estimate"])) for row in coming]
    [(2025, 200), (2026, 210), (2027, 220)]
    """
    request = SeriesRequest(value, time, every, by, statistic, per, event, season, empty)
    table = opened_for_inference(data, rows, *request.columns)
    table = summed_once(table, value, by, in_time=True)
    check_either(output, table.source.paths)
    facts = forecast_of(table, request, ahead, level)
    names = facts.series.columns
    result = qualified(forecast_result(facts), table, names, settled=("cluster", "time"))
    result = finished(result, table, names)
    return saved(result, output, static=static)
