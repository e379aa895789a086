"""The ``power`` verbs."""

from collections.abc import Sequence
from typing import Annotated, TypedDict, Unpack

from statwright.analysis.probability import designs
from statwright.analysis.probability.checks import ANY, POSITIVE, SHARE, WEIGHT, WordedRange
from statwright.analysis.probability.enrolment import with_subjects
from statwright.analysis.probability.paper import plan_methods
from statwright.analysis.probability.plan_text import result_of
from statwright.analysis.probability.planning import MOST_N, Study, StudyPlan, plan
from statwright.analysis.probability.results import PowerResult
from statwright.core.arguments import verb
from statwright.core.options import Group, Range
from statwright.numerics.distributions import Alternative
from statwright.verbs.options import Cite

GOAL, RATIO = Group("Goal"), Range(0.001, 1000)
ALPHA = WordedRange(1e-15, below=0.5, wording="the chance of a false alarm, such as 0.05 ({})")
PROPORTION = WordedRange(1e-12, below=1, wording="between 0 and 1 (from 1e-12)")
Proportion = Annotated[float | None, PROPORTION]
Size = Annotated[int | None, Range(1, MOST_N), GOAL]
Rate = Annotated[float | None, SHARE, GOAL]
Effect = Annotated[float | None, designs.EFFECT]
Spread = Annotated[float | None, POSITIVE]


class ErrorRates(TypedDict, total=False):
    """What every plan takes."""

    power: Annotated[
        Rate, "The wanted chance of detecting the effect. By default 0.8, unless it is to be found."
    ]
    alpha: Annotated[Rate, ALPHA, "The significance level. By default, 0.05."]
    cite: Cite


class Goals(ErrorRates, total=False):
    """Of the effect, the sample size and the power, the one that is left out is found."""

    n: Annotated[
        Size, "The sample size: of each group, if there are several, or the number of pairs."
    ]


class MeanOptions(Goals, total=False):
    """What a test of means takes besides."""

    effect: Annotated[float | None, designs.SIGNED_EFFECT, "Cohen's d: the difference over the SD."]
    difference: Annotated[float | None, ANY, "The difference in the data's units, with `sd`."]
    sd: Annotated[Spread, "The SD within each group, or of the differences within pairs."]
    ratio: Annotated[
        float | None, RATIO, "The second group's size as a multiple of the first's. By default, 1."
    ]
    design: Annotated[
        designs.MeansDesign | None,
        "Two independent groups (the default), one sample against a set value, or pairs.",
    ]
    alternative: Annotated[
        Alternative | None,
        'The test\'s direction, by default two-sided. A positive effect is "greater".',
    ]


def _answered(study: Study, goals: Goals) -> PowerResult:
    planned = plan(study, goals)
    return _cited(result_of(planned), planned, goals)


def _cited(result: PowerResult, planned: StudyPlan, rates: ErrorRates) -> PowerResult:
    return plan_methods(planned).added_to(result) if rates.get("cite") else result


@verb
def t(**options: Unpack[MeanOptions]) -> PowerResult:
    """Find the power, sample size or detectable effect of a t-test.

    Give an effect for the sample size, `n` for the detectable effect, or both for the power.
    The data are taken as normal, with one SD. In R: ``power.t.test(strict = TRUE)``.

    Examples
    --------
    >>> import statwright as sw
    >>> sw.power.t(effect=0.5, power=0.8).n_per_group
    64
    """
    return _answered(designs.of_means("t", options), options)


@verb
def z(**options: Unpack[MeanOptions]) -> PowerResult:
    """The same as power t for a known SD, which is how most textbooks work it by hand.

    Give an effect for the sample size, `n` for the detectable effect, or both for the power.
    In R: ``pwr::pwr.norm.test``.

    Examples
    --------
    >>> import statwright as sw
    >>> sw.power.z(difference=3, sd=12).n_per_group
    252
    """
    return _answered(designs.of_means("z", options), options)


@verb
def anova(
    *,
    groups: Annotated[int | None, designs.GROUPS, "The number of groups."] = None,
    effect: Annotated[
        Effect, "Cohen's f: the SD of the groups' means over the SD within groups."
    ] = None,
    means: Annotated[
        Sequence[float], ANY, "Each group's mean, with `sd`, in place of the effect."
    ] = (),
    sd: Annotated[Spread, "The SD within each group."] = None,
    **goals: Unpack[Goals],
) -> PowerResult:
    """Find the power, group size or detectable effect of a one-way ANOVA.

    The groups are equal in size and SD, and the data normal. In R: ``pwr::pwr.anova.test``.

    Examples
    --------
    >>> import statwright as sw
    >>> sw.power.anova(groups=4, effect=0.25).n_per_group
    45
    """
    return _answered(designs.of_groups(groups, effect, means, sd), goals)


