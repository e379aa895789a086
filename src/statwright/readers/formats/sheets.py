"""A workbook's sheet in any format, and how its cells become a grid.

A cell that shows 45% stores 0.45, one that shows 01067 stores 1067, and one that shows 38:00
stores 1.58. Each is read as shown, so that a workbook gives the same table as its CSV.
"""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import field
from decimal import Decimal
from typing import Any

import numpy as np
import polars as pl

from statwright.core import words
from statwright.core.frozen import frozen
from statwright.core.progress import in_threads
from statwright.numerics.arrays import sorted_by_code
from statwright.readers.values.calendar import DAY_ZERO

CELLS: dict[str, Any] = {
    "row": pl.Int64,
    "column": pl.Int64,
    "text": pl.String,
    "number": pl.Float64,
    "style": pl.Int64,
}
_BUILT_IN = {9: "0%", 10: "0%", 45: "mm:ss", 46: "[h]", 47: "mm:ss"}
_BUILT_IN |= dict.fromkeys((14, 15, 16, 17, 22, *range(27, 37), *range(50, 59)), "d")
_BUILT_IN |= dict.fromkeys((18, 19, 20, 21, 32, 33), "h")
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]|general|am/pm')
_DAYS_TO_1904 = 1462
_CALENDAR = (-693_593, 2_958_466)
# A cell that shows only its time holds a date too if it counts more days than these.
_LONGEST_TIME = 3650
_THREADED_ROWS = 10_000
# Numbers of this size are mostly keys, so they are written with all their digits.
_KEYS = (1e15, 1e21)


@frozen
class WorkSheet:
    """``cells`` has the columns of ``CELLS``, and a row for each cell that holds something.

    Positions count from 0. A number's ``style`` is a key of ``looks``.
    ``merged`` has the first row, last row and column of each block that is one column wide.
    """

    cells: pl.DataFrame
    looks: Mapping[int, str]
    from_1904: bool = False
    merged: Sequence[tuple[int, int, int]] = ()
    hidden_rows: Sequence[range] = ()
    hidden_columns: Sequence[range] = ()
    uncalculated: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=CELLS))

    def columns(self, cells: pl.DataFrame, top: int, left: int) -> list[pl.Series]:
        """These of its cells as text, from that row and column on."""
        height, right = ends(cells["row"])[1] - top + 1, ends(cells["column"])[1]
        kinds = sorted({"", *self.looks.values()})
        plain = max(self.looks, default=0) + 1
        looks = np.array([kinds.index(self.looks.get(style, "")) for style in range(plain + 1)])
        styles = cells["style"].fill_null(plain).clip(0, plain).to_numpy()
        order, runs = sorted_by_code(
            (cells["column"].to_numpy() - left) * len(kinds) + looks[styles]
        )
        cells = cells.select("row", "text", "number").rechunk()

        def shown(key: int) -> tuple[pl.Series, pl.Series]:
            rows, texts, numbers = (own.gather(order[runs[key]]).alias("") for own in cells)
            if texts.has_nulls():
                texts = texts.fill_null(self._shown(numbers, kinds[key % len(kinds)]))
            return rows - top, texts

        columns = [pl.Series(dtype=pl.String).clear(height) for _ in range(left, right + 1)]
        found = in_threads(shown, list(runs), "Reading cells", worthwhile=height > _THREADED_ROWS)
        for key, (rows, texts) in zip(runs, found, strict=True):
            columns[key // len(kinds)].scatter(rows, texts)
        return columns

    def _shown(self, numbers: pl.Series, look: str) -> pl.Series:
        if look == "percent":
            # Moving the point in the text keeps 0.07 from becoming 7.000000000000001.
            moved = (numbers.cast(pl.String) + "e2").cast(pl.Float64, strict=False)
            return _digits(moved.fill_null((100 * numbers).round_sig_figs(15)), in_full=True) + "%"
        if look in ("date", "time"):
            timed = numbers.is_between(0, 1, "none") if look == "date" else numbers <= _LONGEST_TIME
            texts = _dates(numbers + _DAYS_TO_1904 * self.from_1904).fill_null(_digits(numbers))
            return texts.scatter(timed.arg_true(), _clocks(numbers.filter(timed), ""))
        if look == "elapsed":
            # The sign tells a duration from a time of day.
            return _clocks(numbers, "+")
        texts = _digits(numbers)
        return (
            texts.str.zfill(len(look)).zip_with(texts.str.contains(r"^\d+$"), texts)
            if look
            else texts
        )


@frozen
class Book:
    """The names of a workbook's sheets, the positions of the hidden ones, and how to read one."""

    names: Sequence[str]
    hidden: Collection[int]
    sheet: Callable[[int], WorkSheet]


def looks_of(styles: Iterable[int], own: Mapping[int, str]) -> dict[int, str]:
    """What each style does to a number, given its format's number and the workbook's own formats.

    A look is "percent", "date", "time", "elapsed", or the zeros to which a number is padded.
    """
    looks = {number: _look(code) for number, code in {**_BUILT_IN, **own}.items()}
    return {style: look for style, number in enumerate(styles) if (look := looks.get(number))}


def _look(code: str) -> str:
    code = _LITERAL.sub("", code.lower()).partition(";")[0]
    if "[" in code or ("s" in code and not re.search("[ydh]", code)):
        return "elapsed"
    if re.match(r"\W*dd?\W+h[^yd]*$", code):
        # Days and hours without a month, as people show a long duration.
        return "time"
    if re.search("[ydhm]", code):
        return "date" if re.search("[yd]", code) or "h" not in code else "time"
    return "percent" if "%" in code else code if re.fullmatch("00+", code) else ""


def _digits(numbers: pl.Series, *, in_full: bool = False) -> pl.Series:
    texts = numbers.cast(pl.String).str.strip_suffix(".0")
    long = texts.str.contains("e", literal=True) & (
        numbers.abs().is_between(*_KEYS, "left") | in_full
    )
    spelled = [f"{Decimal(text):f}" for text in texts.filter(long)]
    return texts.scatter(long.arg_true(), spelled) if spelled else texts


def _dates(days: pl.Series) -> pl.Series:
    days = days.set(~days.is_between(*_CALENDAR), None)
    # Spreadsheets count a 29 February 1900, which never was.
    days += days.is_between(1, 60, "left").cast(pl.Float64)
    moments = (days * 86_400_000).round().cast(pl.Int64).cast(pl.Duration("ms")) + DAY_ZERO
    if (days == days.floor()).all():
        return moments.dt.date().cast(pl.String)
    return moments.dt.to_string("%Y-%m-%d %H:%M:%S%.f").str.strip_suffix(" 00:00:00")


def _clocks(days: pl.Series, plus: str) -> pl.Series:
    def written(seconds: float) -> str:
        return ("-" if seconds < 0 else plus) + re.sub(
            r"^(?=\d:)", "0", words.duration(abs(seconds))
        )

    seconds = days * 86_400
    texts = {one: written(one) for one in seconds.filter(seconds.is_finite()).unique()}
    return seconds.replace_strict(texts, default=None, return_dtype=pl.String)


def ends(positions: pl.Series) -> tuple[Any, Any]:
    return positions.min(), positions.max()


def column_letters(column: int) -> str:
    return (column_letters(column // 26 - 1) if column > 25 else "") + chr(ord("A") + column % 26)


def cell_name(row: int, column: int) -> str:
    return f"{column_letters(column)}{row + 1}"
