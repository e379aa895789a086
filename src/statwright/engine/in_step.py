"""A function of many long tallies, in no more passes than it makes over one of them.

Each call runs until it asks for a pass. One pass then serves all the calls, and they are run again
with the answers that they have so far.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar, cast

from statwright.core.budget import Budget
from statwright.engine.long_tally import LongTally
from statwright.engine.parts import Backend, Loaded, Parts
from statwright.numerics.tally import Tally

T = TypeVar("T")


@dataclass(eq=False)
class _Wanted(Exception):
    """A pass that has not been made yet."""

    parts: Parts[Any]
    merge: Callable[[Any, Any], Any]
    only: Sequence[int]


@dataclass
class _Replay:
    """It stands in for a backend."""

    budget: Budget
    answers: Iterator[Any]

    def reduce(self, parts: Parts[T], merge: Callable[[T, T], T], only: Sequence[int], _: str) -> T:
        for answer in self.answers:
            return cast(T, answer)
        raise _Wanted(parts, merge, only)


def in_step(function: Callable[[Tally], T], tallies: Sequence[Tally]) -> list[T]:
    """Map a function that looks values up or folds over blocks, but sorts nothing.

    It runs here, several times, so it must have no side effects. Its result holds no tally that is
    still long.
    """
    found = {at: function(t) for at, t in enumerate(tallies) if not isinstance(t, LongTally)}
    waiting = {at: tally for at, tally in enumerate(tallies) if isinstance(tally, LongTally)}
    answers: dict[int, list[Any]] = {at: [] for at in waiting}
    while waiting:
        wanted: dict[Parts[Any], dict[int, _Wanted]] = {}
        for at, tally in waiting.items():
            replay = _Replay(tally.blocks.backend.budget, iter(answers[at]))
            blocks = replace(tally.blocks, backend=cast(Backend, replay))
            try:
                found[at] = function(LongTally(blocks, tally.key, tally.entries, tally.limits))
            except _Wanted as request:
                wanted.setdefault(tally.blocks, {})[at] = request.with_traceback(None)
        for blocks, requests in wanted.items():
            for at, answer in _one_pass(blocks, requests).items():
                answers[at].append(answer)
        waiting = {at: tally for at, tally in waiting.items() if at not in found}
    return [found[at] for at in range(len(tallies))]


def _one_pass(blocks: Parts[Any], requests: Mapping[int, _Wanted]) -> dict[int, Any]:
    merges = {key: request.merge for key, request in requests.items()}
    makers: dict[int, dict[int, Callable[[int, Loaded], Any]]] = {}
    for key, request in requests.items():
        for at in request.only:
            makers.setdefault(at, {})[key] = request.parts.make

    def make(at: int, loaded: Loaded) -> dict[int, Any]:
        return {key: own(at, loaded) for key, own in makers[at].items()}

    def merge(a: dict[int, Any], b: dict[int, Any]) -> dict[int, Any]:
        return a | b | {key: merges[key](a[key], b[key]) for key in a.keys() & b}

    together = Parts(blocks.backend, blocks.count, blocks.fields, make)
    return together.reduce(merge, "Going over sorted values", sorted(makers))
