"""Phrases and R calls that the probability results share."""

import json
from collections.abc import Mapping
from math import inf, isnan

import numpy as np

from statwright.core import words
from statwright.core.blocks import Block, Facts, Grid, Text

SMALLEST = 1e-300


def chance(p: float, rest: float | None = None) -> str:
    """A probability that never rounds to 0 or 1. ``rest`` is its complement, if known better.

    >>> chance(0.91620668), chance(0.99999683), chance(1.0, 7.6e-24), chance(1e-320)
    ('0.9162', '0.9999968', '1 − 7.6e-24', 'below 1e-300')
    """
    rest = 1 - p if rest is None else rest
    if 0 < p < SMALLEST:
        return f"below {SMALLEST:g}"
    if 0 < rest < 1e-9:
        return f"above 1 − {SMALLEST:g}" if rest < SMALLEST else f"1 − {rest:.2g}"
    return words.number(p, spread=rest)


def uncertain(share: float) -> str:
    """A percentage for what is neither impossible nor sure, even if a float says so."""
    return words.percent(min(max(share, 1e-9), 1 - 1e-9))


def typed(value: float) -> str:
    """A number that the user gave, or nearly: 1/6 needs no fifteen digits."""
    text = words.as_written(value)
    return text if len(text.strip("-0.")) <= 13 else words.number(value, 6)


def level_of(level: float) -> str:
    return f"{100 * level:.10g}%"


def between(low: float, high: float) -> str:
    return " to ".join(words.number(end, spread=high - low) for end in (low, high))


def moment(value: float, spread: float | None = None) -> str:
    if isnan(value) or value == inf:
        return "undefined" if isnan(value) else "infinite"
    return words.number(value, spread=spread and spread / 10)


def facts(items: Mapping[str, str]) -> Facts:
    return Facts(tuple(items.items()))


def first_rows(grid: Grid, total: int) -> list[Block]:
    """A grid that shows the start of a longer table."""
    if total <= len(grid.rows):
        return [grid]
    return [grid, Text(f"… and {total - len(grid.rows):,} more, which --json gives.", "muted")]


class Code(str):
    """R code, as against text that R should see in quotes."""


def r(function: str, *arguments: object, **named: object) -> Code:
    """A call in R. Arguments that are None are left out, and "_" in a name stands for ".".

    >>> r("f", 0.5, [1, 2], lower_tail=False, type="paired", n=None)
    'f(0.5, c(1, 2), lower.tail = FALSE, type = "paired")'
    """
    pairs = (f"{k.replace('_', '.')} = {_in_r(v)}" for k, v in named.items() if v is not None)
    return Code(f"{function}({', '.join([*map(_in_r, arguments), *pairs])})")


def _in_r(value: object) -> str:
    if isinstance(value, str):
        return value if isinstance(value, Code) else json.dumps(value, ensure_ascii=False)
    if isinstance(value, bool):
        return str(value).upper()
    array = np.asarray(value, np.float64)
    if array.ndim == 2:
        return r("rbind", *array)
    return r("c", *array) if array.ndim else words.as_written(float(array)).replace("inf", "Inf")


def r_column(name: str) -> Code:
    return Code(f"data[[{_in_r(name)}]]")
