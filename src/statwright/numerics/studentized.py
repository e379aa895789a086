"""The studentized range, for thousands of pairs at once, each with its own degrees of freedom.

The range of k normal values is tabulated once. Its tail is then averaged over the distribution
of the estimated SD by the trapezoid rule, which converges geometrically on these smooth bells.
"""

from functools import lru_cache
from math import log, pi, sqrt

import numpy as np

from statwright.core.frozen import frozen
from statwright.numerics.arrays import Floats
from statwright.numerics.distributions import Normal, special
from statwright.numerics.laws.continuous import NormalLaw

_STEP, _WIDEST = 0.02, 52.0
_CHUNK = 512


@frozen
class StudentizedRange:
    """In R: ``ptukey`` and ``qtukey`` with ``lower.tail = FALSE``, for ``k`` means."""

    k: int

    def sf(self, q: Floats, df: Floats) -> Floats:
        tails, order = np.empty(len(q)), np.argsort(df)
        for start in range(0, len(q), _CHUNK):
            part = order[start : start + _CHUNK]
            tails[part] = self._averaged(np.clip(q[part, None], 1e-100, 1e100), df[part, None])
        return np.minimum(tails, 1.0)

    def upper_quantile(self, p: float, df: Floats) -> Floats:
        """By the secant method on logarithms, from Bonferroni's bound."""
        distinct, places = np.unique(df, return_inverse=True)
        last = np.log(-sqrt(2) * special("stdtrit", distinct, p / (self.k * (self.k - 1))))
        last_miss, now = np.log(self.sf(np.exp(last), distinct) / p), last - 0.02
        for _ in range(40):
            live = np.flatnonzero(np.abs(now - last) > 1e-9)
            if not len(live):
                break
            miss = np.log(self.sf(np.exp(now[live]), distinct[live]) / p)
            move = miss * (now - last)[live] / (miss - last_miss[live])
            last[live], last_miss[live] = now[live], miss
            now[live] -= np.clip(move, -1, 1)
        return np.exp(now)[places]

    def quantile_curve(self, scores: Floats, df: float) -> Floats:
        """To about four digits, the quantiles with the same tails as these normal scores."""
        tails = Normal().sf(np.geomspace(0.01, scores.max() + 2, 300))
        q = -sqrt(2) * special("stdtrit", df, tails)
        known = -special("ndtri", np.clip(self.sf(q, np.full(len(q), df)), 1e-300, 1 - 1e-7))
        return np.exp(np.interp(scores, np.maximum.accumulate(known), np.log(q)))

    def _averaged(self, q: Floats, df: Floats) -> Floats:
        """Integrate over u, the logarithm of the estimated SD over the true one."""
        width, half = 1 / np.sqrt(2 * df), df / 2
        peak = -np.log1p(q * q / (2 * df)) / 2
        low = peak - 7 * width - 25 / df
        high = np.clip(np.log(10 / q), peak, 0) + 8 * np.minimum(width, 0.3)
        count = int(np.max((high - low) / np.minimum(0.5 * width, 0.25 / log(4 * self.k))))
        u = low + (high - low) * np.linspace(0, 1, count + 2)
        stirling = np.log(half / (2 * pi)) / 2 - 1 / (12 * half)
        exact = half * np.log(half) - half - special("gammaln", half)
        density = np.where(half > 2000, stirling, exact) + df * (u - np.expm1(2 * u) / 2)
        heights = 2 * np.exp(density + _log_range_tail(self.k, q * np.exp(u)))
        return heights.sum(axis=1) * (high - low)[:, 0] / (count + 1)


def _log_range_tail(k: int, w: Floats) -> Floats:
    """By cubic interpolation in the table."""
    table, position = _tabulated(k), np.minimum(w, _WIDEST) / _STEP
    i = np.clip(position.astype(np.intp), 1, len(table) - 3)
    t = position - i
    outer = (table[i + 2] * (t + 1) - table[i - 1] * (t - 2)) * t * (t - 1) / 6
    inner = (table[i] * (t - 1) - table[i + 1] * t) * (t + 1) * (t - 2) / 2
    return np.where(w < _WIDEST, outer + inner, -np.inf)


@lru_cache(maxsize=8)
def _tabulated(k: int) -> Floats:
    """The log chance that k normal values span more than w: one is at z, another below z - w."""
    normal, spacing = Normal(), 0.125
    w = np.arange(0, _WIDEST + _STEP / 2, _STEP)[:, None]
    z = w / 2 + np.arange(-8, 8, spacing)
    below = normal.cdf(z)
    share = np.minimum(normal.cdf(z - w) / below, 1 - 1e-16)
    any_far = -np.expm1((k - 1) * np.log1p(-share))
    heights = NormalLaw().density(z)
    return np.log(k * spacing * np.sum(heights * below ** (k - 1) * any_far, axis=1))
