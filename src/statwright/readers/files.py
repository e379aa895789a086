"""Finding the bytes: paths, patterns, standard input, web addresses and archives."""

import glob
import io
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from os import PathLike, fspath
from pathlib import Path, PurePosixPath
from typing import IO, Any

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.readers import limits
from statwright.readers.raw import chosen

_BLOCK = 1 << 22
_WAIT_SECONDS = 30
_PACKERS = {b"\x1f\x8b": "gzip", b"BZh9": "bz2", b"\xfd7zXZ\x00": "lzma"}
_PACKERS |= {b"BZh%d1AY" % level: "bz2" for level in range(1, 9)}
_NOT_DATA = re.compile(r"(^|/)(\.|__MACOSX|readme|licen[cs]e)|/$|\.(md|pdf|docx?)$", re.IGNORECASE)


@dataclass(frozen=True)
class File:
    """Bytes that can be loaded again. ``path`` is set while they are those of a file on disk.

    ``origin`` is the file behind an open stream, which no output may replace either.
    """

    name: str
    load: Callable[[], bytes]
    start: bytes
    path: Path | None = None
    origin: Path | None = None

    @classmethod
    def holding(cls, name: str, content: bytes) -> "File":
        return cls(name, lambda: content, content[:1024])

    @property
    def ending(self) -> str:
        return PurePosixPath(self.name.lower()).suffix


def files_of(given: str | PathLike[str]) -> list[File]:
    text = fspath(given)
    if text == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise StatwrightError("Nothing is piped to standard input. Give a file in place of -.")
        return [File.holding("standard input", sys.stdin.buffer.read())]
    if re.match("https?://", text, re.IGNORECASE):
        return [_downloaded(text)]
    if scheme := re.match(r"([\w+]{2,}):/[/\w]", text):
        raise StatwrightError(
            f"Cannot read a {scheme[1]}:// address. Give a path, or an address that starts with "
            "https://, http://, postgresql:// or sqlite:///."
        )
    return [_opened(path) for path in _paths(text)]


def streamed(stream: IO[Any]) -> File:
    """What is left to read of an open file."""
    content, name = stream.read(), getattr(stream, "name", None)
    content = content.encode() if isinstance(content, str) else content
    if not isinstance(name, str) or not Path(name).is_file():
        return File.holding("the table", content)
    return replace(File.holding(Path(name).name, content), origin=Path(name).absolute())


def _paths(text: str) -> list[Path]:
    """A file of exactly that name, or else those that a pattern or a list with commas gives."""
    try:
        path = Path(text).expanduser()
        if path.exists():
            return [path]
        if "," in text and all(Path(part).expanduser().is_file() for part in text.split(",")):
            return [Path(part).expanduser() for part in text.split(",")]
    except (OSError, ValueError, RuntimeError) as error:
        raise StatwrightError(
            f"Cannot open the file {words.quoted(text)}: it is no path."
        ) from error
    if not re.search(r"[*?\[]", text):
        return [path]
    # Excel keeps a file named ~$… beside each workbook that is open.
    found = [Path(match) for match in glob.glob(str(path), recursive=True)]
    if not (found := [p for p in found if p.is_file() and not p.name.startswith("~$")]):
        raise StatwrightError(f"No file matches the pattern {text}.")
    return sorted(found, key=lambda p: re.sub(r"\d+", lambda m: m[0].zfill(20), str(p)))


def _opened(given: Path) -> File:
    path = given.absolute()
    if path.is_dir():
        raise StatwrightError(
            f'{given} is a folder. Name a file, or give a pattern such as "{given}/*.csv".'
        )

    def load(size: int = -1) -> bytes:
        try:
            with path.open("rb") as file:
                return file.read(size)
        except OSError as error:
            shown = re.sub(r"(?i)(password\s*=|:[^/\\]*@).*", "…", str(given))
            raise StatwrightError(f"Cannot open the file {shown}: {error.strerror}.") from None

    # A pipe, such as the shell's <(…), can be read only once.
    return (
        File(path.name, load, load(1024), path)
        if path.is_file()
        else File.holding(path.name, load())
    )


