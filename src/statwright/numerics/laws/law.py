"""What every distribution of one variable offers, and the events that it gives chances to."""

from abc import ABC, abstractmethod
from math import inf, sqrt
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from statwright.core.frozen import frozen
from statwright.numerics.arrays import Flags, Floats
from statwright.numerics.bisection import first_where


class LawMoments(NamedTuple):
    """A distribution's moments, with kurtosis as the excess. One that does not exist is NaN."""

    mean: float
    variance: float
    skewness: float
    kurtosis: float

    @property
    def sd(self) -> float:
        return sqrt(self.variance)


@frozen
class Span:
    """The values from ``low`` to ``high``, with or without each end."""

    low: float = -inf
    high: float = inf
    with_low: bool = True
    with_high: bool = True

    def holds(self, x: Floats) -> Flags:
        above = x >= self.low if self.with_low else x > self.low
        return above & (x <= self.high if self.with_high else x < self.high)


class Law(ABC):
    """A distribution. Each public method takes a number or an array, and any real value.

    A subclass gives its tails and density within its support. Neither tail is one minus the
    other, so both keep their digits far out. ``in_numpy`` names the generator's method that takes
    its fields, in order, unless it draws in a way of its own.
    """

    discrete: ClassVar[bool] = False
    in_numpy: ClassVar[str]

    @property
    @abstractmethod
    def support(self) -> tuple[float, float]:
        """The least and the greatest possible value."""

    @property
    @abstractmethod
    def shape(self) -> LawMoments: ...

    @property
    @abstractmethod
    def modes(self) -> tuple[float, ...]:
        """Where the density peaks, in rising order. A level one has none."""

    @abstractmethod
    def _tail(self, x: Floats, *, upper: bool) -> Floats: ...

    @abstractmethod
    def _log_density(self, x: Floats) -> Floats: ...

    def draw(self, rng: np.random.Generator, size: int) -> Floats:
        return np.asarray(getattr(rng, self.in_numpy)(*vars(self).values(), size), np.float64)

    def tail(self, x: ArrayLike, *, upper: bool) -> Floats:
        """P(X ≤ x), or if ``upper`` P(X > x)."""
        at, (low, high) = np.asarray(x, np.float64), self.support
        with np.errstate(all="ignore"):
            inside = self._tail(np.clip(at, low, high), upper=upper)
        return np.where(at >= high, float(not upper), np.where(at < low, float(upper), inside))

    def cdf(self, x: ArrayLike) -> Floats:
        return self.tail(x, upper=False)

    def sf(self, x: ArrayLike) -> Floats:
        return self.tail(x, upper=True)

    def log_density(self, x: ArrayLike) -> Floats:
        at, (low, high) = np.asarray(x, np.float64), self.support
        with np.errstate(all="ignore"):
            inside = self._log_density(np.clip(at, low, high))
        return np.where((at < low) | (at > high) | np.isinf(at), -inf, inside)

    def density(self, x: ArrayLike) -> Floats:
        """The density, or for a discrete law the chance of exactly this value."""
        with np.errstate(over="ignore"):
            return np.exp(self.log_density(x))

    def quantile(self, p: ArrayLike, *, upper: bool = False) -> Floats:
        """The least x with P(X ≤ x) ≥ p, or if ``upper`` with P(X > x) ≤ p."""
        given = np.asarray(p, np.float64)
        below, above = (1 - given, given) if upper else (given, 1 - given)
        from_top = above < below
        found = np.where(from_top, self.support[1], self.support[0]).astype(np.float64)
        for top, share in ((False, below), (True, above)):
            chosen = (from_top == top) & (share > 0)
            if chosen.any():
                with np.errstate(all="ignore"):
                    found[chosen] = self._cut(share[chosen], upper=top)
        return found + 0.0

    def middle(self, share: float) -> tuple[float, float]:
        """The two values that enclose this share, and leave equal tails."""
        tail = (1 - share) / 2
        return float(self.quantile(tail)), float(self.quantile(tail, upper=True))

    def _cut(self, tail: Floats, *, upper: bool) -> Floats:
        """Where a tail of up to a half ends. SciPy's inverses go astray in far tails."""
        # A step of exactly this height may have been rounded to just short of it.
        slack = 1e-13 * self.discrete
        if upper:
            return first_where(lambda x: self.sf(x) <= tail * (1 + slack), *self.support)
        return first_where(lambda x: self.cdf(x) >= tail * (1 - slack), *self.support)

    def chance(self, span: Span) -> float:
        """The probability of a span, from whichever tail loses fewer digits."""
        low, high = span.low, span.high
        if self.discrete:
            low = np.nextafter(low, -inf) if span.with_low else low
            high = high if span.with_high else np.nextafter(high, -inf)
        up_to, beyond = float(self.cdf(high)), float(self.sf(low))
        inside = up_to - self.cdf(low) if up_to < beyond else beyond - self.sf(high)
        if not self.discrete and inside < 1e-7 * min(up_to, beyond):
            # The tails cancel over so narrow a span, but the density is all but level on it.
            return float(self.density(low / 2 + high / 2)) * (high - low)
        return max(float(inside), 0.0)

    def can_fall_in(self, span: Span) -> bool:
        """Whether the span's chance is above 0, though it may be too small for a float."""
        return max(span.low, self.support[0]) < min(span.high, self.support[1])


def unit_grid(count: int) -> tuple[Floats, Floats]:
    """Points and weights for a mean over (0, 1). The points crowd to within 1e-15 of each end."""
    logits = np.linspace(-35, 35, count)
    weights = np.cosh(logits / 2) ** -2.0
    return 1 / (1 + np.exp(-logits)), weights / weights.sum()
