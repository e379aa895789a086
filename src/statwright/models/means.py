"""Adjusted means and average effects of any model with coefficients, by the delta method."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import groupby, product
from math import prod

import numpy as np

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.models.design import Columns, DesignMatrix, names_in
from statwright.models.fitting.problem import Problem
from statwright.models.formula.arithmetic import Expression
from statwright.models.regression.model import RegressionModel
from statwright.numerics.arrays import Floats
from statwright.numerics.contrasts import Contrasts
from statwright.numerics.estimates import JointTest
from statwright.numerics.fold import Batch

_MOST_NUMBERS, _NUDGE = 20_000_000, 1e-4


@frozen(eq=False)
class DerivedFigures:
    """Figures that follow from a model's coefficients, each with its gradient in them."""

    values: Floats
    gradients: Floats

    @classmethod
    def stacked(cls, parts: Sequence["DerivedFigures"]) -> "DerivedFigures":
        return cls(np.hstack([p.values for p in parts]), np.vstack([p.gradients for p in parts]))

    def __add__(self, other: "DerivedFigures") -> "DerivedFigures":
        return DerivedFigures(self.values + other.values, self.gradients + other.gradients)

    def __getitem__(self, rows: slice) -> "DerivedFigures":
        return DerivedFigures(self.values[rows], self.gradients[rows])

    def combined(self, weights: Floats) -> "DerivedFigures":
        """A weighted sum of them for each row. An undefined one spoils only sums that use it."""
        values = np.where(weights != 0, weights * self.values, 0).sum(axis=1)
        return DerivedFigures(values, weights @ np.nan_to_num(self.gradients, posinf=0, neginf=0))

    def estimated(self, model: RegressionModel) -> Contrasts:
        """Those that the data do not determine are NaN."""
        each = model.is_estimable(self.gradients.reshape(-1, model.width).T)
        known = each.reshape(-1, model.n_predictors).all(axis=1) & np.isfinite(self.values)
        found, gradients = np.full((3, len(known)), np.nan), self.gradients[known]
        found[0, known] = self.values[known]
        found[1, known] = model.estimates.std_errors(gradients)
        found[2, known] = list(map(model.estimates.df_of, gradients))
        return Contrasts(*found)

    def test_of_equality(self, model: RegressionModel) -> JointTest:
        """Of means on the model's own scale, among those that the data determine."""
        known = self.gradients[np.isfinite(self.estimated(model).values)]
        return model.estimates.test(known[1:] - known[:1])


@frozen
class ReferenceGrid:
    """Every combination of some values of each predictor. In R: ``emmeans::ref_grid``."""

    model: RegressionModel
    points: Mapping[str, Sequence[float]]

    @classmethod
    def of(
        cls, model: RegressionModel, problem: Problem, at: Mapping[str, float]
    ) -> "ReferenceGrid":
        """Each level of a category, both values of a number that has two, and else the mean."""
        points: dict[str, Sequence[float]] = {}
        for name, variable in model.design.variables.items():
            span = problem.seen.spans.get(Expression.column(name))
            few = sorted(span.few or ()) if span else range(len(variable.levels))
            points[name] = [at[name]] if name in at else few or [variable.typical]
        return cls(model, points)

    def cells(self, names: Sequence[str]) -> list[dict[str, float]]:
        """The combinations of these predictors, of which the last changes fastest."""
        each = product(*(self.points[name] for name in names))
        return [dict(zip(names, values, strict=True)) for values in each]

    def _crossed(self, names: Sequence[str], width: int) -> tuple[dict[str, Floats], int]:
        n = prod(len(self.points[name]) for name in names)
        if n * (width + len(names)) > _MOST_NUMBERS:
            raise StatwrightError(
                f"These means would average over {n:,} combinations of {words.listing(names)}, "
                "which is too many. Fit fewer categories."
            )
        each, step = {}, n
        for name in names:
            step //= len(values := np.array(self.points[name], dtype=np.float64))
            each[name] = np.resize(np.repeat(values, step), n)
        return each, n

    def _averaged(
        self,
        part: Callable[[Columns, int], Floats],
        width: int,
        read: Sequence[str],
        by: Sequence[str],
    ) -> Floats:
        """A part of the linear predictor in each cell. It needs the grid of only what it reads."""
        order = [*(name for name in by if name in read), *(n for n in read if n not in by)]
        found = part(*self._crossed(order, width))
        own = [len(self.points[name]) if name in read else 1 for name in by]
        every = width, *(len(self.points[name]) for name in by)
        return np.broadcast_to(found.reshape(width, *own, -1).mean(-1), every).reshape(width, -1)

    @np.errstate(all="ignore")
    def means(self, by: Sequence[str]) -> DerivedFigures:
        """The linear predictor in each of the ``cells``, averaged equally over the other points."""
        design, parts = self.model.design, []
        for term, regressors in groupby(design.regressors, lambda regressor: regressor.term):
            own = DesignMatrix(design.variables, tuple(regressors))
            parts.append(self._averaged(own.matrix, len(own), names_in(term), by))
        offset = self._averaged(
            lambda columns, n: np.full(n, design.offset(columns)), 1, names_in(design.offsets), by
        )
        rows = np.vstack(parts).T
        return DerivedFigures(rows @ self.model.estimates.values + offset[0], rows)

    def probabilities(self, by: Sequence[str]) -> DerivedFigures:
        """The same of each level's probability: all levels for the first cell, and so on."""
        others = [name for name in self.points if name not in by]
        columns, n = self._crossed(others, self.model.width * len(self.cells(by)))
        each = (_summed(self.model, columns | cell, np.full(n, 1 / n)) for cell in self.cells(by))
        return DerivedFigures.stacked(list(each))


