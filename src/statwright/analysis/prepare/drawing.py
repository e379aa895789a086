"""Random draws within groups, on frames in parts.

Each row or cluster takes the random number at its own place in the seed's stream, and a group's
lowest numbers are drawn. So the draw does not depend on how the rows are divided.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl

from statwright.analysis.prepare.frames import Frame, Frames, delivered
from statwright.analysis.prepare.matching import Meeting
from statwright.analysis.prepare.ordering import arranged, totals, with_ranks
from statwright.engine.parts import IN_MEMORY, Parts
from statwright.numerics.arrays import Floats, Ints
from statwright.numerics.selection import uniforms

_UNDRAWN = np.iinfo(np.int64).max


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

    def placed(both: tuple[Frame, ...]) -> Frame:
        frame, found = both
        ranks, sizes = np.full(len(frame), _UNDRAWN), np.zeros(len(frame), np.int64)
        at = found["at"].to_numpy()
        ranks[at], sizes[at] = found["before"].to_numpy(), found["size"].to_numpy()
        return frame.with_columns(rank=ranks, size=sizes)

    ordered = Frames.stored(arranged(Frames.stored(units.placed(drawn)), ["parent", "draw"]))
    ranked = with_ranks(ordered, ["parent"]).map(lambda frame: frame.select("at", "before", "size"))
    return units.parts.beside(delivered(ranked, units.starts)).map(placed)


def with_replacement(rows: Frames, sizes: Ints, wanted: Ints, seed: Sequence[int]) -> Parts[Frame]:
    """The rows, with how many "copies" are drawn of each when each "parent" gives ``wanted``."""
    ordered = Frames.stored(
        rows.placed(lambda first, f: _numbered(first, f.select("parent"), "at"))
    )
    if len(sizes) > 1:
        ordered = Frames.stored(arranged(ordered, ["parent", "at"]))
    ends, starts, each = np.cumsum(wanted), np.cumsum(sizes) - sizes, rows.budget.rows(2)

    def draws(part: int) -> Frame:
        own = np.arange(part * each, min((part + 1) * each, int(ends[-1])))
        parents = np.searchsorted(ends, own, side="right")
        within = (uniforms(seed, part * each, len(own)) * sizes[parents]).astype(np.int64)
        at, copies = np.unique(starts[parents] + within, return_counts=True)
        return pl.DataFrame({"at": at, "copies": copies})

    def counted(both: tuple[Frame, ...]) -> Frame:
        frame, found = both
        copies = np.bincount(found["at"].to_numpy(), found["copies"].to_numpy(), len(frame))
        return frame.with_columns(copies=copies.astype(np.int64))

    made = Parts.made(rows.parts.backend, -(-int(ends[-1]) // each), draws)
    hit = ordered.parts.beside(delivered(made, ordered.starts)).map(counted)
    hit = hit.map(lambda frame: frame.filter(pl.col("copies") > 0).select("at", "copies"))
    return rows.parts.beside(delivered(hit, rows.starts)).map(counted)


def _numbered(first: int, frame: Frame, name: str) -> Frame:
    return frame.with_columns(pl.Series(name, np.arange(first, first + len(frame))))


def units_of(rows: Frames, keys: Sequence[str]) -> Frames:
    """The combinations of the keys in order, each numbered as a "unit", with its first "parent"."""
    figure = pl.len().first() if "parent" in keys else pl.col("parent").first()
    found = totals(rows.parts, keys, figure)
    names = list(dict.fromkeys([*keys, "parent"]))
    parts = found.placed(lambda first, frame: _numbered(first, frame.select(names), "unit"))
    return Frames(parts, found.sizes, _numbered(0, found.blank.select(names), "unit"))


def looked_up(rows: Frames, units: Frames, keys: Sequence[str]) -> Parts[Frame]:
    """The rows whose keys are those of one of the units, with that unit's further columns."""
    own = units.parts
    if rows.parts.backend is not IN_MEMORY:
        own = Meeting.of(rows.parts, len(rows), units, keys).answers()
    return rows.parts.beside(own).map(
        lambda both: both[0].join(both[1], on=keys, nulls_equal=True, maintain_order="left")
    )
