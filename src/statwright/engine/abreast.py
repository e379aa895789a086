"""Several tallies side by side in parts, such as the groups that are to be ranked together."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from statwright.engine.long_tally import LongTally
from statwright.engine.parts import IN_MEMORY, Parts
from statwright.engine.sorting import cuts_from, packed, sampled, sorted_tallies
from statwright.numerics.arrays import Floats
from statwright.numerics.tally import Tally

Family = Sequence[Tally]


def merged(pieces: Parts[Family]) -> tuple[Tally, ...]:
    """The first tallies of all the parts as one, then the second ones, and so on."""
    found = sorted_tallies(pieces.map(lambda tallies: dict(enumerate(tallies))))
    return tuple(found[place] for place in range(len(found)))


def pieces_of(tallies: Family) -> Parts[Family]:
    """The reverse of ``merged``: parts that each hold a short piece of every tally.

    Those that are long must come from one sort.
    """
    long = {place: t for place, t in enumerate(tallies) if isinstance(t, LongTally)}
    if not long:
        return Parts.whole(tallies)
    (blocks,) = {tally.blocks for tally in long.values()}
    spans = {place: (tally.key, tally.limits) for place, tally in long.items()}
    short = [Tally.empty() if place in long else tally for place, tally in enumerate(tallies)]

    def piece(at: int, held: Mapping[Any, Tally]) -> Family:
        own = {p: held[key].between(*ends) for p, (key, ends) in spans.items() if key in held}
        return [own.get(p, Tally.empty() if at else tally) for p, tally in enumerate(short)]

    return blocks.map_numbered(piece)


def pooled(tallies: Family) -> Tally:
    """All their cases as one tally. Long ones must come from one sort, as a table's groups do."""
    return merged(pieces_of(tallies).map(lambda pieces: [Tally.joined(pieces)]))[0]


def aligned(pieces: Parts[Sequence[Family]]) -> tuple[list[int], Parts[Family]]:
    """Cut all the tallies of a family at the same values, where each part has a piece of each.

    It gives the family of each block, and the blocks: one family after another, ascending.
    """
    if pieces.backend is IN_MEMORY:
        (whole,) = pieces.gather()
        return list(range(len(whole))), Parts.made(IN_MEMORY, len(whole), whole.__getitem__)
    block = pieces.backend.budget.block

    def samples(at: int, families: Sequence[Family]) -> list[tuple[int, Floats]]:
        values = (np.concatenate([tally.values for tally in family]) for family in families)
        return [(len(f), sampled(v, at, block)) for f, v in zip(families, values, strict=True)]

    widths, cuts = [], []
    for found in zip(*pieces.map_numbered(samples).gather("Ranking"), strict=True):
        widths.append(found[0][0])
        cuts.append(cuts_from(np.concatenate([some for _, some in found]), block))
    owners = [family for family, own in enumerate(cuts) for _ in range(len(own) + 1)]

    def joined(at: int, dealt: Sequence[Mapping[int, tuple[Floats, Any]]]) -> Family:
        own = ([some[p] for some in dealt if p in some] for p in range(widths[owners[at]]))
        return [
            _tallied(*map(np.concatenate, zip(*some, strict=True))) if some else Tally.empty()
            for some in own
        ]

    dealt = pieces.map(partial(_dealt, cuts)).shuffled(len(owners), "Ranking")
    return owners, dealt.map_numbered(joined)


def _tallied(values: Floats, counts: Any) -> Tally:
    weights = counts.astype(np.float64, copy=False)
    return Tally(values, weights) if (values[1:] > values[:-1]).all() else Tally.of(values, weights)


def _dealt(
    cuts: Sequence[Floats], families: Sequence[Family]
) -> Iterator[tuple[int, dict[int, tuple[Floats, Any]]]]:
    first = 0
    for family, own in zip(families, cuts, strict=True):
        pieces: dict[int, dict[int, tuple[Floats, Any]]] = {}
        for place, given in enumerate(family):
            if len(given):
                tally = _tallied(given.values, given.counts)
                counts = packed(tally.counts)
                ends = [0, *np.searchsorted(tally.values, own).tolist(), len(tally)]
                for at, (a, b) in enumerate(pairwise(ends), first):
                    if a < b:
                        pieces.setdefault(at, {})[place] = tally.values[a:b], counts[a:b]
        yield from pieces.items()
        first += len(own) + 1
