"""What the server tells the dock, and what it refuses."""

import json
from contextlib import closing

import pytest

import balance_lab as api
from balance_lab.workbench.dock_api import PROTOCOL
from balance_lab.workbench.dock_rows import of_verdicts
from balance_lab.workbench.open_level import level_of
from tests.jobs.asking import edit, until
from tests.workbench.serving import Refused, Server


def state(server, condition=lambda now: now["levels"], **asked):
    asked = {"protocol": PROTOCOL, "seen": -1, "level": "2", "files": []} | asked
    return until(lambda: condition(now := server.post("dock/state", **asked)) and now)


def saying(server, words):
    return state(server, lambda now: words in json.dumps(now))


@pytest.mark.slow
def test_a_fix_is_written_only_as_it_was_shown(game, repository):
    level = game / "levels/2.tres"
    edit(level, "0.7", "0.2")
    edit(game / "balance_lab.toml", '[career]\nfirst_clear = "level.pay"', "")
    with closing(Server("--project", game)) as server:
        first = state(server, level="gone", files=["res://levels/2.tres", "res://rules.gd"])
        assert (first["level"], first["is_due"]) == ("2", True)
        assert (
            server.post("dock/state", protocol=PROTOCOL, seen=first["version"], level="2", files=[])
            == {}
        )
        with pytest.raises(Refused, match="another version"):
            state(server, protocol=PROTOCOL + 1)
        with pytest.raises(Refused, match="no confirmed fix"):
            server.post("dock/apply", seal="")

        server.edit("levels", "odds", "0.7", ids=["2"])  # pending on the page, so not the dock's
        server.post("dock/check", level="2")
        assert not saying(server, "too hard")["is_due"]
        server.post("discard")
        assert not state(server)["is_due"]
        server.post("scope", scope={}, seed=7)
        assert not saying(server, "seed or the runner has changed")["is_current"]
        server.post("scope", scope={})

        server.post("dock/fix", level="2")
        seal = saying(server, "Apply")["offer"]["seal"]
        edit(level, "pay = 20", "pay = 21")
        assert saying(server, "may no longer hold")["is_due"]
        with pytest.raises(Refused, match="no longer the one that was shown"):
            server.post("dock/apply", seal=seal)
        edit(level, "0.2", "0.3")
        assert "Apply" not in saying(server, "changed on disk")["actions"]
        assert "odds = 0.3" in level.read_text()

        edit(game / "balance_lab.toml", "[0.1, 0.9]", "[0.1, 0.3]")
        server.post("dock/fix", level="2")
        assert not saying(server, "so nothing is written")["offer"]
        with pytest.raises(Refused, match="no confirmed fix"):
            server.post("dock/apply", seal=seal)

        server.post("open_game", folder=str(repository / "tests/engine/dice"))
        assert not saying(server, "another game")["verdicts"]
        with pytest.raises(Refused, match="another game"):
            server.post("dock/check", level="1")


def test_a_figure_of_the_sequential_rule_has_its_runs(game):
    edit(game / "levels/2.tres", "0.7", "0.1")
    with api.open_lab(game) as lab:
        rows = of_verdicts(api.simulate(lab, levels=2, rule="sequential"))
    (figures,) = (row["figures"] for row in rows if "strip" in row)
    assert "".join(text for text, _ in figures).endswith(", band 60-80%, in 30 runs")


SCENE = '[gd_scene format=3]\n\n[node name="A" type="Timer"]\nwait_time = 2.0\n'
TABLE = 'const LEVELS = {"cave": {"map": "res://a.tscn"}, "keep": {"map": "res://b.tscn"}}\n'
ROWS = '[catalog.levels]\nfrom = "game.gd::LEVELS"\n'
LISTED = "[matrix]\nlevels = [1, 2]\n"


@pytest.mark.parametrize(
    ("plan", "file", "level"),
    [
        (ROWS, "b.tscn", "keep"),
        (ROWS, "game.gd", None),
        (ROWS, "maps/Cave.tscn", "cave"),
        (LISTED, "Level_02.tscn", "2"),
        (LISTED, "enemy_2.tscn", None),
        (LISTED + '[knob.a]\naddress = "w{level}.tscn::.:wait_time"\n', "w2.tscn", "2"),
    ],
)
def test_the_level_of_an_open_file(write_files, plan, file, level):
    files = {"project.godot": "", "a.tscn": SCENE, "b.tscn": SCENE, "game.gd": TABLE}
    with api.open_lab(write_files({**files, "balance_lab.toml": plan})) as lab:
        assert level_of(lab, f"res://{file}") == level
