"""Counting the pairs of rows that two orders put the same way round."""

from typing import Any

import numpy as np

from statwright.numerics.arrays import Floats, Ints, opens_run, sums_by_code
from statwright.numerics.tally import locate


def _narrowed(earlier: Any, later: Any) -> tuple[Any, Any]:
    """Moving the rows takes most of the time, and small whole weights move faster as bytes."""
    if max(abs(own).max(initial=0) for own in (earlier, later)) < 128:
        narrow = earlier.astype(np.int8, copy=False), later.astype(np.int8, copy=False)
        if np.array_equal(narrow[0], earlier) and np.array_equal(narrow[1], later):
            return narrow
    return earlier, later


def rising_pairs(codes: Ints, earlier: Any, later: Any) -> float:
    """The pairs in which the code rises, each weighed by its ``earlier`` and its ``later`` row.

    A pair is counted at the highest bit in which its codes differ. Codes that
    agree above that bit lie together, still in their first order, and the pairs across such runs
    are taken off again.

    >>> rising_pairs(np.array([0, 2, 1, 1]), np.ones(4), np.ones(4))
    3.0
    """
    bits = int(codes.max(initial=0)).bit_length()
    totals = [sums_by_code(codes, 1 << bits, (earlier, later))]
    while len(totals) < bits:
        totals.append(totals[-1][:, ::2] + totals[-1][:, 1::2])
    earlier, later = _narrowed(earlier, later)
    total, runs, codes = 0.0, np.zeros(1, np.intp), codes.astype(np.min_scalar_type(1 << bits))
    positions, plain = np.arange(len(codes)), bool(np.all(earlier == 1))
    for bit in reversed(range(bits)):
        is_high = (codes & (1 << bit)) > 0
        low, high = np.flatnonzero(~is_high), np.flatnonzero(is_high)
        order = np.concatenate([low, high])
        codes, later, before = codes.take(order), later.take(order), high - positions[: len(high)]
        if not plain:
            earlier = earlier.take(order)
            before = np.append(0, np.cumsum(earlier[: len(low)])).take(before)
        across = np.cumsum(totals[bit][0, 2 * runs[:-1]]) * totals[bit][1, 2 * runs[1:] + 1]
        total += float(np.sum(before * later[len(low) :]) - across.sum())
        runs = np.concatenate([2 * runs, 2 * runs + 1])
    return total


def concordant_pairs(
    strata: Ints, scores: Floats, places: Ints, earlier: Floats, later: Floats
) -> float:
    """The pairs of a stratum in which the later place has the higher score; half if they tie.

    Places run on from each stratum to the next higher one.
    """
    if not len(places):
        return 0.0
    ranks = locate(scores)[1]
    if strata.min() < strata.max():
        # With the strata backwards, no pair from two of them rises in both orders.
        backwards = locate(-strata.astype(np.float64))[1]
        ranks = locate((backwards * len(ranks) + ranks).astype(np.float64))[1]
    places, (earlier, later) = locate(places)[1], _narrowed(earlier, later)
    order = np.argsort(ranks * (int(places.max()) + 1) + places)
    ranks, places, earlier, later = ranks[order], places[order], earlier[order], later[order]
    new_score = opens_run(ranks)
    shared = np.flatnonzero(~(new_score & np.roll(new_score, -1)))
    tied = _tied_pairs(ranks[shared], places[shared], earlier[shared], later[shared])
    return rising_pairs(places, earlier, later) - tied / 2


def _tied_pairs(ranks: Ints, places: Ints, earlier: Floats, later: Floats) -> float:
    """The pairs with one rank and two places, among rows in order of both."""
    before, at = np.cumsum(earlier) - earlier, np.arange(len(ranks))
    score_at, place_at = (
        np.maximum.accumulate(at * opens) for opens in (opens_run(ranks), opens_run(ranks, places))
    )
    return float(np.sum(later * (before[place_at] - before[score_at])))
