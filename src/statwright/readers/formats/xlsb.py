"""xlsb. No library gives its formats, so this reads the few records of [MS-XLSB] that matter."""

import struct
from functools import partial
from itertools import dropwhile
from typing import Any

import numpy as np
import polars as pl

from statwright.readers import files
from statwright.readers.archives import extracted
from statwright.readers.files import File
from statwright.readers.formats.binary_records import (
    FAULTS,
    Places,
    cells_of,
    fields,
    packed_numbers,
    spans,
    truth_or_error,
)
from statwright.readers.formats.sheets import Book, WorkSheet, looks_of
from statwright.readers.formats.xlsx import worksheets
from statwright.readers.options import ReadOptions

_ROW, _PACKED, _SHARED, _STRING_ITEM, _FORMAT, _STYLE, _COLUMNS, _RICH = 0, 2, 7, 19, 44, 47, 60, 62
_SETTINGS, _SHEET, _MERGED, _CELL_STYLES = 153, 156, 176, 617
# Each as a constant and as the result of a formula.
_ERROR, _TRUTH, _NUMBER, _TEXT = (3, 11), (4, 10), (5, 9), (6, 8)
# These are the records from 1 on without a column, which is then the next.
_SHORT = range(12, 19)


def book_of(file: File, archive: Any, _: ReadOptions) -> Book:
    def records(member: str) -> list[tuple[int, bytes]]:
        if member not in archive.namelist():
            return []
        content = extracted(archive, member, file.name)
        listed = zip(*(part.tolist() for part in _records(content)), strict=True)
        return [(kind, content[start:end]) for kind, start, end in listed]

    members, sheets = worksheets(archive, "bin", file.name), []
    with files.as_damage(file.name, *FAULTS):
        book, styles = records("xl/workbook.bin"), records("xl/styles.bin")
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
        with files.as_damage(file.name, *FAULTS):
            return _sheet(
                extracted(archive, sheets[position][1], file.name), texts, looks, from_1904
            )

    hidden = [at for at, (_, _, state) in enumerate(sheets) if state]
    return Book([name for name, _, _ in sheets], hidden, read)


def _sheet(content: bytes, texts: list[str], looks: dict[int, str], from_1904: bool) -> WorkSheet:
    kinds, starts, _ = _records(content)
    whole, byte = partial(fields, content, form="u4"), partial(fields, content, form="u1")
    lines, bands, blocks = (starts[kinds == kind] for kind in (_ROW, _COLUMNS, _MERGED))
    kept = (kinds < _SHORT.stop) | (kinds == _RICH)
    kinds, starts = kinds[kept], starts[kept]
    is_row, is_short = kinds == _ROW, np.isin(kinds, _SHORT)
    stated, order = whole(starts), np.arange(len(starts))
    rows = stated[np.maximum.accumulate(order * is_row)]
    last_placed = np.maximum.accumulate(order * ~is_short)
    columns = np.where(is_row, -1, stated)[last_placed] + order - last_placed
    kinds, values = kinds - (_SHORT.start - 1) * is_short, starts + np.where(is_short, 4, 8)
    decoders: dict[tuple[int, ...], Any] = {
        _NUMBER: partial(fields, content, form="f8"),
        (_PACKED,): partial(packed_numbers, content),
        (_SHARED,): lambda at: pl.Series(texts, dtype=pl.String).gather(whole(at)),
        _TEXT: lambda at: [_text(content, one) for one in at.tolist()],
        (_RICH,): lambda at: [_text(content, one + 1) for one in at.tolist()],
        _TRUTH: lambda at: [truth_or_error(content[one], False) for one in at],
        _ERROR: lambda at: [truth_or_error(content[one], True) for one in at],
    }
    found = []
    for sort, decoded in decoders.items():
        at = values[own := np.isin(kinds, sort)]
        found.append(cells_of(rows[own], columns[own], whole(at - 4) & 0xFFFFFF, decoded(at)))
    lines, bands = lines[byte(lines + 11) & 0x10 > 0], bands[byte(bands + 16) & 1 > 0]
    narrow = blocks[whole(blocks + 8) == whole(blocks + 12)]
    return WorkSheet(
        pl.concat(found),
        looks,
        from_1904,
        [struct.unpack_from("<III", content, at) for at in narrow],
        spans(whole(lines), whole(lines)),
        spans(whole(bands), whole(bands + 4)),
    )


def _records(content: bytes) -> tuple[Places, Places, Places]:
    """Their kinds, and where their data start and end. Kind and size have seven bits to a byte."""
    starts, heads, at, end = [], [], 0, len(content)
    while at < end:
        heads.append(at)
        at += 3 if content[at] > 127 else 2
        if (size := content[at - 1]) > 127:
            size &= 127
            for shift in (7, 14, 21):
                size, at = size | (content[at] & 127) << shift, at + 1
                if content[at - 1] < 128:
                    break
        starts.append(at)
        at += size
    if at > end:
        raise ValueError("its last record is incomplete")
    bounds = np.array([*heads, end], np.int64)
    low, high = (np.frombuffer(content, np.uint8)[bounds[:-1] + n].astype(np.int64) for n in (0, 1))
    return np.where(low > 127, low - 128 + 128 * high, low), np.array(starts, np.int64), bounds[1:]


def _whole(data: bytes) -> int:
    return int.from_bytes(data, "little")


def _text(data: bytes, at: int) -> str:
    return data[at + 4 : at + 4 + 2 * _whole(data[at : at + 4])].decode("utf-16-le", "replace")
