"""Analysis of variance, from each group's moments."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from math import inf, nan, sqrt
from typing import Literal

import numpy as np

from statwright.analysis.inference.designs.samples import Samples
from statwright.analysis.inference.facts import means
from statwright.analysis.inference.facts.means import TEstimate, is_constant, require_spread
from statwright.analysis.inference.figures import Asked, Bounded, Row, Statistic
from statwright.analysis.inference.records import HypothesisTest, Pair
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.spelling import option
from statwright.numerics.arrays import Floats, power_of_two_above
from statwright.numerics.contrasts import Contrasts, Protection
from statwright.numerics.distributions import FisherF
from statwright.numerics.moments import Moments
from statwright.numerics.noncentral import f_interval

Posthoc = Literal["games-howell", "tukey", "holm", "bonferroni", "none"]
MOST_PAIRED, _DRAWS = 200, 10_000


@frozen
class Squares:
    """Sums of squares between and within groups, in multiples of ``unit`` squared."""

    between: float
    within: float
    df1: float
    df2: float
    unit: float = 1.0

    @property
    def f(self) -> float:
        return (self.between / self.df1) / (self.within / self.df2) if self.within else inf

    @property
    def sums(self) -> tuple[float, float]:
        """Between and within, in the data's units."""
        return self.between * self.unit * self.unit, self.within * self.unit * self.unit

    def test(self, epsilon: float = 1.0) -> Statistic:
        return Statistic.upper("F", self.f, FisherF(self.df1 * epsilon, self.df2 * epsilon))

    @property
    def share(self) -> float:
        """η², the share of these squares that lies between the groups."""
        return self.between / (self.between + self.within)

    @property
    def omega_squared(self) -> float:
        error = self.within / self.df2
        return max(0.0, (self.between - self.df1 * error) / (self.between + self.within + error))

    def eta_squared(self, asked: Asked, noise: "Noise | None" = None) -> Bounded:
        """With the interval from the noncentral F. In R: ``effectsize::eta_squared``."""
        if not self.within:
            return Bounded(1.0)
        error = self.within / self.df2
        noise = noise or Noise(error * self.df1, self.df1, self.df2)
        shifts = f_interval(self.between / noise.expected, noise.df1, noise.df2, asked.alpha)
        squares = (shift * noise.expected / noise.df1 for shift in shifts)
        low, high = (part / (part + self.within) for part in squares)
        return Bounded(self.share, low, max(high, self.share))


@frozen
class Noise:
    """What chance alone puts between the groups, and the F distribution that it then follows."""

    expected: float
    df1: float
    df2: float


@frozen(eq=False)
class OneWay:
    """Sizes, means and variances. Means count from the first, and all is in multiples of a unit."""

    n: Floats
    means: Floats
    variances: Floats
    unit: float

    @classmethod
    def of(cls, groups: Sequence[Moments]) -> "OneWay":
        means = np.array([group.mean_minus(groups[0]) for group in groups])
        sds = np.array([0.0 if is_constant(group) else group.sd for group in groups])
        unit = power_of_two_above(max(sds.max(), 1e-40 * abs(means).max()))
        sizes = np.array([group.n for group in groups], dtype=np.float64)
        return cls(sizes, means / unit, (sds / unit) ** 2, unit)

    @property
    def squares(self) -> Squares:
        """The classic partition. In R: ``anova(lm(y ~ g))``."""
        n, k = self.n, len(self.n)
        between = np.sum(n * (self.means - np.average(self.means, weights=n)) ** 2)
        within = np.sum((n - 1) * self.variances)
        return Squares(float(between), float(within), k - 1, int(n.sum()) - k, self.unit)

    def welch_terms(self) -> tuple[float, float]:
        """The precision-weighted mean square between groups, and the Λ that corrects it."""
        weights = self.n / self.variances
        centre = np.average(self.means, weights=weights)
        between = np.sum(weights * (self.means - centre) ** 2) / (len(self.n) - 1)
        return float(between), float(np.sum((1 - weights / weights.sum()) ** 2 / (self.n - 1)))

    def welch(self) -> Statistic:
        """In R: ``oneway.test(y ~ g)``."""
        k, (between, lam) = len(self.n), self.welch_terms()
        f = between / (1 + 2 * (k - 2) * lam / (k * k - 1))
        return Statistic.upper("F", f, FisherF(k - 1, (k * k - 1) / (3 * lam)))

    @property
    def welch_is_liberal(self) -> bool:
        """With many small groups, Welch's F rejects a true null hypothesis far too often."""
        k = len(self.n)
        return bool(k > 4 and np.sum((self.n - 1) ** -2) > 0.03 * sqrt(k))

    def simulated_welch(self, seed: int) -> Statistic:
        """The parametric bootstrap of Krishnamoorthy, Lu and Mathew, which holds there."""
        rng, order = np.random.default_rng(seed), np.lexsort([self.variances, self.n])
        df, errors = self.n[order] - 1, (self.variances / self.n)[order]
        means = rng.normal(size=(_DRAWS, len(df))) * np.sqrt(errors)
        weights = df / (errors * rng.chisquare(df, means.shape))
        means -= np.average(means, axis=1, weights=weights, keepdims=True)
        seen, drawn = self.welch_terms()[0], np.sum(weights * means**2, axis=1) / (len(df) - 1)
        return Statistic(
            "", seen, (np.count_nonzero(drawn >= seen) + 1) / (_DRAWS + 1), draws=_DRAWS
        )

    @property
    def unequal_noise(self) -> Noise:
        """Brown and Forsythe's, with Mehrotra's first df, for variances that may differ."""
        shares, variances = self.n / self.n.sum(), self.variances
        parts = (1 - shares) * variances
        square = np.sum((1 - 2 * shares) * variances**2) + np.sum(shares * variances) ** 2
        total = float(parts.sum())
        return Noise(total, total**2 / square, total**2 / np.sum(parts**2 / (self.n - 1)))


