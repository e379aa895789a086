"""How closely two columns of any types go together, on one scale from 0 to 1."""

from dataclasses import replace
from typing import Literal

import numpy as np

from statwright.core import cells
from statwright.core.frozen import frozen
from statwright.engine.series import from_codes, to_array
from statwright.numerics.arrays import Floats, is_known
from statwright.numerics.association import (
    Explained,
    RankCorrelationOf,
    RanksExplainedBy,
    likelihood_ratio,
    rough_tail,
)
from statwright.numerics.contingency import CountsOf, chi_square, cramers_v, occupied
from statwright.numerics.distributions import ChiSquare
from statwright.numerics.tally import Tally
from statwright.table.column import Column
from statwright.table.table import Table

Measure = Literal["spearman", "rank_epsilon", "cramers_v", "changes", "log_rank", "cox"]
_SYMBOLS: dict[Measure, str] = {"spearman": "ρ", "rank_epsilon": "ε", "cramers_v": "V"}
FEWEST_UNUSUAL, _FEW_CUTS = 5, 24
_NEAR_COPY, _MOST_CELLS, _SOLID_CELL = 0.98, 1_000_000, 20


@frozen
class Relationship:
    """``estimate`` has a sign only for ordered columns. ``statistic`` is a chi-square on ``df``.

    Under a structure, the ``n`` rows tell as much as ``n_effective`` independent ones would.
    """

    x: str
    y: str
    measure: Measure
    estimate: float
    n: int
    statistic: float
    df: int
    n_effective: float | None = None

    @classmethod
    def ordered(cls, x: str, y: str, rho: float, n: int) -> "Relationship":
        return cls(x, y, "spearman", rho, n, (n - 1) * rho**2, 1)

    @classmethod
    def mixed(cls, group: str, number: str, found: Explained) -> "Relationship":
        statistic, df = (found.n - 1) * found.share, max(found.k - 1, 1)
        return cls(group, number, "rank_epsilon", found.epsilon, found.n, statistic, df)

    @classmethod
    def crossed(cls, x: str, y: str, counts: Floats, weakest: float = 0.0) -> "Relationship":
        """A pair under the ``weakest`` is not tested."""
        v, statistic, df = cramers_v(counts, corrected=True), 0.0, 1
        if v >= weakest:
            rows, columns = occupied(counts).shape
            statistic = min(chi_square(counts), likelihood_ratio(counts))
            df = (rows - 1) * (columns - 1)
        return cls(x, y, "cramers_v", v, int(counts.sum()), statistic, df)

    @property
    def strength(self) -> float:
        return abs(self.estimate)

    @property
    def cell(self) -> cells.Joined:
        """The estimate with its symbol, such as ρ = 0.87."""
        return cells.joined(
            _SYMBOLS.get(self.measure, "r") + " = {}", cells.correlation(self.estimate)
        )

    @property
    def chance(self) -> float:
        """A rough p-value for screening, which needs no SciPy."""
        return rough_tail(self.statistic, self.df)

    @property
    def p_value(self) -> float:
        return ChiSquare(self.df).sf(self.statistic)

    @property
    def is_near_copy(self) -> bool:
        """So strong that one column was probably worked out from the other."""
        return self.strength >= _NEAR_COPY


def varies(tally: Tally, lost: int = 0) -> bool:
    """With fewer unusual values than this, one coincidence makes a perfect correlation."""
    return tally.n - lost - tally.commonest.count >= FEWEST_UNUSUAL


def can_cross(table: Table, x: str, y: str) -> bool:
    """A table with more cells than rows says nothing."""
    size = len(table.column(x).levels) * len(table.column(y).levels)
    return size <= min(max(table.n, 100), _MOST_CELLS)


def counts_of(table: Table, x: str, y: str) -> CountsOf:
    return CountsOf((x, y), (len(table.column(x).levels), len(table.column(y).levels)))


def relate(table: Table, x: str, y: str) -> Relationship:
    """From the rows that have both. A category comes first in a pair with an ordered column."""
    x, y = sorted((x, y), key=lambda name: table.column(name).type != "category")
    if table.column(x).type != "category":
        return Relationship.ordered(x, y, *table.ranked(x, y).fold(RankCorrelationOf((x, y))))
    if table.column(y).type == "category":
        return Relationship.crossed(x, y, table.fold(counts_of(table, x, y)))
    fold = RanksExplainedBy((y,), {x: len(table.column(x).levels)})
    return Relationship.mixed(x, y, table.ranked(y, within=[x]).fold(fold)[x, y])


def guarded(table: Table, pair: Relationship) -> Relationship:
    """The pair with a test that a few coincidences cannot pass.

    Ranks that are mostly one value are far from normal. Against rare values of the other column,
    they must also stand out as a table of counts: below, at and above the commonest value.
    """
    tallies = {name: table.tally(name) for name in (pair.x, pair.y)}
    ordered = [name for name in tallies if table.column(name).type != "category"]
    unusual = {name: 1 - t.commonest.count / t.n for name, t in tallies.items()}
    if pair.measure == "cramers_v" or any(unusual[name] > 0.4 for name in ordered):
        return pair
    shares = (
        unusual[n] if n in ordered else t.loaded().counts.min() / t.n for n, t in tallies.items()
    )
    if pair.n * np.prod(list(shares)) >= _SOLID_CELL:
        return pair
    for name in ordered:
        mode = tallies[name].commonest.value
        table = binned(table, name, np.array([np.nextafter(mode, -np.inf), mode]))
    coarse = Relationship.crossed(pair.x, pair.y, table.fold(counts_of(table, pair.x, pair.y)))
    if coarse.chance <= pair.chance:
        return pair
    return replace(pair, statistic=coarse.statistic, df=coarse.df)


def binned(table: Table, name: str, cuts: Floats, into: str | None = None) -> Table:
    """The table with an ordered column as a category of bins, each closed above by a cut."""
    levels = tuple(map(str, range(len(cuts) + 1)))

    def codes(values: Floats) -> np.ndarray:
        if len(cuts) > _FEW_CUTS:
            return np.where(is_known(values), np.searchsorted(cuts, values), -1)
        # A few comparisons are quicker than a search, whose branches cannot be foreseen.
        found = is_known(values).astype(np.int8) - 1
        for cut in cuts:
            found += values > cut
        return found

    column = Column(into or name, "category", levels)
    return table.derive(column, name, lambda v: from_codes(codes(to_array(v)), levels))  # type: ignore[arg-type]


def even_cuts(tally: Tally, bins: int) -> Floats:
    """Cuts that give bins of nearly equal counts, and fewer where values are tied."""
    cuts = np.unique(tally.nth(np.arange(1, bins) * tally.n / bins))
    cuts = cuts[cuts < tally.high]
    return cuts if len(cuts) else tally.value_at([-2] if len(tally) > 1 else [])
