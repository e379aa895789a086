"""Bringing together the rows of two tables in parts that have equal keys."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import add
from typing import Any, Self

import numpy as np
import polars as pl

from statwright.analysis.prepare.frames import Frame, Frames, afford, dealt
from statwright.engine.hashing import buckets_of
from statwright.engine.parts import Parts
from statwright.numerics.arrays import Ints


def by_hash(parts: Parts[Frame], keys: Sequence[str], count: int) -> Parts[Frame]:
    """Rows with equal keys in the same one of ``count`` parts."""
    return dealt(parts.map(lambda frame: (frame, buckets_of(frame, keys, count))), count)


@dataclass(frozen=True)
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
            found = both[1].join(both[0], on=keys, nulls_equal=True, maintain_order="left")
            return found.drop("asking", "part"), found["part"].to_numpy()

        return dealt(self.buckets.map(answered), self.n_ours)

    def unused(self) -> Parts[Frame]:
        """Those of their rows that match none of ours."""
        keys = self.keys
        return self.buckets.map(lambda b: b[1].join(b[0], on=keys, nulls_equal=True, how="anti"))

    def counts(self) -> tuple[Ints, int]:
        """How many pairs each of our parts is in, and how many of their rows are in none."""
        keys, count = self.keys, self.n_ours

        def counted(both: tuple[Frame, ...]) -> Ints:
            (asked, theirs), sizes = both, both[1].group_by(keys).len("offered")
            found = asked.join(sizes, on=keys, nulls_equal=True)
            pairs = found["asking"].cast(pl.Int64) * found["offered"]
            used = sizes.join(asked, on=keys, nulls_equal=True, how="semi")["offered"].sum()
            each = np.bincount(found["part"].to_numpy(), pairs.to_numpy(), count)
            return np.append(each.astype(np.int64), len(theirs) - int(used))

        found = self.buckets.map(counted).reduce(add)
        return found[:-1], int(found[-1])
