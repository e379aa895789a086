"""Finding whichever of power, sample size and effect is not given."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil, exp, log
from typing import Any, Literal

import numpy as np

from statwright.analysis.probability import checks
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.options import Range
from statwright.core.rows import Row
from statwright.core.spelling import option, option_list
from statwright.numerics.distributions import Alternative
from statwright.numerics.power import Rejection
from statwright.numerics.roots import solve

Sizes = tuple[float, ...]
MOST_N = 1_000_000_000
USUAL_POWER, USUAL_ALPHA = 0.8, 0.05
_NOTABLE_GAP = 0.03


@dataclass(frozen=True, kw_only=True)
class Study:
    """A test to plan for. The ``effect`` is None if it is to be found.

    ``rejection`` takes an effect, the groups' sizes and alpha. Where that is approximate,
    ``exact_power`` takes the same. ``phrase`` follows "to detect". ``r_call`` is for equal groups,
    and gets None for the unknown. ``ratios`` are the groups' sizes as multiples of n, and
    ``effects`` the lowest effect that is searched, no effect, and the highest. A test of counts has
    at least this many ``cells``.
    """

    method: str
    test: str
    statistic: str
    basis: str
    effect: float | None
    rejection: Callable[[float, Sizes, float], Rejection]
    phrase: Callable[[float], str]
    r_call: Callable[..., str]
    alternative: Alternative | None = None
    ratios: Sizes = (1.0,)
    least_n: int = 2
    unit: str = "observation"
    effects: tuple[float, float, float] = (-1000.0, 0.0, 1000.0)
    values: Callable[[float], Mapping[str, float]] = lambda effect: {"effect": effect}
    exact_power: Callable[[float, Sizes, float], float | None] = lambda *_: None
    cells: int = 0
    notes: Sequence[str] = ()

    @property
    def is_balanced(self) -> bool:
        return len(set(self.ratios)) == 1

    @property
    def size_name(self) -> str:
        if len(self.ratios) == 1:
            return "n" if self.unit == "observation" else f"{self.unit}s"
        return "n per group" if self.is_balanced else "n in the first group"

    def sizes(self, n: int) -> Sizes:
        return tuple(ceil(n * ratio * (1 - 1e-12)) for ratio in self.ratios)

    def faces_away(self, effect: float) -> bool:
        """Whether a one-sided test looks in the other direction from the effect."""
        gap = effect - self.effects[1]
        return self.alternative == ("less" if gap > 0 else "greater") and gap != 0


@dataclass(frozen=True)
class StudyPlan:
    """``unrounded_n`` is the sample size before rounding up, when that was the ``unknown``."""

    design: Study
    unknown: Literal["power", "n", "effect"]
    alpha: float
    effect: float
    n: int
    target: float | None = None
    unrounded_n: float | None = None

    def at(self, n: int) -> Rejection:
        return self.design.rejection(self.effect, self.design.sizes(n), self.alpha)

    def _exact_at(self, n: int) -> float | None:
        return self.design.exact_power(self.effect, self.design.sizes(n), self.alpha)

    @cached_property
    def exact_power(self) -> float | None:
        return self._exact_at(self.n)

    @property
    def is_rough(self) -> bool:
        """Whether the exact power is known, and far from the approximate one."""
        exact = self.exact_power
        return exact is not None and abs(exact - self.at(self.n).power) > _NOTABLE_GAP

    def exact_n(self) -> int | None:
        """A larger size whose exact power meets the target, if a rough plan falls short of it."""
        if self.target is None or not self.is_rough or (self.exact_power or 0) >= self.target:
            return None
        larger = np.unique(np.geomspace(self.n + 1, 10 * self.n + 10, 120).astype(int)).tolist()
        return next((n for n in larger if (self._exact_at(n) or 0) >= self.target), None)

    def values(self) -> dict[str, Any]:
        design, sizes, power = self.design, self.design.sizes(self.n), self.at(self.n).power
        return {
            "power": power,
            "alpha": self.alpha,
            "beta": 1 - power,
            **design.values(self.effect),
            "n": self.n,
            "n_per_group": self.n if design.is_balanced else None,
            "n_second_group": sizes[1] if len(sizes) == 2 else None,
            "n_groups": len(sizes),
            "n_total": sum(sizes),
            "n_unrounded": self.unrounded_n,
            "target_power": self.target,
            "exact_power": self.exact_power,
            "exact_alpha": design.exact_power(design.effects[1], sizes, self.alpha),
            "exact_n": self.exact_n(),
            "solved_for": self.unknown,
            "alternative": design.alternative,
        }

    def curve(self) -> list[Row]:
        """The power at sample sizes up to at least twice the plan's."""
        least = self.design.least_n
        counts = np.union1d(np.linspace(least, max(2 * self.n, 20), 60).round(), [self.n])
        return [{"n": n, "power": self.at(n).power} for n in map(int, counts)]


def plan(design: Study, goals: Mapping[str, Any]) -> StudyPlan:
    """``goals`` holds whichever of n, power and alpha were given."""
    n, target, alpha = goals.get("n"), goals.get("power"), goals.get("alpha") or USUAL_ALPHA
    effect = design.effect
    if n is not None:
        checks.within(Range(design.least_n, MOST_N), n, option("n"))
    if effect is not None and n is not None:
        if target is not None:
            others = option_list("n", "power")
            raise StatwrightError(f"Leave out one of the effect, {others}, to have it found.")
        return StudyPlan(design, "power", alpha, effect, n)
    target = target or USUAL_POWER
    if not alpha < target <= 0.999999:
        raise StatwrightError(
            f"{option('power')} must be above {option('alpha')} ({alpha:g}), which the test "
            f"has with no effect at all, and at most 0.999999, but it is {target:.15g}."
        )
    if effect is not None:
        return _size(design, effect, alpha, target)
    if n is None:
        raise StatwrightError(
            f"Give an effect to find the sample size, {option('n')} to find the detectable effect, "
            "or both to find the power."
        )
    return StudyPlan(design, "effect", alpha, _detectable(design, n, alpha, target), n, target)


def _size(design: Study, effect: float, alpha: float, target: float) -> StudyPlan:
    def shortfall(log_n: float) -> float:
        sizes = tuple(max(max(exp(log_n), design.least_n) * ratio, 1) for ratio in design.ratios)
        return design.rejection(effect, sizes, alpha).power - target

    if design.faces_away(effect):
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
    return StudyPlan(design, "n", alpha, effect, n, target, exact)


def _detectable(design: Study, n: int, alpha: float, target: float) -> float:
    lowest, none, highest = design.effects
    reach = (lowest if design.alternative == "less" else highest) - none

    def shortfall(log_share: float) -> float:
        effect = none + reach * exp(min(log_share, 0))
        return design.rejection(effect, design.sizes(n), alpha).power - target

    # Walk outwards to the first effect that is enough: near its limit, power may fall again.
    enough = next((x for x in np.arange(-160, 1) / 4 if shortfall(x) >= 0), None)
    if enough is None or enough == -40:
        raise StatwrightError(
            f"With {option('n', n)}, no effect gives exactly {words.percent(target)} power. "
            f"Raise {option('n')}."
        )
    return none + reach * exp(solve(shortfall, enough - 0.25, 0.25))
