"""Several estimates with their covariance: contrasts, Wald tests, and Rubin's rules."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf, isfinite, nan, sqrt
from typing import Self

import numpy as np

from statwright.core.frozen import frozen
from statwright.numerics.arrays import Floats
from statwright.numerics.distributions import (
    ChiSquare,
    Estimate,
    FisherF,
    Normal,
    StudentT,
    Symmetric,
)
from statwright.numerics.least_squares import invert, upper

_SINGULAR, _VERY_MANY = 1e-13, 1e9


@frozen
class JointTest:
    """An F statistic, or a chi-square one where ``df_residual`` is infinite."""

    statistic: float
    df: float
    df_residual: float = inf

    @property
    def p_value(self) -> float:
        if not self.df or np.isnan(self.statistic):
            return nan
        if isfinite(self.df_residual):
            return FisherF(self.df, self.df_residual).sf(self.statistic)
        return ChiSquare(self.df).sf(self.statistic)


def reference_for(df: float) -> Symmetric:
    return StudentT(df) if isfinite(df) else Normal()


def root_of(covariance: Floats, floor: float = 0.0) -> Floats:
    """A matrix that times its transpose gives this one, with no eigenvalue under ``floor``."""
    sizes, directions = np.linalg.eigh(covariance)
    sizes[sizes < _SINGULAR * sizes.max(initial=0)] = 0
    return directions * np.sqrt(np.maximum(sizes, floor))


@frozen
class Estimates:
    """``values`` whose covariance is ``root @ root.T``, estimated on ``df`` degrees of freedom.

    The root keeps twice the digits that the covariance would when predictors are nearly alike.
    """

    values: Floats
    root: Floats
    df: float = inf

    def mapped(self, matrix: Floats) -> Self:
        """The estimates of this matrix times the values."""
        return replace(self, values=matrix @ self.values, root=matrix @ self.root)

    def std_errors(self, contrasts: Floats) -> Floats:
        return np.linalg.norm(contrasts @ self.root, axis=-1)

    def estimate(self, contrast: Floats) -> Estimate:
        """One weighted sum of the values."""
        error = float(self.std_errors(contrast))
        return Estimate(float(contrast @ self.values), error, reference_for(self.df_of(contrast)))

    def df_of(self, contrast: Floats) -> float:
        return self.df

    def df_of_each(self, contrasts: Floats) -> Floats | float:
        """For the intervals of many predictions. One number serves them all."""
        return self.df

    def whitened(self, contrasts: Floats) -> Floats | None:
        """Uncorrelated contrasts of variance 1, each built from itself and those before it."""
        spread = contrasts @ self.root
        if len(contrasts) > spread.shape[1]:
            return None
        factor = upper(spread.T)
        if np.any(abs(np.diag(factor)) <= _SINGULAR * np.linalg.norm(spread, axis=1)):
            return None
        return invert(factor).T @ contrasts

    def test(self, contrasts: Floats, ignoring: Floats | None = None) -> JointTest:
        """Wald's test that the contrasts are all 0, in the model that lacks those ``ignoring``.

        This is the type II test of ``car::Anova``.
        """
        size = len(contrasts)
        white = self.whitened(contrasts if ignoring is None else np.vstack([ignoring, contrasts]))
        if white is None or not size:
            return JointTest(nan, size, self.df)
        return self._wald(white[-size:])

    def hotelling(self, contrasts: Floats) -> tuple[float, float]:
        """The factor by which these contrasts' F shrinks in a small sample, and its residual df."""
        return 1.0, self.df

    def _wald(self, white: Floats) -> JointTest:
        total, (factor, df) = float(np.sum((white @ self.values) ** 2)), self.hotelling(white)
        return JointTest(
            factor * total / len(white) if isfinite(self.df) else total, len(white), df
        )


