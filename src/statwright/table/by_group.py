"""Each column within each group, whether the groups are few and long or many and short."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from operator import or_
from typing import Any, TypeVar

import numpy as np
import polars as pl

from statwright.engine import hashing
from statwright.engine.in_step import each_tally
from statwright.engine.memory import MemoryEngine
from statwright.engine.series import counts_of
from statwright.numerics.arrays import Ints, sorted_by_code
from statwright.numerics.fold import Batch, ByGroup
from statwright.numerics.tally import Tally, TallyOf
from statwright.table.arrays import with_levels
from statwright.table.table import Table

T = TypeVar("T")
Key = tuple[str, int]
"""A column's name and a group's code."""
_FEW_GROUPS, _WORK = 20, "Summarising groups"


def each_group(
    table: Table, names: Sequence[str], by: str, function: Callable[[Key, Tally], T]
) -> dict[Key, T]:
    """A function of each column's tally in each group that occurs, in no set order.

    Thousands of groups would each leave a scrap in every part. So the rows of short groups are
    brought together, a part's worth at a time, and only long groups are sorted where they lie.
    """
    if not names:
        return {}
    sizes, levels, pieces = table.tally(by), table.column(by).levels, table.pieces([*names, by])
    codes, half = sizes.values.astype(np.intp), table.budget.rows(len(names) + 1) // 2
    short = (sizes.counts <= half) & (pieces.count > 1 and len(sizes) > _FEW_GROUPS)
    found: dict[Key, T] = {}
    if short.any():
        buckets = np.full(len(levels) + 1, -1)
        buckets[codes[short]] = (sizes.counts[short].cumsum() - 1) // half
        count = int(buckets.max()) + 1
        dealt = pieces.map(partial(_dealt, by=by, buckets=buckets)).shuffled(count, _WORK)
        found = dealt.map(partial(_within, names, by, function)).reduce(or_, _WORK)
    if long := codes[~short].tolist():
        grouped = with_levels(table, by, [levels[code] for code in long]).tallies_by(names, by)
        tallies = {
            (name, long[at]): tally
            for name, own in zip(names, grouped, strict=True)
            for at, tally in own.items()
        }
        found |= each_tally(function, tallies, table.each)
    return found


def _dealt(piece: Table, by: str, buckets: Ints) -> Iterator[tuple[int, Batch]]:
    batch = piece.collect(piece.names())
    order, runs = sorted_by_code(buckets[batch[by]])
    return ((bucket, batch.take(order[rows])) for bucket, rows in runs.items())


def _within(
    names: Sequence[str], by: str, function: Callable[[Key, Tally], T], batches: list[Batch]
) -> dict[Key, T]:
    if not batches:
        return {}
    batch = Batch.joined(batches)
    return {
        (name, code): function((name, code), tally)
        for name in names
        for code, tally in ByGroup(TallyOf(name), by).step(batch).items()
    }


def distinct_by(table: Table, name: str, by: str) -> dict[int, dict[str, Any]]:
    """For text, in each group that has any: "n" cases and "n_distinct" values.

    Of the commonest values it gives the lowest as "value", their "count", and "n_tied".
    """

    def counted(piece: MemoryEngine) -> pl.DataFrame:
        keys = {"group": piece.series(by).to_physical(), "value": piece.series(name)}
        return counts_of(keys, piece.weights)

    counts = hashing.summed(
        table.engine.pieces([name, by]).map(counted), ["group", "value"], table.n_rows
    )
    one = pl.lit(1, pl.Int64)
    summaries = counts.map(
        lambda own: _summed(own.with_columns(n="count", n_distinct=one, n_tied=one))
    )
    whole = summaries.reduce(lambda first, second: _summed(pl.concat([first, second])), _WORK)
    return {row["group"]: row for row in whole.iter_rows(named=True)}


def _summed(rows: pl.DataFrame) -> pl.DataFrame:
    top = pl.col("count") == pl.col("count").max()
    return rows.group_by("group").agg(
        pl.col("n", "n_distinct").sum(),
        pl.col("count").max(),
        pl.col("value").filter(top).min(),
        pl.col("n_tied").filter(top).sum(),
    )
