"""Exact tallies and ranks of values in parts, by a sample sort.

Each part is tallied first, so a value that is tied a million times travels once.
"""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from operator import add
from typing import Any, TypeVar

import numpy as np

from statwright.engine.parts import Parts
from statwright.engine.ranges import Dealt, Ranges, Run, sampled, value_cuts
from statwright.numerics.arrays import Floats
from statwright.numerics.fold import Batch
from statwright.numerics.tally import Tally, locate

K = TypeVar("K", bound=Hashable)
_SHORT_TALLIES = 16
_WORK = "Sorting"


@dataclass(frozen=True)
class _Survey:
    """``length`` adds up the parts' tallies. ``short`` is their merger, while that is small."""

    length: int
    sample: Floats
    short: Tally | None


def _surveyed(at: int, tallies: Mapping[K, Tally], block: int, most: int) -> dict[K, _Survey]:
    surveys = {key: _Survey(len(t), sampled(t.values, at, block), t) for key, t in tallies.items()}
    return _within(surveys, most)


def _merged(first: dict[K, _Survey], second: dict[K, _Survey], most: int) -> dict[K, _Survey]:
    both = {}
    for key in first.keys() & second:
        a, b = first[key], second[key]
        short = None if a.short is None or b.short is None else a.short.merge(b.short)
        both[key] = _Survey(a.length + b.length, np.append(a.sample, b.sample), short)
    return _within(first | second | both, most)


def _within(surveys: dict[K, _Survey], most: int) -> dict[K, _Survey]:
    """Keep the shortest tallies, if each has at most ``most`` values, while they are few in all."""
    left = _SHORT_TALLIES * most
    lengths = {key: len(s.short) for key, s in surveys.items() if s.short is not None}
    for key in sorted(lengths, key=lengths.__getitem__):
        left -= lengths[key]
        if left < 0 or lengths[key] > most:
            surveys[key] = _Survey(surveys[key].length, surveys[key].sample, None)
    return surveys


def planned(pieces: Parts[Mapping[K, Tally]]) -> tuple[dict[K, Tally], Ranges]:
    """The tallies that are short enough to hold here, and blocks that the others share."""
    budget = pieces.backend.budget
    steps = pieces.map_numbered(partial(_surveyed, block=budget.block, most=budget.short))
    surveys = steps.reduce(partial(_merged, most=budget.short), _WORK)
    cuts, at, filled = {}, 0, 0
    for key, survey in surveys.items():
        if survey.short is None:
            if filled and filled + survey.length > budget.block:
                at, filled = at + 1, 0
            own = value_cuts([survey.sample], budget.block)
            cuts[key] = at, own
            at, filled = at + len(own), filled + survey.length
    short = {key: s.short for key, s in surveys.items() if s.short is not None}
    return short, Ranges(at + 1, cuts)


def as_runs(tallies: Mapping[K, Tally]) -> dict[K, Run]:
    """The counts take the smallest type that holds them."""
    return {
        key: (t.values, t.counts.astype(np.min_scalar_type(int(t.counts.max(initial=0)))))
        for key, t in tallies.items()
    }


def _by_key(dealt: Dealt) -> Iterator[tuple[Any, Floats, Floats | None]]:
    """Each key's values from all the senders, with their counts unless those are all 1."""
    for key in dict.fromkeys(key for _, runs in dealt for key in runs):
        values, counts = zip(*(runs[key] for _, runs in dealt if key in runs), strict=True)
        tied = any(some.max(initial=1) > 1 for some in counts)
        yield key, np.concatenate(values), np.concatenate(counts, dtype=float) if tied else None


def tallied(dealt: Dealt) -> dict[Any, Tally]:
    return {key: Tally.of(values, counts) for key, values, counts in _by_key(dealt)}


def sorted_blocks(pieces: Parts[Mapping[K, Tally]], ranges: Ranges) -> Parts[Mapping[K, Tally]]:
    """Each block's tally under every key that has values in it."""
    runs = ranges.dealt(pieces.map(as_runs), _WORK).map(tallied).map(as_runs).stored(_WORK)
    return runs.map(lambda own: {k: Tally(v, n.astype(float)) for k, (v, n) in own.items()})


def midranks(
    batches: Parts[Batch], known: Mapping[str, Tally | Floats | None]
) -> list[Parts[Floats]]:
    """Each row's midrank in each ``known`` column, and NaN where it has no value.

    A column's short tally, or the cuts of its blocks, save a pass.
    """

    def tallies(names: Sequence[str]) -> Parts[dict[str, Tally]]:
        return batches.map(lambda b: {name: Tally.of(b[name], b.weights) for name in names})

    names, new = list(known), [name for name, given in known.items() if given is None]
    short, found = planned(tallies(new)) if new else ({}, Ranges(0, {}))
    short |= {name: given for name, given in known.items() if isinstance(given, Tally)}
    lent = Ranges.apart({n: c for n, c in known.items() if isinstance(c, np.ndarray)}, found.count)
    ranges = Ranges(lent.count, {**found.cuts, **lent.cuts})
    answers = batches.map(lambda _: list[Any]())
    if ranges.cuts:
        asked = ranges.dealt(tallies(list(ranges.cuts)).map(as_runs), "Ranking", empty=True)
        answers = asked.map(_ranked_in_block).shuffled(batches.count, "Ranking")

    def ranks(batch: Batch, answered: Sequence[Any]) -> Iterator[Floats]:
        for name in names:
            own, places = locate(batch[name])
            if name in short:
                found = short[name].midranks[np.searchsorted(short[name].values, own.values)]
            else:
                sizes, within = zip(*(one[name] for one in answered if name in one), strict=True)
                found = np.concatenate(list(map(add, within, accumulate(sizes, initial=0))))
            yield np.append(found, np.nan)[places]

    return batches.map_beside(ranks, answers).map(list).stored_apart(len(names), "Ranking")


def _ranked_in_block(dealt: Dealt) -> Iterator[tuple[int, dict[str, tuple[int, Floats]]]]:
    """Tell each part how many cases the block has, and how its own values rank within them."""
    answers: dict[int, dict[str, tuple[int, Floats]]] = {at: {} for at, _ in dealt}
    for name, values, counts in _by_key(dealt):
        block, places = locate(values, counts)
        ends = np.cumsum([len(runs[name][0]) for _, runs in dealt])
        for (at, _), some in zip(dealt, np.split(block.midranks[places], ends[:-1]), strict=True):
            answers[at][name] = block.n, some
    return iter(answers.items())
