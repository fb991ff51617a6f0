"""Finished runs are kept, whatever ends the command, and no process outlives it."""

import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from balance_lab.cache import cache_dir
from tests.engine.playing import batch_of, data_of, table

COMMAND = """
import json, pathlib, sys
from balance_lab.runners.engine.runner import EngineRunner
from tests.engine.playing import batch_of, data_of

godot, game, level, inputs = sys.argv[1:]
from balance_lab.plan.sections import EngineSettings
runner = EngineRunner("bots/function.gd", 1, godot, EngineSettings(repeat_check=False))
batch = batch_of(level, range(1, 31), **json.loads(inputs))
runner.play(data_of(pathlib.Path(game)), batch, lambda rows: rows and print(flush=True))
"""

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="uses signals")


def start(repository, *arguments):
    command = [sys.executable, "-c", COMMAND, *map(str, arguments)]
    return subprocess.Popen(command, cwd=repository, stdout=subprocess.PIPE)


def soon(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


def is_running(process_id):
    state = subprocess.run(["ps", "-o", "stat=", "-p", process_id], capture_output=True).stdout
    return state.strip()[:1] not in (b"", b"Z")


def test_a_repeated_command_plays_only_what_is_new(runner, game, played):
    first = runner().play(data_of(game), batch_of("coin", range(5)))
    (file,) = cache_dir("runs").glob("*/store")
    with closing(sqlite3.connect(file)) as store, store:  # as a power cut may leave the last run
        last = "rowid = (SELECT max(rowid) FROM entries WHERE instr(value, 'won'))"
        store.execute(f"UPDATE entries SET value = substr(value, 1, 9) WHERE {last}")
    played.clear()
    progress = []
    engine = runner()
    again = engine.play(data_of(game), batch_of("coin", range(7)), progress.append)
    assert played == [4, 5, 6]
    assert sum(progress) == 7
    assert table(again.rows(0, 5)) == table(first)

    played.clear()
    engine.play(data_of(game), batch_of("coin", [0], delay=1))
    rules = (game / "rules.gd").read_bytes()
    engine.play(data_of(game, {"rules.gd": rules.replace(b"40", b"41")}), batch_of("coin", [1]))
    engine.play(data_of(game), batch_of("coin", range(7)))
    assert played == [0, 1]


@posix_only
def test_killing_godot_changes_no_result(runner, game):
    batch = batch_of("coin", range(30), delay=10)
    undisturbed = runner(store_runs=False).play(data_of(game), batch)
    engine, calls = runner(), []

    def kill_godot(rows):
        calls.append(rows)
        if len(calls) == 10:
            os.kill(engine._pool._workers[0]._process._process.pid, signal.SIGKILL)

    assert table(engine.play(data_of(game), batch, kill_godot)) == table(undisturbed)


def test_killing_the_command_loses_no_finished_run(runner, godot, game, repository, played):
    with start(repository, godot, game, "coin", '{"delay": 20}') as command:
        for _ in range(10):
            assert command.stdout.readline()
        command.kill()
    batch = batch_of("coin", range(1, 31), delay=20)
    resumed = runner().play(data_of(game), batch)
    assert 0 < len(played) <= 20
    assert table(resumed) == table(runner(store_runs=False).play(data_of(game), batch))


@posix_only
@pytest.mark.parametrize("how", ["SIGKILL", "SIGINT"])
def test_even_a_hung_godot_ends_with_the_command(godot, game, repository, tmp_path, how):
    told = tmp_path / "process"
    with start(repository, godot, game, "hang", f'{{"tell": "{told}"}}') as command:
        assert soon(lambda: told.exists() and told.read_text())
        assert is_running(told.read_text())
        command.send_signal(getattr(signal, how))
    assert soon(lambda: not is_running(told.read_text()))


@posix_only
@pytest.mark.parametrize("how", ["SIGKILL", "SIGINT"])
def test_an_import_ends_with_the_command(repository, write_files, how):
    script = '[ "$1" = --version ] && exec echo 4.6.stable\necho $$ > "$0.id"\nexec sleep 120\n'
    root = write_files(
        {"project.godot": "", "bots/function.gd": "", ".slow": "#!/bin/sh\n" + script}
    )
    (root / ".slow").chmod(0o755)
    told = root / ".slow.id"
    with start(repository, root / ".slow", root, "coin", "{}") as command:
        assert soon(lambda: told.exists() and told.read_text())
        assert is_running(told.read_text().strip())
        command.send_signal(getattr(signal, how))
        assert soon(lambda: not is_running(told.read_text().strip()))
