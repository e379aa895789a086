"""Any fold under sampling weights."""

from dataclasses import replace
from typing import Any

import numpy as np

from statwright.core.frozen import frozen
from statwright.numerics.fold import Batch, Fold


@frozen
class UnderWeights:
    """A fold whose rows count by their sampling weights, which over their ``mean`` average 1."""

    fold: Fold[Any, Any]
    weights: str
    mean: float

    @property
    def columns(self) -> list[str]:
        return [*self.fold.columns, self.weights]

    def step(self, batch: Batch) -> Any:
        batch = batch.take(np.flatnonzero(batch[self.weights] > 0))
        return self.fold.step(
            replace(batch, weights=batch.counts * batch[self.weights] / self.mean)
        )

    def merge(self, first: Any, second: Any) -> Any:
        return self.fold.merge(first, second)

    def finish(self, state: Any) -> Any:
        return self.fold.finish(state)
