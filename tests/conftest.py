import os
import shutil
import signal
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent

# A shell's background job ignores Ctrl-C, and the programs that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def godot():
    """The path of a real Godot 4. Without one a test is skipped, except in CI."""
    found = os.environ.get("GODOT") or os.environ.get("GODOT_PATH") or shutil.which("godot")
    if found:
        return found
    if os.environ.get("CI"):
        pytest.fail("CI needs a real Godot 4: set GODOT")
    pytest.skip("needs Godot 4: set GODOT")


@pytest.fixture(scope="session")
def repository():
    return ROOT


@pytest.fixture
def write_files(tmp_path):
    """Write `{relative path: text or bytes}` under a fresh folder, and return that folder."""

    def write(files):
        for name, content in files.items():
            path = tmp_path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path

    return write
