import pytest

from balance_lab import BalanceLabError
from balance_lab.plan.load import load_plan

REPOSITORY = {
    "balance_lab.toml": 'project = "game"',
    "game/project.godot": "",
    "game/data/a.txt": "",
    "docs/a.txt": "",
    "examples/other/project.godot": "",
}


@pytest.fixture(autouse=True)
def _no_variable(monkeypatch):
    monkeypatch.delenv("BALANCE_LAB_PROJECT_ROOT", raising=False)


@pytest.mark.parametrize("folder", [".", "docs", "game", "game/data"])
def test_the_plan_is_found_from_anywhere_inside(write_files, monkeypatch, folder):
    root = write_files(REPOSITORY)
    monkeypatch.chdir(root / folder)
    plan = load_plan()
    assert (plan.root, plan.project) == (root, root / "game")


def test_another_games_plan_is_not_borrowed(write_files):
    other = write_files(REPOSITORY) / "examples/other"
    plan = load_plan(other)
    assert (plan.project, plan.files) == (other, ())


def test_the_option_comes_before_the_variable(write_files, monkeypatch):
    root = write_files(REPOSITORY)
    monkeypatch.setenv("BALANCE_LAB_PROJECT_ROOT", str(root / "examples/other"))
    assert load_plan().project == root / "examples/other"
    assert load_plan(root / "balance_lab.toml").project == root / "game"


def test_the_only_game_below_is_found_with_its_plan(write_files, monkeypatch):
    root = write_files({"a/balance_lab.toml": "", "a/b/project.godot": "", ".x/project.godot": ""})
    monkeypatch.chdir(root)
    plan = load_plan()
    assert (plan.root, plan.project) == (root / "a", root / "a/b")


@pytest.mark.parametrize(
    ("files", "folder", "words"),
    [
        ({"a/project.godot": "", "b/project.godot": ""}, ".", "2 Godot projects below .*: a, b"),
        ({}, ".", "no project.godot"),
        (REPOSITORY, "gmae", "is not a folder"),
    ],
)
def test_no_guess_is_made(write_files, files, folder, words):
    with pytest.raises(BalanceLabError, match=words):
        load_plan(write_files(files) / folder)
