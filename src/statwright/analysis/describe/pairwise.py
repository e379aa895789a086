"""Correlations of pairs of columns, each pair in the rows that have both."""

from collections.abc import Sequence
from typing import Literal, get_args

from statwright.core.progress import track
from statwright.numerics import correlation
from statwright.numerics.comoments import CoMomentsOf
from statwright.numerics.correlation import Correlation
from statwright.numerics.joint import PointsOf
from statwright.table.table import Table

Method = Literal["pearson", "spearman", "kendall", "covariance"]
METHODS: tuple[Method, ...] = get_args(Method)
Pair = tuple[str, str]


def correlations(
    table: Table, pairs: Sequence[Pair], method: Method, level: float
) -> list[Correlation]:
    if method == "kendall":

        def tau(pair: Pair) -> Correlation:
            return correlation.kendall(table.ranked(*pair).fold(PointsOf(pair)), level)

        return table.each(tau, pairs, "Correlating")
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
    """Columns without gaps are ranked once. A pair with gaps is ranked again within its rows."""
    tallies = table.each(table.tally, names, "Sorting")
    whole = tuple(name for name, tally in zip(names, tallies, strict=True) if tally.n == table.n)
    place = {name: at for at, name in enumerate(whole)}
    shared = table.ranked(*whole).fold(CoMomentsOf(whole)).correlation.tolist() if whole else []

    def one(pair: Pair) -> Correlation:
        if pair[0] in place and pair[1] in place:
            rho, n = shared[place[pair[0]]][place[pair[1]]], table.n
        else:
            sums = table.ranked(*pair).fold(CoMomentsOf(pair))
            rho, n = float(sums.correlation[0, 1]), int(sums.n[0, 1])
        few = n <= correlation.MOST_ENUMERATED
        return correlation.spearman(
            rho, n, level, table.ranked(*pair).fold(PointsOf(pair)) if few else None
        )

    return table.each(one, pairs, "Correlating")
