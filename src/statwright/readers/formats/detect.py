"""Which format a file has, going by its content first and its name second."""

import re
from dataclasses import replace
from typing import Any

from statwright.core import heap
from statwright.core.errors import StatwrightError
from statwright.core.extras import missing_extra
from statwright.core.spelling import read_option
from statwright.readers import archives
from statwright.readers.files import File
from statwright.readers.layout.grid import AS_TYPED
from statwright.readers.options import ReadOptions
from statwright.readers.raw import RawTable
from statwright.readers.text import decoded
from statwright.table.table import Source

_SIGNATURES = {
    "Parquet": rb"PAR1[\x00-\x1f]",
    "Arrow": rb"ARROW1\0|\xff\xff\xff\xff",
    "SQLite": rb"SQLite format 3\0",
    "zip": rb"PK(\x03\x04|\x05\x06)",
    "xls": rb"\xd0\xcf\x11\xe0",
    "SPSS": rb"\$FL[23]",
    "Stata": rb"<stata_dta>",
    "SAS": rb"\0{12}\xc2\xea\x81\x60",
    "SAS transport": rb"HEADER RECORD\*{7}LIB",
}
_ENDINGS = {
    ".dta": "Stata",
    ".por": "SPSS portable",
    ".xml": "XML",
    ".html": "HTML",
    ".htm": "HTML",
}
_ENDINGS |= dict.fromkeys((".json", ".jsonl", ".ndjson"), "JSON")
_PROTOBUF = "Protocol Buffers"
_ENDINGS |= dict.fromkeys((".pb", ".binpb", ".protobuf"), _PROTOBUF)
_WORKBOOKS = {"xl/workbook.xml": "xlsx", "xl/workbook.bin": "xlsb", "content.xml": "ods"}
_HTML = re.compile(rb"<(!doctype html|html|body|head|meta)[\s>]|<tr[\s>].*<t[dh][\s>]", re.I | re.S)
_JSON = re.compile(rb'\s*(\{\s*["}]|\[\s*[\[{\]])')
_MARKUP = re.compile(rb"\s*<([?!]|[A-Za-z][\w:.-]*(\s+[\w:]+=|\s*/?>[^<\n]*\s*<))")


def format_of(file: File, options: ReadOptions) -> str:
    if options.schema is not None:
        # These records have no signature of their own.
        return "zip" if re.match(_SIGNATURES["zip"], file.start) else _PROTOBUF
    for name, magic in _SIGNATURES.items():
        if re.match(magic, file.start):
            return name
    # Without these bytes, the start of UTF-16 text reads as ASCII.
    start = file.start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")
    named = _ENDINGS.get(file.ending, "CSV") if start.strip() else "CSV"
    if named not in ("XML", "HTML") and _MARKUP.match(start):
        return "HTML" if _HTML.search(start) else "XML"
    return "JSON" if _JSON.match(start) else named


def read_file(file: File, options: ReadOptions) -> RawTable:
    file = archives.decompressed(file)
    kind = format_of(file, options)
    if kind == "SQLite":
        from statwright.readers.formats.sql import read_sqlite

        return read_sqlite(file, options)
    refuse_unused("query", options.query, file.name)
    if kind in ("CSV", "JSON", "XML", "HTML"):
        return _read_text(file, kind, options)
    if kind in ("zip", "xls"):
        return _read_container(file, kind, options)
    if kind == _PROTOBUF:
        return _read_protobuf(file, options)
    refuse_unused("sheet", options.sheet, file.name)
    if kind in ("Parquet", "Arrow"):
        from statwright.readers.formats.arrow import read_arrow_file, read_parquet

        return (read_parquet if kind == "Parquet" else read_arrow_file)(
            file, Source(file.name, kind)
        )
    from statwright.readers.formats.statistical import read_statistical

    return read_statistical(file, Source(file.name, kind), options)


def refuse_unused(unused: str, value: object, name: str) -> None:
    if value is not None:
        raise StatwrightError(f"{read_option(unused)} does not apply to {name}. Leave it out.")


def workbook_in(archive: Any) -> str | None:
    members = set(archive.namelist())
    return next((name for part, name in _WORKBOOKS.items() if part in members), None)


def refuse_nested(file: File, member: File) -> None:
    if member.ending in (".zip", ".gz") or member.start.startswith(b"\x1f\x8b"):
        raise StatwrightError(f"{file.name} holds another archive, {member.name}. Unpack it first.")


def _read_container(file: File, kind: str, options: ReadOptions) -> RawTable:
    archive = None
    if kind == "zip":
        archive = archives.archive_of(file)
        kind = workbook_in(archive) or kind
    if kind != "zip":
        from statwright.readers.formats.workbook import read_workbook

        refuse_unused("schema", options.schema, file.name)
        return read_workbook(file, archive, Source(file.name, kind), options)
    packed, picked = archives.member_of(archive, file, options.sheet)
    member = packed.unpacked()
    refuse_nested(file, member)
    return read_file(member, replace(options, sheet=None) if picked else options)


def _read_protobuf(file: File, options: ReadOptions) -> RawTable:
    if options.schema is None:
        raise StatwrightError(
            f"{file.name} is named as {_PROTOBUF}, whose records do not name their fields. Give "
            f"their descriptor set with {read_option('schema')}."
        )
    try:
        from statwright.readers.formats.proto_records import read_protobuf
    except ImportError as error:
        raise missing_extra("protobuf", f"Reading {_PROTOBUF}") from error
    return read_protobuf(file, Source(file.name, _PROTOBUF), options)


def _read_text(file: File, kind: str, options: ReadOptions) -> RawTable:
    source = Source(file.name, kind)
    if kind == "XML":
        from statwright.readers.formats.xml_records import read_xml

        return read_xml(file.load(), source, options)
    text = decoded(file.load(), file.name, options.encoding)
    size = len(text.content)
    heap.release(size)
    if kind == "HTML":
        from statwright.readers.formats.html_tables import read_html

        raw = read_html(text.content, source, options)
    elif kind == "JSON":
        from statwright.readers.formats.json_records import read_json

        raw = replace(read_json(text.content, source, options), separator=AS_TYPED)
    else:
        from statwright.readers.formats.delimited import read_delimited

        refuse_unused("sheet", options.sheet, file.name)
        raw = read_delimited(text.content, source, options)
    raw = raw.noting(text.findings, encoding=text.encoding)
    del text
    heap.release(size)
    return raw
