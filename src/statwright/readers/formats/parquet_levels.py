"""The levels that a Parquet file declares, whose order and unused members Polars forgets."""

import io
import struct
from base64 import b64decode
from collections.abc import Collection, Iterator, Mapping
from typing import Any

import polars as pl

from statwright.core.frozen import frozen
from statwright.readers.files import File
from statwright.readers.formats import thrift
from statwright.readers.formats.parquet_footer import ColumnChunk
from statwright.readers.formats.thrift import Long
from statwright.table.column import ColumnType

# Numbers from the format's ``parquet.thrift``.
_KIND, _UNPACKED, _PACKED, _DICTIONARY, _N_VALUES = 1, 2, 3, 7, 1
_DATA_PAGE, _DICTIONARY_PAGE, _PLAIN, _RLE, _REQUIRED, _BYTE_ARRAY = 0, 2, 0, 3, 0, 6
# Slots from Arrow's ``Message.fbs`` and ``Schema.fbs``.
_HEADER, _FIELDS, _SCHEMA_NOTES, _NAME, _ENCODING, _FIELD_NOTES, _IS_ORDERED = 2, 1, 2, 0, 4, 6, 2
_LONGEST_HEADER = 1024


def declared_type(
    field_notes: Collection[bytes], notes: Collection[bytes], *, is_ordered: bool
) -> ColumnType | None:
    """What a dictionary declares, given the keys of its field's metadata and of the schema's.

    A dictionary that is not ordered is mere compression, unless it is a factor of R or pandas.
    Polars marks each Enum as ordered, though it is just as often a plain category.
    """
    if not is_ordered and {b"pandas", b"r"}.isdisjoint(notes):
        return None
    is_enum = any(key.startswith(b"_PL_ENUM") for key in field_notes)
    return "ordinal" if is_ordered and not is_enum else "category"


def declared_types(notes: Mapping[bytes, bytes]) -> dict[str, ColumnType]:
    """Those of the columns with levels, by the Arrow schema among a footer's notes."""
    if b"ARROW:schema" not in notes:
        return {}
    message = b64decode(notes[b"ARROW:schema"]).removeprefix(b"\xff" * 4)[4:]
    schema = _Flat(message, 0).followed().table(_HEADER)
    keys, found = {*notes, *schema.keys(_SCHEMA_NOTES)}, {}
    for field in schema.tables(_FIELDS):
        if field.place(_ENCODING):
            flag = field.table(_ENCODING).place(_IS_ORDERED)
            is_ordered = bool(flag and message[flag])
            if kind := declared_type(field.keys(_FIELD_NOTES), keys, is_ordered=is_ordered):
                found[field.text(_NAME).decode()] = kind
    return found


@frozen
class _Flat:
    """A place in a FlatBuffers message, mostly that of a table."""

    message: bytes
    at: int

    def _number(self, layout: str, at: int) -> int:
        return struct.unpack_from(layout, self.message, at)[0]

    def followed(self) -> "_Flat":
        return _Flat(self.message, self.at + self._number("<I", self.at))

    def place(self, slot: int) -> int:
        """That of a field, or 0 if it was left out."""
        slots, own = self.at - self._number("<i", self.at), 4 + 2 * slot
        offset = self._number("<H", slots + own) if own < self._number("<H", slots) else 0
        return offset and self.at + offset

    def table(self, slot: int) -> "_Flat":
        return _Flat(self.message, self.place(slot)).followed()

    def _items(self, slot: int, size: int) -> range:
        if not self.place(slot):
            return range(0)
        start = self.table(slot).at + 4
        return range(start, start + size * self._number("<I", start - 4), size)

    def tables(self, slot: int) -> Iterator["_Flat"]:
        return (_Flat(self.message, at).followed() for at in self._items(slot, 4))

    def text(self, slot: int) -> bytes:
        span = self._items(slot, 1)
        return self.message[span.start : span.stop]

    def keys(self, slot: int) -> list[bytes]:
        return [pair.text(_NAME) for pair in self.tables(slot)]


def levels_in(file: File, chunk: ColumnChunk, values: pl.Series) -> list[Any]:
    """A chunk's dictionary, and then its ``values`` in turn, since a writer may give up on one."""
    seen = values.drop_nulls().unique(maintain_order=True)
    listed = _dictionary(file, chunk).cast(pl.Binary if seen.dtype == pl.Binary else pl.String)
    return [*listed.to_list(), *seen.to_list()]


def _dictionary(file: File, chunk: ColumnChunk) -> pl.Series:
    """Its page is laid out as one of plain values, so Polars can unpack it as a file of its own."""
    start = file.load(chunk.start, chunk.start + _LONGEST_HEADER)
    stream = iter(start)
    try:
        header = thrift.decoded(stream)
    except StopIteration:
        # Only a page of data has so long a header, for its statistics.
        header = {}
    if header.get(_KIND) != _DICTIONARY_PAGE or not (n := header[_DICTIONARY][_N_VALUES]):
        return pl.Series(dtype=pl.Binary)
    at = chunk.start + len(start) - len(bytes(stream))
    sizes = {_UNPACKED: header[_UNPACKED], _PACKED: header[_PACKED]}
    page = thrift.encoded({_KIND: _DATA_PAGE, **sizes, 5: {1: n, 2: _PLAIN, 3: _RLE, 4: _RLE}})
    page += file.load(at, at + header[_PACKED])
    count, size, first = Long(n), Long(len(page)), Long(len(b"PAR1"))
    column = {1: _BYTE_ARRAY, 2: [_PLAIN], 3: [b"level"], 4: chunk.codec, 5: count}
    group = {1: [{2: first, 3: {**column, 6: size, 7: size, 9: first}}], 2: size, 3: count}
    schema = [{4: b"levels", 5: 1}, {1: _BYTE_ARRAY, 3: _REQUIRED, 4: b"level"}]
    footer = thrift.encoded({1: 1, 2: schema, 3: count, 4: [group]})
    content = b"PAR1" + page + footer + struct.pack("<I", len(footer)) + b"PAR1"
    return pl.read_parquet(io.BytesIO(content)).to_series()
