"""Bringing in other tables, and appending their rows."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, replace
from functools import partial
from itertools import accumulate, compress
from pathlib import Path
from typing import Annotated

import numpy as np
import polars as pl

from statwright.analysis.prepare import cells
from statwright.analysis.prepare.sheet import NoColumn, Sheet
from statwright.analysis.prepare.sheets import FurtherTable, Sheets
from statwright.analysis.prepare.step import Across, Names, Spread, require
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.options import FilePath
from statwright.engine.parts import Parts, chained


def opened(sheets: Sheets, file: object, part: str | None = None) -> FurtherTable:
    assert sheets.open is not None
    return sheets.open(file, part)


def side_by_side(*tables: Sheets) -> list[Sheets]:
    """The tables, all held in parts if any is."""
    parted = next((one for one in tables if not one.in_memory), None)
    return [one if parted is None else one.on(parted.parts.backend) for one in tables]


def columns_of(other: Sheet, names: Names, title: str) -> list[pl.Series]:
    try:
        return [other[name] for name in names]
    except NoColumn as error:
        raise StatwrightError(f"in {title}, {error}") from error


def concatenated(
    sheet: Sheet, name: str, parts: Sequence[tuple[Sheet, str]], full: Sequence[bool]
) -> Sheet:
    """The sheet with these columns end to end under one name, if they are in the same unit.

    ``full`` says which of them have a value in some row of their table.
    """
    columns = [part.column(one) for part, one in list(compress(parts, full)) or parts]
    units = sorted({column.unit for column in columns if column.unit})
    require(len(units) < 2, f"{name} would mix the units {words.listing(units)}.")
    values = pl.concat(cells.together(*(part[one] for part, one in parts), full=full))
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
        sheet = sheet.noting(Finding("mixed_types", "caution", message, (name,)))
    return sheet.put(name, values)


class Stack(Across[None]):
    """Append the rows of other files, matching columns by name.

    ``source`` names a new column that says where each appended row came from.
    """

    files: Annotated[Sequence[str | object], FilePath()]
    _: KW_ONLY
    source: str | None = None

    moves_rows = open_ended = True

    def spread(self, sheets: Sheets, learned: None) -> Spread:
        files = [opened(sheets, file) for file in self.files]
        for file in files:
            shared = sheets.columns.keys() & file.sheets.columns.keys()
            require(bool(shared), f"{file.title} has no column in common with the table.")
        tables = side_by_side(sheets, *(file.sheets for file in files))
        titles = ["the input", *(Path(file.title).name for file in files)]
        full = [set(filter(table.has_values, table.columns)) for table in tables]
        blanks, found = [t.blank for t in tables], sum((file.notes for file in files), ())
        step = self.without_tables()
        lasts = list(accumulate(map(len, tables[1:]), initial=sheets.last_row()))

        def stacked(parts: Sequence[Sheet], last_row: int) -> tuple[Sheet, Sheet]:
            parts = [replace(parts[0], notes=found), *parts[1:]]
            return parts[0], step._stacked(parts, titles, full, last_row)

        def alone(own: tuple[int, Sheet]) -> tuple[Sheet, Sheet]:
            at, sheet = own
            return stacked([*blanks[:at], sheet, *blanks[at + 1 :]], lasts[at - 1] + sheet.first)

        if tables[0].in_memory:
            return Spread(Parts.whole(stacked([table.gathered() for table in tables], lasts[0])))
        numbered = (table.parts.map(partial(_numbered, at)) for at, table in enumerate(tables))
        return Spread(chained(*numbered).map(alone))

    def _stacked(
        self, parts: Sequence[Sheet], titles: Names, full: Sequence[set[str]], last_row: int
    ) -> Sheet:
        sizes = [len(part) for part in parts]
        owner = np.repeat(np.arange(len(parts)), sizes)
        whole = parts[0].only([]).take(np.where(owner, -1, np.arange(len(owner))), last_row)
        for name in dict.fromkeys(name for part in parts for name in part.columns):
            padded = [
                (part if name in part.columns else _blank(part, name), name) for part in parts
            ]
            absent = np.array([name not in part.columns for part in parts])[owner]
            message = f"{name} is missing, since their table does not have it."
            whole = concatenated(whole, name, padded, [name in own for own in full])
            whole = whole.noting(Finding("absent_column", "caution", message, (name,)), absent)
        if self.source is None:
            return whole
        return whole.add([(self.source, cells.as_labels(pl.Series(titles)).gather(owner))])


def _numbered(at: int, sheet: Sheet) -> tuple[int, Sheet]:
    return at, sheet


def _blank(sheet: Sheet, name: str) -> Sheet:
    return sheet.put(name, pl.repeat(None, len(sheet), dtype=pl.String, eager=True))
