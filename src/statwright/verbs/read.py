"""Opening a table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.resources import as_file, files
from os import PathLike
from typing import Any, Protocol

from statwright.core.errors import StatwrightError
from statwright.readers.counts import with_counts
from statwright.readers.options import ReadOptions
from statwright.readers.reader import read_table
from statwright.table.column import ColumnType
from statwright.table.table import Table


class Frame(Protocol):
    """A pandas, Polars or Arrow frame."""

    @property
    def columns(self) -> Any: ...


Data = str | PathLike[str] | Table | Frame | Mapping[str, Any]


def read(
    data: Data,
    *,
    counts_in: str | None = None,
    types: Mapping[str, ColumnType] | None = None,
    order: Mapping[str, Sequence[str]] | None = None,
    separator: str | None = None,
    encoding: str | None = None,
) -> Table:
    """Read a table and find the type of each column.

    Parameters
    ----------
    data
        A CSV, TSV or Parquet file, gzipped or not, or - for standard input.
    counts_in
        The column that says how many cases each row stands for.
    types
        A column's type: number, category, ordinal, date, text or identifier.
    order
        The order of a column's levels, such as size=S,M,L.
    separator
        The character between cells.
    encoding
        The file's text encoding, such as cp1251.

    Examples
    --------
    >>> import statwright as sw
    >>> sw.read({"size": ["S", "L"], "kg": [1.5, 4]}, order={"size": ["S", "M", "L"]}).types
    {'size': 'category', 'kg': 'number'}
    """
    options = ReadOptions(types or {}, order or {}, separator, encoding)
    if not isinstance(data, Table):
        data = read_table(data, options)
    elif options != ReadOptions():
        raise StatwrightError("This table is already read. Give reading options with its file.")
    return data if counts_in is None else with_counts(data, counts_in)


def penguins() -> Table:
    """The Palmer penguins, a small real table to try things on.

    Examples
    --------
    >>> import statwright as sw
    >>> sw.penguins().n
    344
    """
    with as_file(files("statwright") / "data" / "penguins.csv") as path:
        table = read(path)
    credit = (
        "Palmer penguins (CC0): collected by Kristen Gorman and Palmer Station LTER (Gorman, "
        "Williams and Fraser, 2014), packaged by Allison Horst, Alison Hill and Kristen Gorman."
    )
    return replace(table, source=replace(table.source, credit=credit))
