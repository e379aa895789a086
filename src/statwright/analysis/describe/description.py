"""The tables of ``describe``: summaries, frequencies and percentiles, overall or by group."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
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
from statwright.core.result import Result
from statwright.numerics.bins import calendar_bins, round_bins
from statwright.numerics.quantiles import percentile_ranks, quantiles
from statwright.numerics.tally import Tally
from statwright.table.by_group import Key, each_group
from statwright.table.column import Column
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
    """What one column gives in one group or overall: its summary, and its rows of each table."""

    summary: Summary
    rows: dict[str, list[Record]]

    @classmethod
    def free(cls, summary: Summary, group: Record, extras: Extras) -> "_Part":
        ratio = {} if extras.risk_free is None else {"sharpe_ratio": None}
        return cls(
            summary, {"columns": [{"name": summary.name, **group, **summary.record(), **ratio}]}
        )

    @classmethod
    def of(
        cls,
        column: Column,
        tally: Tally,
        *,
        group: Record,
        size: int,
        conventions: Conventions,
        extras: Extras,
    ) -> "_Part":
        """``group`` is empty or holds the field of that name. It has ``size`` cases."""
        part = cls.free(summarise(column, tally, size, conventions), group, extras)
        if extras.risk_free is not None and column.type == "number":
            ratio = sharpe_ratio(tally, extras.risk_free, extras.periods_per_year)
            part.rows["columns"][0]["sharpe_ratio"] = ratio
        for table, rows in (
            ("levels", _frequencies(column, tally, extras.frequencies)),
            ("percentiles", _percentiles(column, tally, extras.percentiles, conventions)),
            ("percentile_ranks", _ranks(column, tally, extras.rank_of)),
        ):
            part.rows[table] = [{"column": column.name, **group, **row} for row in rows]
        return part


def describe_table(
    table: Table, named: Sequence[str], by: str | None, conventions: Conventions, extras: Extras
) -> Result:
    names = list(named) or [name for name in table.columns if name != by]
    if (extras.rank_of or extras.risk_free is not None) and not {*names} & {*table.names("number")}:
        raise StatwrightError("--rank-of and --risk-free need a number column, and there is none.")
    if by is None:
        parts, used = _whole(table, names, conventions, extras), None
    else:
        coded = table.as_labels(by)
        parts, used = _grouped(coded, names, by, conventions, extras), RowsUsed.of(coded, [by])
    asked = {"percentiles": extras.percentiles, "percentile_ranks": extras.rank_of}
    tables = {
        name: [row for part in parts for row in part.rows.get(name, ())]
        for name in ("columns", "levels", *filter(asked.get, asked))
    }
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


def _whole(table: Table, names: list[str], conventions: Conventions, extras: Extras) -> list[_Part]:
    of = partial(_Part.of, group={}, size=table.n, conventions=conventions, extras=extras)
    parts = each_column(table, names, of)
    free = [name for name in names if name not in parts]
    for summary in table.each(partial(summarise_free, table), free, "Summarising"):
        parts[summary.name] = _Part.free(summary, {}, extras)
    return [parts[name] for name in names]


def _grouped(
    table: Table, names: list[str], by: str, conventions: Conventions, extras: Extras
) -> list[_Part]:
    if by in names or not names:
        raise StatwrightError(f"Name a column other than {words.quoted(by)} to describe by it.")
    groups, labels = table.tally(by), table.column(by).levels
    if not 0 < len(groups) <= MOST_GROUPS:
        raise StatwrightError(
            f"Cannot describe by {words.quoted(by)}: it has {words.counted(len(groups), 'value')}, "
            f"and --by takes 1 to {MOST_GROUPS:,} groups."
        )
    sizes = dict(zip(map(int, groups.values), map(int, groups.counts), strict=True))
    columns = {n: column for n in names if (column := table.column(n)).type not in FREE}

    def part(key: Key, tally: Tally) -> _Part:
        name, code = key
        group, size = {"group": labels[code]}, sizes[code]
        return _Part.of(
            columns[name], tally, group=group, size=size, conventions=conventions, extras=extras
        )

    parts = each_group(table, list(columns), by, part)
    for name in (name for name in names if name not in columns):
        for code, summary in zip(sizes, summarise_free_by(table, name, by, sizes), strict=True):
            parts[name, code] = _Part.free(summary, {"group": labels[code]}, extras)
    return [parts[name, code] for name in names for code in sizes]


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
