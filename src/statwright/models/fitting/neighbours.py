"""A model's rows in the order of time, each beside the one before it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from math import inf
from operator import add

import numpy as np

from statwright.core.spelling import option
from statwright.engine.parts import Parts
from statwright.engine.sorting import sorted_batches
from statwright.models.fitting.problem import Problem
from statwright.models.fitting.rows import BlockEncoder
from statwright.numerics.arrays import Floats, Ints
from statwright.numerics.fold import Batch
from statwright.numerics.neighbours import over_steps
from statwright.numerics.tally import Tally

# Months differ by a tenth in length.
UNEVEN = 0.15
_WORK = "Ordering the rows in time"


@dataclass(frozen=True)
class ConsecutiveRows:
    """Rows that follow one another, with the design over the outcome in ``columns``.

    The first row was also the last of the stretch before, unless this one ``opens`` the series.
    """

    columns: Floats
    row_numbers: Ints
    times: Floats
    opens: bool


def stretches(problem: Problem) -> Parts[Iterator[ConsecutiveRows]]:
    """Without a column of times, a row's time is its number, so one left out leaves its gap."""
    rows, name = problem.rows, problem.settings.time
    encoder, size = rows.encoder, rows.block_rows(2 * len(problem.design))
    names = list(dict.fromkeys([*encoder.columns, *filter(None, [name])]))
    batches = rows.table.pieces(names).map(lambda p: encoder.complete(p.collect(names)))
    if name is not None:
        # Two rows at one time are enough to refuse by.
        batches = sorted_batches(batches, name, rows.table.tally(name), most_tied=2)
    ends = batches.map(lambda batch: (batch.take(np.arange(len(batch))[-1:]), batch.n > len(batch)))
    lasts, repeated = zip(*ends.gather(_WORK), strict=True)
    if any(repeated):
        asked, counts = problem.errors.spelled, option("counts_in")
        raise problem.refuse(f"{asked} needs one row for each time, and {counts} repeats rows.")
    nothing = lasts[0].take(slice(0))
    before = list(accumulate(lasts, lambda old, new: new if len(new) else old, initial=nothing))
    return batches.map_numbered(lambda at, batch: _cut(encoder, name, size, before[at], batch))


def _cut(
    encoder: BlockEncoder, name: str | None, size: int, before: Batch, batch: Batch
) -> Iterator[ConsecutiveRows]:
    for start in range(0, len(batch), size):
        some = Batch.joined([before, batch.take(slice(start, start + size))])
        block = encoder.encode(some)
        columns = np.vstack([block.x, block.net()])
        times = some.row_numbers.astype(np.float64) if name is None else some[name]
        yield ConsecutiveRows(columns, some.row_numbers, times, not len(before))
        before = some.take(slice(-1, None))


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
