"""Starting and stopping the server."""

import secrets
import socket
import tempfile
import threading
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from statwright.core.errors import StatwrightError
from statwright.workbench.desk import Desk
from statwright.workbench.library import Library
from statwright.workbench.worker import Worker


class Workbench:
    """A running workbench. Its ``address`` holds the key to it, so give that to nobody else."""

    def __init__(self, library: Library, first: Desk | None, port: int = 0) -> None:
        try:
            listener = socket.create_server(("127.0.0.1", port))
        except OSError as error:
            message = f"Cannot listen on port {port}: it is in use, or is not open to you."
            raise StatwrightError(message) from error
        # The worker loads its libraries while the server loads these.
        self.worker = Worker()
        import uvicorn

        from statwright.workbench.gate import Gate
        from statwright.workbench.routes import Site

        port, self._held = listener.getsockname()[1], ExitStack()
        token, ticket = secrets.token_urlsafe(24), secrets.token_urlsafe(24)
        self.address = f"http://127.0.0.1:{port}/{token}/"
        self.single_use_address = f"http://127.0.0.1:{port}/{ticket}"
        downloads = self._held.enter_context(tempfile.TemporaryDirectory(prefix="statwright-"))
        self._held.callback(self.worker.close)
        self.site = Site(library, self.worker, first, Path(downloads), self._stop)
        if first and first.project.data:
            self.worker.submit(self.site.job_on(first, "table", first.project, {}), lambda _: None)
        config = uvicorn.Config(
            Gate(self.site.application(), port, token, ticket),
            http="h11",
            loop="asyncio",
            ws="none",
            lifespan="off",
            log_config=None,
            # A line for each request would show the token.
            access_log=False,
            proxy_headers=False,
            server_header=False,
        )
        self._server, self._stopped = uvicorn.Server(config), threading.Event()
        threading.Thread(target=self._serve, args=(listener,), daemon=True).start()

    def _serve(self, listener: socket.socket) -> None:
        try:
            with self._held, listener:
                self._server.run([listener])
        finally:
            self._stopped.set()

    def _stop(self) -> None:
        # That ends the replies which are waiting for a job.
        self.worker.close()
        self._server.should_exit = True

    def wait(self) -> None:
        """Return when the user quits from the page, or presses Ctrl-C."""
        try:
            while not self._stopped.wait(0.5):
                continue
        except KeyboardInterrupt:
            self.close()

    def close(self) -> None:
        """Stop. Each change is already saved."""
        self._stop()
        self._stopped.wait(5)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return "<Workbench, stopped>" if self._stopped.is_set() else "<Workbench, running>"
