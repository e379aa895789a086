"""Steps that change what values stand for."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY
from functools import partial
from itertools import compress
from operator import or_
from typing import Annotated, Literal

import numpy as np
import polars as pl

from statwright.analysis.prepare import cells
from statwright.analysis.prepare.facts import TableFacts
from statwright.analysis.prepare.notes import Note
from statwright.analysis.prepare.schema import Cell
from statwright.analysis.prepare.sheet import Sheet
from statwright.analysis.prepare.step import InPlace, NamedColumn, Step, require
from statwright.analysis.prepare.steps.text import relabelled
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.options import LevelName
from statwright.numerics.arrays import Flags


def _spelled(given: Sequence[Cell], values: pl.Series) -> list[str]:
    """How this column would write each of a recipe's values, so that "1.0" finds 1."""
    texts = list(map(words.label_of, given))
    if values.dtype == pl.Datetime:
        typed = cells.like(given, values).cast(values.dtype)
    elif values.dtype.is_numeric():
        typed = cells.like(given, values)
    else:
        return texts
    return [own or text for own, text in zip(cells.as_text(typed), texts, strict=True)]


def _absent(name: str, wanted: Sequence[str], found: Flags) -> Finding | None:
    absent = words.listing(map(words.quoted, compress(wanted, ~found)), last="or")
    return Finding("absent_value", "note", f"{name} has no {absent}.", (name,)) if absent else None


def _noting_absent(sheet: Sheet, name: str, wanted: Sequence[str]) -> Sheet:
    found = pl.Series(wanted).is_in(cells.as_text(sheet[name].unique()).implode())
    return sheet.noting(Note(partial(_absent, name, wanted), found.to_numpy(), or_))


def _replaced(sheet: Sheet, name: str, new: Mapping[str, str], other: str | None) -> Sheet:
    def mend(text: pl.Series) -> pl.Series:
        if other is None:
            return text.replace(new)
        return text.replace_strict(new, default=other).set(text.is_null(), None)

    if not sheet.column(name).is_labelled:
        sheet = sheet.put(name, cells.as_labels(sheet[name]))
    return relabelled(sheet, name, mend)


class Recode(InPlace[None]):
    """Replace values, as ``{old = "new"}``. The rest stay, or become ``other``.

    If all new values are numbers, so is the column.
    """

    types = ("category", "ordinal")
    _: KW_ONLY
    values: Annotated[Mapping[str, Cell], LevelName(keys="level")]
    other: Annotated[
        Cell | None, LevelName(), "What all other values become. By default they stay."
    ] = None

    def change(self, sheet: Sheet, name: str, learned: None) -> Sheet:
        old, before = _spelled(list(self.values), sheet[name]), sheet.column(name)
        new = dict(zip(old, map(words.label_of, self.values.values()), strict=True))
        other = None if self.other is None else words.label_of(self.other)
        sheet = _noting_absent(sheet, name, old) if self.columns else sheet
        sheet = _replaced(sheet, name, new, other)
        if any(isinstance(value, str) for value in (*self.values.values(), self.other)):
            return sheet
        numbers = cells.parsed_numbers(sheet[name])
        why = "which is not recoded to a number. Add it to values, or give other."
        sheet.refuse(name, cells.lost(sheet[name], numbers), why)
        return sheet.put(name, numbers, unit=before.unit)


class GroupLevels(InPlace[Sequence[str]]):
    """Merge levels: as ``groups = {new = ["a", "b"]}``, or the rare ones into ``other``.

    ``top`` keeps that many of the commonest, and ``min_count`` those with that many cases.
    """

    types = ("category",)
    _: KW_ONLY
    groups: Annotated[Mapping[str, Sequence[Cell]] | None, LevelName(keys="text")] = None
    top: int | None = None
    min_count: int | None = None
    other: str = "other"

    def check(self) -> None:
        chosen = [one for one in (self.groups, self.top, self.min_count) if one is not None]
        require(len(chosen) == 1, "it needs just one of groups, top and min_count.")
        require(bool(chosen[0]) and (self.top or self.min_count or 1) > 0, "it keeps no level.")
        members = [words.label_of(old) for group in (self.groups or {}).values() for old in group]
        require(len(set(members)) == len(members), "a level is in two of the groups.")

    @property
    def learns_from_cells(self) -> bool:
        return not self.groups

    def learn(self, facts: TableFacts, name: str) -> Sequence[str]:
        if self.groups:
            return ()
        levels, counts = facts.level_counts(name)
        commonest = np.argsort(-counts, kind="stable")[: self.top]
        return levels.gather(commonest[counts[commonest] >= (self.min_count or 1)]).to_list()

    def change(self, sheet: Sheet, name: str, learned: Sequence[str]) -> Sheet:
        if not self.groups:
            return _replaced(
                sheet, name, {self.other: self.other} | {k: k for k in learned}, self.other
            )
        groups = self.groups.items()
        new = {old: label for label, group in groups for old in _spelled(group, sheet[name])}
        return _replaced(_noting_absent(sheet, name, list(new)), name, new, None)


