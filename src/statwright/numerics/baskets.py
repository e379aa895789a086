"""Which items each basket holds, as pairs of numbers and as sets of bits."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.numerics.arrays import Ints

Bits = NDArray[np.uint64]
WORD = 64


@frozen(eq=False)
class Baskets:
    """Basket ``rows[i]`` holds ``items[i]``. The pairs are distinct, and sorted.

    There are ``n`` baskets, of which some may be empty.
    """

    rows: Ints
    items: Ints
    n: int
    n_items: int

    @classmethod
    def of(cls, rows: Ints, items: Ints, n: int, n_items: int) -> Self:
        """From pairs in any order. An item counts once in a basket."""
        shift, kind = n_items.bit_length(), fitting(n << n_items.bit_length())
        keys = rows.astype(kind)
        keys <<= shift
        keys |= items.astype(kind, copy=False)
        keys.sort()
        if (repeats := keys[1:] == keys[:-1]).any():
            keys = np.delete(keys, np.flatnonzero(repeats))
        return cls(keys >> shift, keys & ((1 << shift) - 1), n, n_items)

    @lazy
    def counts(self) -> Ints:
        """How many baskets hold each item."""
        return np.bincount(self.items, minlength=self.n_items)

    @lazy
    def sizes(self) -> Ints:
        return np.bincount(self.rows, minlength=self.n)

    @lazy
    def starts(self) -> Ints:
        """Where each basket's pairs begin."""
        return np.cumsum(self.sizes) - self.sizes

    @lazy
    def by_item(self) -> Ints:
        """The places of the pairs, in order of their items."""
        # The narrowest type lets NumPy sort by radix.
        return self.items.astype(np.min_scalar_type(self.n_items)).argsort(kind="stable")

    def between(self, rows: slice) -> Self:
        """A run of the baskets."""
        own = slice(*self.rows.searchsorted([rows.start, rows.stop]))
        n = rows.stop - rows.start
        return replace(self, rows=self.rows[own] - rows.start, items=self.items[own], n=n)

    def only(self, items: Ints) -> Self:
        """The baskets with just these items, numbered in this order."""
        places = np.full(self.n_items, -1, fitting(self.n_items))
        places[items] = np.arange(len(items))
        places = places.take(self.items)
        kept = np.flatnonzero(places >= 0)
        return self.of(self.rows.take(kept), places.take(kept), self.n, len(items))


def fitting(size: int) -> Any:
    """The narrower type that holds numbers up to this size, since memory sets the pace."""
    return np.int32 if size < 2**31 else np.int64


def bit_sets(sets: Ints, members: Ints, n_sets: int, n_members: int) -> Bits:
    """A row of words for each set, from distinct pairs of a set and a member."""
    width = -(-n_members // WORD)
    bits = np.zeros(n_sets * width, np.uint64)
    places = sets.astype(fitting(len(bits)), copy=False) * width + (members >> 6)
    np.add.at(bits, places, np.uint64(1) << (members & 63).astype(np.uint64))
    return bits.reshape(n_sets, width)


def bit_counts(bits: Bits) -> Ints:
    """The size of each set."""
    ones = np.bitwise_count(bits)
    if bits.shape[1] > 256:
        return ones.sum(axis=1, dtype=np.uint32).astype(np.intp)
    # On short rows a product is up to 15 times as fast as a sum, and as exact.
    return (ones.astype(np.float32) @ np.ones(bits.shape[1], np.float32)).astype(np.intp)
