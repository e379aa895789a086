"""Errors by a survey's design, which draws units within strata. In R: ``survey::svyglm``.

A unit is a cluster, or else a case. Units count as drawn with replacement, since what a model
claims goes beyond the population that was sampled.
"""

from collections.abc import Sequence
from functools import partial
from operator import add
from typing import Self

import numpy as np
import polars as pl

from statwright.core.frozen import frozen
from statwright.engine import hashing
from statwright.engine.frames import Frame
from statwright.engine.parts import Parts
from statwright.models.fitting.clusters import Scores
from statwright.models.fitting.rows import BlockEncoder, ModelRows
from statwright.numerics.arrays import Floats, sums_by_code
from statwright.numerics.fold import Batch
from statwright.table.presence import with_presence
from statwright.table.structure import Structure
from statwright.table.table import Table

_WORK = "Summing within the survey's units"


def unit_keys(roles: BlockEncoder | Structure, piece: Table, batch: Batch) -> dict[str, pl.Series]:
    """Each row's "layer", which is its stratum, and its "cluster" or else its "cases"."""
    layers = batch[roles.strata] if roles.strata else np.zeros(len(batch))
    if roles.cluster is None:
        return {"layer": pl.Series(layers), "cases": pl.Series(batch.counts)}
    return {"layer": pl.Series(layers), "cluster": piece.series(roles.cluster).to_physical()}


@frozen(eq=False)
class SurveyUnits:
    """How many units were ``drawn`` in each of the ``layers``, and how many have a row ``used``.

    The rows that a model cannot use still belong to the design, and score 0.
    """

    layers: Floats
    drawn: Floats
    used: Floats

    @classmethod
    def of(cls, table: Table, roles: Structure, needed: Sequence[str] = ()) -> Self:
        pieces = table.pieces(list(dict.fromkeys([*roles.design, *needed])))
        frames = pieces.map(partial(_presences, roles, needed))
        if roles.cluster is not None:
            units = hashing.summed(frames, ["layer", "cluster"], table.n_rows)
            frames = units.map(lambda own: own.with_columns(pl.col("drawn", "used").sign()))
        whole = _by_layer(pl.concat(frames.map(_by_layer).gather(_WORK))).sort("layer")
        return cls(*(column.to_numpy() for column in whole))

    @property
    def count(self) -> int:
        return int(self.used.sum())

    @property
    def df(self) -> int:
        return self.count - int(np.count_nonzero(self.used))

    @property
    def n_lone(self) -> int:
        """How many strata gave a single unit."""
        return int(np.sum((self.drawn == 1) & (self.used > 0)))

    def meat(self, totals: Parts[Frame]) -> Floats:
        """From each unit's ``unit_keys`` and scores. A stratum's only unit is compared with 0."""
        squares, sums = totals.map(self._sums).reduce(lambda a, b: list(map(add, a, b)), _WORK)
        return squares - sums / np.where(self.drawn > 1, self.drawn - 1, np.inf) @ sums.T

    def _sums(self, totals: Frame) -> list[Floats]:
        layers = np.searchsorted(self.layers, totals["layer"].to_numpy())
        scores = totals.drop("layer", "cluster", "cases", strict=False).to_numpy().T
        drawn, cases = self.drawn[layers], totals["cases"].to_numpy() if "cases" in totals else 1
        squares = scores * (drawn / np.maximum(drawn - 1, 1) / cases) @ scores.T
        return [squares, sums_by_code(layers, len(self.layers), scores)]


def _presences(roles: Structure, needed: Sequence[str], piece: Table) -> Frame:
    batch = with_presence(piece, roles.cluster).collect(piece.names())
    used = batch.counts * batch.present(*roles.design, *needed)
    columns = {**unit_keys(roles, piece, batch), "drawn": batch.counts, "used": used}
    return pl.DataFrame(columns).filter(batch.present(*roles.design))


def _by_layer(frame: Frame) -> Frame:
    return frame.group_by("layer").agg(pl.col("drawn", "used").sum())


def unit_totals(rows: ModelRows, scores: Scores, width: int) -> Parts[Frame]:
    """Each unit's keys, and the sums of its ``width`` scores."""
    encoder = rows.encoder
    pieces = rows.table.pieces(encoder.columns)
    frames = pieces.map(partial(_scored, encoder, scores, rows.block_rows(width)))
    if encoder.cluster is None:
        return frames
    keys = ["layer", "cluster"]
    some = frames.map(lambda frame: frame.group_by(keys).sum())
    return hashing.summed(some, keys, rows.table.n_rows * width)


def _scored(encoder: BlockEncoder, scores: Scores, size: int, piece: Table) -> Frame:
    batch = with_presence(piece, encoder.cluster).collect(piece.names())
    keys = pl.DataFrame(unit_keys(encoder, piece, batch))
    blocks = map(encoder.encode, batch.sliced(size))
    found = np.hstack([block.counted(scores(block)) for block in blocks])
    keys = keys[encoder.complete_places(batch)] if encoder.gapped else keys
    return keys.with_columns(pl.Series(str(at), row) for at, row in enumerate(found))
