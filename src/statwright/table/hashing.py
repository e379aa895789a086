"""Exact counts of different values and rows in parts, by dealing equal ones to the same place."""

from collections.abc import Iterator
from functools import partial
from operator import add

import numpy as np
import polars as pl

from statwright.numerics.parted.parts import Parts
from statwright.table.engine import Distinct

_WORK = "Counting different values"


def buckets_for(parts: Parts[object], n_cells: int) -> int:
    """How many parts that many cells fill."""
    return 1 + n_cells // parts.backend.budget.cells


def _cells(frames: Parts[pl.DataFrame], least: int) -> int:
    """Parts of long text hold fewer rows, and so must the buckets."""
    return max(least, (frames.count - 1) * frames.backend.budget.cells // 2)


def dealt(frame: pl.DataFrame, keys: list[str], count: int) -> Iterator[tuple[int, pl.DataFrame]]:
    """The rows in order, each to the bucket of its keys' hash. Keys need plain names."""
    buckets = frame.select(pl.col(keys).to_physical()).hash_rows().to_numpy() % np.uint64(count)
    buckets = buckets.astype(np.min_scalar_type(count))
    ordered, start = frame[np.argsort(buckets, kind="stable")], 0
    for at, size in enumerate(np.bincount(buckets, minlength=count).tolist()):
        # An empty piece too, so that every bucket knows the columns.
        yield at, ordered.slice(start, size)
        start += size


def distinct(counts: Parts[pl.DataFrame], n_rows: int, most: int) -> Distinct:
    """From each part's "value" and "count"."""

    def summary(pieces: list[pl.DataFrame]) -> tuple[int, int, pl.DataFrame]:
        whole = pl.concat(pieces, rechunk=True).group_by("value").sum()
        return int(whole["count"].sum()), len(whole), Distinct.top(whole, most)

    count = buckets_for(counts, _cells(counts, 8 * n_rows))
    buckets = counts.map(partial(dealt, keys=["value"], count=count)).shuffled(count, _WORK)
    cases, values, tops = zip(*buckets.map(summary).gather(_WORK), strict=True)
    return Distinct(sum(cases), sum(values), tuple(Distinct.top(pl.concat(tops), most).iter_rows()))


def count_distinct(frames: Parts[pl.DataFrame], n_rows: int, n_columns: int) -> int:
    """Equal rows hash alike, so the rows themselves travel only if two hashes agree."""
    # Labels travel as codes, or every piece would carry all their levels.
    frames = frames.map(lambda frame: frame.select(pl.all().to_physical()))
    hashes = frames.map(lambda frame: frame.hash_rows().to_frame("0"))
    if n_columns > 1 and _count(hashes, 2 * n_rows) == n_rows:
        return n_rows
    return _count(frames, _cells(frames, 2 * n_rows * n_columns))


def _count(frames: Parts[pl.DataFrame], n_cells: int) -> int:
    count = buckets_for(frames, n_cells)
    pieces = frames.map(lambda frame: dealt(frame.unique(), frame.columns, count))
    sizes = pieces.shuffled(count, _WORK).map(
        lambda some: len(pl.concat(some, rechunk=True).unique())
    )
    return sizes.reduce(add, _WORK)
