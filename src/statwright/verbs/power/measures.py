"""The ``power`` verbs for measurements."""

from collections.abc import Sequence
from typing import Annotated, Unpack, get_args

from statwright.analysis.probability import checks, designs
from statwright.analysis.probability.designs import Layout
from statwright.core.arguments import verb
from statwright.core.errors import StatwrightError, require_choice
from statwright.core.result import Result
from statwright.numerics.distributions import Alternative
from statwright.verbs.power.goals import Goals, planned, ratios

_LARGEST = 100


class MeanOptions(Goals, total=False):
    """What a test of means takes besides."""

    effect: Annotated[float | None, "Cohen's d: the difference over the SD."]
    difference: Annotated[float | None, "The difference in the data's units, with --sd."]
    sd: Annotated[float | None, "The SD within each group, or of the differences within pairs."]
    ratio: Annotated[
        float | None, "The second group's size as a multiple of the first's. By default, 1."
    ]
    design: Annotated[
        Layout | None,
        "Two independent groups (the default), one sample against a set value, or pairs.",
    ]
    alternative: Annotated[
        Alternative | None,
        'The test\'s direction, by default two-sided. A positive effect is "greater".',
    ]


@verb
def t(**options: Unpack[MeanOptions]) -> Result:
    """Find the power, sample size or detectable effect of a t-test.

    Give an effect for the sample size, --n for the detectable effect, or both for the power.
    The data are taken as normal, with one SD. In R: ``power.t.test(strict = TRUE)``.

    Examples
    --------
    >>> import statwright as sw
    >>> sw.power.t(effect=0.5, power=0.8).n_per_group
    64
    """
    return _means(designs.Means, options)


@verb
def z(**options: Unpack[MeanOptions]) -> Result:
    """The same as power t for a known SD, which is how most textbooks work it by hand.

    Give an effect for the sample size, --n for the detectable effect, or both for the power.
    In R: ``pwr::pwr.norm.test``.

    Examples
    --------
    >>> import statwright as sw
    >>> sw.power.z(difference=3, sd=12).n_per_group
    252
    """
    return _means(designs.KnownSigma, options)


def _means(kind: type[designs.Means], options: MeanOptions) -> Result:
    layout = options.get("design") or "two-sample"
    require_choice(layout, get_args(Layout), "--design")
    effect, difference, sd = options.get("effect"), options.get("difference"), options.get("sd")
    if effect is not None and (difference is not None or sd is not None):
        raise StatwrightError(
            "--effect is already in SDs. For a difference in the data's units, give --difference "
            "and --sd instead."
        )
    if sd is not None:
        checks.positive(sd, "--sd")
    if difference is not None:
        if sd is None:
            raise StatwrightError("--difference needs --sd. For one in SDs, give --effect.")
        effect = checks.number(difference, "--difference") / sd
    if effect is not None:
        checks.number(effect, "The effect in SDs", -_LARGEST, _LARGEST)
    ratio = options.get("ratio")
    sizes = ratios(1 if ratio is None else ratio, two_groups=layout == "two-sample")
    notes = ["For pairs, the SD is that of the differences within them."] * (layout == "paired")
    return planned(
        kind,
        effect,
        options,
        notes,
        layout=layout,
        sd=sd,
        alternative=options.get("alternative") or "two-sided",
        ratios=sizes,
    )


@verb
def anova(
    *,
    groups: Annotated[int | None, "The number of groups."] = None,
    effect: Annotated[
        float | None, "Cohen's f: the SD of the groups' means over the SD within groups."
    ] = None,
    means: Annotated[
        Sequence[float] | None, "Each group's mean, with --sd, in place of the effect."
    ] = None,
    sd: Annotated[float | None, "The SD within each group."] = None,
    **goals: Unpack[Goals],
) -> Result:
    """Find the power, group size or detectable effect of a one-way ANOVA.

    The groups are equal in size and SD, and the data normal. In R: ``pwr::pwr.anova.test``.

    Examples
    --------
    >>> import statwright as sw
    >>> sw.power.anova(groups=4, effect=0.25).n_per_group
    45
    """
    checks.at_most_one(effect=effect, means=means)
    if (means is None) != (sd is None):
        raise StatwrightError("--means and --sd go together. Give both, or --groups and --effect.")
    if means is not None:
        centres = checks.numbers(means, "--means")
        if groups not in (None, len(centres)):
            raise StatwrightError(f"--groups is {groups}, but --means has {len(centres)}.")
        groups, effect = len(centres), float(centres.std()) / checks.positive(sd, "--sd")
    if groups is None:
        raise StatwrightError("Give the number of --groups, or their --means and --sd.")
    if effect is not None:
        checks.number(effect, "The effect f", 0, _LARGEST)
    sizes = (1.0,) * checks.whole(groups, "The number of groups", 2, 1000)
    return planned(designs.Anova, effect, goals, [], ratios=sizes)


@verb
def correlation(
    *,
    effect: Annotated[float | None, "The true correlation."] = None,
    alternative: Annotated[Alternative, "The test's direction."] = "two-sided",
    **goals: Unpack[Goals],
) -> Result:
    """Find the power, sample size or detectable effect of a test that a correlation is 0.

    The two variables are taken as jointly normal. In R: ``pwr::pwr.r.test``.

    Examples
    --------
    >>> import statwright as sw
    >>> sw.power.correlation(effect=0.3).n
    85
    """
    if effect is not None and abs(checks.number(effect, "--effect", -1, 1)) == 1:
        raise StatwrightError("--effect must lie short of ±1: a perfect correlation needs no test.")
    return planned(designs.CorrelationStudy, effect, goals, [], alternative=alternative)
