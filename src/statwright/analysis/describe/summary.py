"""The figures that summarise one column."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from math import exp, nan, sqrt
from typing import Any, TypeVar

import numpy as np

from statwright.core import words
from statwright.core.frozen import frozen
from statwright.engine.in_step import each_tally
from statwright.numerics.density import count_peaks
from statwright.numerics.quantiles import QuantileType, quantiles, trimmed_mean
from statwright.numerics.tally import Tally
from statwright.table.by_group import distinct_by
from statwright.table.column import Column, ColumnType
from statwright.table.table import Table

T = TypeVar("T")
FREE = ("text", "identifier")
Position = float | str | None
_FIVE = ("min", "q1", "median", "q3", "max")
_FEWEST_FOR_SHAPE = 8


@frozen
class Summary:
    """One row of ``describe``. A figure that the column's type or size does not define is None.

    ``mode`` is the lowest of the commonest values, and None if no value repeats. ``n_modes``
    counts the peaks of the distribution.
    """

    name: str
    type: ColumnType
    unit: str | None
    n: int
    n_missing: int
    n_distinct: int
    sum: float | None = None
    mean: Position = None
    trimmed_mean: float | None = None
    geometric_mean: float | None = None
    median: Position = None
    mode: Position = None
    mode_count: int | None = None
    n_tied_modes: int | None = None
    min: Position = None
    q1: Position = None
    q3: Position = None
    max: Position = None
    range: float | None = None
    iqr: float | None = None
    variance: float | None = None
    sd: float | None = None
    population_variance: float | None = None
    population_sd: float | None = None
    std_error: float | None = None
    rms: float | None = None
    skewness: float | None = None
    kurtosis: float | None = None
    shape: str | None = None
    n_modes: int | None = None
    is_duration: bool = False

    def record(self) -> dict[str, Any]:
        return dict(vars(self))


def each_column(
    table: Table, names: Sequence[str], function: Callable[[Column, Tally], T]
) -> dict[str, T]:
    """A function of each of these columns that has a tally. It may run in another process."""
    columns = {n: column for n in names if (column := table.column(n)).type not in FREE}
    tallies = dict(zip(columns, table.tallies(list(columns)), strict=True))
    return each_tally(lambda name, tally: function(columns[name], tally), tallies, table.each)


def summarise_free(table: Table, name: str) -> Summary:
    """Text or an identifier, which has no tally."""
    column = table.column(name)
    found = table.distinct(name, most=1 if column.type == "text" else 0)
    summary = Summary(name, column.type, None, found.n, table.n - found.n, found.n_distinct)
    for value, count in found.commonest:
        if count > 1:
            return replace(summary, mode=words.label_of(value), mode_count=count)
    return summary


def summarise_free_by(table: Table, name: str, by: str, sizes: Mapping[int, int]) -> list[Summary]:
    """The same in each of the groups that have these codes and sizes."""
    column, found = table.column(name), distinct_by(table, name, by)

    def one(size: int, own: Mapping[str, Any]) -> Summary:
        summary = Summary(name, column.type, None, own["n"], size - own["n"], own["n_distinct"])
        if column.type == "identifier" or not own["n"] or own["count"] == 1 < own["n"]:
            return summary
        mode = words.label_of(own["value"])
        return replace(summary, mode=mode, mode_count=own["count"], n_tied_modes=own["n_tied"])

    return [one(size, found.get(code, {"n": 0, "n_distinct": 0})) for code, size in sizes.items()]


def summarise(
    column: Column, tally: Tally, n_cases: int, kind: QuantileType = 7, trim: float = 0.1
) -> Summary:
    """From the tally of a column in ``n_cases`` rows, which may be one group's."""
    figures: dict[str, Any] = {}
    if tally.n and ((top := tally.commonest).count > 1 or tally.n == 1):
        mode = value_of(column, top.value)
        figures = {"mode": mode, "mode_count": top.count, "n_tied_modes": top.n_tied}
    if tally.n and column.type in ("number", "date", "ordinal"):
        # Type 1 never interpolates, so each quartile of an ordinal is one of its levels.
        kind = 1 if column.type == "ordinal" else kind
        five = quantiles(tally, [0, 0.25, 0.5, 0.75, 1], kind).tolist()
        figures |= {name: value_of(column, v) for name, v in zip(_FIVE, five, strict=True)}
        if column.type != "ordinal":
            figures |= {"range": five[4] - five[0], "iqr": five[3] - five[1]}
            figures["mean"] = value_of(column, tally.moments.mean)
    if tally.n and column.type == "number":
        figures |= _moments(tally, trim) | {"is_duration": column.is_duration}
    missing = n_cases - tally.n
    return Summary(column.name, column.type, column.unit, tally.n, missing, len(tally), **figures)


def value_of(column: Column, tallied: float) -> float | str:
    """A tallied value as the user knows it: a number, an ISO date or a label."""
    if column.type == "number":
        return tallied
    if column.type == "date":
        return words.iso_date(tallied, with_time=column.has_time)
    return column.levels[int(tallied)]


def _moments(tally: Tally, trim: float) -> dict[str, Any]:
    spreads = ("variance", "sd", "population_variance", "population_sd", "std_error", "rms")
    return {
        **{name: getattr(tally.moments, name) for name in (*spreads, "skewness", "kurtosis")},
        "sum": tally.sum(np.positive),
        "trimmed_mean": trimmed_mean(tally, trim),
        "geometric_mean": geometric_mean(tally),
        "shape": _shape(tally),
        "n_modes": count_peaks(tally),
    }


def geometric_mean(tally: Tally) -> float:
    """In R: ``exp(mean(log(x)))``, which is 0 with a zero and undefined with a negative."""
    if tally.low <= 0:
        return 0.0 if tally.low == 0 else nan
    if len(tally) == 1:
        return tally.low
    return exp(tally.sum(np.log) / tally.n)


def sharpe_ratio(tally: Tally, risk_free: float, periods_per_year: float | None) -> float:
    """Mean return above the risk-free rate, in SDs; scaled by √periods to make it yearly."""
    moments = tally.moments
    if not moments.sd > 0:
        return nan
    return (moments.mean - risk_free) / moments.sd * sqrt(periods_per_year or 1)


def _shape(tally: Tally) -> str | None:
    """By skewness: under 0.5 in size is roughly symmetric, and over 2 is strongly skewed."""
    if len(tally) <= 2 and tally.n > len(tally):
        return "constant" if len(tally) == 1 else "two values"
    if tally.n < _FEWEST_FOR_SHAPE:
        return None
    skewness = tally.moments.skewness
    if abs(skewness) < 0.5:
        return "roughly symmetric"
    side = "right-skewed" if skewness > 0 else "left-skewed"
    return f"strongly {side}" if abs(skewness) > 2 else side


def count_duplicates(table: Table, summaries: Sequence[Summary]) -> int:
    """How many rows repeat an earlier one in every column."""
    if any(summary.n_distinct == table.n for summary in summaries):
        return 0
    return table.n - table.count_distinct_rows(table.names())
