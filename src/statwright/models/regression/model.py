"""A fitted model: all that is needed to predict from it, and none of its rows."""

from dataclasses import dataclass
from math import log, nan
from typing import Any

import numpy as np

from statwright.models.design import Columns, DesignMatrix
from statwright.models.fitting.settings import Family
from statwright.models.formula.arithmetic import Expression
from statwright.numerics.arrays import Flags, Floats
from statwright.numerics.estimates import Estimates, reference_for
from statwright.numerics.likelihoods import (
    Cumulative,
    Likelihood,
    Logistic,
    Multinomial,
    PoissonLikelihood,
)

LIKELIHOODS: dict[Family, Likelihood] = {
    "logistic": Logistic(),
    "poisson": PoissonLikelihood(),
    "multinomial": Multinomial(),
    "ordinal": Cumulative(),
}
LOG_BASES = {"log": 1.0, "log2": log(2), "log10": log(10)}
_INVERSES: dict[str, Any] = {
    "log": np.exp,
    "log2": np.exp2,
    "log10": lambda values: 10.0**values,
    "log1p": np.expm1,
    "sqrt": lambda values: np.maximum(values, 0) ** 2,
}


@dataclass(frozen=True)
class Outcome:
    """The left side. A logistic model's ``levels`` are the other label and then the event."""

    expression: Expression
    levels: tuple[str, ...] = ()
    unit: str | None = None

    @property
    def is_undone(self) -> bool:
        """Whether predictions undo a logarithm or a root, to be in the column's own units."""
        return not self.levels and self.expression.operation in _INVERSES

    @property
    def name(self) -> str:
        """What is predicted."""
        return (self.expression.parts[0] if self.is_undone else self.expression).label

    def undo(self, values: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return _INVERSES[self.expression.operation](values) if self.is_undone else values


@dataclass(frozen=True)
class RegressionModel:
    """``estimates`` run over the design's shifted columns, for each linear predictor in turn.

    An aliased column's estimate is 0, and ``relations`` has a row for each: a combination of
    columns that was 0 in every row fitted. ``dispersion`` is a linear model's residual variance
    at weight 1, or the variance of a count over its mean. ``cautions`` are the codes of the
    fit's findings.
    """

    family: Family
    formula: str
    outcome: Outcome
    design: DesignMatrix
    estimates: Estimates
    relations: Floats
    dispersion: float = nan
    weights: str | None = None
    cautions: tuple[str, ...] = ()

    @property
    def coefficients(self) -> Floats:
        """A row for each linear predictor."""
        return self.estimates.values.reshape(-1, len(self.design))

    def contrast(self, row: Floats, predictor: int = 0) -> Floats:
        """Weights on the design's columns, as weights on all estimates."""
        contrast = np.zeros_like(self.coefficients)
        contrast[predictor] = row
        return contrast.ravel()

    def coefficient(self, index: int, predictor: int = 0) -> Floats:
        """The contrast that gives a coefficient of the unshifted design."""
        row = -self.design.shifts if not self.design.regressors[index].parts else None
        row = np.zeros(len(self.design)) if row is None else row
        row[index] = 1
        return self.contrast(row, predictor)

    def slopes(self, columns: list[int]) -> Floats:
        """The contrasts that are all 0 when these columns have no part in the model."""
        predictors = range(len(self.coefficients) if self.family == "multinomial" else 1)
        rows = [self.coefficient(index, k) for k in predictors for index in columns]
        return np.reshape(rows, (-1, len(self.estimates.values)))

    def estimable(self, x: Floats) -> Flags:
        """Which rows keep to the relations, and so have a prediction that the data determine."""
        sizes = abs(self.relations) @ (abs(x) + abs(self.design.shifts)[:, None]) + 1e-3
        return np.all(abs(self.relations @ x) <= 1e-7 * sizes, axis=0)

    def linear_predictors(self, columns: Columns, n: int) -> tuple[Floats, Floats]:
        """Their values, NaN where there is none, and the design matrix behind them."""
        with np.errstate(all="ignore"):
            x = self.design.matrix(columns, n)
            eta = self.coefficients @ x + self.design.offset(columns)
            defined = np.isfinite(eta).all(axis=0) & self.estimable(x)
        return np.where(defined, eta, nan), np.where(defined, x, nan)

    def response(self, eta: Floats) -> Floats:
        """Predictions in the outcome's units; or a row of probabilities for each level."""
        if self.family == "linear":
            return self.outcome.undo(eta)
        return LIKELIHOODS[self.family].expected(eta)

    def critical(self, level: float) -> float:
        return reference_for(self.estimates.df).upper_quantile((1 - level) / 2)

    def std_errors(self, x: Floats) -> Floats:
        """Of the first linear predictor."""
        return np.linalg.norm(self.estimates.root[: len(x)].T @ x, axis=0)

    def band(self, columns: Columns, n: int, level: float) -> tuple[Floats, Floats, Floats]:
        """The prediction and its confidence limits, for a model of one linear predictor."""
        eta, x = self.linear_predictors(columns, n)
        margin = self.critical(level) * self.std_errors(x)
        middle, low, high = (self.response(eta + side * margin)[-1] for side in (0, -1, 1))
        return middle, low, high
