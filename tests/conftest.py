import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
MARK_OF_FIXTURE = {"godot": "godot", "browser": "browser", "cluster": "slow"}
COSTLY = ("slow", "godot", "browser")

# A shell's background job ignores Ctrl-C, and the programs that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(trylast=True)
def pytest_configure(config):
    """Give this process a cache of its own, whose compiled code all runs of the tests share."""
    own = Path(tempfile.mkdtemp(prefix="balance_lab-"))
    config.add_cleanup(lambda: shutil.rmtree(own, ignore_errors=True))
    os.environ["BALANCE_LAB_CACHE"] = str(own)
    for kind in ("kernels", "gdscript", "scripts"):
        with suppress(OSError, AttributeError):  # no right to link, or pytest's cache is off
            shared = config.cache.mkdir(f"balance_lab-{kind}")
            (own / kind).symlink_to(shared, target_is_directory=True)


@pytest.hookimpl(tryfirst=True)  # before -m selects
def pytest_collection_modifyitems(config, items):
    for item in items:
        for fixture in MARK_OF_FIXTURE.keys() & item.fixturenames:
            item.add_marker(MARK_OF_FIXTURE[fixture])
    if hasattr(config, "workerinput"):
        # Workers take whole files. With the longest first, none is left working alone at the end.
        costs = Counter(item.path for item in items if any(map(item.get_closest_marker, COSTLY)))
        items.sort(key=lambda item: -costs[item.path])


@pytest.fixture(autouse=True)
def no_stored_runs():
    """A run that another test stored would spare this one from playing it."""
    shutil.rmtree(Path(os.environ["BALANCE_LAB_CACHE"], "runs"), ignore_errors=True)


@pytest.fixture(scope="session")
def godot():
    """The path of a real Godot 4. Without one a test is skipped, except in CI."""
    found = os.environ.get("GODOT") or os.environ.get("GODOT_PATH") or shutil.which("godot")
    if found:
        return found
    if os.environ.get("CI"):
        pytest.fail("CI needs a real Godot 4: set GODOT")
    pytest.skip("needs Godot 4: set GODOT")


@pytest.fixture
def screen(monkeypatch):
    """Somewhere for Godot to open a real window. Without one a test is skipped, except in CI."""
    if xvfb := shutil.which("Xvfb"):
        command = [xvfb, "-displayfd", "1", "-screen", "0", "1400x900x24", "-nolisten", "tcp"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            monkeypatch.setenv("DISPLAY", f":{server.stdout.readline().strip()}")
            yield
            server.terminate()
    elif os.environ.get("DISPLAY") or sys.platform != "linux":
        yield
    else:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs a screen, or Xvfb")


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
