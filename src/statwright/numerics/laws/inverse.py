"""Drawing from any cumulative distribution function, by inverse transform."""

from collections.abc import Callable
from functools import cached_property
from math import inf, nan

import numpy as np
from numpy.typing import ArrayLike

from statwright.core.frozen import frozen
from statwright.numerics.arrays import Floats, weighted_sum
from statwright.numerics.bisection import first_where
from statwright.numerics.laws.discrete import Finite
from statwright.numerics.laws.law import LawMoments, unit_grid

Cdf = Callable[[Floats], Floats]
_NEGLIGIBLE = 1e-15


@frozen
class Inverted:
    """A CDF between finite ends. It may have jumps and flat stretches."""

    function: Cdf
    low: float
    high: float

    @classmethod
    def within(cls, cdf: Cdf, low: float = -inf, high: float = inf) -> "Inverted":
        """Replace an infinite end by a point beyond which the CDF leaves next to nothing.

        The search doubles outwards, so the CDF is never asked about needlessly huge values.
        """
        start = min(max(0.0, low), high)

        def end(direction: int, limit: float) -> float:
            for power in range(1000):
                x = start + direction * 2.0**power
                if not direction * (limit - cdf(np.array([x]))[0]) > _NEGLIGIBLE:
                    break
            return x

        return cls(cdf, low if low > -inf else end(-1, 0), high if high < inf else end(1, 1))

    def cdf(self, x: ArrayLike) -> Floats:
        at = np.asarray(x, np.float64)
        return np.where(at < self.low, 0.0, self.function(at.clip(self.low, self.high)))

    def probe(self) -> tuple[Floats, Floats]:
        """The CDF at ascending points, near and far at every scale, to check that it is one."""
        steps = np.geomspace(1e-9, max(self.high - self.low, 1.0), 2000)
        even = np.linspace(self.low, self.high, 2001)
        points = np.concatenate([even, steps, -steps, self.low + steps, self.high - steps])
        x = np.unique(points.clip(self.low, self.high))
        return x, self.cdf(x)

    def quantile(self, p: Floats) -> Floats:
        return first_where(lambda x: self.function(x) >= p, np.full_like(p, self.low), self.high)

    def draw(self, rng: np.random.Generator, size: int) -> Floats:
        return self.quantile(1 - rng.random(size))

    @cached_property
    def shape(self) -> LawMoments:
        """By integrating the quantile function. A moment is NaN if far tails still add to it."""
        p, weights = unit_grid(10_001)
        x = self.quantile(p)
        # Chances taken from the CDF itself are exact at its jumps.
        values, first = np.unique(x, return_index=True)
        jumps = self.cdf(values) - self.cdf(np.nextafter(values, -inf))
        only_jumps = abs(jumps.sum() - 1) < 1e-9
        chances = jumps if only_jumps else np.add.reduceat(weights, first)
        sizes = abs(x - x[len(x) // 2])
        sizes /= sizes.max() or 1.0
        far = np.minimum(p, 1 - p) < 1e-12
        exists = (
            weighted_sum(sizes[far] ** k, weights[far]) <= 1e-3 * weighted_sum(sizes**k, weights)
            for k in range(1, 5)
        )
        with np.errstate(all="ignore"):
            moments = Finite(values, chances).shape
        moments = moments._replace(mean=moments.mean * (abs(moments.mean) > 1e-12 * moments.sd))
        return LawMoments(*(m if there else nan for m, there in zip(moments, exists, strict=True)))
