"""The whole study, on a game whose scores are known: strategy i reports row i of a table."""

import json

import pytest

import balance_lab as package
from tests.cli.running import balance_lab
from tests.drift.known import KNOWN, START

TYPES = ("d", "c", "b", "a")

MODEL = """
from balance_lab.model import *

class Game(Data):
    table: Table[Table[int]]
    patch: int
    luck: int

class Play(Run):
    pick: int = given()
    twin: int = given(0)  # gives a strategy luck of its own, and changes nothing else
    dice: Stream
    d: int = metric()
    c: int = metric()
    b: int = metric()
    a: int = metric()

@kernel
def start(game, play):
    pass

@kernel
def step(game, play):
    if play.pick == 4:
        return
    for _ in range(play.twin):
        play.dice.randi()
    best = game.table[game.patch][play.pick] + play.dice.randi_range(-game.luck, game.luck)
    play.d = best if play.pick == 0 else 0
    play.c = best if play.pick == 1 else 0
    play.b = best if play.pick == 2 else 0
    play.a = best if play.pick == 3 else 0
    play.finish(True)

MODEL = Model(Game, Play, start=start, step=step, max_steps=5)
"""

BOT = """extends RefCounted

func play(run):
	var data = JSON.parse_string(FileAccess.get_file_as_string("res://data.json"))
	var metrics = {"d": 0, "c": 0, "b": 0, "a": 0}
	var pick = int(run.inputs.pick)
	metrics[metrics.keys()[pick]] = data.table[int(data.patch)][pick]
	return {"won": true, "metrics": metrics}
"""

PLAN = """
[runner]
model = "model.py"
bot = "bot.gd"
[params]
from = "data.json"
[drift]
address = "data.json::patch"
values = [0, 1, 2, 3]
styles = ["pro"]
runs = 1
[drift.strategies]
pick = [0, 1, 2, 3]
[drift.scales]
"""
PLAN += "".join(f"{name} = {{ worst = 0, best = 1000 }}\n" for name in TYPES)
PLAN += "".join(
    f"[drift.types.{name}]\nshare = {share}\nweights = {{ {name} = 1000 }}\n"
    for name, share in zip(TYPES, START, strict=True)
)


@pytest.fixture
def game(write_files):
    def make(*changes, table=tuple(row[0] for row in KNOWN), luck=0):
        plan = PLAN
        for old, new in changes:
            assert old in plan
            plan = plan.replace(old, new, 1)
        data = json.dumps({"table": table, "patch": 0, "luck": luck, "unread": 1})
        files = {"balance_lab.toml": plan, "model.py": MODEL, "bot.gd": BOT, "data.json": data}
        return write_files({"project.godot": "config_version=5\n", **files})

    return make


def drift(root, *arguments):
    ran = balance_lab("drift", "--project", root, "--json", *arguments)
    assert ran.code == 0, ran.out
    return ran.document


def codes(result):
    """But for the one that this game gives at every value."""
    return [one["code"] for one in result["warnings"] if one["code"] != "DISTRIBUTION_DRIFT"]


@pytest.mark.parametrize("runner", ["kernel", pytest.param("engine", marks=pytest.mark.godot)])
def test_the_known_table_comes_out_of_the_command(game, runner, request):
    options = ["--godot", request.getfixturevalue("godot")] if runner == "engine" else []
    result = drift(game(), "--runner", runner, "--jobs", 1, *options)
    assert list(result["initial"].items()) == list(zip(TYPES, START, strict=True))
    assert result["dynamics"] == {"generations": 12, "kappa_permille": 500, "floor_permille": 20}
    for point, (fitness, final, moved) in zip(result["points"], KNOWN, strict=True):
        assert list(point["fitness"].items()) == list(zip(TYPES, fitness, strict=True))
        assert list(point["final"].items()) == list(zip(TYPES, final, strict=True))
        assert (point["drift"], point["label_drift"], len(point["shares"])) == (moved, 0, 13)
        assert [best["inputs"]["pick"] for best in point["best"].values()] == [0, 1, 2, 3]
    assert [point["held_by_floor"] for point in result["points"]] == [[], [], [], ["c"]]
    assert codes(result) == ["HELD_BY_FLOOR"]


