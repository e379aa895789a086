"""The tables of ``describe``: summaries, frequencies and percentiles, overall or by group."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from statwright.analysis.describe import description_text as text
from statwright.analysis.describe.summary import (
    FREE,
    Conventions,
    Summary,
    count_duplicates,
    each_column,
    sharpe_ratio,
    summarise,
    summarise_free,
    summarise_free_by,
    value_of,
)
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.result import Result, Value
from statwright.core.spelling import option, option_list
from statwright.methods.grouping import MOST_GROUPS, Grouping
from statwright.methods.survey.design import Roles, SurveyDesign
from statwright.methods.survey.estimates import estimated_by_default, estimates
from statwright.methods.survey.text import with_estimates
from statwright.numerics.bins import calendar_bins, round_bins
from statwright.numerics.quantiles import percentile_ranks, quantiles
from statwright.numerics.tally import Tally
from statwright.table.by_group import each_group
from statwright.table.column import Column
from statwright.table.survey_columns import design_columns
from statwright.table.table import Table
from statwright.table.usage import RowsUsed

_MOST_UNBINNED = 30
Record = dict[str, Any]


class DescribeResult(Result):
    """The size of the table. A survey's one estimate, if it has just one, is among the values."""

    n_rows: int
    n_columns: int
    n_duplicate_rows: int
    design_effect: Value
    sum_of_weights: Value


@dataclass(frozen=True)
class Extras:
    """Figures that are given only on request."""

    percentiles: Sequence[float] = ()
    rank_of: Sequence[float] = ()
    frequencies: bool = False
    risk_free: float | None = None
    periods_per_year: float | None = None


@dataclass(frozen=True)
class _ColumnFigures:
    """What one column gives in one group or overall: its summary, and its rows of other tables."""

    summary: Summary
    sharpe_ratio: float | None = None
    levels: Sequence[Record] = ()
    percentiles: Sequence[Record] = ()
    percentile_ranks: Sequence[Record] = ()

    @classmethod
    def of(
        cls, column: Column, tally: Tally, size: int, conventions: Conventions, extras: Extras
    ) -> "_ColumnFigures":
        """From the column's tally in ``size`` cases."""
        ratio = None
        if extras.risk_free is not None and column.type == "number":
            ratio = sharpe_ratio(tally, extras.risk_free, extras.periods_per_year)
        return cls(
            summarise(column, tally, size, conventions),
            ratio,
            list(_frequencies(column, tally, extras.frequencies)),
            _percentiles(column, tally, extras.percentiles, conventions),
            _ranks(column, tally, extras.rank_of),
        )


_Measure = Callable[[Column, Tally, int], _ColumnFigures]
_Described = list[tuple[Mapping[str, str], _ColumnFigures]]
"""The figures, each after the fields that name its group."""


def describe_table(
    table: Table,
    named: Sequence[str],
    by: Sequence[str],
    conventions: Conventions,
    extras: Extras,
    roles: Roles | None,
    level: float,
) -> DescribeResult:
    """With the ``roles`` of a survey, estimates for its population come first."""
    # The design's own columns describe no case.
    aside = set(design_columns(table.columns)) - {*named, *by}
    kept = {name: column for name, column in table.columns.items() if name not in aside}
    shown = replace(table, columns=kept or table.columns)
    names = list(named) or [name for name in shown.columns if name not in by]
    if (extras.rank_of or extras.risk_free is not None) and not {*names} & {*shown.names("number")}:
        options = option_list("rank_of", "risk_free")
        raise StatwrightError(f"{options} need a number column, and there is none.")
    grouping = Grouping.of(table, by)
    measure = partial(_ColumnFigures.of, conventions=conventions, extras=extras)
    found = _grouped(grouping, names, measure) if by else _whole(table, names, measure)
    tables = _tables(found, extras, is_survey=roles is not None)
    used = RowsUsed.of(grouping.table, by) if by else None
    n_duplicates = count_duplicates(shown, [figures.summary for _, figures in found])
    values = {"n_rows": shown.n, "n_columns": len(shown.columns), "n_duplicate_rows": n_duplicates}
    heading, in_full = grouping.name, bool(named) or len(names) == 1
    result = DescribeResult(
        method="describe",
        title=f"Summary of {table.name}" + (f" by {heading}" if by else ""),
        conclusion=text.conclusion(shown, tables["columns"], n_duplicates, heading),
        values=values | (used.values if used else {}),
        tables=tables,
        findings=used.findings if used else (),
        body=text.body(tables, heading, in_full=in_full, all_levels=in_full or extras.frequencies),
        notes=text.notes(tables, conventions, extras.periods_per_year, in_full=in_full),
    )
    if roles is None:
        return result
    design = SurveyDesign.of(table, roles)
    records = estimates(grouping, design, named or estimated_by_default(table, roles, by), level)
    return with_estimates(result, design, records, heading, level)


