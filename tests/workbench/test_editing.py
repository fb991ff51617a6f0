"""Pending edits, the disk under them, and the jobs that follow them."""

import json
import random
import shutil
from contextlib import closing

import psutil
import pytest

from balance_lab.gamedata.assignments import as_typed
from balance_lab.gamedata.project import Project
from balance_lab.lab.workspace import Workspace
from balance_lab.plan.load import load_plan
from balance_lab.workbench.pending import PendingEdits
from tests.cli.running import balance_lab
from tests.jobs.asking import edit, until
from tests.workbench.serving import Refused, Server

slow = pytest.mark.slow
ODDS = "res://levels/1.tres::odds"


def files_of(game):
    return {file: file.read_bytes() for file in game.rglob("*") if file.is_file()}


def test_any_walk_of_edits_undo_and_redo_matches_a_list_of_states(game):
    project, dice = Project(game), random.Random(1)
    on_disk = {f"res://levels/{n}.tres::pay": 10 * n for n in (1, 2)}
    edits, states, at = PendingEdits({}), [{}], 0
    for _ in range(150):
        step = dice.choice(["set", "set", "undo", "redo"])
        if step == "set":
            address, value = dice.choice(list(on_disk)), dice.choice([10, 20, 30])
            if (states[at] | {address: value}).items() - on_disk.items() == states[at].items():
                continue
            edits.set(project, {address: value})
            kept = dict((states[at] | {address: value}).items() - on_disk.items())
            states[at + 1 :], at = [kept], at + 1
        else:
            getattr(edits, step)(project)
            at = min(max(at + (1 if step == "redo" else -1), 0), len(states) - 1)
        assert edits.values == states[at]


@pytest.mark.parametrize("text", ["", " a ", '"a"', "a=b", "5", "true", "a\\n", 'a"b', "é <b>"])
def test_a_pending_text_reaches_a_job_as_it_is(game, text):
    address = "res://foes.json::[0].id"
    (override,) = as_typed({address: text})
    ran = balance_lab("inspect", "foes.json", "--set", override, "--project", game, "--json")
    assert ran.document["overrides"] == {address: text}


def test_a_job_after_an_edit_reads_no_row_again_that_the_edit_cannot_reach(game):
    workspace, rows = Workspace(load_plan(game)), []
    for odds in (0.1, 0.2, 0.3):  # rows are kept from the second what-if on
        workspace.refresh()
        rows.append(workspace.game({ODDS: odds}).catalogs["foes"]["rat"].children["hp"])
    assert rows[1] is rows[2]


@slow
def test_edits_change_no_file_and_outlast_the_server(bench, game):
    before = files_of(game)
    bench.edit("foes", "attack.damage", "2", sign="*", search="WOLF")
    bench.edit("foes", "attack.damage", "0.5", sign="+", ids=["wolf"])
    bench.edit("Single values", "value", "150", ids=["boss_hp"])
    damage = {"rat": "1.5", "wolf": "8.5", "werewolf": "18.0"}
    assert bench.column("foes", "attack.damage") == damage
    assert bench.column("Single values", "value") == {"boss_hp": "150", "king_hp": "300"}
    assert list(bench.column("foes", "hp", sort="hp", descending=True)) == [
        "wolf",
        "werewolf",
        "rat",
    ]
    with pytest.raises(Refused, match="lots"):
        bench.edit("foes", "hp", "lots")
    assert bench.verdicts()["status"] == "done"
    with closing(Server("--project", game)) as restarted:
        assert restarted.column("foes", "attack.damage") == damage
    assert {file: one for file, one in files_of(game).items() if file.suffix != ".pyc"} == before


@slow
def test_rows_that_share_a_resource_change_it_once(bench, game):
    (game / "purse.gd").write_text("extends Resource\n@export var gold := 0\n")
    (game / "level.gd").write_text(
        (game / "level.gd").read_text() + "@export var purse: Resource\n"
    )
    head = '[ext_resource type="Script" path="res://level.gd" id="1"]\n'
    text = (game / "levels/1.tres").read_text().partition("id = 1")[0]
    (game / "purse.tres").write_text(text.replace("level.gd", "purse.gd") + "gold = 10\n")
    for level in game.glob("levels/*.tres"):
        edit(level, head, f'{head}[ext_resource type="Resource" path="res://purse.tres" id="2"]\n')
        edit(level, "odds =", 'purse = ExtResource("2")\nodds =')
    bench.post("open_game", folder=str(game))
    bench.edit("levels", "purse.gold", "3", sign="*")
    assert bench.column("levels", "purse.gold") == {"1": "30", "2": "30"}
    for level, gold in (("1", "7"), ("2", "8"), ("1", "9")):
        bench.edit("levels", "purse.gold", gold, ids=[level])
        assert bench.column("levels", "purse.gold") == {"1": gold, "2": gold}
    assert len(bench.get("review")["edits"]) == 1


