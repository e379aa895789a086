"""The shape of a distribution: Shapiro–Wilk for normality, and Levene for spread."""

from dataclasses import replace
from typing import Literal

import numpy as np

from statwright.analysis.inference.designs.samples import Samples
from statwright.analysis.inference.facts.anova import OneWay, Squares
from statwright.analysis.inference.facts.means import is_constant
from statwright.analysis.inference.figures import Asked, Bounded, Statistic
from statwright.analysis.inference.records import GroupFigures, HypothesisTest
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.engine.in_step import in_step
from statwright.numerics.decimals import difference
from statwright.numerics.moments import Moments
from statwright.numerics.multiplicity import adjusted
from statwright.numerics.quantiles import median
from statwright.numerics.tally import Tally

Centre = Literal["median", "mean"]
MOST_VALUES = 5000


def shapiro_wilk(sample: Tally, seed: int) -> Statistic:
    """Royston's p-value holds up to 5,000 values, so more are sampled. In R: ``shapiro.test``."""
    from scipy.stats import shapiro

    positions = np.arange(min(sample.n, MOST_VALUES))
    if sample.n > MOST_VALUES:
        positions = np.random.default_rng(seed).choice(sample.n, MOST_VALUES, replace=False)
    values = (sample.nth(positions + 1) - sample.moments.mean) / sample.moments.sd
    if not np.ptp(values):
        raise StatwrightError("Nearly all the values are the same, so they are far from normal.")
    w, p_value = shapiro(values)
    return Statistic("W", float(w), float(p_value))


def distances(sample: Tally, centre: Centre) -> Moments:
    """Of the values from their centre. Levene's test is the ANOVA of these."""
    middle = median(sample) if centre == "median" else sample.moments.mean
    return sample.over_blocks(
        lambda block, _: Moments.of(abs(difference(block.values, middle)), block.counts),
        Moments.merge,
    )


@frozen(kw_only=True)
class Shapiro(HypothesisTest[Samples[Tally]]):
    """Each group is tested on its own, and the one at place ``worst`` departs most clearly."""

    REPORTED = ("n_tested",)
    worst: int
    n_tested: int


def shapiro(samples: Samples[Tally], asked: Asked, seed: int) -> Shapiro:
    if samples.paired:
        samples.require_groups("a test of differences", instead="the groups without pairing")
    labels = [" − ".join(samples.labels)] if samples.paired else samples.labels
    parts = samples.tested
    for label, part in zip(labels, parts, strict=True):
        which = f"the group {words.quoted(label)}" if len(parts) > 1 else samples.tested_name
        if part.n < 3:
            raise samples.refusal(f"{which} has {words.counted(part.n, 'value')}, and needs 3.")
        if is_constant(part.moments):
            raise samples.refusal(f"{which} is constant, so it has no shape.")
    tests, groups = in_step(lambda part: shapiro_wilk(part, seed), parts), []
    holm = adjusted([test.p_value for test in tests]).tolist()
    for label, part, test, p in zip(labels, parts, tests, holm, strict=True):
        figures = {"skewness": part.moments.skewness, "kurtosis": part.moments.kurtosis}
        figures |= {**test.fields, "p_adjusted": p}
        groups.append(GroupFigures(label, part.n, Bounded(test.value), figures))
    worst = min(range(len(tests)), key=lambda place: tests[place].p_value)
    w, n = replace(tests[worst], p_value=holm[worst]), sum(min(p.n, MOST_VALUES) for p in parts)
    return Shapiro("shapiro_wilk", samples, asked, w, groups=groups, worst=worst, n_tested=n)


@frozen(kw_only=True)
class Levene(HypothesisTest[Samples[Tally]]):
    """``squares`` are those of the distances from each group's ``centre``."""

    centre: Centre
    squares: Squares


def levene(samples: Samples[Tally], asked: Asked, centre: Centre) -> Levene:
    samples.require_groups("Levene's test")
    samples.require_values([part.n for part in samples.parts], "Levene's test")
    away = in_step(lambda part: distances(part, centre), samples.parts)
    if all(map(is_constant, away)):
        raise samples.refusal(f"the distance from the {centre} is constant within each group.")
    squares, sds = OneWay.of(away).squares, [part.moments.sd for part in samples.parts]
    groups = [
        GroupFigures(label, own.n, Bounded(sd), {"sd": sd, "mean_distance": own.mean})
        for label, sd, own in zip(samples.labels, sds, away, strict=True)
    ]
    effects = {"eta_squared": squares.eta_squared(asked)}
    common = HypothesisTest("levene", samples, asked, squares.test(), None, effects, groups)
    return Levene(**vars(common), centre=centre, squares=squares)
