"""A history in its first format. Every later release must open it.

It is of the dice game: a simulate, the same with a what-if, and a sweep.
"""

import json
import shutil
from pathlib import Path

import pytest

import balance_lab as api
from balance_lab.results.history.store import ENTRY_NAME, History


@pytest.fixture
def game(tmp_path, repository):
    folder = shutil.copytree(repository / "tests/engine/dice", tmp_path / "dice")
    shutil.copytree(Path(__file__).parent / "history_v1", History(folder).folder)
    return folder


def test_it_is_listed_compared_and_saved_from(game):
    entries = api.history_list(game)["entries"]
    assert [one["command"] for one in entries] == ["sweep", "simulate", "simulate"]
    found = api.history_diff(1, 2, game)
    assert found["changes"] == [
        {"address": "res://rules.gd::odds/return#1", "old": 0.3, "new": 0.6}
    ]
    assert len(found["comparison"]["regressions"]) == 1
    assert "points = 3\n" in api.history_save(3, "odds", game)["text"]


def test_a_newer_entry_is_named(game):
    file = History(game).folder / "2" / ENTRY_NAME
    file.write_text(json.dumps(json.loads(file.read_bytes()) | {"schema_version": 2}))
    (why,) = api.history_list(game)["unreadable"]
    assert "needs a newer balance_lab" in why
