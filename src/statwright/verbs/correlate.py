"""The ``correlate`` verb."""

from statwright.analysis.describe.correlation import correlate_columns, numeric, pairs_among
from statwright.analysis.describe.pairwise import METHODS, Method
from statwright.core.errors import require_choice, require_level
from statwright.core.result import Result
from statwright.verbs.common import finished, opened_for_inference
from statwright.verbs.read import Data


def correlate(
    data: Data,
    *columns: str,
    method: Method = "pearson",
    level: float = 0.95,
    counts_in: str | None = None,
) -> Result:
    """Measure how number columns move together, with an interval and a p-value for each pair.

    Each pair uses the rows that have both columns. The tests assume independent rows, and
    Pearson's interval assumes roughly normal data. In R: ``cor.test(x, y, method)``.

    Parameters
    ----------
    columns
        Two or more columns, or one to set against every number column. By default, all numbers.
    method
        The measure.
    level
        The confidence level of the intervals.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.correlate(sw.penguins(), "flipper_length_mm", "body_mass_g").estimate, 4)
    0.8712
    """
    require_choice(method, METHODS, "--method")
    require_level(level)
    table = opened_for_inference(data, counts_in, *columns)
    pairs = pairs_among(table, columns)
    used = list(dict.fromkeys(name for pair in pairs for name in pair))
    result = correlate_columns(numeric(table, used, "correlate"), pairs, method, level)
    return finished(result, table, used)
