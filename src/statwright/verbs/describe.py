"""The ``describe`` verb."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Unpack

from statwright.analysis.describe.description import DescribeRequest, DescribeResult, describe_table
from statwright.analysis.describe.paper import summary_methods, survival_methods
from statwright.analysis.describe.structure import DescribedRows
from statwright.analysis.describe.survival import describe_survival
from statwright.core.arguments import flat, verb
from statwright.core.errors import StatwrightError
from statwright.core.options import ColumnName, Group, Range
from statwright.core.spelling import option
from statwright.methods.survey.design import Roles
from statwright.numerics.quantiles import QuantileType
from statwright.verbs import survival_options as survival
from statwright.verbs.common import finished, opened
from statwright.verbs.options import Cite, Columns, Input, Level, Numbers, OneColumn, RowOptions

_RETURNS, _SURVEY = Group("Returns on an investment"), Group("Surveys")
_Label = Annotated[OneColumn, _SURVEY]
_Number = Annotated[_Label, ColumnName("number")]


@verb
def describe(
    data: Input,
    *columns: Annotated[
        Columns, "The columns to summarise in full. By default, all of them in brief."
    ],
    by: Annotated[
        Columns, "Summarise within each value of this column, or each combination of several."
    ] = (),
    means: Annotated[
        Numbers, "With `by`, give the mean and SD of these columns even if they are skewed."
    ] = (),
    medians: Annotated[
        Numbers, "With `by`, give the median and IQR of these columns, as of skewed ones."
    ] = (),
    quantile_type: Annotated[
        QuantileType,
        "One of R's nine definitions, or the medians of the halves that many textbooks use.",
    ] = 7,
    trim: Annotated[
        float, Range(0, 0.5), "The share that the trimmed mean cuts from each end."
    ] = 0.1,
    percentiles: Annotated[
        Sequence[float], Range(0, 100), "Further percentiles, from 0 to 100."
    ] = (),
    rank_of: Annotated[Sequence[float], Range(), "Values whose percentile rank is wanted."] = (),
    frequencies: Annotated[
        bool, "Give a frequency table for every column, with numbers and dates in bins if need be."
    ] = False,
    risk_free: Annotated[
        float | None,
        Range(),
        _RETURNS,
        "Give the Sharpe ratio for this risk-free return per row, in the column's units.",
    ] = None,
    periods_per_year: Annotated[
        float | None,
        Range(above=0),
        _RETURNS,
        "Make the Sharpe ratio yearly: 12 for monthly returns.",
    ] = None,
    weights: Annotated[
        _Number, "A survey's column of weights: how many of the population each row stands for."
    ] = None,
    strata: Annotated[_Label, "A survey's column of strata."] = None,
    cluster: Annotated[_Label, "A survey's column of primary sampling units."] = None,
    population: Annotated[
        _Number,
        "A survey's column that counts the clusters, or else the rows, in each stratum's "
        "population.",
    ] = None,
    design: Annotated[
        bool, _SURVEY, "Use evident weights, and the design that a table from sample carries."
    ] = True,
    status: survival.Status = None,
    event: survival.StatusEvent = None,
    start: survival.Start = None,
    times: survival.Times = (),
    horizon: survival.Horizon = None,
    level: Annotated[
        Level, "The confidence level of a population's estimates, or of survival."
    ] = 0.95,
    cite: Cite = False,
    **rows: Unpack[RowOptions],
) -> DescribeResult:
    """Summarise each column: its centre, spread, shape and gaps.

    Every figure is exact, and describes these rows without assuming a distribution. Missing
    values are counted and left out. In R: ``summary``, ``sd``, ``quantile`` and ``table``.
    With `by`, several columns stand in a Table 1, as from ``tableone::CreateTableOne``.

    Standard errors allow for evident clusters or a time axis. For a table from sample, or a survey
    whose weights are evident or named, it also estimates the population's means and shares. In R:
    ``survey::svymean``. A time with a `status` gets Kaplan and Meier's curve,
    its median and its restricted mean. In R: ``survival::survfit``.

    Examples
    --------
    >>> import statwright as sw
    >>> sw.describe(sw.penguins(), "body_mass_g").tables["columns"][0]["median"]
    4050.0
    >>> groups = sw.describe(sw.penguins(), "body_mass_g", by=["species", "sex"]).tables["columns"]
    >>> groups[0]["by_species"], groups[0]["by_sex"], groups[0]["median"]
    ('Adelie', 'female', 3400.0)
    """
    if periods_per_year is not None and risk_free is None:
        raise StatwrightError(f"{option('periods_per_year')} needs {option('risk_free')}.")
    if (means or medians) and not by:
        raise StatwrightError(f"{option('means' if means else 'medians')} needs {option('by')}.")
    named = list(dict.fromkeys(flat(columns)))
    given = Roles(weights, strata, [(cluster, None, population)])
    table = opened(data, rows, *named, *by, *given.names, status, start)
    described = DescribedRows.of(table, named, by, given, design=design)
    needing = {"event": event, "times": times, "horizon": horizon}
    if follow_up := survival.follow_up_of(named, status, start, event, **needing):
        survival.refuse_with_status(
            percentiles=percentiles,
            rank_of=rank_of,
            frequencies=frequencies,
            risk_free=risk_free,
            population=population,
        )
        table, follow_up = follow_up.settled(described.for_curves)
        result = describe_survival(table, follow_up, by, level, times, horizon)
        if cite:
            result = survival_methods(follow_up.duration, by, level, table.structure).added_to(
                result
            )
        return finished(result, table, [*by, follow_up.duration])
    extras = percentiles, rank_of, frequencies, risk_free, periods_per_year, means, medians
    asked = DescribeRequest(named, by, quantile_type, trim, *extras)
    table = described.table
    result = describe_table(table, asked, described.survey, level)
    if "estimates" not in result.tables:
        table = replace(
            table, findings=tuple(f for f in table.findings if f.code != "survey_weights")
        )
    for addendum in described.censoring(by, level, is_alone=len(named) == 1):
        result = addendum.added_to(result)
    if cite:
        result = summary_methods(
            "overall" in result.tables, "estimates" in result.tables, level
        ).added_to(result)
    return finished(result, table, [*named, *by, *given.names] if named else table.columns)
