"""Whether a rule beats chance and its simpler sub-rules, after allowing for the whole search.

Each item of a rule must go with the other side, among the baskets that hold the rest of its own
side. That is a 2 × 2 table for each item, and each table must pass Fisher's one-sided test twice:
as it is, and within baskets of like size. The rule's p-value is the largest of all these.

If baskets of every size are filled at random from items of any popularity, then what else a
basket holds is independent of one item, given how many other items there are. So the baskets of
s items with the item are set against those of s - 1 without it. Where sizes hardly vary that
leaves nothing to compare, and s against s serves, which errs on the safe side. The better of the
two is taken, at the price of doubling its p-value.
"""

from functools import reduce
from math import comb, log
from typing import NamedTuple

import numpy as np

from statwright.numerics.arrays import Flags, Floats, Ints, ranges
from statwright.numerics.distributions import special

# An adjusted p-value whose quick bound is already under this is not worked out exactly.
_DECISIVE = 1e-4


class Fourfolds(NamedTuple):
    """2 × 2 tables, a row for each test and a column for each stratum.

    Of ``n`` baskets, ``item`` hold the item, ``side`` the other side, and ``both`` both.
    """

    n: Ints
    item: Ints
    side: Ints
    both: Ints

    def take(self, tests: Ints | int) -> "Fourfolds":
        return Fourfolds(*(counts[tests] for counts in self))

    def pooled(self) -> "Fourfolds":
        return Fourfolds(*(counts.sum(axis=1, keepdims=True) for counts in self))

    def excess(self) -> tuple[Floats, Floats]:
        """How far ``both`` lies above its expectation, and its variance: Mantel and Haenszel's."""
        n = np.maximum(self.n, 1.0)
        expected = self.item * (self.side / n)
        variance = expected * (1 - self.item / n) * (n - self.side) / np.maximum(n - 1, 1)
        return np.maximum((self.both - expected).sum(axis=1), 0), variance.sum(axis=1) + 1e-12

    def z_squared(self) -> Floats:
        excess, variance = self.excess()
        return excess**2 / variance


def log_search_size(n_items: int, length: int) -> float:
    """Bonferroni's factor for a rule of this length, after Webb's layered critical values.

    It counts every way to make two sides from the items, frequent or not; a rule and its reverse
    are one test. Pairs get half of the error rate, triples a quarter, and so on.
    """
    halves = 2 ** (length - 1)
    return log(comb(n_items, length) * (halves - 1) * halves)


def exact_tail(table: Fourfolds) -> float:
    """The chance of as many in ``both``, over one test's strata, given all their margins.

    In R: ``mantelhaen.test(x, exact = TRUE, alternative = "greater")``.
    """
    most, expected = np.minimum(table.item, table.side), table.item * table.side // (table.n + 1e-9)
    # By Hoeffding's inequality, counts any farther from the expected have no chance worth keeping.
    reach = np.sqrt(70.0 * most) + 2
    lowest = np.maximum(
        table.item + table.side - table.n, (expected - reach).astype(np.intp).clip(0)
    )
    lengths = np.minimum(most, (expected + reach).astype(np.intp)) - lowest + 1
    n, item, side = (np.repeat(margin, lengths) for margin in table[:3])
    both = ranges(lowest, lengths)
    above = special("gammaln", np.array([item, n - item, side, n - side]) + 1.0)
    below = special(
        "gammaln", np.array([n, both, item - both, side - both, n - item - side + both]) + 1.0
    )
    chances = np.exp(above.sum(axis=0) - below.sum(axis=0))
    kept = np.flatnonzero(chances > 1e-60)
    firsts = kept.searchsorted(np.cumsum(lengths) - lengths)
    law = reduce(np.convolve, np.split(chances[kept], firsts[1:]))
    return float(law[max(table.both.sum() - both[kept[firsts]].sum(), 0) :].sum())


def hopeless(z_squared: Floats, log_factor: float) -> Flags:
    """Far short of significant. Calling a test so wrongly can lose a rule, but not admit one."""
    return z_squared < 4 / 3 * log_factor


def _adjusted(tables: Fourfolds, log_factor: float) -> Floats:
    """An upper bound on each adjusted p-value, which is exact where that could matter.

    A sum of hypergeometric counts is a sum of independent trials, so Bennett's inequality holds.
    """
    excess, variance = tables.excess()
    log_bound = excess - (variance + excess) * np.log1p(excess / variance)
    p = np.exp(np.minimum(log_bound + log_factor, 0))
    for test in np.flatnonzero((p > _DECISIVE) & ~hopeless(excess**2 / variance, log_factor)):
        p[test] = np.exp(
            min(log(exact_tail(tables.take(int(test))) + 1e-55) + log_factor, log(p[test]))
        )
    return p


def _stepped(tables: Fourfolds, sizes: Ints) -> Fourfolds:
    """Each size's baskets with the item, beside those without it that are one item smaller."""
    follows = np.diff(sizes, prepend=-2) == 1
    lacking = np.roll(tables.n - tables.item, 1, axis=1) * follows
    hits = np.roll(tables.side - tables.both, 1, axis=1) * follows
    return Fourfolds(tables.item + lacking, tables.item, tables.both + hits, tables.both)


def adjusted_within(tables: Fourfolds, sizes: Ints | None, log_factor: float) -> Floats:
    """The bound for tables that have a stratum for each of these sizes of baskets, or just one."""
    if sizes is None or len(sizes) == 1:
        return _adjusted(tables, log_factor)
    stepped = _stepped(tables, sizes)
    better = (stepped.z_squared() > tables.z_squared())[:, None]
    chosen = Fourfolds(*(np.where(better, *pair) for pair in zip(stepped, tables, strict=True)))
    p = _adjusted(chosen, log_factor + log(2))
    hopeful = np.flatnonzero(p < 1)
    p[hopeful] = np.maximum(p[hopeful], _adjusted(tables.take(hopeful).pooled(), log_factor))
    return p
