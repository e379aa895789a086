"""The strongest relationships between columns of any two types, on one scale from 0 to 1."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import combinations, islice
from typing import Literal

from statwright.numerics.arrays import Floats
from statwright.numerics.association import (
    Explained,
    RankCorrelationOf,
    RanksExplainedBy,
    likelihood_ratio,
    rough_tail,
)
from statwright.numerics.comoments import CoMomentsOf
from statwright.numerics.contingency import CountsOf, chi_square, cramers_v, occupied
from statwright.numerics.tally import Tally
from statwright.table.table import Table

Measure = Literal["spearman", "rank_epsilon", "cramers_v"]
WEAKEST, MOST_LISTED, MOST_CHARTED = 0.1, 15, 8
MOST_COLUMNS = 1000
_NEAR_COPY = 0.98
_ERROR_RATE, _FEWEST_UNUSUAL, _MOST_CELLS = 0.05, 5, 1_000_000


@dataclass(frozen=True)
class Relationship:
    """``estimate`` has a sign only for Spearman's. ``chance`` is a rough, unadjusted p-value."""

    x: str
    y: str
    measure: Measure
    estimate: float
    n: int
    chance: float

    @property
    def strength(self) -> float:
        return abs(self.estimate)

    @property
    def is_near_copy(self) -> bool:
        """So strong that one column was probably worked out from the other."""
        return self.strength >= _NEAR_COPY


@dataclass(frozen=True)
class Search:
    """The strongest pairs, the varied few of them that get a chart, and how many were tried."""

    strongest: list[Relationship]
    charted: list[Relationship]
    n_pairs: int
    n_unsearched: int


def search(table: Table) -> Search:
    """Screen every pair with each column ranked once, then rank the leaders within their rows."""
    fit = [
        n for n in table.names("number", "date", "ordinal", "category") if _varies(table.tally(n))
    ]
    usable = fit[:MOST_COLUMNS]
    ordered = tuple(name for name in usable if table.column(name).type != "category")
    ranks = table.ranked(*ordered, within=())
    screened = [
        *_ordered_pairs(ranks, ordered),
        *_mixed_pairs(table, ranks, usable),
        *_label_pairs(table, usable),
    ]
    del ranks
    place = {name: at for at, name in enumerate(usable)}

    def standing_out(found: Sequence[Relationship]) -> list[Relationship]:
        kept = [
            r for r in found if r.strength >= WEAKEST and r.chance * len(screened) < _ERROR_RATE
        ]
        return sorted(kept, key=lambda r: (-round(r.strength, 9), place[r.x], place[r.y]))

    leaders = standing_out(screened)
    is_broad = cache(partial(_is_broad, table))
    varied = _varied(table, leaders, is_broad)
    wanted = list(dict.fromkeys([*islice(filter(is_broad, leaders), MOST_LISTED), *varied]))
    exact = standing_out(table.each(lambda r: _exact(table, r), wanted, "Measuring relationships"))
    pairs = {(r.x, r.y) for r in varied}
    charted = [r for r in exact if (r.x, r.y) in pairs]
    return Search(exact, charted, len(screened), len(fit) - len(usable))


def _varies(tally: Tally, lost: int = 0) -> bool:
    """With fewer unusual values than this, one coincidence makes a perfect correlation."""
    return tally.n - lost - tally.counts.max(initial=0) >= _FEWEST_UNUSUAL


def _is_broad(table: Table, pair: Relationship) -> bool:
    """Whether both columns still vary in the rows that have both."""
    names = pair.x, pair.y
    if all(_varies(tally, tally.n - pair.n) for tally in map(table.tally, names)):
        return True
    return all(map(_varies, map(table.ranked(*names).tally, names)))


def _ordered_pairs(ranks: Table, names: tuple[str, ...]) -> Iterator[Relationship]:
    if len(names) < 2:
        return
    sums = ranks.fold(CoMomentsOf(names))
    sizes, rhos = sums.n.tolist(), sums.correlation.tolist()
    for i, j in combinations(range(len(names)), 2):
        yield _ordered(names[i], names[j], rhos[i][j], int(sizes[i][j]))


