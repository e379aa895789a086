"""One slope, or the means of groups, with the errors that the table's structure calls for."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from statwright.core.frozen import frozen
from statwright.models.families.family import Family
from statwright.models.families.registry import FAMILIES
from statwright.models.fitting.fit import Fit
from statwright.models.fitting.fitting import fit_model
from statwright.models.fitting.problem import prepare
from statwright.models.fitting.settings import ModelSettings
from statwright.models.formula.arithmetic import Expression
from statwright.models.formula.terms import Formula
from statwright.numerics.arrays import Floats
from statwright.numerics.contrasts import Contrasts
from statwright.numerics.distributions import Estimate
from statwright.numerics.estimates import JointTest
from statwright.table.table import Table

_LINEAR = FAMILIES["linear"]


def fitted(
    table: Table,
    outcome: str,
    predictors: Sequence[str] = (),
    family: Family = _LINEAR,
    event: str | None = None,
    *,
    crossed: bool = False,
) -> Fit:
    """A term for each predictor, and if ``crossed`` each interaction, under ``table.structure``."""
    factors, orders = list(map(Expression.column, predictors)), len(predictors) if crossed else 1
    terms = tuple(term for order in range(orders) for term in combinations(factors, order + 1))
    settings = ModelSettings(family, event).under(table.structure)
    return fit_model(prepare(table, Formula(Expression.column(outcome), terms), settings))


def first_slope(fit: Fit) -> Estimate:
    """The coefficient that follows the intercept, with its own degrees of freedom."""
    return fit.model.estimates.estimate(fit.model.contrast_of(1))


def overall_mean(fit: Fit) -> Estimate:
    """That of a fit with no predictor, on the model's own scale."""
    return fit.model.estimates.estimate(fit.model.contrast_of(0))


@frozen
class FittedGroups:
    """A fit whose first predictor is a category. Means are on the model's own scale.

    Weights have an entry for each of the ``labels``, which are the levels in the rows used.
    """

    fit: Fit

    @classmethod
    def of(
        cls,
        table: Table,
        outcome: str,
        by: str,
        family: Family = _LINEAR,
        event: str | None = None,
    ) -> "FittedGroups":
        return cls(fitted(table.as_labels(by), outcome, [by], family, event))

    @property
    def labels(self) -> tuple[str, ...]:
        return next(iter(self.fit.model.design.variables.values())).levels

    def _on_coefficients(self, weights: Floats) -> Floats:
        model = self.fit.model
        means = np.array([model.contrast_of(at) for at in range(len(self.labels))])
        means[1:] += means[0]
        return weights @ means

    def estimate(self, weights: Floats) -> Estimate:
        """One weighted sum of the means."""
        return self.fit.model.estimates.estimate(self._on_coefficients(weights))

    def contrasts(self, weights: Floats) -> Contrasts:
        """One for each row of weights: the identity gives the means, and ``pair_weights`` pairs."""
        estimates, rows = self.fit.model.estimates, self._on_coefficients(weights)
        df = np.array(list(map(estimates.df_of, rows)), dtype=np.float64)
        return Contrasts(rows @ estimates.values, estimates.std_errors(rows), df)

    def test(self) -> JointTest:
        """That all groups are alike, in a model of any family."""
        model = self.fit.model
        return model.estimates.test(*model.type_two(next(iter(model.design.terms))))
