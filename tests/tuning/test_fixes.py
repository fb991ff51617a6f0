import itertools
import subprocess

import numpy as np
import pytest

from balance_lab import BalanceLabError, bruteforce, open_lab, open_project, tune
from balance_lab.plan.targets import Target
from balance_lab.runners.seeds import run_seeds
from balance_lab.sampling.batching import Block
from balance_lab.sampling.sample import Sample
from balance_lab.sampling.subject import Subject
from balance_lab.stats.looks import FixedLooks
from balance_lab.studies import subjects
from balance_lab.studies.career.career_player import replicate_outcomes
from balance_lab.studies.subjects import Selection, chosen_subjects
from balance_lab.studies.tune import budget
from balance_lab.studies.tune.confirmation import confirm
from tests.cli.running import balance_lab
from tests.labs import remember_games, seeded
from tests.tuning import toy as game
from tests.tuning.toy import BAND, HELP, HP, WALL

FIRST = "res://levels/1.tres::hp"


def edits(result):
    return {edit["address"]: edit["new"] for edit in result["edits"]}


@pytest.mark.parametrize("command", ["tune", "bruteforce"])
@pytest.mark.parametrize(("broken", "least", "most"), [(1.7, 0.98, 1.12), (0.4, 0.86, 1.0)])
def test_a_broken_level_is_mended_by_one_line(toy, tmp_path, command, broken, least, most):
    toy(BAND + HP + WALL + HELP, hp=(broken, 1.0))
    before = (tmp_path / "levels/1.tres").read_text()
    ran = balance_lab("--json", command, "--level", 1, "--write", "--out", "out")
    result = ran.document
    assert (ran.code, result["confirmed"], result["written"]) == (0, True, True)
    (edit,) = result["edits"]
    assert (edit["address"], edit["old"]) == (FIRST, broken)
    # A grid ends on the side of the band that is nearer today's value, and a curve in its middle.
    least, most = (0.9, 1.08) if command == "tune" else (least, most)
    assert least <= edit["new"] <= most
    after = (tmp_path / "levels/1.tres").read_text()
    assert after == before.replace(f"hp = {broken}", f"hp = {edit['new']}")
    assert (tmp_path / f"out/{command}_files/levels/1.tres").read_text() == after
    assert result["confirmation"]["untouched"] == ["level 2, average, mouse"]
    subprocess.run(["git", "apply", "--reverse", f"out/{command}.patch"], check=True)
    assert (tmp_path / "levels/1.tres").read_text() == before


def test_only_the_broken_level_moves_and_nothing_is_written_unasked(toy, tmp_path):
    toy(BAND + HP + HELP, hp=(1.0, 1.6))
    ran = balance_lab("tune")
    assert "levels/2.tres::hp: 1.6 -> " in ran.out
    assert "Add --write to save 1 change." in ran.out
    assert open_project(tmp_path).value("levels/2.tres::hp") == 1.6


def test_a_game_in_band_is_left_alone(toy):
    result = tune(toy(), write=True)
    assert (result["confirmed"], result["edits"], result["written"]) == (True, [], False)


def test_a_level_parked_at_an_edge_is_moved_inside(toy):
    lab = toy(hp=(1.13, 1.0))  # 55.5%, which takes many runs to tell from the edge
    for lab in seeded(lab, 6):  # noqa: B020
        assert edits(bruteforce(lab, levels=1))[FIRST] < 1.13


def test_the_confirmation_plays_no_seed_of_the_search_or_of_simulate(toy):
    lab = toy(hp=(1.7, 1.0))
    result = tune(lab, levels=1)
    played = set(np.concatenate(lab.runner.seeds).tolist())
    search, confirmation, signoff = (
        played & set(run_seeds(lab.seed, phase, "1", 0, 16_000).tolist())
        for phase in ("search", "confirm", "signoff")
    )
    assert search and not signoff
    assert len(confirmation) == result["confirmation"]["runs"] >= 1000
    assert sum(lab.runner.batch_sizes) == result["total_runs"]


def test_a_lucky_out_of_band_candidate_fails_confirmation(toy):
    def rules(data, setup, luck):
        return {"won": luck(f"win {data['salt']}") < 0.54}

    lab = toy(BAND, rules)
    (cell,) = chosen_subjects(lab, None, Selection(levels=1))
    games = [{"rules.json::salt": salt} for salt in range(200)]
    remember_games(lab)

    def on_search_seeds(edits):
        sample = Sample(lab, [cell], "search", edits)
        sample.play_to({cell: 300})
        return sample.reading(cell, cell.targets[0], "signoff")

    lucky = confirmed = 0
    for lab in seeded(lab, 10):  # noqa: B020
        readings = [on_search_seeds(data) for data in games]
        best = max(range(200), key=lambda at: readings[at]["value"])
        lucky += readings[best]["verdict"] == "OK"
        confirmed += confirm(lab, [cell], games[best])["passed"]
    assert lucky >= 6
    assert confirmed == 0


