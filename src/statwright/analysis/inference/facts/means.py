"""One mean, or the difference of two: z-tests, t-tests and equivalence."""

from collections.abc import Sequence
from dataclasses import replace
from math import exp, hypot, lgamma, log, nan, sqrt
from typing import Literal, Self

from statwright.analysis.inference.designs.samples import Samples
from statwright.analysis.inference.designs.sources import Figures, sigma_for_each
from statwright.analysis.inference.figures import Asked, Bounded, Row, Statistic
from statwright.analysis.inference.records import GroupFigures, HypothesisTest
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.spelling import option, option_list, other_verb
from statwright.numerics.arrays import WHOLE_BELOW
from statwright.numerics.distributions import Estimate, StudentT
from statwright.numerics.moments import Moments
from statwright.numerics.noncentral import t_limit

Spread = Literal["welch", "conservative", "pooled"]


@frozen
class TEstimate:
    """A mean or a difference, and the SD in which its effect size is measured."""

    value: float
    std_error: float
    df: float
    sd: float

    @property
    def estimate(self) -> Estimate:
        return Estimate(self.value, self.std_error, StudentT(self.df))

    def cohens_d(self, null: float, asked: Asked) -> Bounded:
        """With the noncentral interval of this very t, so it leaves out 0 when the test rejects."""
        t, (below, above) = (self.value - null) / self.std_error, asked.tails
        limits = Bounded(t, t_limit(t, self.df, below), t_limit(t, self.df, 1 - above))
        return limits.through(lambda shift: shift * (self.std_error / self.sd))


def is_constant(moments: Moments) -> bool:
    """Whether the values differ by no more than rounding could. Whole numbers have none."""
    if moments.max - moments.min >= 1 and abs(moments.mean) < WHOLE_BELOW:
        return False
    return not moments.sd > 1e-15 * abs(moments.mean)


def is_skewed(moments: Moments) -> bool:
    """Strongly, and by more than chance would give normal values."""
    return abs(moments.skewness) > max(1, 2.3 * sqrt(6 / (moments.n + 4)))


def too_skewed(samples: Sequence[Moments]) -> Moments | None:
    """The worst to break Cochran's rule, that a mean needs 25 times skewness squared values."""
    short = [part for part in filter(is_skewed, samples) if part.n < 25 * part.skewness**2]
    return max(short, key=lambda part: part.skewness**2 / part.n, default=None)


def one_sample(sample: Moments) -> TEstimate:
    """In R: ``t.test(x)``. A paired test is this on the differences."""
    return TEstimate(sample.mean, sample.std_error, sample.n - 1, sample.sd)


def pooled_sd(groups: Sequence[Moments]) -> float:
    df = sum(group.n - 1 for group in groups)
    return hypot(*(group.sd * sqrt((group.n - 1) / df) for group in groups if group.n > 1))


def welch(first: Moments, second: Moments) -> TEstimate:
    """Difference of two means whose variances may differ. In R: ``t.test(x, y)``."""
    std_error = hypot(first.std_error, second.std_error)
    a, b = (first.std_error / std_error) ** 2, (second.std_error / std_error) ** 2
    satterthwaite = 1 / (a**2 / (first.n - 1) + b**2 / (second.n - 1))
    return TEstimate(first.mean_minus(second), std_error, satterthwaite, pooled_sd([first, second]))


def pooled(first: Moments, second: Moments) -> TEstimate:
    """Student's version, for equal variances. In R: ``t.test(x, y, var.equal = TRUE)``."""
    sd, df = pooled_sd([first, second]), first.n + second.n - 2
    return TEstimate(first.mean_minus(second), sd * sqrt(1 / first.n + 1 / second.n), df, sd)


def known_sigma(groups: Sequence[Moments], sigmas: Sequence[float]) -> Estimate:
    """One mean or the difference of two, when each population's SD is known."""
    errors = (sigma / sqrt(group.n) for group, sigma in zip(groups, sigmas, strict=True))
    value = groups[0].mean if len(groups) == 1 else groups[0].mean_minus(groups[1])
    return Estimate(value, hypot(*errors))