@verb
def correlation(
    *,
    effect: Annotated[
        float | None,
        WordedRange(above=-1, below=1, wording="short of ±1, since that needs no test"),
        "The true correlation.",
    ] = None,
    alternative: Annotated[Alternative, "The test's direction."] = "two-sided",
    **goals: Unpack[Goals],
) -> PowerResult:
    """Find the power, sample size or detectable effect of a test that a correlation is 0.

    The two variables are taken as jointly normal. In R: ``pwr::pwr.r.test``.

    Examples
    --------
    >>> import statwright as sw
    >>> sw.power.correlation(effect=0.3).n
    85
    """
    return _answered(designs.of_correlation(effect, alternative), goals)


@verb
def proportion(
    *,
    p1: Annotated[
        Proportion,
        "The true proportion in the first or only group. Leave it out to find the detectable one.",
    ] = None,
    p2: Annotated[
        Proportion, "For two groups: the second group's proportion, such as the control's."
    ] = None,
    p0: Annotated[Proportion, "For one group: the null value."] = None,
    ratio: Annotated[float, RATIO, "The second group's size as a multiple of the first's."] = 1,
    alternative: Annotated[
        Alternative, 'The test\'s direction: "greater" looks for a higher p1.'
    ] = "two-sided",
    **goals: Unpack[Goals],
) -> PowerResult:
    """Find the power, sample size or detectable effect of a test of one or two proportions.

    It plans for the score test by the normal approximation, and gives the exact binomial power
    beside it. In R: ``power.prop.test(strict = TRUE)``.

    Examples
    --------
    >>> import statwright as sw
    >>> sw.power.proportion(p1=0.6, p2=0.5).n_per_group
    388
    """
    return _answered(designs.of_proportions(p1, p2, p0, ratio, alternative), goals)


@verb
def chi2(
    *,
    effect: Annotated[Effect, "Cohen's w, with `df`."] = None,
    df: Annotated[
        int | None, designs.DF, "Degrees of freedom: categories − 1, or (rows − 1) × (columns − 1)."
    ] = None,
    shares: Annotated[
        designs.Shares,
        WEIGHT,
        "In place of those, the true share of each category, or of each cell of a table, row "
        "by row, as in `shares=[[0.3, 0.2], [0.2, 0.3]]`. Whole numbers are weights.",
    ] = (),
    expected: Annotated[
        Sequence[float], WEIGHT, "For goodness of fit: the null's shares. By default, equal."
    ] = (),
    **goals: Unpack[Goals],
) -> PowerResult:
    """Find the power, total sample size or detectable effect of a chi-square test.

    It serves for goodness of fit and for independence. In R: ``pwr::pwr.chisq.test``.

    Examples
    --------
    >>> import statwright as sw
    >>> sw.power.chi2(effect=0.3, df=1).n
    88
    """
    return _answered(designs.of_counts(effect, df, shares, expected), goals)


@verb
def survival(
    *,
    hazard_ratio: Annotated[
        float | None, Range(1e-6, 1e6), "The first group's hazard over the second's."
    ] = None,
    ratio: Annotated[float, RATIO, "The second group's size as a multiple of the first's."] = 1,
    event_share: Annotated[
        float | None,
        Range(1e-9, 1),
        "The share of all subjects who will have the event during the study, to count them too.",
    ] = None,
    alternative: Annotated[
        Alternative, 'The test\'s direction: "less" looks for a hazard ratio below 1.'
    ] = "two-sided",
    n: Annotated[Size, "The number of events, in both groups together."] = None,
    **rates: Unpack[ErrorRates],
) -> PowerResult:
    """Find the power, the events needed or the detectable hazard ratio of a log-rank test.

    The hazards are taken to keep one ratio. In R: ``gsDesign::nEvents``.

    Examples
    --------
    >>> import statwright as sw
    >>> sw.power.survival(hazard_ratio=0.7).n_events
    247
    """
    planned = plan(designs.of_hazards(hazard_ratio, ratio, alternative), {"n": n, **rates})
    return _cited(with_subjects(planned, ratio, event_share), planned, rates)