def test_label_drift_is_against_the_first_value_and_a_tie_goes_to_the_first_type(game):
    # A strategy that scores 0 for all goes to the first type.
    table = [[9, 9, 9, 9], [9, 9, 9, 8], [9, 9, 0, 0], [9, 9, 9, 0]]
    result = drift(game(table=table))
    assert [point["label_drift"] for point in result["points"]] == [0, 0, 500, 250]
    assert [point["label_jump"] for point in result["points"]] == [False, False, True, False]
    assert result["points"][2]["labels"] == {"d": 3, "c": 1, "b": 0, "a": 0}
    assert codes(result) == ["LABEL_JUMP"]


def test_a_score_weighs_scaled_and_clamped_metrics(game):
    root = game(
        ("weights = { d = 1000 }", "weights = { d = 300, c = 500, win_rate = 200 }"),
        ("d = { worst = 0, best = 1000 }", "d = { worst = 0, best = 100 }"),
        ("c = { worst = 0, best = 1000 }", "c = { worst = 10, best = -30 }"),
    )
    assert drift(root, "--value", 0)["points"][0]["fitness"]["d"] == 300 + 125 + 200


TWINS = ("pick = [0, 1, 2, 3]", f"pick = [0, 1, 2, 3]\ntwin = {list(range(100))}")


@pytest.mark.slow
def test_fitness_is_not_the_luckiest_of_equal_strategies(game):
    # Each is worth 500. The best of 100 single runs would score about 890.
    root = game(TWINS, table=[[500] * 4], luck=400)
    fitness = []
    for seed in range(20):
        with package.open_lab(root, seed=seed) as lab:
            fitness.append(package.drift(lab, values=[0])["points"][0]["fitness"]["d"])
    assert sum(fitness) / 20 == pytest.approx(500, abs=40)  # 3 standard errors of 320 runs


def test_luck_that_relabels_is_reported(game):
    # Three strategies in four toss a coin between their own type and the first.
    result = drift(game(TWINS, table=[[0] * 4], luck=400), "--value", 0)
    assert result["label_noise"] == pytest.approx(375, abs=115)  # 3 standard errors of 100 tosses
    assert "NOISY_LABELS" in codes(result)


def test_a_knob_from_the_command_line_that_nothing_reads(game):
    result = drift(game(), "--address", "data.json::unread", "--value", 1, "--value", 2)
    assert result["address"] == "res://data.json::unread"
    assert [point["value"] for point in result["points"]] == [1, 2]
    assert codes(result) == ["DEAD_KNOB"]


def test_a_strategy_that_never_ends_has_no_label(game):
    result = drift(game(("pick = [0, 1, 2, 3]", "pick = [4, 0, 1, 2, 3]")), "--value", 0)
    assert result["timed_out"] == 2
    assert result["points"][0]["labels"] == dict.fromkeys(TYPES, 1)
    assert tuple(result["points"][0]["fitness"].values()) == KNOWN[0][0]
    assert codes(result) == ["TIMED_OUT"]


def test_a_broken_run_stops_it_and_names_the_strategy(game):
    ran = balance_lab("drift", "--project", game(("pick = [0, 1, 2, 3]", "pick = [0, 7]")))
    assert ran.code == 3
    assert "model.py:" in ran.err and '{"pick": 7}' in ran.err


def test_the_view_says_that_the_shares_are_constructed(game):
    out = balance_lab("drift", "--project", game()).out
    assert "constructed" in out
    assert any(line.split()[-2:] == ["20", "floor"] for line in out.splitlines())


