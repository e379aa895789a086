"""The ``crosstab`` verb."""

from typing import Annotated

from statwright.analysis.describe.crosstab import SHARES, Shares, cross
from statwright.core.arguments import verb
from statwright.core.errors import StatwrightError, require_choice
from statwright.core.options import ColumnName
from statwright.core.result import Result
from statwright.verbs.common import finished, opened
from statwright.verbs.options import CountsIn, Input


@verb
def crosstab(
    data: Input,
    row: Annotated[str, ColumnName(), "The column whose values go down the side."],
    column: Annotated[str, ColumnName(), "The column whose values go across the top."],
    *,
    within: Annotated[
        str | None, ColumnName(), "Make one table for each value of this column."
    ] = None,
    shares: Annotated[Shares, "Which shares to print. The JSON always has all of them."] = "row",
    counts_in: CountsIn = None,
) -> Result:
    """Count the combinations of two columns, with their shares and Cramér's V.

    A missing value is no category: its row is counted and left out. In R: ``table``,
    ``addmargins`` and ``prop.table``.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.crosstab(sw.penguins(), "species", "island").cramers_v, 4)
    0.6598
    """
    require_choice(shares, SHARES, "--shares")
    names = [row, column] if within is None else [row, column, within]
    if len(set(names)) < len(names):
        raise StatwrightError("A column is named twice. Name different columns to cross.")
    table = opened(data, counts_in, *names)
    return finished(cross(table.as_labels(*names), row, column, within, shares), table, names)
