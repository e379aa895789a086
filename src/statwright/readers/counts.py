"""Tables with one row for each combination, and a column that counts its cases."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.spelling import option
from statwright.engine.memory import MemoryEngine
from statwright.engine.parted import PartedEngine, engine_of
from statwright.engine.parts import Parts
from statwright.readers.count_guess import guess_counts, named_as_counts, obstacle
from statwright.readers.values import types
from statwright.readers.values.cells import Cells
from statwright.readers.values.rounds import Rounds
from statwright.table.column import Column
from statwright.table.table import Table

_MOST_CASES = 2**53
_WORK = "Applying the counts"
NO_COUNTS = "none"


def with_evident_counts(table: Table, named: Collection[str | None]) -> Table:
    """The table with its counts applied, if it plainly has some and they are not ``named``."""
    if table.counts_in is not None or not named_as_counts(table):
        return table
    whole = table.selection.whole if table.selection else table
    if (guess := guess_counts(whole)) is None:
        return table
    if guess.name in named:
        return _as_single_cases(table)
    name, rows, every = guess.name, table.n, (guess.name, *guess.margins)
    counted = f"{name} counts the cases for each {words.listing(guess.margins)}"
    override = f"If {name} is a measurement, give {option('counts_in', NO_COUNTS)}."
    if not guess.evident:
        message = (
            f"Each row is taken as one case, but it may be that {counted}. "
            f"If so, give {option('counts_in', name)}. {override}"
        )
        finding = Finding("count_table", "caution", message, every, rows)
    elif reason := obstacle(whole, guess):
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
    engine = table.as_numbers(name, purpose=f"use it for {option('counts_in')}").engine
    checked = engine.pieces([name]).map(partial(_total_and_fault, name))
    total, fault = checked.reduce(lambda a, b: (a[0] + b[0], a[1] or b[1]), _WORK)
    if fault:
        raise StatwrightError(
            f"The counts in {words.quoted(name)} must be whole numbers from 0 up, but {fault}."
        )
    if not 0 < total < _MOST_CASES:
        raise StatwrightError(
            f"The counts in {words.quoted(name)} add up to {total:g}. "
            "The total must be at least 1 and under 9e15."
        )
    if len(table.columns) == 1:
        raise StatwrightError(f"{table.name} has no column but the counts in {name}.")
    names = list(table.columns)
    weighted = engine.pieces(names).map(lambda piece: piece.weighted(piece.stored[name].array))
    columns = {other: column for other, column in table.columns.items() if other != name}
    engine = engine_of(weighted, names, _WORK)
    structure = replace(table.structure, counts=name)
    if name == structure.weights:
        unweighted = tuple(f for f in table.findings if f.code != "survey_design")
        table, structure = replace(table, findings=unweighted), replace(structure, weights=None)
    return _guessed_again(replace(table, columns=columns, engine=engine, structure=structure))


def _total_and_fault(name: str, piece: MemoryEngine) -> tuple[float, str | None]:
    counts = piece.stored[name].array
    if not len(bad := np.flatnonzero(~((counts >= 0) & (counts == np.floor(counts))))):
        return float(counts.sum()), None
    found = "is empty" if np.isnan(counts[bad[0]]) else f"has {counts[bad[0]]:.15g}"
    return 0.0, f"row {piece.row_numbers[bad[0]]:,} {found}"


def _guessed_again(table: Table) -> Table:
    """Types and levels were guessed from the rows, and must be those of the cases."""
    engine, labelled = table.engine, table.names("category", "ordinal", "text", "identifier")
    if not (names := [name for name in labelled if not table.column(name).declared]):
        return table
    n_gaps = dict(zip(names, engine.count_gaps(names), strict=False))

    def guessed(name: str, cells: Cells) -> tuple[Column, Cells]:
        if cells.dtype not in (pl.String, pl.Enum):
            return table.column(name), cells
        distinct = (texts := cells.cast(pl.String)).distinct()
        kind = types.guess(name, texts, table.n - n_gaps[name], distinct)
        return types.build(name, texts, kind, None, declared=False, distinct=distinct)

    if isinstance(engine, PartedEngine):
        rounds = Rounds({name: engine.held[name].parts for name in names}, engine.sizes)
        found = rounds.each(guessed)
        parts = rounds.stored([cells for _, cells in found])
    else:
        assert isinstance(engine, MemoryEngine)
        found = [guessed(name, Cells.of(engine.stored[name].series)) for name in names]
        parts = [Parts.whole(cells.gathered("values")) for _, cells in found]
    engine = engine.with_columns(dict(zip(names, parts, strict=True)))
    columns = {column.name: column for column, _ in found}
    return replace(table, columns={**table.columns, **columns}, engine=engine)
