"""Harrell's concordance. In R: ``survival::concordance``.

An event is compared with each row of its stratum that is at risk then and has no event then.
"""

from collections.abc import Sequence
from functools import partial
from math import nan
from operator import add

import numpy as np
import polars as pl

from statwright.engine.frames import Frame
from statwright.engine.grouping import totals
from statwright.engine.parts import Parts
from statwright.engine.sorting import arranged
from statwright.models.fitting.timeline import Surroundings, outline, surroundings
from statwright.numerics.arrays import Floats, sums_by_code
from statwright.numerics.concordance import concordant_pairs
from statwright.numerics.risk_sets import MarkedRows

_WORK, _DECIMALS = "Counting concordant pairs", 10
_Counted = tuple[float, Floats]
"""The concordant pairs in some rows, and each band's sums of the weights and of the events."""


def concordance(stretches: Parts[MarkedRows], coefficients: Floats, n_pairs: float) -> float:
    """Pairs within a part are counted there, and the others once the rows are sorted by score."""
    if not n_pairs:
        return nan
    shared = stretches.count > 1
    count = stretches.map(partial(_within, coefficients, shared)).reduce(add, _WORK)
    return (count + (_across(stretches, coefficients) if shared else 0)) / n_pairs


def _scores(coefficients: Floats, stretch: MarkedRows) -> Floats:
    """Equal rows must tie, however a product of matrices rounds them."""
    return np.round(coefficients @ stretch.x + stretch.offset, _DECIMALS) + 0.0


def _within(coefficients: Floats, shared: bool, stretch: MarkedRows) -> float:
    """The end slots are left out if they may be ``shared`` with other parts."""
    slots, at = stretch.slots, stretch.slots.of_mark
    own = slice(slots.ends[0] + 1, np.searchsorted(at, at[-1])) if shared else slice(None)
    at, events, scores = at[own], stretch.events[own], _scores(coefficients, stretch)[own]
    places = 2 * at + (events > 0)
    return concordant_pairs(slots.strata[at], scores, places, stretch.weights[own], events)


def _across(stretches: Parts[MarkedRows], coefficients: Floats) -> float:
    """A band is the inside of a part, or the events or the other marks of an end slot."""
    around = surroundings(stretches.map(lambda one: outline(one.slots, one.slots.events[None])))
    banded = stretches.map_numbered(partial(_banded, coefficients, around))
    # The strata go backwards, so that no pair from two of them rises in both band and score.
    keys, sums = ["backwards", "score"], pl.col("weight", "events").sum()
    ordered = arranged(totals(banded, [*keys, "band"], sums), keys)
    return ordered.map(partial(_counted, 2 * around[-1].places[1] + 2)).reduce(_merged, _WORK)[0]


def _banded(
    coefficients: Floats, around: Sequence[Surroundings], part: int, stretch: MarkedRows
) -> Frame:
    (first, last), at, ends = around[part].places, stretch.slots.of_mark, stretch.events > 0
    bands = np.select([at == 0, at == at[-1]], [2 * first + ends, 2 * last + ends], 2 * first + 2)
    columns = {"backwards": -stretch.slots.strata[at], "score": _scores(coefficients, stretch)}
    return pl.DataFrame(
        columns | {"band": bands, "weight": stretch.weights, "events": stretch.events}
    )


def _counted(n_bands: int, frame: Frame) -> _Counted:
    backwards, scores, bands, *weights = (column.to_numpy() for column in frame)
    return concordant_pairs(-backwards, scores, bands, *weights), sums_by_code(
        bands, n_bands, weights
    )


def _merged(lower: _Counted, higher: _Counted) -> _Counted:
    between = float(np.cumsum(lower[1][0])[:-1] @ higher[1][1][1:])
    return lower[0] + higher[0] + between, lower[1] + higher[1]
