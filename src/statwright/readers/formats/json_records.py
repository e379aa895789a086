"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.readers import limits
from statwright.readers.formats.frames import from_columns
from statwright.readers.formats.records import check_depth, from_records
from statwright.readers.layout.grid import TextGrid, columns_of
from statwright.readers.layout.table import table_in
from statwright.readers.options import ReadOptions
from statwright.readers.raw import RawTable, chosen, others_unread
from statwright.readers.values.stored import text_of
from statwright.table.table import Source

_SPACE = re.compile(r"[\s\x1e]*")
_KEYS_SEEN = 200


def read_json(content: bytes, source: Source, options: ReadOptions) -> RawTable:
    documents = list(_documents(content.decode(errors="replace"), source.name))
    if len(documents) != 1:
        return _from_list(documents, replace(source, format="JSON Lines"), options)
    (data,) = documents
    if not isinstance(data, dict):
        return _from_list(data if isinstance(data, list) else [data], source, options)
    match data:
        case {"columns": [str() | int(), *_] as names, "data": [[*_], *_] as rows}:
            index = data.get("index")
            # An index that only counts the rows is no column.
            if isinstance(index, list) and len(index) == len(rows) and not _counts(index):
                names, rows = ["", *names], [[i, *row] for i, row in zip(index, rows, strict=True)]
            return _from_list([names, *rows], source, replace(options, header_rows=1, skip_rows=0))
    if lists := dict(_lists_in(data, source.name)):
        # This only describes the columns of pandas' "table" form.
        if "data" in lists:
            lists.pop("schema.fields", None)
        paths = sorted(lists, key=lambda path: (not path.startswith("data"), -len(lists[path])))
        path = paths[chosen(options.sheet, paths, "list", source.name) if options.sheet else 0]
        others = () if options.sheet else others_unread(path, paths, "list")
        return _from_list(lists[path], source, options).noting(others, records=path)
    return _from_object(data, source)


def _counts(index: list[Any]) -> bool:
    return all(isinstance(key, int) and abs(key) < 10**9 for key in index)


def _documents(text: str, name: str) -> Iterator[Any]:
    decoder, position = json.JSONDecoder(), 0
    try:
        while (position := _SPACE.match(text, position).end()) < len(text):  # type: ignore[union-attr]
            document, position = decoder.raw_decode(text, position)
            yield document
    except json.JSONDecodeError as error:
        found = text[error.pos :][:20].partition("\n")[0]
        if found[:1] in ("]", "}") and text[: error.pos].rstrip().endswith(","):
            fault = f"a comma before {found[0]}, which JSON does not allow"
        else:
            fault = f"{words.quoted(found) if found else 'an early end'} ({error.msg})"
        raise StatwrightError(
            f"Cannot read {name} as JSON: line {error.lineno:,}, column {error.colno:,} "
            f"has {fault}."
        ) from error
    except ValueError as error:
        raise StatwrightError(f"Cannot read {name}: it has a number too long to hold.") from error
    except RecursionError as error:
        raise limits.too_deep(name) from error


def _lists_in(data: dict[str, Any], name: str, *path: str) -> Iterator[tuple[str, list[Any]]]:
    """Each list of records or rows within an object, with its path."""
    if len(path) >= limits.NESTING:
        raise limits.too_deep(name)
    for key, value in data.items():
        if isinstance(value, dict):
            yield from _lists_in(value, name, *path, key)
        elif isinstance(value, list) and value and isinstance(value[0], dict | list):
            yield ".".join((*path, key)), value


def _from_list(items: list[Any], source: Source, options: ReadOptions) -> RawTable:
    if items and all(isinstance(item, list) for item in items):
        check_depth(items, source.name)
        limits.check_columns(max(map(len, items)), source.name)
        cells = columns_of([list(map(text_of, item)) for item in items])
        return table_in(TextGrid(source, cells), options)
    records = (
        item if isinstance(item, dict) else {} if item is None else {"value": item}
        for item in items
    )
    return from_records(source, records, typed=False)


def _from_object(data: dict[str, Any], source: Source) -> RawTable:
    """An object with a list or an object for each column, or an object for each row, or one row."""
    check_depth(data, source.name)
    parts = list(data.values())
    if parts and all(isinstance(part, list) for part in parts):
        return from_columns(source, data, typed=False)
    if not parts or not all(isinstance(part, dict) for part in parts):
        return from_records(source, [data], typed=False)
    inner = list(dict.fromkeys(key for part in parts for key in part))
    if all(key.removeprefix("-").isdecimal() for key in inner) or _are_columns(data, inner):
        data = {key: {name: part.get(key) for name, part in data.items()} for key in inner}
    if all(map(str.isdecimal, data)) and next(iter(data), "0") == "0":
        return from_records(source, data.values(), typed=False)
    return from_records(source, ({"": key, **row} for key, row in data.items()), typed=False)


def _are_columns(data: dict[str, Any], inner: list[str]) -> bool:
    """A column holds one kind of value. Failing that, a table is longer than it is wide."""
    if all(map(str.isdecimal, data)):
        return False
    outer = _mixed_share(part.values() for part in data.values())
    within = _mixed_share((part.get(key) for part in data.values()) for key in inner[:_KEYS_SEEN])
    return outer < within if abs(outer - within) > 0.5 else len(inner) > len(data) and outer < 1


def _mixed_share(groups: Iterable[Iterable[Any]]) -> float:
    """How many mix text, numbers and dates, which pandas writes as many milliseconds."""
    kinds = [
        {isinstance(v, int | float) and 1 + (abs(v) > 1e10) for v in values if v is not None}
        for values in groups
    ]
    return sum(len(own) > 1 for own in kinds) / len(kinds)
