"""A claim worked out again as a straight line: in the cases, or over imputations of its gaps."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import inf

import numpy as np

from statwright.methods.association import relate
from statwright.methods.challenge.claim import Claim, TrialCases
from statwright.methods.verdict import Verdict
from statwright.numerics.distributions import Estimate, StudentT
from statwright.numerics.estimates import Estimates, Pooled
from statwright.numerics.fold import Batch
from statwright.numerics.slopes import Slope
from statwright.table.table import Table

MOST_SCREENED = 40
_MOST_HELPERS, _MOST_LEVELS, _HELPFUL = 4, 12, 0.2


def _slope(claim: Claim, batch: Batch) -> Slope | None:
    rows, weights, _ = claim.rows(batch)
    if weights.sum() < len(rows) + 3 or not np.ptp(rows[:2], axis=1).all():
        return None
    slope = Slope.of(rows, weights)
    return slope if slope.scaled_error > 0 else None


def as_a_line(cases: TrialCases, claim: Claim) -> Verdict:
    """The claim as a least-squares slope in these cases."""
    if (slope := _slope(claim, cases.batch)) is None:
        return Verdict()
    return Verdict.of(Estimate(slope.value, slope.std_error, StudentT(slope.df)))


def over_imputations(tables: Iterable[Table], claim: Claim) -> Verdict:
    """The same slope, pooled by Rubin's rules."""
    found = [_slope(claim, table.collect(claim.columns)) for table in tables]
    slopes = [slope for slope in found if slope and 0 < slope.unit < inf]
    if len(slopes) < len(found):
        return Verdict()
    unit = slopes[0].unit
    fits = [
        Estimates(np.array([s.value / unit]), np.array([[s.std_error / unit]]), s.df)
        for s in slopes
    ]
    pooled = Pooled.of(fits).estimate(np.ones(1))
    return Verdict.of(replace(pooled, value=pooled.value * unit, std_error=pooled.std_error * unit))


def helpers(table: Table, gapped: Sequence[str], others: Sequence[str]) -> list[str]:
    """The few nearly complete columns that best predict those with gaps."""
    strengths = {
        name: max(np.nan_to_num(relate(table, name, gap).strength) for gap in gapped[:3])
        for name in others[:MOST_SCREENED]
        if len(table.column(name).levels) <= _MOST_LEVELS and table.tally(name).n >= 0.9 * table.n
    }
    best = sorted(strengths, key=lambda name: -round(strengths[name], 9))[:_MOST_HELPERS]
    return [name for name in best if strengths[name] >= _HELPFUL]
