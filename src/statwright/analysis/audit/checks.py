"""The checks that users add: a range, allowed values, uniqueness and a SQL condition.

As with a database's CHECK, a missing value breaks none of them. It is counted as unchecked.
"""

from collections.abc import Mapping, Sequence, Sized
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import partial, reduce
from math import isnan
from operator import and_
from typing import Protocol, SupportsFloat

import numpy as np
import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Evidence
from statwright.numerics.arrays import Flags
from statwright.table.column import Column
from statwright.table.expressions import SqlExpression
from statwright.table.repeated import NumberedRows
from statwright.table.sql_tokens import refusal
from statwright.table.table import Table

MOST_LISTED = 10_000
Value = str | date | SupportsFloat


@dataclass(frozen=True)
class Verdicts:
    """Whether each row passes, and null where it cannot be checked.

    ``undefined`` rows fail because their arithmetic has no answer.
    """

    passes: pl.Series
    undefined: Flags | None = None


class RowCheck(Protocol):
    """``judge`` takes any batch of its ``columns``, named "0", "1" and so on."""

    @property
    def columns(self) -> Sequence[str]: ...

    @property
    def rule(self) -> str: ...

    def judge(self, rows: pl.DataFrame) -> Verdicts: ...


@dataclass(frozen=True)
class InRange:
    """Both ends are included, and either may be None."""

    column: Column
    low: Value | None
    high: Value | None

    @classmethod
    def of(cls, column: Column, ends: Sequence[Value | None]) -> "InRange":
        name = column.name
        if (
            isinstance(ends, str)
            or not isinstance(ends, Sized)
            or len(ends) != 2
            or all(e is None for e in ends)
        ):
            raise StatwrightError(
                f"--range needs two ends, as in {name}=0,120. Leave one out for no limit: {name}=0,"
            )
        return cls(column, *ends)

    @property
    def columns(self) -> tuple[str]:
        return (self.column.name,)

    @property
    def rule(self) -> str:
        low, high = (None if end is None else words.label_of(end) for end in (self.low, self.high))
        limits = f"at most {high}" if low is None else f"at least {low}"
        return f"{self.column.name} is {f'from {low} to {high}' if low and high else limits}"

    def judge(self, rows: pl.DataFrame) -> Verdicts:
        values = _ordered(rows["0"], self.column)
        low, high = self._end(self.low), self._end(self.high, closing=True)
        if low is not None and high is not None and low > high:
            raise StatwrightError(f"--range for {self.column.name} must give its lower end first.")
        sides = [values >= low] if low is not None else []
        return Verdicts(reduce(and_, sides + ([values <= high] if high is not None else [])))

    def _end(self, end: Value | None, *, closing: bool = False) -> float | None:
        if end is None:
            return None
        position = _position(end, self.column, "--range")
        # A last day with no time given lasts until its midnight.
        whole_day = closing and self.column.type == "date" and ":" not in words.label_of(end)
        return position + (86_400_000_000 - 1 if whole_day else 0)


def _ordered(values: pl.Series, column: Column) -> pl.Series:
    """The column on the scale of ``_position``."""
    if column.type == "date":
        return values.cast(pl.Datetime("us")).to_physical()
    if column.type == "ordinal":
        return values.to_physical().cast(pl.Int64)
    if values.dtype.is_numeric():
        return values.cast(pl.Float64)
    numbers = values.cast(pl.String).cast(pl.Float64, strict=False)
    if len(others := values.filter(numbers.is_null()).drop_nulls()):
        raise StatwrightError(
            f"--range needs numbers, dates or ordered levels, but {words.quoted(column.name)} is "
            f"{column.kind} with values such as {words.quoted(others[0])}. Use --allowed."
        )
    return numbers


def _position(value: Value, column: Column, flag: str) -> float:
    """A number as it is, a date in microseconds, and an ordinal's level by its place."""
    text = words.label_of(value)
    try:
        if column.type == "date":
            moment = datetime.fromisoformat(text).replace(tzinfo=None)
            return (moment - datetime(1970, 1, 1)) // timedelta(microseconds=1)
        number = column.levels.index(text) if column.type == "ordinal" else float(text)
        if not isnan(number):
            return number
    except ValueError:
        pass
    wanted = {"date": "a date such as 2024-01-31", "ordinal": "one of its levels"}
    raise StatwrightError(
        f"{flag} for {words.quoted(column.name)} needs {wanted.get(column.type, 'a number')}, "
        f"not {words.quoted(text)}."
    )


