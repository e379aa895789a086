"""A column's values in the old table and the new one, counted on a common scale."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from statwright.core.frozen import frozen
from statwright.engine.series import to_array
from statwright.numerics.arrays import DEFAULT_SEED, Floats, count_codes
from statwright.numerics.fold import Batch, Direct, Fold, Piecewise, Summing
from statwright.numerics.moments import Moments
from statwright.numerics.tally import Tally
from statwright.table.table import Table

# With this many values of each table as edges, no gap between two distributions hides over 0.1%.
_MOST_EDGES = 5000


@frozen(eq=False)
class NumberSpread:
    """How many cases lie at or below each edge, and the values of some of them in order."""

    moments: Moments
    at_most: Floats
    some: Floats

    @property
    def n(self) -> int:
        return self.moments.n

    @property
    def shares(self) -> Floats:
        return self.at_most / max(self.n, 1)


@frozen(eq=False)
class CountsAtMost(Piecewise, Direct[tuple[Moments, Floats]]):
    column: str
    edges: Floats
    multiplies_matrices = False

    @property
    def columns(self) -> list[str]:
        return [self.column]

    def step(self, batch: Batch) -> tuple[Moments, Floats]:
        rows = batch.complete(self.column)
        tally = Tally.of(rows[self.column], rows.weights)
        at_most = np.append(0.0, tally.counts.cumsum())
        return tally.moments, at_most[tally.values.searchsorted(self.edges, "right")]

    def merge(
        self, first: tuple[Moments, Floats], second: tuple[Moments, Floats]
    ) -> tuple[Moments, Floats]:
        return first[0].merge(second[0]), first[1] + second[1]


@frozen
class CountsByLevel(Piecewise, Summing):
    column: str
    size: int
    multiplies_matrices = False

    @property
    def columns(self) -> list[str]:
        return [self.column]

    def step(self, batch: Batch) -> Floats:
        return count_codes(batch[self.column], self.size, batch.weights)


@frozen
class Spreads:
    """For each column the old and then the new. Labels are counted over both tables' levels."""

    edges: dict[str, Floats]
    numbers: dict[str, tuple[NumberSpread, NumberSpread]]
    labels: dict[str, tuple[tuple[str, ...], Floats]]


def spreads_of(old: Table, new: Table, numbers: Sequence[str], labels: Sequence[str]) -> Spreads:
    """One pass over each table for the edges, and one for the counts."""
    some = [_some_values(table, numbers) for table in (old, new)]
    edges = {name: np.union1d(some[0][name], some[1][name]) for name in numbers}
    found = []
    for table in (old, new):
        folds: list[Fold[Any, Any]] = [CountsAtMost(name, edges[name]) for name in numbers]
        folds += [CountsByLevel(name, len(table.column(name).levels)) for name in labels]
        results = table.fold_each(folds, "Comparing the columns")
        found.append(dict(zip([*numbers, *labels], results, strict=True)))

    def spread(side: int, name: str) -> NumberSpread:
        moments, at_most = found[side][name]
        return NumberSpread(moments, at_most, some[side][name])

    by_number = {name: (spread(0, name), spread(1, name)) for name in numbers}
    by_label = {}
    for name in labels:
        each = [
            dict(zip(t.column(name).levels, own[name], strict=True))
            for t, own in zip((old, new), found, strict=True)
        ]
        levels = tuple(
            level for level in each[0] | each[1] if each[0].get(level) or each[1].get(level)
        )
        counts = np.array([[own.get(level, 0) for level in levels] for own in each], np.float64)
        by_label[name] = levels, counts
    return Spreads(edges, by_number, by_label)


def _some_values(table: Table, names: Sequence[str]) -> dict[str, Floats]:
    if not names:
        return {}
    rng = np.random.default_rng(DEFAULT_SEED)
    rows = np.arange(table.n) if table.n <= _MOST_EDGES else rng.choice(table.n, _MOST_EDGES, False)
    frame = table.cases(np.sort(rows), names)
    values = (
        np.asarray(to_array(frame.to_series(at).alias("")), np.float64) for at in range(len(names))
    )
    return {name: np.sort(own[~np.isnan(own)]) for name, own in zip(names, values, strict=True)}
