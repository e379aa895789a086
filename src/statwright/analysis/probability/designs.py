"""Planned studies: for each, its test, its effect and its call in R."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from math import asin, inf, sqrt
from typing import ClassVar, Literal

from statwright.analysis.probability.wording import r
from statwright.core import words
from statwright.numerics import power
from statwright.numerics.distributions import Alternative

MeansDesign = Literal["two-sample", "one-sample", "paired"]
Sizes = tuple[float, ...]
_MOST_ENUMERATED = 100_000


@dataclass(frozen=True, kw_only=True)
class Study(ABC):
    """``ratios`` holds each group's size as a multiple of n. An ``alternative`` is None if the
    test has no direction."""

    alpha: float
    alternative: Alternative | None = None
    ratios: Sizes = (1.0,)

    method: ClassVar[str]
    statistic: ClassVar[str]
    least_n: ClassVar[int] = 2
    basis: ClassVar[str]

    @property
    def effects(self) -> tuple[float, float, float]:
        """The lowest effect that is searched, no effect, and the highest."""
        return -1000.0, 0.0, 1000.0

    @property
    def unit(self) -> str:
        return "observation"

    @property
    def is_balanced(self) -> bool:
        return len(set(self.ratios)) == 1

    @property
    def size_name(self) -> str:
        if len(self.ratios) == 1:
            return "pairs" if self.unit == "pair" else "n"
        return "n per group" if self.is_balanced else "n in the first group"

    @property
    def _side(self) -> Alternative:
        return self.alternative or "two-sided"

    @property
    def _r_side(self) -> str:
        return self._side.replace("-", ".")

    @property
    @abstractmethod
    def test(self) -> str: ...

    @abstractmethod
    def rejection(self, effect: float, sizes: Sizes) -> power.Rejection: ...

    @abstractmethod
    def phrase(self, effect: float) -> str:
        """What follows "to detect"."""

    @abstractmethod
    def r_call(self, effect: float | None, n: float | None, target: float | None) -> str:
        """For equal groups. What is None is the unknown."""

    def effect_values(self, effect: float) -> dict[str, float]:
        return {"effect": effect}

    def exact_power(self, effect: float, sizes: Sizes) -> float | None:
        """For a test whose ``rejection`` is approximate, where the exact figure can be had."""
        return None


@dataclass(frozen=True, kw_only=True)
class MeansStudy(Study):
    """The effect is Cohen's d. With an ``sd``, it is also given in the data's units."""

    layout: MeansDesign
    sd: float | None

    method, statistic = "power_t", "t"
    basis = "the noncentral t distribution, for normal data with one SD"

    @property
    def unit(self) -> str:
        return "pair" if self.layout == "paired" else "observation"

    @property
    def test(self) -> str:
        return f"{self.layout} {self.statistic}-test"

    @staticmethod
    def _shift(effect: float, sizes: Sizes) -> float:
        return effect / sqrt(sum(1 / size for size in sizes))

    def rejection(self, effect: float, sizes: Sizes) -> power.Rejection:
        df = sum(sizes) - len(sizes)
        return power.t_test(self._shift(effect, sizes), df, self.alpha, self._side)

    def phrase(self, effect: float) -> str:
        if self.sd is None:
            return f"an effect of d = {words.number(effect)}"
        difference, sd = words.number(effect * self.sd), words.number(self.sd)
        return f"a difference of {difference} (SD {sd}, so d = {words.number(effect, 3)})"

    def effect_values(self, effect: float) -> dict[str, float]:
        raw = {} if self.sd is None else {"difference": effect * self.sd, "sd": self.sd}
        return {"effect": effect, **raw}

    def r_call(self, effect: float | None, n: float | None, target: float | None) -> str:
        layout = self.layout.replace("-", ".")
        options = {"sig_level": self.alpha, "type": layout, "alternative": self._r_side}
        return r("pwr::pwr.t.test", n=n, d=effect, power=target, **options)


@dataclass(frozen=True, kw_only=True)
class KnownSigmaStudy(MeansStudy):
    method, statistic, least_n = "power_z", "z", 1
    basis = "the normal distribution, with the SD taken as known"

    def rejection(self, effect: float, sizes: Sizes) -> power.Rejection:
        return power.z_test(self._shift(effect, sizes), self.alpha, self._side)

    def r_call(self, effect: float | None, n: float | None, target: float | None) -> str:
        options = {"n": n, "power": target, "sig_level": self.alpha, "alternative": self._r_side}
        if self.layout == "two-sample":
            return r("pwr::pwr.2p.test", h=effect, **options)
        return r("pwr::pwr.norm.test", d=effect, **options)


@dataclass(frozen=True, kw_only=True)
class ProportionStudy(Study):
    """The effect is the first proportion itself. With one group, ``baseline`` is the null value."""

    baseline: float

    method, statistic, least_n = "power_proportion", "z", 1
    basis = "the normal approximation to the score test, with no continuity correction"

    @property
    def effects(self) -> tuple[float, float, float]:
        return 1e-15, self.baseline, 1 - 1e-15

    @property
    def test(self) -> str:
        return f"test of {'two proportions' if len(self.ratios) == 2 else 'one proportion'}"

    def _arguments(self, effect: float, sizes: Sizes) -> tuple[float, float, float, float, float]:
        return effect, self.baseline, sizes[0], (*sizes, inf)[1], self.alpha

    def rejection(self, effect: float, sizes: Sizes) -> power.Rejection:
        return power.score_test(*self._arguments(effect, sizes), self._side)

    def exact_power(self, effect: float, sizes: Sizes) -> float | None:
        spread = max(sizes) * max(p * (1 - p) for p in (effect, self.baseline))
        if spread > _MOST_ENUMERATED / 4:
            return None
        return power.exact_score_power(*self._arguments(effect, sizes), self._side)

    def phrase(self, effect: float) -> str:
        first, second = (
            words.number(p, spread=effect - self.baseline) for p in (effect, self.baseline)
        )
        other = second if len(self.ratios) == 2 else f"a null value of {second}"
        return f"a proportion of {first} against {other}"

    def effect_values(self, effect: float) -> dict[str, float]:
        h = 2 * (asin(sqrt(effect)) - asin(sqrt(self.baseline)))
        other = "p2" if len(self.ratios) == 2 else "p0"
        return {
            "p1": effect,
            other: self.baseline,
            "difference": effect - self.baseline,
            "effect": h,
        }

    def r_call(self, effect: float | None, n: float | None, target: float | None) -> str:
        # R's one-sided test always faces the effect, and it solves only for the higher proportion.
        against = effect is not None and (effect > self.baseline) == (self._side == "less")
        if len(self.ratios) == 1 or (self._side != "two-sided" and against):
            return ""
        pair = {"p2": self.baseline} if self._side == "less" else {"p1": self.baseline}
        pair = pair if effect is None else {"p1": effect, "p2": self.baseline}
        side = "two.sided" if self._side == "two-sided" else "one.sided"
        options = {"sig_level": self.alpha, "alternative": side, "strict": True}
        return r("power.prop.test", n=n, **pair, power=target, **options)


@dataclass(frozen=True, kw_only=True)
class AnovaStudy(Study):
    """The effect is Cohen's f: the SD of the groups' means over the SD within them."""

    method, statistic = "power_anova", "F"
    basis = "the noncentral F distribution, for normal data with one SD"

    @property
    def test(self) -> str:
        return f"one-way ANOVA of {len(self.ratios)} groups"

    def rejection(self, effect: float, sizes: Sizes) -> power.Rejection:
        total, k = sum(sizes), len(sizes)
        return power.f_test(total * effect**2, k - 1, total - k, self.alpha)

    def phrase(self, effect: float) -> str:
        explained = effect**2 / (1 + effect**2)
        return f"an effect of f = {words.number(effect)} (η² = {words.number(explained, 3)})"

    def r_call(self, effect: float | None, n: float | None, target: float | None) -> str:
        groups = len(self.ratios)
        return r("pwr::pwr.anova.test", k=groups, n=n, f=effect, power=target, sig_level=self.alpha)


@dataclass(frozen=True, kw_only=True)
class CountStudy(Study):
    """The effect is Cohen's w."""

    df: int

    method, statistic = "power_chi2", "χ²"
    basis = "the noncentral chi-square distribution, which needs expected counts of about 5 or more"

    @property
    def test(self) -> str:
        return f"chi-square test with {words.counted(self.df, 'degree')} of freedom"

    def rejection(self, effect: float, sizes: Sizes) -> power.Rejection:
        return power.chi_square_test(sizes[0] * effect**2, self.df, self.alpha)

    def phrase(self, effect: float) -> str:
        return f"an effect of w = {words.number(effect)}"

    def r_call(self, effect: float | None, n: float | None, target: float | None) -> str:
        return r(
            "pwr::pwr.chisq.test", w=effect, N=n, df=self.df, power=target, sig_level=self.alpha
        )


@dataclass(frozen=True, kw_only=True)
class CorrelationStudy(Study):
    method, statistic, least_n = "power_correlation", "z", 4
    basis = "Fisher's z approximation, for jointly normal data"

    @property
    def effects(self) -> tuple[float, float, float]:
        return -1 + 1e-15, 0.0, 1 - 1e-15

    @property
    def test(self) -> str:
        return "test of Pearson's correlation"

    def rejection(self, effect: float, sizes: Sizes) -> power.Rejection:
        return power.correlation_test(effect, sizes[0], self.alpha, self._side)

    def phrase(self, effect: float) -> str:
        return f"a correlation of {words.number(effect, spread=1 - abs(effect))}"

    def r_call(self, effect: float | None, n: float | None, target: float | None) -> str:
        options = {"sig_level": self.alpha, "alternative": self._r_side}
        return r("pwr::pwr.r.test", n=n, r=effect, power=target, **options)
