"""Steps that choose, name, calculate and convert columns."""

import re
from collections.abc import Mapping
from dataclasses import KW_ONLY, replace
from typing import Annotated, Literal

import polars as pl

from statwright.analysis.prepare import cells
from statwright.analysis.prepare.sheet import Sheet
from statwright.analysis.prepare.sql import Undefined, evaluated
from statwright.analysis.prepare.step import ColumnList, InPlace, Step, require
from statwright.core.options import FormulaText


class Select(Step[None]):
    """Keep these columns, in this order. Counts and a sample's design stay too."""

    columns: ColumnList

    def apply(self, sheet: Sheet, learned: None) -> Sheet:
        return sheet.only([*self.columns, *sheet.bookkeeping])


class Drop(Step[None]):
    """Remove these columns."""

    columns: ColumnList

    def apply(self, sheet: Sheet, learned: None) -> Sheet:
        return sheet.without(self.columns)


class Rename(Step[None]):
    """Give columns new names, as ``{old = "new"}``."""

    names: Mapping[str, str]

    def apply(self, sheet: Sheet, learned: None) -> Sheet:
        names = {sheet.column(old).name: new for old, new in self.names.items()}
        renamed = replace(sheet.only([]), counts=names.get(sheet.counts or "", sheet.counts))
        for name in sheet.columns:
            renamed = renamed.copied(names.get(name, name), sheet, name)
        return renamed


class Derive(Step[None]):
    """Add or replace a column by a SQL expression."""

    name: Annotated[str, "A new name adds a column, and an old one replaces it."]
    expression: Annotated[str, FormulaText()]
    _: KW_ONLY
    undefined: Annotated[
        Undefined, "What a division by zero or an overflow does: stop the step, or leave a gap."
    ] = "refuse"

    def apply(self, sheet: Sheet, learned: None) -> Sheet:
        sheet, values = evaluated(sheet, self.expression, self.undefined)
        if values.dtype.is_float() or values.dtype.is_decimal():
            values = cells.whole_if_exact(values.cast(pl.Float64))
        elif values.dtype.is_integer():
            values = values.cast(pl.Int64)
        elif values.dtype == pl.Datetime:
            values = values.dt.replace_time_zone(None).dt.cast_time_unit("us")
        elif values.dtype == pl.Enum:
            return sheet.put(self.name, values, type="ordinal", declared=True)
        elif values.dtype != pl.Date:
            return sheet.put(self.name, values.cast(pl.String)).labelled_if_few(self.name)
        return sheet.put(self.name, values)


class Convert(InPlace[None]):
    """Change the type of columns. A cell that does not fit is refused, or else counted."""

    _: KW_ONLY
    to: Literal["number", "date", "category", "text", "identifier"]
    format: Annotated[str | None, "For dates, such as %d/%m/%Y."] = None
    decimal: Literal["point", "comma"] = "point"
    invalid: Annotated[
        Undefined, "What a cell that does not fit does: stop the step, or become a gap."
    ] = "refuse"

    def check(self) -> None:
        require(bool(self.columns), "it needs the option columns.")
        require(self.format is None or self.to == "date", 'format goes with to = "date".')
        require(self.decimal == "point" or self.to == "number", 'decimal goes with to = "number".')

    def change(self, sheet: Sheet, name: str, learned: None) -> Sheet:
        values, unit = sheet[name], None
        if self.to == "category":
            new = cells.as_labels(values)
        elif self.to in ("text", "identifier"):
            new = cells.as_text(values)
        elif values.dtype.is_numeric() if self.to == "number" else values.dtype.is_temporal():
            new, unit = values, sheet.column(name).unit
        else:
            new = self._parsed(cells.as_text(values))
            unit = "UTC" if re.search("%[:#]*z", self.format or "") else None
        wrong = cells.lost(values, new)
        if self.invalid == "refuse":
            hint = "Give its format" if self.to == "date" else "Use strip or recode first"
            why = f'which is not a {self.to}. {hint}, or set invalid = "missing".'
            sheet.refuse(name, wrong, why)
        return sheet.put(name, new, type=self.to, unit=unit, declared=True)

    def _parsed(self, text: pl.Series) -> pl.Series:
        if self.to == "date":
            return cells.parsed_dates(text, self.format)
        if self.decimal == "comma":
            # A point is then no decimal mark, and must not pass for one.
            text = text.str.replace_all(".", "_", literal=True).str.replace(",", ".")
        return cells.parsed_numbers(text)
