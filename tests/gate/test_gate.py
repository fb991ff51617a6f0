import json
from itertools import islice
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import numpy as np
import pytest
from markdown_it import MarkdownIt

from balance_lab import disttest, gate
from balance_lab.results.schema import shipped_schema
from balance_lab.studies.gate.study import CHECKS
from balance_lab.views.render.markdown import text
from tests.cli.running import balance_lab
from tests.labs import seeded
from tests.matrix.scripted import matrix_of, target, wins

WAIVER = '[gate]\ncalibration_waiver = "it is scripted"\n'
BOTH = matrix_of(2, inputs=("mouse", "touch"))
CHEST = '[distribution.chest]\nroll = "loot.gd::roll"\nweights = "loot.gd::ODDS"\ndraws = 1000'
LOOT = 'const ODDS = {{"gem": 1, "coin": 3}}\nstatic func roll():\n\treturn {}\n'
SNAPSHOT = Path("golden/snapshot.json")


def run_gate(*arguments):
    """The exit code, the failed checks' details by name, and the document."""
    ran = balance_lab("--json", "gate", *arguments)
    assert ran.code != 2, ran.err
    checks = ran.document["checks"]
    assert tuple(check["name"] for check in checks) == CHECKS
    failures = {one["name"]: one["detail"] for one in checks if one["status"] == "failed"}
    assert all(one["advice"] for one in checks if one["name"] in failures)
    return ran.code, failures, ran.document


def test_a_snapshot_is_needed_and_an_intended_change_is_accepted(game):
    game(wins(0.88), WAIVER, BOTH)
    assert run_gate()[:2] == (1, {"snapshot": "there is no golden/snapshot.json to compare with"})
    assert not SNAPSHOT.exists()
    assert run_gate("--update")[:2] == (0, {})
    accepted = SNAPSHOT.read_bytes()
    jsonschema.validate(json.loads(accepted), shipped_schema("snapshot"))
    assert run_gate("--seed", 7, "--out", "out")[:2] == (0, {})
    assert balance_lab("diff", SNAPSHOT, "out").code == 0

    game(wins(lambda setup: 0.77 if setup.level == "2" else 0.88), WAIVER, BOTH)
    code, failures, _ = run_gate()
    assert (code, [*failures]) == (1, ["snapshot"])
    assert "level 2, average, mouse: wins went from" in failures["snapshot"]
    assert SNAPSHOT.read_bytes() == accepted
    assert run_gate("--update")[2]["updated"]
    assert run_gate()[:2] == (0, {})


def test_a_level_that_fails_only_on_touch_fails_and_is_not_accepted(game):
    rules = wins(lambda setup: 0.5 if (setup.level, setup.input_model) == ("2", "touch") else 0.8)
    game(rules, WAIVER, BOTH)
    code, failures, document = run_gate("--update")
    assert (code, document["updated"], SNAPSHOT.exists()) == (1, False, False)
    assert "1 of 4 cells: level 2, average, touch: TOO_HARD" in failures["matrix"]
    assert "for a band of 65% to 92%" in failures["matrix"]
    assert "What to do" in balance_lab("gate").out
    assert balance_lab("gate", "--update", "--set", "data.json::hp=1").code == 2


def test_only_undecided_cells_get_more_runs(game):
    rates = {"1": 0.82, "2": 0.725, "3": 0.703, "4": 0.4}
    cells = gate(game(wins(lambda setup: rates[setup.level]), WAIVER, matrix_of(4)))["cells"]
    assert [cell["verdict"] for cell in cells] == ["OK", "OK", "INCONCLUSIVE", "TOO_HARD"]
    assert [cells[at]["n"] for at in (0, 2, 3)] == [1000, 16_000, 1000]
    assert cells[1]["n"] in (2000, 4000, 8000)


def test_a_shipped_cell_needs_a_hard_target(game):
    game(wins(0.8), WAIVER + target("win_rate", [0.5, 1], hard="false"))
    assert "level 1, average, mouse: it has no hard target" in run_gate()[1]["matrix"]


SHORT = {"metric": "time", "band": [0, 1]}  # which every run misses


@pytest.mark.parametrize(
    ("plan", "cause"),
    [
        (target(**SHORT, style='"afk"'), "toml:10: the target on time is for no cell"),
        (target(**SHORT, input='"touch"'), "for no cell"),
        ("[loadout.rich]\n" + target(**SHORT, loadout='"rich"'), "for no cell"),
        (target(**SHORT, style='"average"') + target("time", [0, 99], level=1), "gives way"),
        (
            '[career]\ncareers = 5\n[[career.target]]\nmetric = "finished"\nband = [0, 0.1]\n'
            'style = "pro"',
            "toml:12: the target on finished is for no player",
        ),
    ],
)
@pytest.mark.slow
def test_a_hard_target_that_is_never_judged_fails(game, plan, cause):
    game(wins(0.8, time=60.0), WAIVER + plan)
    code, failures, document = run_gate("--update")
    assert (code, document["updated"]) == (1, False)
    assert cause in failures["targets"]


