"""Makes or refreshes a virtual environment of this checkout, and prints where its Python is in it.

`python tools/environment.py run|test`. It needs only the standard library.
"""

import hashlib
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
REQUIREMENTS = {"run": ".[all]", "test": ".[dev]"}


def prepare(name: str) -> Path:
    folder = ROOT / ".environments" / name
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    stamp = folder / "stamp"
    # An editable install holds the checkout's path, so a moved checkout needs a new one.
    inputs = (ROOT / "pyproject.toml").read_bytes() + ascii((ROOT, sys.version)).encode()
    wanted = hashlib.sha256(inputs).hexdigest()
    folder.parent.mkdir(exist_ok=True)
    # SQLite's lock is the one in the standard library that works everywhere and ends with us.
    with closing(sqlite3.connect(folder.with_suffix(".lock"), timeout=3600)) as lock:
        lock.execute("BEGIN EXCLUSIVE")
        if not (python.exists() and stamp.exists() and stamp.read_text() == wanted):
            print(f"Setting up {folder}. This takes a minute or two, once.", file=sys.stderr)
            _run(sys.executable, "-m", "venv", "--clear", str(folder))
            quiet = ("--quiet", "--disable-pip-version-check", "--no-compile")
            _run(str(python), "-m", "pip", "install", *quiet, "--editable", REQUIREMENTS[name])
            stamp.write_text(wanted)
    return python


def _run(*command: str) -> None:
    # Stdout is kept for the path, and after that for the JSON of the user's command.
    if subprocess.run(command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=sys.stderr).returncode:
        print("error: set-up failed, as shown above. Mend that and run again.", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    try:
        print(prepare(sys.argv[1]).relative_to(ROOT))
    except KeyboardInterrupt:
        sys.exit(130)
