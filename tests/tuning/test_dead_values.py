"""Each command that edits a value which the game does not play with says so, before any run."""

import pytest

import balance_lab
from balance_lab import BalanceLabError
from balance_lab.lab.model_notices import start_up_notices
from balance_lab.lab.monitor import Noticed
from balance_lab.lab.workspace import Workspace
from tests.cli.running import balance_lab as command
from tests.labs import codes, listening
from tests.reading.overwritten_game import GAME, animation, instance, node, player, scene, tracks

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

DEAD, LIVE = "res://nest.tscn::.:enemy_count", "res://cave.tscn::Nest:enemy_count"
ANIMATED, KEY = "res://axe.tscn::.:damage", "res://axe.tscn::swing::tracks/0/keys.values[0]"
FILES = {
    "nest.gd": "extends Node\n@export var enemy_count := 1\n",
    "nest.tscn": scene("nest.gd", node(".", "nest.gd", "enemy_count = 30")),
    "cave.tscn": scene("nest.tscn", node("."), instance("Nest", "nest.tscn", "enemy_count = 12")),
    "axe.gd": "extends Node\n@export var damage := 8\n",
    "axe.tscn": scene(
        "axe.gd",
        animation("swing", tracks(".:damage")),
        node(".", "axe.gd"),
        player("Player", 'libraries/ = SubResource("swings")', 'autoplay = &"swing"'),
    ),
}


class StoppedError(Exception):
    pass


@pytest.fixture(params=["kernel", "engine"])
def unplayable(request, toy, write_files, monkeypatch):
    """Makes a lab whose first run raises, and the list of the notices that it has given."""

    def stop(*_):
        raise StoppedError

    def make(**options):
        write_files(FILES)
        lab, heard = toy(runner=request.param, **options), []
        monkeypatch.setattr(Workspace.local_runner(None, ""), "play", stop)
        return listening(lab, Noticed, lambda event: heard.append(event.notice)), heard

    return make


@pytest.mark.parametrize("study", ["tune", "bruteforce", "sweep"])
def test_a_dead_knob_is_refused_and_a_doubtful_one_has_a_notice(unplayable, study):
    lab, heard = unplayable()
    with pytest.raises(BalanceLabError, match="would change nothing") as refusal:
        getattr(balance_lab, study)(lab, knobs=[f"{DEAD}=1:30"])
    assert (refusal.value.file, refusal.value.line) == ("res://cave.tscn", 5)
    assert LIVE in refusal.value.hint
    with pytest.raises(StoppedError):
        getattr(balance_lab, study)(lab, knobs=[f"{ANIMATED}=1:30"])
    [notice] = [one for one in heard if one["code"] == "EDIT_MAY_NOT_REACH"]
    assert (notice["file"], notice["line"]) == ("res://axe.tscn", 6)
    assert KEY in notice["message"]


def test_a_what_if_is_noticed_before_the_first_run(unplayable):
    lab, heard = unplayable(overrides={DEAD: 3, ANIMATED: 50, LIVE: 4, KEY: 9})
    with pytest.raises(StoppedError):
        balance_lab.simulate(lab)
    dead, animated = (one["message"] for one in heard if one["code"] == "EDIT_MAY_NOT_REACH")
    assert dead.startswith(f"{DEAD} does not reach the game")
    assert dead.endswith(LIVE)
    assert animated.startswith(f"{ANIMATED} may not reach the game")


def test_set_and_a_sheet_write_a_dead_value_and_say_so_once(write_files):
    root = write_files({**FILES, "project.godot": "", "n.csv": f"address,value\n{DEAD},4\n"})
    ran = command("set", f"{DEAD}=3", "--project", root)
    assert (ran.code, ran.out.count(LIVE)) == (0, 1)
    assert "enemy_count = 3\n" in (root / "nest.tscn").read_text()
    sheet = command("params", "import", root / "n.csv", "--json", "--project", root).document
    assert codes(sheet) == ["EDIT_MAY_NOT_REACH"]
    assert LIVE in sheet["edits"][0]["notes"][0]
    assert not command("set", f"{LIVE}=3", "--json", "--project", root).document["notices"]


def test_init_binds_the_live_value(write_files):
    root = write_files({**FILES, "project.godot": ""})
    result = command("init", "--json", "--project", root).document
    assert set(result["not_bound"]) == {DEAD, ANIMATED}
    assert LIVE in result["not_bound"][DEAD]
    assert list(balance_lab.inspect(balance_lab.open_lab(root))["params"].values()) == [LIVE]


def test_a_what_if_names_who_else_holds_its_resource(toy):
    toy()
    arguments = ("--set", "gun.tres::metadata/damage=2", "--runs", 20)
    holders = "res://gun.tres is used by res://levels/1.tres, res://levels/2.tres"
    for study in ("compare", "simulate"):
        assert holders in command(study, *arguments).out
    [notes] = command("compare", *arguments, "--json").document["override_notes"].values()
    assert holders in notes[0]
    assert "override_notes" not in command("inspect", "--set", "rules.json::lives=2", "--json").out


def test_a_model_is_told_of_a_formula_that_reads_what_start_up_changes(write_files):
    plan = '[runner]\nmodel = "scripted"\n[formula.power]\nat = "game.gd::ogre_power"\n'
    root = write_files({**GAME, "balance_lab.toml": plan})
    [notice] = start_up_notices(balance_lab.open_lab(root).data)
    assert (notice["code"], notice["file"]) == ("CHANGED_AT_START_UP", "res://level.gd")
    assert "res://ogre.tres::hp" in notice["message"]
    with pytest.warns(UserWarning, match="it reads res://ogre.tres::hp as loaded"):
        assert balance_lab.open_project(root).formula("game.gd::ogre_power")(3) == 3
