"""Rows whose errors carry over from each time to the next: an AR(1) process, with gaps.

Columns of data are held transposed, with time along the last axis. A row's ``lag`` is the number
of periods since the row before it, and infinite where a series starts.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from math import inf, sqrt

import numpy as np

from statwright.core.budget import Budget
from statwright.numerics.arrays import Floats, sorted_by_code
from statwright.numerics.estimates import JointTest
from statwright.numerics.fold import merged_by_key
from statwright.numerics.least_squares import cholesky

_EXACT_LAGS, _LAGS_A_DOUBLING, _SHORTEST_LAG = 16, 4, 1 / 16
_NOTHING_LEFT, _BEYOND_CHANCE, _DOUBT = 1e-9, 1.5, 6
LEFTOVER_LAGS = 6
Places = Sequence[int]


def rounded_lags(lags: Floats) -> Floats:
    """Short whole lags as they are, and the rest on a scale of ratios, so that few occur."""
    odd = (lags != np.rint(lags)) | (lags > _EXACT_LAGS) | (lags == 0)
    doublings = np.log2(np.maximum(lags[odd], _SHORTEST_LAG))
    rounded = lags.copy()
    rounded[odd] = 2 ** (np.rint(_LAGS_A_DOUBLING * doublings) / _LAGS_A_DOUBLING)
    return rounded


def _carried(correlation: Floats | float, lags: Floats) -> Floats:
    return np.where(lags < inf, correlation ** np.minimum(lags, 1e15), 0.0)


def whitened(columns: Floats, lags: Floats, correlation: float) -> Floats:
    """Prais and Winsten's transform, which leaves errors that are independent and alike."""
    carried, white = _carried(correlation, lags), columns.copy()
    white[..., 1:] -= carried[1:] * columns[..., :-1]
    white /= np.sqrt(1 - carried**2)
    return white


@dataclass(frozen=True)
class LagSums:
    """For each lag, its number of rows and the cross-products of the row before and the change."""

    lags: Mapping[float, tuple[int, Floats]] = field(default_factory=dict)

    @classmethod
    def of(cls, columns: Floats, lags: Floats, borrowed: int = 0) -> "LagSums":
        """``columns`` may have a first axis of several series that share their times.

        The ``borrowed`` first rows are there only to come before the rest.
        """
        layers = columns.reshape(-1, *columns.shape[-2:])
        width = layers.shape[1]
        pairs = np.zeros((len(layers), 2 * width, len(lags)))
        pairs[:, :width, 1:] = layers[..., :-1]
        pairs[:, :width, lags == inf] = 0
        np.subtract(layers, pairs[:, :width], out=pairs[:, width:])
        pairs, found = pairs[..., borrowed:], {}
        distinct, codes = np.unique(lags[borrowed:], return_inverse=True)
        order, runs = sorted_by_code(codes)
        for code, run in runs.items():
            own = pairs if len(runs) == 1 else pairs.take(order[run], axis=2)
            found[float(distinct[code])] = own.shape[2], _products(own, own)
        return cls(found)

    def merge(self, other: "LagSums", budget: Budget) -> "LagSums":
        lags = merged_by_key(self.lags, other.lags, lambda a, b: (a[0] + b[0], a[1] + b[1]))
        size = sum(products.nbytes for _, products in lags.values())
        budget.afford(size, f"sums for {len(lags):,} lengths of gap in time")
        return LagSums(lags)

    @property
    def n(self) -> int:
        return sum(count for count, _ in self.lags.values())

    def profile(self, correlations: Floats, n_layers: float = 1) -> "LagProfile":
        """``n_layers`` is how many independent values each row has."""
        lags = sorted(self.lags)
        counts, products = map(np.array, zip(*map(self.lags.get, lags), strict=True))
        width, carried = products.shape[1] // 2, _carried(correlations[:, None], np.array(lags))
        earlier, both = products[:, :width, :width], products[:, :width, width:]
        terms = [products[:, width:, width:], both + both.transpose(0, 2, 1), earlier]
        fresh = 1 - carried**2
        weights = np.hstack([(1 - carried) ** power / fresh for power in range(3)])
        white = np.tensordot(weights, np.concatenate(terms), 1)
        return LagProfile(correlations, white, n_layers * np.log(fresh) @ counts, n_layers * self.n)


