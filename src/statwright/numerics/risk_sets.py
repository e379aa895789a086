"""Cox's partial likelihood with Efron's ties, over one stretch of rows that lie in order of time.

Within a stratum, time runs backwards. A row joins the risk set with a mark where its follow-up
ends, and one that entered late leaves it again with a mark of negative weight. So the risk set is
a running sum. A *slot* is the marks from just before one event's time to the next.
"""

from functools import reduce
from itertools import chain
from operator import add
from typing import Self

import numpy as np

from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.numerics.arrays import (
    Floats,
    Ints,
    count_codes,
    opens_run,
    slices,
    sums_by_sorted_code,
)
from statwright.numerics.newton import Surface
from statwright.numerics.running import running_sums

_LARGEST_LOG, _SUMMED_SINGLY, _CACHED_ROWS = 300.0, 64, 16_384


def efron_sums(share: Floats, count: Floats) -> Floats:
    """Σ log q, Σ 1/q and Σ 1/q², where q is what is left of the risk as ``count`` ties leave it.

    The tied rows hold this ``share`` of the risk. Past the smallest few terms, Euler and
    Maclaurin's formula is exact to rounding, so that a count of millions takes no longer.
    """
    rest, step, sums = 1 - share, share / np.maximum(count, 1), np.zeros((3, len(share)))
    at = np.arange(len(share))
    for k in range(1, _SUMMED_SINGLY + 1):
        if not len(at := at[count[at] >= k]):
            return sums
        left = rest[at] + k * step[at]
        sums[:, at] += np.log(left), 1 / left, 1 / left**2
    more, step = count[at] - _SUMMED_SINGLY, step[at]
    ends = rest[at] + step * np.array([more * 0, more]) + step * (_SUMMED_SINGLY + 0.5)
    (low, high), t = ends, step / ends
    reach = np.log1p(more * step / low) / step
    integrals = np.array([more * (np.log(high) - 1) + low * reach, reach, more / (low * high)])
    slopes = np.array([t, -t / ends, -2 * t / ends**2])
    thirds = np.array([2, 6, 12])[:, None, None] * slopes * t**2
    sums[:, at] += integrals + np.diff(7 * thirds / 5760 - slopes / 24, axis=1)[:, 0]
    return sums


def _cross_products(x: Floats, weights: Floats) -> Floats:
    """A few columns at a time, which spares a weighted copy of them all."""
    parts = ((x[:, at] * weights[at]) @ x[:, at].T for at in slices(len(weights), _CACHED_ROWS))
    return reduce(add, parts)


@frozen
class Slots:
    """The slot of each mark; and each slot's last mark, stratum, time and own count of events.

    The ``tied`` ones have several events, or may have more in the next stretch or the last. Each
    of those has ``n_tied`` cases that end in one, whose weights add up to its ``events``.
    """

    of_mark: Ints
    ends: Ints
    strata: Ints
    times: Floats
    events: Floats
    tied: Ints
    n_tied: Floats

    @classmethod
    def of(cls, strata: Ints, times: Floats, events: Floats, cases: Floats | None = None) -> Self:
        """A stratum's latest time has a slot to itself, which another stretch may share."""
        new_stratum, new_time = opens_run(strata), opens_run(strata, times)
        starts = np.flatnonzero(new_time)
        ends = np.append(starts[1:], len(times))
        sums = np.diff(np.cumsum(events)[ends - 1], prepend=0)
        closes = (sums > 0) | new_stratum[starts]
        closes |= np.append(new_stratum[starts[1:]], True)
        ends = ends[closes] - 1
        of_mark = np.repeat(np.arange(len(ends)), np.diff(ends, prepend=-1))
        counts = sums[closes]
        n_cases = counts if cases is None else count_codes(of_mark, len(ends), cases)
        is_tied = n_cases > 1
        is_tied[[0, -1]] = True
        tied = np.flatnonzero(is_tied)
        return cls(of_mark, ends, strata[ends], times[ends], counts, tied, n_cases[tied])

    def __len__(self) -> int:
        return len(self.ends)

    def summed(self, values: Floats) -> Floats:
        """The marks' values, added up in each slot."""
        return sums_by_sorted_code(self.of_mark, len(self), values)


@frozen
class MarkedRows:
    """Some marks. ``x`` has a row for each predictor, and ``events`` the weight of each event."""

    x: Floats
    offset: Floats | float
    weights: Floats
    events: Floats
    slots: Slots

    @lazy
    def tied_events(self) -> tuple[Ints, Ints]:
        """The marks that are events in a tied slot, and which of those slots each is in."""
        ties = np.full(len(self.slots), -1)
        ties[self.slots.tied] = np.arange(len(self.slots.tied))
        marks = np.flatnonzero((self.events > 0) & (ties[self.slots.of_mark] >= 0))
        return marks, ties[self.slots.of_mark[marks]]

    def sums(self, coefficients: Floats) -> "SlotSums":
        eta = np.clip(coefficients @ self.x + self.offset, -_LARGEST_LOG, _LARGEST_LOG)
        risk, (marks, ties) = self.weights * np.exp(eta), self.tied_events
        slots, size = self.slots, len(self.x) + 1
        joining, leaving = np.empty((size, len(slots))), np.empty((size + 2, len(slots.tied)))
        leaving[:2] = slots.n_tied, slots.events[slots.tied]
        for at, values in enumerate(chain([risk], (row * risk for row in self.x))):
            joining[at] = slots.summed(values)
            leaving[at + 2] = sums_by_sorted_code(ties, len(slots.tied), values.take(marks))
        return SlotSums(self, eta, risk, joining, leaving)


