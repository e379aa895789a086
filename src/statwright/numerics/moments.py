"""Mean, variance, skewness and kurtosis."""

from functools import reduce
from math import hypot, inf, nan, sqrt

import numpy as np

from statwright.core.frozen import frozen
from statwright.numerics.arrays import CACHED, Floats, power_of_two_above, slices, weighted_sum
from statwright.numerics.fold import Batch, Piecewise, Summarising


@frozen
class Moments:
    """Central sums of a set of numbers. A figure that the set does not define is NaN.

    The mean is held as ``origin + offset``, so that means which share many leading digits can
    be subtracted without loss. The sums ``m2`` to ``m4`` are in multiples of ``unit``, a power
    of two, so that fourth powers neither overflow nor vanish.
    """

    n: int = 0
    origin: float = nan
    offset: float = 0.0
    unit: float = 1.0
    m2: float = 0.0
    m3: float = 0.0
    m4: float = 0.0
    min: float = inf
    max: float = -inf

    @classmethod
    def of(cls, values: Floats, weights: Floats | None = None) -> "Moments":
        """From finite values, by the corrected two-pass method."""
        if not len(values):
            return cls()
        if len(values) > CACHED:
            parts = slices(len(values), CACHED)
            each = (cls.of(values[at], None if weights is None else weights[at]) for at in parts)
            return reduce(Moments.merge, each)
        n = len(values) if weights is None else int(weights.sum())
        low, high = float(values.min()), float(values.max())
        if low == high:
            return cls(n, low, min=low, max=high)
        unit = power_of_two_above(max(-low, high))
        deviations = values / unit
        origin = weighted_sum(deviations, weights) / n
        deviations -= origin
        offset = weighted_sum(deviations, weights) / n
        deviations -= offset
        power = deviations.copy() if weights is None else deviations * weights
        sums = []
        for _ in range(3):
            power *= deviations
            sums.append(float(power.sum()))
        return cls(n, origin * unit, offset * unit, unit, sums[0], sums[1], sums[2], low, high)

    @classmethod
    def from_summary(cls, n: int, mean: float, sd: float) -> "Moments":
        """From the figures that a paper prints."""
        unit = power_of_two_above(sd)
        return cls(n, mean, 0.0, unit, (sd / unit) ** 2 * (n - 1), nan, nan, nan, nan)

    def merge(self, other: "Moments") -> "Moments":
        """The moments of both sets together, by Pébay's update formulas."""
        if not (self.n and other.n):
            return self if self.n else other
        gap = other.mean_minus(self)
        unit = power_of_two_above(max(abs(gap), self._spread, other._spread))
        (a2, a3, a4), (b2, b3, b4) = self._sums_in(unit), other._sums_in(unit)
        n, d = self.n + other.n, gap / unit
        p, q = self.n / n, other.n / n
        between = d * d * n * p * q
        m2 = a2 + b2 + between
        m3 = a3 + b3 + between * d * (p - q) + 3 * d * (p * b2 - q * a2)
        m4 = a4 + b4 + between * d * d * (p * p - p * q + q * q)
        m4 += 6 * d * d * (p * p * b2 + q * q * a2) + 4 * d * (p * b3 - q * a3)
        low, high = min(self.min, other.min), max(self.max, other.max)
        return Moments(n, self.origin, self.offset + gap * q, unit, m2, m3, m4, low, high)

    @property
    def _spread(self) -> float:
        return self.unit * sqrt(self.m2 / self.n)

    def _sums_in(self, unit: float) -> tuple[float, float, float]:
        ratio = self.unit / unit if self.m2 else 0.0
        return self.m2 * ratio**2, self.m3 * ratio**3, self.m4 * ratio**4

    def mean_minus(self, other: "Moments") -> float:
        """This mean minus the other, right even when they agree to many digits."""
        return (self.origin - other.origin) + (self.offset - other.offset)

    @property
    def mean(self) -> float:
        return self.origin + self.offset

    @property
    def sum_of_squares(self) -> float:
        """Of the deviations from the mean."""
        return self.m2 * self.unit * self.unit

    @property
    def variance(self) -> float:
        return self.sum_of_squares / (self.n - 1) if self.n > 1 else nan

    @property
    def sd(self) -> float:
        return self.unit * sqrt(self.m2 / (self.n - 1)) if self.n > 1 else nan

    @property
    def population_variance(self) -> float:
        return self.sum_of_squares / self.n if self.n else nan

    @property
    def population_sd(self) -> float:
        return self._spread if self.n else nan

    @property
    def std_error(self) -> float:
        return self.sd / sqrt(self.n) if self.n else nan

    @property
    def rms(self) -> float:
        return hypot(self.mean, self.population_sd)

    @property
    def skewness(self) -> float:
        """The adjusted G1. In R: ``e1071::skewness(x, type = 2)``."""
        n = self.n
        if n < 3 or not self.m2:
            return nan
        return self.m3 / self.m2**1.5 * n * sqrt(n - 1) / (n - 2)

    @property
    def kurtosis(self) -> float:
        """The adjusted excess G2, 0 for a normal. In R: ``e1071::kurtosis(x, type = 2)``."""
        n = self.n
        if n < 4 or not self.m2:
            return nan
        excess = n * self.m4 / self.m2**2 - 3
        return ((n + 1) * excess + 6) * (n - 1) / ((n - 2) * (n - 3))


@frozen
class MomentsOf(Summarising[Moments], Piecewise):
    """The fold that gives one number column's moments."""

    column: str
    multiplies_matrices = False

    @property
    def columns(self) -> tuple[str]:
        return (self.column,)

    def step(self, batch: Batch) -> Moments:
        values, weights = batch[self.column], batch.weights
        missing = np.isnan(values)
        if missing.any():
            values, weights = values[~missing], None if weights is None else weights[~missing]
        return Moments.of(values, weights)
