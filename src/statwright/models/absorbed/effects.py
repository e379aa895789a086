"""What absorbed categories account for in a model's columns."""

from collections.abc import Sequence
from functools import reduce
from operator import iadd

import numpy as np

from statwright.core.frozen import frozen
from statwright.models.design import Columns
from statwright.numerics.arrays import Floats, Ints
from statwright.numerics.dummies import DummyLeverage


@frozen(eq=False)
class Absorption:
    """``effects`` have a row for each level, and a column for each regressor and the outcome.

    They average 0 over the rows, so a column keeps its mean and the model its intercept. ``rank``
    counts the parameters that they add to it, or if not ``exact`` a few more. ``magnitudes`` are
    those that would round as much as the search for the effects may err. ``n_alone`` counts the
    cases that have a level to themselves. The first category is ``nested`` if each of its levels
    lies within one cluster.
    """

    names: tuple[str, ...]
    effects: Sequence[Floats]
    rank: int
    exact: bool
    magnitudes: Floats
    n_alone: int
    leverage: DummyLeverage | None
    nested: bool

    @property
    def n_crossing(self) -> int:
        """The levels that may add to a cluster's leverage."""
        return sum(map(len, self.effects[self.nested :]))

    def codes(self, columns: Columns) -> Ints:
        return np.array([columns[name] for name in self.names], dtype=np.intp)

    def fitted(self, codes: Ints) -> Floats:
        """A row for each regressor, and last one for the outcome."""
        parts = (own.take(at, axis=0) for own, at in zip(self.effects, codes, strict=True))
        return reduce(iadd, parts).T
