"""How many of one part's baskets hold given itemsets. Such counts add up over the parts."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from statwright.core.frozen import frozen
from statwright.numerics.arrays import Ints, ranges, run_starts, spans
from statwright.numerics.baskets import WORD, Baskets, Bits, bit_counts, bit_sets, fitting

_BATCH, _MOST_WORDS = 1 << 17, 1 << 20
# Gathering an item of a basket takes about as long as intersecting this many words.
_GATHERING = 8


def _stretches(n: int, n_sets: int) -> Iterator[slice]:
    """Runs of baskets so short that this many sets of them take little memory."""
    step = WORD * max(_MOST_WORDS // n_sets, WORD)
    return (slice(start, min(start + step, n)) for start in range(0, n, step))


@frozen(eq=False)
class Extensions:
    """Itemset ``i`` with each of the ``lengths[i]`` ``items`` from ``starts[i]`` on, in turn.

    An item may come more than once in a row of ``itemsets``.
    """

    itemsets: Ints
    starts: Ints
    lengths: Ints
    items: Ints

    def counted(self, baskets: Baskets) -> Ints:
        counts, m = np.zeros(self.lengths.sum(), np.intp), baskets.n_items
        firsts = np.cumsum(self.lengths) - self.lengths
        for owners, branch, held in self._branches(baskets):
            # Each branch has sets of its own for the items that it needs.
            lengths, itemsets = self.lengths[owners], self.itemsets[owners] + m * branch[:, None]
            others = self.items[ranges(self.starts[owners], lengths)] + m * branch.repeat(lengths)
            places = np.full(m * len(held.heights), -1, fitting(m))
            places[others] = places[itemsets] = 0
            needed = np.flatnonzero(places == 0)
            places[needed] = np.arange(len(needed))
            own, itemsets, others = (
                ranges(firsts[owners], lengths),
                places[itemsets],
                places[others],
            )
            for stretch in _stretches(int(held.heights.max()), len(needed)):
                bits = held.bits(baskets, stretch, places, len(needed))
                counts[own] += _shared(bits, itemsets, lengths, others)
        return counts

    def _branches(self, baskets: Baskets) -> Iterator[tuple[Ints, Ints, "_Branches"]]:
        """Some of the itemsets, the branch of each, and the baskets of those branches.

        On sparse data, itemsets are counted among the baskets that hold their rarest item.
        """
        owners = np.flatnonzero(self.lengths)
        rarest = self.itemsets[owners].min(axis=1)
        order = rarest.argsort(kind="stable")
        owners, starts = owners[order], run_starts(rarest[order])
        rarest, sizes = rarest[order[starts]], np.diff(starts, append=len(owners))
        heights = baskets.counts[rarest]
        gathered = heights * (len(baskets.items) // max(baskets.n, 1) + 1)
        if self.lengths.sum() * baskets.n / WORD <= _GATHERING * gathered.sum():
            every = _Branches(np.arange(baskets.n), np.zeros(1, np.intp), np.array([baskets.n]))
            yield owners, owners * 0, every
            return
        rows, firsts = baskets.rows.take(baskets.by_item), baskets.counts.cumsum() - baskets.counts
        for span in spans(gathered + baskets.n_items // 4, _BATCH):
            branch = np.arange(span.stop - span.start).repeat(sizes[span])
            held = _Branches(rows, firsts[rarest[span]], heights[span])
            yield owners[starts[span.start] :][: len(branch)], branch, held


class _Branches(NamedTuple):
    """Each branch has ``heights`` of the baskets listed in ``rows``, from ``firsts`` on."""

    rows: Ints
    firsts: Ints
    heights: Ints

    def bits(self, baskets: Baskets, stretch: slice, places: Ints, n_sets: int) -> Bits:
        """For each branch's item that has a place, which of a stretch of its baskets hold it."""
        heights = self.heights.clip(stretch.start, stretch.stop) - stretch.start
        rows = self.rows.take(ranges(self.firsts + stretch.start, heights))
        sizes, offsets = baskets.sizes.take(rows), np.arange(len(heights)) * baskets.n_items
        items = baskets.items.take(ranges(baskets.starts.take(rows), sizes))
        sets = places.take(items + offsets.repeat(heights).repeat(sizes))
        kept = np.flatnonzero(sets >= 0)
        members = ranges(heights * 0, heights).repeat(sizes)
        return bit_sets(sets[kept], members[kept], n_sets, stretch.stop - stretch.start)


