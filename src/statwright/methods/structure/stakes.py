"""Whether a role that is in doubt would change the answer, by a rough slope in the glimpse."""

from collections.abc import Callable, Sequence
from math import inf, prod, sqrt

import numpy as np

from statwright.core.frozen import frozen
from statwright.methods.structure.glimpse import Glimpse, RowGroups, standardised
from statwright.methods.structure.likeness import serial_correlation
from statwright.numerics.arrays import Flags, Floats, count_pairs
from statwright.table.time_axis import TimeAxis

_CRITICAL, _MOST_PAIRS = 1.96, 6
# Ratios of variances: one that matters whatever the verdict, and the least that may turn it.
_ALWAYS, _SOMETIMES = 4.0, 1.3
_MONTHS, _NEARLY_TWO_YEARS, _UNTOLD, _LONG_PART, _SMOOTH = 12, 690, 0.2, 0.15, 0.7
Pairs = Sequence[tuple[str, str]]


@frozen(eq=False)
class RoughSlope:
    """A slope of standardised columns in the ``used`` rows, and each row's share of its error."""

    used: Flags
    estimate: float
    influence: Floats
    scale: float

    @classmethod
    def of(
        cls, glimpse: Glimpse, outcome: str, predictor: str, weights: Floats | None = None
    ) -> "RoughSlope":
        y, x = glimpse.scores(outcome), glimpse.scores(predictor)
        w = np.ones(len(y)) if weights is None else weights
        used = ~np.isnan(y) & ~np.isnan(x) & (w > 0)
        y, x, w = standardised(y[used]), standardised(x[used]), w[used]
        if not (x.any() and y.any()):
            return cls(used, 0.0, 0 * x, glimpse.scale)
        y, x = y - np.average(y, weights=w), x - np.average(x, weights=w)
        slope = float(w @ (x * y) / (w @ x**2))
        return cls(used, slope, w * x * (y - slope * x) / (w @ x**2), glimpse.scale)

    @property
    def variance(self) -> float:
        """That of the whole table's slope, if its rows are independent."""
        return float(self.influence @ self.influence) / self.scale

    def is_clear(self, inflation: float = 1.0, df: float = inf) -> bool:
        return abs(self.estimate) > (_CRITICAL + 2.7 / df) * sqrt(self.variance * inflation)

    def is_changed_by(self, inflation: float, df: float = inf) -> bool:
        turns = self.is_clear() and not self.is_clear(inflation, df)
        return inflation >= _ALWAYS or (inflation >= _SOMETIMES and turns)


def _any_pair(glimpse: Glimpse, pairs: Pairs, changes: Callable[[RoughSlope], bool]) -> bool:
    slopes = (RoughSlope.of(glimpse, *pair) for pair in pairs[:_MOST_PAIRS])
    return any(slope.variance > 0 and changes(slope) for slope in slopes)


def clusters_matter(glimpse: Glimpse, pairs: Pairs, unit: str) -> bool:
    groups = glimpse.grouping(unit)

    def changes(slope: RoughSlope) -> bool:
        codes = groups.codes[slope.used]
        own = slope.influence[codes >= 0]
        sums = np.bincount(codes[codes >= 0], own)
        # A sample thins the pairs within a cluster more than it thins the rows.
        shared = float(sums @ sums - own @ own) / (slope.variance * slope.scale)
        few = groups.count / (groups.count - 2)
        return slope.is_changed_by(few * max(1 + glimpse.scale * shared, 0), groups.count - 2)

    return _any_pair(glimpse, pairs, changes)


def order_matters(glimpse: Glimpse, pairs: Pairs, axis: TimeAxis) -> bool:
    times = RowGroups.of(axis.clock.read([glimpse.series[name] for name in axis.columns]))

    def changes(slope: RoughSlope) -> bool:
        carried = serial_correlation(slope.influence[np.argsort(times.codes[slope.used])])
        return slope.is_changed_by((1 + carried) / max(1 - carried, 1e-9))

    return _any_pair(glimpse, pairs, changes)


def drift_together(glimpse: Glimpse, pairs: Pairs) -> bool:
    """By Bartlett's formula, in the order of the rows. The correlations of both columns count."""
    seen = (pair for pair in pairs[:_MOST_PAIRS] if {*pair} <= {*glimpse.columns})
    shared = (prod(serial_correlation(glimpse.scores(name)) for name in pair) for pair in seen)
    return any(1 + both >= _SOMETIMES * (1 - both) for both in shared)


def is_about_seasons(glimpse: Glimpse, date: str, outcome: str, predictor: str) -> bool:
    """Whether the week of the year all but tells the predictor, as it does a season.

    Parts as short as a month are better compared day by day, unless the outcome is smooth.
    """
    days, parts = glimpse.cells(date), glimpse.grouping(predictor)
    if glimpse.columns[date].type != "date" or parts.count > _MONTHS or np.isnan(days).any():
        return False
    if np.ptp(days) < _NEARLY_TWO_YEARS or np.median(np.diff(np.sort(days))) > 7:
        return False
    weeks, known = (days % 365.2425 // 7).astype(np.intp), parts.codes >= 0
    counts = count_pairs(weeks[known], parts.codes[known], (53, parts.count), None)
    is_told = parts.n - counts.max(axis=1).sum() < _UNTOLD * (parts.n - parts.sizes.max(initial=0))
    if not is_told or parts.sizes.min() > _LONG_PART * parts.n:
        return bool(is_told)
    return serial_correlation(glimpse.scores(outcome)[days.argsort()]) > _SMOOTH


def weights_matter(glimpse: Glimpse, pairs: Pairs, weights: str) -> bool:
    for pair in pairs[:_MOST_PAIRS]:
        plain = RoughSlope.of(glimpse, *pair)
        weighted = RoughSlope.of(glimpse, *pair, glimpse.cells(weights))
        moved = (weighted.estimate - plain.estimate) ** 2 / (plain.variance or inf)
        if moved > _ALWAYS or (moved > 0.25 and plain.is_clear() != weighted.is_clear()):
            return True
    return False