MANY = f"pick = {{ any_of = {list(range(200))} }}"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("share = 400", "share = 40", "shares add up to 640"),
        ("weights = { c = 1000 }", "weights = { c = 100 }", "weights of 'c' add up to 100"),
        ("weights = { c = 1000 }", "weights = { winrate = 1000 }", "Did you mean 'win_rate'"),
        ("c = { worst = 0, best = 1000 }", "c = { worst = 1, best = 1 }", "two different"),
        ("pick = [0, 1, 2, 3]", MANY, "over 65,536 strategies"),
        ("pick = [0, 1, 2, 3]", "pick = { any_of = [1], size = 2 }", "size is more"),
        ("pick = [0, 1, 2, 3]", "pick = [nan]", "nan"),
        ("runs = 1", "floor_permille = 300", "cannot each keep 300"),
        ("runs = 1", "kappa = 300", "kappa_permille"),
        ("runs = 1", "levels = [9]", "unknown level '9'"),
        ('styles = ["pro"]', 'styles = ["pros"]', "Did you mean 'pro'"),
        ("values = [0, 1, 2, 3]", 'values = ["many"]', "many"),
    ],
)
def test_a_bad_plan_is_refused_at_its_line(game, old, new, message):
    root = game((old, new))
    line = (root / "balance_lab.toml").read_text().splitlines().index(new) + 1
    ran = balance_lab("drift", "--project", root)
    assert ran.code == 2
    assert message in ran.err and f"balance_lab.toml:{line}" in ran.err


def test_a_metric_that_no_run_reports_is_refused(game):
    root = game(("a = { worst", "aa = { worst"), ("{ a = 1000 }", "{ aa = 1000 }"))
    ran = balance_lab("drift", "--project", root)
    assert ran.code == 2
    assert "no run reported the metric 'aa'" in ran.err


def test_a_choice_that_the_game_ignores_is_named(game):
    result = drift(game(("pick = [0, 1, 2, 3]", "twin = [0, 1]\npick = [0, 1, 2, 3]")))
    (dead,) = (one for one in result["warnings"] if one["code"] == "DEAD_CHOICE")
    assert "'twin'" in dead["message"]


@pytest.mark.parametrize(("limit", "values"), [("", [0, 1, 2, 3]), ("259", [2, 3]), ("278", [])])
def test_each_value_past_the_limit_of_drift_is_a_warning(game, limit, values):
    key = f"drift_warn_permille = {limit}\n" * bool(limit)
    result = drift(game(("runs = 1\n", f"runs = 1\n{key}")))
    told = [one["message"] for one in result["warnings"] if one["code"] == "DISTRIBUTION_DRIFT"]
    assert [text.split(", most")[0] for text in told] == [
        f"{KNOWN[value][2]} permille of the players change type at the value {value:.1f}"
        for value in values
    ]


def test_a_step_of_each_knob_favours_those_who_gain_more_than_the_mean(game):
    knobs = 'knobs = ["data.json::table[0][1]=552:752:20", "data.json::patch=0:3:1"]'
    root = game(("runs = 1", f"runs = 4\n{knobs}"), luck=30)
    own, patch = drift(root, "--value", 0)["knobs"]
    assert [one["change"] for one in own["types"].values()] == [0, 20, 0, 0]
    assert (own["stepped"], own["favours"], own["disfavours"]) == (672, ["c"], ["d", "b", "a"])
    # All lose, and the mean player loses 19.9.
    assert [one["change"] for one in patch["types"].values()] == [-9, -59, -4, -5]
    assert (patch["favours"], patch["disfavours"]) == (["d", "b", "a"], ["c"])
    assert "-59 ±0" in balance_lab("drift", "--project", root, "--value", 0).out


def test_a_knob_that_only_stirs_the_luck_favours_nobody(game):
    root, found = game(luck=40), []
    for seed in range(40):
        with package.open_lab(root, seed=seed, jobs=1) as lab:
            found += package.drift(lab, values=[0], knobs=["data.json::luck=30:50:5"])["knobs"]
    assert sum(bool(one["favours"] or one["disfavours"]) for one in found) <= 4
    effects = [effect for one in found for effect in one["types"].values()]
    assert 0.9 <= sum(one["ci_low"] <= 0 <= one["ci_high"] for one in effects) / len(effects) < 1
