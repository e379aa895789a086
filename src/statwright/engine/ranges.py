"""Range partitioning: where sorted blocks start, and dealing each part's values to them.

Cuts come from a sample, so wild outliers do not unbalance the blocks. They affect nothing else.

If every part sent a piece to every block, the pieces would grow with the square of the rows. So
past ``FAN_OUT`` of both, pieces go to groups of blocks, where they are joined and dealt again.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import accumulate, pairwise
from math import ceil, log
from typing import Any, TypeVar

import numpy as np
import polars as pl

from statwright.core.frozen import frozen
from statwright.engine.parts import PartOutput, Parts, Pass, PassOutcome
from statwright.numerics.arrays import Floats, Ints, run_starts
from statwright.numerics.thinning import evenly_spread

Keys = TypeVar("Keys", Floats, pl.DataFrame)
Run = tuple[Any, ...]
"""Ascending values, and any arrays or frames whose rows go along with them."""
Runs = Mapping[Any, Run]
FAN_OUT = 512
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


@frozen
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
    def numbered(cls, keys: Iterable[Any], count: int) -> "Ranges":
        """For runs whose values are the numbers of the blocks that they go to."""
        return cls(count, dict.fromkeys(keys, (0, addresses(np.arange(1, count), count))))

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

    def slices(self, key: Any, ascending: Any, stride: int = 1) -> Iterator[tuple[int, slice]]:
        """Each block, or group of ``stride`` blocks, that gets some of the values, and which."""
        first, cuts = self.cuts[key]
        ends = np.concatenate([[0], np.searchsorted(ascending, cuts), [len(ascending)]])
        filled = np.flatnonzero(np.diff(ends))
        firsts = filled[run_starts((first + filled) // stride)]
        rows = (slice(*pair) for pair in pairwise([*ends[firsts].tolist(), len(ascending)]))
        return zip(((first + firsts) // stride).tolist(), rows, strict=True)

    def dealt(self, runs: Parts[Runs], work: str) -> Parts[Runs]:
        """Each block's share of the runs, for the keys that have one.

        The values are in no set order, but equal ones are in the order of their parts and rows.
        """
        return self.dealing(runs.map(lambda own: ((), own, None)), work).dealt

    def dealing(
        self,
        made: Parts[tuple[Sequence[Any], Runs, Any]],
        work: str,
        width: int = 0,
        merge: Callable[[Any, Any], Any] | None = None,
    ) -> PassOutcome:
        """The same, in a pass that also keeps ``width`` values of each part and merges a state."""
        n_parts, full = made.count, 8 * made.backend.budget.cells
        stages = ceil(log(self.count, FAN_OUT)) if min(n_parts, self.count) > FAN_OUT else 1
        fan, outcomes = ceil(self.count ** (1 / stages)), list[PassOutcome]()
        loads: Parts[Any] = made.map(lambda own: (own[0], [own[1]], own[2]))
        for stride in (fan**stage for stage in reversed(range(stages))):
            # Each group has several lanes, so that there are as many tasks as before.
            groups = -(-self.count // stride)
            lanes = max(1, n_parts // groups) if stride > 1 else 1
            sent = loads.map_numbered(partial(self._sent, stride, lanes, loads.count))
            outcomes.append(
                Pass(sent, work, width, groups * lanes, merge, streamed=stride > 1).run()
            )
            loads = outcomes[-1].dealt.map(lambda pieces: ((), _refilled(pieces, full), None))
            width, merge = 0, None
        return outcomes[0]._replace(dealt=outcomes[-1].dealt.map(_joined))

    def _sent(self, stride: int, lanes: int, n_senders: int, at: int, load: Any) -> PartOutput:
        kept, several, state = load

        def pieces(runs: Runs) -> Iterator[tuple[int, Runs]]:
            sent: dict[int, dict[Any, Run]] = {}
            for key in filter(self.cuts.__contains__, runs):
                for to, rows in self.slices(key, runs[key][0], stride):
                    sent.setdefault(to, {})[key] = tuple(array[rows] for array in runs[key])
            return ((to * lanes + at * lanes // n_senders, piece) for to, piece in sent.items())

        return PartOutput(kept, (piece for runs in several for piece in pieces(runs)), state)


def addresses(numbers: Ints, count: int) -> Ints:
    """Numbers of parts, in the smallest type that holds that many."""
    return numbers.astype(np.min_scalar_type(count))


def to_every_block(value: Any, count: int) -> Run:
    """A run that brings this value to each of the ``numbered`` blocks."""
    copies = np.empty(count, object)
    copies.fill(value)
    return addresses(np.arange(count), count), copies


def in_order(run: Run) -> Run:
    """Equal values keep their order."""
    order = np.argsort(run[0], kind="stable")
    return tuple(array[order] for array in run)


def _joined(pieces: Sequence[Runs]) -> Runs:
    def chained(arrays: Sequence[Any]) -> Any:
        if isinstance(arrays[0], pl.DataFrame):
            return pl.concat(arrays, rechunk=True)
        return np.concatenate(arrays) if arrays[1:] else arrays[0]

    runs: dict[Any, list[Run]] = {}
    for piece in pieces:
        for key, run in piece.items():
            runs.setdefault(key, []).append(run)
    return {key: tuple(map(chained, zip(*own, strict=True))) for key, own in runs.items()}


def _refilled(pieces: Iterable[Runs], full: int) -> Iterator[Runs]:
    """Pieces joined up to ``full`` bytes at a time, since sorted rows all take the same lane."""
    held, size = list[Runs](), 0
    for piece in pieces:
        held.append(piece)
        arrays = (array for run in piece.values() for array in run)
        size += sum(a.nbytes if isinstance(a, np.ndarray) else a.estimated_size() for a in arrays)
        if size >= full:
            yield {key: in_order(run) for key, run in _joined(held).items()}
            held, size = [], 0
    yield {key: in_order(run) for key, run in _joined(held).items()}
