"""Fitting distributions to a tally by maximum likelihood.

An interval is exact where the family has one. Otherwise it is Wald's, on the log scale for a
parameter that must be positive. Callers check that the values lie within the family's support.
"""

from collections.abc import Callable, Mapping
from math import exp, log, nan, sqrt
from typing import NamedTuple

import numpy as np

from statwright.core.frozen import frozen
from statwright.numerics.arrays import Floats, weighted_sum
from statwright.numerics.binomial import wilson
from statwright.numerics.distributions import Estimate, StudentT, special
from statwright.numerics.laws import continuous, discrete
from statwright.numerics.laws.law import Law
from statwright.numerics.quantiles import quantiles
from statwright.numerics.roots import solve
from statwright.numerics.tally import Tally

_LOG_BOUND = log(1e6)


class FittedParameter(NamedTuple):
    """One parameter. What it does not have is NaN."""

    estimate: float
    std_error: float = nan
    conf_low: float = nan
    conf_high: float = nan

    @classmethod
    def of(cls, estimate: Estimate, level: float) -> "FittedParameter":
        return cls(estimate.value, estimate.std_error, *estimate.interval(level))


@frozen
class FittedLaw:
    law: Law
    parameters: Mapping[str, FittedParameter]


class NoMaximumError(ArithmeticError):
    """The likelihood has no peak. It rises towards infinite degrees of freedom if ``too_light``."""

    def __init__(self, *, too_light: bool = False) -> None:
        self.too_light = too_light


def _mean(tally: Tally, values: Floats) -> float:
    return weighted_sum(values, tally.counts) / tally.n


def _gamma_ends(lower_shape: float, upper_shape: float, level: float) -> tuple[float, float]:
    low = continuous.ChiSquareLaw(2 * lower_shape).middle(level)[0] if lower_shape else 0.0
    return low / 2, continuous.ChiSquareLaw(2 * upper_shape).middle(level)[1] / 2


def normal(tally: Tally, level: float) -> FittedLaw:
    """In R: ``MASS::fitdistr(x, "normal")``."""
    moments, n = tally.moments, tally.n
    mean, sd = moments.mean, moments.population_sd
    around = Estimate(mean, moments.std_error, StudentT(n - 1)).interval(level)
    high, low = (sd * sqrt(n / 2 / end) for end in _gamma_ends((n - 1) / 2, (n - 1) / 2, level))
    parameters = {
        "mean": FittedParameter(mean, sd / sqrt(n), *around),
        "sd": FittedParameter(sd, sd / sqrt(2 * n), low, high),
    }
    return FittedLaw(continuous.NormalLaw(mean, sd), parameters)


def exponential(tally: Tally, level: float) -> FittedLaw:
    """In R: ``MASS::fitdistr(x, "exponential")``."""
    n, rate = tally.n, 1 / tally.moments.mean
    low, high = (rate * end / n for end in _gamma_ends(n, n, level))
    fitted = FittedParameter(rate, rate / sqrt(n), low, high)
    return FittedLaw(continuous.Exponential(rate), {"rate": fitted})


def poisson(tally: Tally, level: float) -> FittedLaw:
    """In R: ``poisson.test(sum(x), length(x))``."""
    n, total = tally.n, weighted_sum(tally.values, tally.counts)
    low, high = (end / n for end in _gamma_ends(total, total + 1, level))
    fitted = FittedParameter(total / n, sqrt(total) / n or nan, low, high)
    return FittedLaw(discrete.Poisson(total / n), {"mean": fitted})


def share(successes: float, trials: float, level: float) -> FittedParameter:
    """A proportion with Wilson's interval. In R: ``prop.test(correct = FALSE)``."""
    p, tail = successes / trials, (1 - level) / 2
    return FittedParameter(p, sqrt(p * (1 - p) / trials) or nan, *wilson(p, trials, (tail, tail)))


def binomial(tally: Tally, level: float, trials: int = 1) -> FittedLaw:
    fitted = share(weighted_sum(tally.values, tally.counts), trials * tally.n, level)
    return FittedLaw(discrete.Binomial(trials, fitted.estimate), {"p": fitted})


def uniform(tally: Tally, level: float) -> FittedLaw:
    """The likelihood peaks at a corner, so there is no standard error, but intervals are exact."""
    low, high = float(tally.values[0]), float(tally.values[-1])
    reach = (high - low) * ((1 - level) ** (-1 / (tally.n - 1)) - 1)
    ends = {
        "low": FittedParameter(low, nan, low - reach, low),
        "high": FittedParameter(high, nan, high, high + reach),
    }
    return FittedLaw(continuous.Uniform(low, high), ends)


def power_law(tally: Tally, level: float, minimum: float | None = None) -> FittedLaw:
    """Hill's estimator. Without a ``minimum``, the least value is its estimate."""
    n, start = tally.n, float(tally.values[0]) if minimum is None else minimum
    shape = 1 / _mean(tally, np.log(tally.values / start))
    free = n - (minimum is None)
    low, high = (1 + shape * end / n for end in _gamma_ends(free, free, level))
    parameters = {"exponent": FittedParameter(1 + shape, shape / sqrt(n), low, high)}
    if minimum is None:
        parameters["minimum"] = FittedParameter(start)
    return FittedLaw(continuous.PowerLaw(1 + shape, start), parameters)


def whole_power_law(tally: Tally, minimum: float) -> float:
    """The exponent of the discrete power law, whose chances fall as k^-exponent."""
    mean_log = _mean(tally, np.log(tally.values))

    def excess(log_shape: float) -> float:
        exponent, step = 1 + exp(log_shape), 1e-5 * exp(log_shape)
        above, below = (special("zeta", exponent + side, minimum) for side in (step, -step))
        return mean_log + log(above / below) / (2 * step)

    try:
        return 1 + exp(solve(excess, -log(mean_log - log(minimum - 0.5)), 0.1))
    except (ArithmeticError, ValueError):
        return nan


