"""A model with coefficients: their estimates, and all that follows from those without its rows."""

from collections.abc import Collection, Iterator
from math import log, nan
from typing import Any, ClassVar, cast

import numpy as np

from statwright.core import words
from statwright.core.findings import Finding
from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.models.design import Columns, DesignMatrix, Variable, names_in
from statwright.models.families.family import Family
from statwright.models.formula.arithmetic import Expression
from statwright.models.formula.terms import Term
from statwright.models.model import ModelInput, label_columns
from statwright.numerics.arrays import Flags, Floats, Ints
from statwright.numerics.distributions import StudentT
from statwright.numerics.estimates import Estimates, reference_for

LOG_BASES = {"log": 1.0, "log2": log(2), "log10": log(10)}
_INVERSES: dict[str, Any] = {
    "log": np.exp,
    "log2": np.exp2,
    "log10": lambda values: 10.0**values,
    "log1p": np.expm1,
    "sqrt": lambda values: np.maximum(values, 0) ** 2,
}
_RELAYED = {
    "nonlinear": "a curve that it misses",
    "unequal_variance": "unequal variance",
    "non_normal_residuals": "residuals that are far from normal",
    "unequal_slopes": "slopes that differ among groups",
    "separation": "separation",
    "non_proportional_hazards": "hazard ratios that change with time",
    "influential": "a few rows of great influence",
    "varying_slopes": "slopes that differ among its units",
    "not_converged": "variances that did not settle",
}


def _reach(df: Any, level: float) -> Any:
    """The standard errors from a prediction to its limits, on one df or on one for each."""
    return (StudentT(df) if np.ndim(df) else reference_for(df)).upper_quantile((1 - level) / 2)


def _at_right_angles(rows: Floats) -> Floats:
    """Orthonormal rows that span all that these rows do not."""
    rows = rows[rows.any(axis=1)]
    if not rows.size:
        return np.eye(rows.shape[1])
    _, sizes, directions = np.linalg.svd(rows / np.linalg.norm(rows, axis=1, keepdims=True))
    return directions[np.count_nonzero(sizes > 1e-7) :]


