import hashlib
import json
import os
import random
import zipfile
from pathlib import Path

import jsonschema
import pytest

from balance_lab.results.archive import manifest, unpacking
from balance_lab.results.schema import shipped_schema
from tests.cli.running import balance_lab

PLAN = 'project = "game"\ninclude = ["extract/*.toml"]\n[runner]\nbot = "balance/bot.gd"\n'
PACKED = {
    "balance_lab.toml": PLAN,
    "extract/森.toml": '[params]\nhp = "data.json::hp"\n',
    "golden/cells.json": "[]",
    "game/balance/bot.gd": 'extends "base.gd"\nvar aim := Aim.new()\n',
    "game/balance/bot.gd.uid": "uid://b",
    "game/balance/base.gd": "extends RefCounted\n",
    "game/balance/parts/aiming.gd": "class_name Aim\n",
}
LEFT = {"game/project.godot": "", "game/data.json": '{"hp": 1}', "game/balance/unused.gd": ""}


@pytest.fixture
def root(write_files, monkeypatch):
    root = write_files({f"repo/{name}": text for name, text in (PACKED | LEFT).items()}) / "repo"
    monkeypatch.chdir(root)
    assert balance_lab("project", "pack", "a.zip").code == 0
    return root


def files_in(folder):
    paths = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def rewritten(changes):
    """a.zip with these entries added, replaced or (with None) removed, as another tool zips it."""
    with zipfile.ZipFile("a.zip") as archive:
        entries = {name: archive.read(name) for name in archive.namelist()} | changes
    with zipfile.ZipFile("b.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.mkdir("game")
        for name, content in entries.items():
            if content is not None:
                archive.writestr(name, content)
    return "b.zip"


def test_a_round_trip_keeps_the_plan_and_results_and_not_the_game(root, tmp_path):
    balance_lab("inspect", "--out", "results/today")
    (tmp_path / "notes.txt").write_text("hello")
    packed = balance_lab("--json", "project", "pack", "a.zip", "../notes.txt").document
    assert packed["sha256"] == hashlib.sha256(Path("a.zip").read_bytes()).hexdigest()
    assert balance_lab("--json", "project", "check", "a.zip").document["passed"]
    ran = balance_lab("--json", "project", "unpack", "a.zip", tmp_path / "new")
    expected = {name: one for name, one in files_in(root).items() if name not in (*LEFT, "a.zip")}
    assert "results/today/inspect_values.csv" in expected
    assert files_in(tmp_path / "new") == expected | {"notes.txt": b"hello"}
    assert (ran.code, ran.document["written"]) == (0, len(expected) + 1)
    assert "Unpacked 0 files" in balance_lab("project", "unpack", "a.zip", tmp_path / "new").out
    listing = json.loads(zipfile.ZipFile("a.zip").read("manifest.json"))
    jsonschema.validate(listing, shipped_schema("manifest"))


def test_the_same_files_give_the_same_bytes_anywhere(root, tmp_path):
    first = Path("a.zip").read_bytes()
    moved = root.rename(tmp_path / "moved")
    os.utime(moved / "balance_lab.toml", (1e9, 1e9))
    (moved / "golden/cells.json").chmod(0o700)
    balance_lab("project", "pack", tmp_path / "b.zip", "--project", moved)
    assert (tmp_path / "b.zip").read_bytes() == first


def test_a_model_is_packed_with_what_it_imports(root, repository):
    model = (repository / "balance_lab/models/idle.py").read_text()
    Path("models").mkdir()
    Path("models/mine.py").write_text(model + "\nimport packed_helper\n")
    Path("models/packed_helper.py").write_text("import deep.rules\n")
    Path("models/deep").mkdir()
    Path("models/deep/rules.py").write_text("open('odds.csv').close()\n")
    Path("odds.csv").write_text("")
    Path("balance_lab.toml").write_text(PLAN + 'model = "models/mine.py"')
    files = balance_lab("--json", "project", "pack", "a.zip").document["files"]
    wanted = {"models/mine.py", "models/packed_helper.py", "models/deep/rules.py", "odds.csv"}
    assert wanted <= {file["path"] for file in files}
    assert balance_lab("project", "check", "a.zip").code == 0


@pytest.mark.parametrize(
    ("changes", "path", "cause"),
    [
        ({"balance_lab.toml": PLAN + "bott = 1"}, "balance_lab.toml", "line 5: "),
        ({"balance_lab.toml": PLAN + '[matrix]\nstyles = ["pr"]'}, "balance_lab.toml", "'pro'"),
        ({"balance_lab.toml": PLAN + 'model = "gone.py"'}, "balance_lab.toml", "model's file"),
        ({"balance_lab.toml": 'include = ["../*.toml"]'}, "balance_lab.toml", "outside"),
        ({"balance_lab.toml": None}, "balance_lab.toml", "no plan"),
        ({"extract/森.toml": "[params"}, "extract/森.toml", "not valid TOML"),
        ({"extract/森.toml": None}, "balance_lab.toml", "matches no file"),
    ],
)
def test_a_whole_archive_with_a_faulty_plan(root, changes, path, cause):
    contents = {name: one.encode() for name, one in (PACKED | changes).items() if one is not None}
    files = [
        {"path": name, "size": len(one), "sha256": hashlib.sha256(one).hexdigest()}
        for name, one in contents.items()
    ]
    listing = json.dumps({"schema_version": 1, "command": "manifest", "files": files})
    archive = rewritten(changes | {"manifest.json": listing})
    ran = balance_lab("--json", "project", "check", archive)
    (fault,) = ran.document["faults"]
    assert (ran.code, fault["kind"], fault["path"]) == (2, "plan", path)
    assert cause in fault["message"]


def test_every_fault_is_reported_and_nothing_is_written(root, tmp_path, monkeypatch):
    monkeypatch.setattr(manifest, "MAX_FILE_BYTES", 1000)
    strays = ["../out.txt", str(tmp_path / "out.txt"), "a\\..\\..\\b", "C:x", ".git/config"]
    strays += ["BALANCE_LAB.toml", "game", "aux.gd"]
    changes = {"balance_lab.toml": PLAN.upper(), "golden/cells.json": None, "extra.txt": ""}
    archive = rewritten(changes | {"game/balance/bot.gd": " " * 1001} | dict.fromkeys(strays, ""))
    before = files_in(tmp_path)
    for arguments in (["check", archive], ["unpack", archive, "new"]):
        ran = balance_lab("--json", "project", *arguments)
        assert ran.code == 2
        assert {(fault["kind"], fault["path"]) for fault in ran.document["faults"]} == {
            ("hash", "balance_lab.toml"),
            ("missing", "golden/cells.json"),
            ("extra", "extra.txt"),
            ("oversized", "game/balance/bot.gd"),
            *((kind, name) for name in strays for kind in ("path", "extra")),
        }
    assert (files_in(tmp_path), Path("new").exists()) == (before, False)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "missing"),
        ("{", "not valid JSON"),
        ('{"schema_version": 2}', "needs a newer balance_lab"),
        ('{"schema_version": 1, "command": "manifest", "files": [1]}', "files[0]"),
    ],
)
def test_a_bad_manifest(root, content, cause):
    ran = balance_lab("project", "check", rewritten({"manifest.json": content}))
    assert (ran.code, cause in ran.out) == (2, True)


