"""Rows that repeat an earlier one in some columns, found exactly wherever they are held."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Self

import numpy as np
import polars as pl

from statwright.core.frozen import frozen
from statwright.engine import hashing
from statwright.engine.memory import MemoryEngine
from statwright.engine.parts import Parts
from statwright.engine.series import is_gap
from statwright.numerics.arrays import Flags
from statwright.table.table import Table

_TELLING, _WORK = 3, "Looking for repeats"


@frozen
class Repeated:
    """How many cases lie in rows that repeat another, and the first few with what they repeat."""

    count: int
    pairs: list[tuple[int, int]]


@frozen
class NumberedRows:
    """Frames of the columns "0", "1" and so on, then each "row"'s number, rising, and its "cases".

    Comparing is quickest if the first few columns tell most rows apart.
    """

    frames: Parts[pl.DataFrame]
    n_rows: int

    @classmethod
    def of(cls, table: Table, names: Sequence[str], needed: int = 0) -> Self:
        """The rows that have the first ``needed`` of these columns."""

        def frame(piece: MemoryEngine) -> pl.DataFrame:
            cases = pl.lit(1) if piece.weights is None else pl.Series(piece.weights)
            rows = piece.numbered_frame(names).with_columns(
                pl.all().to_physical(), row=pl.Series(piece.row_numbers), cases=cases.cast(pl.Int64)
            )
            known = [~is_gap(rows[:, at]) for at in range(needed)]
            return rows.filter(*known) if known else rows

        return cls(table.engine.pieces(names).map(frame), table.n_rows)

    def sharing(self, width: int) -> "NumberedRows":
        """Without most rows that are alone in their first ``width`` columns."""
        keys, frames = [str(at) for at in range(width)], self.frames
        if frames.count == 1:
            return replace(self, frames=frames.map(lambda r: r.filter(_suspects(r, keys))).stored())
        most = frames.backend.budget.block
        rest, n_alone, _ = hashing.without_lone(frames, pl.col(keys), self.n_rows, most)
        return NumberedRows(rest, self.n_rows - n_alone)

    def repeats(self, width: int, most: int) -> tuple[Repeated, "NumberedRows"]:
        """Those that repeat another in the first ``width`` columns, and the rows without them."""
        keys = [str(at) for at in range(width)]
        frames = self.frames.map(lambda rows: rows.select(*keys, "row", "cases"))
        if frames.count > 1:
            count = hashing.buckets_for(frames, 2 * self.n_rows * (width + 2))
            thinned = frames.map(partial(_thinned, keys=keys, most=most))
            frames = hashing.by_hash(thinned, keys, count).map(lambda rows: rows.sort("row"))

        def merge(first: Repeated, second: Repeated) -> Repeated:
            return Repeated(first.count + second.count, sorted(first.pairs + second.pairs)[:most])

        found = frames.map(partial(_repeated, keys=keys, most=most)).reduce(merge, _WORK)
        firsts = frames.map(lambda rows: rows.filter(_is_first(rows, keys)))
        return found, NumberedRows(firsts, self.n_rows)


def _suspects(rows: pl.DataFrame, keys: list[str]) -> pl.Series:
    return hashing.share_a_hash(rows.select(keys[:_TELLING]))


def _is_first(rows: pl.DataFrame, keys: list[str]) -> Flags:
    return hashing.kept_among(rows.select(keys), "first", suspects=_suspects(rows, keys))


def _thinned(rows: pl.DataFrame, keys: list[str], most: int) -> pl.DataFrame:
    """A row that repeats a million times must not travel so often. One takes the others' cases."""
    kept = _is_first(rows, keys)
    places, cases = np.flatnonzero(~kept), rows["cases"].to_numpy().copy()
    if len(places) <= most:
        return rows
    cases[places[0]] += cases[places[most:]].sum()
    kept[places[:most]] = True
    return rows.with_columns(cases=pl.Series(cases)).filter(pl.Series(kept))


def _repeated(rows: pl.DataFrame, keys: list[str], most: int) -> Repeated:
    rows = rows.filter(_suspects(rows, keys))
    both = rows.select("row", "cases", first=pl.col("row").first().over(keys))
    later = both.filter(pl.col("row") != pl.col("first"))
    return Repeated(int(later["cases"].sum()), later.head(most).select("row", "first").rows())
