"""Finding the bytes: paths, patterns, standard input and web addresses."""

import glob
import io
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain
from os import PathLike, fspath
from os.path import expanduser, isfile
from pathlib import Path, PurePosixPath
from typing import IO, Any

import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.readers import limits
from statwright.readers.room import Memory, holds
from statwright.readers.spool import Spool

BLOCK = 1 << 22
POLARS_FAULTS = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError)
_WAIT_SECONDS = 30
_PART = re.compile(r"^part[-.]|\.(parquet|parq|pq)$", re.IGNORECASE)


@frozen
class File:
    """Bytes that can be opened again. ``path`` is set while they are those of a file on disk.

    ``origin`` is the file behind an open stream, which no output may replace either. ``folder``
    holds a table of which this file is a part. A file that is read ``in_place`` may keep some
    columns, and be read again for as long as the table is in use. Given ``columns``, a Parquet
    file may be read without its others.
    """

    name: str
    open: Callable[[], IO[bytes]]
    start: bytes
    size: int
    path: Path | None = None
    origin: Path | None = None
    folder: Path | None = None
    in_place: bool = False
    columns: tuple[str, ...] = ()

    @classmethod
    def holding(cls, name: str, content: bytes) -> "File":
        return cls(name, partial(io.BytesIO, content), content[:1024], len(content))

    @classmethod
    def spooled(cls, name: str, blocks: Iterable[bytes], *, shared: bool = False) -> "File":
        spool = Spool(blocks, name, shared=shared)
        with spool() as stream:
            return cls(name, spool, stream.read(1024), spool.size)

    def load(self, start: int = 0, end: int | None = None) -> bytes:
        with self.open() as stream:
            stream.seek(start)
            return stream.read(-1 if end is None else end - start)

    def blocks(self, size: int = BLOCK) -> Iterator[bytes]:
        with self.open() as stream:
            yield from iter(partial(stream.read, size), b"")

    @property
    def ending(self) -> str:
        return PurePosixPath(self.name.lower()).suffix


def files_of(given: str | PathLike[str], memory: Memory = None) -> list[File]:
    text = fspath(given)
    if text == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise StatwrightError("Nothing is piped to standard input. Give a file in place of -.")
        return [_drained("standard input", _blocks(sys.stdin.buffer), memory)]
    if re.match("https?://", text, re.IGNORECASE):
        return [_downloaded(text, memory)]
    if scheme := re.match(r"(?i)\s*(jdbc:|odbc:|([\w+]{2,}:)+(?=/[/\w])//?)", text):
        raise StatwrightError(
            f"Cannot read a {scheme[1]} address. Give a path, or an address that starts with "
            "https://, http://, postgresql:// or sqlite:///."
        )
    paths = _paths(text)
    if paths[0].is_dir():
        folder = paths[0].absolute()
        return [replace(_opened(path, memory), folder=folder) for path in _parts_in(paths[0])]
    return [_opened(path, memory) for path in paths]


def in_place(data: Any) -> Any:
    """The input of a verb that is done with its table when it returns."""
    text = expanduser(data) if isinstance(data, str | PathLike) else "-"
    return (
        replace(_opened(Path(text), None), in_place=True) if text != "-" and isfile(text) else data
    )


def streamed(stream: IO[Any], memory: Memory = None) -> File:
    """What is left to read of an open file."""
    name = getattr(stream, "name", None)
    if not isinstance(name, str) or not Path(name).is_file():
        return _drained("the table", _blocks(stream), memory)
    return replace(_drained(Path(name).name, _blocks(stream), memory), origin=Path(name).absolute())


def _blocks(stream: IO[Any]) -> Iterator[bytes]:
    while block := stream.read(BLOCK):
        yield block.encode() if isinstance(block, str) else block


def _drained(name: str, blocks: Iterator[bytes], memory: Memory) -> File:
    """What can be read only once, kept in memory or else in a temporary file."""
    content = io.BytesIO()
    for block in blocks:
        content.write(block)
        if not holds(content.tell(), memory):
            return File.spooled(name, chain([content.getvalue()], blocks))
    return File.holding(name, content.getvalue())


