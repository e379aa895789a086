"""The ``missing`` verb."""

from typing import Annotated, Unpack

from statwright.analysis.missing.overview import MissingResult, overview
from statwright.core.arguments import flat, verb
from statwright.methods.citing.paragraph import MethodsParagraph
from statwright.verbs.common import finished, opened
from statwright.verbs.options import Cite, Columns, Input, RowOptions

_METHODS = (
    "We counted the missing values, and where the number columns allowed it tested whether they "
    "are missing completely at random [Little, 1988]."
)


@verb
def missing(
    data: Input,
    *columns: Annotated[Columns, "The columns to look at. By default, all."],
    cite: Cite = False,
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
    result = overview(table, names)
    return finished(
        MethodsParagraph().say(_METHODS).added_to(result) if cite else result, table, names
    )
