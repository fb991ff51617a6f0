"""`serve`: the listening socket, and the life of the server."""

import os
import secrets
import socket
import threading
import webbrowser
from contextlib import closing, suppress
from dataclasses import replace

from balance_lab.errors import BalanceLabError, missing_extra
from balance_lab.jobs.request import Request

STOP_SECONDS = 2  # for the answers that are under way


def serve(
    request: Request, port: int | None = None, no_browser: bool = False, attached: bool = False
) -> None:
    """Until it is interrupted. Every job gets the common options of `request`."""
    dismissed = _on_input() if attached else threading.Event()
    try:
        import uvicorn

        from balance_lab.workbench.app import make_app
    except ModuleNotFoundError:
        raise missing_extra("serve", "workbench") from None
    from balance_lab.workbench.bench import Workbench
    from balance_lab.workbench.guard import LOOPBACK, Guard

    try:
        listener = socket.create_server((LOOPBACK, port or 0))
    except OSError as error:
        hint = "Name another --port, or leave it out to get a free one."
        raise BalanceLabError(
            f"cannot listen on port {port}: {error.strerror}", hint=hint
        ) from None
    # asyncio sets this only on sockets of its own making. Without it each answer waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    port, token = listener.getsockname()[1], secrets.token_hex(24)
    with listener, closing(Workbench(replace(request, arguments={}, typed=()))) as bench:
        config = uvicorn.Config(
            Guard(make_app(bench, token), token, port),
            log_level="error",
            lifespan="off",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=STOP_SECONDS,
        )
        server = uvicorn.Server(config)
        # In a thread, so that signals are the command line's to handle, as for any command.
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            url = f"http://{LOOPBACK}:{port}/?token={token}"
            print(url, flush=True)
            if not no_browser:  # a browser in the terminal would not return
                threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
            while thread.is_alive() and not dismissed.is_set():
                thread.join(0.2)  # on Windows an endless wait is deaf
        finally:
            server.should_exit = True
            bench.news.close()
            thread.join(STOP_SECONDS + 1)


def _on_input() -> threading.Event:
    """Set when standard input gives anything, or closes as it does when its owner crashes."""
    event, own = threading.Event(), os.dup(0)
    # The workers must not inherit it: on Windows a pending read holds up all who touch the pipe.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def wait() -> None:
        with suppress(OSError):
            os.read(own, 1)
        event.set()

    threading.Thread(target=wait, daemon=True).start()
    return event
