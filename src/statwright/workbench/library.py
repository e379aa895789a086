"""The workbench's own folder: projects that have no other, copies of uploads, and a recent list."""

import json
import re
import secrets
import time
from dataclasses import dataclass, field, replace
from importlib.resources import files
from pathlib import Path
from typing import Any

from platformdirs import user_data_path

from statwright.core.errors import StatwrightError
from statwright.core.files import check_destination, write_atomically
from statwright.workbench.desk import Desk
from statwright.workbench.places import files_at, is_address, name_of, place_of, without_secrets
from statwright.workbench.project import ENDING, Project, ProjectFile

EXAMPLES = {
    "penguins.csv": "344 penguins of three species, measured near Palmer Station.",
    "clinic.csv": "An invented trial, typed in by hand, with the usual slips to mend.",
}
_MOST_REMEMBERED = 200


@dataclass
class Library:
    home: Path = field(default_factory=lambda: user_data_path("statwright", appauthor=False))
    desks: dict[str, Desk] = field(default_factory=dict)

    def folder(self, name: str) -> Path:
        """Only its owner can look inside."""
        try:
            self.home.mkdir(0o700, parents=True, exist_ok=True)
            (self.home / name).mkdir(exist_ok=True)
        except OSError as error:
            raise StatwrightError(f"Cannot write in {self.home}: {error.strerror}.") from error
        return self.home / name

    def recent(self) -> list[dict[str, Any]]:
        """The projects that still exist, the latest first."""
        try:
            entries = json.loads((self.home / "recent.json").read_bytes())
            return [entry for entry in entries if Path(entry["path"]).is_file()]
        except (OSError, ValueError, KeyError, TypeError):
            return []

    def remember(self, desk: Desk) -> None:
        entry = {
            "path": str(desk.path),
            "title": desk.project.title,
            "data": desk.project.data_place,
            "allowed": list(desk.allowed),
            "n_analyses": len(desk.project.analyses),
            "time": time.time(),
        }
        recent = self.recent()
        if (
            recent
            and recent[0] | {"time": entry["time"]} == entry
            and time.time() < recent[0]["time"] + 60
        ):
            return
        others = [other for other in recent if other["path"] != entry["path"]]
        listed = json.dumps([entry, *others][:_MOST_REMEMBERED], indent=1)
        write_atomically(self.folder("") / "recent.json", listed.encode())

    def desk(self, id: str) -> Desk:
        if id not in self.desks:
            raise StatwrightError("This project is no longer open. Open it again.")
        return self.desks[id]

    def open(self, given: str | None, *, afresh: bool = False) -> Desk:
        """A project, or the latest one on these data, or else a new one."""
        if given is None:
            return self._new(Project("Untitled"))
        place = place_of(given)
        if place.lower().endswith(ENDING) and not is_address(place):
            return self._opened(Path(place))
        if not is_address(place) and not files_at(place):
            raise StatwrightError(f"There is no file {given}.")
        public, name = without_secrets(place), name_of(place)
        earlier = [entry["path"] for entry in self.recent() if entry["data"] == public]
        if earlier and not afresh:
            desk = self._opened(Path(earlier[0]))
        else:
            desk = self._new(Project(Path(name).stem, name, {name: ProjectFile(public)}))
        desk.allow(place)
        return desk

    def _opened(self, path: Path) -> Desk:
        for desk in self.desks.values():
            if desk.path == path:
                desk.refresh()
                return desk
        known = (entry["allowed"] for entry in self.recent() if entry["path"] == str(path))
        desk = Desk.opened(path, next(known, []))
        return self.desks.setdefault(desk.id, desk)

    def _new(self, project: Project, allowed: dict[str, str] | None = None) -> Desk:
        """Its file is written at the first change."""
        stem = re.sub(r"[^\w -]", "", project.title)[:60] or "project"
        path = self.folder("projects") / f"{stem}-{secrets.token_hex(3)}{ENDING}"
        desk = Desk(path, project, dict(allowed or {}))
        return self.desks.setdefault(desk.id, desk)

    def copy(self, desk: Desk, project: Project) -> Desk:
        """Another project, for changes that the first one's file can no longer take."""
        copy = self._new(replace(project, title=f"{project.title} (copy)"), desk.allowed)
        copy.save(copy.project, "")
        self.remember(copy)
        return copy

    def save_as(self, desk: Desk, path: Path) -> None:
        """Save it there from now on. A file of ours is moved, and one of the user's is left."""
        path = path if path.suffix.lower() == ENDING else path.with_name(path.name + ENDING)
        check_destination(path)
        if path.exists() and path != desk.path:
            raise StatwrightError(f"{path.name} exists already. Give another name.")
        before = desk.path
        desk.save_as(desk.project, path)
        if before != path and before.parent == self.folder("projects"):
            before.unlink(missing_ok=True)
        self.remember(desk)

    def new_copy(self, name: str) -> Path:
        """A free place for data that came with no path. A project needs them to stay."""
        plain = re.sub(r'[\x00-\x1f<>:"/\\|?*\[]', "_", name).strip(". ")[-120:] or "table"
        folder = self.folder("data") / secrets.token_hex(4)
        folder.mkdir()
        return folder / plain

    def example(self, name: str) -> Path:
        """Copied out of the package, so that a project on it outlasts an upgrade."""
        if name not in EXAMPLES:
            raise StatwrightError("There is no such example.")
        if not (path := self.folder("examples") / name).exists():
            write_atomically(path, (files("statwright") / "data" / name).read_bytes())
        return path
