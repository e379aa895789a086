"""What a displayed table holds: text, or numbers that keep their value beside their format.

Each function here makes the cell that reads as the function of that name in ``words`` writes.
"""

import math
import sys
from dataclasses import dataclass
from typing import Any, Literal

from statwright.core import words

Style = Literal[
    "number", "fixed", "ungrouped", "as_written", "correlation", "percent", "share", "p_value",
    "duration",
]  # fmt: skip
INTERVAL = "{} to {}"


@dataclass(frozen=True, slots=True)
class Number:
    """``digits`` are significant for the style "number", and else decimals."""

    value: float | None
    style: Style = "number"
    digits: int = 4
    spread: float | None = None

    def __str__(self) -> str:
        if self.value is None:
            return words.UNDEFINED
        if self.style == "number":
            return words.number(self.value, self.digits, spread=self.spread)
        write = getattr(words, self.style)
        has_digits = self.style in ("fixed", "ungrouped", "percent", "share", "p_value", "duration")
        return write(self.value, self.digits) if has_digits else write(self.value)


@dataclass(frozen=True, slots=True)
class Joined:
    """Figures in one cell, such as an interval. ``pattern`` is our own text, with {} for each."""

    pattern: str
    parts: tuple["Cell", ...]

    def __str__(self) -> str:
        return self.pattern.format(*map(str, self.parts))


Cell = str | Number | Joined


def number(value: float | None, digits: int = 4, *, spread: float | None = None) -> Number:
    return Number(value, "number", digits, spread)


def fixed(value: float | None, decimals: int = 2) -> Number:
    return Number(value, "fixed", decimals)


def count(value: float | None) -> Number:
    return fixed(value, 0)


def as_written(value: float | None) -> Number:
    return Number(value, "as_written")


def correlation(r: float | None) -> Number:
    return Number(r, "correlation")


def percent(value: float | None, decimals: int = 1) -> Number:
    return Number(value, "percent", decimals)


def share(value: float | None, decimals: int = 1) -> Number:
    return Number(value, "share", decimals)


def p_value(p: float | None, decimals: int = 2) -> Number:
    return Number(p, "p_value", decimals)


def duration(seconds: float | None, decimals: int = 3) -> Number:
    return Number(seconds, "duration", decimals)


def joined(pattern: str, *parts: Cell) -> Joined:
    """One cell of several.

    >>> str(joined("{} ({})", count(1200), percent(0.5)))
    '1,200 (50%)'
    """
    return Joined(pattern, parts)


def interval(low: Number, high: Number) -> Cell:
    """From one end to the other, or a dash if neither is defined.

    >>> str(interval(fixed(0.1), fixed(0.25))), interval(fixed(None), fixed(math.nan))
    ('0.10 to 0.25', '–')
    """
    undefined = sort_key(low) is None and sort_key(high) is None
    return words.UNDEFINED if undefined else joined(INTERVAL, low, high)


def between(low: float, high: float, digits: int = 4) -> Cell:
    """An interval with enough digits to tell its ends apart."""
    return interval(*(number(end, digits, spread=high - low) for end in (low, high)))


def of(value: Any) -> Cell:
    """Any value of a result, in the usual format."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Cell):
        return value
    if isinstance(value, tuple | list):
        return ", ".join(str(of(item)) for item in value)
    return Number(value)


def sort_key(cell: Cell) -> float | None:
    """The number by which a cell sorts. JSON has no infinity, so the largest number stands in."""
    if isinstance(cell, Joined):
        return sort_key(cell.parts[0])
    if isinstance(cell, str) or cell.value is None or math.isnan(cell.value):
        return None
    return max(-sys.float_info.max, min(float(cell.value), sys.float_info.max))
