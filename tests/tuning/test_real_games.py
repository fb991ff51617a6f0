import shutil

from balance_lab import open_lab, set_values, simulate, tune
from balance_lab.runners.engine.questions import value_question

HP_SCALE = "res://data/levels/level_3.tres::hp_scale"
BOT = """extends RefCounted
const BOSS_HEALTH := 20

func play(run) -> Dictionary:
	return {"won": run.stream("hits").randi_range(1, 100) > BOSS_HEALTH}
"""
PLAN = """[runner]
bot = "res://bot.gd"
[matrix]
styles = ["average"]
[[target]]
metric = "win_rate"
band = [0.55, 0.7]
"""


def test_a_level_of_the_reference_game_is_mended_and_godot_loads_it(repository, tmp_path, godot):
    for name in ("godot_project", "extract"):
        shutil.copytree(repository / name, tmp_path / name, ignore=shutil.ignore_patterns(".godot"))
    shutil.copy(repository / "balance_lab.toml", tmp_path)
    with open_lab(tmp_path) as lab:
        set_values(lab, {HP_SCALE: round(lab.project.value(HP_SCALE) * 1.5, 2)})
    with open_lab(tmp_path) as lab:
        result = tune(lab, "enemy_hp", levels=3, budget=24_000, write=True)
    (edit,) = result["edits"]
    with open_lab(tmp_path, godot=godot) as lab:
        assert simulate(lab, levels=3, runs=2000)["levels"][0]["verdict"] == "OK"
        (held,) = lab.workspace.local_runner("engine").ask(lab.data, [value_question(HP_SCALE)])
    assert held["values"] == [edit["new"]] != [edit["old"]]


def test_a_constant_is_tuned_through_the_engine(write_files, godot):
    files = {"project.godot": "config_version=5\n", "bot.gd": BOT, "balance_lab.toml": PLAN}
    root = write_files(files)
    with open_lab(root, godot=godot, jobs=1) as lab:
        result = tune(lab, "bot.gd::BOSS_HEALTH=20:56:18", write=True)
    assert (result["confirmed"], result["runner"]) == (True, "engine")
    assert (root / "bot.gd").read_text() == BOT.replace(":= 20", ":= 38")
