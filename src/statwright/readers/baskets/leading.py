"""Whether the first cell of each line of baskets is something other than an item."""

from operator import or_

import polars as pl

from statwright.core.frozen import frozen
from statwright.engine import hashing
from statwright.engine.parts import Parts

_FEWEST_LINES = 20


@frozen
class _Firsts:
    """What holds of some lines' first cells. Where they count up by one, ``run`` has the ends."""

    n: int
    followed: bool = True
    count_items: bool = True
    differ_in_parts: bool = True
    run: tuple[int, int] | None = None

    @classmethod
    def of(cls, rows: pl.Series) -> "_Firsts":
        if not len(rows):
            return cls(0)
        first, others = rows.list.first(), rows.list.len() - 1
        numbers = first.cast(pl.Int64, strict=False)
        whole = not numbers.has_nulls()
        run = (numbers[0], numbers[-1]) if whole and (numbers.diff()[1:] == 1).all() else None
        counts = whole and (numbers == others).all()
        return cls(len(rows), (others > 0).all(), counts, first.n_unique() == len(first), run)

    def merge(self, later: "_Firsts") -> "_Firsts":
        if not (self.n and later.n):
            return self if self.n else later
        a, b = self.run, later.run
        return _Firsts(
            self.n + later.n,
            self.followed and later.followed,
            self.count_items and later.count_items,
            self.differ_in_parts and later.differ_in_parts,
            (a[0], b[1]) if a and b and a[1] + 1 == b[0] else None,
        )


def leading(rows: Parts[pl.Series]) -> str | None:
    """What the first cell of each of these lists is, if it is no item."""
    firsts = rows.map(_Firsts.of).reduce(_Firsts.merge)
    if firsts.n < _FEWEST_LINES or not firsts.followed:
        return None
    if firsts.count_items:
        return "counts the items"
    named = firsts.run or (firsts.differ_in_parts and _stand_alone(rows, firsts.n))
    return "names the basket" if named else None


def _stand_alone(rows: Parts[pl.Series], n: int) -> bool:
    """Whether the first cells all differ, and none of them comes later in any line."""
    firsts = rows.map(lambda own: own.list.first().to_frame("0"))
    if rows.count > 1 and hashing.count_distinct(firsts, n, 1) < n:
        return False
    items = rows.map(lambda own: own.list.slice(1).explode().unique())
    known = items.reduce(lambda a, b: pl.concat([a, b]).unique()).implode()
    return not firsts.map(lambda own: own["0"].is_in(known).any()).reduce(or_)
