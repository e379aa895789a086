"""Rank tests, and tests of shape."""

from collections.abc import Callable
from functools import partial
from typing import Annotated

from statwright.analysis.inference.designs.layout import GroupLayout
from statwright.analysis.inference.designs.samples import Samples, samples_of
from statwright.analysis.inference.facts.shape import Centre
from statwright.analysis.inference.records import Asked, Report
from statwright.analysis.inference.writeups import many_ranks_text, ranks_text, shape_text
from statwright.core.arguments import flat, verb
from statwright.core.errors import StatwrightError, require_choice
from statwright.core.result import Result
from statwright.numerics.arrays import DEFAULT_SEED
from statwright.numerics.tally import Tally, TallyOf
from statwright.verbs.options import CountsIn, Data, Input, Seed
from statwright.verbs.test.options import (
    By,
    Cite,
    Direction,
    Mu,
    Outcomes,
    Paired,
    Steps,
    Subject,
    TestLevel,
    require_finite,
    require_seed,
    tested,
)


def _on_tallies(
    test: Callable[[Samples[Tally], Asked], Report],
    data: Data,
    counts_in: str | None,
    layout: GroupLayout,
    asked: Asked,
) -> Result:
    return tested(
        data, counts_in, layout, asked, lambda t: test(samples_of(t, layout, TallyOf), asked)
    )


@verb
def mann_whitney(
    data: Input,
    *columns: Outcomes,
    by: By = None,
    alternative: Direction = "two-sided",
    level: TestLevel = 0.95,
    steps: Steps = False,
    cite: Cite = False,
    counts_in: CountsIn = None,
) -> Result:
    """Test whether values tend to be higher in one of two independent groups.

    It needs only an order, so it suits ordinals and outliers. It is exact under 50 values in all,
    ties included. In R: ``wilcox.test(y ~ g)``.

    Examples
    --------
    >>> import statwright as sw
    >>> sw.test.mann_whitney({"a": [5, 7, 8, 9], "b": [1, 2, 3, 6]}, "a", "b").rank_biserial
    0.875
    """
    layout, asked = GroupLayout(flat(columns), by), Asked(alternative, level, steps, cite)
    return _on_tallies(ranks_text.mann_whitney, data, counts_in, layout, asked)


@verb
def wilcoxon(
    data: Input,
    *columns: Annotated[Outcomes, "One column, or the two of a pair."],
    by: By = None,
    subject: Subject = None,
    paired: Annotated[Paired, "Two columns are paired in this test with or without it."] = False,
    mu: Mu = 0.0,
    alternative: Direction = "two-sided",
    level: TestLevel = 0.95,
    steps: Steps = False,
    cite: Cite = False,
    counts_in: CountsIn = None,
) -> Result:
    """Test whether paired values, or one sample against mu, tend to differ: the signed-rank test.

    The differences must be symmetric. Zeros are left out, and it is exact under 50 others, ties
    included. For independent groups, use mann-whitney. In R: ``wilcox.test(paired = TRUE)``.

    Examples
    --------
    >>> import statwright as sw
    >>> sw.test.wilcoxon({"a": [3, 5, 6, 9, 9], "b": [2, 3, 3, 5, 4]}, "a", "b").p_value
    0.0625
    """
    require_finite({"--mu": mu})
    if by is not None and subject is None:
        raise StatwrightError(
            "This test is for pairs, which are never matched by row order. Add --subject, or for "
            "independent groups use test mann-whitney."
        )
    layout = GroupLayout(flat(columns), by, subject, paired or len(flat(columns)) > 1)
    asked = Asked(alternative, level, steps, cite)
    return _on_tallies(partial(ranks_text.wilcoxon, mu=mu), data, counts_in, layout, asked)


@verb
def kruskal(
    data: Input,
    *columns: Outcomes,
    by: By = None,
    level: TestLevel = 0.95,
    seed: Seed = DEFAULT_SEED,
    steps: Steps = False,
    cite: Cite = False,
    counts_in: CountsIn = None,
) -> Result:
    """Test whether values tend to be higher in some of several independent groups.

    Dunn's tests compare the pairs. Under 50 values, the permutation p-value stands beside the usual
    chi-square one. In R: ``kruskal.test``.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.test.kruskal(sw.penguins(), "body_mass_g", by="species").statistic, 1)
    217.6
    """
    layout, asked = GroupLayout(flat(columns), by), Asked(level=level, steps=steps, cite=cite)
    test = partial(many_ranks_text.kruskal, seed=require_seed(seed))
    return _on_tallies(test, data, counts_in, layout, asked)


@verb
def friedman(
    data: Input,
    *columns: Outcomes,
    by: By = None,
    subject: Subject = None,
    level: TestLevel = 0.95,
    seed: Seed = DEFAULT_SEED,
    steps: Steps = False,
    cite: Cite = False,
    counts_in: CountsIn = None,
) -> Result:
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
    layout, asked = (
        GroupLayout(flat(columns), by, subject, True),
        Asked(level=level, steps=steps, cite=cite),
    )
    test = partial(many_ranks_text.friedman, seed=require_seed(seed))
    return _on_tallies(test, data, counts_in, layout, asked)


@verb
def shapiro(
    data: Input,
    *columns: Outcomes,
    by: By = None,
    subject: Subject = None,
    paired: Paired = False,
    level: TestLevel = 0.95,
    seed: Seed = DEFAULT_SEED,
    steps: Steps = False,
    cite: Cite = False,
    counts_in: CountsIn = None,
) -> Result:
    """Test whether a column, each of its groups or its paired differences are normal.

    Cases must be independent. Over 5,000 values it runs on a seeded sample. In R: ``shapiro.test``.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.test.shapiro(sw.penguins(), "body_mass_g").statistic, 3)
    0.959
    """
    layout, asked = (
        GroupLayout(flat(columns), by, subject, paired),
        Asked(level=level, steps=steps, cite=cite),
    )
    test = partial(shape_text.shapiro, seed=require_seed(seed))
    return _on_tallies(test, data, counts_in, layout, asked)


@verb
def levene(
    data: Input,
    *columns: Outcomes,
    by: By = None,
    center: Annotated[
        Centre,
        "What distances are measured from. The median (Brown and Forsythe) holds for skewed data.",
    ] = "median",
    level: TestLevel = 0.95,
    steps: Steps = False,
    cite: Cite = False,
    counts_in: CountsIn = None,
) -> Result:
    """Test whether independent groups differ in spread.

    In R: ``car::leveneTest``.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.test.levene(sw.penguins(), "body_mass_g", by="species").statistic, 2)
    5.12
    """
    require_choice(center, ("median", "mean"), "--center")
    layout, asked = GroupLayout(flat(columns), by), Asked(level=level, steps=steps, cite=cite)
    return _on_tallies(partial(shape_text.levene, centre=center), data, counts_in, layout, asked)
