"""A model's hash, and the key of its compiled code, cover all that it was made from."""

import hashlib
import importlib
import sys

import pytest

from balance_lab.runners.kernel.cache_key import cache_key
from balance_lab.runners.kernel.loading import load_model

MODEL = """from balance_lab.model import *
import pathlib, sys
HERE = pathlib.Path(__file__).parent
{}
class Game(Data):
    gold: int
class Trial(Run):
    total: float = metric()
@kernel
def start(game, run):
    run.total = EXTRA
@kernel
def step(game, run):
    run.finish(True)
MODEL = Model(Game, Trial, start=start, step=step)
"""
ON_PATH = "sys.path.insert(0, str(HERE / '../lib'))\nfrom far_rules import EXTRA"
BY_PATH = """import importlib.util
spec = importlib.util.spec_from_file_location("far", HERE / "../lib/far_rules.py")
spec.loader.exec_module(far := importlib.util.module_from_spec(spec))
EXTRA = far.EXTRA"""
WAYS = {
    "sys.path": (ON_PATH, "lib/far_rules.py"),
    "by its path": (BY_PATH, "lib/far_rules.py"),
    "a package": ("from package import EXTRA", "model/package/inner.py"),
    "a bare folder": ("from bare.inner import EXTRA", "model/bare/inner.py"),
    "text": ("EXTRA = int((HERE / 'a.txt').read_text()[-3:])", "model/a.txt"),
    "numpy": ("import numpy\nEXTRA = int(numpy.loadtxt(HERE / 'a.txt', usecols=2))", "model/a.txt"),
}


def identity(root):
    loaded = load_model(root / "model/main.py")
    return loaded.hash, cache_key(loaded.model.start), list(loaded.portable_files())


@pytest.mark.parametrize("way", WAYS)
def test_a_change_in_any_file_is_another_model(write_files, way):
    code, name = WAYS[way]
    files = {"model/main.py": MODEL.format(code), name: "EXTRA = 10\n"}
    root = write_files(files | {"model/package/__init__.py": "from .inner import EXTRA"})
    path_before = list(sys.path)
    before = identity(root)
    assert identity(root) == before
    assert name.endswith(before[2][-1])
    (root / name).write_text("EXTRA = 200\n")
    after = identity(root)
    assert after[0] != before[0]
    assert None is not after[1] != before[1]
    assert sys.path == path_before


def test_a_module_that_the_caller_has_imported_is_read_afresh(write_files, monkeypatch):
    root = write_files({"model/main.py": MODEL.format(ON_PATH), "lib/far_rules.py": "EXTRA = 1"})
    before = identity(root)
    monkeypatch.syspath_prepend(root / "lib")
    callers = importlib.import_module("far_rules")
    try:
        assert identity(root) == before
        assert sys.modules["far_rules"] is callers
    finally:
        del sys.modules["far_rules"]


def test_libraries_and_written_files_leave_a_one_file_hash_as_released(write_files):
    text = MODEL.format("import scipy.special, wave\nEXTRA = (HERE / 'log').write_text('x')")
    released = hashlib.sha256(hashlib.sha256(text.encode()).digest()).hexdigest()
    assert identity(write_files({"model/main.py": text}))[0] == released
