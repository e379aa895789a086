"""Counts and shares of the combinations of two columns."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import isnan, prod
from typing import Literal

import numpy as np

from statwright.charting.labels import shares_within
from statwright.core import cells, words
from statwright.core.blocks import Block, Grid, Text
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.result import Result, Value
from statwright.core.rows import Row
from statwright.core.spelling import option
from statwright.methods.grouping import Grouping
from statwright.numerics.arrays import Floats
from statwright.numerics.contingency import CountsOf, cramers_v, expected_counts, occupied
from statwright.table.table import Table
from statwright.table.usage import RowsUsed

Shares = Literal["row", "column", "joint", "all"]
MOST_CELLS = 250_000
_SHOWN_ROWS, _SHOWN_COLUMNS, _SHOWN_GROUPS = 40, 20, 20
Fields = Mapping[str, str]
"""What names a row, a column or a group in a record."""


class CrosstabResult(Result):
    cramers_v: Value


@dataclass(frozen=True, eq=False)
class _Crossing:
    """One two-way table, of all rows or of one group."""

    counts: Floats
    rows: Sequence[Fields]
    columns: Sequence[Fields]
    group: Fields

    def cells(self) -> Iterator[Row]:
        across, down, n = self.counts.sum(axis=1), self.counts.sum(axis=0), self.counts.sum()
        for (i, j), count in np.ndenumerate(self.counts):
            yield {**self.group, **self.rows[i], **self.columns[j]} | {
                "count": int(count),
                "share": count / n,
                "row_share": count / across[i] if across[i] else None,
                "column_share": count / down[j] if down[j] else None,
            }

    def margin(self, axis: int) -> Iterator[Row]:
        totals = self.counts.sum(axis=axis)
        for own, count in zip(self.rows if axis else self.columns, totals, strict=True):
            yield {**self.group, **own, "count": int(count), "share": count / totals.sum()}


def cross(
    table: Table, down: Sequence[str], across: Sequence[str], within: Sequence[str], shares: Shares
) -> CrosstabResult:
    """Each side is a column, or the combinations of several."""
    sides, named = {}, [*within, *down, *across]
    for heading, names in {"group": within, "row": down, "column": across}.items():
        if names:
            sides[heading] = Grouping.of(table, names)
            table = sides[heading].table
    *outer, row, column = (str(side.name) for side in sides.values())
    used, group = RowsUsed.of(table, named), "".join(outer)
    if not used.n:
        raise StatwrightError(
            f"Cannot cross {row} and {column}: no row has all of {words.listing(named)}."
        )
    counts, labels = _count(table, [*outer, row, column])
    *groups, rows, columns = (
        [side.fields(label, heading) for label in own]
        for (heading, side), own in zip(sides.items(), labels, strict=True)
    )
    parts = zip(counts, *groups, strict=True) if within else [(counts, {})]
    crossings = [_Crossing(part, rows, columns, own) for part, own in parts]
    tables = {
        "cells": [cell for crossing in crossings for cell in crossing.cells()],
        "row_totals": [total for crossing in crossings for total in crossing.margin(1)],
        "column_totals": [total for crossing in crossings for total in crossing.margin(0)],
    }
    body = [b for c in crossings[:_SHOWN_GROUPS] for b in _grids(c, row, column, group, shares)]
    v = cramers_v(counts.sum(axis=0) if within else counts)
    conclusion = f"Cramér's V is undefined, since {row} or {column} has one value in these rows."
    if not isnan(v):
        size = f"{words.correlation(v)}, on a scale from 0 to 1"
        conclusion = f"Cramér's V for {row} and {column} is {size}."
    if within:
        sizes = [cramers_v(c.counts) for c in crossings]
        tables["groups"] = [
            {**c.group, "n": int(c.counts.sum()), "cramers_v": size}
            for c, size in zip(crossings, sizes, strict=True)
        ]
        fields = {"group": group, "n": "n", "cramers_v": "Cramér's V"}
        formats = {"cramers_v": cells.correlation}
        body.append(Grid.of(tables["groups"][:60], fields, formats=formats))
        if defined := sorted(size for size in sizes if not isnan(size)):
            ends = dict.fromkeys(map(words.correlation, (defined[0], defined[-1])))
            conclusion += f" Within each {group}, it is {' to '.join(ends)}."
    else:
        chart = shares_within(table, column, row).figure
        conclusion, body = f"{chart.caption} {conclusion}", [*body, chart]
    if len(crossings) > _SHOWN_GROUPS or len(rows) > _SHOWN_ROWS or len(columns) > _SHOWN_COLUMNS:
        rest = f"This is the start of a larger table. {option('json')} gives all of it."
        body.append(Text(rest, "muted"))
    return CrosstabResult(
        method="crosstab",
        title=f"{row} by {column}" + (f" within {group}" if within else ""),
        conclusion=conclusion,
        values={**used.values, "cramers_v": v},
        tables=tables,
        findings=[*used.findings, *_sparseness(crossings)],
        body=body,
    )


def _count(table: Table, names: list[str]) -> tuple[Floats, list[list[str]]]:
    """The counts and their labels. A level that no complete row has stays only if declared."""
    levels = [table.column(name).levels for name in names]
    sizes = tuple(map(len, levels))
    if prod(sizes) > MOST_CELLS:
        each = words.listing(map("{} has {:,}".format, names, sizes))
        raise StatwrightError(
            f"Cannot cross these columns: of distinct values, {each}. That makes more than "
            f"{MOST_CELLS:,} cells. For numbers, use correlate or plot."
        )
    counts = table.fold(CountsOf(tuple(names), sizes))
    kept = [np.unique(places) for places in np.nonzero(counts)]
    for side in (-2, -1):
        if table.column(names[side]).lists_empty_levels:
            kept[side] = np.arange(sizes[side])
    labels = [[known[i] for i in codes] for known, codes in zip(levels, kept, strict=True)]
    return counts[np.ix_(*kept)], labels


def _grids(
    crossing: _Crossing, row: str, column: str, within: str, shares: Shares
) -> Iterator[Block]:
    counts = np.pad(crossing.counts, (0, 1))
    counts[-1], counts[:, -1] = counts.sum(axis=0), np.append(counts[:-1].sum(axis=1), counts.sum())
    where = f" where {within} is {crossing.group['group']}" if within else ""
    rows = [*range(min(len(crossing.rows), _SHOWN_ROWS)), -1]
    columns = [*range(min(len(crossing.columns), _SHOWN_COLUMNS)), -1]
    sides = [*(own["row"] for own in crossing.rows), "Total"]
    heads = [*(own["column"] for own in crossing.columns), "Total"]
    headers = (f"{row} \\ {column}", *(heads[j] for j in columns))

    def grid(title: str, values: Floats, show: Callable[[float], cells.Cell]) -> Grid:
        lines = tuple((sides[i], *map(show, values[i, columns].tolist())) for i in rows)
        return Grid(headers, lines, title=title + where)

    yield grid("Counts", counts, cells.number)
    totals = {
        "row": (f"Shares within each {row}", counts[:, -1:]),
        "column": (f"Shares within each {column}", counts[-1:]),
        "joint": ("Shares of all rows", counts[-1:, -1:]),
    }
    for kind, (title, total) in totals.items():
        if shares in (kind, "all"):
            yield grid(title, counts / np.where(total > 0, total, np.nan), cells.share)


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
