"""The joint distribution of two discrete variables, from a typed table of chances."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import nan

import numpy as np

from statwright.analysis.probability import checks
from statwright.core.errors import StatwrightError
from statwright.core.lazy import lazy
from statwright.core.spelling import option
from statwright.numerics.arrays import Floats
from statwright.numerics.laws.discrete import Finite
from statwright.numerics.laws.law import LawMoments
from statwright.numerics.tally import Tally

_MOST_VALUES = 200


@dataclass(frozen=True, eq=False)
class JointTable:
    """``chances`` has a row for each of ``x`` and a column for each of ``y``, which both rise."""

    x: Floats
    y: Floats
    chances: Floats
    notes: Sequence[str]

    @classmethod
    def of(cls, x: Sequence[float], y: Sequence[float], chances: checks.Matrix) -> "JointTable":
        """From a table of chances, or from one list with a chance for each pair of x and y."""
        given = checks.as_matrix(chances, "chances")
        xs, rows = np.unique(checks.as_array(x, "x"), return_inverse=True)
        ys, columns = np.unique(checks.as_array(y, "y"), return_inverse=True)
        if max(len(xs), len(ys)) > _MOST_VALUES:
            raise StatwrightError(f"A joint table takes up to {_MOST_VALUES} values of X and of Y.")
        if given.shape == (len(x), len(y)):
            rows, columns = np.repeat(rows, len(y)), np.tile(columns, len(x))
        elif not given.shape == (1, len(x)) == (1, len(y)):
            raise StatwrightError(
                f"{option('chances')} is {given.shape[0]} by {given.shape[1]}, and must be "
                f"{len(x)} by {len(y)}: a row for each of {option('x')}, with a chance for each of "
                f"{option('y')}. If those two list pairs, give one chance for each pair."
            )
        shares, notes = checks.shares(given.ravel(), "chances")
        table = np.zeros((len(xs), len(ys)))
        np.add.at(table, (rows, columns), shares)
        return cls(xs, ys, table, notes)

    def weighted_sum(self, a: float, b: float) -> LawMoments:
        """The moments of aX + bY. Sums that differ only by rounding are one value."""
        sums = np.add.outer(a * self.x, b * self.y)[self.chances > 0]
        if np.ptp(sums) < 1e-14 * (abs(a * self.x).max() + abs(b * self.y).max()):
            sums[:] = sums[0]
        return Finite.of(Tally.of(sums, self.chances[self.chances > 0])).shape

    @lazy
    def moments(self) -> tuple[LawMoments, LawMoments]:
        return self.weighted_sum(1, 0), self.weighted_sum(0, 1)

    @property
    def margins(self) -> tuple[Floats, Floats]:
        return self.chances.sum(axis=1), self.chances.sum(axis=0)

    @property
    def conditionals(self) -> tuple[Floats, Floats]:
        """P(y | x) and P(x | y), each laid out as the table."""
        with np.errstate(invalid="ignore"):
            return self.chances / self.margins[0][:, None], self.chances / self.margins[1]

    @property
    def mean_of_product(self) -> float:
        return float(self.x @ self.chances @ self.y)

    @lazy
    def covariance(self) -> float:
        """What rounding leaves of 0 would read as a real figure."""
        first, second = self.moments
        found = float((self.x - first.mean) @ self.chances @ (self.y - second.mean))
        return found if abs(found) > 1e-13 * first.sd * second.sd > 0 else 0.0

    @property
    def correlation(self) -> float:
        scale = self.moments[0].sd * self.moments[1].sd
        return float(np.clip(self.covariance / scale, -1, 1)) if scale else nan

    @property
    def is_independent(self) -> bool:
        return bool(np.allclose(self.chances, np.outer(*self.margins), rtol=1e-9, atol=0))
