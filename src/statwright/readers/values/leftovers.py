"""The cells that remain when a column's numbers or dates have been read."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.readers.values import markers
from statwright.readers.values.reading import BLANKS, Habit, Reading, Rules, flag

_STRAY_SHARE = 0.1
_VALUES_FOR_ONE_STRAY = 4
# Each may mean zero as well as missing, so that it is listed however often it comes.
_DOUBTFUL = {"none", "nil", "nd", "n.d."}


def is_gap(text: str) -> bool:
    """Whether this word leaves a column of numbers or dates what it is."""
    return markers.among_values(text) or text.lower() in _DOUBTFUL


@dataclass(frozen=True)
class Leftovers:
    """Their positions and trimmed text. ``strays`` counts each text that marks no gap."""

    rules: Rules
    positions: pl.Series
    texts: pl.Series
    strays: Counter[str]
    habits: tuple[Habit, ...]

    @classmethod
    def of(cls, cells: pl.Series, values: pl.Series, rules: Rules) -> Self:
        positions = (values.is_null() & cells.is_not_null()).arg_true()
        texts = cells.gather(positions).str.strip_chars(BLANKS)
        strays, habits, kept = Counter[str](), [], rules.not_na
        for text, count in sorted(texts.alias("text").value_counts().iter_rows()):
            if text in markers.STANDARD and text not in kept:
                habits.append(replace(markers.habit(text, count, rules), code="standard"))
            elif markers.among_values(text) and text not in kept and not rules.as_written:
                habits.append(markers.habit(text, count, rules))
            elif text:
                strays[text] = count
        return cls(rules, positions, texts, strays, tuple(habits))

    def at(self, texts: Collection[str]) -> pl.Series:
        return self.positions.filter(self.texts.is_in(list(texts)))

    def without(self, texts: Collection[str]) -> Self:
        strays = Counter({text: n for text, n in self.strays.items() if text not in texts})
        return replace(self, strays=strays)

    def first(self, texts: Collection[str]) -> str:
        """The first of these cells, as 'row 3 has "x"'."""
        place = self.texts.is_in(list(texts)).arg_true()[0]
        return f"row {self.positions[place] + 1:,} has {words.quoted(self.texts[place])}"

    def listed(self, texts: Collection[str]) -> str:
        commonest = (pair for pair in self.strays.most_common() if pair[0] in texts)
        return words.listing(words.quoted(t) + (f" ({n:,})" * (n > 1)) for t, n in commonest)

    def settle(self, cells: pl.Series, values: pl.Series, noun: str) -> Reading:
        """The values if the strays are few enough to drop, and otherwise the cells."""
        rules, strays = self.rules, self.strays
        if not strays:
            return Reading(values, habits=self.habits)
        present = len(values) - values.null_count()
        foreign = sum(n for text, n in strays.items() if text.lower() not in _DOUBTFUL)
        allowed = max(_STRAY_SHARE * (present + foreign), present >= _VALUES_FOR_ONE_STRAY)
        protected = rules.as_written or not rules.not_na.isdisjoint(strays)
        other = f"{words.counted(strays.total(), 'cell')} with no {noun}: {self.listed(strays)}"
        if present and foreign <= allowed and not protected:
            message = (
                f"{rules.name} has {other}. Read as missing; mend the file, or keep the column as "
                f"text with {flag('--as-written-in', rules.name)}."
            )
            finding = rules.finding("mixed_types", "caution", message, self.at(strays))
            return Reading(values, findings=(finding,), habits=self.habits)
        remedy = flag("--na", f"{rules.name}={strays.most_common(1)[0][0]}")
        if rules.kind == noun:
            raise StatwrightError(
                f"Cannot read {words.quoted(rules.name)} as {noun}s: {self.first(strays)}. "
                f"Mend the file, or list what stands for a missing value, as in {remedy}."
            )
        if protected or present <= foreign:
            return Reading(cells)
        message = (
            f"{rules.name} is mostly {noun}s, but stays text since it has {other}. "
            f"If they stand for missing values, list them, as in {remedy}."
        )
        finding = rules.finding("mixed_types", "caution", message, self.at(strays))
        return Reading(cells, findings=(finding,))
