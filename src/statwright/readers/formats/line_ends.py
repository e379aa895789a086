"""What programs put around the lines of a text file: odd line ends, control bytes and sep=."""

import re
from collections.abc import Callable

from statwright.readers.text import not_text

START_BYTES = 1 << 16
END_BYTES = 1 << 10
_DOS_END = re.compile(rb"\x1a[\x1a\r\n]*\Z")
_SEP_LINE = re.compile(rb'"?sep=(.)"?[,;\t]*\r?\n', re.IGNORECASE)


def plain_lines(content: bytes, name: str) -> tuple[bytes, str | None]:
    """The text without them, and the separator that it declares."""
    if b"\0" in content:
        check_nuls(content.rstrip(b"\0").count(b"\0"), len(content), name)
        content = content.replace(b"\0", b"")
    content = without_dos_end(content)
    return without_sep_line(mended(content, to_mend(content, lambda: b'"' in content)))


def without_dos_end(content: bytes) -> bytes:
    """Old programs mark the end of a file with the byte 1A, and may fill the last block with it."""
    found = _DOS_END.search(content, max(0, len(content) - END_BYTES))
    return content[: found.start()] if found else content


def check_nuls(count: int, size: int, name: str) -> None:
    """Databases leave a few in their exports. UTF-16 with no mark at its start has many."""
    if count > size / 10:
        raise not_text(name)


def to_mend(content: bytes, has_quotes: Callable[[], bool]) -> tuple[bytes, ...]:
    """Old Macs end lines with CR alone, and Python on Windows may write CR CR LF."""
    start = content[:START_BYTES]
    if b"\r\r\n" in start:
        return (b"\r\r\n",)
    lone = start.removesuffix(b"\r").count(b"\r") - start.count(b"\r\n")
    return (b"\r\n", b"\r") if lone > start.count(b"\n") or (lone and not has_quotes()) else ()


def mended(content: bytes, ends: tuple[bytes, ...]) -> bytes:
    for end in ends:
        content = content.replace(end, b"\n")
    return content


def without_sep_line(content: bytes) -> tuple[bytes, str | None]:
    if declared := _SEP_LINE.match(content):
        return b"\n" + content[declared.end() :], declared[1].decode()
    return content, None
