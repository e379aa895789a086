"""A Cox model's rows in order of time, wherever they are held.

Each part is a stretch of ``numerics.risk_sets``. A stratum may run over many parts, and so may the
rows of one time. So each part sends a short outline of its sums, and gets back what lies around it.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from math import prod
from typing import Any, TypeVar

import numpy as np
import polars as pl

from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.engine.frames import Frame, Frames
from statwright.engine.parts import Parts
from statwright.engine.sorting import arranged
from statwright.models.design import DesignMatrix, Variable
from statwright.models.fitting.problem import Problem
from statwright.models.fitting.rows import BLOCK_ROWS, MOST_HELD_CELLS, BlockEncoder, rows_in_block
from statwright.models.fitting.survey import unit_keys
from statwright.models.survival.baseline import stratum_codes
from statwright.numerics.arrays import Floats, Ints, opens_run, slices
from statwright.numerics.risk_sets import MarkedRows, RiskSets, Slots, SlotSums
from statwright.numerics.running import running_sums
from statwright.numerics.thinning import evenly_spread
from statwright.table.follow_up import FollowUp
from statwright.table.presence import with_presence
from statwright.table.table import Table

T = TypeVar("T")
Outline = tuple[Ints, Floats, Floats]
"""The stratum and time at which each of a few runs of slots starts, and the run's sums."""
_WORK, _STRETCH_CELLS = "Going over the times", 16_000_000


def strata_of(problem: Problem) -> tuple[Variable, ...]:
    columns = map(problem.rows.table.column, problem.formula.strata)
    strata = tuple(Variable(column.name, "category", column.levels) for column in columns)
    if prod(len(one.levels) for one in strata) > 2**53:
        raise problem.refuse("its strata have too many combinations. Join them into one column.")
    return strata


@frozen
class Surroundings:
    """The sums ``before`` and ``after`` a stretch in its strata, and the whole of its end slots.

    ``places`` are where those two slots stand in the outline of all stretches.
    """

    before: Floats
    first: Floats
    last: Floats
    after: Floats
    places: tuple[int, int]


def outline(slots: Slots, values: Floats) -> Outline:
    """The end slots stand alone, and no run crosses out of the first stratum or into the last."""
    strata, size = slots.strata, len(slots)
    borders = np.searchsorted(strata, strata[0], "right"), np.searchsorted(strata, strata[-1])
    starts = np.unique(np.minimum([0, 1, *borders, size - 1], size - 1))
    return strata[starts], slots.times[starts], np.add.reduceat(values, starts, axis=1)


def surroundings(outlines: Parts[Outline]) -> list[Surroundings]:
    every = outlines.gather(_WORK)
    strata, times, sums = (np.concatenate(parts, axis=-1) for parts in zip(*every, strict=True))
    opens = opens_run(strata, times)
    places, ends = np.cumsum(opens) - 1, np.cumsum([len(one[0]) for one in every])
    strata, sums = strata[opens], np.add.reduceat(sums, np.flatnonzero(opens), axis=1)
    continued, edge = ~opens_run(strata)[1:], np.zeros((len(sums), 1))
    before = np.hstack([edge, running_sums(sums, strata)[:, :-1] * continued])
    after = np.hstack([running_sums(sums, strata, backwards=True)[:, 1:] * continued, edge])
    pairs = zip(places[np.append(0, ends[:-1])].tolist(), places[ends - 1].tolist(), strict=True)
    return [
        Surroundings(before[:, a], sums[:, a], sums[:, b], after[:, b], (a, b)) for a, b in pairs
    ]


def held(parts: Parts[T]) -> Parts[T]:
    """A single part is worked out once. Many would take more room than they save time."""
    return parts.stored(_WORK) if parts.count == 1 else parts


def _outline_of_sums(sums: SlotSums) -> Outline:
    leaving = np.zeros((len(sums.leaving), len(sums.stretch.slots)))
    leaving[:, [0, -1]] = sums.leaving[:, [0, -1]]
    return outline(sums.stretch.slots, np.vstack([sums.joining, leaving]))


def risk_sets(stretches: Parts[MarkedRows], coefficients: Floats) -> Parts[RiskSets]:
    sums = stretches.map(lambda stretch: stretch.sums(coefficients))
    if sums.count == 1:
        return sums.map(RiskSets)
    around = surroundings(sums.map(_outline_of_sums))

    def joined(at: int, own: SlotSums) -> RiskSets:
        size, near = len(own.joining), around[at]
        for slot, whole in ((0, near.first), (-1, near.last)):
            own.joining[:, slot], own.leaving[:, slot] = whole[:size], whole[size:]
        own.joining[:, 0] += near.before[:size]
        return RiskSets(own)

    return sums.map_numbered(joined)


def accrued(
    parts: Parts[T], steps_of: Callable[[T], tuple[RiskSets, Floats]]
) -> Parts[tuple[T, Floats]]:
    """Each part, with rows of steps summed over each slot and all earlier times of its stratum."""

    def own_outline(part: T) -> Outline:
        sets, steps = steps_of(part)
        return outline(sets.stretch.slots, steps * sets.share)

    around = surroundings(parts.map(own_outline)) if parts.count > 1 else []

    def summed(at: int, part: T) -> tuple[T, Floats]:
        sets, steps = steps_of(part)
        if around:
            steps = np.column_stack([steps[:, :-1], steps[:, -1] + around[at].after])
        return part, running_sums(steps, sets.stretch.slots.strata, backwards=True)

    return parts.map_numbered(summed)


