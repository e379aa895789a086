"""Analysis of variance, from each group's moments."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from math import inf, nan, sqrt
from typing import Literal, get_args

import numpy as np

from statwright.analysis.inference.facts.means import (
    TEstimate,
    is_constant,
    one_sample,
    pooled_sd,
)
from statwright.analysis.inference.records import Asked, Bounded, Row, Statistic
from statwright.numerics.arrays import Floats, power_of_two_above
from statwright.numerics.distributions import FisherF, special
from statwright.numerics.moments import Moments
from statwright.numerics.multiplicity import adjusted
from statwright.numerics.noncentral import f_interval
from statwright.numerics.studentized import StudentizedRange

Posthoc = Literal["games-howell", "tukey", "holm", "bonferroni", "none"]
POSTHOCS: tuple[Posthoc, ...] = get_args(Posthoc)
_DRAWS = 10_000


@dataclass(frozen=True)
class Squares:
    """Sums of squares between and within groups, in multiples of ``unit`` squared."""

    between: float
    within: float
    df1: int
    df2: int
    unit: float = 1.0

    @property
    def f(self) -> float:
        return (self.between / self.df1) / (self.within / self.df2) if self.within else inf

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


@dataclass(frozen=True)
class Noise:
    """What chance alone puts between the groups, and the F distribution that it then follows."""

    expected: float
    df1: float
    df2: float


@dataclass(frozen=True, eq=False)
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


def repeated(gaps: Sequence[Moments], k: int) -> tuple[Squares, float]:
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


def pooled_pairs(groups: Sequence[Moments]) -> list[TEstimate]:
    """Each pair's difference, with the SD of all the groups."""
    sd, df = pooled_sd(groups), sum(group.n - 1 for group in groups)
    return [
        TEstimate(a.mean_minus(b), sd * sqrt(1 / a.n + 1 / b.n), df, sd)
        for a, b in combinations(groups, 2)
    ]


def paired_pairs(gaps: Sequence[Moments]) -> list[TEstimate]:
    """A pair whose difference never varies has no standard error."""
    return [
        TEstimate(gap.mean, nan, gap.n - 1, nan) if is_constant(gap) else one_sample(gap)
        for gap in gaps
    ]


def compare_pairs(
    pairs: Sequence[TEstimate], labels: Sequence[str], posthoc: Posthoc, asked: Asked
) -> list[Row]:
    """P-values and intervals that hold for all pairs together. Holm has Bonferroni's intervals."""
    value, error, df, sd = np.array([(p.value, p.std_error, p.df, p.sd) for p in pairs]).T
    t = value / error
    p = 2 * special("stdtr", df, -abs(t))
    if posthoc == "holm" or posthoc == "bonferroni":
        corrected = adjusted(p, posthoc)
        critical = -special("stdtrit", df, asked.alpha / 2 / len(pairs))
    else:
        studentized = StudentizedRange(len(labels))
        corrected = studentized.sf(sqrt(2) * abs(t), df)
        critical = studentized.upper_quantile(asked.alpha, df) / sqrt(2)
    columns = {
        "estimate": value,
        "std_error": error,
        "conf_low": value - critical * error,
        "conf_high": value + critical * error,
        "statistic": t,
        "df": df,
        "p_value": p,
        "p_adjusted": corrected,
        "cohens_d": value / sd,
    }
    figures = np.array(list(columns.values())).T.tolist()
    return [
        {"first": first, "second": second, **dict(zip(columns, row, strict=True))}
        for (first, second), row in zip(combinations(labels, 2), figures, strict=True)
    ]
