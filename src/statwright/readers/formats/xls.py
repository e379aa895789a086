"""xls, by way of xlrd, which knows its formats."""

import io
from typing import Any

import polars as pl
import xlrd

from statwright.core.errors import StatwrightError
from statwright.readers import files
from statwright.readers.files import File
from statwright.readers.formats.sheets import CELLS, ERRORS, Book, WorkSheet, looks_of
from statwright.readers.options import ReadOptions

_NUMBERS = (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE)


def book_of(file: File, _: None, options: ReadOptions) -> Book:
    content = file.load()
    if "EncryptedPackage".encode("utf-16-le") in content:
        raise StatwrightError(f"{file.name} is locked with a password. Save a copy without one.")
    try:
        book = xlrd.open_workbook(
            file_contents=content,
            logfile=io.StringIO(),
            encoding_override=options.encoding,
            formatting_info=True,
            ragged_rows=True,
            ignore_workbook_corruption=True,
        )
    # On a damaged file, xlrd raises whatever its unpacking does.
    except Exception as error:
        raise files.damaged(file.name, error) from error
    own = {key: one.format_str for key, one in book.format_map.items() if one.format_str}
    looks = looks_of((style.format_key for style in book.xf_list), own)

    def read(position: int) -> WorkSheet:
        sheet = book.sheet_by_index(position)
        cells = [
            (row, column, None, value, sheet.cell_xf_index(row, column))
            if kind in _NUMBERS
            else (row, column, _text(kind, value), None, None)
            for row in range(sheet.nrows)
            for column, (kind, value) in enumerate(
                zip(sheet.row_types(row), sheet.row_values(row), strict=True)
            )
            if value != ""
        ]
        return WorkSheet(
            pl.DataFrame(cells, CELLS, orient="row"),
            looks,
            bool(book.datemode),
            [
                (top, end - 1, left)
                for top, end, left, right in sheet.merged_cells
                if right == left + 1
            ],
            [range(at, at + 1) for at, row in sheet.rowinfo_map.items() if row.hidden],
            [range(at, at + 1) for at, column in sheet.colinfo_map.items() if column.hidden],
        )

    hidden = [at for at, sheet in enumerate(book.sheets()) if sheet.visibility]
    return Book(book.sheet_names(), hidden, read)


def _text(kind: int, value: Any) -> str:
    if kind == xlrd.XL_CELL_BOOLEAN:
        return "true" if value else "false"
    return ERRORS.get(value, "#N/A") if kind == xlrd.XL_CELL_ERROR else value