@dataclass(frozen=True)
class OneOf:
    column: Column
    allowed: Sequence[Value]

    @property
    def columns(self) -> tuple[str]:
        return (self.column.name,)

    @property
    def rule(self) -> str:
        return (
            f"{self.column.name} is {words.listing(map(words.label_of, self.allowed), last='or')}"
        )

    def judge(self, rows: pl.DataFrame) -> Verdicts:
        values = rows["0"]
        if self.column.type in ("number", "date"):
            values = _ordered(values, self.column)
            positions = [_position(value, self.column, "--allowed") for value in self.allowed]
            allowed = pl.Series(positions, dtype=values.dtype)
        else:
            values = values.cast(pl.String)
            allowed = pl.Series(list(map(words.label_of, self.allowed)), dtype=pl.String)
        return Verdicts(values.is_in(allowed.implode()))


@dataclass(frozen=True)
class Unique:
    """Each row after the first with a combination fails."""

    columns: Sequence[str]

    @property
    def rule(self) -> str:
        names = words.listing(self.columns)
        return f"{names} {'is unique' if len(self.columns) == 1 else 'are unique together'}"


@dataclass(frozen=True)
class Holds:
    condition: SqlExpression

    @classmethod
    def of(cls, text: str, columns: Mapping[str, Column]) -> "Holds":
        condition = SqlExpression.parse(text, columns)
        if not condition.columns:
            raise refusal(text, 'it names no column. Names go in "double" quotes or none.')
        return cls(condition)

    @property
    def columns(self) -> Sequence[str]:
        return list(self.condition.columns)

    @property
    def rule(self) -> str:
        return self.condition.text

    def judge(self, rows: pl.DataFrame) -> Verdicts:
        found = self.condition.evaluate(pl.DataFrame(dict(zip(self.columns, rows, strict=True))))
        if found.values.dtype != pl.Boolean:
            raise refusal(self.rule, "a check must be true or false in each row, as in age >= 18.")
        return Verdicts(found.values.set(pl.Series(found.undefined), False), found.undefined)


Check = RowCheck | Unique


@dataclass(frozen=True)
class CheckOutcome(Evidence):
    """Counts of cases, and the numbers of the first rows that fail."""

    check: Check
    n_failed: int
    n_unchecked: int
    n_undefined: int
    rows: list[int]

    def merge(self, later: "CheckOutcome") -> "CheckOutcome":
        return CheckOutcome(
            self.check,
            self.n_failed + later.n_failed,
            self.n_unchecked + later.n_unchecked,
            self.n_undefined + later.n_undefined,
            self.rows + later.rows[: MOST_LISTED - len(self.rows)],
        )


def run_check(table: Table, check: Check) -> CheckOutcome:
    names = check.columns
    if not isinstance(check, Unique):
        outcomes = table.pieces(names).map(partial(_judged, check))
        return outcomes.reduce(CheckOutcome.merge, "Checking")
    rows = NumberedRows.of(table, names, needed=len(names)).sharing(len(names))
    found, _ = rows.repeats(len(names), MOST_LISTED)
    n_unchecked = table.count_gaps(names)[-1]
    return CheckOutcome(check, found.count, n_unchecked, 0, [row for row, _ in found.pairs])


def _judged(check: RowCheck, piece: Table) -> CheckOutcome:
    verdicts, batch = check.judge(piece.numbered_frame(check.columns)), piece.collect([])
    unchecked = verdicts.passes.is_null().to_numpy()
    failed = ~verdicts.passes.fill_null(True).to_numpy()
    undefined = np.zeros_like(failed) if verdicts.undefined is None else verdicts.undefined
    counts = (batch.take(chosen).n for chosen in (failed, unchecked, undefined))
    n_failed, n_unchecked, n_undefined = counts
    rows = batch.row_numbers[failed][:MOST_LISTED].tolist()
    return CheckOutcome(check, n_failed, n_unchecked, n_undefined, rows)
