import math
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from balance_lab.stats.chi_square import draws_to_catch, merge_small
from balance_lab.stats.pulls import PullLaw
from balance_lab.studies.disttest.counting import (
    count_names,
    count_normal,
    count_pulls,
    count_uniform,
    fit,
)
from tests.cli.running import balance_lab

GAME = Path(__file__).parent / "loot_game"


def disttest(root, *arguments, runner="kernel"):
    return balance_lab("--json", "disttest", "--project", root, "--runner", runner, *arguments)


def only(ran):
    (found,) = ran.document["distributions"]
    return found


@pytest.fixture
def game(tmp_path):
    """The loot game, with this text as its one distribution."""

    def make(text):
        shutil.copytree(GAME, tmp_path, dirs_exist_ok=True)
        (tmp_path / "balance_lab.toml").write_text(f"[distribution.one]\n{text}\n")
        return tmp_path

    return make


def test_a_sound_game_passes_in_the_interpreter():
    ran = disttest(GAME, "--draws", 1500)
    assert ran.code == 0, ran.out
    assert len(ran.document["distributions"]) == 9


def test_godot_draws_what_the_interpreter_draws(godot):
    in_godot = only(disttest(GAME, "table", "--draws", 2000, "--godot", godot, runner="engine"))
    assert in_godot == only(disttest(GAME, "table", "--draws", 2000))
    assert [one["outcomes"] for one in in_godot["tests"][0]["buckets"]] == [["Coin"], ["Gem"]]


def test_godot_passes_a_sound_game_and_catches_a_weight_10_percent_off(godot):
    sound = disttest(GAME, "chest", "banner", "rows", "node", "--godot", godot, runner="engine")
    assert sound.code == 0, sound.out
    assert sound.document["distributions"][1]["pulls"]["longest"] == 50
    ran = disttest(GAME, "chest", "--set", "loot.gd::LUCK=1.1", "--godot", godot, runner="engine")
    assert ran.code == 1
    worst = max(only(ran)["tests"][0]["buckets"], key=lambda bucket: bucket["residual"])
    assert worst["outcomes"] == ["epic"]


def test_the_declaration_is_read_from_the_game():
    ran = disttest(GAME, "chest", "--draws", 500, "--set", "loot.gd::WEIGHTS.epic=105")
    assert [one["share"] for one in only(ran)["tests"][0]["buckets"]] == [0.35, 0.125, 0.525]


@pytest.mark.parametrize(
    ("name", "change", "outcome"),
    [("die", "loot.gd::SLIP=1", "7"), ("banner", "banner.gd::LATE=1", "51 pulls")],
)
def test_what_cannot_happen_fails_at_once(name, change, outcome):
    found = only(disttest(GAME, name, "--draws", 600, "--set", change))
    assert found["verdict"] == "DIFFERS"
    assert found["tests"][-1]["impossible"][0]["outcome"] == outcome


def test_a_guarantee_that_comes_a_pull_early_is_caught():
    assert disttest(GAME, "banner", "--draws", 3000, "--set", "banner.gd::LATE=-1").code == 1


def test_pity_that_is_not_declared_is_caught(game):
    root = game('roll = "banner.gd::pull"\nchance = "banner.gd::CHANCE"')
    assert only(disttest(root, "--draws", 6000))["verdict"] == "DIFFERS"


def test_too_few_draws_do_not_pass():
    ran = disttest(GAME, "chest", "--draws", 4)
    assert (ran.code, only(ran)["verdict"]) == (1, "TOO_FEW_DRAWS")


@pytest.mark.parametrize(
    ("level", "mean", "p90"), [("hard", 31.791516, 50), ("soft", 62.297332, 80)]
)
def test_the_pity_answers_hold_for_a_model(level, mean, p90):
    ran = disttest(GAME / "model", level)
    pulls = only(ran)["pulls"]
    assert ran.code == 0
    assert pulls["declared_mean"] == pytest.approx(mean, abs=5e-7)
    assert pulls["observed_mean"] == pytest.approx(mean, abs=0.6)  # over 3 standard errors
    assert pulls["quantiles"][1]["declared"] == pulls["quantiles"][1]["observed"] == p90


def test_a_tag_is_tested_against_its_table():
    found = only(disttest(GAME / "model", "drop"))
    assert found["verdict"] == "MATCHES"
    assert [one["outcomes"] for one in found["tests"][0]["buckets"]] == [["coin"], ["gem"]]


