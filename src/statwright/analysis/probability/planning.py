"""Finding whichever of power, sample size and effect is not given."""

from dataclasses import dataclass
from functools import cached_property
from math import ceil, exp, log
from typing import Literal

import numpy as np

from statwright.analysis.probability import checks
from statwright.analysis.probability.designs import Sizes, Study
from statwright.core import words
from statwright.core.errors import StatwrightError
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

    def curve(self) -> list[tuple[int, float]]:
        """The power at sample sizes up to at least twice the plan's."""
        least = self.design.least_n
        counts = np.union1d(np.linspace(least, max(2 * self.n, 20), 60).round(), [self.n])
        return [(int(n), self.power_at(int(n))) for n in counts]

    def power_at(self, n: int) -> float:
        return self.design.rejection(self.effect, whole_sizes(self.design, n)).power


def whole_sizes(design: Study, n: int) -> Sizes:
    return tuple(ceil(n * ratio * (1 - 1e-12)) for ratio in design.ratios)


def plan(design: Study, effect: float | None, n: int | None, target: float | None) -> StudyPlan:
    if checks.probability(design.alpha, "--alpha", ends=False) >= 0.5 or design.alpha < 1e-15:
        raise StatwrightError(
            f"--alpha is the chance of a false alarm, such as 0.05, so it must be from 1e-15 to "
            f"below 0.5, but it is {design.alpha:g}."
        )
    if n is not None:
        n = checks.whole(n, "--n", design.least_n, MOST_N)
    if effect is not None and n is not None:
        if target is not None:
            raise StatwrightError("Leave out one of the effect, --n and --power, to have it found.")
        return StudyPlan(design, "power", effect, n)
    target = checks.probability(USUAL_POWER if target is None else target, "--power", ends=False)
    if not design.alpha < target <= 0.999999:
        raise StatwrightError(
            f"--power must be above --alpha ({design.alpha:g}), which the test has with no effect "
            f"at all, and at most 0.999999, but it is {target:.15g}."
        )
    if effect is not None:
        return _size(design, effect, target)
    if n is None:
        raise StatwrightError(
            "Give an effect to find the sample size, --n to find the detectable effect, or both to "
            "find the power."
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
            f"--alternative {design.alternative} looks the other way from {design.phrase(effect)}, "
            "so no sample size gives it power. Change the alternative or the effect's direction."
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
            f"With --n {n:,}, no effect gives exactly {words.percent(target)} power. Raise --n."
        )
    return none + reach * exp(solve(shortfall, enough - 0.25, 0.25))
