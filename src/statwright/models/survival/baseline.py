"""The cumulative hazard of a Cox model's average row. In R: ``survival::survfit`` of the fit."""

from collections.abc import Sequence
from functools import partial
from math import nan

import numpy as np

from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.engine.parts import Parts
from statwright.models.design import Columns, Variable
from statwright.numerics.arrays import Floats, Ints, opens_run
from statwright.numerics.risk_sets import RiskSets

MOST_EXACT, FINENESS, _MOST_CELLS = 10_000, 1e-3, 2_000_000


def stratum_codes(strata: Sequence[Variable], columns: Columns, n: int) -> Ints:
    """A number for each combination of levels, or -1 where a level is unknown."""
    codes, known = np.zeros(n, np.intp), np.ones(n, np.bool_)
    for variable in strata:
        own = columns[variable.name].astype(np.intp)
        codes = codes * len(variable.levels) + own
        known &= (own >= 0) & (own < len(variable.levels))
    return np.where(known, codes, -1)


@frozen
class Baseline:
    """Steps in order of stratum and time. Each stratum ends with the last time that it was watched.

    A step has the ``hazards`` up to it, their ``variances`` if the coefficients were known, and
    their ``drifts``: minus their slopes along each column of the covariance's root. A baseline
    that is not ``exact`` steps only when it has risen by ``FINENESS`` of itself.
    """

    strata: Ints
    times: Floats
    hazards: Floats
    variances: Floats
    drifts: Floats
    exact: bool

    @lazy
    def ends(self) -> Ints:
        """The last step of each stratum."""
        return np.flatnonzero(np.roll(opens_run(self.strata), -1))

    def ends_of(self, strata: Ints) -> Ints:
        """The last step of each of these strata, or -1 for one that it does not have."""
        ends = self.ends.take(np.searchsorted(self.strata[self.ends], strata), mode="clip")
        return np.where(self.strata[ends] == strata, ends, -1)

    def _first_above(self, values: Floats, ends: Ints, limits: Floats | float) -> Ints:
        """In the stratum of each end, the first step whose value passes the limit, or the next."""
        low, high = np.searchsorted(self.strata, self.strata[ends]), ends + 1
        while (is_open := low < high).any():
            middle = (low + high) // 2
            passes = values.take(middle, mode="clip") > limits
            low, high = np.where(is_open & ~passes, middle + 1, low), np.where(passes, middle, high)
        return low

    def at(self, time: float, ends: Ints) -> tuple[Floats, Floats, Floats]:
        """The hazard, variance and drift in the stratum of each end. NaN past its follow-up."""
        at = self._first_above(self.times, ends, time) - 1
        begun = (at >= 0) & (self.strata[at] == self.strata[ends])
        known = np.where(time <= self.times[ends], begun, nan)
        return self.hazards[at] * known, self.variances[at] * known, self.drifts[:, at] * known

    def time_of(self, hazards: Floats, ends: Ints) -> Floats:
        """When the stratum of each end passes that hazard, or NaN if it never does."""
        at = self._first_above(self.hazards, ends, hazards)
        return np.where(at <= ends, self.times.take(at, mode="clip"), nan)


def baseline_of(
    sets: Parts[tuple[RiskSets, Floats]], root: Floats, n_times: int
) -> Baseline | None:
    """None if very many strata make it too long to keep."""
    exact = n_times <= MOST_EXACT
    found = sets.map(partial(_steps, root, exact)).reduce(_joined, "Finding the baseline")
    if found is None:
        return None
    steps = found[:, np.lexsort((found[1], found[0]))]
    steps = steps[:, opens_run(steps[0], steps[1])]
    steps = steps[:, (steps[2] > 0) | np.roll(opens_run(steps[0]), -1)]
    return Baseline(steps[0].astype(np.intp), steps[1], steps[3], steps[4], steps[5:], exact)


def _steps(root: Floats, exact: bool, part: tuple[RiskSets, Floats]) -> Floats | None:
    """A column for each step: its stratum, its time, whether it rises, and its sums."""
    (sets, sums), slots = part, part[0].stretch.slots
    rises = sets.count > 0
    if not exact:
        both = np.maximum([sums[0], sums[0] - sets.hazard], 1e-300)
        rises &= np.subtract(*np.floor(np.log(both) / FINENESS)) > 0
    at = np.flatnonzero(rises | opens_run(slots.strata))
    if len(at) * len(sums) > _MOST_CELLS:
        return None
    own = slots.strata[at], slots.times[at], rises[at], sums[:2, at], root.T @ sums[2:, at]
    return np.vstack(own)


def _joined(first: Floats | None, second: Floats | None) -> Floats | None:
    if first is None or second is None or first.size + second.size > _MOST_CELLS:
        return None
    return np.hstack([first, second])
