"""Hodges and Lehmann's estimates: the shift, in the data's units, that goes with a rank test."""

from collections.abc import Sequence
from math import floor, inf, sqrt

import numpy as np

from statwright.analysis.inference.arithmetic.ranking import EXACT_BELOW, subset_sums
from statwright.analysis.inference.figures import Asked, Bounded
from statwright.core.frozen import frozen
from statwright.engine.abreast import merged, pieces_of
from statwright.engine.in_step import in_step
from statwright.numerics.arrays import Floats, Ints, ranges
from statwright.numerics.decimals import difference
from statwright.numerics.distributions import Normal
from statwright.numerics.tally import Tally

MOST_VALUES = 50_000
_MOST_GROUPS_GATHERED = 10


def needs_grid(groups: Sequence[Tally]) -> bool:
    return sum(map(len, groups)) > MOST_VALUES


def coarsened(groups: Sequence[Tally]) -> Sequence[Tally]:
    """The same groups if their values are few; else with each value rounded to a shared grid.

    The grid holds even quantiles of each group, so neither a heavy tie nor a small group is moved.
    A few groups come back as short tallies, wherever they were held.
    """
    if not needs_grid(groups):
        return in_step(lambda group: group.loaded(), groups)
    share = -(-MOST_VALUES // len(groups))

    def marks(group: Tally) -> Floats:
        return group.nth(np.rint(np.linspace(1, group.n, min(share, group.n))))

    grid = np.unique(np.concatenate(in_step(marks, groups)))
    limits = np.append(grid[:-1] / 2 + grid[1:] / 2, inf)

    def rounded(block: Tally) -> Tally:
        if not len(block):
            return block
        first, last = np.searchsorted(limits, [block.low, block.high])
        own = slice(first, last + 1)
        counts = np.diff(block.count_below(limits[own], inclusive=True), prepend=0)
        return Tally(grid[own][counts > 0], counts[counts > 0])

    if len(groups) > _MOST_GROUPS_GATHERED:
        return merged(pieces_of(groups).map(lambda pieces: list(map(rounded, pieces))))
    return in_step(lambda group: group.over_blocks(lambda b, _: rounded(b), Tally.merge), groups)


@frozen(eq=False)
class _Sums:
    """Every sum of a value from each tally, in order, without listing them all.

    With ``diagonal``, the tallies are the same, and a case added to itself counts twice.
    """

    first: Tally
    second: Tally
    diagonal: bool = False

    def _ends(self, limit: float) -> Ints:
        return np.searchsorted(self.second.values, limit - self.first.values, side="right")

    def _count(self, ends: Ints) -> float:
        below = np.where(ends > 0, self.second.cumulative[ends - 1], 0.0)
        own = self.diagonal * (ends > np.arange(len(ends)))
        return float(np.sum(self.first.counts * (below + own)))

    def nth(self, rank: float) -> float:
        """Halve the range until few sums are left in it, and then list those."""
        low, high = (float(self.first.values[end] + self.second.values[end]) for end in (0, -1))
        starts = np.zeros(len(self.first), np.intp)
        stops = np.full(len(self.first), len(self.second))
        while (
            np.sum(stops - starts) > 2 * MOST_VALUES and low < (middle := low / 2 + high / 2) < high
        ):
            ends = self._ends(middle)
            if self._count(ends) >= rank:
                high, stops = middle, ends
            else:
                low, starts = middle, ends
        if np.sum(lengths := stops - starts) > 2 * MOST_VALUES:
            return high
        i, j = np.repeat(np.arange(len(lengths)), lengths), ranges(starts, lengths)
        weights = self.first.counts[i] * (self.second.counts[j] + self.diagonal * (i == j))
        sums = Tally.of(difference(self.first.values[i], -self.second.values[j]), weights)
        return float(sums.nth(rank - self._count(starts)))


def _depth(total: float, sd: float, exact: tuple[Floats, Floats] | None, tail: float) -> int:
    """How many sums in from its end a limit lies, so that at most ``tail`` is left outside."""
    if not tail:
        return 0
    if exact is None:
        return max(0, floor(total / 2 + 0.5 - Normal().upper_quantile(tail) * sd))
    return int(np.sum(np.cumsum(exact[1]) <= tail * (1 + 1e-12) * exact[1].sum()))


def _median_of(
    sums: _Sums, total: int, sd: float, exact: tuple[Floats, Floats] | None, asked: Asked
) -> Bounded:
    def nth(rank: int) -> float:
        each = 2 if sums.diagonal else 1
        return -inf if rank < 1 else inf if rank > total else sums.nth(each * rank) / each

    below, above = (_depth(total, sd, exact, tail) for tail in asked.tails)
    middles = {(total + 1) // 2, total // 2 + 1}
    return Bounded(sum(map(nth, middles)) / len(middles), nth(below), nth(total + 1 - above))


def shift(first: Tally, second: Tally, asked: Asked) -> Bounded:
    """The median of all differences between the groups. In R: ``wilcox.test(conf.int = TRUE)``."""
    pairs, n = first.n * second.n, first.n + second.n
    exact = subset_sums(np.arange(1.0, n + 1), first.n) if n < EXACT_BELOW else None
    first, second = coarsened([first, second])
    sums = _Sums(first, Tally(-second.values[::-1], second.counts[::-1]))
    return _median_of(sums, pairs, sqrt(pairs * (n + 1) / 12), exact, asked)


def pseudomedian(sample: Tally, asked: Asked) -> Bounded:
    """The median of the means of all pairs of values. Unlike R's, it keeps zeros."""
    (sample,), n = coarsened([sample]), sample.n
    exact = subset_sums(np.arange(1.0, n + 1)) if n < EXACT_BELOW else None
    sd = sqrt(n * (n + 1) * (2 * n + 1) / 24)
    return _median_of(_Sums(sample, sample, diagonal=True), n * (n + 1) // 2, sd, exact, asked)