def hedges_g(d: float, df: float) -> float:
    """Cohen's d without its bias in small samples."""
    if df > 1e4:
        return d * (1 - 3 / (4 * df - 1))
    return d * exp(lgamma(df / 2) - lgamma((df - 1) / 2) - log(df / 2) / 2) if df > 1 else nan


def require_spread(samples: Samples[Moments], test: str, *, pooled: bool = False) -> None:
    """Refuse data that give no standard error. A ``pooled`` test can bear a group of one."""
    tested, outcome = samples.tested, samples.outcome.name or "the value"
    if samples.paired and tested[0].n < 2:
        raise samples.refusal(f"1 subject has every value, and {test} needs 2.")
    lone = [label for label, part in zip(samples.labels, samples.parts, strict=True) if part.n < 2]
    if lone and len(samples.parts) == 1:
        raise samples.refusal(f"there is 1 value, and {test} needs 2.")
    if lone and (not pooled or len(lone) == len(tested)):
        names = words.listing(map(words.quoted, lone), most=4)
        which = f"group {names} has" if len(lone) == 1 else f"groups {names} each have"
        remedy = _remedy(samples, len(lone))
        raise samples.refusal(f"the {which} 1 value, and {test} needs 2.{remedy}")
    if all(map(is_constant, tested)):
        what = "the difference within subjects" if samples.paired else outcome
        where = " within each group" * (len(tested) > 1 and not samples.paired)
        raise samples.refusal(f"{what} is constant{where}, so there is no spread to test against.")


def _remedy(samples: Samples[Moments], n_lone: int) -> str:
    if n_lone == len(samples.parts):
        return (
            f" If each row sums up a group, type its figures into {other_verb('test t')} or "
            f"{other_verb('test proportion')}."
        )
    if len(samples.parts) == 2:
        return ""
    if 2 * n_lone > len(samples.parts):
        return (
            f" If {samples.by or 'the grouping'} is a measurement, use "
            f"{other_verb('correlate')} or {other_verb('regress')}."
        )
    classic = option("equal_var", True, of="test anova")
    return f" Merge such groups, or use {other_verb('test kruskal')} or {classic}."


def group_means(samples: Samples[Moments], asked: Asked, *sigmas: float) -> list[GroupFigures]:
    groups = []
    for place, (label, part) in enumerate(zip(samples.labels, samples.parts, strict=True)):
        alone = known_sigma([part], [sigmas[place]]) if sigmas else one_sample(part).estimate
        mean = Bounded.of(alone, asked.both_ends)
        figures = {"mean": part.mean, "sd": part.sd, "std_error": mean.std_error, **mean.limits}
        groups.append(GroupFigures(label, part.n, mean, figures))
    return groups


@frozen(kw_only=True)
class MeanTest(HypothesisTest[Samples[Moments]]):
    """``tested`` is the mean or the difference, and ``mu`` its value under the null hypothesis.

    Cohen's d is measured in ``sd``. A z-test has the known ``sigmas``, and no ``hedges_g``.
    """

    REPORTED = ("hedges_g",)
    estimate: Bounded
    tested: Estimate
    mu: float
    sd: float = nan
    spread: Spread = "welch"
    hedges_g: float | None = None
    sigmas: Sequence[float] = ()

    @classmethod
    def of(
        cls, method: str, samples: Samples[Moments], asked: Asked, tested: Estimate, mu: float
    ) -> Self:
        statistic, estimate = Statistic.of(tested, mu, asked.alternative), Bounded.of(tested, asked)
        return cls(method, samples, asked, statistic, estimate=estimate, tested=tested, mu=mu)


