"""A project: how the data are read and prepared, and what is asked of them. It holds no code."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import field, replace
from pathlib import Path
from typing import Any, Self

from statwright.analysis.prepare.schema import plain, record
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.workbench.places import is_address

FORMAT, ENDING, LARGEST = 1, ".statwright", 8_000_000
_MARK = "statwright project"


@frozen
class ProjectFile:
    """A file or an address, with the checksum that it had when the user last accepted it."""

    place: str
    sha256: str = ""


@frozen
class PlainQuestion:
    """An outcome and what may go with it. The analysis is chosen anew whenever the data change."""

    outcome: str = ""
    others: Sequence[str] = ()


@frozen
class DocumentEntry:
    """A ``verb`` with its options, or a ``question``, or with neither just a title and a note."""

    id: str
    verb: str = ""
    options: Mapping[str, object] = field(default_factory=dict)
    question: PlainQuestion | None = None
    title: str = ""
    note: str = ""


@frozen
class Project:
    """``data``, and any option that takes a file, gives the name of one of ``files``.

    So that is the whole list of the files which a project can reach. ``roles`` say what a row is,
    as options that go to every verb which has them.
    """

    title: str = ""
    data: str | None = None
    files: Mapping[str, ProjectFile] = field(default_factory=dict)
    reading: Mapping[str, object] = field(default_factory=dict)
    roles: Mapping[str, object] = field(default_factory=dict)
    steps: Sequence[Mapping[str, object]] = ()
    analyses: Sequence[DocumentEntry] = ()

    @classmethod
    def of(cls, document: Mapping[str, Any]) -> Self:
        return record(cls, document)

    @classmethod
    def parsed(cls, content: bytes, path: Path) -> Self:
        """The project that this file holds, with its places in full."""
        damaged = f"{path.name} is damaged, or is not a Statwright project"
        try:
            document = json.loads(content)
            if document.pop("type") != _MARK:
                raise StatwrightError("it is of another type.")
            found = document.pop("format")
            project = cls.of(document) if found == FORMAT else None
        except StatwrightError as error:
            raise StatwrightError(f"{damaged}: {error}") from error
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise StatwrightError(f"{damaged}.") from error
        if project is None:
            raise StatwrightError(
                f"{path.name} is a project in format {found}, and this version reads format "
                f"{FORMAT}. Upgrade Statwright to open it."
            )
        return project.moved(lambda place: os.path.normpath(path.parent / place))

    def stored(self, path: Path) -> bytes:
        """Files within the project's folder are named from there, so the folder can be moved."""

        def from_folder(place: str) -> str:
            inside = Path(place).is_relative_to(path.parent)
            return f"./{Path(place).relative_to(path.parent).as_posix()}" if inside else place

        document = {"type": _MARK, "format": FORMAT, **plain(self.moved(from_folder))}
        text = json.dumps(document, ensure_ascii=False, indent=1)
        return f"{text}\n".encode(errors="backslashreplace")

    def moved(self, move: Callable[[str], str]) -> Self:
        """With each file of this machine at another place."""
        files = {
            name: file if is_address(file.place) else replace(file, place=move(file.place))
            for name, file in self.files.items()
        }
        return replace(self, files=files)

    @property
    def data_place(self) -> str | None:
        return self.files[self.data].place if self.data and self.data in self.files else None


def content_of(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST + 1)
    except OSError as error:
        raise StatwrightError(f"Cannot open the project {path}: {error.strerror}.") from error
    if len(content) > LARGEST:
        raise StatwrightError(f"{path.name} is over {LARGEST // 10**6} MB, so it is no project.")
    return content
