"""Counting the pairs of rows that two orders put the same way round."""

from typing import Any

import numpy as np

from statwright.numerics.arrays import Floats, Ints, opens_run, sums_by_code
from statwright.numerics.tally import locate


def rising_pairs(codes: Ints, earlier: Any, later: Any) -> float:
    """The pairs in which the code rises, each weighed by its ``earlier`` and its ``later`` row.

    Weights are whole. A pair is counted at the highest bit in which its codes differ. Codes that
    agree above that bit lie together, still in their first order, and the pairs across such runs
    are taken off again.

    >>> rising_pairs(np.array([0, 2, 1, 1]), np.ones(4), np.ones(4))
    3.0
    """
    bits = int(codes.max(initial=0)).bit_length()
    totals = [sums_by_code(codes, 1 << bits, (earlier, later))]
    while len(totals) < bits:
        totals.append(totals[-1][:, ::2] + totals[-1][:, 1::2])
    if max(abs(own).max(initial=0) for own in (earlier, later)) < 128:
        # Moving the rows takes most of the time, and small weights move faster.
        earlier, later = earlier.astype(np.int8), later.astype(np.int8)
    total, runs, codes = 0.0, np.zeros(1, np.intp), codes.astype(np.min_scalar_type(1 << bits))
    for bit in reversed(range(bits)):
        is_high = (codes & (1 << bit)) > 0
        low, high = np.flatnonzero(~is_high), np.flatnonzero(is_high)
        order = np.concatenate([low, high])
        codes, earlier, later = codes[order], earlier[order], later[order]
        before = np.append(0, np.cumsum(earlier[: len(low)]))[high - np.arange(len(high))]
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
    order = np.argsort(ranks * (int(places.max()) + 1) + places)
    ranks, places, earlier, later = ranks[order], places[order], earlier[order], later[order]
    tied, new_score = 0.0, opens_run(ranks)
    if not new_score.all():
        before, at = np.cumsum(earlier) - earlier, np.arange(len(ranks))
        score_at, place_at = (
            np.maximum.accumulate(at * opens) for opens in (new_score, opens_run(ranks, places))
        )
        tied = float(np.sum(later * (before[place_at] - before[score_at])))
    return rising_pairs(places, earlier, later) - tied / 2
