"""The ``plot`` verb."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import Annotated, Literal, Unpack

from statwright.analysis.describe.plots import Kind, PlotLayout, PlotResult, Style, draw
from statwright.analysis.describe.structure import DescribedRows
from statwright.analysis.describe.survival import plot_survival
from statwright.charting.framing import Framing, Side, framed
from statwright.charting.labels import Statistic
from statwright.core.arguments import flat, verb
from statwright.core.errors import StatwrightError
from statwright.core.looks import Look
from statwright.core.options import ColumnName, FreeText, Group, Range
from statwright.core.spelling import option
from statwright.methods.survey.design import Roles
from statwright.verbs import survival_options as survival
from statwright.verbs.common import finished, opened
from statwright.verbs.options import (
    GROUPS,
    ChartTheme,
    Columns,
    Dpi,
    Input,
    Level,
    RowOptions,
    Size,
)

_AXES = Group("Titles and axes")
_Title = Annotated[str | None, FreeText(), _AXES]
_Limits = Annotated[Sequence[float | str | date | None], _AXES]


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
    panels: Annotated[
        str | None, ColumnName(*GROUPS), "Draw a panel for each value of this column."
    ] = None,
    points: Annotated[bool, "Show the rows behind means or boxes."] = False,
    intervals: Annotated[bool, "Draw each mean's confidence interval."] = True,
    level: Level = 0.95,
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
        "What a number column gives for each label or date: by default the mean in bar, dot and "
        "line charts, and the sum in Pareto and pie charts.",
    ] = None,
    fit: Annotated[bool, "Draw a scatter's least-squares line."] = True,
    method: Annotated[
        Literal["pearson", "spearman", "kendall"], "The correlation in a heat map."
    ] = "pearson",
    title: Annotated[_Title, "The chart's title."] = None,
    x_title: Annotated[_Title, "The title of the axis across."] = None,
    y_title: Annotated[_Title, "The title of the upright axis."] = None,
    legend_title: Annotated[_Title, "The title of the legend."] = None,
    x_limits: Annotated[_Limits, "The ends of the axis across. Either may be left empty."] = (),
    y_limits: Annotated[_Limits, "The ends of the upright axis."] = (),
    log: Annotated[Sequence[Side], _AXES, "The axes to put on a log scale."] = (),
    size: Size = None,
    dpi: Dpi = None,
    theme: ChartTheme = None,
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
    table = opened(data, rows, *flat(columns), *by, panels, status, start)
    titles = title, x_title, y_title, legend_title
    framing = Framing(*titles, x_limits, y_limits, log, Look.of(size, dpi, theme))
    style = Style(bins, density, bandwidth, whiskers, statistic, fit, method, points, intervals)
    if follow_up := survival.follow_up_of(flat(columns), status, start, event, event=event):
        survival.refuse_with_status(kind=kind, panels=panels, **dict.fromkeys(style.chosen, True))
        unnamed = Roles(None, None, [(None, None, None)])
        described = DescribedRows.of(table, [follow_up.duration], by, unnamed, design=True)
        table, follow_up = follow_up.settled(described.for_curves)
        result, used = plot_survival(table, follow_up, by, level), [*by, follow_up.duration]
    else:
        layout = PlotLayout(panels, log, level, may_blend=theme != "print")
        result, used = draw(table, flat(columns), kind, by, style, layout)
    # The user's own titles come last, so that no label is put into them.
    result = finished(result, table, used)
    figure = framed(result.charts[0], framing)
    added = figure.caption.removeprefix(result.charts[0].caption)
    return replace(
        result,
        title=figure.title or result.title,
        conclusion=result.conclusion + added,
        body=[figure],
    )
