"""The ``diff`` verb."""

from typing import Annotated, Unpack

from statwright.analysis.diff.facts import diff_of
from statwright.analysis.diff.result import DiffResult, diff_result
from statwright.core.arguments import verb
from statwright.verbs.common import opened
from statwright.verbs.options import Columns, Input, Level, RowOptions


@verb
def diff(
    old: Annotated[Input, "The earlier table: a file, a pattern or an address."],
    new: Annotated[Input, "The later one. Options for reading apply to both."],
    *,
    key: Annotated[
        Columns, "The columns that match a row in one table with its row in the other."
    ] = (),
    level: Annotated[Level, "1 minus the risk of any false alarm, over all columns."] = 0.95,
    **rows: Unpack[RowOptions],
) -> DiffResult:
    """Find what changed from one table to another: columns, types, labels, gaps, values and rows.

    A change in a column's values is reported if two random draws from one table would seldom
    differ so much. A change of units or a renamed label is named as such, and is a problem, which
    can stop a pipeline. In R: ``ks.test``, ``chisq.test`` and ``arsenal::comparedf``.

    Examples
    --------
    >>> import statwright as sw
    >>> birds = sw.penguins().to_polars()
    >>> in_kilograms = birds.with_columns(birds["body_mass_g"] / 1000)
    >>> sw.diff(birds, in_kilograms).tables["changes"][0]["kind"]
    'units'
    """
    key = list(dict.fromkeys(key))
    return diff_result(diff_of(opened(old, rows, *key), opened(new, rows, *key), key, level), level)
