"""Tests of means."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Annotated, Any, Literal

from statwright.analysis.inference.designs.layout import GroupLayout
from statwright.analysis.inference.designs.samples import Samples, listed, samples_of, typed_samples
from statwright.analysis.inference.facts.anova import POSTHOCS, Posthoc
from statwright.analysis.inference.records import Asked, Report
from statwright.analysis.inference.writeups import anova_text, means_text
from statwright.analysis.inference.writeups.printer import present
from statwright.core.arguments import flat, verb
from statwright.core.errors import StatwrightError, require_choice
from statwright.core.result import Result
from statwright.numerics.arrays import DEFAULT_SEED
from statwright.numerics.moments import Moments, MomentsOf
from statwright.verbs.options import CountsIn, Data, OptionalInput, Seed
from statwright.verbs.test.options import (
    By,
    Cite,
    Direction,
    EqualVar,
    Means,
    Mu,
    Outcomes,
    Paired,
    Sds,
    Sizes,
    Steps,
    Subject,
    TestLevel,
    is_typed,
    require_finite,
    require_seed,
    tested,
)


def _on_moments(
    test: Callable[[Samples[Moments], Asked], Report],
    data: Data | None,
    counts_in: str | None,
    layout: GroupLayout,
    asked: Asked,
    **figures: Any,
) -> Result:
    """Run a test on a table, or on the typed means, SDs and sizes in ``figures``."""
    if is_typed(data, layout, **figures):
        return present(test(typed_samples(*figures.values()), asked), asked)
    return tested(
        data,
        counts_in,
        layout,
        asked,
        lambda table: test(samples_of(table, layout, MomentsOf), asked),
    )


@verb
def t(
    data: OptionalInput = None,
    *columns: Outcomes,
    by: By = None,
    subject: Subject = None,
    paired: Paired = False,
    mean: Means = None,
    sd: Sds = None,
    n: Sizes = None,
    mu: Mu = 0.0,
    equal_var: EqualVar = False,
    df: Annotated[
        Literal["welch", "conservative"],
        "The degrees of freedom for two groups: Welch's, or the smaller n minus 1 of textbooks.",
    ] = "welch",
    alternative: Direction = "two-sided",
    level: TestLevel = 0.95,
    steps: Steps = False,
    cite: Cite = False,
    counts_in: CountsIn = None,
) -> Result:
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
    require_choice(df, ("welch", "conservative"), "--df")
    require_finite({"--mu": mu})
    if equal_var and df != "welch":
        raise StatwrightError("--df conservative is for unequal variances. Leave out --equal-var.")
    test = partial(means_text.t_test, mu=mu, spread="pooled" if equal_var else df)
    layout, asked = (
        GroupLayout(flat(columns), by, subject, paired),
        Asked(alternative, level, steps, cite),
    )
    return _on_moments(test, data, counts_in, layout, asked, mean=mean, sd=sd, n=n)


@verb
def z(
    data: OptionalInput = None,
    *columns: Outcomes,
    sigma: Annotated[
        float | Sequence[float],
        "The known SD, or one for each group. For pairs, the SD of the differences.",
    ],
    by: By = None,
    subject: Subject = None,
    paired: Paired = False,
    mean: Means = None,
    n: Sizes = None,
    mu: Mu = 0.0,
    alternative: Direction = "two-sided",
    level: TestLevel = 0.95,
    steps: Steps = False,
    cite: Cite = False,
    counts_in: CountsIn = None,
) -> Result:
    """Test one mean, or the difference of two, when the population's SD is known.

    Cases must be independent, and the values near normal or many. If the SD comes from the
    sample, use the t-test. In R: ``pnorm((mean(x) - mu) / (sigma / sqrt(n)))``.

    Examples
    --------
    >>> import statwright as sw
    >>> sw.test.z(mean=103, sigma=15, n=100, mu=100).statistic
    2.0
    """
    require_finite({"--mu": mu})
    sigmas = listed(sigma, "--sigma")
    test = partial(means_text.z_test, mu=mu, sigmas=sigmas)
    layout, asked = (
        GroupLayout(flat(columns), by, subject, paired),
        Asked(alternative, level, steps, cite),
    )
    sds = None
    if is_typed(data, layout, mean=mean, n=n) and mean is not None:
        count = len(listed(mean, "--mean"))
        sds = means_text.sigma_for_each(sigmas, count)
    return _on_moments(test, data, counts_in, layout, asked, mean=mean, sd=sds, n=n)


@verb
def equivalence(
    data: OptionalInput = None,
    *columns: Outcomes,
    margin: Annotated[
        float | Sequence[float],
        "The largest distance from mu that does not matter, or a lower and an upper one: -1,2.",
    ],
    by: By = None,
    subject: Subject = None,
    paired: Paired = False,
    mean: Means = None,
    sd: Sds = None,
    n: Sizes = None,
    mu: Mu = 0.0,
    equal_var: EqualVar = False,
    level: TestLevel = 0.95,
    steps: Steps = False,
    cite: Cite = False,
    counts_in: CountsIn = None,
) -> Result:
    """Test whether a mean or a difference is small enough not to matter.

    Two one-sided t-tests must both reject, so at the default level the interval is a 90% one.
    Set the margin before seeing the data. In R: ``t.test`` against each bound.

    Examples
    --------
    >>> import statwright as sw
    >>> sw.test.equivalence(mean=[10.1, 10], sd=[1, 1], n=[90, 90], margin=0.5).p_value < 0.05
    True
    """
    require_finite({"--mu": mu})
    reach = listed(margin, "--margin")
    low, *high = [-reach[0], reach[0]] if len(reach) == 1 else reach
    if len(high) > 1 or not low < high[0]:
        raise StatwrightError("--margin takes one number above 0, or a lower and a higher one.")
    spread: means_text.Spread = "pooled" if equal_var else "welch"
    test = partial(means_text.equivalence, low=mu + low, high=mu + high[0], spread=spread)
    layout, asked = (
        GroupLayout(flat(columns), by, subject, paired),
        Asked(level=level, steps=steps, cite=cite),
    )
    return _on_moments(test, data, counts_in, layout, asked, mean=mean, sd=sd, n=n)


@verb
def anova(
    data: OptionalInput = None,
    *columns: Outcomes,
    by: By = None,
    subject: Subject = None,
    paired: Paired = False,
    mean: Means = None,
    sd: Sds = None,
    n: Sizes = None,
    equal_var: Annotated[
        EqualVar,
        "Give the classic F, which takes variances as equal (for repeated measures: sphericity).",
    ] = False,
    posthoc: Annotated[
        Posthoc | None,
        "How to compare the pairs. By default games-howell, tukey with equal variances, and "
        "holm for repeated measures.",
    ] = None,
    level: TestLevel = 0.95,
    seed: Seed = DEFAULT_SEED,
    steps: Steps = False,
    cite: Cite = False,
    counts_in: CountsIn = None,
) -> Result:
    """Test whether several means differ, and compare each pair of them.

    Independent groups get Welch's ANOVA, which lets their variances differ. With a subject or
    paired columns it is repeated-measures ANOVA, corrected after Greenhouse and Geisser. The values
    must be near normal or many. In R: ``oneway.test``, ``TukeyHSD`` and ``anova`` on ``lm(m ~ 1)``.

    Examples
    --------
    >>> import statwright as sw
    >>> result = sw.test.anova(sw.penguins(), "body_mass_g", by="species")
    >>> round(result.statistic, 1), len(result.tables["pairs"])
    (317.6, 3)
    """
    if posthoc is not None:
        require_choice(posthoc, POSTHOCS, "--posthoc")
    test = partial(anova_text.anova, seed=require_seed(seed), equal_var=equal_var, posthoc=posthoc)
    layout, asked = (
        GroupLayout(flat(columns), by, subject, paired),
        Asked(level=level, steps=steps, cite=cite),
    )
    return _on_moments(test, data, counts_in, layout, asked, mean=mean, sd=sd, n=n)
