"""xlsx, xlsb, xls and ods."""

import re
from dataclasses import replace
from typing import Any

import fastexcel
import polars as pl

from statwright.core.errors import StatwrightError
from statwright.readers import archives, files
from statwright.readers.files import File
from statwright.readers.formats.choice import picked_table
from statwright.readers.formats.xlsx import Package, shown
from statwright.readers.layout.grid import AS_TYPED, TextGrid
from statwright.readers.layout.table import table_in
from statwright.readers.options import ReadOptions
from statwright.readers.raw import RawTable
from statwright.readers.values.notation import TRIPLE, has_only_triples
from statwright.table.table import Source

_PERCENTAGE = re.compile(rb'office:value-type="percentage" office:value="([-+.\dEe]+)"')
_FAULTS = (fastexcel.FastExcelError, pl.exceptions.PolarsError, pl.exceptions.PanicException)


def read_workbook(file: File, archive: Any, source: Source, options: ReadOptions) -> RawTable:
    content = file.load()
    if source.format == "xls" and "EncryptedPackage".encode("utf-16-le") in content:
        raise StatwrightError(f"{file.name} is locked with a password. Save a copy without one.")
    if source.format == "ods":
        content = _with_percent_signs(archive, file.name) or content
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
            grid = _grid(fastexcel.read_excel(mended) if mended else book, name, source)
        except _FAULTS as error:
            raise files.damaged(f"the sheet {name} of {file.name}", error) from error
        if not sheet or not grid.columns:
            return table_in(grid, options)
        columns, findings = sheet.as_shown(grid.columns, options)
        raw = table_in(replace(grid, columns=columns), options)
        return replace(raw, findings=(*raw.findings, *findings))

    hidden = [i for i, name in enumerate(names) if package and name in package.hidden]
    return picked_table(names, read, "sheet", file.name, options.sheet, hidden)


def _with_percent_signs(archive: Any, name: str) -> bytes | None:
    """An ods file with its percentages as the text that they show."""

    def as_text(match: re.Match[bytes]) -> bytes:
        text = shown(match[1].decode().lower(), "0%") or ""
        return b'office:value-type="string" office:string-value="%b"' % text.encode()

    xml, count = _PERCENTAGE.subn(as_text, archives.extracted(archive, "content.xml", name))
    return archives.repacked(archive, "content.xml", xml, name) if count else None


def _grid(book: fastexcel.ExcelReader, name: str, source: Source) -> TextGrid:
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
    # 1.234 is no riddle in a cell that holds a number, and only such a cell reads as a boolean.
    doubtful = [i for i, column in enumerate(columns) if has_only_triples(column)]
    stored = load("boolean") if doubtful else []
    typed = any(columns[i].filter(stored[i].is_null()).str.contains(TRIPLE).any() for i in doubtful)
    return TextGrid(source, columns, AS_TYPED if typed else None)
