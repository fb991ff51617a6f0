import subprocess
from dataclasses import replace

import numpy as np
import pytest

from balance_lab import compare
from balance_lab.stats.paired_bootstrap import paired_bootstrap
from tests.cli.running import balance_lab
from tests.tuning import toy as game
from tests.tuning.toy import BAND

HARDER = "levels/1.tres::hp=1.4"
OTHER_TARGETS = """[[target]]
metric = "time"
quantile = 0.9
band = [0, 90]
[[target]]
metric = "currency_per_minute"
band = [10, 100]
"""


def measures(cell):
    return {(one["metric"], one["statistic"]): one for one in cell["measures"]}


def test_differences_match_the_rules_and_name_the_changed_verdict(toy):
    toy(BAND + OTHER_TARGETS)
    result = balance_lab("--json", "compare", "--set", HARDER, "--runs", 2000).document
    first, second = map(measures, result["cells"])
    wins = first["win_rate", "rate"]
    assert wins["diff_ci_low"] < -0.2 < wins["diff_ci_high"]
    assert wins["diff_ci_high"] - wins["diff_ci_low"] < 0.04  # unpaired, it would be 0.06
    assert wins["effect_size"] == pytest.approx(-0.403, abs=0.05)  # Cohen's h, 62% to 42%
    assert first["time", "mean"]["difference"] == pytest.approx(24)
    assert first["time", "quantile"]["difference"] == pytest.approx(24)
    pay = first["currency_per_minute", "mean"]
    assert pay["difference"] == pytest.approx(pay["after"]["value"] - pay["before"]["value"])
    assert pay["difference"] == pytest.approx(3000 / 94 - 3000 / 70, rel=0.05)
    assert not any(one["significant"] or one["difference"] for one in second.values())
    assert [cell["runs_changed"] for cell in result["cells"]] == [2000, 0]
    (change,) = result["verdict_changes"]
    assert (change["session_id"], change["before"], change["after"]) == ("1", "OK", "TOO_HARD")
    assert result["changes"] == [{"address": "res://levels/1.tres::hp", "old": 1.0, "new": 1.4}]
    assert "level 1, average, mouse: OK -> TOO_HARD" in balance_lab("compare", "--set", HARDER).out


def test_a_value_that_several_routes_reach_is_one_change(toy):
    guns = 'from = "levels/*.tres"\nfields = { damage = "metadata/gun.metadata/damage" }\n'
    lab = toy(f"{BAND}[catalog.guns]\n{guns}", overrides={"gun.tres::metadata/damage": 9})
    assert sum(value.value == 9 for value in lab.data.values()) == 2
    changes = compare(lab, runs=10)["changes"]
    assert changes == [{"address": "res://gun.tres::metadata/damage", "old": 8, "new": 9}]


@pytest.mark.slow
def test_a_change_that_only_reshuffles_luck_is_seldom_called_significant(toy):
    def rules(data, setup, luck):
        return {"won": luck(f"{data['salt']} {setup.style} {setup.input_model}") < 0.62}

    lab = toy(BAND, rules, overrides={"rules.json::salt": 1})
    alarms = uncorrected = 0
    for seed in range(200):
        lab = replace(lab, seed=seed)
        result = compare(lab, styles=["afk", "casual", "average", "pro"], runs=300)
        found = [one for cell in result["cells"] for one in cell["measures"]]
        alarms += any(one["significant"] for one in found)
        uncorrected += any(not one["diff_ci_low"] <= 0 <= one["diff_ci_high"] for one in found)
    assert alarms <= 16  # 5% of 200, and twice its standard error
    assert 50 <= uncorrected <= 85  # 1 - 0.95 ** 8 = 34%


def test_the_bootstrap_of_a_quantile_keeps_its_error_rate():
    generator = np.random.default_rng(1)
    samples = generator.exponential(size=(60, 2, 101))
    results = [paired_bootstrap(*pair, lambda side: np.sort(side)[50]) for pair in samples]
    assert sum(p_value <= 0.05 for _, p_value in results) <= 6
    assert sum(found.low <= 0 <= found.high for found, _ in results) >= 54


def test_broken_runs_are_listed_and_left_out_of_the_pairs(toy):
    def rules(data, setup, luck):
        return {**game.usual(data, setup, luck), "broken": luck("bug") < 0.1 * (data["hp"] > 1)}

    toy(BAND, rules)
    ran = balance_lab("--json", "compare", "--set", HARDER, "--level", 1)
    (trouble,) = ran.document["unfinished"]
    assert ran.code == 3
    assert "hp=1.4" in trouble["replay"]
    assert ran.document["cells"][0]["measures"][0]["pairs"] == 300 - trouble["count"] < 300


def test_against_a_git_revision_of_a_game_in_a_subfolder(toy, write_files, tmp_path):
    toy()
    write_files({f"sub/game/{name}": text for name, text in game.files(BAND).items()})

    def git(*words):
        who = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        done = subprocess.run(["git", *who, *words], cwd=tmp_path, check=True, capture_output=True)
        return done.stdout

    git("init")
    git("add", ".")
    git("commit", "-m", "Start")
    write_files({f"sub/game/levels/{n}.tres": game.LEVEL.format(hp=1.4) for n in (1, 3)})
    status = git("status", "--porcelain")
    result = balance_lab("--json", "compare", "HEAD", "--project", "sub/game").document
    assert {"address": "res://levels/1.tres::hp", "old": 1.0, "new": 1.4} in result["changes"]
    assert [change["after"] for change in result["verdict_changes"]] == ["TOO_HARD"]
    assert result["only_after"] == ["level 3, average, mouse"]
    assert git("status", "--porcelain") == status
    ran = balance_lab("compare", "no_such_branch")
    assert ran.code == 2
    assert "cannot read the git revision" in ran.err


def test_it_needs_something_to_compare_with(toy):
    toy()
    ran = balance_lab("compare")
    assert ran.code == 2
    assert "--set" in ran.err