@frozen
class SlotSums:
    """``joining`` has the risk that each slot adds, over the risk times each predictor.

    ``leaving`` has the same for the events of each tied slot, under their cases and weights.
    """

    stretch: MarkedRows
    eta: Floats
    risk: Floats
    joining: Floats
    leaving: Floats


class RiskSets:
    """What Efron's approximation gives in each slot, once its sums take in any other stretches.

    ``hazard`` is the slot's step in the baseline, ``means`` are the predictors' expected values in
    an event, and ``share`` is this stretch's part of the slot's ``count`` of events.
    """

    def __init__(self, sums: SlotSums) -> None:
        self.stretch, self.eta, self.risk = sums.stretch, sums.eta, sums.risk
        slots, tied = sums.stretch.slots, sums.stretch.slots.tied
        cases, count, lost = sums.leaving[:3]
        totals = running_sums(sums.joining, slots.strata)
        self.count = slots.events.copy()
        self.count[tied] = count
        self.share = slots.events / np.where(self.count > 0, self.count, 1)
        self.total = np.where(self.count > 0, np.maximum(totals[0], 1e-140), 1.0)
        self.total[tied] = total = np.maximum(self.total[tied], lost)
        self.means = np.divide(totals[1:], self.total, out=totals[1:])
        self.hazard, self.logs = self.count / self.total, self.count * np.log(self.total)
        # Among ties, the mean that is left when q remains of the risk is centre + pull / q.
        self._lost = lost = np.where(count > 0, lost, total)
        self._centre = sums.leaving[3:] / lost
        self._pull = self.means[:, tied] - self._centre
        each = count / np.maximum(cases, 1)
        logs, self._first, self._second = efron_sums(lost / total, cases) * each
        mean_first = self._first / np.where(count > 0, count, 1)
        self.logs[tied] += logs
        self.hazard[tied] = self._first / total
        self.means[:, tied] = self._centre + self._pull * mean_first
        self._scatter = self._second - self._first * mean_first
        # A tied event is at risk for only part of its own slot.
        self._spared = (self._first - count) / lost

    def baseline_steps(self) -> Floats:
        """Each slot's hazard, that step's variance, and minus its slope in each coefficient."""
        tied, total = self.stretch.slots.tied, self.total
        steps = np.empty((len(self.means) + 2, len(total)))
        steps[0], steps[1] = self.hazard, self.hazard / total
        np.multiply(self.means, self.hazard, out=steps[2:])
        steps[1, tied] = self._second / total[tied] / total[tied]
        steps[2:, tied] = (self._centre * self._first + self._pull * self._second) / total[tied]
        return steps

    def expected(self, cumulative: Floats, factor: Floats) -> Floats:
        """Each mark's expected events, each times its slot's ``factor``, as ``cumulative`` is."""
        stretch, (marks, ties) = self.stretch, self.stretch.tied_events
        exposure = cumulative.take(stretch.slots.of_mark)
        exposure[marks] -= (self._spared * factor[stretch.slots.tied])[ties]
        return self.risk * exposure

    def surface(self, cumulative: Floats, factor: Floats | None = None) -> Surface:
        """This stretch's part of the likelihood, with each slot weighed by a ``factor``.

        ``cumulative`` is the hazard times that factor, summed over each slot and all earlier times.
        """
        x, slots = self.stretch.x, self.stretch.slots
        events = self.stretch.events
        if factor is None:
            factor = np.ones(len(slots))
        else:
            events = events * factor.take(slots.of_mark)
        expected, shares = self.expected(cumulative, factor), self.share * factor
        weighed = slots.events * factor
        information = _cross_products(x, expected) - _cross_products(self.means, weighed)
        information -= (self._pull * (self._scatter * shares[slots.tied])) @ self._pull.T
        value = float(np.sum(events * self.eta) - np.sum(shares * self.logs))
        return Surface(value, x @ events - self.means @ weighed, information)

    def schoenfeld(self) -> Floats:
        """For each slot, its events' predictors less what was expected of them."""
        stretch, slots = self.stretch, self.stretch.slots
        residuals = self.means * -slots.events
        for own, row in zip(residuals, stretch.x, strict=True):
            own += slots.summed(row * stretch.events)
        return residuals

    def scores(self, baseline: Floats) -> Floats:
        """Each mark's part of the gradient, given the ``baseline_steps`` summed up to each slot.

        In R: ``residuals(fit, "score")``, of which a row that entered late has two parts.
        """
        stretch, (marks, ties) = self.stretch, self.stretch.tied_events
        at, spare = stretch.slots.of_mark, (self._second - self._first) / self._lost
        drift = baseline[2:, at]
        drift[:, marks] -= (self._centre * self._spared + self._pull * spare)[:, ties]
        residuals = stretch.events - self.expected(baseline[0], np.ones(len(stretch.slots)))
        return stretch.x * residuals - self.means[:, at] * stretch.events + drift * self.risk
