"""A real scheduler and worker processes on loopback, each worker with a disk of its own."""

import json
import os
import shutil
import socket
import subprocess
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import balance_lab as api
from balance_lab.errors import RunError
from balance_lab.lab.monitor import Advanced
from balance_lab.results.strict_json import dumps
from balance_lab.runners.base import Failure, Outcomes, Status
from balance_lab.runners.cluster.connection import Cluster as Connection
from balance_lab.runners.cluster.pieces import joined
from balance_lab.runners.cluster.pool import ClusterPool
from balance_lab.runners.engine.records import broken
from tests.cli.running import balance_lab
from tests.labs import listening

GAME = {
    "project.godot": "config_version=5\n",
    "rules.gd": "const SIDES := 6\nconst CURSED := 0\n",
    "bot.gd": """extends RefCounted
const Rules = preload("res://rules.gd")
func play(run):
	if Rules.CURSED:
		return {"won": true, "time": Time.get_ticks_usec()}
	var roll = run.stream("dice").randi_range(1, Rules.SIDES)
	var metrics = {"rare": 1} if roll == 1 else {}
	return {"won": roll > 2, "metrics": metrics, "tags": {"loss_cause": str(roll)}}
""",
    "dice.py": """from balance_lab.model import *
from shared_rules import wins
class Game(Data):
    SIDES: int
    CURSED: int
class Roll(Run):
    dice: Stream
    roll: float = metric()
@kernel
def start(game, run):
    run.roll = run.dice.randi_range(1, game.SIDES)
@kernel
def step(game, run):
    run.finish(wins(run.roll) and 1 / (run.roll - game.CURSED) != 0)
MODEL = Model(Game, Roll, start=start, step=step)
""",
    "shared_rules.py": "from lib.rules import wins\n",
    "lib/rules.py": """from pathlib import Path
from balance_lab.model import kernel
LEAST = int(Path(__file__).with_name("least.dat").read_text())
@kernel
def wins(roll): return roll > LEAST
""",
    "lib/least.dat": "2",
    "balance_lab.toml": """[runner]
model = "dice.py"
bot = "res://bot.gd"
[params]
from = ["rules.gd"]
[matrix]
styles = ["casual", "pro"]
""",
}

OUTPUT = f"res://.godot/imported/luck.table-{'0' * 32}.tres"
IMPORTED_BY_A_PLUGIN = {
    "luck.table": "2",
    "luck.table.import": f'[remap]\nimporter="tables"\ntype="Resource"\npath="{OUTPUT}"\n',
    OUTPUT.removeprefix("res://"): '[gd_resource type="Resource" format=3]\n'
    "[resource]\nmetadata/least = 2\n",
    "bot.gd": GAME["bot.gd"].replace("> 2", '> load("res://luck.table").get_meta("least")'),
}


class Cluster:
    def __init__(self, folder, repository):
        self.folder, self.repository, self.processes = folder, repository, []
        self.file = folder / "scheduler.json"
        self.start("scheduler", "--port", "0")

    def start(self, role, *options):
        home = self.folder / f"machine{len(self.processes)}"
        home.mkdir()
        environment = {"BALANCE_LAB_CACHE": str(home), "PYTHONPATH": str(self.repository)}
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *options]
        command += ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command += ["--scheduler-file", self.file]
        with (home / "log").open("w") as log:
            process = subprocess.Popen(command, cwd=home, env=os.environ | environment, stderr=log)
        self.processes.append(process)

    def wait_for(self, workers):
        from distributed import Client

        with Client(scheduler_file=str(self.file), set_as_default=False) as client:
            client.wait_for_workers(workers, timeout=120)
        self.address = json.loads(self.file.read_text())["address"]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, repository):
    cluster = Cluster(tmp_path_factory.mktemp("cluster"), repository)
    try:
        for _ in range(2):
            cluster.start("worker", "--nthreads", "1", "--no-nanny")
        cluster.wait_for(2)
        yield cluster
    finally:
        for process in cluster.processes:
            process.kill()
            process.wait()


def both_ways(cluster, *arguments):
    local = balance_lab("--json", "simulate", *arguments)
    return local, balance_lab("--json", "simulate", "--scheduler", cluster.address, *arguments)


@pytest.mark.parametrize(("setting", "code"), [("SIDES=9", 0), ("CURSED=5", 3)])
def test_the_kernel_gives_the_same_bytes(cluster, write_files, setting, code):
    options = ["--project", write_files(GAME), "--set", f"rules.gd::{setting}", "--runs", "5000"]
    local, remote = both_ways(cluster, *options)
    assert (remote.code, remote.out) == (code, local.out)


