"""A tally whose values stay in sorted blocks where the table is. Only an index of them is here."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import reduce
from math import inf
from operator import add
from threading import Lock
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.engine.parts import Parts
from statwright.engine.tallying import SampleSort, planned
from statwright.numerics.arrays import Floats, Ints
from statwright.numerics.moments import Moments
from statwright.numerics.tally import Commonest, Tally

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")
Blocks = Parts[Mapping[Any, Tally]]
OVER_BLOCKS = "Going over sorted values"
# A look-up brings the values next to its answer too, since those are mostly asked for next.
_MOST_NEIGHBOURS, _NEIGHBOURS_IN_ALL = 32, 256
_QUARTILES = np.array([0.25, 0.5, 0.75])


class Excerpt(NamedTuple):
    """Some of a tally's values, each with its place and the cases ``before`` and ``through`` it."""

    places: Ints
    values: Floats
    before: Floats
    through: Floats

    @classmethod
    def of(cls, block: Tally, around: Ints, reach: int) -> "Excerpt":
        at = np.unique(np.add.outer(around, np.arange(-reach, reach + 1)))
        at = at[(at >= 0) & (at < len(block))]
        through = block.cumulative[at]
        return cls(at, block.values[at], through - block.counts[at], through)

    @classmethod
    def joined(cls, several: Sequence["Excerpt"]) -> "Excerpt":
        columns = list(map(np.concatenate, zip(*several, strict=True)))
        firsts = np.unique(columns[0], return_index=True)[1]
        return cls(*(column[firsts] for column in columns))


@frozen
class Entry:
    """What is known of one block without loading it."""

    at: int
    length: int
    moments: Moments
    is_whole: bool
    commonest: Commonest
    ends: Excerpt

    @classmethod
    def of(cls, at: int, block: Tally) -> "Entry":
        ends = Excerpt.of(block, np.array([0, len(block) - 1]), 1)
        return cls(at, len(block), block.moments, block.is_whole, block.commonest, ends)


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
        self._seen = Excerpt.joined([self._placed(i, e.ends) for i, e in enumerate(entries)])
        self._lock = Lock()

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

    def _placed(self, entry: int, own: Excerpt) -> Excerpt:
        """A block's excerpt, counted from the start of the whole."""
        cases = self._before[entry]
        places = own.places + self._places[entry]
        return Excerpt(places, own.values, own.before + cases, own.through + cases)

    def _looked_up(
        self, items: Floats | Ints, owners: Ints, find: Callable[[Tally, Any], Ints]
    ) -> Excerpt:
        """All that has been seen, with what lies about the place of each item in its entry."""
        if not len(items):
            return self._seen
        reach = int(np.clip(_NEIGHBOURS_IN_ALL // len(items), 2, _MOST_NEIGHBOURS))
        entries = np.unique(owners).tolist()
        asked = {self.entries[i].at: items[owners == i] for i in entries}
        found = self.pieces().map_numbered(lambda at, b: Excerpt.of(b, find(b, asked[at]), reach))
        new = list(map(self._placed, entries, found.gather(OVER_BLOCKS, list(asked))))
        with self._lock:
            self._seen = Excerpt.joined([self._seen, *new])
            return self._seen

    def nth(self, positions: ArrayLike) -> Floats:
        wanted, seen = np.maximum(np.fmin(positions, self.n), 1), self._seen
        is_new = (seen.before[np.searchsorted(seen.through, wanted)] >= wanted).any()
        # Whoever asks for one order statistic mostly goes on to the quartiles.
        new = np.append(wanted, np.ceil(self.n * _QUARTILES)) if is_new else np.empty(0)
        owners = np.searchsorted(self._before[1:], new)
        seen = self._looked_up(
            new - self._before[owners], owners, lambda b, some: np.searchsorted(b.cumulative, some)
        )
        return seen.values[np.searchsorted(seen.through, wanted)]

    def value_at(self, places: ArrayLike) -> Floats:
        wanted = np.asarray(places, dtype=np.intp) % len(self)
        new = np.setdiff1d(wanted, self._seen.places)
        owners = np.searchsorted(self._places[1:], new, side="right")
        seen = self._looked_up(new - self._places[owners], owners, lambda _, some: some)
        return seen.values[np.searchsorted(seen.places, wanted)]

    def _below(self, limits: ArrayLike, inclusive: bool) -> tuple[Ints, Floats]:
        """How many values and cases lie below each limit, once both its neighbours are seen."""
        side: Any = "right" if inclusive else "left"
        seen, limits = self._seen, np.asarray(limits, dtype=np.float64)
        steps = np.diff(seen.places, prepend=-1, append=len(self))
        new = np.extract(steps[np.searchsorted(seen.values, limits, side)] > 1, limits)
        owners = np.searchsorted(self.lows, new, side="right") - 1
        seen = self._looked_up(new, owners, lambda b, some: np.searchsorted(b.values, some, side))
        at = np.searchsorted(seen.values, limits, side)
        return np.append(0, seen.places + 1)[at], np.append(0.0, seen.through)[at]

    def count_below(self, limits: ArrayLike, *, inclusive: bool = False) -> Floats:
        return self._below(limits, inclusive)[1]

    def places_below(self, limits: ArrayLike, *, inclusive: bool = False) -> Ints:
        return self._below(limits, inclusive)[0]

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
    return sorted_and_ranked(pieces, ())[0]


def sorted_and_ranked(
    pieces: Parts[Mapping[K, Tally]], ranked: Sequence[K]
) -> tuple[dict[K, Tally], SampleSort | None]:
    """The same, and if any is long the sort, which has ranked the long ones among these keys."""
    found, ranges = planned(pieces)
    if not ranges.cuts:
        return found, None
    sort = SampleSort.of(pieces, ranges, Entry.of, ranked)
    assert sort.blocks
    entries: dict[K, list[Entry]] = {key: [] for key in ranges.cuts}
    for key, _, _, entry in sort.index:
        entries[key].append(entry)
    long = {k: LongTally(sort.blocks, k, e) if e else Tally.empty() for k, e in entries.items()}
    return found | long, sort
