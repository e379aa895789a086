"""Rank tests, and tests of shape."""

from functools import partial
from typing import Annotated, Unpack

from statwright.analysis.inference.designs import sources
from statwright.analysis.inference.designs.layout import GroupLayout
from statwright.analysis.inference.designs.sources import DesignSource
from statwright.analysis.inference.facts import ranks, shape
from statwright.analysis.inference.figures import Asked
from statwright.analysis.inference.results import InferenceResult, RanksResult
from statwright.core.arguments import flat, verb
from statwright.numerics.arrays import DEFAULT_SEED
from statwright.verbs.options import Input, Seed
from statwright.verbs.test.options import (
    By,
    Common,
    Direction,
    Measures,
    Mu,
    Paired,
    Subject,
    TestLevel,
    tested,
)


@verb
def mann_whitney(
    data: Input,
    *columns: Measures,
    by: By = None,
    alternative: Direction = "two-sided",
    level: TestLevel = 0.95,
    **common: Unpack[Common],
) -> RanksResult:
    """Test whether values tend to be higher in one of two independent groups.

    It needs only an order, so it suits ordinals and outliers. It is exact under 50 values in all,
    ties included. In R: ``wilcox.test(y ~ g)``.

    Examples
    --------
    >>> import statwright as sw
    >>> sw.test.mann_whitney({"a": [5, 7, 8, 9], "b": [1, 2, 3, 6]}, "a", "b").rank_biserial
    0.875
    """
    source = sources.tallies(GroupLayout(flat(columns), by))
    test = partial(ranks.mann_whitney, asked=Asked(alternative, level))
    return tested(RanksResult, data, source, test, common)


@verb
def wilcoxon(
    data: Input,
    *columns: Annotated[Measures, "One column, or the two of a pair."],
    by: By = None,
    subject: Subject = None,
    paired: Annotated[Paired, "Two columns are paired in this test with or without it."] = False,
    mu: Mu = 0.0,
    alternative: Direction = "two-sided",
    level: TestLevel = 0.95,
    **common: Unpack[Common],
) -> RanksResult:
    """Test whether paired values, or one sample against mu, tend to differ: the signed-rank test.

    The differences must be symmetric. Zeros are left out, and it is exact under 50 others, ties
    included. For independent groups, use mann-whitney. In R: ``wilcox.test(paired = TRUE)``.

    Examples
    --------
    >>> import statwright as sw
    >>> sw.test.wilcoxon({"a": [3, 5, 6, 9, 9], "b": [2, 3, 3, 5, 4]}, "a", "b").p_value
    0.0625
    """
    source = DesignSource(GroupLayout(flat(columns), by, subject, paired), sources.one_or_paired)
    test = partial(ranks.wilcoxon, asked=Asked(alternative, level), mu=mu)
    return tested(RanksResult, data, source, test, common)


@verb
def kruskal(
    data: Input,
    *columns: Measures,
    by: By = None,
    level: TestLevel = 0.95,
    seed: Seed = DEFAULT_SEED,
    **common: Unpack[Common],
) -> RanksResult:
    """Test whether values tend to be higher in some of several independent groups.

    Dunn's tests compare the pairs. Under 50 values, the permutation p-value stands beside the usual
    chi-square one. In R: ``kruskal.test``.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.test.kruskal(sw.penguins(), "body_mass_g", by="species").statistic, 1)
    217.6
    """
    source = sources.tallies(GroupLayout(flat(columns), by))
    test = partial(ranks.kruskal, asked=Asked(level=level), seed=seed)
    return tested(RanksResult, data, source, test, common)


@verb
def friedman(
    data: Input,
    *columns: Measures,
    by: By = None,
    subject: Subject = None,
    level: TestLevel = 0.95,
    seed: Seed = DEFAULT_SEED,
    **common: Unpack[Common],
) -> RanksResult:
    """Test whether the same subjects tend to score higher under some of several conditions.

    Signed-rank tests compare the pairs. Under 50 values, the permutation p-value stands beside the
    usual chi-square one. In R: ``friedman.test``.

    Examples
    --------
    >>> import statwright as sw
    >>> scores = {"a": [1, 2, 1, 3], "b": [2, 4, 5, 4], "c": [3, 5, 4, 6]}
    >>> round(sw.test.friedman(scores, "a", "b", "c").statistic, 2)
    6.5
    """
    source = sources.tallies(GroupLayout(flat(columns), by, subject, paired=True))
    test = partial(ranks.friedman, asked=Asked(level=level), seed=seed)
    return tested(RanksResult, data, source, test, common)


@verb
def shapiro(
    data: Input,
    *columns: Measures,
    by: By = None,
    subject: Subject = None,
    paired: Paired = False,
    level: TestLevel = 0.95,
    seed: Seed = DEFAULT_SEED,
    **common: Unpack[Common],
) -> InferenceResult:
    """Test whether a column, each of its groups or its paired differences are normal.

    Cases must be independent. Over 5,000 values it runs on a seeded sample. In R: ``shapiro.test``.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.test.shapiro(sw.penguins(), "body_mass_g").statistic, 3)
    0.959
    """
    source = sources.tallies(GroupLayout(flat(columns), by, subject, paired))
    test = partial(shape.shapiro, asked=Asked(level=level), seed=seed)
    return tested(InferenceResult, data, source, test, common)


@verb
def levene(
    data: Input,
    *columns: Measures,
    by: By = None,
    center: Annotated[
        shape.Centre,
        "What distances are measured from. The median (Brown and Forsythe) holds for skewed data.",
    ] = "median",
    level: TestLevel = 0.95,
    **common: Unpack[Common],
) -> InferenceResult:
    """Test whether independent groups differ in spread.

    In R: ``car::leveneTest``.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.test.levene(sw.penguins(), "body_mass_g", by="species").statistic, 2)
    5.12
    """
    source = sources.tallies(GroupLayout(flat(columns), by))
    test = partial(shape.levene, asked=Asked(level=level), centre=center)
    return tested(InferenceResult, data, source, test, common)
