"""Who is at risk, who leaves and who has the event, in each group at each time."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from operator import add
from typing import Any, Self

import numpy as np
import polars as pl

from statwright.core.frozen import frozen
from statwright.engine.frames import Frame, Frames
from statwright.engine.parts import Parts
from statwright.engine.sorting import arranged
from statwright.models.fitting.survey import unit_keys
from statwright.numerics.arrays import Floats, opens_run, sums_by_code
from statwright.numerics.running import running_sums
from statwright.table.follow_up import FollowUp
from statwright.table.presence import with_presence
from statwright.table.structure import Structure
from statwright.table.table import Table

Lines = dict[str, Any]
"""Arrays with an entry for each group and time, in that order."""
Terms = Callable[[Lines], Iterable[Floats]]
_WORK, _COUNTS = "Following the rows over time", ("left", "entered", "events")


@frozen
class LifeTable:
    """Each part has a span of time, the earliest first. Groups are codes below ``size``.

    A line has its "group" and "time", and the cases that "left", "entered" late and had "events".
    It has their weights too, as "left_weight" and so on. With clusters or a survey's weights, a
    part also has the "rows" that make up its lines, each with its "line", its unit and its weights.
    """

    parts: Parts[Lines]
    size: int

    @classmethod
    def of(cls, table: Table, follow_up: FollowUp, by: str | None) -> Self:
        """From the complete rows. ``by`` is a column of labels."""
        roles = table.structure
        names = list(dict.fromkeys([*follow_up.columns, *filter(None, [by]), *roles.design]))
        frames = table.pieces(names).map_numbered(partial(_counts, follow_up, by, roles))
        if frames.count > 1:
            if not roles.design:
                frames = frames.map(lambda frame: frame.group_by("group", "time").sum())
            frames = arranged(Frames.stored(frames), ["time"])
        return cls(frames.map(_lines).stored(_WORK), len(table.column(by).levels) if by else 1)

    def _own(self, terms: Terms) -> Parts[Floats]:
        size = self.size
        return self.parts.map(lambda lines: sums_by_code(lines["group"], size, terms(lines)))

    def totals(self, terms: Terms) -> Floats:
        """A row for each of the terms, with its sum in each group."""
        return self._own(terms).reduce(add, _WORK)

    def earlier(self, terms: Terms) -> Floats:
        """For each part, the totals of the parts before it."""
        own = np.array(self._own(terms).gather(_WORK))
        return np.concatenate([np.zeros_like(own[:1]), np.cumsum(own[:-1], axis=0)])

    def with_running(self, terms: Terms, *names: str) -> Self:
        """With the sum of each term over a line and the earlier ones of its group."""
        before = self.earlier(terms) if self.parts.count > 1 else None

        def summed(at: int, lines: Lines) -> Lines:
            sums = running_sums(np.array(list(terms(lines)), np.float64), lines["group"])
            sums = sums if before is None else sums + before[at][:, lines["group"]]
            return lines | dict(zip(names, sums, strict=True))

        return replace(self, parts=self.parts.map_numbered(summed))

    def with_columns(self, columns: Callable[[Lines], Lines]) -> Self:
        return replace(self, parts=self.parts.map(lambda own: own | columns(own)).stored(_WORK))

    def earliest(self, times: Terms) -> Floats:
        """A row for each of these, with its least value in each group, or else infinity."""
        size = self.size

        def least(lines: Lines) -> Floats:
            own, starts = np.array(list(times(lines))), np.flatnonzero(opens_run(lines["group"]))
            found = np.full((len(own), size), np.inf)
            found[:, lines["group"][starts]] = np.minimum.reduceat(own, starts, axis=1)
            return found

        return self.parts.map(least).reduce(np.minimum, _WORK)


def net_loss(lines: Lines) -> list[Floats]:
    """How many fewer are at risk just after each time than at it."""
    return [lines["left"] - lines["entered"]]


def lost_weight(lines: Lines) -> list[Floats]:
    return [lines["left_weight"] - lines["entered_weight"]]


def _counts(
    follow_up: FollowUp, by: str | None, roles: Structure, part: int, piece: Table
) -> Frame:
    batch = with_presence(piece, roles.cluster).collect(piece.names())
    kept, design = batch.present(*piece.names()), {}
    if roles.design:
        keys = unit_keys(roles, piece, batch)
        own = {
            "layer": keys["layer"].cast(pl.Float64),
            "unit": keys.get("cluster", (part << 40) + np.arange(len(batch))),
            "cases": keys.get("cases", 1.0),
            "weight": batch[roles.weights] if roles.weights else 1.0,
        }
        design = pl.DataFrame(own).filter(kept).to_dict()
    batch = batch if kept.all() else batch.take(kept)
    cases = batch.counts
    groups, none = np.zeros(len(batch), np.intp) if by is None else batch[by], 0 * cases
    lines = [(batch[follow_up.duration], cases, none, cases * batch[follow_up.status])]
    if follow_up.start is not None:
        lines.append((batch[follow_up.start], none, cases, none))
    fields = ("time", *_COUNTS)
    return pl.concat(
        pl.DataFrame({"group": groups, **dict(zip(fields, own, strict=True)), **design})
        for own in lines
    )


def _lines(frame: Frame) -> Lines:
    frame = frame.sort("group", "time")
    keys = {name: frame[name].to_numpy() for name in ("group", "time")}
    opens = opens_run(*keys.values())
    starts = np.flatnonzero(opens)

    def sums(rows: Frame) -> Lines:
        return {name: np.add.reduceat(rows[name].to_numpy(), starts) for name in _COUNTS}

    lines = weights = {name: values[starts] for name, values in keys.items()} | sums(frame)
    if "weight" in frame:
        rows = frame.with_columns(pl.col(_COUNTS) * pl.col("weight"), line=np.cumsum(opens) - 1)
        lines, weights = lines | {"rows": rows.drop("time", "weight")}, sums(rows)
    return lines | {f"{name}_weight": weights[name] for name in _COUNTS}