@pytest.mark.parametrize("chance", [0.5, 0.1, 0.006])
def test_pulls_without_pity_are_geometric(chance):
    quantiles = (0.5, 0.9, 0.99)
    assert [PullLaw(chance).quantile(q) for q in quantiles] == list(
        stats.geom.ppf(quantiles, chance)
    )


def alarms(make_counts, trials):
    luck = np.random.default_rng(1)
    return sum(fit(make_counts(luck), "outcomes")["p_value"] <= 0.01 for _ in range(trials))


def table_counts(declared, actual, draws):
    def make(luck):
        seen = luck.multinomial(draws, np.array(actual) / sum(actual)).tolist()
        return count_names(
            dict(zip("abcdefg", declared, strict=False)),
            Counter(dict(zip("abcdefg", seen, strict=False))),
        )

    return make


RARE = [600, 300, 90, 6, 2, 1, 1]
SOUND = {
    "weighted, with small buckets": table_counts(RARE, RARE, 1000),
    "uniform": lambda luck: count_uniform(luck.uniform(2, 5, 300).tolist(), 2, 5),
    "dice": lambda luck: count_uniform(luck.integers(1, 101, 300).tolist(), 1, 100),
    "normal": lambda luck: count_normal(luck.normal(5, 2, 300).tolist(), 5, 2, "round"),
    "truncated": lambda luck: count_normal(np.trunc(luck.normal(1, 3, 300)).tolist(), 1, 3, "int"),
    "pity": lambda luck: count_pulls(
        np.minimum(luck.geometric(0.02, 300), 50).tolist(), 0, PullLaw(0.02, 50)
    ),
}


@pytest.mark.parametrize("kind", SOUND)
@pytest.mark.slow
def test_false_alarms_come_once_in_a_hundred(kind):
    low, high = stats.binom.interval(0.999, 1500, 0.01)
    assert low <= alarms(SOUND[kind], 1500) <= high


def test_the_draws_that_are_chosen_catch_the_rarest_weight_nine_times_in_ten():
    draws = draws_to_catch([0.7, 0.25, 0.04, 0.01], 0.1, 0.01)
    caught = alarms(table_counts([70, 25, 4, 1], [70, 25, 4, 1.1], draws), 1000)
    assert caught == pytest.approx(900, abs=4 * math.sqrt(90))


def test_small_buckets_merge():
    assert merge_small([1, 50, 3, 2, 40], ordered=False) == [[0, 2, 3], [1], [4]]
    assert merge_small([1, 50, 3, 2, 40, 1], ordered=True) == [[0, 1], [2, 3], [4, 5]]
    assert merge_small([9, 2, 40], ordered=True) == [[0, 1], [2]]


@pytest.mark.parametrize(
    ("text", "code", "words"),
    [
        ('roll = "loot.gd::chest"', 2, "exactly one of weights"),
        ('roll = "loot.gd::chets"\nweights = "loot.gd::WEIGHTS"', 2, "Did you mean 'chest'"),
        ('roll = "loot.gd::chest"\nchance = "0.5"', 2, "not an address"),
        ('roll = "loot.gd::chest"\nchance = "loot.gd::SIDES"', 2, "out_of = 100"),
        ('roll = "loot.gd::chest"\nweights = "loot.gd::WEIGHTS"\nhit = "epik"', 2, "'epic'"),
        ('roll = "loot.gd::chest"\nweights = "loot.gd::ROWS"', 2, "no draw is a row"),
        ('roll = "loot.gd::row"\nweights = "loot.gd::ROWS"', 2, "pick ="),
        ('roll = "loot.gd::index"\nweights = "loot.gd::SHUFFLED"', 2, "more than one way"),
        ('roll = "loot.gd::damage"\nuniform = "loot.gd::SIDES"', 2, "value for 'mean'"),
        ('roll = "loot.gd::clock"\nuniform = "loot.gd::SIDES"', 2, "--runner engine"),
        ('roll = "loot.gd::broken"\nuniform = "loot.gd::SIDES"', 3, "loot.gd"),
    ],
)
def test_faults_are_named(game, text, code, words):
    ran = disttest(game(text), "--draws", 200)
    assert ran.code == code
    assert words in ran.out


def test_the_view_shows_shares_and_pulls():
    ran = balance_lab("disttest", "chest", "--project", GAME, "--runner", "kernel", "--draws", 900)
    assert "epic" in ran.out and "P99" in ran.out and "could go unseen" in ran.out
