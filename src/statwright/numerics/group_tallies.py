"""A number's tally in each group of a long table, with one copy of the values and no more."""

from operator import add

import numpy as np

from statwright.core.frozen import frozen
from statwright.core.progress import in_threads
from statwright.numerics.arrays import Floats, opens_run, sorted_by_code
from statwright.numerics.fold import Batch, Piecewise, merged_by_key
from statwright.numerics.tally import Tally

_THREADED_VALUES = 100_000
Pieces = dict[int, list[Floats]]


@frozen
class TalliesBy(Piecewise):
    """What ``ByGroup(TallyOf(column), by)`` gives, for rows that are single cases.

    Rows are dealt to their groups a cache-sized piece at a time, and each group is sorted once.
    """

    column: str
    by: str
    multiplies_matrices = False

    @property
    def columns(self) -> tuple[str, str]:
        return self.column, self.by

    def step(self, batch: Batch) -> Pieces:
        assert batch.weights is None
        order, runs = sorted_by_code(batch[self.by])
        values = batch[self.column][order]
        return {code: [values[rows]] for code, rows in runs.items()}

    def merge(self, first: Pieces, second: Pieces) -> Pieces:
        return merged_by_key(first, second, add)

    def finish(self, state: Pieces) -> dict[int, Tally]:
        codes = sorted(state)
        long = sum(len(piece) for pieces in state.values() for piece in pieces) > _THREADED_VALUES
        tallies = in_threads(_tally, [state[code] for code in codes], "Sorting", worthwhile=long)
        return dict(zip(codes, tallies, strict=True))


def _tally(pieces: list[Floats]) -> Tally:
    values = np.concatenate(pieces)
    values.sort()
    values = values[: np.searchsorted(values, np.nan)]
    if (opens := opens_run(values)).all():
        return Tally(values, np.broadcast_to(1.0, len(values)))
    starts = np.flatnonzero(opens)
    return Tally(values[starts] + 0.0, np.diff(starts, append=float(len(values))))
