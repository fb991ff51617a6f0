"""`choices`, on a draft with worths in closed form: a card adds its power to the win chance."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from balance_lab import BalanceLabError, choices, diff, gate, open_lab, train, tune
from balance_lab.lab.players_in_use import lesson_of, save_players
from balance_lab.learning.players import Players
from balance_lab.learning.scorer import AT_RANDOM, UNTRAINED
from balance_lab.plan.choices import choice_cells
from balance_lab.runners.base import Outcomes
from balance_lab.runners.choosing import LOGGED_IN_FULL, ChoiceLog, Entry
from balance_lab.sampling.sample import Sample
from balance_lab.sampling.tally import Tally
from balance_lab.stats.interval import Interval
from balance_lab.stats.looks import FixedLooks
from balance_lab.studies.choices.census import MAX_NAMES, Census, turns
from balance_lab.studies.choices.confirming import Confirmation, Measured, matters, may_reach
from balance_lab.studies.choices.trial import ALWAYS, ban, guess, loss, push
from balance_lab.views.blocks import plain_text
from balance_lab.views.present import present
from tests.cli.running import balance_lab
from tests.labs import codes

DRAFT = Path(__file__).parent / "games/draft"
PLANTED = {"bomb": ["MUST_PICK"], "dud": ["NEVER_WORTH_IT"], "relic": ["NEVER_OFFERED"]}
DEALT = 3 * 3 / 8  # times a run, for each card: three picks, from three cards of eight
BEST = """
[choices]
style = "best"

