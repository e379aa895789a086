"""The rules for reading one column, and the outcome."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import polars as pl

from statwright.core import words
from statwright.core.findings import Finding, Severity
from statwright.readers.options import ReadOptions, values_for
from statwright.table.column import ColumnType

# Text that is copied from a page brings invisible characters along.
BLANKS = " \t\r\n\x1a\u00a0\u2009\u202f\u3000\u200b\u200e\u200f\u202a\u202c\ufeff"
_SAMPLE = 60
_EXAMPLE_ROWS = 5


@dataclass(frozen=True)
class Rules:
    """What bears on one column. ``marks`` gives the decimal marks that other columns show."""

    name: str
    options: ReadOptions
    kind: ColumnType | None = None
    separator: str | None = None
    marks: Callable[[], frozenset[str]] = frozenset

    @property
    def as_written(self) -> bool:
        return self.options.as_written or self.name in self.options.as_written_in

    @property
    def na(self) -> frozenset[str]:
        return values_for(self.name, self.options.na)

    @property
    def not_na(self) -> frozenset[str]:
        return values_for(self.name, self.options.not_na)

    def finding(self, code: str, severity: Severity, message: str, at: pl.Series) -> Finding:
        """A finding on this column's cells at these positions from 0."""
        rows = tuple(position + 1 for position in at.head(_EXAMPLE_ROWS).to_list())
        return Finding(code, severity, message, (self.name,), len(at), rows)


@dataclass(frozen=True)
class Habit:
    """A routine way of writing values. All the columns that share one get a single note."""

    code: str
    what: str
    remedy: str
    column: str
    count: int
    example: str = ""


@dataclass(frozen=True)
class Reading:
    """A column's values. Text values mean that it was not read as numbers or dates."""

    values: pl.Series
    unit: str | None = None
    findings: tuple[Finding, ...] = ()
    habits: tuple[Habit, ...] = ()
    kind: ColumnType | None = None
    distinct: pl.Series | None = None

    def after(self, earlier: "Reading") -> "Reading":
        """This reading, with what an earlier step found."""
        return replace(
            self,
            unit=self.unit or earlier.unit,
            findings=(*earlier.findings, *self.findings),
            habits=(*earlier.habits, *self.habits),
            kind=self.kind or earlier.kind,
        )


def notes_on(habits: Iterable[Habit]) -> Iterator[Finding]:
    shared: dict[tuple[str, str], list[Habit]] = {}
    for habit in habits:
        shared.setdefault((habit.code, habit.what), []).append(habit)
    for group in shared.values():
        first, count = group[0], sum(habit.count for habit in group)
        columns = tuple(habit.column for habit in group)
        where = f"{words.counted(count, 'cell')} of {words.listing(columns, most=3)}"
        example = f": {first.example}" if first.example else ""
        message = f"Read {first.what} in {where}{example}. {first.remedy}".strip()
        yield Finding(first.code, "note", message, columns, count)


def spread(cells: pl.Series) -> list[str]:
    """A few cells from all along a column. They choose what to try, and prove nothing."""
    if 2 * cells.null_count() > len(cells):
        cells = cells.drop_nulls()
    picked = cells[_places(len(cells))] if len(cells) > _SAMPLE else cells
    texts = picked.to_list()
    if not any(texts):
        texts = cells.drop_nulls().head(_SAMPLE).to_list()
    return [text for cell in texts if cell and (text := cell.strip(BLANKS))]


@lru_cache(maxsize=8)
def _places(height: int) -> pl.Series:
    """Steps of the golden ratio do not fall in with a column that repeats itself."""
    return pl.Series([int(i * 0.6180339887 % 1 * height) for i in range(_SAMPLE)], dtype=pl.UInt32)


def blanked(values: pl.Series, at: pl.Series) -> pl.Series:
    """A copy with the values at these positions missing."""
    return values.clone().scatter(at, None) if len(at) else values


def without_nan(values: pl.Series) -> pl.Series:
    """The values with NaN as missing. A column that has none is not copied."""
    return values.fill_nan(None) if math.isnan(values.sum()) else values


def flag(option: str, value: str) -> str:
    """An option as it is typed, for a message."""
    plain = all(char.isalnum() or char in "=-_./," for char in value)
    return f"{option} {value if plain else words.quoted(value)}"
