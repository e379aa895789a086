"""Correlations of what is left of two columns once others are held fixed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import nan, sqrt

import numpy as np

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.spelling import option
from statwright.numerics import correlation
from statwright.numerics.arrays import Floats
from statwright.numerics.comoments import CoMoments, CoMomentsOf
from statwright.numerics.correlation import Correlation
from statwright.numerics.fold import Batch, Piecewise, Summarising
from statwright.table.table import Table

_MOST_HELD, _NOTHING_LEFT, _BLOCK_ROWS = 300, 1e-10, 8192


@frozen
class Held:
    """The columns that are held fixed, each with its number of levels, or 0 if it is a number."""

    sizes: Mapping[str, int]

    @classmethod
    def of(cls, table: Table, names: Sequence[str]) -> "Held":
        held = cls({name: len(table.column(name).levels) for name in names})
        if (width := sum(size or 1 for size in held.sizes.values())) > _MOST_HELD:
            raise StatwrightError(
                f"Cannot hold {words.listing(names)} fixed: that takes {width:,} columns, and the "
                f"most is {_MOST_HELD}. Use {option('absorb', of='regress')}."
            )
        return held

    def regressors(self, batch: Batch) -> Floats:
        """A row for each number, and for each level but the first."""
        rows = (
            batch[name] == np.arange(1, size)[:, None] if size else batch[name]
            for name, size in self.sizes.items()
        )
        return np.vstack(list(rows), dtype=np.float64)


@frozen
class _WithHeld(Summarising[CoMoments], Piecewise):
    """The co-moments of ``own`` and then of the regressors, in the rows that have them all."""

    own: tuple[str, ...]
    held: Held

    @property
    def columns(self) -> list[str]:
        return [*self.own, *self.held.sizes]

    def step(self, batch: Batch) -> CoMoments:
        first, *rest = map(self._block, batch.complete(*self.columns).sliced(_BLOCK_ROWS))
        for more in rest:
            first = first.merge(more)
        return first

    def _block(self, batch: Batch) -> CoMoments:
        rows = [*(batch[name] for name in self.own), *self.held.regressors(batch)]
        columns = {str(at): row for at, row in enumerate(rows)}
        return CoMomentsOf(tuple(columns)).step(replace(batch, columns=columns))


def partial_correlations(
    table: Table, pairs: Sequence[tuple[str, str]], held: Held, level: float, *, ranked: bool
) -> list[tuple[Correlation, float]]:
    """Each pair's partial correlation, and its plain one in the same rows."""
    names = list(dict.fromkeys(name for pair in pairs for name in pair))
    gappy = {name for name, gaps in zip(names, table.count_gaps(names), strict=False) if gaps}
    alike, found = dict[frozenset[str], list[tuple[str, str]]](), {}
    for pair in pairs:
        alike.setdefault(frozenset(gappy.intersection(pair)), []).append(pair)
    for group in alike.values():
        fold = _WithHeld(tuple(dict.fromkeys(name for pair in group for name in pair)), held)
        numbers = [name for name in fold.columns if not held.sizes.get(name)]
        sums = (table.ranked(*numbers, within=fold.columns) if ranked else table).fold(fold)
        n, plain, place = int(sums.n[0, 0]), sums.correlation, fold.own.index
        left, rank = _left_over(plain, len(fold.own))
        for x, y in group:
            i, j = place(x), place(y)
            defined = min(left[i, i], left[j, j]) > _NOTHING_LEFT and n - rank > 2
            r = min(max(left[i, j] / sqrt(left[i, i] * left[j, j]), -1), 1) if defined else nan
            tested = (
                correlation.spearman(r, n - rank, level, None)
                if ranked
                else correlation.pearson(r, n - rank, level)
            )
            found[x, y] = replace(tested, n=n), float(plain[i, j])
    return [found[pair] for pair in pairs]


def _left_over(matrix: Floats, size: int) -> tuple[Floats, int]:
    """The first columns' correlations less what the rest account for, and the rank of the rest."""
    matrix = np.nan_to_num(matrix)
    values, vectors = np.linalg.eigh(matrix[size:, size:])
    kept = values > _NOTHING_LEFT
    along = matrix[:size, size:] @ vectors[:, kept] / np.sqrt(values[kept])
    return matrix[:size, :size] - along @ along.T, int(kept.sum())
