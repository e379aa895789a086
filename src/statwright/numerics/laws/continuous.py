"""Distributions with a density."""

from math import inf, log, nan, pi, sqrt

import numpy as np

from statwright.core.frozen import frozen
from statwright.numerics.arrays import Floats
from statwright.numerics.distributions import (
    ChiSquare,
    FisherF,
    Normal,
    Reference,
    StudentT,
    special,
)
from statwright.numerics.laws.kernels import gamma_tail, log_binomial, log_poisson
from statwright.numerics.laws.law import Law, LawMoments


@frozen
class NormalLaw(Law):
    mean: float = 0.0
    sd: float = 1.0

    support, in_numpy = (-inf, inf), "normal"

    @property
    def shape(self) -> LawMoments:
        return LawMoments(self.mean, self.sd * self.sd, 0.0, 0.0)

    @property
    def modes(self) -> tuple[float, ...]:
        return (self.mean,)

    def _tail(self, x: Floats, *, upper: bool) -> Floats:
        return special("ndtr", (self.mean - x if upper else x - self.mean) / self.sd)

    def _log_density(self, x: Floats) -> Floats:
        return -(((x - self.mean) / self.sd) ** 2) / 2 - log(self.sd * sqrt(2 * pi))

    def _cut(self, tail: Floats, *, upper: bool) -> Floats:
        return self.mean + (-1 if upper else 1) * self.sd * special("ndtri", tail)


@frozen
class StudentTLaw(Law):
    """Beyond ``_FAR`` a tail is a pure power, which serves where SciPy's functions overflow."""

    df: float
    location: float = 0.0
    scale: float = 1.0

    support = (-inf, inf)
    _FAR = 1e15

    @property
    def shape(self) -> LawMoments:
        df = self.df
        variance = self.scale**2 * df / (df - 2) if df > 2 else inf if df > 1 else nan
        kurtosis = 6 / (df - 4) if df > 4 else inf if df > 2 else nan
        mean, skewness = self.location if df > 1 else nan, 0.0 if df > 3 else nan
        return LawMoments(mean, variance, skewness, kurtosis)

    @property
    def _log_peak(self) -> float:
        return log(special("poch", self.df / 2, 0.5) / sqrt(pi * self.df))

    @property
    def _log_tail_at_one(self) -> float:
        return self._log_peak + (self.df - 1) / 2 * log(self.df)

    @property
    def modes(self) -> tuple[float, ...]:
        return (self.location,)

    def _tail(self, x: Floats, *, upper: bool) -> Floats:
        t = (self.location - x if upper else x - self.location) / self.scale
        far = np.exp(self._log_tail_at_one - self.df * np.log(-t))
        return np.where(t < -self._FAR, far, special("stdtr", self.df, t))

    def _log_density(self, x: Floats) -> Floats:
        t = (x - self.location) / self.scale
        return self._log_peak - log(self.scale) - (self.df + 1) / 2 * np.log1p(t * t / self.df)

    def _cut(self, tail: Floats, *, upper: bool) -> Floats:
        far = np.exp((self._log_tail_at_one - np.log(tail)) / self.df)
        t = np.where(far > self._FAR, far, -special("stdtrit", self.df, tail))
        return self.location + (1 if upper else -1) * self.scale * t

    def draw(self, rng: np.random.Generator, size: int) -> Floats:
        return self.location + self.scale * rng.standard_t(self.df, size)


@frozen
class ChiSquareLaw(Law):
    df: float

    support, in_numpy = (0.0, inf), "chisquare"

    @property
    def shape(self) -> LawMoments:
        return LawMoments(self.df, 2 * self.df, sqrt(8 / self.df), 12 / self.df)

    @property
    def modes(self) -> tuple[float, ...]:
        return (max(self.df - 2.0, 0.0),)

    def _tail(self, x: Floats, *, upper: bool) -> Floats:
        return gamma_tail(self.df / 2, x / 2, upper=upper)

    def _log_density(self, x: Floats) -> Floats:
        inside = log_poisson(self.df / 2, x / 2) + log(self.df / 2) - np.log(x)
        return np.where(x > 0, inside, _log_density_at_end(self.df / 2, 0.5))


@frozen
class FisherFLaw(Law):
    df1: float
    df2: float

    support, in_numpy = (0.0, inf), "f"

    @property
    def shape(self) -> LawMoments:
        m, n = self.df1, self.df2
        both = m * (m + n - 2)
        mean = n / (n - 2) if n > 2 else inf
        variance = 2 * (mean / m) ** 2 * both / (n - 4) if n > 4 else inf if n > 2 else nan
        skewness = (2 * m + n - 2) * sqrt(8 * (n - 4) / both) / (n - 6) if n > 6 else nan
        tails = 5 * n - 22 + (n - 4) * (n - 2) ** 2 / both if n > 8 else nan
        return LawMoments(mean, variance, skewness, 12 * tails / ((n - 6) * (n - 8) or nan))

    @property
    def modes(self) -> tuple[float, ...]:
        return (max(self.df1 - 2, 0) / self.df1 * self.df2 / (self.df2 + 2),)

    def _tail(self, x: Floats, *, upper: bool) -> Floats:
        return special("fdtrc" if upper else "fdtr", self.df1, self.df2, x)

    def _log_density(self, x: Floats) -> Floats:
        a, b = self.df1 / 2, self.df2 / 2
        odds = x * a / b
        kernel = log_binomial(a, b, odds / (1 + odds), 1 / (1 + odds))
        return np.where(x > 0, kernel + log(a * b / (a + b)) - np.log(x), _log_density_at_end(a, 1))


