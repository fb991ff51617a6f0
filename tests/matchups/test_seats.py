"""Styles by seat, one pick against the field, and tables of three, on games of dice."""

import itertools
from fractions import Fraction
from pathlib import Path

import pytest

import balance_lab as api
from tests.cli.running import balance_lab

MODEL = """
from balance_lab.model import Data, Model, Run, Stream, given, kernel, metric

class Game(Data):
    pass

class Throw(Run):
    red: int = given()
    green: int = given()
    blue: int = given(0)
    green_blunder_chance: float = given(0.0)
    green_spend_share: float = given(0.0)
    head_start: int = given(0)
    dice: Stream
    red_score: int = metric()
    green_score: int = metric()
    blue_score: int = metric()
    draw: bool = metric()

@kernel
def start(game, throw):
    pass

@kernel
def step(game, throw):
    # A blunder drops the die, which then counts for nothing.
    throw.red_score = throw.dice.randi_range(1, throw.red) * int(not throw.player.blunders())
    kept = throw.dice.randf() >= throw.green_blunder_chance
    throw.green_score = throw.dice.randi_range(1, throw.green) * int(kept)
    throw.blue_score = throw.dice.randi_range(1, max(throw.blue, 1)) + throw.head_start
    throw.draw = throw.red_score == throw.green_score
    throw.finish(throw.red_score > throw.green_score)

MODEL = Model(Game, Throw, start=start, step=step)
"""
PLAN = """
[runner]
model = "dice.py"
[style.pro]
blunder_chance = 0
[style.casual]
blunder_chance = 0.5
[loadout.unfair]
inputs = { head_start = 2 }
[matchups]
picks = [2, 4, 6]
runs = 5000
"""
TWO = 'seats = ["red", "green"]\n'
STYLED = TWO + 'seat_figures = ["blunder_chance"]\n'
THREE = 'seats = ["red", "green", "blue"]\nstyle = "pro"\n'
DICE = (2, 4, 6)


@pytest.fixture
def game(write_files, monkeypatch):
    def write(section, model=MODEL):
        files = {"project.godot": "config_version=5\n", "dice.py": model}
        monkeypatch.chdir(write_files({**files, "balance_lab.toml": PLAN + section}))

    return write


def played(*words):
    return balance_lab("matchups", "--json", "--jobs", 1, *words).document


def mean_over_throws(dice, value):
    throws = list(itertools.product(*(range(1, sides + 1) for sides in dice)))
    return float(sum(Fraction(value(*throw)) for throw in throws) / len(throws))


def ahead(mine, theirs):
    return mean_over_throws((mine, theirs), lambda one, other: (one > other) + (one == other) / 2)


def test_styles_take_turns_in_the_seats_and_score_their_exact_odds(game):
    game(STYLED + 'seat_styles = ["pro", "casual"]\n')
    result = played("--out", "out")
    (cell,) = result["cells"]
    pro, casual = cell["styles"]
    assert (pro["score"], casual["score"]) == pytest.approx((0.75, 0.25), abs=0.012)
    for mine, row in zip(DICE, pro["picks"], strict=True):
        exact = 0.5 + 0.5 * sum(ahead(mine, theirs) for theirs in DICE) / 3
        assert row["score"] == pytest.approx(exact, abs=0.012)
    # Skill is blamed on neither a seat nor a pick.
    assert cell["first_seat"]["score"] == pytest.approx(0.5, abs=0.012)
    assert cell["matchups"][0]["score"] == pytest.approx(0.25 + ahead(2, 4) / 2, abs=0.012)
    assert "pro v casual" in balance_lab("matchups", "--runs", 20).out
    assert "Style against style" in Path(api.report("out")["file"]).read_text(encoding="utf-8")
    alike = played("--style", "casual")["cells"][0]
    assert "styles" not in alike
    assert alike["first_seat"]["score"] == pytest.approx(0.5, abs=0.012)


