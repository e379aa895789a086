"""Rows of a table, shown as they were read."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

import polars as pl

from statwright.core import cells, words
from statwright.core.blocks import Grid
from statwright.table.column import Column


def numbered_grid(
    frame: pl.DataFrame, positions: Sequence[int], columns: Mapping[str, Column]
) -> Grid:
    """The cases that stand at these positions from 0, each after its row's number."""
    rows = zip(positions, frame.iter_rows(), strict=True)
    timed = [name in columns and columns[name].is_duration for name in frame.columns]
    shown = tuple((cells.count(position + 1), *map(as_read, row, timed)) for position, row in rows)
    return Grid(("row", *frame.columns), shown)


def as_read(value: Any, is_duration: bool = False) -> cells.Cell:
    if value is None:
        return words.UNDEFINED
    if is_duration:
        return cells.duration(value, 6)
    if isinstance(value, int | float):
        return cells.as_written(value)
    if isinstance(value, datetime):
        return value.isoformat(" ")
    return words.shortened(words.label_of(value))
