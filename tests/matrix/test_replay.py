import shlex
from dataclasses import replace

import pytest

from balance_lab import BalanceLabError, replay, simulate
from balance_lab.sampling.cell_subject import CellSubject
from balance_lab.sampling.sample import Sample
from balance_lab.sampling.unfinished import unfinished_cells
from tests.cli.running import balance_lab
from tests.matrix.scripted import matrix_of, wins

TIMED = wins(0.7, time=lambda luck: 100 * luck("time"))


def run_printed(command):
    return balance_lab("--json", *shlex.split(command)[1:])


def test_numbered_runs_are_those_that_simulate_played(game):
    lab = game(TIMED)
    (cell,) = simulate(lab, runs=40)["cells"]
    told = [replay(lab, number) for number in range(40)]
    assert sum(run["status"] == "won" for run in told) == cell["wins"]
    assert sum(run["time"] for run in told) / 40 == pytest.approx(cell["time_avg"])


@pytest.mark.parametrize(
    ("rank", "status"), [("worst", "lost"), ("median", "won"), ("best", "won")]
)
def test_ranked_runs_are_those_that_simulate_names(game, rank, status):
    (cell,) = simulate(game(TIMED), runs=500)["cells"]
    told = balance_lab("--json", "replay", "--run", rank.upper(), "--runs", 500).document
    assert (told["run"], told["status"]) == (cell["notable_runs"][rank], status)
    assert told["picked"] == {"rank": rank, "among": 500}


def test_the_printed_command_replays_a_broken_run(game):
    def rules(setup, luck):
        wanted = (setup.level, setup.loadout_id) == ("2", "big gun")
        slow = setup.player["reaction_mean"] > 0.7
        return {"won": True, "broken": wanted & slow & (luck("fault") < 0.02)}

    overrides = {"data.json::hp": 12, "data.json::name": 'it\'s "é" $X', "data.json::elite": True}
    lab = game(rules, '[loadout."big gun"]', matrix_of(2), seed=7, overrides=overrides)
    cells = lab.plan.cells(lab.data, loadouts="big gun")
    sizes = {CellSubject.of(lab.plan, cell): 300 for cell in cells}
    with pytest.warns(UserWarning, match="cannot see"):
        Sample(replace(lab, reaction_scale=1.2), sizes, "confirm").play_to(sizes)
    (fault,) = unfinished_cells(lab)
    ran = run_printed(fault["replay"])
    assert (ran.code, ran.document["status"], ran.document["failure"]["line"]) == (3, "broken", 12)
    assert ran.document["overrides"] == lab.overrides


def test_a_timed_out_run_is_told_as_that(game):
    (late,) = simulate(game(wins(1, timed_out=lambda luck: luck("x") < 0.1)))["unfinished"]
    ran = run_printed(late["replay"])
    assert (ran.code, ran.document["status"]) == (0, "timed_out")


def test_where_no_run_finishes_the_first_shows_why(game):
    game(wins(1, broken=True))
    ran = balance_lab("replay")
    assert ran.code == 3
    assert "run 0 (seed" in ran.out and "res://rules.gd:12" in ran.out


def test_the_timeline(game):
    game(wins(1, time=61.25, grade=2, kills=7, boss="[red]ogre"))
    lines = [line.strip() for line in balance_lab("replay", "--run", 3).out.splitlines()]
    assert lines[0].startswith("Level 1, average, mouse: run 3 (seed 42")
    assert lines[2:6] == [
        "0:00.0  it starts",
        "1:01.2  [bold]it ends",
        "",
        "Won at 1:01.2, with grade 2.",
    ]
    assert lines[7].split() == ["boss", "[red]ogre", "kills", "7"]


def test_watch_needs_a_runner_with_a_window(game):
    lab = game(TIMED)
    with pytest.raises(BalanceLabError, match="--runner engine"):
        replay(lab, watch=True)
    watched = []
    lab = replace(lab, asked_runner="engine")
    lab.runner.watch = lambda data, batch: watched.append(batch) or lab.runner.tell(data, batch)
    assert replay(lab, 5, watch=True)["run_seed"] == str(watched[0].seeds[0])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--run", "wrost"], "Did you mean 'worst'?"),
        (["--run", "-1"], "a number from 0"),
        (["--run", "9" * 30], "a number from 0"),
        (["--level", 1, "--level", 2], "takes one --level"),
        (["--phase", "serch"], "Did you mean 'search'?"),
        (["--reaction-scale", "nan"], "must be above 0"),
    ],
)
def test_bad_choices(game, arguments, message):
    game(TIMED)
    ran = balance_lab("replay", *arguments)
    assert ran.code == 2
    assert message in ran.err


@pytest.mark.parametrize(("end", "pick"), [("max", max), ("MIN", min)])
def test_the_run_at_a_metrics_extreme_is_the_first_of_those_that_finished(game, end, pick):
    kills = {"Kills": lambda luck: (9 * luck("kills")) // 1}
    lab = game(wins(0.5, timed_out=lambda luck: luck("late") < 0.3, **kills))
    told = [replay(lab, number) for number in range(60)]
    finished = [run for run in told if run["status"] != "timed_out"]
    wanted = pick(finished, key=lambda run: run["metrics"]["Kills"])
    found = replay(lab, f"{end}:Kills", runs=60)
    assert (found["run"], found["picked"]["among"]) == (wanted["run"], len(finished))
    assert "est Kills of" in balance_lab("replay", "--run", f"{end}:Kills").out
    with pytest.raises(BalanceLabError, match="kils") as raised:
        replay(lab, f"{end}:kils")
    assert "Kills" in raised.value.hint
