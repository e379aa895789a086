"""A linear model whose absorbed levels each move the intercept."""

from collections.abc import Collection, Iterator
from dataclasses import fields, replace
from math import nan
from typing import ClassVar

import numpy as np

from statwright.core import words
from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.models.design import Columns, Variable
from statwright.models.model import ModelInput
from statwright.models.regression.model import Coefficient, RegressionModel
from statwright.numerics.arrays import Floats, Ints


@frozen(eq=False)
class LevelEffects:
    """Each level's effect. Those of two categories add up only on the same one of ``islands``."""

    variable: Variable
    values: Floats
    islands: Ints


@frozen(kw_only=True)
class AbsorbedModel(RegressionModel):
    """All that it inherits is at the rows' average effect. Only ``predict`` knows the levels."""

    kind: ClassVar[str] = "absorbed"

    absorbed: tuple[LevelEffects, ...]

    @classmethod
    def beside(cls, plain: RegressionModel, absorbed: tuple[LevelEffects, ...]) -> "AbsorbedModel":
        return cls(**{f.name: getattr(plain, f.name) for f in fields(plain)}, absorbed=absorbed)

    @property
    def inputs(self) -> list[ModelInput]:
        own = (one.variable for one in self.absorbed)
        return super().inputs + [ModelInput(v) for v in own if v.name not in self.design.variables]

    @lazy
    def coefficients(self) -> list[Coefficient]:
        """The intercept is no one's own, so it is not reported."""
        return [Coefficient(term, at, 0) for at, term in enumerate(self.design.labels) if at]

    def predict(self, columns: Columns, n: int, level: float) -> dict[str, Floats]:
        """Rows that name no level get the average, with its limits."""
        if not all(one.variable.name in columns for one in self.absorbed):
            found = super().predict(columns, n, level)
            return {name: found[name] for name in ("predicted", "conf_low", "conf_high")}
        # The levels' effects hold whatever an aliased term would have added.
        eta = replace(self, relations=self.relations[:0]).linear_predictors(columns, n)[0]
        islands = list[Ints]()
        for one in self.absorbed:
            codes = np.clip(columns[one.variable.name], 0, len(one.values) - 1).astype(np.intp)
            eta, islands = eta + one.values[codes], [*islands, one.islands[codes]]
        return {"predicted": self.response(np.where(np.ptp(islands, axis=0), nan, eta))[0]}

    def notes(self, level: float, given: Collection[str]) -> Iterator[str]:
        names = words.listing(one.variable.name for one in self.absorbed)
        yield f"Model: {words.shortened(self.formula, 200)} (linear), absorbing {names}."
        yield "Each level adds its own effect. Those have no errors, so predictions have no limits."
        if self.outcome.is_undone:
            undone = self.outcome.expression.text
            yield f"Predictions undo {undone}, so they are medians and not means."
