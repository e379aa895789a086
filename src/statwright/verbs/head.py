"""The ``head`` verb."""

from typing import Annotated, Unpack

from statwright.analysis.describe.rows import HeadResult, first_rows
from statwright.core.arguments import flat, verb
from statwright.core.options import Range
from statwright.methods.structure.found import find_structure
from statwright.methods.structure.overview import shown_roles
from statwright.verbs.common import finished, opened, opened_as_stored
from statwright.verbs.options import Columns, Input, RowOptions


@verb
def head(
    data: Input,
    *columns: Annotated[Columns, "The columns to show. By default, all."],
    n: Annotated[int, Range(0), "How many rows to show."] = 10,
    **rows: Unpack[RowOptions],
) -> HeadResult:
    """Show the first rows, how the table was read, and what a row is.

    In R: ``head(data, n)`` and ``str(data)``.

    Examples
    --------
    >>> import statwright as sw
    >>> sw.head(sw.penguins(), n=2).tables["rows"][1]["body_mass_g"]
    3800
    """
    table = opened_as_stored(data, rows, *flat(columns))
    names = list(dict.fromkeys(flat(columns))) or table.names()
    cases = opened(table, {})
    roles = shown_roles(cases, find_structure(cases))
    return finished(first_rows(table, names, n, roles), table, names)
