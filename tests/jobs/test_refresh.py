"""`Workspace.refresh` names what changed, and drops that alone."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from balance_lab.lab.file_stamps import FileStamps
from balance_lab.lab.workspace import Workspace
from balance_lab.plan.load import load_plan
from tests.jobs.asking import edit


@pytest.fixture
def workspace(game):
    (game / "helper.py").write_text("BONUS = 1\n")
    edit(game / "model.py", "class Game", "import helper\nclass Game")
    (game / "notes.md").write_text("one")
    (game / ".hidden.json").write_text('{"gold": 1}')
    (game.parent / "more").mkdir()
    (game.parent / "more/a.toml").write_text("[gate]\n")
    edit(game / "balance_lab.toml", "[runner]", 'include = ["../more/*.toml"]\n[runner]')
    edit(game / "balance_lab.toml", "[params]", '[params]\ngold = ".hidden.json::gold"')
    made = Workspace(load_plan(game))
    assert made.refresh() == []
    return made


def held(workspace):
    runners = {name: workspace.runner(name) for name in ("kernel", "engine")}
    return {"project": workspace.project, "data": workspace.game({}), **runners}


GAME = {"project", "data", "engine"}


@pytest.mark.parametrize(
    ("name", "old", "new", "dropped"),
    [
        ("ogre.tres", "30", "31", GAME),
        ("bot.gd", "1000", "2000", GAME),
        (".hidden.json", "1", "2", GAME),
        ("new.tres", None, "", GAME),
        ("golden/cells.json", None, None, GAME),
        ("model.py", "1000", "2000", {"kernel"}),
        ("helper.py", "1", "2", {"kernel"}),
        ("balance_lab.toml", "[1, 2, 3]", "[1, 2]", set()),
        ("balance_lab.toml", "ogre.tres::hp", "ogre.tres::id", {"data"}),
        ("../more/a.toml", "[gate]", "[engine]\nfps = 30", {"engine"}),
        ("../more/b.toml", None, "[engine]\nfps = 30", {"engine"}),
    ],
)
def test_a_change_drops_what_rests_on_it(workspace, game, name, old, new, dropped):
    before, file = held(workspace), game / name
    if old:
        edit(file, old, new)
    elif new is None:
        file.unlink()
    else:
        file.write_text(new)
    assert workspace.refresh() == [str(file)]
    assert {part for part, now in held(workspace).items() if now is not before[part]} == dropped
    assert workspace.refresh() == []


def test_what_plays_no_part_drops_nothing(workspace, game):
    before = held(workspace)
    edit(game / "notes.md", "one", "two")
    (game / "out").mkdir()
    (game / "out/.gdignore").touch()
    (game / "out/meta.json").write_text('{"command": "meta", "results": {"simulate.json": {}}}')
    (game / "out/simulate.json").write_text("{}")
    assert workspace.refresh() == []
    assert all(now is before[part] for part, now in held(workspace).items())


def test_the_first_refresh_trusts_nothing(game):
    workspace = Workspace(load_plan(game))
    engine = workspace.runner("engine")
    workspace.refresh()
    assert workspace.runner("engine") is not engine


def test_a_change_that_a_coarse_clock_hides_is_seen(tmp_path, monkeypatch):
    file, stamps = tmp_path / "ogre.tres", FileStamps()
    file.write_text("30")
    stat = file.stat()
    monkeypatch.setattr(
        "balance_lab.lab.file_stamps.time", SimpleNamespace(time=lambda: stat.st_mtime)
    )
    with monkeypatch.context() as patch:
        patch.setattr(Path, "stat", lambda *_, **__: stat)
        stamps.update([file])
        file.write_text("31")
        changed = stamps.update([file])
    assert changed == {file}