def within_subjects(gaps: Sequence[Moments], k: int) -> tuple[Squares, float]:
    """From the differences between each pair of k conditions: the partition within subjects, and
    Greenhouse and Geisser's ε."""
    n, unit = gaps[0].n, power_of_two_above(max(gap.sd for gap in gaps))
    variances = np.zeros((k, k))
    variances[np.triu_indices(k, 1)] = [(gap.sd / unit) ** 2 for gap in gaps]
    between = n * float(np.sum(np.array([gap.mean / unit for gap in gaps]) ** 2)) / k
    within = (n - 1) * float(variances.sum()) / k
    centring = np.eye(k) - 1 / k
    covariance = centring @ (variances + variances.T) @ centring / -2
    epsilon = float(np.trace(covariance) ** 2 / ((k - 1) * np.sum(covariance**2)))
    return Squares(between, within, k - 1, (k - 1) * (n - 1), unit), min(epsilon, 1.0)


def _differences(samples: Samples[Moments], *, pooled: bool) -> list[TEstimate]:
    """Of each pair of groups. A difference within subjects that never varies has no error."""
    if samples.paired:
        return [
            TEstimate(gap.mean, nan, gap.n - 1, nan) if is_constant(gap) else means.one_sample(gap)
            for gap in samples.gaps
        ]
    if not pooled:
        return [means.welch(a, b) for a, b in combinations(samples.parts, 2)]
    sd, df = means.pooled_sd(samples.parts), sum(part.n - 1 for part in samples.parts)
    return [
        TEstimate(a.mean_minus(b), sd * sqrt(1 / a.n + 1 / b.n), df, sd)
        for a, b in combinations(samples.parts, 2)
    ]


def _pairs(samples: Samples[Moments], asked: Asked, posthoc: Posthoc, pooled: bool) -> list[Pair]:
    """P-values and intervals that hold for all pairs together. Holm has Bonferroni's intervals."""
    gaps = _differences(samples, pooled=pooled)
    value, error, df, sd = np.array([(g.value, g.std_error, g.df, g.sd) for g in gaps]).T
    protection: Protection = posthoc if posthoc == "holm" or posthoc == "bonferroni" else "tukey"
    rows = Contrasts(value, error, df).rows(asked.alpha, protection)
    each = zip(combinations(samples.labels, 2), rows, (value / sd).tolist(), strict=True)
    return [Pair.of(first, second, row, cohens_d=d) for (first, second), row, d in each]


