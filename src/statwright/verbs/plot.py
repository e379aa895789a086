"""The ``plot`` verb."""

from collections.abc import Iterable, Sequence
from math import inf
from typing import Annotated, Literal

from statwright.analysis.describe.plots import KINDS, Kind, Style, draw
from statwright.charting.labels import Statistic
from statwright.core.arguments import flat, verb
from statwright.core.errors import StatwrightError, require_choice
from statwright.core.options import ColumnName
from statwright.core.result import Result
from statwright.verbs.common import finished, opened
from statwright.verbs.options import Columns, CountsIn, Input


@verb
def plot(
    data: Input,
    *columns: Annotated[
        Columns,
        "The columns to draw, x before y. A pair plot or heat map takes all numbers by default.",
    ],
    kind: Annotated[Kind | None, "The kind of chart."] = None,
    by: Annotated[str | None, ColumnName(), "Draw each value of this column as a group."] = None,
    bins: Annotated[
        int | Literal["sqrt"] | Sequence[float] | None,
        "A histogram's number of bins, its edges, or the square root of the number of rows.",
    ] = None,
    density: Annotated[
        bool, "Put a histogram on a density scale. Unequal bins always are."
    ] = False,
    bandwidth: Annotated[
        float | None, "The SD of a density's kernel. By default, Silverman's rule."
    ] = None,
    whiskers: Annotated[
        Sequence[float] | None, "End a box's whiskers at these two percentiles, not within 1.5 IQR."
    ] = None,
    statistic: Annotated[
        Statistic | None,
        "What a number column gives for each label: by default the mean in bar and dot "
        "charts, and the sum in Pareto and pie charts.",
    ] = None,
    fit: Annotated[bool, "Draw a scatter's least-squares line."] = True,
    method: Annotated[
        Literal["pearson", "spearman", "kendall"], "The correlation in a heat map."
    ] = "pearson",
    counts_in: CountsIn = None,
) -> Result:
    """Draw one chart of the columns. It holds binned data, so it stays small on any table.

    Without a kind, the columns' types choose one. In R: ``hist``, ``boxplot``, ``barplot``,
    ``plot``, ``pairs`` and ``qqnorm``.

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
    table = opened(data, counts_in, *flat(columns), by)
    ends = None if whiskers is None else (whiskers[0], whiskers[1])
    rule = tuple(bins) if isinstance(bins, Iterable) and not isinstance(bins, str) else bins
    style = Style(rule, density, bandwidth, ends, statistic, fit, method)
    result, used = draw(table, flat(columns), kind, by, style)
    return finished(result, table, used)
