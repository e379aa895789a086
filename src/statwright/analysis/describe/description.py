"""The tables of ``describe``: summaries, frequencies and percentiles, overall or by group."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from statwright.analysis.describe import description_text as text
from statwright.analysis.describe.summary import (
    Conventions,
    Summary,
    count_duplicates,
    sharpe_ratio,
    summarise,
    summarise_column,
    value_of,
)
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.result import Result
from statwright.numerics.bins import calendar_bins, round_bins
from statwright.numerics.fold import ByGroup
from statwright.numerics.quantiles import percentile_ranks, quantiles
from statwright.numerics.tally import Tally, TallyOf
from statwright.table.column import Column
from statwright.table.series import label_of
from statwright.table.table import Table
from statwright.table.usage import RowsUsed

MOST_GROUPS = 10_000
_MOST_UNBINNED = 30
Record = dict[str, Any]


@dataclass(frozen=True)
class Extras:
    """Figures that are given only on request."""

    percentiles: Sequence[float] = ()
    rank_of: Sequence[float] = ()
    frequencies: bool = False
    risk_free: float | None = None
    periods_per_year: float | None = None


@dataclass(frozen=True)
class _Part:
    """One column, in one group or overall. ``group`` is empty or holds the field of that name."""

    column: Column
    group: Record
    summary: Summary
    tally: Tally | None


def describe_table(
    table: Table, named: Sequence[str], by: str | None, conventions: Conventions, extras: Extras
) -> Result:
    names = list(named) or [name for name in table.columns if name != by]
    if by is None:
        parts = table.each(lambda name: _whole(table, name, conventions), names, "Summarising")
    else:
        parts = _grouped(table, names, by, conventions)
    tables: dict[str, list[Record]] = {
        "columns": [_summary(part, extras) for part in parts],
        "levels": [row for part in parts for row in _frequencies(part, extras.frequencies)],
    }
    numbers = [part for part in parts if part.column.type == "number"]
    if (extras.rank_of or extras.risk_free is not None) and not numbers:
        raise StatwrightError("--rank-of and --risk-free need a number column, and there is none.")
    if extras.percentiles:
        wanted = [row for p in parts for row in _percentiles(p, extras.percentiles, conventions)]
        tables["percentiles"] = wanted
    if extras.rank_of:
        tables["percentile_ranks"] = [row for p in numbers for row in _ranks(p, extras.rank_of)]
    used = None if by is None else RowsUsed.of(table.as_labels(by), [by])
    values = {
        "n_rows": table.n,
        "n_columns": len(table.columns),
        "n_duplicate_rows": count_duplicates(table, [part.summary for part in parts]),
        **(used.values if used else {}),
    }
    in_full = bool(named) or len(names) == 1
    return Result(
        method="describe",
        title=f"Summary of {table.name}" + (f" by {by}" if by else ""),
        conclusion=text.conclusion(table, tables["columns"], values["n_duplicate_rows"], by),
        values=values,
        tables=tables,
        findings=used.findings if used else (),
        body=text.body(tables, by, in_full=in_full, all_levels=in_full or extras.frequencies),
        notes=text.notes(tables, conventions, extras.periods_per_year, in_full=in_full),
    )


def _whole(table: Table, name: str, conventions: Conventions) -> _Part:
    column = table.column(name)
    tally = None if column.type in ("text", "identifier") else table.tally(name)
    return _Part(column, {}, summarise_column(table, name, conventions), tally)


def _grouped(table: Table, names: list[str], by: str, conventions: Conventions) -> list[_Part]:
    if by in names or not names:
        raise StatwrightError(f"Name a column other than {words.quoted(by)} to describe by it.")
    free = [name for name in names if table.column(name).type in ("text", "identifier")]
    coded = table.as_labels(by, *free)
    groups, labels = coded.tally(by), coded.column(by).levels
    if not 0 < len(groups) <= MOST_GROUPS:
        raise StatwrightError(
            f"Cannot describe by {words.quoted(by)}: it has {words.counted(len(groups), 'value')}, "
            f"and --by takes 1 to {MOST_GROUPS:,} groups."
        )
    sizes = dict(zip(groups.values.tolist(), map(int, groups.counts), strict=True))
    tallies = coded.fold_each([ByGroup(TallyOf(name), by) for name in names], "Sorting groups")

    def part(item: tuple[str, int, Tally]) -> _Part:
        name, code, tally = item
        column = replace(coded.column(name), type=table.column(name).type)
        summary = summarise(column, tally, sizes[code], conventions)
        return _Part(column, {"group": labels[code]}, summary, None if name in free else tally)

    items = [(n, *pair) for n, found in zip(names, tallies, strict=True) for pair in found.items()]
    return table.each(part, items, "Summarising")


def _summary(part: _Part, extras: Extras) -> Record:
    record = {"name": part.column.name, **part.group, **part.summary.record()}
    if extras.risk_free is not None:
        record["sharpe_ratio"] = None
        if part.tally is not None and part.column.type == "number":
            ratio = sharpe_ratio(part.tally, extras.risk_free, extras.periods_per_year)
            record["sharpe_ratio"] = ratio
    return record


def _frequencies(part: _Part, of_numbers: bool) -> Iterator[Record]:
    column, tally = part.column, part.tally
    if tally is None or not tally.n or not (column.is_labelled or of_numbers):
        return
    if column.is_labelled or len(tally) <= _MOST_UNBINNED:
        labels = [_label(column, value) for value in tally.values.tolist()]
        counts = tally.counts
    else:
        bins = round_bins(tally, 20) if column.type == "number" else calendar_bins(tally, 20)
        edges = [_label(column, edge) for edge in bins.edges.tolist()]
        labels = [f"[{low}, {high})" for low, high in pairwise(edges)]
        if tally.values[-1] == bins.edges[-1]:
            labels[-1] = labels[-1][:-1] + "]"
        counts = bins.counts(tally)
    for label, count, so_far in zip(labels, counts.tolist(), counts.cumsum().tolist(), strict=True):
        yield {
            "column": column.name,
            **part.group,
            "level": label,
            "count": int(count),
            "share": count / tally.n,
            "cumulative_share": so_far / tally.n,
        }


def _label(column: Column, tallied: float) -> str:
    return label_of(value_of(column, tallied))


def _percentiles(part: _Part, wanted: Sequence[float], conventions: Conventions) -> list[Record]:
    column = part.column
    if part.tally is None or column.type == "category":
        return []
    kind = 1 if column.type == "ordinal" else conventions.quantile_type
    found = quantiles(part.tally, np.divide(wanted, 100), kind).tolist()
    values = [value_of(column, value) if part.tally.n else None for value in found]
    return [
        {"column": column.name, **part.group, "percentile": percentile, "value": value}
        for percentile, value in zip(wanted, values, strict=True)
    ]


def _ranks(part: _Part, values: Sequence[float]) -> list[Record]:
    assert part.tally is not None
    return [
        {"column": part.column.name, **part.group, "value": value, "percentile_rank": rank}
        for value, rank in zip(values, percentile_ranks(part.tally, values), strict=True)
    ]
