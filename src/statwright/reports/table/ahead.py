"""A report asks early for what it is sure to need, which spares jobs and fills idle cores."""

from functools import partial
from operator import call
from typing import Any

from statwright.reports.records import ReportRequest
from statwright.reports.rows import ReportRows
from statwright.table.table import Table


def sort_columns(table: Table) -> None:
    """One sort gives the tallies, and the ranks by which pairs are screened."""
    ordered = table.names("number", "date", "ordinal")
    table.tallies(table.names("number", "date", "category", "ordinal"), to_rank=ordered)


def rows_of(table: Table, request: ReportRequest) -> ReportRows:
    """What a row is. Meanwhile each column is sorted or counted, and the table keeps that."""
    if table.in_memory:
        steps: list[Any] = [partial(_with_rules, table, request), partial(sort_columns, table)]
        return table.each(call, steps, "Sorting")[0]
    if not table.shares_passes:
        return ReportRows.of(table, request)

    def with_units_listed() -> ReportRows:
        rows = ReportRows.of(table, request)
        # A model lists its clusters if they are few, which may take a pass to learn.
        few = (u for u in rows.found.units if u.count <= table.budget.short)
        table.each(table.distinct_values, [u.column for u in few if u.is_evident], "Counting")
        return rows

    counts: list[Any] = [partial(table.distinct, n, 0) for n in table.names("text", "identifier")]
    return table.together(with_units_listed, partial(sort_columns, table), *counts)[0]


def _with_rules(table: Table, request: ReportRequest) -> ReportRows:
    rows = ReportRows.of(table, request)
    _ = rows.built
    return rows


def count_rows(table: Table, rows: ReportRows) -> None:
    """What the report's totals and its first sentence will ask for."""

    def count_distinct() -> None:
        free = table.names("text", "identifier")
        sizes = (
            table.distinct(name, 0).n_distinct if name in free else len(table.tally(name))
            for name in table.columns
        )
        if table.n not in sizes:
            table.count_distinct_rows(table.names())

    if table.shares_passes:
        table.together(count_distinct, partial(rows.span, table))
