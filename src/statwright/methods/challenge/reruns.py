"""A claim worked out again as a straight line: in the cases, or over imputations of its gaps."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import inf

import numpy as np
import polars as pl

from statwright.core.errors import StatwrightError
from statwright.engine.memory import MemoryEngine
from statwright.methods.association import relate
from statwright.methods.challenge.case_roles import SeriesScale, role_columns
from statwright.methods.challenge.claim import Claim, TrialCases
from statwright.methods.challenge.reversals import Reversal
from statwright.methods.challenge.strata import MOST_INDICATORS, indicators
from statwright.methods.relations import first_slope, fitted
from statwright.methods.verdict import Verdict
from statwright.numerics.arrays import Floats, in_own_unit
from statwright.numerics.distributions import Estimate, StudentT
from statwright.numerics.estimates import Estimates, Pooled
from statwright.numerics.slopes import Slope, within_strata
from statwright.table.arrays import as_cases, table_of
from statwright.table.column import Column
from statwright.table.structure import Structure
from statwright.table.table import Table

MOST_SCREENED, _MOST_MODELLED = 40, 200_000
_MOST_HELPERS, _MOST_LEVELS, _HELPFUL = 4, 12, 0.2


def _slope(cases: TrialCases, claim: Claim) -> Slope | None:
    own = cases.rows_of(claim)
    if own.counts.sum() < len(own.rows) + 3 or not own.varies:
        return None
    return own.slope if own.slope.scaled_error > 0 else None


def as_a_line(cases: TrialCases, claim: Claim) -> Verdict:
    """The claim as a least-squares slope in these cases."""
    if (slope := _slope(cases, claim)) is None:
        return Verdict()
    slope = _as_modelled(cases.table, slope, cases.rows_of(claim).rows)
    return Verdict.of(Estimate(slope.value, slope.std_error, StudentT(slope.error_df)))


def with_model_errors(cases: TrialCases, found: Reversal) -> Reversal:
    """The same, with the error that the table's structure gives its slope within the strata."""
    if found.within.dependence.is_plain:
        return found
    own, strata = found.own, found.strata
    codes = strata.codes[own.among]
    rows = own.rows if strata.trends is None else np.vstack([own.rows, strata.trends[:, own.among]])
    if np.count_nonzero(np.bincount(codes)) <= MOST_INDICATORS:
        rows = np.vstack([rows, indicators(codes)])
    else:
        rows = within_strata(rows, found.within.weights, codes)
    return replace(found, within=_as_modelled(cases.table, found.within, rows))


def _as_modelled(source: Table, slope: Slope, rows: Floats) -> Slope:
    """The slope of these rows, with its error from the model that honours their dependence."""
    blocks, sampling = slope.dependence.blocks, slope.dependence.sampling
    if slope.dependence.is_plain or slope.n > _MOST_MODELLED:
        return slope
    rows, units = in_own_unit(rows)
    arrays = {str(at): row for at, row in enumerate(rows) if at < 2 or np.ptp(row)}
    y, *predictors = arrays
    roles = {"cluster": blocks, "weights": sampling}
    arrays |= {role: values * 1.0 for role, values in roles.items() if values is not None}
    cases = {
        name: np.repeat(values, slope.counts.astype(np.intp)) for name, values in arrays.items()
    }
    table = table_of(source, {name: Column(name, "number") for name in cases}, cases)
    cluster, weights = (role if role in cases else None for role in roles)
    try:
        found = first_slope(
            fitted(replace(table, structure=Structure(cluster, weights=weights)), y, predictors)
        )
    except StatwrightError:
        return slope
    error = found.std_error * (float(units[0]) / float(units[1]) / slope.unit)
    df = found.reference.df if isinstance(found.reference, StudentT) else slope.df
    return replace(slope, model_error=error, model_df=df) if 0 < error < inf else slope


def scale_of(cases: TrialCases, claim: Claim) -> SeriesScale:
    """That on which a linear model of the claim relates its series."""
    rows, usable = claim.rows(cases.batch)
    rows = np.where(usable, in_own_unit(np.where(usable, rows, 0))[0], np.nan)
    source, roles = cases.table, role_columns(cases.table)
    names = [source.free_name(f"term {at}") for at in range(len(rows))]
    cells = [
        *(cases.roles.cells[name].alias(name) for name in roles),
        *(pl.Series(name, row, nan_to_null=True) for name, row in zip(names, rows, strict=True)),
    ]
    columns = {name: source.column(name) for name in roles} | {
        n: Column(n, "number") for n in names
    }
    table = replace(as_cases(source, MemoryEngine.of(cells)), columns=columns)
    try:
        return SeriesScale.of(fitted(table, names[0], names[1:]).timing, 1)
    except StatwrightError:
        return SeriesScale()


def over_imputations(tables: Iterable[Table], claim: Claim) -> Verdict:
    """The same slope, pooled by Rubin's rules."""
    found = [_slope(TrialCases(table, table.collect(claim.columns)), claim) for table in tables]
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
