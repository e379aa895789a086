"""A pivot's growth like for like, where the table is a panel with gaps."""

from collections.abc import Mapping
from dataclasses import field

import numpy as np

from statwright.core.frozen import frozen
from statwright.methods.series.series import TimeSeries
from statwright.numerics.arrays import Floats


@frozen
class MatchedGrowth:
    """The ``growth`` to a period of each group that has an ``uneven`` series. None is for all."""

    growth: Mapping[str, Mapping[str | None, float]] = field(default_factory=dict)
    within: tuple[str, ...] = ()
    uneven: tuple[str, ...] = ()


def matched_growth(series: TimeSeries | None) -> MatchedGrowth:
    if series is None or series.panel is None:
        return MatchedGrowth()
    growth, uneven = {}, set[str]()
    for at in np.flatnonzero(series.is_whole[1:] & series.is_whole[:-1]).tolist():
        if matched := series.like_for_like(series.places == at, series.places == at + 1):
            own: dict[str | None, float] = {None: _growth(series, matched.sums.sum(axis=2))}
            for group in np.flatnonzero(matched.are_cut).tolist() if series.request.by else ():
                own[series.groups[group]] = _growth(series, matched.sums[:, :, group])
            growth[series.schedule.label(at + 1)] = own
            uneven.update(matched.uneven)
    return MatchedGrowth(growth, series.panel.within, tuple(sorted(uneven)))


def _growth(series: TimeSeries, sums: Floats) -> float:
    before, after = series.measure.of(sums).tolist()
    return after / before - 1 if before > 0 else np.nan
