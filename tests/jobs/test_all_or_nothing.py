"""Commands that are killed while they write, or whose game changes while they play."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import balance_lab as api
from balance_lab.jobs.request import Request
from balance_lab.lab.basis import Basis
from balance_lab.lab.lab import Lab
from tests.cli.running import balance_lab
from tests.content.test_gen_dungeon import generate as generate
from tests.content.test_gen_level import root as root
from tests.jobs.asking import document, edit
from tests.matrix.conftest import game as scripted  # noqa: F401
from tests.matrix.scripted import wins
from tests.test_files import before_each_step, tree
from tests.tuning.conftest import toy as toy

CHANGED = "the game has changed since it was read"
KILLED_AT_A_RENAME = """
import itertools, os, sys
from balance_lab.cli.main import main
renames, rename = itertools.count(), os.replace
def or_die(old, new):
    if str(new).endswith(".tres") and next(renames) == 20:
        os._exit(9)
    rename(old, new)
os.replace = or_die
main()
"""


def killed_midway(folder, work):
    """Leave the folder as a kill would, after half of the work's renames."""
    copies = []
    with tempfile.TemporaryDirectory() as scratch, pytest.MonkeyPatch.context() as patch:

        def copy(number):
            if (folder / ".balance_lab.undo").exists():
                copies.append(shutil.copytree(folder, Path(scratch, str(number))))

        before_each_step(patch, copy, ["replace"])
        work()
        patch.undo()
        shutil.rmtree(folder)
        shutil.copytree(copies[len(copies) // 2], folder)


@pytest.fixture
def meanwhile(monkeypatch):
    """Does something once, after the first runs have been played."""
    actions, play = [], Lab.play

    def play_and_act(*arguments):
        outcomes = play(*arguments)
        while actions:
            actions.pop()()
        return outcomes

    monkeypatch.setattr(Lab, "play", play_and_act)
    return actions.append


@pytest.mark.slow
def test_a_killed_import_is_undone_by_whatever_comes_next(game, jobs, repository, tmp_path):
    names = [f"ogre_{number}.tres" for number in range(40)]
    for name in names:
        shutil.copy(game / "ogre.tres", game / name)
    sheet = tmp_path / "sheet.csv"
    sheet.write_text("address,value\n" + "".join(f"{name}::hp,77\n" for name in names))
    before = tree(game)
    words = ["params", "import", sheet, "--write", "--project", game]
    ran = subprocess.run([sys.executable, "-c", KILLED_AT_A_RENAME, *words], cwd=repository)
    assert ran.returncode == 9
    assert sum(b"77" in (game / name).read_bytes() for name in names) == 20

    for number, start in enumerate(
        (
            lambda copy: balance_lab("inspect", "ogre.tres", "--project", copy),
            api.open_lab,
            api.open_project,
            lambda copy: document(jobs.submit(Request("inspect", project=copy))),
        )
    ):
        copy = shutil.copytree(game, tmp_path / str(number))
        start(copy)
        assert tree(copy) == before


def test_a_lab_that_was_open_before_the_kill_undoes_it_too(game):
    before, lab = tree(game), api.open_lab(game)
    edits = ["ogre.tres::hp=77", "rules.gd::speed=9", "waves.json::waves[0].count=9"]
    killed_midway(game, lambda: balance_lab("set", *edits, "--project", game))
    api.inspect(lab)
    assert tree(game) == before


@pytest.mark.parametrize("command", ["init", "unpack"])
def test_laying_out_files_can_be_run_again_after_a_kill(game, tmp_path, command):
    folder, archive = tmp_path / "new", tmp_path / "a.zip"
    balance_lab("project", "pack", archive, "--project", game)
    words = {
        "init": ["init", "--example", "dice_duel", "--project", folder],
        "unpack": ["project", "unpack", archive, folder],
    }[command]
    assert balance_lab(*words).code == 0
    whole = tree(folder)
    shutil.rmtree(folder)
    killed_midway(folder, lambda: balance_lab(*words))
    assert balance_lab(*words).code == 0
    assert tree(folder) == whole


@pytest.mark.parametrize(
    ("saver", "reader"),
    [
        ("simulate", ["query", "out", "FROM simulate_runs"]),
        ("simulate", ["diff", "out", "out"]),
        ("simulate", ["project", "pack", "a.zip"]),
        ("gate", ["report", "out"]),
        ("sweep", ["recommend", "out"]),
        ("bruteforce", ["params", "export", "sheet.csv", "--out", "out"]),
    ],
)
def test_a_reader_finds_the_earlier_result_whole(toy, saver, reader):
    toy(hp=(1.5, 1.0))
    out, words = Path("out").absolute(), [saver, "--out", "out", "--save-runs"]
    words += ["--knob", "levels/1.tres::hp=0.2:2:0.2"] * (saver in ("sweep", "bruteforce"))
    balance_lab(*words)
    earlier = tree(out)
    assert ("bruteforce_files/levels/1.tres" in earlier) == (saver == "bruteforce")
    edit(Path("levels/1.tres"), "1.5", "1.6")
    killed_midway(out, lambda: balance_lab(*words, "--seed", 7))
    assert not earlier.items() <= tree(out).items()
    assert balance_lab(*reader).code == 0
    later = {
        name: one for name, one in tree(out).items() if not name.startswith(("params", "report"))
    }
    if "--out" in reader:
        del later["meta.json"], earlier["meta.json"]
    assert later == earlier


def test_runs_are_saved_whatever_the_temporary_folder_is_called(toy, tmp_path, monkeypatch):
    toy()
    odd = tmp_path / ("it's [odd]" if sys.platform == "win32" else "it's [odd]?")
    odd.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(odd))
    assert balance_lab("simulate", "--runs", 10, "--out", "out", "--save-runs").code == 0
    assert api.query("out", "SELECT count(*) FROM simulate_runs")["rows"] == [[20]]


@pytest.mark.parametrize("command", ["tune", "bruteforce"])
def test_of_two_searches_at_once_the_later_refuses(toy, meanwhile, command):
    toy(hp=(1.4, 1.4))
    other = ["tune", "--write", "--knob", "rules.json::help=0:0.3:0.01"]
    meanwhile(lambda: balance_lab(*other))
    ran = balance_lab(command, "--write", "--level", 1, "--out", "out")
    assert ran.code == 2
    assert f"{CHANGED} for these runs, so nothing was written: res://rules.json" in ran.err
    assert "res://levels/1.tres::hp=" in ran.err
    assert api.open_project().value("levels/1.tres::hp") == 1.4
    assert not Path("out/meta.json").exists()


def test_a_search_is_not_refused_for_what_its_runs_did_not_use(toy, meanwhile):
    toy(hp=(1.4, 1.0))
    Path("menu.gd").write_text("extends Node\n")

    def work_on():
        for name in ("README.md", "art.png", "menu.gd"):
            Path(name).write_text("extends Control\n")
        edit(Path("balance_lab.toml"), "[matrix]", "# A comment.\n[matrix]")
        balance_lab("simulate", "--out", "other")

    meanwhile(work_on)
    assert balance_lab("--json", "tune", "--write").document["written"]


def test_a_lab_that_is_stale_refuses_before_it_plays(toy):
    lab = toy(hp=(1.4, 1.0))
    api.set_values(lab, {"rules.json::help": 0.2})
    with pytest.raises(api.BalanceLabError, match="Open the lab again"):
        api.tune(lab, write=True)
    assert not lab.runner.seeds


@pytest.mark.parametrize(
    ("name", "old", "new", "refusing"),
    [
        ("ogre.tres", "30", "31", "kernel engine"),
        ("foes/new.json", None, '{"hp": 2}', "kernel engine"),
        ("balance_lab.toml", "[1, 2, 3]", "[1, 2]", "kernel engine"),
        ("balance_lab.toml", "[matrix]", "[matrix", "kernel engine"),
        ("model.py", "1000", "2000", "kernel"),
        ("bot.gd", "1000", "2000", "engine"),
        ("art.png", None, "art", "engine"),
        ("hard.flag", None, "", "engine"),
        ("README.md", None, "text", ""),
        ("rules.gd.uid", None, "uid://abc", ""),
        ("redirected.txt", None, "progress", ""),
    ],
)
def test_what_each_runner_rests_on(game, name, old, new, refusing):
    (game / "foes").mkdir()
    (game / "foes/rat.json").write_text('{"hp": 1}')
    (game / "redirected.txt").touch()
    (game / "mode.gd").write_text('var hard := FileAccess.file_exists("res://hard.flag")\n')
    edit(game / "balance_lab.toml", "[params]", '[catalog.foes]\nfrom = "foes/*.json"\n[params]')
    labs = {runner: api.open_lab(game, runner=runner) for runner in ("kernel", "engine")}
    bases = {runner: Basis(lab) for runner, lab in labs.items()}
    assert labs["kernel"].data.hash == labs["engine"].data.hash
    edit(game / name, old, new) if old else (game / name).write_text(new)
    refused = []
    for runner, basis in bases.items():
        try:
            with basis.unchanged(""):
                assert (game / ".balance_lab.lock").exists()
        except api.BalanceLabError as error:
            assert name in error.message
            refused.append(runner)
    assert refused == refusing.split()


def test_a_level_is_not_added_to_a_changed_game(root, meanwhile):
    meanwhile(lambda: edit(root / "foes/bear.tres", "bite = 2", "bite = 40"))
    ran = balance_lab("gen-level", "--write", "--project", root)
    assert (ran.code, CHANGED in ran.err, "id = 4" in ran.err) == (2, True, True)
    assert not (root / "levels/stage_04.tres").exists()


def test_a_dungeon_is_not_added_to_a_changed_game(generate, meanwhile):
    meanwhile(lambda: edit(generate.root / "foes.json", '"weight": 2', '"weight": 9'))
    ran = generate("--write")
    assert (ran.code, CHANGED in ran.err, "[gd_resource" in ran.err) == (2, True, True)
    assert not list(generate.root.rglob("*.tres"))


@pytest.mark.parametrize(("name", "code"), [("loot.gd", 2), ("art.png", 0)])
def test_a_snapshot_lists_only_the_files_that_were_checked(request, meanwhile, name, code):
    request.getfixturevalue("scripted")(wins(0.88), '[gate]\ncalibration_waiver = "scripted"\n')
    meanwhile(lambda: Path(name).write_text("extends Node\n"))
    ran = balance_lab("gate", "--update")
    assert (ran.code, CHANGED in ran.err) == (code, bool(code))
    assert Path("golden/snapshot.json").exists() == (not code)


def test_a_calibration_is_not_recorded_for_a_changed_model(game, monkeypatch):
    def try_model(lab):
        edit(game / "model.py", "1000", "2000")
        return {"passed": True}

    monkeypatch.setattr("balance_lab.studies.calibrate.study.try_model", try_model)
    ran = balance_lab("calibrate", "--project", game)
    assert (ran.code, CHANGED in ran.err, "model.py" in ran.err) == (2, True, True)
    assert not (game / "golden/calibration.json").exists()


def test_a_result_that_cannot_be_saved_does_not_deny_the_fix_that_was_written(toy):
    toy(hp=(1.4, 1.0))
    Path("out/tune.json").mkdir(parents=True)
    ran = balance_lab("tune", "--write", "--out", "out")
    assert (ran.code, api.open_project().value("levels/1.tres::hp") < 1.4) == (2, True)
    assert "The change to the project has been made" in " ".join(ran.err.split())