@slow
def test_apply_writes_only_the_diff_that_was_shown(bench, game):
    level = game / "levels/1.tres"
    bench.edit("levels", "odds", "0.4", ids=["1"])
    seal = bench.get("review")["seal"]
    edit(level, "odds = 0.7", "odds = 0.6")
    with pytest.raises(Refused, match="changed on disk"):
        bench.post("apply", seal=seal)
    assert bench.get("review") == {
        "edits": [{"address": ODDS, "old": "0.7", "new": "0.4", "on_disk": "0.6"}],
        "more": 0,
    }
    assert bench.column("levels", "odds")["1"] == "0.6"
    bench.post("keep_mine", address=ODDS)
    with pytest.raises(Refused, match="no longer the one that was shown"):
        bench.post("apply", seal=seal)
    edit(level, "pay = 10", "pay = 11")
    expected = level.read_text().replace("0.6", "0.4")
    bench.post("apply", seal=bench.get("review")["seal"])
    assert level.read_text() == expected
    assert bench.get("state")["edits"]["count"] == 0


@slow
def test_an_edit_stays_with_its_row_when_the_list_moves(bench, game):
    foes = game / "foes.json"

    def save(*names):
        foes.write_text(json.dumps([{"id": name, "hp": 30} for name in names], indent=1))
        return bench.get("review")

    bench.post("scope", scope={"paused": True})
    save("rat", "wolf", "bear")
    bench.edit("foes", "hp", "99", ids=["wolf"])
    bench.edit("foes", "hp", "77", ids=["bear"])
    save("bat", "rat", "wolf", "bear")
    assert bench.column("foes", "hp") == {
        "bat": "30.0",
        "rat": "30.0",
        "wolf": "99.0",
        "bear": "77.0",
    }
    gone, kept = save("bat", "rat", "bear")["edits"]
    assert ("wolf" in gone["address"], gone["on_disk"], "on_disk" in kept) == (True, "gone", False)
    with pytest.raises(Refused):
        bench.post("keep_mine", address=gone["address"])
    bench.post("open_game", folder=str(shutil.copytree(game, game.with_name("other"))))
    bench.post("open_game", folder=str(game))  # so they come from the store
    bench.post("apply", seal=save("wolf", "bear", "rat")["seal"])
    assert [one["hp"] for one in json.loads(foes.read_text())] == [99, 77, 30]
    assert bench.get("state")["edits"]["count"] == 0


@slow
def test_the_confirmed_part_of_a_fix_is_offered_and_a_rough_figure_has_its_runs(bench, game):
    plan = game / "balance_lab.toml"
    edit(plan, '[career]\nfirst_clear = "level.pay"', "")
    edit(plan, "[matrix]", '[matrix]\nrule = "sequential"')
    edit(
        plan, "[knob.odds]", '[[target]]\nmetric = "time"\nlevel = [2]\nband = [1, 2]\n[knob.odds]'
    )
    edit(game / "levels/1.tres", "0.7", "0.1")
    bench.post("open_game", folder=str(game))
    bench.verdicts()
    assert "% in 30 runs</small>" in bench.get("level", level="1")["html"]
    fix = bench.run("tune")["id"]
    assert json.loads(bench.get("result_json", task=fix))["unconfirmed_levels"] == ["2"]
    shown = bench.get("shown", task=fix)
    assert shown["has_fix"] and "No fix is confirmed for level 2" in shown["html"]
    bench.post("offer", task=fix)
    assert [one["address"] for one in bench.get("review")["edits"]] == [ODDS]


@slow
def test_a_fix_is_applied_with_the_players_that_adapted_to_it(bench, tmp_path, repository):
    game = shutil.copytree(repository / "tests/learning/games/armoury", tmp_path / "armoury")
    bench.post("open_game", folder=str(game))
    bench.post("scope", scope={"paused": True})
    bench.run("train", runs=600)
    bench.post("edit", assignment="rules.gd::STICK=0.1")  # which the search plays with
    bench.post("offer", task=bench.run("tune", knobs=["rules.gd::FOG=0:0.6:0.05"])["id"])
    bench.post("edit", assignment="rules.gd::BOW=0.5")
    assert not bench.get("review")["also"]  # they have not met this game
    bench.post("undo")
    review = bench.get("review")
    assert "balance/players.json" in review["also"]
    bench.post("apply", seal=review["seal"])
    result = json.loads(bench.get("result_json", task=bench.run("simulate", runs=4000)["id"]))
    assert (result["cells"][0]["verdict"], result["notices"]) == ("OK", [])


@slow
def test_a_fix_is_refused_once_its_value_has_moved(bench):
    bench.edit("levels", "odds", "0.3", ids=["1"])
    fix = bench.run("tune", levels=["1"])["id"]
    bench.edit("levels", "odds", "0.35", ids=["1"])
    with pytest.raises(Refused, match="has changed since this fix"):
        bench.post("offer", task=fix)


