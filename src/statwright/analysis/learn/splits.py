"""Dividing cases into those that train a model and those that test it.

The cases come in random order, so dealing them out in turn needs no more chance.
"""

import numpy as np

from statwright.analysis.learn.placement import periods_of
from statwright.core.frozen import frozen
from statwright.numerics.arrays import Flags, Floats, Ints

Split = tuple[Ints, Ints]
_INNER_FOLDS = 3
# From this many rows, one inner split tells the candidates apart as well as three do on fewer.
_PLENTY = 4_000
# Below that, costly fits stop once this many rows, units and rarer cases are held out.
_ENOUGH_ROWS, _ENOUGH_UNITS, _ENOUGH_IN_CLASS = 600, 6, 60


@frozen(eq=False)
class SplitRules:
    """What a split respects: the shares of ``strata``, whole ``units``, the order of ``times``."""

    strata: Ints
    units: Ints
    times: Floats | None = None

    def take(self, rows: Ints) -> "SplitRules":
        times = None if self.times is None else self.times[rows]
        return SplitRules(self.strata[rows], self.units[rows], times)

    def folds(self, k: int) -> list[Split]:
        """In time, each of the last k of k + 1 periods is tested on what came before it."""
        if self.times is not None:
            period = self.periods(k + 1)
            return _usable([(period < at, period == at) for at in range(1, k + 1)])
        fold = self._turns() % k
        return _usable([(fold != at, fold == at) for at in range(k)])

    def holdout(self, share: float) -> list[Split]:
        """In time, the latest rows are held out."""
        if self.times is not None:
            held = self.times > np.quantile(self.times, 1 - share, method="inverted_cdf")
            held |= self.times == self.times.max()
        else:
            turns = self._turns()
            held = np.floor((turns + 1) * share + 1e-9) > np.floor(turns * share + 1e-9)
        return _usable([(~held, held)])

    def inner(self, *, is_costly: bool = False) -> list[Split]:
        """The splits that tune and choose. A lone unit can only be tested on itself."""
        n, folds = len(self.units), self.folds(_INNER_FOLDS)
        found = self.holdout(0.25) if n >= _PLENTY else []
        return (
            found
            or (self._enough_of(folds) if is_costly else folds)
            or SplitRules(self.strata, self.units).folds(_INNER_FOLDS)
            or [(np.arange(n), np.arange(n))]
        )

    def _enough_of(self, splits: list[Split]) -> list[Split]:
        """The last few, which in time are the latest."""
        for first in range(len(splits) - 1, 0, -1):
            held = self.take(np.concatenate([test for _, test in splits[first:]]))
            classes = np.bincount(held.strata, minlength=self.strata.max() + 1)
            is_varied = len(np.unique(held.units)) >= _ENOUGH_UNITS
            if is_varied and classes.sum() >= _ENOUGH_ROWS and classes.min() >= _ENOUGH_IN_CLASS:
                return splits[first:]
        return splits

    def periods(self, count: int) -> Ints:
        assert self.times is not None
        return periods_of(self.times, count)

    def _turns(self) -> Ints:
        """When each case's unit is dealt: by its rarest class, and then largest first."""
        _, first, unit, sizes = np.unique(self.units, True, True, True)
        rarity = np.argsort(np.argsort(np.bincount(self.strata), kind="stable"))[self.strata]
        rarest = np.full(len(sizes), rarity.max())
        np.minimum.at(rarest, unit, rarity)
        return np.argsort(np.lexsort((first, -sizes, rarest)))[unit]


def _usable(pairs: list[tuple[Flags, Flags]]) -> list[Split]:
    return [(np.flatnonzero(a), np.flatnonzero(b)) for a, b in pairs if a.any() and b.any()]
