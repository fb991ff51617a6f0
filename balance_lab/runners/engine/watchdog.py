"""A script that runs the command in its arguments, and ends it when standard input closes.

That happens when the parent ends, however it ends. A Godot that plays watches for this itself, but
one that imports runs no script of ours.
"""

import contextlib
import os
import signal
import subprocess
import sys
import threading


def _end_when_input_closes(child: "subprocess.Popen[bytes]") -> None:
    os.read(0, 1)
    if sys.platform == "win32":
        child.kill()
    else:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)


if __name__ == "__main__":
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):  # these may be sent to the parent's whole group
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda *_: None)
    started = subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL, start_new_session=True)
    threading.Thread(target=_end_when_input_closes, args=(started,), daemon=True).start()
    os._exit(started.wait())  # an orderly exit may wait for the thread that is reading
