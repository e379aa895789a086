"""Tables whose codes and numbers an analysis has set itself."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from statwright.engine.memory import MemoryEngine
from statwright.engine.series import from_codes
from statwright.table.column import Column
from statwright.table.table import Table


def with_levels(table: Table, name: str, levels: Sequence[str]) -> Table:
    """The label column with these levels in this order. Any other label becomes a gap."""
    column, kind = table.column(name), pl.Enum(levels)
    if column.levels == tuple(levels):
        return table
    recoded = replace(column, levels=tuple(levels))
    return table.derive(recoded, name, lambda v: v.cast(pl.String).cast(kind, strict=False))


def table_of(source: Table, columns: Mapping[str, Column], arrays: Mapping[str, Any]) -> Table:
    """A table of one case a row, from arrays as a batch holds them. Dates stay numbers of days."""
    series = [
        from_codes(arrays[name], column.levels).alias(name)
        if column.is_labelled
        else pl.Series(name, arrays[name], nan_to_null=True)
        for name, column in columns.items()
    ]
    return replace(source, columns=columns, engine=MemoryEngine.of(series), counts_in=None)