def _shared(bits: Bits, itemsets: Ints, lengths: Ints, others: Ints) -> Ints:
    counts, step = np.empty(len(others), np.intp), max(_BATCH // bits.shape[1], 1)
    ends = np.cumsum(lengths)
    for span in spans(lengths, step):
        held = bits.take(itemsets[span, 0], axis=0)
        for items in itemsets[span, 1:].T:
            held &= bits.take(items, axis=0)
        own = slice(ends[span.start] - lengths[span.start], ends[span.stop - 1])
        both = bits.take(others[own], axis=0)
        both &= held if len(held) == 1 else held.repeat(lengths[span], axis=0)
        counts[own] = bit_counts(both)
    return counts


def partners(baskets: Baskets, *, later: bool) -> tuple[Ints, Ints]:
    """For each entry in order of items, the range of its basket's entries: all, or the later."""
    rows = baskets.rows.take(baskets.by_item)
    firsts = baskets.starts.take(rows)
    starts = baskets.by_item + 1 if later else firsts
    return starts, firsts + baskets.sizes.take(rows) - starts


def sightings(baskets: Baskets, lengths: Ints) -> Ints:
    """How many ``partners`` each item has in all."""
    return np.diff(np.append(0, np.cumsum(lengths))[np.cumsum(baskets.counts)], prepend=0)


def pair_counts(baskets: Baskets, *, later: bool) -> Iterator[tuple[Ints, Ints]]:
    """The pairs that occur, ascending as ``first * n_items + second``, with their counts."""
    m, (starts, lengths) = baskets.n_items, partners(baskets, later=later)
    costs, firsts = sightings(baskets, lengths), np.append(0, np.cumsum(baskets.counts))
    kind = fitting(m * m)
    for span in spans(costs, 2 * _BATCH):
        held = slice(firsts[span.start], firsts[span.stop])
        keys = baskets.items.take(ranges(starts[held], lengths[held])).astype(kind, copy=False)
        keys += np.repeat(np.arange(span.start, span.stop, dtype=kind) * m, costs[span])
        keys.sort()
        runs = run_starts(keys)
        yield keys[runs], np.diff(runs, append=len(keys)).astype(np.min_scalar_type(baskets.n))


@frozen(eq=False)
class BySize:
    """Itemsets, each counted in every stratum of baskets: those of one of the ``sizes``, or all.

    ``members`` are positions in ``items``, and then -1. A basket that has a gap in one of the
    groups that are ``needed`` for an itemset does not count for it.
    """

    items: Ints
    members: Ints
    needed: Ints
    sizes: Ints | None

    def counted(self, baskets: Baskets, gaps: Baskets | None = None) -> Ints:
        """A row for each itemset, and a column for each stratum."""
        sizes = np.zeros(1, np.intp) if self.sizes is None else self.sizes
        counts = np.zeros((len(self.members), len(sizes)), np.intp)
        keys, held = baskets.sizes * (self.sizes is not None), baskets.only(self.items)
        for rows in _stretches(baskets.n, len(self.items) + 1):
            strata = _Strata(keys[rows])
            bits = strata.bits(held.between(rows))
            known = bits[:0] if gaps is None else ~strata.bits(gaps.between(rows))
            columns = sizes.searchsorted(strata.sizes)
            for span in spans(np.full(len(counts), strata.width), _BATCH):
                within = bits.take(self.members[span, 0], axis=0)
                for items in self.members[span, 1:].T:
                    if items.max() >= 0:
                        within &= bits.take(items, axis=0)
                for groups in self.needed[span].T:
                    within &= known.take(groups, axis=0)
                ones = np.bitwise_count(within)
                counts[span, columns] += np.add.reduceat(ones, strata.starts, axis=1, dtype=np.intp)
        return counts


class _Strata:
    """A bit for each basket, with those of one size in words of their own."""

    def __init__(self, keys: Ints) -> None:
        self.sizes, heights = np.unique(keys, return_counts=True)
        words = -(-heights // WORD)
        self.starts, self.width = np.cumsum(words) - words, int(words.sum())
        self.places = np.empty(len(keys), np.intp)
        self.places[np.argsort(keys, kind="stable")] = ranges(self.starts * WORD, heights)

    def bits(self, baskets: Baskets) -> Bits:
        """A row for each item, and last one for all the baskets."""
        sets = np.append(baskets.items, np.full(baskets.n, baskets.n_items))
        places = np.append(self.places[baskets.rows], self.places)
        return bit_sets(sets, places, baskets.n_items + 1, self.width * WORD)
