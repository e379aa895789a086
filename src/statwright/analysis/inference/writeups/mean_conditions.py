"""What tests of means need of their data: refusals, and conditions to report."""

from math import isnan, sqrt

from statwright.analysis.inference.designs.layout import refusal
from statwright.analysis.inference.designs.samples import Samples
from statwright.analysis.inference.facts.means import is_constant
from statwright.analysis.inference.records import Condition
from statwright.analysis.inference.writeups import phrases
from statwright.core import words
from statwright.numerics.moments import Moments

_FEWEST_TO_JUDGE, _LARGE = 10, 30


def require_spread(samples: Samples[Moments], test: str, *, pooled: bool = False) -> None:
    """Refuse data that give no standard error. A ``pooled`` test can bear a group of one."""
    tested, outcome = samples.tested, samples.outcome.name or "the value"
    if samples.paired and tested[0].n < 2:
        raise refusal(samples, f"1 subject has every value, and {test} needs 2.")
    lone = [label for label, part in zip(samples.labels, samples.parts, strict=True) if part.n < 2]
    if lone and len(samples.parts) == 1:
        raise refusal(samples, f"there is 1 value, and {test} needs 2.")
    if lone and (not pooled or len(lone) == len(tested)):
        names = words.listing(map(words.quoted, lone), most=4)
        which = f"group {names} has" if len(lone) == 1 else f"groups {names} each have"
        raise refusal(
            samples, f"the {which} 1 value, and {test} needs 2.{_remedy(samples, len(lone))}"
        )
    if all(map(is_constant, tested)):
        what = "the difference within subjects" if samples.paired else outcome
        where = " within each group" * (len(tested) > 1 and not samples.paired)
        raise refusal(samples, f"{what} is constant{where}, so there is no spread to test against.")


def _remedy(samples: Samples[Moments], n_lone: int) -> str:
    if n_lone == len(samples.parts):
        return " If each row sums up a group, type its figures into test t or test proportion."
    if len(samples.parts) == 2:
        return ""
    if 2 * n_lone > len(samples.parts):
        return f" If {samples.by or 'the grouping'} is a measurement, use correlate or regress."
    return " Merge such groups, or use test kruskal or test anova --equal-var."


def conditions(samples: Samples[Moments], *, pooled: bool = False) -> list[Condition]:
    found = [phrases.independence(samples), _shape(samples), *phrases.scoring(samples)]
    sizes = [part.n for part in samples.tested]
    if not pooled and min(sizes) < 4 and max(sizes) > 2 * min(sizes):
        text = (
            f"One group has {min(sizes)} values, too few to show its spread, so the p-value tends "
            "to be too small. Gather more, or use a rank test."
        )
        found.append(Condition(text, "unmet", "small_sample"))
    if pooled:
        found.append(_equal_spread(samples))
    elif not samples.paired:
        for label, part in zip(samples.labels, samples.parts, strict=True):
            if part.n > 1 and is_constant(part) and len(samples.parts) > 1:
                text = (
                    f"The group {words.quoted(label)} is constant, so its mean is taken as known "
                    "exactly. Look for a floor, a ceiling or a filled-in value."
                )
                found.append(Condition(text, "unmet", "constant_group"))
    return found


def is_skewed(moments: Moments) -> bool:
    """Strongly, and by more than chance would give normal values."""
    return abs(moments.skewness) > max(1, 2.3 * sqrt(6 / (moments.n + 4)))


def _shape(samples: Samples[Moments]) -> Condition:
    """Cochran's rule: a mean is near enough to normal once n passes 25 times skewness squared."""
    tested = samples.tested
    what = "the difference" if samples.paired else samples.outcome.name or "the outcome"
    what = what if what == samples.outcome.name else phrases.capital(what)
    fewest, one = min(part.n for part in tested), len(tested) == 1 or samples.paired
    size = f"n = {fewest:,}" if one else f"the smallest group has {fewest:,}"
    if any(isnan(part.m3) for part in tested):
        return Condition(f"The values are near normal, or many and not very skewed ({size}).")
    skewed = list(filter(is_skewed, tested))
    if short := [part for part in skewed if part.n < 25 * part.skewness**2]:
        worst = max(short, key=lambda part: part.skewness**2 / part.n)
        where = "" if one else f" for {phrases.group(samples, tested.index(worst))}"
        text = (
            f"{what} is skewed or has outliers{where} (skewness {words.fixed(worst.skewness, 1)} "
            f"in {worst.n:,} values), so the interval and p-value are rough. Look at the extreme "
            "values, and consider a rank test or logarithms."
        )
        return Condition(text, "unmet", "skewed")
    if skewed:
        large = "the sample is large" if one else "the groups are large"
        return Condition(f"{what} is skewed, but {large}.", "met")
    if fewest < _FEWEST_TO_JUDGE:
        text = (
            f"The test takes the values to be near normal, and they are too few to tell ({size})."
        )
        return Condition(text, "unchecked")
    return Condition(f"{what} shows no strong skew{f' ({size})' * (fewest < _LARGE)}.", "met")


def _equal_spread(samples: Samples[Moments]) -> Condition:
    sds = [part.sd for part in samples.parts if part.n > 1]
    low, high = phrases.three_digits(min(sds)), phrases.three_digits(max(sds))
    if len(sds) < 2:
        return Condition("The groups are taken to have the same SD.", "unchecked")
    if max(sds) <= 2 * min(sds):
        return Condition(f"The SDs are alike ({low} to {high}).", "met")
    text = (
        f"The SDs run from {low} to {high}, and this test takes them as equal. Leave out "
        "--equal-var for Welch's version, which does not."
    )
    return Condition(text, "unmet", "unequal_variances")
