"""The tables of ``describe``: summaries, frequencies and percentiles, overall or by group."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from statwright.analysis.describe import description_text as text
from statwright.analysis.describe import summary, table_one_text
from statwright.analysis.describe.structure import errors_note, with_structured_errors
from statwright.analysis.describe.summary import Summary, value_of
from statwright.analysis.describe.table_one import table_one
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.frozen import frozen
from statwright.core.result import Result, Value
from statwright.core.rows import Record
from statwright.core.spelling import option, option_list
from statwright.methods.addendum import Addendum
from statwright.methods.grouping import MOST_GROUPS, Grouping
from statwright.methods.survey.design import Roles, SurveyDesign
from statwright.methods.survey.estimates import estimated_by_default, estimates
from statwright.methods.survey.text import with_estimates
from statwright.numerics.arrays import Floats
from statwright.numerics.bins import calendar_bins, round_bins
from statwright.numerics.quantiles import QuantileType, percentile_ranks, quantiles
from statwright.numerics.tally import Tally
from statwright.table.by_group import Key, each_group
from statwright.table.column import Column
from statwright.table.survey_columns import design_columns
from statwright.table.table import Table
from statwright.table.usage import RowsUsed

_MOST_UNBINNED = 30
_Figures = tuple[Summary, dict[str, Any]]
"""A column's summary in one group or overall, with any Sharpe ratio and rows of other tables."""
_Described = list[tuple[Mapping[str, str], _Figures]]
"""The figures, each after the fields that name its group."""


class DescribeResult(Result):
    """The size of the table. A survey's one estimate, if it has just one, is among the values."""

    n_duplicate_rows: int
    design_effect: Value
    sum_of_weights: Value
    n_events: int
    horizon: Value
    median: Value
    median_low: Value
    median_high: Value
    restricted_mean: Value
    restricted_mean_low: Value
    restricted_mean_high: Value
    restricted_mean_std_error: Value


@frozen
class DescribeRequest:
    """``statwright.describe`` documents each of these."""

    named: Sequence[str]
    by: Sequence[str]
    quantile_type: QuantileType
    trim: float
    percentiles: Sequence[float]
    rank_of: Sequence[float]
    frequencies: bool
    risk_free: float | None
    periods_per_year: float | None
    means: Sequence[str] = ()
    medians: Sequence[str] = ()


def describe_table(
    table: Table, asked: DescribeRequest, roles: Roles | None, level: float
) -> DescribeResult:
    """With the ``roles`` of a survey, estimates for its population come first."""
    named, by = asked.named, asked.by
    # The design's own columns describe no case.
    aside = set(design_columns(table.columns)) - {*named, *by}
    kept = {name: column for name, column in table.columns.items() if name not in aside}
    shown = replace(table, columns=kept or table.columns)
    names = list(named) or [name for name in shown.columns if name not in by]
    if (asked.rank_of or asked.risk_free is not None) and not {*names} & {*shown.names("number")}:
        options = option_list("rank_of", "risk_free")
        raise StatwrightError(f"{options} need a number column, and there is none.")
    grouping = Grouping.of(table, by)
    found = _grouped(grouping, names, asked) if by else _whole(table, names, asked)
    tables = _tables(found, asked, is_survey=roles is not None)
    used = RowsUsed.of(grouping.table, by) if by else None
    n_duplicates = summary.count_duplicates(shown, [own for _, (own, _) in found])
    values = {"n_rows": shown.n, "n_columns": len(shown.columns), "n_duplicate_rows": n_duplicates}
    heading, in_full = grouping.name, bool(named) or len(names) == 1
    if is_dependent := roles is None and not table.structure.is_plain:
        tables["columns"] = with_structured_errors(grouping, tables["columns"], are_shown=in_full)
    notes = text.notes(
        tables, asked.quantile_type, asked.trim if in_full else None, asked.periods_per_year
    )
    if is_dependent and in_full and any(record["std_error"] for record in tables["columns"]):
        notes.append(errors_note(table))
    advice = ["Name a column to see all of its figures."] * (bool(notes) and not in_full)
    result = DescribeResult(
        method="describe",
        title=f"Summary of {table.name}" + (f" by {heading}" if by else ""),
        conclusion=text.conclusion(shown, tables["columns"], n_duplicates, heading),
        values=values | (used.values if used else {}),
        tables=tables,
        findings=used.findings if used else (),
        body=text.body(tables, heading, in_full=in_full, all_levels=in_full or asked.frequencies),
        notes=[*notes, *advice],
    )
    if by and (len(names) > 1 or asked.means or asked.medians):
        result = _side_by_side(
            result,
            grouping,
            tables,
            asked,
            bool(table.structure.weights or (roles and roles.weight)),
        )
    if roles is None:
        return result
    try:
        design = SurveyDesign.of(table, roles)
        records = estimates(
            grouping, design, named or estimated_by_default(table, roles, by), level
        )
    except StatwrightError as error:
        if not roles.is_found:
            raise
        message = (
            f"These figures are not weighted by {roles.weight}, so they may be biased. {error}"
        )
        return Addendum(findings=[Finding("survey_design", "caution", message)]).added_to(result)
    return with_estimates(result, design, records, heading, level)