def test_the_engine_resumes_from_this_machine_and_gives_the_same_bytes(
    cluster, write_files, godot, monkeypatch, tmp_path_factory
):
    root = write_files(GAME | IMPORTED_BY_A_PLUGIN)
    options = ["--json", "simulate", "--project", root, "--set", "rules.gd::SIDES=9"]
    options += ["--runner", "engine", "--jobs", "1"]
    local = balance_lab(*options)
    monkeypatch.setenv("BALANCE_LAB_CACHE", str(tmp_path_factory.mktemp("laptop")))
    options += ["--scheduler", cluster.address, "--godot", "none on this machine"]
    share, shared = Connection.share, []

    def counting(*arguments):
        for rows, records in share(*arguments):
            shared.extend(records)
            yield rows, records
            if interrupt and len(shared) >= 300:
                raise KeyboardInterrupt

    monkeypatch.setattr(Connection, "share", counting)
    interrupt = True
    assert balance_lab(*options).code == 130
    interrupt = False
    remote = balance_lab(*options)
    assert (remote.code, remote.out) == (0, local.out)
    # Only the runs of the repeat check were played another way, and none was played twice.
    assert 0 < remote.document["total_runs"] - len(shared) <= 19
    assert not list(cluster.folder.rglob("*.jsonl"))


def test_players_train_as_they_do_here(cluster, tmp_path):
    armoury, saved = Path(__file__).parents[1] / "learning" / "games" / "armoury", []
    for name, where in (("here", []), ("there", ["--scheduler", cluster.address])):
        root = shutil.copytree(armoury, tmp_path / name)
        assert balance_lab("train", "--project", root, "--runs", "60", *where).code == 0
        saved.append((root / "balance" / "players.json").read_bytes())
    assert saved[0] == saved[1]


def test_a_game_that_does_not_repeat_is_caught_as_it_is_here(cluster, write_files, godot):
    options = ["--project", write_files(GAME | IMPORTED_BY_A_PLUGIN), "--set", "rules.gd::CURSED=1"]
    options += ["--runner", "engine", "--scheduler", cluster.address]
    ran = balance_lab("simulate", *options)
    assert ran.code == 3
    assert "does not repeat" in ran.err
    assert "res://bot.gd:5" in ran.err


def test_a_worker_killed_half_way_changes_nothing(cluster, write_files):
    root, runs, killed = write_files(GAME), 200_000, threading.Event()

    done = []

    def sabotage(event):
        done.append(event.more)
        if local["total_runs"] / 2 <= sum(done) < local["total_runs"] and not killed.is_set():
            cluster.processes[1].kill()
            killed.set()

    with api.open_lab(root) as lab:
        local = api.simulate(lab, runs=runs)
    with api.open_lab(root, scheduler=cluster.address) as lab:
        remote = api.simulate(listening(lab, Advanced, sabotage), runs=runs)
    assert killed.is_set()
    assert dumps(remote) == dumps(local)


def test_a_scheduler_that_is_not_there_is_a_clear_error(write_files, monkeypatch):
    monkeypatch.setattr("balance_lab.runners.cluster.connection.CONNECT_SECONDS", 1)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # held, but not listening
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        ran = balance_lab("simulate", "--project", write_files(GAME), "--scheduler", address)
    assert ran.code == 2
    assert "cannot reach a dask scheduler" in ran.err


def carrying(status, rows):
    statuses, carry = np.full(len(rows), status, np.int8), {"deck": np.array(rows, np.int64)}
    return Outcomes(statuses, np.ones(len(rows), bool), None, None, {}, {}, carry, {})


def test_a_chunk_in_which_no_run_finished_is_joined_to_those_that_carry_a_list():
    whole = joined([carrying(Status.TIMED_OUT, [[]]), carrying(Status.FINISHED, [[4, 5]])])
    assert whole.carry["deck"].tolist() == [[0, 0], [4, 5]]
    with pytest.raises(RunError, match="at one length"):
        joined([carrying(Status.FINISHED, [[4]]), carrying(Status.FINISHED, [[4, 5]])])


def test_a_cluster_stops_after_three_hangs_as_one_machine_does():
    asked, records = [], {}

    def share(data, count, task_of):
        for row in range(count):
            asked.append(row)
            yield slice(row, row + 1), [broken(Failure("hung")) | {"lost": "hang"}]

    ClusterPool(SimpleNamespace(share=share)).playing(None).play([None] * 9, records.__setitem__)
    said = [records[row]["failure"]["message"].partition(":")[0] for row in range(9)]
    assert (asked, said) == ([0, 1, 2], ["hung"] * 3 + ["not played"] * 6)
