"""The ``power`` verbs for counts."""

from collections.abc import Sequence
from math import sqrt
from typing import Annotated, Unpack

import numpy as np

from statwright.analysis.probability import checks, designs
from statwright.core.arguments import verb
from statwright.core.errors import StatwrightError
from statwright.core.result import Result
from statwright.numerics.contingency import expected_counts
from statwright.numerics.distributions import Alternative
from statwright.verbs.power.goals import Goals, planned, ratios

Shares = Sequence[Sequence[float]] | Sequence[float]


@verb
def proportion(
    *,
    p1: Annotated[
        float | None,
        "The true proportion in the first or only group. Leave it out to find the detectable one.",
    ] = None,
    p2: Annotated[
        float | None, "For two groups: the second group's proportion, such as the control's."
    ] = None,
    p0: Annotated[float | None, "For one group: the null value."] = None,
    ratio: Annotated[float, "The second group's size as a multiple of the first's."] = 1,
    alternative: Annotated[
        Alternative, 'The test\'s direction: "greater" looks for a higher p1.'
    ] = "two-sided",
    **goals: Unpack[Goals],
) -> Result:
    """Find the power, sample size or detectable effect of a test of one or two proportions.

    It plans for the score test by the normal approximation, and gives the exact binomial power
    beside it. In R: ``power.prop.test(strict = TRUE)``.

    Examples
    --------
    >>> import statwright as sw
    >>> sw.power.proportion(p1=0.6, p2=0.5).n_per_group
    388
    """
    if (p0 is None) == (p2 is None):
        raise StatwrightError(
            "Give --p2 for a second group's proportion, or --p0 for one group's null value."
        )
    for option, p in (("--p1", p1), ("--p2", p2), ("--p0", p0)):
        if p is not None:
            checks.number(checks.probability(p, option, ends=False), option, 1e-12, 1)
    upwards = p1 is None and alternative == "two-sided"
    notes = [
        "This is the detectable rise. A detectable fall differs in size: for that, give "
        "--alternative less and half the --alpha."
    ] * upwards
    sizes, baseline = ratios(ratio, two_groups=p0 is None), p2 or p0
    return planned(
        designs.Proportions,
        p1,
        goals,
        notes,
        baseline=baseline,
        ratios=sizes,
        alternative=alternative,
    )


@verb
def chi2(
    *,
    effect: Annotated[float | None, "Cohen's w, with --df."] = None,
    df: Annotated[
        int | None, "The degrees of freedom: categories − 1, or (rows − 1) × (columns − 1)."
    ] = None,
    shares: Annotated[
        Shares | None,
        "In place of those, the true share of each category, or of each cell of a table, row "
        'by row, as in "0.3,0.2;0.2,0.3". Whole numbers are weights.',
    ] = None,
    expected: Annotated[
        Sequence[float] | None,
        "For goodness of fit: each category's share under the null. By default, equal.",
    ] = None,
    **goals: Unpack[Goals],
) -> Result:
    """Find the power, total sample size or detectable effect of a chi-square test.

    It serves for goodness of fit and for independence. In R: ``pwr::pwr.chisq.test``.

    Examples
    --------
    >>> import statwright as sw
    >>> sw.power.chi2(effect=0.3, df=1).n
    88
    """
    notes: list[str] = []
    if shares is not None and effect is None and df is None:
        effect, df, notes = _departure(shares, expected)
    elif df is None or shares is not None or expected is not None:
        raise StatwrightError("Give either --df, with --effect or --n, or the true --shares.")
    if effect is not None:
        checks.number(effect, "The effect w", 0, 100)
    return planned(
        designs.CountStudy,
        effect,
        goals,
        notes,
        df=checks.whole(df, "The degrees of freedom", 1, 10_000),
    )


def _departure(shares: Shares, expected: Sequence[float] | None) -> tuple[float, int, list[str]]:
    """Cohen's w and the degrees of freedom, with notes on any scaling."""
    rows = checks.rows(shares, "--shares")
    cells, notes = checks.shares(rows.ravel(), "--shares")
    if len(rows) > 1:
        if expected is not None:
            raise StatwrightError(
                "A table of --shares is tested for independence, with no --expected."
            )
        null = expected_counts(cells.reshape(rows.shape)).ravel()
        df = (rows.shape[0] - 1) * (rows.shape[1] - 1)
    else:
        null, more = np.full(len(cells), 1 / len(cells)), list[str]()
        if expected is not None:
            null, more = checks.shares(expected, "--expected")
            checks.same_length(cells, null, "--shares and --expected")
        df, notes = len(cells) - 1, notes + more
    if not null.all():
        raise StatwrightError("Every category, row and column needs an expected share above 0.")
    effect = sqrt(np.sum((cells - null) ** 2 / null))
    return effect * (effect > 1e-12), df, notes
