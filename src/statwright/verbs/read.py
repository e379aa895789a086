"""Opening a table."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from importlib.resources import as_file, files
from os import PathLike
from typing import IO, Any, Protocol, SupportsInt

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.readers.counts import with_counts
from statwright.readers.options import BoundsRule, DateOrder, DecimalMark, EngineName, ReadOptions
from statwright.readers.reader import read_table
from statwright.table.column import ColumnType
from statwright.table.table import Table


class Frame(Protocol):
    """A pandas, Polars, Arrow or Spark frame."""

    @property
    def columns(self) -> Any: ...


Location = str | PathLike[str]
Data = Location | Sequence[Location] | Table | Frame | Mapping[str, Any] | IO[Any]


def read(
    data: Data,
    *,
    counts_in: str | None = None,
    types: Mapping[str, ColumnType] | None = None,
    order: Mapping[str, Sequence[str]] | None = None,
    sheet: str | None = None,
    query: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    skip_rows: int | None = None,
    header_rows: int | None = None,
    keep_rows: bool = False,
    decimal: DecimalMark | None = None,
    dates: DateOrder | None = None,
    bounds: BoundsRule | None = None,
    na: Sequence[str] = (),
    not_na: Sequence[str] = (),
    as_written: bool = False,
    as_written_in: Sequence[str] = (),
    memory: str | SupportsInt | None = None,
    engine: EngineName | None = None,
    master: str | None = None,
) -> Table:
    """Read a table as people save it, and find the type of each column.

    What was decided on the way is in the table's ``findings``, each with the option that
    overrides it.

    Parameters
    ----------
    data
        A file (CSV, Excel, Parquet, SPSS, JSON, SQLite and others), a quoted pattern such as
        "sales-*.csv", a web or PostgreSQL address, or - for standard input.
    counts_in
        The column that says how many cases each row stands for, or none to take each row as one
        case.
    types
        A column's type: number, category, ordinal, date, text or identifier.
    order
        The order of a column's levels, such as size=S,M,L.
    sheet
        The sheet, or the table of a page or a database, by name or by number from 1.
    query
        A SELECT to run on a database.
    separator
        The character between cells, or tab, space or none.
    encoding
        The file's text encoding, such as cp1251.
    skip_rows
        How many rows lie above the header.
    header_rows
        How many rows the header takes, or 0 if there is none.
    keep_rows
        Keep totals, notes, blank rows and repeated headers as data.
    decimal
        The decimal mark, which tells 1,234 from 1.234.
    dates
        The order of day, month and year in dates such as 01/02/2024.
    bounds
        What a cell such as <0.5 or 90+ counts as.
    na
        More values that mean missing, in any column (-1) or in one (age=0).
    not_na
        Values that do not mean missing, in any column (NA) or in one (price=999).
    as_written
        Change no value: keep missing codes and markers, label variants and stray words.
    as_written_in
        The same, in these columns only.
    memory
        How much memory to use, such as 4GB. A larger CSV or Parquet table is worked on in parts,
        through temporary files. The default is half of the machine's memory.
    engine
        Where a file is worked on: in this process, or on Spark.
    master
        Spark's master, such as yarn or spark://host:7077. The default is this machine's cores.

    Examples
    --------
    >>> import statwright as sw
    >>> sw.read({"size": ["S", "L"], "kg": [1.5, 4]}, order={"size": ["S", "M", "L"]}).types
    {'size': 'category', 'kg': 'number'}
    >>> sw.read({"age": [31, 45, -999, 52]}).findings[0].message
    'age has -999 in 1 row, and otherwise runs from 31 to 52. Read as missing; ...'
    """
    options = ReadOptions(
        types=types or {},
        order={name: as_texts(levels) for name, levels in (order or {}).items()},
        sheet=None if sheet is None else str(sheet),
        query=query,
        separator=separator,
        encoding=encoding,
        skip_rows=skip_rows,
        header_rows=header_rows,
        keep_rows=keep_rows,
        decimal=decimal,
        dates=dates,
        bounds=bounds,
        na=as_texts(na),
        not_na=as_texts(not_na),
        as_written=as_written,
        as_written_in=as_texts(as_written_in),
        memory=memory if memory is None or isinstance(memory, str) else int(memory),
        engine=engine,
        master=master,
    )
    if not isinstance(data, Table):
        data = read_table(data, options)
    elif options != ReadOptions():
        raise StatwrightError("This table is already read. Give reading options with its file.")
    return data if counts_in is None else with_counts(data, counts_in)


def as_texts(values: Any) -> tuple[str, ...]:
    """In Python, a number or one value alone is a natural way to give a list of text."""
    alone = isinstance(values, str) or not isinstance(values, Iterable)
    return () if values is None else tuple(map(words.label_of, [values] if alone else values))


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
