"""Tests of labels that were measured more than once on the same subjects."""

from functools import partial
from typing import Annotated

from statwright.analysis.inference.designs import crosses
from statwright.analysis.inference.designs.layout import GroupLayout
from statwright.analysis.inference.records import Asked, Report
from statwright.analysis.inference.writeups import paired_counts_text
from statwright.analysis.inference.writeups.printer import present
from statwright.core.arguments import flat, verb
from statwright.core.result import Result
from statwright.table.table import Table
from statwright.verbs.options import CountsIn, Event, Input, OptionalInput
from statwright.verbs.test.options import (
    By,
    Cite,
    Direction,
    Outcomes,
    Steps,
    Subject,
    TestLevel,
    TypedTable,
    is_typed,
    tested,
)


@verb
def mcnemar(
    data: OptionalInput = None,
    *columns: Outcomes,
    by: By = None,
    subject: Subject = None,
    event: Event = None,
    table: Annotated[
        TypedTable,
        "Typed counts: rows for the first measurement and columns for the second, as 20,5;12,30.",
    ] = None,
    exact: Annotated[
        bool, "Use the binomial distribution, which holds however few subjects change."
    ] = False,
    alternative: Direction = "two-sided",
    level: TestLevel = 0.95,
    steps: Steps = False,
    cite: Cite = False,
    counts_in: CountsIn = None,
) -> Result:
    """Test whether a share changes between two measurements of the same subjects.

    Only subjects whose label changes count. With more than two labels it is Bowker's test of
    symmetry. In R: ``mcnemar.test(x, correct = FALSE)``.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.test.mcnemar(table=[[794, 150], [86, 570]]).estimate, 3)
    0.04
    """
    asked = Asked(alternative, level, steps, cite)
    test = partial(paired_counts_text.mcnemar, asked=asked, exact=exact)
    layout = GroupLayout(flat(columns), by, subject, paired=data is not None)
    if is_typed(data, layout, table=table) and table is not None:
        return present(test(crosses.typed_pairs(table)), asked)
    return tested(
        data, counts_in, layout, asked, lambda t: test(crosses.matched_cross(t, layout, event))
    )


@verb
def cochran(
    data: Input,
    *columns: Outcomes,
    by: By = None,
    subject: Subject = None,
    event: Event = None,
    level: TestLevel = 0.95,
    steps: Steps = False,
    cite: Cite = False,
    counts_in: CountsIn = None,
) -> Result:
    """Test whether a share changes among several measurements of the same subjects: Cochran's Q.

    With more than two labels it tests whether their mix changes. In R: ``friedman.test`` on zeros
    and ones, or ``coin::mh_test``.

    Examples
    --------
    >>> import statwright as sw
    >>> passed = {"a": [1, 1, 1, 1, 0], "b": [1, 0, 1, 0, 0], "c": [0, 0, 1, 0, 0]}
    >>> round(sw.test.cochran(passed, "a", "b", "c").statistic, 2)
    4.67
    """
    layout, asked = (
        GroupLayout(flat(columns), by, subject, True),
        Asked(level=level, steps=steps, cite=cite),
    )

    def test(table: Table) -> Report:
        return paired_counts_text.cochran(crosses.matched_cross(table, layout, event), asked)

    return tested(data, counts_in, layout, asked, test)
