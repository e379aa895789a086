"""Numbering the combinations of some columns, in level order, with a gap as the last level."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from statwright.engine.series import sorted_distinct
from statwright.numerics.arrays import Ints
from statwright.numerics.tally import locate


def level_codes(values: pl.Series) -> Ints:
    """Whole numbers from 1 that sort as the values do, and 0 in the gaps."""
    if values.dtype == pl.String:
        values = values.cast(pl.Enum(sorted_distinct(values)))
    ranks = values.to_physical().cast(pl.Int64) + 1 if values.dtype == pl.Enum else None
    ranks = values.rank("dense") if ranks is None else ranks
    return ranks.fill_null(0).to_numpy().astype(np.intp)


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