@np.errstate(all="ignore")
def _summed(model: RegressionModel, columns: Columns, weights: Floats) -> DerivedFigures:
    """The weighted sum of the rows' predictions: of the outcome, the event or each level."""
    kept = slice(-1 if model.family.has_one_predictor else 0, None)
    x = model.design.matrix(columns, len(weights))
    eta = model.estimates.values.reshape(-1, model.width) @ x + model.design.offset(columns)
    gradients = []
    for step in np.eye(len(eta))[:, :, None] * _NUDGE * (1 + abs(eta).max(axis=0)):
        rise = (model.response(eta + step) - model.response(eta - step))[kept]
        gradients.append(rise / (2 * step.sum(axis=0)) * weights @ x.T)
    return DerivedFigures(model.response(eta)[kept] @ weights, np.hstack(gradients))


@frozen
class AverageEffect:
    """Of setting a predictor to one value and not another, or without ``ends`` its slope.

    Each row keeps its own values, but for those that are ``held``.
    """

    name: str
    ends: tuple[float, float] | None
    held: Mapping[str, float]

    def summed(self, model: RegressionModel, batch: Batch, weights: Floats) -> DerivedFigures:
        columns = {**batch.columns, **self.held}
        if (ends := self.ends) is None:
            variable, x = model.design.variables[self.name], columns[self.name]
            span = variable.high - variable.low
            # A logarithm bends most near 0, and is undefined beyond it.
            step = _NUDGE * np.minimum(span, x if variable.low > 0 else span)
            ends = x - step, x + step
            with np.errstate(all="ignore"):
                weights = weights / (ends[1] - ends[0])
        low, high = ({**columns, self.name: end} for end in ends)
        return _summed(model, high, weights) + _summed(model, low, -weights)


_Total = tuple[DerivedFigures, float]


def average_effects(
    model: RegressionModel, problem: Problem, effects: Sequence[AverageEffect]
) -> DerivedFigures:
    """Over the rows fitted that have every predictor. In R: ``marginaleffects::avg_slopes``."""
    weights = problem.settings.survey_weights
    total, n = problem.rows.fold_batches(partial(_in_batch, model, effects, weights), _added)
    if not n:
        raise problem.refuse("no row has every predictor, so there are none to average over.")
    return DerivedFigures(total.values / n, total.gradients / n)


def _in_batch(
    model: RegressionModel, effects: Sequence[AverageEffect], weights: str | None, batch: Batch
) -> _Total:
    batch = batch.complete(*model.design.variables, *filter(None, [weights]))
    mass = batch.counts if weights is None else batch.counts * batch[weights]
    return DerivedFigures.stacked([one.summed(model, batch, mass) for one in effects]), mass.sum()


def _added(first: _Total, second: _Total) -> _Total:
    return first[0] + second[0], first[1] + second[1]
