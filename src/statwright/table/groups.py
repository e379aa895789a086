"""Numbering the combinations of some columns, in level order, with a gap as the last level."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from statwright.engine.series import level_codes
from statwright.numerics.arrays import Ints
from statwright.numerics.tally import locate


def nested(outer: Ints, inner: Ints) -> Ints:
    """Number the pairs that occur from 0, in order."""
    pairs = outer * (int(inner.max(initial=0)) + 1) + inner
    return locate(pairs.astype(np.float64))[1]


def group_codes(columns: Sequence[pl.Series], n_rows: int) -> Ints:
    """Each row's group, from 0. With no columns, all rows are one group."""
    codes = np.zeros(n_rows, dtype=np.intp)
    for values in columns:
        levels = level_codes(values)
        levels[levels == 0] = levels.max(initial=0) + 1
        codes = nested(codes, levels)
    return codes


def first_rows(codes: Ints) -> Ints:
    """Where each group is first met."""
    first = np.full(int(codes.max(initial=-1)) + 1, len(codes))
    np.minimum.at(first, codes, np.arange(len(codes)))
    return first