def correlations_to_try(n: int) -> Floats:
    """From 0 to so near 1 that ``n`` periods cannot tell it from a random walk."""
    near_one = 1 - np.outer(10.0 ** -np.arange(3, 12), [7, 5, 3, 2, 1]).ravel()
    every = np.concatenate(
        [np.arange(0, 90, 2) / 100, np.arange(90, 100) / 100, near_one.round(12)]
    )
    return every[every <= 1 - 0.25 / max(n, 25)]


@dataclass(frozen=True, eq=False)
class LagProfile:
    """At each of the ``correlations``, the ``products`` of the whitened columns.

    The last column is the outcome. A correlation is referred to by its place.
    """

    correlations: Floats
    products: Floats
    log_determinants: Floats
    n: float

    def place_of(self, correlation: float) -> int:
        return int(np.argmin(abs(self.correlations - correlation)))

    def narrowed(self, places: Places) -> "LagProfile":
        return replace(self, products=self.products[:, places][:, :, places])

    def with_added(self, weights: Floats) -> "LagProfile":
        """With the first columns, times these weights, added to the outcome."""
        change = np.eye(self.products.shape[1])
        change[: len(weights), -1] = weights
        return replace(self, products=change.T @ self.products @ change)

    def deviances(self, places: Places) -> Floats:
        """Minus twice the restricted log-likelihood of the outcome on these columns."""
        products, df = self.narrowed([*places, -1]).products, self.n - len(places)
        # An exact fit leaves nothing, or by rounding less.
        products[:, -1, -1] += 1e-13 * products[:, -1, -1] + 1e-300
        logs = 2 * np.log(np.diagonal(np.linalg.cholesky(products), axis1=1, axis2=2))
        variance = df * (logs[:, -1] + np.log(2 * np.pi / df) + 1)
        return np.asarray(variance + self.log_determinants + logs[:, :-1].sum(axis=1))

    def likeliest(self, places: Places) -> int:
        return int(np.argmin(self.deviances(places)))

    def doubt(self, at: int) -> Floats:
        """How the log of the coefficients' covariance moves as the correlation rises by its error.

        It is measured over two errors, since it grows ever faster towards 1. The coordinates make
        the covariance the identity.
        """
        every = range(self.products.shape[1] - 1)
        rises = np.maximum.accumulate(self.deviances(every)[at:])
        rises = np.sqrt(rises - rises[0])
        step = min(int(np.searchsorted(rises, 2.0)), len(rises) - 1)
        own, other = (self.products[k, :-1, :-1] for k in (at, at + step))
        left = [max(self.left_over(k, every, [-1])[0, 0], 1e-300) for k in (at, at + step)]
        factor = cholesky(own)
        ratios = left[1] / left[0] * factor @ np.linalg.solve(other, factor.T)
        return _of_eigenvalues(ratios, lambda sizes: np.log(sizes.clip(1e-9, 1e9))) / max(
            rises[step], 1
        )

    def left_over(self, at: int, held: Places, places: Places) -> Floats:
        """The cross-products of what the ``held`` columns leave of these."""
        products = self.products[at]
        shared = products[np.ix_(held, places)]
        explained = shared.T @ np.linalg.solve(products[np.ix_(held, held)], shared)
        return np.asarray(products[np.ix_(places, places)] - explained)

    def independent(self, held: Places, places: Places) -> list[int]:
        """Those of these columns that the ``held`` ones and the earlier ones do not determine."""
        left, sizes, kept = self.left_over(0, held, places), self.products[0].diagonal(), []
        for at, place in enumerate(places):
            if left[at, at] > _NOTHING_LEFT * sizes[place]:
                left -= np.outer(left[at], left[at] / left[at, at])
                kept.append(place)
        return kept

    def gain(self, at: int, held: Places, added: Places) -> JointTest:
        """The F test of adding some columns."""
        left, df = self.left_over(at, held, [*added, -1]), self.n - len(held) - len(added)
        explained = float(left[-1, :-1] @ np.linalg.solve(left[:-1, :-1], left[-1, :-1]))
        rest = max(left[-1, -1] - explained, 1e-14 * self.products[at, -1, -1], 1e-300)
        return JointTest(max(explained, 0) / max(len(added), 1) / (rest / df), len(added), df)


