"""Frequent, closed and maximal itemsets, found exactly by intersecting sets of baskets (Eclat).

Items are taken rarest first. The search is depth first over batches of itemsets that fit in the
processor's cache, so that each NumPy call serves thousands of them and memory stays small.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, Literal

import numpy as np

from statwright.core.frozen import frozen
from statwright.numerics.arrays import Ints, ranges, run_starts, spans
from statwright.numerics.baskets import WORD, Baskets, Bits, bit_counts, bit_sets, fitting
from statwright.numerics.itemset_counts import partners

ItemsetKind = Literal["frequent", "closed", "maximal"]
_BATCH = 1 << 17


class TooManyFound(Exception):
    """The search passed its limit. There are too many itemsets of this kind, or else rules."""

    def __init__(self, kind: ItemsetKind | None) -> None:
        self.kind = kind


@frozen(eq=False)
class Itemsets:
    """``members`` has a matrix for each length that occurs, shortest first, with a row for each
    itemset. It holds positions in ``items``, ascending. ``counts`` runs over all the rows.

    Itemsets of one length are in dictionary order.
    """

    items: Ints
    members: list[Ints]
    counts: Ints

    def __len__(self) -> int:
        return len(self.counts)


@frozen(eq=False)
class ItemsetBatch:
    """Some itemsets, and each frequent way to add an item to one of them.

    Itemset ``owners[i]`` with ``items[i]`` is in the ``counts[i]`` baskets ``bits[i]``.
    """

    itemsets: Ints
    totals: Ints
    owners: Ints
    items: Ints
    bits: Bits
    counts: Ints


def mine(
    baskets: Baskets,
    least: int,
    *,
    kind: ItemsetKind = "frequent",
    longest: int | None = None,
    limit: int,
) -> Itemsets:
    """The itemsets that at least ``least`` baskets hold. In R: ``arules::eclat``.

    A closed itemset has no superset in as many baskets, and a maximal one has no frequent
    superset, of any length. The search for maximal itemsets visits the closed ones, and it is
    those that ``limit`` then bounds.
    """
    items = frequent_items(baskets.counts, least)
    search = _InMemory(baskets.counts[items], least, kind, longest, limit, baskets.only(items))
    return search.run(items)


def frequent_items(counts: Ints, least: int) -> Ints:
    """The rarest first."""
    items = np.argsort(counts, kind="stable")
    return items[counts[items] >= least]


@dataclass
class ItemsetSearch(ABC):
    """The walk over itemsets, whichever way they are counted. ``counts`` are the items'."""

    counts: Ints
    least: int
    kind: ItemsetKind
    max_length: int | None
    limit: int
    visited: int = field(default=0, init=False)
    found: dict[int, list[tuple[Ints, Ints]]] = field(default_factory=dict, init=False)

    @abstractmethod
    def _pairs(self, singles: Ints) -> Iterator[ItemsetBatch]:
        """Each item's extensions: by later items, or for closed itemsets by all."""

    @abstractmethod
    def _joined(
        self, batch: ItemsetBatch, itemsets: Ints, places: Ints, starts: Ints, lengths: Ints
    ) -> Iterator[ItemsetBatch]:
        """Intersect the extension at each place, which is that itemset, with a range of others."""

    @property
    def longest(self) -> int:
        return min(self.max_length or len(self.counts), len(self.counts))

    def run(self, items: Ints) -> Itemsets:
        singles: Any = np.arange(len(items), dtype=np.int32)[:, None]
        step = self._extended if self.kind == "frequent" else self._closed
        if self.kind == "frequent":
            self._visit(len(singles))
            self._keep(singles, self.counts)
        stack = [self._pairs(singles)] if self.longest > len(self.found) else []
        while stack:
            if (batch := next(stack[-1], None)) is None:
                stack.pop()
            else:
                stack.append(step(batch))
        levels = [self._level(length) for length in sorted(self.found)]
        counts = np.concatenate([np.empty(0, np.intp), *(counts for _, counts in levels)])
        return Itemsets(items, [members for members, _ in levels], counts)

    def _level(self, length: int) -> tuple[Ints, Ints]:
        members, counts = map(np.concatenate, zip(*self.found.pop(length), strict=True))
        if self.kind == "frequent":
            return members, counts
        # Closures are met in an order that depends on the size of the batches.
        order = np.lexsort(members.T[::-1].astype(np.min_scalar_type(len(self.counts)), "C"))
        return members[order], counts[order]

    def _check(self, count: int) -> None:
        if self.visited + count > self.limit:
            raise TooManyFound("frequent" if self.kind == "frequent" else "closed")

    def _visit(self, count: int) -> None:
        self._check(count)
        self.visited += count

    def _keep(self, members: Ints, counts: Ints) -> None:
        if len(counts):
            self.found.setdefault(members.shape[1], []).append((members, counts))

    def _extended(self, batch: ItemsetBatch) -> Iterator[ItemsetBatch]:
        """Keep each extension, and join it with the later ones of the same itemset."""
        longer = np.column_stack([batch.itemsets.take(batch.owners, axis=0), batch.items])
        self._visit(len(longer))
        self._keep(longer, batch.counts)
        if longer.shape[1] < self.longest:
            places = np.arange(len(longer))
            ends = np.bincount(batch.owners).cumsum()[batch.owners]
            yield from self._joined(batch, longer, places, places + 1, ends - places - 1)

    def _closed(self, batch: ItemsetBatch) -> Iterator[ItemsetBatch]:
        """Add to each itemset the items that all its baskets hold, as Uno and others' LCM does.

        If one of those comes before the itemset's newest item, which stands last, the same
        closure is reached from there, and this branch ends. So each closed itemset is met once.
        """
        owners, size, filler = batch.owners, len(batch.itemsets), len(self.counts)
        always = batch.counts == batch.totals[owners]
        earlier = batch.items < batch.itemsets[owners, -1]
        gained = np.bincount(owners[always], minlength=size)
        added = np.full((size, gained.max()), filler, np.int32)
        added[np.arange(added.shape[1]) < gained[:, None]] = batch.items[always]
        # The newest item is among its own extensions, and so among those added.
        closures = np.sort(np.column_stack([batch.itemsets[:, :-1], added]), axis=1)
        lengths = (closures < filler).sum(axis=1)
        alive = lengths <= self.longest
        alive[owners[always & earlier]] = False
        self._visit(int(alive.sum()))
        rest = np.flatnonzero(~always & alive[owners])
        others = np.bincount(owners[rest], minlength=size)
        wanted = alive & (others == 0) if self.kind == "maximal" else alive
        for length in np.unique(lengths[wanted]):
            rows = wanted & (lengths == length)
            self._keep(closures[rows, :length], batch.totals[rows])
        if len(active := np.flatnonzero(~earlier[rest])):
            parents = owners[rest[active]]
            left = replace(
                batch, items=batch.items[rest], bits=batch.bits[rest], counts=batch.counts[rest]
            )
            longer = np.column_stack(
                [closures[parents, : lengths[parents].max()], left.items[active]]
            )
            starts = np.cumsum(others) - others
            yield from self._joined(left, longer, active, starts[parents], others[parents])


