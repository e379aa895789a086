"""Thrift's compact form, which Parquet uses. A structure is a dict of fields by their numbers."""

import struct
from collections.abc import Iterator
from typing import Any

FAULTS = (StopIteration, LookupError, TypeError, ValueError, RuntimeError, struct.error)
_TRUE, _FALSE, _BYTE, _INT, _LONG, _DOUBLE = 1, 2, 3, 5, 6, 7
_BYTES, _LIST, _SET, _STRUCT = 8, 9, 10, 12


class Long(int):
    """A number that is written as one of 64 bits."""


def decoded(stream: Iterator[int]) -> dict[int, Any]:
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
        return decoded(stream)
    raise ValueError(kind)


def _unsigned(stream: Iterator[int]) -> int:
    number = shift = 0
    while (byte := next(stream)) > 127:
        number, shift = number | (byte - 128) << shift, shift + 7
    return number | byte << shift


def encoded(value: Any) -> bytes:
    """Numbers are not negative, lists have 1 to 14 items, and fields ascend by under 16."""
    kinds = {int: _INT, Long: _LONG, bytes: _BYTES, list: _LIST, dict: _STRUCT}
    if isinstance(value, int):
        return _varying(2 * value)
    if isinstance(value, bytes):
        return _varying(len(value)) + value
    if isinstance(value, list):
        return bytes([16 * len(value) + kinds[type(value[0])]]) + b"".join(map(encoded, value))
    fields = (
        bytes([16 * (number - last) + kinds[type(own)]]) + encoded(own)
        for last, (number, own) in zip([0, *value], value.items(), strict=False)
    )
    return b"".join(fields) + b"\0"


def _varying(number: int) -> bytes:
    rest, lowest = divmod(number, 128)
    return bytes([128 + lowest]) + _varying(rest) if rest else bytes([lowest])
