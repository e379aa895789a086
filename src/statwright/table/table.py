"""Typed columns, and what was learned while reading them."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from operator import call
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import polars as pl

from statwright.core import words
from statwright.core.budget import Budget
from statwright.core.errors import ColumnsLeftOut, StatwrightError, suggest
from statwright.core.extras import require_extra
from statwright.core.findings import Finding
from statwright.core.frozen import frozen
from statwright.core.rows import require_pandas
from statwright.core.spelling import option
from statwright.engine.in_step import sharing_passes
from statwright.engine.interface import Distinct, Engine
from statwright.engine.memory import MemoryEngine
from statwright.engine.parts import Parts
from statwright.engine.series import default_levels, labels_of, sorted_distinct, to_labels
from statwright.numerics.arrays import Flags, Floats, Ints
from statwright.numerics.fold import Batch, Fold
from statwright.numerics.tally import Tally
from statwright.table.column import Column, ColumnType
from statwright.table.display import numbered_grid
from statwright.table.expressions import SqlExpression
from statwright.table.structure import Structure

if TYPE_CHECKING:
    import pandas

_SHOWN = 10
T = TypeVar("T")
R = TypeVar("R")


@frozen
class Source:
    """Where a table came from. ``details`` say how it was read, such as the separator.

    ``options`` are the reading options that the user gave. ``cells`` reads the columns again as
    the file has them, in the same parts as the table, for a verb that writes them back.
    ``labels`` say what columns hold, in words that the file or the user gave. If it
    ``is_narrowed``, the file has columns that the table lacks.
    """

    name: str
    format: str
    details: Mapping[str, str] = field(default_factory=dict)
    paths: tuple[Path, ...] = ()
    credit: str = ""
    options: Mapping[str, Any] = field(default_factory=dict)
    cells: Parts[list[pl.Series]] | None = field(default=None, compare=False)
    labels: Mapping[str, str] = field(default_factory=dict)
    is_narrowed: bool = False


@frozen
class Selection:
    """The table from which some rows were chosen. What a row is shows best in the ``whole``.

    Of rows that agree in the ``distinct`` columns, only the first was kept.
    """

    whole: "Table"
    conditions: tuple[SqlExpression, ...] = ()
    distinct: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """A table as Statwright understood it. ``statwright.read`` makes one, and verbs take it.

    Its ``structure`` says what a row is. A column of counts is not among ``columns``.
    """

    source: Source
    columns: Mapping[str, Column]
    engine: Engine
    findings: tuple[Finding, ...] = ()
    structure: Structure = field(default_factory=Structure)
    selection: Selection | None = None

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def counts_in(self) -> str | None:
        """The column that says how many cases each stored row stands for."""
        return self.structure.counts

    @property
    def written_cells(self) -> Parts[list[pl.Series]] | None:
        """The source's cells, if they still line up with the rows, as counts of 0 may prevent."""
        return self.source.cells if self.counts_in is None else None

    @property
    def in_memory(self) -> bool:
        return isinstance(self.engine, MemoryEngine)

    @property
    def shares_passes(self) -> bool:
        """Whether work that is done ``together`` needs fewer passes, as on a cluster."""
        return not self.in_memory and self.engine.pieces([]).backend.abreast > 1

    @property
    def identity(self) -> object:
        """A weak key that is the same for tables that hold the very same cells."""
        return self.engine

    @property
    def n(self) -> int:
        """The number of cases."""
        return self.engine.n

    @property
    def n_rows(self) -> int:
        """The number of stored rows, which in a table of counts is fewer than the cases."""
        return self.engine.n_rows

    @property
    def budget(self) -> Budget:
        return self.engine.budget

    @property
    def types(self) -> dict[str, ColumnType]:
        return {name: column.type for name, column in self.columns.items()}

    @property
    def _stored_names(self) -> list[str]:
        return [*self.columns] if self.counts_in is None else [*self.columns, self.counts_in]

    def __repr__(self) -> str:
        size = f"{words.counted(self.n, 'row')}, {words.counted(len(self.columns), 'column')}"
        kinds = (f"{name} ({kind})" for name, kind in self.types.items())
        return f"<Table {self.name}: {size}: {words.listing(kinds, most=20)}>"

    def _repr_html_(self) -> str:
        from statwright.render.page import notebook_grid

        positions = range(min(self.n, _SHOWN))
        shown = numbered_grid(self.cases(positions, self.names()), positions, self.columns)
        headers = ("row", *(f"{name} ({kind})" for name, kind in self.types.items()))
        return notebook_grid(replace(shown, headers=headers), self.n)

    def column(self, name: str) -> Column:
        """The column of that name, or an error that offers the likely slip."""
        if name in self.columns:
            return self.columns[name]
        if name == self.counts_in:
            raise StatwrightError(
                f"{words.quoted(name)} holds the counts of {self.name}, so it cannot also be "
                f"analysed. Leave out {option('counts_in')} to use it as a number."
            )
        hint = suggest(str(name), self.columns, "columns")
        raise StatwrightError(f"No column {words.quoted(str(name))} in {self.name}. {hint}")

    def require_every_column(self) -> None:
        """For a search among the columns that nobody named."""
        if self.source.is_narrowed:
            raise ColumnsLeftOut

    def label(self, name: str) -> str:
        """What a table or a chart calls a column."""
        return self.source.labels.get(name, name)

    def heading(self, name: str) -> str:
        """The same with the column's unit, unless the label has one."""
        column, label = self.column(name), self.label(name)
        has_unit = label != name and (label.endswith((")", "]")) or column.unit in label.split())
        return label if has_unit else replace(column, name=label).heading

    def names(self, *types: ColumnType) -> list[str]:
        """The names of the columns of these types, or of all columns."""
        return [name for name, kind in self.types.items() if not types or kind in types]

    def free_name(self, name: str) -> str:
        """The name, in as many brackets as it takes to differ from every column's."""
        while name in self._stored_names:
            name = f"({name})"
        return name

    def findings_on(self, names: Iterable[str]) -> tuple[Finding, ...]:
        """The findings from reading that concern these columns or the whole table."""
        used = {*names, *self.structure.columns}
        return tuple(f for f in self.findings if not f.columns or used.intersection(f.columns))

    def as_labels(self, *names: str) -> "Table":
        """The table with these columns as categories, since the user groups by them."""
        table = self
        for name in names:
            if not table.column(name).is_labelled:
                table = table._labelled(name)
        return table

    def _labelled(self, name: str) -> "Table":
        distinct = default_levels(self.engine.distinct_values(name))
        column = Column(name, "category", labels_of(distinct))
        return self.derive(column, name, lambda values: to_labels(values, distinct)[0])

    def as_numbers(self, *names: str, purpose: str) -> "Table":
        """The table with these columns as numbers, or an error that starts "Cannot {purpose}".

        Labels and identifiers serve if all of them are numbers. Otherwise an ordinal's levels
        count 1, 2, 3 and so on.
        """
        table = self
        for name in names:
            if table.column(name).type != "number":
                table = table._numbered(table.column(name), purpose)
        return table

    def _numbered(self, column: Column, purpose: str) -> "Table":
        name, numbered = column.name, Column(column.name, "number")
        labels = sorted_distinct(self.engine.distinct_values(name).cast(pl.String))
        others = labels.filter(labels.cast(pl.Float64, strict=False).is_null())
        if not len(others):
            return self.derive(numbered, name, lambda v: v.cast(pl.String).cast(pl.Float64))
        if column.type == "ordinal":
            return self.derive(numbered, name, lambda v: v.to_physical().cast(pl.Int64) + 1)
        raise StatwrightError(
            f"Cannot {purpose}: {words.quoted(name)} is {column.kind}, with values such as "
            f"{words.quoted(others[0])}, and a number is needed. "
            + suggest("", self.names("number"), "number columns")
        )

    def derive(
        self, column: Column, source: str, convert: Callable[[pl.Series], pl.Series]
    ) -> "Table":
        """Add or replace a column, by a row-wise function of the column ``source``."""
        pieces = self.engine.pieces([source])
        return self.with_column(column, pieces.map(lambda piece: convert(piece.series(source))))

    def with_column(self, column: Column, values: Parts[pl.Series]) -> "Table":
        """Add or replace a column, whose values come in the parts of ``pieces``."""
        engine = self.engine.with_columns({column.name: values})
        return replace(self, columns={**self.columns, column.name: column}, engine=engine)

    def ranked(self, *names: str, within: Sequence[str] | None = None) -> "Table":
        """The table with these columns as midranks, among the rows that have all of ``within``.

        By default those are the rows that have all the ranked columns. Other rows get no rank.
        """
        engine = self.engine.ranked(names, names if within is None else within)
        ranks = {name: Column(name, "number") for name in names}
        return replace(self, columns={**self.columns, **ranks}, engine=engine)

    def fold(self, fold: Fold[Any, R]) -> R:
        """Run a fold over every row."""
        return self.engine.fold(fold)

    def fold_each(self, folds: Sequence[Fold[Any, R]], work: str) -> list[R]:
        """Run several folds together. ``work`` names them in the progress line."""
        return self.engine.fold_each(folds, work)

    def tally(self, name: str) -> Tally:
        """A number, date or label column's distinct values in order, with their counts."""
        return self.engine.tally(name)

    def tallies(self, names: Sequence[str], *, to_rank: Sequence[str] = ()) -> list[Tally]:
        """The same for several, sorted together. The sort may also rank those ``to_rank``."""
        return self.engine.tallies(names, to_rank=to_rank)

    # Engine documents the next few.

    def tallies_by(self, names: Sequence[str], by: str) -> list[dict[int, Tally]]:
        return self.engine.tallies_by(names, by)

    def distinct(self, name: str, most: int) -> Distinct:
        return self.engine.distinct(name, most)

    def distinct_values(self, name: str) -> pl.Series:
        return self.engine.distinct_values(name)

    def count_distinct_rows(self, names: Sequence[str]) -> int:
        return self.engine.count_distinct_rows(names)

    def count_gaps(self, names: Sequence[str]) -> list[int]:
        return self.engine.count_gaps(names)

    def gap_patterns(self, names: Sequence[str]) -> tuple[Flags, Floats]:
        """Each combination of gaps as a row of flags, commonest first, and its count of cases."""
        budget, flags = self.budget, list(map(str, range(len(names))))

        def merge(first: pl.DataFrame, second: pl.DataFrame) -> pl.DataFrame:
            both = pl.concat([first, second]).group_by(flags).sum()
            budget.afford(len(both) * (len(names) / 8 + 8), "every pattern of gaps")
            return both

        counts = self.engine.pieces(names).map(lambda piece: piece.gap_counts(names))
        found = counts.reduce(merge, "Counting gaps").sort("count", *flags, descending=True)
        return found.drop("count").to_numpy(), found["count"].cast(pl.Float64).to_numpy()

    def cases(self, positions: Sequence[int] | Ints, names: Sequence[str]) -> pl.DataFrame:
        return self.engine.cases(positions, names)

    def collect(self, names: Sequence[str]) -> Batch:
        """All rows at once, for a method that cannot be folded. Refused if there is no room."""
        return self.engine.gathered(names).collect(names)

    def series(self, name: str) -> pl.Series:
        """The same for one column as it is stored, text too. The series has no name."""
        return self.engine.gathered([name]).series(name)

    def numbered_frame(self, names: Sequence[str]) -> pl.DataFrame:
        """The same for several, named "0", "1" and so on, since Polars takes some for patterns."""
        return self.engine.gathered(names).numbered_frame(names)

    def each(self, function: Callable[[T], R], items: Sequence[T], work: str) -> list[R]:
        """Map over columns or pairs of them, side by side if the engine gains by that."""
        return self.engine.each(function, items, work)

    def together(self, *calls: Callable[[], Any]) -> list[Any]:
        """Call each in turn, or on a cluster side by side, so that they share their passes."""
        return sharing_passes(call, calls, len(calls) if self.shares_passes else 1)

    def map_together(self, function: Callable[[T], R], items: Iterable[T]) -> list[R]:
        """The same for one function of several items."""
        return self.together(*(partial(function, item) for item in items))

    def pieces(self, names: Sequence[str] | None = None) -> "Parts[Table]":
        """These columns, or all, as tables that each fit in memory. One that fits is one piece.

        A piece has the row numbers and the counts of its rows, and may be empty.
        """
        columns = {name: self.columns[name] for name in (self.columns if names is None else names)}
        source, structure = replace(self.source, cells=None), self.structure

        def piece(engine: MemoryEngine) -> Table:
            return Table(source, columns, engine, (), structure)

        return self.engine.pieces(self._stored_names if names is None else names).map(piece)

    def to_polars(self) -> pl.DataFrame:
        """The typed rows, with the column of counts last if there is one."""
        whole = self.engine.gathered(self._stored_names)
        return pl.DataFrame({name: whole.series(name) for name in self._stored_names})

    def to_pandas(self) -> "pandas.DataFrame":
        """The same as a pandas frame. Labels are categorical, and ordered only if ordinal."""
        require_pandas()
        require_extra("arrow", "A table's to_pandas()")
        frame = self.to_polars().to_pandas()
        for name in self.names("category"):
            frame[name] = frame[name].cat.as_unordered()
        return frame

    def to_spark(self) -> Any:
        """The same as a Spark DataFrame. Of a table that is on Spark, no row passes the driver.

        Any other, such as a small sample of one, is sent to the program's session.
        """
        frames = self.pieces().map(Table.to_polars)
        if hasattr(frames.backend, "frame_of"):
            return frames.backend.frame_of(frames)
        sql = sys.modules.get("pyspark.sql")
        if not (session := sql and sql.SparkSession.getActiveSession()):
            raise StatwrightError(
                f"{words.opening(self.name)} is not on Spark, and no Spark session is running. "
                'Start one, or read the table with engine="spark".'
            )
        from statwright.engine.spark.frames import sent

        return sent(self.to_polars(), session)
