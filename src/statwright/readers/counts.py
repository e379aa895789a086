"""Tables with one row for each combination, and a column that counts its cases."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.readers import types
from statwright.readers.count_guess import guess_counts, named_as_counts, obstacle
from statwright.readers.values.cells import Cells
from statwright.table.memory import MemoryEngine, Stored
from statwright.table.table import Table

_MOST_CASES = 2**53
NO_COUNTS = "none"


def with_evident_counts(table: Table, named: Collection[str | None]) -> Table:
    """The table with its counts applied, if it plainly has some and they are not ``named``."""
    if (guess := guess_counts(table)) is None:
        return table
    if guess.name in named:
        return _as_single_cases(table)
    name, rows, every = guess.name, table.n, (guess.name, *guess.margins)
    counted = f"{name} counts the cases for each {words.listing(guess.margins)}"
    override = f"If {name} is a measurement, give --counts-in {NO_COUNTS}."
    if not guess.evident:
        message = (
            f"Each row is taken as one case, but it may be that {counted}. "
            f"If so, give --counts-in {words.quoted(name)}. {override}"
        )
        finding = Finding("count_table", "caution", message, every, rows)
    elif reason := obstacle(table, guess):
        message = f"It seems that {counted}, but {reason}. {override}"
        finding = Finding("count_table", "problem", message, every, rows)
    else:
        table = with_counts(table, name)
        message = (
            f"This is read as a table of counts: {counted}, so its {rows:,} rows stand for "
            f"{table.n:,} cases. {override}"
        )
        finding = Finding("count_table", "caution", message, (name,), rows)
    return replace(table, findings=tuple(dict.fromkeys((finding, *table.findings))))


def _as_single_cases(table: Table) -> Table:
    """Declaring a column a number keeps every later guess away from it."""
    kept = {name: replace(table.column(name), declared=True) for name in named_as_counts(table)}
    return replace(table, columns={**table.columns, **kept})


def with_counts(table: Table, name: str) -> Table:
    """The table as if each row were written out as many times as ``name`` says."""
    if name == table.counts_in:
        return table
    if table.counts_in is not None:
        raise StatwrightError(f"{table.name} already takes its counts from {table.counts_in}.")
    if name == NO_COUNTS and name not in table.columns:
        return _as_single_cases(table)
    engine = table.as_numbers(name, purpose="use it for --counts-in").engine
    assert isinstance(engine, MemoryEngine)
    counts = engine.collect([name])[name]
    if len(bad := np.flatnonzero(~((counts >= 0) & (counts == np.floor(counts))))):
        found = "is empty" if np.isnan(counts[bad[0]]) else f"has {counts[bad[0]]:.15g}"
        raise StatwrightError(
            f"The counts in {words.quoted(name)} must be whole numbers from 0 up, "
            f"but row {bad[0] + 1:,} {found}."
        )
    if not 0 < counts.sum() < _MOST_CASES:
        raise StatwrightError(
            f"The counts in {words.quoted(name)} add up to {counts.sum():g}. "
            "The total must be at least 1 and under 9e15."
        )
    if len(table.columns) == 1:
        raise StatwrightError(f"{table.name} has no column but the counts in {name}.")
    engine = engine.weighted(counts)
    assert engine.weights is not None
    columns, stored = dict(table.columns), dict(engine.stored)
    del columns[name]
    # Types and levels were guessed from the rows, and must be those of the cases.
    for other, column in columns.items():
        series = stored[other].series.alias(other)
        if not column.declared and series.dtype in (pl.String, pl.Enum):
            series = series.cast(pl.String)
            n_cases = int(engine.weights[series.is_not_null().to_numpy()].sum())
            kind = types.guess(other, cells := Cells.of(series), n_cases)
            columns[other], built = types.build(other, cells, kind, None, declared=False)
            stored[other] = Stored(built.gathered("values"))
    return replace(table, columns=columns, engine=replace(engine, stored=stored), counts_in=name)
