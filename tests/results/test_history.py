import json
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import balance_lab as api
from balance_lab.jobs.job_queue import JobQueue
from balance_lab.results.history import store
from balance_lab.results.history.store import History
from tests.cli.running import balance_lab
from tests.jobs.asking import document, edit, simulate

PLAY = ("simulate", "--level", "1", "--style", "casual", "--runs", "400", "--jobs", "1")
SWEEP = ("sweep", "--knob", "rules.gd::odds/return#1=0.1:0.5", "--points", "3", "--level", "1")
ODDS = "res://rules.gd::odds/return#1"


@pytest.fixture
def game(tmp_path, repository, monkeypatch):
    """Level 1 is won with a chance of 0.3 + 0.1."""
    folder = shutil.copytree(repository / "tests/engine/dice", tmp_path / "dice")
    monkeypatch.chdir(folder)
    return folder


def history(*words):
    return balance_lab("history", *words, "--json").document


def numbers():
    return [entry["number"] for entry in history("list")["entries"]]


def files_of(folder):
    paths = (path for path in folder.rglob("*") if "__pycache__" not in path.parts)
    return {path: path.read_bytes() for path in paths if path.is_file()}


def test_a_result_comes_back_in_the_same_bytes_and_the_game_is_untouched(game, tmp_path):
    before = files_of(game)
    assert "No result is kept yet" in balance_lab("history", "list").out
    first = balance_lab(*PLAY, "--json", "--out", tmp_path / "then")
    balance_lab(*PLAY, "--seed", "1")
    balance_lab("inspect")
    assert numbers() == [2, 1]
    assert balance_lab("history", "show", 1, "--json", "--out", tmp_path / "now").out == first.out
    for file in (tmp_path / "then").glob("simulate*"):
        assert (tmp_path / "now" / file.name).read_bytes() == file.read_bytes()
    assert files_of(game) == before
    kept = Path(history("list")["folder"])
    assert api.diff(kept / "1", kept / "2")["cells_compared"] == 1
    assert api.query(kept / "1", "SELECT n FROM simulate_cells")["rows"] == [[400]]


def test_two_results_differ_by_their_values_their_plans_and_their_cells(game):
    balance_lab(*PLAY)
    edit(game / "rules.gd", "0.3 +", "0.8 +")
    edit(game / "balance_lab.toml", "[matrix]", "[matrix]\nruns = 50")
    balance_lab(*PLAY, "--set", "rules.gd::LUCK=1.5")
    found = history("diff", 1)
    assert found["changes"] == [
        {"address": ODDS, "old": 0.3, "new": 0.8},
        {"address": "res://rules.gd::LUCK", "old": None, "new": 1.5},
    ]
    assert found["setting_changes"] == [{"key": "matrix.runs", "old": None, "new": "50"}]
    (move,) = found["comparison"]["regressions"]
    assert move["diff_ci_low"] < 0.5 < move["diff_ci_high"]
    assert not found["code_changed"]
    assert "1 of 1 cell moved" in balance_lab("history", "diff", 1, 2).out


def test_a_formula_that_kept_its_numbers_and_changed_its_shape_is_named(game):
    balance_lab(*PLAY)
    edit(game / "rules.gd", "0.3 + 0.1", "0.3 - 0.1")
    balance_lab(*PLAY)
    (change,) = history("diff", 1)["changes"]
    assert ("# + #" in change["old"], "# - #" in change["new"]) == (True, True)


def test_any_two_can_be_compared_and_what_was_not_tested_is_said(game):
    balance_lab(*PLAY)
    with (game / "model.py").open("a") as model:
        model.write("\nUNUSED = 1\n")
    balance_lab(*SWEEP, "--set", "ogre.tres::hp=77")
    found = history("diff", 1, 2)
    assert [change["new"] for change in found["changes"]] == [77]
    assert "comparison" not in found
    assert "No figure was compared" in balance_lab("history", "diff", 1, 2).out
    assert "the latest of sweep" in balance_lab("history", "diff", 2).err
    assert "has no result 9" in balance_lab("history", "diff", 9, 1).err


