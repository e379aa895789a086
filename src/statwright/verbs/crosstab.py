"""The ``crosstab`` verb."""

from typing import Annotated, Unpack

from statwright.analysis.describe.crosstab import CrosstabResult, Shares, cross
from statwright.core.arguments import verb
from statwright.core.errors import StatwrightError
from statwright.core.options import ColumnName
from statwright.methods.structure.honouring import Inquiry, Role, honoured
from statwright.table.usage import with_usable_weights
from statwright.verbs.common import finished, opened
from statwright.verbs.options import GROUPS, Columns, Input, RowOptions, SurveyWeights

_Labels = Annotated[Columns, ColumnName(*GROUPS)]
# These bear on errors and on means, and a crosstab has neither.
_OF_NO_ACCOUNT: tuple[Role, ...] = ("cluster", "time", "status")


@verb
def crosstab(
    data: Input,
    row: Annotated[_Labels, "The column whose values go down the side, or several combined."],
    column: Annotated[
        _Labels, "The same for the top. Without it, the last column named for the side goes there."
    ] = (),
    *,
    within: Annotated[
        _Labels, "Make one table for each value of this column, or each combination of several."
    ] = (),
    shares: Annotated[Shares, "Which shares to print. The JSON always has all of them."] = "row",
    survey_weights: SurveyWeights = None,
    **rows: Unpack[RowOptions],
) -> CrosstabResult:
    """Count the combinations of two columns, with their shares and Cramér's V.

    A missing value is no category: its row is counted and left out. Shares follow any sampling
    weights. In R: ``table``,
    ``addmargins`` and ``prop.table``.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.crosstab(sw.penguins(), "species", "island").cramers_v, 4)
    0.6598
    """
    down, across = (row, column) if column else (row[:-1], row[-1:])
    names = [*down, *across, *within]
    if not down:
        raise StatwrightError("Name two columns to cross: one for the side, and one for the top.")
    if len(set(names)) < len(names):
        raise StatwrightError("A column is named twice. Name different columns to cross.")
    table = opened(data, rows, *names, survey_weights)
    inquiry = Inquiry(across, [*down, *within], weights=survey_weights, settled=_OF_NO_ACCOUNT)
    table = with_usable_weights(honoured(table, inquiry))
    return finished(cross(table, down, across, within, shares), table, names)