@slow
def test_the_plan_keeps_its_line_ends_and_is_not_saved_over_another_edit(bench, game):
    plan = game / "balance_lab.toml"
    saved = b"\xef\xbb\xbf" + plan.read_bytes().replace(b"\n", b"\r\n")
    plan.write_bytes(saved)
    opened = bench.get("plan_file", name=plan.name)
    wrong = opened["text"].replace("foes.json", "fiends.json")
    error = bench.post("check_plan", name=plan.name, text=wrong)["error"]
    assert (error["file"], error["line"]) == (plan.name, 9)
    bench.post("save_plan", name=plan.name, text=opened["text"] + "# é\n", seal=opened["seal"])
    assert plan.read_bytes() == saved + "# é\r\n".encode()
    with pytest.raises(Refused, match="changed on disk"):
        bench.post("save_plan", name=plan.name, **opened)
    assert plan.read_bytes() == saved + "# é\r\n".encode()


@slow
def test_the_verdicts_follow_the_disk_and_only_whole_ones_are_kept(bench, game):
    assert bench.verdicts()["levels"]["2"]["text"] == "OK"
    edit(game / "levels/2.tres", "0.7", "0.99")
    bench.when(lambda now: now["verdicts"]["levels"].get("2", {}).get("text") == "too easy")
    bench.verdicts()
    assert [one["tone"] for one in bench.get("kept_results")["entries"]] == ["bad", "good"]


@slow
def test_an_edit_cancels_the_last_check_and_a_crash_leaves_the_server_alive(bench):
    bench.post("scope", scope={"runs": 10_000_000})
    endless = bench.when(lambda now: (now["verdicts"]["task"] or {}).get("progress"))["verdicts"]
    bench.edit("levels", "odds", "0.1", ids=["2"])
    after = bench.when(lambda now: (now["verdicts"]["task"] or {}).get("progress"))["verdicts"]
    assert (endless["playing"], after["playing"], after["levels"].get("1")) == ("1", "2", None)
    for worker in psutil.Process(bench.process.pid).children():
        if "spawn_main" in " ".join(worker.cmdline()):
            worker.kill()
    assert "worker process ended" in bench.verdicts()["task"]["error"]["message"]
    bench.post("scope", scope={})
    assert bench.verdicts()["levels"]["2"]["text"] == "too hard"


@slow
def test_a_level_whose_runs_all_break_ends_the_check_with_its_fault(bench, game):
    bench.verdicts()
    edit(game / "model.py", "toss.time = 60.0", "toss.time = 60 // (toss.level.pay - 10)")
    found = bench.when(lambda now: now["verdicts"]["status"] == "failed")["verdicts"]
    assert list(found["levels"]) == ["1"]
    assert "300 runs broke" in found["answer"] and "model.py:" in found["answer"]


@slow
def test_the_verdicts_follow_a_file_that_the_model_imports_from_outside_the_game(server, game):
    home = game.parent
    (home / "parts").mkdir()
    (home / "parts/luck.py").write_text("BONUS = 0.0\n")
    plan = (game / "balance_lab.toml").replace(home / "balance_lab.toml")
    plan.write_text(f'project = "game"\n{plan.read_text()}')
    model = (game / "model.py").replace(home / "model.py")
    edit(model, "from enum", "from parts.luck import BONUS\nfrom enum")
    edit(model, "level.odds", "level.odds + BONUS")
    server.post("scope", scope={})
    server.post("open_game", folder=str(home))
    assert server.verdicts()["levels"]["1"]["text"] == "OK"
    (home / "parts/luck.py").write_text("BONUS = 0.29\n")
    server.when(lambda now: now["verdicts"]["levels"].get("1", {}).get("text") == "too easy")


@slow
def test_a_query_can_be_cancelled_and_holds_up_no_verdict(bench):
    bench.verdicts()
    endless = bench.post("query", slot="sql", sql="SELECT sum(hash(range)) FROM range(1e15::INT8)")
    until(lambda: bench.get("state")["tasks"]["sql"]["status"] == "running")
    bench.edit("levels", "odds", "0.1", ids=["2"])
    assert bench.verdicts()["status"] == "done"
    bench.post("cancel", task=endless["id"])
    assert bench.ended("sql")["status"] == "cancelled"
    bench.post("query", slot="sql", sql="SELECT count(*), 9007199254740993 FROM simulate_runs")
    assert bench.get("query_rows", task=bench.ended("sql")["id"])["rows"] == [
        [600, "9007199254740993"]
    ]


@slow
def test_exports_have_the_bytes_of_the_command_line(bench, game, tmp_path):
    bench.post("scope", scope={}, seed=7)
    bench.edit("levels", "odds", "0.3", ids=["1"])
    whole, out = bench.verdicts()["whole"], tmp_path / "out"
    options = ["--project", game, "--seed", 7, "--set", f"{ODDS}=0.3", "--out", out, "--save-runs"]
    printed = balance_lab("simulate", *options, "--json").out
    assert bench.get("result_json", task=whole).decode() == printed
    assert json.loads(printed)["overrides"]
    listed = {name for result in bench.get("exports") for name, _ in result["files"]}
    assert listed == {file.name for file in out.iterdir()} - {"meta.json"}
    balance_lab("report", out)
    balance_lab("project", "pack", out / "project.zip", "--project", game)
    for route in ("make_report", "make_archive"):
        bench.post(route)
        assert bench.ended("export")["status"] == "done"
    for name in (*listed, "report.html", "project.zip"):
        assert bench.get("export", name=name) == (out / name).read_bytes(), name
