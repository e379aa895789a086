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

from dataclasses import dataclass
from functools import reduce
from itertools import combinations
from math import comb, log
from typing import NamedTuple

import numpy as np

from statwright.numerics.arrays import Flags, Floats, Ints
from statwright.numerics.baskets import WORD, Baskets, Bits, bit_sets, ranges, spans
from statwright.numerics.distributions import special
from statwright.numerics.rule_search import Lattice, Rules

_BATCH = 1 << 17
# An adjusted p-value whose quick bound is already under this is not worked out exactly.
_DECISIVE = 1e-4


@dataclass(frozen=True, eq=False)
class Unknown:
    """Missing values: it is not known of ``gaps.rows`` whether they hold the items of a group."""

    gaps: Baskets
    group_of: Ints


class Tables(NamedTuple):
    """2 × 2 tables, a row for each test and a column for each stratum.

    Of ``n`` baskets, ``item`` hold the item, ``side`` the other side, and ``both`` both.
    """

    n: Ints
    item: Ints
    side: Ints
    both: Ints

    def take(self, tests: Ints | int) -> "Tables":
        return Tables(*(counts[tests] for counts in self))

    def pooled(self) -> "Tables":
        return Tables(*(counts.sum(axis=1, keepdims=True) for counts in self))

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


def exact_tail(table: Tables) -> float:
    """The chance of as many in ``both``, over one test's strata, given all their margins.

    In R: ``mantelhaen.test(x, exact = TRUE, alternative = "greater")``.
    """
    lowest = np.maximum(table.item + table.side - table.n, 0)
    lengths = np.minimum(table.item, table.side) - lowest + 1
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


def _hopeless(z_squared: Floats, log_factor: float) -> Flags:
    """Far short of significant. Calling a test so wrongly can lose a rule, but not admit one."""
    return z_squared < 4 / 3 * log_factor


def _adjusted(tables: Tables, log_factor: float) -> Floats:
    """An upper bound on each adjusted p-value, which is exact where that could matter.

    A sum of hypergeometric counts is a sum of independent trials, so Bennett's inequality holds.
    """
    excess, variance = tables.excess()
    log_bound = excess - (variance + excess) * np.log1p(excess / variance)
    p = np.exp(np.minimum(log_bound + log_factor, 0))
    for test in np.flatnonzero((p > _DECISIVE) & ~_hopeless(excess**2 / variance, log_factor)):
        p[test] = np.exp(
            min(log(exact_tail(tables.take(int(test))) + 1e-55) + log_factor, log(p[test]))
        )
    return p


