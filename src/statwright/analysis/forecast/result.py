"""The result of ``forecast``."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from statwright.analysis.forecast.facts import Accuracy, ForecastFacts, GroupForecast
from statwright.analysis.forecast.text import forecast_findings, forecast_sentences, method_note
from statwright.core import cells, words
from statwright.core.blocks import Block, Grid
from statwright.core.charts import Chart, Figure, Layer, Panels
from statwright.core.result import Result, Value
from statwright.core.rows import Row
from statwright.methods.series import text

_MOST_SHOWN, _MOST_PANELS = 36, 9
_ACCURACY = ("error", "baseline_error", "relative_error", "mase")


class ForecastResult(Result):
    """``estimate`` is for the first period ahead. With groups, their figures are in the tables."""

    measure: str | None
    time: str
    every: str
    summary: str
    n_periods: int
    ahead: int
    n_series: int
    predicted_low: Value
    predicted_high: Value
    total: Value
    error: Value
    baseline_error: Value
    relative_error: Value
    mase: Value


def forecast_result(facts: ForecastFacts) -> ForecastResult:
    series, rows, tests = facts.series, list(_forecasts(facts)), list(_backtests(facts))
    is_single = series.grouping.name is None
    single = {name: rows[0][name] for name in ("estimate", "predicted_low", "predicted_high")}
    single |= {name: tests[0][name] for name in _ACCURACY}
    values = single if is_single else dict.fromkeys(single)
    values |= {"relative_error": facts.relative_error, "total": facts.total, "ahead": facts.ahead}
    values |= {"level": facts.level, "n_series": len(facts.forecasts)}
    return ForecastResult(
        "forecast",
        " ".join(forecast_sentences(facts)),
        values | text.series_values(series),
        {"forecast": rows, "backtest": tests},
        (*forecast_findings(facts), *text.series_findings(series)),
        (text.making_note(series), method_note(facts)),
        title=f"A forecast of {text.subject(series)}",
        body=list(_body(facts, rows, tests)),
    )


def _named(facts: ForecastFacts, one: GroupForecast) -> dict[str, Any]:
    group = one.history.group
    return {"group": None} if group is None else text.group_fields(facts.series, group)


def _forecasts(facts: ForecastFacts) -> Iterator[Row]:
    time, label = cache(facts.schedule.value), cache(facts.schedule.label)
    for one in facts.forecasts:
        named = _named(facts, one)
        figures = zip(one.estimates.tolist(), one.lows.tolist(), one.highs.tolist(), strict=True)
        for at, (estimate, low, high) in enumerate(figures, one.history.end):
            limits = {"estimate": estimate, "predicted_low": low, "predicted_high": high}
            yield {"time": time(at), "period": label(at)} | named | limits


def _backtests(facts: ForecastFacts) -> Iterator[Row]:
    for one in facts.forecasts:
        tried: Accuracy | None = one.accuracy
        counts = {"n_periods": len(one.history.known), "n_origins": tried.n_origins if tried else 0}
        yield (
            _named(facts, one)
            | counts
            | {name: tried and getattr(tried, name) for name in _ACCURACY}
        )


def _body(facts: ForecastFacts, rows: list[Row], tests: list[Row]) -> Iterator[Block]:
    series, by = facts.series, facts.series.grouping.name

    def line(row: Row) -> tuple[cells.Cell, ...]:
        width = row["predicted_high"] - row["predicted_low"]
        estimate, *ends = (
            text.cell(series, row[name], width)
            for name in ("estimate", "predicted_low", "predicted_high")
        )
        return *([row["group"]] if by else []), row["period"], estimate, cells.interval(*ends)

    yield _figure(facts)
    headers = (
        *([by] if by else []),
        facts.schedule.noun,
        "forecast",
        f"{words.level_of(facts.level)} limits",
    )
    yield from Grid(headers, tuple(map(line, rows[:_MOST_SHOWN])), caption="Forecasts").out_of(
        len(rows)
    )
    if by and facts.accuracies:
        fields = {"group": by, "n_origins": "backtests", "error": "average error"}
        fields |= {"baseline_error": "naive error", "relative_error": "ratio"}
        formats = dict.fromkeys(("error", "baseline_error"), lambda error: text.cell(series, error))
        grid = Grid.of(
            tests[:_MOST_SHOWN],
            fields,
            title="Backtest",
            formats=formats | {"relative_error": cells.fixed},
        )
        yield from grid.out_of(len(tests))


def _figure(facts: ForecastFacts) -> Figure:
    series, by = facts.series, facts.series.grouping.name
    title = f"The forecast of {text.subject(series)}"
    caption = f"The band holds the {words.level_of(facts.level)} limits."
    if by is None:
        return replace(_chart(facts, facts.forecasts[0]), title=title, caption=caption)
    sizes = [-np.abs(one.history.known).mean() for one in facts.forecasts]
    largest = [
        facts.forecasts[at] for at in np.sort(np.argsort(sizes, kind="stable")[:_MOST_PANELS])
    ]
    if len(largest) < len(sizes):
        caption += f" These are the {len(largest)} largest of {len(sizes):,} groups."
    x, y = (replace(axis, title="") for axis in (facts.schedule.axis, text.value_axis(series)))
    charts = tuple(replace(_chart(facts, one), x=x, y=y) for one in largest)
    return Panels(
        f"{title}, by {by}", charts, min(len(charts), 2 if len(charts) == 4 else 3), caption
    )


def _chart(facts: ForecastFacts, one: GroupForecast) -> Chart:
    """The forecast sets out from the last whole period, after enough of the past to judge it by."""
    history, positions = one.history, facts.schedule.positions
    past = history.values[-min(max(5 * facts.ahead, 60), 1500) :]
    coming = positions[history.end - 1 : history.end + facts.ahead]
    estimates, lows, highs = (
        np.append(past[-1], own) for own in (one.estimates, one.lows, one.highs)
    )
    layers = (
        Layer("area", coming, lows, y2=highs, tone="accent"),
        Layer("line", positions[history.end - len(past) : history.end], past),
        Layer("line", coming, estimates, tone="accent"),
    )
    return Chart(history.group or "", facts.schedule.axis, text.value_axis(facts.series), layers)
