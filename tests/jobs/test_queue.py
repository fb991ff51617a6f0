"""Jobs give what the command line gives."""

import inspect
import json
import pkgutil
from dataclasses import replace

import pytest

from balance_lab.errors import BalanceLabError
from balance_lab.jobs.request import Request
from balance_lab.jobs.table import COMMANDS
from balance_lab.lab.monitor import Advanced, Changed, Noticed
from tests.cli.running import balance_lab
from tests.jobs.asking import PATIENCE, document, edit, fresh, is_alive, simulate, until, worker_of


@pytest.mark.parametrize("command", COMMANDS.values(), ids=COMMANDS)
def test_a_row_of_the_table_fits_its_function(command):
    function = pkgutil.resolve_name(command.function or f"balance_lab:{command.name}")
    taken = inspect.signature(function).parameters
    for one in command.parameters:
        if one.default is not None:
            assert taken[one.name].default in (one.default, inspect.Parameter.empty)
        elif not one.required and taken[one.name].kind is not inspect.Parameter.VAR_POSITIONAL:
            assert taken[one.name].default is not inspect.Parameter.empty
    assert {one.name for one in command.parameters} <= set(taken)


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        (Request("simulat"), "Did you mean 'simulate'"),
        (Request("simulate", {"level": "1"}), "Did you mean 'levels'"),
        (Request("simulate", {"runs": 0}), "runs must be a whole number from 1 to 10,000,000"),
        (Request("simulate", {"runs": "9"}), "runs must be a whole number"),
        (Request("simulate", {"runs": True}), "runs must be a whole number"),
        (Request("tune", {"write": "false"}), "write must be true or false"),
        (Request("set", {"values": []}), "missing argument 'ADDRESS=VALUE...'"),
        (Request("simulate", runner="fast"), "runner must be kernel or engine"),
    ],
)
def test_a_bad_request_is_refused(asked, words):
    with pytest.raises(BalanceLabError, match=words):
        asked.checked()


@pytest.mark.slow
def test_jobs_run_in_order_each_with_its_own_seed_and_what_if(jobs, game):
    what_if = simulate(game, overrides=["ogre.tres::hp=31"])
    requests = [simulate(game), what_if, simulate(game, seed=7), simulate(game)]
    submitted = [jobs.submit(request) for request in requests]
    dropped = jobs.submit(Request("set", {"values": ["ogre.tres::hp=1"]}, project=game))
    dropped.cancel()
    assert dropped.outcome.exit_code == 130
    submitted[-1].wait(PATIENCE)
    assert all(job.outcome for job in submitted)
    assert len({job.id for job in submitted}) == 4
    assert [document(job) for job in submitted] == [fresh(request) for request in requests]
    done = sum(event.more for event in submitted[0].watch(PATIENCE) if isinstance(event, Advanced))
    assert done >= 20
    jobs.close()
    assert "hp = 30" in (game / "ogre.tres").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("command", ["simulate", "gate"])
def test_a_job_saves_the_command_lines_bytes(jobs, game, tmp_path, command):
    request = Request(command, project=game, out=tmp_path / "job", save_runs=True)
    outcome = jobs.submit(request).wait(PATIENCE)
    ran = balance_lab(command, "--project", game, "--out", tmp_path / "typed", "--save-runs")
    saved, typed = (
        {file.name: file.read_bytes() for file in (tmp_path / name).iterdir()}
        for name in ("job", "typed")
    )
    (record,) = json.loads(saved.pop("meta.json"))["results"].values()
    del typed["meta.json"]
    assert (saved, outcome.exit_code) == (typed, ran.code)
    assert ("junit.xml" in saved) == (command == "gate")
    assert record["arguments"][:3] == [command, "--project", str(game)]


@pytest.mark.slow
def test_an_error_is_the_command_lines_and_the_worker_goes_on(jobs, game):
    request = simulate(game, level=9)
    failed = document(jobs.submit(request))
    assert failed == fresh(request)
    assert "unknown level '9'" in failed["error"]["message"]
    worker = worker_of(jobs)
    assert document(jobs.submit(Request("simulat")))["error"]["exit_code"] == 2
    edit(game / "balance_lab.toml", "[matrix]", "[matrix")
    assert document(jobs.submit(simulate(game)))["error"]["file"] == "balance_lab.toml"
    edit(game / "balance_lab.toml", "[matrix", "[matrix]")
    assert document(jobs.submit(simulate(game))) == fresh(simulate(game))
    assert worker_of(jobs) == worker


@pytest.mark.slow
def test_a_crash_fails_its_job_and_the_next_gets_a_new_worker(jobs, game):
    edit(game / "model.py", "class Game", "import os; os._exit(9)\nclass Game")
    error = document(jobs.submit(simulate(game)))["error"]
    assert (error["message"], error["exit_code"]) == (
        "the worker process ended with exit code 9",
        3,
    )
    edit(game / "model.py", "import os; os._exit(9)\n", "")
    assert document(jobs.submit(simulate(game))) == fresh(simulate(game))
    idle = worker_of(jobs)
    idle.kill()
    until(lambda: not is_alive(idle) and not jobs._process.is_alive())
    assert jobs.submit(simulate(game)).wait(PATIENCE).exit_code == 0


@pytest.mark.slow
def test_a_job_that_ends_early_has_the_notices_so_far(jobs, game):
    job = jobs.submit(simulate(game, runs=10_000_000, overrides=["rules.gd::LUCK=0.1"]))
    heard = next(event.notice for event in job.watch(PATIENCE) if isinstance(event, Noticed))
    job.cancel()
    assert document(job)["command"] == "error"
    assert document(job)["notices"] == [heard]


@pytest.mark.slow
@pytest.mark.parametrize("runner", ["kernel", pytest.param("engine", marks=pytest.mark.godot)])
def test_a_job_never_plays_an_old_game(jobs, game, runner, request):
    godot = request.getfixturevalue("godot") if runner == "engine" else None
    asked = simulate(game, runner=runner, godot=godot)

    def win_rate():
        return document(jobs.submit(asked))["cells"][0]["win_rate"]

    assert 0 < win_rate() < 1
    edit(game / "rules.gd", "return 0.3 +", "return 1.3 +")
    assert win_rate() == 1
    setting = jobs.submit(
        replace(asked, command="set", arguments={"values": "rules.gd::LUCK=-9.0"}, runner=None)
    )
    assert Changed([str(game / "rules.gd")]) in setting.watch(PATIENCE)
    assert document(jobs.submit(asked)) == fresh(asked)
    assert win_rate() == (runner == "kernel")  # the model knows nothing of LUCK


@pytest.mark.slow
def test_one_jobs_runs_earn_no_notice_for_the_next(jobs, game, godot):
    edit(game / "bot.gd", 'run.stream("dice").randf()', "0.517")
    many, few = (simulate(game, runs=runs, runner="engine", godot=godot) for runs in (30, 2))
    assert {one["code"] for one in document(jobs.submit(many))["notices"]} == {"RUNS_ALIKE"}
    assert document(jobs.submit(few))["notices"] == []