def chi_square(tally: Tally, level: float) -> FittedLaw:
    """In R: ``MASS::fitdistr(x, "chi-squared", start)``."""
    mean_log = _mean(tally, np.log(tally.values / 2))

    def score(logs: Floats) -> Floats:
        half = np.exp(logs) / 2
        return half * (mean_log - special("digamma", half))

    (df,) = _positive(*_climb(score, [log(2 * exp(mean_log) + 1)], tally.n), level)
    return FittedLaw(continuous.ChiSquareLaw(df.estimate), {"df": df})


def beta(tally: Tally, level: float) -> FittedLaw:
    """In R: ``MASS::fitdistr(x, "beta", start)``."""
    mean_logs = [_mean(tally, np.log(tally.values)), _mean(tally, np.log1p(-tally.values))]

    def score(logs: Floats) -> Floats:
        both = np.exp(logs)
        return both * (mean_logs - special("digamma", both) + special("digamma", both.sum()))

    guess = continuous.Beta.with_moments(tally.moments.mean, tally.moments.population_sd)
    start = np.log(np.maximum([guess.alpha, guess.beta], 1e-3))
    a, b = _positive(*_climb(score, list(start), tally.n), level)
    return FittedLaw(continuous.Beta(a.estimate, b.estimate), {"alpha": a, "beta": b})


def fisher_f(tally: Tally, level: float) -> FittedLaw:
    """In R: ``MASS::fitdistr(x, "f", start)``."""
    x, mean_log = tally.values, _mean(tally, np.log(tally.values))

    def score(logs: Floats) -> Floats:
        if logs.max() > _LOG_BOUND:
            raise NoMaximumError(too_light=True)
        a, b = halves = np.exp(logs) / 2
        odds = x * a / b
        pull = (a + b) * _mean(tally, odds / (1 + odds)) - a
        digammas = special("digamma", a + b) - special("digamma", halves)
        common = digammas - _mean(tally, np.log1p(odds))
        return halves * common + [a * (log(a / b) + mean_log) - pull, pull]

    df1, df2 = _positive(*_climb(score, [log(5), log(5)], tally.n), level)
    return FittedLaw(continuous.FisherFLaw(df1.estimate, df2.estimate), {"df1": df1, "df2": df2})


def student_t(tally: Tally, level: float) -> FittedLaw:
    """Location, scale and degrees of freedom together. In R: ``MASS::fitdistr(x, "t")``."""
    q1, middle, q3 = quantiles(tally, [0.25, 0.5, 0.75]).tolist()
    unit = (q3 - q1) / 2 or tally.moments.sd
    x = (tally.values - middle) / unit

    def score(point: Floats) -> Floats:
        if point[2] > _LOG_BOUND - log(100) or point[1] < -_LOG_BOUND:
            raise NoMaximumError(too_light=point[2] > 0)
        scale, df = np.exp(point[1:])
        z = (x - point[0]) / scale
        pulls = (df + 1) * z / (df + z * z)
        stretch = _mean(tally, pulls * z) - 1
        peak = special("digamma", (df + 1) / 2) - special("digamma", df / 2)
        tails = df * (peak - _mean(tally, np.log1p(z * z / df))) + stretch
        return np.array([_mean(tally, pulls) / scale, stretch, tails / 2])

    point, errors = _climb(score, [0.0, 0.0, log(4)], tally.n)
    centre = Estimate(middle + unit * point[0], unit * errors[0])
    scale, df = _positive(point[1:] + np.log([unit, 1]), errors[1:], level)
    location = FittedParameter.of(centre, level)
    law = continuous.StudentTLaw(df.estimate, centre.value, scale.estimate)
    return FittedLaw(law, {"location": location, "scale": scale, "df": df})


def _climb(score: Callable[[Floats], Floats], start: list[float], n: int) -> tuple[Floats, Floats]:
    """Newton's method on the mean score: the peak, and standard errors from its curvature.

    Curvature is taken as downward in every direction and steps are kept short, so that the
    method climbs from any start and cannot settle on a saddle.
    """
    point = np.array(start)
    nudges = 1e-4 * np.eye(len(point))
    for _ in range(200):
        slopes = np.array([score(point - nudge) - score(point + nudge) for nudge in nudges]) / 2e-4
        if not np.isfinite(slopes).all():
            break
        bends, axes = np.linalg.eigh((slopes + slopes.T) / 2)
        step = axes @ (axes.T @ score(point) / np.maximum(abs(bends), 1e-12))
        point = point + step / max(1.0, 2 * abs(step).max())
        if abs(step).max() < 1e-6 and bends[0] > 0:
            return point, np.sqrt(np.sum(axes**2 / bends, axis=1) / n)
    raise NoMaximumError


def _positive(logs: Floats, errors: Floats, level: float) -> list[FittedParameter]:
    """Parameters from their logs and the standard errors of those."""
    found = (FittedParameter.of(Estimate(*pair), level) for pair in zip(logs, errors, strict=True))
    with np.errstate(over="ignore"):
        return [FittedParameter(exp(x), exp(x) * error, *np.exp(ends)) for x, error, *ends in found]


def largest_gap(law: Law, tally: Tally) -> float:
    """Kolmogorov and Smirnov's distance between the law's CDF and the tally's."""
    reached = law.cdf(tally.values)
    before = reached - law.density(tally.values) if law.discrete else reached
    shares = tally.cumulative / tally.n
    gap = max((shares - reached).max(), (before - shares + tally.counts / tally.n).max())
    return float(gap) if gap > 1e-12 else 0.0
