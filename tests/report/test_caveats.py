"""Notices and unfinished runs, which every view of every result tells in the same way."""

import io
import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from rich.console import Console

from balance_lab.views.show import gate_files, show
from tests.report.pages import Page, save

FROZEN = Path(__file__).parents[1] / "frozen" / "v1" / "results"
COMMANDS = sorted(path.stem for path in FROZEN.glob("*.json") if path.stem != "meta")
NOTICE = {
    "code": "FIXED_SEED",
    "message": "it seeds itself",
    "file": "res://dice.gd",
    "line": 7,
    "session_id": "2",
    "style": "pro",
}
TOLD = "FIXED_SEED (level 2, pro): res://dice.gd:7: it seeds itself"


def saved(name, **changes):
    return json.loads((FROZEN / f"{name}.json").read_bytes()) | changes


def printed(result):
    console = Console(file=io.StringIO(), width=100)
    show(result, console)
    return console.file.getvalue()


@pytest.mark.parametrize("name", COMMANDS)
def test_a_terminal_shows_the_notices_of_any_command_last(name):
    assert "notice" not in printed(saved(name))
    assert TOLD in "\n".join(printed(saved(name, notices=[NOTICE])).splitlines()[-8:])


def test_good_news_is_not_told_without_its_notices(tmp_path):
    doubted = saved("simulate", notices=[NOTICE])
    assert "2 of 2 levels OK. But see 1 notice." in printed(doubted)
    page = Page(save(tmp_path, simulate=doubted, again=doubted))
    assert "? All 2 levels played are in band. But see 1 notice." in page.text("answer")
    assert f"{TOLD} again.json, simulate.json" in page.text("answer")
    assert TOLD in page.text("matrix")
    assert page.result["notices"] == [NOTICE]


def test_a_note_that_repeats_a_notice_is_shown_once():
    fix = saved("tune", notices=[NOTICE], notes=["it seeds itself", "another note"])
    fix["edits"][0]["notes"] = ["it seeds itself"]
    assert printed(fix).count("it seeds itself") == 1
    assert "another note" in printed(fix)


def test_a_warning_or_a_flag_that_repeats_a_notice_is_shown_once(tmp_path):
    drift = saved("drift", warnings=[{"code": "DEAD_CHOICE", "message": NOTICE["message"]}])
    matchups = saved("matchups")
    flags = [{"flag": "NO_EFFECT", "message": NOTICE["message"]}]
    matchups["cells"][0] |= {"verdict": "INCONCLUSIVE", "flags": flags}
    for result in (drift, matchups):
        assert printed(result | {"notices": [NOTICE]}).lower().count("it seeds itself") == 1
        assert printed(result).lower().count("it seeds itself") == 1


def test_a_check_points_to_the_notices_that_it_fails_on():
    allowed = {"code": "REAL_CLOCK", "message": "it reads the clock"}
    gate = saved("gate", notices=[NOTICE, allowed])
    gate["checks"][0] |= {"status": "failed", "findings": ["FIXED_SEED, it seeds itself"]}
    assert "  See the notices: FIXED_SEED.\n" in printed(gate)
    assert printed(gate).count("it seeds itself") == 1


def test_the_files_of_the_gate_have_its_notices():
    files = gate_files(saved("gate", notices=[NOTICE]))
    assert TOLD in files["summary.md"].decode()
    assert ElementTree.fromstring(files["junit.xml"]).findtext("testsuite/system-out") == TOLD


FAULT = {"status": "broken", "count": 3, "message": "no die", "file": "a.gd", "line": 4}


@pytest.mark.parametrize(
    ("name", "fields", "run"),
    [
        ("simulate", {"run": 5, "replay": "balance_lab replay --run 5"}, "replay --run 5"),
        ("sweep", {"label": "careers: pro"}, "careers: pro"),
        (
            "career",
            {"session_id": "2", "mode": "rush", "style": "pro", "inputs": {"sword": "1"}},
            "level 2, pro, rush mode, sword = 1",
        ),
    ],
)
def test_unfinished_runs_are_told_alike_whichever_study_lists_them(name, fields, run):
    text = printed(saved(name, unfinished=[FAULT | fields]))
    assert "3 runs broke. The first:\n  a.gd:4: no die\n" in text
    assert f"{run}\n" in text