def test_a_winner_that_fails_confirmation_is_not_written_or_handed_over(toy, tmp_path):
    lab = toy(hp=(1.7, 1.0))
    assert balance_lab("tune", "--level", 1, "--out", "out").code == 0
    search, honest = run_seeds(lab.seed, "search", "1", 0, 4000), lab.runner.play

    def flattering(data, batch, on_progress=None):
        outcomes = honest(data, batch, on_progress)
        outcomes.won[~np.isin(batch.seeds, search)] = False
        return outcomes

    lab.runner.play = flattering
    ran = balance_lab("tune", "--level", 1, "--write", "--out", "out")
    assert ran.code == 1
    assert "Not confirmed, so nothing is written." in ran.out
    assert open_project(tmp_path).value(FIRST) == 1.7
    assert not (tmp_path / "out/tune.patch").exists()
    assert not (tmp_path / "out/tune_files").exists()


def test_when_nothing_fits_it_says_what_conflicts_and_how_near_it_came(toy):
    toy(BAND + HP + '[[target]]\nmetric = "time"\nband = [100, 120]\n')
    ran = balance_lab("--json", "tune", "--level", 1, "--write")
    assert (ran.code, ran.document["written"]) == (1, False)
    others = {"win_rate": "time", "time": "win_rate"}
    assert ran.document["misses"]
    for miss in ran.document["misses"]:
        assert miss["conflicts_with"] == [f"level 1, average, mouse: {others[miss['metric']]}"]
    shown = balance_lab("tune", "--level", 1, "--knob", "hp=1.6:1.8").out
    assert "No candidate met it" not in shown  # today's value meets the win rate
    assert "Nothing fits" in shown


def test_a_shared_knob_must_keep_the_other_levels_in_band(toy):
    lab = toy(BAND + HP + HELP, hp=(1.6, 1.0))
    result = tune(lab, "help", levels=1)
    assert not result["confirmed"]
    assert any(miss["session_id"] == "2" for miss in result["misses"])


def test_a_knob_that_leaks_out_of_its_level_is_caught_by_the_confirmation(toy):
    result = tune(toy(BAND + HELP + "level = 1\n", hp=(1.6, 1.0)), levels=1)
    mine, other = result["confirmation"]["cells"]
    assert (mine["broke"], other["broke"], other["verdict_after"]) == (False, True, "TOO_EASY")
    assert not result["confirmed"]


MODE = '[mode.rush]\n[[target]]\nmode = "rush"\nmetric = "time"\nband = [{}, 200]\n'


def test_a_fix_that_breaks_a_modes_target_is_refused_until_both_are_searched(toy):
    lab = toy(BAND + HP + MODE.format(88), hp=(1.5, 1.0))  # time is 60 hp + 10
    ran = balance_lab("tune", "--level", 1, "--write")
    assert ran.code == 1
    assert "It breaks a target of the modes: level 1, average, mouse, rush" in ran.out
    assert "--on matrix --on modes" in " ".join(ran.out.split())
    both = tune(lab, ["hp", "levels/1.tres::wall=50:200"], levels=1, on=["matrix", "modes"])
    assert both["confirmed"]
    assert edits(both).get(FIRST, 1.5) > 1.3


def test_the_output_says_what_else_passed(toy):
    toy(BAND + HP + MODE.format(20) + "[career]\n", hp=(1.5, 1.0))
    shown = balance_lab("tune", "--level", 1).out
    assert "Also changed, and in band: 1 cell of the modes." in shown


def test_another_subject_may_not_be_left_on_an_edge_but_may_stay_out(toy):
    for least, passed in ((70, False), (150, True), (20, True)):
        lab = toy(BAND + MODE.format(least), hp=(1.5, 1.0))
        checked = confirm(lab, chosen_subjects(lab, None, Selection(levels=1)), {FIRST: 1.0})
        assert checked["passed"] == passed


