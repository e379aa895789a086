"""The result of ``trend``."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from statwright.analysis.trend import charts
from statwright.analysis.trend.change import PeriodChange
from statwright.analysis.trend.change_text import (
    change_findings,
    change_sentences,
    stretch_name,
    usual_change_notes,
)
from statwright.analysis.trend.facts import TrendFacts
from statwright.analysis.trend.pattern_text import pattern_note, pattern_sentences
from statwright.core import cells, words
from statwright.core.blocks import Block, Grid, Section
from statwright.core.result import Result, Value
from statwright.core.rows import Row
from statwright.methods.series import text

_MOST_SHOWN = 12


class TrendResult(Result):
    """``previous`` and ``current`` cover the same parts of their periods."""

    measure: str | None
    time: str
    every: str
    summary: str
    n_periods: int
    previous: Value
    current: Value
    change: Value
    relative_change: Value
    previous_period: str | None
    current_period: str | None
    usual_change: Value
    mix_effect: Value
    rate_effect: Value
    slope: Value
    slope_low: Value
    slope_high: Value
    growth: Value
    growth_low: Value
    growth_high: Value
    slope_per: str | None
    slope_p_value: Value
    seasonal: bool
    season_p_value: Value
    n_breaks: int
    n_unusual: int


def trend_sentences(facts: TrendFacts) -> list[str]:
    return [*change_sentences(facts), *pattern_sentences(facts)]


def trend_result(facts: TrendFacts) -> TrendResult:
    series = facts.series
    tables = {"series": _periods(facts), "changes": list(_changes(facts))}
    if series.grouping.name:
        tables["contributions"] = list(_contributions(facts))
    tables |= _pattern_tables(facts)
    in_panel = text.panel_findings(series, "trend") if facts.pattern else ()
    return TrendResult(
        "trend",
        " ".join(trend_sentences(facts)),
        _change_values(facts) | _pattern_values(facts) | text.series_values(series),
        tables,
        (*change_findings(facts), *in_panel, *text.series_findings(series)),
        (text.making_note(series), *usual_change_notes(facts), pattern_note(facts)),
        title=f"{text.opening(series)} over time",
        body=list(_body(facts, tables)),
    )


def _figures(facts: TrendFacts, change: PeriodChange | None) -> dict[str, Any]:
    names = "previous_period", "current_period", "previous", "current", "change", "relative_change"
    if change is None:
        return dict.fromkeys(names)
    periods = [stretch_name(facts.series, one) for one in (change.earlier, change.later)]
    figures = *periods, change.earlier.value, change.later.value, change.change, change.relative
    return dict(zip(names, figures, strict=True))


def _change_values(facts: TrendFacts) -> dict[str, Any]:
    mix, rate = (facts.contributions and facts.contributions.mix_and_rate) or (None, None)
    split = {"usual_change": facts.usual_change, "mix_effect": mix, "rate_effect": rate}
    return _figures(facts, facts.latest) | split


def _pattern_values(facts: TrendFacts) -> dict[str, Any]:
    pattern, unknown = facts.pattern, (None, None, None)
    drift = pattern and pattern.drift
    ends = (*drift.slope, *(drift.growth or unknown)) if drift else 2 * unknown
    names = (f"{name}{end}" for name in ("slope", "growth") for end in ("", "_low", "_high"))
    return dict[str, Any](zip(names, ends, strict=True)) | {
        "slope_per": drift and ("year" if drift.yearly else facts.series.schedule.noun),
        "slope_p_value": drift and drift.p_value,
        "seasonal": bool(pattern and pattern.seasons),
        "season_p_value": min(pattern.cycles_tried.values(), default=None) if pattern else None,
        "n_breaks": len(pattern.breaks) if pattern else 0,
        "n_unusual": len(pattern.unusual) if pattern else 0,
        "level": facts.level,
    }


def _timed(facts: TrendFacts, place: int) -> dict[str, Any]:
    schedule = facts.series.schedule
    return {"time": schedule.value(place), "period": schedule.label(place)}


def _periods(facts: TrendFacts) -> list[Row]:
    series, pattern = facts.series, facts.pattern
    blank = np.full(len(series.schedule), np.nan)
    columns = {
        "value": series.values.tolist(),
        "n": series.counts.astype(int).tolist(),
        "whole": series.is_whole.tolist(),
        "trend": (pattern.trend if pattern else blank).tolist(),
        "seasonal": (pattern.seasonal if pattern else blank).tolist(),
    }
    return [
        _timed(facts, at) | {name: own[at] for name, own in columns.items()}
        for at in range(len(blank))
    ]


def _changes(facts: TrendFacts) -> Iterator[Row]:
    other = "year" if facts.against == "previous" else "previous"
    named = {facts.against: facts.latest, other: facts.other, "whole": facts.whole}
    for name, change in named.items():
        if change is not None:
            yield {"comparison": name} | _figures(facts, change)


def _contributions(facts: TrendFacts) -> Iterator[Row]:
    if (found := facts.contributions) is None:
        return
    columns = {"previous": found.values[0], "current": found.values[1], "change": found.changes}
    columns |= {"share": found.shares, "relative_change": np.array(found.relative_changes)}
    if found.weights is not None and found.mix is not None and found.rate is not None:
        columns |= {"previous_weight": found.weights[0], "current_weight": found.weights[1]}
        columns |= {"mix": found.mix, "rate": found.rate}
    listed = {name: own.tolist() for name, own in columns.items()}
    for at, group in enumerate(found.groups):
        yield text.group_fields(facts.series, group) | {
            name: own[at] for name, own in listed.items()
        }


def _pattern_tables(facts: TrendFacts) -> dict[str, list[Row]]:
    tables: dict[str, list[Row]] = {"season": [], "breaks": [], "unusual": []}
    if (pattern := facts.pattern) is None:
        return tables
    for season in pattern.seasons:
        cycle = text.cycle_name(facts.series, season.cycle)
        tables["season"] += [
            {"cycle": cycle, "phase": phase, "effect": effect, "relative_effect": share}
            for phase, effect, share in zip(
                season.phases, season.effects, season.shares, strict=True
            )
        ]
    for name, events in (("breaks", pattern.breaks), ("unusual", pattern.unusual)):
        for event in events:
            figures = {key: value for key, value in vars(event).items() if key != "place"}
            tables[name].append(_timed(facts, event.place) | figures)
    return tables


def _body(facts: TrendFacts, tables: dict[str, list[Row]]) -> Iterator[Block]:
    series, pattern = facts.series, facts.pattern
    yield from text.sketch(series.whole_values)
    yield charts.series_chart(facts)
    amounts = dict.fromkeys(
        (
            "previous",
            "current",
            "change",
            "value",
            "expected",
            "before",
            "after",
            "trend",
            "mix",
            "rate",
        ),
        lambda value: text.cell(series, value),
    )
    if series.measure.is_share:
        amounts |= dict.fromkeys(("change", "mix", "rate"), lambda own: cells.fixed(100 * own, 2))
    points = ", in points" * series.measure.is_share
    formats = amounts | dict.fromkeys(
        ("relative_change", "previous_weight", "current_weight"), cells.share
    )
    if rows := tables["changes"]:
        fields = {"current_period": "period", "current": "value", "previous_period": "against"}
        fields |= {"previous": "value", "change": f"change{points}", "relative_change": "in %"}
        yield Grid.of(rows, fields, formats=formats, title="Change")
    if (waterfall := charts.waterfall(facts)) is not None:
        fields = {"group": series.grouping.name or "", "previous": "before", "current": "now"}
        if series.measure.adds_up:
            fields |= {"change": "change", "relative_change": "in %", "share": "share of change"}
        else:
            fields |= {"previous_weight": "weight before", "current_weight": "weight now"}
            fields |= {
                "rate": "rate effect",
                "mix": "mix effect",
                "change": "contribution",
            }
        rows = tables["contributions"]
        yield from Grid.of(
            rows[:_MOST_SHOWN], fields, formats=formats, title=f"Contributions{points}"
        ).out_of(len(rows))
        yield waterfall
    if facts.lines is not None and series.is_whole.sum() > 1:
        yield charts.groups_chart(series, facts.lines)
    yield from (
        charts.season_chart(series, season) for season in (pattern.seasons if pattern else ())
    )
    if rows := tables["breaks"]:
        shown = ("period", "kind", "before", "after", "p_value")
        yield Grid.of(
            rows,
            {name: name[:1] if name == "p_value" else name for name in shown},
            formats=formats,
            title="Breaks",
        )
    if rows := tables["unusual"]:
        fields = {"period": "period", "value": "value", "expected": "expected", "p_value": "p"}
        title = f"Unusual {series.schedule.noun}s"
        yield from Grid.of(rows, fields, formats=formats, title=title).capped(_MOST_SHOWN)
    yield from _period_grid(facts, tables["series"], formats)


def _period_grid(facts: TrendFacts, rows: list[Row], formats: dict[str, Any]) -> Iterator[Block]:
    """A short series is shown whole. Of a long one, a page has the latest periods."""
    fields = {"period": facts.series.schedule.noun, "value": "value", "n": "rows", "whole": "whole"}
    fields = {
        name: fields[name]
        for name in fields
        if name in ("period", "value") or len({row[name] for row in rows}) > 1
    }
    grid = Grid.of(rows[-400:], fields, formats=formats | {"n": cells.count})
    if len(rows) <= _MOST_SHOWN:
        yield Section("The series", (grid,))
    else:
        title = (
            "The series"
            if len(rows) == len(grid.rows)
            else f"The last {words.counted(len(grid.rows), fields['period'])}"
        )
        yield Section(title, (grid,), "folded", page_only=True)
