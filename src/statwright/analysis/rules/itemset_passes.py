"""The search for itemsets among baskets in parts. It counts in passes what memory intersects.

One pass counts all the extensions of many itemsets, so there is about one for each length.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from operator import add

import numpy as np

from statwright.core.frozen import frozen
from statwright.engine.parts import Parts
from statwright.engine.ranges import Ranges
from statwright.numerics.arrays import Ints, ranges, run_starts, spans
from statwright.numerics.baskets import WORD, Baskets
from statwright.numerics.itemset_counts import Extensions, pair_counts, partners, sightings
from statwright.numerics.itemsets import (
    ItemsetBatch,
    ItemsetKind,
    Itemsets,
    ItemsetSearch,
    frequent_items,
    mine,
)
from statwright.table.basket_parts import BasketParts

Counted = tuple[Ints, Ints]
_PAIRS = "Counting pairs of items"


@frozen(eq=False)
class _Pairs:
    """The pairs of ``n_items`` that ``least`` baskets hold, as keys and counts.

    They lie in sorted ``blocks``, where the baskets are. Each ``bound`` is a block's least key.
    """

    blocks: Parts[Counted]
    bounds: Ints
    n_items: int
    least: int

    @classmethod
    def of(cls, parts: Parts[Baskets], m: int, least: int, capacity: int, later: bool) -> "_Pairs":
        def costs(part: Baskets) -> Ints:
            own = sightings(part, partners(part, later=later)[1])
            return np.array([np.minimum(own, m), own, np.full(m, m * (part.n // WORD + 1))])

        sent, seen, words = parts.map(costs).reduce(add, _PAIRS)
        if m * m <= capacity and words.sum() <= 4 * seen.sum():
            firsts = np.arange(m)
            starts = (firsts + 1) * later
            every = Extensions(firsts[:, None], starts, m - starts, firsts)
            counts = parts.map(every.counted).reduce(add, _PAIRS)
            keys = ranges(firsts * m + starts, m - starts)
            return cls(Parts.whole((keys, counts)), np.zeros(1, np.intp), m, least)
        before = np.append(0, np.cumsum(sent + 1))
        steps = np.arange(0, before[-1], capacity // 2)
        bounds = np.unique(np.interp(steps, before, np.arange(m + 1) * m).astype(np.intp))
        dealt = parts.map(partial(_dealt, bounds, later)).shuffled(len(bounds), _PAIRS)
        return cls(dealt.map(partial(_summed, least)).stored(_PAIRS), bounds, m, least)

    def by_first(self, least: int) -> Ints:
        """How many pairs each item begins, at this threshold."""
        m = self.n_items
        sizes = self.blocks.map(lambda b: np.bincount(b[0][b[1] >= least] // m, minlength=m))
        return sizes.reduce(add, _PAIRS)

    def between(self, low: int, high: int, least: int) -> tuple[Ints, Ints, Ints]:
        """The first items, second items and counts of the pairs that these items begin."""
        low, high = low * self.n_items, high * self.n_items

        def wanted(block: Counted) -> Counted:
            keys, counts = block
            kept = (counts >= least) & (low <= keys) & (keys < high)
            return keys[kept], counts[kept]

        first, last = self.bounds.searchsorted([low, high - 1], "right") - 1
        found = self.blocks.map(wanted).gather(_PAIRS, range(first, last + 1))
        keys, counts = map(np.concatenate, zip(*found, strict=True))
        return *np.divmod(keys, self.n_items), counts


def _dealt(bounds: Ints, later: bool, part: Baskets) -> Iterator[tuple[int, Counted]]:
    blocks = Ranges.apart({"pairs": bounds[1:]})
    for keys, counts in pair_counts(part, later=later):
        own = blocks.slices("pairs", keys)
        yield from ((at, (keys[some], counts[some])) for at, some in own)


def _summed(least: int, pieces: list[Counted]) -> Counted:
    if not pieces:
        return np.empty(0, np.intp), np.empty(0, np.intp)
    keys, counts = map(np.concatenate, zip(*pieces, strict=True))
    order = keys.argsort(kind="stable")
    runs = run_starts(keys[order])
    totals = np.add.reduceat(counts[order], runs, dtype=np.intp)
    return keys[order[runs[totals >= least]]].astype(np.intp), totals[totals >= least]


@dataclass
class Miner:
    """Searches of the same baskets. The pairs counted for one serve any at a higher threshold."""

    baskets: BasketParts
    _pairs: dict[bool, _Pairs] = field(default_factory=dict)

    def mine(self, least: int, *, kind: ItemsetKind, longest: int | None, limit: int) -> Itemsets:
        """As ``itemsets.mine``, wherever the baskets are."""
        if (whole := self.baskets.whole) is not None:
            return mine(whole, least, kind=kind, longest=longest, limit=limit)
        items = frequent_items(self.baskets.counts, least)
        parts = self.baskets.parts.map(lambda part: part.only(items))
        counts = self.baskets.counts[items]
        return _InPasses(counts, least, kind, longest, limit, self, parts).run(items)

    def pairs(self, parts: Parts[Baskets], m: int, least: int, *, later: bool) -> _Pairs:
        if later not in self._pairs or self._pairs[later].least > least:
            self._pairs[later] = _Pairs.of(parts, m, least, self.baskets.capacity, later)
        return self._pairs[later]


@dataclass
class _InPasses(ItemsetSearch):
    miner: Miner
    parts: Parts[Baskets]

    def _pairs(self, singles: Ints) -> Iterator[ItemsetBatch]:
        m, later = len(singles), self.kind == "frequent"
        pairs = self.miner.pairs(self.parts, m, self.least, later=later)
        # The rarest items come first, and are those that a higher threshold leaves out.
        shift = pairs.n_items - m
        sizes = pairs.by_first(self.least)[shift:]
        if later:
            self._check(int(sizes.sum()))
        for span in spans(sizes, self.miner.baskets.capacity // 4):
            if sizes[span].any():
                low, high = span.start + shift, span.stop + shift
                firsts, seconds, counts = pairs.between(low, high, self.least)
                pair = firsts - low, seconds - shift
                yield _batch(singles[span], self.counts[span], *pair, counts)

    def _joined(
        self, batch: ItemsetBatch, itemsets: Ints, places: Ints, starts: Ints, lengths: Ints
    ) -> Iterator[ItemsetBatch]:
        # A closure that is shorter than the others is padded with a number that is no item.
        members = np.where(itemsets < len(self.counts), itemsets, itemsets[:, -1:])
        for span in spans(lengths, self.miner.baskets.capacity):
            if not lengths[span].any():
                continue
            asked = Extensions(members[span], starts[span], lengths[span], batch.items)
            counts = self.parts.map(asked.counted).reduce(add, "Counting itemsets")
            if len(kept := np.flatnonzero(counts >= self.least)):
                owners = np.cumsum(lengths[span]).searchsorted(kept, "right")
                items = batch.items[ranges(starts[span], lengths[span])[kept]]
                totals = batch.counts[places[span]]
                yield _batch(itemsets[span], totals, owners, items, counts[kept])


def _batch(itemsets: Ints, totals: Ints, owners: Ints, items: Ints, counts: Ints) -> ItemsetBatch:
    no_bits = np.empty((len(items), 0), np.uint64)
    return ItemsetBatch(itemsets, totals, owners, items.astype(np.int32), no_bits, counts)
