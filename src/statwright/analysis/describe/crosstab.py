"""Counts and shares of the combinations of two columns."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from math import isnan, prod
from typing import Literal

import numpy as np

from statwright.charting.labels import shares_within
from statwright.core import cells, words
from statwright.core.blocks import Block, Grid, Text
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.frozen import frozen
from statwright.core.result import Result, Value
from statwright.core.rows import Row
from statwright.core.spelling import option, other_verb
from statwright.methods.grouping import Grouping
from statwright.numerics.arrays import Floats
from statwright.numerics.contingency import CountsOf, cramers_v, expected_counts, occupied
from statwright.numerics.fold import Batch, Summing
from statwright.table.table import Table
from statwright.table.usage import RowsUsed

Shares = Literal["row", "column", "joint", "all"]
MOST_CELLS = 250_000
_SHOWN_ROWS, _SHOWN_COLUMNS, _SHOWN_GROUPS = 40, 20, 20
Fields = Mapping[str, str]
"""What names a row, a column or a group in a record."""


class CrosstabResult(Result):
    cramers_v: Value


@frozen(eq=False)
class _Crossing:
    """One two-way table, of all rows or of one group. Its shares are of the rows' ``weights``."""

    counts: Floats
    weights: Floats
    rows: Sequence[Fields]
    columns: Sequence[Fields]
    group: Fields

    def cells(self) -> Iterator[Row]:
        across, down, n = self.weights.sum(axis=1), self.weights.sum(axis=0), self.weights.sum()
        for (i, j), weight in np.ndenumerate(self.weights):
            yield {**self.group, **self.rows[i], **self.columns[j]} | {
                "count": int(self.counts[i, j]),
                "share": weight / n,
                "row_share": weight / across[i] if across[i] else None,
                "column_share": weight / down[j] if down[j] else None,
            }

    def margin(self, axis: int) -> Iterator[Row]:
        counts, weights = self.counts.sum(axis=axis), self.weights.sum(axis=axis)
        for own, count, weight in zip(
            self.rows if axis else self.columns, counts, weights, strict=True
        ):
            yield {**self.group, **own, "count": int(count), "share": weight / weights.sum()}


def cross(
    table: Table, down: Sequence[str], across: Sequence[str], within: Sequence[str], shares: Shares
) -> CrosstabResult:
    """Each side is a column, or the combinations of several."""
    weighted_by = table.structure.weights
    sides, named = {}, [*within, *down, *across, *filter(None, [weighted_by])]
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
    (counts, weights), labels = _count(table, [*outer, row, column])
    *groups, rows, columns = (
        [side.fields(label, heading) for label in own]
        for (heading, side), own in zip(sides.items(), labels, strict=True)
    )
    parts = zip(counts, weights, *groups, strict=True) if within else [(counts, weights, {})]
    crossings = [_Crossing(part, mass, rows, columns, own) for part, mass, own in parts]
    tables = {
        "cells": [cell for crossing in crossings for cell in crossing.cells()],
        "row_totals": [total for crossing in crossings for total in crossing.margin(1)],
        "column_totals": [total for crossing in crossings for total in crossing.margin(0)],
    }
    body = [
        b
        for c in crossings[:_SHOWN_GROUPS]
        for b in _grids(c, row, column, group, shares, bool(weighted_by))
    ]
    v = cramers_v(weights.sum(axis=0) if within else weights)
    conclusion = f"Cramér's V is undefined, since {row} or {column} has one value in these rows."
    if not isnan(v):
        size = f"{words.correlation(v)}, on a scale from 0 to 1"
        conclusion = f"Cramér's V for {row} and {column} is {size}."
    if within:
        sizes = [cramers_v(c.weights) for c in crossings]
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
        chart = shares_within(table, column, row, weights=weighted_by).figure
        conclusion, body = f"{chart.caption} {conclusion}", [*body, chart]
    conclusion += f" Shares are weighted by {weighted_by}." * bool(weighted_by)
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


@frozen
class _WeightedCounts(Summing):
    """The counts of the rows that have a weight, and the sums of their weights."""

    counts: CountsOf
    weights: str | None

    @property
    def columns(self) -> list[str]:
        return [*self.counts.columns, *filter(None, [self.weights])]

    def step(self, batch: Batch) -> Floats:
        if self.weights is None:
            return np.array([self.counts.step(batch)] * 2)
        batch = batch.complete(*self.columns)
        weighted = replace(batch, weights=batch.counts * batch[self.weights])
        return np.array([self.counts.step(batch), self.counts.step(weighted)])


def _count(table: Table, names: list[str]) -> tuple[Floats, list[list[str]]]:
    """The counts above their weights, and the labels. A level with no row stays if declared."""
    levels = [table.column(name).levels for name in names]
    sizes = tuple(map(len, levels))
    if prod(sizes) > MOST_CELLS:
        each = words.listing(map("{} has {:,}".format, names, sizes))
        raise StatwrightError(
            f"Cannot cross these columns: of distinct values, {each}. That makes more than "
            f"{MOST_CELLS:,} cells. For numbers, use {other_verb('correlate')} or plot."
        )
    counts = table.fold(_WeightedCounts(CountsOf(tuple(names), sizes), table.structure.weights))
    kept = [np.unique(places) for places in np.nonzero(counts[0])]
    for side in (-2, -1):
        if table.column(names[side]).lists_empty_levels:
            kept[side] = np.arange(sizes[side])
    labels = [[known[i] for i in codes] for known, codes in zip(levels, kept, strict=True)]
    return counts[np.ix_(np.arange(2), *kept)], labels


def _with_totals(counts: Floats) -> Floats:
    with_row = np.vstack([counts, counts.sum(axis=0)])
    return np.column_stack([with_row, with_row.sum(axis=1)])


def _grids(
    crossing: _Crossing, row: str, column: str, within: str, shares: Shares, is_weighted: bool
) -> Iterator[Block]:
    weights, share = _with_totals(crossing.weights), "Weighted shares" if is_weighted else "Shares"
    where = f" where {within} is {crossing.group['group']}" if within else ""
    rows = [*range(min(len(crossing.rows), _SHOWN_ROWS)), -1]
    columns = [*range(min(len(crossing.columns), _SHOWN_COLUMNS)), -1]
    sides = [*(own["row"] for own in crossing.rows), "Total"]
    heads = [*(own["column"] for own in crossing.columns), "Total"]
    headers = (f"{row} \\ {column}", *(heads[j] for j in columns))

    def grid(title: str, values: Floats, show: Callable[[float], cells.Cell]) -> Grid:
        lines = tuple((sides[i], *map(show, values[i, columns].tolist())) for i in rows)
        return Grid(headers, lines, title=title + where, totals=(len(lines) - 1,))

    yield grid("Counts", _with_totals(crossing.counts), cells.number)
    totals = {
        "row": (f"{share} within each {row}", weights[:, -1:]),
        "column": (f"{share} within each {column}", weights[-1:]),
        "joint": (f"{share} of all rows", weights[-1:, -1:]),
    }
    for kind, (title, total) in totals.items():
        if shares in (kind, "all"):
            yield grid(title, weights / np.where(total > 0, total, np.nan), cells.share)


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
