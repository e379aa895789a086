"""Levels by the alphabet, with no guessed ordinals, as a fitted recipe of format 1 knew them."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from statwright.analysis.prepare import cells
from statwright.analysis.prepare.sheet import Sheet
from statwright.analysis.prepare.sheets import FurtherTable, Sheets
from statwright.table.table import Table


def as_fitted(table: Table, sheets: Sheets) -> Sheets:
    """The table's sheets, and those of any further table that they open."""

    def opened(file: Any, part: str | None) -> FurtherTable:
        assert sheets.open is not None
        further = sheets.open(file, part)
        return replace(further, sheets=alphabetised(further.sheets))

    given = table.source.options
    typed = set(given.get("types", ())).difference(given.get("order", ()))
    return replace(alphabetised(sheets, typed), open=opened)


def alphabetised(sheets: Sheets, typed: Collection[str] = ()) -> Sheets:
    """The ``typed`` columns were declared to be categories, but were given no order."""
    orders = {}
    for name, column in sheets.columns.items():
        levels = list(column.levels)
        loose = not column.declared or (name in typed and column.type == "category")
        if column.is_labelled and loose and levels == cells.in_default_order(levels):
            order = cells.in_alphabet_order(levels)
            if order != levels or column.type == "ordinal":
                orders[name] = order

    def reordered(sheet: Sheet) -> Sheet:
        for name, order in orders.items():
            declared = sheet.column(name).declared
            sheet = sheet.put(name, cells.recast(sheet[name], order), declared=declared)
        return sheet

    return sheets.mapped(reordered) if orders else sheets
