"""A weighted mean from a stratified multistage sample, with its variance by linearisation."""

from collections.abc import Sequence
from math import nan, sqrt

import numpy as np

from statwright.core.frozen import frozen
from statwright.numerics.arrays import Floats, Ints, weighted_sum


@frozen
class SamplingStage:
    """Each row's unit, and each unit's group: its stratum, or its unit of the stage before.

    For each group, ``drawn`` units were taken, which was that ``fraction`` of those in it.
    """

    units: Ints
    groups: Ints
    drawn: Floats
    fraction: Floats


@frozen
class SurveyMean:
    """``design_effect`` is the variance over that of a simple sample with replacement."""

    value: float
    std_error: float
    df: int
    design_effect: float


def total_variance(scores: Floats, rows: Ints, stages: Sequence[SamplingStage]) -> float:
    """The variance of the sum of these rows' scores. Every other row, seen or not, scores 0.

    A stage adds the spread of its units' totals, in the share that earlier stages leave out. A
    group of one unit is compared with 0, as with R's ``survey.lonely.psu = "adjust"``.
    """
    variance, reach = 0.0, np.ones(len(stages[0].drawn))
    for stage in stages:
        units, places = np.unique(stage.units[rows], return_inverse=True)
        totals, groups, n = np.bincount(places, scores), stage.groups[units], stage.drawn
        means = np.where(n > 1, np.bincount(groups, totals, len(n)) / n, 0.0)
        squares = np.bincount(groups, (totals - means[groups]) ** 2, len(n))
        squares += (n - np.bincount(groups, minlength=len(n))) * means**2
        variance += float(np.sum(reach * (1 - stage.fraction) * n / np.maximum(n - 1, 1) * squares))
        reach = (reach * stage.fraction)[stage.groups]
    return variance


def survey_mean(
    values: Floats, rows: Ints, weights: Floats, stages: Sequence[SamplingStage]
) -> SurveyMean:
    """The mean in the domain that these rows stand for. In R: ``svymean(~x, subset(design, …))``.

    Its degrees of freedom are the domain's units less its strata, in the first stage that left
    some unit out. With none there is no standard error, unless no stage left any out.
    """
    shares = weights[rows] / weights[rows].sum()
    mean = values[0] + weighted_sum(values - values[0], shares)
    unit = float(np.abs(values - mean).max()) or 1.0
    deviations = (values - mean) / unit
    variance = total_variance(shares * deviations, rows, stages)
    # What the strata settle, such as the share of a stratum, leaves only rounding.
    variance *= variance > 1e-26
    partial = [stage for stage in stages if (stage.fraction[stage.groups] < 1).any()]
    if not partial:
        return SurveyMean(mean, 0.0, 0, nan)
    units = np.unique(partial[0].units[rows])
    if not (df := len(units) - len(np.unique(partial[0].groups[units]))):
        return SurveyMean(mean, nan, 0, nan)
    simple = weighted_sum(deviations**2, shares) / (len(rows) - 1)
    return SurveyMean(mean, unit * sqrt(variance), df, variance / simple if simple else nan)
