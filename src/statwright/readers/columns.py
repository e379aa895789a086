"""From a table's untyped columns to the Table, in memory or in parts."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

import polars as pl

from statwright.core import progress, words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.engine.interface import Engine
from statwright.engine.memory import THREADED_ROWS, MemoryEngine
from statwright.engine.parts import Parts
from statwright.engine.stored import Stored
from statwright.engine.unread import FileEngine
from statwright.readers.options import ReadOptions
from statwright.readers.ratings import with_ratings
from statwright.readers.raw import RawParts, RawTable
from statwright.readers.values.cells import Cells, Whole
from statwright.readers.values.column import read_column
from statwright.readers.values.in_file import CellsInFile
from statwright.readers.values.notation import marks_in
from statwright.readers.values.reading import ColumnRules, Reading, notes_on
from statwright.readers.values.types import guess
from statwright.table.column import Column, ColumnType
from statwright.table.structure import Structure
from statwright.table.survey_columns import design_columns, design_findings
from statwright.table.table import Table

Typed = tuple[Column, Reading]
_TELLING_LETTERS = 36


def table_of(
    raw: RawTable,
    options: ReadOptions,
    cells: Parts[list[pl.Series]],
    columns: Mapping[str, Whole] | None = None,
) -> Table:
    """The table in memory, of its own ``columns`` or those given. ``cells`` reads them again."""
    columns = columns or {series.name: Cells.of(series) for series in raw.columns}
    columns = {**columns, **{name: CellsInFile(column) for name, column in raw.unread.items()}}
    # Asking for the lengths also works out these Cells, which threads will share.
    n_rows = max(map(len, columns.values()), default=0)
    options = checked(raw, list(columns), n_rows, options)
    read, kinds = reader_for(raw, columns, options), _given_types(raw, list(columns), options)

    def typed(name: str) -> tuple[Typed, Stored]:
        given: Whole = columns[name]
        if name in raw.packed:
            levels = given.dtype.categories  # type: ignore[attr-defined]
            untouched = not (name in kinds or options.na)
            if untouched and guess(name, Cells.of(levels), given.n_present) == "category":
                return (Column(name, "category", tuple(levels)), Reading(given)), Stored(
                    given.series
                )
            given = given.cast(pl.String)
        column, reading = read(name, given)
        if isinstance(reading.values, CellsInFile):
            return (column, reading), reading.values.column
        return (column, reading), Stored(reading.values.gathered("values"))

    worthwhile = n_rows >= THREADED_ROWS
    found = progress.in_threads(typed, list(columns), "Finding column types", worthwhile=worthwhile)
    stored = {column.name: values for (column, _), values in found}
    engine = (FileEngine if raw.unread else MemoryEngine)(stored, n_rows)
    return assembled(raw, options, [one for one, _ in found], engine, cells)


def checked(
    raw: RawTable | RawParts, names: Sequence[str], n_rows: int, options: ReadOptions
) -> ReadOptions:
    """The options as they apply to this table."""
    if not n_rows:
        raise StatwrightError(f"{words.opening(raw.source.name)} is empty: it has no data rows.")
    options = options.among(names)
    options.check_names(names, raw.source.name)
    return options


def _given_types(
    raw: RawTable | RawParts, names: Sequence[str], options: ReadOptions
) -> dict[str, ColumnType]:
    ordered: dict[str, Any] = dict.fromkeys(options.order, "category")
    # A sample's weights are no predictors, and a stratum of 999 rows is no missing code.
    design = dict.fromkeys(design_columns(names), "identifier")
    return {**ordered, **raw.types, **design, **options.types}


def reader_for(
    raw: RawTable | RawParts, columns: Mapping[str, Cells], options: ReadOptions
) -> Callable[[str, Cells], Typed]:
    """The function that types one of these columns."""
    marks = cache(partial(marks_in, columns.values()))
    kinds = _given_types(raw, list(columns), options)

    def read(name: str, cells: Cells) -> Typed:
        rules = ColumnRules(name, options, kinds.get(name), raw.separator, marks, columns)
        column, reading = read_column(cells, rules, typed=raw.typed)
        if column.type == "number" and name in raw.units:
            column = replace(column, unit=column.unit or raw.units[name])
        return column, reading

    return read


def assembled(
    raw: RawTable | RawParts,
    options: ReadOptions,
    typed: Sequence[Typed],
    engine: Engine,
    cells: Parts[list[pl.Series]],
) -> Table:
    columns = {column.name: column for column, _ in typed}
    given = {name: v for name, v in vars(options).items() if v != getattr(ReadOptions(), name)}
    found = (
        *raw.findings,
        *_findings([r for _, r in typed]),
        *design_findings(columns, raw.source.details),
    )
    labels = _distinct_labels({**raw.source.labels, **options.labels}, columns)
    source = replace(raw.source, options=given, cells=cells, labels=labels)
    structure = Structure.carried_by(columns, source.details)
    return with_ratings(Table(source, columns, engine, found, structure))


def _distinct_labels(given: Mapping[str, str | None], names: Collection[str]) -> dict[str, str]:
    """A label that begins as another column's does, as survey questions may, follows its name."""
    labels = {name: " ".join((given.get(name) or name).split()) or name for name in names}
    starts = Counter(label[:_TELLING_LETTERS] for label in labels.values())
    return {
        name: label if starts[label[:_TELLING_LETTERS]] == 1 else f"{name}: {label}"
        for name, label in labels.items()
        if given.get(name) and label != name
    }


def _findings(readings: list[Reading]) -> list[Finding]:
    habits = [habit for reading in readings for habit in reading.habits]
    # A program that wrote NA among the numbers wrote it among the labels too, which is no news.
    standard = {habit.what for habit in habits if habit.is_standard}
    notes = notes_on(habit for habit in habits if habit.what not in standard)
    return [*(finding for reading in readings for finding in reading.findings), *notes]
