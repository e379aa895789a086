"""Distributions that give their chances to separate values."""

from functools import cached_property
from math import floor, inf, log10, nan, sqrt

import numpy as np

from statwright.core.frozen import frozen
from statwright.numerics.arrays import Floats, Ints, weighted_sum
from statwright.numerics.distributions import special
from statwright.numerics.laws.kernels import gamma_tail, log_binomial, log_poisson
from statwright.numerics.laws.law import Law, LawMoments, Span
from statwright.numerics.tally import Tally

MOST_PAIRS = 10_000_000


class Discrete(Law):
    """By default its values are the whole numbers within its support."""

    discrete = True

    def values_in(self, low: float, high: float, most: int) -> Floats:
        """The possible values from one finite end to the other, thinned evenly to ``most``."""
        first, last = np.ceil(max(low, self.support[0])), np.floor(min(high, self.support[1]))
        return np.arange(first, last + 1, max(1, np.ceil((last - first + 1) / most)))

    def can_fall_in(self, span: Span) -> bool:
        first = np.ceil(max(span.low, self.support[0]))
        candidates = np.array([first, first + 1])
        return bool(np.any(span.holds(candidates) & (candidates <= self.support[1])))

    def _peak_below(self, turn: float) -> tuple[float, ...]:
        """For chances that rise up to ``turn``. If that is whole, it ties with the count before."""
        whole = round(turn)
        peaks = (whole - 1, whole) if abs(turn - whole) <= 1e-15 * turn else (floor(turn),)
        return tuple(float(x) for x in peaks if self.support[0] <= x <= self.support[1])

    def at_least(self, x: Floats) -> Floats:
        """P(X ≥ x), from the tail itself, so that it is exactly 1 at the least value."""
        return self.sf(np.nextafter(x, -inf))


@frozen
class Binomial(Discrete):
    n: int
    p: float

    in_numpy = "binomial"

    @property
    def support(self) -> tuple[float, float]:
        return float(self.n * (self.p == 1)), float(self.n * (self.p > 0))

    @property
    def shape(self) -> LawMoments:
        pq = self.p * (1 - self.p)
        spread = self.n * pq or nan
        skewness, kurtosis = (1 - 2 * self.p) / sqrt(spread), (1 - 6 * pq) / spread
        return LawMoments(self.n * self.p, self.n * pq, skewness, kurtosis)

    @property
    def modes(self) -> tuple[float, ...]:
        return self._peak_below((self.n + 1) * self.p)

    def _tail(self, x: Floats, *, upper: bool) -> Floats:
        k = np.floor(x)
        return special("betainc" if upper else "betaincc", k + 1, self.n - k, self.p)

    def _log_density(self, x: Floats) -> Floats:
        return np.where(x == np.floor(x), log_binomial(x, self.n - x, self.p, 1 - self.p), -inf)


@frozen
class Poisson(Discrete):
    mean: float

    in_numpy = "poisson"

    @property
    def support(self) -> tuple[float, float]:
        return 0.0, inf if self.mean else 0.0

    @property
    def shape(self) -> LawMoments:
        return LawMoments(self.mean, self.mean, 1 / sqrt(self.mean or nan), 1 / (self.mean or nan))

    @property
    def modes(self) -> tuple[float, ...]:
        return self._peak_below(self.mean)

    def _tail(self, x: Floats, *, upper: bool) -> Floats:
        # The next count, but no further than where the tail has long been 0.
        following = np.floor(np.minimum(x, 3 * self.mean + 1000)) + 1
        return gamma_tail(following, self.mean, upper=not upper)

    def _log_density(self, x: Floats) -> Floats:
        return np.where(x == np.floor(x), log_poisson(x, self.mean), -inf)


