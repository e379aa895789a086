"""A tally whose values stay in sorted blocks where the table is. Only an index of them is here."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from math import inf
from operator import add
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from statwright.core.lazy import lazy
from statwright.engine.parts import Parts
from statwright.engine.tallying import planned, sorted_blocks
from statwright.numerics.arrays import Floats, Ints
from statwright.numerics.moments import Moments
from statwright.numerics.tally import Commonest, Tally

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")
Blocks = Parts[Mapping[Any, Tally]]
OVER_BLOCKS = "Going over sorted values"


@dataclass(frozen=True)
class Entry:
    """What is known of one block without loading it."""

    at: int
    length: int
    moments: Moments
    is_whole: bool
    commonest: Commonest

    @classmethod
    def of(cls, at: int, block: Tally) -> "Entry":
        return cls(at, len(block), block.moments, block.is_whole, block.commonest)


class LongTally(Tally):
    """It answers as any Tally does. ``values`` and ``counts`` load it whole, if there is room.

    Several tallies share their ``blocks``, each under its ``key``. This one is the stretch from
    ``limits[0]`` to ``limits[1]``, and has at least one entry.
    """

    def __init__(
        self,
        blocks: Blocks,
        key: Hashable,
        entries: Sequence[Entry],
        limits: tuple[float, float] = (-inf, inf),
    ) -> None:
        self.blocks, self.key, self.entries, self.limits = blocks, key, entries, limits
        self._known: dict[tuple[str, float], float] = {}

    def __repr__(self) -> str:
        return f"<LongTally of {len(self):,} values>"

    def __len__(self) -> int:
        return int(self._places[-1])

    @lazy
    def _places(self) -> Ints:
        """How many distinct values come before each block, and last how many there are."""
        return np.cumsum([0, *(entry.length for entry in self.entries)])

    @lazy
    def _before(self) -> Floats:
        """The same for cases."""
        return np.cumsum([0.0, *(entry.moments.n for entry in self.entries)])

    @lazy
    def lows(self) -> Floats:
        return np.array([entry.moments.min for entry in self.entries])

    def loaded(self) -> Tally:
        return self._whole

    @lazy
    def _whole(self) -> Tally:
        blocks = self.over_blocks(lambda block, _: [(block.values, block.counts)], add)
        return Tally(*map(np.concatenate, zip(*blocks, strict=True)))

    @property
    def _loaded(self) -> Tally:
        self.blocks.backend.budget.afford(16 * len(self), f"all {len(self):,} different values")
        return self._whole

    @property
    def values(self) -> Floats:  # type: ignore[override]
        return self._loaded.values

    @property
    def counts(self) -> Floats:  # type: ignore[override]
        return self._loaded.counts

    @lazy
    def n(self) -> int:
        return int(self._before[-1])

    @lazy
    def moments(self) -> Moments:
        return reduce(Moments.merge, (entry.moments for entry in self.entries))

    @lazy
    def is_whole(self) -> bool:
        return all(entry.is_whole for entry in self.entries)

    @lazy
    def commonest(self) -> Commonest:
        return reduce(Commonest.merge, (entry.commonest for entry in self.entries))

    @property
    def low(self) -> float:
        return self.entries[0].moments.min

    @property
    def high(self) -> float:
        return self.entries[-1].moments.max

    def pieces(self) -> Parts[Tally]:
        key, (low, high) = self.key, self.limits
        return self.blocks.map(lambda held: held.get(key, Tally.empty()).between(low, high))

    def over_blocks(self, step: Callable[[Tally, float], T], merge: Callable[[T, T], T]) -> T:
        before = {e.at: n for e, n in zip(self.entries, self._before.tolist(), strict=False)}
        steps = self.pieces().map_numbered(lambda at, block: step(block, before[at]))
        return steps.reduce(merge, OVER_BLOCKS, list(before))

    def over_places(
        self, places: range, step: Callable[[Tally], T], merge: Callable[[T, T], T]
    ) -> T:
        own = {
            entry.at: range(places.start - before, places.stop - before)
            for entry, before in zip(self.entries, self._places.tolist(), strict=False)
            if places.start - entry.length < before < places.stop
        }
        steps = self.pieces().map_numbered(
            lambda at, block: block.over_places(own[at], step, merge)
        )
        return steps.reduce(merge, OVER_BLOCKS, list(own))

    def _looked_up(
        self,
        question: str,
        given: ArrayLike,
        entry_of: Callable[[Floats], Ints],
        answer: Callable[[Tally, Floats, float, int], Floats | Ints],
    ) -> Floats:
        """Ask the block of each new item. ``answer`` gets the cases and the values before it."""
        items = np.asarray(given, dtype=np.float64)
        new = np.array(sorted({x for x in items.flat if (question, x) not in self._known}))
        owners = entry_of(new).clip(0, len(self.entries) - 1)
        asked = {
            self.entries[i].at: (new[owners == i], float(self._before[i]), int(self._places[i]))
            for i in np.unique(owners).tolist()
        }
        answers = self.pieces().map_numbered(lambda at, block: answer(block, *asked[at]))
        for (some, *_), found in zip(
            asked.values(), answers.gather(OVER_BLOCKS, list(asked)), strict=True
        ):
            self._known.update(zip(((question, x) for x in some), found.tolist(), strict=True))
        return np.array([self._known.get((question, x), np.nan) for x in items.flat]).reshape(
            items.shape
        )

    def nth(self, positions: ArrayLike) -> Floats:
        return self._looked_up(
            "nth",
            positions,
            lambda new: np.searchsorted(self._before[1:], new),
            lambda block, some, cases, _: block.nth(some - cases),
        )

    def value_at(self, places: ArrayLike) -> Floats:
        return self._looked_up(
            "value",
            np.mod(places, len(self)),
            lambda new: np.searchsorted(self._places[1:], new, side="right"),
            lambda block, some, _, values: block.value_at(some.astype(np.intp) - values),
        )

    def _entry_with(self, values: Floats) -> Ints:
        return np.searchsorted(self.lows, values, side="right") - 1

    def count_below(self, limits: ArrayLike, *, inclusive: bool = False) -> Floats:
        return self._looked_up(
            f"cases {inclusive}",
            limits,
            self._entry_with,
            lambda block, some, cases, _: cases + block.count_below(some, inclusive=inclusive),
        )

    def places_below(self, limits: ArrayLike, *, inclusive: bool = False) -> Ints:
        return self._looked_up(
            f"values {inclusive}",
            limits,
            self._entry_with,
            lambda block, some, _, values: values + block.places_below(some, inclusive=inclusive),
        ).astype(np.intp)

    def between(self, low: float, high: float) -> Tally:
        if low <= self.low and self.high <= high:
            return self
        limits = max(low, self.limits[0]), min(high, self.limits[1])
        kept = {e.at: e for e in self.entries if low <= e.moments.max and e.moments.min <= high}
        cut = [at for at, e in kept.items() if e.moments.min < low or high < e.moments.max]
        ends = self.pieces().map_numbered(lambda at, block: Entry.of(at, block.between(*limits)))
        kept |= {entry.at: entry for entry in ends.gather(OVER_BLOCKS, cut)}
        entries = [entry for entry in kept.values() if entry.length]
        return LongTally(self.blocks, self.key, entries, limits) if entries else Tally.empty()

    def merge(self, other: Tally) -> Tally:
        """Another that is long must come from the same sort."""
        if isinstance(other, LongTally):
            pieces = self.pieces().beside(other.pieces()).map(Tally.joined)
        else:
            pieces = self.pieces().map_numbered(lambda at, own: own if at else own.merge(other))
        return sorted_tallies(pieces.map(lambda block: {0: block}))[0]

    def mapped(self, function: Callable[[Floats], Floats]) -> Tally:
        return sorted_tallies(self.pieces().map(lambda block: {0: block.mapped(function)}))[0]


def sorted_tallies(pieces: Parts[Mapping[K, Tally]]) -> dict[K, Tally]:
    """Merge the parts' tallies under each key, such as a column or a group, all in one shuffle."""
    found, ranges = planned(pieces)
    if not ranges.cuts:
        return found
    blocks = sorted_blocks(pieces, ranges)
    indexed = blocks.map_numbered(lambda at, held: [(k, Entry.of(at, b)) for k, b in held.items()])
    entries: dict[K, list[Entry]] = {key: [] for key in ranges.cuts}
    for key, entry in indexed.reduce(add, OVER_BLOCKS):
        entries[key].append(entry)
    return found | {k: LongTally(blocks, k, e) if e else Tally.empty() for k, e in entries.items()}
