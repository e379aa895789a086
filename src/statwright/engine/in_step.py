"""A function of many items, in no more passes than it makes for one of them."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from operator import or_
from typing import Any, TypeVar

from statwright.core.errors import StatwrightError
from statwright.engine.lockstep import Lockstep
from statwright.engine.long_tally import OVER_BLOCKS, Blocks, LongTally
from statwright.engine.parts import Loaded, Parts, shared_reduce
from statwright.numerics.tally import Tally

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")
R = TypeVar("R")
Each = Callable[[Callable[[Any], Any], Sequence[Any], str], list[Any]]
_MOST_TALLIES, _PATIENCE = 256, 5.0


@dataclass(eq=False)
class _WantedPass:
    parts: Parts[Any]
    merge: Callable[[Any, Any], Any]
    only: Sequence[int]
    work: str
    answer: tuple[Any, ...] = ()


def sharing_passes(function: Callable[[T], R], items: Sequence[T], most: int) -> list[R]:
    """Map over up to ``most`` items at a time, whose passes over the same store become one."""
    if min(most, len(items)) < 2:
        return list(map(function, items))
    threads = Lockstep(_served, _PATIENCE)

    def reduce(parts: Parts[Any], *how: Any) -> Any:
        threads.ask(wanted := _WantedPass(parts, *how))
        return wanted.answer[0] if wanted.answer else parts.backend.reduce(parts, *how)

    def run(item: T) -> R:
        shared_reduce.set(reduce)
        return function(item)

    return threads.map(run, items, most)


def _served(wanted: list[_WantedPass]) -> None:
    """A pass that is left unanswered is made by its own thread, which then meets its own errors."""
    alike: dict[Hashable, list[_WantedPass]] = {}
    for one in wanted:
        stores = frozenset(id(field.held) for field in one.parts.fields)
        alike.setdefault((id(one.parts.backend), one.parts.count, stores), []).append(one)
    for passes in alike.values():
        with suppress(StatwrightError):
            for place, answer in _one_pass(passes).items() if passes[1:] else ():
                passes[place].answer = (answer,)


def _one_pass(passes: Sequence[_WantedPass]) -> dict[int, Any]:
    merges, first = [one.merge for one in passes], passes[0]
    makers: dict[int, dict[int, Callable[[int, Loaded], Any]]] = {}
    for place, one in enumerate(passes):
        for at in one.only:
            makers.setdefault(at, {})[place] = one.parts.make

    def make(at: int, loaded: Loaded) -> dict[int, Any]:
        return {place: own(at, loaded) for place, own in makers[at].items()}

    def merge(a: dict[int, Any], b: dict[int, Any]) -> dict[int, Any]:
        return a | b | {place: merges[place](a[place], b[place]) for place in a.keys() & b}

    fields = tuple({field for one in passes for field in one.parts.fields})
    together = Parts(first.parts.backend, first.parts.count, fields, make)
    return together.reduce(merge, first.work, sorted(makers))


def in_step(function: Callable[[Tally], R], tallies: Sequence[Tally]) -> list[R]:
    """Map a function that looks values up or folds over blocks, but sorts nothing."""
    long = [tally for tally in tallies if isinstance(tally, LongTally)]
    found = iter(sharing_passes(function, long, _MOST_TALLIES))
    return [next(found) if isinstance(t, LongTally) else function(t) for t in tallies]


def each_tally(
    function: Callable[[K, Tally], R], tallies: Mapping[K, Tally], each: Each
) -> dict[K, R]:
    """Map any function. Tallies of a single block are worked on where they lie, in one pass.

    The others are mapped by ``each``, such as a table's.
    """
    single: dict[Blocks, dict[int, list[tuple[K, Hashable, tuple[float, float]]]]] = {}
    for name, tally in tallies.items():
        if isinstance(tally, LongTally) and len(tally.entries) == 1:
            placed = single.setdefault(tally.blocks, {}).setdefault(tally.entries[0].at, [])
            placed.append((name, tally.key, tally.limits))
    found: dict[K, R] = {}
    for blocks, wanted in single.items():

        def step(at: int, held: Mapping[Any, Tally], wanted: Any = wanted) -> dict[K, R]:
            return {
                name: function(name, held[key].between(*ends)) for name, key, ends in wanted[at]
            }

        found |= blocks.map_numbered(step).reduce(or_, OVER_BLOCKS, sorted(wanted))
    rest = [name for name in tallies if name not in found]
    found.update(
        zip(rest, each(lambda k: function(k, tallies[k]), rest, "Summarising"), strict=True)
    )
    return {name: found[name] for name in tallies}
