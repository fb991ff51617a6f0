"""Who may talk to the server: it runs code and writes files, and any web page can reach a port."""

import secrets
from urllib.parse import parse_qs

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = "127.0.0.1"

_HEADERS = {
    # The grid and the editor make style sheets as they run, and the grid's icons are data.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self'; "
    "style-src 'self' 'unsafe-inline'; img-src 'self' data:; base-uri 'self'; "
    "form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """Lets through only what has this start's token, our own Host and no other site's Origin.

    The token is given as `?token=`, or as the first part of the path, which the page's relative
    links inherit. A cookie would be sent to every other server on this machine too.
    """

    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self._app, self._token = app, token.encode()
        self._hosts = {f"{name}:{port}" for name in (LOOPBACK, "localhost")}
        if port == 80:
            self._hosts |= {LOOPBACK, "localhost"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        first = scope["path"].removeprefix("/").partition("/")[0]
        in_path = self._is_token(first)
        if refusal := self._refusal(scope, in_path):
            if scope["type"] == "websocket":
                await send({"type": "websocket.close", "code": 1008})
            else:
                await PlainTextResponse(refusal, 403, _HEADERS)(scope, receive, send)
            return

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers.setdefault("Cache-Control", "no-cache")
            await send(message)

        inner = {**scope, "root_path": f"/{first}"} if in_path else scope
        await self._app(inner, receive, send_guarded)

    def _refusal(self, scope: Scope, has_token: bool) -> str:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        if host not in self._hosts:  # a site whose name has been pointed at this machine
            return "The workbench answers only to its own address."
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return "The workbench answers no other site."
        given = parse_qs(scope["query_string"].decode("latin-1")).get("token", [""])
        if not (has_token or self._is_token(given[0])):
            return "This link has no token, or an old one. Use the one that `serve` printed."
        return ""

    def _is_token(self, text: str) -> bool:
        return secrets.compare_digest(text.encode(errors="replace"), self._token)
