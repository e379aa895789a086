"""Correlations of pairs of columns, each pair in the rows that have both."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import combinations
from math import isnan
from operator import ior
from typing import Self

import numpy as np

from statwright.analysis.describe.partial import Held, partial_correlations
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.core.progress import track
from statwright.core.rows import Row
from statwright.core.spelling import option
from statwright.engine.series import to_array
from statwright.methods.correlations import (
    CorrelationRequest,
    Method,
    Pair,
    structured_correlations,
)
from statwright.numerics import correlation
from statwright.numerics.arrays import DEFAULT_SEED
from statwright.numerics.comoments import CoMomentsOf
from statwright.numerics.correlation import Correlation
from statwright.numerics.fold import Fused
from statwright.numerics.joint import FewPointsOf, Points, PointsOf
from statwright.numerics.multiplicity import adjusted
from statwright.table.table import Table

__all__ = ["Method", "Pair", "PairTable", "correlations", "numeric", "pairs_among", "with_held"]
_MOST_COLUMNS, _BYTES_A_POINT, _MOST_SAMPLED = 1000, 64, 500_000


def numeric(table: Table, names: Sequence[str], purpose: str) -> Table:
    """The table with these columns as numbers. A date already is one: days since 1970."""
    others = [name for name in names if table.column(name).type != "date"]
    return table.as_numbers(*others, purpose=purpose)


def with_held(table: Table, holding: Sequence[str], method: Method) -> Table:
    """The table with the text and identifiers among these columns as categories."""
    if holding and method not in ("pearson", "spearman"):
        raise StatwrightError(
            f"{option('holding')} gives a partial Pearson or Spearman correlation, so leave out "
            f"{option('method', method)}."
        )
    return table.as_labels(*(n for n in holding if table.column(n).type not in ("number", "date")))


def pairs_among(
    table: Table, named: Sequence[str], holding: Sequence[str] = (), passed: Sequence[str] = ()
) -> list[Pair]:
    """Each two of the named columns; one against every number column; or each two of those.

    Those that are ``passed`` over count only if they are named, or if there is no pair without.
    """
    numbers = [name for name in table.names("number") if name not in holding]
    if len({*named, *numbers} - {*passed}.difference(named)) > 1:
        numbers = [name for name in numbers if name not in passed]
    for name in (name for name in holding if name in named):
        raise StatwrightError(f"{name} cannot be both correlated and in {option('holding')}.")
    if len(set(named)) < len(named):
        raise StatwrightError("A column is named twice. Name different columns to correlate.")
    if len(named or numbers) > _MOST_COLUMNS:
        raise StatwrightError(f"At most {_MOST_COLUMNS:,} columns can be correlated. Name fewer.")
    if len(named) == 1:
        pairs = [(named[0], other) for other in numbers if other != named[0]]
    else:
        pairs = list(combinations(named or numbers, 2))
    if not pairs:
        found = f"only {numbers[0]}" if numbers else "none"
        raise StatwrightError(
            f"A correlation needs two number columns, and {table.name} has {found}."
        )
    return pairs


@frozen
class PairTable:
    """A record for each pair, in a table of ``n`` cases."""

    method: Method
    level: float
    n: int
    records: list[Row]
    holding: tuple[str, ...] = ()
    censored: tuple[str, ...] = ()
    n_clusters: int = 0
    advice: tuple[Finding, ...] = ()

    @classmethod
    def of(
        cls,
        table: Table,
        pairs: list[Pair],
        method: Method,
        level: float,
        seed: int,
        holding: Sequence[str] = (),
        censored: Sequence[str] = (),
    ) -> Self:
        """With columns held fixed, a record also has the plain correlation of its rows.

        The table's structure is allowed for, and ``censored`` columns get no test.
        """
        plain: Sequence[float] = ()
        if holding:
            held, ranked = Held.of(table, holding), method == "spearman"
            both = partial_correlations(table, pairs, held, level, ranked=ranked)
            found, plain = [one for one, _ in both], [r for _, r in both]
        else:
            found = correlations(table, pairs, method, level, seed)
        levels, structured = found, []
        if not table.structure.is_plain:
            as_plain = partial(correlations, method=method, level=level, seed=seed)
            advises = len(pairs) == 1 and method == "pearson"
            request = CorrelationRequest(method, level, as_plain, holding, advises)
            structured = structured_correlations(table, pairs, levels, request)
            found = [one.figures for one in structured]
        found = [
            Correlation(one.n, one.estimate) if {*pair} & {*censored} else one
            for pair, one in zip(pairs, found, strict=True)
        ]
        holm = adjusted([one.p_value for one in found], "holm").tolist()
        records = [
            {"x": x, "y": y, **vars(one), "p_adjusted": p, "n_dropped": table.n - one.n}
            for (x, y), one, p in zip(pairs, found, holm, strict=True)
        ]
        for record in records if all(one.n_sampled is None for one in found) else ():
            del record["n_sampled"]
        for record, r in zip(records, plain, strict=False):
            record["estimate_plain"] = r
        for record, own, one in zip(records, structured, levels, strict=False):
            record["n_dropped"] = table.n - one.n
            if table.structure.time:
                held_fixed = words.listing(own.held, most=10)
                record |= {
                    "related": own.related,
                    "held_fixed": held_fixed,
                    "estimate_levels": one.estimate,
                }
        n_clusters = max((one.n_clusters for one in structured), default=0)
        advice = tuple(finding for one in structured for finding in one.advice)
        named = tuple(holding), tuple(censored)
        return cls(method, level, table.n, [*records], *named, n_clusters, advice)

    @lazy
    def ranked(self) -> list[Row]:
        """The defined pairs, strongest first. A pair with few rows can look strong by chance."""

        def strength(record: Row) -> float:
            if self.method == "covariance":
                t, df = record["statistic"], record["df"]
                return 0.0 if isnan(t) else round(1 - df / (t * t + df), 12)
            size = abs(record["estimate"])
            return round(size if record["n"] >= 10 else size - 1, 12)

        defined = (record for record in self.records if not isnan(record["estimate"]))
        return sorted(defined, key=strength, reverse=True)

    @property
    def clear(self) -> list[Row]:
        """Those of them that stand clear of chance, allowing for the number of pairs."""
        return [record for record in self.ranked if record["p_adjusted"] < 1 - self.level]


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
