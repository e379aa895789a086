"""Groups of rows with equal keys, in order, wherever they are held. A gap is a key of its own."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import polars as pl

from statwright.engine.frames import Frame, Frames
from statwright.engine.parts import Parts
from statwright.engine.sorting import arranged
from statwright.numerics.arrays import Flags, Ints


def aggregated(frame: Frame, keys: Sequence[str], figures: Sequence[pl.Expr]) -> Frame:
    """A row for each combination of the keys, in order of appearance. No rows give none."""
    if keys:
        return frame.group_by(keys, maintain_order=True).agg(figures)
    return frame.select(figures).head(min(len(frame), 1))


def merged(frames: Frames, keys: Sequence[str], figures: Sequence[pl.Expr]) -> Parts[Frame]:
    """Aggregate frames that each have few rows for one key. The keys come in order."""
    return arranged(frames, keys).map(partial(aggregated, keys=keys, figures=figures))


def totals(parts: Parts[Frame], keys: Sequence[str], *figures: pl.Expr) -> Frames:
    """A row for each combination of the keys, in order. Each figure can merge itself, as a sum."""
    own = Frames.stored(parts.map(partial(aggregated, keys=keys, figures=figures)))
    return Frames.stored(arranged(own, keys) if parts.count == 1 else merged(own, keys, figures))


def starts_of_groups(frame: Frame, keys: Sequence[str]) -> Flags:
    """Which rows of a sorted frame are the first of their group."""
    starts = np.arange(len(frame)) == 0
    for key in keys:
        starts |= frame[key].ne_missing(frame[key].shift()).to_numpy()
    return starts


def _within(frame: Frame, keys: Sequence[str]) -> tuple[Ints, Ints, Ints]:
    """Each row's group, the cases before it in that group, and the group's cases."""
    starts = starts_of_groups(frame, keys)
    counts = frame["n"].to_numpy() if "n" in frame.columns else np.ones(len(frame), np.int64)
    groups, below = np.cumsum(starts) - 1, np.cumsum(counts) - counts
    firsts = below[starts]
    return groups, below - firsts[groups], np.diff(firsts, append=counts.sum())[groups]


def with_ranks(frames: Frames, keys: Sequence[str]) -> Parts[Frame]:
    """Sorted frames, with the cases "before" each row in its group, and that group's "size".

    A row is one case, or "n" of them. A group may run over many parts.
    """

    def ends(at: int, frame: Frame) -> Frame:
        groups, _, sizes = _within(frame, keys)
        rows = np.unique(np.searchsorted(groups, [0, groups[-1]])) if len(frame) else groups
        own = {"n": sizes[rows], "part": np.full(len(rows), at), "group": groups[rows]}
        return pl.DataFrame({**{key: frame[key].gather(rows) for key in keys}, **own})

    shared: dict[int, list[tuple[int, int, int]]] = {}
    if frames.parts.count > 1:
        edges = pl.concat(frames.parts.map_numbered(ends).gather())
        for part, *known in zip(
            edges["part"], edges["group"], *_within(edges, keys)[1:], strict=True
        ):
            shared.setdefault(part, []).append((known[0], known[1], known[2]))

    def ranked(at: int, frame: Frame) -> Frame:
        groups, before, sizes = _within(frame, keys)
        for group, earlier, size in shared.get(at, ()):
            before[groups == group] += earlier
            sizes[groups == group] = size
        return frame.with_columns(before=before, size=sizes)

    return frames.parts.map_numbered(ranked)
