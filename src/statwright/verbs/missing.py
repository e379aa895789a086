"""The ``missing`` verb."""

from typing import Annotated, Unpack

from statwright.analysis.missing.overview import MissingResult, overview
from statwright.core.arguments import flat, verb
from statwright.verbs.common import finished, opened
from statwright.verbs.options import Columns, Input, RowOptions


@verb
def missing(
    data: Input,
    *columns: Annotated[Columns, "The columns to look at. By default, all."],
    **rows: Unpack[RowOptions],
) -> MissingResult:
    """Show where values are missing, and whether the rows with gaps differ from the rest.

    Little's test and the EM estimates use the number columns and assume that they are roughly
    normal. Data can speak against "missing completely at random", but can never show that
    values are missing at random. In R: ``mice::md.pattern`` and ``naniar::mcar_test``.

    Examples
    --------
    >>> import statwright as sw
    >>> sw.missing(sw.penguins()).n_incomplete
    11
    """
    table = opened(data, rows, *flat(columns))
    names = list(dict.fromkeys(flat(columns))) or table.names()
    return finished(overview(table, names), table, names)
