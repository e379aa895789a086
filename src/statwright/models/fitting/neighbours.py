"""A model's rows in the order of time, each after the ones before it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import accumulate
from math import inf
from operator import add

import numpy as np
import polars as pl

from statwright.core.frozen import frozen
from statwright.engine.attempts import kept_singly
from statwright.engine.parts import Parts
from statwright.engine.sorting import sorted_batches
from statwright.models.fitting.rows import BlockEncoder, DesignBlock, ModelRows
from statwright.numerics.arrays import Floats
from statwright.numerics.fold import Batch
from statwright.numerics.neighbours import over_steps
from statwright.numerics.tally import Tally
from statwright.table.column import Column
from statwright.table.presence import with_presence
from statwright.table.table import Table

# Months differ by a tenth in length.
UNEVEN = 0.15
_WORK = "Ordering the rows in time"


@frozen
class OrderedRows:
    """Complete rows, by series and then by period. Each part knows the last rows ``before`` it.

    Without a column of periods, a row's period is its number, so one left out leaves its gap.
    """

    encoder: BlockEncoder
    batches: Parts[Batch]
    before: list[Batch]
    reach: int

    @classmethod
    def of(cls, rows: ModelRows, reach: int, most_tied: int) -> "OrderedRows":
        """A row can look back ``reach`` rows. Of those at one time, ``most_tied`` are kept."""
        encoder = rows.encoder
        table, key = _with_key(with_presence(rows.table, encoder.cluster), encoder)
        names = list(dict.fromkeys([*encoder.columns, *filter(None, [key])]))
        batches = table.pieces(names).map(lambda piece: encoder.complete(piece.collect(names)))
        if key is None:
            lasts = batches.map(partial(_last, reach)).gather(_WORK)
        else:
            ordered = sorted_batches(batches, key, table.tally(key), most_tied)
            batches, lasts = kept_singly(ordered, lambda own: [_last(reach, own)], add)
        before = accumulate(
            lasts, lambda *both: _last(reach, Batch.joined(both)), initial=lasts[0].take(slice(0))
        )
        return cls(encoder, batches, list(before), reach)

    def stretches(self, size: int) -> Parts[Iterable[DesignBlock]]:
        """Blocks whose first rows were the last of the block before, and so count 0 here."""
        encoder, before, reach = self.encoder, self.before, self.reach
        return self.batches.map_numbered(
            lambda at, own: _cut(encoder, size, reach, before[at], own)
        )

    def whole(self) -> Parts[Iterable[DesignBlock]]:
        """A single block, which is held here."""
        batch = Batch.joined(self.batches.gather(_WORK))
        return Parts.whole(list(_cut(self.encoder, len(batch), self.reach, self.before[0], batch)))


def _with_key(table: Table, encoder: BlockEncoder) -> tuple[Table, str | None]:
    """The table with one number that puts its rows in order."""
    period, series = encoder.period, encoder.series
    if period is None or series is None:
        return table, period
    times, name = table.tally(period), table.free_name("order")
    span = 2 * (times.high - times.low) + 1

    def keys(piece: Table) -> pl.Series:
        batch = piece.collect([period, series])
        return pl.Series(batch[series] * span + batch[period], nan_to_null=True)

    return table.with_column(Column(name, "number"), table.pieces([period, series]).map(keys)), name


def _last(count: int, batch: Batch) -> Batch:
    return batch.take(np.arange(len(batch))[-count:])


def _cut(
    encoder: BlockEncoder, size: int, reach: int, before: Batch, batch: Batch
) -> Iterator[DesignBlock]:
    for start in range(0, len(batch), size):
        if start < reach:
            some = Batch.joined([before, batch.take(slice(start, start + size))])
        else:
            some = batch.take(slice(start - reach, start + size))
        block = encoder.encode(some)
        period = block.row_numbers.astype(np.float64) if block.period is None else block.period
        yield replace(
            block, period=period, counts=np.where(np.arange(len(block)) < len(before), 0.0, 1.0)
        )
        before = _last(reach, some)


def n_borrowed(stretch: DesignBlock) -> int:
    """How many first rows are there only to come before the rest."""
    return 0 if stretch.counts is None else int(np.argmax(stretch.counts > 0))


def gaps_before(stretch: DesignBlock) -> Floats:
    """The time since the row before, which is infinite where there is none of the same series."""
    assert stretch.period is not None
    gaps = np.diff(stretch.period, prepend=-inf)
    if stretch.series is not None:
        gaps[1:][np.diff(stretch.series) != 0] = inf
    return gaps


def time_step(times: Tally) -> float:
    """The mean of the gaps between times that are about the shortest."""
    if len(times) < 2:
        return 1.0
    places = range(len(times))
    limit = (1 + UNEVEN) * over_steps(times, places, lambda a, b: (b - a).min(initial=inf), min)

    def short(lower: Floats, upper: Floats) -> Floats:
        gaps = upper - lower
        return np.array([gaps[gaps < limit].sum(), np.count_nonzero(gaps < limit)])

    total, count = over_steps(times, places, short, add)
    return float(total / count)
