"""Tests that work on the values themselves: by their ranks, their shape, or resampling."""

from functools import partial
from typing import Annotated, Literal, Unpack

from statwright.analysis.inference.arithmetic.resampling import DRAWS, Interval
from statwright.analysis.inference.designs import sources
from statwright.analysis.inference.designs.layout import GroupLayout
from statwright.analysis.inference.designs.resampled import Measure, cases_of
from statwright.analysis.inference.designs.sources import DesignSource
from statwright.analysis.inference.facts import ranks, resampling, shape
from statwright.analysis.inference.figures import Asked
from statwright.analysis.inference.results import InferenceResult, RanksResult
from statwright.core.arguments import flat, verb
from statwright.core.options import Range
from statwright.numerics.arrays import DEFAULT_SEED
from statwright.verbs.options import Event, Input, Seed
from statwright.verbs.test import options
from statwright.verbs.test.options import Common, tested

Permuted = Literal["mean", "median", "correlation"]
Draws = Annotated[int, Range(200, 10_000_000), "How many random resamples to draw."]


@verb
def mann_whitney(
    data: Input,
    *columns: options.Measures,
    by: options.By = None,
    alternative: options.Direction = "two-sided",
    level: options.TestLevel = 0.95,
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
    return tested(RanksResult, data, source, ranks.mann_whitney, Asked(alternative, level), common)


@verb
def wilcoxon(
    data: Input,
    *columns: Annotated[options.Measures, "One column, or the two of a pair."],
    by: options.By = None,
    subject: options.Subject = None,
    paired: Annotated[
        options.Paired, "Two columns are paired in this test with or without it."
    ] = False,
    mu: options.Mu = 0.0,
    alternative: options.Direction = "two-sided",
    level: options.TestLevel = 0.95,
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
    test = partial(ranks.wilcoxon, mu=mu)
    return tested(RanksResult, data, source, test, Asked(alternative, level), common)


@verb
def kruskal(
    data: Input,
    *columns: options.Measures,
    by: options.By = None,
    level: options.TestLevel = 0.95,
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
    test = partial(ranks.kruskal, seed=seed)
    return tested(RanksResult, data, source, test, Asked(level=level), common)


@verb
def friedman(
    data: Input,
    *columns: options.Measures,
    by: options.By = None,
    subject: options.Subject = None,
    level: options.TestLevel = 0.95,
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
    test = partial(ranks.friedman, seed=seed)
    return tested(RanksResult, data, source, test, Asked(level=level), common)


@verb
def shapiro(
    data: Input,
    *columns: options.Measures,
    by: options.By = None,
    subject: options.Subject = None,
    paired: options.Paired = False,
    level: options.TestLevel = 0.95,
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
    test = partial(shape.shapiro, seed=seed)
    return tested(InferenceResult, data, source, test, Asked(level=level), common)


@verb
def levene(
    data: Input,
    *columns: options.Measures,
    by: options.By = None,
    center: Annotated[
        shape.Centre,
        "What distances are measured from. The median (Brown and Forsythe) holds for skewed data.",
    ] = "median",
    level: options.TestLevel = 0.95,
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
    test = partial(shape.levene, centre=center)
    return tested(InferenceResult, data, source, test, Asked(level=level), common)


@verb
def permutation(
    data: Input,
    *columns: options.Outcomes,
    by: options.By = None,
    subject: options.Subject = None,
    paired: options.Paired = False,
    statistic: Annotated[
        Permuted, "What is compared. The mean of a column of labels is the share of its event."
    ] = "mean",
    event: Event = None,
    mu: Annotated[
        options.Mu, "The centre under test, for one sample or for paired differences."
    ] = 0.0,
    alternative: options.Direction = "two-sided",
    level: options.TestLevel = 0.95,
    draws: Draws = DRAWS,
    seed: Seed = DEFAULT_SEED,
    **common: Unpack[Common],
) -> InferenceResult:
    """Test a difference or a correlation by rearranging the data.

    Groups are dealt anew, and pairs or one sample have their signs flipped. Up to 200,000
    arrangements are all listed; beyond that the p-value comes from seeded draws. Under the null
    hypothesis the groups must be alike in every way. In R: ``combn``, ``sample`` and ``coin``.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.test.permutation({"a": [5, 7, 8, 9], "b": [1, 2, 3, 6]}, "a", "b").p_value, 4)
    0.0571
    """
    layout = GroupLayout(flat(columns), by, subject, paired, event=event)
    source = DesignSource(layout, partial(cases_of, measure=statistic, draws=draws))
    test = partial(resampling.permutation, mu=mu, draws=draws, seed=seed)
    return tested(InferenceResult, data, source, test, Asked(alternative, level), common)


@verb
def bootstrap(
    data: Input,
    *columns: options.Outcomes,
    by: options.By = None,
    subject: options.Subject = None,
    paired: options.Paired = False,
    statistic: Annotated[
        Measure, "The figure. The mean of a column of labels is the share of its event."
    ] = "mean",
    event: Event = None,
    method: Annotated[
        Interval | None,
        "By default studentized for the mean of a number, and otherwise bca, which corrects for "
        "bias and skew. Textbooks use percentile.",
    ] = None,
    alternative: options.Direction = "two-sided",
    level: options.TestLevel = 0.95,
    draws: Draws = DRAWS,
    seed: Seed = DEFAULT_SEED,
    **common: Unpack[Common],
) -> InferenceResult:
    """Give an interval for a figure, or for its difference between two groups, by resampling.

    Cases must be independent, and many enough to stand in for the population. In R: ``boot::boot``
    and ``boot::boot.ci``.

    Examples
    --------
    >>> import statwright as sw
    >>> result = sw.test.bootstrap(sw.penguins(), "body_mass_g", statistic="median")
    >>> result.conf_low < result.estimate == 4050 < result.conf_high
    True
    """
    layout = GroupLayout(flat(columns), by, subject, paired, event=event)
    source = DesignSource(layout, partial(cases_of, measure=statistic, draws=draws))
    test = partial(resampling.bootstrap, kind=method, draws=draws, seed=seed)
    return tested(InferenceResult, data, source, test, Asked(alternative, level), common)
