"""A column that is still in its file, as the reading rules see it."""

from typing import Any

import polars as pl

from statwright.engine.unread import Unread
from statwright.readers.values.cells import Whole


class CellsInFile(Whole):
    """Numbers without NaN, whose type, length and ends are known. Any other question reads them."""

    def __init__(self, column: Unread) -> None:
        super().__init__(lambda: column.series)
        self.column = column

    @property
    def dtype(self) -> pl.DataType:
        return pl.Float64() if isinstance(self.column.ends[0], float) else pl.Int64()

    def __len__(self) -> int:
        return self.column.n_rows

    def ends(self) -> tuple[Any, Any]:
        return self.column.ends
