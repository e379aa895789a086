"""The ``missing`` verb."""

from statwright.analysis.missing.overview import overview
from statwright.core.result import Result
from statwright.verbs.common import finished, opened
from statwright.verbs.read import Data


def missing(data: Data, *columns: str, counts_in: str | None = None) -> Result:
    """Show where values are missing, and whether the rows with gaps differ from the rest.

    Little's test and the EM estimates use the number columns and assume that they are roughly
    normal. Data can speak against "missing completely at random", but can never show that
    values are missing at random. In R: ``mice::md.pattern`` and ``naniar::mcar_test``.

    Parameters
    ----------
    columns
        The columns to look at. By default, all.

    Examples
    --------
    >>> import statwright as sw
    >>> sw.missing(sw.penguins()).n_incomplete
    11
    """
    table = opened(data, counts_in, *columns)
    names = list(dict.fromkeys(columns)) or table.names()
    return finished(overview(table, names), table, names)
