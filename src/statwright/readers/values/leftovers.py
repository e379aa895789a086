"""The cells that remain when a column's numbers or dates have been read."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any, Self

import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.spelling import read_option
from statwright.readers.values import markers
from statwright.readers.values.cells import Cells
from statwright.readers.values.reading import BLANKS, ColumnRules, Habit, Reading

_STRAY_SHARE = 0.1
_VALUES_FOR_ONE_STRAY = 4
_LISTED = 6
# Each may mean zero as well as missing, so that it is listed however often it comes.
_DOUBTFUL = {"none", "nil", "nd", "n.d."}


@lru_cache(maxsize=4096)
def is_gap(text: str) -> bool:
    """Whether this word leaves a column of numbers or dates what it is."""
    return markers.among_values(text) or _is_doubtful(text)


def _is_doubtful(text: str) -> bool:
    return text.lower() in _DOUBTFUL


@frozen
class StrayCells:
    """Some of a column's cells: their positions and their trimmed text."""

    at: Cells
    texts: Cells

    def __len__(self) -> int:
        return len(self.at)

    def split(self, test: Callable[[str], Any]) -> tuple["StrayCells", "StrayCells"]:
        """Those that pass the test, and the others."""
        flags = self.texts.passes(test)
        passed = StrayCells(self.at.filter(flags), self.texts.filter(flags))
        return passed, StrayCells(self.at.without(flags), self.texts.without(flags))

    def first(self) -> str:
        """As 'row 3 has "x"'."""
        return f"row {self.at.rows()[0]:,} has {words.quoted(self.texts.first())}"

    def listed(self) -> str:
        found = self.texts.commonest(_LISTED + 1)
        shown = [words.quoted(text) + (f" ({n:,})" * (n > 1)) for text, n in found.commonest]
        if found.n_distinct > len(shown):
            shown[-1] = f"{found.n_distinct - _LISTED:,} more"
        return words.listing(shown, most=_LISTED)


@frozen
class UnreadCells:
    """``strays`` are those that mark no gap, and ``habits`` tell of the others."""

    rules: ColumnRules
    strays: StrayCells
    habits: tuple[Habit, ...]

    @classmethod
    def of(cls, cells: Cells, values: Cells, rules: ColumnRules) -> Self:
        filled = cells.map(pl.Series.is_not_null)
        at = values.map(lambda read, given: (read.is_null() & given).arg_true(), filled)
        texts = cells.gather(at).map(lambda part: part.str.strip_chars(BLANKS))
        marks_gap = partial(_marks_gap, rules.not_na, rules.as_written)
        counts = texts.counts_among(marks_gap, f"marks of a gap in {words.quoted(rules.name)}")
        gaps = sorted(filter(marks_gap, counts))
        habits = []
        for text in filter(None, gaps):
            habit = markers.habit(text, counts[text], rules)
            habits.append(replace(habit, is_standard=text in markers.STANDARD))
        if sum(counts[text] for text in gaps) == len(at):
            at, texts = Cells.of(pl.Series(dtype=pl.UInt32)), Cells.of(pl.Series(dtype=pl.String))
        elif gaps:
            marked = texts.is_in(gaps)
            at, texts = at.without(marked), texts.without(marked)
        return cls(rules, StrayCells(at, texts), tuple(habits))

    def settle(self, cells: Cells, values: Cells, noun: str) -> Reading:
        """The values if the strays are few enough to drop, and otherwise the cells."""
        rules, strays = self.rules, self.strays
        if not strays:
            return Reading(values, habits=self.habits)
        wanted = strays.texts.is_in(rules.not_na)
        foreign, present = len(strays.split(_is_doubtful)[1]), values.n_present
        allowed = max(_STRAY_SHARE * (present + foreign), present >= _VALUES_FOR_ONE_STRAY)
        protected = rules.as_written or wanted.any()
        droppable = present and foreign <= allowed and not protected
        if not droppable and rules.kind != noun and (protected or present <= foreign):
            return Reading(cells)
        other = f"{words.counted(len(strays), 'cell')} with no {noun}: {strays.listed()}"
        if droppable:
            message = (
                f"{rules.name} has {other}. Read as missing; mend the file, or keep the column as "
                f"text with {read_option('as_written_in', [rules.name])}."
            )
            finding = rules.finding("mixed_types", "caution", message, strays.at)
            return Reading(values, findings=(finding,), habits=self.habits)
        remedy = read_option("na", [f"{rules.name}={strays.texts.commonest(1).commonest[0][0]}"])
        if rules.kind == noun:
            raise StatwrightError(
                f"Cannot read {words.quoted(rules.name)} as {noun}s: {strays.first()}. "
                f"Mend the file, or list what stands for a missing value, as in {remedy}."
            )
        message = (
            f"{rules.name} is mostly {noun}s, but stays text since it has {other}. "
            f"If they stand for missing values, list them, as in {remedy}."
        )
        finding = rules.finding("mixed_types", "caution", message, strays.at)
        return Reading(cells, findings=(finding,))


def _marks_gap(kept: frozenset[str], as_written: bool, text: str) -> bool:
    if not text or text in kept:
        return not text
    return text in markers.STANDARD or (not as_written and markers.among_values(text))
