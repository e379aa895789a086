"""The ``plot`` verb."""

from collections.abc import Iterable, Sequence
from math import inf
from typing import Literal

from statwright.analysis.describe.plots import KINDS, Kind, Style, draw
from statwright.charting.labels import Statistic
from statwright.core.errors import StatwrightError, require_choice
from statwright.core.result import Result
from statwright.verbs.common import finished, opened
from statwright.verbs.read import Data


def plot(
    data: Data,
    *columns: str,
    kind: Kind | None = None,
    by: str | None = None,
    bins: int | Literal["sqrt"] | Sequence[float] | None = None,
    density: bool = False,
    bandwidth: float | None = None,
    whiskers: Sequence[float] | None = None,
    statistic: Statistic | None = None,
    fit: bool = True,
    method: Literal["pearson", "spearman", "kendall"] = "pearson",
    counts_in: str | None = None,
) -> Result:
    """Draw one chart of the columns. It holds binned data, so it stays small on any table.

    Without a kind, the columns' types choose one. In R: ``hist``, ``boxplot``, ``barplot``,
    ``plot``, ``pairs`` and ``qqnorm``.

    Parameters
    ----------
    columns
        The columns to draw, x before y. A pair plot or heat map takes all numbers by default.
    kind
        The kind of chart.
    by
        Draw each value of this column as a group.
    bins
        A histogram's number of bins, its edges, or the square root of the number of rows.
    density
        Put a histogram on a density scale. Unequal bins always are.
    bandwidth
        The SD of a density's kernel. By default, Silverman's rule.
    whiskers
        End a box's whiskers at these two percentiles, not within 1.5 IQR.
    statistic
        What a number column gives for each label: by default the mean in bar and dot charts,
        and the sum in Pareto and pie charts.
    fit
        Draw a scatter's least-squares line.
    method
        The correlation in a heat map.

    Examples
    --------
    >>> import statwright as sw
    >>> chart = sw.plot(sw.penguins(), "body_mass_g", kind="box", by="species")
    >>> chart.conclusion
    'By species, median body_mass_g runs from 3700 for Adelie to 5000 for Gentoo.'
    """
    if kind is not None:
        require_choice(kind, KINDS, "--kind")
    if statistic is not None:
        require_choice(statistic, ("mean", "sum"), "--statistic")
    require_choice(method, ("pearson", "spearman", "kendall"), "--method")
    if bandwidth is not None and not 0 < bandwidth < inf:
        raise StatwrightError(f"--bandwidth must be above 0, but it is {bandwidth:g}.")
    if whiskers is not None and not (
        len(whiskers) == 2 and 0 <= whiskers[0] <= 25 < 75 <= whiskers[1] <= 100
    ):
        raise StatwrightError(
            "--whiskers takes two percentiles outside the quartiles, such as 5,95."
        )
    table = opened(data, counts_in, *columns, by)
    ends = None if whiskers is None else (whiskers[0], whiskers[1])
    rule = tuple(bins) if isinstance(bins, Iterable) and not isinstance(bins, str) else bins
    style = Style(rule, density, bandwidth, ends, statistic, fit, method)
    result, used = draw(table, columns, kind, by, style)
    return finished(result, table, used)
