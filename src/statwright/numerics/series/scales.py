"""The scales on which a series' swings may be even: its own, its square roots or its logs."""

import numpy as np

from statwright.core.frozen import frozen
from statwright.numerics.arrays import Floats


@frozen
class PowerScale:
    """A power of the values in a ``unit``, after a ``shift``. Power 0 is the logarithm."""

    power: float = 1.0
    unit: float = 1.0
    shift: float = 0.0

    def forth(self, values: Floats) -> Floats:
        own = (values + self.shift) / self.unit
        return own**self.power if self.power else np.log(own)

    def back(self, scaled: Floats) -> Floats:
        if self.power == 0.5:
            return np.maximum(np.maximum(scaled, 0) ** 2 * self.unit - self.shift, 0)
        return (scaled if self.power else np.exp(scaled)) * self.unit - self.shift

    def stretch(self, values: Floats) -> Floats:
        """The derivative of ``forth``."""
        own = (values + self.shift) / self.unit
        return (self.power or 1) * own ** (self.power - 1) / self.unit
