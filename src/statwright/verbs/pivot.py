"""The ``pivot`` verb."""

from typing import Annotated, Unpack

from statwright.analysis.pivot.display import Shown
from statwright.analysis.pivot.facts import PivotRequest, PivotStatistic, pivot_of, with_structure
from statwright.analysis.pivot.result import PivotResult, pivot_result
from statwright.core.arguments import verb
from statwright.core.options import ColumnName, Range
from statwright.methods.structure.totals import summed_once
from statwright.verbs.common import finished, opened_for_inference
from statwright.verbs.narrowing import on_named_columns
from statwright.verbs.options import Columns, Event, Input, OneColumn, RowOptions, SurveyWeights


@verb
@on_named_columns
def pivot(
    data: Input,
    value: Annotated[OneColumn, "The column to summarise. With none, the rows are counted."] = None,
    *,
    rows: Annotated[Columns, "The columns that label the rows, such as region."] = (),
    columns: Annotated[Columns, "The columns that label the columns, such as date:year."] = (),
    statistic: Annotated[
        PivotStatistic | None,
        "By default the sum, but the mean of a price, a rate or a score, and the distinct count of "
        "a key.",
    ] = None,
    show: Annotated[
        Shown, "What the cells show. The result's tables hold all of these."
    ] = "values",
    quantile: Annotated[float | None, Range(0, 1), "Give this quantile, such as 0.9."] = None,
    per: Annotated[
        OneColumn, ColumnName("number"), "Divide each sum by the sum of this column."
    ] = None,
    event: Annotated[Event, "Give the share of rows that have this label."] = None,
    survey_weights: SurveyWeights = None,
    **row_options: Unpack[RowOptions],
) -> PivotResult:
    """Summarise a column for each combination of others, with totals, shares and growth.

    Rows that lack a label stay in the totals, under a label of their own. An unfinished period
    gets no growth. Saved as .xlsx, the table keeps its numbers and formats. In R: ``tapply`` and
    ``addmargins``.

    Examples
    --------
    >>> import statwright as sw
    >>> birds = sw.pivot(sw.penguins(), rows="species", columns="sex")
    >>> birds.total, birds.tables["cells"][0]["value"]
    (344.0, 73.0)
    """
    request = PivotRequest(value, rows, columns, statistic, quantile, per, event)
    table = opened_for_inference(data, row_options, *request.names, survey_weights)
    table = summed_once(table, value, [*rows, *columns], in_time=False)
    table = with_structure(table, request, survey_weights)
    return finished(pivot_result(table, pivot_of(table, request), show), table, request.names)
