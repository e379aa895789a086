"""xlsx, xlsb, xls and ods."""

from dataclasses import replace
from typing import Any

import fastexcel
import polars as pl

from statwright.core.errors import StatwrightError
from statwright.readers import files
from statwright.readers.files import File
from statwright.readers.formats.choice import picked_table
from statwright.readers.formats.xlsx import Package
from statwright.readers.layout.grid import Grid
from statwright.readers.layout.table import table_in
from statwright.readers.options import ReadOptions
from statwright.readers.raw import RawTable
from statwright.table.table import Source

_FAULTS = (fastexcel.FastExcelError, pl.exceptions.PolarsError, pl.exceptions.PanicException)


def read_workbook(file: File, archive: Any, source: Source, options: ReadOptions) -> RawTable:
    content = file.load()
    if source.format == "xls" and "EncryptedPackage".encode("utf-16-le") in content:
        raise StatwrightError(f"{file.name} is locked with a password. Save a copy without one.")
    package = Package(archive, file.name) if source.format == "xlsx" else None
    try:
        book = fastexcel.read_excel(content)
    except _FAULTS as error:
        raise files.damaged(file.name, error) from error
    names = [name for name in book.sheet_names if not package or name in package.sheets]

    def read(position: int) -> RawTable:
        name = names[position]
        sheet = package and package.sheet(name)
        try:
            mended = sheet and sheet.mended()
            columns = _cells(fastexcel.read_excel(mended) if mended else book, name)
        except _FAULTS as error:
            raise files.damaged(f"the sheet {name} of {file.name}", error) from error
        if not sheet or not columns:
            return table_in(Grid(source, columns), options)
        columns, findings = sheet.as_shown(columns, options)
        raw = table_in(Grid(source, columns), options)
        return replace(raw, findings=(*raw.findings, *findings))

    hidden = [i for i, name in enumerate(names) if package and name in package.hidden]
    return picked_table(names, read, "sheet", file.name, options.sheet, hidden)


def _cells(book: fastexcel.ExcelReader, name: str) -> list[pl.Series]:
    """Every cell as text. fastexcel's text has nine decimals, so the numbers are read too."""

    def load(dtype: Any) -> list[pl.Series]:
        sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes=dtype)
        return pl.DataFrame(sheet).get_columns() if sheet.height and sheet.width else []

    columns = []
    for texts, numbers in zip(load("string"), load("float"), strict=True):
        at = (texts.cast(pl.Float64, strict=False) != numbers).arg_true()
        texts = texts.scatter(at, numbers.gather(at).cast(pl.String))
        # A time of day is stored as a moment of the day before the calendar starts.
        columns.append(
            texts.str.replace(r"^1899-12-3[01] (\d)", "${1}").str.strip_suffix(" 00:00:00")
        )
    return columns
