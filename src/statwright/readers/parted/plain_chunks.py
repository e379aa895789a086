"""A chunk split straight to numbers, with proof that their text had nothing more to tell."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from statwright.numerics.arrays import slices
from statwright.readers.formats import delimited
from statwright.readers.layout.grid import TextGrid
from statwright.readers.parted.chunks import Chunk, Splitter, placed_at

_CACHED_BYTES = 1 << 18


def split_plainly(
    splitter: Splitter, chunk: Chunk, dtypes: Sequence[pl.DataType], picked: Sequence[int]
) -> tuple[TextGrid, list[tuple[Any, ...]]] | None:
    """The grid and the text of the ``picked`` rows, if every number is written plainly.

    Polars would also take a number with a leading zero, a plus sign or spaces around it, and NaN.
    """
    (start, end), content = chunk, splitter.content(chunk)
    if end.line - start.line != end.row - start.row or (splitter.quoted and b'""' in content):
        return None
    if (n_padded := _count_padded(content, ord(splitter.empty.separator or ""))) is None:
        return None
    grid = delimited.split_as(content, splitter.empty, dtypes, splitter.quoted)
    if grid is None or grid.height != end.row - start.row + 1:
        return None
    for cells in grid.columns:
        if cells.dtype == pl.String and n_padded:
            n_padded -= int(((cells >= "00") & (cells < "0:")).sum())
        elif cells.dtype == pl.Float64 and math.isnan(cells.sum()):
            return None
    if n_padded:
        return None
    lines = _lines(content, [row - start.row for row in picked])
    texts = delimited.split(lines, splitter.empty, splitter.width, splitter.quoted)
    if texts is None or texts.height != len(picked) + 1:
        return None
    columns = (column.to_list()[1:] for column in delimited.unquoted(texts, lines).columns)
    return placed_at(start, grid, content), list(zip(*columns, strict=True))


def _count_padded(content: bytes, separator: int) -> int | None:
    """How many cells start with a zero and a digit. None if any has an edge that is odder."""
    codes, count = np.frombuffer(content, np.uint8), 0
    edges = [separator, *(mark for mark in b'"\r' if mark in content)]
    blanks = [mark for mark in b" \t+" if mark != separator and mark in content]
    if content[-1] in blanks:
        return None
    for stretch in slices(len(codes), _CACHED_BYTES):
        own = codes[stretch.start : stretch.stop + 2]
        is_edge = own == ord("\n")
        for mark in edges:
            is_edge |= own == mark
        is_padded = is_edge[:-2] & (own[1:-1] == ord("0"))
        count += int(np.count_nonzero(is_padded & (own[2:] - np.uint8(ord("0")) < 10)))
        for is_blank in (own == mark for mark in blanks):
            if (is_edge[:-1] & is_blank[1:]).any() or (is_blank[:-1] & is_edge[1:]).any():
                return None
    return count


def _lines(content: bytes, numbers: Sequence[int]) -> bytes:
    """The lines that follow the line breaks with these numbers, under a blank one."""
    codes = np.frombuffer(content, np.uint8)
    stretches = list(slices(len(codes), _CACHED_BYTES))
    before = np.cumsum([0, *(np.count_nonzero(codes[own] == ord("\n")) for own in stretches)])
    found = [b""]
    for number in numbers:
        own = stretches[at := int(before.searchsorted(number, "right")) - 1]
        first = own.start + np.flatnonzero(codes[own] == ord("\n"))[number - before[at]] + 1
        last = content.find(b"\n", first)
        found.append(content[first:] if last < 0 else content[first:last])
    return b"\n".join([*found, b""])
