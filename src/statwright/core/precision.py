"""One precision for each column of a table."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from statwright.core import words
from statwright.core.blocks import Grid
from statwright.core.cells import INTERVAL, Cell, Joined, Number

_Place = tuple[str | int, ...]
"""Where a number stands within a cell. The numbers that share a place share a precision."""


def evened(grid: Grid) -> list[list[Cell]]:
    """The grid's columns, in each of which the numbers have the same decimals.

    Counts stay whole, and a grid whose rows are different measures keeps each row's format.

    >>> from statwright.core.cells import number
    >>> rows = ((number(-5780.83),), (number(49.686),), (number(0.31),), (number(2.0),))
    >>> [str(cell) for cell in evened(Grid(("b",), rows))[0]]
    ['-5,780.83', '49.69', '0.31', '2.00']
    """
    columns = [list(column) for column in zip(*grid.rows, strict=True)]
    return columns if grid.by_row else [_even(column) for column in columns]


def evened_grid(grid: Grid) -> Grid:
    return replace(grid, rows=tuple(zip(*evened(grid), strict=True)))


def decimals_shown(number: Number) -> int:
    return len(str(number).partition(".")[2].rstrip("%"))


def _even(column: Sequence[Cell]) -> list[Cell]:
    places: dict[_Place, list[Number]] = defaultdict(list)
    for cell in column:
        for place, number in _numbers(cell):
            places[place].append(number)
    decimals = {place: _common_decimals(numbers) for place, numbers in places.items()}

    def rounded(cell: Cell, place: _Place = ()) -> Cell:
        if isinstance(cell, Joined):
            parts = (
                rounded(part, (*place, *_step(cell, at))) for at, part in enumerate(cell.parts)
            )
            return replace(cell, parts=tuple(parts))
        if not isinstance(cell, Number) or not _is_measured(cell):
            return cell
        style = "fixed" if cell.style == "number" else cell.style
        style = "ungrouped" if style == "as_written" else style
        return Number(cell.value, style, decimals[*place, cell.style == "fixed"])

    return [rounded(cell) for cell in column]


def _step(cell: Joined, at: int) -> _Place:
    return () if cell.pattern == INTERVAL else (cell.pattern, at)


def _numbers(cell: Cell, place: _Place = ()) -> Iterator[tuple[_Place, Number]]:
    if isinstance(cell, Joined):
        for at, part in enumerate(cell.parts):
            yield from _numbers(part, (*place, *_step(cell, at)))
    elif isinstance(cell, Number) and _is_measured(cell):
        yield (*place, cell.style == "fixed"), cell


def _is_measured(number: Number) -> bool:
    """Whether it may take other decimals. One that is shown with an exponent keeps that."""
    value = number.value
    if number.style not in ("number", "fixed", "as_written") or not isinstance(value, float):
        return False
    return math.isfinite(value) and "e" not in str(number)


def _common_decimals(numbers: Sequence[Number]) -> int:
    """Enough for the largest to keep its digits, and for each to keep two that matter."""
    most = max(map(decimals_shown, numbers))
    sized = [(number, number.value) for number in numbers if number.value]
    if numbers[0].style == "fixed" or not sized:
        return most
    largest = min(words.decimals_for(value, number.digits) for number, value in sized)
    least = (
        min(decimals_shown(number), words.decimals_for(_scale(number, value), 2))
        if number.style == "number"
        else decimals_shown(number)
        for number, value in sized
    )
    return min(most, max(0, largest, *least))


def _scale(number: Number, value: float) -> float:
    """The size of a difference that matters."""
    return number.spread if number.spread and math.isfinite(number.spread) else value
