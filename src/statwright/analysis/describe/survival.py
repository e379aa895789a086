"""What ``describe`` and ``plot`` give for times that may be censored."""

from collections.abc import Sequence
from typing import Any

from statwright.analysis.describe.description import DescribeResult
from statwright.analysis.describe.plots import PlotResult
from statwright.core import cells, words
from statwright.core.blocks import Block, Grid
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.rows import Row
from statwright.methods.grouping import MOST_GROUPS, Grouping
from statwright.methods.survival import display
from statwright.methods.survival.curves import Curves
from statwright.table.follow_up import FollowUp
from statwright.table.table import Table
from statwright.table.usage import RowsUsed, with_usable_weights

_MOST_READ_OFF = 4


@frozen
class _Estimated:
    grouping: Grouping
    curves: Curves
    used: RowsUsed

    @classmethod
    def of(cls, table: Table, follow_up: FollowUp, by: Sequence[str], *asked: Any) -> "_Estimated":
        for name in {*by} & {*follow_up.columns}:
            raise StatwrightError(f"{name} is part of the outcome, so it cannot also group it.")
        grouping = Grouping.of(table, by)
        if grouping.name and len(grouping.table.column(grouping.name).levels) > MOST_GROUPS:
            raise StatwrightError(f"{grouping.name} has more than {MOST_GROUPS:,} groups.")
        curves = Curves.of(grouping.table, follow_up, grouping.name, *asked)
        needed = list(dict.fromkeys([*follow_up.columns, *by, *table.structure.design]))
        return cls(grouping, curves, RowsUsed.of(with_usable_weights(table), needed))

    def named(self, rows: Sequence[Row]) -> list[Row]:
        fields = self.grouping.fields
        return [{**fields(row["group"]), **row} if self.curves.by else row for row in rows]

    def parts(self, values: Row, tables: dict[str, Sequence[Row]]) -> dict[str, Any]:
        """What both verbs put in their result."""
        curves, follow_up = self.curves, self.curves.follow_up
        counts = {**self.used.values, "event": follow_up.event, "n_events": curves.n_events}
        tables = tables | {"curve": display.rows_of(curves, "steps")}
        counted = follow_up.counted(curves.n_events, curves.n)
        return {
            "conclusion": f"{display.medians(curves)} {counted}{display.allowed_for(curves)}",
            "values": {**counts, **values},
            "tables": {name: self.named(rows) for name, rows in tables.items()},
            "findings": [*display.curve_findings(curves), *self.used.findings],
            "notes": [display.method_note(curves)],
        }


def describe_survival(
    table: Table,
    follow_up: FollowUp,
    by: Sequence[str],
    level: float,
    times: Sequence[float],
    horizon: float | None,
) -> DescribeResult:
    found = _Estimated.of(table, follow_up, by, level, times, horizon)
    curves, key = found.curves, {"group": found.curves.by} if found.curves.by else {}
    first = display.figures_of(curves.groups[0], level)
    groups = _groups(found, level)
    shown = [display.shown_figures(curve, level) for curve in curves.groups]
    body = Grid.of(shown, key | {"n": "n"} | display.headings(curves)).capped()
    readings, chart = display.rows_of(curves, "at"), display.curve_chart(curves)
    if readings and (times or len(groups) <= _MOST_READ_OFF):
        body += _readings(readings, key | {"time": curves.column.heading}, level)
    values = {"horizon": curves.horizon, "level": level, **({} if key else first)}
    parts = found.parts(values, {"groups": groups, "survival": readings})
    return DescribeResult("kaplan_meier", title=chart.title, body=[*body, chart], **parts)


def _groups(found: _Estimated, level: float) -> list[Row]:
    return [
        ({"group": curve.label} if found.curves.by else {})
        | {"n": curve.n, **display.figures_of(curve, level)}
        for curve in found.curves.groups
    ]


def _readings(rows: Sequence[Row], fields: dict[str, str], level: float) -> list[Block]:
    shown = [
        {**row, "interval": cells.interval(*map(cells.share, (row["conf_low"], row["conf_high"])))}
        for row in rows
    ]
    fields = fields | {"n_at_risk": "at risk", "n_events": "events so far", "survival": "survival"}
    formats = {"survival": cells.share, "time": lambda time: cells.number(time, 10)}
    return Grid.of(shown, fields | {"interval": words.confidence(level)}, formats=formats).capped()


def plot_survival(table: Table, follow_up: FollowUp, by: Sequence[str], level: float) -> PlotResult:
    found = _Estimated.of(table, follow_up, by, level)
    chart, ticks = display.curve_chart(found.curves), display.rows_of(found.curves, "at_ticks")
    parts = found.parts({}, {"survival": ticks, "groups": _groups(found, level)})
    return PlotResult("survival", title=chart.title, body=[chart], **parts)
