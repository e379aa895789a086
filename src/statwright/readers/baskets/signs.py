"""What the first lines of a text show: their separator, a header, and whether they are baskets."""

import re
from collections import Counter

import polars as pl

from statwright.core.errors import StatwrightError
from statwright.core.spelling import option, option_list
from statwright.readers.formats import separators
from statwright.readers.values.markers import STANDARD
from statwright.readers.values.notation import is_number

Rows = list[list[str]]


def separator_of(lines: pl.Series) -> str:
    """The mark that parts all lines alike, or else the one on the most lines.

    Names hold commas more often than tabs, and spaces most of all.
    """
    bare = lines.str.replace_all(r'(^|[\t;|, ])"[^"]*"', "${1}q").str.strip_chars(" ")
    counts = {mark: bare.str.count_matches(mark, literal=True).to_numpy() for mark in "\t;|,"}
    found = {mark: (n > 0).sum() * (1 + (n == n[0]).all()) for mark, n in counts.items()}
    if most := max(found.values()):
        return next(mark for mark, count in found.items() if count >= 0.7 * most)
    return " " if bare.str.contains(" ", literal=True).any() else separators.NONE


def wander(rows: Rows) -> bool:
    """Whether values turn up in various columns but once in a row, as items do.

    A table's values keep to their columns, or else, like yes and no, repeat along a row.
    """
    seen = Counter(cell for row in rows for cell in row if cell)
    places = Counter(cell for cell, _ in {(c, at) for row in rows for at, c in enumerate(row) if c})
    moving, recurring = (sum(n > 1 for n in tally.values()) for tally in (places, seen))
    return moving > recurring / 3 and not _repeat_along_rows(rows)


def _repeat_along_rows(rows: Rows) -> bool:
    filled = ([cell for cell in row if cell] for row in rows)
    return sum(len(set(row)) < len(row) for row in filled) > max(1, len(rows) / 4)


def _ascends(row: list[str]) -> bool:
    """The field's benchmark files list each basket's item numbers in order."""
    numbers = [int(cell) for cell in row if cell.isdecimal() and len(cell) < 20]
    return len(row) == len(numbers) > 2 and numbers == sorted(set(numbers))


def _share_recurring(rows: Rows) -> float:
    """How much of the first line other lines hold too."""
    first = [cell.strip() for cell in rows[0] if cell.strip()]
    later = {cell.strip() for row in rows[1:] if row != rows[0] for cell in row}
    return sum(cell in later for cell in first) / max(len(first), 1)


def _is_headed(rows: Rows) -> bool:
    numbers = all(is_number(cell.strip()) for cell in rows[0] if cell.strip())
    return _share_recurring(rows) < 0.5 and not numbers


def has_numbered_header(rows: Rows) -> bool:
    """As in "Item 1,Item 2,Item 3"."""
    numbers = [re.findall(r"\D(\d+)\s*$", cell) for cell in rows[0]]
    counting = [[str(n)] for n in range(1, len(numbers) + 1)]
    numbered = numbers == counting or (len(numbers) > 2 and numbers[1:] == counting[:-1])
    return numbered and len(rows[0]) >= max(map(len, rows)) and _is_headed(rows)


def are_baskets(rows: Rows, name: str) -> bool:
    """True for baskets and False for a table. What could be either is refused."""
    ragged = 1 - Counter(map(len, rows)).most_common(1)[0][1] / len(rows)
    cells = [[cell.strip() for cell in row] for row in rows]
    cells = [["" if cell in STANDARD else cell.casefold() for cell in row] for row in cells]
    if not (cells := [row for row in cells if any(row)]):
        return False
    if has_numbered_header(rows) and wander(cells[1:]) and not any(map(is_number, cells[-1][1:])):
        return True
    if _is_headed(cells) and ragged < 0.1:
        return False
    if _is_headed(cells):
        # In a large catalogue, few of the first basket's items may come again soon.
        evident = _share_recurring(cells) > 0 and wander(cells)
    else:
        measured = any("." in cell and is_number(cell) for cell in cells[0])
        evident = ragged > 0.02 or (wander(cells) and not measured) or all(map(_ascends, cells))
    if evident:
        return True
    raise StatwrightError(
        f"Cannot tell whether {name} has a basket on each line or is a table. For baskets give "
        f"{option('layout', 'lines')}, with {option('header_rows', 1)} if the first line is a "
        f"header. For a table give {option('layout', 'table')} or {option('layout', 'matrix')}, or "
        f"name its columns with {option_list('basket', 'item')}; {option('header_rows', 0)} says "
        "that it has no header."
    )
