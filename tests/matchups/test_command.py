"""`matchups` on a game that is not ours: the higher die wins."""

import pytest

import balance_lab as api
from tests.cli.running import balance_lab

MODEL = """
from balance_lab.model import Data, Model, Run, Stream, given, kernel, metric

class Game(Data):
    pass

class Throw(Run):
    white: int = given()
    black: int = given()
    dice: Stream
    draw: bool = metric()

@kernel
def start(game, throw):
    if throw.white == 13:
        raise ValueError("no such die")

@kernel
def step(game, throw):
    lead = throw.dice.randi_range(1, throw.white) - throw.dice.randi_range(1, throw.black)
    throw.draw = lead == 0
    throw.finish(lead > 0)

MODEL = Model(Game, Throw, start=start, step=step)
"""
SEATS = 'seats = ["white", "black"]\n'


@pytest.fixture
def game(write_files):
    def write(section):
        plan = '[runner]\nmodel = "dice.py"\n' + (section and f"[matchups]\n{section}\n")
        files = {"project.godot": "config_version=5\n", "dice.py": MODEL, "balance_lab.toml": plan}
        return write_files(files)

    return write


def test_scores_match_the_odds_of_the_dice(game):
    root = game(SEATS + "picks = [6, 8, 20]\nruns = 20000")
    ran = balance_lab("matchups", "--json", "--project", root)
    assert (ran.code, ran.document["total_runs"]) == (0, 9 * 20000)
    (cell,) = ran.document["cells"]
    assert len(cell["matchups"]) == 6
    for pair in cell["matchups"]:
        mine, theirs = int(pair["pick"]), int(pair["against"])
        # The smaller die wins only among the throws that both dice can make, and half of those.
        truth = mine / theirs / 2 if mine < theirs else 1 - theirs / mine / 2
        assert pair["score"] == pytest.approx(truth, abs=0.01)
        assert pair["seated_second"]["draws"] / 20000 == pytest.approx(1 / max(mine, theirs), 0.1)
    assert [(flag["flag"], flag["picks"]) for flag in cell["flags"]] == [
        ("USELESS", ["6"]),
        ("DOMINANT", ["20"]),
    ]
    with api.open_lab(root, jobs=1) as lab:
        assert api.matchups(lab) == ran.document
    shown = balance_lab("matchups", "--project", root, "--style", "pro", "--style", "afk").out
    assert "pro, mouse: UNBALANCED" in shown and "afk, mouse: UNBALANCED" in shown
    assert "DOMINANT: 20 " in shown and "20 v 6" in shown


def test_broken_runs_are_named_and_never_losses(game):
    ran = balance_lab("matchups", "--project", game(SEATS + "picks = [12, 13]"), "--runs", 100)
    assert ran.code == 3
    assert "200 runs broke" in ran.out and "no such die" in ran.out and "13 v 12" in ran.out
    assert "INCONCLUSIVE" in ran.out and "USELESS" not in ran.out


@pytest.mark.parametrize(
    ("section", "words"),
    [
        ("", "no [matchups] section"),
        (SEATS + 'picks = "dice"', "no [catalog.dice]"),
        (SEATS + 'picks = [6, "6"]', "2 to 200 picks"),
        (SEATS + "picks = [6, 8]\nband = [40, 60]", "balance_lab.toml:6"),
        (SEATS + 'picks = [6, 8]\nstyle = "avrage"', "average"),
        ('seats = ["white", "blak"]\npicks = [6, 8]', "black"),
        ('seats = ["white"]\npicks = [6, 8]', "seats"),
    ],
)
def test_a_bad_section_is_explained(game, section, words):
    ran = balance_lab("matchups", "--project", game(section))
    assert ran.code == 2
    assert words in ran.err