class _Strata:
    """The baskets as bits, with those of one size in words of their own."""

    def __init__(self, baskets: Baskets, items: Ints, unknown: Unknown | None, by_size: bool):
        keys = baskets.sizes * by_size
        self.sizes, heights = np.unique(keys, return_counts=True)
        words = -(-heights // WORD)
        self.starts, self.width = np.cumsum(words) - words, int(words.sum())
        self.places = np.empty(baskets.n, np.intp)
        self.places[np.argsort(keys, kind="stable")] = ranges(self.starts * WORD, heights)
        self.items, self.held = items, self._bits(baskets.only(items))
        self.all = bit_sets(self.places * 0, self.places, 1, self.width * WORD)
        self.gaps = unknown and (self._bits(unknown.gaps), unknown.group_of)

    def _bits(self, baskets: Baskets) -> Bits:
        places = self.places[baskets.rows]
        return bit_sets(baskets.items, places, baskets.n_items, self.width * WORD)

    def tables(self, item: Ints, rest: Ints, side: Ints) -> Tables:
        """Among the baskets that hold ``rest``, and of which all the rule's items are known."""
        within = self._holding(rest, self.all.repeat(len(item), axis=0))
        if self.gaps:
            gaps, group_of = self.gaps
            for items in np.column_stack([item, side]).T:
                within &= ~gaps[group_of[items]]
        first, second = self._holding(item, within), self._holding(side, within)
        counts = map(np.bitwise_count, (within, first, second, first & second))
        return Tables(*(np.add.reduceat(c, self.starts, axis=1, dtype=np.intp) for c in counts))

    def _holding(self, members: Ints, within: Bits) -> Bits:
        for items in self.items.searchsorted(members).T:
            within = within & self.held[items]
        return within

    def stepped(self, tables: Tables) -> Tables:
        """Each size's baskets with the item, beside those without it that are one item smaller."""
        follows = np.diff(self.sizes, prepend=-2) == 1
        lacking = np.roll(tables.n - tables.item, 1, axis=1) * follows
        hits = np.roll(tables.side - tables.both, 1, axis=1) * follows
        return Tables(tables.item + lacking, tables.item, tables.both + hits, tables.both)

    def adjusted(self, tables: Tables, log_factor: float) -> Floats:
        if len(self.sizes) == 1:
            return _adjusted(tables, log_factor)
        stepped = self.stepped(tables)
        better = (stepped.z_squared() > tables.z_squared())[:, None]
        chosen = Tables(*(np.where(better, *pair) for pair in zip(stepped, tables, strict=True)))
        p = _adjusted(chosen, log_factor + log(2))
        hopeful = np.flatnonzero(p < 1)
        p[hopeful] = np.maximum(p[hopeful], _adjusted(tables.take(hopeful).pooled(), log_factor))
        return p


def adjusted_p_values(
    baskets: Baskets, lattice: Lattice, rules: Rules, unknown: Unknown | None, *, by_size: bool
) -> Floats:
    """An upper bound on each rule's p-value, adjusted for all the rules that the items allow.

    It is 1 for a rule whose confidence is no higher than with just part of its antecedent.
    """
    p, groups = np.ones(len(rules)), []
    shapes = lattice.lengths[rules.antecedent] + 1j * lattice.lengths[rules.consequent]
    for shape in np.unique(shapes):
        at = np.flatnonzero(shapes == shape)
        left = lattice.members[rules.antecedent[at], : int(shape.real)]
        right = lattice.members[rules.consequent[at], : int(shape.imag)]
        factor = log_search_size(baskets.n_held, left.shape[1] + right.shape[1])
        if len(kept := _hopeful(lattice, left, right, factor)):
            groups.append((at[kept], lattice.items[left[kept]], lattice.items[right[kept]], factor))
    if not groups:
        return p
    items = np.unique(np.concatenate([side.ravel() for group in groups for side in group[1:3]]))
    strata = _Strata(baskets, items, unknown, by_size)
    for at, left, right, factor in groups:
        for span in spans(np.full(len(at), strata.width), _BATCH):
            worst = np.zeros(len(at[span]))
            for parts in _each_item(left[span], right[span]):
                live = np.flatnonzero(worst < 1)
                tables = strata.tables(*(part[live] for part in parts))
                worst[live] = np.maximum(worst[live], strata.adjusted(tables, factor))
            p[at[span]] = worst
    return p


def _each_item(left: Ints, right: Ints) -> list[tuple[Ints, Ints, Ints]]:
    """For each place in these rules: its item, the rest of that side, and the other side."""
    return [
        (own[:, [place]], np.delete(own, place, axis=1), other)
        for own, other in ((left, right), (right, left))
        for place in range(own.shape[1])
    ]


def _hopeful(lattice: Lattice, left: Ints, right: Ints, log_factor: float) -> Ints:
    """The rules that the counts already at hand do not rule out."""
    live, whole = np.arange(len(left)), lattice.count(left, right)
    for parts in _each_item(left, right):
        item, rest, side = (part[live] for part in parts)
        counts = lattice.count(rest), lattice.count(rest, item), lattice.count(rest, side)
        tables = Tables(*(count[:, None] for count in (*counts, whole[live])))
        live = live[~_hopeless(tables.z_squared(), log_factor)]
    for length in range(left.shape[1] - 1):
        for places in combinations(range(left.shape[1]), length) if len(live) else ():
            part = left[live][:, list(places)]
            simpler = lattice.count(part, right[live]) / lattice.count(part)
            live = live[whole[live] / lattice.count(left[live]) > simpler]
    return live
