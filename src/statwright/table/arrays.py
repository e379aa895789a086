"""Tables whose codes and numbers an analysis has set itself."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from statwright.engine.interface import Engine
from statwright.engine.memory import MemoryEngine
from statwright.engine.parted import engine_of
from statwright.engine.parts import Parts
from statwright.engine.series import from_codes
from statwright.numerics.arrays import Floats
from statwright.table.column import Column
from statwright.table.table import Table


def with_levels(table: Table, name: str, levels: Sequence[str]) -> Table:
    """The label column with these levels in this order. Any other label becomes a gap."""
    column = table.column(name)
    if column.levels == tuple(levels):
        return table
    recoded, kind = replace(column, levels=tuple(levels)), pl.Enum(levels)
    return table.derive(recoded, name, lambda v: v.cast(pl.String).cast(kind, strict=False))


def table_of(source: Table, columns: Mapping[str, Column], arrays: Mapping[str, Any]) -> Table:
    """A table of one case a row, from arrays as a batch holds them. Dates stay numbers of days."""
    series = [
        from_codes(arrays[name], column.levels).alias(name)
        if column.is_labelled
        else pl.Series(name, arrays[name], nan_to_null=True)
        for name, column in columns.items()
    ]
    return replace(as_cases(source, MemoryEngine.of(series)), columns=columns)


def table_in_parts(source: Table, names: Sequence[str], arrays: Parts[Floats], work: str) -> Table:
    """A table of numbers, held as its source is. Each part has an array for each column."""
    pieces = arrays.map(lambda own: MemoryEngine.of(list(map(pl.Series, names, own))))
    columns = {name: Column(name, "number") for name in names}
    return replace(as_cases(source, engine_of(pieces, names, work)), columns=columns)


def as_cases(source: Table, engine: Engine) -> Table:
    """The table with other rows, each of which is one case."""
    return replace(source, engine=engine, structure=replace(source.structure, counts=None))
