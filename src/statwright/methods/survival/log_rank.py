"""The sums of the log-rank test. In R: ``survival::survdiff``."""

from collections.abc import Iterator, Sequence
from functools import reduce
from math import nan, sqrt
from operator import add
from typing import Self

import numpy as np

from statwright.core.frozen import frozen
from statwright.methods.survival.life_table import LifeTable, Lines, net_loss
from statwright.numerics.arrays import Floats, sums_by_code
from statwright.numerics.distributions import Estimate
from statwright.numerics.estimates import JointTest

Pairs = Sequence[tuple[int, int]]
_CELLS = 1 << 20


@frozen
class LogRankSums:
    """Each group's events, and their mean and covariance if all groups shared one hazard.

    ``pairs`` has a column for each pair alone: the first's excess of events, and its variance.
    """

    observed: Floats
    expected: Floats
    covariance: Floats
    pairs: Floats

    @classmethod
    def of(cls, life: LifeTable, pairs: Pairs) -> "LogRankSums":
        at_risk = life.totals(net_loss)[0] - life.earlier(net_loss)[:, 0]

        def own(part: int, lines: Lines) -> "LogRankSums":
            return reduce(add, (cls._at(*both, pairs) for both in _by_time(lines, at_risk[part])))

        return life.parts.map_numbered(own).reduce(add)

    @classmethod
    def _at(cls, at_risk: Floats, events: Floats, pairs: Pairs) -> Self:
        expected, weights = _hypergeometric(at_risk, events)
        covariance = np.diag(at_risk @ (weights * at_risk.sum(axis=0)))
        apart = np.zeros((2, len(pairs)))
        for place, (a, b) in enumerate(pairs):
            own, spread = _hypergeometric(at_risk[[a, b]], events[[a, b]])
            apart[:, place] = events[a].sum() - own[0], (at_risk[a] * at_risk[b]) @ spread
        return cls(events.sum(axis=1), expected, covariance - at_risk * weights @ at_risk.T, apart)

    def __add__(self, other: Self) -> Self:
        return type(self)(*map(add, vars(self).values(), vars(other).values()))

    @property
    def test(self) -> JointTest:
        """Groups that are never at risk beside the others take no degree of freedom."""
        excess, sd = self.observed - self.expected, np.sqrt(np.diag(self.covariance).clip(0))
        kept = sd > 1e-6
        correlations = self.covariance[np.ix_(kept, kept)] / np.outer(sd[kept], sd[kept])
        sizes, directions = np.linalg.eigh(correlations)
        parts = (excess[kept] / sd[kept] @ directions)[sizes > 1e-9] ** 2 / sizes[sizes > 1e-9]
        return JointTest(float(parts.sum()) if len(parts) else nan, len(parts))

    def excess(self, pair: int) -> Estimate:
        return Estimate(float(self.pairs[0, pair]), sqrt(self.pairs[1, pair]))


def _hypergeometric(at_risk: Floats, events: Floats) -> tuple[Floats, Floats]:
    """Each group's expected events, and at each time the covariance for one case of each of two."""
    n, d = np.maximum(at_risk.sum(axis=0), 1), events.sum(axis=0)
    return at_risk @ (d / n), d * (n - d) / (np.maximum(n - 1, 1) * n**2)


def _by_time(lines: Lines, at_risk: Floats) -> Iterator[tuple[Floats, Floats]]:
    """Those at risk and the events, with a row for each group, for some times of events."""
    size, times = len(at_risk), np.unique(lines["time"][lines["events"] > 0])
    # A line counts at the last event that is not later than itself, and those before any at none.
    places, step = times.searchsorted(np.asarray(lines["time"]), "right"), max(_CELLS // size, 1)
    terms = np.array([*net_loss(lines), lines["events"]])
    for first in range(0, len(times) + 1, step):
        width = min(step, len(times) + 1 - first)
        own = np.flatnonzero((places >= first) & (places < first + width))
        cells = lines["group"][own] * width + places[own] - first
        lost, events = sums_by_code(cells, size * width, terms[:, own]).reshape(2, size, width)
        yield at_risk[:, None] - np.cumsum(lost, axis=1) + lost, events
        at_risk = at_risk - lost.sum(axis=1)