def test_a_fix_that_cannot_be_written_is_not_lost(toy, tmp_path):
    lab = toy(hp=(1.7, 1.0))
    assert lab.data
    (tmp_path / "levels/1.tres").write_text(game.LEVEL.format(hp=1.7) + "; a comment\n")
    with pytest.raises(BalanceLabError, match=r"(?s)changed after.*1\.tres::hp=1\.[01]"):
        tune(lab, levels=1, write=True)


def test_shared_knobs_are_used_when_a_levels_own_are_not_enough(toy):
    result = tune(toy(BAND + WALL.replace("150", "110") + HELP, hp=(1.5, 1.5)))
    assert result["confirmed"]
    assert list(edits(result)) == ["res://rules.json::help"]


def test_two_knobs_move_when_neither_is_enough_alone(toy):
    time = '[[target]]\nmetric = "time"\nband = [82, 88]\n'
    result = tune(toy(BAND + time + HP + WALL), levels=1)
    hp, wall = edits(result).values()
    assert result["confirmed"]
    assert 82 < 60 * hp + 10 < 88
    assert 0.55 < game.chance({"hp": hp, "wall": wall, "help": 0}) < 0.7


def test_a_cliff_and_a_narrow_window_are_found(toy):
    def rules(data, setup, luck):
        rate = {7: 0.62}.get(data["count"], 1.0 if data["count"] < 7 else 0.1)
        return {"won": luck("win") < rate}

    result = bruteforce(toy(BAND, rules), "levels/1.tres::count=1:30", levels=1)
    assert (result["confirmed"], list(edits(result).values())) == (True, [7])


def test_timed_out_runs_count_against_a_candidate(toy):
    def rules(data, setup, luck):
        return {"won": luck("win") < 0.62, "timed_out": luck("late") < 0.4 * (data["hp"] > 0.6)}

    result = tune(toy(rules=rules), levels=1)
    assert result["confirmed"]
    assert edits(result) == {FIRST: 0.6}
    assert result["unfinished"][0]["status"] == "timed_out"


def test_a_game_whose_every_run_breaks_stops_the_search(toy):
    toy(rules=lambda data, setup, luck: {"won": False, "broken": True})
    ran = balance_lab("tune")
    assert ran.code == 3
    assert "res://rules.gd:12" in ran.err


def test_the_search_keeps_to_its_budget_of_runs_and_of_time(toy, monkeypatch):
    lab = toy(BAND + HP + WALL, hp=(1.7, 1.0))
    result = tune(lab, levels=1, budget=2000)
    assert 1000 < result["search_runs"] <= 2000
    assert result["confirmed"]
    clock = itertools.count(budget.monotonic(), 60)
    monkeypatch.setattr(budget, "monotonic", lambda: next(clock))
    hurried = tune(lab, levels=1, minutes=1)
    assert (hurried["candidates"], hurried["confirmed"]) == (1, False)
    assert "budget" in hurried["notes"][0]


def test_an_interrupted_search_resumes_to_the_same_result(toy, tmp_path):
    lab = toy(BAND + HP + WALL, hp=(1.7, 1.0))
    whole = tune(lab, levels=1)
    play, calls = lab.runner.play, itertools.count()

    def interrupted(*arguments):
        if next(calls) == 12:
            raise KeyboardInterrupt
        return play(*arguments)

    lab.runner.play = interrupted
    with pytest.raises(KeyboardInterrupt):
        tune(lab, levels=1, out=tmp_path / "out")
    resumed = tune(lab, levels=1, out=tmp_path / "out", resume=True)
    assert resumed.pop("total_runs") < whole.pop("total_runs")
    assert resumed == whole
    with pytest.raises(BalanceLabError, match="have changed"):
        tune(open_lab(tmp_path, seed=1), levels=1, out=tmp_path / "out", resume=True)
    (tmp_path / "out/.tune_state").write_text("[]")
    with pytest.raises(BalanceLabError, match="not a saved search"):
        tune(lab, levels=1, out=tmp_path / "out", resume=True)


@pytest.mark.slow
def test_two_objectives_give_a_front_from_which_one_is_picked(toy):
    toy(BAND + HP + WALL)
    asked = ["tune", "--level", 1, "--objective", "min:time", "--objective", "max:currency"]
    result = balance_lab("--json", *asked, "--out", "out").document
    times, pays = zip(*(one["objectives"] for one in result["pareto"]), strict=True)
    assert len(times) >= 3
    assert list(times) == sorted(set(times))
    assert list(pays) == sorted(set(pays))  # a longer one is there only for paying more
    assert all(one["margin"] > 0 for one in result["pareto"])
    picked = balance_lab("--json", *asked, "--out", "out", "--resume", "--pick", 2).document
    assert edits(picked) == edits(result["pareto"][1])


