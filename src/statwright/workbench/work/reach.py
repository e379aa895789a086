"""The only way from a project to a file or an address."""

import hashlib
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from statwright.core import progress, words
from statwright.core.errors import StatwrightError, suggest
from statwright.core.frozen import frozen
from statwright.core.options import Address, FilePath, Option, TableSource
from statwright.workbench.places import MISSING, files_at, stamp_of
from statwright.workbench.project import Project


class NotAllowed(StatwrightError):
    """The user has yet to say that the project may reach this ``place``."""

    def __init__(self, place: str) -> None:
        super().__init__(f"This project would reach {place}, which you have not chosen.")
        self.place = place


class FileGone(StatwrightError):
    """One of the project's files, by that ``name``, is not at its place."""

    def __init__(self, name: str, place: str) -> None:
        super().__init__(f"{place} has been moved, renamed or deleted.")
        self.name = name


@frozen
class Reach:
    """A project, with the places that the user has ``allowed`` it, each in its full form."""

    project: Project
    allowed: Mapping[str, str]
    trusts: bool = False

    def stored_place(self, name: object) -> str:
        """Where one of the project's files is, with no password."""
        if not isinstance(name, str) or name not in self.project.files:
            raise StatwrightError(f"{words.quoted(str(name))} is not among the project's files.")
        self._permitted(place := self.project.files[name].place)
        return place

    def place(self, name: object) -> str:
        """The same, to open."""
        if stamp_of(place := self.stored_place(name)) == MISSING:
            raise FileGone(str(name), place)
        return self._permitted(place)

    def _permitted(self, place: str) -> str:
        if place not in self.allowed and not self.trusts:
            raise NotAllowed(place)
        return self.allowed.get(place, place)

    def resolved(
        self,
        given: Mapping[str, Any],
        options: Mapping[str, Option],
        locate: Callable[[object], str],
    ) -> dict[str, Any]:
        """A project's options as the function takes them, with each file's name located."""
        found = {}
        for name, value in given.items():
            if name not in options:
                hint = suggest(name, options, "options")
                raise StatwrightError(f"There is no option {words.quoted(name)}. {hint}")
            marker = options[name].marker
            if isinstance(marker, FilePath) and marker.writes:
                raise StatwrightError(f"A project writes no file, so it cannot have {name}.")
            if isinstance(marker, Address):
                self._permitted(str(value))
            if isinstance(marker, FilePath) or (
                isinstance(marker, TableSource) and value not in marker.names
            ):
                value = list(map(locate, value)) if isinstance(value, list) else locate(value)
            found[name] = value
        return found

    def checksum(self, name: str) -> str:
        """Of the file's content. An address has none."""
        place = self.place(name)
        return _checksum(place, stamp_of(place))


@lru_cache(64)
def _checksum(place: str, stamp: str) -> str:
    digest = hashlib.sha256()
    try:
        for path in (paths := files_at(place)):
            with path.open("rb") as file:
                while block := file.read(1 << 24):
                    progress.announce(f"Checking {path.name}")
                    digest.update(block)
    except OSError as error:
        raise StatwrightError(f"Cannot open the file {place}: {error.strerror}.") from error
    return digest.hexdigest() if paths else ""
