"""Tests of proportions and of counts."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Annotated

from statwright.analysis.inference.designs import crosses
from statwright.analysis.inference.designs.crosses import Cross
from statwright.analysis.inference.designs.layout import GroupLayout
from statwright.analysis.inference.designs.samples import listed
from statwright.analysis.inference.facts.proportions import METHODS, Method
from statwright.analysis.inference.records import Asked, Report
from statwright.analysis.inference.writeups import counts_text, proportions_text, strata_text
from statwright.analysis.inference.writeups.printer import present
from statwright.core.arguments import flat, verb
from statwright.core.errors import StatwrightError, require_choice
from statwright.core.options import ColumnName
from statwright.core.result import Result
from statwright.numerics.arrays import DEFAULT_SEED
from statwright.table.table import Table
from statwright.verbs.options import CountsIn, Data, Event, OptionalInput, Seed
from statwright.verbs.test.options import (
    By,
    Cite,
    Direction,
    Outcomes,
    Sizes,
    Steps,
    TestLevel,
    TypedTable,
    is_typed,
    require_seed,
    tested,
)

Counts = Sequence[Sequence[int]] | None


def _crossed(
    table: Table, layout: GroupLayout, event: str | None, within: str | None = None
) -> Cross:
    """Two columns are the rows and the columns of a table, in level order as in R."""
    if layout.by is not None:
        return crosses.cross_of(table, layout.columns[0], layout.by, within=within, event=event)
    if len(layout.columns) != 2:
        raise StatwrightError("Name two columns, or one column and another with --by.")
    rows, columns = layout.columns
    return crosses.cross_of(table, columns, rows, within=within, event=event, event_first=False)


def _on_cross(
    test: Callable[[Cross, Asked], Report],
    data: Data | None,
    counts_in: str | None,
    layout: GroupLayout,
    asked: Asked,
    table: Counts,
    event: str | None,
) -> Result:
    if is_typed(data, layout, table=table) and table is not None:
        return present(test(crosses.typed_cross(table), asked), asked)
    return tested(data, counts_in, layout, asked, lambda t: test(_crossed(t, layout, event), asked))


@verb
def proportion(
    data: OptionalInput = None,
    *columns: Annotated[Outcomes, "The column of labels."],
    by: By = None,
    event: Event = None,
    successes: Annotated[
        int | Sequence[int] | None,
        "The typed count of successes, or one for each group, in place of a table.",
    ] = None,
    n: Sizes = None,
    p: Annotated[float | None, "The share under test, for one sample. By default 0.5."] = None,
    method: Annotated[
        Method,
        "The score test with Wilson's interval, Wald's test and interval, or the exact ones.",
    ] = "score",
    alternative: Direction = "two-sided",
    level: TestLevel = 0.95,
    steps: Steps = False,
    cite: Cite = False,
    counts_in: CountsIn = None,
) -> Result:
    """Test one share, or compare two by their difference, risk ratio and odds ratio.

    Cases must be independent. More than two groups get the chi-square test. In R:
    ``prop.test(correct = FALSE)``, whose X-squared is the square of this z, and ``binom.test``.

    Examples
    --------
    >>> import statwright as sw
    >>> print(sw.test.proportion(successes=370, n=1000).conclusion)
    The share of successes is 37.0% (95% CI 34.1% to 40.0%). There is evidence that the share of
    successes differs from 50% (p < 0.001).
    """
    require_choice(method, METHODS, "--method")
    if p is not None and not 0 < p < 1:
        raise StatwrightError(f"--p is a share between 0 and 1, but it is {p:g}.")
    layout, asked = GroupLayout(flat(columns), by), Asked(alternative, level, steps, cite)

    def test(cross: Cross) -> Report:
        if len(cross.levels) > 2:
            raise crosses.too_many_levels(cross.outcome)
        if len(cross.labels) == 1 and not cross.by:
            return proportions_text.one_proportion(cross, asked, p or 0.5, method)
        if p is not None:
            raise StatwrightError("--p is for one sample. Groups are tested against each other.")
        if method == "exact":
            return counts_text.fisher_exact(cross, asked, DEFAULT_SEED)
        if len(cross.labels) <= 2:
            return proportions_text.two_proportions(cross, asked, method)
        asked.require_two_sided("for more than two groups")
        if method == "wald":
            raise StatwrightError("--method wald is for one or two groups.")
        return counts_text.independence(cross, asked)

    def counted(table: Table) -> Report:
        if len(flat(columns)) > 1:
            raise StatwrightError(
                "Name one column, with --by for groups. For pairs, use test mcnemar."
            )
        if by is None:
            return test(crosses.frequencies_of(table, flat(columns)[0], event=event, binary=True))
        return test(_crossed(table, layout, event))

    if is_typed(data, layout, successes=successes, n=n) and successes is not None and n is not None:
        return present(test(crosses.typed_successes(successes, n)), asked)
    return tested(data, counts_in, layout, asked, counted)


@verb
def fit(
    data: OptionalInput = None,
    column: Annotated[str | None, ColumnName(), "The column of labels."] = None,
    *,
    counts: Annotated[
        Sequence[int] | None, "Typed counts, one for each category, in place of a table."
    ] = None,
    proportions: Annotated[
        Sequence[float] | None,
        "The stated shares in level order, or a ratio such as 9,3,3,1. By default they are equal.",
    ] = None,
    level: TestLevel = 0.95,
    steps: Steps = False,
    cite: Cite = False,
    counts_in: CountsIn = None,
) -> Result:
    """Test whether categories occur in stated shares: the chi-square test of goodness of fit.

    Cases must be independent, and each expected count at least 5. In R: ``chisq.test(x, p)``.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.test.fit(counts=[315, 108, 101, 32], proportions=[9, 3, 3, 1]).statistic, 2)
    0.47
    """
    layout = GroupLayout(() if column is None else (column,))
    asked = Asked(level=level, steps=steps, cite=cite)
    stated = None if proportions is None else listed(proportions, "--proportions")
    test = partial(counts_text.fit, asked=asked, proportions=stated)
    if is_typed(data, layout, counts=counts) and counts is not None:
        return present(test(crosses.typed_frequencies(counts)), asked)
    return tested(
        data, counts_in, layout, asked, lambda t: test(crosses.frequencies_of(t, layout.columns[0]))
    )


@verb
def independence(
    data: OptionalInput = None,
    *columns: Annotated[
        Outcomes, "The table's rows and its columns; or the outcome alone, with its groups in by."
    ],
    by: By = None,
    event: Event = None,
    table: TypedTable = None,
    level: TestLevel = 0.95,
    steps: Steps = False,
    cite: Cite = False,
    counts_in: CountsIn = None,
) -> Result:
    """Test whether two columns of labels are associated: Pearson's chi-square test.

    Cases must be independent, and each expected count at least 5. In R:
    ``chisq.test(x, correct = FALSE)``.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.test.independence(table=[[2, 23, 36], [71, 50, 37]]).statistic, 2)
    40.13
    """
    layout, asked = GroupLayout(flat(columns), by), Asked(level=level, steps=steps, cite=cite)
    return _on_cross(counts_text.independence, data, counts_in, layout, asked, table, event)


@verb
def fisher(
    data: OptionalInput = None,
    *columns: Annotated[
        Outcomes, "The table's rows and its columns; or the outcome alone, with its groups in by."
    ],
    by: By = None,
    event: Event = None,
    table: TypedTable = None,
    alternative: Direction = "two-sided",
    level: TestLevel = 0.95,
    seed: Seed = DEFAULT_SEED,
    steps: Steps = False,
    cite: Cite = False,
    counts_in: CountsIn = None,
) -> Result:
    """Test whether two columns of labels are associated, however small the counts.

    Cases must be independent. When the tables with these margins are too many to list, the p-value
    comes from seeded draws and says so. In R: ``fisher.test``.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.test.fisher(table=[[3, 1], [1, 3]]).p_value, 4)
    0.4857
    """
    layout, asked = GroupLayout(flat(columns), by), Asked(alternative, level, steps, cite)
    test = partial(counts_text.fisher_exact, seed=require_seed(seed))
    return _on_cross(test, data, counts_in, layout, asked, table, event)


@verb
def mantel_haenszel(
    data: OptionalInput = None,
    *columns: Annotated[
        Outcomes, "The table's rows and its columns; or the outcome alone, with its groups in by."
    ],
    by: By = None,
    within: Annotated[str | None, ColumnName(), "The column whose levels are the strata."] = None,
    event: Event = None,
    table: Annotated[
        TypedTable, "Typed counts: each stratum's 2 × 2 table row by row, as a,b,c,d;a,b,c,d."
    ] = None,
    alternative: Direction = "two-sided",
    level: TestLevel = 0.95,
    steps: Steps = False,
    cite: Cite = False,
    counts_in: CountsIn = None,
) -> Result:
    """Test whether two columns of labels are associated once a third is held fixed.

    The common odds ratio of 2 × 2 tables is a fair summary only if the strata share it, which is
    checked. In R: ``mantelhaen.test(x, correct = FALSE)``.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.test.mantel_haenszel(table=[[10, 5, 4, 8], [6, 9, 3, 12]]).odds_ratio, 2)
    3.27
    """
    layout, asked = (
        GroupLayout(flat(columns), by, within=within),
        Asked(alternative, level, steps, cite),
    )
    if is_typed(data, layout, table=table) and table is not None:
        cross, names = crosses.typed_strata(table), [str(place + 1) for place in range(len(table))]
        return present(strata_text.mantel_haenszel(cross, asked, "stratum", names), asked)
    if within is None:
        raise StatwrightError("Name the column to hold fixed with --within.")

    def test(opened: Table) -> Report:
        opened = opened.as_labels(within)
        cross, names = _crossed(opened, layout, event, within), opened.column(within).levels
        return strata_text.mantel_haenszel(cross, asked, within, names)

    return tested(data, counts_in, layout, asked, test)
