"""Steps that mend and divide text."""

import re
from collections.abc import Callable
from dataclasses import KW_ONLY
from functools import reduce
from typing import Literal

import polars as pl

from statwright.analysis.prepare import cells
from statwright.analysis.prepare.sheet import Sheet
from statwright.analysis.prepare.step import InPlace, NamedColumn, Names, Step, require
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding

# A number keeps its sign and its marks, or "-1.5" would become 15.
_NUMBER_OR_SYMBOL = r"(?:(\B[-−])\p{Sc}?)?(\B\.)?(\d+(?:[.,:/-]\d+)*)|[^\p{L}\p{M}\p{N}\s]"


def relabelled(sheet: Sheet, name: str, mend: Callable[[pl.Series], pl.Series]) -> Sheet:
    """With a function applied to a column's text. A category's levels stand in for its cells."""
    values, column = sheet[name], sheet.column(name)
    if not column.is_labelled:
        return sheet.rewrite(name, mend(cells.as_text(values)))
    levels = mend(cells.levels_of(values))
    if column.declared or column.type == "ordinal":
        levels = levels.cast(pl.Enum(levels.drop_nulls().unique(maintain_order=True)))
    return sheet.rewrite(name, cells.as_labels(levels).gather(values.to_physical()))


def _each_distinct(text: pl.Series, mend: Callable[[str], str]) -> pl.Series:
    return text.replace({cell: mend(cell) for cell in text.drop_nulls().unique()})


def _without_blanks(text: pl.Series) -> pl.Series:
    return text.set((text == "").fill_null(False), None)


class _Mend(InPlace[None], base=True):
    """Numbers and dates have no text to mend, and stay as they are."""

    types = ("category", "ordinal", "text")

    def change(self, sheet: Sheet, name: str, learned: None) -> Sheet:
        if sheet[name].dtype not in (pl.String, pl.Enum):
            return sheet
        return relabelled(sheet, name, lambda text: _without_blanks(self.mended(text)))

    def mended(self, text: pl.Series) -> pl.Series:
        raise NotImplementedError


class Trim(_Mend):
    """Remove spaces at the ends of text, and make each run of them within it a single one."""

    def mended(self, text: pl.Series) -> pl.Series:
        return text.str.replace_all(r"[\s\u200b\ufeff]+", " ").str.strip_chars()


class Case(_Mend):
    """Put text in lower, upper or title case."""

    _: KW_ONLY
    to: Literal["lower", "upper", "title"] = "lower"

    def mended(self, text: pl.Series) -> pl.Series:
        return getattr(text.str, f"to_{self.to}case")()


class Strip(_Mend):
    """Remove these ``characters``, or else all but letters, digits and spaces.

    By default a minus before a number stays, and so does a mark between two digits.
    """

    _: KW_ONLY
    characters: str | None = None

    def mended(self, text: pl.Series) -> pl.Series:
        if self.characters is not None:
            return text.str.replace_many(dict.fromkeys(self.characters, ""))
        return text.str.replace_all(_NUMBER_OR_SYMBOL, "$1$2$3").str.strip_chars()


class Ascii(_Mend):
    """Spell text in ASCII: Zürich becomes Zurich, and Straße Strasse."""

    def mended(self, text: pl.Series) -> pl.Series:
        from anyascii import anyascii

        return _each_distinct(text, anyascii)


class Mojibake(_Mend):
    """Repair text that was decoded wrongly on its way here: cafÃ© becomes café."""

    def mended(self, text: pl.Series) -> pl.Series:
        from ftfy import fix_encoding

        return _each_distinct(text, fix_encoding)


def _with_parts(sheet: Sheet, column: str, into: Names, parts: pl.Series, why: str) -> Sheet:
    pieces = [_without_blanks(part.str.strip_chars()) for part in parts.struct.unnest()]
    sheet = sheet.noting(
        Finding("no_match", "note", why, (column,)), cells.lost(sheet[column], pieces[-1])
    )
    return reduce(Sheet.labelled_if_few, into, sheet.add(zip(into, pieces, strict=True), column))


class Split(Step[None]):
    """Divide text at a separator into new columns. The last takes all that is left."""

    column: NamedColumn
    _: KW_ONLY
    into: Names
    separator: str = " "

    def check(self) -> None:
        require(bool(self.separator), "separator is empty.")

    def apply(self, sheet: Sheet, learned: None) -> Sheet:
        parts = cells.as_text(sheet[self.column]).str.splitn(self.separator, len(self.into))
        why = f"{self.column} has too few parts, so {self.into[-1]} is missing."
        return _with_parts(sheet, self.column, self.into, parts, why)


class Extract(Step[None]):
    """Make a new column from each group of a regular expression, or from all that it matches."""

    column: NamedColumn
    _: KW_ONLY
    pattern: str
    into: Names

    def check(self) -> None:
        found = len(self._groups(pl.Series([""])).struct.fields)
        groups = words.counted(found, "group")
        require(found == len(self.into), f"the pattern has {groups}, and into needs as many.")

    def apply(self, sheet: Sheet, learned: None) -> Sheet:
        parts = self._groups(cells.as_text(sheet[self.column]))
        why = f"{self.column} does not match the pattern, so {self.into[-1]} is missing."
        return _with_parts(sheet, self.column, self.into, parts, why)

    def _groups(self, text: pl.Series) -> pl.Series:
        try:
            found = text.str.extract_groups(self.pattern)
            return found if found.struct.fields else text.str.extract_groups(f"({self.pattern})")
        except pl.exceptions.PolarsError as error:
            reason = re.sub(r"(?s).*error: ", "", str(error)).partition("\n")[0]
            raise StatwrightError(f"the pattern is no regular expression: {reason}.") from error
