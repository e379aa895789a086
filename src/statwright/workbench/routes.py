"""What the page can ask of the server."""

import asyncio
import inspect
import json
import secrets
import shutil
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any, get_origin, get_type_hints

from starlette.background import BackgroundTask
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.exceptions import ExceptionMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse, Response, StreamingResponse
from starlette.routing import Route, Router
from starlette.types import ASGIApp

from statwright.analysis.prepare.schema import plain
from statwright.core.errors import StatwrightError
from statwright.core.files import replacing
from statwright.core.version import __version__
from statwright.workbench.desk import Desk, ProjectChanged
from statwright.workbench.folders import folder_listing
from statwright.workbench.library import EXAMPLES, Library
from statwright.workbench.places import name_of
from statwright.workbench.project import LARGEST, Project
from statwright.workbench.worker import Reply, Worker

LARGEST_UPLOAD = 2_000_000_000
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_SHARED = ("blocks.css", "copies.js", "tables.js", "charts.js", "blocks.js", "vega.js")
_MOST_RECENT = 8
Endpoint = Callable[[Request], Awaitable[Response]]


@dataclass
class Site:
    """``first`` is the project that the workbench was started on."""

    library: Library
    worker: Worker
    first: Desk | None
    downloads: Path
    stop: Callable[[], None]

    def routes(self) -> list[Route]:
        own, shared = (
            files("statwright.workbench") / "assets",
            files("statwright.render") / "assets",
        )
        assets = {f"/{one.name}": Path(str(one)) for one in own.iterdir()}
        assets |= {f"/{name}": Path(str(shared / name)) for name in _SHARED}
        assets["/"] = assets.pop("/index.html")
        calls: list[Callable[..., Any]] = [self.start, self.open, self.pulse, self.save, self.copy]
        calls += [self.save_as, self.choose, self.allow, self.folder, self.example, self.quit]
        return [
            *(Route(url, _file(path)) for url, path in assets.items() if path.suffix in _TYPES),
            *(_posted(call.__name__, _by_json(call)) for call in calls),
            _posted("job", self.job),
            _posted("upload", self.upload, LARGEST_UPLOAD),
            Route("/downloads/{key}", self.download),
        ]

    def application(self) -> ASGIApp:
        return ExceptionMiddleware(Router(self.routes()), {StatwrightError: _refusal})

    def start(self) -> Any:
        shown = ("path", "title", "data", "n_analyses", "time")
        return {
            "version": __version__,
            "first": self.first and self.first.id,
            "recent": [{k: e[k] for k in shown} for e in self.library.recent()[:_MOST_RECENT]],
            "examples": [{"name": name, "about": about} for name, about in EXAMPLES.items()],
            "largest_upload": LARGEST_UPLOAD,
        }

    def open(self, place: str | None = None, afresh: bool = False) -> Any:
        return self.library.open(place, afresh=afresh).id

    def pulse(self, desk: str, revision: str | None = None) -> Any:
        """How the project's files stand, with the project itself if it is not that revision."""
        held = self.library.desk(desk)
        held.refresh()
        return self._standing(held) | {
            "project": None if revision == held.revision else plain(held.project)
        }

    def _standing(self, desk: Desk) -> dict[str, Any]:
        """``folder`` is where to look for another of the user's files first."""
        known = (desk.path, *map(Path, desk.allowed))
        users = (one for one in known if not one.is_relative_to(self.library.home))
        return {
            "revision": desk.revision,
            "path": str(desk.path),
            "folder": next((str(one.parent) for one in users if one.is_file()), None),
            "stamps": desk.stamps(),
        }

    def save(self, desk: str, revision: str, project: dict[str, Any]) -> Any:
        (held := self.library.desk(desk)).save(Project.of(project), revision)
        self.library.remember(held)
        return self._standing(held)

    def save_as(self, desk: str, folder: str, name: str) -> Any:
        if not Path(name).name.strip(". "):
            raise StatwrightError("Give the project a name.")
        self.library.save_as(held := self.library.desk(desk), Path(folder, Path(name).name))
        return self._standing(held)

    def copy(self, desk: str, project: dict[str, Any]) -> Any:
        return self.library.copy(self.library.desk(desk), Project.of(project)).id

    def choose(self, desk: str, place: str) -> Any:
        """The user has picked this file."""
        chosen = (held := self.library.desk(desk)).choose(place)
        return self._standing(held) | {"place": chosen, "name": name_of(chosen)}

    def allow(self, desk: str, place: str) -> Any:
        """The user was asked whether the project may reach this, and said yes."""
        (held := self.library.desk(desk)).allowed.setdefault(place, place)
        if held.revision:
            self.library.remember(held)
        return self._standing(held)

    def folder(self, path: str | None = None) -> Any:
        return folder_listing(path)

    def example(self, name: str) -> Any:
        return str(self.library.example(name))

    def quit(self) -> Any:
        self.stop()

    async def upload(self, request: Request) -> Response:
        path = self.library.new_copy(request.query_params.get("name", ""))
        try:
            with replacing(path) as file:
                async for block in request.stream():
                    file.write(block)
        except BaseException:
            path.parent.rmdir()
            raise
        return _json(str(path))

    def job_on(self, desk: Desk, job: str, project: Project, arguments: Any) -> dict[str, Any]:
        """What the worker needs. Only the server says what may be reached and written."""
        return {
            "job": job,
            "arguments": arguments,
            "project": plain(project),
            "allowed": desk.allowed,
            "folder": str(self.downloads / secrets.token_hex(8)),
        }

    async def job(self, request: Request) -> Response:
        """Lines of progress, and then the answer. A request that is dropped cancels its job."""

        def asked(desk: str, job: str, project: dict[str, Any], arguments: dict[str, Any]) -> Any:
            return self.job_on(self.library.desk(desk), job, Project.of(project), arguments)

        job, loop = await _called(asked, request), asyncio.get_running_loop()
        replies: asyncio.Queue[Reply] = asyncio.Queue()

        def deliver(reply: Reply) -> None:
            loop.call_soon_threadsafe(replies.put_nowait, reply)

        async def lines() -> AsyncIterator[str]:
            number, reply = self.worker.submit(job, deliver), Reply(progress="")
            try:
                while "progress" in reply:
                    yield f"{json.dumps(reply := await replies.get())}\n"
            finally:
                self.worker.cancel(number)

        return StreamingResponse(lines(), media_type="application/x-ndjson")

    async def download(self, request: Request) -> Response:
        """A file that a job wrote. It is served once."""
        made = (one for one in self.downloads.iterdir() if one.name == request.path_params["key"])
        for path in (path for folder in made for path in folder.iterdir()):
            return FileResponse(
                path,
                filename=path.name,
                media_type="application/octet-stream",
                background=BackgroundTask(shutil.rmtree, path.parent, ignore_errors=True),
            )
        raise HTTPException(404)