@dataclass
class _InMemory(ItemsetSearch):
    baskets: Baskets

    def _joined(
        self, batch: ItemsetBatch, itemsets: Ints, places: Ints, starts: Ints, lengths: Ints
    ) -> Iterator[ItemsetBatch]:
        for span in spans(lengths, _BATCH // batch.bits.shape[1]):
            owners = np.repeat(np.arange(span.stop - span.start), lengths[span])
            others = ranges(starts[span], lengths[span])
            bits = batch.bits.take(others, axis=0)
            bits &= batch.bits.take(places[span][owners], axis=0)
            counts = bit_counts(bits)
            if len(kept := np.flatnonzero(counts >= self.least)):
                yield ItemsetBatch(
                    itemsets[span],
                    batch.counts[places[span]],
                    owners[kept],
                    batch.items[others[kept]],
                    bits.take(kept, axis=0),
                    counts[kept],
                )

    def _pairs(self, singles: Ints) -> Iterator[ItemsetBatch]:
        """Each item's extensions, by whichever takes fewer steps: all bits, or what occurs."""
        baskets, m = self.baskets, self.baskets.n_items
        if m * m * (baskets.n // WORD + 1) > np.square(baskets.sizes).sum():
            return self._pairs_that_occur(singles)
        bits = bit_sets(baskets.items, baskets.rows, m, baskets.n)
        places = np.arange(m)
        root = ItemsetBatch(
            singles[:1, :0], places[:0], places * 0, singles[:, 0], bits, self.counts
        )
        starts = places + 1 if self.kind == "frequent" else places * 0
        return self._joined(root, singles, places, starts, m - starts)

    def _pairs_that_occur(self, singles: Ints) -> Iterator[ItemsetBatch]:
        """On sparse data, an item's branch gets a bit only for each basket that holds the item."""
        baskets, counts = self.baskets, self.counts
        starts, lengths = partners(baskets, later=self.kind == "frequent")
        firsts = np.concatenate([[0], np.cumsum(counts)])
        costs = np.add.reduceat(lengths, firsts[:-1])
        # The items of a batch share one width, so their counts stay within a factor of two.
        widths = run_starts(np.frexp((counts - 1) // WORD)[1])
        for low, high in pairwise([*widths, len(singles)]):
            for span in spans(costs[low:high], _BATCH):
                some = slice(low + span.start, low + span.stop)
                held = slice(firsts[some.start], firsts[some.stop])
                yield self._tallied(singles[some], counts[some], starts[held], lengths[held])

    def _tallied(self, singles: Ints, totals: Ints, starts: Ints, lengths: Ints) -> ItemsetBatch:
        """Sort each sighting of a pair by its owner, its other item and the owner's basket."""
        item_bits, row_bits = self.baskets.n_items.bit_length(), int(totals[-1]).bit_length()
        kind = fitting(len(totals) << (item_bits + row_bits))
        keys: Any = ranges(np.arange(len(totals)) << (item_bits + row_bits), totals).astype(kind)
        keys = np.repeat(keys, lengths)
        keys |= (
            self.baskets.items.take(ranges(starts, lengths)).astype(kind, copy=False) << row_bits
        )
        keys.sort()
        firsts = run_starts(keys >> row_bits)
        counts = np.diff(firsts, append=len(keys))
        kept = np.flatnonzero(counts >= self.least)
        firsts, counts = firsts[kept], counts[kept]
        rows = keys.take(ranges(firsts, counts)) & ((1 << row_bits) - 1)
        bits = bit_sets(np.repeat(np.arange(len(kept)), counts), rows, len(kept), int(totals[-1]))
        owners, items = np.divmod(keys[firsts] >> row_bits, 1 << item_bits)
        return ItemsetBatch(singles, totals, owners, items.astype(np.int32), bits, counts)
