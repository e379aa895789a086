"""Exact counts of different values and rows in parts, by dealing equal ones to the same place."""

from collections.abc import Iterator, Sequence
from functools import partial
from operator import add
from typing import Any

import numpy as np
import polars as pl

from statwright.engine.interface import Distinct
from statwright.engine.parts import Parts
from statwright.numerics.arrays import Ints

_WORK = "Counting different values"


def buckets_for(parts: Parts[object], n_cells: int) -> int:
    """How many parts that many cells fill."""
    return 1 + n_cells // parts.backend.budget.cells


def _cells(frames: Parts[pl.DataFrame], least: int) -> int:
    """Parts of long text hold fewer rows, and so must the buckets."""
    return max(least, (frames.count - 1) * frames.backend.budget.cells // 2)


def buckets_of(frame: pl.DataFrame, keys: Sequence[str], count: int) -> Ints:
    """Each row's bucket, by the hash of its keys. Keys need plain names."""
    hashes = frame.select(pl.col(keys).to_physical()).hash_rows().to_numpy()
    return (hashes % np.uint64(count)).astype(np.intp)


def share_a_hash(frame: pl.DataFrame) -> pl.Series:
    """Equal rows hash alike, so only these rows need comparing cell by cell."""
    hashes = frame.hash_rows()
    ordered = np.sort(hashes.to_numpy())
    if not len(shared := np.unique(ordered[1:][ordered[1:] == ordered[:-1]])):
        return pl.repeat(False, len(frame), eager=True)
    return hashes.is_in(pl.Series(shared).implode())


def dealt(frame: pl.DataFrame, keys: list[str], count: int) -> Iterator[tuple[int, pl.DataFrame]]:
    """The rows in order, each to its bucket."""
    buckets = buckets_of(frame, keys, count).astype(np.min_scalar_type(count))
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
    """Equal rows hash alike, so only those that share a hash need travel and be compared."""
    # Labels travel as codes, or every piece would carry all their levels.
    frames = frames.map(lambda frame: frame.select(pl.all().to_physical()))
    most = frames.backend.budget.room // 64
    n_alone, shared = shared_hashes(frames, n_rows, most) if n_columns > 1 else (0, None)
    if shared is None:
        return _count(frames, _cells(frames, 4 * n_rows * n_columns))
    if shared.is_empty():
        return n_alone
    suspects = frames.map(lambda frame: frame.filter(frame.hash_rows().is_in(shared.implode())))
    return n_alone + _count(suspects, 4 * min(len(shared) * frames.count, n_rows) * n_columns)


def shared_hashes(
    frames: Parts[pl.DataFrame], n_rows: int, most: int
) -> tuple[int, pl.Series | None]:
    """How many rows have a hash to themselves, and the other hashes if they are up to ``most``."""
    count = buckets_for(frames, 4 * n_rows)

    def sorted_out(frame: pl.DataFrame) -> Iterator[tuple[int, Any]]:
        hashes = np.sort(frame.hash_rows().to_numpy())
        # Twice is enough to show that a hash is shared.
        hashes = np.delete(hashes, 2 + np.flatnonzero(hashes[2:] == hashes[:-2]))
        cuts = np.arange(1, count, dtype=np.uint64) * np.uint64((2**64 - 1) // count)
        return enumerate(np.split(hashes, np.searchsorted(hashes, cuts)))

    def summary(pieces: list[Any]) -> tuple[int, Any]:
        hashes = np.sort(np.concatenate(pieces))
        repeats = hashes[1:][hashes[1:] == hashes[:-1]]
        shared = np.unique(repeats)
        return len(hashes) - len(repeats) - len(shared), shared[: most + 1]

    def merge(first: tuple[int, Any], second: tuple[int, Any]) -> tuple[int, Any]:
        return first[0] + second[0], np.append(first[1], second[1])[: most + 1]

    buckets = frames.map(sorted_out).shuffled(count, _WORK)
    n_alone, shared = buckets.map(summary).reduce(merge, _WORK)
    return n_alone, pl.Series(shared) if len(shared) <= most else None


def _count(frames: Parts[pl.DataFrame], n_cells: int) -> int:
    count = buckets_for(frames, n_cells)
    pieces = frames.map(lambda frame: dealt(frame.unique(), frame.columns, count))
    sizes = pieces.shuffled(count, _WORK).map(
        lambda some: len(pl.concat(some, rechunk=True).unique())
    )
    return sizes.reduce(add, _WORK)
