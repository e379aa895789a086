"""Protocol Buffers: records that each follow their length, as ``writeDelimitedTo`` writes them."""

import io
from base64 import b64encode
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from math import inf
from typing import Any

import numpy as np
import polars as pl
from google.protobuf import json_format, proto
from google.protobuf.message import DecodeError

from statwright.core import words
from statwright.core.budget import Budget, shown
from statwright.core.errors import StatwrightError
from statwright.core.files import path_of
from statwright.core.findings import Finding
from statwright.core.spelling import read_option
from statwright.readers.files import File
from statwright.readers.formats.proto_schema import message_in
from statwright.readers.formats.records import from_records
from statwright.readers.options import ReadOptions
from statwright.readers.raw import RawTable
from statwright.table.table import Source

Convert = Callable[[Any], Any]
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_BYTES_A_FIELD, _SWELLING, _LISTED = 100, 10, 5


def read_protobuf(file: File, source: Source, options: ReadOptions) -> RawTable:
    kind = message_in(path_of(options.schema), options.sheet)
    name, unknown, rows = kind.DESCRIPTOR.full_name, list[int](), list[dict[str, Any]]()
    budget, taken, is_known = Budget.of(options.memory).total, 0, False
    for number, message in enumerate(_messages(file, kind), 1):
        size = len(message.SerializePartialToString())
        message.DiscardUnknownFields()
        if (kept := len(message.SerializePartialToString())) < size:
            unknown.append(number)
        is_known |= kept > 0
        # A record of one byte still has every field.
        taken += _BYTES_A_FIELD * (len(kind.DESCRIPTOR.fields) + 2) + _SWELLING * kept
        if taken > budget:
            raise StatwrightError(
                f"Cannot read {file.name}: its first {number:,} records fill the memory budget, "
                f"{shown(budget)}. Split it, or raise {read_option('memory')}."
            )
        try:
            rows.append(_record(message))
        except (OverflowError, ValueError, json_format.Error) as error:
            raise StatwrightError(
                f"Cannot read {file.name}: record {number:,} has a bad value ({error})."
            ) from error
    if unknown and not is_known:
        raise StatwrightError(f"No record in {file.name} has a field of {name}. {_check()}")
    raw = from_records(source, rows, typed=True)
    paths = {series.name: _fields_along(series.name, kind.DESCRIPTOR) for series in raw.columns}
    columns = sorted(raw.columns, key=lambda s: [field.index for field in paths[s.name]] or [inf])
    raw = replace(raw, columns=[_labelled(series, paths[series.name]) for series in columns])
    return raw.noting([_unknown_fields(unknown, name)] if unknown else (), message=name)


def _check() -> str:
    return f"Check {read_option('schema')}, and name the message with {read_option('sheet')}."


def _messages(file: File, kind: Any) -> Iterator[Any]:
    stream, number, start = io.BytesIO(file.load()), 1, 0
    try:
        while (message := proto.parse_length_prefixed(kind, stream)) is not None:
            yield message
            number, start = number + 1, stream.tell()
    except (DecodeError, ValueError, OverflowError) as error:
        raise StatwrightError(
            f"Cannot read {file.name}: record {number:,}, at byte {start:,}, is cut short or is no "
            f"{kind.DESCRIPTOR.full_name}. Each record must follow its length, as a varint. "
            f"{_check()}"
        ) from error


def _unknown_fields(rows: list[int], name: str) -> Finding:
    message = (
        f"Left out what {name} does not declare, in {words.counted(len(rows), 'record')}. The "
        f"schema may be older than the data, or of other data. {_check()}"
    )
    return Finding("unknown_fields", "caution", message, (), len(rows), tuple(rows[:_LISTED]))


def _record(message: Any) -> dict[str, Any]:
    """A field that cannot tell absent from zero is its zero, since that is how one is written."""
    record = {
        name: None if optional and not message.HasField(name) else convert(getattr(message, name))
        for name, optional, convert in _plan(message.DESCRIPTOR)
    }
    if message.DESCRIPTOR.extension_ranges:
        record |= {f.full_name: _whole(f)(v) for f, v in message.ListFields() if f.is_extension}
    return record


@lru_cache(maxsize=1024)
def _plan(descriptor: Any) -> list[tuple[str, bool, Convert]]:
    return [(field.name, field.has_presence, _whole(field)) for field in descriptor.fields]


def _map_value(field: Any) -> Any:
    entry = field.message_type
    return entry.fields_by_name["value"] if entry and entry.GetOptions().map_entry else None


def _whole(field: Any) -> Convert:
    """What makes a plain value of all that a field holds."""
    one = _one(_map_value(field) or field)
    if _map_value(field):
        return lambda pairs: {words.label_of(key): one(pairs[key]) for key in sorted(pairs)}
    return (lambda items: list(map(one, items))) if field.is_repeated else one


def _one(field: Any) -> Convert:
    if field.enum_type:
        labels = _labels(field)
        return lambda number: labels.get(number) or str(number)
    if not (held := field.message_type):
        scalars: dict[int, Convert] = {field.TYPE_BYTES: _base_64, field.TYPE_FLOAT: _short}
        return scalars.get(field.type, _same)
    if held.file.name == "google/protobuf/wrappers.proto":
        unwrapped = _one(held.fields_by_name["value"])
        return lambda wrapper: unwrapped(wrapper.value)
    if held.file.name == "google/protobuf/struct.proto":
        return json_format.MessageToDict
    return _OF_TIME.get(held.full_name, _record)


def _labels(field: Any) -> dict[int, str]:
    """In declared order. Of several names for one number, the first stands."""
    labels: dict[int, str] = {}
    for value in field.enum_type.values:
        labels.setdefault(value.number, value.name)
    return labels


def _same(value: Any) -> Any:
    return value


def _base_64(value: bytes) -> str:
    return b64encode(value).decode()


def _short(value: float) -> float:
    """A float of 32 bits with no more digits than it has, so that 0.1 stays 0.1."""
    return float(str(np.float32(value)))


def _elapsed(time: Any) -> timedelta:
    return timedelta(seconds=time.seconds, microseconds=int(time.nanos / 1000))


def _day(day: Any) -> date | None:
    """A month or a year is its first day, and a day without a year is no date."""
    return date(day.year, day.month or 1, day.day or 1) if day.year else None


_OF_TIME: dict[str, Convert] = {
    "google.protobuf.Timestamp": lambda time: _EPOCH + _elapsed(time),
    "google.protobuf.Duration": _elapsed,
    "google.type.Date": _day,
}


def _fields_along(name: str, descriptor: Any) -> list[Any]:
    """The fields that lead to a column such as ``home.city``."""
    fields, parts = [], iter(name.split("."))
    for part in parts:
        if not descriptor or not (field := descriptor.fields_by_name.get(part)):
            break
        fields.append(field)
        if _map_value(field) and next(parts, None) is not None:
            fields.append(_map_value(field))
        descriptor = fields[-1].message_type
    return fields


def _labelled(series: pl.Series, fields: list[Any]) -> pl.Series:
    """An enum's column with its levels. Numbers that the schema does not name come last."""
    if (
        not fields
        or not fields[-1].enum_type
        or fields[-1].is_repeated
        or series.dtype != pl.String
    ):
        return series
    levels = list(_labels(fields[-1]).values())
    unnamed = set(series.alias("").drop_nulls().unique()) - set(levels)
    others = sorted(unnamed, key=lambda number: (len(number), number))
    return series.alias("").cast(pl.Enum([*levels, *others])).alias(series.name)