def _of_eigenvalues(matrix: Floats, function: Callable[[Floats], Floats]) -> Floats:
    sizes, directions = np.linalg.eigh(matrix)
    return np.asarray(directions * function(sizes) @ directions.T)


@dataclass(frozen=True, eq=False)
class Leftovers:
    """What whitening missed: unequal variance, and rows that are still like their neighbours.

    At each lag from 0, ``alike`` sums the products of the residuals and ``columns`` those of the
    orthonormal columns, but at lag 0 each row is weighted by its own variance.
    """

    alike: Floats
    columns: Floats

    @classmethod
    def none(cls, width: int) -> "Leftovers":
        return cls(np.zeros(LEFTOVER_LAGS + 1), np.zeros((LEFTOVER_LAGS + 1, width, width)))

    @classmethod
    def of(cls, columns: Floats, residuals: Floats, lags: Floats, borrowed: int) -> "Leftovers":
        """Both have a first axis of layers. The residuals have variance 1.

        Adding a row's leverage to its square gives it the common variance where it has no residual
        to show its own, as at the step of a series that wanders.
        """
        found, series, end = cls.none(columns.shape[1]), np.cumsum(lags == inf), len(lags)
        own, left = columns[..., borrowed:], residuals[:, borrowed:]
        scores, leverages = np.einsum("ljn,ln->jn", own, left), np.einsum("ljn,ljn->ln", own, own)
        found.columns[0] = scores @ scores.T + _products(own * leverages[:, None], own)
        found.alike[0] = np.sum(left**2)
        for lag in range(1, min(LEFTOVER_LAGS + 1, end)):
            later = slice(max(borrowed, lag), end)
            earlier = slice(later.start - lag, end - lag)
            same = series[later] == series[earlier]
            found.alike[lag] = np.sum(residuals[:, later] * residuals[:, earlier] * same)
            found.columns[lag] = _products(columns[..., later] * same, columns[..., earlier])
        return found

    def __add__(self, other: "Leftovers") -> "Leftovers":
        return Leftovers(self.alike + other.alike, self.columns + other.columns)

    def widening(self, n: float) -> tuple[Floats, Floats]:
        """A root of the sandwich, and the relative error of what the lags add to it.

        They add Bartlett's formula for those that stand out, and beyond the last it fades at the
        same pace. Neither they nor unequal variances may narrow the model's own errors.
        """
        alike = self.alike[1:] / (self.alike[0] or 1)
        alike = alike * (abs(alike) > _BEYOND_CHANCE / sqrt(n))
        lagged = alike[:, None, None] * (self.columns[1:] + self.columns[1:].mT) / 2

        added = 2 * (lagged.sum(axis=0) + _of_eigenvalues(lagged[-1], partial(_beyond, n)))
        by_rows = _of_eigenvalues(self.columns[0], lambda sizes: np.sqrt(sizes.clip(1)))
        by_lags = _of_eigenvalues(added, lambda sizes: np.sqrt(1 + sizes.clip(0)))
        doubt = _of_eigenvalues(
            added, lambda sizes: np.sqrt(np.minimum(_DOUBT * sizes.clip(0) / n, 1))
        )
        return by_rows @ by_lags, doubt


def _products(first: Floats, second: Floats) -> Floats:
    return np.asarray(np.sum(first @ second.transpose(0, 2, 1), axis=0))


def _beyond(n: float, last: Floats) -> Floats:
    """The sum over all later lags, if they fade at the pace that led to the last one."""
    pace = last.clip(0, 1 - 1 / max(n, 1)) ** (1 / LEFTOVER_LAGS)
    return np.asarray(np.minimum(last.clip(0) * pace / (1 - pace), n))


def variance_ratio(products: Floats, n: int) -> float:
    """Bartlett's, for a correlation of two series whose autocorrelations have these products."""
    return max(1 + 2 * float(products.sum() + _beyond(n, products[-1:])[0]), 1.0)
