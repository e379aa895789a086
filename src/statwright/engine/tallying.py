"""Exact tallies and ranks of values in parts, by a sample sort.

Each part is tallied first, so a value that is tied a million times travels once.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from operator import add, itemgetter
from typing import Any, TypeVar

import numpy as np

from statwright.core.frozen import frozen
from statwright.engine.parts import PartOutput, Parts, Pass
from statwright.engine.ranges import Ranges, Run, Runs, addresses, in_order, sampled, value_cuts
from statwright.numerics.arrays import Floats
from statwright.numerics.fold import Batch
from statwright.numerics.tally import Tally, locate

K = TypeVar("K", bound=Hashable)
_SHORT_TALLIES = 16
_WORK = "Sorting"


@frozen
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


def _weighted(run: Run) -> tuple[Floats, Floats | None]:
    """Its values, with their counts unless those are all 1."""
    return run[0], run[1].astype(float) if run[1].max(initial=1) > 1 else None


def tallied(dealt: Runs) -> dict[Any, Tally]:
    return {key: Tally.of(*_weighted(run)) for key, run in dealt.items()}


@frozen
class SampleSort:
    """What a sort has left in its blocks, in the parts, and here.

    ``index`` lists each block's tallies as a key, the block's number, its cases and a summary.
    A part's ``replies`` say how its own values, in order, rank within their blocks.
    """

    ranges: Ranges
    blocks: Parts[Mapping[Any, Tally]] | None
    replies: Parts[Runs]
    index: list[tuple[Any, int, int, Any]]

    @classmethod
    def of(
        cls,
        pieces: Parts[Mapping[Any, Tally]],
        ranges: Ranges,
        summary: Callable[[int, Tally], Any] | None = None,
        ranked: Sequence[Any] = (),
    ) -> "SampleSort":
        """Two passes. The blocks are kept if a ``summary`` of each is wanted."""
        count, ranked = pieces.count, [key for key in ranked if key in ranges.cuts]

        def signed(at: int, tallies: Mapping[Any, Tally]) -> Runs:
            runs = as_runs(tallies)
            sender = addresses(np.array([at]), count)
            return runs | {key: (*runs[key], sender.repeat(len(tallies[key]))) for key in ranked}

        def made(at: int, dealt: Runs) -> tuple[Sequence[Any], Runs, Any]:
            own = tallied({key: run for key, run in dealt.items() if key not in ranked})
            replies = {}
            for key in filter(dealt.__contains__, ranked):
                own[key], places = locate(*_weighted(dealt[key]))
                replies[key] = in_order((dealt[key][2], own[key].midranks[places]))
            index = [(key, at, t.n, summary and summary(at, t)) for key, t in own.items()]
            return [as_runs(own)] if summary else [], replies, index

        blocks = ranges.dealt(pieces.map_numbered(signed), _WORK).map_numbered(made)
        width = 1 if summary else 0
        if ranked:
            found = Ranges.numbered(ranked, count).dealing(blocks, "Ranking", width, add)
        else:
            outputs = blocks.map(lambda own: PartOutput(own[0], state=own[2]))
            found = Pass(outputs, _WORK, width, merge=add).run()
        return cls(ranges, found.kept[0].map(_as_tallies) if summary else None, *found[1:])

    def midranks(self, key: Any, values: Parts[Floats]) -> Parts[Floats]:
        """Of the rows whose tallies were ranked under that key, and NaN where there is no value."""
        (first, cuts), sizes = self.ranges.cuts[key], np.zeros(self.ranges.count)
        for own, at, n, _ in self.index:
            sizes[at] += n * (own == key)
        before = (np.cumsum(sizes) - sizes)[first:]

        def ranks(column: Floats, replies: Runs) -> Floats:
            own, places = locate(column)
            within = replies[key][1] if len(own) else 0
            found = within + before[np.searchsorted(cuts, own.values, side="right")]
            return np.append(found, np.nan)[places]

        return values.map_beside(ranks, self.replies)


def _as_tallies(runs: Runs) -> dict[Any, Tally]:
    return {key: Tally(values, counts.astype(float)) for key, (values, counts) in runs.items()}


def midranks(
    batches: Mapping[str, Parts[Batch]],
    pieces: Callable[[Sequence[str]], Parts[Mapping[str, Tally]]],
    known: Mapping[str, Tally | Floats | None],
) -> dict[str, Parts[Floats]]:
    """Each row's midrank in each column of ``batches``, whose parts' tallies ``pieces`` gives.

    A column's ``known`` short tally, or the cuts of its blocks, save a pass.
    """
    new = [name for name, given in known.items() if given is None]
    short, found = planned(pieces(new)) if new else ({}, Ranges(0, {}))
    short |= {name: given for name, given in known.items() if isinstance(given, Tally)}
    lent = Ranges.apart({n: c for n, c in known.items() if isinstance(c, np.ndarray)}, found.count)
    ranges = Ranges(lent.count, {**found.cuts, **lent.cuts})
    values = {name: own.map(itemgetter(name)) for name, own in batches.items()}
    ranks = {name: values[name].map(partial(_ranks_by, tally)) for name, tally in short.items()}
    if long := list(ranges.cuts):
        done = SampleSort.of(pieces(long), ranges, ranked=long)
        ranks |= {name: done.midranks(name, values[name]) for name in long}
    return ranks


def _ranks_by(whole: Tally, column: Floats) -> Floats:
    own, places = locate(column)
    return np.append(whole.midranks[np.searchsorted(whole.values, own.values)], np.nan)[places]
