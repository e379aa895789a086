"""Steps that bring in other tables."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, replace
from pathlib import Path
from typing import Literal

import numpy as np
import polars as pl

from statwright.analysis.prepare import cells
from statwright.analysis.prepare.sheet import MOST_ROWS, NoColumn, Sheet
from statwright.analysis.prepare.step import Names, Step, require
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.numerics.arrays import Ints
from statwright.table.groups import group_codes


def opened(sheet: Sheet, file: object, part: str | None = None) -> tuple[Sheet, Sheet, str]:
    """The sheet with what reading found in another table, and that table and its name."""
    assert sheet.open is not None
    table = sheet.open(file, part)
    found = (replace(f, message=f"in {table.name}: {f.message}", rows=()) for f in table.findings)
    return sheet.finding(*found), Sheet.of(table), table.name


def columns_of(other: Sheet, names: Names, title: str) -> list[pl.Series]:
    try:
        return [other[name] for name in names]
    except NoColumn as error:
        raise StatwrightError(f"in {title}, {error}") from error


def concatenated(sheet: Sheet, name: str, parts: Sequence[tuple[Sheet, str]]) -> Sheet:
    """The sheet with these columns end to end under one name, if they are in the same unit."""
    full = [(part, one) for part, one in parts if part[one].null_count() < len(part)] or parts
    columns = [part.column(one) for part, one in full]
    units = sorted({column.unit for column in columns if column.unit})
    require(len(units) < 2, f"{name} would mix the units {words.listing(units)}.")
    values = pl.concat(cells.together(*(part[one] for part, one in parts)))
    first = columns[0]
    if all(column.type == first.type for column in columns):
        unit = units[0] if units else None
        return sheet.put(name, values, type=first.type, unit=unit, declared=first.declared)
    if (
        any(column.type in ("number", "date") for column in columns)
        and not values.dtype.is_numeric()
    ):
        kinds = words.listing(dict.fromkeys(column.kind for column in columns))
        message = f"{name} is made of {kinds}, so it is kept as text. Use convert to settle it."
        sheet = sheet.finding(Finding("mixed_types", "caution", message, (name,)))
    return sheet.put(name, values)


class Stack(Step[None]):
    """Append the rows of other files, matching columns by name.

    ``source`` names a new column that says where each appended row came from.
    """

    files: Sequence[str | object]
    _: KW_ONLY
    source: str | None = None

    moves_rows = open_ended = True

    def apply(self, sheet: Sheet, learned: None) -> Sheet:
        parts, titles = [sheet], ["the input"]
        for file in self.files:
            sheet, other, title = opened(sheet, file)
            shared = sheet.columns.keys() & other.columns.keys()
            require(bool(shared), f"{title} has no column in common with the table.")
            parts.append(other)
            titles.append(Path(title).name)
        sizes = [len(part) for part in parts]
        owner = np.repeat(np.arange(len(parts)), sizes)
        whole = sheet.only([]).take(np.where(owner, -1, np.arange(len(owner))))
        for name in dict.fromkeys(name for part in parts for name in part.columns):
            padded = [
                (part if name in part.columns else _blank(part, name), name) for part in parts
            ]
            absent = np.array([name not in part.columns for part in parts])[owner]
            message = f"{name} is missing, since their table does not have it."
            whole = concatenated(whole, name, padded)
            whole = whole.noting("absent_column", "caution", [name], absent, message)
        if self.source is None:
            return whole
        return whole.add([(self.source, cells.as_labels(pl.Series(titles)).gather(owner))])


def _blank(sheet: Sheet, name: str) -> Sheet:
    return sheet.put(name, pl.repeat(None, len(sheet), dtype=pl.String, eager=True))


class Join(Step[None]):
    """Add the columns of another file, in the rows that match. A missing key matches nothing.

    ``to`` gives the other file's names for the keys, where they differ.
    """

    file: str | object
    _: KW_ONLY
    on: Names
    to: Names = ()
    how: Literal["left", "inner", "right", "full", "semi", "anti"] = "left"
    multiple: Literal["keep", "refuse"] = "keep"
    suffix: str = "_right"
    sheet: str | None = None

    @property
    def moves_rows(self) -> bool:
        return self.how != "left" or self.multiple == "keep"

    def check(self) -> None:
        require(len(self.to) in (0, len(self.on)), "to needs as many columns as on.")

    def apply(self, sheet: Sheet, learned: None) -> Sheet:
        sheet, other, title = opened(sheet, self.file, self.sheet)
        keys = self.to or self.on
        pairs = zip((sheet[name] for name in self.on), columns_of(other, keys, title), strict=True)
        stacked = [pl.concat(cells.together(*pair)) for pair in pairs]
        ours, theirs = np.split(_key_codes(stacked), [len(sheet)])
        size = len(sheet) + len(other) + 1
        matches = np.bincount(theirs, minlength=size)[ours]
        unused = np.flatnonzero(np.bincount(ours, minlength=size)[theirs] == 0)
        sheet = self._reported(sheet, matches, len(unused), title)
        if self.how in ("semi", "anti"):
            return sheet.keep((matches > 0) == (self.how == "semi"))
        left, right = self._paired(ours, theirs, matches, unused)
        joined = sheet if np.array_equal(left, np.arange(len(sheet))) else sheet.take(left)
        other = other.take(right)
        for name, key in zip(self.on, keys, strict=True) if (left < 0).any() else ():
            joined = joined.rewrite(name, cells.filled(joined[name], other[key]))
        for name in other.without(keys).columns:
            joined = joined.copied(name + self.suffix * (name in sheet.columns), other, name)
        return joined

    def _paired(self, ours: Ints, theirs: Ints, matches: Ints, unused: Ints) -> tuple[Ints, Ints]:
        """Each joined row's position in the two tables, -1 where it has none."""
        copies = matches if self.how in ("inner", "right") else np.maximum(matches, 1)
        total = int(copies.sum())
        require(
            total <= max(MOST_ROWS, len(ours)),
            f"the keys repeat so often that it would make {total:,} rows.",
        )
        left = np.repeat(np.arange(len(ours)), copies)
        order = np.argsort(theirs, kind="stable")
        nth = np.arange(total) - (np.cumsum(copies) - copies)[left]
        places = np.searchsorted(theirs[order], ours)[left] + nth
        right = np.append(order, -1)[np.where(matches[left] > 0, places, -1)]
        if self.how in ("right", "full"):
            return np.append(left, np.full(len(unused), -1)), np.append(right, unused)
        return left, right

    def _reported(self, sheet: Sheet, matches: Ints, n_unused: int, title: str) -> Sheet:
        if self.how in ("semi", "anti"):
            return sheet
        key = words.listing(self.on)
        if self.multiple == "refuse":
            sheet.refuse(self.on[0], matches > 1, f"which matches several rows of {title}.")
        fate = "are kept, with gaps" if self.how in ("left", "full") else "are dropped"
        message = f"{key} matches no row of {title}. Such rows {fate}."
        sheet = sheet.noting("unmatched_rows", "caution", self.on, matches == 0, message)
        message = (
            f"{key} matches several rows of {title}, so {int(matches[matches > 1].sum()):,} rows "
            "stand in their place. Deduplicate that file if each case should count once."
        )
        sheet = sheet.noting("multiplied_rows", "caution", self.on, matches > 1, message)
        if not n_unused:
            return sheet
        fate = "added" if self.how in ("right", "full") else "left out"
        message = f"{words.counted(n_unused, 'row')} of {title} had no match here: {fate}."
        return sheet.finding(Finding("unused_rows", "note", message, tuple(self.on), n_unused))


def _key_codes(keys: Sequence[pl.Series]) -> Ints:
    """A number for each distinct key, and one of its own for each key that has a gap."""
    codes = group_codes(keys, len(keys[0]))
    gaps = np.logical_or.reduce([key.is_null().to_numpy() for key in keys])
    if not gaps.any():
        return codes
    codes[gaps] = len(codes) + np.arange(gaps.sum())
    return group_codes([pl.Series(codes)], len(codes))