def test_a_soft_target_may_be_for_a_cell_that_does_not_ship(game):
    game(wins(0.8, time=60.0), WAIVER + target(**SHORT, style='"afk"', hard="false"))
    assert run_gate("--update")[:2] == (0, {})


def test_no_runs_are_added_to_a_mean_that_a_timeout_has_left_undecided(game):
    rules = wins(0.8, time=60.0, timed_out=lambda luck: luck("late") < 0.01)
    (cell,) = gate(game(rules, WAIVER + target("time", [0, 99])))["cells"]
    assert (cell["verdict"], cell["n"]) == ("INCONCLUSIVE", 1000)


def duel(edge=0.0, **columns):
    """The first seat wins half its duels, and `edge` more for each step that its pick is higher."""

    def rules(setup, luck):
        if "mine" not in setup.inputs:
            return {"won": luck("win") < 0.8}
        mine, theirs = setup.inputs["mine"], setup.inputs["theirs"]
        more = {name: made(luck) for name, made in columns.items()}
        return {"won": luck(f"{mine} {theirs}") < 0.5 + edge * (mine - theirs), **more}

    return rules


@pytest.mark.parametrize(
    ("rules", "keys", "code", "check", "cause"),
    [
        (duel(), "", 0, None, ""),
        (duel(0.2), "", 1, "matchups", "DOMINANT, 2 scores over 55%"),
        # 100 runs would pass this by the search rule.
        (duel(0.05), "runs = 100", 1, "matchups", "2 against the field"),
        (duel(broken=lambda luck: luck("b") < 0.002), "", 3, "errors", "balance_lab matchups"),
    ],
)
def test_matchups_are_signed_off(game, rules, keys, code, check, cause):
    game(rules, WAIVER + f'[matchups]\nseats = ["mine", "theirs"]\npicks = [1, 2]\n{keys}')
    found, failures, document = run_gate("--update", "--out", "out")
    assert (found, document["updated"]) == (code, not code)
    assert document["matchups"]["runs"] >= 1000
    assert cause in failures.get(check, "")
    assert "Matchups" in balance_lab("--json", "report", "out").document["sections"]


@pytest.mark.parametrize(
    ("roll", "code", "cause"),
    [
        ('"gem" if randf() < 0.25 else "coin"', 0, ""),
        ('"gem" if randf() < 0.5 else "coin"', 1, "chest: DIFFERS, "),
        ('"gem" if randf() < 0.25 else "rock"', 1, "rock should never come up"),
        ('["gem"][randi() % 2]', 3, "could not be drawn: res://loot.gd:3"),
    ],
)
def test_distributions_are_tested(game, roll, code, cause):
    game(wins(0.8), WAIVER + CHEST)
    Path("loot.gd").write_text(LOOT.format(roll))
    found, failures, document = run_gate("--update")
    assert (found, document["updated"]) == (code, not code)
    assert cause in failures.get("distributions", "")


@pytest.mark.slow
def test_a_sound_table_that_one_test_fails_by_chance_passes_the_gate(game):
    lab = game(wins(0.8), WAIVER + CHEST)
    Path("loot.gd").write_text(LOOT.format('"gem" if randf() < 0.25 else "coin"'))
    unlucky = list(islice((one for one in seeded(lab, 999) if not disttest(one)["passed"]), 2))
    drawn = [gate(one)["disttest"] for one in unlucky]
    assert [(one["passed"], one["total_runs"]) for one in drawn] == [(True, 5000)] * 2


def test_godot_makes_a_roll_that_the_interpreter_cannot(game, godot):
    game(wins(0.8), WAIVER + CHEST)
    Path("loot.gd").write_text(LOOT.format('"gem" if OS.get_name() and randf() < 0.5 else "coin"'))
    _, failures, document = run_gate("--godot", godot)
    assert document["disttest"]["runner"] == "engine"
    assert "chest: DIFFERS" in failures["distributions"]


def test_an_input_that_ships_is_played_though_the_matrix_lacks_it(game):
    platform = '[platform]\nships = ["desktop", "mobile"]\npauses = true\n'
    lab = game(wins(0.8), WAIVER + platform, matrix_of(inputs=("touch",)))
    assert [cell["input_model"] for cell in gate(lab)["cells"]] == ["touch", "mouse"]