def test_a_style_that_the_game_ignores_is_not_called_balanced(game):
    game(TWO + 'seat_figures = ["spend_share"]\n')
    result = played("--seat-style", "pro", "--seat-style", "casual", "--runs", 50)
    (notice,) = result["notices"]
    assert (notice["code"], "style in 'green'" in notice["message"]) == ("INPUT_IGNORED", True)
    assert "NO_EFFECT" in [flag["flag"] for flag in result["cells"][0]["flags"]]


@pytest.mark.parametrize(("section", "seatings"), [(STYLED, 3**2 - 2**2), (THREE, 3**3 - 2**3)])
def test_one_pick_against_the_field_is_its_row_of_the_matrix(game, section, seatings):
    game(section)
    whole, one = played("--runs", 200)["cells"][0], played("--runs", 200, "--pick", 4)
    (cell,) = one["cells"]
    assert (one["pick"], one["total_runs"]) == ("4", 200 * seatings)
    assert (cell["picks"], cell["matchups"]) == (whole["picks"][1:2], whole["matchups"][2:4])
    assert "ratings" not in cell
    assert "against the field" in balance_lab("matchups", "--runs", 20, "--pick", 4).out.lower()


def test_three_seats_match_the_odds_of_the_dice(game):
    game(THREE)
    result = played("--out", "out")
    (cell,) = result["cells"]
    assert (result["total_runs"], "equilibrium" in cell) == (27 * 5000, False)
    for pair in cell["matchups"]:
        exact = ahead(int(pair["pick"]), int(pair["against"]))
        assert pair["score"] == pytest.approx(exact, abs=0.012)

    def share(*throw):
        return Fraction(throw[0] == max(throw), throw.count(max(throw)))

    for mine, row in zip(DICE, cell["picks"], strict=True):
        tables = itertools.product([mine], DICE, DICE)
        exact = sum(mean_over_throws(dice, share) for dice in tables) / 9
        assert row["win_share"]["score"] == pytest.approx(exact, abs=0.012)
    draws = [
        mean_over_throws(d, lambda a, b, c: a == b == c) for d in itertools.product(DICE, repeat=3)
    ]
    assert cell["draw_rate"] == pytest.approx(sum(draws) / 27, abs=0.008)
    assert [seat["verdict"] for seat in (cell["first_seat"], *cell["later_seats"])] == ["OK"] * 3
    assert "share of wins" in Path(api.report("out")["file"]).read_text(encoding="utf-8")
    unfair = played("--loadout", "unfair", "--runs", 300)["cells"][0]
    assert "the seat 'blue' is an advantage" in [flag["message"] for flag in unfair["flags"]]


@pytest.mark.parametrize(
    ("section", "words", "cause"),
    [
        (TWO + 'seat_styles = ["pro", "afk"]', "", "green_blunder_chance"),
        (STYLED + 'seat_styles = ["pro", "pro"]', "", "balance_lab.toml:15: 2 seats take 2 styles"),
        (STYLED + 'seat_styles = ["pro", "afk"]\nstyle = "pro"', "", "not both"),
        (STYLED, "--seat-style pro --seat-style casul", "casual"),
        (STYLED, "--seat-style pro", "2 seats take 2 styles"),
        (TWO + 'seat_figures = ["blunders"]', "", "blunder_chance"),
        (TWO, "--pick 5", "unknown pick '5'"),
        ('seats = ["red", "green", "head_start"]', "", "the metric 'head_start_score'"),
    ],
)
def test_what_cannot_be_played_is_explained(game, section, words, cause):
    game(section)
    ran = balance_lab("matchups", "--runs", 5, *words.split())
    assert (ran.code, cause in ran.err) == (2, True), ran.err


def test_too_many_seatings_are_refused_before_any_run(game):
    game(THREE)
    plan = Path("balance_lab.toml")
    plan.write_text(plan.read_text().replace("[2, 4, 6]", str(list(range(1, 41)))))
    assert "64,000 seatings" in balance_lab("matchups").err
