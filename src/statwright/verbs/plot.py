"""The ``plot`` verb."""

from collections.abc import Sequence
from typing import Annotated, Literal, Unpack

from statwright.analysis.describe.plots import Kind, PlotResult, Style, draw
from statwright.analysis.describe.survival import plot_survival
from statwright.charting.labels import Statistic
from statwright.core.arguments import flat, verb
from statwright.core.errors import StatwrightError
from statwright.core.options import ColumnName, Range
from statwright.core.spelling import option
from statwright.verbs import survival_options as survival
from statwright.verbs.common import finished, opened
from statwright.verbs.options import GROUPS, Columns, Input, RowOptions


@verb
def plot(
    data: Input,
    *columns: Annotated[
        Columns,
        "The columns to draw, x before y. A pair plot or heat map takes all numbers by default.",
    ],
    kind: Annotated[Kind | None, "The kind of chart."] = None,
    by: Annotated[
        Columns,
        ColumnName(*GROUPS),
        "Draw each value of this column as a group, or each combination of several.",
    ] = (),
    bins: Annotated[
        int | Literal["sqrt"] | Sequence[float] | None,
        "A histogram's number of bins, its edges, or the square root of the number of rows.",
    ] = None,
    density: Annotated[
        bool, "Put a histogram on a density scale. Unequal bins always are."
    ] = False,
    bandwidth: Annotated[
        float | None, Range(above=0), "The SD of a density's kernel. By default, Silverman's rule."
    ] = None,
    whiskers: Annotated[
        Sequence[float] | None,
        Range(0, 100),
        "End a box's whiskers at these two percentiles, not within 1.5 IQR.",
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
    status: survival.Status = None,
    event: survival.StatusEvent = None,
    start: survival.Start = None,
    **rows: Unpack[RowOptions],
) -> PlotResult:
    """Draw one chart of the columns. It holds binned data, so it stays small on any table.

    Without a kind, the columns' types choose one. A time with a `status` gets its survival
    curves. In R: ``hist``, ``boxplot``, ``barplot``, ``plot``, ``pairs`` and ``qqnorm``.

    Examples
    --------
    >>> import statwright as sw
    >>> chart = sw.plot(sw.penguins(), "body_mass_g", kind="box", by="species")
    >>> chart.conclusion
    'By species, median body_mass_g runs from 3700 for Adelie to 5000 for Gentoo.'
    """
    if whiskers is not None and not (len(whiskers) == 2 and whiskers[0] <= 25 < 75 <= whiskers[1]):
        raise StatwrightError(
            f"{option('whiskers')} takes two percentiles outside the quartiles, such as 5,95."
        )
    table = opened(data, rows, *flat(columns), *by, status, start)
    style = Style(bins, density, bandwidth, whiskers, statistic, fit, method)
    if follow_up := survival.follow_up_of(flat(columns), status, start, event, event=event):
        survival.refuse_with_status(kind=kind, **dict.fromkeys(style.chosen, True))
        table, follow_up = follow_up.settled(table)
        return finished(plot_survival(table, follow_up, by), table, by)
    result, used = draw(table, flat(columns), kind, by, style)
    return finished(result, table, used)
