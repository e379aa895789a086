"""The ``describe`` verb."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf, isfinite
from typing import Annotated

from statwright.analysis.describe.description import Extras, describe_table
from statwright.analysis.describe.summary import Conventions
from statwright.core.arguments import flat, verb
from statwright.core.errors import StatwrightError, require_choice, require_level
from statwright.core.options import ColumnName
from statwright.core.result import Result
from statwright.methods.survey.design import Roles, SurveyDesign
from statwright.methods.survey.estimates import MOST_LEVELS, estimates
from statwright.methods.survey.text import with_estimates
from statwright.numerics.quantiles import QUANTILE_TYPES, QuantileType
from statwright.table.survey_columns import design_columns
from statwright.table.table import Table
from statwright.verbs.common import finished, opened
from statwright.verbs.options import Columns, CountsIn, Input, Level


@verb
def describe(
    data: Input,
    *columns: Annotated[
        Columns, "The columns to summarise in full. By default, all of them in brief."
    ],
    by: Annotated[str | None, ColumnName(), "Summarise within each value of this column."] = None,
    quantile_type: Annotated[
        QuantileType,
        "One of R's nine definitions, or the medians of the halves that many textbooks use.",
    ] = 7,
    trim: Annotated[float, "The share that the trimmed mean cuts from each end."] = 0.1,
    percentiles: Annotated[Sequence[float], "Further percentiles, from 0 to 100."] = (),
    rank_of: Annotated[Sequence[float], "Values whose percentile rank is wanted."] = (),
    frequencies: Annotated[
        bool, "Give a frequency table for every column, with numbers and dates in bins if need be."
    ] = False,
    risk_free: Annotated[
        float | None,
        "Give the Sharpe ratio for this risk-free return per row, in the column's units.",
    ] = None,
    periods_per_year: Annotated[
        float | None, "Make the Sharpe ratio yearly: 12 for monthly returns."
    ] = None,
    weights: Annotated[
        str | None,
        ColumnName(),
        "A survey's column of weights: how many of the population each row stands for.",
    ] = None,
    strata: Annotated[str | None, ColumnName(), "A survey's column of strata."] = None,
    cluster: Annotated[
        str | None, ColumnName(), "A survey's column of primary sampling units."
    ] = None,
    population: Annotated[
        str | None,
        ColumnName(),
        "A survey's column that counts the clusters, or else the rows, in each stratum's "
        "population.",
    ] = None,
    design: Annotated[bool, "Use the design that a table from sample carries."] = True,
    level: Annotated[Level, "The confidence level of the estimates for a population."] = 0.95,
    counts_in: CountsIn = None,
) -> Result:
    """Summarise each column: its centre, spread, shape and gaps.

    Every figure is exact, and describes these rows without assuming a distribution. Missing
    values are counted and left out. In R: ``summary``, ``sd``, ``quantile`` and ``table``.

    For a table from sample, or a survey whose design you name, it also estimates the population's
    means and shares. In R: ``survey::svymean``.

    Examples
    --------
    >>> import statwright as sw
    >>> sw.describe(sw.penguins(), "body_mass_g").tables["columns"][0]["median"]
    4050.0
    """
    require_choice(quantile_type, QUANTILE_TYPES, "--quantile-type")
    if not 0 <= trim <= 0.5:
        raise StatwrightError(f"--trim is a share from 0 to 0.5, but it is {trim:g}.")
    if wrong := [percentile for percentile in percentiles if not 0 <= percentile <= 100]:
        raise StatwrightError(f"--percentiles run from 0 to 100, but one is {wrong[0]:g}.")
    if not all(map(isfinite, (*rank_of, risk_free or 0))):
        raise StatwrightError("--rank-of and --risk-free take finite numbers.")
    if periods_per_year is not None and (risk_free is None or not 0 < periods_per_year < inf):
        raise StatwrightError("--periods-per-year must be above 0, and needs --risk-free.")
    require_level(level)
    table = opened(data, counts_in, *flat(columns), by, weights, strata, cluster, population)
    named = list(dict.fromkeys(flat(columns)))
    found = Roles.carried(table) if design else None
    roles = Roles(weights, strata, [(cluster, None, population)])
    if roles.names:
        found = replace(roles, weight=weights or (found.weight if found else None))
    # The design's own columns describe no case.
    aside = set(design_columns(table.columns)) - {*named, by}
    shown = replace(table, columns={n: c for n, c in table.columns.items() if n not in aside})
    shown = shown if shown.columns else table
    extras = Extras(tuple(percentiles), tuple(rank_of), frequencies, risk_free, periods_per_year)
    result = describe_table(shown, named, by, Conventions(quantile_type, trim), extras)
    if found:
        result = _estimated(result, table, found, named, by, level)
        table = replace(
            table, findings=tuple(f for f in table.findings if f.code != "survey_design")
        )
    return finished(result, table, [*named, by, *roles.names] if named else table.columns)


def _estimated(
    result: Result, table: Table, roles: Roles, named: list[str], by: str | None, level: float
) -> Result:
    unasked = () if named else (by, roles.weight, *roles.stages[0])
    fitting = [
        column.name
        for column in map(table.column, named or table.columns)
        if column.type == "number"
        or (column.levels and (named or len(column.levels) <= MOST_LEVELS))
    ]
    design = SurveyDesign.of(table, roles)
    records = estimates(table, design, [name for name in fitting if name not in unasked], by, level)
    return with_estimates(result, design, records, by, level)
