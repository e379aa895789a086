"""Fisher's exact test: the chance, given the margins, of a table no likelier than this one."""

from math import exp, inf, nan, sqrt

import numpy as np

from statwright.analysis.inference.figures import Asked, Bounded, NullDistribution, Statistic
from statwright.core import progress
from statwright.core.frozen import frozen
from statwright.numerics.arrays import Flags, Floats, Ints, ranges
from statwright.numerics.distributions import Alternative, special
from statwright.numerics.roots import solve

MOST_CASES, MOST_CELLS = 999_999_999, 5000
_MOST_HELD, _MOST_WORK = 24_000_000, 100_000_000
_TIE = 1e-7


def _log_weights(table: Floats, centre: float) -> tuple[Floats, Floats]:
    """The first cell's counts near ``centre``, and their log chances but for a constant."""
    (a, b), (c, d) = table.tolist()
    reach = int(40 * sqrt(min(a + b, c + d, a + c, b + d)) + 400)
    first, last = max(a - min(a, d), int(centre) - reach), min(a + min(b, c), int(centre) + reach)
    counts = np.arange(first, last + 1.0)
    shift = counts[:-1] - a
    steps = np.log((b - shift) * (c - shift) / ((a + shift + 1) * (d + shift + 1)))
    return counts, np.concatenate([[0.0], np.cumsum(steps)])


def _chances(log_weights: Floats) -> Floats:
    weights = np.exp(log_weights - log_weights.max())
    return weights / weights.sum()


def two_by_two(table: Floats, tail: Alternative) -> Statistic:
    """In R: ``fisher.test``."""
    seen = float(table[0, 0])
    counts, logs = _log_weights(table, table[0].sum() * table[:, 0].sum() / table.sum())
    own = logs[counts == seen].max(initial=-inf)
    sides = {"less": counts <= seen, "greater": counts >= seen, "two-sided": logs <= own + _TIE}
    null = NullDistribution(counts, _chances(logs), sides[tail])
    return Statistic("", seen, null.p_value, null, tail)


def conditional_odds_ratio(table: Floats, asked: Asked) -> Bounded:
    """The odds ratio under which this first cell is the expected one, and its exact interval."""
    seen = float(table[0, 0])
    counts, logs = _log_weights(table, seen)
    gaps, (below, above) = counts - seen, asked.tails

    def where(weights: Floats | Flags, target: float) -> float:
        return exp(
            solve(lambda x: float(np.sum(_chances(logs + x * gaps) * weights)) - target, 0.0, 1.0)
        )

    least, most = gaps[0] == 0, gaps[-1] == 0
    value = 0.0 if least else inf if most else where(gaps, 0.0)
    low = 0.0 if least or not below else where(gaps >= 0, below)
    high = inf if most or not above else where(gaps > 0, 1 - above)
    return Bounded(value, low, high)


def any_table(table: Floats, seed: int) -> Statistic:
    """Exact if the tables can be listed in a second or two, and otherwise from seeded draws."""
    # Only the margins matter, so sorting them makes the draws the same for any order of levels.
    margins = (np.sort(table.sum(axis=axis)).astype(np.intp) for axis in (0, 1))
    rows, columns = sorted(margins, key=lambda margin: (len(margin), margin.tolist()))
    own = float(_log_factorial(table).sum())
    edge = own - _TIE - 1e-14 * own
    if (p_value := _enumerated(rows, columns, edge)) is not None:
        return Statistic("", nan, NullDistribution.rounded(p_value))
    draws = 100_000 if table.size <= 200 else 10_000 if table.size <= 2000 else 2000
    rarer = np.count_nonzero(_drawn(rows, columns, draws, seed) >= edge)
    return Statistic("", nan, (rarer + 1) / (draws + 1), draws=draws)


def _log_factorial(counts: Floats | Ints) -> Floats:
    return special("gammaln", np.add(counts, 1.0, dtype=np.float64))


def _log_constant(rows: Floats | Ints, columns: Floats | Ints) -> float:
    margins = _log_factorial(rows).sum() + _log_factorial(columns).sum()
    return float(margins - special("gammaln", rows.sum() + 1.0))


def chance_of(table: Floats) -> float:
    """Of this very table, given its margins."""
    return exp(_log_constant(table.sum(axis=1), table.sum(axis=0)) - _log_factorial(table).sum())


