"""What tests of means need of their data."""

from collections.abc import Iterator
from math import isnan

from statwright.analysis.inference.designs.samples import Samples
from statwright.analysis.inference.facts.means import is_constant, is_skewed, too_skewed
from statwright.analysis.inference.writeups import phrases
from statwright.analysis.inference.writeups.writeup import Check, Condition
from statwright.core import words
from statwright.core.findings import Finding, Measured
from statwright.core.spelling import option
from statwright.numerics.moments import Moments

_FEWEST_TO_JUDGE, _LARGE = 10, 30


def conditions(samples: Samples[Moments], *, pooled: bool = False) -> Iterator[Check]:
    yield from (shape(samples), *phrases.scoring(samples))
    if pooled:
        yield _equal_spread(samples)
        return
    sizes = [part.n for part in samples.tested]
    if min(sizes) < 4 and max(sizes) > 2 * min(sizes):
        text = (
            f"One group has {min(sizes)} values, too few to show its spread, so the p-value tends "
            "to be too small. Gather more, or use a rank test."
        )
        yield Finding("small_sample", "caution", text, evidence=Measured(min(sizes), 4))
    for label, part in zip(samples.labels, samples.parts, strict=True):
        if part.n > 1 and is_constant(part) and len(samples.parts) > 1 and not samples.paired:
            text = (
                f"The group {words.quoted(label)} is constant, so its mean is taken as known "
                "exactly. Look for a floor, a ceiling or a filled-in value."
            )
            yield Finding("constant_group", "caution", text, evidence=Measured(part.mean))


def shape(samples: Samples[Moments]) -> Check:
    tested = samples.tested
    what = "the difference" if samples.paired else samples.outcome.name or "the outcome"
    what = what if what == samples.outcome.name else phrases.capital(what)
    fewest, one = min(part.n for part in tested), len(tested) == 1 or samples.paired
    size = f"n = {fewest:,}" if one else f"the smallest group has {fewest:,}"
    if any(isnan(part.m3) for part in tested):
        return Condition(f"The values are near normal, or many and not very skewed ({size}).")
    if worst := too_skewed(tested):
        where = "" if one else f" for {phrases.group(samples, tested.index(worst))}"
        text = (
            f"{what} is skewed or has outliers{where} (skewness {words.fixed(worst.skewness, 1)} "
            f"in {worst.n:,} values), so the interval and p-value are rough. Look at the extreme "
            "values, and consider a rank test or logarithms."
        )
        return Finding("skewed", "caution", text, evidence=Measured(worst.skewness))
    if any(map(is_skewed, tested)):
        large = "the sample is large" if one else "the groups are large"
        return Condition(f"{what} is skewed, but {large}.", "met")
    if fewest < _FEWEST_TO_JUDGE:
        text = (
            f"The test takes the values to be near normal, and they are too few to tell ({size})."
        )
        return Condition(text, "unchecked")
    return Condition(f"{what} shows no strong skew{f' ({size})' * (fewest < _LARGE)}.", "met")


def _equal_spread(samples: Samples[Moments]) -> Check:
    sds = [part.sd for part in samples.parts if part.n > 1]
    low, high = words.number(min(sds), 3), words.number(max(sds), 3)
    if len(sds) < 2:
        return Condition("The groups are taken to have the same SD.", "unchecked")
    if max(sds) <= 2 * min(sds):
        return Condition(f"The SDs are alike ({low} to {high}).", "met")
    text = (
        f"The SDs run from {low} to {high}, and this test takes them as equal. Leave out "
        f"{option('equal_var')} for Welch's version, which does not."
    )
    return Finding("unequal_variances", "caution", text, evidence=Measured(max(sds), 2 * min(sds)))
