"""The slope of y on x with other things held fixed, and how two such slopes differ."""

from math import nan, sqrt

import numpy as np

from statwright.core.frozen import frozen
from statwright.numerics.arrays import Flags, Floats, Ints, in_own_unit
from statwright.numerics.tally import locate


@frozen(eq=False)
class Dependence:
    """Errors hang together within ``blocks`` of rows, and rows have ``sampling`` weights."""

    blocks: Ints | None = None
    sampling: Floats | None = None

    @property
    def is_plain(self) -> bool:
        return self.blocks is None and self.sampling is None

    def take(self, rows: Flags | Ints) -> "Dependence":
        return Dependence(
            None if self.blocks is None else self.blocks[rows],
            None if self.sampling is None else self.sampling[rows],
        )

    def weights(self, counts: Floats) -> Floats:
        """Each row's weight in a fit. They add up to the number of cases."""
        if self.sampling is None:
            return counts
        return counts * self.sampling * (counts.sum() / (counts @ self.sampling))


INDEPENDENT = Dependence()


@frozen(eq=False)
class Slope:
    """``x`` and ``y`` are what is left of each once the other things are held fixed.

    Each row has ``counts`` cases, and ``spent`` is the number of coefficients.
    So that no square overflows, ``x`` and ``y`` are scaled to near 1, as they are for any slope of
    the same rows. ``scaled`` is their slope, and ``unit`` takes that back to the data's units.
    In R: ``lm(y ~ x + covariates + strata)`` with ``sandwich::vcovHC(type = "HC1")``.
    Under ``dependence`` its own errors serve for screening, until it is given a ``model_error``.
    """

    x: Floats
    y: Floats
    counts: Floats
    weights: Floats
    spent: int
    scaled: float
    x_squares: float
    unit: float
    dependence: Dependence = INDEPENDENT
    model_error: float | None = None
    model_df: float | None = None

    @classmethod
    def of(
        cls,
        rows: Floats,
        counts: Floats,
        strata: Ints | None = None,
        dependence: Dependence = INDEPENDENT,
    ) -> "Slope":
        """``rows`` are y, x and then any covariates. Each stratum gets its own intercept."""
        (rows, units), weights = in_own_unit(rows), dependence.weights(counts)
        if strata is None:
            rest, spent = rows - (rows @ weights / weights.sum())[:, None], 1
        else:
            rest, spent = (
                within_strata(rows, weights, strata),
                int(np.count_nonzero(np.bincount(strata))),
            )
        pair, others = rest[:2], rest[2:]
        if len(others):
            # Scaled by the rows as given, so that a covariate which the strata absorb drops out.
            others = others / np.maximum(np.ptp(rows[2:], axis=1, keepdims=True), 1e-300)
            weighted = others * weights
            spreads, axes = np.linalg.eigh(weighted @ others.T)
            kept = spreads > 1e-12 * weights.sum()
            inverse = (axes[:, kept] / spreads[kept]) @ axes[:, kept].T
            pair, spent = pair - pair @ weighted.T @ inverse @ others, spent + kept.sum()
        y, x = pair
        squares = float((x * x) @ weights)
        scaled = float((x * y) @ weights) / squares if squares > 0 else nan
        unit = float(units[0]) / float(units[1])
        return cls(x, y, counts, weights, int(spent) + 1, scaled, squares, unit, dependence)

    @property
    def value(self) -> float:
        return self.scaled * self.unit

    @property
    def n(self) -> float:
        return float(self.counts.sum())

    @property
    def df(self) -> float:
        return self.n - self.spent

    @property
    def error_df(self) -> float:
        """Those of its error, which are few if few blocks carry the slope."""
        if self.model_df is not None:
            return self.model_df
        if self.dependence.blocks is None:
            return self.df
        return min(self.df, max(1 / float(self._block_shares @ self._block_shares) - 1, 2))

    @property
    def _block_shares(self) -> Floats:
        """Each block's share of the variation in x."""
        assert self.dependence.blocks is not None
        return np.bincount(self.dependence.blocks, self.x**2 * self.weights) / self.x_squares

    @property
    def n_independent(self) -> float:
        """How many blocks there are, or else cases."""
        blocks = self.dependence.blocks
        return self.n if blocks is None else float(np.count_nonzero(np.bincount(blocks)))

    @property
    def y_squares(self) -> float:
        return float((self.y * self.y) @ self.weights)

    @property
    def correlation(self) -> float:
        return self.scaled * sqrt(self.x_squares / self.y_squares) if self.y_squares else 0.0

    @property
    def effective_n(self) -> float:
        """How many cases carry the slope: few, if x varies in only a few."""
        shares = self.x * self.x / self.x_squares
        return 1 / float((shares * shares) @ self.weights)

    @property
    def pulls(self) -> Floats:
        """How far each case pulls the scaled slope."""
        residuals = self.y - self.scaled * self.x
        return self.x * residuals * (sqrt(self.n / max(self.df, 1)) / self.x_squares)

    @property
    def std_error(self) -> float:
        return self.scaled_error * self.unit

    @property
    def scaled_error(self) -> float:
        """The larger of the robust and the classical, since few cases make the first too small."""
        if self.model_error is not None:
            return self.model_error
        robust = self._error_of(self.pulls)
        if self.dependence.blocks is not None:
            return robust
        left = max(self.y_squares / self.x_squares - self.scaled**2, 0.0)
        return max(robust, sqrt(left / max(self.df, 1)))

    def _error_of(self, pulls: Floats) -> float:
        """The error of the sum of some pulls. A block that draws the line to it counts for more."""
        if (blocks := self.dependence.blocks) is None:
            return sqrt(float(pulls**2 @ (self.weights**2 / self.counts)))
        leverage = np.minimum(self._block_shares + 1 / self.n_independent, 0.9)
        return sqrt(float(np.sum(np.bincount(blocks, pulls * self.weights) ** 2 / (1 - leverage))))

    @property
    def statistic(self) -> float:
        return _ratio(self.scaled, self.scaled_error)

    def short_of(self, other: "Slope", share: float = 1.0) -> float:
        """By how many standard errors this falls short of a share of a slope of the same rows."""
        gap = (share * other.scaled - self.scaled) * np.sign(other.scaled)
        return _ratio(gap, self._error_of(share * other.pulls - self.pulls))


def within_strata(rows: Floats, weights: Floats, strata: Ints) -> Floats:
    """Each row less its mean in each stratum."""
    sizes = np.maximum(np.bincount(strata, weights), 1e-300)
    means = [np.bincount(strata, row * weights) / sizes for row in rows]
    return rows - np.array(means).take(strata, axis=1)


def _ratio(value: float, error: float) -> float:
    return float(value / error if error else np.sign(value) * 1e9)


def midranks(values: Floats, weights: Floats | None = None) -> Floats:
    """Ranks among the cases, with ties given their mean rank. A gap stays one."""
    tally, places = locate(values, weights)
    return np.append(tally.midranks, nan)[places]