@frozen
class Beta(Law):
    alpha: float
    beta: float

    support, in_numpy = (0.0, 1.0), "beta"

    @classmethod
    def with_moments(cls, mean: float, sd: float) -> "Beta":
        """The SD must be below √(mean × (1 − mean)).

        >>> Beta.with_moments(0.5, 0.1)
        Beta(alpha=12.0, beta=12.0)
        """
        total = mean * (1 - mean) / sd / sd - 1
        return cls(*(float(f"{total * share:.14g}") for share in (mean, 1 - mean)))

    @property
    def shape(self) -> LawMoments:
        a, b, n = self.alpha, self.beta, self.alpha + self.beta
        skewness = 2 * (b - a) * sqrt((n + 1) / a / b) / (n + 2)
        kurtosis = 6 * ((a - b) ** 2 * (n + 1) / a / b - n - 2) / ((n + 2) * (n + 3))
        return LawMoments(a / n, a / n * b / n / (n + 1), skewness, kurtosis)

    @property
    def modes(self) -> tuple[float, ...]:
        a, b = self.alpha, self.beta
        if min(a, b) > 1:
            return ((a - 1) / (a + b - 2),)
        return (0.0,) * (a < 1 or a < b) + (1.0,) * (b < 1 or b < a)

    def _tail(self, x: Floats, *, upper: bool) -> Floats:
        return special("betaincc" if upper else "betainc", self.alpha, self.beta, x)

    def _log_density(self, x: Floats) -> Floats:
        a, b = self.alpha, self.beta
        inside = log_binomial(a, b, x, 1 - x) + log(a / (a + b) * b) - np.log(x) - np.log1p(-x)
        ends = np.where(x == 0, _log_density_at_end(a, b), _log_density_at_end(b, a))
        return np.where((x > 0) & (x < 1), inside, ends)


def _log_density_at_end(power: float, height: float) -> float:
    """For a density that meets the end of its support as height × distance^(power − 1)."""
    return log(height) if power == 1 else inf if power < 1 else -inf


@frozen
class Exponential(Law):
    rate: float = 1.0

    support = (0.0, inf)

    @property
    def shape(self) -> LawMoments:
        return LawMoments(1 / self.rate, 1 / self.rate / self.rate, 2.0, 6.0)

    @property
    def modes(self) -> tuple[float, ...]:
        return (0.0,)

    def _tail(self, x: Floats, *, upper: bool) -> Floats:
        return np.exp(-self.rate * x) if upper else -np.expm1(-self.rate * x)

    def _log_density(self, x: Floats) -> Floats:
        return log(self.rate) - self.rate * x

    def _cut(self, tail: Floats, *, upper: bool) -> Floats:
        return -(np.log(tail) if upper else np.log1p(-tail)) / self.rate

    def draw(self, rng: np.random.Generator, size: int) -> Floats:
        return rng.exponential(1 / self.rate, size)


@frozen
class Uniform(Law):
    low: float = 0.0
    high: float = 1.0

    in_numpy = "uniform"

    @property
    def support(self) -> tuple[float, float]:
        return self.low, self.high

    @property
    def shape(self) -> LawMoments:
        width = self.high - self.low
        return LawMoments(self.low / 2 + self.high / 2, width * width / 12, 0.0, -1.2)

    @property
    def modes(self) -> tuple[float, ...]:
        return ()

    def _tail(self, x: Floats, *, upper: bool) -> Floats:
        return (self.high - x if upper else x - self.low) / (self.high - self.low)

    def _log_density(self, x: Floats) -> Floats:
        return np.full_like(x, -log(self.high - self.low))

    def _cut(self, tail: Floats, *, upper: bool) -> Floats:
        reach = tail * (self.high - self.low)
        return self.high - reach if upper else self.low + reach


@frozen
class PowerLaw(Law):
    """A density proportional to x^-exponent from ``minimum`` up: Pareto's, of shape exponent − 1.

    The log of X / minimum is exponential, with that shape for its rate.
    """

    exponent: float
    minimum: float = 1.0

    @property
    def support(self) -> tuple[float, float]:
        return self.minimum, inf

    @property
    def _of_logs(self) -> Exponential:
        return Exponential(self.exponent - 1)

    def _logs(self, x: Floats) -> Floats:
        return np.log1p((x - self.minimum) / self.minimum)

    @property
    def shape(self) -> LawMoments:
        a = self.exponent - 1
        mean = self.minimum * a / (a - 1) if a > 1 else inf
        variance = mean * mean / (a * (a - 2)) if a > 2 else inf if a > 1 else nan
        skewness = 2 * (1 + a) / (a - 3) * sqrt(1 - 2 / a) if a > 3 else nan
        kurtosis = 6 * (a**3 + a**2 - 6 * a - 2) / (a * (a - 3) * (a - 4)) if a > 4 else nan
        return LawMoments(mean, variance, skewness, kurtosis)

    @property
    def modes(self) -> tuple[float, ...]:
        return (self.minimum,)

    def _tail(self, x: Floats, *, upper: bool) -> Floats:
        return self._of_logs.tail(self._logs(x), upper=upper)

    def _log_density(self, x: Floats) -> Floats:
        return self._of_logs.log_density(self._logs(x)) - np.log(x)

    def _cut(self, tail: Floats, *, upper: bool) -> Floats:
        return self.minimum * np.exp(self._of_logs.quantile(tail, upper=upper))

    def draw(self, rng: np.random.Generator, size: int) -> Floats:
        with np.errstate(over="ignore"):
            return self.minimum * np.exp(self._of_logs.draw(rng, size))


def law_of(reference: Reference) -> Law:
    """A test statistic's distribution, for what more a law offers, such as its density."""
    laws = {Normal: NormalLaw, StudentT: StudentTLaw, ChiSquare: ChiSquareLaw, FisherF: FisherFLaw}
    return laws[type(reference)](**vars(reference))