@frozen(eq=False)
class Finite(Discrete):
    """Ascending distinct values, with chances that add up to 1."""

    values: Floats
    chances: Floats

    @classmethod
    def of(cls, tally: Tally) -> "Finite":
        """Each value with a chance in proportion to its count, which may be any weight."""
        kept = tally.counts > 0
        return cls(tally.values[kept], tally.counts[kept] / tally.counts.sum())

    @property
    def support(self) -> tuple[float, float]:
        return float(self.values[0]), float(self.values[-1])

    @cached_property
    def shape(self) -> LawMoments:
        unit = max(map(abs, self.support)) or 1.0
        mean = weighted_sum(self.values, self.chances)
        mean += weighted_sum(self.values - mean, self.chances)
        # What rounding leaves of a mean or a skewness of 0 would read as a real figure.
        mean *= abs(mean) > 1e-15 * weighted_sum(abs(self.values), self.chances)
        spread = sqrt(weighted_sum(((self.values - mean) / unit) ** 2, self.chances)) * unit
        if len(self.values) == 1 or not spread:
            return LawMoments(mean, 0.0, nan, nan)
        z = (self.values - mean) / spread
        third, fourth = (weighted_sum(z * z, self.chances * power) for power in (z, z * z))
        return LawMoments(mean, spread * spread, third * (abs(third) > 1e-12), fourth - 3)

    @cached_property
    def _tails(self) -> tuple[Floats, Floats]:
        return np.cumsum(self.chances), np.append(np.cumsum(self.chances[:0:-1])[::-1], 0.0)

    def _place(self, x: Floats) -> Ints:
        return np.searchsorted(self.values, x, side="right") - 1

    @property
    def modes(self) -> tuple[float, ...]:
        likeliest = self.chances >= self.chances.max() * (1 - 1e-12)
        is_level = likeliest.all() and len(likeliest) > 1
        return () if is_level else tuple(self.values[likeliest].tolist())

    def _tail(self, x: Floats, *, upper: bool) -> Floats:
        return np.minimum(self._tails[upper][self._place(x)], 1.0)

    def _log_density(self, x: Floats) -> Floats:
        place = self._place(x)
        return np.where(self.values[place] == x, np.log(self.chances[place]), -inf)

    def draw(self, rng: np.random.Generator, size: int) -> Floats:
        return self.values[np.searchsorted(self._tails[0][:-1], rng.random(size), side="right")]

    def values_in(self, low: float, high: float, most: int) -> Floats:
        inside = self.values[Span(low, high).holds(self.values)]
        return inside[:: max(1, -(-len(inside) // most))]

    def can_fall_in(self, span: Span) -> bool:
        return bool(span.holds(self.values).any())

    def chance(self, span: Span) -> float:
        return float(self.chances[span.holds(self.values)].sum())

    def nearest(self, x: float) -> float:
        """The possible value that x is but for rounding, or else x."""
        value = float(self.values[np.argmin(abs(self.values - x))])
        return value if abs(value - x) <= 1e-12 * abs(x) else x

    def total_of(self, count: int, divisor: int = 1) -> "Finite":
        """The sum of independent draws, over ``divisor``. Sums equal as written are one value.

        Raises OverflowError if a step would add more than ``MOST_PAIRS`` pairs of values.

        >>> Finite(np.array([0.1, 0.2]), np.array([0.5, 0.5])).total_of(2).values.tolist()
        [0.2, 0.3, 0.4]
        """
        total = self
        for bit in f"{count:b}"[1:]:
            total = total._plus(total)
            total = total._plus(self) if bit == "1" else total
        values = total.values / divisor
        decimals = 13 - floor(log10(abs(values).max() or 1))
        written = np.array([round(value, decimals) + 0.0 for value in values.tolist()])
        return Finite(written, total.chances)

    def _plus(self, other: "Finite") -> "Finite":
        if len(self.values) * len(other.values) > MOST_PAIRS:
            raise OverflowError
        sums = np.add.outer(self.values, other.values).ravel()
        order = np.argsort(sums, kind="stable")
        sums, chances = sums[order], np.outer(self.chances, other.chances).ravel()[order]
        starts = np.flatnonzero(np.diff(sums, prepend=-inf) > 2e-13 * abs(sums[[0, -1]]).max())
        # The middle of each run, since always taking the least would let rounding errors drift.
        middles = (starts + np.append(starts[1:], len(sums)) - 1) // 2
        return Finite(sums[middles], np.add.reduceat(chances, starts))
