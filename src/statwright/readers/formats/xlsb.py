"""xlsb. No library gives its formats, so this reads the few records of [MS-XLSB] that matter."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import dropwhile
from typing import Any

import polars as pl

from statwright.readers import files
from statwright.readers.archives import extracted
from statwright.readers.files import File
from statwright.readers.formats.sheets import CELLS, ERRORS, Book, WorkSheet, looks_of
from statwright.readers.formats.xlsx import worksheets
from statwright.readers.options import ReadOptions

_ROW, _PACKED, _SHARED, _STRING_ITEM, _FORMAT, _STYLE, _COLUMNS, _RICH = 0, 2, 7, 19, 44, 47, 60, 62
_SETTINGS, _SHEET, _MERGED, _CELL_STYLES = 153, 156, 176, 617
# Each as a constant and as the result of a formula.
_ERROR, _TRUTH, _NUMBER, _TEXT = (3, 11), (4, 10), (5, 9), (6, 8)
# These are the records from 1 on without a column, which is then the next.
_SHORT = range(12, 19)
Records = Iterator[tuple[int, bytes]]


def book_of(file: File, archive: Any, _: ReadOptions) -> Book:
    def records(member: str) -> Records:
        held = member in archive.namelist()
        return _records(extracted(archive, member, file.name) if held else b"")

    members, sheets = worksheets(archive, "bin", file.name), []
    with _checked(file.name):
        book, styles = list(records("xl/workbook.bin")), list(records("xl/styles.bin"))
        for data in (data for kind, data in book if kind == _SHEET):
            if (link := _text(data, 8)) in members:
                sheets.append((_text(data, 12 + 2 * len(link)), members[link], data[0]))
        from_1904 = any(kind == _SETTINGS and data[0] & 1 for kind, data in book)
        own = {_whole(data[:2]): _text(data, 2) for kind, data in styles if kind == _FORMAT}
        used = dropwhile(lambda record: record[0] != _CELL_STYLES, styles)
        looks = looks_of((_whole(data[2:4]) for kind, data in used if kind == _STYLE), own)
        shared = records("xl/sharedStrings.bin")
        texts = [_text(data, 1) for kind, data in shared if kind == _STRING_ITEM]

    def read(position: int) -> WorkSheet:
        with _checked(file.name):
            return _sheet(records(sheets[position][1]), texts, looks, from_1904)

    hidden = [at for at, (_, _, state) in enumerate(sheets) if state]
    return Book([name for name, _, _ in sheets], hidden, read)


@contextmanager
def _checked(name: str) -> Iterator[None]:
    try:
        yield
    except (IndexError, struct.error, UnicodeError) as error:
        raise files.damaged(name, error) from error


def _sheet(records: Records, texts: list[str], looks: dict[int, str], from_1904: bool) -> WorkSheet:
    cells, merged, hidden_rows, hidden_columns = list[Any](), [], [], []
    row = column = -1
    for kind, data in records:
        if kind in _SHORT:
            kind, data = kind - _SHORT.start + 1, struct.pack("<I", column + 1) + data
        if kind == _ROW:
            row, column = _whole(data[:4]), -1
            hidden_rows += [range(row, row + 1)] * bool(data[11] & 0x10)
        elif kind < _SHORT.start or kind == _RICH:
            column, style = struct.unpack_from("<II", data)
            if isinstance(value := _value(kind, data, texts), float):
                cells.append((row, column, None, value, style & 0xFFFFFF))
            elif value:
                cells.append((row, column, value, None, None))
        elif kind == _COLUMNS and data[16] & 1:
            hidden_columns.append(range(_whole(data[:4]), _whole(data[4:8]) + 1))
        elif kind == _MERGED and data[8:12] == data[12:16]:
            merged.append(struct.unpack_from("<III", data))
    frame = pl.DataFrame(cells, CELLS, orient="row")
    return WorkSheet(frame, looks, from_1904, merged, hidden_rows, hidden_columns)


def _value(kind: int, data: bytes, texts: list[str]) -> float | str | None:
    if kind in _NUMBER:
        return struct.unpack_from("<d", data, 8)[0]
    if kind == _PACKED:
        # Two flags, and then a whole number or the upper bits of a float.
        (bits,) = struct.unpack_from("<i", data, 8)
        number = bits >> 2 if bits & 2 else struct.unpack("<d", struct.pack("<4xi", bits & ~3))[0]
        return number / (100 if bits & 1 else 1)
    if kind == _SHARED:
        return texts[_whole(data[8:12])]
    if kind in _TRUTH:
        return "true" if data[8] else "false"
    if kind in _ERROR:
        return ERRORS.get(data[8], "#N/A")
    return _text(data, 8 + (kind == _RICH)) if kind in (*_TEXT, _RICH) else None


def _records(content: bytes) -> Records:
    """Each starts with its kind and its size, in seven bits to the byte."""
    at = 0

    def varying() -> int:
        nonlocal at
        number = shift = 0
        while (byte := content[at]) > 127 and shift < 21:
            number, shift, at = number | (byte & 127) << shift, shift + 7, at + 1
        at += 1
        return number | byte << shift

    while at < len(content):
        kind, size = varying(), varying()
        at += size
        yield kind, content[at - size : at]


def _whole(data: bytes) -> int:
    return int.from_bytes(data, "little")


def _text(data: bytes, at: int) -> str:
    return data[at + 4 : at + 4 + 2 * _whole(data[at : at + 4])].decode("utf-16-le", "replace")
