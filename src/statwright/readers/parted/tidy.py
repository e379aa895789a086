"""A long text file as plain UTF-8 lines: the file itself, or else a copy that is."""

import codecs
from collections.abc import Iterable, Iterator
from itertools import chain

from statwright.core.frozen import frozen
from statwright.engine.parts import Backend, InMemory
from statwright.readers import text
from statwright.readers.files import BLOCK, File
from statwright.readers.formats import line_ends
from statwright.readers.parted.scan import Scan, edge, scanned
from statwright.readers.spool import is_elsewhere

_START_BYTES = 1 << 18


@frozen
class Tidy:
    """The text runs from byte ``start``. ``declared`` is the separator of a sep= line."""

    file: File
    start: int
    scan: Scan
    read_as: text.DecodedText
    declared: str | None = None


def tidy(file: File, given: str | None, backend: Backend) -> Tidy:
    start = len(codecs.BOM_UTF8) * file.start.startswith(codecs.BOM_UTF8)
    scan, declared = scanned(file, start, backend), None
    found = text.encoding_of(_evidence(file, scan) if not given else b"", file.name, given)
    codec, quoted = codecs.lookup(found).name, bool(scan.before_quotes)
    head = file.load(start, start + line_ends.START_BYTES)
    tail = file.load(max(0, file.size - line_ends.END_BYTES))
    if (
        not _is_utf8(codec, bool(given), scan, bool(start))
        or scan.has_nul
        or line_ends.without_dos_end(tail) != tail
        or line_ends.to_mend(head, lambda: quoted)
        or line_ends.without_sep_line(head)[1]
    ):
        blocks: Iterator[bytes] = file.blocks(min(BLOCK, backend.budget.cells))
        if given or codec not in ("ascii", "utf-8"):
            blocks = text.transcoded(blocks, found, file.name)
        head, blocks = _opening(_without_controls(blocks, file.name))
        mends = line_ends.to_mend(head, lambda: quoted)
        head, blocks = _opening(_mended(chain([head], blocks), mends))
        head, declared = line_ends.without_sep_line(head)
        if isinstance(backend, InMemory):
            file = File.holding(file.name, b"".join(chain([head], blocks)))
        else:
            file = File.spooled(file.name, chain([head], blocks), shared=is_elsewhere(backend))
        start = 0
        scan = scanned(file, start, backend)
    excerpt = b""
    if scan.first_foreign is not None:
        at = scan.first_foreign - scan.first_foreign % text.NOTE_BYTES
        excerpt = file.load(max(0, at - text.NOTE_BYTES), at + 2 * text.NOTE_BYTES)
    return Tidy(file, start, scan, text.described(excerpt, codec, given), declared)


def _evidence(file: File, scan: Scan) -> bytes:
    """The file's start, and from further on those lines that tell encodings apart."""
    start = file.load(0, 2 * _START_BYTES)
    wide = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if len(start) == file.size or wide or start.count(b"\0") > len(start) / 10:
        return start
    return b"\n".join([start[: edge(start, _START_BYTES)], scan.foreign, scan.invalid])


def _is_utf8(codec: str, given: bool, scan: Scan, marked: bool) -> bool:
    """Whether decoding would neither change the bytes after a byte order mark, nor fail."""
    if codec in ("utf-8", "utf-8-sig"):
        return not scan.invalid or (codec == "utf-8" and not given)
    return codec in ("ascii", "cp1252") and scan.first_foreign is None and not marked


def _opening(blocks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    head = bytearray()
    while len(head) < line_ends.START_BYTES and (block := next(blocks, None)) is not None:
        head += block
    return bytes(head), blocks


def _without_controls(blocks: Iterable[bytes], name: str) -> Iterator[bytes]:
    size = n_nul = n_closing = 0
    last = b""
    for block in blocks:
        closing = len(block) - len(block.rstrip(b"\0"))
        n_closing = closing + n_closing * (closing == len(block))
        size, n_nul = size + len(block), n_nul + block.count(b"\0")
        last += block.replace(b"\0", b"")
        if len(last) > line_ends.END_BYTES:
            yield last[: -line_ends.END_BYTES]
            last = last[-line_ends.END_BYTES :]
    line_ends.check_nuls(n_nul - n_closing, size, name)
    yield line_ends.without_dos_end(last)


def _mended(blocks: Iterable[bytes], mends: tuple[bytes, ...]) -> Iterator[bytes]:
    held = b""
    for block in blocks:
        # A line end may go on in the next block.
        block = held + block
        cut = max(len(block.rstrip(b"\r")), len(block) - 2)
        held = block[cut:]
        yield line_ends.mended(block[:cut], mends)
    yield line_ends.mended(held, mends)
