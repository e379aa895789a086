"""CSV and TSV."""

import csv
import io
from dataclasses import replace

import chardet
import polars as pl

from statwright.core.errors import StatwrightError
from statwright.readers.options import ReadOptions
from statwright.readers.raw import RawTable, distinct_names
from statwright.table.table import Source

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252", "gb18030")
_SEPARATORS = {",": "comma", "\t": "tab", ";": "semicolon", "|": "bar"}


def read_delimited(content: bytes, source: Source, options: ReadOptions) -> RawTable:
    """Split text into columns of text."""
    found = chardet.detect(content, max_bytes=len(content), include_encodings=_ENCODINGS)
    encoding = options.encoding or found["encoding"]
    if encoding is None:
        raise StatwrightError(f"The file {source.name} is not text, nor a format that can be read.")
    try:
        content = content.decode(encoding).encode()
    except (UnicodeError, LookupError) as error:
        raise StatwrightError(f"Cannot read {source.name} as {encoding}: {error}.") from error
    if not content.strip():
        raise StatwrightError(f"The file {source.name} is empty.")
    separator = options.separator or _separator(content)
    try:
        frame = pl.read_csv(content, has_header=False, infer_schema=False, separator=separator)
    except pl.exceptions.PolarsError as error:
        raise StatwrightError(_fault(content, separator, source.name)) from error
    names, findings = distinct_names([(cell or "").strip() for cell in frame.row(0)])
    columns = [column[1:].alias(name) for column, name in zip(frame, names, strict=True)]
    details = {"separator": _SEPARATORS.get(separator, separator), "encoding": encoding}
    return RawTable(replace(source, details=details), columns, False, findings)


def _separator(content: bytes) -> str:
    header = content[:65536].decode(errors="ignore").partition("\n")[0]
    return max(_SEPARATORS, key=lambda mark: len(next(csv.reader([header], delimiter=mark))))


def _fault(content: bytes, separator: str, name: str) -> str:
    rows = csv.reader(io.StringIO(content.decode(), newline=""), delimiter=separator)
    width = len(next(rows))
    for row in rows:
        if len(row) > width:
            return f"In {name}, line {rows.line_num} has {len(row)} cells, and the header {width}."
    return f"Cannot read {name}: a quotation mark is not closed."
