"""What beta posteriors say: their shortest interval, and which arm is best."""

from collections.abc import Sequence
from functools import cached_property
from math import log, nan, sqrt

import numpy as np

from statwright.core.frozen import frozen
from statwright.numerics.arrays import Flags, Floats
from statwright.numerics.bisection import first_where
from statwright.numerics.distributions import special
from statwright.numerics.laws.continuous import Beta
from statwright.numerics.laws.kernels import log_binomial


def bayes_rule(priors: Floats, log_likelihoods: Floats) -> tuple[Floats, float]:
    """The posteriors, and the log of the evidence's overall chance, which must be above 0."""
    with np.errstate(divide="ignore"):
        logs = np.log(priors) + log_likelihoods
    # SciPy's softmax would be the only reason for bayes update to import it.
    joint = np.exp(logs - logs.max())
    return joint / joint.sum(), float(logs.max() + np.log(joint.sum()))


def highest_density_interval(law: Beta, level: float) -> tuple[float, float]:
    """The shortest interval that holds this chance. A density with no single peak has none."""
    a, b = law.alpha, law.beta
    if a <= 1 and b <= 1 and (a == b or max(a, b) < 1):
        return nan, nan
    if min(a, b) <= 1:
        cut = float(law.quantile(level, upper=a > b))
        return (cut, 1.0) if a > b else (0.0, cut)

    def upper_end(low: Floats) -> Floats:
        return special("betainccinv", a, b, np.maximum(1 - level - law.cdf(low), 0.0))

    def balanced(low: Floats) -> Flags:
        return law.log_density(low) >= law.log_density(upper_end(low))

    if a > b:
        low, high = highest_density_interval(Beta(b, a), level)
        return 1 - high, 1 - low
    start = float(first_where(balanced, 0.0, law.quantile(1 - level))[0])
    left_above = max(1 - level - float(law.cdf(start)), 0.0)
    return start, float(law.quantile(left_above, upper=True))


@frozen
class Arms:
    """Independent beta posteriors, compared by numerical integration.

    Integrals run over the log odds, where every beta density is smooth, on panels that are
    narrow wherever any arm has its mass.
    """

    laws: Sequence[Beta]

    @cached_property
    def _grid(self) -> tuple[Floats, Floats]:
        peaks = [log(law.alpha / law.beta) for law in self.laws]
        edges = [np.linspace(min(peaks), max(peaks), 60), np.linspace(-40, 40, 81)]
        for law, peak in zip(self.laws, peaks, strict=True):
            spread = sqrt(special("polygamma", 1, law.alpha) + special("polygamma", 1, law.beta))
            edges.append(peak + spread * np.sinh(np.linspace(-4.5, 4.5, 61)))
        ends = np.unique(np.concatenate(edges))
        nodes, weights = np.polynomial.legendre.leggauss(8)
        halves = np.diff(ends)[:, None] / 2
        return (ends[:-1, None] + halves * (1 + nodes)).ravel(), (halves * weights).ravel()

    def _masses(self, law: Beta) -> Floats:
        """The chance that each node of the grid stands for."""
        odds, widths = self._grid
        near = odds.clip(-700, 700)
        logs = log_binomial(law.alpha, law.beta, special("expit", near), special("expit", -near))
        logs -= abs(odds - near) * np.where(odds < 0, law.alpha, law.beta)
        masses = np.exp(logs - logs.max()) * widths
        return masses / masses.sum()

    @cached_property
    def _log_cdfs(self) -> Floats:
        odds = self._grid[0]
        near = np.minimum(abs(odds), 700)
        rows = []
        for law in self.laws:
            a, b = np.where(odds < 0, law.alpha, law.beta), np.where(odds < 0, law.beta, law.alpha)
            # From the nearer end of (0, 1), where the proportion keeps its digits.
            x, fading = special("expit", -near), np.exp(a * (near - abs(odds)))
            outer = special("betainc", a, b, x) * fading
            inner = np.where(fading < 1, 1 - outer, special("betaincc", a, b, x))
            below, above = np.where(odds < 0, outer, inner), np.where(odds < 0, inner, outer)
            with np.errstate(divide="ignore"):
                rows.append(np.where(below < 0.5, np.log(below), np.log1p(-above)))
        return np.array(rows)

    def _log_others_below(self, arm: int) -> Floats:
        return np.delete(self._log_cdfs, arm, axis=0).sum(axis=0)

    def chance_highest(self, arm: int) -> float:
        chance = np.sum(self._masses(self.laws[arm]) * np.exp(self._log_others_below(arm)))
        return min(float(chance), 1.0)

    def expected_loss(self, arm: int) -> float:
        """How far this arm falls short of the best, on average: ∫ P(arm ≤ x < best) dx."""
        odds, widths = self._grid
        between = -np.exp(self._log_cdfs[arm]) * np.expm1(self._log_others_below(arm))
        return float(np.sum(between * special("expit", odds) * special("expit", -odds) * widths))


def difference_quantiles(first: Beta, second: Beta, shares: Floats) -> Floats:
    """Of the first minus the second, to about five decimals of the interval's width."""
    if first.shape.variance < second.shape.variance:
        return -difference_quantiles(second, first, 1 - shares)
    narrow = Arms([second])
    values, masses = special("expit", narrow._grid[0]), narrow._masses(second)
    values, masses = values[masses > 1e-14, None], masses[masses > 1e-14]
    return first_where(lambda gap: masses @ first.cdf(values + gap) >= shares, -1.0, 1.0)
