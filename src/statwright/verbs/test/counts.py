"""Tests of proportions and of counts: independent, paired or within strata."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Unpack

from statwright.analysis.inference.designs import crosses, sources
from statwright.analysis.inference.designs.layout import GroupLayout
from statwright.analysis.inference.designs.sources import DesignSource
from statwright.analysis.inference.facts import counts as count_tests
from statwright.analysis.inference.facts import paired_counts, strata
from statwright.analysis.inference.facts.proportions import ShareMethod
from statwright.analysis.inference.figures import Asked
from statwright.analysis.inference.results import CountsResult
from statwright.core.arguments import flat, verb
from statwright.core.options import ColumnName, Range
from statwright.numerics.arrays import DEFAULT_SEED
from statwright.verbs.options import GROUPS, TYPED, Event, Input, OptionalInput, Seed
from statwright.verbs.test import options
from statwright.verbs.test.options import Common, tested

TwoWay = Annotated[
    options.Outcomes,
    "The table's rows and its columns; or the outcome alone, with its groups in `by`.",
]


@verb
def proportion(
    data: OptionalInput = None,
    *columns: Annotated[options.Outcomes, "The column of labels."],
    by: options.By = None,
    event: Event = None,
    successes: Annotated[
        int | Sequence[int] | None,
        options.COUNT,
        TYPED,
        "The typed count of successes, or one for each group, in place of a table.",
    ] = None,
    n: options.Sizes = None,
    p: Annotated[
        float | None,
        Range(above=0, below=1),
        "The share under test, for one sample. By default 0.5.",
    ] = None,
    method: Annotated[
        ShareMethod,
        "The score test with Wilson's interval, Wald's test and interval, or the exact ones.",
    ] = "score",
    alternative: options.Direction = "two-sided",
    level: options.TestLevel = 0.95,
    **common: Unpack[Common],
) -> CountsResult:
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
    layout, figures = GroupLayout(flat(columns), by, event=event), {"successes": successes, "n": n}
    source = DesignSource(layout, crosses.event_counts, sources.typed_successes, figures)
    test = partial(count_tests.proportion, p=p, kind=method)
    return tested(CountsResult, data, source, test, Asked(alternative, level), common)


@verb
def fit(
    data: OptionalInput = None,
    column: Annotated[str | None, ColumnName(*GROUPS), "The column of labels."] = None,
    *,
    counts: Annotated[
        Sequence[int] | None,
        options.COUNT,
        TYPED,
        "Typed counts, one for each category, in place of a table.",
    ] = None,
    proportions: Annotated[
        Sequence[float] | None,
        Range(above=0),
        "The stated shares in level order, or a ratio such as 9,3,3,1. By default they are equal.",
    ] = None,
    level: options.TestLevel = 0.95,
    **common: Unpack[Common],
) -> CountsResult:
    """Test whether categories occur in stated shares: the chi-square test of goodness of fit.

    Cases must be independent, and each expected count at least 5. In R: ``chisq.test(x, p)``.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.test.fit(counts=[315, 108, 101, 32], proportions=[9, 3, 3, 1]).statistic, 2)
    0.47
    """
    layout = GroupLayout(() if column is None else (column,))
    source = DesignSource(
        layout, crosses.frequencies_of, sources.typed_frequencies, {"counts": counts}
    )
    test = partial(count_tests.fit, stated=proportions)
    return tested(CountsResult, data, source, test, Asked(level=level), common)


@verb
def independence(
    data: OptionalInput = None,
    *columns: TwoWay,
    by: options.By = None,
    event: Event = None,
    table: options.TypedTable = None,
    level: options.TestLevel = 0.95,
    **common: Unpack[Common],
) -> CountsResult:
    """Test whether two columns of labels are associated: Pearson's chi-square test.

    Cases must be independent, and each expected count at least 5. In R:
    ``chisq.test(x, correct = FALSE)``.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.test.independence(table=[[2, 23, 36], [71, 50, 37]]).statistic, 2)
    40.13
    """
    layout = GroupLayout(flat(columns), by, event=event)
    source = DesignSource(layout, crosses.cross_of, sources.typed_cross, {"table": table})
    return tested(CountsResult, data, source, count_tests.independence, Asked(level=level), common)


@verb
def fisher(
    data: OptionalInput = None,
    *columns: TwoWay,
    by: options.By = None,
    event: Event = None,
    table: options.TypedTable = None,
    alternative: options.Direction = "two-sided",
    level: options.TestLevel = 0.95,
    seed: Seed = DEFAULT_SEED,
    **common: Unpack[Common],
) -> CountsResult:
    """Test whether two columns of labels are associated, however small the counts.

    Cases must be independent. When the tables with these margins are too many to list, the p-value
    comes from seeded draws and says so. In R: ``fisher.test``.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.test.fisher(table=[[3, 1], [1, 3]]).p_value, 4)
    0.4857
    """
    layout = GroupLayout(flat(columns), by, event=event)
    source = DesignSource(layout, crosses.cross_of, sources.typed_cross, {"table": table})
    test = partial(count_tests.fisher_exact, seed=seed)
    return tested(CountsResult, data, source, test, Asked(alternative, level), common)


@verb
def mantel_haenszel(
    data: OptionalInput = None,
    *columns: TwoWay,
    by: options.By = None,
    within: Annotated[
        str | None, ColumnName(*GROUPS), "The column whose levels are the strata."
    ] = None,
    event: Event = None,
    table: Annotated[
        options.TypedTable,
        "Typed counts: each stratum's 2 × 2 table row by row, as a,b,c,d;a,b,c,d.",
    ] = None,
    alternative: options.Direction = "two-sided",
    level: options.TestLevel = 0.95,
    **common: Unpack[Common],
) -> CountsResult:
    """Test whether two columns of labels are associated once a third is held fixed.

    The common odds ratio of 2 × 2 tables is a fair summary only if the strata share it, which is
    checked. In R: ``mantelhaen.test(x, correct = FALSE)``.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.test.mantel_haenszel(table=[[10, 5, 4, 8], [6, 9, 3, 12]]).odds_ratio, 2)
    3.27
    """
    layout = GroupLayout(flat(columns), by, within=within, event=event)
    source = DesignSource(layout, crosses.within_strata, sources.typed_strata, {"table": table})
    test = strata.mantel_haenszel
    return tested(CountsResult, data, source, test, Asked(alternative, level), common)


@verb
def mcnemar(
    data: OptionalInput = None,
    *columns: options.Outcomes,
    by: options.By = None,
    subject: options.Subject = None,
    event: Event = None,
    table: Annotated[
        options.TypedTable,
        "Typed counts: rows for the first measurement and columns for the second, as 20,5;12,30.",
    ] = None,
    exact: Annotated[
        bool, "Use the binomial distribution, which holds however few subjects change."
    ] = False,
    alternative: options.Direction = "two-sided",
    level: options.TestLevel = 0.95,
    **common: Unpack[Common],
) -> CountsResult:
    """Test whether a share changes between two measurements of the same subjects.

    Only subjects whose label changes count. With more than two labels it is Bowker's test of
    symmetry. In R: ``mcnemar.test(x, correct = FALSE)``.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.test.mcnemar(table=[[794, 150], [86, 570]]).estimate, 3)
    0.04
    """
    layout = GroupLayout(flat(columns), by, subject, paired=data is not None, event=event)
    source = DesignSource(layout, crosses.matched_cross, sources.typed_pairs, {"table": table})
    test = partial(paired_counts.mcnemar, exact=exact)
    return tested(CountsResult, data, source, test, Asked(alternative, level), common)


@verb
def cochran(
    data: Input,
    *columns: options.Outcomes,
    by: options.By = None,
    subject: options.Subject = None,
    event: Event = None,
    level: options.TestLevel = 0.95,
    **common: Unpack[Common],
) -> CountsResult:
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
    layout = GroupLayout(flat(columns), by, subject, paired=True, event=event)
    source = DesignSource(layout, crosses.matched_cross)
    return tested(CountsResult, data, source, paired_counts.cochran, Asked(level=level), common)
