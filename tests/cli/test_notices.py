"""A notice reaches the user once, and in time."""

import os
import subprocess
import sys

import pytest

from balance_lab.cli.terminal_monitor import TerminalMonitor
from balance_lab.lab.monitor import Noticed
from tests.cli.toy import DOUBT, toy

WARNING = "warning: EDIT_NOT_READ: a doubt\n"


@pytest.fixture(autouse=True)
def game(write_files, monkeypatch):
    monkeypatch.setenv("BALANCE_LAB_PROJECT_ROOT", str(write_files({"project.godot": ""})))
    monkeypatch.setattr("balance_lab.cli.terminal_monitor.HOLD_SECONDS", 600)


@pytest.mark.parametrize(
    ("how", "out", "err"),
    [
        ("end", "a doubt\n", ""),
        ("forget", "", WARNING),
        ("fail", "", f"{WARNING}error: it broke\n"),
    ],
)
def test_stderr_has_only_what_the_result_does_not_show(how, out, err):
    ran = toy(f"doubt {how}")
    assert (ran.out, ran.err) == (out, err)


def test_those_that_differ_only_in_their_cell_share_a_line(capsys):
    monitor = TerminalMonitor(holds_notices=True)
    for style in ("afk", "casual", "pro"):
        monitor.emit(Noticed({**DOUBT, "session_id": "1", "style": style}))
    monitor.release_notices()
    line = "warning: EDIT_NOT_READ (level 1, afk and 2 more cells): a doubt\n"
    assert capsys.readouterr().err == line


def test_with_json_it_is_on_stderr_too():
    assert toy("doubt end --json").err == WARNING


def test_an_error_document_has_the_notices_so_far():
    ran = toy("doubt fail --json")
    assert ran.document["notices"] == [DOUBT]
    assert ran.err == f"{WARNING}error: it broke\n"


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
def test_a_command_that_goes_on_says_it_meanwhile_and_not_again(repository):
    command = [sys.executable, "-m", "tests.cli.toy", "doubt", "go-on"]
    with subprocess.Popen(command, cwd=repository, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr.readline() == WARNING
        process.terminate()
        assert process.stderr.read() == "error: interrupted\n"