[style.best]
like = "pro"
blunder_chance = 0
"""


def bomb_worth(power=32):
    return DEALT * (power - 14) / 100


def flags(result):
    return {one["name"]: one["flags"] for one in result["options"] if one["flags"]}


def add_to_plan(game, text):
    with (game / "balance_lab.toml").open("a") as plan:
        plan.write(text)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    game = shutil.copytree(DRAFT, tmp_path_factory.mktemp("draft") / "game")
    add_to_plan(game, BEST)
    with open_lab(game) as lab:
        train(lab, runs=3000)
    with open_lab(game) as lab:  # so they adapt for 100 runs, which is quick, and may spoil them
        save_players(lab, replace(lab.players, total_runs=200))
    return game


@pytest.fixture
def game(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "game")


def knowing(lab, **others):
    """With a player that takes the bomb, shuns the dud, and ranks the six equal cards."""
    scores = {"bomb": 9, "dud": -9, "axe": 5, "bow": 4, "club": 3, "dart": 2, "edge": 1, "flail": 0}
    scores |= others
    scorer = replace(UNTRAINED, names={name: np.array([one / 10]) for name, one in scores.items()})
    lessons = tuple(lesson_of(lab, cell) for cell in lab.plan.cells(lab.data))
    players = Players(
        [{"card": scorer}], lessons, 200, lab.data.hash, lab.runner_name, lab.fingerprint
    )
    return replace(lab, asked_players=players)


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2])
def test_the_planted_cards_are_flagged_and_no_other(trained, seed):
    with open_lab(trained, seed=seed) as lab:
        result = choices(lab)
    assert flags(result) == PLANTED
    bomb = result["options"][0]
    assert (bomb["name"], bomb["adapted"]) == ("bomb", True)
    assert bomb["worth_ci_low"] < bomb_worth() < bomb["worth_ci_high"] < bomb["worth_ci_low"] + 0.1
    assert bomb["offered"] / result["counted_runs"] == pytest.approx(DEALT, abs=0.06)
    assert sum(one["picked"] for one in result["options"]) == 3 * result["counted_runs"]
    assert [one["matters"] for one in result["decisions"]] == [True]
    assert not (result["notices"] or any("undecided" in one for one in result["options"]))


def test_each_trial_loses_what_it_should(trained):
    with open_lab(trained) as lab:
        cells = choice_cells(lab.plan, lab.data)
        best, at_random = 3 * 0.14 + bomb_worth(), 3 * (0.32 + 6 * 0.14) / 8
        expected = {
            ban(cells, ("card", "bomb")): bomb_worth(),
            ban(cells, ("card", "axe")): DEALT * 0,  # two other cards are never both the dud
            guess(cells, "card"): best - at_random,
            # It displaces the bomb in two hands of seven, and else a plain card.
            push(cells, ("card", "dud"), ALWAYS): DEALT * (2 * 0.32 + 5 * 0.14) / 7,
        }
        sample = Sample(knowing(lab), expected)
        sample.play_to(dict.fromkeys(expected, 40_000))
    for trial, worth in expected.items():
        found = loss(sample.tallies[trial], 0.001)
        assert found.low < worth < found.high < found.low + 0.025, trial.label


def test_the_last_of_equal_cards_is_shunned_but_not_flagged(trained):
    with open_lab(trained) as lab:
        result = choices(knowing(lab))
    flail = next(one for one in result["options"] if one["name"] == "flail")
    assert (flail["picked"], flail["flags"], flail["unproven"]) == (0, [], ["NEVER_WORTH_IT"])
    assert "NEVER_WORTH_IT" in flags(result)["dud"]


def test_players_that_take_the_dud_are_said_to_be_outplayed(trained):
    with open_lab(trained) as lab, pytest.warns(match=r"never taking dud \(card\)"):
        result = choices(knowing(lab, dud=8), runs=1000)
    assert codes(result) == ["PLAYERS_OUTPLAYED"]


def conclusion(result):
    return " ".join(plain_text(line.text) for line in present(result).conclusion)


@pytest.mark.slow
def test_too_few_runs_say_so_and_name_a_budget_that_is_enough(trained):
    with open_lab(trained, overrides={"rules.gd::BOMB": 18}) as lab:  # worth 4.5 points
        few = choices(knowing(lab), runs=60)
        enough = choices(knowing(lab), runs=few["runs_needed"])
    assert "could yet be a must-pick" in conclusion(few)
    assert f"`--runs {few['runs_needed']}`" in conclusion(few)
    assert "runs_needed" not in enough and few["runs_needed"] < 4000


def test_players_no_better_than_chance_clear_no_option(trained):
    with open_lab(trained) as lab:
        blind = knowing(lab)
        blind = replace(lab, asked_players=replace(blind.players, each=[{"card": AT_RANDOM}]))
        with pytest.warns(match=r"favouring bomb \(card\)"):
            result = choices(blind)
    assert result["decisions"][0]["matters"] is None
    assert "not shown to beat random picks of card" in conclusion(result)
    assert codes(result) == ["PLAYERS_OUTPLAYED"]


def test_the_luck_of_a_training_makes_no_must_pick(trained, monkeypatch):
    """The axe is worth nothing, but only the players that keep it go on taking the bomb."""
    axe = ("card", "axe")

    def adapted(lab, data, cells):
        banned = lab.players.banned
        players = knowing(lab, bomb=-5 if banned else 9).players
        return replace(lab, asked_players=players.without(*banned))

    monkeypatch.setattr("balance_lab.studies.choices.trial.adapted", adapted)
    with open_lab(trained) as opened:
        lab, census = knowing(opened), Census()
        cells = choice_cells(lab.plan, lab.data)
        census.play(lab, lab.data, turns(lab, cells, "search", range(100)))
        lucky = {axe: Measured(Interval(0.08, -0.05, 0.2), 100)}
        found = Confirmation(lab, cells, census, lucky, FixedLooks(2000))
    _, low, high = found.worths[axe].interval
    assert found.adapted == [axe] and low < 0 < high < 0.05


@pytest.mark.filterwarnings("ignore:the players win")
def test_a_sure_win_and_a_sure_loss_are_no_close_game(game):
    model = game / "model.py"
    text = model.read_text().replace(
        "    deal: Stream", "    level: int = given()\n    deal: Stream"
    )
    text = text.replace("< power)", "< 100 * (draft.level - 1))").replace(
        "capacity, ", "capacity, given, "
    )
    model.write_text(text)
    plan = game / "balance_lab.toml"
    plan.write_text(plan.read_text().replace("levels = [1]", "levels = [1, 2]"))
    with open_lab(game) as lab:
        result = choices(knowing(lab), runs=400)
    assert (result["win_rate"], result["decisions"][0]["matters"]) == (0.5, None)
    assert codes(result) == ["CELLS_TOO_CERTAIN"]


def test_a_decision_near_no_worth_is_played_on_while_that_may_be_shown():
    def settles(worth):
        return matters(worth) is not None

    now = Interval(0.0, -0.06, 0.06)  # eight times the runs give 2.1 points either side
    assert (may_reach(settles, now, 8), may_reach(settles, now, 2)) == (True, False)


def test_a_decision_among_equals_does_not_matter(trained):
    with open_lab(trained, overrides={"rules.gd::BOMB": 14, "rules.gd::DUD": 14}) as lab:
        result = choices(knowing(lab), runs=4000)
    assert [one["matters"] for one in result["decisions"]] == [False]
    assert flags(result) == {"relic": ["NEVER_OFFERED"]}


@pytest.mark.filterwarnings("ignore:the players win")
def test_a_game_that_is_never_won_decides_nothing(trained):
    powers = {f"rules.gd::{name}": 0 for name in ("BOMB", "PLAIN")}
    with open_lab(trained, overrides=powers) as lab:
        result = choices(knowing(lab), runs=1000)
    assert result["decisions"][0]["matters"] is None
    assert "CELLS_TOO_CERTAIN" in codes(result)


@pytest.mark.slow
def test_a_card_that_the_players_knew_and_the_game_has_lost_is_never_offered(game):
    cards = json.loads((game / "cards.json").read_text())
    (game / "cards.json").write_text(json.dumps(cards[:7]))
    with open_lab(game, overrides={"rules.gd::IN_POOL": 7}) as lab:
        result = choices(lab, runs=50)
    assert flags(result)["flail"] == ["NEVER_OFFERED"]
    assert result["trained_players"]["adapted"]


@pytest.mark.slow
@pytest.mark.parametrize("style", ["best", "casual"])
def test_the_runs_that_godot_skips_would_have_played_the_same(trained, godot, style):
    def played(runner):
        with open_lab(trained, runner=runner, jobs=1) as lab:
            cells = choice_cells(lab.plan, lab.data, None, style)
            trials = [ban(cells, ("card", name)) for name in ("bomb", "axe", "dud")]
            sample = Sample(knowing(lab), [*trials, push(cells, ("card", "dud"), 2)])
            sample.play_to(dict.fromkeys(sample.sizes, 150))
            return sample.digests(), lab.log.runs

    (all_runs, many), (skipping, few) = played("kernel"), played("engine")
    assert skipping == all_runs
    assert few < 0.9 * many


@pytest.mark.parametrize(("late", "estimate"), [(400, 1000 / 9600), (600, np.nan)])
def test_pairs_that_do_not_finish_count_both_ways(late, estimate):
    runs, tally = np.arange(10_000), Tally()
    status, lost = (runs < late).astype(np.int8), (runs >= 9000).astype(float)
    tally.add(Outcomes(status, lost > 0, None, None, {"worth": lost}, {}, {}, {}), 0)
    found = loss(tally, 0.05)
    assert found.estimate == pytest.approx(estimate, nan_ok=True)
    assert found.low < (1000 - late) / 10_000 < (1000 + late) / 10_000 < found.high


def log_of(*offers):
    """Choices that each take their first option."""
    kinds = [Entry.DECISION, Entry.BEST_OPTION, Entry.OPTION] * len(offers)
    texts = [text for offer in offers for text in ("card", *offer)]
    return ChoiceLog(np.array(kinds), np.arange(len(texts)), np.zeros(len(texts)), texts)


def test_a_run_whose_log_is_a_sample_is_played_again_for_every_option():
    census = Census()
    for count in (LOGGED_IN_FULL - 1, LOGGED_IN_FULL):
        census._add(log_of(*[("a", "b")] * count), blunders=False)
        census.runs += 1
    assert census.reached(("card", "a"), by_ban=True).tolist() == [0, 1]
    assert census.reached(("card", "b"), by_ban=True).tolist() == [1]
    assert census.sampled == {"card"}


def test_names_without_end_are_refused():
    with pytest.raises(BalanceLabError, match="most of them in 'card'"):
        Census()._add(log_of(*((f"a{n}", "b") for n in range(MAX_NAMES))), blunders=False)


def test_a_game_without_choices_is_refused(repository):
    ran = balance_lab("--json", "--project", repository / "tests/frozen/v1/game", "choices")
    assert "no run of these cells made a choice" in ran.document["error"]["message"]


def ruling(game):
    with open_lab(game) as lab:
        return next(one for one in gate(lab)["checks"] if one["name"] == "choices")


@pytest.mark.slow
def test_the_gate_holds_a_limit_and_tune_meets_it(game):
    add_to_plan(game, "[[choices.target]]\nmax_worth = 0.12\n")
    with open_lab(game) as lab:
        verdicts = {one["name"]: one.get("verdict") for one in choices(knowing(lab))["options"]}
    assert (verdicts["bomb"], verdicts["axe"]) == ("TOO_HIGH", "OK")
    (finding,) = ruling(game)["findings"]
    assert finding.startswith("TOO_HIGH, bomb (card)")
    assert "that have adapted" in finding
    with open_lab(game) as lab:
        # No step lies near the limit, where a confirmation may rightly stay undecided.
        result = tune(lab, "rules.gd::BOMB=8:32:12", on="choices", write=True)
    assert result["written"]
    assert bomb_worth(result["edits"][0]["new"]) < 0.12
    assert ruling(game)["status"] == "passed"


def test_an_exempt_option_is_not_held(game):
    add_to_plan(game, '[[choices.target]]\nmax_worth = 0.12\nexempt = "bomb"\n')
    assert ruling(game)["summary"] == "7 options, and none is worth more than its limit"


@pytest.mark.slow
def test_the_snapshot_keeps_each_worth_and_sees_one_move(game):
    add_to_plan(game, '[[choices.target]]\nmax_worth = 0.5\noption = "bomb"\n')
    results = []
    for power in (32, 20):
        with open_lab(game, overrides={"rules.gd::BOMB": power}) as lab:
            results.append(gate(knowing(lab)))
    (move,) = diff(*results)["figure_moves"]
    assert (move["study"], move["subject"], move["regressed"]) == ("choices", "bomb (card)", True)
    assert (move["old"], move["new"]) == pytest.approx((bomb_worth(), bomb_worth(20)), abs=0.05)


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ('option = "bmob"', "no run had the option 'bmob'"),
        ('decision = "cards"', "no run had the decision 'cards'"),
    ],
)
def test_a_target_on_an_unknown_name_is_refused(game, key, message):
    add_to_plan(game, f"[[choices.target]]\nmax_worth = 0.12\n{key}\n")
    with open_lab(game) as lab, pytest.raises(BalanceLabError, match=message) as refused:
        choices(lab, runs=20)
    assert refused.value.line == len((game / "balance_lab.toml").read_text().splitlines())
