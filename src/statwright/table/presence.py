"""Text and identifiers in a fold, which needs to know only where they have gaps."""

import numpy as np
import polars as pl

from statwright.engine.series import is_gap
from statwright.table.table import Table


def with_presence(table: Table, *names: str | None) -> Table:
    """The table in which each of these that is text or an identifier reads 0, or has a gap."""
    for name in names:
        if name is not None and table.column(name).type in ("text", "identifier"):
            table = table.derive(table.column(name), name, _presence)
    return table


def _presence(values: pl.Series) -> pl.Series:
    return pl.Series(np.where(is_gap(values).to_numpy(), np.nan, 0.0))
