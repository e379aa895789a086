"""The checks that users add: a range, allowed values, uniqueness and a SQL condition.

As with a database's CHECK, a missing value breaks none of them. It is counted as unchecked.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date, datetime, timedelta
from functools import partial
from math import inf, isnan

import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Evidence
from statwright.core.frozen import frozen
from statwright.core.spelling import option
from statwright.numerics.arrays import Flags
from statwright.table.column import Column
from statwright.table.expressions import SqlExpression
from statwright.table.repeated import NumberedRows
from statwright.table.sql_tokens import refusal, statements
from statwright.table.table import Table

MOST_LISTED = 10_000
Given = str | float | date
_Verdicts = tuple[pl.Series, Flags | None]
"""Whether each row passes, or null if unchecked; and any rows whose arithmetic has no answer."""


@frozen
class UserCheck:
    """``judge`` takes any batch of the ``columns``, named "0", "1" and so on.

    It may run on another machine, so the options in its errors are spelled beforehand. Without a
    judge, the columns must be unique together.
    """

    columns: tuple[str, ...]
    rule: str
    judge: Callable[[pl.DataFrame], _Verdicts] | None = None


def requested_checks(
    table: Table,
    ranges: Mapping[str, Sequence[Given | None]],
    allowed: Mapping[str, Sequence[Given]],
    keys: Sequence[Sequence[str]],
    conditions: Sequence[str],
) -> Iterator[UserCheck]:
    yield from (_in_range(table.column(name), ends) for name, ends in ranges.items())
    yield from (_one_of(table.column(name), values) for name, values in allowed.items())
    yield from (_unique(tuple(dict.fromkeys(key))) for key in keys)
    # Knowing the column of counts lets a condition on it be refused for the right reason.
    counts = {name: Column(name, "number") for name in [table.counts_in] if name is not None}
    for text in conditions:
        yield from (_holds(one, {**table.columns, **counts}) for one in statements(text) or [text])


def _in_range(column: Column, ends: Sequence[Given | None]) -> UserCheck:
    """Both ends are included, and either may be None."""
    name, spelled, instead = column.name, option("range"), option("allowed")
    if len(ends) != 2 or all(end is None for end in ends):
        closed, open_ = (option("range", {name: [0, high]}) for high in (120, None))
        raise StatwrightError(
            f"{spelled} needs two ends, as in {closed}. Leave one out for no limit: {open_}"
        )
    low, high = (None if end is None else words.label_of(end) for end in ends)

    def judge(rows: pl.DataFrame) -> _Verdicts:
        values = _ordered(cells := rows["0"], column)
        if len(others := cells.filter(values.is_null()).drop_nulls()):
            raise StatwrightError(
                f"{spelled} needs numbers, dates or ordered levels, but {words.quoted(name)} is "
                f"{column.kind} with values such as {words.quoted(others[0])}. Use {instead}."
            )
        first = -inf if low is None else _position(low, column, spelled)
        last = inf if high is None else _position(high, column, spelled)
        if column.type == "date" and ":" not in str(high):
            # A last day with no time given lasts until its midnight.
            last += 86_400_000_000 - 1
        if first > last:
            raise StatwrightError(f"{spelled} for {name} must give its lower end first.")
        return (values >= first) & (values <= last), None

    limits = f"at most {high}" if low is None else f"at least {low}"
    return UserCheck(
        (name,), f"{name} is {f'from {low} to {high}' if low and high else limits}", judge
    )


def _ordered(values: pl.Series, column: Column) -> pl.Series:
    """The column on the scale of ``_position``, and null where it holds words."""
    if column.type == "date":
        return values.cast(pl.Datetime("us")).to_physical()
    if column.type == "ordinal":
        return values.to_physical().cast(pl.Int64)
    values = values if values.dtype.is_numeric() else values.cast(pl.String)
    return values.cast(pl.Float64, strict=False)


def _position(text: str, column: Column, spelled: str) -> float:
    """A number as it is, a date in microseconds, and an ordinal's level by its place."""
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
        f"{spelled} for {words.quoted(column.name)} needs {wanted.get(column.type, 'a number')}, "
        f"not {words.quoted(text)}."
    )


def _one_of(column: Column, values: Sequence[Given]) -> UserCheck:
    labels, measured = list(map(words.label_of, values)), column.type in ("number", "date")
    if not labels:
        raise StatwrightError(f"{option('allowed')} needs at least one value for {column.name}.")
    allowed = [_position(one, column, option("allowed")) if measured else one for one in labels]

    def judge(rows: pl.DataFrame) -> _Verdicts:
        cells = _ordered(rows["0"], column) if measured else rows["0"].cast(pl.String)
        return cells.is_in(pl.Series(allowed, dtype=cells.dtype).implode()), None

    return UserCheck((column.name,), f"{column.name} is {words.listing(labels, last='or')}", judge)


def _unique(key: tuple[str, ...]) -> UserCheck:
    """Each row after the first with a combination fails."""
    if not key:
        raise StatwrightError(f"{option('unique')} needs at least one column in each key.")
    return UserCheck(
        key, f"{words.listing(key)} {'are unique together' if key[1:] else 'is unique'}"
    )


def _holds(text: str, columns: Mapping[str, Column]) -> UserCheck:
    condition = SqlExpression.parse(text, columns)
    if not condition.columns:
        raise refusal(text, 'it names no column. Names go in "double" quotes or none.')

    def judge(rows: pl.DataFrame) -> _Verdicts:
        found = condition.evaluate(pl.DataFrame(dict(zip(condition.columns, rows, strict=True))))
        if found.values.dtype != pl.Boolean:
            raise refusal(text, "a check must be true or false in each row, as in age >= 18.")
        return found.values.set(pl.Series(found.undefined), False), found.undefined

    return UserCheck(tuple(condition.columns), condition.text, judge)


@frozen
class CheckOutcome(Evidence):
    """Counts of cases, and the numbers of the first rows that fail."""

    n_failed: int
    n_unchecked: int
    n_undefined: int
    rows: list[int]

    def merge(self, later: "CheckOutcome") -> "CheckOutcome":
        return CheckOutcome(
            self.n_failed + later.n_failed,
            self.n_unchecked + later.n_unchecked,
            self.n_undefined + later.n_undefined,
            self.rows + later.rows[: MOST_LISTED - len(self.rows)],
        )


def run_check(table: Table, check: UserCheck) -> CheckOutcome:
    names = check.columns
    if check.judge is not None:
        outcomes = table.pieces(names).map(partial(_judged, check.judge))
        return outcomes.reduce(CheckOutcome.merge, "Checking")
    rows = NumberedRows.of(table, names, needed=len(names)).sharing(len(names))
    found, _ = rows.repeats(len(names), MOST_LISTED)
    return CheckOutcome(found.count, table.count_gaps(names)[-1], 0, [r for r, _ in found.pairs])


def _judged(judge: Callable[[pl.DataFrame], _Verdicts], piece: Table) -> CheckOutcome:
    passes, undefined = judge(piece.numbered_frame(piece.names()))
    batch, failed = piece.collect([]), ~passes.fill_null(True).to_numpy()
    return CheckOutcome(
        batch.take(failed).n,
        batch.take(passes.is_null().to_numpy()).n,
        0 if undefined is None else batch.take(undefined).n,
        batch.row_numbers[failed][:MOST_LISTED].tolist(),
    )
