"""An even sample of rows that depends on their numbers alone, and not on how they are split."""

import numpy as np

from statwright.numerics.arrays import Ints


def evenly_spread(row_numbers: Ints, share: float) -> Ints:
    """The places of about this share, by the golden ratio. A smaller share is part of a larger."""
    return np.flatnonzero(row_numbers.astype(np.uint32) * 2_654_435_769 < share * 2**32)