def test_no_file_of_the_users_is_replaced(root, tmp_path):
    Path("golden/cells.json").write_text("mine")
    Path("balance_lab.toml").unlink()
    faults = balance_lab("--json", "project", "unpack", "a.zip", ".").document["faults"]
    assert [(fault["kind"], fault["path"]) for fault in faults] == [("exists", "golden/cells.json")]
    assert not Path("balance_lab.toml").exists()
    Path("balance_lab.toml").write_text(PLAN)
    assert "not replaced" in balance_lab("project", "pack", "game/data.json").err

    Path("new").mkdir()
    Path("new/golden").symlink_to(tmp_path, target_is_directory=True)
    assert "lead it outside" in balance_lab("project", "unpack", "a.zip", "new").out


def test_a_write_that_fails_is_taken_back(root, monkeypatch):
    def open_or_fail(path, *arguments, _open=Path.open, **named):
        if path.name == "cells.json":
            raise OSError(28, "No space left on device", str(path))
        return _open(path, *arguments, **named)

    monkeypatch.setattr(Path, "open", open_or_fail)
    assert "No space" in balance_lab("project", "unpack", "a.zip", "new").err
    assert not Path("new").exists()


def test_a_damaged_archive_is_refused_or_unpacks_the_same(root):
    rng, whole = random.Random(1), Path(rewritten({})).read_bytes()
    expected, refused = {name: text.encode() for name, text in PACKED.items()}, 0
    for attempt in range(200):
        damaged = bytearray(whole)
        damaged[rng.randrange(len(whole))] ^= 1 << rng.randrange(8)
        Path("c.zip").write_bytes(damaged)
        try:
            passed = unpacking.unpack_archive("c.zip", f"try{attempt}")["passed"]
        except unpacking.BalanceLabError:
            passed = False
        refused += not passed
        assert files_in(f"try{attempt}") == (expected if passed else {})
    assert refused > 100
