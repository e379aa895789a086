"""Sorting frames in parts by sampled cuts, and what can then be said of each group's rows."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import polars as pl

from statwright.analysis.prepare.frames import Frame, Frames, dealt
from statwright.engine.parts import IN_MEMORY, Parts
from statwright.numerics.arrays import Flags, Ints
from statwright.table.groups import level_codes

_SAMPLES_A_PART = 64


def order_of(keys: Sequence[pl.Series], descending: Sequence[bool] = ()) -> Ints:
    """The rows in level order. Ties keep their order, and gaps come last."""
    columns = {str(place): _sortable(values) for place, values in enumerate(keys)}
    flags = [*descending, *[False] * (len(keys) - len(descending))]
    order = pl.arg_sort_by(*columns, descending=flags, nulls_last=True, maintain_order=True)
    return pl.DataFrame(columns).select(order).to_series().to_numpy().astype(np.intp)


def _sortable(values: pl.Series) -> pl.Series:
    if values.dtype != pl.String:
        return values
    return pl.Series(level_codes(values)).set(values.is_null(), None)


def _ordered(keys: Sequence[str], descending: Sequence[bool], frame: Frame) -> Frame:
    return frame[order_of([frame[key] for key in keys], descending)] if keys else frame


def arranged(frames: Frames, keys: Sequence[str], descending: Sequence[bool] = ()) -> Parts[Frame]:
    """The rows in order. Those with equal keys share a part, so there must be few of them."""
    rows, ordered = frames.budget.rows(frames.blank.width), partial(_ordered, keys, descending)
    if not keys or len(frames) <= rows:
        return dealt(frames.parts.map(lambda f: (f, np.zeros(len(f), np.intp))), 1).map(ordered)
    count = -(-len(frames) // rows)
    share = _SAMPLES_A_PART * count / len(frames)

    def sampled(at: int, frame: Frame) -> Frame:
        return frame.select(keys).filter(np.random.default_rng(at).random(len(frame)) < share)

    sample = ordered(pl.concat(frames.parts.map_numbered(sampled).gather("Sorting")))
    cuts = sample[np.arange(1, count) * len(sample) // count]

    def addressed(frame: Frame) -> tuple[Frame, Ints]:
        order = order_of(pl.concat([cuts, frame.select(keys)]).get_columns(), descending)
        is_cut = order < len(cuts)
        targets = np.empty(len(order), np.intp)
        targets[order] = np.cumsum(is_cut)
        return frame, targets[len(cuts) :]

    return dealt(frames.parts.map(addressed), count).map(ordered)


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
    if parts.backend is IN_MEMORY:
        return Frames.stored(arranged(own, keys))
    return Frames.stored(merged(own, keys, figures))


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