@frozen(kw_only=True)
class Anova(HypothesisTest[Samples[Moments]]):
    """Welch's test has its ``welch_terms``, and repeated measures the ``epsilon`` of sphericity."""

    TABLES, KEPT_EMPTY = ("groups", "pairs", "anova"), ("pairs",)
    squares: Squares
    equal_var: bool = False
    posthoc: Posthoc | Literal["dunnett-c"] = "none"
    welch_terms: tuple[float, float] | None = None
    epsilon: float | None = None

    @property
    def values(self) -> Row:
        if self.epsilon is None:
            return {"omega_squared": self.squares.omega_squared} | super().values
        plain, corrected = self.squares.test().p_value, self.squares.test(self.epsilon).p_value
        return {"epsilon": self.epsilon, "p_uncorrected": plain, "p_corrected": corrected}

    @property
    def anova(self) -> list[Row]:
        """The textbook table, which does not hold for Welch's test."""
        source = self.design.by or ("conditions" if self.design.paired else "groups")
        dfs = self.squares.df1, self.squares.df2
        rows = [
            {"source": name, "df": df, "sum_of_squares": total, "mean_square": total / df}
            for name, df, total in zip((source, "residual"), dfs, self.squares.sums, strict=True)
        ]
        return [] if self.welch_terms else rows


def anova(
    samples: Samples[Moments],
    asked: Asked,
    seed: int,
    equal_var: bool,
    posthoc: Posthoc | None = None,
) -> Anova:
    samples.require_groups("ANOVA")
    posthoc = posthoc or ("holm" if samples.paired else "tukey" if equal_var else "games-howell")
    _require_spread(samples, equal_var, posthoc)
    if samples.paired:
        found = _repeated(samples, asked, spherical=equal_var)
    else:
        found = _classic(samples, asked) if equal_var else _welch(samples, asked, seed)
    found = replace(found, groups=means.group_means(samples, asked), equal_var=equal_var)
    if posthoc == "none":
        return found
    pooled = posthoc == "tukey" or (equal_var and posthoc != "games-howell")
    pairs = _pairs(samples, asked, posthoc, pooled) if len(samples.labels) <= MOST_PAIRED else []
    return replace(found, posthoc=posthoc, pairs=pairs, most_paired=MOST_PAIRED)


def _classic(samples: Samples[Moments], asked: Asked) -> Anova:
    squares = OneWay.of(samples.parts).squares
    effects = {"eta_squared": squares.eta_squared(asked)}
    return Anova("anova", samples, asked, squares.test(), effects=effects, squares=squares)


def _welch(samples: Samples[Moments], asked: Asked, seed: int) -> Anova:
    groups = OneWay.of(samples.parts)
    squares, terms = groups.squares, groups.welch_terms()
    effects = {"eta_squared": squares.eta_squared(asked, groups.unequal_noise)}
    found = Anova("welch_anova", samples, asked, groups.welch(), effects=effects, squares=squares)
    sounder = groups.simulated_welch(seed) if groups.welch_is_liberal else None
    return replace(found, welch_terms=terms, sounder=sounder, sounder_by="simulated")


def _repeated(samples: Samples[Moments], asked: Asked, *, spherical: bool) -> Anova:
    squares, epsilon = within_subjects(samples.gaps, len(samples.parts))
    used, error = 1.0 if spherical else epsilon, squares.within / squares.df2
    noise = Noise(error * squares.df1, squares.df1 * used, squares.df2 * used)
    f, effects = squares.test(used), {"partial_eta_squared": squares.eta_squared(asked, noise)}
    return Anova(
        "repeated_anova", samples, asked, f, None, effects, squares=squares, epsilon=epsilon
    )


def _require_spread(samples: Samples[Moments], equal_var: bool, posthoc: Posthoc) -> None:
    if samples.paired and posthoc in ("games-howell", "tukey"):
        raise StatwrightError(
            f"For repeated measures, {option('posthoc')} takes holm, bonferroni or none."
        )
    if samples.paired or (equal_var and posthoc != "games-howell"):
        require_spread(samples, "ANOVA", pooled=not samples.paired)
        return
    test = "Games–Howell" if equal_var else "Welch's ANOVA"
    require_spread(samples, test)
    for label, variance in zip(samples.labels, OneWay.of(samples.parts).variances, strict=True):
        if variance < 1e-100:
            raise samples.refusal(
                f"the group {words.quoted(label)} is constant, and {test} needs some spread in "
                f"each. Use test kruskal, or {option('equal_var', True, of='test anova')}."
            )
