"""A pivot table as a result."""

from functools import partial

from statwright.analysis.pivot.display import Shown, chart, grid
from statwright.analysis.pivot.facts import PivotTable
from statwright.analysis.pivot.text import (
    conclusion,
    format_of_cells,
    notes,
    partial_findings,
    subject,
)
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.result import Result, Value
from statwright.core.rows import Row
from statwright.core.spelling import option
from statwright.numerics.arrays import Floats
from statwright.table.table import Table


class PivotResult(Result):
    """``total`` is the ``summary`` of the ``measure`` over all rows."""

    measure: str | None
    summary: str
    total: Value
    n_cells: int


def pivot_result(table: Table, pivot: PivotTable, show: Shown) -> PivotResult:
    views = {
        "values": pivot.figures,
        "share": pivot.shares("all"),
        "row-share": pivot.shares("row"),
        "column-share": pivot.shares("column"),
        "growth": pivot.growth(),
    }
    _require_shown(pivot, show)
    records = partial(_records, pivot, views)
    rows, columns = range(len(pivot.row_labels)), range(len(pivot.column_labels))
    tables = {"cells": records(rows, columns)}
    tables |= {"row_totals": records(rows, [-1]), "column_totals": records([-1], columns)}
    format_of, sides = format_of_cells(table, pivot), [*pivot.request.rows, *pivot.request.columns]
    return PivotResult(
        method="pivot",
        title=f"{subject(pivot)}, by {words.listing(sides)}",
        conclusion=" ".join(conclusion(pivot, views, format_of)),
        values={
            "measure": pivot.measure.name,
            "summary": "ratio" if pivot.measure.per else pivot.statistic,
            "event": pivot.measure.event,
            "total": pivot.figures[-1, -1],
            "n_cells": len(tables["cells"]),
            **pivot.used.values,
        },
        tables=tables,
        findings=[*pivot.used.findings, *pivot.doubts, *partial_findings(pivot)],
        notes=list(notes(pivot)),
        body=[*grid(table, pivot, views, show, format_of).capped(), *chart(table, pivot)],
    )


def _require_shown(pivot: PivotTable, show: Shown) -> None:
    if show.endswith("share") and not pivot.has_shares:
        raise StatwrightError(
            f"{option('show', show)} needs parts that add up to a total: counts, or sums of which "
            "none is negative."
        )
    if show == "growth" and pivot.periods is None:
        raise StatwrightError(
            f"{option('show', show)} needs one time in {option('columns')} or {option('rows')}, "
            "such as date:year."
        )


def _joined(labels: list[tuple[str, ...]], at: int) -> str | None:
    return " / ".join(labels[at]) or None if at >= 0 else None


def _records(
    pivot: PivotTable, views: dict[str, Floats], rows: range | list[int], columns: range | list[int]
) -> list[Row]:
    fields = {
        "value" if name == "values" else name.replace("-", "_"): view
        for name, view in views.items()
    }
    return [
        {"row": _joined(pivot.row_labels, r), "column": _joined(pivot.column_labels, c)}
        | {name: view[r, c] for name, view in fields.items()}
        | {"n": int(pivot.counts[r, c])}
        for r in rows
        for c in columns
        if pivot.counts[r, c]
    ]
