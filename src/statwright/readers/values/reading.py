"""The rules for reading one column, and the outcome."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import field, replace

import polars as pl

from statwright.core import words
from statwright.core.codes import Code
from statwright.core.findings import Finding, Severity
from statwright.core.frozen import frozen
from statwright.readers.options import ReadOptions, values_for
from statwright.readers.values.cells import SAMPLE, Cells
from statwright.table.column import ColumnType

# Text that is copied from a page brings invisible characters along.
BLANKS = " \0\t\r\n\x1a\u00a0\u2009\u202f\u3000\u200b\u200e\u200f\u202a\u202c\ufeff"


@frozen
class ColumnRules:
    """What bears on one column. ``marks`` gives the decimal marks that the ``others`` show."""

    name: str
    options: ReadOptions
    kind: ColumnType | None = None
    separator: str | None = None
    marks: Callable[[], frozenset[str]] = frozenset
    others: Mapping[str, Cells] = field(default_factory=dict)

    @property
    def as_written(self) -> bool:
        return self.options.as_written or self.name in self.options.as_written_in

    @property
    def na(self) -> frozenset[str]:
        return values_for(self.name, self.options.na)

    @property
    def not_na(self) -> frozenset[str]:
        return values_for(self.name, self.options.not_na)

    def finding(self, code: Code, severity: Severity, message: str, at: Cells) -> Finding:
        """A finding on this column's cells at these positions."""
        return Finding(code, severity, message, (self.name,), len(at), at.rows())


@frozen
class Habit:
    """A routine way of writing values. All the columns that share one get a single note."""

    code: Code
    what: str
    remedy: str
    column: str
    count: int
    example: str = ""
    is_standard: bool = False


@frozen
class Reading:
    """A column's values. Text values mean that it was not read as numbers or dates."""

    values: Cells
    unit: str | None = None
    findings: tuple[Finding, ...] = ()
    habits: tuple[Habit, ...] = ()
    kind: ColumnType | None = None
    distinct: Cells | None = None
    is_duration: bool = False

    def after(self, earlier: "Reading") -> "Reading":
        """This reading, with what an earlier step found."""
        return replace(
            self,
            unit=self.unit or earlier.unit,
            findings=(*earlier.findings, *self.findings),
            habits=(*earlier.habits, *self.habits),
            kind=self.kind or earlier.kind,
            is_duration=self.is_duration or earlier.is_duration,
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


def spread(column: Cells | pl.Series) -> list[str]:
    """A few cells from all along a column. They choose what to try, and prove nothing."""
    cells = column if isinstance(column, Cells) else Cells.of(column)
    if 2 * cells.null_count() > len(cells):
        cells = cells.present()
    if not any(texts := cells.picks()):
        texts = cells.present().head(SAMPLE)
    return [text for cell in texts if cell and (text := cell.strip(BLANKS))]


def without_nan(values: pl.Series) -> pl.Series:
    """The values with NaN as missing. A column that has none is not copied."""
    return values.fill_nan(None) if math.isnan(values.sum()) else values
