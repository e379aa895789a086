"""The table as the steps of a recipe pass it on."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import reduce
from typing import Any, Self

import numpy as np
import polars as pl

from statwright.analysis.prepare import cells
from statwright.core import words
from statwright.core.errors import StatwrightError, suggest
from statwright.core.findings import Finding, Severity
from statwright.numerics.arrays import Flags, Floats, Ints
from statwright.numerics.moments import Moments
from statwright.numerics.tally import Tally
from statwright.table.column import Column, ColumnType
from statwright.table.design import design_columns, design_findings
from statwright.table.groups import group_codes
from statwright.table.memory import MemoryEngine
from statwright.table.series import label_of
from statwright.table.table import Source, Table

MOST_ROWS, MOST_NEW_COLUMNS = 50_000_000, 2000
EXAMPLES = 3
# Arithmetic that makes several passes is quick while its rows fit in the cache.
BATCH = 65_536


class NoColumn(StatwrightError):
    """A step names a column that the table does not have by then."""


@dataclass(frozen=True, eq=False)
class Sheet:
    """Columns by name, each as a series without one, since Polars takes some names for patterns.

    ``rows`` numbers each row as its file does. ``origin`` is its position before the current step,
    -1 if it is new, and None if the step has moved no row. ``counts`` names the column that says
    how many cases a row stands for. ``open`` reads a further table, such as one to join.
    ``repeated_hours`` gives the moment in UTC for a row's number and its time on the clock, where
    that was shown twice as the clocks went back.
    """

    columns: Mapping[str, Column]
    values: Mapping[str, pl.Series]
    rows: Ints
    counts: str | None = None
    origin: Ints | None = None
    findings: tuple[Finding, ...] = ()
    open: Callable[[Any, str | None], Table] | None = field(default=None, kw_only=True)
    repeated_hours: Mapping[tuple[int, datetime], datetime] = field(default_factory=dict)

    @classmethod
    def of(cls, table: Table, counts: str | None = None) -> Self:
        values = {series.name: series.alias("") for series in table.to_polars().get_columns()}
        columns = {name: table.columns.get(name) or Column(name, "number") for name in values}
        return cls(columns, values, table.engine.collect([]).row_numbers, table.counts_in or counts)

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

    def filled(self, *types: ColumnType) -> list[str]:
        """Those of ``names`` that have a value."""
        return [name for name in self.names(*types) if self[name].null_count() < len(self)]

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

    def tally(self, name: str) -> Tally:
        """The values from which a step learns."""
        return Tally.of(*self._observed(name))

    def moments(self, name: str) -> Moments:
        """The same, for a step that needs no sort."""
        values, weights = self._observed(name)
        starts = range(0, len(values), BATCH)
        pieces = (slice(start, start + BATCH) for start in starts)
        parts = (Moments.of(values[at], None if weights is None else weights[at]) for at in pieces)
        return reduce(Moments.merge, parts)

    def _observed(self, name: str) -> tuple[Floats, Floats | None]:
        values, weights = self.numbers(name), self.weights
        if weights is not None:
            known = ~np.isnan(values) & (weights > 0)
            values, weights = values[known], weights[known]
        elif self[name].has_nulls():
            values = values[~np.isnan(values)]
        if not len(values):
            raise StatwrightError(f"{name} has no values to learn from.")
        return values, weights

    def groups(self, names: Sequence[str]) -> Ints:
        return group_codes([self[name] for name in names], len(self))

    def cases(self) -> Self:
        """A table of counts with a row for each case. Any other table as it is."""
        if (weights := self.weights) is None:
            return self
        if weights.sum() > MOST_ROWS:
            raise StatwrightError(
                f"this needs a row for each case, and {self.counts} counts {weights.sum():,.0f}, "
                f"which is over {MOST_ROWS:,}. To work on the rows, give --counts-in none."
            )
        single = replace(self.without([str(self.counts)]), counts=None)
        return single.take(np.repeat(np.arange(len(self)), weights.astype(np.intp)))

    def refuse(self, name: str, wrong: Flags, why: str) -> None:
        """Stop at the first of the ``wrong`` cells."""
        if wrong.any():
            at, others = int(wrong.argmax()), int(wrong.sum()) - 1
            more = f" (and {words.counted(others, 'more row')} like it)" if others else ""
            found = shown(self[name][at])
            raise StatwrightError(f"{name} has {found} in row {self.rows[at]:,}{more}, {why}")

    def noting(
        self, code: str, severity: Severity, names: Sequence[str], at: Flags, message: str
    ) -> Self:
        """With a finding on the rows ``at``, if there are any. Its message follows their count."""
        if not (count := int(np.count_nonzero(at))):
            return self
        rows = tuple(self.rows[np.flatnonzero(at)[:EXAMPLES]].tolist())
        where = f"{words.agree(count, 'row', 'rows')} {words.listing(map(str, rows))}"
        where = f"such as {where}" if count > EXAMPLES else where
        text = f"in {words.counted(count, 'row')} ({where}), {message}"
        return self.finding(Finding(code, severity, text, tuple(names), count, rows))

    def finding(self, *found: Finding) -> Self:
        return replace(self, findings=(*self.findings, *found))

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

    def take(self, positions: Ints) -> Self:
        """The rows at these positions. Position -1 gives a new row with no values."""
        new = np.flatnonzero(positions < 0)
        index = pl.Series(positions).scatter(new, None).cast(pl.UInt32)
        rows = np.append(self.rows, 0)[positions]
        rows[new] = self.rows.max(initial=0) + 1 + np.arange(len(new))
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
        return pl.DataFrame({str(i): values for i, values in enumerate(self.values.values())})

    def _moved(self, frame: pl.DataFrame, rows: Ints, origin: Ints) -> Self:
        taken = (values.alias("") for values in frame.get_columns())
        values = dict(zip(self.values, taken, strict=True))
        return replace(self, values=values, rows=rows, origin=origin)

    def renumbered(self) -> Self:
        """The same rows as those of a new table."""
        rows, origin = np.arange(1, len(self) + 1), np.full(len(self), -1)
        return replace(self, rows=rows, origin=origin, repeated_hours={})

    def to_table(self, source: Source, findings: Iterable[Finding]) -> Table:
        """The rows as a verb takes them. A level that no row has is kept only if declared."""
        sheet, design = self, design_columns(self.columns)
        for name, column in self.columns.items():
            if name in design:
                values = cells.as_text(self[name]) if column.is_labelled else self[name]
                sheet = sheet.put(name, values, type="identifier")
            elif column.type == "category" and not column.declared:
                used = cells.levels_used(self[name])
                if len(used) < len(column.levels):
                    sheet = sheet.rewrite(name, cells.recast(self[name], used))
        engine = MemoryEngine.of([values.alias(name) for name, values in sheet.values.items()])
        found = dict.fromkeys([*findings, *design_findings(self.columns)])
        return Table(source, sheet.columns, engine, tuple(found))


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
    return words.quoted(value) if isinstance(value, str) else label_of(value)


def require_few(count: int, what: str) -> None:
    if count > MOST_NEW_COLUMNS:
        raise StatwrightError(
            f"{what} would make {count:,} columns, and the limit is {MOST_NEW_COLUMNS:,}."
        )
