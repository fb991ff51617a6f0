"""Every study plays through the lab, and so gets its notices, its count and its faults."""

import re

import pytest

import balance_lab as api
from balance_lab.lab.monitor import Cancelled, Monitor, Noticed, Partial
from balance_lab.notices import Code, notice
from tests.cli.running import balance_lab
from tests.labs import codes, listening
from tests.matrix.scripted import ScriptedRunner, matrix_of, wins

SEED = notice("FIXED_SEED", "the game sets a fixed seed", "res://world.gd", 3)
PLAN = """
[params]
from = "data.json"
[gate]
calibration_waiver = "it is scripted"
{gate}
[loadout.default]
inputs = {{ cards = ["bash"] }}
[knob.hp]
address = "data.json::hp"
range = [8, 12]
[mode.rush]
[[target]]
metric = "win_rate"
mode = "rush"
band = [0.7, 0.9]
"""
MORE = '[matchups]\nseats = ["a", "b"]\npicks = [1, 2]\n[career]\ncareers = 5\nminutes = 3\n'


@pytest.fixture
def doubted(game, monkeypatch):
    monkeypatch.setattr(ScriptedRunner, "notices", lambda runner, data: [SEED])
    return lambda gate="", more="": game(wins(0.8, time=60.0), PLAN.format(gate=gate) + more)


@pytest.mark.parametrize(
    "command",
    [
        "simulate",
        "mode rush",
        "replay --run 0",
        "career",
        "population --players 200 --days 2",
        "matchups --runs 20",
        "ablate --runs 20",
        "compare --set data.json::hp=9",
        "sweep --runs 20",
        "bruteforce",
        "tune",
        "gate",
    ],
)
def test_a_runners_notice_is_in_every_played_result_once(doubted, command):
    doubted(more=MORE)
    result = balance_lab("--json", *command.split()).document
    assert result["notices"].count(SEED) == 1
    assert result["fingerprint"] == "scripted"
    assert SEED["message"] in balance_lab(*command.split()).out


def test_a_saved_results_notices_pass_to_what_is_made_from_it(doubted):
    lab = listening(doubted(), Noticed, lambda event: None)
    played = api.simulate(lab)
    assert api.diff(played, played)["notices"] == [SEED]
    assert api.recommend(api.sweep(lab, runs=20))["notices"] == [SEED]


def test_each_study_on_one_lab_has_its_own_notices_and_count(doubted, monkeypatch):
    heard = []
    lab = listening(doubted(), Noticed, heard.append)
    first, second = api.simulate(lab, runs=10), api.simulate(lab, runs=20)
    monkeypatch.setattr(ScriptedRunner, "notices", lambda runner, data: [])
    third = api.simulate(lab, runs=30)
    assert [codes(one) for one in (first, second, third)] == [["FIXED_SEED"], ["FIXED_SEED"], []]
    assert [one["total_runs"] for one in (first, second, third)] == [10, 20, 30]
    assert heard == [Noticed(SEED)] * 2


@pytest.mark.parametrize(
    ("gate", "passes"),
    [
        ("", True),
        ("strict = true", False),
        ('strict = true\nallow_notices = ["REAL_CLOCK"]', False),
        ('strict = true\nallow_notices = ["FIXED_SEED"]', True),
    ],
)
def test_a_strict_gate_fails_on_a_notice_that_the_plan_does_not_allow(doubted, gate, passes):
    doubted(gate)
    ran = balance_lab("--json", "gate", "--update")
    check = ran.document["checks"][-1]
    assert (check["name"], check["passed"], ran.document["updated"]) == ("notices", passes, passes)
    assert (ran.code, codes(ran.document)) == (int(not passes), ["FIXED_SEED"])


def test_cells_are_streamed_at_each_look_and_end_as_the_results(game):
    rates, rows = {"1": 0.82, "2": 0.725}, []
    lab = game(wins(lambda setup: rates[setup.level]), matrix=matrix_of(2))
    result = api.gate(listening(lab, Partial, rows.append))
    assert [one.row["verdict"] for one in rows[:2]] == ["OK", "INCONCLUSIVE"]
    assert list({one.key: one.row for one in rows}.values()) == result["cells"]


def test_a_cancelled_study_plays_no_more(game):
    lab = game(wins(0.8), matrix=matrix_of(30))

    class Impatient(Monitor):
        def check(self):
            if lab.runner.batch_sizes:
                raise Cancelled

    with pytest.raises(Cancelled):
        api.simulate(type(lab)(lab.workspace, monitor=Impatient()), runs=4000)
    assert lab.runner.batch_sizes == [52_000]


def test_no_study_goes_round_the_door(repository):
    package = repository / "balance_lab"
    files = [*package.glob("studies/**/*.py"), *package.glob("sampling/*.py")]
    direct = re.compile(r"(?<!\bone)\.runner\b(?! import)|Runner\(")
    assert len(files) > 50
    assert [file.name for file in files if direct.search(file.read_text("utf-8"))] == []


def test_the_manual_explains_every_code(repository):
    page = (repository / "docs/notices.md").read_text("utf-8")
    assert re.findall(r"^\| `([A-Z_]+)`", page, re.MULTILINE) == list(Code.__args__)
