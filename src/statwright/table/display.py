"""Rows of a table, shown as they were read."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

import polars as pl

from statwright.core import cells, words
from statwright.core.blocks import Grid


def numbered_grid(frame: pl.DataFrame, positions: Sequence[int]) -> Grid:
    """The cases that stand at these positions from 0, each after its row's number."""
    rows = zip(positions, frame.iter_rows(), strict=True)
    shown = tuple((cells.count(position + 1), *map(as_read, row)) for position, row in rows)
    return Grid(("row", *frame.columns), shown)


def as_read(value: Any) -> cells.Cell:
    if value is None:
        return words.UNDEFINED
    if isinstance(value, int | float):
        return cells.as_written(value)
    if isinstance(value, datetime):
        return value.isoformat(" ")
    return words.shortened(words.label_of(value))
