"""Range partitioning: where sorted blocks start, and dealing each part's values to them.

Cuts come from a sample, so wild outliers do not unbalance the blocks. They affect nothing else.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, TypeVar

import numpy as np
import polars as pl

from statwright.engine.parts import Parts
from statwright.numerics.arrays import Floats
from statwright.numerics.thinning import evenly_spread

Keys = TypeVar("Keys", Floats, pl.DataFrame)
Run = tuple[Any, ...]
"""Ascending values, and any arrays that go along with them."""
Dealt = list[tuple[int, dict[Any, Run]]]
"""What a block got: each sender's number, and its runs by key."""
_SAMPLES_A_BLOCK = 64


def sampled(keys: Keys, at: int, block: int) -> Keys:
    """An even sample of the values or rows of the part with this number. Each starts elsewhere."""
    return keys[evenly_spread(np.arange(len(keys)) + 7919 * at, _SAMPLES_A_BLOCK / block)]


def cuts_from(ordered: Keys, block: int) -> Keys:
    """Where blocks of about that size start, given all that the parts ``sampled``, in order."""
    each = min(_SAMPLES_A_BLOCK, block)
    return ordered[each::each]


def value_cuts(samples: Sequence[Floats], block: int) -> Floats:
    return np.unique(cuts_from(np.sort(np.concatenate(samples)), block))


@dataclass(frozen=True)
class Ranges:
    """For each key, the number of its first block and the values at which the next ones start."""

    count: int
    cuts: Mapping[Any, tuple[int, Any]]

    @classmethod
    def apart(cls, cuts: Mapping[Any, Any], first: int = 0) -> "Ranges":
        """Blocks of its own for each key, one key after another."""
        *starts, count = accumulate((len(own) + 1 for own in cuts.values()), initial=first)
        return cls(count, dict(zip(cuts, zip(starts, cuts.values(), strict=True), strict=True)))

    @classmethod
    def of(cls, values: Parts[Mapping[Any, Floats]], work: str) -> "Ranges":
        """The same by a sample of parts that all have the same keys."""
        block = values.backend.budget.block
        samples = values.map_numbered(
            lambda at, own: {key: sampled(some, at, block) for key, some in own.items()}
        ).gather(work)
        return cls.apart({key: value_cuts([s[key] for s in samples], block) for key in samples[0]})

    @property
    def owners(self) -> list[Any]:
        """The key of each block, where they lie apart."""
        return [key for key, (_, own) in self.cuts.items() for _ in range(len(own) + 1)]

    def slices(self, key: Any, ascending: Any) -> Iterator[tuple[int, slice]]:
        """Each block of the key, and which of the values belong in it."""
        first, cuts = self.cuts[key]
        ends = [0, *np.searchsorted(ascending, cuts).tolist(), len(ascending)]
        return enumerate((slice(*pair) for pair in pairwise(ends)), first)

    def dealt(
        self, runs: Parts[Mapping[Any, Run]], work: str, *, empty: bool = False
    ) -> Parts[Dealt]:
        """The runs of these keys, cut into their blocks. With ``empty``, every piece is sent."""

        def pieces(part: int, own: Mapping[Any, Run]) -> Iterator[tuple[int, Any]]:
            sent: dict[int, dict[Any, Run]] = {}
            for key in filter(self.cuts.__contains__, own):
                for at, rows in self.slices(key, own[key][0]):
                    if empty or rows.start < rows.stop:
                        sent.setdefault(at, {})[key] = tuple(array[rows] for array in own[key])
            return ((at, (part, piece)) for at, piece in sent.items())

        return runs.map_numbered(pieces).shuffled(self.count, work)
