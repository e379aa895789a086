"""What a Parquet file's footer says of each row group, which Polars reads but does not tell."""

import math
import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

from statwright.core.frozen import frozen
from statwright.readers.formats import thrift

Ends = tuple[Any, ...]
"""The least and the greatest number, or nothing if there is no number."""

# Each structure's fields, by their numbers in the format's ``parquet.thrift``.
_ROW_GROUPS, _NOTES, _KEY, _VALUE = 4, 5, 1, 2
_COLUMNS, _N_BYTES, _N_ROWS, _METADATA = 1, 2, 3, 3
_TYPE, _PATH, _CODEC, _DATA_PAGE, _DICTIONARY_PAGE, _STATISTICS = 1, 3, 4, 9, 11, 12
_N_NULL, _LIMITS, _EXACTNESS = 3, (6, 5), (7, 8)
_LAYOUTS = {1: "<i", 2: "<q", 5: "<d"}


class ColumnChunk(NamedTuple):
    """Where a column's first page in a row group is, and whether the statistics show no value."""

    start: int
    codec: int
    is_blank: bool


@frozen
class RowGroup:
    """It has the ``ends`` of each column of numbers whose statistics give them exactly.

    ``n_bytes`` is its size before it was compressed. Nested columns have no ``chunks``.
    """

    n_rows: int
    n_bytes: int
    ends: dict[str, Ends]
    chunks: dict[str, ColumnChunk]


@frozen
class Footer:
    groups: list[RowGroup]
    notes: dict[bytes, bytes]

    @classmethod
    def of(cls, content: bytes) -> "Footer":
        """It raises one of ``thrift.FAULTS`` if the footer cannot be understood."""
        stated = thrift.decoded(iter(content))
        groups = [
            RowGroup(own[_N_ROWS], own[_N_BYTES], dict(_known_ends(own)), dict(_chunks(own)))
            for own in stated[_ROW_GROUPS]
        ]
        return cls(groups, {note[_KEY]: note.get(_VALUE, b"") for note in stated.get(_NOTES, ())})


def row_groups(footer: bytes) -> list[RowGroup]:
    """There are none if the footer cannot be understood."""
    try:
        return Footer.of(footer).groups
    except thrift.FAULTS:
        return []


def _chunks(group: dict[int, Any]) -> Iterator[tuple[str, ColumnChunk]]:
    for chunk in (column[_METADATA] for column in group[_COLUMNS]):
        if len(chunk[_PATH]) == 1:
            start = chunk.get(_DICTIONARY_PAGE) or chunk[_DATA_PAGE]
            is_blank = chunk.get(_STATISTICS, {}).get(_N_NULL) == group[_N_ROWS]
            yield chunk[_PATH][0].decode(), ColumnChunk(start, chunk[_CODEC], is_blank)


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
