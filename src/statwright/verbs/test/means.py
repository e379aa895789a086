"""Tests of means."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Literal, Unpack

from statwright.analysis.inference.designs import sources
from statwright.analysis.inference.designs.factors import factorial_of
from statwright.analysis.inference.designs.layout import GroupLayout
from statwright.analysis.inference.facts import means
from statwright.analysis.inference.facts.anova import Posthoc
from statwright.analysis.inference.facts.anova import anova as anova_of
from statwright.analysis.inference.facts.factorial import factorial_anova
from statwright.analysis.inference.figures import Asked
from statwright.analysis.inference.results import MeansResult
from statwright.core.arguments import flat, verb
from statwright.core.options import Range
from statwright.numerics.arrays import DEFAULT_SEED
from statwright.verbs.options import OptionalInput, Seed
from statwright.verbs.test import options
from statwright.verbs.test.options import Common, tested


@verb
def t(
    data: OptionalInput = None,
    *columns: options.Measures,
    by: options.By = None,
    subject: options.Subject = None,
    paired: options.Paired = False,
    mean: options.Means = None,
    sd: options.Sds = None,
    n: options.Sizes = None,
    mu: options.Mu = 0.0,
    equal_var: options.EqualVar = False,
    df: Annotated[
        Literal["welch", "conservative"],
        "The degrees of freedom for two groups: Welch's, or the smaller n minus 1 of textbooks.",
    ] = "welch",
    alternative: options.Direction = "two-sided",
    level: options.TestLevel = 0.95,
    **common: Unpack[Common],
) -> MeansResult:
    """Test one mean, the mean difference within pairs, or the difference of two means.

    Cases must be independent, and the values near normal or many. Two groups get Welch's test,
    which lets their variances differ. In R: ``t.test``.

    Examples
    --------
    >>> import statwright as sw
    >>> sw.test.t(sw.penguins(), "body_mass_g", by="sex").conclusion
    'Mean body_mass_g is 683 lower for female than for male (95% CI 526 to 841).'
    >>> round(sw.test.t(mean=97.32, sd=16.98, n=100, mu=93.29).p_value, 4)
    0.0196
    """
    source = sources.moments(GroupLayout(flat(columns), by, subject, paired), mean=mean, sd=sd, n=n)
    test = partial(means.t_test, mu=mu, spread=means.spread_of(equal_var, df))
    return tested(MeansResult, data, source, test, Asked(alternative, level), common)


@verb
def z(
    data: OptionalInput = None,
    *columns: options.Measures,
    sigma: Annotated[
        float | Sequence[float],
        Range(above=0),
        "The known SD, or one for each group. For pairs, the SD of the differences.",
    ],
    by: options.By = None,
    subject: options.Subject = None,
    paired: options.Paired = False,
    mean: options.Means = None,
    n: options.Sizes = None,
    mu: options.Mu = 0.0,
    alternative: options.Direction = "two-sided",
    level: options.TestLevel = 0.95,
    **common: Unpack[Common],
) -> MeansResult:
    """Test one mean, or the difference of two, when the population's SD is known.

    Cases must be independent, and the values near normal or many. If the SD comes from the
    sample, use the t-test. In R: ``pnorm((mean(x) - mu) / (sigma / sqrt(n)))``.

    Examples
    --------
    >>> import statwright as sw
    >>> sw.test.z(mean=103, sigma=15, n=100, mu=100).statistic
    2.0
    """
    layout = GroupLayout(flat(columns), by, subject, paired)
    source = sources.moments(layout, partial(sources.typed_means_with_sigma, sigma), mean=mean, n=n)
    test = partial(means.z_test, mu=mu, sigma=sigma)
    return tested(MeansResult, data, source, test, Asked(alternative, level), common)


@verb
def equivalence(
    data: OptionalInput = None,
    *columns: options.Measures,
    margin: Annotated[
        float | Sequence[float],
        Range(),
        "The largest distance from mu that does not matter, or a lower and an upper one: -1,2.",
    ],
    by: options.By = None,
    subject: options.Subject = None,
    paired: options.Paired = False,
    mean: options.Means = None,
    sd: options.Sds = None,
    n: options.Sizes = None,
    mu: options.Mu = 0.0,
    equal_var: options.EqualVar = False,
    level: options.TestLevel = 0.95,
    **common: Unpack[Common],
) -> MeansResult:
    """Test whether a mean or a difference is small enough not to matter.

    Two one-sided t-tests must both reject, so at the default level the interval is a 90% one.
    Set the margin before seeing the data. In R: ``t.test`` against each bound.

    Examples
    --------
    >>> import statwright as sw
    >>> sw.test.equivalence(mean=[10.1, 10], sd=[1, 1], n=[90, 90], margin=0.5).p_value < 0.05
    True
    """
    source = sources.moments(GroupLayout(flat(columns), by, subject, paired), mean=mean, sd=sd, n=n)
    test = partial(means.equivalence, margin=margin, mu=mu, spread=means.spread_of(equal_var))
    return tested(MeansResult, data, source, test, Asked(level=level), common)


@verb
def anova(
    data: OptionalInput = None,
    *columns: options.Measures,
    by: options.Factors = (),
    subject: options.Subject = None,
    paired: options.Paired = False,
    mean: options.Means = None,
    sd: options.Sds = None,
    n: options.Sizes = None,
    equal_var: Annotated[
        options.EqualVar,
        "Give the classic F, which takes variances as equal (for repeated measures: sphericity).",
    ] = False,
    posthoc: Annotated[
        Posthoc | None,
        "How to compare the pairs. By default games-howell, tukey with equal variances, and "
        "holm for repeated measures.",
    ] = None,
    level: options.TestLevel = 0.95,
    seed: Seed = DEFAULT_SEED,
    **common: Unpack[Common],
) -> MeansResult:
    """Test whether several means differ, and compare each pair of them.

    Independent groups get Welch's ANOVA, which lets their variances differ. With a subject or
    paired columns it is repeated-measures ANOVA, corrected after Greenhouse and Geisser. Several
    factors, between or within subjects, get type III tests. The values must be near normal or many.
    In R: ``oneway.test``, ``TukeyHSD``, ``anova`` on ``lm(m ~ 1)`` and ``afex::aov_ez``.

    Examples
    --------
    >>> import statwright as sw
    >>> result = sw.test.anova(sw.penguins(), "body_mass_g", by="species")
    >>> round(result.statistic, 1), len(result.tables["pairs"])
    (317.6, 3)
    """
    layout = GroupLayout.crossing(flat(columns), by, subject, paired)
    source = sources.moments(layout, mean=mean, sd=sd, n=n)
    if layout.factors:
        crossed = sources.DesignSource(layout, factorial_of, figures=source.figures)
        of_terms = partial(factorial_anova, equal_var=equal_var, posthoc=posthoc)
        return tested(MeansResult, data, crossed, of_terms, Asked(level=level), common)
    test = partial(anova_of, seed=seed, equal_var=equal_var, posthoc=posthoc)
    return tested(MeansResult, data, source, test, Asked(level=level), common)
