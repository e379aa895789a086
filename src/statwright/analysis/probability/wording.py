"""The phrases, cells, tables and R calls that the probability results share."""

import json
from collections.abc import Iterable
from math import inf, isnan
from typing import Any

import numpy as np

from statwright.core import cells, words
from statwright.core.blocks import Grid
from statwright.core.cells import Cell
from statwright.numerics.moments import Moments

SMALLEST = 1e-300


def chance(p: float, rest: float | None = None) -> Cell:
    """A probability that never rounds to 0 or 1. ``rest`` is its complement, if known better.

    >>> print(chance(0.916207), chance(0.99999683), chance(1.0, 7.6e-24), chance(1e-320), sep="; ")
    0.9162; 0.9999968; 1 − 7.6e-24; below 1e-300
    """
    rest = 1 - p if rest is None else rest
    if 0 < p < SMALLEST:
        return cells.joined("below {}", cells.number(SMALLEST))
    if 0 < rest < 1e-9:
        pattern = "above {} − {}" if rest < SMALLEST else "{} − {}"
        return cells.joined(pattern, cells.number(1), cells.number(max(rest, SMALLEST), 2))
    return cells.number(p, spread=rest)


def possible(p: float, rest: float | None = None) -> Cell:
    """The same for what is known to be neither impossible nor sure, even if a float says so."""
    return chance(max(p, SMALLEST / 2), None if rest is None else max(rest, SMALLEST / 2))


def uncertain(share: float) -> Cell:
    """The same as a percentage."""
    return cells.percent(min(max(share, 1e-9), 1 - 1e-9))


def typed_cell(value: float) -> cells.Number:
    """A number that the user gave, or nearly: 1/6 needs no fifteen digits."""
    short = len(words.as_written(value).strip("-0.")) <= 13
    return cells.as_written(value) if short else cells.number(value, 6)


def typed(value: float) -> str:
    return str(typed_cell(value))


def moment(value: float, spread: float | None = None) -> Cell:
    cell = cells.number(value, spread=spread and spread / 10)
    if isnan(value) or value == inf:
        return cells.joined("undefined" if isnan(value) else "infinite", cell)
    return cell


def table_of(**columns: Iterable[Any]) -> list[dict[str, Any]]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def rows_of(**columns: Any) -> list[dict[str, Any]]:
    """A table from arrays. Whole numbers are kept as such."""

    def listed(values: Any) -> list[Any]:
        whole = values.dtype.kind == "f" and abs(values).max() < 2**53 and not np.any(values % 1)
        return (values.astype(np.int64) if whole else values).tolist()

    return table_of(**{name: listed(np.asarray(values)) for name, values in columns.items()})


def beside_theory(found: Moments, mean: float | None, sd: float | None, spread: str) -> Grid:
    """Simulated and theoretical figures. Those that theory does not give are None."""
    scale = found.sd / 10 if found.n > 1 else None
    rows = ("mean", cells.number(found.mean, spread=scale)), (spread, cells.number(found.sd))
    if mean is None or sd is None:
        return Grid(("", "simulated"), rows)
    theory = (*rows[0], moment(mean, scale and scale * 10)), (*rows[1], moment(sd))
    return Grid(("", "simulated", "in theory"), theory)


class RCode(str):
    """R code, as against text that R should see in quotes."""


def r(function: str, *arguments: object, **named: object) -> RCode:
    """A call in R. Arguments that are None are left out, and "_" in a name stands for ".".

    >>> r("f", 0.5, [1, 2], lower_tail=False, type="paired", n=None)
    'f(0.5, c(1, 2), lower.tail = FALSE, type = "paired")'
    """
    pairs = (f"{k.replace('_', '.')} = {_in_r(v)}" for k, v in named.items() if v is not None)
    return RCode(f"{function}({', '.join([*map(_in_r, arguments), *pairs])})")


def _in_r(value: object) -> str:
    if isinstance(value, str):
        return value if isinstance(value, RCode) else json.dumps(value, ensure_ascii=False)
    if isinstance(value, bool):
        return str(value).upper()
    array = np.asarray(value, np.float64)
    if array.ndim == 2:
        return r("rbind", *array)
    return r("c", *array) if array.ndim else words.as_written(float(array)).replace("inf", "Inf")
