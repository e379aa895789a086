"""Exact tallies and ranks of values in parts, by a sample sort.

Each part is tallied first, so a value that is tied a million times travels once. Cuts come from a
sample of the parts' distinct values, so wild outliers do not unbalance the blocks.
"""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from statwright.engine.long_tally import Entry, LongTally
from statwright.engine.parts import Parts
from statwright.numerics.arrays import Floats
from statwright.numerics.fold import Batch
from statwright.numerics.tally import Tally, locate

K = TypeVar("K", bound=Hashable)
Packed = tuple[Floats, Any]
SAMPLES_A_BLOCK = 64
_SHORT_TALLIES = 16
_WORK = "Sorting"


@dataclass(frozen=True)
class _Survey:
    """``length`` adds up the parts' tallies. ``short`` is their merger, while that is small."""

    length: int
    sample: Floats
    short: Tally | None


def _stride(block: int) -> int:
    return max(1, block // SAMPLES_A_BLOCK)


def sampled(values: Floats, at: int, block: int) -> Floats:
    """Evenly spaced values of the part with this number. Each part starts at another place."""
    stride = _stride(block)
    return values[int(at * 0.6180339887 % 1 * stride) :: stride].copy()


def cuts_from(sample: Floats, block: int) -> Floats:
    """Where blocks of about that many values start, given all that the parts ``sampled``."""
    each = block // _stride(block)
    return np.unique(np.sort(sample)[each::each])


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


@dataclass(frozen=True)
class BlockCuts:
    """For each key, the number of its first block and the values at which the next ones start."""

    count: int
    cuts: Mapping[Any, tuple[int, Floats]]

    def dealt(self, tallies: Mapping[K, Tally]) -> Iterator[tuple[int, dict[K, Packed]]]:
        """A piece for every block of every key, an empty one too."""
        pieces: dict[int, dict[K, Packed]] = {}
        for key, tally in tallies.items():
            if key in self.cuts:
                first, cuts = self.cuts[key]
                ends = [0, *np.searchsorted(tally.values, cuts).tolist(), len(tally)]
                counts = packed(tally.counts)
                for at, (a, b) in enumerate(pairwise(ends), first):
                    pieces.setdefault(at, {})[key] = tally.values[a:b], counts[a:b]
        return iter(pieces.items())


def packed(counts: Floats) -> Any:
    return counts.astype(np.min_scalar_type(int(counts.max(initial=0))))


def _planned(pieces: Parts[Mapping[K, Tally]]) -> tuple[dict[K, Tally], BlockCuts]:
    """The tallies that are short enough to hold here, and blocks for the others."""
    budget = pieces.backend.budget
    steps = pieces.map_numbered(partial(_surveyed, block=budget.block, most=budget.short))
    surveys = steps.reduce(partial(_merged, most=budget.short), _WORK)
    cuts, at, filled = {}, 0, 0
    for key, survey in surveys.items():
        if survey.short is None:
            if filled and filled + survey.length > budget.block:
                at, filled = at + 1, 0
            own = cuts_from(survey.sample, budget.block)
            cuts[key] = at, own
            at, filled = at + len(own), filled + survey.length
    short = {key: s.short for key, s in surveys.items() if s.short is not None}
    return short, BlockCuts(at + 1, cuts)


def _by_key(pieces: Sequence[Mapping[K, Packed]]) -> Iterator[tuple[K, Floats, Floats | None]]:
    """Each key's values from all the pieces, with their counts unless those are all 1."""
    for key in dict.fromkeys(key for piece in pieces for key in piece):
        values, counts = zip(*(piece[key] for piece in pieces if key in piece), strict=True)
        tied = any(some.max(initial=1) > 1 for some in counts)
        yield key, np.concatenate(values), np.concatenate(counts, dtype=float) if tied else None


def _block(pieces: Sequence[Mapping[K, Packed]]) -> dict[K, Packed]:
    tallies = ((key, Tally.of(values, counts)) for key, values, counts in _by_key(pieces))
    return {key: (tally.values, packed(tally.counts)) for key, tally in tallies if len(tally)}


def _unpacked(block: Mapping[K, Packed]) -> dict[K, Tally]:
    return {key: Tally(values, counts.astype(float)) for key, (values, counts) in block.items()}


def sorted_tallies(pieces: Parts[Mapping[K, Tally]]) -> dict[K, Tally]:
    """Merge the parts' tallies under each key, such as a column or a group, all in one shuffle."""
    found, layout = _planned(pieces)
    if not layout.cuts:
        return found
    dealt = pieces.map(layout.dealt).shuffled(layout.count, _WORK)
    blocks = dealt.map(_block).stored(_WORK).map(_unpacked)
    indexed = blocks.map_numbered(lambda at, held: [(k, Entry.of(at, b)) for k, b in held.items()])
    entries: dict[K, list[Entry]] = {key: [] for key in layout.cuts}
    for listed in indexed.gather(_WORK):
        for key, entry in listed:
            entries[key].append(entry)
    return found | {k: LongTally(blocks, k, e) if e else Tally.empty() for k, e in entries.items()}


def midranks(batches: Parts[Batch], known: Mapping[str, Tally | None]) -> list[Parts[Floats]]:
    """Each row's midrank in each ``known`` column, and NaN where it has no value.

    A column's tally, if given, saves a pass. A long one only lends its cuts, so it may have more
    rows than the batches do.
    """

    def tallies(names: Sequence[str]) -> Parts[dict[str, Tally]]:
        return batches.map(lambda b: {name: Tally.of(b[name], b.weights) for name in names})

    names, new = list(known), [name for name, tally in known.items() if tally is None]
    short, layout = _planned(tallies(new)) if new else ({}, BlockCuts(0, {}))
    for name, tally in known.items():
        if isinstance(tally, LongTally):
            cuts = np.array([entry.moments.min for entry in tally.entries[1:]])
            layout = BlockCuts(
                layout.count + len(cuts) + 1, {**layout.cuts, name: (layout.count, cuts)}
            )
        elif tally is not None:
            short[name] = tally
    pieces = tallies(list(layout.cuts))
    answers = batches.map(lambda _: list[Any]())
    if layout.cuts:
        signed = pieces.map_numbered(lambda at, t: ((to, (at, p)) for to, p in layout.dealt(t)))
        asked = signed.shuffled(layout.count, "Ranking")
        answers = asked.map(_ranked_in_block).shuffled(batches.count, "Ranking")

    def ranks(both: tuple[Any, ...]) -> Iterator[Floats]:
        batch, answered = both
        for name in names:
            own, places = locate(batch[name])
            if name in short:
                found = short[name].midranks[np.searchsorted(short[name].values, own.values)]
            else:
                blocks = [answer[name] for answer in answered if name in answer]
                before = np.cumsum([0, *(n for n, _ in blocks)])
                found = np.concatenate(
                    [some + n for (_, some), n in zip(blocks, before, strict=False)]
                )
            yield np.append(found, np.nan)[places]

    ranked = batches.beside(answers).map(lambda both: list(ranks(both)))
    return ranked.stored_apart(len(names), "Ranking")


def _ranked_in_block(
    signed: Sequence[tuple[int, Mapping[str, Packed]]],
) -> Iterator[tuple[int, dict[str, tuple[int, Floats]]]]:
    """Tell each part how many cases the block has, and how its own values rank within them."""
    answers: dict[int, dict[str, tuple[int, Floats]]] = {at: {} for at, _ in signed}
    for name, values, counts in _by_key([piece for _, piece in signed]):
        block, places = locate(values, counts)
        ends = np.cumsum([len(piece[name][0]) for _, piece in signed])
        for (at, _), some in zip(signed, np.split(block.midranks[places], ends[:-1]), strict=True):
            answers[at][name] = block.n, some
    return iter(answers.items())