def _paths(text: str) -> list[Path]:
    """A file of exactly that name, or else those that a pattern or a list with commas gives."""
    try:
        path = Path(text).expanduser()
        exists = path.exists()
        if (
            not exists
            and "," in text
            and all(Path(part).expanduser().is_file() for part in text.split(","))
        ):
            return [Path(part).expanduser() for part in text.split(",")]
    except (OSError, ValueError, RuntimeError):
        raise StatwrightError(
            f"Cannot open the file {words.quoted(_without_secret(text))}: it is no path."
        ) from None
    if exists or not re.search(r"[*?\[]", text):
        return [path]
    # Excel keeps a file named ~$… beside each workbook that is open.
    found = [Path(match) for match in glob.glob(str(path), recursive=True)]
    if not (found := [p for p in found if p.is_file() and not p.name.startswith("~$")]):
        raise StatwrightError(f"No file matches the pattern {_without_secret(text)}.")
    return sorted(found, key=_by_number)


def _by_number(path: Path) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(path))


def _parts_in(folder: Path) -> list[Path]:
    """The files of a table that was saved as a folder, without the writer's marks and sums."""

    def below(parent: Path) -> Iterator[Path]:
        for path in parent.iterdir():
            if not path.name.startswith(("_", ".")):
                yield from below(path) if "=" in path.name and path.is_dir() else [path]

    try:
        found = list(below(folder))
    except OSError as error:
        raise StatwrightError(f"Cannot open the folder {folder}: {error.strerror}.") from None
    if not found or not all(path.is_file() and _PART.search(path.name) for path in found):
        raise StatwrightError(
            f'{folder} is a folder. Name a file, or give a pattern such as "{folder}/*.csv".'
        )
    return sorted(found, key=_by_number)


def _opened(given: Path, memory: Memory) -> File:
    path = given.absolute()
    opener = partial(_open, path, str(given))
    with opener() as stream:
        # A pipe, such as the shell's <(…), can be read only once.
        if not path.is_file():
            return _drained(path.name, _blocks(stream), memory)
        return File(path.name, opener, stream.read(1024), path.stat().st_size, path)


def _open(path: Path, given: str) -> IO[bytes]:
    try:
        return path.open("rb")
    except OSError as error:
        shown = _without_secret(given)
        raise StatwrightError(f"Cannot open the file {shown}: {error.strerror}.") from None


def _without_secret(given: str) -> str:
    """What was taken for a path may be the address of a database."""
    return re.sub(r"(?i)((password|pwd)\s*=|:[^/\\]*@).*", "…", given)


def _downloaded(address: str, memory: Memory) -> File:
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
            file = _drained(name, _within_limit(response, name), memory)
            reason = "the connection closed early" if response.length else None
    except (OSError, HTTPException, UnicodeError) as error:
        reason = str(
            error if hasattr(error, "code") else getattr(error, "reason", "no valid answer")
        )
    if reason:
        raise StatwrightError(f"Cannot download {name} from {host}: {reason}.")
    return file


def _within_limit(response: IO[bytes], name: str) -> Iterator[bytes]:
    size = 0
    for block in _blocks(response):
        size += len(block)
        limits.check_download(size, name)
        yield block


def damaged(name: str, error: BaseException) -> StatwrightError:
    reason = words.shortened(str(error).partition("\n")[0].rstrip("."), 200)
    return StatwrightError(f"Cannot read {name}: it is damaged, locked or cut short ({reason}).")


@contextmanager
def as_damage(name: str, *faults: type[BaseException]) -> Iterator[None]:
    """These errors of a library, and any of Polars, mean that the file is damaged."""
    faults += POLARS_FAULTS
    try:
        yield
    except StatwrightError:
        raise
    except faults as error:
        raise damaged(name, error) from error
