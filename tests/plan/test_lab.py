import re

import pytest

from balance_lab import BalanceLabError, open_lab


def test_a_runner_that_the_plan_lacks_says_what_to_add(lab_of):
    with pytest.raises(BalanceLabError, match=r"(?s)toml:1: the plan names no model.*model = "):
        lab_of('[runner]\nbot = "bot.gd"').workspace.runner("kernel")


def test_a_game_without_a_plan_opens_but_cannot_be_played(write_files):
    lab = open_lab(write_files({"project.godot": ""}))
    assert not lab.data.values()
    with pytest.raises(BalanceLabError, match="needs a plan"):
        lab.workspace.runner("engine")


def test_a_scheduler_wraps_the_local_runner_which_is_closed_once(lab_of):
    closed = []
    # Nothing is played, so nothing connects.
    with lab_of('[runner]\nmodel = "lane_defense"', scheduler="unused") as lab:
        local = lab.workspace.local_runner("kernel")
        local.close = lambda: closed.append(True)
        assert lab.runner.local is local
    assert closed == [True]


def test_the_manuals_python_runs(repository, monkeypatch, capsys):
    monkeypatch.chdir(repository)
    page = (repository / "docs/python.md").read_text(encoding="utf-8")
    for code in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(code, {})
    scale, *cells = capsys.readouterr().out.splitlines()
    assert (
        f"hp_scale = {scale}" in (repository / "godot_project/data/levels/level_3.tres").read_text()
    )
    assert [line.split()[0] for line in cells] == ["mouse", "touch"]
