"""Finding whichever of power, sample size and effect is not given."""

from dataclasses import dataclass
from functools import cached_property
from math import ceil, exp, log
from typing import Any, Literal

import numpy as np

from statwright.analysis.probability import checks
from statwright.analysis.probability.designs import Sizes, Study
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.options import Range
from statwright.core.rows import Row
from statwright.core.spelling import option, option_list
from statwright.numerics.power import Rejection
from statwright.numerics.roots import solve

MOST_N = 1_000_000_000
USUAL_POWER = 0.8
_NOTABLE_GAP = 0.03


@dataclass(frozen=True)
class StudyPlan:
    """``unrounded_n`` is the sample size before rounding up, when that was the ``unknown``."""

    design: Study
    unknown: Literal["power", "n", "effect"]
    effect: float
    n: int
    target: float | None = None
    unrounded_n: float | None = None

    @property
    def sizes(self) -> Sizes:
        return whole_sizes(self.design, self.n)

    @property
    def rejection(self) -> Rejection:
        return self.design.rejection(self.effect, self.sizes)

    @cached_property
    def exact_power(self) -> float | None:
        return self.design.exact_power(self.effect, self.sizes)

    @property
    def is_rough(self) -> bool:
        """Whether the exact power is known, and far from the approximate one."""
        exact = self.exact_power
        return exact is not None and abs(exact - self.rejection.power) > _NOTABLE_GAP

    def exact_n(self) -> int | None:
        """A larger size whose exact power meets the target, if a rough plan falls short of it."""
        if self.target is None or not self.is_rough or (self.exact_power or 0) >= self.target:
            return None
        for n in np.unique(np.geomspace(self.n + 1, 10 * self.n + 10, 120).astype(int)).tolist():
            reached = self.design.exact_power(self.effect, whole_sizes(self.design, n))
            if (reached or 0) >= self.target:
                return int(n)
        return None

    def values(self) -> dict[str, Any]:
        design, sizes, power = self.design, self.sizes, self.rejection.power
        return {
            "power": power,
            "alpha": design.alpha,
            "beta": 1 - power,
            **design.effect_values(self.effect),
            "n": self.n,
            "n_per_group": self.n if design.is_balanced else None,
            "n_second_group": sizes[1] if len(sizes) == 2 else None,
            "n_total": sum(sizes),
            "n_unrounded": self.unrounded_n,
            "target_power": self.target,
            "exact_power": self.exact_power,
            "exact_alpha": design.exact_power(design.effects[1], sizes),
            "exact_n": self.exact_n(),
            "solved_for": self.unknown,
            "alternative": design.alternative,
        }

    def curve(self) -> list[Row]:
        """The power at sample sizes up to at least twice the plan's."""
        least = self.design.least_n
        counts = np.union1d(np.linspace(least, max(2 * self.n, 20), 60).round(), [self.n])
        return [{"n": n, "power": self.power_at(n)} for n in map(int, counts)]

    def power_at(self, n: int) -> float:
        return self.design.rejection(self.effect, whole_sizes(self.design, n)).power


def whole_sizes(design: Study, n: int) -> Sizes:
    return tuple(ceil(n * ratio * (1 - 1e-12)) for ratio in design.ratios)


def plan(design: Study, effect: float | None, n: int | None, target: float | None) -> StudyPlan:
    if n is not None:
        checks.within(Range(design.least_n, MOST_N), n, option("n"))
    if effect is not None and n is not None:
        if target is not None:
            others = option_list("n", "power")
            raise StatwrightError(f"Leave out one of the effect, {others}, to have it found.")
        return StudyPlan(design, "power", effect, n)
    target = target or USUAL_POWER
    if not design.alpha < target <= 0.999999:
        raise StatwrightError(
            f"{option('power')} must be above {option('alpha')} ({design.alpha:g}), which the test "
            f"has with no effect at all, and at most 0.999999, but it is {target:.15g}."
        )
    if effect is not None:
        return _size(design, effect, target)
    if n is None:
        raise StatwrightError(
            f"Give an effect to find the sample size, {option('n')} to find the detectable effect, "
            "or both to find the power."
        )
    return StudyPlan(design, "effect", _detectable(design, n, target), n, target)


def faces_away(design: Study, effect: float) -> bool:
    """Whether a one-sided test looks in the other direction from the effect."""
    gap = effect - design.effects[1]
    return design.alternative == ("less" if gap > 0 else "greater") and gap != 0


def _size(design: Study, effect: float, target: float) -> StudyPlan:
    def shortfall(log_n: float) -> float:
        sizes = tuple(max(exp(log_n), design.least_n) * ratio for ratio in design.ratios)
        return design.rejection(effect, tuple(max(size, 1) for size in sizes)).power - target

    if faces_away(design, effect):
        raise StatwrightError(
            f"{option('alternative', design.alternative)} looks the other way from "
            f"{design.phrase(effect)}, so no sample size gives it power. Change the alternative or "
            "the effect's direction."
        )
    if shortfall(log(MOST_N)) < 0:
        raise StatwrightError(
            f"No sample size up to {MOST_N:,} gives {words.percent(target)} power to detect "
            f"{design.phrase(effect)}. Choose the smallest effect that would matter."
        )
    start = log(design.least_n)
    exact = None if shortfall(start) >= 0 else exp(solve(shortfall, start, 1.0))
    n = design.least_n if exact is None else ceil(exact * (1 - 1e-12))
    return StudyPlan(design, "n", effect, n, target, exact)


def _detectable(design: Study, n: int, target: float) -> float:
    lowest, none, highest = design.effects
    reach = (lowest if design.alternative == "less" else highest) - none

    def shortfall(log_share: float) -> float:
        effect = none + reach * exp(min(log_share, 0))
        return design.rejection(effect, whole_sizes(design, n)).power - target

    # Walk outwards to the first effect that is enough: near its limit, power may fall again.
    enough = next((x for x in np.arange(-160, 1) / 4 if shortfall(x) >= 0), None)
    if enough is None or enough == -40:
        raise StatwrightError(
            f"With {option('n', n)}, no effect gives exactly {words.percent(target)} power. "
            f"Raise {option('n')}."
        )
    return none + reach * exp(solve(shortfall, enough - 0.25, 0.25))
