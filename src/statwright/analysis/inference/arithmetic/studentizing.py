"""Permutations of Welch's statistics: exact if the groups are alike, and sound in large ones.

The values are dealt in sorted order, so a seed gives the same draws whatever the order of the rows.
"""

from collections.abc import Sequence
from itertools import combinations
from math import comb, hypot, inf

import numpy as np

from statwright.analysis.inference.arithmetic.ranking import expanded
from statwright.analysis.inference.arithmetic.resampling import DRAWS, shuffled
from statwright.analysis.inference.figures import Asked, Bounded, Statistic
from statwright.core.frozen import frozen
from statwright.numerics.arrays import Floats, Ints, power_of_two_above
from statwright.numerics.distributions import Alternative, p_from_tails
from statwright.numerics.tally import Tally

_ROUNDING, _HALVINGS = 1e-9, 24
# A larger group is stood for by this many of its quantiles, which a table in parts can supply.
_MOST_LOOKED_UP = 20_000


def _subsets(total: int, size: int, seed: int) -> Ints:
    """A column for each subset of the positions: all of them, or draws by Floyd's algorithm."""
    if comb(total, size) <= DRAWS:
        return np.array([*combinations(range(total), size)]).T
    rng, chosen = np.random.default_rng(seed), np.empty((size, DRAWS + 1), np.intp)
    for step, last in enumerate(range(total - size, total)):
        drawn = rng.integers(last + 1, size=DRAWS + 1)
        chosen[step] = np.where((chosen[:step] == drawn).any(axis=0), last, drawn)
    # The observed groups count as one more draw, so that p is never 0.
    chosen[:, 0] = np.arange(size)
    return chosen


@frozen(eq=False)
class PermutedT:
    """Janssen's (1997) test. Only the smaller group is drawn, so the other may be of any size.

    For each deal, ``sums`` and ``squares`` are of the residuals that fall to the smaller group.
    ``n_kept`` of them were its own, and add up to ``kept_sums``. From those follows the deal's t at
    any gap between the means. All is in multiples of ``unit``, whose sign is that of the smaller
    group in the difference.
    """

    sizes: tuple[int, int]
    unit: float
    gap: float
    error: float
    all_squares: float
    sums: Floats
    squares: Floats
    n_kept: Floats
    kept_sums: Floats

    @classmethod
    def of(cls, first: Tally, second: Tally, seed: int) -> "PermutedT":
        small, large = sorted((first, second), key=lambda tally: tally.n)
        a, b, n = small.moments, large.moments, small.n
        unit = power_of_two_above(max(a.sd, b.sd))
        places = _subsets(n + large.n, n, seed)
        kept, dealt = places < n, np.empty(places.shape)
        dealt[kept] = (expanded(small.loaded())[places[kept]] - a.origin - a.offset) / unit
        step = max(1.0, large.n / _MOST_LOOKED_UP)
        others = large.nth(np.ceil(np.arange(step / 2, large.n, step))) - b.origin - b.offset
        dealt[~kept] = others[((places[~kept] - n) / step).astype(np.intp)] / unit
        return cls(
            sizes=(n, large.n),
            unit=unit if small is first else -unit,
            gap=a.mean_minus(b) / unit,
            error=hypot(a.std_error, b.std_error) / unit,
            all_squares=sum((part.n - 1) * (part.sd / unit) ** 2 for part in (a, b)),
            sums=dealt.sum(axis=0),
            squares=np.sum(dealt**2, axis=0),
            n_kept=kept.sum(axis=0, dtype=np.float64),
            kept_sums=np.sum(dealt * kept, axis=0),
        )

    def _share_beyond(self, gap: float, side: float) -> float:
        """Of the deals whose t is at least as far to this side, had the means this gap."""
        n, m = self.sizes
        sums = self.sums + self.n_kept * gap
        squares = self.squares + gap * (2 * self.kept_sums + self.n_kept * gap)
        other_sums, other_squares = n * gap - sums, self.all_squares + n * gap * gap - squares
        variance = (squares - sums**2 / n) / (n * (n - 1))
        variance += (other_squares - other_sums**2 / m) / (m * (m - 1))
        t = side * (sums / n - other_sums / m) / np.sqrt(np.maximum(variance, 1e-30))
        seen = side * gap / self.error
        return float(np.mean((t >= seen - _ROUNDING * (1 + abs(seen))) | (self.n_kept == n)))

    def test(self, tail: Alternative) -> Statistic:
        """Skewed values give t unequal tails, so each is counted on its own."""
        sign = np.sign(self.unit)
        lower, upper = (self._share_beyond(self.gap, side) for side in (-sign, sign))
        p_value = p_from_tails(lower, upper, tail)
        draws = DRAWS * (len(self.sums) > DRAWS)
        return Statistic("", sign * self.gap / self.error, p_value, draws=draws)

    def widened(self, usual: Bounded, asked: Asked) -> Bounded:
        """The interval, taken out at each end to the shifts that this test does not reject."""
        low = self._limit(usual.value, usual.low, asked)
        high = self._limit(usual.value, usual.high, asked)
        return Bounded(usual.value, low, high, usual.std_error)

    def _limit(self, value: float, usual: float, asked: Asked) -> float:
        side, n_tails = np.sign((value - usual) / self.unit), sum(map(bool, asked.tails))

        def rejects(reach: float) -> bool:
            return asked.rejects(n_tails * self._share_beyond(side * reach, side))

        inner, outer = abs((value - usual) / self.unit), inf
        if inner == inf or rejects(inner):
            return usual
        # The share falls unevenly. Trying no difference first keeps the limit on the test's side.
        trial = side * self.gap if side * self.gap > inner else 2 * inner
        for _ in range(2 * _HALVINGS):
            inner, outer = (inner, trial) if rejects(trial) else (trial, outer)
            if outer - inner < inner / 2**_HALVINGS:
                break
            trial = min(2 * inner, (inner + outer) / 2)
        return float(value - side * self.unit * (inner if outer < inf else inf))


def of_welchs_f(groups: Sequence[Tally], draws: int, seed: int) -> Statistic:
    """A deal that leaves some group constant has no F, and does not count."""
    ordered = sorted((expanded(group.loaded()) for group in groups), key=len)
    n, values = np.array([len(group) for group in ordered]), np.concatenate(ordered)
    values = (values - np.median(values)) / np.ptp(values)
    starts = np.cumsum(n) - n

    def between(rows: Floats) -> Floats:
        means = np.add.reduceat(rows, starts, axis=1) / n
        squares = np.add.reduceat((rows - np.repeat(means, n, axis=1)) ** 2, starts, axis=1)
        weights = n * (n - 1) / np.where(squares > 1e-28 * n * means**2, squares, np.nan)
        centre = np.sum(weights * means, axis=1) / weights.sum(axis=1)
        return np.sum(weights * (means - centre[:, None]) ** 2, axis=1) / (len(n) - 1)

    seen, drawn = float(between(values[None])[0]), shuffled(np.sort(values), between, draws, seed)
    beyond, count = np.sum(drawn >= seen * (1 - _ROUNDING)), np.sum(~np.isnan(drawn))
    return Statistic("", seen, float((beyond + 1) / (count + 1)), draws=int(count))
