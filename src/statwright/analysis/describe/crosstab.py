"""Counts and shares of the combinations of two columns."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import isnan, prod
from typing import Any, Literal, get_args

import numpy as np

from statwright.charting.labels import shares_within
from statwright.core import words
from statwright.core.blocks import Block, Grid, Text
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.result import Result
from statwright.numerics.arrays import Floats
from statwright.numerics.contingency import CountsOf, cramers_v, expected_counts, occupied
from statwright.table.table import Table
from statwright.table.usage import RowsUsed

Shares = Literal["row", "column", "joint", "all"]
SHARES: tuple[Shares, ...] = get_args(Shares)
MOST_CELLS = 250_000
_SHOWN_ROWS, _SHOWN_COLUMNS, _SHOWN_GROUPS = 40, 20, 20
Record = dict[str, Any]


@dataclass(frozen=True, eq=False)
class _Crossing:
    """One two-way table. ``group`` is empty, or holds the field that names its group."""

    counts: Floats
    rows: Sequence[str]
    columns: Sequence[str]
    group: Record

    def cells(self) -> Iterator[Record]:
        across, down, n = self.counts.sum(axis=1), self.counts.sum(axis=0), self.counts.sum()
        for (i, j), count in np.ndenumerate(self.counts):
            yield self.group | {
                "row": self.rows[i],
                "column": self.columns[j],
                "count": int(count),
                "share": count / n,
                "row_share": count / across[i] if across[i] else None,
                "column_share": count / down[j] if down[j] else None,
            }

    def margin(self, field: str) -> Iterator[Record]:
        labels, axis = (self.rows, 1) if field == "row" else (self.columns, 0)
        totals = self.counts.sum(axis=axis)
        for label, count in zip(labels, totals, strict=True):
            yield self.group | {field: label, "count": int(count), "share": count / totals.sum()}


def cross(table: Table, row: str, column: str, within: str | None, shares: Shares) -> Result:
    names = [row, column] if within is None else [within, row, column]
    used = RowsUsed.of(table, names)
    if not used.n:
        raise StatwrightError(
            f"Cannot cross {row} and {column}: no row has all of {words.listing(names)}."
        )
    counts, labels = _count(table, names)
    overall = _Crossing(
        counts if within is None else counts.sum(axis=0), labels[-2], labels[-1], {}
    )
    crossings = [overall]
    if within is not None:
        groups = zip(labels[0], counts, strict=True)
        crossings = [
            replace(overall, counts=part, group={"group": label}) for label, part in groups
        ]
    tables = {
        "cells": [cell for crossing in crossings for cell in crossing.cells()],
        "row_totals": [total for crossing in crossings for total in crossing.margin("row")],
        "column_totals": [total for crossing in crossings for total in crossing.margin("column")],
    }
    body = [
        block for c in crossings[:_SHOWN_GROUPS] for block in _grids(c, row, column, within, shares)
    ]
    v, sizes = cramers_v(overall.counts), [cramers_v(c.counts) for c in crossings]
    conclusion = f"Cramér's V is undefined, since {row} or {column} has one value in these rows."
    if not isnan(v):
        conclusion = (
            f"Cramér's V for {row} and {column} is {words.correlation(v)}, on a scale from 0 to 1."
        )
    if within is None:
        chart = shares_within(table, column, row).figure
        conclusion, body = f"{chart.caption} {conclusion}", [*body, chart]
    else:
        tables["groups"] = [
            c.group | {"n": int(c.counts.sum()), "cramers_v": size}
            for c, size in zip(crossings, sizes, strict=True)
        ]
        fields = {"group": within, "n": "n", "cramers_v": "Cramér's V"}
        body.append(
            Grid.of(tables["groups"][:60], fields, formats={"cramers_v": words.correlation})
        )
        if defined := sorted(size for size in sizes if not isnan(size)):
            ends = dict.fromkeys(map(words.correlation, (defined[0], defined[-1])))
            conclusion += f" Within each {within}, it is {' to '.join(ends)}."
    if np.any(
        np.greater(counts.shape, (_SHOWN_GROUPS, _SHOWN_ROWS, _SHOWN_COLUMNS)[-counts.ndim :])
    ):
        body.append(Text("This is the start of a larger table. --json gives all of it.", "muted"))
    return Result(
        method="crosstab",
        title=f"{row} by {column}" + (f" within {within}" if within else ""),
        conclusion=conclusion,
        values={**used.values, "cramers_v": v},
        tables=tables,
        findings=[*used.findings, *_sparseness(crossings)],
        body=body,
    )


def _count(table: Table, names: list[str]) -> tuple[Floats, list[list[str]]]:
    """The counts and their labels, without the levels that no complete row has."""
    levels = [table.column(name).levels for name in names]
    sizes = tuple(map(len, levels))
    if prod(sizes) > MOST_CELLS:
        each = words.listing(
            f"{name} has {size:,}" for name, size in zip(names, sizes, strict=True)
        )
        raise StatwrightError(
            f"Cannot cross these columns: of distinct values, {each}. That makes more than "
            f"{MOST_CELLS:,} cells. For numbers, use correlate or plot."
        )
    counts = table.fold(CountsOf(tuple(names), sizes))
    kept = [np.unique(places) for places in np.nonzero(counts)]
    labels = [[known[i] for i in codes] for known, codes in zip(levels, kept, strict=True)]
    return counts[np.ix_(*kept)], labels


def _grids(
    crossing: _Crossing, row: str, column: str, within: str | None, shares: Shares
) -> Iterator[Block]:
    counts = np.pad(crossing.counts, (0, 1))
    counts[-1], counts[:, -1] = counts.sum(axis=0), np.append(counts[:-1].sum(axis=1), counts.sum())
    where = f" where {within} is {crossing.group['group']}" if within else ""
    rows = [*range(min(len(crossing.rows), _SHOWN_ROWS)), -1]
    columns = [*range(min(len(crossing.columns), _SHOWN_COLUMNS)), -1]

    def grid(title: str, values: Floats, show: Callable[[float], str]) -> Grid:
        sides, heads = [*crossing.rows, "Total"], [*crossing.columns, "Total"]
        cells = tuple((sides[i], *map(show, values[i, columns])) for i in rows)
        headers = (f"{row} \\ {column}", *(heads[j] for j in columns))
        return Grid(headers, cells, "l" + "r" * len(columns), title + where)

    yield grid("Counts", counts, words.number)
    totals = {
        "row": (f"Shares within each {row}", counts[:, -1:]),
        "column": (f"Shares within each {column}", counts[-1:]),
        "joint": ("Shares of all rows", counts[-1:, -1:]),
    }
    for kind, (title, total) in totals.items():
        if shares in (kind, "all"):
            yield grid(title, counts / np.where(total > 0, total, np.nan), words.share)


def _sparseness(crossings: Sequence[_Crossing]) -> list[Finding]:
    tables = [counts for c in crossings if min((counts := occupied(c.counts)).shape) > 1]
    thin = sum(int(np.sum(expected_counts(counts) < 5)) for counts in tables)
    if thin <= sum(counts.size for counts in tables) / 5:
        return []
    message = (
        f"{words.counted(thin, 'cell')} would expect under 5 rows if the columns were unrelated. "
        "With so few, chance alone makes Cramér's V large. Merge rare levels to judge it."
    )
    return [Finding("sparse_table", "caution", message, count=thin)]
