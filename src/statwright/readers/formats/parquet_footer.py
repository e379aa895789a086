"""What a Parquet file's footer says of each row group, which Polars reads but does not tell.

The footer is Thrift's compact form of the structures in the format's ``parquet.thrift``.
"""

import math
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

Ends = tuple[Any, ...]
"""The least and the greatest number, or nothing if there is no number."""

_TRUE, _FALSE, _BYTE, _LONG, _DOUBLE, _BYTES, _LIST, _SET, _STRUCT = 1, 2, 3, 6, 7, 8, 9, 10, 12
# Each structure's fields, by their numbers.
_ROW_GROUPS, _COLUMNS, _N_ROWS, _METADATA = 4, 1, 3, 3
_TYPE, _PATH, _STATISTICS = 1, 3, 12
_N_NULL, _LIMITS, _EXACTNESS = 3, (6, 5), (7, 8)
_LAYOUTS = {1: "<i", 2: "<q", 5: "<d"}


@dataclass(frozen=True)
class RowGroup:
    """It has the ``ends`` of each column of numbers whose statistics give them exactly."""

    n_rows: int
    ends: dict[str, Ends]


def row_groups(footer: bytes) -> list[RowGroup]:
    """There are none if the footer cannot be understood."""
    try:
        return [
            RowGroup(group[_N_ROWS], dict(_known_ends(group)))
            for group in _structure(iter(footer))[_ROW_GROUPS]
        ]
    except (StopIteration, LookupError, TypeError, ValueError, RuntimeError, struct.error):
        return []


def _known_ends(group: dict[int, Any]) -> Iterator[tuple[str, Ends]]:
    for chunk in (column[_METADATA] for column in group[_COLUMNS]):
        stated, layout = chunk.get(_STATISTICS, {}), _LAYOUTS.get(chunk[_TYPE])
        if not layout or len(chunk[_PATH]) > 1:
            continue
        if stated.get(_N_NULL) == group[_N_ROWS]:
            yield chunk[_PATH][0].decode(), ()
        elif stated.keys() >= {*_LIMITS} and all(stated.get(key, True) for key in _EXACTNESS):
            low, high = (struct.unpack(layout, stated[key])[0] for key in _LIMITS)
            if math.isfinite(low) and math.isfinite(high):
                yield chunk[_PATH][0].decode(), (low, high)


def _structure(stream: Iterator[int]) -> dict[int, Any]:
    fields, number = {}, 0
    while header := next(stream):
        step, kind = divmod(header, 16)
        number = number + step if step else _value(stream, _LONG)
        fields[number] = kind == _TRUE if kind <= _FALSE else _value(stream, kind)
    return fields


def _value(stream: Iterator[int], kind: int) -> Any:
    if kind <= _BYTE:
        return next(stream)
    if kind <= _LONG:
        zigzag = _unsigned(stream)
        return (zigzag >> 1) ^ -(zigzag & 1)
    if kind <= _BYTES:
        return bytes([next(stream) for _ in range(8 if kind == _DOUBLE else _unsigned(stream))])
    if kind in (_LIST, _SET):
        size, inner = divmod(next(stream), 16)
        return [_value(stream, inner) for _ in range(_unsigned(stream) if size == 15 else size)]
    if kind == _STRUCT:
        return _structure(stream)
    raise ValueError(kind)


def _unsigned(stream: Iterator[int]) -> int:
    number = shift = 0
    while (byte := next(stream)) > 127:
        number, shift = number | (byte - 128) << shift, shift + 7
    return number | byte << shift
