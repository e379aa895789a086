"""A project that is open: where it is saved, and what it may reach."""

import hashlib
import re
import secrets
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from statwright.core.errors import StatwrightError
from statwright.core.files import write_atomically
from statwright.workbench.places import is_address, place_of, stamp_of, without_secrets
from statwright.workbench.project import Project, content_of


class ProjectChanged(StatwrightError):
    """Another tab or program has saved the project since this one last saw it."""


@dataclass
class Desk:
    """``allowed`` leads from each place that the user chose, as a project has it, to its full form.

    ``revision`` is the checksum of the project's file, and is empty until there is one.
    """

    path: Path
    project: Project
    allowed: dict[str, str] = field(default_factory=dict)
    revision: str = ""
    id: str = field(default_factory=lambda: secrets.token_hex(8))

    @classmethod
    def opened(cls, path: Path, allowed: list[str]) -> Self:
        """With what was allowed before. Its own data, if they lie beside it, need no asking."""
        content = content_of(path)
        desk = cls(path, Project(), {one: one for one in allowed})
        desk._take_up(content)
        return desk

    def _take_up(self, content: bytes) -> None:
        self.project = self._with_data_found(Project.parsed(content, self.path))
        self.revision = _checksum(content)
        if (data := self.project.data_place) and self._lies_beside(Path(data)):
            self.allow(data)

    def _lies_beside(self, path: Path) -> bool:
        """As one plain file, and not as a link, a pattern or a list that leads elsewhere."""
        if path.parent != self.path.parent or re.search(r"[,*?\[]|^\.", path.name):
            return False
        return not (path.is_symlink() or path.is_dir())

    def _with_data_found(self, project: Project) -> Project:
        """A project that was sent along with its data finds them, wherever they were before.

        Their checksum then tells whether they are the same.
        """
        name = project.data or ""
        if not (file := project.files.get(name)) or not file.sha256 or is_address(file.place):
            return project
        place, folder = Path(file.place), self.path.parent
        is_there = (file.place in self.allowed or place.is_relative_to(folder)) and place.exists()
        if is_there or not (beside := folder / place.name).is_file():
            return project
        return replace(project, files={**project.files, name: replace(file, place=str(beside))})

    def allow(self, place: str) -> str:
        """Let the project reach this, and give the form in which it may be stored."""
        self.allowed[public := without_secrets(place)] = place
        return public

    def choose(self, given: str) -> str:
        return self.allow(place_of(given))

    def stamps(self) -> dict[str, str]:
        return {place: stamp_of(place) for place in list(self.allowed)}

    def refresh(self) -> None:
        """Take up what another workbench has saved. A file that is gone is written again."""
        if self.path.is_file() and _checksum(content := content_of(self.path)) != self.revision:
            self._take_up(content)

    def save(self, project: Project, revision: str) -> None:
        """Write the project, unless its file is no longer that ``revision``."""
        self.refresh()
        if revision != self.revision and project != self.project:
            raise ProjectChanged("This project was changed in another tab.")
        self.save_as(project, self.path)

    def save_as(self, project: Project, path: Path) -> None:
        write_atomically(path, content := project.stored(path))
        self.path, self.project, self.revision = path, project, _checksum(content)


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
