"""The public functions: ``open`` and ``run``."""

import os
import shutil
import sys
import webbrowser
from dataclasses import replace
from os import PathLike
from typing import TYPE_CHECKING, Annotated

from statwright.core.arguments import verb
from statwright.core.errors import StatwrightError
from statwright.core.files import replacing
from statwright.core.options import FilePath, Range, TableSource
from statwright.core.spelling import option
from statwright.verbs.options import Data, Location
from statwright.workbench.desk import Desk
from statwright.workbench.library import Library
from statwright.workbench.places import name_of
from statwright.workbench.project import ENDING, ProjectFile
from statwright.workbench.server import Workbench

if TYPE_CHECKING:
    from statwright.core.result import Result


@verb
def open(
    data: Annotated[
        Data | None,
        TableSource(),
        f"A table's file or address, or a project ({ENDING}). In Python, also a frame.",
    ] = None,
    *,
    browser: Annotated[bool, "Open the browser. The address is printed either way."] = True,
    port: Annotated[int, Range(0, 65535), "The port on this machine, or 0 for any free one."] = 0,
) -> Workbench:
    """Start the workbench: look at data, prepare it and analyse it in the browser.

    Each change is saved in a project, and opening the same file again resumes it. The file itself
    is never changed. It runs until you quit, but in a notebook or at Python's prompt it returns
    at once.
    """
    library = Library()
    bench = Workbench(library, None if data is None else _desk_for(data, library), port)
    is_interactive = hasattr(sys, "ps1")
    stop = "Quit in the Project menu stops it." if is_interactive else "Press Ctrl-C to stop it."
    print(f"The workbench is at {bench.address}\n{stop}", flush=True)
    if browser:
        webbrowser.open(bench.single_use_address)
    if not is_interactive:
        bench.wait()
    return bench


def _desk_for(data: Data, library: Library) -> Desk:
    """The worker and the project need a file, so data that have none are copied to one."""
    if isinstance(data, str) and data == "-":
        with replacing(path := library.new_copy("standard input")) as file:
            shutil.copyfileobj(sys.stdin.buffer, file)
        return library.open(str(path))
    if isinstance(data, str | PathLike):
        return library.open(os.fspath(data))
    from statwright.workbench.frames import copied

    path, reading, roles = copied(data, library.new_copy)
    desk = library.open(str(path))
    desk.project = replace(desk.project, reading=reading, roles=roles)
    return desk


@verb
def run(
    project: Annotated[Location, FilePath(), f"A project of the workbench ({ENDING})."],
    data: Annotated[
        str | PathLike[str] | None,
        FilePath(),
        "A table to take the place of the project's own, such as next month's.",
    ] = None,
    *,
    trust: Annotated[
        bool, "Let the project reach the files and addresses that you have not yet allowed it."
    ] = False,
) -> "Result":
    """Run a project's steps and analyses without the browser, and give them as one document.

    The project is not changed. An analysis that cannot be run is a problem in the document.
    """
    from statwright.workbench.work.document import document_of
    from statwright.workbench.work.reach import NotAllowed, Reach
    from statwright.workbench.work.session import WorkSession

    if not os.fspath(project).lower().endswith(ENDING):
        raise StatwrightError(f"{project} is not a project: its name would end in {ENDING}.")
    desk = Library().open(os.fspath(project))
    held = desk.project
    if data is not None:
        place = desk.choose(os.fspath(data))
        held = replace(held, data=place, files={**held.files, place: ProjectFile(place)})
        held = replace(held, title=f"{held.title}: {name_of(place)}")
    try:
        document = document_of(WorkSession(), Reach(held, desk.allowed, trusts=trust))
    except NotAllowed as error:
        raise StatwrightError(f"{error} To allow that, give {option('trust', True)}.") from None
    return replace(document, inputs=[*document.inputs, desk.path])
