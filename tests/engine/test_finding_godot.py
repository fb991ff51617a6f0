import sys

import pytest

from balance_lab.errors import BalanceLabError
from balance_lab.godot import find_godot
from balance_lab.runners.engine.runner import EngineRunner
from tests.engine.playing import batch_of, data_of

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses shell scripts")


@pytest.fixture
def program(tmp_path, monkeypatch):
    """Writes a program that prints a version, on a machine that has no other Godot."""
    monkeypatch.delenv("GODOT", raising=False)
    monkeypatch.delenv("GODOT_PATH", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr("balance_lab.godot._MAC_APPS", ["~/Applications/Godot.app"])

    def write(name, version):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/sh\necho {version}\n")
        path.chmod(0o755)
        return str(path)

    return write


def test_the_order_of_the_search(program, monkeypatch, tmp_path):
    program("Applications/Godot.app/Contents/MacOS/Godot", "4.8.stable")
    assert find_godot().version == "4.8.stable"
    program("godot", "4.5.stable")
    assert find_godot().version == "4.5.stable"
    monkeypatch.setenv("GODOT_PATH", program("second", "4.6.stable"))
    assert find_godot().version == "4.6.stable"
    monkeypatch.setenv("GODOT", program("first", "4.10.1.rc2.mono"))
    assert find_godot().version == "4.10.1.rc2.mono"
    program("Godot.app/Contents/MacOS/Godot", "4.7.stable")
    assert find_godot(str(tmp_path / "Godot.app")).version == "4.7.stable"


def test_a_missing_or_old_godot_says_what_to_do(program):
    for named, words in [
        (None, "was not found"),
        ("/no/such/godot", "not a program"),
        (program("three", "3.5.3.stable.official"), "Godot 3.5, which is too old"),
        (program("four", "4.3.stable"), "Your project can stay"),
        (program("other", "hello"), "does not give a version"),
    ]:
        with pytest.raises(BalanceLabError, match=words) as caught:
            find_godot(named)
        assert "--godot" in caught.value.hint


def test_a_godot_3_game_is_refused(program, write_files):
    root = write_files({"project.godot": "config_version=4\n", "bot.gd": "extends Reference\n"})
    runner = EngineRunner("bot.gd", godot=program("godot", "4.6.stable"))
    with pytest.raises(BalanceLabError, match="made with Godot 3"):
        runner.play(data_of(root), batch_of("1", [1]))