@frozen(eq=False)
class _Partial:
    """Tables filled up to some cell: what each row has ``left``, and how many tables are alike.

    A table's rarity is the sum of the log factorials of its cells, since its chance is a
    constant over their product.
    """

    left: Ints
    rarity: Floats
    log_ways: Floats

    @classmethod
    def empty(cls, left: Ints) -> "_Partial":
        return cls(left, np.zeros(len(left)), np.zeros(len(left)))

    def __len__(self) -> int:
        return len(self.left)

    def take(self, chosen: Ints) -> "_Partial":
        return _Partial(self.left[chosen], self.rarity[chosen], self.log_ways[chosen])

    def merged(self) -> "_Partial":
        """Tables with the same rarity and the same remainders, in any order, go on alike."""
        left = np.sort(self.left, axis=1)
        keys = np.vstack([np.rint(self.rarity * 1e9), left.T])
        order = np.lexsort(keys)
        starts = np.flatnonzero(np.diff(keys[:, order], prepend=-1).any(axis=0))
        ways = np.logaddexp.reduceat(self.log_ways[order], starts)
        return _Partial(left[order[starts]], self.rarity[order[starts]], ways)

    def filled(self, total: int) -> "tuple[_Partial, Ints] | None":
        """Every way to share out the next column, and the table it grew from; None if too many."""
        tables, unplaced, origin = self, np.full(len(self), total), np.arange(len(self))
        for row in range(self.left.shape[1]):
            low = np.maximum(0, unplaced - tables.left[:, row + 1 :].sum(axis=1))
            choices = np.minimum(unplaced, tables.left[:, row]) - low + 1
            if choices.sum() * (self.left.shape[1] + 4) > _MOST_HELD:
                return None
            parent = np.repeat(np.arange(len(choices)), choices)
            cell = ranges(low, choices)
            tables, unplaced, origin = tables.take(parent), unplaced[parent] - cell, origin[parent]
            tables.left[:, row] -= cell
            tables.rarity[:] += _log_factorial(cell)
        return tables, origin


def _enumerated(rows: Ints, columns: Ints, edge: float) -> float | None:
    """Fill in one column at a time, settling each partial table as soon as its end is certain."""
    constant, tables = _log_constant(rows, columns), _Partial.empty(rows[None])
    p_value, work = 0.0, 0
    for done, total in enumerate(columns[:-2].tolist(), 1):
        grown = tables.filled(total)
        if grown is None or (work := work + len(grown[0]) * (len(rows) + 2) ** 2) > _MOST_WORK:
            return None
        # All the ways to finish, taken together, are as likely as one table of this rarity.
        tables, rest = grown[0], columns[done:]
        spread = _log_factorial(rest).sum() - special("gammaln", rest.sum() + 1.0)
        together = tables.rarity + _log_factorial(tables.left).sum(axis=1) + spread
        rare = together >= edge
        p_value += float(np.sum(np.exp(tables.log_ways[rare] + constant - together[rare])))
        if rare.all():
            return p_value
        tables = tables.take(np.flatnonzero(~rare)).merged()
    rest_of_it = _finished(tables, int(columns[-2]), edge, constant)
    return None if rest_of_it is None else p_value + rest_of_it


def _finished(tables: _Partial, total: int, edge: float, constant: float) -> float | None:
    """The last two columns are listed once for all the tables that have the same remainders."""
    starts = np.flatnonzero(np.diff(tables.left, axis=0, prepend=-1).any(axis=1))
    if (grown := _Partial.empty(tables.left[starts]).filled(total)) is None:
        return None
    endings, origin = grown
    rarities = endings.rarity + _log_factorial(endings.left).sum(axis=1)
    each = np.split(rarities, np.flatnonzero(np.diff(origin)) + 1)
    p_value = 0.0
    for alike, ends in zip(np.split(np.arange(len(tables)), starts[1:]), each, strict=True):
        rarest_first = np.sort(-ends)
        so_far = np.logaddexp.accumulate(np.append(-inf, rarest_first))
        rare = so_far[np.searchsorted(rarest_first, tables.rarity[alike] - edge, side="right")]
        logs = constant + tables.log_ways[alike] - tables.rarity[alike] + rare
        p_value += float(np.exp(logs).sum())
    return p_value


def _drawn(rows: Ints, columns: Ints, draws: int, seed: int) -> Floats:
    """The rarities of random tables with these margins, drawn a cell at a time."""
    rng, left = np.random.default_rng(seed), np.repeat(rows[:, None], draws, axis=1)
    rarity = np.zeros(draws)
    for total in progress.track(columns[:-1].tolist(), "Drawing tables", len(columns) - 1):
        unplaced, below = np.full(draws, total), left.sum(axis=0)
        for row in left:
            below -= row
            cell = rng.hypergeometric(row, below, unplaced)
            row -= cell
            unplaced -= cell
            rarity += _log_factorial(cell)
    return rarity + _log_factorial(left).sum(axis=0)
