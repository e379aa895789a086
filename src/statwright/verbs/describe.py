"""The ``describe`` verb."""

from collections.abc import Sequence
from math import inf, isfinite

from statwright.analysis.describe.description import Extras, describe_table
from statwright.analysis.describe.summary import Conventions
from statwright.core.errors import StatwrightError, require_choice
from statwright.core.result import Result
from statwright.numerics.quantiles import QUANTILE_TYPES, QuantileType
from statwright.verbs.common import finished, opened
from statwright.verbs.read import Data


def describe(
    data: Data,
    *columns: str,
    by: str | None = None,
    quantile_type: QuantileType = 7,
    trim: float = 0.1,
    percentiles: Sequence[float] = (),
    rank_of: Sequence[float] = (),
    frequencies: bool = False,
    risk_free: float | None = None,
    periods_per_year: float | None = None,
    counts_in: str | None = None,
) -> Result:
    """Summarise each column: its centre, spread, shape and gaps.

    Every figure is exact, and describes these rows without assuming a distribution. Missing
    values are counted and left out. In R: ``summary``, ``sd``, ``quantile`` and ``table``.

    Parameters
    ----------
    columns
        The columns to summarise in full. By default, all of them in brief.
    by
        Summarise within each value of this column.
    quantile_type
        One of R's nine definitions, or the medians of the halves that many textbooks use.
    trim
        The share that the trimmed mean cuts from each end.
    percentiles
        Further percentiles, from 0 to 100.
    rank_of
        Values whose percentile rank is wanted.
    frequencies
        Give a frequency table for every column, with numbers and dates in bins if need be.
    risk_free
        Give the Sharpe ratio for this risk-free return per row, in the column's units.
    periods_per_year
        Make the Sharpe ratio yearly: 12 for monthly returns.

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
    table = opened(data, counts_in, *columns, by)
    named = list(dict.fromkeys(columns))
    extras = Extras(tuple(percentiles), tuple(rank_of), frequencies, risk_free, periods_per_year)
    result = describe_table(table, named, by, Conventions(quantile_type, trim), extras)
    return finished(result, table, [*named, by] if named else table.columns)
