"""A table in memory, or a piece of a larger one, as the steps of a recipe pass it on."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from typing import Any, Self

import numpy as np
import polars as pl

from statwright.analysis.prepare import cells
from statwright.analysis.prepare.notes import EXAMPLES, Note, Touched
from statwright.core import words
from statwright.core.errors import StatwrightError, suggest
from statwright.core.findings import Finding
from statwright.engine.attempts import Refusal
from statwright.engine.series import numbered_frame
from statwright.numerics.arrays import Flags, Floats, Ints
from statwright.table.column import Column, ColumnType
from statwright.table.groups import group_codes
from statwright.table.survey_columns import design_columns
from statwright.table.table import Table

MOST_ROWS, MOST_NEW_COLUMNS = 50_000_000, 2000
# Arithmetic that makes several passes is quick while its rows fit in the cache.
BATCH = 65_536


class NoColumn(StatwrightError):
    """A step names a column that the table does not have by then."""


@dataclass(frozen=True, eq=False)
class Sheet:
    """Columns by name, each as a series without one, since Polars takes some names for patterns.

    ``rows`` numbers each row as its file does. ``origin`` is its position before the current step,
    -1 if it is new, and None if the step has moved no row. ``counts`` names the column that says
    how many cases a row stands for. A ``partial`` sheet is a piece of a table, with ``first`` rows
    before it. ``guessed`` names its columns that are labels only if the whole table has few.
    ``repeated_hours`` gives the moment in UTC for a row's number and its time on the clock, where
    that was shown twice as the clocks went back.
    """

    columns: Mapping[str, Column]
    values: Mapping[str, pl.Series]
    rows: Ints
    counts: str | None = None
    origin: Ints | None = None
    notes: tuple[Note, ...] = ()
    partial: bool = False
    first: int = 0
    guessed: frozenset[str] = frozenset()
    repeated_hours: Mapping[tuple[int, datetime], datetime] = field(default_factory=dict)

    @classmethod
    def of(cls, table: Table, counts: str | None = None) -> Self:
        """From a table in memory."""
        values = {series.name: series.alias("") for series in table.to_polars().get_columns()}
        columns = {name: table.columns.get(name) or Column(name, "number") for name in values}
        return cls(columns, values, table.collect([]).row_numbers, table.counts_in or counts)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, name: str) -> pl.Series:
        return self.values[self.column(name).name]

    def column(self, name: str) -> Column:
        if name not in self.columns:
            hint = suggest(name, self.columns, "columns")
            raise NoColumn(f"there is no column {words.quoted(name)}. {hint}")
        return self.columns[name]

    @property
    def bookkeeping(self) -> list[str]:
        """The columns of counts and of a sample's design, which a step touches only if told to."""
        return [*design_columns(self.columns), *({self.counts} & self.columns.keys())]  # type: ignore[list-item]

    def names(self, *types: ColumnType) -> list[str]:
        aside = self.bookkeeping
        fitting = (c.name for c in self.columns.values() if not types or c.type in types)
        return [name for name in fitting if name not in aside]

    def numbers(self, name: str) -> Floats:
        """The column as finite floats, with NaN in the gaps. Labels serve if all are numbers."""
        values = self[name]
        if not values.dtype.is_numeric():
            parsed = cells.parsed_numbers(values)
            self.refuse(name, cells.lost(values, parsed), "and a number is needed.")
            values = parsed
        numbers = values.cast(pl.Float64).to_numpy()
        self.refuse(name, np.isinf(numbers), 'which is no number. Use mark_missing with "inf".')
        return numbers

    def dates(self, name: str) -> pl.Series:
        values = self[name]
        if values.dtype.is_temporal():
            return values
        parsed = cells.parsed_dates(values)
        self.refuse(name, cells.lost(values, parsed), "and a date is needed. Use convert first.")
        return parsed

    @property
    def weights(self) -> Floats | None:
        if self.counts not in self.columns or self.counts is None:
            return None
        counts = self.numbers(self.counts)
        whole = (counts >= 0) & (counts == np.floor(counts))
        self.refuse(self.counts, ~whole, "but it holds the counts, which must be whole numbers.")
        return counts

    def observed(self, name: str) -> tuple[Floats, Floats | None]:
        """The values from which a step learns, and their counts."""
        values, weights = self.numbers(name), self.weights
        if weights is not None:
            known = ~np.isnan(values) & (weights > 0)
            values, weights = values[known], weights[known]
        elif self[name].has_nulls():
            values = values[~np.isnan(values)]
        return values, weights

    def groups(self, names: Sequence[str]) -> Ints:
        return group_codes([self[name] for name in names], len(self))

    def refuse(self, name: str, wrong: Flags, why: str) -> None:
        """Stop at the first of the ``wrong`` cells."""
        if wrong.any():
            at, key = int(wrong.argmax()), (name, why)
            say = partial(
                _wrong, f"{name} has {shown(self[name][at])} in row {self.rows[at]:,}", why
            )
            raise Refusal.of(key, say, Counter({key: int(wrong.sum())}))

    def noting(self, found: Finding | Note, at: Flags | None = None) -> Self:
        """With a note, which may concern the rows ``at``."""
        note = found if isinstance(found, Note) else Note(found)
        if at is not None:
            rows = self.rows[np.flatnonzero(at)[:EXAMPLES]].tolist()
            note = replace(note, rows=Touched(int(np.count_nonzero(at)), rows))
        return replace(self, notes=(*self.notes, note))

    def labelled_if_few(self, name: str) -> Self:
        """With a text column as a category, if the table has few different values in it."""
        most = cells.MOST_LEVELS if self.partial else cells.most_levels(len(self))
        if self[name].drop_nulls().n_unique() > most:
            return self
        return replace(self.put(name, cells.as_labels(self[name])), guessed=self.guessed | {name})

    def put(self, name: str, values: pl.Series, **known: Any) -> Self:
        """Add or replace a column. Its type follows the values, unless ``known`` says more."""
        column, values = Column(name, _type_of(values)), values.alias("") if values.name else values
        if values.dtype == pl.Enum:
            known["levels"] = tuple(cells.levels_of(values))
        column = replace(column, has_time=values.dtype == pl.Datetime, **known)
        return replace(
            self, columns={**self.columns, name: column}, values={**self.values, name: values}
        )

    def rewrite(self, name: str, values: pl.Series) -> Self:
        """Replace a column's values, keeping its type and unit if they still suit."""
        old = self.column(name)
        if _type_of(values) != _type_of(self[name]):
            return self.put(name, values)
        return self.put(name, values, type=old.type, unit=old.unit, declared=old.declared)

    def computed(self, name: str, result: Floats) -> pl.Series:
        """What arithmetic made of a column, refused if a value got no finite answer."""
        values = cells.from_floats(result)
        if values.null_count() > self[name].null_count() or np.isinf(result).any():
            wrong = ~np.isfinite(result) & self[name].is_not_null().to_numpy()
            self.refuse(name, wrong, "for which the result is too large or not defined.")
        return values

    def add(self, new: Iterable[tuple[str, pl.Series]], after: str | None = None) -> Self:
        """With further columns, none of which may take the name of another."""
        sheet = self
        for name, values in new:
            if name in sheet.columns or not name.strip():
                raise StatwrightError(
                    f"the new column cannot be named {words.quoted(name)}, as that name is taken "
                    "or blank. Rename or drop the other first."
                )
            sheet = sheet.put(name, values)
        names, at = list(sheet.columns), len(self.columns)
        place = at if after is None else names.index(after) + 1
        return sheet.only([*names[:place], *names[at:], *names[place:at]])

    def copied(self, name: str, source: "Sheet", other: str) -> Self:
        """With another sheet's column, or one of its own, under a new name."""
        sheet = self.add([(name, source[other])], after=other if source is self else None)
        columns = {**sheet.columns, name: replace(source.column(other), name=name)}
        return replace(sheet, columns=columns)

    def only(self, names: Iterable[str]) -> Self:
        columns = {name: self.column(name) for name in names}
        return replace(self, columns=columns, values={name: self[name] for name in columns})

    def without(self, names: Iterable[str]) -> Self:
        gone = {self.column(name).name for name in names}
        return self.only(name for name in self.columns if name not in gone)

    def take(self, positions: Ints, last_row: int | None = None) -> Self:
        """The rows at these positions. -1 gives one with no values, numbered after ``last_row``."""
        new = np.flatnonzero(positions < 0)
        index = pl.Series(positions).scatter(new, None).cast(pl.UInt32)
        rows = np.append(self.rows, 0)[positions]
        rows[new] = (
            (self.rows.max(initial=0) if last_row is None else last_row) + 1 + np.arange(len(new))
        )
        origin = positions if self.origin is None else np.append(self.origin, -1)[positions]
        return self._moved(self.frame().select(pl.all().gather(index)), rows, origin)

    def keep(self, flags: Flags) -> Self:
        if flags.all():
            return self
        origin = np.flatnonzero(flags) if self.origin is None else self.origin[flags]
        frame = self.frame().filter(flags) if self.values else self.frame()
        return self._moved(frame, self.rows[flags], origin)

    def frame(self) -> pl.DataFrame:
        """The columns under numbers for names, so that Polars can work on them side by side."""
        return numbered_frame(self.values.values())

    def holding(self, frame: pl.DataFrame, rows: Ints) -> Self:
        """The same columns with other rows, from the first columns of a frame."""
        taken = (values.alias("") for values in frame.get_columns())
        values = dict(zip(self.values, taken, strict=False))
        return replace(self, values=values, rows=rows, origin=None)

    def _moved(self, frame: pl.DataFrame, rows: Ints, origin: Ints) -> Self:
        return replace(self.holding(frame, rows), origin=origin)

    def head(self, n: int) -> Self:
        values = {name: own.head(n) if n else own.clear() for name, own in self.values.items()}
        return replace(self, values=values, rows=self.rows[:n].copy(), origin=None)

    @property
    def positions(self) -> Ints:
        """Where the rows lie in the whole table."""
        return np.arange(self.first, self.first + len(self))

    def renumbered(self, first: int = 0) -> Self:
        """The same rows as those of a new table, which has ``first`` rows before them."""
        rows, origin = np.arange(first + 1, first + len(self) + 1), np.full(len(self), -1)
        return replace(self, rows=rows, origin=origin, repeated_hours={})


def _wrong(found: str, why: str, count: int) -> str:
    more = f" (and {words.counted(count - 1, 'more row')} like it)" if count > 1 else ""
    return f"{found}{more}, {why}"


def _type_of(values: pl.Series) -> ColumnType:
    if values.dtype.is_numeric():
        return "number"
    if values.dtype.is_temporal():
        return "date"
    return "category" if values.dtype == pl.Enum else "text"


def shown(value: object) -> str:
    """A cell within a sentence."""
    if value is None:
        return "no value"
    return words.quoted(value) if isinstance(value, str) else words.label_of(value)


def require_few(count: int, what: str) -> None:
    if count > MOST_NEW_COLUMNS:
        raise StatwrightError(
            f"{what} would make {count:,} columns, and the limit is {MOST_NEW_COLUMNS:,}."
        )