@frozen(kw_only=True)
class Satterthwaite(Estimates):
    """Estimates whose covariance rests on several variances. In R: ``lmerTest::contest``.

    ``df`` is that of the residual variance alone. Each of ``moves`` is how the covariance changes,
    between ``root`` and its transpose, with one standard error in a direction of the others.
    """

    moves: Floats

    def df_of(self, contrast: Floats) -> float:
        return float(self.df_of_each(contrast[None])[0])

    def df_of_each(self, contrasts: Floats) -> Floats:
        return self._df(contrasts @ self.root)

    def _df(self, spread: Floats) -> Floats:
        lengths = np.linalg.norm(spread, axis=1, keepdims=True)
        unit = spread / np.where(lengths > 0, lengths, 1)
        squares = (np.sum(unit @ move * unit, axis=1) ** 2 for move in self.moves)
        return 2 / sum(squares, np.full(len(unit), 2 / self.df))

    def test(self, contrasts: Floats, ignoring: Floats | None = None) -> JointTest:
        """Fai and Cornelius's df, from those of the contrasts' principal directions."""
        found, spread = super().test(contrasts, ignoring), contrasts @ self.root
        if np.isnan(found.statistic):
            return found
        if ignoring is not None and len(ignoring):
            basis = np.linalg.qr((ignoring @ self.root).T)[0]
            spread = spread - spread @ basis @ basis.T
        each = self._df(np.linalg.svd(spread, full_matrices=False)[2])
        if each.min() <= 2:
            return replace(found, df_residual=float(each.min()))
        return replace(found, df_residual=2 + len(each) / float(np.sum(1 / (each - 2))))


def with_errors_of(values: Floats, parts: Sequence[Estimates]) -> Satterthwaite:
    """Values whose error is the sum of those of some independent parts, each with its own df."""
    root, moves, start = np.hstack([part.root for part in parts]), [], 0
    for part in parts:
        size = part.root.shape[1]
        own = [sqrt(2 / part.df) * np.eye(size), *getattr(part, "moves", ())]
        moves += [np.pad(move, (start, root.shape[1] - start - size)) for move in own]
        start += size
    return Satterthwaite(values, root, _VERY_MANY, moves=np.array(moves))


@frozen(kw_only=True)
class Pooled(Estimates):
    """Estimates over imputations, of which one shows the df of ``complete`` data.

    In R: ``mice::pool``.
    """

    complete: Estimates
    within: Estimates
    between: Floats

    @classmethod
    def of(cls, fits: Sequence[Estimates]) -> "Pooled":
        m, values = len(fits), np.array([fit.values for fit in fits])
        mean, complete = values.mean(axis=0), min(fits, key=lambda fit: fit.df)
        within = _narrowed(np.hstack([fit.root for fit in fits]) / sqrt(m))
        between = (values - mean).T * sqrt((1 + 1 / m) / (m - 1))
        total = _narrowed(np.hstack([within, between]))
        inner = Estimates(mean, within, complete.df)
        return cls(mean, total, complete.df, complete=complete, within=inner, between=between)

    @property
    def m(self) -> int:
        return self.between.shape[1]

    def share_between(self, contrast: Floats) -> float:
        """The share of the variance that comes from the gaps."""
        total = float(self.std_errors(contrast))
        return (float(np.linalg.norm(contrast @ self.between)) / total) ** 2 if total else 0.0

    def df_of(self, contrast: Floats) -> float:
        complete = self.complete.df_of(contrast)
        return _barnard_rubin(self.share_between(contrast), self.m - 1, complete)

    def missing_information(self, contrast: Floats) -> float:
        """The fraction of the information on this contrast that the gaps have cost."""
        share = self.share_between(contrast)
        return share + (1 - share) * 2 / (self.df_of(contrast) + 3)

    def whitened(self, contrasts: Floats) -> Floats | None:
        return self.within.whitened(contrasts)

    def _wald(self, white: Floats) -> JointTest:
        """Li, Raghunathan and Rubin's D1, with its df bounded as Barnard and Rubin bound a t's."""
        k, t = len(white), len(white) * (self.m - 1)
        increase = max(float(np.sum((white @ self.between) ** 2)) / k, 1e-12)
        statistic = float(np.sum((white @ self.values) ** 2)) / k / (1 + increase)
        share = increase / (1 + increase)
        if k == 1 or t <= 4:
            df_between = t * (1 + 1 / k) / 2
        else:
            df_between = (4 + (t - 4) * (1 + (1 - 2 / t) / increase) ** 2) * share**2
        factor, df = self.complete.hotelling(white)
        return JointTest(factor * statistic, k, min(_barnard_rubin(share, df_between, df), 1e15))


def _barnard_rubin(share: float, df_between: float, df_complete: float) -> float:
    observed = (df_complete + 1) / (df_complete + 3) * df_complete if isfinite(df_complete) else inf
    inverse = share**2 / df_between + 1 / (observed * max(1 - share, 1e-12))
    return 1 / inverse if inverse > 1e-15 else inf


def _narrowed(root: Floats) -> Floats:
    """A root of the same covariance with no more columns than rows."""
    return upper(root.T).T