def test_a_fallback_fails_until_the_plan_allows_it(game):
    params = '[params]\nfrom = "data.json"\nfallbacks = { armor = 3, hp = 1 }\n'
    game(wins(0.8), params + WAIVER + 'allow_defaults = ["params.arm"]')
    code, failures, _ = run_gate("--update")
    assert code == 1
    assert failures["defaults"].endswith(": params.armor = 3 (default!), from balance_lab.toml:10")
    game(wins(0.8), params + WAIVER + 'allow_defaults = ["params.arm*"]')
    assert run_gate("--update")[:2] == (0, {})


def test_a_changed_shape_fails_and_a_changed_number_is_listed(game):
    plan = WAIVER + '[formula.hp]\nat = "rules.gd::hp"\nshape = "{base} + wave"\n'
    game(wins(0.8), plan)
    source = "static func hp(wave: int) -> int:\n\treturn {}\n"
    Path("rules.gd").write_text(source.format("10 + wave"))
    assert run_gate("--update")[0] == 0
    Path("rules.gd").write_text(source.format("12 + wave"))
    (change,) = run_gate()[2]["snapshot"]["changed_values"]
    assert (change["old"], change["new"]) == (10, 12)
    Path("rules.gd").write_text(source.format("10 * wave"))
    code, failures, document = run_gate("--out", "out")
    assert (code, [*failures], document["checks"][-1]["status"]) == (1, ["formulas"], "not_run")
    assert "the game: 10 * wave" in failures["formulas"]


def test_runs_that_do_not_repeat_fail(game):
    unseeded = np.random.default_rng(0)
    game(wins(0.8, score=lambda luck: unseeded.random(len(luck("n")))), WAIVER)
    code, failures, _ = run_gate()
    assert (code, [*failures]) == (1, ["repeatability"])
    assert "run 0: metric score was" in failures["repeatability"]


def test_one_broken_run_fails_though_the_cell_is_in_band(game):
    game(wins(0.8, broken=lambda luck: luck("b") < 0.002), WAIVER)
    code, failures, document = run_gate("--update")
    assert (code, document["cells"][0]["verdict"], document["updated"]) == (3, "OK", False)
    assert "res://rules.gd:12: index 9 is out of range\nbalance_lab replay" in failures["errors"]


def test_a_model_with_no_bot_needs_a_waiver(game):
    game(wins(0.8), '[gate]\ncalibration_waiver = " "')
    assert "no bot" in run_gate()[1]["calibration"]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda saved: "<<<<<<< HEAD\n" + saved, "not valid JSON"),
        (lambda saved: saved.replace('"kernel"', '"engine"'), "engine runner"),
        (lambda saved: saved.replace('"session_id": "2"', '"session_id": "9"'), "no longer played"),
    ],
)
@pytest.mark.slow
def test_a_snapshot_that_does_not_fit_fails_and_can_be_made_again(game, spoil, cause):
    game(wins(0.8), WAIVER, BOTH)
    run_gate("--update")
    saved = SNAPSHOT.read_text()
    SNAPSHOT.write_text(spoil(saved))
    assert cause in run_gate()[1]["snapshot"]
    assert (run_gate("--update")[0], SNAPSHOT.read_text()) == (0, saved)


def rendered(markdown):
    """The kinds of token that it makes, and its text."""
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown)
    inline = [child for token in tokens for child in token.children or ()]
    words = "".join(token.content.replace("<br>", "\n") for token in inline).replace("\u2060", "")
    return {token.type for token in (*tokens, *inline) if token.content != "<br>"}, words


NAMES = ["<script>", "=cmd()", "a|b\\|c", "[x](y) ![i](j)", "**b** _i_ `c` ~~s~~", "&lt;", "森"]
NAMES += ["# 1", "- a", "1. a", "a\n\n> b", "@all #1 https://a.example :x:", "]]>", "__a__b_c"]


@pytest.mark.parametrize("name", NAMES)
def test_a_name_stays_text_in_markdown(name):
    for template in ("{}", "- {}", "| {} |\n| --- |"):
        kinds, words = rendered(template.format(text(name)))
        assert (kinds, words) == (rendered(template.format("plain"))[0], name)


def test_the_summary_and_junit_name_the_cells_and_the_values_that_changed(game):
    levels = {name: {"hp": 1} for name in ("<script>", "=cmd()|\x01")}
    plan = WAIVER + '[catalog.levels]\nfrom = "levels.json"\n[params]\nhp = "data.json::hp"\n'
    matrix = '[matrix]\nstyles = ["average"]\n'
    game(wins(0.8), plan, matrix)
    Path("levels.json").write_text(json.dumps(levels))
    assert run_gate("--update")[0] == 0
    game(wins(0.4), plan, matrix)
    Path("levels.json").write_text(json.dumps(levels | {"<script>": {"hp": 2}}))
    run_gate("--out", "out", "--set", "data.json::hp=11")

    summary = Path("out/summary.md").read_text()
    (row,) = [line for line in summary.splitlines() if line.startswith("| &lt;script&gt; |")]
    _, _, cells, values, _ = row.split("|")
    assert ("now TOO_HARD" in cells, values.endswith("hp: 1.0 -&gt; 2.0 ")) == (True, True)
    kinds, words = rendered(summary)
    assert not kinds & {"html_inline", "html_block", "link_open"}
    assert "res://data.json::hp: 10.0 -> 11.0" in words

    suite = ElementTree.parse("out/junit.xml").find("testsuite")
    failures = {
        case.get("name"): case.findtext("failure") for case in suite if case.findtext("failure")
    }
    assert (suite.get("tests"), suite.get("failures")) == (str(len(CHECKS)), "2")
    assert "level <script>, average" in failures["matrix"]
    assert "level =cmd()|\\x01, average" in failures["snapshot"]


