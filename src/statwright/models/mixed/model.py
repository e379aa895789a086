"""A regression whose coefficients differ from unit to unit."""

from collections.abc import Collection, Iterator
from dataclasses import fields, replace
from math import nan
from typing import ClassVar

import numpy as np

from statwright.core import words
from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.models.design import Columns, names_in
from statwright.models.mixed.design import RandomDesign
from statwright.models.model import NEW_UNITS, ModelInput
from statwright.models.regression.model import RegressionModel
from statwright.numerics.arrays import Floats
from statwright.numerics.effects import EffectFactor, EffectLayout, Sparse


@frozen
class UnitEffects:
    """Each unit's effects, as ``values``, and what their uncertainty follows from.

    A grouping's effects have the covariance ``scale``² × root × rootᵀ. ``gram`` is ZᵀWZ, and
    ``pulls`` says how far each effect falls when each coefficient rises by 1.
    """

    design: RandomDesign
    layout: EffectLayout
    roots: tuple[Floats, ...]
    scale: float
    values: Floats
    pulls: Floats
    gram: Sparse

    @lazy
    def factor(self) -> EffectFactor:
        return EffectFactor(self.layout, self.gram, self.roots)

    def variances(self, z: Floats) -> Floats:
        """For each grouping, the variance among its units of their effect on each row."""
        parts = zip(self.roots, self.design.apart(z), strict=True)
        return np.array([np.sum((self.scale * root.T @ own) ** 2, axis=0) for root, own in parts])


@frozen(kw_only=True)
class MixedModel(RegressionModel):
    """All that it inherits is of a unit whose effects are 0. Only ``predict`` knows the units."""

    kind: ClassVar[str] = "mixed"

    effects: UnitEffects

    @classmethod
    def beside(cls, fixed: RegressionModel, effects: UnitEffects) -> "MixedModel":
        return cls(**{f.name: getattr(fixed, f.name) for f in fields(fixed)}, effects=effects)

    @property
    def inputs(self) -> list[ModelInput]:
        variables = {v.name: v for one in self.effects.design.groupings for v in one.variables}
        others = (v for name, v in variables.items() if name not in self.design.variables)
        varying = names_in(*(t for one in self.effects.design.groupings for t in one.columns.terms))
        fixed = [
            replace(i, bounded=i.bounded or i.variable.name in varying) for i in super().inputs
        ]
        return fixed + [ModelInput(one, False, "expected", True) for one in others]

    @np.errstate(all="ignore")
    def predict(self, columns: Columns, n: int, level: float) -> dict[str, Floats]:
        """A known unit adds its effects, and a new one adds their variance to the row's limits."""
        effects, (eta, x) = self.effects, self.linear_predictors(columns, n)
        z, units = effects.design.encode(columns, n)
        known, is_new = effects.design.matrix(z, units), units < 0
        own, variance, df = known @ effects.values, np.zeros(n), self.estimates.df_of_each(x.T)
        if not is_new.all():
            x, variance = x - (known @ effects.pulls).T, effects.factor.variances(known)
            df = np.where(is_new.any(axis=0), df, self.estimates.df)
        error = np.sqrt(self._errors(x) ** 2 + effects.scale**2 * variance)
        unseen = np.sum(effects.variances(z) * is_new, axis=0)
        eta = np.where(np.isfinite(z).all(axis=0), eta + own, nan)
        found = self._predictions(columns, eta, error, (df, df), level, unseen)
        return found | {"unit_effect": own, NEW_UNITS: is_new.sum(axis=0).astype(np.float64)}

    def notes(self, level: float, given: Collection[str]) -> Iterator[str]:
        yield from super().notes(level, given)
        groups = words.listing(one.label for one in self.effects.design.groupings)
        typical = "an average" if self.family.is_least_squares else "the median"
        yield (
            f"A known unit of {groups} adds its own unit_effect{self.family.link.on_scale}. A new "
            f"one, which {NEW_UNITS} counts, is predicted as {typical} unit."
        )
        if absent := [name for name in self.effects.design.names if name not in given]:
            yield f"There is no column {words.listing(absent, last='or')}, so those units are new."
