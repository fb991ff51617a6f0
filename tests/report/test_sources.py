"""What is read, what is left out, and that the page depends on nothing else."""

import json
import os
import random
import subprocess
import sys

import pytest

from balance_lab.views.charts import round_scale
from tests.cli.running import balance_lab
from tests.report.pages import NAMES, Page, sample, save

SAVED = json.dumps(sample("drift"))


@pytest.mark.slow
def test_the_same_results_give_the_same_bytes(tmp_path, repository):
    documents = {name: sample(name) for name in NAMES}
    page = Page(save(tmp_path / "a", **documents))
    assert set(page.statuses.values()) == {"shown"}
    for document in documents.values():
        assert document["game_data_hash"] in page.text("sources")
    # A curve has no seed, and a map has its own.
    assert page.text("sources").count("seed 42") == len(NAMES) - 2
    assert page.text("sources").count("map seed '7'") == 1

    # Elsewhere, saved in another order, by a process that orders its sets in another way.
    other = save(tmp_path / "b", **dict(reversed(documents.items())), report=page.result)
    command = [sys.executable, "-m", "balance_lab", "report", other, "--out", tmp_path / "c"]
    subprocess.run(command, cwd=repository, env=os.environ | {"PYTHONHASHSEED": "1"}, check=True)
    for folder in "bc":
        assert (tmp_path / folder / "report.html").read_bytes() == page.path.read_bytes()


@pytest.mark.parametrize(
    "files", [{}, {"enemies.json": "[1]"}, {"meta.json": "{}", "notes.txt": ""}, {"a/b.txt": ""}]
)
def test_finding_nothing_exits_2(write_files, files):
    folder = write_files(files)
    ran = balance_lab("report", folder)
    assert ran.code == 2
    assert "no result" in ran.err
    assert not (folder / "report.html").exists()


def test_a_missing_folder_or_a_file_exits_2(write_files):
    for name in ("nowhere", "drift.json"):
        ran = balance_lab("report", write_files({"drift.json": SAVED}) / name)
        assert ran.code == 2
        assert "Name the folder" in ran.err


@pytest.mark.parametrize(
    ("text", "status", "reason"),
    [
        (SAVED[:999], "damaged", "not valid JSON"),
        ("", "damaged", "not valid JSON"),
        ("[" * 100_000, "damaged", "not valid JSON"),
        ("{}", "damaged", "lacks"),
        (SAVED.replace('"runs": 48', '"runs": "300"'), "damaged", "at $.runs"),
        (SAVED.replace('"runs": 48', '"runs": NaN'), "damaged", "NaN"),
        (SAVED.replace('"runs": 48', '"runs": 1e999'), "damaged", "1e999"),
        (json.dumps(sample("sweep") | {"probes": []}), "damaged", "do not fit together"),
        (SAVED.replace('"schema_version": 1', '"schema_version": 2'), "newer", "is 2"),
        ('{"schema_version": 1, "command": "foresee"}', "newer", "newer balance_lab"),
        ('{"command": "error", "error": {"message": "no plan"}}', "failed", "no plan"),
    ],
    ids=range(11),
)
def test_what_cannot_be_read_is_named_at_the_top(write_files, text, status, reason):
    folder = write_files({"drift.json": text})
    alone = balance_lab("report", folder)
    assert alone.code == 2
    assert reason in " ".join(alone.err.split())

    page = Page(save(folder, matchups=sample("matchups")))
    assert page.statuses == {"matchups.json": "shown", "drift.json": status}
    assert reason in page.text("answer")
    assert "drift.json was left out" in balance_lab("report", folder).out


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_result_that_a_shell_saved_under_any_name_is_read(write_files, encoding):
    later = json.dumps(sample("drift") | {"added_later": 1}, indent=1).replace("\n", "\r\n")
    page = Page(write_files({"Monday.JSON": later.encode(encoding)}))
    assert page.statuses == {"Monday.JSON": "shown"}


def test_a_scale_holds_its_values_in_a_few_round_steps():
    luck = random.Random(1)
    for _ in range(500):
        size = 10.0 ** luck.randint(-9, 15)
        values = [
            size * luck.choice([0, 1, luck.uniform(-1, 1)]) for _ in range(luck.randint(1, 3))
        ]
        scale = round_scale(values)
        slack = (scale.high - scale.low) * 1e-6
        assert scale.low - slack <= min(values) <= max(values) <= scale.high + slack
        assert 2 <= len(scale.ticks) <= 7


ON_MODEL, IN_GODOT = {"runner": "kernel"}, {"runner": "engine"}
WHAT_IF = {"overrides": {"res://a.tres::hp": 1}}


@pytest.mark.parametrize(
    ("played", "changed"),
    [
        (ON_MODEL | {"fingerprint": "model"}, None),
        (IN_GODOT | {"fingerprint": "files"}, None),
        (ON_MODEL | {"fingerprint": "other"}, "the model"),
        (IN_GODOT | {"fingerprint": "other"}, "the game's files"),
        (ON_MODEL | WHAT_IF | {"fingerprint": "other"}, "the model"),
        (IN_GODOT | WHAT_IF | {"fingerprint": "patched"}, None),
    ],
)
def test_a_calibration_is_of_one_model_and_one_game(tmp_path, played, changed):
    game = {"game_data_hash": "data"}
    hashes = {"fingerprint": "model", "model_hash": "model", "source_hash": "files"}
    calibrate = sample("calibrate") | game | hashes
    page = Page(save(tmp_path, calibrate=calibrate, drift=sample("drift") | game | played))
    assert page.result["mixed_games"] == bool(changed)
    assert not changed or f"2 different versions of {changed}." in page.text("answer")


@pytest.mark.parametrize(("then", "mixed"), [("new", False), ("old", True), ("edited", True)])
def test_a_fix_that_was_written_is_of_the_game_that_it_left(tmp_path, then, mixed):
    written = {"written": True, "overrides": {}, "game_data_hash": "old", "fingerprint": "old"}
    after = {"game_data_hash_after": "new", "fingerprint_after": "new"}
    fix = sample("tune") | IN_GODOT | written | after
    other = sample("drift") | IN_GODOT | {"game_data_hash": then, "fingerprint": then}
    page = Page(save(tmp_path, tune=fix, drift=other))
    assert page.result["mixed_games"] == mixed
    assert ("run them again: drift.json" in page.text("answer")) == (then == "old")