@pytest.mark.slow
def test_a_fix_is_kept_with_the_values_from_before_it_was_written(game):
    edit(game / "rules.gd", "0.3 +", "0.01 +")
    edit(game / "balance_lab.toml", "[1, 2, 3]", '[1]\nstyles = ["casual"]')
    words = ("--knob", "rules.gd::odds/return#1=0:0.9:0.01", "--write")
    assert balance_lab("tune", *words, "--json").document["written"]
    assert History(game).played_with(1)["values"][ODDS] == 0.01


@pytest.mark.slow
def test_a_queue_keeps_its_results_in_the_same_history(game):
    with closing(JobQueue()) as jobs:
        result = document(jobs.submit(simulate(game)))
    assert api.history_show(1, game) == result


def test_a_repeat_is_kept_once_and_old_results_go_command_by_command(game, monkeypatch):
    monkeypatch.setattr(store, "KEPT_OF_A_COMMAND", 2)
    balance_lab(*SWEEP)
    for seed in (1, 1, 2, 3):
        balance_lab(*PLAY, "--seed", seed)
    assert numbers() == [4, 3, 1]
    monkeypatch.setattr(store, "KEPT_BYTES", 1)
    balance_lab(*PLAY)
    assert numbers() == [5]


def test_the_game_played_longest_ago_goes(game, tmp_path, monkeypatch):
    monkeypatch.setattr(store, "KEPT_GAMES", 2)
    games = [shutil.copytree(game, tmp_path / name) for name in "abc"]
    for one in games:
        balance_lab(*PLAY, "--project", one)
    assert [History(one).numbers() for one in games] == [[], [1], [1]]


KEEPER = """
import sys
from pathlib import Path
from balance_lab.results.history.store import History
history = History(Path.cwd())
result, entry, values = history.result(1), history.entry(1), history.played_with(1)
print(flush=True), input()
for seed in range(int(sys.argv[1]), int(sys.argv[1]) + 15):
    history.keep(result | {"seed": seed}, entry | {"seed": seed}, values, 0)
"""


@pytest.mark.slow
def test_commands_that_end_at_once_lose_nothing(game, repository, monkeypatch):
    balance_lab(*PLAY)
    monkeypatch.setenv("PYTHONPATH", str(repository))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    both = [subprocess.Popen([sys.executable, "-c", KEEPER, n], **pipes) for n in ("100", "115")]
    for one in both:
        one.stdout.readline()
    for one in both:
        one.stdin.write(b"\n")
        one.stdin.flush()
    assert [one.communicate() and one.returncode for one in both] == [0, 0]
    kept = History(game)
    assert sorted(kept.result(n)["seed"] for n in kept.numbers()) == [42, *range(100, 130)]


@pytest.mark.parametrize("content", [b"", b"[]", b"{}", b"\x1f\x8b\x08junk"])
@pytest.mark.parametrize("name", [store.ENTRY_NAME, store.VALUES_NAME, "simulate.json"])
def test_a_damaged_result_is_named_and_stops_no_other(game, name, content):
    balance_lab(*PLAY)
    (History(game).folder / "1" / name).write_bytes(content)
    (History(game).folder / ".draft").mkdir()  # as a kill leaves it
    assert balance_lab(*PLAY).code == 0
    listed = history("list")
    assert listed["entries"][0]["number"] == 2
    assert len(listed["unreadable"]) == (name == store.ENTRY_NAME)
    ran = balance_lab("history", "diff", 1, 2)
    assert (ran.code, name in ran.err) == (2, True)


