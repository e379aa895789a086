"""One pass over a text file's bytes, which finds where it can be cut and what is odd in it."""

import re
from functools import partial

import numpy as np

from statwright.core.frozen import frozen
from statwright.engine.parts import Backend, Parts
from statwright.readers.files import File

_MARGIN = 4096
_FOREIGN_BYTES = 1 << 18
# In UTF-8 and in the code pages that use two bytes, a character ends with any of the first.
_ENDS = re.compile(rb"[\x00-\x2f]"), re.compile(rb"(?=[^\x80-\xbf])")
_FOREIGN = re.compile(rb"[\x80-\xff]")


@frozen
class Breaks:
    """Some line breaks of a block: their count, the byte after the last, and the lines up to it."""

    count: int
    end: int
    lines: int


@frozen
class ScannedBlock:
    """``by_quotes`` are the breaks after an even and an odd number of its quotation marks."""

    every: Breaks
    by_quotes: tuple[Breaks, Breaks]
    n_quotes: int


@frozen
class Scan:
    """``before_quotes`` are the bytes that precede a quotation mark, and ``after_escapes`` those
    that follow one after a backslash. ``foreign`` holds lines that are not ASCII, from
    ``first_foreign`` on, and ``invalid`` the first that is not UTF-8.
    """

    blocks: list[ScannedBlock]
    before_quotes: frozenset[int]
    after_escapes: frozenset[int]
    has_nul: bool
    first_foreign: int | None
    foreign: bytes
    invalid: bytes

    def merge(self, later: "Scan") -> "Scan":
        return Scan(
            self.blocks + later.blocks,
            self.before_quotes | later.before_quotes,
            self.after_escapes | later.after_escapes,
            self.has_nul or later.has_nul,
            later.first_foreign if self.first_foreign is None else self.first_foreign,
            self.foreign + later.foreign if len(self.foreign) < _FOREIGN_BYTES else self.foreign,
            self.invalid or later.invalid,
        )


def scanned(file: File, start: int, backend: Backend) -> Scan:
    """The file from that byte on."""
    size = backend.budget.cells
    count = max(1, -(-(file.size - start) // size))
    blocks = Parts.made(backend, count, partial(_scan, file, start, size))
    return blocks.reduce(Scan.merge, f"Looking over {file.name}")


def edge(content: bytes, at: int) -> int:
    """A place at or soon after this one that is not within a character."""
    found = (ends.search(content, at, at + _MARGIN) for ends in _ENDS)
    return next((match.end() for match in found if match), min(at, len(content)))


def _scan(file: File, first: int, size: int, number: int) -> Scan:
    start = first + number * size
    ahead = file.load(start - 1, start + size + _MARGIN) if number else b""
    content = ahead or b"\n" + file.load(start, start + size + _MARGIN)
    codes = np.frombuffer(content, dtype=np.uint8)
    own = codes[1 : size + 1]
    quotes = np.flatnonzero(own == ord('"')) if b'"' in content else np.empty(0, np.intp)
    count = int(np.count_nonzero(is_break := own == ord("\n")))
    every = Breaks(count, start + content.rfind(b"\n", 1, size + 1) if count else 0, count)
    by_quotes = every, Breaks(0, 0, 0)
    if len(quotes):
        breaks = np.flatnonzero(is_break)
        odd = np.searchsorted(quotes, breaks) % 2 == 1
        by_quotes = _among(~odd, breaks, start), _among(odd, breaks, start)
    escaped = quotes[(codes[quotes] == ord("\\")) & (quotes + 2 < len(codes))]
    low = edge(content, 1) if number else 1
    text = b"" if content.isascii() else content[low : edge(content, size + 1)]
    found = _FOREIGN.search(text)
    return Scan(
        [ScannedBlock(every, by_quotes, len(quotes))],
        frozenset(np.flatnonzero(np.bincount(codes[quotes])).tolist()),
        frozenset(np.flatnonzero(np.bincount(codes[escaped + 2])).tolist()),
        b"\0" in content,
        start + low - 1 + found.start() if found else None,
        _foreign_lines(text),
        _invalid_line(text),
    )


def _among(chosen: np.ndarray, breaks: np.ndarray, start: int) -> Breaks:
    if not len(lines := np.flatnonzero(chosen)):
        return Breaks(0, 0, 0)
    return Breaks(len(lines), start + int(breaks[lines[-1]]) + 1, int(lines[-1]) + 1)


def _line(text: bytes, at: int, earliest: int) -> range:
    """The line around a byte, or as much of it as is near."""
    earliest = max(earliest, at - _MARGIN)
    end = text.find(b"\n", at, at + _MARGIN) + 1 or edge(text, at + _MARGIN)
    return range(text.rfind(b"\n", earliest, at) + 1 or earliest, end)


def _foreign_lines(text: bytes) -> bytes:
    lines, end = bytearray(), 0
    while len(lines) < _FOREIGN_BYTES // 8 and (found := _FOREIGN.search(text, end)):
        line = _line(text, found.start(), end)
        lines += text[line.start : (end := line.stop)]
    return bytes(lines)


def _invalid_line(text: bytes) -> bytes:
    try:
        text.decode()
    except UnicodeDecodeError as error:
        line = _line(text, error.start, 0)
        return text[line.start : line.stop]
    return b""