def _downloaded(address: str) -> File:
    """Neither the user and password nor the query, which may hold a key, is ever shown."""
    from base64 import b64encode
    from http.client import HTTPException
    from urllib.parse import quote, unquote, urlsplit
    from urllib.request import Request, urlopen

    try:
        parts = urlsplit(address)
        login, _, host = parts.netloc.rpartition("@")
        _ = parts.port
    except ValueError:
        raise StatwrightError("That is no valid web address. Check its host and port.") from None
    name = unquote(PurePosixPath(parts.path).name) or host
    plain = quote(parts._replace(netloc=host).geturl(), safe="%/:=&?~#+!$,;'@()*[]")
    request = Request(plain, headers={"User-Agent": "statwright"})
    if login:
        secret = b64encode(unquote(login).encode()).decode()
        request.add_unredirected_header("Authorization", f"Basic {secret}")
    try:
        with urlopen(request, timeout=_WAIT_SECONDS) as response:
            limits.check_download(response.length or 0, name)
            content = _drained(response, lambda size: limits.check_download(size, name))
            reason = "the connection closed early" if response.length else None
    except (OSError, HTTPException, UnicodeError) as error:
        reason = str(
            error if hasattr(error, "code") else getattr(error, "reason", "no valid answer")
        )
    if reason:
        raise StatwrightError(f"Cannot download {name} from {host}: {reason}.")
    return File.holding(name, content)


def _drained(stream: IO[bytes], check: Callable[[int], None]) -> bytes:
    content = io.BytesIO()
    while block := stream.read(_BLOCK):
        content.write(block)
        check(content.tell())
    return content.getvalue()


def decompressed(file: File) -> File:
    """What a gzip, bzip2 or xz file holds. Any other file is itself."""
    module = next((name for magic, name in _PACKERS.items() if file.start.startswith(magic)), None)
    if module is None:
        return file
    import lzma
    import zlib
    from importlib import import_module

    packed = file.load()
    try:
        with import_module(module).open(io.BytesIO(packed)) as stream:
            content = _drained(stream, lambda n: limits.check_unpacked(n, len(packed), file.name))
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise damaged(file.name, error) from error
    return File.holding(re.sub(r"(?i)\.(gz|bz2|xz)$", "", file.name), content)


def archive_of(file: File) -> Any:
    """The file as a ZipFile, refused if it would unpack past the limit."""
    import zipfile

    content = file.load()
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError) as error:
        raise damaged(file.name, error) from error
    size = sum(member.file_size for member in archive.infolist())
    limits.check_unpacked(size, len(content), file.name)
    return archive


def extracted(archive: Any, member: str, name: str) -> bytes:
    import zipfile
    import zlib

    try:
        return archive.read(member)
    except (zipfile.BadZipFile, zlib.error, RuntimeError, KeyError, EOFError, ValueError) as error:
        raise damaged(name, error) from error


def repacked(archive: Any, member: str, content: bytes, name: str) -> bytes:
    """The archive with other content for one member."""
    import zipfile

    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as copy:
        for other in archive.namelist():
            copy.writestr(other, content if other == member else extracted(archive, other, name))
    return packed.getvalue()


def member_of(archive: Any, name: str, wanted: str | None) -> tuple[File, bool]:
    """The one table in a zip file or the one that ``--sheet`` names, and whether it named it."""
    members = [member for member in archive.namelist() if not _NOT_DATA.search(member)]
    picked = len(members) != 1
    if picked and wanted is None:
        held = words.listing(map(words.quoted, members)) or "no table"
        raise StatwrightError(f"{name} holds {held}." + " Pick one with --sheet." * bool(members))
    member = members[chosen(wanted, members, "file", name) if picked and wanted else 0]
    return File.holding(PurePosixPath(member).name, extracted(archive, member, name)), picked


def damaged(name: str, error: BaseException) -> StatwrightError:
    reason = words.shortened(str(error).partition("\n")[0].rstrip("."), 200)
    return StatwrightError(f"Cannot read {name}: it is damaged, locked or cut short ({reason}).")
