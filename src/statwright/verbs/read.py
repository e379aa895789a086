"""Opening a table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.resources import as_file, files
from os import PathLike
from typing import Annotated, TypedDict, Unpack

from statwright.core.arguments import verb
from statwright.core.errors import StatwrightError
from statwright.core.options import (
    Address,
    ColumnName,
    FilePath,
    FormulaText,
    FreeText,
    LevelName,
    Range,
)
from statwright.readers.counts import with_counts
from statwright.readers.options import (
    BoundsRule,
    DateOrder,
    DecimalMark,
    DurationForm,
    EngineName,
    ReadOptions,
)
from statwright.readers.reader import read_table
from statwright.table import selection
from statwright.table.column import ColumnType
from statwright.table.table import Table
from statwright.verbs.options import READING, CountsIn, Input, Where


class ReadingOptions(TypedDict, total=False):
    """How to read a table. Every command that takes one has these options."""

    types: Annotated[
        Mapping[str, ColumnType] | None,
        READING,
        "A column's type: number, category, ordinal, date, text or identifier.",
    ]
    order: Annotated[
        Mapping[str, Sequence[str]] | None,
        LevelName(),
        READING,
        "The order of a column's levels, such as size=S,M,L.",
    ]
    labels: Annotated[
        Mapping[str, str] | None,
        FreeText(),
        READING,
        "What tables and charts call a column, such as sbp=Systolic pressure (mmHg).",
    ]
    sheet: Annotated[
        str | None,
        LevelName(),
        READING,
        "The sheet, or the table of a page or a database, or the message of a schema, by name "
        "or by number from 1.",
    ]
    query: Annotated[str | None, FormulaText(), READING, "A SELECT to run on a database."]
    schema: Annotated[
        str | PathLike[str] | None,
        FilePath(),
        READING,
        "For Protocol Buffers, the descriptor set of the length-delimited records.",
    ]
    separator: Annotated[str | None, READING, "The character between cells, or tab, space or none."]
    encoding: Annotated[str | None, READING, "The file's text encoding, such as cp1251."]
    skip_rows: Annotated[int | None, Range(0), READING, "How many rows lie above the header."]
    header_rows: Annotated[
        int | None, Range(0), READING, "How many rows the header takes, or 0 if there is none."
    ]
    keep_rows: Annotated[
        bool, READING, "Keep totals, notes, blank rows and repeated headers as data."
    ]
    decimal: Annotated[
        DecimalMark | None, READING, "The decimal mark, which tells 1,234 from 1.234."
    ]
    dates: Annotated[
        DateOrder | None, READING, "The order of day, month and year in dates such as 01/02/2024."
    ]
    durations: Annotated[
        DurationForm | None, READING, "Whether a duration such as 38:15 counts hours or minutes."
    ]
    bounds: Annotated[BoundsRule | None, READING, "What a cell such as <0.5 or 90+ counts as."]
    na: Annotated[
        Sequence[str] | None,
        LevelName(),
        READING,
        "More values that mean missing, in any column (-1) or in one (age=0).",
    ]
    not_na: Annotated[
        Sequence[str] | None,
        LevelName(),
        READING,
        "Values that do not mean missing, in any column (NA) or in one (price=999).",
    ]
    as_written: Annotated[
        bool,
        READING,
        "Change no value: keep missing codes and markers, label variants and stray words.",
    ]
    as_written_in: Annotated[
        Sequence[str] | None, ColumnName(), READING, "The same, in these columns only."
    ]
    memory: Annotated[
        str | int | None,
        FreeText(),
        READING,
        "How much memory to use, such as 4GB. A larger CSV or Parquet table is worked on in "
        "parts, through temporary files. The default is half of the machine's memory.",
    ]
    engine: Annotated[
        EngineName | None, READING, "Where a file is worked on: in this process, or on Spark."
    ]
    master: Annotated[
        str | None,
        Address(),
        READING,
        "Spark's master, such as yarn or spark://host:7077. The default is this machine's cores.",
    ]


@verb
def read(
    data: Input,
    *,
    where: Where = None,
    counts_in: CountsIn = None,
    **reading: Unpack[ReadingOptions],
) -> Table:
    """Read a table as people save it, and find the type of each column.

    What was decided on the way is in the table's ``findings``, each with the option that
    overrides it.

    Examples
    --------
    >>> import statwright as sw
    >>> sw.read({"size": ["S", "L"], "kg": [1.5, 4]}, order={"size": ["S", "M", "L"]}).types
    {'size': 'category', 'kg': 'number'}
    >>> sw.read({"age": [31, 45, -999, 52]}).findings[0].message
    'age has -999 in 1 row, and otherwise runs from 31 to 52. Read as missing; ...'
    """
    options = ReadOptions.of(reading)
    if not isinstance(data, Table):
        data = read_table(data, options)
    elif options != ReadOptions():
        raise StatwrightError("This table is already read. Give reading options with its file.")
    table = data if counts_in is None else with_counts(data, counts_in)
    return table if where is None else selection.where(table, where)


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
