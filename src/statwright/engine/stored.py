"""A column in memory, with what has been worked out from it."""

from typing import Any

import numpy as np
import polars as pl

from statwright.core.lazy import lazy
from statwright.engine.series import short_codes, to_array
from statwright.numerics.arrays import CACHED, Floats, Ints, is_known, opens_run, slices
from statwright.numerics.tally import Tally, rank

PIECE_ROWS = 262_144
LONG_ROWS = 2 * PIECE_ROWS
"""Beyond this, a whole array is kept only for work that needs it whole."""


class Stored:
    """The series has no name, since Polars takes one such as ``^a$`` for a pattern."""

    _tally: Tally | None = None
    _ranks: Floats | None = None

    def __init__(self, series: pl.Series) -> None:
        self.series = series.alias("")

    @lazy
    def array(self) -> Any:
        if self.series.dtype == pl.Float64 and not self.series.has_nulls():
            # In one piece, the series and the array share their memory.
            self.series = self.series.rechunk()
        return to_array(self.series)

    @lazy
    def _codes(self) -> Any:
        """Those of labels, kept since Polars lists all the levels whenever it is asked a type."""
        return short_codes(self.series) if self.series.dtype == pl.Enum else None

    def piece(self, rows: slice) -> Any:
        """Those rows of the ``array``, without making it."""
        if "array" in vars(self):
            return self.array[rows]
        if self._codes is not None:
            return self._codes[rows].astype(np.intp)
        return to_array(self.series.slice(rows.start, rows.stop - rows.start))

    def chunk_lengths(self) -> list[int]:
        return self.series.chunk_lengths()

    @lazy
    def all_differ(self) -> bool:
        """Whether no value is repeated."""
        present = self.series.drop_nulls()
        if present.dtype == pl.Int64:
            return bool(opens_run(np.sort(present.to_numpy())).all())
        return present.n_unique() == len(present)

    @lazy
    def gaps(self) -> Ints:
        """The positions of the missing cells."""
        if self._ranks is None:
            return np.flatnonzero(~is_known(self._whole()))
        return np.flatnonzero(np.isnan(self._ranks))

    def _whole(self) -> Any:
        if (n := len(self.series)) <= LONG_ROWS or "array" in vars(self):
            return self.array
        # Polars would take fresh pages for each copy of the whole.
        whole = np.empty(n, np.float64 if self._codes is None else np.intp)
        for rows in slices(n, 2 * CACHED):
            whole[rows] = self.piece(rows)
        return whole

    def tally(self, weights: Floats | None) -> Tally:
        if self._tally is None and self.series.dtype == pl.Enum:
            self._tally = Tally.of(self._whole(), weights)
        elif self._tally is None:
            self._tally, self._ranks = rank(self._whole(), weights)
        return self._tally

    def ranked(self, weights: Floats | None, left_out: Ints) -> "Stored":
        """The midranks among all other rows."""
        if self._ranks is None:
            self._tally, self._ranks = rank(self._whole(), weights)
        if not len(left_out):
            return _Ranks(self._ranks)
        if weights is None:
            return _Ranks(_closed_up(self._ranks, left_out))
        kept = self._ranks.copy()
        kept[left_out] = np.nan
        return _Ranks(rank(kept, weights)[1])


def _closed_up(ranks: Floats, left_out: Ints) -> Floats:
    """Each rank falls by the lost rows below it, and by half of those that tie with it.

    The whole part of a midrank is one of the places of its ties, so it can stand for them.
    """
    lost = ranks[left_out]
    places, counts = np.unique(lost[~np.isnan(lost)].astype(np.intp), return_counts=True)
    below = np.append(0, counts.cumsum()).astype(ranks.dtype)
    falls = np.repeat(below, np.diff(places, prepend=0, append=len(ranks) + 1))
    falls[places] -= counts / 2
    closed = np.empty_like(ranks)
    for rows in slices(len(ranks), CACHED):
        own = ranks[rows]
        np.subtract(own, falls.take(np.fmax(own, 0).astype(np.intp)), out=closed[rows])
    closed[left_out] = np.nan
    return closed


class _Ranks(Stored):
    """They are held in half the room of an ``array``."""

    def __init__(self, ranks: Floats) -> None:
        self._held = ranks

    @lazy
    def series(self) -> pl.Series:
        return pl.Series(self.array)

    @lazy
    def array(self) -> Any:
        return self._held.astype(np.float64)

    def piece(self, rows: slice) -> Any:
        return self._held[rows].astype(np.float64)

    def chunk_lengths(self) -> list[int]:
        return [len(self._held)]
