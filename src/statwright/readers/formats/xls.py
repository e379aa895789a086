"""xls. xlrd reads what the sheets share. It is slow at cells, which are read here by [MS-XLS]."""

import io
import re
import struct
from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
import polars as pl
import xlrd

from statwright.core.errors import StatwrightError
from statwright.readers import files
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
from statwright.readers.options import ReadOptions

_END, _CONTINUED, _COLUMNS, _MERGED, _ROW, _START = 0xA, 0x3C, 0x7D, 0xE5, 0x208, 0x809
_NUMBER, _PACKED, _PACKED_RUN, _SHARED, _TRUTH_OR_ERROR = 0x203, 0x27E, 0xBD, 0xFD, 0x205
_FORMULAS, _TEXTS, _FORMULA_TEXT = (0x6, 0x206, 0x406), (0x204, 0xD6), 0x207
_HEAD = struct.Struct("<HH").unpack_from
_ROW_HEAD = re.compile(re.escape(struct.pack("<HH", _ROW, 16)))
_FEW_WALKS = 100


def book_of(file: File, _: None, options: ReadOptions) -> Book:
    content = file.load()
    try:
        book = xlrd.open_workbook(
            file_contents=content,
            logfile=io.StringIO(),
            encoding_override=options.encoding,
            formatting_info=True,
            on_demand=True,
            ignore_workbook_corruption=True,
        )
    # On a damaged file, xlrd raises whatever its unpacking does.
    except Exception as error:
        if "EncryptedPackage".encode("utf-16-le") in content:
            message = f"{file.name} is locked with a password. Save a copy without one."
            raise StatwrightError(message) from error
        raise files.damaged(file.name, error) from error
    own = {key: one.format_str for key, one in book.format_map.items() if one.format_str}
    looks = looks_of((style.format_key for style in book.xf_list), own)

    def read(position: int) -> WorkSheet:
        with files.as_damage(file.name, *FAULTS):
            starts = book._sh_abs_posn
            return _sheet(book, _records(book.mem, starts[position], starts), looks)

    hidden = [at for at, state in enumerate(book._sheet_visibility) if state]
    return Book(book.sheet_names(), hidden, read)


def _records(content: bytes, at: int, others: Iterable[int]) -> Places:
    """Where the data of each record start, after its kind and size. A chart's are passed over."""
    end = min(start for start in (*others, len(content)) if start > at)
    # Each block of cells follows its rows' records, so all blocks can be walked side by side.
    rows = [found.start() for found in _ROW_HEAD.finditer(content, at, end)]
    starts = _walked(content, np.array([at, *rows, end]))
    if starts is None:
        starts = np.array(_walked_alone(content, at, end), np.int64)
    starts += 4
    kinds = fields(content, starts - 4, "u2")
    depths = np.cumsum((kinds == _START).astype(np.int64) - (kinds == _END))
    own = slice(np.flatnonzero(depths < 1)[0])
    return starts[own][depths[own] == 1]


def _walked(content: bytes, borders: Places) -> Places | None:
    """None if a border lies within a record, where other bytes only looked like a row's."""
    at, ends, found = borders[:-2], borders[1:-1], list[Any]()
    while len(at) > _FEW_WALKS:
        found.append(at)
        at = at + 4 + fields(content, at + 2, "u2")
        if (at > ends).any():
            return None
        at, ends = at[at < ends], ends[at < ends]
    for first, end in zip(at.tolist(), ends.tolist(), strict=True):
        found.append(own := _walked_alone(content, first, end + 4))
        if own.pop() != end:
            return None
    found.append(_walked_alone(content, *borders[-2:].tolist()))
    return np.sort(np.concatenate([np.array(own, np.int64) for own in found]))


def _walked_alone(content: bytes, at: int, end: int) -> list[int]:
    found = []
    while at + 4 <= end:
        found.append(at)
        at += content[at + 2] + 256 * content[at + 3] + 4
    return found


def _sheet(book: Any, starts: Places, looks: dict[int, str]) -> WorkSheet:
    content = book.mem
    short = partial(fields, content, form="u2")
    kinds = short(starts - 4)

    def of(*wanted: int) -> Places:
        return starts[np.isin(kinds, wanted)]

    def cells(at: Places, values: Any) -> pl.DataFrame:
        return cells_of(short(at), short(at + 2), short(at + 4), values)

    runs = of(_PACKED, _PACKED_RUN)
    lengths = np.maximum(short(runs - 2) - 4, 0) // 6
    run = np.repeat(runs, lengths)
    step = np.arange(len(run)) - np.repeat(lengths.cumsum() - lengths, lengths)
    packed = run + 4 + 6 * step
    # A formula's result is a number, unless it ends as no number does.
    formulas = of(*_FORMULAS)
    is_number, result = short(formulas + 12) != 0xFFFF, fields(content, formulas + 6, "u1")
    numbers, shared = np.append(of(_NUMBER), formulas[is_number]), of(_SHARED)
    coded = formulas[~is_number & np.isin(result, (1, 2))]
    # A result that is text has a record of its own, after the formula's.
    results, texts, truths = of(_FORMULA_TEXT), of(*_TEXTS), of(_TRUTH_OR_ERROR)
    strings = pl.Series(book._sharedstrings, dtype=pl.String)
    found = [
        cells_of(
            short(run), short(run + 2) + step, short(packed), packed_numbers(content, packed + 2)
        ),
        cells(numbers, fields(content, numbers + 6, "f8")),
        cells(shared, strings.gather(fields(content, shared + 6, "u4"))),
        cells(texts, [_text(book, at, 6) for at in texts.tolist()]),
        cells(formulas[formulas.searchsorted(results) - 1], [_text(book, at, 0) for at in results]),
        cells(truths, [truth_or_error(content[at + 6], content[at + 7]) for at in truths]),
        cells(coded, [truth_or_error(content[at + 8], content[at + 6] == 2) for at in coded]),
    ]
    blocks = (
        block
        for at in of(_MERGED).tolist()
        for block in struct.iter_unpack("<4H", _data(content, at)[2:])
    )
    rows, columns = of(_ROW), of(_COLUMNS)
    rows, columns = rows[short(rows + 12) & 0x20 > 0], columns[short(columns + 8) & 1 > 0]
    # A program that writes formulas leaves every one of them with the result "".
    idle = formulas if (~is_number & (result == 3)).all() else formulas[:0]
    return WorkSheet(
        pl.concat(found),
        looks,
        bool(book.datemode),
        [(top, bottom, left) for top, bottom, left, right in blocks if left == right],
        spans(short(rows), short(rows)),
        spans(short(columns), short(columns + 2)),
        cells(idle, np.zeros(len(idle))),
    )


def _data(content: bytes, at: int) -> bytes:
    return content[at : at + _HEAD(content, at - 4)[1]]


def _text(book: Any, at: int, skipped: int) -> str:
    """Its length comes first. From Excel 97 on, each part then says how wide its letters are."""
    data = _data(book.mem, at)
    length, part, text = int.from_bytes(data[skipped:][:2], "little"), data[skipped + 2 :], b""
    if book.biff_version < 80 or not length:
        return part[:length].decode(book.encoding)
    while True:
        text += part[1:] if part[0] & 1 else part[1:].decode("latin-1").encode("utf-16-le")
        at += len(data) + 4
        if len(text) >= 2 * length or _HEAD(book.mem, at - 4)[0] != _CONTINUED:
            return text[: 2 * length].decode("utf-16-le", "replace")
        part = data = _data(book.mem, at)
