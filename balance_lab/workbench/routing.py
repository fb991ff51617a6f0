"""From a typed function of the workbench to a route that takes and gives JSON."""

import json
import re
from collections.abc import Callable
from typing import Any, TypeVar
from urllib.parse import quote

from pydantic import ConfigDict, ValidationError, validate_call
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from balance_lab.errors import BalanceLabError
from balance_lab.jobs.failures import error_document, explain
from balance_lab.results import strict_json

MAX_BODY_BYTES = 20_000_000
MAX_FILE_BYTES = 2_000_000_000

Handler = TypeVar("Handler", bound=Callable[..., Any])


class Routes(list[Route]):
    """Those of one file. `@routes.post` on `def edit(bench, text: str)` makes POST /api/edit.

    A handler runs in a thread. Its arguments come from the query or the JSON body, checked
    against its annotations. A BalanceLabError is answered with 400 and the error document.
    """

    def __init__(self, prefix: str = "/api") -> None:
        super().__init__()
        self._prefix = prefix

    def get(self, handler: Handler) -> Handler:
        return self._add("GET", handler)

    def post(self, handler: Handler) -> Handler:
        return self._add("POST", handler)

    def upload(self, handler: Handler) -> Handler:
        """POST with a file as its body and `?name=`. The handler gets the path of a copy."""

        async def endpoint(request: Request) -> Response:
            bench = request.app.state.bench
            try:
                copy = bench.new_folder() / _file_name(request.query_params.get("name", ""))
                with copy.open("wb") as file:
                    async for chunk in request.stream():
                        if file.tell() > MAX_FILE_BYTES:
                            raise BalanceLabError(
                                f"a file may have {MAX_FILE_BYTES:,} bytes at most"
                            )
                        file.write(chunk)
                return as_json(await run_in_threadpool(handler, bench, copy))
            except Exception as error:
                return failure(error)

        self.append(Route(f"{self._prefix}/{handler.__name__}", endpoint, methods=["POST"]))
        return handler

    def _add(self, method: str, handler: Handler) -> Handler:
        checked = validate_call(config=ConfigDict(arbitrary_types_allowed=True))(handler)

        async def endpoint(request: Request) -> Response:
            try:
                given = dict(request.query_params) if method == "GET" else await _body(request)
                given.pop("token", None)
                answer = await run_in_threadpool(checked, request.app.state.bench, **given)
            except ValidationError as error:
                faults = (
                    f"{'.'.join(map(str, one['loc']))}: {one['msg']}" for one in error.errors()
                )
                return failure(BalanceLabError("; ".join(faults)))
            except Exception as error:
                return failure(error)
            return answer if isinstance(answer, Response) else as_json(answer)

        self.append(Route(f"{self._prefix}/{handler.__name__}", endpoint, methods=[method]))
        return handler


def as_json(document: object, status: int = 200) -> Response:
    return Response(strict_json.dumps(document, indent=None), status, media_type="application/json")


def attachment(content: bytes, name: str) -> Response:
    """To be saved, and never shown as a page of ours."""
    headers = {"Content-Disposition": f"attachment; filename*=utf-8''{quote(name)}"}
    return Response(content, headers=headers, media_type="application/octet-stream")


def failure(raised: Exception) -> Response:
    is_ours = not isinstance(raised, BalanceLabError | OSError)
    return as_json(error_document(explain(raised)), 500 if is_ours else 400)


def _file_name(given: str) -> str:
    return re.sub(r"[^\w.-]+", "_", given).strip(".")[-100:] or "file"


async def _body(request: Request) -> dict[str, Any]:
    content = bytearray()
    async for chunk in request.stream():
        content += chunk
        if len(content) > MAX_BODY_BYTES:
            raise BalanceLabError(f"a request may have {MAX_BODY_BYTES:,} bytes at most")
    try:
        given = json.loads(content or b"{}")
    except (ValueError, RecursionError):
        given = None
    if not isinstance(given, dict):
        raise BalanceLabError("the request is not a JSON object")
    return given
