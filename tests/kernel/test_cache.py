import subprocess
import sys

import pytest

from balance_lab.runners.kernel.cache_key import cache_key
from balance_lab.runners.kernel.loading import load_model
from tests.kernel.support import runner_for

MODEL = """
import os
import helpers
from helpers import bonus

OFFSET = int(os.environ.get("OFFSET", "0"))

class Game(Data):
    gold: int

class Trial(Run):
    total: int = metric()

@kernel
def start(game, run):
    run.total = game.gold + bonus() + helpers.EXTRA + OFFSET

@kernel
def step(game, run):
    run.finish(True)

MODEL = Model(Game, Trial, start=start, step=step)
"""
HELPERS = """from balance_lab.model import kernel
EXTRA = 10
@kernel
def bonus(scale=1):
    return 100 * scale
"""
PLAY = """
import sys
from balance_lab.runners.kernel.runner import KernelRunner
from tests.kernel.support import batch, game_data
runner = KernelRunner(sys.argv[1], 1)
total = runner.play(game_data(gold=int(sys.argv[2])), batch()).metrics["total"][0]
(driver,) = runner._drivers.values()
print(int(total), "cached" if driver.stats.cache_hits else "compiled")
"""


def key_of(folder, helpers=HELPERS, model=MODEL):
    (folder / "helpers.py").write_text(helpers)
    runner_for(folder, model)
    loaded = load_model(folder / "model.py").model
    return cache_key(loaded.game, loaded.run, loaded.start, loaded.step)


@pytest.mark.slow
def test_a_new_process_compiles_only_when_code_changed(tmp_path, repository, monkeypatch):
    monkeypatch.setenv("BALANCE_LAB_CACHE", str(tmp_path / "cache"))

    def play(gold):
        command = [sys.executable, "-c", PLAY, tmp_path / "model.py", str(gold)]
        return subprocess.check_output(command, cwd=repository, text=True).strip()

    key_of(tmp_path)
    assert play(1) == "111 compiled"
    assert play(2) == "112 cached"
    (tmp_path / "helpers.py").write_text(HELPERS.replace("100", "200"))
    assert play(2) == "212 compiled"
    for stored in (tmp_path / "cache").rglob("*.nbc"):
        stored.write_bytes(stored.read_bytes()[:100])
    assert play(2) == "212 compiled"


@pytest.mark.parametrize(
    ("old", "new"), [("100", "101"), ("EXTRA = 10", "EXTRA = 10.0"), ("scale=1", "scale=2")]
)
def test_the_key_covers_what_a_kernel_reaches_in_another_file(tmp_path, old, new):
    assert key_of(tmp_path) != key_of(tmp_path, HELPERS.replace(old, new))


def test_the_key_covers_layout_and_constants_made_at_import(tmp_path, monkeypatch):
    plain = key_of(tmp_path)
    assert plain
    assert key_of(tmp_path, model=MODEL + "# a comment") == plain
    assert key_of(tmp_path, model=MODEL.replace("gold: int", "gold: float")) != plain
    monkeypatch.setenv("OFFSET", "1")
    assert key_of(tmp_path) != plain


def test_what_the_key_cannot_see_is_never_cached(tmp_path):
    assert (
        key_of(
            tmp_path, HELPERS.replace("import kernel", "import *\nfrom numba import njit as kernel")
        )
        is None
    )