def _side_by_side(
    result: DescribeResult,
    grouping: Grouping,
    tables: Mapping[str, Sequence[Record]],
    asked: DescribeRequest,
    has_weights: bool,
) -> DescribeResult:
    """The result led by a Table 1, if its groups are few. What that lacks is shown as before."""
    found = table_one(grouping, tables, asked.quantile_type, asked.means, asked.medians)
    if found is None:
        return result
    shown = {own.column.name for own in found.characteristics}
    others = [r for r in tables["columns"] if r["name"] not in shown or "sharpe_ratio" in r]
    free = dict.fromkeys(r["name"] for r in others if r["type"] in summary.FREE and not asked.named)
    rest = {**tables, "columns": [record for record in others if record["name"] not in free]}
    body = text.body(rest, found.by, in_full=False, all_levels=asked.frequencies)
    left_out = f"Text and identifiers are left out: {words.listing(free)}."
    return replace(
        result,
        conclusion=table_one_text.conclusion(found),
        tables={**tables, "overall": [own.record() for own in found.characteristics]},
        body=[table_one_text.grid(found, grouping.table, is_unweighted=has_weights), *body],
        notes=[
            *text.notes(tables, asked.quantile_type, None, asked.periods_per_year),
            *[left_out] * bool(free),
        ],
    )


def _figures(column: Column, tally: Tally, size: int, asked: DescribeRequest) -> _Figures:
    """From the column's tally in ``size`` cases."""
    more: dict[str, Any] = {"levels": list(_frequencies(column, tally, asked.frequencies))}
    if asked.percentiles and column.type != "category":
        kind = 1 if column.type == "ordinal" else asked.quantile_type
        found = quantiles(tally, np.divide(asked.percentiles, 100), kind).tolist()
        more["percentiles"] = [
            {"percentile": percentile, "value": value_of(column, value) if tally.n else None}
            for percentile, value in zip(asked.percentiles, found, strict=True)
        ]
    if asked.rank_of and column.type == "number":
        ranks = zip(asked.rank_of, percentile_ranks(tally, asked.rank_of), strict=True)
        more["percentile_ranks"] = [{"value": v, "percentile_rank": rank} for v, rank in ranks]
    if asked.risk_free is not None and column.type == "number":
        more["sharpe_ratio"] = summary.sharpe_ratio(tally, asked.risk_free, asked.periods_per_year)
    return summary.summarise(column, tally, size, asked.quantile_type, asked.trim), more


def _whole(table: Table, names: list[str], asked: DescribeRequest) -> _Described:
    found = summary.each_column(table, names, partial(_figures, size=table.n, asked=asked))
    free = [name for name in names if name not in found]
    for own in table.each(partial(summary.summarise_free, table), free, "Summarising"):
        found[own.name] = own, {}
    return [({}, found[name]) for name in names]


def _grouped(grouping: Grouping, names: list[str], asked: DescribeRequest) -> _Described:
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
    columns = {n: column for n in names if (column := table.column(n)).type not in summary.FREE}

    def measured(key: Key, tally: Tally) -> _Figures:
        return _figures(columns[key[0]], tally, sizes[key[1]], asked)

    found = each_group(table, list(columns), by, measured)
    for name in (name for name in names if name not in columns):
        for code, own in zip(sizes, summary.summarise_free_by(table, name, by, sizes), strict=True):
            found[name, code] = own, {}
    return [(grouping.fields(labels[code]), found[name, code]) for name in names for code in sizes]


def _tables(found: _Described, asked: DescribeRequest, is_survey: bool) -> dict[str, list[Record]]:
    wanted = {"levels": True, "percentiles": asked.percentiles, "percentile_ranks": asked.rank_of}
    further = list(filter(wanted.get, wanted))
    tables: dict[str, list[Record]] = {name: [] for name in ("columns", *further)}
    for group, (own, more) in found:
        # The standard error of a simple sample would mislead beside a survey's own.
        record = own.record() | ({"std_error": None} if is_survey else {})
        ratio = {} if asked.risk_free is None else {"sharpe_ratio": more.get("sharpe_ratio")}
        tables["columns"].append({"name": own.name, **group, **record, **ratio})
        for name in further:
            tables[name] += [{"column": own.name, **group, **row} for row in more.get(name, ())]
    return tables


def _frequencies(column: Column, tally: Tally, of_numbers: bool) -> Iterator[Record]:
    if not tally.n or not (column.is_labelled or of_numbers):
        return

    def named(values: Floats) -> list[str]:
        return [words.label_of(value_of(column, value)) for value in values.tolist()]

    if column.lists_empty_levels:
        labels, counts = list(column.levels), tally.counts_of_codes(len(column.levels))
    elif column.is_labelled or len(tally) <= _MOST_UNBINNED:
        labels, counts = named(tally.loaded().values), tally.loaded().counts
    else:
        bins = round_bins(tally, 20) if column.type == "number" else calendar_bins(tally, 20)
        labels = [f"[{low}, {high})" for low, high in pairwise(named(bins.edges))]
        if tally.high == bins.edges[-1]:
            labels[-1] = labels[-1][:-1] + "]"
        counts = bins.counts(tally)
    shares, so_far = (counts / tally.n).tolist(), (counts.cumsum() / tally.n).tolist()
    for label, count, share, total in zip(labels, counts.tolist(), shares, so_far, strict=True):
        yield {"level": label, "count": int(count), "share": share, "cumulative_share": total}
