"""Drawing rows at random. No draw depends on how the rows are divided into parts.

Within groups, each row or cluster takes the random number at its own place in the seed's stream,
and a group's lowest numbers are drawn.
"""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
import polars as pl

from statwright.engine.frames import Frame, Frames, delivered
from statwright.engine.grouping import totals, with_ranks
from statwright.engine.parts import Parts
from statwright.engine.sorting import arranged
from statwright.numerics.arrays import Floats, Ints
from statwright.numerics.selection import uniforms

T = TypeVar("T")
U = TypeVar("U")
_UNDRAWN = np.iinfo(np.int64).max


def drawn_positions(n: int, most: int, rng: np.random.Generator) -> Ints:
    """A simple random sample of the positions below ``n``, ascending, or all if they are few."""
    return np.arange(n) if n <= most else np.sort(rng.choice(n, most, replace=False))


def taken(
    parts: Parts[T], sizes: Sequence[int], positions: Ints, take: Callable[[T, Ints], U]
) -> list[U]:
    """What ``take`` gives for each part that holds some of the ascending positions, or the first.

    ``sizes`` counts each part's positions, and ``take`` gets them as they count within the part.
    """
    before = np.cumsum([0, *sizes])
    own = np.split(positions, np.searchsorted(positions, before[1:-1]))
    holding = [at for at, some in enumerate(own) if len(some)] or [0]
    found = parts.map_numbered(lambda at, part: take(part, own[at] - before[at]))
    return found.gather("Taking rows", holding)


def shuffled_ranks(
    units: Frames, seed: Sequence[int], bounds: Floats | None = None
) -> Parts[Frame]:
    """The units, with their random "rank" from 0 within their "parent", and its "size".

    Only those whose number is below their parent's entry in ``bounds`` are ranked and counted.
    """

    def drawn(first: int, frame: Frame) -> Frame:
        draws, parents = uniforms(seed, first, len(frame)), frame["parent"].to_numpy()
        at = np.arange(len(frame)) if bounds is None else np.flatnonzero(draws < bounds[parents])
        return pl.DataFrame({"parent": parents[at], "draw": draws[at], "at": first + at})

    def placed(frame: Frame, found: Frame) -> Frame:
        ranks, sizes = np.full(len(frame), _UNDRAWN), np.zeros(len(frame), np.int64)
        at = found["at"].to_numpy()
        ranks[at], sizes[at] = found["before"].to_numpy(), found["size"].to_numpy()
        return frame.with_columns(rank=ranks, size=sizes)

    ordered = Frames.stored(arranged(Frames.stored(units.placed(drawn)), ["parent", "draw"]))
    ranked = with_ranks(ordered, ["parent"]).map(lambda frame: frame.select("at", "before", "size"))
    return units.parts.map_beside(placed, delivered(ranked, units.starts))


def with_replacement(rows: Frames, sizes: Ints, wanted: Ints, seed: Sequence[int]) -> Parts[Frame]:
    """The rows, with how many "copies" are drawn of each when each "parent" gives ``wanted``."""
    ordered = rows.viewed(lambda frame: frame.select("parent")).numbered("at")
    if len(sizes) > 1:
        ordered = Frames.stored(arranged(ordered, ["parent"], split=True))
    ends, starts, each = np.cumsum(wanted), np.cumsum(sizes) - sizes, rows.budget.rows(2)

    def draws(part: int) -> Frame:
        own = np.arange(part * each, min((part + 1) * each, int(ends[-1])))
        parents = np.searchsorted(ends, own, side="right")
        within = (uniforms(seed, part * each, len(own)) * sizes[parents]).astype(np.int64)
        at, copies = np.unique(starts[parents] + within, return_counts=True)
        return pl.DataFrame({"at": at, "copies": copies})

    def counted(frame: Frame, found: Frame) -> Frame:
        copies = np.bincount(found["at"].to_numpy(), found["copies"].to_numpy(), len(frame))
        return frame.with_columns(copies=copies.astype(np.int64))

    made = Parts.made(rows.parts.backend, -(-int(ends[-1]) // each), draws)
    hit = ordered.parts.map_beside(counted, delivered(made, ordered.starts))
    hit = hit.map(lambda frame: frame.filter(pl.col("copies") > 0).select("at", "copies"))
    return rows.parts.map_beside(counted, delivered(hit, rows.starts))


def units_of(rows: Frames, keys: Sequence[str]) -> Frames:
    """The combinations of the keys in order, each numbered as a "unit", with its first "parent"."""
    figure = pl.len().first() if "parent" in keys else pl.col("parent").first()
    found = totals(rows.parts, keys, figure)
    return found.viewed(lambda f: f.select(*dict.fromkeys([*keys, "parent"]))).numbered("unit")
