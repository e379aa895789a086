"""The ``head`` verb."""

from statwright.analysis.describe.rows import first_rows
from statwright.core.errors import StatwrightError
from statwright.core.result import Result
from statwright.verbs.common import finished, opened_as_stored
from statwright.verbs.read import Data


def head(data: Data, *columns: str, n: int = 10, counts_in: str | None = None) -> Result:
    """Show the first rows, and how the table was read.

    In R: ``head(data, n)`` and ``str(data)``.

    Parameters
    ----------
    columns
        The columns to show. By default, all.
    n
        How many rows to show.

    Examples
    --------
    >>> import statwright as sw
    >>> sw.head(sw.penguins(), n=2).tables["rows"][1]["body_mass_g"]
    3800
    """
    if n < 0:
        raise StatwrightError(f"-n must be 0 or more, but it is {n}.")
    table = opened_as_stored(data, counts_in, *columns)
    names = list(dict.fromkeys(columns)) or table.names()
    return finished(first_rows(table, names, n), table, names)
