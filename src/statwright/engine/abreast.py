"""Several tallies side by side in parts, such as the groups that are to be ranked together."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from statwright.engine.long_tally import LongTally, sorted_tallies
from statwright.engine.parts import IN_MEMORY, Parts
from statwright.engine.ranges import Ranges, Run, Runs
from statwright.engine.tallying import as_runs, tallied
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

    def values(families: Sequence[Family]) -> dict[tuple[int, int], Floats]:
        return {
            (at, len(f)): np.concatenate([t.values for t in f]) for at, f in enumerate(families)
        }

    def runs(families: Sequence[Family]) -> dict[tuple[int, int], Run]:
        every = ((at, *member) for at, f in enumerate(families) for member in enumerate(f))
        return as_runs({(at, place): _ascending(own) for at, place, own in every if len(own)})

    def family(block: int, dealt: Runs) -> Family:
        (at, width), found = owners[block], tallied(dealt)
        return [found.get((at, place), Tally.empty()) for place in range(width)]

    ranges = Ranges.of(pieces.map(values), "Ranking")
    owners, each = ranges.owners, ranges.cuts.items()
    cuts = {(at, place): own for (at, width), own in each for place in range(width)}
    blocks = Ranges(ranges.count, cuts).dealt(pieces.map(runs), "Ranking")
    return [at for at, _ in owners], blocks.map_numbered(family)


def _ascending(given: Tally) -> Tally:
    rising = (given.values[1:] > given.values[:-1]).all()
    return given if rising else Tally.of(given.values, given.counts)
