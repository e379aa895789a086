"""The cycles that are worth trying in a long series."""

from dataclasses import replace
from functools import partial
from math import inf

import numpy as np

from statwright.models.fitting.neighbours import gaps_before, n_borrowed
from statwright.models.fitting.rows import DesignBlock, ModelRows
from statwright.models.time_terms import Cycle, TimeTerms
from statwright.numerics.serial import LagSums, correlations_to_try, rounded_lags
from statwright.numerics.thinning import evenly_spread

_FEWEST_SCREENED, _SCREENED, _RUN, _SEEN = 200_000, 50_000, 2000, 0.01


def with_cycles_seen(possible: TimeTerms, rows: ModelRows, n: int) -> TimeTerms:
    """Without the cycles that no column shows in a sample of the periods.

    Their many columns are most of a long series' cost. A cycle misleads only by the product of its
    parts in the outcome and in a predictor, so two that are too faint to be seen cannot.
    """
    if n < _FEWEST_SCREENED or not possible.cycles:
        return possible
    step = partial(_sampled_sums, possible, _SCREENED / n)
    sums = rows.fold(step, partial(LagSums.merge, budget=rows.table.budget))
    if sums.n < _SCREENED / 2:
        return possible
    profile, places = sums.profile(correlations_to_try(sums.n)), possible.places(1)
    usable = [0, *profile.independent([0], range(1, len(possible) + 1))]
    seen = set[Cycle | None]([None])
    for column in range(len(possible) + 1, profile.products.shape[1]):
        if not profile.independent([0], [column]):
            continue
        own = profile.narrowed([*range(len(possible) + 1), column])
        at = own.likeliest(usable)
        for cycle in possible.cycles:
            added = [k for t, some in places.items() if t.cycle == cycle for k in some]
            held, added = sorted({*usable} - {*added}), sorted({*usable} & {*added})
            if not added or own.gain(at, held, added).p_value < _SEEN:
                seen.add(cycle)
    return replace(possible, terms=tuple(term for term in possible.terms if term.cycle in seen))


def _sampled_sums(possible: TimeTerms, share: float, stretch: DesignBlock) -> LagSums:
    """Of ones, the terms, the design and the outcome, in runs of periods."""
    assert stretch.period is not None
    runs = (stretch.period - possible.first) // _RUN
    if not len(places := evenly_spread(runs.astype(np.intp), share)):
        return LagSums()
    some, borrowed = stretch.take(places), int(np.sum(places < n_borrowed(stretch)))
    held, lags = possible.columns(stretch.period[places], some.series), gaps_before(some)
    lags[1:][np.diff(places) > 1] = inf
    columns = np.vstack([np.ones(len(some)), held, some.x, some.net()])
    return LagSums.of(columns, rounded_lags(lags), borrowed)
