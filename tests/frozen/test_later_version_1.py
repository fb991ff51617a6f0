"""The first files of each kind that came after the first release, but for those with a test apart.

Nothing in later_v1/ is ever edited or made again. Godot opens its map in tests/maps/.
"""

import hashlib
import json
import shutil
from pathlib import Path

import pytest

import balance_lab as api
from balance_lab.files import recover
from balance_lab.plan.load import load_plan

FOLDER = Path(__file__).parent / "later_v1"


def test_the_results_are_reported_and_queried(tmp_path):
    folder = shutil.copytree(FOLDER / "results", tmp_path / "out")
    assert [one["status"] for one in api.report(folder)["sources"]] == ["shown"] * 6
    page = (folder / "report.html").read_text(encoding="utf-8")
    parts = ("one step of each knob", "the highest minutes", "--runs 1300", "Generated maps")
    assert [part for part in parts if part not in page] == []
    sql = "SELECT count(*), (SELECT list(name) FROM drift_knobs) FROM choices_options"
    assert api.query(folder, sql)["rows"] == [[35, ["damage"]]]


def test_the_plan_s_later_keys_mean_what_they_did():
    plan = load_plan(FOLDER / "plan")
    assert plan.experiments["dearer"].set == ("rules.gd::SHOP.*.cost*=1.1",)
    assert (plan.matrix.rule, plan.gate.allow_notices) == ("sequential", ("RUNS_ALIKE",))
    assert (plan.choices.target[0].max_worth, plan.career.prestige.times) == (0.15, 3)
    assert (len(plan.matchups.seat_styles), plan.drift.drift_warn_permille) == (3, 200)


def killed_write(folder, version):
    """As one is left that has replaced a.txt and added b.txt."""
    digest = hashlib.sha256(b"new").hexdigest()
    listing = {"schema_version": version, "tag": "0123abcd", "folders": []}
    listing["files"] = {"a.txt": digest, "b.txt": digest}
    files = {"a.txt": "new", ".0123abcd0.old": "old", "b.txt": "new", ".0123abcd1.none": ""}
    for name, text in (files | {".balance_lab.undo": json.dumps(listing)}).items():
        (folder / name).write_text(text)


def test_a_write_that_was_killed_is_undone(tmp_path):
    killed_write(tmp_path, 1)
    recover(tmp_path)
    assert {one.name: one.read_text() for one in tmp_path.iterdir()} == {"a.txt": "old"}


def test_a_later_release_s_write_is_left_alone(tmp_path):
    killed_write(tmp_path, 2)
    with pytest.raises(api.BalanceLabError, match="only a newer balance_lab"):
        recover(tmp_path)
    assert (tmp_path / "a.txt").read_text() == "new"
