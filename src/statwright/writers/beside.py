"""New columns beside a table's own cells, which stay as their file has them."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import polars as pl

from statwright.table.table import Table
from statwright.writers.text import Dialect, each_column
from statwright.writers.writer import DELIMITED, write_table

_SEPARATORS = {"semicolon": ";", "bar": "|"}
_SAMPLED = 10_000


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
    own = typed = each_column(table.to_polars())
    if table.source.cells is not None and table.counts_in is None:
        own = each_column(pl.DataFrame(table.source.cells.gather()[0]))
    if path.suffix.lower() not in DELIMITED:
        own = {name: _typed_if_plain(cells, typed.get(name, cells)) for name, cells in own.items()}
    separator = _SEPARATORS.get(table.source.details.get("separator", ""), ",")
    numbers = table.names("number")
    written = [
        (c, typed[name]) for name, c in own.items() if name in numbers and c.dtype == pl.String
    ]
    points, commas = (any(_shows(mark, *pair) for pair in written) for mark in ".,")
    dialect = Dialect(separator, not points and (commas or separator == ";"), numbers)
    frame = pl.DataFrame(own | each_column(added))
    write_table(frame, path, [*table.source.paths, *inputs], dialect)


def _shows(mark: str, cells: pl.Series, numbers: pl.Series) -> bool:
    """Whether the column was read with this decimal mark, which the new columns must then use."""
    text = cells.head(_SAMPLED).str.strip_chars()
    read = text.str.replace(mark, ".", literal=True).cast(pl.Float64, strict=False)
    return (text.str.contains(mark, literal=True) & (read == numbers.head(_SAMPLED))).any()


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
