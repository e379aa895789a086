"""A column's statistic within each group of rows. Gaps are left out."""

from typing import Literal

import numpy as np
import polars as pl

from statwright.analysis.prepare import cells
from statwright.analysis.prepare.sheet import Sheet
from statwright.core.errors import StatwrightError
from statwright.numerics.arrays import Ints

Statistic = Literal[
    "count", "distinct", "sum", "mean", "median", "sd", "variance",
    "min", "max", "mode", "first", "last",
]  # fmt: skip
_VALUE = pl.col("value")
_PRESENT = _VALUE.drop_nulls()
_OF_NUMBERS = {
    "sum": pl.when(_VALUE.count() > 0).then(_VALUE.sum()),
    "mean": _VALUE.mean(),
    "median": _VALUE.median(),
    "sd": _VALUE.std(),
    "variance": _VALUE.var(),
}
_OF_ANY = {
    "count": _VALUE.count().cast(pl.Int64),
    "distinct": _PRESENT.n_unique().cast(pl.Int64),
    "min": _PRESENT.sort().first(),
    "max": _PRESENT.sort().last(),
    "mode": _PRESENT.mode().sort().first(),
    "first": _PRESENT.first(),
    "last": _PRESENT.last(),
}


def summarised(sheet: Sheet, name: str, statistic: Statistic, groups: Ints | None) -> pl.Series:
    """One value for each group, or one in all. Of tied modes or middle ranks, the lowest."""
    values, wanted = sheet[name], (_OF_NUMBERS | _OF_ANY)[statistic]
    whole = statistic == "sum" and values.dtype.is_integer()
    if statistic == "median" and sheet.column(name).type in ("ordinal", "date"):
        wanted = _PRESENT.sort().head((_VALUE.count() + 1) // 2).last()
    elif statistic in _OF_NUMBERS:
        values = values.cast(pl.Int128) if whole else cells.from_floats(sheet.numbers(name))
    frame = pl.DataFrame({"value": values})
    if groups is None:
        found = frame.select(wanted).to_series()
    else:
        found = (
            frame.with_columns(group=groups).group_by("group").agg(wanted).sort("group")["value"]
        )
    result = found.cast(pl.Int64, strict=False) if whole else found
    overflown = (
        statistic in _OF_NUMBERS and result.dtype.is_float() and not result.is_finite().all()
    )
    if overflown or np.any(cells.lost(found, result)):
        raise StatwrightError(f"the {statistic} of {name} is too large to hold.")
    return result
