"""Sums that run along rows in order, and start again with each new key."""

import numpy as np

from statwright.numerics.arrays import Floats, Ints, run_starts


def running_sums(values: Floats, keys: Ints, *, backwards: bool = False) -> Floats:
    """Along the last axis. No run's sums are taken from another's, which would cost digits.

    >>> running_sums(np.ones(4), np.array([0, 0, 0, 5])).tolist()
    [1.0, 2.0, 3.0, 1.0]
    """
    if backwards:
        return running_sums(values[..., ::-1], keys[::-1])[..., ::-1]
    starts = run_starts(keys)
    if len(starts) < 2:
        return np.cumsum(values, axis=-1)
    lengths, sums = np.diff(starts, append=len(keys)), np.empty_like(values)
    # Runs of about one length are padded to the rows of a matrix.
    sizes = np.frexp(lengths)[1]
    for size in np.unique(sizes):
        own = sizes == size
        steps = np.arange(lengths[own].max())
        at, inside = starts[own, None] + steps, steps < lengths[own, None]
        padded = values.take(at, axis=-1, mode="clip")
        sums[..., at[inside]] = np.cumsum(padded, axis=-1)[..., inside]
    return sums
