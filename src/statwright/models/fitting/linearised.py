"""A model of any family as least squares near given coefficients, on rows in the order of time."""

from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from statwright.core.frozen import frozen
from statwright.models.families.family import Family
from statwright.models.fitting.neighbours import gaps_before, n_borrowed
from statwright.models.fitting.residuals import Residuals, Working
from statwright.models.fitting.rows import DesignBlock, ModelRows
from statwright.models.time_terms import TimeTerms
from statwright.numerics.arrays import Floats, Ints
from statwright.numerics.likelihoods import expit
from statwright.numerics.serial import SerialErrors, rounded_lags, whitened

_NUDGE, _LEAST_VARIANCE = 1e-4, 0.01
# A count's local rate is that of a row and so many before it, with a few more that fit exactly.
LOCAL_LAGS, _PRIOR_COUNT = 7, 3.0


@frozen(eq=False)
class Stretch:
    """Rows that follow one another. The ``borrowed`` first ones were also the last of another.

    ``columns`` has a layer for each value that a row has, which is one unless the outcome has
    several levels. In it are the slopes along each parameter, and last the residual.
    """

    columns: Floats
    lags: Floats
    borrowed: int = 0

    def as_changes(self, correlation: float) -> "Stretch":
        """Whitened. A series' first row is still a level, so nothing carries over from it."""
        lags = np.where(np.roll(self.lags, 1) < np.inf, self.lags, np.inf)
        return Stretch(whitened(self.columns, self.lags, correlation), lags, self.borrowed)


@frozen(eq=False)
class Linearised:
    """A model whose ``point`` moves it from ``start``: along ``directions``, then the held terms.

    Rows keep the weights that they have at the start, so that no prediction near 0 can give one
    of them a weight without bound. Counts whose rate wanders may be far from any prediction, so a
    model that ``is_local`` takes them on the log scale, near the rate of the last few rows.
    Where a term separates the outcome, each row is given a share of an ``added`` case, as in
    Firth's method when all leverages are alike (Clogg and others, 1991).
    """

    family: Family
    start: Floats
    directions: Floats
    held: TimeTerms
    point: Floats
    is_local: bool = False
    added: float = 0.0

    @cached_property
    def n_predictors(self) -> int:
        return len(self.start)

    @cached_property
    def slopes(self) -> Floats:
        """How each of a held column's parameters enters the linear predictors."""
        size = self.n_predictors
        return np.eye(size) if self.family.has_slopes_by_level else np.ones((size, 1))

    @property
    def n_own(self) -> int:
        return self.directions.shape[-1]

    @property
    def width(self) -> int:
        return self.n_own + len(self.held) * self.slopes.shape[1]

    @property
    def coefficients(self) -> Floats:
        """The design's, with a row for each linear predictor."""
        return self.start + self.directions @ self.point[: self.n_own]

    def holding(self, held: TimeTerms) -> "Linearised":
        """The model at its start, with these terms."""
        moved = replace(self, held=held)
        return replace(moved, point=np.zeros(moved.width))

    def predictors(self, block: DesignBlock, held: Floats) -> Floats:
        effects = self.point[self.n_own :].reshape(len(held), self.slopes.shape[1])
        return block.shifted(self.coefficients @ block.x + self.slopes @ effects.T @ held)

    def columns(self, block: DesignBlock) -> Floats:
        assert block.period is not None
        if self.family.is_least_squares or self.is_local:
            return self._plain_columns(block)[None]
        held = self.held.columns(block.period, block.series)
        own, eta = self.directions.transpose(0, 2, 1) @ block.x, self.predictors(block, held)
        rises, residuals = self._rises(eta), (self._observed(block) - self._expected(eta))[:, None]
        along = np.einsum("ckn,ks->csn", rises, self.slopes)[:, None] * held[:, None]
        parts = np.einsum("ckn,kjn->cjn", rises, own), along.reshape(len(rises), -1, len(block))
        columns = np.concatenate([*parts, residuals], axis=1)
        return np.multiply(columns, self.root_weights(block)[:, None], out=columns)

    def _plain_columns(self, block: DesignBlock) -> Floats:
        assert block.period is not None
        columns = np.empty((self.width + 1, len(block)))
        np.matmul(self.directions[0].T, block.x, out=columns[: self.n_own])
        held = self.held.columns(block.period, block.series, out=columns[self.n_own : -1])
        eta = self.predictors(block, held)[0]
        columns[-1] = _local_residuals(block, eta) if self.is_local else block.y - eta
        return columns if block.weights is None else columns * np.sqrt(block.weights)

    def stretch(self, block: DesignBlock) -> Stretch:
        return Stretch(self.columns(block), rounded_lags(gaps_before(block)), n_borrowed(block))

    def _observed(self, block: DesignBlock) -> Floats:
        size = self.n_predictors
        if self.family.is_ordered:
            return (block.y > np.arange(size)[:, None]).astype(np.float64)
        levels = np.arange(size + 1)[:, None]
        seen = block.y[None] if self.family.has_one_predictor else block.y == levels
        added = self.added if block.weights is None else self.added / block.weights
        return np.asarray((seen + added / (size + 1)) / (1 + added * (not self.family.is_count)))

    def _expected(self, eta: Floats) -> Floats:
        likelihood = self.family.likelihood
        assert likelihood is not None
        if self.family.is_ordered:
            return expit(eta)
        return likelihood.expected(eta)[-1 if self.family.has_one_predictor else 0 :]

    def _rises(self, eta: Floats) -> Floats:
        """The slope of each expected value in each linear predictor."""
        nudges = _NUDGE * np.eye(len(eta))[..., None]
        rises = [self._expected(eta + nudge) - self._expected(eta - nudge) for nudge in nudges]
        return np.stack(rises, axis=1) / (2 * _NUDGE)

    def weights_of_terms(self, block: DesignBlock) -> Floats:
        """What a further term of the one linear predictor would be multiplied by."""
        assert block.period is not None
        if self.family.is_least_squares or self.is_local:
            return np.ones(len(block)) if block.weights is None else np.sqrt(block.weights)
        eta = self.predictors(block, self.held.columns(block.period, block.series))
        return np.asarray(self.root_weights(block) * self._rises(eta)[0])

    def root_weights(self, block: DesignBlock) -> Floats:
        """One over each value's standard deviation at the start, but for a common scale."""
        weights = np.ones(len(block)) if block.weights is None else block.weights
        likelihood, eta = self.family.likelihood, block.shifted(self.start @ block.x)
        assert likelihood is not None
        variances = self._expected(eta)
        if self.family.is_ordered:
            variances = variances * (1 - variances)
        elif self.family.has_one_predictor:
            curvature = likelihood.scoring().derivatives(eta, block.y).curvature[0, 0]
            variances = self._rises(eta)[0] ** 2 / np.maximum(curvature, 1e-30)
        return np.asarray(
            1 / np.sqrt(np.maximum(variances / weights, _LEAST_VARIANCE / weights**2))
        )


