"""What a fit found of the variation among units."""

import numpy as np

from statwright.core.frozen import frozen
from statwright.models.mixed.design import UnitGrouping
from statwright.models.mixed.model import UnitEffects
from statwright.numerics.arrays import Floats


@frozen
class GroupVariation:
    """One grouping, in the formula's own columns. Arrays by unit have a row for each.

    ``spreads`` has the SDs on its diagonal and the correlations off it, and ``spread_errors`` has
    their standard errors. The ``singular`` runs of columns vary in fewer ways than they could.
    """

    grouping: UnitGrouping
    spreads: Floats
    spread_errors: Floats
    singular: tuple[slice, ...]
    sizes: Floats
    effects: Floats
    effect_errors: Floats

    @property
    def sds(self) -> Floats:
        return np.diag(self.spreads)


@frozen
class Variation:
    """If it ``is_flat``, other variances fit just as well. ``scale_error`` is of a residual SD."""

    effects: UnitEffects
    groups: tuple[GroupVariation, ...]
    scale_error: float
    converged: bool
    is_flat: bool

    @property
    def is_singular(self) -> bool:
        return any(group.singular for group in self.groups)

    @property
    def parameters(self) -> set[tuple[frozenset[str], frozenset[str]]]:
        """Each variance and covariance, named so that those of two models can be compared."""
        return {
            (frozenset(one.names), frozenset(one.columns.labels[at] for at in pair))
            for one in self.effects.design.groupings
            for pair in one.pairs
        }
