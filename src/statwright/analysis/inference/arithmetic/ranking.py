"""Groups ranked together, a block of values at a time. Tied values share their mean rank."""

from collections.abc import Iterator, Sequence
from functools import partial, reduce
from operator import add

import numpy as np

from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.engine.abreast import Family, aligned, pieces_of
from statwright.engine.parts import Parts
from statwright.numerics.arrays import Flags, Floats, Ints, count_codes, weighted_sum
from statwright.numerics.fold import merged_by_key
from statwright.numerics.moments import Moments
from statwright.numerics.tally import Tally

EXACT_BELOW = 50


def expanded(tally: Tally) -> Floats:
    return np.repeat(tally.values, tally.counts.astype(np.intp))


def subset_sums(ranks: Floats, size: int | None = None) -> tuple[Floats, Floats]:
    """Each sum that a subset of the ranks can have, and in how many ways: of this size, or any."""
    doubled = np.rint(2 * ranks).astype(np.intp)
    ways = np.zeros((len(ranks) + 1, doubled.sum() + 1))
    ways[0, 0] = 1
    for rank in doubled.tolist():
        ways[1:, rank:] += ways[:-1, :-rank].copy()
    chosen = ways.sum(axis=0) if size is None else ways[size]
    possible = np.flatnonzero(chosen)
    return possible / 2, chosen[possible]


@frozen(eq=False)
class Ranked:
    """The moments and the sum of each group's ranks among all the values.

    ``listed`` has the ranks themselves, if they are few enough for an exact test. Two groups have
    ``placements``: for each case, how many of the other group lie below it, counting ties as half.
    Those of the second group are negated.
    """

    groups: tuple[Moments, ...]
    sums: tuple[float, ...]
    n_distinct: int
    placements: tuple[Moments, ...]
    listed: tuple[Floats, ...]

    @staticmethod
    def of(groups: Sequence[Tally]) -> "Ranked":
        return ranked_each(pieces_of(groups).map(lambda family: [family]))[0]

    @lazy
    def pooled(self) -> Moments:
        return reduce(Moments.merge, self.groups)

    @property
    def has_ties(self) -> bool:
        return self.n_distinct < self.pooled.n

    def merge(self, higher: "Ranked") -> "Ranked":
        return Ranked(
            tuple(map(Moments.merge, self.groups, higher.groups)),
            tuple(map(add, self.sums, higher.sums)),
            self.n_distinct + higher.n_distinct,
            tuple(map(Moments.merge, self.placements, higher.placements)),
            tuple(map(np.append, self.listed, higher.listed)),
        )


def ranked_each(pieces: Parts[Sequence[Family]]) -> list[Ranked]:
    """Rank the groups of each family together, from parts that hold a piece of every group."""
    owners, blocks = aligned(pieces)
    settings: dict[int, _Setting] = {}
    if len(set(owners)) < len(owners):
        families: dict[int, dict[int, _Outline]] = {}
        for at, outline in enumerate(blocks.map(_Outline.of).gather("Ranking")):
            if outline is not None:
                families.setdefault(owners[at], {})[at] = outline
        for outlines in families.values():
            settings |= zip(outlines, _settings(list(outlines.values())), strict=True)

    def step(at: int, groups: Family) -> dict[int, Ranked]:
        return {owners[at]: _ranked(groups, settings.get(at) or _Setting.alone(groups))}

    merge = partial(merged_by_key, merge=Ranked.merge)
    return list(blocks.map_numbered(step).reduce(merge, "Ranking").values())


def _apart(lower: Floats, higher: Floats) -> Flags:
    """Neighbours that only rounding tells apart, like 0.1 + 0.2 and 0.3, are ties."""
    return higher > lower + np.minimum(4e-16 * abs(higher), 0.25)


def _runs(groups: Family) -> tuple[int, list[Ints]]:
    """How many runs of tied values there are, and the run of each value of each group."""
    values = np.concatenate([group.values for group in groups])
    order = np.argsort(values, kind="stable")
    ordered = values[order]
    apart = _apart(ordered[:-1], ordered[1:])
    runs = np.empty(len(values), np.intp)
    runs[order] = np.cumsum(np.concatenate([[False], apart]))
    ends = np.cumsum([len(group) for group in groups[:-1]], dtype=np.intp)
    return int(apart.sum()) + bool(len(values)), np.split(runs, ends)


@frozen(eq=False)
class _Outline:
    """A block's range, and each group's cases: in all, and in its first and last runs of ties."""

    low: float
    high: float
    n_runs: int
    sizes: Floats
    first: Floats
    last: Floats

    @staticmethod
    def of(groups: Family) -> "_Outline | None":
        count, runs = _runs(groups)
        if not count:
            return None
        first, last = (
            np.array([g.counts[own == end].sum() for g, own in zip(groups, runs, strict=True)])
            for end in (0, count - 1)
        )
        present, sizes = [g for g in groups if len(g)], np.array([float(g.n) for g in groups])
        low, high = min(g.low for g in present), max(g.high for g in present)
        return _Outline(low, high, count, sizes, first, last)


@frozen(eq=False)
class _Setting:
    """Each group's cases in the blocks ``before`` this one, and those outside it that tie with its
    lowest value and with its highest. ``n`` counts the cases of all the blocks."""

    n: float
    before: Floats
    tied_below: Floats
    tied_above: Floats

    @staticmethod
    def alone(groups: Family) -> "_Setting":
        return _Setting(sum(group.n for group in groups), *np.zeros((3, len(groups))))

    def below(self, counts: Floats, which: int | slice) -> Floats:
        """For each run, how many cases of these groups lie below it, and half of those in it."""
        found = np.cumsum(counts)
        found -= counts / 2
        found += self.before[which].sum()
        found[:1] -= self.tied_below[which].sum() / 2
        found[-1:] += self.tied_above[which].sum() / 2
        return found


def _settings(blocks: Sequence[_Outline]) -> Iterator[_Setting]:
    highs, lows = np.array([(block.high, block.low) for block in blocks]).T
    joins = np.flatnonzero(~_apart(highs[:-1], lows[1:])).tolist()
    sizes = np.array([block.sizes for block in blocks])
    below, above = np.zeros((2, *sizes.shape))
    # A run of ties can pass right through a block.
    for at in joins:
        below[at + 1] = blocks[at].last + below[at] * (blocks[at].n_runs == 1)
    for at in reversed(joins):
        above[at] = blocks[at + 1].first + above[at + 1] * (blocks[at + 1].n_runs == 1)
    n, before = float(sizes.sum()), np.cumsum(sizes, axis=0) - sizes
    return (_Setting(n, *rows) for rows in zip(before, below, above, strict=True))


def _ranked(groups: Family, setting: _Setting) -> Ranked:
    count, runs = _runs(groups)
    weights, placements = [group.counts for group in groups], []
    if len(groups) == 2:
        first, second = (
            setting.below(count_codes(runs[at], count, weights[at]), at) for at in (0, 1)
        )
        placements = [
            Moments.of(second[runs[0]], weights[0]),
            Moments.of(-first[runs[1]], weights[1]),
        ]
        ranks = np.add(first, second, out=first)
    else:
        counts = count_codes(np.concatenate(runs), count, np.concatenate(weights))
        ranks = setting.below(counts, slice(None))
    ranks += 0.5
    each = [ranks[own] for own in runs]
    return Ranked(
        tuple(map(Moments.of, each, weights)),
        tuple(map(weighted_sum, each, weights)),
        count - bool(setting.tied_below.any()),
        tuple(placements),
        tuple(map(expanded, map(Tally, each, weights))) if setting.n < EXACT_BELOW else (),
    )
