"""One Godot process that runs the harness, and the socket that it answers on."""

import contextlib
import os
import re
import secrets
import shutil
import signal
import socket
import struct
import subprocess
import sys
import tempfile
import threading
import time
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from balance_lab.godot import private_environment
from balance_lab.runners.base import Failure
from balance_lab.runners.engine import wire

HARNESS_FOLDER = ".balance_lab"
START_TIMEOUT = 300.0
_FRAME = re.compile(r"\[\d+\] (.*) \((res://.*):(\d+)\)")


class ProcessLostError(Exception):
    """Godot ended, or stopped answering."""

    def __init__(self, failure: Failure, *, hung: bool) -> None:
        super().__init__(failure.message)
        self.failure = failure
        self.hung = hung


def failure_at(message: str, frames: Iterable[Sequence[Any]], more: str = "") -> Failure:
    """A failure placed at the innermost frame (file, line, function) that is the user's."""
    own = [frame for frame in frames if f"/{HARNESS_FOLDER}/" not in frame[0]]
    lines = [f"at {function} ({file}:{line})" for file, line, function in own]
    file, line = (own[0][0], int(own[0][1])) if own else (None, None)
    return Failure(message, file, line, "\n".join(filter(None, [*lines, more])))


class GodotProcess:
    """A running game, with a home folder of its own that goes when it does."""

    def __init__(
        self,
        godot: str,
        project: Path,
        scratch: Path,
        *,
        fps: int,
        window: bool,
        debugger: bool = False,
    ) -> None:
        self.home = Path(tempfile.mkdtemp(dir=scratch))
        self._token = secrets.token_hex(16).encode()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._link: socket.socket | None = None
        self._received = bytearray()
        self._printed: deque[str] = deque(maxlen=400)
        environment = private_environment(self.home) | {
            "BALANCE_LAB_PORT": str(self._listener.getsockname()[1]),
            "BALANCE_LAB_TOKEN": self._token.decode(),
        }
        command = [godot, "--path", str(project), "--fixed-fps", str(fps)]
        command += ["--disable-vsync", "--audio-driver", "Dummy"] if window else ["--headless"]
        command += ["--debug", "--ignore-error-breaks"] if debugger else []  # it times scripts
        self._process = subprocess.Popen(
            [*command, "--script", f"res://{HARNESS_FOLDER}/launcher.gd"],
            stdin=subprocess.PIPE,  # never written to: Godot ends itself when this closes
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            env=environment,
            cwd=self.home,
            # Or Ctrl-C would reach Godot too, and look like a crash. The flag is for Windows.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._reader = threading.Thread(target=self._keep_last_lines, daemon=True)
        self._reader.start()

    def connect(self) -> None:
        deadline = time.monotonic() + START_TIMEOUT
        self._listener.settimeout(0.05)
        while self._link is None:
            if self._process.poll() is not None:
                raise self._ended()
            if time.monotonic() > deadline:
                raise self._hung(START_TIMEOUT)
            with contextlib.suppress(OSError):
                link, _ = self._listener.accept()
                link.settimeout(5)
                if link.recv(len(self._token)) == self._token:
                    link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
                    self._link = link
                else:
                    link.close()
        self._listener.close()

    def send(self, order: Mapping[str, Any]) -> None:
        assert self._link is not None
        content = wire.encode(order)
        try:
            self._link.settimeout(START_TIMEOUT)
            self._link.sendall(struct.pack("<I", len(content)) + content)
        except OSError:
            raise self._ended() from None

    def receive(self, timeout: float) -> dict[str, Any]:
        """The next answer. The timeout starts again at every sign of life."""
        while True:
            (size,) = struct.unpack("<I", self._read(4, timeout))
            answer: dict[str, Any] = wire.decode(self._read(size, timeout))
            if answer["kind"] != "alive":
                return answer

    def kill(self) -> None:
        """Safe from any thread. It also ends the Godot behind a launcher script."""
        if self._process.returncode is not None:
            return
        if sys.platform == "win32":
            self._process.kill()  # Godot's _console.exe takes its child along, but a .cmd does not
            assert self._process.stdin is not None
            self._process.stdin.close()
        else:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)

    def close(self) -> None:
        self.kill()
        for resource in (self._process.stdin, self._link, self._listener):
            if resource is not None:
                resource.close()
        self._process.wait()
        self._reader.join(1)
        shutil.rmtree(self.home, ignore_errors=True)

    def _read(self, size: int, timeout: float) -> bytes:
        assert self._link is not None
        while len(self._received) < size:
            try:
                self._link.settimeout(timeout)
                more = self._link.recv(1 << 16)
            except TimeoutError:
                raise self._hung(timeout) from None
            except OSError:
                more = b""
            if not more:
                raise self._ended()
            self._received += more
        content = bytes(self._received[:size])
        del self._received[:size]
        return content

    def _keep_last_lines(self) -> None:
        stream = self._process.stderr
        assert stream is not None
        with stream:
            while line := stream.readline(2000):
                self._printed.append(line.decode(errors="replace").rstrip())
                if line.startswith(b"-- END OF GDSCRIPT BACKTRACE"):
                    self.kill()  # before it dumps core

    def _hung(self, timeout: float) -> ProcessLostError:
        if sys.platform != "win32":
            # Godot's crash handler prints where the script was.
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGSEGV)
            self._reader.join(30)
        message = (
            f"the game hung: no tick went by in {timeout:g} s "
            "(if it is only slow, raise `hang_timeout` under [engine])"
        )
        return ProcessLostError(failure_at(message, self._crash_frames()), hung=True)

    def _ended(self) -> ProcessLostError:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(5)
        self._reader.join(1)
        printed = list(self._printed)
        code = self._process.returncode
        if crash := next((line for line in printed if line.startswith("handle_crash")), None):
            failure = failure_at(f"Godot crashed ({crash.split(': ')[-1]})", self._crash_frames())
        elif "the game quit" in printed:  # see main.gd in the harness
            failure = Failure("the game quit, or its window was closed, before the run's end")
        else:
            failure = failure_at(f"Godot ended with exit code {code}", [], "\n".join(printed[-8:]))
        return ProcessLostError(failure, hung=False)

    def _crash_frames(self) -> list[tuple[str, str, str]]:
        _, _, report = "\n".join(["", *list(self._printed)]).partition("\nhandle_crash")
        return [(file, line, function) for function, file, line in _FRAME.findall(report)]
