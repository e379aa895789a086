"""Whether a column of numbers counts the rows."""

from typing import Any

import polars as pl

from statwright.core.frozen import frozen


@frozen
class Steps:
    """Of the ``n`` steps between neighbours that are both present, how many are 1, and above 0.

    ``ends`` holds the first and the last cell, if there are any.
    """

    ends: tuple[Any, ...]
    n: int
    n_ones: int
    n_rising: int

    @staticmethod
    def of(part: pl.Series) -> "Steps":
        steps = part.diff().drop_nulls()
        ends = (part[0], part[-1]) if len(part) else ()
        return Steps(ends, len(steps), int((steps == 1).sum()), int((steps > 0).sum()))

    def merge(self, later: "Steps") -> "Steps":
        if not (self.ends and later.ends):
            return self if self.ends else later
        last, first = self.ends[1], later.ends[0]
        joined = last is not None and first is not None
        return Steps(
            (self.ends[0], later.ends[1]),
            self.n + later.n + joined,
            self.n_ones + later.n_ones + (joined and first - last == 1),
            self.n_rising + later.n_rising + (joined and first > last),
        )