@frozen
class Timeline:
    """Frames of marks in order, none of them empty. ``transform`` makes predictors of the design.

    A mark has its "stratum", "time", "weight", "event", "row", any "cluster", and the design's
    columns by their numbers. Its "clock" is the share of all rows that had the event before its
    time, by Kaplan and Meier's estimate. In a survey it also has its "cases" and ``unit_keys``.
    """

    frames: Parts[Frame]
    design: DesignMatrix
    transform: Floats

    @classmethod
    def of(cls, problem: Problem, transform: Floats, *, clocked: bool) -> "Timeline":
        rows, follow_up, strata = problem.rows, problem.formula.follow_up, strata_of(problem)
        assert follow_up is not None
        names = list(dict.fromkeys([*rows.encoder.columns, *problem.formula.names]))
        marks = partial(_marks, rows.encoder, follow_up, strata, names)
        frames = Frames.stored(rows.table.pieces(names).map(marks))
        if len(frames) * frames.blank.width <= MOST_HELD_CELLS and rows.has_room(8):
            # So few rows are brought here, to spare a cluster many short passes.
            frames = Frames.stored(Parts.whole(pl.concat(frames.parts.gather(_WORK))))
        width = len(problem.design)
        most = rows_in_block(frames.budget, width, _STRETCH_CELLS // width)
        if clocked or not strata:
            ordered = _cut(arranged(frames, ["time"], [True], split=True), most)
            ordered = _with_clock(ordered) if clocked else ordered
            frames = Frames.stored(ordered) if strata else frames
        if strata:
            ordered = _cut(arranged(frames, ["stratum", "time"], [False, True], split=True), most)
        return cls(ordered, problem.design, transform)

    @lazy
    def stretches(self) -> Parts[MarkedRows]:
        return held(self.frames.map(partial(_stretch, self.design, self.transform)))

    def thinned(self, share: float) -> "Timeline":
        """About this share of the rows, which may leave no part at all."""
        some = self.frames.map(lambda frame: frame[evenly_spread(frame["row"].to_numpy(), share)])
        return replace(self, frames=_cut(some, _STRETCH_CELLS))

    def gathered(self) -> "Timeline":
        return replace(self, frames=Parts.whole(pl.concat(self.frames.gather(_WORK))))


def _marks(
    encoder: BlockEncoder,
    follow_up: FollowUp,
    strata: Sequence[Variable],
    names: list[str],
    piece: Table,
) -> Frame:
    batch = with_presence(piece, encoder.cluster).collect(names)
    sampling = encoder.sampling(batch)
    weights = batch.counts if sampling is None else batch.counts * sampling
    columns: dict[str, Any] = {
        "stratum": stratum_codes(strata, batch.columns, len(batch)),
        "time": batch[follow_up.duration],
        "weight": weights,
        "event": batch[follow_up.status] == 1,
        "row": batch.row_numbers,
        **{str(at): batch[name] for at, name in enumerate(encoder.design.variables)},
    }
    if sampling is not None:
        columns |= {"cases": batch.counts, **unit_keys(encoder, piece, batch)}
    elif encoder.cluster is not None:
        columns["cluster"] = piece.series(encoder.cluster).to_physical()
    both = [pl.DataFrame(columns)]
    if follow_up.start is not None:
        entries = {"time": batch[follow_up.start], "weight": -weights, "event": weights < 0}
        both.append(pl.DataFrame(columns | entries))
    if encoder.gapped:
        both = [frame[encoder.complete_places(batch)] for frame in both]
    return pl.concat(both)


def _cut(frames: Parts[Frame], most: int) -> Parts[Frame]:
    def slices(frame: Frame) -> Iterator[list[Frame]]:
        return ([frame.slice(start, most)] for start in range(0, len(frame), most))

    return frames.map(slices).flattened(1, _WORK)[0]


def _bare(frame: Frame, strata: Ints) -> MarkedRows:
    """A stretch with no predictors."""
    weights = frame["weight"].to_numpy()
    events = weights * frame["event"].to_numpy()
    cases = (frame["cases"] * frame["event"]).to_numpy() if "cases" in frame else None
    slots = Slots.of(strata, frame["time"].to_numpy(), events, cases)
    return MarkedRows(np.empty((0, len(frame))), 0.0, weights, events, slots)


def _stretch(design: DesignMatrix, transform: Floats, frame: Frame) -> MarkedRows:
    columns = {name: frame[str(at)].to_numpy() for at, name in enumerate(design.variables)}
    x, offset = np.empty((transform.shape[1], len(frame))), design.offset(columns)
    for rows in slices(len(frame), BLOCK_ROWS):
        some, own = {name: values[rows] for name, values in columns.items()}, x[:, rows]
        np.matmul(transform.T, design.matrix(some, own.shape[1]), out=own)
    return replace(_bare(frame, frame["stratum"].to_numpy()), x=x, offset=offset)


def _with_clock(frames: Parts[Frame]) -> Parts[Frame]:
    def logs(sets: RiskSets) -> tuple[RiskSets, Floats]:
        return sets, np.log(np.maximum(1 - sets.count / sets.total, 1e-30))[None]

    def clocked(both: tuple[Any, ...]) -> Frame:
        frame, (sets, summed) = both
        earlier = summed[0] - logs(sets)[1][0]
        return frame.with_columns(clock=-np.expm1(earlier)[sets.stretch.slots.of_mark])

    pooled = frames.map(lambda frame: _bare(frame, np.zeros(len(frame), np.intp)))
    found = accrued(risk_sets(pooled, np.empty(0)), logs)
    return frames.beside(found).map(clocked).stored(_WORK)
