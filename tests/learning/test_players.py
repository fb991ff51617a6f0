"""Training, saving and playing players, on games whose answers are known."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import balance_lab as api
from balance_lab.lab.adapting import adapted
from balance_lab.lab.monitor import Cancelled, Partial, Remark
from balance_lab.lab.players_file import PLAYERS_FILE, players_bytes
from balance_lab.lab.players_in_use import save_players
from balance_lab.learning.basis import Basis
from balance_lab.learning.learner import Learner
from balance_lab.learning.scorer import Scorer
from balance_lab.results.archive.packing import pack_project
from balance_lab.views.present import present
from tests.labs import codes, listening
from tests.learning import solutions

GAMES = Path(__file__).parent / "games"
FROZEN = Path(__file__).parents[1] / "frozen"

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::UserWarning")]


@pytest.fixture
def game(tmp_path):
    def copy(name, **rules):
        folder = shutil.copytree(GAMES / name, tmp_path / name)
        set_rules(folder, **rules)
        return folder

    return copy


def set_rules(folder, **rules):
    for name, value in rules.items():
        with api.open_lab(folder) as lab:
            api.set_values(lab, {f"rules.gd::{name}": value})


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def preferring(**scores):
    rows = {name: np.array([float(score)]) for name, score in scores.items()}
    return {"weapon": Scorer(Basis(), rows, {}, 1.0, 0.25)}


def seat(lab, *each, practice=1000):
    api.train(lab, runs=20)
    save_players(lab, replace(lab.players, each=each, total_runs=practice))


def wins(lab, style, runs=20_000):
    return api.simulate(lab, styles=style, runs=runs)["cells"][0]["win_rate"]


def test_pro_plays_pig_nearly_as_well_as_can_be(game):
    best, at_random = solutions.PIG
    with api.open_lab(game("pig")) as lab:
        result = api.train(lab, runs=3000)
        pro, casual = wins(lab, "pro"), wins(lab, "casual")
    assert result["total_runs"] == result["curve"][-1]["runs"] + result["trained_runs"] == 3000
    assert at_random + 0.9 * (best - at_random) < pro < best + 0.01
    assert at_random + 0.1 < casual < pro - 0.05
    assert result["trained_ci_low"] < best and result["trained_ci_high"] > pro


def test_pro_wins_the_duel_nearly_as_often_as_can_be_and_picks_the_same_in_godot(game, godot):
    best, at_random = solutions.duel()
    with api.open_lab(game("duel"), godot=godot) as lab:
        api.train(lab, runs=3000)
        assert at_random + 0.9 * (best - at_random) < wins(lab, "pro") < best + 0.01
        assert all(player["card"].basis.units.size for player in lab.players.each)
        in_godot = replace(lab, asked_runner="engine")
        cells = [api.simulate(one, runs=150)["cells"] for one in (lab, in_godot)]
        notes = [api.replay(one, style="casual", run=3)["timeline"] for one in (lab, in_godot)]
    assert [one["by_player"] for one in cells[0]] == [one["by_player"] for one in cells[1]]
    for model, bot in zip(*cells, strict=True):
        assert model["metrics"]["progress"] == pytest.approx(bot["metrics"]["progress"])
    assert notes[0] == notes[1]
    assert notes[0][0]["text"].startswith("card: takes ")
    with api.open_lab(lab.plan.root) as lab:  # more training must not cost it what it knew
        api.train(lab, runs=1000, resume=True)
        assert wins(lab, "pro") > at_random + 0.9 * (best - at_random)


def test_training_on_either_runner_gives_the_same_curve(game, godot):
    with api.open_lab(game("pig"), godot=godot) as lab:
        runners = ("kernel", "engine")
        curves = [api.train(replace(lab, asked_runner=one), runs=100)["curve"] for one in runners]
    assert curves[0] == curves[1]


@pytest.mark.parametrize("file", ["players_v1.json", "players_v1_network.json"])
def test_players_of_the_first_version_still_play_as_they_did(game, file):
    """Each holds from 20 points. In the first, `hold` scores -0.975 + points / 20 against 0.

    In the second, at level 1, the hidden layer is points - 15 and 3, and the first unit is their
    difference. `hold` scores that less 1.5.
    """
    folder = game("pig")
    (folder / "balance").mkdir()
    shutil.copy(FROZEN / file, folder / PLAYERS_FILE)
    with open(folder / "balance_lab.toml", "a") as plan:  # noqa: PTH123
        plan.write("[style.pro]\nblunder_chance = 0\n")
    with api.open_lab(folder) as lab:
        assert wins(lab, "pro") == pytest.approx(solutions.pig_holding_at(20), abs=0.012)


@pytest.mark.parametrize(("chance", "departs"), [(0, 0), (0.1, 0.1), (0.3, 0.3), (1, 2 / 3)])
def test_a_style_departs_at_its_chance_to_a_plausible_option(game, chance, departs):
    folder = game("armoury", SWORD=1.0, BOW=0.0, STICK=0.0)
    edit(folder / "balance_lab.toml", "blunder_chance = 0", f"blunder_chance = {chance}")
    with api.open_lab(folder) as lab:
        seat(lab, preferring(sword=1, bow=0, stick=-30))
        cell = api.simulate(lab, runs=20_000)["cells"][0]
    assert 1 - cell["win_rate"] == pytest.approx(departs, abs=0.012)
    assert cell["metrics"]["weapon"]["mean"] == pytest.approx(departs, abs=0.012)  # all are bows


def test_a_ban_leaves_the_next_best_unless_nothing_is_left(game):
    with api.open_lab(game("armoury")) as lab:
        seat(lab, preferring(sword=2, bow=1, stick=0))

        def taken(*names):
            banned = lab.players.without(*(("weapon", name) for name in names))
            cell = api.simulate(replace(lab, asked_players=banned), runs=50)["cells"][0]
            return cell["metrics"]["weapon"]["mean"]

        assert [taken("sword"), taken("sword", "bow"), taken("sword", "bow", "stick")] == [1, 2, 0]


@pytest.mark.parametrize("seed", range(4))
def test_players_adapt_to_a_ban_on_an_option_far_ahead(game, seed):
    with api.open_lab(game("armoury"), seed=seed) as lab:
        seat(lab, preferring(sword=9, bow=-1, stick=0))
        banned = replace(lab.players, total_runs=400).without(("weapon", "sword"))
        after = adapted(replace(lab, asked_players=banned), lab.data)
        assert wins(after, "perfect", 2000) == pytest.approx(0.85, abs=0.03)
    assert max(abs(row[0]) for row in after.players.each[0]["weapon"].names.values()) < 30


def test_adapting_that_makes_players_worse_is_undone(game, monkeypatch):
    def unlearn(learner):
        learner.player = learner.explorer = preferring(sword=0, stick=1)

    with api.open_lab(game("armoury")) as lab:
        seat(lab, preferring(sword=1, stick=0))
        monkeypatch.setattr(Learner, "refit", unlearn)
        assert wins(adapted(lab, lab.data), "perfect", 2000) == pytest.approx(0.95, abs=0.02)


def test_a_command_trains_missing_players_once_and_says_so(game):
    folder, remarks = game("armoury"), []
    with api.open_lab(folder, overrides={"rules.gd::SWORD": 0.0}) as lab:
        first, second = (api.simulate(listening(lab, Remark, remarks.append)) for _ in range(2))
    assert first == second
    assert [PLAYERS_FILE in one.message for one in remarks] == [True]
    assert first["cells"][0]["win_rate"] < 0.5  # they trained on the game as it is on disk
    assert codes(first)[0] == "PLAYERS_NOT_ADAPTED"
    assert "3 trained players" in present(first).limits


def test_the_gate_tells_when_the_game_has_changed_since(game):
    folder = game("armoury")
    with api.open_lab(folder) as lab:
        api.train(lab, runs=200)
        result = api.gate(lab)
        assert (codes(result), result["trained_players"]["count"]) == ([], 1)
    saved = (folder / PLAYERS_FILE).read_bytes()
    set_rules(folder, FOG=0.1)
    with api.open_lab(folder) as lab:
        assert codes(api.gate(lab)) == ["PLAYERS_STALE"]
        assert (folder / PLAYERS_FILE).read_bytes() == saved
        assert api.train(lab, runs=100, resume=True)["resumed_from"] == 200
        assert codes(api.gate(lab)) == []


def test_a_loadout_that_is_new_to_the_players_is_told_of(game):
    folder = game("armoury")
    edit(folder / "model.py", "    luck: Stream", "    luck: Stream\n    potions: int = given(0)")
    edit(folder / "model.py", "kernel, metric", "given, kernel, metric")
    edit(folder / "balance_lab.toml", "[params]", "[loadout.rich]\ninputs.potions = 3\n[params]")
    with api.open_lab(folder) as lab:
        api.train(lab, runs=100)
        assert codes(api.simulate(lab, loadouts="rich", runs=5)) == ["PLAYERS_STALE"]
        api.train(lab, runs=100, loadouts="rich", resume=True)
        assert codes(api.simulate(lab, loadouts=["default", "rich"], runs=5)) == []


def test_a_cell_without_choices_reads_the_same_beside_one_with_them(repository):
    with api.open_lab(repository / "examples" / "card_battle") as lab:
        alone, beside = (
            api.simulate(lab, levels=2, styles="pro", loadouts=names, runs=40)
            for names in (["by_hand"], ["by_hand", "default"])
        )
    assert alone["cells"][0] == beside["cells"][0]
    assert ["by_player" in cell for cell in beside["cells"]] == [False, True]
    assert codes(beside) == []


@pytest.mark.parametrize(("other", "expected"), [("bow", ["PLAYERS_DISAGREE"]), ("stick", [])])
def test_players_disagree_only_across_the_edge_of_a_band(game, other, expected):
    with api.open_lab(game("armoury", SWORD=0.68, BOW=0.3, STICK=0.53)) as lab:
        seat(lab, preferring(sword=1, bow=0), preferring(sword=0, **{other: 1}))
        result = api.simulate(lab, runs=4000)
    assert codes(result) == expected
    rates = [one["win_rate"] for one in result["cells"][0]["by_player"]]
    assert rates == pytest.approx([0.68, 0.3 if other == "bow" else 0.53], abs=0.035)


@pytest.mark.parametrize(
    ("weapon", "practice", "expected"),
    [("bow", 99, ["PLAYERS_UNPRACTISED"]), ("bow", 100, []), ("sword", 99, [])],
)
def test_too_hard_for_players_with_little_practice_is_doubted(game, weapon, practice, expected):
    with api.open_lab(game("armoury", SWORD=0.68, BOW=0.3)) as lab:
        seat(lab, preferring(**{"sword": 0, "bow": 0, weapon: 1}), practice=practice)
        assert codes(api.simulate(lab, runs=1000)) == expected


def test_compare_finds_the_way_round_a_nerf(game):
    with api.open_lab(game("armoury"), overrides={"rules.gd::SWORD": 0.4}) as lab:
        result = api.compare(lab, runs=2000)
    (measure, *_) = result["cells"][0]["measures"]
    assert measure["before"]["value"] == pytest.approx(0.95, abs=0.04)
    assert measure["after"]["value"] == pytest.approx(0.85, abs=0.03)
    assert (codes(result), result["trained_players"]["adapted"]) == ([], True)


def test_a_nerf_that_players_route_around_is_no_fix(game):
    folder = game("armoury")
    with api.open_lab(folder) as lab:
        api.train(lab, runs=1200)
        result = api.tune(lab, "rules.gd::SWORD=0.3:0.95:0.05", write=True)
    assert (result["confirmed"], result["written"]) == (False, False)


def test_a_written_fix_holds_for_the_players_that_are_saved_with_it(game):
    folder = game("armoury")
    with api.open_lab(folder) as lab:
        result = api.tune(lab, "rules.gd::FOG=0:0.6:0.05", write=True)
    assert 0.5 < 0.95 - result["edits"][0]["new"] < 0.7
    with api.open_lab(folder) as lab:
        result = api.simulate(lab, runs=4000)
    assert (result["cells"][0]["verdict"], codes(result)) == ("OK", [])


@pytest.mark.parametrize(("fog", "why"), [(1.0, "no_wins"), (-1.0, "no_losses")])
def test_it_says_when_nothing_was_learned(game, fog, why):
    with api.open_lab(game("armoury", FOG=fog)) as lab:
        result = api.train(lab)
        later = api.simulate(lab)
    assert (result["nothing_learned"], codes(result)) == (why, ["NOTHING_LEARNED"])
    assert result["total_runs"] < 3000
    assert codes(later) == ["NOTHING_LEARNED"]


def test_an_interrupted_training_leaves_the_file_and_can_go_on(game):
    folder = game("armoury")

    def stop(event):
        if event.row["runs"] > 100:
            raise Cancelled

    with api.open_lab(folder) as lab:
        with pytest.raises(api.BalanceLabError, match="no players to go on from"):
            api.train(lab, resume=True)
        with pytest.raises(Cancelled):
            api.train(listening(lab, Partial, stop), runs=500)
        assert not (folder / PLAYERS_FILE).exists()
        assert 100 < api.train(lab, runs=50, resume=True)["resumed_from"] < 200


def test_an_archive_holds_the_players(game, tmp_path):
    with api.open_lab(game("armoury")) as lab:
        api.train(lab, runs=20)
        files = pack_project(lab, tmp_path / "all.zip")["files"]
    assert PLAYERS_FILE in [one["path"] for one in files]


def test_a_game_may_have_a_file_of_its_own_by_that_name(game, tmp_path):
    plain = shutil.copytree(GAMES.parents[1] / "engine" / "dice", tmp_path / "dice")
    for folder in (plain, choosing := game("armoury")):
        (folder / "balance").mkdir()
        (folder / PLAYERS_FILE).write_text('[{"name": "keeper", "pace": 4}]')
    with api.open_lab(plain) as lab:
        assert api.simulate(lab, runs=5)["total_runs"]
    for command in (api.train, api.simulate):
        with api.open_lab(choosing) as lab, pytest.raises(api.BalanceLabError, match="Move it"):
            command(lab)
    assert "keeper" in (choosing / PLAYERS_FILE).read_text()


def spoilt(document, random):
    """With one part, at any depth, replaced or taken out."""
    holder = document
    while True:
        key = list(holder)[random.integers(len(holder))] if isinstance(holder, dict) else 0
        if isinstance(holder[key], dict | list) and holder[key] and random.random() < 0.85:
            holder = holder[key]
            continue
        holder[key] = [None, "x", -1, 1e308, 10**400, [], {}, [[1]], True][random.integers(9)]
        if random.random() < 0.2:
            del holder[key]
        return document


def test_a_damaged_or_newer_file_is_refused_by_name_or_plays(game):
    folder, refused = game("pig"), 0
    with api.open_lab(folder) as lab:
        api.train(lab, runs=100)
        whole = players_bytes(lab.players)
        assert whole == (folder / PLAYERS_FILE).read_bytes()
        texts = whole, (FROZEN / "players_v1_network.json").read_bytes()
        for seed in range(150):
            document = spoilt(json.loads(texts[seed % 2]), np.random.default_rng(seed))
            (folder / PLAYERS_FILE).write_text(json.dumps(document))
            try:
                assert not api.simulate(lab, runs=5)["unfinished"]
            except api.BalanceLabError as error:
                refused += 1
                assert error.file == PLAYERS_FILE
        assert refused > 100
        for text, cause in (('{"schema_version": 2}', "newer"), (whole[:99].decode(), "not valid")):
            (folder / PLAYERS_FILE).write_text(text)
            with pytest.raises(api.BalanceLabError, match=cause):
                api.simulate(lab)
        api.train(lab, runs=20)  # as the error advises


CALL = 'fight.choose("weapon", ["sword", "bow", "stick"])'


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ('fight.choose("weapon")', "takes a decision's name, the options and the state"),
        ('fight.choose("weapon", ["a"], game.FOG)', "needs its numbers written out"),
        ('fight.choose("weapon", [{"hint": 1}])', "needs a 'name'"),
    ],
)
def test_a_bad_call_in_a_model_is_refused_at_its_line(game, call, cause):
    folder = game("armoury")
    edit(folder / "model.py", CALL, call)
    with api.open_lab(folder) as lab, pytest.raises(api.BalanceLabError, match=cause) as error:
        api.train(lab)
    assert error.value.line == 25


def test_bad_options_in_a_model_break_the_run_at_its_line(game):
    folder = game("armoury")
    call = 'fight.choose("weapon", range(int(game.STICK)), {"far": game.BOW * 1e308})'
    edit(folder / "model.py", CALL, call)
    for stick, bow, cause in ((0, 0, "no options"), (1e5, 0, "1,000 options"), (3, 9, "infinite")):
        set_rules(folder, STICK=stick, BOW=bow)
        with api.open_lab(folder) as lab, pytest.raises(api.BalanceLabError, match=cause) as error:
            api.train(lab)
        assert (error.value.line, error.value.exit_code) == (25, 3)


def test_a_late_decision_is_learned_however_many_came_before(game):
    folder = game("armoury", SWORD=0.0, BOW=1.0, STICK=0.0)
    crowd = 'for _ in range(300):\n        fight.choose("tile", range(200))\n    fight.weapon = '
    edit(folder / "model.py", "fight.weapon = ", crowd)
    with api.open_lab(folder) as lab:
        api.train(lab, runs=20)
        assert "weapon" in lab.players.each[0]


def test_a_model_without_choices_is_not_trained_and_holds_for_its_own_strategy(tmp_path):
    folder = shutil.copytree(GAMES.parents[1] / "engine" / "dice", tmp_path / "dice")
    with api.open_lab(folder) as lab:
        with pytest.raises(api.BalanceLabError, match="made no choice"):
            api.train(lab)
        result = api.simulate(lab)
    assert not (folder / PLAYERS_FILE).exists()
    assert "trained_players" not in result
    assert present(result).limits.endswith("The verdict holds for the model's own strategy.")
