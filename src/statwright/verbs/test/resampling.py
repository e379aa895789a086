"""Tests and intervals by resampling."""

from functools import partial
from typing import Annotated, Literal, Unpack

from statwright.analysis.inference.arithmetic.resampling import DRAWS, Interval
from statwright.analysis.inference.designs.layout import GroupLayout
from statwright.analysis.inference.designs.resampled import Measure, cases_of
from statwright.analysis.inference.designs.sources import DesignSource
from statwright.analysis.inference.facts import resampling
from statwright.analysis.inference.figures import Asked
from statwright.analysis.inference.results import InferenceResult
from statwright.core.arguments import flat, verb
from statwright.core.options import Range
from statwright.numerics.arrays import DEFAULT_SEED
from statwright.verbs.options import Event, Input, Seed
from statwright.verbs.test.options import (
    By,
    Common,
    Direction,
    Mu,
    Outcomes,
    Paired,
    Subject,
    TestLevel,
    tested,
)

Permuted = Literal["mean", "median", "correlation"]
Draws = Annotated[int, Range(200, 10_000_000), "How many random resamples to draw."]


@verb
def permutation(
    data: Input,
    *columns: Outcomes,
    by: By = None,
    subject: Subject = None,
    paired: Paired = False,
    statistic: Annotated[
        Permuted, "What is compared. The mean of a column of labels is the share of its event."
    ] = "mean",
    event: Event = None,
    mu: Annotated[Mu, "The centre under test, for one sample or for paired differences."] = 0.0,
    alternative: Direction = "two-sided",
    level: TestLevel = 0.95,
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
    asked = Asked(alternative, level)
    test = partial(resampling.permutation, asked=asked, mu=mu, draws=draws, seed=seed)
    return tested(InferenceResult, data, source, test, common)


@verb
def bootstrap(
    data: Input,
    *columns: Outcomes,
    by: By = None,
    subject: Subject = None,
    paired: Paired = False,
    statistic: Annotated[
        Measure, "The figure. The mean of a column of labels is the share of its event."
    ] = "mean",
    event: Event = None,
    method: Annotated[
        Interval,
        "The interval that corrects for bias and skew, or the plain percentiles of textbooks.",
    ] = "bca",
    alternative: Direction = "two-sided",
    level: TestLevel = 0.95,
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
    asked = Asked(alternative, level)
    test = partial(resampling.bootstrap, asked=asked, kind=method, draws=draws, seed=seed)
    return tested(InferenceResult, data, source, test, common)
