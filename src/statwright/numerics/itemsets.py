"""Frequent, closed and maximal itemsets, found exactly by intersecting sets of baskets (Eclat).

Items are taken rarest first. The search is depth first over batches of itemsets that fit in the
processor's cache, so that each NumPy call serves thousands of them and memory stays small.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, Literal

import numpy as np

from statwright.numerics.arrays import Ints
from statwright.numerics.baskets import (
    WORD,
    Baskets,
    Bits,
    bit_counts,
    bit_sets,
    fitting,
    ranges,
    run_starts,
    spans,
)

Kind = Literal["frequent", "closed", "maximal"]
_BATCH = 1 << 17


class TooMany(Exception):
    """The search passed its limit. The argument names what there are too many of."""


@dataclass(frozen=True, eq=False)
class Itemsets:
    """``members`` has a matrix for each length that occurs, shortest first, with a row for each
    itemset. It holds positions in ``items``, ascending. ``counts`` runs over all the rows.

    Frequent itemsets of one length are in dictionary order.
    """

    items: Ints
    members: list[Ints]
    counts: Ints

    def __len__(self) -> int:
        return len(self.counts)


@dataclass(frozen=True, eq=False)
class _Batch:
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
    baskets: Baskets, least: int, *, kind: Kind = "frequent", longest: int | None = None, limit: int
) -> Itemsets:
    """The itemsets that at least ``least`` baskets hold. In R: ``arules::eclat``.

    A closed itemset has no superset in as many baskets, and a maximal one has no frequent
    superset, of any length. The search for maximal itemsets visits the closed ones, and it is
    those that ``limit`` then bounds.
    """
    items = np.argsort(baskets.counts, kind="stable")
    items = items[baskets.counts[items] >= least]
    search = _Search(baskets.only(items), least, kind, longest or len(items), limit)
    levels = [level for _, level in sorted(search.run().items())]
    return Itemsets(
        items,
        [np.concatenate([members for members, _ in level]) for level in levels],
        np.concatenate([np.empty(0, np.intp), *(c for level in levels for _, c in level)]),
    )


@dataclass
class _Search:
    baskets: Baskets
    least: int
    kind: Kind
    longest: int
    limit: int
    visited: int = 0
    found: dict[int, list[tuple[Ints, Ints]]] = field(default_factory=dict)

    def run(self) -> dict[int, list[tuple[Ints, Ints]]]:
        singles: Any = np.arange(self.baskets.n_items, dtype=np.int32)[:, None]
        step = self._extended if self.kind == "frequent" else self._closed
        if self.kind == "frequent":
            self._visit(len(singles))
            self._keep(singles, self.baskets.counts)
        stack = [self._pairs(singles)] if self.longest > len(self.found) else []
        while stack:
            if (batch := next(stack[-1], None)) is None:
                stack.pop()
            else:
                stack.append(step(batch))
        return self.found

    def _visit(self, count: int) -> None:
        self.visited += count
        if self.visited > self.limit:
            raise TooMany("frequent itemsets" if self.kind == "frequent" else "closed itemsets")

    def _keep(self, members: Ints, counts: Ints) -> None:
        if len(counts):
            self.found.setdefault(members.shape[1], []).append((members, counts))

    def _extended(self, batch: _Batch) -> Iterator[_Batch]:
        """Keep each extension, and join it with the later ones of the same itemset."""
        longer = np.column_stack([batch.itemsets.take(batch.owners, axis=0), batch.items])
        self._visit(len(longer))
        self._keep(longer, batch.counts)
        if longer.shape[1] < self.longest:
            places = np.arange(len(longer))
            ends = np.bincount(batch.owners).cumsum()[batch.owners]
            yield from self._joined(batch, longer, places, places + 1, ends - places - 1)

    def _closed(self, batch: _Batch) -> Iterator[_Batch]:
        """Add to each itemset the items that all its baskets hold, as Uno and others' LCM does.

        If one of those comes before the itemset's newest item, which stands last, the same
        closure is reached from there, and this branch ends. So each closed itemset is met once.
        """
        owners, size, filler = batch.owners, len(batch.itemsets), self.baskets.n_items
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

    def _joined(
        self, batch: _Batch, itemsets: Ints, places: Ints, starts: Ints, lengths: Ints
    ) -> Iterator[_Batch]:
        """Intersect the extension at each place, which is that itemset, with a range of others."""
        for span in spans(lengths, _BATCH // batch.bits.shape[1]):
            owners = np.repeat(np.arange(span.stop - span.start), lengths[span])
            others = ranges(starts[span], lengths[span])
            bits = batch.bits.take(others, axis=0)
            bits &= batch.bits.take(places[span][owners], axis=0)
            counts = bit_counts(bits)
            if len(kept := np.flatnonzero(counts >= self.least)):
                yield _Batch(
                    itemsets[span],
                    batch.counts[places[span]],
                    owners[kept],
                    batch.items[others[kept]],
                    bits.take(kept, axis=0),
                    counts[kept],
                )

    def _pairs(self, singles: Ints) -> Iterator[_Batch]:
        """Each item's extensions, by whichever takes fewer steps: all bits, or what occurs."""
        baskets, m = self.baskets, self.baskets.n_items
        if m * m * (baskets.n // WORD + 1) > np.square(baskets.sizes).sum():
            return self._pairs_that_occur(singles)
        bits = bit_sets(baskets.items, baskets.rows, m, baskets.n)
        places = np.arange(m)
        root = _Batch(singles[:1, :0], places[:0], places * 0, singles[:, 0], bits, baskets.counts)
        starts = places + 1 if self.kind == "frequent" else places * 0
        return self._joined(root, singles, places, starts, m - starts)

    def _pairs_that_occur(self, singles: Ints) -> Iterator[_Batch]:
        """On sparse data, an item's branch gets a bit only for each basket that holds the item."""
        baskets, counts = self.baskets, self.baskets.counts
        # The narrowest type lets NumPy sort by radix.
        order = baskets.items.astype(np.min_scalar_type(len(singles))).argsort(kind="stable")
        rows, firsts = baskets.rows.take(order), np.concatenate([[0], np.cumsum(counts)])
        ends = np.cumsum(baskets.sizes).take(rows)
        starts = order + 1 if self.kind == "frequent" else ends - baskets.sizes[rows]
        lengths = ends - starts
        costs = np.add.reduceat(lengths, firsts[:-1])
        # The items of a batch share one width, so their counts stay within a factor of two.
        widths = run_starts(np.frexp((counts - 1) // WORD)[1])
        for low, high in pairwise([*widths, len(singles)]):
            for span in spans(costs[low:high], _BATCH):
                some = slice(low + span.start, low + span.stop)
                held = slice(firsts[some.start], firsts[some.stop])
                yield self._tallied(singles[some], counts[some], starts[held], lengths[held])

    def _tallied(self, singles: Ints, totals: Ints, starts: Ints, lengths: Ints) -> _Batch:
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
        return _Batch(singles, totals, owners, items.astype(np.int32), bits, counts)
