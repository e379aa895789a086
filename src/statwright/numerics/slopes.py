"""The slope of y on x with other things held fixed, and how two such slopes differ."""

from dataclasses import dataclass
from math import nan, sqrt

import numpy as np

from statwright.numerics.arrays import Floats, Ints, in_own_unit
from statwright.numerics.tally import locate


@dataclass(frozen=True, eq=False)
class Slope:
    """``x`` and ``y`` are what is left of each once the other things are held fixed.

    ``weights`` count the cases in each row, and ``spent`` is the number of coefficients.
    So that no square overflows, ``x`` and ``y`` are scaled to near 1, as they are for any slope of
    the same rows. ``scaled`` is their slope, and ``unit`` takes that back to the data's units.
    In R: ``lm(y ~ x + covariates + strata)`` with ``sandwich::vcovHC(type = "HC1")``.
    """

    x: Floats
    y: Floats
    weights: Floats
    spent: int
    scaled: float
    x_squares: float
    unit: float

    @classmethod
    def of(cls, rows: Floats, weights: Floats, strata: Ints | None = None) -> "Slope":
        """``rows`` are y, x and then any covariates. Each stratum gets its own intercept."""
        rows, units = in_own_unit(rows)
        if strata is None:
            rest, spent = rows - (rows @ weights / weights.sum())[:, None], 1
        else:
            sizes = np.bincount(strata, weights)
            means = [np.bincount(strata, row * weights) / np.maximum(sizes, 1) for row in rows]
            rest, spent = rows - np.array(means).take(strata, axis=1), int((sizes > 0).sum())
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
        return cls(x, y, weights, int(spent) + 1, scaled, squares, unit)

    @property
    def value(self) -> float:
        return self.scaled * self.unit

    @property
    def n(self) -> float:
        return float(self.weights.sum())

    @property
    def df(self) -> float:
        return self.n - self.spent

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
        left = max(self.y_squares / self.x_squares - self.scaled**2, 0.0)
        return sqrt(max(float(self.pulls**2 @ self.weights), left / max(self.df, 1)))

    @property
    def statistic(self) -> float:
        return _ratio(self.scaled, self.scaled_error)

    def short_of(self, other: "Slope", share: float = 1.0) -> float:
        """By how many standard errors this falls short of a share of a slope of the same rows."""
        gap = (share * other.scaled - self.scaled) * np.sign(other.scaled)
        return _ratio(gap, sqrt((share * other.pulls - self.pulls) ** 2 @ self.weights))


def _ratio(value: float, error: float) -> float:
    return float(value / error if error else np.sign(value) * 1e9)


def midranks(values: Floats, weights: Floats | None = None) -> Floats:
    """Ranks among the cases, with ties given their mean rank. A gap stays one."""
    tally, places = locate(values, weights)
    return np.append(tally.midranks, nan)[places]
