"""What an analysis found for one quantity, as the methods that question it need it."""

from math import inf, nan
from typing import Literal

from statwright.core.findings import Evidence
from statwright.core.frozen import frozen
from statwright.numerics.distributions import Estimate

Interval = tuple[float, float]


@frozen
class Verdict:
    """An estimate with its test and its confidence interval. What is undefined is NaN."""

    estimate: float = nan
    std_error: float = nan
    p_value: float = nan
    interval: Interval = (-inf, inf)

    @classmethod
    def of(cls, found: Estimate, level: float | None = None) -> "Verdict":
        """Two-sided. It has an interval if it is given a ``level``."""
        interval = (-inf, inf) if level is None else found.interval(level)
        return cls(found.value, found.std_error, found.p_value(), interval)


@frozen
class Rerun(Evidence):
    """An analysis's ``own`` verdict, and the ``other`` that it gives when done another way.

    That may be without some ``rows``, which count data rows from 1.
    """

    own: Verdict
    other: Verdict
    alpha: float
    rows: tuple[int, ...] = ()

    @property
    def disagrees(self) -> bool:
        """Whether the two point clearly opposite ways, or one is clear and the other far off."""
        alpha, (low, high) = self.alpha, sorted((self.own.p_value, self.other.p_value))
        if high < alpha:
            return self.own.estimate * self.other.estimate < 0
        return (low < alpha and high >= 3 * alpha) or (low < alpha / 10 and high >= alpha * 2)

    @property
    def change(self) -> Literal["lost", "gained", "sign", "size"]:
        """Whether the evidence is lost or gained, or else what of the estimate changes."""
        if self.own.p_value < self.alpha <= self.other.p_value:
            return "lost"
        if self.other.p_value < self.alpha <= self.own.p_value:
            return "gained"
        return "sign" if self.own.estimate * self.other.estimate < 0 else "size"