def _whole(table: Table, names: list[str], measure: _Measure) -> _Described:
    size = table.n
    found = each_column(table, names, lambda column, tally: measure(column, tally, size))
    free = [name for name in names if name not in found]
    for summary in table.each(partial(summarise_free, table), free, "Summarising"):
        found[summary.name] = _ColumnFigures(summary)
    return [({}, found[name]) for name in names]


def _grouped(grouping: Grouping, names: list[str], measure: _Measure) -> _Described:
    table, by = grouping.table, str(grouping.name)
    quoted = words.listing(map(words.quoted, grouping.names))
    if {*grouping.names} & {*names} or not names:
        it = words.agree(len(grouping.names), "it", "them")
        raise StatwrightError(f"Name a column other than {quoted} to describe by {it}.")
    groups, labels = table.tally(by), table.column(by).levels
    if not 0 < len(groups) <= MOST_GROUPS:
        has = f"it has {words.counted(len(groups), 'value')}"
        raise StatwrightError(
            f"Cannot describe by {quoted}: {'no row has them all' if grouping.names[1:] else has}, "
            f"and {option('by')} takes 1 to {MOST_GROUPS:,} groups."
        )
    sizes = dict(zip(map(int, groups.values), map(int, groups.counts), strict=True))
    columns = {n: column for n in names if (column := table.column(n)).type not in FREE}
    found = each_group(
        table, list(columns), by, lambda key, tally: measure(columns[key[0]], tally, sizes[key[1]])
    )
    for name in (name for name in names if name not in columns):
        for code, summary in zip(sizes, summarise_free_by(table, name, by, sizes), strict=True):
            found[name, code] = _ColumnFigures(summary)
    return [(grouping.fields(labels[code]), found[name, code]) for name in names for code in sizes]


def _tables(found: _Described, extras: Extras, *, is_survey: bool) -> dict[str, list[Record]]:
    asked = {"percentiles": extras.percentiles, "percentile_ranks": extras.rank_of}
    further = ["levels", *filter(asked.get, asked)]
    tables: dict[str, list[Record]] = {name: [] for name in ("columns", *further)}
    for group, figures in found:
        # The standard error of a simple sample would mislead beside a survey's own.
        summary = replace(figures.summary, std_error=None) if is_survey else figures.summary
        ratio = {} if extras.risk_free is None else {"sharpe_ratio": figures.sharpe_ratio}
        tables["columns"].append({"name": summary.name, **group, **summary.record(), **ratio})
        for name in further:
            tables[name] += [{"column": summary.name, **group} | r for r in getattr(figures, name)]
    return tables


def _frequencies(column: Column, tally: Tally, of_numbers: bool) -> Iterator[Record]:
    if not tally.n or not (column.is_labelled or of_numbers):
        return
    if column.is_labelled or len(tally) <= _MOST_UNBINNED:
        labels = [_label(column, value) for value in tally.loaded().values.tolist()]
        counts = tally.loaded().counts
    else:
        bins = round_bins(tally, 20) if column.type == "number" else calendar_bins(tally, 20)
        edges = [_label(column, edge) for edge in bins.edges.tolist()]
        labels = [f"[{low}, {high})" for low, high in pairwise(edges)]
        if tally.high == bins.edges[-1]:
            labels[-1] = labels[-1][:-1] + "]"
        counts = bins.counts(tally)
    for label, count, so_far in zip(labels, counts.tolist(), counts.cumsum().tolist(), strict=True):
        yield {
            "level": label,
            "count": int(count),
            "share": count / tally.n,
            "cumulative_share": so_far / tally.n,
        }


def _label(column: Column, tallied: float) -> str:
    return words.label_of(value_of(column, tallied))


def _percentiles(
    column: Column, tally: Tally, wanted: Sequence[float], conventions: Conventions
) -> list[Record]:
    if not wanted or column.type == "category":
        return []
    kind = 1 if column.type == "ordinal" else conventions.quantile_type
    found = quantiles(tally, np.divide(wanted, 100), kind).tolist()
    values = [value_of(column, value) if tally.n else None for value in found]
    return [{"percentile": p, "value": value} for p, value in zip(wanted, values, strict=True)]


def _ranks(column: Column, tally: Tally, values: Sequence[float]) -> list[Record]:
    if not values or column.type != "number":
        return []
    ranks = percentile_ranks(tally, values)
    return [{"value": v, "percentile_rank": rank} for v, rank in zip(values, ranks, strict=True)]