def test_a_history_that_cannot_be_written_costs_no_result(game):
    History(game).folder.parent.mkdir(exist_ok=True)
    History(game).folder.touch()
    ran = balance_lab(*PLAY, "--json")
    History(game).folder.unlink()
    assert (ran.code, ran.document["total_runs"]) == (0, 400)
    assert "could not be kept in the history" in ran.err


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("tail", ["", "\n", "\n\n", "\n# the end"])
def test_a_saved_experiment_plays_the_same_and_the_plan_keeps_its_bytes(game, ending, tail):
    plan = game / "balance_lab.toml"
    text = "\ufeff# Ours.  \n" + plan.read_text().rstrip() + tail
    plan.write_bytes(before := text.replace("\n", ending).encode())
    first = balance_lab(*SWEEP, "--seed", 7, "--set", "ogre.tres::hp*=2", "--json").out
    name = 'é "quoted" ]\\'
    saved = history("save", 1, name)
    after = plan.read_bytes()
    assert after.startswith(before)
    assert after.count(b"\n") == after.count(ending.encode())
    assert after.decode().splitlines()[saved["line"] - 1].startswith("[experiment.")
    assert balance_lab("experiment", name, "--json").out == first


def test_a_comparison_that_was_typed_in_another_folder_runs_from_any(game, monkeypatch):
    monkeypatch.chdir(game / "golden")
    first = balance_lab(
        "compare", "--set", "../rules.gd::odds/return#1=0.5", "--precision", 0.05, "--json"
    ).document
    assert "Added to balance_lab.toml" in balance_lab("history", "save", 1, "easier").out
    monkeypatch.chdir(game.parent)
    with api.open_lab(game) as lab:
        assert json.loads(json.dumps(api.experiment(lab, "easier"))) == first


def test_the_command_line_goes_on_top_of_an_experiment(game):
    with (game / "balance_lab.toml").open("a") as plan:
        plan.write(
            '[experiment.a]\ncommand = "compare"\nset = "rules.gd::odds/return#1=0.5"\nseed = 7\n'
        )
    words = ("experiment", "a", "--seed", 42, "--set", "ogre.tres::hp=3", "--json")
    found = balance_lab(*words).document
    assert (found["seed"], found["overrides"]) == (42, {ODDS: 0.5, "res://ogre.tres::hp": 3})
    assert History(game).played_with(1)["values"][ODDS] == 0.5
    assert "already the experiment 'a'" in balance_lab("history", "save", 1, "b").err


@pytest.mark.parametrize(
    ("start", "number", "name", "words"),
    [
        ("", 1, "a", "an experiment is a sweep or a comparison"),
        ("", 2, "a\nb", "on one line"),
        ('experiment.a.command = "sweep"\n', 2, "a", "balance_lab.toml:1: 'a' is already there"),
        ('experiment = { b = { command = "sweep" } }\n', 2, "a", "cannot be added"),
    ],
)
def test_what_cannot_be_saved_changes_nothing(game, start, number, name, words):
    plan = game / "balance_lab.toml"
    plan.write_text(before := start + plan.read_text())
    balance_lab(*PLAY)
    balance_lab(*SWEEP)
    ran = balance_lab("history", "save", number, name)
    assert (ran.code, plan.read_text()) == (2, before)
    assert words in ran.err


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ('command = "compare"\npoints = 3', ":3: 'points' goes with sweep"),
        ('command = "compare"\nset = "ogre.tres::hq=3"', "hq"),
        ('command = "sweep"\nknob = "x"', "Did you mean 'knobs'"),
        ('command = "sweep"', ":1: there is no knob"),
    ],
)
def test_a_faulty_experiment_is_placed_in_the_plan(game, keys, words):
    plan = game / "balance_lab.toml"
    plan.write_text(f"[experiment.a]\n{keys}\n{plan.read_text()}")
    ran = balance_lab("experiment", "a")
    assert ran.code == 2
    assert words in ran.err
    assert "balance_lab.toml:" in ran.err


@pytest.mark.parametrize("command", ["sweep", "compare"])
def test_an_experiment_can_hold_every_option_of_its_command(command):
    from balance_lab.jobs.table import COMMANDS
    from balance_lab.plan.experiments import Experiment

    assert {one.name for one in COMMANDS[command].parameters} <= Experiment.__annotations__.keys()


def test_an_experiment_does_not_change_what_a_search_rests_on(game):
    from balance_lab.plan.load import load_plan

    before = load_plan(game).document.identity(without="knob")
    balance_lab(*SWEEP)
    history("save", 1, "a")
    assert load_plan(game).document.identity(without="knob") == before
