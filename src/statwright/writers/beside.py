"""New columns beside a table's own cells, which stay as their file has them."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import polars as pl

from statwright.table.table import Table
from statwright.writers.text import Dialect
from statwright.writers.writer import DELIMITED, write_table

_SEPARATORS = {"semicolon": ";", "bar": "|"}


def free_names(table: Table, wanted: Sequence[str]) -> list[str]:
    """The names, all with one suffix if the table already has any of them."""
    names, copy = list(wanted), 1
    while not {*table.columns, table.counts_in}.isdisjoint(names):
        copy += 1
        names = [f"{name}_{copy}" for name in wanted]
    return names


def write_beside(
    table: Table, added: pl.DataFrame, path: Path, inputs: Iterable[Path] = ()
) -> None:
    """Write the table with these columns at its right, one value for each stored row."""
    typed = {series.name: series for series in table.to_polars().get_columns()}
    own = list(typed.values())
    if table.source.cells is not None and table.counts_in is None:
        own = table.source.cells()
    if path.suffix.lower() not in DELIMITED:
        own = [_typed_if_plain(cells, typed.get(cells.name, cells)) for cells in own]
    details = table.source.details
    dialect = Dialect(
        _SEPARATORS.get(details.get("separator", ""), ","),
        details.get("decimal") == "comma",
        table.names("number"),
    )
    frame = pl.DataFrame([*own, *added.get_columns()])
    write_table(frame, path, [*table.source.paths, *inputs], dialect)


def _typed_if_plain(cells: pl.Series, typed: pl.Series) -> pl.Series:
    """A format that stores types gets numbers and dates, where the text says nothing more."""
    if cells.dtype != pl.String or not (typed.dtype.is_numeric() or typed.dtype.is_temporal()):
        return cells
    text = cells.str.strip_chars()
    if typed.dtype.is_numeric():
        same = (text.cast(typed.dtype, strict=False) == typed) & ~text.str.contains(r"^0\d")
    else:
        same = typed.is_not_null() & text.str.contains(r"^\d{4}-\d\d-\d\d([ T][\d:.]+)?$")
    blank = typed.is_null() & (text.is_null() | text.is_in(["", "NA"]))
    return typed if (same.fill_null(False) | blank).all() else cells
