"""Correlations of pairs of columns, each pair in the rows that have both."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from operator import ior
from typing import Literal, get_args

import numpy as np

from statwright.core.progress import track
from statwright.engine.series import to_array
from statwright.numerics import correlation
from statwright.numerics.arrays import DEFAULT_SEED
from statwright.numerics.comoments import CoMomentsOf
from statwright.numerics.correlation import Correlation
from statwright.numerics.fold import Fused
from statwright.numerics.joint import FewPointsOf, Points, PointsOf
from statwright.table.table import Table

Method = Literal["pearson", "spearman", "kendall", "covariance"]
METHODS: tuple[Method, ...] = get_args(Method)
Pair = tuple[str, str]
_BYTES_A_POINT, _MOST_SAMPLED = 64, 500_000


def correlations(
    table: Table, pairs: Sequence[Pair], method: Method, level: float, seed: int = DEFAULT_SEED
) -> list[Correlation]:
    """``seed`` draws the sample for a Kendall's tau that does not fit in memory."""
    if method == "kendall":
        return _kendall(table, pairs, level, seed)
    names = tuple(dict.fromkeys(name for pair in pairs for name in pair))
    if method == "spearman":
        return _spearman(table, names, pairs, level)
    sums = table.fold(CoMomentsOf(names))
    place = {name: at for at, name in enumerate(names)}
    n, r, sd, cov = (m.tolist() for m in (sums.n, sums.correlation, sums.sd, sums.covariance))

    def one(pair: Pair) -> Correlation:
        i, j = place[pair[0]], place[pair[1]]
        if method == "pearson":
            return correlation.pearson(r[i][j], int(n[i][j]), level)
        return correlation.covariance(cov[i][j], r[i][j], sd[i][j] * sd[j][i], int(n[i][j]), level)

    return [one(pair) for pair in track(pairs, "Correlating", len(pairs))]


def _spearman(
    table: Table, names: Sequence[str], pairs: Sequence[Pair], level: float
) -> list[Correlation]:
    """A pair is ranked within its rows, so pairs that lack the same rows are ranked together."""
    gappy = {n for n, gaps in zip(names, table.count_gaps(names), strict=False) if gaps}
    alike: dict[tuple[str, ...], list[Pair]] = {}
    for pair in pairs:
        alike.setdefault(tuple(sorted(gappy.intersection(pair))), []).append(pair)

    def within(lacking: tuple[str, ...]) -> dict[Pair, Correlation]:
        own = tuple(dict.fromkeys(name for pair in alike[lacking] for name in pair))
        groups = alike[lacking] if lacking else [own]
        found = table.ranked(*own, within=lacking).fold(Fused([*map(CoMomentsOf, groups)]))
        if lacking:
            rhos = [float(sums.correlation[0, 1]) for sums in found]
        else:
            place, matrix = {name: at for at, name in enumerate(own)}, found[0].correlation
            rhos = [float(matrix[place[x], place[y]]) for x, y in alike[lacking]]
        n = int(found[0].n[0, 1])
        few = n <= correlation.MOST_ENUMERATED
        return {
            pair: correlation.spearman(rho, n, level, table.fold(PointsOf(pair)) if few else None)
            for pair, rho in zip(alike[lacking], rhos, strict=True)
        }

    if table.pieces([]).count == 1:
        # In memory every ranking of a column shares one sort, which threads would each repeat.
        table.tallies(names)
    found = reduce(ior, table.each(within, list(alike), "Correlating"), dict[Pair, Correlation]())
    return [found[pair] for pair in pairs]


def _kendall(table: Table, pairs: Sequence[Pair], level: float, seed: int) -> list[Correlation]:
    """Counting the discordant pairs needs all distinct points at once. Else a sample serves."""
    most = table.budget.room // _BYTES_A_POINT
    if table.n_rows > most:
        table.tallies(list(dict.fromkeys(name for pair in pairs for name in pair)))

    def tau(pair: Pair) -> Correlation:
        points = None
        if table.n_rows <= most or _fewest_points(table, pair) <= most:
            points = table.fold(FewPointsOf(pair, most))
        if points is not None:
            return correlation.kendall(points, level)
        found = correlation.kendall(_sample(table, pair, min(most, _MOST_SAMPLED), seed), level)
        return replace(found, n=table.n - table.count_gaps(pair)[-1], n_sampled=found.n)

    if table.n_rows * len(pairs) <= most:
        return table.each(tau, pairs, "Correlating")
    return [tau(pair) for pair in track(pairs, "Correlating", len(pairs))]


def _fewest_points(table: Table, pair: Pair) -> int:
    x, y = table.tallies(pair)
    return max(len(x) - (table.n - y.n), len(y) - (table.n - x.n))


def _sample(table: Table, pair: Pair, size: int, seed: int) -> Points:
    """The complete pairs among about ``size`` cases, any set of which is as likely as another."""
    positions = np.unique(np.random.default_rng(seed).integers(table.n, size=size))
    x, y = (to_array(column.alias("")) for column in table.cases(positions, pair))
    both = ~(np.isnan(x) | np.isnan(y))
    return Points.of(x[both].astype(np.float64), y[both].astype(np.float64))