def test_a_mode_is_judged_on_its_own_targets(game):
    rules = wins(lambda setup: 0.8 * (setup.mode == "campaign"), time=lambda luck: 90 + luck("t"))
    plan = WAIVER + "[mode.endless]\nwins = false\n"
    game(rules, plan)
    assert "endless mode: it has no hard target" in run_gate()[1]["modes"]
    game(rules, plan + target("time", [100, 200], mode='"endless"'))
    assert "endless mode: TOO_LOW, mean time 90.5" in run_gate()[1]["modes"]
    game(rules, plan + target("time", [60, 200], mode='"endless"'))
    assert run_gate("--update")[:2] == (0, {})


def career_rules(first_pays=10, minutes=1, first_wins=0.85):
    def rules(setup, luck):
        first = setup.level == "1"
        won = luck("win") < (first_wins if first else 0.8)
        return {"won": won, "time": 60.0 * minutes, "currency": won * (first_pays if first else 10)}

    return rules


@pytest.mark.parametrize(
    ("changes", "plan", "check", "cause"),
    [
        ({}, "", None, ""),
        ({"first_pays": 30}, "", "careers", "DOMINANT_FARM, average, mouse: level 1"),
        ({"minutes": 20}, "", "cadence", "REWARD_DROUGHT"),
        ({}, '[[career.target]]\nmetric = "final_balance"\nband = [0, 5]', "careers", "TOO_HIGH"),
        # Every career finishes, but 200 of them cannot show that 99.9% would.
        (
            {},
            '[[career.target]]\nmetric = "finished"\nband = [0.999, 1]',
            "careers",
            "INCONCLUSIVE",
        ),
    ],
)
@pytest.mark.slow
def test_careers_and_their_cadence(game, changes, plan, check, cause):
    career = '[career]\ncareers = 200\nsitting_minutes = 60\npay = "metric.currency"\n'
    game(career_rules(**changes), WAIVER + career + plan, matrix_of(2))
    code, failures, document = run_gate("--update", "--out", "out")
    assert (code, [*failures]) == ((1, [check, "snapshot"]) if check else (0, []))
    assert cause in failures.get(check, "")
    assert document["career"]["careers"] == 200


def test_a_population_with_a_target(game):
    plan = WAIVER + '[career]\npay = "metric.currency"\n[population]\nplayers = 400\ndays = 3\n'
    plan += '[[population.target]]\nmetric = "retention"\nday = 3\nband = '
    game(career_rules(), plan + "[0.1, 0.5]", matrix_of(2))
    assert "day 3: TOO_HIGH, mean retention" in run_gate()[1]["population"]
    game(career_rules(), plan + "[0.5, 1]", matrix_of(2))
    assert "population" not in run_gate()[1]


def test_a_shared_value_is_listed_once_with_the_levels_that_reach_it(game, write_files):
    head = '[gd_resource type="Resource" format=3]\n'
    head += '[ext_resource type="Script" path="res://unit.gd" id="s"]\n'
    body = '[resource]\nscript = ExtResource("s")\n'
    level = head + '[ext_resource type="Resource" path="res://rat.tres" id="r"]\n' + body
    level += 'hp = 1\nfoes = [ExtResource("r"), ExtResource("r")]\n'
    script = "extends Resource\n@export var hp := 0\n@export var foes := []\n"
    write_files({"unit.gd": script, "rat.tres": head + body + "hp = 5\n"})
    write_files({"levels/a.tres": level, "levels/b.tres": level})
    plan = WAIVER + '[catalog.levels]\nfrom = "levels/*.tres"\n[params]\nhp = "rat.tres::hp"'
    game(wins(0.8), plan, '[matrix]\nstyles = ["average"]\n')
    run_gate("--update")
    changes = run_gate("--set", "rat.tres::hp=6")[2]["snapshot"]["changed_values"]
    assert changes == [{"address": "res://rat.tres::hp", "old": 5, "new": 6, "levels": ["a", "b"]}]