def _ordered(x: str, y: str, rho: float, n: int) -> Relationship:
    return Relationship(x, y, "spearman", rho, n, rough_tail((n - 1) * rho**2, 1))


def _mixed_pairs(table: Table, ranks: Table, names: Sequence[str]) -> Iterator[Relationship]:
    numbers = tuple(name for name in names if not table.column(name).is_labelled)
    categories = [column for name in names if (column := table.column(name)).type == "category"]
    sizes = {column.name: len(column.levels) for column in categories}
    # A few folds, so that threads can share the work.
    folds = [RanksExplainedBy(numbers[i::4], sizes) for i in range(4) if sizes and numbers[i::4]]
    for found in ranks.fold_each(folds, "Comparing groups"):
        for (group, number), explained in found.items():
            yield _mixed(group, number, explained)


def _mixed(group: str, number: str, found: Explained) -> Relationship:
    chance = rough_tail((found.n - 1) * found.share, max(found.k - 1, 1))
    return Relationship(group, number, "rank_epsilon", found.epsilon, found.n, chance)


def _label_pairs(table: Table, names: Sequence[str]) -> Iterator[Relationship]:
    """Two ordinals are an ordered pair, and a table with more cells than rows says nothing."""
    columns = [column for name in names if (column := table.column(name)).is_labelled]
    most = min(max(table.n, 100), _MOST_CELLS)
    folds = [
        CountsOf((a.name, b.name), (len(a.levels), len(b.levels)))
        for a, b in combinations(columns, 2)
        if "category" in (a.type, b.type) and len(a.levels) * len(b.levels) <= most
    ]
    for fold, counts in zip(folds, table.fold_each(folds, "Crossing labels"), strict=True):
        yield _crossed(fold.columns[0], fold.columns[1], counts)


def _crossed(x: str, y: str, counts: Floats) -> Relationship:
    v, chance = cramers_v(counts, corrected=True), 1.0
    if v >= WEAKEST:
        rows, columns = occupied(counts).shape
        statistic = min(chi_square(counts), likelihood_ratio(counts))
        chance = rough_tail(statistic, (rows - 1) * (columns - 1))
    return Relationship(x, y, "cramers_v", v, int(counts.sum()), chance)


def _exact(table: Table, rough: Relationship) -> Relationship:
    """The screening figure is already exact unless one column's gaps removed ranks of the other."""
    x, y = rough.x, rough.y
    if rough.measure == "cramers_v" or table.tally(x).n == table.tally(y).n == rough.n:
        return rough
    if rough.measure == "spearman":
        return _ordered(x, y, *table.ranked(x, y).fold(RankCorrelationOf((x, y))))
    fold = RanksExplainedBy((y,), {x: len(table.column(x).levels)})
    return _mixed(x, y, table.ranked(y, within=[x]).fold(fold)[x, y])


def _varied(
    table: Table, strongest_first: Sequence[Relationship], is_broad: Callable[[Relationship], bool]
) -> list[Relationship]:
    """The pairs worth a chart: none that stronger ones already link, and few near-copies."""
    linked: dict[str, set[str]] = {}
    kept, copies = list[Relationship](), list[Relationship]()
    for pair in strongest_first:
        a, b = (linked.setdefault(name, {name}) for name in (pair.x, pair.y))
        if (
            a is b
            or _is_scattered(table, pair.x)
            or _is_scattered(table, pair.y)
            or not is_broad(pair)
        ):
            continue
        (copies if pair.is_near_copy else kept).append(pair)
        linked |= dict.fromkeys(a | b, a | b)
        if len(kept) == MOST_CHARTED:
            break
    return [*copies[: max(2, MOST_CHARTED - len(kept))], *kept][:MOST_CHARTED]


def _is_scattered(table: Table, name: str) -> bool:
    """Whether even a label's commonest level has too small a share for a chart to stand for it."""
    tally = table.tally(name)
    return table.column(name).is_labelled and tally.counts.max() < 0.005 * tally.n
