"""All the baskets, a part at a time. Those that fit in memory are one part."""

from dataclasses import replace
from typing import Self

import numpy as np

from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.engine.parts import IN_MEMORY, Parts
from statwright.numerics.arrays import Flags, Ints
from statwright.numerics.baskets import Baskets

_FEWEST_COUNTS, _MOST_COUNTS = 1 << 17, 1 << 21
_Totals = tuple[int, Ints, Ints]


@frozen(eq=False)
class BasketParts:
    """Every part numbers the items alike. No result depends on the order of the baskets."""

    parts: Parts[Baskets]

    @lazy
    def _totals(self) -> _Totals:
        def own(part: Baskets) -> _Totals:
            return part.n, part.counts, np.flatnonzero(np.bincount(part.sizes))

        def merge(a: _Totals, b: _Totals) -> _Totals:
            return a[0] + b[0], a[1] + b[1], np.union1d(a[2], b[2])

        return self.parts.map(own).reduce(merge, "Counting items")

    @property
    def n(self) -> int:
        return self._totals[0]

    @property
    def counts(self) -> Ints:
        """How many baskets hold each item."""
        return self._totals[1]

    @property
    def sizes(self) -> Ints:
        """The sizes that occur, ascending."""
        return self._totals[2]

    @property
    def n_items(self) -> int:
        return len(self.counts)

    @property
    def n_held(self) -> int:
        """How many of the items are in any basket."""
        return int(np.count_nonzero(self.counts))

    @property
    def whole(self) -> Baskets | None:
        """The baskets, if they are in memory."""
        return self.parts.gather()[0] if self.parts.backend is IN_MEMORY else None

    @property
    def capacity(self) -> int:
        """How many counts one pass may bring back."""
        return min(max(self.parts.backend.budget.cells, _FEWEST_COUNTS), _MOST_COUNTS)

    def without(self, marked: Flags) -> Self:
        def rest(part: Baskets) -> Baskets:
            kept = ~marked[part.items]
            return replace(part, rows=part.rows[kept], items=part.items[kept])

        parts = self.parts.map(rest)
        return replace(self, parts=parts if self.whole is None else parts.stored())


@frozen(eq=False)
class Unknown:
    """Missing values: ``gaps`` pair each part's baskets with the groups of items not known."""

    gaps: Parts[Baskets]
    group_of: Ints
