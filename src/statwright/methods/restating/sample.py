"""The few rows in which to look for how a table is built."""

from collections.abc import Sequence

import numpy as np

from statwright.methods.structure.glimpse import Glimpse
from statwright.numerics.arrays import DEFAULT_SEED, Floats
from statwright.numerics.slopes import midranks
from statwright.table.table import Table

_MOST_ROWS, _FEWEST_ROWS = 2000, 10


def sample_of(table: Table, seen: Glimpse) -> Glimpse:
    """From the rows that the search for a structure has ``seen``, if there was one."""
    if table.n < _FEWEST_ROWS:
        return Glimpse({}, {}, table.n)
    seen = seen if seen.columns else Glimpse.of(table)
    if seen.n <= _MOST_ROWS:
        return seen
    rows = np.sort(np.random.default_rng(DEFAULT_SEED).choice(seen.n, _MOST_ROWS, replace=False))
    return Glimpse(seen.columns, {name: own[rows] for name, own in seen.series.items()}, table.n)


def measurements(sample: Glimpse, fewest_values: int = 3) -> dict[str, Floats]:
    """The numbers that vary, and whose squares cannot overflow."""
    return {
        name: sample.cells(name)
        for name, column in sample.columns.items()
        if column.type == "number" and (own := sample.grouping(name)).count >= fewest_values
        if 1e-50 < abs(own.values[[0, -1]]).max() < 1e50
    }


def rank_correlations(columns: Sequence[Floats]) -> Floats:
    """Of each two in the rows that have both, with each ranked once. What is undefined is 0."""
    known = ~np.isnan(np.array(columns))
    ranks = np.zeros(known.shape)
    for row, present, values in zip(ranks, known, columns, strict=True):
        row[present] = midranks(values[present])
    flags = known.astype(np.float64)
    n, sums = np.maximum(flags @ flags.T, 1), ranks @ flags.T
    spread = np.maximum(ranks**2 @ flags.T - sums**2 / n, 0)
    scale = np.sqrt(spread * spread.T)
    return (ranks @ ranks.T - sums * sums.T / n) / np.where(scale > 1e-3, scale, np.inf)
