"""Equal values and rows, found exactly by dealing those that hash alike to the same place."""

from collections.abc import Sequence
from operator import add
from typing import Any, Literal

import numpy as np
import polars as pl

from statwright.engine.frames import Frame, Frames, dealt, delivered, split
from statwright.engine.interface import Distinct
from statwright.engine.parts import Parts
from statwright.engine.ranges import Ranges, Run, Runs
from statwright.numerics.arrays import Flags, Ints

Keep = Literal["first", "last", "none"]
_WORK, _ROW = "Bringing equal values together", pl.struct(pl.all())
_KEPT = {
    "first": _ROW.is_first_distinct(),
    "last": _ROW.is_last_distinct(),
    "none": _ROW.is_unique(),
}


def buckets_for(parts: Parts[object], n_cells: int) -> int:
    """How many parts that many cells fill."""
    return 1 + n_cells // parts.backend.budget.cells


def _cells(frames: Parts[Frame], least: int) -> int:
    """Parts of long text hold fewer rows, and so must the buckets."""
    return max(least, (frames.count - 1) * frames.backend.budget.cells // 2)


def buckets_of(frame: Frame, keys: Sequence[str], count: int) -> Ints:
    """Each row's bucket, by the hash of its keys. Keys need plain names."""
    hashes = frame.select(pl.col(keys).to_physical()).hash_rows().to_numpy()
    return (hashes % np.uint64(count)).astype(np.intp)


def share_a_hash(frame: Frame) -> pl.Series:
    """Equal rows hash alike, so only these rows need comparing cell by cell."""
    hashes = frame.hash_rows()
    ordered = np.sort(hashes.to_numpy())
    if not len(shared := np.unique(ordered[1:][ordered[1:] == ordered[:-1]])):
        return pl.repeat(False, len(frame), eager=True)
    return hashes.is_in(pl.Series(shared).implode())


def in_buckets(frame: Frame, keys: Sequence[str], count: int) -> dict[int, Frame]:
    """The rows of each bucket that gets any, in order."""
    return dict(split(frame, buckets_of(frame, keys, count)))


def by_hash(frames: Parts[Frame], keys: Sequence[str], count: int) -> Parts[Frame]:
    """Rows with equal keys in the same one of ``count`` parts, in their order."""
    if frames.count == count == 1:
        return frames
    return dealt(frames.map(lambda frame: (frame, buckets_of(frame, keys, count))), count, _WORK)


def summed(counts: Parts[Frame], keys: Sequence[str], n_rows: int) -> Parts[Frame]:
    """A row for each combination of the keys, in no set order, with the other columns added up."""
    buckets = by_hash(counts, keys, buckets_for(counts, _cells(counts, 8 * n_rows)))
    return buckets.map(lambda frame: frame.group_by(keys).sum())


def distinct(counts: Parts[Frame], n_rows: int, most: int) -> Distinct:
    """From each part's "value" and "count"."""
    summaries = summed(counts, ["value"], n_rows).map(
        lambda own: (int(own["count"].sum()), len(own), Distinct.top(own, most))
    )
    cases, values, tops = zip(*summaries.gather(_WORK), strict=True)
    return Distinct(sum(cases), sum(values), tuple(Distinct.top(pl.concat(tops), most).iter_rows()))


def count_distinct(frames: Parts[Frame], n_rows: int, n_columns: int) -> int:
    """Equal rows hash alike, so only those that share a hash need travel and be compared."""
    n_alone, n_cells = 0, _cells(frames, 4 * n_rows * n_columns)
    # Labels travel as codes, or every bucket would carry all their levels.
    frames = frames.map(lambda frame: frame.select(pl.all().to_physical()))
    if n_columns > 1:
        most = frames.backend.budget.room // 64
        frames, n_alone, n_shared = without_lone(frames, pl.all(), n_rows, most)
        if not n_shared:
            return n_alone
        if n_shared <= most:
            n_cells = 4 * min(n_shared * frames.count, n_rows) * n_columns
    count = buckets_for(frames, n_cells)
    addressed = frames.map(Frame.unique).map(lambda f: (f, buckets_of(f, f.columns, count)))
    return n_alone + dealt(addressed, count, _WORK).map(Frame.n_unique).reduce(add, _WORK)


def without_lone(
    frames: Parts[Frame], keys: pl.Expr, n_rows: int, most: int
) -> tuple[Parts[Frame], int, int]:
    """The rows whose keys share a hash, how many do not, and how many hashes are shared.

    Only hashes travel. If over ``most`` are shared, all rows stay.
    """
    count = buckets_for(frames, 4 * n_rows)
    cuts = np.arange(1, count, dtype=np.uint64) * np.uint64((2**64 - 1) // count)

    def runs(frame: Frame) -> dict[int, Run]:
        hashes = np.sort(frame.select(keys).hash_rows().to_numpy())
        # Twice is enough to show that a hash is shared.
        return {0: (np.delete(hashes, 2 + np.flatnonzero(hashes[2:] == hashes[:-2])),)}

    def summary(bucket: Runs) -> tuple[int, Any]:
        hashes = np.sort(bucket[0][0]) if bucket else np.empty(0, np.uint64)
        repeats = hashes[1:][hashes[1:] == hashes[:-1]]
        shared = np.unique(repeats)
        return len(hashes) - len(repeats) - len(shared), shared[: most + 1]

    def merge(first: tuple[int, Any], second: tuple[int, Any]) -> tuple[int, Any]:
        return first[0] + second[0], np.append(first[1], second[1])[: most + 1]

    buckets = Ranges.apart({0: cuts}).dealt(frames.map(runs), _WORK)
    n_alone, shared = buckets.map(summary).reduce(merge, _WORK)
    if len(shared) > most:
        return frames, 0, len(shared)
    listed = pl.Series(shared).implode()
    rest = frames.map(lambda frame: frame.filter(frame.select(keys).hash_rows().is_in(listed)))
    return rest, n_alone, len(shared)


def kept_among(keys: Frame, *keep: Keep, suspects: pl.Series | None = None) -> Flags:
    """Which rows are the first, the last or the only with their keys. Only suspects repeat."""
    suspects = share_a_hash(keys) if suspects is None else suspects
    flags, rule = ~suspects.to_numpy(), pl.any_horizontal(_KEPT[one] for one in keep)
    flags[~flags] = keys.filter(suspects).select(rule).to_series().to_numpy()
    return flags


def kept_rows(keys: Frames, keep: Keep) -> Parts[Flags]:
    """The same for each part, among the rows of all."""
    if keys.parts.count == 1:
        return keys.parts.map(lambda frame: kept_among(frame, keep))
    names, sizes = keys.blank.columns, keys.sizes

    def survivors(frames: Parts[Frame], *keep: Keep) -> Parts[Frame]:
        return frames.map(lambda frame: frame.filter(kept_among(frame.drop("at"), *keep)))

    outer = survivors(keys.numbered("at").parts, "first", "last")
    found = survivors(by_hash(outer, names, 1 + len(keys) // keys.budget.rows(len(names))), keep)
    return delivered(found.map(lambda frame: frame.select("at")), keys.starts).map_numbered(
        lambda at, frame: np.bincount(frame["at"].to_numpy(), minlength=sizes[at]) > 0
    )