def _posted(name: str, endpoint: Endpoint, largest: int = LARGEST) -> Route:
    limit = Middleware(RequestBodyLimitMiddleware, max_body_size=largest)
    return Route(f"/api/{name}", endpoint, methods=["POST"], middleware=[limit])


def _file(path: Path) -> Endpoint:
    async def endpoint(_: Request) -> Response:
        return Response(path.read_bytes(), media_type=_TYPES[path.suffix])

    return endpoint


def _json(content: Any, status: int = 200) -> Response:
    """In ASCII, since a file's name need not be valid Unicode."""
    return Response(json.dumps(content), status, media_type="application/json")


async def _called(call: Callable[..., Any], request: Request) -> Any:
    """Call it with the request's arguments. One call runs at a time, so none needs a lock."""
    try:
        given = await request.json()
        hints = get_type_hints(call)
        inspect.signature(call).bind(**given)
        for name, value in given.items():
            if not isinstance(value, dict if get_origin(hints[name]) is dict else hints[name]):
                raise TypeError(name)
    except (ValueError, TypeError, RecursionError) as error:
        raise StatwrightError("The workbench does not understand that request.") from error
    return call(**given)


def _by_json(call: Callable[..., Any]) -> Endpoint:
    async def endpoint(request: Request) -> Response:
        return _json(await _called(call, request))

    return endpoint


async def _refusal(_: Request, error: Exception) -> Response:
    return _json({"message": str(error)}, 409 if isinstance(error, ProjectChanged) else 400)
