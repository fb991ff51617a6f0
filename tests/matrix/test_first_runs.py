"""What the user is told early, and what is printed for them to paste."""

import shlex
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from balance_lab import simulate
from balance_lab.cli.replay_commands import with_whole_commands
from balance_lab.errors import BalanceLabError
from balance_lab.jobs.request import Request
from balance_lab.lab.monitor import Remark
from balance_lab.runners.base import Outcomes
from balance_lab.sampling.tally import Tally
from tests.cli.running import balance_lab
from tests.labs import listening
from tests.matrix.scripted import matrix_of, target, wins


@pytest.mark.parametrize(("metric", "tag", "meant"), [("gld", None, "gold"), ("gold", "mp", "map")])
def test_on_the_engine_a_misspelt_name_is_told_of_after_a_few_runs(game, metric, tag, meant):
    rules = wins(0.5, gold=3.0, map="fen")
    lab = game(rules, target(metric, [0, 9]), matrix_of(levels=3), runner="engine")
    told = []
    lab = listening(
        lab, Remark, lambda one: told.append((sum(lab.runner.batch_sizes), one.message))
    )
    with pytest.raises(BalanceLabError, match="no run reported"):
        simulate(lab, runs=300, group_by=tag)
    ((played, message),) = told
    assert played <= 24
    assert f"Did you mean '{meant}'?" in message


def test_the_first_runs_change_no_result_and_are_not_saved_twice(game):
    def played(runner):
        lab = game(wins(0.5, gold=lambda luck: luck("gold")), target("gold", [0, 9]), runner=runner)
        seen = []
        lab = replace(lab, observer=lambda name, data, batch, outcomes: seen.append(len(batch)))
        return simulate(lab, runs=100)["cells"], seen

    assert played("engine") == played("kernel")


@pytest.mark.parametrize("order", [1, -1])
def test_a_batch_with_no_graded_run_counts_as_grade_0(order):
    tally = Tally()
    for grade in [None, np.array([3, 3, 0, 0])][::order]:
        tally.add(Outcomes(np.zeros(4), np.zeros(4, bool), grade, None, {}, {}, {}, {}), tally.n)
    assert tally.grades == {3: 2, 0: 6}
    assert tally.measure("grade").moments.mean == 0.75


@pytest.mark.skipif(sys.platform == "win32", reason="splits as a POSIX shell does")
def test_a_printed_replay_command_works_from_another_folder(game, monkeypatch, tmp_path_factory):
    root = game(wins(0.5, broken=1)).plan.root
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    printed = balance_lab("--project", root, "simulate", "--runs", 5).out
    (line,) = (line for line in printed.splitlines() if "balance_lab replay" in line)
    assert balance_lab("--json", *shlex.split(line)[1:]).document["status"] == "broken"
    assert "--project" not in balance_lab("--project", root, "--json", "simulate").out


@pytest.mark.parametrize(("platform", "quote"), [("linux", "'"), ("win32", '"')])
def test_a_replay_command_is_quoted_for_the_platform(monkeypatch, platform, quote):
    options = Request("simulate", project=Path("my gäme"), godot="godot")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        shown = with_whole_commands(["broke\nbalance_lab replay --level 'a b'"], options)
    wanted = "broke\nbalance_lab replay --level 'a b' --project 'my gäme' --godot godot"
    assert shown == [wanted.replace("'", quote)]
