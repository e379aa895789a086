"""A function of many items, in no more passes than it makes for one of them."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial, reduce
from operator import or_
from typing import Any, TypeVar

from statwright.core.errors import StatwrightError
from statwright.engine.lockstep import Lockstep
from statwright.engine.long_tally import OVER_BLOCKS, Blocks, LongTally
from statwright.engine.parts import Backend, Pass, PassOutcome, run_passes, shared_run
from statwright.numerics.tally import Tally

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")
R = TypeVar("R")
Each = Callable[[Callable[[Any], Any], Sequence[Any], str], list[Any]]
_MOST_TALLIES, _PATIENCE = 256, 30.0


@dataclass(eq=False)
class _WantedPasses:
    passes: Sequence[Pass]
    outcomes: list[PassOutcome] = field(default_factory=list)


def sharing_passes(function: Callable[[T], R], items: Sequence[T], most: int) -> list[R]:
    """Map over up to ``most`` items at a time, whose passes become one. Such maps may be nested."""
    if min(most, len(items)) < 2:
        return list(map(function, items))
    threads = Lockstep(_served, _PATIENCE)

    def together(passes: Sequence[Pass]) -> list[PassOutcome]:
        threads.ask(wanted := _WantedPasses(passes))
        return wanted.outcomes or passes[0].parts.backend.run(passes)

    def run(item: T) -> R:
        shared_run.set(together)
        return function(item)

    return threads.map(run, items, most)


def _served(wanted: list[_WantedPasses]) -> None:
    """A pass that is left unanswered is made by its own thread, which then meets its own errors."""
    alike: dict[Backend, list[_WantedPasses]] = {}
    for one in wanted:
        alike.setdefault(one.passes[0].parts.backend, []).append(one)
    for some in alike.values():
        with suppress(StatwrightError):
            outcomes = iter(run_passes([own for one in some for own in one.passes]))
            for one in some:
                one.outcomes = [next(outcomes) for _ in one.passes]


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

    def where_they_lie(blocks: Blocks) -> dict[K, R]:
        wanted = single[blocks]

        def step(at: int, held: Mapping[Any, Tally]) -> dict[K, R]:
            return {
                name: function(name, held[key].between(*ends)) for name, key, ends in wanted[at]
            }

        return blocks.map_numbered(step).reduce(or_, OVER_BLOCKS, sorted(wanted))

    def the_rest() -> dict[K, R]:
        found = each(lambda name: function(name, tallies[name]), rest, "Summarising")
        return dict(zip(rest, found, strict=True))

    lying = {name for own in single.values() for placed in own.values() for name, *_ in placed}
    rest = [name for name in tallies if name not in lying]
    calls: list[Callable[[], dict[K, R]]] = [
        *(partial(where_they_lie, blocks) for blocks in single),
        the_rest,
    ]
    most = min((blocks.backend.abreast for blocks in single), default=1)
    found = reduce(or_, sharing_passes(lambda own: own(), calls, most))
    return {name: found[name] for name in tallies}
