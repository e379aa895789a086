"""What an analysis found for one quantity, as the methods that question it need it."""

from dataclasses import dataclass
from math import inf, nan

from statwright.core.findings import Evidence
from statwright.numerics.distributions import Estimate

Interval = tuple[float, float]


@dataclass(frozen=True)
class Verdict(Evidence):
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