class OrderLevels(InPlace[Sequence[str]]):
    """Set the order of levels: as listed in ``levels``, or by frequency or the alphabet.

    ``ordinal`` also says that the levels are ranks, from low to high.
    """

    types = ("category", "ordinal")
    _: KW_ONLY
    levels: Annotated[Sequence[Cell], LevelName()] = ()
    by: Literal["frequency", "alphabet"] | None = None
    ordinal: bool = False

    def check(self) -> None:
        require(bool(self.levels) != bool(self.by), "it needs either levels or by.")

    def learn(self, facts: TableFacts, name: str) -> Sequence[str]:
        if self.by == "frequency":
            return GroupLevels(min_count=1).learn(facts, name)
        if self.by == "alphabet":
            return cells.in_alphabet_order(facts.levels_used(name))
        return list(dict.fromkeys(_spelled(self.levels, facts.sheets.blank[name])))

    def change(self, sheet: Sheet, name: str, learned: Sequence[str]) -> Sheet:
        labels = cells.as_labels(sheet[name])
        unseen = cells.lost(labels, cells.recast(labels, learned))
        if self.levels:
            sheet.refuse(name, unseen, "which is not among the levels. List every level.")
        message = f"{name} has a level that the fitted table did not. It is put last."
        sheet = sheet.noting(Finding("unseen_levels", "caution", message, (name,)), unseen)
        ordered = cells.recast(labels, dict.fromkeys([*learned, *cells.levels_used(labels)]))
        ranked = self.ordinal or (bool(self.levels) and sheet.column(name).type == "ordinal")
        return sheet.put(name, ordered, type="ordinal" if ranked else "category", declared=True)


class Reverse(InPlace[None]):
    """Turn a scale round, so that high becomes low.

    A number needs the ``limits`` of its scale, such as 1 and 5, since its ends may not occur.
    """

    types = ("number", "ordinal")
    _: KW_ONLY
    limits: Annotated[
        Sequence[float], "For numbers, the lowest and the highest possible answer."
    ] = ()

    def check(self) -> None:
        require(bool(self.columns), "it needs the option columns.")
        rising = len(self.limits) == 2 and -np.inf < self.limits[0] < self.limits[1] < np.inf
        require(rising or not self.limits, "limits takes a low and a high end, such as [1, 5].")

    def change(self, sheet: Sheet, name: str, learned: None) -> Sheet:
        if (column := sheet.column(name)).type == "ordinal":
            ranks = cells.recast(sheet[name], column.levels[::-1])
            return sheet.put(name, ranks, type="ordinal", declared=True)
        numbers = sheet.numbers(name)
        require(bool(self.limits), f"{name} needs the limits of its scale, such as [1, 5].")
        low, high = self.limits
        sheet.refuse(name, (numbers < low) | (numbers > high), "which is outside the limits.")
        turned = cells.from_floats(np.round(low + high - numbers, 12))
        return sheet.rewrite(name, cells.whole_if_exact(turned))


class Correct(Step[None]):
    """Correct one cell, or with no ``value`` empty it. ``row`` is its number in the file.

    Nothing changes unless that row holds what ``was`` lists, in this column and any others by
    which it is known. So a replay on another table leaves another case alone.
    """

    column: NamedColumn
    row: int
    _: KW_ONLY
    value: Annotated[Cell | None, LevelName()] = None
    was: Annotated[Mapping[str, Cell], LevelName()]

    def check(self) -> None:
        require(self.column in self.was, f'was needs the old value of {self.column}, or "".')

    def apply(self, sheet: Sheet, learned: None) -> Sheet:
        name, values = self.column, sheet[self.column]
        at = np.flatnonzero(sheet.rows == self.row)
        for other, old in self.was.items():
            held = cells.as_text(sheet[other].gather(at)).fill_null("")
            at = at[(held == _spelled([old], sheet[other])[0]).to_numpy()]
        new = cells.like([self.value], values)
        if self.value is not None and new.has_nulls():
            kind, given = sheet.column(name).kind, words.quoted(words.label_of(self.value))
            raise StatwrightError(f"{name} is {kind}, so it cannot hold {given}.")
        is_other = np.ones(len(sheet), dtype=np.bool_)
        is_other[at] = False
        values, new = cells.together(values, new, full=[True, self.value is not None])
        sheet = sheet.rewrite(name, values.zip_with(pl.Series(is_other), new))
        return sheet.noting(Note(partial(_uncorrected, name, self.row), len(at)))


def _uncorrected(name: str, row: int, n_found: int) -> Finding | None:
    message = f"row {row:,} is not the one that was corrected, so its {name} was left alone."
    return None if n_found else Finding("absent_value", "caution", message, (name,))


class MarkMissing(InPlace[None]):
    """Make these ``codes`` missing, and numbers ``below`` or ``above`` a limit."""

    types = ()
    _: KW_ONLY
    codes: Annotated[Sequence[Cell], LevelName()] = ()
    below: float | None = None
    above: float | None = None

    def check(self) -> None:
        limited = self.below is not None or self.above is not None
        require(bool(self.codes) or limited, "it needs codes, below or above.")
        require(bool(self.columns) or not limited, "below and above need columns.")

    def change(self, sheet: Sheet, name: str, learned: None) -> Sheet:
        values = sheet[name]
        if values.dtype.is_float():
            codes = pl.Series(list(map(words.label_of, self.codes)), dtype=pl.String)
            codes = codes.cast(pl.Float64, strict=False)
        else:
            codes = cells.like(self.codes, values)
        own, codes = cells.together(values, codes)
        marked = own.is_in(codes.drop_nulls().implode()).fill_null(False).to_numpy()
        sheet = sheet.rewrite(name, values.clone().scatter(np.flatnonzero(marked), None))
        if self.below is None and self.above is None:
            return sheet
        numbers = sheet.numbers(name)
        low = -np.inf if self.below is None else self.below
        outside = (numbers < low) | (numbers > (np.inf if self.above is None else self.above))
        return sheet.rewrite(name, sheet[name].clone().scatter(np.flatnonzero(outside), None))
