"""Wherever a job is, cancelling ends it, leaves nothing behind and spoils no later job."""

import json
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from balance_lab.lab.monitor import Advanced
from tests.jobs.asking import PATIENCE, document, edit, fresh, is_alive, simulate, until, worker_of

pytestmark = pytest.mark.slow

ENDLESS_MODEL = """\
    for _ in range(10**15 if throw.level == 3 else 0):
        throw.score += throw.dice.randf()
    throw.finish("""
ENDLESS_BOT = """\
	if int(run.level) == 3:
		FileAccess.open({mark}, FileAccess.WRITE).close()
		while true:
			pass
	var won"""


def cancel(job):
    job.cancel()
    error = document(job)["error"]
    assert (error["message"], error["exit_code"]) == ("cancelled", 130)


def let_work(process, seconds):
    before = process.cpu_times().user
    until(lambda: process.cpu_times().user > before + seconds)


def wait_for_progress(job):
    next(event for event in job.watch(PATIENCE) if isinstance(event, Advanced) and event.more)


def assert_next_job_is_as_a_fresh_one(jobs, request):
    result = document(jobs.submit(request))
    assert result["command"] == "simulate"
    assert result == fresh(request)


def importing(worker):
    """The watchdog and its Godot, once both are there."""
    with suppress(psutil.Error):
        found = [one for one in worker.children(recursive=True) if "--import" in one.cmdline()]
        return found if any("-I" not in one.cmdline() for one in found) else None


def endless_in_godot(game, godot):
    """A request whose first run never ends, and the file that this run makes."""
    mark = game.parent / "playing"
    edit(game / "bot.gd", "\tvar won", ENDLESS_BOT.format(mark=json.dumps(str(mark))))
    edit(game / "balance_lab.toml", "[matrix]", "[engine]\nhang_timeout = 3000\n[matrix]")
    return simulate(game, level=3, runner="engine", godot=godot), mark


def test_between_runs_the_worker_is_kept(jobs, game, monkeypatch):
    monkeypatch.setattr("balance_lab.jobs.job_queue.ANSWER_SECONDS", PATIENCE)
    job = jobs.submit(simulate(game, runs=10_000_000))
    wait_for_progress(job)
    worker = worker_of(jobs)
    cancel(job)
    assert_next_job_is_as_a_fresh_one(jobs, simulate(game))
    assert worker_of(jobs) == worker


def test_a_worker_with_a_thread_still_going_is_not_kept(jobs, game, monkeypatch):
    monkeypatch.setattr("balance_lab.jobs.job_queue.ANSWER_SECONDS", 3)
    thread = "import threading as t; t.Thread(target=t.Event().wait, daemon=True).start()"
    edit(game / "model.py", "class Game", f"{thread}\nclass Game")
    job = jobs.submit(simulate(game, runs=10_000_000))
    wait_for_progress(job)
    worker = worker_of(jobs)
    cancel(job)
    assert not is_alive(worker)


def test_in_a_compile(jobs, game, tmp_path, monkeypatch):
    cache = tmp_path / "cache"
    with monkeypatch.context() as patch:
        patch.setenv("BALANCE_LAB_CACHE", str(cache))
        job = jobs.submit(simulate(game))
        until(lambda: list(cache.glob("kernels/*/kernel_*.py")))
        worker = worker_of(jobs)
        let_work(worker, 0.5)
        cancel(job)
        assert not is_alive(worker)
        assert not list(cache.rglob("*.nbc"))
        result = document(jobs.submit(simulate(game)))
        assert list(cache.rglob("*.nbc"))
    assert result == fresh(simulate(game))


def test_in_one_long_run_of_a_model(jobs, game):
    edit(game / "model.py", "    throw.finish(", ENDLESS_MODEL)
    jobs.submit(simulate(game)).wait(PATIENCE)
    job, worker = jobs.submit(simulate(game, level=3)), worker_of(jobs)
    let_work(worker, 0.5)
    cancel(job)
    assert not is_alive(worker)
    assert_next_job_is_as_a_fresh_one(jobs, simulate(game))


def test_in_code_that_lets_no_other_thread_run(jobs, game, tmp_path):
    mark = tmp_path / "stuck"
    stuck = f"open({str(mark)!r}, 'w').close(); sum(range(10**15))"
    edit(game / "model.py", "class Game", f"{stuck}\nclass Game")
    job, worker = jobs.submit(simulate(game)), worker_of(jobs)
    until(mark.exists)
    cancel(job)
    assert not is_alive(worker)


def test_in_an_import(jobs, game, godot):
    request = simulate(game, runner="engine", godot=godot)
    job, worker = jobs.submit(request), worker_of(jobs)
    started = until(lambda: importing(worker))
    let_work(started[-1], 0.3)
    started[-1].suspend()  # so that it cannot end by finishing
    cancel(job)
    until(lambda: not any(map(is_alive, [worker, *started])))
    assert_next_job_is_as_a_fresh_one(jobs, request)


def test_in_one_long_run_in_godot(jobs, game, godot):
    request, mark = endless_in_godot(game, godot)
    job = jobs.submit(request)
    until(mark.exists)
    started = worker_of(jobs).children(recursive=True)
    assert started
    cancel(job)
    until(lambda: not any(map(is_alive, started)))
    assert_next_job_is_as_a_fresh_one(jobs, simulate(game, runner="engine", godot=godot))


def test_a_write_that_has_begun_is_finished(jobs, game, tmp_path):
    slow_disk = (
        "import pathlib, time\n"
        "def slowly(old, new, rename=pathlib.Path.replace):\n"
        "    time.sleep(0.3 if pathlib.Path(new).suffix == '.csv' else 0)\n"
        "    return rename(old, new)\n"
        "pathlib.Path.replace = slowly\n"
    )
    edit(game / "model.py", "class Game", f"{slow_disk}class Game")
    out = tmp_path / "out"
    job = jobs.submit(simulate(game, out=out))
    until((out / "simulate.json").exists)
    job.cancel()
    job.wait(PATIENCE)
    assert {"meta.json", "simulate_cells.csv"} <= {file.name for file in out.iterdir()}
    assert not list(out.glob(".*"))


def test_a_client_that_is_killed_leaves_nothing_behind(game, godot, repository):
    request, mark = endless_in_godot(game, godot)
    code = (
        "from pathlib import PosixPath, WindowsPath\n"
        "from balance_lab.jobs.job_queue import JobQueue, Request\n"
        f"JobQueue().submit({request!r}).wait()"
    )
    with subprocess.Popen([sys.executable, "-c", code], cwd=repository) as client:
        try:
            until(mark.exists)
            started = psutil.Process(client.pid).children(recursive=True)
        finally:
            client.kill()
    until(lambda: not any(map(is_alive, started)))
