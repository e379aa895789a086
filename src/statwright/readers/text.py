"""Bytes become text."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.frozen import frozen
from statwright.core.spelling import read_option

_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "cp1252", "gb18030")
_NAMES = {"cp1252": "Windows-1252", "utf-8-sig": "UTF-8"}
_CONTROLS = bytes([*range(1, 9), 11, 12, *range(14, 32)])
_UNPRINTED = re.compile(b"[\0%b]" % _CONTROLS)
NOTE_BYTES = 1 << 16
_WORD = re.compile(rb"[A-Za-z\x80-\xff]{1,60}")


@frozen
class DecodedText:
    """Text in UTF-8, as Polars takes it, and the encoding that it had."""

    content: bytes
    encoding: str
    findings: tuple[Finding, ...] = ()


def decoded(content: bytes, name: str, given: str | None) -> DecodedText:
    found = encoding_of(content, name, given)
    codec = codecs.lookup(found).name
    if given or codec not in ("ascii", "utf-8"):
        try:
            content = content.decode(codec).encode().removeprefix(codecs.BOM_UTF8)
        except UnicodeError as error:
            raise _invalid(error, 0, found, name) from error
    return described(content, codec, given)


def encoding_of(content: bytes, name: str, given: str | None) -> str:
    if not given and content.isascii() and not _UNPRINTED.search(content, 0, NOTE_BYTES):
        # It needs no decoding, and chardet would spend 0.1 s on naming its language.
        return "ascii"
    import chardet

    detect = partial(chardet.detect, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)
    found = given or detect(content)["encoding"]
    if found is None and b"\0" not in content:
        # Old exports put a control byte for each sign that they lack, which chardet calls binary.
        plain = content.translate(None, _CONTROLS)
        n_others = len(content) - len(plain) - content.count(b"\x1a")
        found = detect(plain)["encoding"] if 11 * n_others < len(plain) else None
    if found is None:
        raise not_text(name)
    try:
        with suppress(UnicodeError):
            "a".encode(found)
    except LookupError as error:
        raise StatwrightError(
            f"{read_option('encoding')} takes a name such as utf-8 or cp1251, not "
            f"{words.quoted(found)}."
        ) from error
    return found


def transcoded(blocks: Iterator[bytes], found: str, name: str) -> Iterator[bytes]:
    """The same as ``decoded`` gives, a block at a time."""
    first, codec, lines, opened = next(blocks, b""), codecs.lookup(found).name, 0, False
    # Unlike bytes.decode, a stream of these is not taken as little-endian without its mark.
    if codec in ("utf-16", "utf-32") and b"\xff" not in first[:4]:
        codec += "-le"
    decoder = codecs.getincrementaldecoder(codec)()
    for block in chain([first], blocks, [b""]):
        try:
            content = decoder.decode(block, final=not block).encode()
        except UnicodeError as error:
            raise _invalid(error, lines, found, name) from error
        yield content if opened else content.removeprefix(codecs.BOM_UTF8)
        lines, opened = lines + block.count(b"\n"), opened or bool(content)


def _invalid(error: UnicodeError, lines: int, found: str, name: str) -> StatwrightError:
    if isinstance(error, UnicodeDecodeError):
        lines += error.object.count(b"\n", 0, error.start)
    return StatwrightError(
        f"Cannot read {name}: line {lines + 1:,} is not valid {found}. Name the file's encoding "
        f"with {read_option('encoding')}, or save it as UTF-8."
    )


def described(content: bytes, codec: str, given: str | None) -> DecodedText:
    """Text that is now UTF-8, or the stretch of it around its first letter beyond ASCII."""
    shown = (
        "ASCII" if content.isascii() and "utf" not in codec else _NAMES.get(codec, codec.upper())
    )
    guessed = not given and not shown.startswith(("UTF", "ASCII"))
    return DecodedText(content, shown, (_guess_note(content, shown),) if guessed else ())


def not_text(name: str) -> StatwrightError:
    return StatwrightError(
        f"Cannot read {name}: it is not text, nor in a known format. Save it as CSV, xlsx or "
        f"Parquet; if it is text, name its encoding with {read_option('encoding')}."
    )


def _guess_note(content: bytes, encoding: str) -> Finding:
    size = NOTE_BYTES
    starts = (at for at in range(0, len(content), size) if not content[at : at + size].isascii())
    start = max(0, next(starts) - 60)
    found = (
        word for word in _WORD.findall(content[start : start + 2 * size]) if not word.isascii()
    )
    samples = list(dict.fromkeys(word.decode(errors="ignore") for word in found))[:3]
    message = (
        f"Read the text as {encoding}, which gives {words.listing(map(words.quoted, samples))}. "
        f"If that is garbled, name the encoding with {read_option('encoding')}."
    )
    return Finding("encoding", "note", message)
