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
_OF_NUMBERS = ("sum", "mean", "median", "sd", "variance")


def _ranked(sheet: Sheet, name: str, statistic: Statistic) -> bool:
    return statistic == "median" and sheet.column(name).type in ("ordinal", "date")


def operand(sheet: Sheet, name: str, statistic: Statistic) -> pl.Series:
    """The column in the type in which the statistic is worked out."""
    if statistic not in _OF_NUMBERS or _ranked(sheet, name, statistic):
        return sheet[name]
    if statistic == "sum" and sheet[name].dtype.is_integer():
        return sheet[name].cast(pl.Int128)
    return cells.from_floats(sheet.numbers(name))


def formula(sheet: Sheet, name: str, statistic: Statistic, value: pl.Expr) -> pl.Expr:
    """The statistic of the operand ``value``. Of tied modes or middle ranks, the lowest."""
    present = value.drop_nulls()
    if _ranked(sheet, name, statistic):
        return present.sort().head((value.count() + 1) // 2).last()
    return {
        "sum": pl.when(value.count() > 0).then(value.sum()),
        "mean": value.mean(),
        "median": value.median(),
        "sd": value.std(),
        "variance": value.var(),
        "count": value.count().cast(pl.Int64),
        "distinct": present.n_unique().cast(pl.Int64),
        "min": present.sort().first(),
        "max": present.sort().last(),
        "mode": present.mode().sort().first(),
        "first": present.first(),
        "last": present.last(),
    }[statistic]


def held(found: pl.Series, name: str, statistic: Statistic) -> pl.Series:
    """The results in a type that a column may have, unless one has overflown."""
    result = found.cast(pl.Int64, strict=False) if found.dtype == pl.Int128 else found
    overflown = (
        statistic in _OF_NUMBERS and result.dtype.is_float() and not result.is_finite().all()
    )
    if overflown or np.any(cells.lost(found, result)):
        raise StatwrightError(f"the {statistic} of {name} is too large to hold.")
    return result


def summarised(sheet: Sheet, name: str, statistic: Statistic, groups: Ints | None) -> pl.Series:
    """One value for each group, or one in all."""
    frame = pl.DataFrame({"value": operand(sheet, name, statistic)})
    wanted = formula(sheet, name, statistic, pl.col("value"))
    if groups is None:
        found = frame.select(wanted).to_series()
    else:
        found = (
            frame.with_columns(group=groups).group_by("group").agg(wanted).sort("group")["value"]
        )
    return held(found, name, statistic)
