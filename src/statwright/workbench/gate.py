"""The one check that every request passes, and the headers that every reply has."""

import secrets
import traceback

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# The blocks' bars and Vega's tooltips have inline styles. No script is inline or evaluated.
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": POLICY,
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_REFUSED = "Open the address that Statwright printed when it started."
_FAILED = "The workbench could not do that. The terminal that started it shows why."


class Gate:
    """Lets a request in only at ``/TOKEN/``, by a loopback name, and from no other site.

    The token is in the path, since a cookie would be sent to every other server on this machine.
    Other users can see the command that starts a browser, so that gets a ``ticket``, which leads
    to the token once.
    """

    def __init__(self, app: ASGIApp, port: int, token: str, ticket: str | None = None) -> None:
        self.app, self.token, self.ticket = app, token, ticket
        self.hosts = {f"127.0.0.1:{port}", f"localhost:{port}"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = False

        async def send_guarded(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                started = True
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        try:
            inner = self._answer_at_the_gate(scope) or self.app
            await inner({**scope, "root_path": f"/{self.token}"}, receive, send_guarded)
        except Exception:
            traceback.print_exc()
            if not started:
                await JSONResponse({"message": _FAILED}, 500)(scope, receive, send_guarded)

    def _answer_at_the_gate(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host, origin = headers.get("host"), headers.get("origin")
        is_own = origin == f"http://{host}" or (origin is None and scope["method"] == "GET")
        if host in self.hosts and is_own:
            key, slash, _ = scope["path"].removeprefix("/").partition("/")
            if _matches(key, self.token):
                return None if slash else RedirectResponse(f"/{self.token}/")
            if self.ticket and _matches(key, self.ticket):
                self.ticket = None
                return RedirectResponse(f"/{self.token}/")
        return PlainTextResponse(_REFUSED, 403)


def _matches(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())
