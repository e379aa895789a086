"""What gzip, bzip2, xz and zip files hold."""

import io
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from importlib import import_module
from pathlib import PurePosixPath
from typing import IO, Any

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.spelling import read_option
from statwright.readers import limits
from statwright.readers.files import BLOCK, File, as_damage
from statwright.readers.raw import chosen

_PACKERS = {b"\x1f\x8b": "gzip", b"BZh9": "bz2", b"\xfd7zXZ\x00": "lzma"}
_PACKERS |= {b"BZh%d1AY" % level: "bz2" for level in range(1, 9)}
_NOT_DATA = re.compile(r"(^|/)(\.|__MACOSX|readme|licen[cs]e)|/$|\.(md|pdf|docx?)$", re.IGNORECASE)
_TRIAL_BYTES = 1 << 21


@frozen
class Packed:
    """A compressed file, or the ``member`` of a zip file, which is unpacked as it is read."""

    file: File
    module: str
    member: str = ""

    @property
    def name(self) -> str:
        bare = re.sub(r"(?i)\.(gz|bz2|xz)$", "", self.file.name)
        return PurePosixPath(self.member).name or bare

    @contextmanager
    def _opened(self) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
        import zipfile

        with (
            self.file.open() as packed,
            _unpacking(self.file.name),
            zipfile.ZipFile(packed).open(self.member)
            if self.member
            else import_module(self.module).open(packed) as stream,
        ):
            yield packed, stream

    def blocks(self, *, held: bool) -> Iterator[bytes]:
        """``held`` says that they will all be in memory at once."""
        size = 0
        with self._opened() as (_, stream):
            while block := stream.read(BLOCK):
                size += len(block)
                limits.check_unpacked(size, self.file.size, self.file.name, held=held)
                yield block

    def trial(self) -> tuple[bytes, float]:
        """The start of what it holds, and the size of it all if the rest shrank as much."""
        with self._opened() as (packed, stream):
            start = stream.read(_TRIAL_BYTES)
            if len(start) < _TRIAL_BYTES:
                return start, len(start)
            if self.member:
                return start, archive_of(self.file, held=False).getinfo(self.member).file_size
            # One block of bzip2 is unpacked ahead, and gzip reads ahead a little.
            used = packed.tell() / 2 if self.module == "bz2" else packed.tell() - (1 << 17)
            return start, len(start) * self.file.size / max(used, packed.tell() / 8)

    def unpacked(self) -> File:
        content = io.BytesIO()
        content.writelines(self.blocks(held=True))
        return File.holding(self.name, content.getvalue())


def compressed(file: File) -> Packed | None:
    module = next((name for magic, name in _PACKERS.items() if file.start.startswith(magic)), None)
    return Packed(file, module) if module else None


def decompressed(file: File) -> File:
    """What a gzip, bzip2 or xz file holds. Any other file is itself."""
    packed = compressed(file)
    return packed.unpacked() if packed else file


def archive_of(file: File, *, held: bool = True) -> Any:
    """The file as a ZipFile, refused if it would unpack past the limit.

    One that is not ``held`` in memory only lists its members.
    """
    import zipfile

    with file.open() as stream, _unpacking(file.name):
        archive = zipfile.ZipFile(io.BytesIO(stream.read()) if held else stream)
    size = sum(member.file_size for member in archive.infolist())
    limits.check_unpacked(size, file.size, file.name, held=held)
    return archive


def extracted(archive: Any, member: str, name: str) -> bytes:
    with _unpacking(name):
        return archive.read(member)


def _unpacking(name: str) -> AbstractContextManager[None]:
    import lzma
    import zipfile
    import zlib

    faults = EOFError, KeyError, RuntimeError, ValueError
    return as_damage(name, *faults, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


def member_of(archive: Any, file: File, wanted: str | None) -> tuple[Packed, bool]:
    """The one table in a zip file or the one that ``sheet`` names, and whether it named it."""
    members = [member for member in archive.namelist() if not _NOT_DATA.search(member)]
    name, picked = file.name, len(members) != 1
    if picked and wanted is None:
        held = words.listing(map(words.quoted, members)) or "no table"
        advice = f" Pick one with {read_option('sheet')}." if members else ""
        raise StatwrightError(f"{name} holds {held}.{advice}")
    member = members[chosen(wanted, members, "file", name) if picked and wanted else 0]
    return Packed(file, "zipfile", member), picked