@frozen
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

    @property
    def success(self) -> str:
        """What is counted among the trials."""
        return (self.expression.trials and self.expression.parts[0].name) or "a success"

    def undo(self, values: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return _INVERSES[self.expression.operation](values) if self.is_undone else values


@frozen
class Coefficient:
    """A row of the table of coefficients: a ``column`` of the design, in one linear ``predictor``.

    ``outcome`` is the level that it concerns, where each has slopes of its own.
    """

    term: str
    column: int
    predictor: int
    outcome: str | None = None
    is_threshold: bool = False

    @property
    def name(self) -> str:
        return self.term if self.outcome is None else f"{self.outcome}: {self.term}"


@frozen
class RegressionModel:
    """A ``Model`` that is four things: values, their covariance, their df, and ``expected``.

    ``estimates`` has the first three, over the design's shifted columns, for each linear predictor
    in turn. An aliased column's estimate is 0, and ``relations`` has a row for each: a combination
    of it and earlier columns that was 0 in every row fitted. ``dispersion`` is a linear model's
    residual variance at weight 1, or else the mean squared Pearson residual. ``cautions`` are the
    codes of the fit's findings.
    """

    kind: ClassVar[str] = "regression"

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
    def target(self) -> str:
        return self.outcome.name

    @property
    def levels(self) -> tuple[str, ...]:
        return self.outcome.levels

    @property
    def width(self) -> int:
        return len(self.design)

    @property
    def inputs(self) -> list[ModelInput]:
        """A column that is only in an offset is not estimated from, so it may take any value."""
        in_terms, variables = names_in(*self.design.terms), self.design.variables
        inputs = [ModelInput(variable, name in in_terms) for name, variable in variables.items()]
        if self.weights is not None and self.weights not in variables:
            inputs.append(ModelInput(Variable(self.weights, "number"), False, "expected", True))
        return inputs

    @property
    def n_predictors(self) -> int:
        return len(self.estimates.values) // self.width

    @lazy
    def kept(self) -> Ints:
        """The design's columns that are not aliased."""
        aliased = [np.flatnonzero(relation)[-1] for relation in self.relations]
        return np.setdiff1d(np.arange(self.width), aliased)

    def columns_of(self, *terms: Term) -> list[int]:
        """Where these terms' estimated columns stand in the design."""
        kept = set(self.kept.tolist())
        return [index for term in terms for index in self.design.terms[term] if index in kept]

    @lazy
    def coefficients(self) -> list[Coefficient]:
        """In the order of their table, where thresholds come last."""
        terms, levels, predictors = self.design.labels, self.levels, range(self.n_predictors)
        if self.family.is_ordered:
            cuts = (f"Threshold[{levels[k]}/{levels[k + 1]}]" for k in predictors)
            slopes = [Coefficient(term, at, 0) for at, term in enumerate(terms) if at]
            return slopes + [Coefficient(cut, 0, k, None, True) for k, cut in enumerate(cuts)]
        outcomes = levels[1:] if self.family.has_slopes_by_level else [None]
        return [
            Coefficient(term, at, k, outcome)
            for k, outcome in enumerate(outcomes)
            for at, term in enumerate(terms)
            if at or not self.family.is_duration
        ]

    def contrast(self, row: Floats, predictor: int = 0) -> Floats:
        """Weights on the design's columns, as weights on all estimates."""
        contrast = np.zeros((self.n_predictors, self.width))
        contrast[predictor] = row
        return contrast.ravel()

    def contrast_of(self, column: int, predictor: int = 0) -> Floats:
        """The contrast that gives a coefficient of the unshifted design, or a threshold."""
        is_intercept = not self.design.regressors[column].parts
        row = -self.design.shifts if is_intercept else np.zeros(self.width)
        row[column] = 1
        return self.contrast(-row if is_intercept and self.family.is_ordered else row, predictor)

    def slopes(self, columns: list[int]) -> Floats:
        """The contrasts that are all 0 when these columns have no part in the model."""
        predictors = range(self.n_predictors if self.family.has_slopes_by_level else 1)
        rows = [self.contrast_of(index, k) for k in predictors for index in columns]
        return np.reshape(rows, (-1, len(self.estimates.values)))

    def type_two(self, term: Term) -> tuple[Floats, Floats]:
        """The contrasts that test a term, and those of the interactions that the test ignores.

        They have only the rank that the term adds, so a school has none beside its teachers. But a
        term that is lost whole never takes all from another, since it then merely restates it.
        """
        terms = self.design.terms
        relatives = [other for other in terms if set(term) < set(other)]
        own, wider = self.columns_of(term), self.columns_of(*relatives)
        rest = [other for other in terms if not set(term) <= set(other)]
        if not own or not self._stand_ins(rest, own + wider).any():
            return self.slopes(own), self.slopes(wider)
        for held in (rest, list(filter(self.columns_of, rest))):
            stand_ins = self._stand_ins(held, own + wider)
            sizes = abs(stand_ins).max(axis=0, initial=0)
            sizes[sizes == 0] = 1
            stand_ins = stand_ins / sizes
            in_wider = np.eye(len(sizes))[len(own) :]
            of_term = self._stand_ins([term], wider) / sizes[len(own) :]
            ignored = _at_right_angles(np.vstack([stand_ins @ in_wider.T, of_term])) @ in_wider
            if len(tested := _at_right_angles(np.vstack([stand_ins, ignored]))):
                break
        slopes = self.slopes(own + wider)
        each = np.eye(len(slopes) // len(sizes))
        return np.kron(each, tested / sizes) @ slopes, np.kron(each, ignored / sizes) @ slopes

    def _stand_ins(self, terms: list[Term], columns: list[int]) -> Floats:
        """What each aliased column of these terms holds of those estimated columns."""
        aliased = np.setdiff1d(np.arange(self.width), self.kept)
        among = np.isin(aliased, [index for term in terms for index in self.design.terms[term]])
        return self.relations[among][:, columns]

    @lazy
    def reported(self) -> Estimates:
        """The estimates of ``coefficients``. Those of an aliased column are NaN."""
        contrasts = np.array([self.contrast_of(c.column, c.predictor) for c in self.coefficients])
        contrasts[[c.column not in self.kept for c in self.coefficients]] = nan
        return Estimates(contrasts @ self.estimates.values, contrasts @ self.estimates.root)

    @np.errstate(all="ignore")
    def is_estimable(self, x: Floats) -> Flags:
        """Whether the rows fitted determine each column of weights on the design."""
        sizes = abs(self.relations) @ (abs(x) + abs(self.design.shifts)[:, None]) + 1e-3
        return np.all(abs(self.relations @ x) <= 1e-7 * sizes, axis=0)

    def linear_predictors(
        self, columns: Columns, n: int, values: Floats | None = None
    ) -> tuple[Floats, Floats]:
        """Their values, NaN where the data determine none, and the design matrix behind them."""
        values = self.estimates.values if values is None else values
        with np.errstate(all="ignore"):
            x = self.design.matrix(columns, n)
            eta = values.reshape(-1, self.width) @ x + self.design.offset(columns)
        defined = np.isfinite(eta).all(axis=0) & self.is_estimable(x)
        return np.where(defined, eta, nan), np.where(defined, x, nan)

    def response(self, eta: Floats) -> Floats:
        """Predictions in the outcome's units; or a row of probabilities for each level."""
        likelihood = self.family.likelihood
        return likelihood.expected(eta) if likelihood else self.outcome.undo(eta)

    def expected(self, columns: Columns, n: int, values: Floats | None = None) -> Floats:
        """The response in these rows, from the estimates or from other ``values`` of them."""
        return self.response(self.linear_predictors(columns, n, values)[0])

    def _around(self, eta: Floats, margin: Floats) -> list[Floats]:
        return [self.response(eta + side * margin)[-1] for side in (-1, 1)]

    def _errors(self, x: Floats) -> Floats:
        return np.linalg.norm(self.estimates.root[: len(x)].T @ x, axis=0)

    def band(self, columns: Columns, n: int, level: float) -> list[Floats]:
        """The prediction and its confidence limits, for a model of one linear predictor."""
        eta, x = self.linear_predictors(columns, n)
        reach = _reach(self.estimates.df_of_each(x.T), level)
        return [self.response(eta)[-1], *self._around(eta, reach * self._errors(x))]

    @np.errstate(all="ignore")
    def predict(self, columns: Columns, n: int, level: float) -> dict[str, Floats]:
        """``conf_`` limits bound the mean or the probability, and ``predicted_`` ones a new row."""
        eta, x = self.linear_predictors(columns, n)
        error, df = np.empty(0), cast(Any, self.estimates.df)
        if self.family.has_one_predictor:
            error, df = self._errors(x), self.estimates.df_of_each(x.T)
        return self._predictions(columns, eta, error, (df, self.estimates.df), level)

    def _predictions(
        self,
        columns: Columns,
        eta: Floats,
        error: Floats,
        dfs: tuple[Any, Any],
        level: float,
        more: Any = 0.0,
    ) -> dict[str, Floats]:
        """``error`` is that of ``eta``, about which a new row's own has ``more`` variance.

        ``dfs`` are those of the error, and of a new row's own variance.
        """
        expected = self.response(eta)
        found = {"predicted": expected[0]}
        if self.levels:
            likeliest = np.where(np.isnan(eta[0]), nan, np.argmax(expected, axis=0))
            found = label_columns(self.levels, likeliest, expected)
        if not self.family.has_one_predictor:
            return found
        reach, own_reach = (_reach(df, level) for df in dfs)
        if likelihood := self.family.likelihood:
            mean, spread = expected[0] * np.exp(more / 2), np.sqrt(error**2 + np.expm1(more))
            limits = likelihood.limits(mean, spread, self.dispersion, level)
        else:
            weights = 1.0 if self.weights is None else columns.get(self.weights, nan)
            variance = self.dispersion / np.where(weights > 0, weights, nan)
            margin = np.hypot(reach * error, own_reach * np.sqrt(variance + more))
            limits = np.array(self._around(eta, margin))
        if limits is not None:
            found["predicted_low"], found["predicted_high"] = limits
        found["conf_low"], found["conf_high"] = self._around(eta, reach * error)
        return found

    def notes(self, level: float, given: Collection[str]) -> Iterator[str]:
        share = words.percent(level, 4)
        yield f"Model: {words.shortened(self.formula, 200)} ({self.family.name})."
        if self.levels:
            yield "The predicted label is the likeliest one."
        elif self.family.has_trials:
            yield (
                f"predicted is the chance of {self.outcome.success} in one trial, and conf_low "
                f"and conf_high are its {share} limits."
            )
        else:
            yield (
                f"predicted_low and predicted_high are {share} limits for one new row, and "
                "conf_low and conf_high are those for the prediction itself."
            )
        if self.family.is_binary:
            yield f"conf_low and conf_high are {share} limits for probability_{self.levels[1]}."
        if self.outcome.is_undone:
            undone = self.outcome.expression.text
            yield f"Predictions undo {undone}, so they are medians and not means."
        if self.weights is not None and self.weights not in given:
            yield f"Limits for a new row need its weight, and there is no column {self.weights}."

    def findings(self) -> Iterator[Finding]:
        if faults := [_RELAYED[code] for code in self.cautions if code in _RELAYED]:
            message = (
                f"The model's checks found {words.listing(faults)}, so its predictions or their "
                "intervals may be off in places."
            )
            yield Finding("model_checks", "caution", message)