def test_one_objective_is_pursued_inside_the_bands(toy):
    result = tune(toy(), levels=1, objectives="min:time")
    assert result["confirmed"]
    assert 0.86 <= edits(result)[FIRST] <= 0.96


class Grind(Subject):
    """Minutes to a purchase, which easier levels shorten."""

    @classmethod
    def play(cls, lab, data, phase, wanted, tell):
        for subject, rows in wanted.items():
            noise = run_seeds(0, phase, "grind", rows.start, rows.stop) % 3 - 1
            minutes = {"minutes": 10 * data.project.value(FIRST) + noise}
            yield Block(subject, rows.start, replicate_outcomes(minutes, np.zeros(len(rows), bool)))


def grind(lab, chosen):
    targets = [Target("minutes", "mean", (14, 20))]
    return [Grind(kind="grind", label="saver", targets=targets, looks=FixedLooks(200, 4))]


def test_a_fix_that_breaks_another_subjects_target_says_so(toy, monkeypatch):
    monkeypatch.setitem(subjects.KINDS, "grind", subjects.Kind(grind, lambda plan: True))
    lab = toy(BAND + HP + HELP, hp=(1.5, 1.0))
    ran = balance_lab("tune", "--level", 1, "--write")
    assert ran.code == 1
    assert "It breaks a target of the grind: saver" in ran.out
    assert "The intervals are 99.2% for matrix, 99% for grind." in ran.out
    both = tune(lab, ["hp", "levels/1.tres::wall=50:200"], levels=1, on=["matrix", "grind"])
    assert both["confirmed"]
    assert edits(both).get(FIRST, 1.5) > 1.4


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["tune", "--write", "--set", f"{FIRST}=2"], "what-if"),
        (["tune", "--resume"], "--out"),
        (["tune", "--budget", 10], "2,000 runs at least"),
        (["tune", "--minutes", "nan"], "above 0"),
        (["tune", "--objective", "time"], "min:METRIC"),
        (["tune", "--objective", "min:tiem"], "no run reported"),
        (["tune", "--pick", 1], "two objectives"),
        (["tune", "--on", "carrer"], "Did you mean"),
        (["tune", "--on", "population", "--style", "pro"], "--style does not go with"),
        (["compare", "--set", f"{FIRST}=2", "--on", "career", "--level", 1], "--level does not"),
        (["bruteforce"], "1 to 3 knobs"),
    ],
)
def test_bad_options_are_refused(toy, arguments, cause):
    toy(BAND + HP + WALL)
    ran = balance_lab(*arguments)
    assert ran.code == 2
    assert cause in ran.err


def test_it_needs_a_knob_and_a_hard_target(toy):
    with pytest.raises(BalanceLabError, match="there is no knob"):
        bruteforce(toy(BAND))
    with pytest.raises(BalanceLabError, match="no hard target"):
        tune(toy(HP))


def test_a_folder_of_the_users_is_never_replaced(toy, write_files):
    lab = toy()
    root = write_files({"out/tune_files/mine.txt": "mine"})
    with pytest.raises(BalanceLabError, match="did not make this folder"):
        tune(lab, out=root / "out")
    assert not lab.runner.batch_sizes


@pytest.mark.slow
def test_many_levels_are_fixed_together_near_the_middle_of_their_bands(toy, write_files):
    write_files({f"levels/{n}.tres": game.LEVEL.format(hp=1.5) for n in range(3, 41)})
    lab = toy('[[target]]\nmetric = "win_rate"\nband = [0.6, 0.8]\n' + HP, hp=(1.5, 1.5))
    result = tune(lab)
    rates = [0.62 - 0.5 * (edit["new"] - 1) for edit in result["edits"]]
    assert result["confirmed"]
    assert rates == pytest.approx([0.7] * 40, abs=0.06)
    assert np.mean(rates) == pytest.approx(0.7, abs=0.025)


def test_a_written_fix_and_the_next_result_are_reported_as_one_game(toy):
    toy(hp=(1.5, 1.0))
    assert balance_lab("tune", "--level", 1, "--write", "--out", "out").code == 0
    balance_lab("simulate", "--out", "out")
    assert not balance_lab("--json", "report", "out").document["mixed_games"]
    balance_lab("set", "levels/2.tres::hp=1.1")
    balance_lab("simulate", "--out", "out")
    assert balance_lab("--json", "report", "out").document["mixed_games"]