def spread_of(equal_var: bool, df: Spread = "welch") -> Spread:
    if equal_var and df != "welch":
        remedy = f"Leave out {option('equal_var')}."
        raise StatwrightError(f"{option('df', df)} is for unequal variances. {remedy}")
    return "pooled" if equal_var else df


def t_test(samples: Samples[Moments], asked: Asked, mu: float, spread: Spread) -> MeanTest:
    samples.require_groups("a t-test", 2 if samples.by else 1, instead=other_verb("test anova"))
    require_spread(samples, "a t-test", pooled=spread == "pooled")
    if len(samples.tested) == 2:
        method, t = f"{spread}_t", (pooled if spread == "pooled" else welch)(*samples.parts)
    elif spread == "welch":
        method, t = "paired_t" if samples.paired else "one_sample_t", one_sample(*samples.tested)
    else:
        raise StatwrightError(f"{option_list('equal_var', 'df')} are for two independent groups.")
    if spread == "conservative":
        t = replace(t, df=min(part.n for part in samples.parts) - 1)
    found, d = MeanTest.of(method, samples, asked, t.estimate, mu), t.cohens_d(mu, asked)
    g, groups = hedges_g(d.value, sum(p.n - 1 for p in samples.tested)), group_means(samples, asked)
    return replace(
        found, effects={"cohens_d": d}, groups=groups, spread=spread, sd=t.sd, hedges_g=g
    )


def z_test(samples: Samples[Moments], asked: Asked, mu: float, sigma: Figures) -> MeanTest:
    samples.require_groups("a z-test", 2 if samples.by else 1, instead=other_verb("test anova"))
    sigmas = sigma_for_each(sigma, len(samples.tested))
    found = MeanTest.of("z", samples, asked, known_sigma(samples.tested, sigmas), mu)
    sd = hypot(*sigmas) / sqrt(len(sigmas))
    groups = group_means(samples, asked, *(() if samples.paired else sigmas))
    d = found.estimate.through(lambda value: (value - mu) / sd)
    return replace(found, effects={"cohens_d": d}, groups=groups, sd=sd, sigmas=sigmas)


@frozen(kw_only=True)
class Equivalence(HypothesisTest[Samples[Moments]]):
    """``sides`` are the one-sided tests of the ``bounds``, and ``inner`` has the intervals."""

    inner: MeanTest
    bounds: tuple[float, float]
    sides: tuple[Statistic, Statistic]

    @property
    def intervals(self) -> Asked:
        return self.inner.asked

    @property
    def values(self) -> Row:
        (low, high), (above, below) = self.bounds, self.sides
        bounds = {"bound_low": low, "bound_high": high}
        return bounds | {"p_above_low": above.p_value, "p_below_high": below.p_value}


def equivalence(
    samples: Samples[Moments], asked: Asked, margin: Figures, mu: float, spread: Spread
) -> Equivalence:
    """Two one-sided tests. Both reject just when the interval at 1 − 2α lies within the bounds."""
    reach = margin if isinstance(margin, Sequence) else [margin]
    reach = [-reach[0], reach[0]] if len(reach) == 1 else reach
    if len(reach) != 2 or not reach[0] < reach[1]:
        raise StatwrightError(
            f"{option('margin')} takes one number above 0, or a lower and a higher one."
        )
    if asked.level < 0.75:
        raise StatwrightError(f"{option('level')} must be at least 0.75 for a test of equivalence.")
    t = t_test(samples, Asked(level=round(1 - 2 * asked.alpha, 15)), 0.0, spread)
    low, high = mu + reach[0], mu + reach[1]
    sides = Statistic.of(t.tested, low, "greater"), Statistic.of(t.tested, high, "less")
    weaker = max(sides, key=lambda side: side.p_value)
    effects = t.effects if len(samples.labels) > 1 else {}
    common = HypothesisTest("equivalence", samples, asked, weaker, t.estimate, effects, t.groups)
    return Equivalence(**vars(common), inner=t, bounds=(low, high), sides=sides)