def _local_residuals(block: DesignBlock, eta: Floats) -> Floats:
    """The log of each count over its prediction, as a straight line from the local ratio."""
    both, series = np.array([block.y, np.exp(eta.clip(-50, 50))]), block.series
    sums = both + _PRIOR_COUNT
    for lag in range(1, LOCAL_LAGS + 1):
        sums[:, lag:] += both[:, :-lag] * (series is None or series[lag:] == series[:-lag])
    ratios = sums[0] / sums[1]
    return np.asarray(np.log(ratios) + block.y / (ratios * both[1]) - 1)


@frozen(kw_only=True)
class SerialWorking(Working):
    """The same for the checks, whose residuals are what does not carry over from the row before.

    Its blocks are stretches. Its ``transform`` makes the whitened columns orthonormal.
    """

    model: Linearised
    errors: SerialErrors
    means: Floats
    has_intercept: bool

    def centre(self, kept: Ints) -> Floats:
        return self.means

    def residuals(self, block: DesignBlock) -> "Residuals":
        stretch = self.model.stretch(block)
        white = block.counted(self.errors.whitened(stretch.columns[0], stretch.lags))
        eta, z = self.coefficients @ block.x, self.transform.T @ white[:-1]
        return _Whitened(self, block, eta, None, white[-1] / self.scale, stretch.lags, z)

    def drawn(self, rows: ModelRows, some: DesignBlock) -> Residuals:
        """Those of ``some`` of the rows, each of which needs the one before it."""
        found = np.hstack(rows.fold(partial(self._among, np.sort(some.row_numbers))))
        numbers, pearson, *z = found[:, np.argsort(found[0])]
        assert len(numbers) == len(some)
        eta, lags = self.coefficients @ some.x, np.full(len(some), np.inf)
        return _Whitened(self, some, eta, None, pearson, lags, np.array(z))

    def _among(self, row_numbers: Ints, block: DesignBlock) -> list[Floats]:
        places = np.searchsorted(row_numbers, block.row_numbers)
        wanted = row_numbers.take(places, mode="clip") == block.row_numbers
        wanted[: n_borrowed(block)] = False
        if not (self.errors.nugget or self.model.is_local):
            needed = np.append(0, 1 + np.flatnonzero((wanted | np.roll(wanted, -1))[1:]))
            block, wanted = block.take(needed), wanted[needed]
        found = self.residuals(block)
        return [np.vstack([block.row_numbers, found.pearson, found.z])[:, wanted]]


@frozen
class _Whitened(Residuals):
    working: SerialWorking
    lags: Floats
    orthonormal: Floats

    @cached_property
    def z(self) -> Floats:
        return self.orthonormal

    @cached_property
    def on_coefficients(self) -> Floats:
        """The intercept centres all the rows, though a walk's first row alone would fix it."""
        z = self.z[self.working.has_intercept :]
        return np.asarray(np.einsum("ij,ij->j", z, z))

    def weighted(self, columns: Floats) -> Floats:
        weights = self.working.model.weights_of_terms(self.block)
        return self.working.errors.whitened(columns * weights, self.lags)
