"""Bringing together the rows of two tables that have equal keys."""

from collections.abc import Sequence
from functools import partial
from operator import add
from typing import Any, Literal, Self

import numpy as np
import polars as pl

from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.engine.frames import Frame, Frames, afford, dealt
from statwright.engine.hashing import buckets_of, by_hash
from statwright.engine.parts import Parts
from statwright.numerics.arrays import Ints


@frozen(eq=False)
class Matches:
    """Two frames of keys in memory, with the same columns. A gap matches nothing."""

    ours: Frame
    theirs: Frame

    @lazy
    def counts(self) -> Ints:
        """How many of their rows match each of ours."""
        sizes = self.theirs.group_by(self.ours.columns).len()
        found = self.ours.join(sizes, self.ours.columns, "left", maintain_order="left")
        return found["len"].fill_null(0).to_numpy().astype(np.intp)

    @lazy
    def unused(self) -> Ints:
        """Those of their rows that match none of ours."""
        found = self.theirs.with_row_index().join(self.ours, self.ours.columns, "anti")
        return np.sort(found["index"].to_numpy()).astype(np.intp)

    def pairs(self, how: Literal["left", "inner"]) -> tuple[Ints, Ints]:
        """The two rows of each match, in order. Theirs is -1 where one of ours has none."""
        ours, theirs = self.ours.with_row_index("ours"), self.theirs.with_row_index("theirs")
        found = ours.join(theirs, self.ours.columns, how, maintain_order="left_right")
        left, right = found.select(pl.col("ours", "theirs").cast(pl.Int64).fill_null(-1))
        return left.to_numpy(), right.to_numpy()


@frozen
class Meeting:
    """In each bucket, the keys that our parts ask for and their rows. A gap equals a gap here.

    A request names the "part" that made it, and how many of its rows, "asking", have that key.
    """

    buckets: Parts[tuple[Any, ...]]
    keys: Sequence[str]
    n_ours: int

    @classmethod
    def of(cls, ours: Parts[Frame], n_rows: int, theirs: Frames, keys: Sequence[str]) -> Self:
        budget, width = theirs.budget, theirs.blank.width
        count = 1 + n_rows // budget.rows(len(keys)) + len(theirs) // budget.rows(width)
        sizes = theirs.parts.map(lambda f: np.bincount(buckets_of(f, keys, count), minlength=count))
        afford(budget, sizes.reduce(add).max() * width, "the other table's rows for one key")

        def requests(at: int, frame: Frame) -> Frame:
            return frame.group_by(keys).len("asking").with_columns(part=pl.lit(at, pl.Int64))

        asked = by_hash(ours.map_numbered(requests), keys, count)
        return cls(asked.beside(by_hash(theirs.parts, keys, count)), keys, ours.count)

    def answers(self) -> Parts[Frame]:
        """For each of our parts, those of their rows that match one of its own."""
        keys = self.keys

        def answered(both: tuple[Frame, ...]) -> tuple[Frame, Ints]:
            found = _join(both[1], both[0], keys)
            return found.drop("asking", "part"), found["part"].to_numpy()

        return dealt(self.buckets.map(answered), self.n_ours)

    def unused(self) -> Parts[Frame]:
        """Those of their rows that match none of ours."""
        keys = self.keys
        return self.buckets.map(lambda b: _join(b[1], b[0], keys, "anti"))

    def counts(self) -> tuple[Ints, int]:
        """How many pairs each of our parts is in, and how many of their rows are in none."""
        keys, count = self.keys, self.n_ours

        def counted(both: tuple[Frame, ...]) -> Ints:
            (asked, theirs), sizes = both, both[1].group_by(keys).len("offered")
            found = _join(asked, sizes, keys)
            pairs = found["asking"].cast(pl.Int64) * found["offered"]
            used = _join(sizes, asked, keys, "semi")["offered"].sum()
            each = np.bincount(found["part"].to_numpy(), pairs.to_numpy(), count)
            return np.append(each.astype(np.int64), len(theirs) - int(used))

        found = self.buckets.map(counted).reduce(add)
        return found[:-1], int(found[-1])


def looked_up(rows: Frames, units: Frames, keys: Sequence[str]) -> Parts[Frame]:
    """The rows whose keys are those of one of the units, with that unit's further columns."""
    own = units.parts
    if max(own.count, rows.parts.count) > 1:
        own = Meeting.of(rows.parts, len(rows), units, keys).answers()
    return rows.parts.map_beside(partial(_join, keys=keys), own)


def _join(left: Frame, right: Frame, keys: Sequence[str], how: Any = "inner") -> Frame:
    return left.join(right, keys, how, nulls_equal=True, maintain_order="left")
