"""Rows whose errors carry over from each time to the next: an AR(1) process, with gaps.

Columns of data are held transposed, with time along the last axis. A row's ``lag`` is the number
of periods since the row before it, and infinite where a series starts.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import field, replace
from functools import partial
from math import inf, sqrt
from operator import add

import numpy as np

from statwright.core.budget import Budget
from statwright.core.frozen import frozen
from statwright.numerics.arrays import Flags, Floats, opens_run
from statwright.numerics.estimates import JointTest
from statwright.numerics.fold import merged_by_key
from statwright.numerics.least_squares import cholesky

_EXACT_LAGS, _LAGS_A_DOUBLING, _SHORTEST_LAG = 16, 4, 1 / 16
_NOTHING_LEFT, _BEYOND_CHANCE, _DOUBT = 1e-9, 1.5, 6
LEFTOVER_LAGS = 6
# Errors with a nugget are filtered row by row, which suits a series up to this long.
MOST_WHOLE = 5000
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
    carried, odd = np.full(len(lags), correlation, np.float64), lags != 1
    carried[odd] = _carried(correlation, lags[odd])
    white = columns.copy()
    white[..., 1:] -= carried[1:] * columns[..., :-1]
    white *= 1 / np.sqrt(1 - carried**2)
    return white


@frozen
class SerialErrors:
    """An AR(1) process, beside noise that has a share ``nugget`` of the variance and never lasts.

    In R: ``nlme::corExp(nugget = TRUE)``. Errors with a nugget remember their whole past, so their
    series cannot be cut into stretches.
    """

    correlation: float
    nugget: float = 0.0

    def whitened(self, columns: Floats, lags: Floats) -> Floats:
        if not self.nugget:
            return whitened(columns, lags, self.correlation)
        return np.asarray(_innovations([self], columns, lags)[0][0])


def _innovations(
    kinds: Sequence[SerialErrors], columns: Floats, lags: Floats
) -> tuple[Floats, Floats]:
    """For each kind, the columns as Kalman's filter whitens them, and each row's variance."""
    correlations, nuggets = np.array([(one.correlation, one.nugget) for one in kinds]).T
    carried = _carried(correlations, lags[:, None])
    variances = (1 - nuggets) * (1 - carried**2) + nuggets
    flat = columns.reshape(-1, len(lags)).T
    news = flat[:, :, None] - carried[:, None] * np.roll(flat, 1, axis=0)[:, :, None]
    noise = carried * nuggets
    variances[1:] += carried[1:] * noise[1:]
    for at in range(1, len(lags)):
        kept = noise[at] / variances[at - 1]
        variances[at] -= kept * noise[at]
        news[at] += kept * news[at - 1]
    news /= np.sqrt(variances)[:, None]
    return np.ascontiguousarray(news.T).reshape(len(kinds), *columns.shape), variances.T


@frozen
class LagSums:
    """For each lag, its number of rows and three kinds of cross-products.

    They are those of the changes, of the changes with the rows before, both ways round, and of the
    rows before.
    """

    lags: Mapping[float, tuple[int, Floats]] = field(default_factory=dict)

    @classmethod
    def of(cls, columns: Floats, lags: Floats, borrowed: int = 0) -> "LagSums":
        """``columns`` may have a first axis of several series that share their times.

        The ``borrowed`` first rows are there only to come before the rest.
        """
        layers, found = columns.reshape(-1, *columns.shape[-2:]), {}
        own = lags[borrowed:]
        for lag in np.unique(own[opens_run(own)]).tolist():
            has_it = np.append(np.zeros(borrowed, np.bool_), own == lag)
            found[lag] = int(has_it.sum()), _lag_products(layers, has_it, lag)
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
        carried = _carried(correlations[:, None], np.array(lags))
        fresh = 1 - carried**2
        weights = np.hstack([(1 - carried) ** power / fresh for power in range(3)])
        white = np.tensordot(weights, np.concatenate(products.swapaxes(0, 1)), 1)
        return LagProfile(correlations, white, n_layers * np.log(fresh) @ counts, n_layers * self.n)


def _lag_products(layers: Floats, has_it: Flags, lag: float) -> Floats:
    """Along a run of rows, what each adds to the squares of the one before telescopes."""
    if lag == inf:
        return _squares(layers[..., has_it]) * np.eye(3)[0, :, None, None]
    starts, ends = np.flatnonzero(np.diff(has_it, prepend=False, append=False)).reshape(-1, 2).T
    if len(starts) == 1:
        later, earlier = layers[..., starts[0] : ends[0]], layers[..., starts[0] - 1 : ends[0] - 1]
    else:
        later, earlier = (layers.take(np.flatnonzero(has_it) - back, axis=2) for back in (0, 1))
    changes = _squares(later - earlier)
    risen = _squares(layers[..., ends - 1]) - _squares(layers[..., starts - 1])
    return np.array([changes, risen - changes, _squares(earlier)])


def correlations_to_try(n: int) -> Floats:
    """From 0 to so near 1 that ``n`` periods cannot tell it from a random walk."""
    near_one = 1 - np.outer(10.0 ** -np.arange(3, 12), [7, 5, 3, 2, 1]).ravel()
    every = np.concatenate(
        [np.arange(0, 90, 2) / 100, np.arange(90, 100) / 100, near_one.round(12)]
    )
    return every[every <= 1 - 0.25 / max(n, 25)]


@frozen(eq=False)
class LagProfile:
    """At each of the ``correlations``, the ``products`` of the whitened columns.

    The last column is the outcome. A correlation is referred to by its place.
    """

    correlations: Floats
    products: Floats
    log_determinants: Floats
    n: float

    @classmethod
    def of_whole(
        cls, kinds: Sequence[SerialErrors], columns: Floats, lags: Floats, n_layers: float
    ) -> "LagProfile":
        """For errors of any kind, from all the rows at once."""
        white, variances = _innovations(kinds, columns, lags)
        correlations, logs = np.array([one.correlation for one in kinds]), np.log(variances)
        products = np.sum(white @ white.mT, axis=1)
        return cls(correlations, products, n_layers * logs.sum(axis=1), n_layers * len(lags))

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
        # An exact fit leaves nothing, or less by the rounding of any of its columns.
        products += np.eye(len(places) + 1) * (1e-13 * products + 1e-300)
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
        factor, (own, other) = self.factor(at), self.variances([at, at + step])
        ratios = factor @ np.linalg.solve(self.products[at + step, :-1, :-1], factor.T)
        return matrix_log(other / own * ratios) / max(float(rises[step]), 1)

    def factor(self, at: int) -> Floats:
        return cholesky(self.products[at, :-1, :-1])

    def variances(self, at: list[int] | slice) -> Floats:
        """Those of the whitened errors, at these correlations."""
        products = self.products[at]
        given, outcome = products[:, :-1, -1:], products[:, -1, -1]
        explained = given.mT @ np.linalg.solve(products[:, :-1, :-1], given)
        left = np.maximum(outcome - explained[:, 0, 0], 1e-14 * outcome + 1e-300)
        return np.asarray(left / (self.n - given.shape[1]))

    def left_over(self, at: int, held: Places, places: Places) -> Floats:
        """The cross-products of what the ``held`` columns leave of these."""
        both, size = np.array([*held, *places], np.intp), len(held)
        products = self.products[at].take(both, axis=0).take(both, axis=1)
        shared = products[:size, size:]
        explained = shared.T @ np.linalg.solve(products[:size, :size], shared)
        return np.asarray(products[size:, size:] - explained)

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


def matrix_log(ratios: Floats) -> Floats:
    return _of_eigenvalues(ratios, lambda sizes: np.log(sizes.clip(1e-9, 1e9)))


def _of_eigenvalues(matrix: Floats, function: Callable[[Floats], Floats]) -> Floats:
    sizes, directions = np.linalg.eigh(matrix)
    return np.asarray(directions * function(sizes) @ directions.T)


@frozen(eq=False)
class Leftovers:
    """What whitening missed: unequal variance, and rows that are still like their neighbours.

    At each lag from 0, ``alike`` sums the products of the residuals and ``columns`` those of the
    orthonormal columns, but at lag 0 each row is weighted by its own variance. In ``levered`` it is
    weighted by its leverage. ``fourths`` sums the residuals' fourth powers.
    """

    alike: Floats
    columns: Floats
    levered: Floats
    fourths: float

    @classmethod
    def none(cls, width: int) -> "Leftovers":
        products = np.zeros((LEFTOVER_LAGS + 1, width, width))
        return cls(np.zeros(LEFTOVER_LAGS + 1), products, products[0], 0.0)

    @classmethod
    def of(cls, columns: Floats, residuals: Floats, lags: Floats, borrowed: int) -> "Leftovers":
        """Both have a first axis of layers. The residuals have variance 1.

        Adding a row's leverage to its square gives it the common variance where it has no residual
        to show its own, as at the step of a series that wanders.
        """
        own, left, end = columns[..., borrowed:], residuals[:, borrowed:], len(lags)
        scores, leverages = np.einsum("ljn,ln->jn", own, left), np.einsum("ljn,ljn->ln", own, own)
        levered, series = _squares(own * np.sqrt(leverages)[:, None]), np.cumsum(lags == inf)
        alike, products = np.zeros(LEFTOVER_LAGS + 1), np.zeros((LEFTOVER_LAGS + 1, *levered.shape))
        alike[0], products[0] = np.vdot(left, left), scores @ scores.T + levered
        for lag in range(1, min(LEFTOVER_LAGS + 1, end)):
            later = slice(max(borrowed, lag), end)
            earlier = slice(later.start - lag, end - lag)
            ahead, following = columns[..., later], residuals[:, later]
            if series[0] < series[-1]:
                same = series[later] == series[earlier]
                ahead, following = ahead * same, following * same
            alike[lag] = np.vdot(following, residuals[:, earlier])
            products[lag] = np.sum(ahead @ columns[..., earlier].mT, axis=0)
        return cls(alike, products, levered, float(np.vdot(left**2, left**2)))

    def __add__(self, other: "Leftovers") -> "Leftovers":
        return Leftovers(*map(add, vars(self).values(), vars(other).values()))

    def widening(self, n: float, discount: float = 0.0) -> tuple[Floats, Floats]:
        """A root of the sandwich, and the relative error of what the lags add to it.

        They add Bartlett's formula for those that stand out, and beyond the last it fades at the
        same pace. Neither they nor unequal variances may narrow the model's own errors.

        A label may change so seldom that a few rows make up the sandwich. What they add can be
        given a ``discount`` in step with its own variance, which their kurtosis shows.
        """
        alike = self.alike[1:] / (self.alike[0] or 1)
        alike = alike * (abs(alike) > _BEYOND_CHANCE / sqrt(n))
        lagged = alike[:, None, None] * (self.columns[1:] + self.columns[1:].mT) / 2

        added = 2 * (lagged.sum(axis=0) + _of_eigenvalues(lagged[-1], partial(_beyond, n)))
        kurtosis = discount * max(n * self.fourths / max(self.alike[0], 1e-150) ** 2 - 3, 0)
        trust = _of_eigenvalues(self.levered, lambda sizes: (1 + kurtosis * sizes.clip(0)) ** -0.5)
        excess = _of_eigenvalues(self.columns[0], lambda sizes: (sizes - 1).clip(0))
        by_rows = _of_eigenvalues(trust @ excess @ trust, lambda sizes: np.sqrt(1 + sizes))
        by_lags = _of_eigenvalues(added, lambda sizes: np.sqrt(1 + sizes.clip(0)))
        doubt = _of_eigenvalues(
            added, lambda sizes: np.sqrt(np.minimum(_DOUBT * sizes.clip(0) / n, 1))
        )
        return by_rows @ by_lags, doubt


def _squares(layers: Floats) -> Floats:
    return np.asarray(sum(layer @ layer.T for layer in layers))


def _beyond(n: float, last: Floats) -> Floats:
    """The sum over all later lags, if they fade at the pace that led to the last one."""
    pace = last.clip(0, 1 - 1 / max(n, 1)) ** (1 / LEFTOVER_LAGS)
    return np.asarray(np.minimum(last.clip(0) * pace / (1 - pace), n))


def variance_ratio(products: Floats, n: int) -> float:
    """Bartlett's, for a correlation of two series whose autocorrelations have these products."""
    return max(1 + 2 * float(products.sum() + _beyond(n, products[-1:])[0]), 1.0)
