"""One mean, or the difference of two, with its standard error."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import exp, hypot, lgamma, log, nan, sqrt

from statwright.analysis.inference.records import Asked, Bounded
from statwright.numerics.distributions import Estimate, StudentT
from statwright.numerics.moments import Moments
from statwright.numerics.noncentral import t_limit


@dataclass(frozen=True)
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
    """Whether the values differ by no more than rounding could make them."""
    return not moments.sd > 1e-15 * abs(moments.mean)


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
